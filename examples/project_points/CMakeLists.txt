cmake_minimum_required(VERSION 3.16)
project(project_points CXX)

find_package(pixelrace 1 REQUIRED)
add_executable(project_points main.cpp)
target_link_libraries(project_points PRIVATE pixelrace::pixelrace)
