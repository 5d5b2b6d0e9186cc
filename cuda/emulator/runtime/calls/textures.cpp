// Texture and surface objects. Each is a small buffer in constant memory, which holds its descriptors.
#include <fmt/format.h>

#include <cmath>

#include "cuda/emulator/ptx/textures/descriptor.hpp"
#include "cuda/emulator/runtime/calls/array_calls.hpp"

namespace pixelrace::emu {
namespace {

/// This is cudaResourceDesc, as far as CUDA 12 has it. Linear memory has its size in bytes as the width.
struct ResourceDescription {
  enum class Kind : int { kArray, kMipmap, kLinear, kPitched };
  Kind kind;
  Word memory;
  TexelFormat format;
  size_t width, height, pitch;
};

/// This is cudaTextureDesc.
struct SamplerDescription {
  std::array<int, 3> address_modes;
  int filters, normalises_values, is_srgb;
  std::array<float, 4> border;
  int normalises_coordinates, most_anisotropy, filters_levels;
  float level_bias, lowest_level, highest_level;
  int disables_trilinear_optimisation, is_seamless;
};

/// One level of what a texture reads.
struct TexelBox {
  Word texels;
  TexelFormat format;
  std::array<size_t, 3> sides;
  size_t pitch, slice_pitch;
  FormatBit shape = kIsFlat;
  bool is_of_single_rows = false;
};

TexelBox box_of_array(const CudaArray& array) {
  const bool is_layered = (array.flags & CudaArray::kLayered) != 0,
             is_a_cube = (array.flags & CudaArray::kCubemap) != 0;
  return {far_address(array.region),
          array.format,
          {array.side(0), array.side(1), array.side(2)},
          array.row_bytes(),
          array.extent[2] > 1 ? array.slice_bytes() : 0,
          is_a_cube                            ? kIsACube
          : array.extent[2] > 0 && !is_layered ? kIsAVolume
                                               : kIsFlat,
          is_layered && array.extent[1] == 0};
}

TexelBox box_in_memory(ApiCall& call, const ResourceDescription& resource) {
  Memory& memory = call.context.memory;
  const Pointer pointer = memory.find(resource.memory);
  const TexelFormat& format = resource.format;
  require_texel_format(call, format);
  if (pointer.residence == Residence::kPageable)
    call.misuse(Status::kInvalidValue, "memory", "is given no memory of the device",
                "A texture reads an array, or memory from cudaMalloc or cudaMallocPitch.");
  const bool is_pitched = resource.kind == ResourceDescription::Kind::kPitched;
  if (pointer.offset % kTextureAlignment != 0 || (is_pitched && resource.pitch % kTexturePitchAlignment != 0))
    call.misuse(
        Status::kInvalidValue, "api", "is given memory or rows that are not aligned for a texture",
        fmt::format(
            "The start must be a multiple of {} bytes, and the pitch of {}. cudaMallocPitch sees to both.",
            kTextureAlignment, kTexturePitchAlignment));
  const Word texels = far_address(pointer.region) + pointer.offset;
  memory[pointer.region].texels = {format.type(), static_cast<size_t>(format.channels()),
                                   resource.width * format.bytes(), is_pitched ? resource.pitch : 0};
  if (!is_pitched) {
    require(resource.width / format.bytes() <= kMostLinearTexels);
    return {texels, format, {resource.width / format.bytes(), 1, 1}, 0, 0, kIsLinear};
  }
  require(resource.width <= kMostTextureWidth && resource.height <= kMostPitchedHeight &&
          resource.pitch <= kMostTexturePitch);
  return {texels, format, {resource.width, resource.height, 1}, resource.pitch};
}

std::vector<TexelBox> levels_of_resource(ApiCall& call, const ResourceDescription& resource) {
  using Kind = ResourceDescription::Kind;
  require(resource.kind >= Kind::kArray && resource.kind <= Kind::kPitched);
  if (resource.kind >= Kind::kLinear) return {box_in_memory(call, resource)};
  const CudaArray& first = array_of(call, resource.memory, resource.kind == Kind::kMipmap);
  std::vector levels{box_of_array(first)};
  if (levels[0].slice_pitch > TextureAxis::kMostStride) call.lack("arrays whose slices have 2 GiB or more");
  while (resource.kind == Kind::kMipmap && levels.size() < first.levels)
    levels.push_back(box_of_array(call.context.arrays.at(first.region + levels.size())));
  return levels;
}

Channel channel_for(ApiCall& call, const TexelFormat& format, const SamplerDescription& sampler) {
  const bool is_float = format.kind == TexelFormat::Kind::kFloat,
             is_signed = format.kind == TexelFormat::Kind::kSigned;
  const size_t bytes = format.channel_bytes();
  if (sampler.filters != 0 && !is_float && (sampler.normalises_values == 0 || bytes == 4))
    call.misuse(Status::kInvalidFilterSetting, "api", "is asked to filter a texture that returns integers",
                "Use cudaFilterModePoint, or cudaReadModeNormalizedFloat with channels of 8 or 16 bits.");
  if (sampler.normalises_values != 0 && (is_float || bytes == 4))
    call.misuse(Status::kInvalidNormSetting, "api", "is asked to normalise texels that are no small integers",
                "Use cudaReadModeElementType.");
  if (is_float) return bytes == 4 ? Channel::kFloat : Channel::kHalf;
  if (sampler.normalises_values == 0)
    return !is_signed || bytes == 4 ? Channel::kAsItIs : bytes == 1 ? Channel::kSigned8 : Channel::kSigned16;
  if (is_signed) return bytes == 1 ? Channel::kSnorm8 : Channel::kSnorm16;
  return bytes == 1 ? Channel::kUnorm8 : Channel::kUnorm16;
}

/// A card turns the border into a texel. It cuts a half off, and gives an integer the float's own bits.
Word border_channel(float value, Channel channel) {
  const auto scaled = [&](float lowest, float most) {
    return std::isnan(value) ? 0 : word_of(std::lrint(std::clamp(value, lowest, 1.0F) * most));
  };
  switch (channel) {
    case Channel::kHalf: {
      const Word size = !std::isfinite(value) ? word_of(value) >> 13 & 0x7FFF
                        : std::fabs(value) < 0x1p-14F
                            ? static_cast<Word>(std::fabs(value) * 0x1p24F)
                            : word_of(lesser(std::fabs(value), 65504.0F) * 0x1p-112F) >> 13;
      return (std::signbit(value) ? 0x8000 : 0) | size;
    }
    case Channel::kUnorm8:
      return scaled(0, 255);
    case Channel::kUnorm16:
      return scaled(0, 65535);
    case Channel::kSnorm8:
      return scaled(-1, 127);
    case Channel::kSnorm16:
      return scaled(-1, 32767);
    default:
      return word_of(value);
  }
}

TextureDescriptor descriptor_for(const TexelBox& box, const SamplerDescription& sampler, Channel channel) {
  const TexelFormat& format = box.format;
  TextureDescriptor made{word_of(channel) << kChannelShift | Word{1} << box.shape |
                             word_of(sampler.filters != 0) << kIsFiltered |
                             word_of(format.channel_bytes() < 4) << kIsNarrow |
                             word_of(format.channel_bytes() == 1) << kIsOfBytes |
                             word_of(format.channels() >= 2) << kHasTwoChannels |
                             word_of(format.channels() == 4) << kHasFourChannels,
                         box.texels};
  const std::array strides{format.bytes(), box.pitch, box.slice_pitch};
  const bool is_normalised = sampler.normalises_coordinates != 0 || box.shape == kIsACube;
  for (size_t axis = 0; axis < 3; ++axis) {
    const auto wanted = axis > 0 && box.is_of_single_rows
                            ? AddressMode::kClamp
                            : static_cast<AddressMode>(sampler.address_modes[axis] & 3);
    // Only normalised coordinates repeat.
    const AddressMode mode = is_normalised || wanted == AddressMode::kBorder ? wanted : AddressMode::kClamp;
    made.axes[axis] = TextureAxis{static_cast<int64_t>(box.sides[axis]), strides[axis], mode, is_normalised,
                                  sampler.filters != 0}
                          .packed();
  }
  for (int index = 0; index < format.channels(); ++index)
    write_bytes(&made.border[index * format.channel_bytes()], border_channel(sampler.border[index], channel),
                format.channel_bytes());
  return made;
}

LevelRange level_range(const SamplerDescription& sampler, size_t levels) {
  const auto fixed = [](float level, float lowest, float highest) {
    return std::isnan(level) ? 0 : static_cast<int>(std::clamp(level, lowest, highest) * 256);
  };
  const auto last = static_cast<float>(levels - 1);
  return {static_cast<int16_t>(fixed(sampler.level_bias, -16, 16)),
          static_cast<uint16_t>(fixed(sampler.lowest_level, 0, last)),
          static_cast<uint16_t>(fixed(sampler.highest_level, 0, last)), sampler.filters_levels != 0};
}

Word add_image_object(ApiCall& call, const char* name, std::span<const TextureDescriptor> descriptors,
                      ImageObject object) {
  Memory& memory = call.context.memory;
  const size_t region = memory.allocate(Residence::kDevice, descriptors.size_bytes(), call.site);
  Allocation& allocation = memory.allocation(region);
  std::memcpy(allocation.bytes().data(), descriptors.data(), descriptors.size_bytes());
  allocation.name = name;
  allocation.is_array = false;
  allocation.is_read_only = true;
  allocation.shadow = {};
  allocation.origin = [&observer = call.context.observer, site = call.site] {
    return fmt::format("The object was created{}.", observer.at(site));
  };
  call.context.image_objects[far_address(region)] = std::move(object);
  return far_address(region);
}

void create_texture(ApiCall& call, Out<Word> made, Word resource_address, Word sampler_address, Word view) {
  require(resource_address != 0 && sampler_address != 0);
  const auto resource = call.read<ResourceDescription>(resource_address);
  const auto given = call.read<SamplerDescription>(sampler_address);
  if (view != 0) call.lack("resource views of textures");
  const std::vector<TexelBox> levels = levels_of_resource(call, resource);
  const Channel channel = channel_for(call, levels[0].format, given);
  if (given.is_srgb != 0 && channel == Channel::kUnorm8) call.lack("sRGB textures");
  if (given.is_seamless != 0 && given.filters != 0 && levels[0].shape == kIsACube)
    call.lack("seamless cubemaps");
  // Linear memory has no modes, and reads as zeros beyond its ends.
  constexpr int kBorder = static_cast<int>(AddressMode::kBorder);
  const SamplerDescription sampler = resource.kind == ResourceDescription::Kind::kLinear
                                         ? SamplerDescription{{kBorder, kBorder, kBorder}}
                                         : given;
  std::vector<TextureDescriptor> descriptors;
  descriptors.reserve(levels.size());
  for (const TexelBox& level : levels) descriptors.push_back(descriptor_for(level, sampler, channel));
  descriptors[0].levels = level_range(sampler, levels.size());
  made.set(add_image_object(call, "the texture object", descriptors, {bytes_in(resource), bytes_in(given)}));
}

void create_surface(ApiCall& call, Out<Word> made, Word resource_address) {
  require(resource_address != 0);
  const auto resource = call.read<ResourceDescription>(resource_address);
  if (resource.kind != ResourceDescription::Kind::kArray)
    call.misuse(Status::kInvalidValue, "api", "is given no array",
                "A surface needs an array from cudaMallocArray.");
  TexelBox box = levels_of_resource(call, resource).at(0);
  // To a surface, a row is so many bytes.
  box.sides[0] = box.pitch;
  box.format = {{8}, TexelFormat::Kind::kUnsigned};
  const TextureDescriptor descriptor = descriptor_for(box, {}, Channel::kAsItIs);
  made.set(add_image_object(call, "the surface object", {&descriptor, 1}, {bytes_in(resource)}));
}

const ImageObject& image_object_of(ApiCall& call, Word handle) {
  const auto found = call.context.image_objects.find(handle);
  if (found == call.context.image_objects.end())
    call.misuse(Status::kInvalidValue, "api",
                "is given an object that was never created, or has been destroyed",
                "Destroy each object once, after its last use.");
  return found->second;
}

/// Launches that have been made still have the object.
void destroy_image_object(ApiCall& call, Word handle) {
  if (handle == 0) return;
  Context& context = call.context;
  image_object_of(call, handle);
  context.image_objects.erase(handle);
  context.mark(context.streams.everything(),
               [&context, handle, site = call.site] { context.free(far_region_of(handle), site); });
}

}  // namespace

void add_texture_calls(CallTable& table) {
  table.add("cudaCreateTextureObject", create_texture);
  table.add("cudaCreateSurfaceObject", create_surface);
  table.add("cudaDestroyTextureObject", destroy_image_object);
  table.add("cudaDestroySurfaceObject", destroy_image_object);
  const auto give_resource = [](ApiCall& call, Word into, Word object) {
    call.write_bytes(into, image_object_of(call, object).resource);
  };
  table.add("cudaGetTextureObjectResourceDesc", give_resource);
  table.add("cudaGetSurfaceObjectResourceDesc", give_resource);
  table.add("cudaGetTextureObjectTextureDesc", [](ApiCall& call, Word into, Word object) {
    call.write_bytes(into, image_object_of(call, object).sampler);
  });
  table.add("cudaDeviceGetTexture1DLinearMaxWidth",
            [](ApiCall&, Out<size_t> texels) { texels.set(kMostLinearTexels); });
}

}  // namespace pixelrace::emu
