// verdict: right
// launch: --grid 2 --block 32 --args zeros:8192
// bytes: exact
// Each thread passes its own values through calls and writes its own slots, member by member.

struct Small {
  signed char tag;
  unsigned short count;
};

struct Mixed {
  char letter;
  double weight;
  Small inner;
  float3 place;
  bool flag;
};

struct Row {
  int item[9];
};

__device__ int table[4] = {11, -22, 33, -44};
__device__ int* tableEnd = table + 4;

__device__ unsigned hash(unsigned x) {
  x = (x + 77) * 2654435761u;
  x = (x ^ x >> 15) * 1597334677u;
  return x ^ x >> 13;
}

__device__ __noinline__ Small bump(Small s, signed char by) {
  return {(signed char)(s.tag + by), (unsigned short)(s.count * 3)};
}

__device__ __noinline__ Mixed blend(Mixed m, float4 v, bool negate) {
  m.weight = negate ? -m.weight : m.weight + v.w;
  m.inner = bump(m.inner, m.letter);
  m.place = make_float3(m.place.y + v.x, m.place.z * v.y, m.place.x - v.z);
  m.flag = !m.flag;
  return m;
}

__device__ __noinline__ Row rotate(Row r, unsigned by) {
  Row result;
  for (unsigned k = 0; k < 9; k++) result.item[k] = r.item[(k + by) % 9];
  return result;
}

__device__ __noinline__ short readAnywhere(const int* p) { return (short)*p; }

__global__ void calls(double* out) {
  __shared__ int shared[32];
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x, h = hash(i);
  Mixed m = {char(h % 100), h / 9.0, {(signed char)h, (unsigned short)(h >> 8)}, {1.5f, i * 0.1f, -2}, i < 9};
  m = blend(m, make_float4(i, 0.3f, h % 7, -1), h & 1);
  Row r;
  for (int k = 0; k < 9; k++) r.item[k] = hash(h + k);
  Row turned = rotate(r, i);
  shared[threadIdx.x] = h;
  double* o = out + i * 16;
  *o++ = m.letter;
  *o++ = m.weight;
  *o++ = m.inner.tag;
  *o++ = m.inner.count;
  *o++ = m.place.x;
  *o++ = m.place.y;
  *o++ = m.place.z;
  *o++ = m.flag;
  *o++ = turned.item[h % 9];
  *o++ = readAnywhere(&r.item[i % 9]);
  *o++ = readAnywhere(&shared[threadIdx.x]);
  *o++ = readAnywhere(tableEnd - 1 - i % 4);
}
