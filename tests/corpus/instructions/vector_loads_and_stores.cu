// verdict: right
// launch: --grid 2 --block 32 --args zeros:16384,zeros:16384,zeros:16
// bytes: exact
// Vectors are aligned and cross between threads only over a barrier.

__device__ unsigned hash(unsigned x) {
  x = (x + 77) * 2654435761u;
  x = (x ^ x >> 15) * 1597334677u;
  return x ^ x >> 13;
}

__constant__ int4 offsets[2] = {{1, -2, 3, -4}, {-50, 60, -70, 80}};

// Each vector goes through shared memory to one neighbour, then through global memory to another.
template <class V>
__device__ void pass(V value, int slot, uint4* first, uint4* second) {
  __shared__ V staged[32];
  unsigned t = threadIdx.x, row = (blockIdx.x * 16 + slot) * 32;
  V* there = reinterpret_cast<V*>(first + row);
  staged[t] = value;
  __syncthreads();
  there[t] = staged[t ^ 1];
  __syncthreads();
  reinterpret_cast<V*>(second + row)[t] = there[31 - t];
}

__global__ void vectors(uint4* first, uint4* second, const int4* zero) {
  unsigned h = hash(blockIdx.x * 32 + threadIdx.x), g = hash(h);
  int4 k = offsets[h % 2], z = __ldg(zero);
  pass((signed char)h, 0, first, second);
  pass((short)h, 1, first, second);
  pass(make_char2(h, g), 2, first, second);
  pass(make_uchar3(h, g, h >> 8), 3, first, second);
  pass(make_char4(h, g, h >> 8, g >> 8), 4, first, second);
  pass(make_short2(h, g), 5, first, second);
  pass(make_ushort4(h, g, h >> 16, g >> 16), 6, first, second);
  pass(make_int2(h, g), 7, first, second);
  pass(make_uint3(h, g, h ^ g), 8, first, second);
  pass(make_int4(k.x + z.x, k.y + z.y, k.z + z.z, k.w + z.w), 9, first, second);
  pass(make_float2(h, -0.0f), 10, first, second);
  pass(make_float3(h, g, 1e-40f), 11, first, second);
  pass(make_float4(h, g, (int)h, (int)g), 12, first, second);
  pass(make_double2(h / 3.0, g / 7.0), 13, first, second);
  pass(make_longlong2((int)h, -(long long)g), 14, first, second);
  pass(make_ulonglong2((unsigned long long)h * g, g), 15, first, second);
}
