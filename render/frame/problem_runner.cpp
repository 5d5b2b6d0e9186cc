#include "render/frame/problem_runner.hpp"

namespace pixelrace {

void ProblemRunner::upload(const ptx::Problem& problem) {
  buffers_.clear();
  size_t bytes = 0;
  for (const ptx::Array& array : problem.arrays) {
    buffers_.push_back({bytes, array.bytes.size(), problem.pointers.at(buffers_.size()), array.is_read_only});
    bytes += room_for_a_guest_buffer(array.bytes.size());
  }
  uint8_t* arena = arena_.reserve(ptx::rounded_up(bytes, kGuestPageBytes));
  for (size_t i = 0; i < buffers_.size(); ++i)
    gpu_.upload(arena + buffers_[i].offset, problem.arrays[i].bytes.data(), buffers_[i].bytes);
}

GuestOutcome ProblemRunner::run(const ptx::Problem& problem) {
  return gpu_.run_guest(
      {problem.module.get(), arena_.data(), buffers_, problem.launches.data(), problem.launches.size()});
}

void ProblemRunner::download(ptx::Problem& problem) {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    if (!buffers_[i].is_read_only)
      gpu_.download(problem.arrays[i].bytes.data(), arena_.data() + buffers_[i].offset, buffers_[i].bytes);
  }
}

}  // namespace pixelrace
