// For cases that compare many results with a card's at once.
#pragma once

#include <cstdint>
#include <vector>

#include "cases.cuh"

__host__ __device__ inline uint32_t scrambled(uint32_t n) {
  n = (n + 0x9E3779B9) * 0x85EBCA6B;
  n = (n ^ n >> 15) * 0xC2B2AE35;
  return n ^ n >> 13;
}

template <class T>
T* uploaded(const std::vector<T>& values) {
  T* made = on_device<T>(values.size());
  cudaMemcpy(made, values.data(), values.size() * sizeof(T), cudaMemcpyDefault);
  return made;
}

// Gives value(0), value(1) and so on, in device memory.
template <class T, class Value>
T* table_of(size_t count, Value value) {
  std::vector<T> values;
  for (size_t i = 0; i < count; ++i) values.push_back(T(value(uint32_t(i))));
  return uploaded(values);
}

// Sums and products of these are exact in any order.
template <class T>
T* small_numbers(size_t count, uint32_t seed = 0) {
  return table_of<T>(count, [=](uint32_t i) { return float(int(scrambled(i + 7919 * seed) % 7) - 3); });
}

template <class T>
void print_checksum(const T* results, size_t count, const char* end = "\n") {
  std::vector<unsigned char> bytes(count * sizeof(T));
  cudaMemcpy(bytes.data(), results, bytes.size(), cudaMemcpyDefault);
  uint32_t sum = 0;
  for (const unsigned char byte : bytes) sum = scrambled(sum ^ byte);
  printf("%08x%s", sum, end);
}
