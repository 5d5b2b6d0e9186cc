add_library(pixelrace_io STATIC
  binary_records.cpp blocks.cpp cloud_builder.cpp depth_file.cpp files.cpp input_file.cpp intrinsics.cpp
  jpeg.cpp json.cpp las.cpp las_header.cpp las_writer.cpp lidar_sweep.cpp load_benchmark.cpp load_cloud.cpp
  merge.cpp pbm.cpp pcd.cpp placement.cpp ply.cpp png_reader.cpp png_writer.cpp record_decoder.cpp
  record_layout.cpp rgbd.cpp strings.cpp text.cpp text_cells.cpp text_columns.cpp text_header.cpp
  text_lines.cpp text_records.cpp text_survey.cpp)
target_include_directories(pixelrace_io SYSTEM PRIVATE ${LZF_INCLUDE_DIR})
target_link_libraries(pixelrace_io
  PUBLIC pixelrace_memory nlohmann_json::nlohmann_json
  PRIVATE PNG::PNG ZLIB::ZLIB JPEG::JPEG FastFloat::fast_float yaml-cpp::yaml-cpp ${LZF_LIBRARY})

if(PIXELRACE_LAZ_LIBRARY)
  target_sources(pixelrace_io PRIVATE laz.cpp laz_bytes.cpp)
  target_include_directories(pixelrace_io SYSTEM PRIVATE ${LAZPERF_INCLUDE_DIR})
  target_link_libraries(pixelrace_io PRIVATE ${PIXELRACE_LAZ_LIBRARY})
else()
  target_sources(pixelrace_io PRIVATE laz_disabled.cpp)
endif()
