find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
                OUTPUT_VARIABLE nanobind_folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED PATHS ${nanobind_folder} NO_DEFAULT_PATH)

list_sources(sources)
nanobind_add_module(pixelrace_python NB_STATIC NB_SUPPRESS_WARNINGS ${sources})
target_link_libraries(pixelrace_python PRIVATE pixelrace_interface PNG::PNG)
target_compile_definitions(pixelrace_python PRIVATE PIXELRACE_VERSION="${PROJECT_VERSION}" TBB_PREVIEW_WAITING_FOR_WORKERS=1)
# An array package brings a CUDA runtime of its own, which must not take the place of this one.
target_link_options(pixelrace_python PRIVATE LINKER:--exclude-libs,ALL)

# With PYTHONPATH=build/python, the package works where it was built.
set(package ${PROJECT_BINARY_DIR}/python/pixelrace)
set_target_properties(pixelrace_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${package})
file(MAKE_DIRECTORY ${package}/bin)
file(CREATE_LINK ${PROJECT_BINARY_DIR}/pixelrace ${package}/bin/pixelrace SYMBOLIC)
file(GLOB files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/pixelrace pixelrace/*.py pixelrace/*.pyi)
foreach(file IN LISTS files ITEMS py.typed)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/pixelrace/${file} ${package}/${file} SYMBOLIC)
endforeach()
