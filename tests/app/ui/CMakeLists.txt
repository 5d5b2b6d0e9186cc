set(fixtures ${PROJECT_SOURCE_DIR}/tests/app/fixtures)
add_executable(soak soak.cpp)
target_link_libraries(soak PRIVATE pixelrace_app)
add_executable(window_tests viewer_test.cpp ../support.cpp)
target_link_libraries(window_tests PRIVATE pixelrace_app test_main)
target_compile_definitions(window_tests PRIVATE PIXELRACE_PROGRAM="$<TARGET_FILE:pixelrace>" PIXELRACE_FIXTURES="${fixtures}")

function(add_window_test name)
  add_test(NAME Window.${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/with-display ${ARGN})
  # The OpenGL driver leaks, and is unloaded before its name could be suppressed. soak watches for our leaks.
  set_tests_properties(Window.${name} PROPERTIES LABELS window SKIP_RETURN_CODE 77 TIMEOUT 600 RUN_SERIAL ON
                                                 ENVIRONMENT ASAN_OPTIONS=detect_leaks=0)
endfunction()

add_window_test(FromInside $<TARGET_FILE:window_tests>)
add_window_test(FollowsTheMouseAndKeys ${CMAKE_CURRENT_SOURCE_DIR}/drive $<TARGET_FILE:pixelrace>)
add_window_test(EditsAndChecksAKernel ${CMAKE_CURRENT_SOURCE_DIR}/editing $<TARGET_FILE:pixelrace>)
add_window_test(TeachesACourse ${CMAKE_CURRENT_SOURCE_DIR}/course $<TARGET_FILE:pixelrace>)
add_window_test(ChecksADelivery ${CMAKE_CURRENT_SOURCE_DIR}/surveying $<TARGET_FILE:pixelrace>)
add_window_test(NudgesACalibration ${CMAKE_CURRENT_SOURCE_DIR}/calibrating $<TARGET_FILE:pixelrace>)
add_window_test(QuitsAtOnceAndLosesNothing ${CMAKE_CURRENT_SOURCE_DIR}/quitting $<TARGET_FILE:pixelrace>)
add_window_test(KeepsAStudentsWork ${CMAKE_CURRENT_SOURCE_DIR}/keeping $<TARGET_FILE:pixelrace>)
add_window_test(RunsWholePrograms ${CMAKE_CURRENT_SOURCE_DIR}/programs $<TARGET_FILE:pixelrace>
                $<$<TARGET_EXISTS:emulated_pixelrace>:${PROJECT_BINARY_DIR}/emulated_pixelrace>)
add_window_test(SurvivesRandomUse $<TARGET_FILE:soak> 300 ${fixtures}/three.ply)
if(TARGET pixelrace_stand_in)
  add_window_test(OutlivesItsGpu ${CMAKE_CURRENT_SOURCE_DIR}/gpu-failures $<TARGET_FILE:pixelrace_stand_in>)
endif()
