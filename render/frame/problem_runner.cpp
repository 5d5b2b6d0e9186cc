#include "render/frame/problem_runner.hpp"

namespace pixelrace {

void ProblemRunner::upload(const emu::Problem& problem) {
  buffers_.clear();
  size_t bytes = 0;
  for (const emu::Array& array : problem.arrays) {
    buffers_.push_back({bytes, array.bytes.size(), problem.pointers.at(buffers_.size()), array.is_read_only});
    bytes += padded_buffer_bytes(array.bytes.size());
  }
  uint8_t* arena = arena_.reserve(emu::rounded_up(bytes, kIpcPageBytes));
  for (size_t i = 0; i < buffers_.size(); ++i)
    gpu_.upload(arena + buffers_[i].offset, problem.arrays[i].bytes.data(), buffers_[i].bytes);
}

UserKernelResult ProblemRunner::run(const emu::Problem& problem) {
  return gpu_.run_user_kernel(
      {problem.module.get(), arena_.data(), buffers_, problem.launches.data(), problem.launches.size()});
}

void ProblemRunner::download(emu::Problem& problem) {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    if (!buffers_[i].is_read_only)
      gpu_.download(problem.arrays[i].bytes.data(), arena_.data() + buffers_[i].offset, buffers_[i].bytes);
  }
}

}  // namespace pixelrace
