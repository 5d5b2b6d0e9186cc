// Texture and surface objects. The checksums are of a card's results, bit for bit.
#include "checksums.cuh"

constexpr int kProbes = 256;
constexpr cudaChannelFormatDesc kFloats{32, 0, 0, 0, cudaChannelFormatKindFloat};
enum Fetch { k1D, k2D, k3D, kRows, kLayers, kCube, kCubes, kGather, kLevel, kIndex };

// Most coordinates lie in or near the texture, and a few are no ordinary numbers.
__device__ float coordinate(uint32_t n, float size) {
  constexpr uint32_t kOdd[] = {0x7FC00000, 0x7F800000, 0xFF800000, 0x80000001,
                               0x3F800000, 0x3F7FFFFF, 0x49742404, 0};
  return scrambled(n) % 32 == 0 ? __uint_as_float(kOdd[n % 8])
                                : (int(scrambled(n) >> 10) - 0x140000) * 0x1p-21F * size;
}

__global__ void probe(cudaTextureObject_t texture, Fetch fetch, float size, float4* out) {
  const uint32_t i = threadIdx.x, layer = i % 5 - 1;
  const float x = coordinate(3 * i, size), y = coordinate(3 * i + 1, size), z = coordinate(3 * i + 2, size);
  const auto direction = [&](int axis) {
    return float(int(scrambled(3 * i + axis) % 5) - 2) * (axis == i % 4 ? 2 : 1);
  };
  const float u = direction(0), v = direction(1), w = direction(2);
  out[i] = fetch == k1D       ? tex1D<float4>(texture, x)
           : fetch == k2D     ? tex2D<float4>(texture, x, y)
           : fetch == k3D     ? tex3D<float4>(texture, x, y, z)
           : fetch == kRows   ? tex1DLayered<float4>(texture, x, layer)
           : fetch == kLayers ? tex2DLayered<float4>(texture, x, y, layer)
           : fetch == kCube   ? texCubemap<float4>(texture, u, v, w)
           : fetch == kCubes  ? texCubemapLayered<float4>(texture, u, v, w, layer)
           : fetch == kGather ? tex2Dgather<float4>(texture, x, y, 1)
           : fetch == kLevel  ? tex2DLod<float4>(texture, x, y, i / 59.0F - 0.5F)
                              : tex1Dfetch<float4>(texture, int(i) - 20);
}

// Floats have mixed signs and sizes, unless they are 16 bits wide or are to be summed over two planes.
std::vector<uint32_t> texels(size_t bytes, const cudaChannelFormatDesc& format, bool are_alike = false) {
  std::vector<uint32_t> words(bytes / 4 + 1);
  for (uint32_t i = 0; i < words.size(); ++i) {
    words[i] = scrambled(i);
    if (format.f == cudaChannelFormatKindFloat && format.x == 32)
      words[i] = are_alike ? (words[i] & 0x807FFFFF) | 0x3F000000 : (words[i] & 0x87FFFFFF) | 0x38000000;
  }
  return words;
}

void fill_array(cudaArray_t array, bool are_alike = false) {
  cudaChannelFormatDesc format{};
  cudaMemcpy3DParms copy{};
  cudaArrayGetInfo(&format, &copy.extent, nullptr, array);
  copy.extent = {copy.extent.width, std::max<size_t>(copy.extent.height, 1),
                 std::max<size_t>(copy.extent.depth, 1)};
  const size_t row = copy.extent.width * (format.x + format.y + format.z + format.w) / 8;
  std::vector<uint32_t> words = texels(row * copy.extent.height * copy.extent.depth, format, are_alike);
  copy.srcPtr = {words.data(), row, copy.extent.width, copy.extent.height};
  copy.dstArray = array;
  copy.kind = cudaMemcpyHostToDevice;
  cudaMemcpy3D(&copy);
}

cudaResourceDesc new_array(cudaExtent extent, cudaChannelFormatDesc format = kFloats, unsigned flags = 0) {
  cudaResourceDesc resource{cudaResourceTypeArray};
  cudaMalloc3DArray(&resource.res.array.array, &format, extent, flags);
  return resource;
}

cudaResourceDesc filled_array(cudaExtent extent, cudaChannelFormatDesc format = kFloats, unsigned flags = 0) {
  const cudaResourceDesc resource = new_array(extent, format, flags);
  fill_array(resource.res.array.array, extent.depth > 0 && flags == 0);
  return resource;
}

cudaResourceDesc in_a_row(void* memory, size_t bytes, cudaChannelFormatDesc format = kFloats) {
  cudaResourceDesc resource{cudaResourceTypeLinear};
  resource.res.linear = {memory, format, bytes};
  return resource;
}

cudaTextureObject_t new_texture(const cudaResourceDesc& resource, const cudaTextureDesc& sampler = {}) {
  cudaTextureObject_t made = 0;
  cudaCreateTextureObject(&made, &resource, &sampler, nullptr);
  return made;
}

// Fetches in every mode of addressing, with both kinds of coordinate, and with and without the filter.
void print_all_modes(const cudaResourceDesc& resource, Fetch fetch, const char* end = "\n",
                     cudaTextureReadMode read_mode = cudaReadModeElementType, bool can_filter = true) {
  float4* out = zeros<float4>(16 * kProbes);
  for (int mode = fetch == kLevel ? 8 : 0; mode < 16; ++mode) {
    cudaTextureDesc sampler{.readMode = read_mode, .borderColor = {0.3F, -0.7F, 2.5F, 100.25F}};
    for (int axis = 0; axis < 3; ++axis)
      sampler.addressMode[axis] =
          cudaTextureAddressMode((mode + (fetch == kCube || fetch == kCubes ? 0 : axis)) % 4);
    sampler.filterMode = cudaTextureFilterMode(can_filter ? mode / 4 % 2 : 0);
    sampler.normalizedCoords = mode / 8;
    sampler.mipmapFilterMode = cudaTextureFilterMode(fetch == kLevel ? mode % 2 : 0);
    sampler.maxMipmapLevelClamp = 3;
    const cudaTextureObject_t texture = new_texture(resource, sampler);
    probe<<<1, kProbes>>>(texture, fetch, mode < 8 ? 7 : 1, out + mode * kProbes);
    cudaDeviceSynchronize();
    cudaDestroyTextureObject(texture);
  }
  print_checksum(out, 16 * kProbes, end);
}

// right: 524d5b16 8051e5ec 1d946964 f0a5d31f
CASE(rows_images_and_volumes) {
  print_all_modes(filled_array({7}), k1D, " ");
  print_all_modes(filled_array({7, 5}, cudaCreateChannelDesc<float4>()), k2D, " ");
  print_all_modes(filled_array({7, 5, 3}, cudaCreateChannelDesc<float2>()), k3D, " ");
  print_all_modes(filled_array({9001, 3}), k2D);
}

// right: 246fe3ba 64652d2b b81b5df7 c4914590
CASE(integers_as_floats) {
  print_all_modes(filled_array({7, 5}, cudaCreateChannelDesc<uchar4>()), k2D, " ",
                  cudaReadModeNormalizedFloat);
  print_all_modes(filled_array({7, 5}, cudaCreateChannelDesc<char2>()), k2D, " ",
                  cudaReadModeNormalizedFloat);
  print_all_modes(filled_array({7, 5, 3}, cudaCreateChannelDesc<ushort1>()), k3D, " ",
                  cudaReadModeNormalizedFloat);
  print_all_modes(filled_array({7, 5}, cudaCreateChannelDesc<short4>()), k2D, "\n",
                  cudaReadModeNormalizedFloat);
}

// right: 2971809f f7faf527 c8c34695
CASE(integers_and_halves) {
  print_all_modes(filled_array({7, 5}, cudaCreateChannelDesc<char4>()), k2D, " ", cudaReadModeElementType,
                  false);
  print_all_modes(filled_array({7, 5}, cudaCreateChannelDesc<int2>()), k2D, " ", cudaReadModeElementType,
                  false);
  print_all_modes(filled_array({7, 5}, cudaCreateChannelDescHalf4()), k2D);
}

// right: a94f2400 fde810b3 b49e0706 e246fa5a fa86a285
CASE(layers_cubes_and_gathers) {
  print_all_modes(filled_array({7, 0, 3}, kFloats, cudaArrayLayered), kRows, " ");
  print_all_modes(filled_array({7, 5, 3}, kFloats, cudaArrayLayered), kLayers, " ");
  print_all_modes(filled_array({8, 8, 6}, kFloats, cudaArrayCubemap), kCube, " ");
  print_all_modes(filled_array({8, 8, 12}, kFloats, cudaArrayCubemap | cudaArrayLayered), kCubes, " ");
  print_all_modes(filled_array({7, 5}, cudaCreateChannelDesc<float2>(), cudaArrayTextureGather), kGather);
}

// right: 1b88a7f1 85f6e1ce a47123bf
CASE(linear_and_pitched_memory_and_mipmaps) {
  uint32_t* memory = uploaded(texels(1024, kFloats));
  print_all_modes(in_a_row(memory, 400), kIndex, " ");
  cudaResourceDesc resource{cudaResourceTypePitch2D};
  resource.res.pitch2D = {memory, kFloats, 7, 5, 64};
  print_all_modes(resource, k2D, " ");
  resource = {cudaResourceTypeMipmappedArray};
  cudaMallocMipmappedArray(&resource.res.mipmap.mipmap, &kFloats, {12, 8}, 4);
  for (int level = 0; level < 4; ++level) {
    cudaArray_t array = nullptr;
    cudaGetMipmappedArrayLevel(&array, resource.res.mipmap.mipmap, level);
    fill_array(array, true);
  }
  print_all_modes(resource, kLevel);
  cudaFreeMipmappedArray(resource.res.mipmap.mipmap);
}

// right: cdhi gh00 ghab
CASE(copies_of_arrays) {
  const cudaArray_t first = new_array({5, 2}, cudaCreateChannelDesc<char>()).res.array.array;
  const cudaArray_t second = new_array({2, 2}, cudaCreateChannelDesc<char>()).res.array.array;
  char text[5] = {};
  cudaMemcpy2DToArray(first, 0, 0, "abcde.fghij.", 6, 5, 2, cudaMemcpyHostToDevice);
  cudaMemcpy2DArrayToArray(second, 0, 0, first, 2, 0, 2, 2, cudaMemcpyDeviceToDevice);
  cudaMemcpy2DFromArrayAsync(text, 2, second, 0, 0, 2, 2, cudaMemcpyDeviceToHost);
  cudaDeviceSynchronize();
  printf("%s ", text);
  cudaMemcpyToArray(first, 3, 1, "00", 2, cudaMemcpyHostToDevice);
  cudaMemcpyFromArray(text, first, 1, 1, 4, cudaMemcpyDeviceToHost);
  printf("%s ", text);
  cudaMemcpy2DFromArray(text + 2, 2, first, 0, 0, 2, 1, cudaMemcpyDeviceToHost);
  printf("%s\n", text);
}

cudaSurfaceObject_t new_surface(const cudaResourceDesc& resource) {
  cudaSurfaceObject_t made = 0;
  cudaCreateSurfaceObject(&made, &resource);
  return made;
}

__global__ void paint(cudaSurfaceObject_t flat, cudaSurfaceObject_t deep, cudaSurfaceObject_t layers) {
  const int x = threadIdx.x - 1, y = threadIdx.y - 1, z = threadIdx.z - 1;
  if (z == 0) surf2Dwrite(make_uchar4(x, y, 3, 4), flat, 4 * x, y, cudaBoundaryModeZero);
  surf3Dwrite(make_float4(x, y, z, 1), deep, 16 * x, y, z, cudaBoundaryModeZero);
  surf2DLayeredwrite(short(x - 9 * y * z), layers, 2 * x, y, z, cudaBoundaryModeZero);
}
__global__ void look(cudaSurfaceObject_t flat, cudaSurfaceObject_t deep, cudaSurfaceObject_t layers,
                     cudaSurfaceBoundaryMode mode, float4* out) {
  const int x = threadIdx.x - 1, y = threadIdx.y - 1, z = threadIdx.z - 1;
  const uchar4 pixel = surf2Dread<uchar4>(flat, 4 * x, y, mode);
  const float4 voxel = surf3Dread<float4>(deep, 16 * x, y, z, mode);
  out[(threadIdx.z * 5 + threadIdx.y) * 7 + threadIdx.x] = {
      float(pixel.x + 8 * pixel.y + pixel.w), voxel.x + 8 * voxel.y, voxel.z + 8 * voxel.w,
      float(surf2DLayeredread<short>(layers, 2 * x, y, threadIdx.z % 2, mode))};
}
// right: 673bdf96
CASE(surfaces_and_their_edges) {
  constexpr unsigned kFlag = cudaArraySurfaceLoadStore;
  const auto flat = new_surface(new_array({5, 3}, cudaCreateChannelDesc<uchar4>(), kFlag));
  const auto deep = new_surface(new_array({5, 3, 2}, cudaCreateChannelDesc<float4>(), kFlag));
  const auto layers =
      new_surface(new_array({5, 3, 2}, cudaCreateChannelDesc<short>(), kFlag | cudaArrayLayered));
  float4* out = on_device<float4>(280);
  paint<<<1, dim3(7, 5, 4)>>>(flat, deep, layers);
  look<<<1, dim3(7, 5, 4)>>>(flat, deep, layers, cudaBoundaryModeZero, out);
  look<<<1, dim3(7, 5, 4)>>>(flat, deep, layers, cudaBoundaryModeClamp, out + 140);
  print_checksum(out, 280);
}

__global__ void write_row(cudaSurfaceObject_t surface, int step) {
  surf2Dwrite(1.0F, surface, threadIdx.x * step, 0);  // <-
}
// memory
CASE(write_beyond_a_surface) { write_row<<<1, 32>>>(new_surface(new_array({16, 4})), 4); }

// memory
CASE(surface_whose_x_is_not_in_bytes) { write_row<<<1, 16>>>(new_surface(new_array({16, 4})), 1); }

__global__ void read_row(cudaTextureObject_t texture, float y, float* out) {
  out[threadIdx.x] = tex2D<float>(texture, threadIdx.x + 0.5F, y);  // <-
}
// memory
CASE(fetch_from_a_freed_array) {
  const cudaResourceDesc resource = filled_array({16, 4});
  const cudaTextureObject_t texture = new_texture(resource);
  cudaFreeArray(resource.res.array.array);
  read_row<<<1, 16>>>(texture, 0, on_device<float>(16));
}

// memory
CASE(fetch_from_a_destroyed_texture) {
  const cudaTextureObject_t texture = new_texture(filled_array({16, 4}));
  cudaDestroyTextureObject(texture);
  read_row<<<1, 16>>>(texture, 0, on_device<float>(16));
}

// memory
CASE(linear_memory_read_as_an_image) {
  read_row<<<1, 16>>>(new_texture(in_a_row(zeros<float>(64), 256)), 0, on_device<float>(16));
}

float filtered_beside_unwritten_rows(float y) {
  const cudaResourceDesc resource = new_array({16, 4}, kFloats, cudaArraySurfaceLoadStore);
  float* out = on_device<float>(16);
  write_row<<<1, 16>>>(new_surface(resource), 4);
  read_row<<<1, 16>>>(new_texture(resource, {.filterMode = cudaFilterModeLinear}), y, out);
  return fetched(out);
}
// uninitialised
CASE(filter_that_reaches_an_unwritten_row) { filtered_beside_unwritten_rows(0.75F); }

// right: 1
CASE(unwritten_row_with_no_weight) { printf("%g\n", filtered_beside_unwritten_rows(0.5F)); }

// race
CASE(fetch_beside_another_streams_write) {
  const cudaResourceDesc resource = filled_array({16, 4});
  write_row<<<1, 16, 0, new_stream()>>>(new_surface(resource), 4);                       // <-
  read_row<<<1, 16, 0, new_stream()>>>(new_texture(resource), 0, on_device<float>(16));  // <-
}

__global__ void in_place(cudaTextureObject_t texture, float* v, int rounds) {
  for (int round = 0; round < rounds; ++round) {
    const float old = tex1Dfetch<float>(texture, threadIdx.x);  // <-
    v[threadIdx.x] = old + 1;                                   // <-
  }
}
float after_rounds_in_place(int rounds) {
  float* v = zeros<float>(32);
  in_place<<<1, 32>>>(new_texture(in_a_row(v, 128)), v, rounds);
  return fetched(v);
}
// race
CASE(fetch_of_what_the_launch_has_written) { after_rounds_in_place(2); }

// right: 1
CASE(texel_that_is_written_after_its_fetch) { printf("%g\n", after_rounds_in_place(1)); }

// memory
CASE(copy_that_is_wider_than_its_array) {
  const float rows[64] = {};
  cudaMemcpy2DToArray(new_array({4, 8}).res.array.array, 0, 0, rows, 32, 32, 4, cudaMemcpyDefault);  // <-
}

// api
CASE(filter_of_integers) {
  new_texture(new_array({4, 4}, cudaCreateChannelDesc<int>()), {.filterMode = cudaFilterModeLinear});
}

// api
CASE(texels_of_three_channels) { new_array({4, 4}, {8, 8, 8, 0, cudaChannelFormatKindUnsigned}); }

// right: 131072 65536 16384 2048 512 1
CASE(limits_of_textures) {
  cudaDeviceProp card{};
  cudaArray_t array = nullptr;
  cudaGetDeviceProperties(&card, 0);
  printf("%d %d %d %d %zu %d\n", card.maxTexture1D, card.maxSurface2D[1], card.maxTexture3D[2],
         card.maxTexture2DLayered[2], card.surfaceAlignment,
         cudaMallocArray(&array, &kFloats, card.maxTexture2D[0] + 1, 1));
}
