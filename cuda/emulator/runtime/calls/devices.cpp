// The calls about the device as a whole, and about errors.
#include "cuda/emulator/runtime/calls/array_calls.hpp"

namespace pixelrace::emu {
namespace {

constexpr int kNone = -1, kMajorAttribute = 75, kMinorAttribute = 76, kHighestAttribute = 147,
              kStackLimit = 0, kHeapLimit = 2;

/// A fact of the emulated card. cudaDeviceProp has it at these offsets in CUDA 12 and 13. All others are 0.
struct Property {
  int attribute;
  size_t value;
  int offset_in_12, offset_in_13;
  size_t bytes = sizeof(int);
};

// clang-format off
constexpr auto kProperties = std::to_array<Property>({
    {kNone, kDeviceBytes, 288, 288, 8},            // totalGlobalMem
    {8, kMaxSharedBytes, 296, 296, 8},             // sharedMemPerBlock
    {12, 65536, 304, 304},                         // regsPerBlock
    {10, kLanes, 308, 308},                        // warpSize
    {11, INT32_MAX, 312, 312, 8},                  // memPitch
    {1, kMaxBlockThreads, 320, 320},               // maxThreadsPerBlock
    {2, 1024, 324, 324}, {3, 1024, 328, 328}, {4, 64, 332, 332},            // maxThreadsDim
    {5, INT32_MAX, 336, 336}, {6, 65535, 340, 340}, {7, 65535, 344, 344},   // maxGridSize
    {13, 1'000'000, 348, kNone},                   // clockRate
    {9, kMaxConstantBytes, 352, 352, 8},           // totalConstMem
    {kMajorAttribute, 0, 360, 360}, {kMinorAttribute, 0, 364, 364},
    {14, kTextureAlignment, 368, 368, 8},          // textureAlignment
    {51, kTexturePitchAlignment, 376, 376, 8},     // texturePitchAlignment
    {15, 1, 384, kNone},                           // deviceOverlap
    {16, kMultiprocessors, 388, 384},              // multiProcessorCount: few, since programs size their grids by it
    {19, 1, 400, 392},                             // canMapHostMemory
    {21, kMostTextureWidth, 408, 396},             // maxTexture1D
    {77, kMostLayerSide, 412, 400},                // maxTexture1DMipmap
    {69, kMostLinearTexels, 416, kNone},           // maxTexture1DLinear
    {22, kMostTextureWidth, 420, 404}, {23, kMostTextureHeight, 424, 408},  // maxTexture2D
    {73, kMostLayerSide, 428, 412}, {74, kMostLayerSide, 432, 416},  // maxTexture2DMipmap
    {70, kMostTextureWidth, 436, 420}, {71, kMostPitchedHeight, 440, 424}, {72, kMostTexturePitch, 444, 428},  // maxTexture2DLinear
    {45, kMostLayerSide, 448, 432}, {46, kMostLayerSide, 452, 436},  // maxTexture2DGather
    {24, kMostVolumeSide, 456, 440}, {25, kMostVolumeSide, 460, 444}, {26, kMostVolumeSide, 464, 448},  // maxTexture3D
    {47, kMostVolumeSide, 468, 452}, {48, kMostVolumeSide, 472, 456}, {49, kMostVolumeSide, 476, 460},  // maxTexture3DAlt
    {52, kMostLayerSide, 480, 464},                // maxTextureCubemap
    {42, kMostLayerSide, 484, 468}, {43, kMostLayers, 488, 472},  // maxTexture1DLayered
    {27, kMostLayerSide, 492, 476}, {28, kMostLayerSide, 496, 480}, {29, kMostLayers, 500, 484},  // maxTexture2DLayered
    {53, kMostLayerSide, 504, 488}, {54, kMostCubes, 508, 492},  // maxTextureCubemapLayered
    {55, kMostLayerSide, 512, 496},                // maxSurface1D
    {56, kMostTextureWidth, 516, 500}, {57, kMostTextureHeight, 520, 504},  // maxSurface2D
    {58, kMostVolumeSide, 524, 508}, {59, kMostVolumeSide, 528, 512}, {60, kMostVolumeSide, 532, 516},  // maxSurface3D
    {61, kMostLayerSide, 536, 520}, {62, kMostLayers, 540, 524},  // maxSurface1DLayered
    {63, kMostLayerSide, 544, 528}, {64, kMostLayerSide, 548, 532}, {65, kMostLayers, 552, 536},  // maxSurface2DLayered
    {66, kMostLayerSide, 556, 540},                // maxSurfaceCubemap
    {67, kMostLayerSide, 560, 544}, {68, kMostCubes, 564, 548},  // maxSurfaceCubemapLayered
    {30, kTextureAlignment, 568, 552, 8},          // surfaceAlignment
    {31, 1, 576, 560},                             // concurrentKernels
    {40, 2, 600, 584},                             // asyncEngineCount
    {41, 1, 604, 588},                             // unifiedAddressing
    {36, 1'000'000, 608, kNone},                   // memoryClockRate
    {37, 256, 612, 592},                           // memoryBusWidth
    {38, 4 << 20, 616, 596},                       // l2CacheSize
    {39, kMaxResidentWarps * kLanes, 624, 604},    // maxThreadsPerMultiProcessor
    {78, 1, 628, 608},                             // streamPrioritiesSupported
    {79, 1, 632, 612}, {80, 1, 636, 616},          // globalL1CacheSupported, localL1CacheSupported
    {81, kMaxResidentSharedBytes, 640, 624, 8},    // sharedMemPerMultiprocessor
    {82, 65536, 648, 632},                         // regsPerMultiprocessor
    {83, 1, 652, 636},                             // managedMemory
    {87, 2, 668, kNone},                           // singleToDoublePrecisionPerfRatio
    {89, 1, 676, 656},                             // concurrentManagedAccess
    {90, 1, 680, 660},                             // computePreemptionSupported
    {95, 1, 688, 668},                             // cooperativeLaunch
    {97, kMostSharedBytesOfABlock, 696, 672, 8},   // sharedMemPerBlockOptin
    {106, kMaxResidentBlocks, 712, 688},           // maxBlocksPerMultiProcessor
    {108, 3 << 20, 620, 600},                      // persistingL2CacheMaxSize
    {109, 128 << 20, 716, 692},                    // accessPolicyMaxWindowSize
    {99, 1, 728, 704},                             // hostRegisterSupported
    {115, 1, 744, 720}});                          // memoryPoolsSupported
// clang-format on

size_t value_of(const Property& property, const Context& context) {
  const int architecture = context.modules.architecture();
  return property.attribute == kMajorAttribute   ? architecture / 10
         : property.attribute == kMinorAttribute ? architecture % 10
                                                 : property.value;
}

void require_device(int device) { require(device == 0, Status::kInvalidDevice); }

void get_properties(ApiCall& call, Word properties, int device) {
  require_device(device);
  const bool is_12 = call.context.major_version == 12;
  std::vector<uint8_t> bytes(is_12 ? 1032 : 1008);
  std::ranges::copy(std::string_view("Pixelrace emulator"), bytes.begin());
  for (const Property& property : kProperties) {
    if (const int offset = is_12 ? property.offset_in_12 : property.offset_in_13; offset != kNone)
      write_bytes(&bytes[offset], value_of(property, call.context), property.bytes);
  }
  call.write_bytes(properties, bytes);
}

void get_attribute(ApiCall& call, Out<int> value, int attribute, int device) {
  require_device(device);
  require(attribute > 0 && attribute <= kHighestAttribute);
  const auto* found = std::ranges::find(kProperties, attribute, &Property::attribute);
  value.set(found == kProperties.end() ? 0 : static_cast<int>(value_of(*found, call.context)));
}

void synchronize_device(ApiCall& call) { call.context.wait(call.context.streams.everything()); }

void reset_device(ApiCall& call) {
  Context& context = call.context;
  if (context.breakdown) {
    // As on a card, only a new process gets a working device.
    context.note_awaited(context.streams.everything());
    context.breakdown->status = Status::kDevicesUnavailable;
    return;
  }
  synchronize_device(call);
  context.modules.unload(call.site);
  for (size_t region = 0; region < context.memory.size(); ++region) {
    if (!context.memory.allocation(region).is_freed && !context.memory[region].is_a_variable)
      context.free(region, call.site);
  }
  for (StreamId stream = 1; stream < context.streams.size(); ++stream)
    context.streams[stream].is_destroyed = true;
  for (StreamEvent& event : context.events) event.is_destroyed = true;
  context.most_dynamic_shared_bytes.clear();
  context.limits.clear();
  context.memory.device.heap = {};
  context.modules.stack_bytes = Modules::kUsualStackBytes;
  context.graphs = {};
  context.image_objects.clear();
  context.grid_workspaces.clear();
  for (GraphicsResource& resource : context.graphics_resources) resource.is_unregistered = true;
  context.regions_at_reset = context.memory.size();
}

/// These are a card's limits of the stack, of printf and of the heap, and those that have no meaning here.
size_t& limit_of(ApiCall& call, int limit) {
  constexpr std::array<size_t, 7> kUsual{1024, 1 << 20, 8 << 20, 0, 2048, 64, 0};
  require(limit >= 0 && std::cmp_less(limit, kUsual.size()), Status::kUnsupportedLimit);
  if (limit == kStackLimit) return call.context.modules.stack_bytes;
  if (limit == kHeapLimit) return call.context.memory.device.heap.limit;
  return call.context.limits.try_emplace(limit, kUsual.at(limit)).first->second;
}

void peek_at_last_error(ApiCall& call) {
  call.thread.unheard.clear();
  require(call.thread.last_error == Status::kSuccess, call.thread.last_error);
}

void ignore_hint(ApiCall& /*call*/) {}

}  // namespace

void add_device_calls(CallTable& table) {
  constexpr auto kNothing = CallTable::Needs::kNothing;
  table.add(
      "cudaGetDeviceCount", [](ApiCall&, Out<int> count) { count.set(1); }, kNothing);
  table.add(
      "cudaGetDevice", [](ApiCall&, Out<int> device) { device.set(0); }, kNothing);
  table.add(
      "cudaChooseDevice", [](ApiCall&, Out<int> device) { device.set(0); }, kNothing);
  table.add(
      "cudaSetDevice", [](ApiCall&, int device) { require_device(device); }, kNothing);
  table.add(
      "cudaInitDevice", [](ApiCall&, int device) { require_device(device); }, kNothing);
  table.add("cudaGetDeviceProperties", get_properties, kNothing);
  table.add("cudaDeviceGetAttribute", get_attribute, kNothing);
  table.add(
      "cudaDriverGetVersion",
      [](ApiCall& call, Out<int> version) { version.set(1000 * call.context.major_version + 90); }, kNothing);
  table.add("cudaDeviceCanAccessPeer", [](ApiCall&, Out<int> can, int device, int peer) {
    require_device(device | peer);
    can.set(0);
  });
  // The one device is no peer of itself.
  table.add("cudaDeviceEnablePeerAccess", [](ApiCall&) { throw Failure(Status::kInvalidDevice); });
  table.add("cudaSetDeviceFlags", [](ApiCall& call, unsigned flags) { call.context.device_flags = flags; });
  table.add("cudaGetDeviceFlags", [](ApiCall& call, Out<unsigned> flags) {
    constexpr unsigned kMapsHostMemory = 8;
    flags.set(call.context.device_flags | kMapsHostMemory);
  });
  table.add("cudaDeviceSetLimit", [](ApiCall& call, int limit, size_t value) {
    require(limit != kStackLimit || value <= Modules::kMostStackBytes);
    require(limit != kHeapLimit || value <= kDeviceBytes, Status::kOutOfMemory);
    limit_of(call, limit) = value;
  });
  table.add("cudaDeviceGetLimit",
            [](ApiCall& call, Out<size_t> value, int limit) { value.set(limit_of(call, limit)); });
  table.add("cudaDeviceSynchronize", synchronize_device);
  table.add("cudaThreadSynchronize", synchronize_device);
  table.add("cudaDeviceReset", reset_device, kNothing);
  table.add("cudaThreadExit", reset_device, kNothing);
  table.add("cudaPeekAtLastError", peek_at_last_error, kNothing);
  table.add("cudaGetLastError", peek_at_last_error, kNothing);
  table.add("cudaDeviceSetCacheConfig", ignore_hint);
  table.add("cudaDeviceSetSharedMemConfig", ignore_hint);
  table.add("cudaFuncSetCacheConfig", ignore_hint);
  table.add("cudaFuncSetSharedMemConfig", ignore_hint);
  table.add("cudaCtxResetPersistingL2Cache", ignore_hint);
  table.add("cudaStreamSetAttribute", ignore_hint);
  table.add("cudaDeviceGraphMemTrim", ignore_hint);
  table.add("cudaProfilerStart", ignore_hint);
  table.add("cudaProfilerStop", ignore_hint);
}

}  // namespace pixelrace::emu
