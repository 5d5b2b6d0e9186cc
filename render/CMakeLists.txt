add_library(pixelrace_render STATIC
  backends.cpp benchmark.cpp camera.cpp colour_maps.cpp navigation.cpp picking.cpp point_order.cpp
  rasteriser.cpp renderer.cpp settings.cpp
  cloud/demos.cpp cloud/model.cpp cloud/packing.cpp cloud/paint.cpp cloud/spatial_order.cpp cloud/survey.cpp
  cpu/cluster_bands.cpp cpu/cpu_backend.cpp cpu/warp_simulation.cpp
  lab/five_threads.cpp lab/inspection.cpp lab/method_table.cpp lab/race_meter.cpp)
target_link_libraries(pixelrace_render PUBLIC pixelrace_memory pixelrace_cuda)
