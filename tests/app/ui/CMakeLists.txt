add_executable(soak soak.cpp)
target_link_libraries(soak PRIVATE pixelrace_app)

set(with_display ${CMAKE_CURRENT_SOURCE_DIR}/with-display)
add_test(NAME Window.FollowsTheMouseAndKeys COMMAND ${with_display} ${CMAKE_CURRENT_SOURCE_DIR}/drive $<TARGET_FILE:pixelrace>)
add_test(NAME Window.SurvivesRandomUse COMMAND ${with_display} $<TARGET_FILE:soak> 300 ${PROJECT_SOURCE_DIR}/tests/app/fixtures/three.ply)
set_tests_properties(Window.FollowsTheMouseAndKeys Window.SurvivesRandomUse PROPERTIES LABELS window SKIP_RETURN_CODE 77 TIMEOUT 600)
