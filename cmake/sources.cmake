# list_sources(VARIABLE [EXCEPT REGEX]): the sources in and below the current folder, so that a new file
# needs no line in CMake.
function(list_sources variable)
  cmake_parse_arguments(given "" EXCEPT "" ${ARGN})
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
  if(given_EXCEPT)
    list(FILTER found EXCLUDE REGEX ${given_EXCEPT})
  endif()
  set(${variable} ${found} PARENT_SCOPE)
endfunction()
