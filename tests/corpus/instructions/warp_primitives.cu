// verdict: right
// launch: --grid 2 --block 16x4 --args zeros:65536
// bytes: exact
// Every lane named in a mask makes the same call, and no shuffle reads from a lane outside its mask.

__device__ unsigned hash(unsigned x) {
  x = (x + 77) * 2654435761u;
  x = (x ^ x >> 15) * 1597334677u;
  return x ^ x >> 13;
}

__global__ void warps(unsigned long long* out) {
  const unsigned all = 0xffffffff;
  unsigned t = threadIdx.y * blockDim.x + threadIdx.x, lane = t % 32, i = blockIdx.x * 64 + t;
  unsigned h = hash(i);
  unsigned long long wide = (unsigned long long)h << 32 | i;
  int same;
  unsigned long long* o = out + i * 64;
#pragma unroll
  for (int width = 2; width <= 32; width *= 2) {
    *o++ = __shfl_sync(all, h, h % 32, width);
    *o++ = __shfl_up_sync(all, h, 3, width);
    *o++ = __shfl_down_sync(all, h, 1, width);
    *o++ = __shfl_xor_sync(all, h, 5, width);
  }
  *o++ = __shfl_sync(all, wide, lane + 37);
  *o++ = __float_as_uint(__shfl_up_sync(all, h * 0.5f, lane % 4));
  *o++ = __double_as_longlong(__shfl_xor_sync(all, h / 3.0, 31));
  *o++ = __ballot_sync(all, h & 4);
  *o++ = !!__all_sync(all, i != 40);
  *o++ = !!__any_sync(all, i == 70);
  *o++ = !!__uni_sync(all, i < 48);
  *o++ = __match_any_sync(all, h % 5);
  *o++ = __match_any_sync(all, wide >> 62 << 40);
  *o++ = __match_all_sync(all, i / 48, &same);
  *o++ = !!same;
  *o++ = __match_all_sync(all, (unsigned long long)(i / 80) << 35, &same);
  *o++ = !!same;
  *o++ = __reduce_add_sync(all, h);
  *o++ = __reduce_add_sync(all, (int)h >> 8);
  *o++ = __reduce_min_sync(all, h);
  *o++ = __reduce_min_sync(all, (int)h);
  *o++ = __reduce_max_sync(all, h);
  *o++ = __reduce_max_sync(all, (int)h);
  *o++ = __reduce_and_sync(all, h | 0x0ff00ff0);
  *o++ = __reduce_or_sync(all, h & 0x0ff00ff0);
  *o++ = __reduce_xor_sync(all, h);
  unsigned some = __ballot_sync(all, h % 3 == 0);
  if (h % 3 == 0) {
    o[0] = __shfl_sync(some, h, __ffs(some) - 1);
    o[1] = __ballot_sync(some, h & 8);
    o[2] = __reduce_add_sync(some, lane);
    __syncwarp(some);
  } else {
    o[3] = __match_any_sync(~some, h % 4);
    o[4] = !!__all_sync(~some, h % 3);
  }
  unsigned half = lane < 16 ? 0x0000ffff : 0xffff0000;
  o[5] = __shfl_down_sync(half, h, 2, 16);
  o[6] = __reduce_max_sync(half, h);
}
