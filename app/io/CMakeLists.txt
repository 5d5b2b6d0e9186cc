list_sources(sources EXCEPT "laz[a-z_]*\\.cpp$")
add_library(pixelrace_io STATIC ${sources})
target_include_directories(pixelrace_io SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
target_link_libraries(pixelrace_io
  PUBLIC pixelrace_core nlohmann_json::nlohmann_json
  PRIVATE PNG::PNG ZLIB::ZLIB JPEG::JPEG FastFloat::fast_float yaml-cpp::yaml-cpp pugixml::pugixml ${LZF_LIBRARY})
add_epsg_tables(pixelrace_io ${CMAKE_CURRENT_SOURCE_DIR}/crs/epsg.sql)

if(PIXELRACE_LAZ_LIBRARY)
  target_sources(pixelrace_io PRIVATE las/laz.cpp las/laz_bytes.cpp las/laz_waves.cpp las/laz_writer.cpp)
  target_include_directories(pixelrace_io SYSTEM PRIVATE ${LAZPERF_INCLUDE_DIR})
  target_link_libraries(pixelrace_io PRIVATE ${PIXELRACE_LAZ_LIBRARY})
else()
  target_sources(pixelrace_io PRIVATE las/laz_disabled.cpp)
endif()
