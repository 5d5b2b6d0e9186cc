// Each file here is many small programs, so that it is compiled once. The argument names the one to run.
// The comment before a CASE has the kind of its finding, which must name each line marked with an arrow since
// the last CASE; or it has "right:" and the line that the program prints, on a card too.
// A first line that starts with "flags:" gives flags for nvcc.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <cstring>

struct Case {
  Case(const char* its_name, void (*its_main)()) : name(its_name), run(its_main), earlier(latest) {
    latest = this;
  }

  const char* name;
  void (*run)();
  const Case* earlier;
  static inline const Case* latest = nullptr;
};

#define CASE(name)                     \
  void name();                         \
  const Case case_##name(#name, name); \
  void name()

template <class T>
T* on_device(size_t count) {
  T* made = nullptr;
  cudaMalloc(&made, count * sizeof(T));
  return made;
}

template <class T>
T* zeros(size_t count) {
  T* made = on_device<T>(count);
  cudaMemset(made, 0, count * sizeof(T));
  cudaDeviceSynchronize();
  return made;
}

template <class T>
T* managed(size_t count) {
  T* made = nullptr;
  cudaMallocManaged(&made, count * sizeof(T));
  return made;
}

template <class T>
T* pinned(size_t count) {
  T* made = nullptr;
  cudaMallocHost(&made, count * sizeof(T));
  std::memset(made, 0, count * sizeof(T));
  return made;
}

template <class T>
T fetched(const T* from) {
  T value{};
  cudaMemcpy(&value, from, sizeof value, cudaMemcpyDefault);
  return value;
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamDefault) {
  cudaStream_t made = nullptr;
  cudaStreamCreateWithFlags(&made, flags);
  return made;
}

inline cudaEvent_t new_event() {
  cudaEvent_t made = nullptr;
  cudaEventCreate(&made);
  return made;
}

__global__ void count_up(int* v, int first) {
  v[blockIdx.x * blockDim.x + threadIdx.x] = first + threadIdx.x;
}
__global__ void twice(int* v) { v[blockIdx.x * blockDim.x + threadIdx.x] *= 2; }

int main(int count, char** arguments) {
  for (const Case* each = Case::latest; each != nullptr; each = each->earlier) {
    if (count != 2 || std::strcmp(each->name, arguments[1]) != 0) continue;
    each->run();
    return 0;
  }
  return 2;
}
