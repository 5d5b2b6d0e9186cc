include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pixelrace)
install(TARGETS pixelrace_library EXPORT pixelrace INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY app/library/pixelrace TYPE INCLUDE)
install(EXPORT pixelrace NAMESPACE pixelrace:: FILE pixelrace-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(pixelrace-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/pixelrace-config-version.cmake DESTINATION ${package_folder})
install(FILES LICENSE README.md TYPE DOC)
install(FILES third_party/README.md DESTINATION ${CMAKE_INSTALL_DOCDIR}/third_party)
install(DIRECTORY docs examples TYPE DOC PATTERN .clang-format EXCLUDE)

# A laz-perf that was fetched into the checkout goes along, since the checkout may not stay.
cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${PIXELRACE_LAZ_LIBRARY}" laz_is_in_checkout)
if(laz_is_in_checkout)
  file(GLOB laz_files ${PIXELRACE_LAZ_LIBRARY}*)
  install(FILES ${laz_files} DESTINATION lib/pixelrace)
  file(RELATIVE_PATH laz_folder ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_PREFIX}/lib/pixelrace)
  set_property(TARGET pixelrace_library APPEND PROPERTY INSTALL_RPATH "$ORIGIN/${laz_folder}")
endif()

if(PIXELRACE_APP)
  install(TARGETS pixelrace)
  install(FILES assets/pixelrace.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications)
  install(FILES assets/pixelrace.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/mime/packages)
  install(FILES assets/pixelrace.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps)
  install(FILES assets/lesson.json assets/course.json DESTINATION ${CMAKE_INSTALL_DATADIR}/pixelrace)
  install(DIRECTORY assets/scenes assets/tasks DESTINATION ${CMAKE_INSTALL_DATADIR}/pixelrace
    PATTERN .clang-format EXCLUDE PATTERN zbuffer EXCLUDE)

  if(laz_is_in_checkout)
    set_property(TARGET pixelrace APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/pixelrace")
  endif()
  # A fetched NVRTC goes along only when asked for, so that no package hands out NVIDIA's library.
  cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${PIXELRACE_NVRTC_LIBRARY}" nvrtc_is_in_checkout)
  if(nvrtc_is_in_checkout)
    cmake_path(GET PIXELRACE_NVRTC_LIBRARY PARENT_PATH nvrtc_folder)
    file(GLOB nvrtc_files ${nvrtc_folder}/libnvrtc.so.* ${nvrtc_folder}/libnvrtc-builtins.so.*)
    install(FILES ${nvrtc_files} DESTINATION lib/pixelrace COMPONENT nvrtc EXCLUDE_FROM_ALL)
    set_property(TARGET pixelrace APPEND PROPERTY INSTALL_RPATH "$ORIGIN/../lib/pixelrace")
  endif()
endif()

include(${CMAKE_CURRENT_LIST_DIR}/copyright.cmake)
install(FILES ${PROJECT_BINARY_DIR}/copyright TYPE DOC)

set(CPACK_PACKAGE_CONTACT "The Pixelrace project")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION graphics)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION "Views LAS, LAZ, E57, PTX, PLY, PCD and text point clouds, with CUDA or on the CPU.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libgl1)  # loaded at run time, so not found by itself
set(CPACK_DEBIAN_PACKAGE_SUGGESTS g++)  # for `pixelrace run`
include(CPack)
