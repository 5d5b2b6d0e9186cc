# Does for `pip install` what scripts/run does before it builds, but never as root.
execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/prepare ${Python_EXECUTABLE}
                OUTPUT_VARIABLE fetched_cuda OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "The build lacks what is named above")
endif()
set(ENV{PIXELRACE_FETCHED_CUDA} "${fetched_cuda}")
