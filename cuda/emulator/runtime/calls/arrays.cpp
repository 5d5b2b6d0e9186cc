// CUDA arrays, and the copies that take one.
#include <fmt/format.h>

#include "cuda/emulator/runtime/calls/array_calls.hpp"

namespace pixelrace::emu {
namespace {

using ArrayExtent = std::array<size_t, 3>;

bool is_a_valid_shape(const ArrayExtent& extent, unsigned flags) {
  const auto [width, height, depth] = extent;
  const bool is_layered = (flags & CudaArray::kLayered) != 0;
  if (width == 0) return false;
  if ((flags & CudaArray::kCubemap) != 0)
    return width == height && width <= kMostLayerSide &&
           (is_layered ? depth > 0 && depth % 6 == 0 && depth / 6 <= kMostCubes : depth == 6);
  if (is_layered) return std::max(width, height) <= kMostLayerSide && depth > 0 && depth <= kMostLayers;
  if (depth > 0) return height > 0 && std::ranges::max(extent) <= kMostVolumeSide;
  return width <= kMostTextureWidth && height <= kMostTextureHeight;
}

/// Returns the array's region.
size_t allocate_array(ApiCall& call, Word format, const ArrayExtent& extent, unsigned flags) {
  constexpr unsigned kPlainFlags = 0x2F;
  require(format != 0);
  CudaArray array{call.read<TexelFormat>(format), extent, flags};
  require_texel_format(call, array.format);
  if ((flags & ~kPlainFlags) != 0) call.lack("sparse arrays");
  require(is_a_valid_shape(extent, flags));
  Memory& memory = call.context.memory;
  array.region = memory.allocate(Residence::kDevice, array.slice_bytes() * array.side(2), call.site);
  Allocation& allocation = memory.allocation(array.region);
  allocation.name = "array";
  allocation.element = {{Type::Kind::kBits, static_cast<uint8_t>(array.format.channel_bytes())},
                        array.format.channels()};
  const size_t row = array.slice_bytes() * array.side(2) > array.row_bytes() ? array.row_bytes() : 0;
  memory[array.region].texels = {array.format.type(), static_cast<size_t>(array.format.channels()), row, row};
  call.context.arrays.emplace(array.region, array);
  return array.region;
}

void allocate_mipmap(ApiCall& call, Out<Word> made, Word format, size_t width, size_t height, size_t depth,
                     unsigned wanted, unsigned flags) {
  const size_t shrinking = (flags & (CudaArray::kLayered | CudaArray::kCubemap)) != 0 ? 2 : 3;
  ArrayExtent extent{width, height, depth};
  const size_t first = allocate_array(call, format, extent, flags);
  const size_t levels = std::clamp<size_t>(
      wanted, 1, std::bit_width(*std::max_element(extent.begin(), extent.begin() + shrinking)));
  for (size_t level = 0; level < levels; ++level) {
    if (level > 0) allocate_array(call, format, extent, flags);
    call.context.arrays.at(first + level).is_a_level = true;
    for (size_t& side : std::span(extent).first(shrinking)) side = side > 1 ? side / 2 : side;
  }
  call.context.arrays.at(first).levels = levels;
  made.set(kFirstMipmapHandle + first);
}

void free_array(ApiCall& call, Word handle) {
  if (handle == 0) return;
  const bool is_a_mipmap = call.name == "cudaFreeMipmappedArray";
  const CudaArray array = array_of(call, handle, is_a_mipmap);
  require(is_a_mipmap || !array.is_a_level);
  call.context.wait(call.context.streams.everything());
  for (size_t level = 0; level < (is_a_mipmap ? array.levels : 1); ++level)
    call.context.free(array.region + level, call.site);
}

/// The start and the width count in bytes.
ArraySide flat_side(ApiCall& call, Word handle, size_t x, size_t y, size_t width, size_t height) {
  return side_in_array(call, array_of(call, handle), {x, y, 0}, {width, height, 1});
}

/// These calls take the array as one long row.
Word address_in_array(ApiCall& call, Word handle, size_t x, size_t y) {
  return flat_side(call, handle, x, y, 0, 0).address;
}

constexpr Word kHostToHost = 0, kHostToDevice = 1, kDeviceToHost = 2;

Word towards_array(ApiCall& call, Word direction, Word wrong) {
  if (const auto given = static_cast<uint32_t>(direction); given == kHostToHost || given == wrong)
    call.misuse(Status::kInvalidDirection, "api", "is given a direction in which the array is on the host",
                "cudaMemcpyDefault always does.");
  return direction;
}

}  // namespace

void require_texel_format(ApiCall& call, const TexelFormat& format) {
  if (format.kind > TexelFormat::Kind::kNone)
    call.lack("texel formats other than plain integers and floats, such as compressed ones");
  const int bits = format.bits[0];
  bool is_valid = format.kind >= TexelFormat::Kind::kSigned && format.kind != TexelFormat::Kind::kNone &&
                  (bits == 16 || bits == 32 || (bits == 8 && format.kind != TexelFormat::Kind::kFloat));
  for (int channel = 0; channel < 4; ++channel)
    is_valid = is_valid && format.bits[channel] == (channel < format.channels() ? bits : 0);
  if (!is_valid)
    call.misuse(Status::kInvalidChannelDescriptor, "api", "is given a format that no texture can have",
                "A texel has 1, 2 or 4 channels of 8, 16 or 32 bits each. Use uchar4 for RGB, and int2 for a "
                "double.");
}

const CudaArray& array_of(ApiCall& call, Word handle, bool is_a_mipmap) {
  const auto found =
      call.context.arrays.find(handle - (is_a_mipmap ? kFirstMipmapHandle : kFirstArrayHandle));
  if (found == call.context.arrays.end() || (is_a_mipmap && found->second.levels == 0))
    call.misuse(Status::kInvalidHandle, "api", "is given an array that was never allocated",
                "See that its allocation succeeded. A buffer from cudaMalloc is no array.");
  if (call.context.memory[found->first].freed_at)
    call.misuse(Status::kInvalidHandle, call.name.starts_with("cudaFree") ? "api" : "memory",
                "is given an array that has been freed", "Free an array once, after its last use.",
                call.context.memory.origin_of(found->first));
  return found->second;
}

ArraySide side_in_array(ApiCall& call, const CudaArray& array, const std::array<size_t, 3>& start,
                        const std::array<size_t, 3>& size) {
  constexpr std::array kUnits{"bytes of a row", "rows", "slices"};
  for (size_t axis = 0; axis < 3; ++axis) {
    const size_t room = axis == 0 ? array.row_bytes() : array.side(axis);
    if (start[axis] > room || size[axis] > room - start[axis])
      call.misuse(Status::kInvalidValue, "memory",
                  fmt::format("copies {} {} from number {} on, in an array that has {}", size[axis],
                              kUnits[axis], start[axis], room),
                  "cudaMemcpy3D counts an array's width in texels, and the other copies count it in bytes.",
                  call.context.memory.origin_of(array.region));
  }
  return {
      far_address(array.region) + start[2] * array.slice_bytes() + start[1] * array.row_bytes() + start[0],
      array.row_bytes(), array.slice_bytes()};
}

void add_array_calls(CallTable& table) {
  table.add("cudaMallocArray",
            [](ApiCall& call, Out<Word> made, Word format, size_t width, size_t height, unsigned flags) {
              made.set(kFirstArrayHandle + allocate_array(call, format, {width, height, 0}, flags));
            });
  table.add_special("cudaMalloc3DArray", [](ApiCall& call, Out<Word> made, Word format, size_t width,
                                            size_t height, size_t depth, unsigned flags) {
    made.set(kFirstArrayHandle + allocate_array(call, format, {width, height, depth}, flags));
  });
  table.add_special("cudaMallocMipmappedArray", allocate_mipmap);
  table.add("cudaGetMipmappedArrayLevel", [](ApiCall& call, Out<Word> array, Word mipmap, unsigned level) {
    const CudaArray& first = array_of(call, mipmap, true);
    require(level < first.levels);
    array.set(kFirstArrayHandle + first.region + level);
  });
  table.add("cudaFreeArray", free_array);
  table.add("cudaFreeMipmappedArray", free_array);
  table.add("cudaGetChannelDesc", [](ApiCall& call, Out<TexelFormat> format, Word array) {
    format.set(array_of(call, array).format);
  });
  table.add("cudaArrayGetInfo", [](ApiCall& call, Out<TexelFormat> format, Out<ArrayExtent> extent,
                                   Out<unsigned> flags, Word handle) {
    const CudaArray& array = array_of(call, handle);
    format.set_if_asked(array.format);
    extent.set_if_asked(array.extent);
    flags.set_if_asked(array.flags);
  });

  const auto rows_in = [](ApiCall& call, Word array, size_t x, size_t y, Word from, size_t pitch,
                          size_t width, size_t height, Word direction, Word stream) {
    const ArraySide to = flat_side(call, array, x, y, width, height);
    call.run_as("cudaMemcpy2D", {to.address, to.pitch, from, pitch, width, height,
                                 towards_array(call, direction, kDeviceToHost), stream});
  };
  table.add("cudaMemcpy2DToArray", rows_in);
  table.add("cudaMemcpy2DToArrayAsync", rows_in);
  const auto rows_out = [](ApiCall& call, Word to, size_t pitch, Word array, size_t x, size_t y, size_t width,
                           size_t height, Word direction, Word stream) {
    const ArraySide from = flat_side(call, array, x, y, width, height);
    call.run_as("cudaMemcpy2D", {to, pitch, from.address, from.pitch, width, height,
                                 towards_array(call, direction, kHostToDevice), stream});
  };
  table.add("cudaMemcpy2DFromArray", rows_out);
  table.add("cudaMemcpy2DFromArrayAsync", rows_out);
  table.add("cudaMemcpy2DArrayToArray", [](ApiCall& call, Word target, size_t to_x, size_t to_y, Word source,
                                           size_t x, size_t y, size_t width, size_t height, Word direction) {
    const ArraySide to = flat_side(call, target, to_x, to_y, width, height);
    const ArraySide from = flat_side(call, source, x, y, width, height);
    call.run_as("cudaMemcpy2D", {to.address, to.pitch, from.address, from.pitch, width, height, direction});
  });
  const auto run_in = [](ApiCall& call, Word array, size_t x, size_t y, Word from, size_t bytes,
                         Word direction, Word stream) {
    call.run_as("cudaMemcpy", {address_in_array(call, array, x, y), from, bytes,
                               towards_array(call, direction, kDeviceToHost), stream});
  };
  table.add("cudaMemcpyToArray", run_in);
  table.add("cudaMemcpyToArrayAsync", run_in);
  const auto run_out = [](ApiCall& call, Word to, Word array, size_t x, size_t y, size_t bytes,
                          Word direction, Word stream) {
    call.run_as("cudaMemcpy", {to, address_in_array(call, array, x, y), bytes,
                               towards_array(call, direction, kHostToDevice), stream});
  };
  table.add("cudaMemcpyFromArray", run_out);
  table.add("cudaMemcpyFromArrayAsync", run_out);
  table.add("cudaMemcpyArrayToArray", [](ApiCall& call, Word target, size_t to_x, size_t to_y, Word source,
                                         size_t x, size_t y, size_t bytes, Word direction) {
    call.run_as("cudaMemcpy", {address_in_array(call, target, to_x, to_y),
                               address_in_array(call, source, x, y), bytes, direction});
  });
}

}  // namespace pixelrace::emu
