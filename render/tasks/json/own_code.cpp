#include "render/tasks/json/instance.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace pixelrace {
namespace {

constexpr const char* kNoise = R"cuda(
inline __device__ unsigned noise(unsigned i) {
  i = (i + 1) * 0x9E3779B9u;
  i = (i ^ i >> 15) * 0x85EBCA6Bu;
  i = (i ^ i >> 13) * 0xC2B2AE35u;
  return i ^ i >> 16;
}
)cuda";

/// Each wrapper is one line of text, so that a line's number tells which it is.
struct Wrapper {
  std::string part, text;
};

std::vector<Wrapper> wrappers_of(const TaskDefinition& task) {
  std::vector<Wrapper> all;
  const auto add = [&](std::string part, const std::string& name, const std::string& parameters,
                       const std::string& body) {
    std::string text = fmt::format(
        "__global__ void {}({} t, {}) {{ int i = blockIdx.x * blockDim.x + threadIdx.x; "
        "if (i < count_) {{ {} }} }}",
        name, task.struct_name, parameters, body);
    std::ranges::replace(text, '\n', ' ');
    all.push_back({std::move(part), std::move(text)});
  };
  for (const TaskField& field : task.fields) {
    const std::string out = field.type.substr(field.is_read_only() ? std::size("const") : 0) + " out_";
    if (!field.start.empty()) {
      add("the start of " + field.name, own_kernel("start", field.name), out + ", int count_",
          fmt::format("out_[i] = ({});", field.start));
    }
    if (!field.right.empty()) {
      add("the right value of " + field.name, own_kernel("right", field.name),
          out + ", float* tolerance_, int count_",
          fmt::format("out_[i] = ({}); tolerance_[i] = ({});", field.right,
                      field.tolerance.empty() ? "0" : field.tolerance));
    }
  }
  if (task.field(task.picture) == nullptr) {
    add("its picture", own_kernel("picture"),
        task.struct_name + " right, uchar4* out_, int count_, int width, int block",
        fmt::format("[[maybe_unused]] int x = i % width, y = i / width, height = count_ / width; "
                    "uchar3 colour_ = ({}); out_[i] = make_uchar4(colour_.x, colour_.y, colour_.z, 255);",
                    task.picture));
  }
  if (!task.axes.empty()) {
    add("its axes", own_kernel("axes"), "float* out_, int count_",
        fmt::format("out_[0] = ({}); out_[1] = ({});", task.axes[0].end, task.axes[1].end));
  }
  return all;
}

}  // namespace

std::string own_kernel(std::string_view role, std::string_view field) {
  return fmt::format("pixelrace_{}_{}", role, field);
}

void blame(const Task& task, const emu::KernelError& error) {
  const emu::Remark& first = error.remarks.at(0);
  const auto wrapper = static_cast<size_t>(first.line - std::ranges::count(task.definition().code, '\n') - 2);
  const std::vector<Wrapper> wrappers = wrappers_of(task.definition());
  const std::string part = wrapper < wrappers.size() ? wrappers[wrapper].part
                           : first.line > 0          ? fmt::format("line {} of its code", first.line)
                                                     : "its fields or its code";
  throw BrokenTask(fmt::format("the {} task is at fault, in {}: {}", task.name(), part, first.text));
}

emu::ModulePtr compile_own_code(const Task& task, const Progress& progress) {
  std::string text = task.definition().code;
  for (const Wrapper& wrapper : wrappers_of(task.definition())) text += '\n' + wrapper.text;
  try {
    return emu::compile(text, task.declarations() + kNoise, progress).module;
  } catch (const emu::KernelError& error) {
    blame(task, error);
  }
}

}  // namespace pixelrace
