// verdict: fault
// launch: --grid 1 --block 32 --args zeros:1024,zeros:128,1
// A float4 is loaded from an address that is four bytes past a multiple of sixteen.

__global__ void sumFours(const float* in, float* out, int skip) {
  float4 v = reinterpret_cast<const float4*>(in + skip)[threadIdx.x];
  out[threadIdx.x] = v.x + v.y + v.z + v.w;
}
