#include <algorithm>
#include <charconv>

#include "cuda/base/text.hpp"
#include "cuda/emulator/compiler/nvrtc.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kMostRemarks = 40, kLongestRemark = 400;

struct Hint {
  std::string_view symptom;
  const char* advice;
};

// clang-format off
constexpr auto kHints = std::to_array<Hint>({
    {"open source file", "A header must lie beside the file, or in a folder that -I names, and its name must be written out. The text of a scene or a picture can include only the usual ones of C and CUDA"},
    {"__nv_name_map", "--entry can name an instance with numbers, types and macros, but not with the variables of main"},
    {"function \"atomicMin\"", "atomicMin takes int, unsigned or unsigned long long, and no float. Positive floats order as their bits do, which __float_as_uint gives"},
    {"function \"atomicMax\"", "atomicMax takes int, unsigned or unsigned long long, and no float"},
    {"function \"atomicCAS\"", "atomicCAS takes int, unsigned or unsigned long long, and all three arguments must agree"},
    {"overloaded function \"atomic", "The first argument is an address, so put & before the element. If it has that, see that the element is not volatile, and that 64 bits are unsigned long long"},
    {"volatile uchar3", "A volatile vector cannot be copied whole. Copy its .x, .y and .z"},
    {"execution space annotation", "Only device code runs here. Mark a helper __device__"},
    {"shift count is too large", "Widen the value before shifting it: (unsigned long long)bits << 32"},
    {"unrecognized token", "Quotes and dashes that are pasted from a page are often not the plain ones. Type it again"},
    {"identifier \"__shfl", "Since Volta it ends in _sync, and takes the mask of its lanes first: __shfl_down_sync(0xffffffff, value, 1)"},
    {"identifier \"__ballot", "Since Volta it is __ballot_sync, and takes the mask of its lanes first"},
    {"identifier \"curand", "It needs #include <curand_kernel.h>"},
    {"identifier \"pi\"", "In C it is M_PI"}, {"identifier \"PI\"", "In C it is M_PI"},
    {"half\" is undefined", "It needs #include <cuda_fp16.h>"},
    {"bfloat16\" is undefined", "It needs #include <cuda_bf16.h>"},
    {"integral or unscoped enum type", "An index, % and ^ take only whole numbers. ^ is no power in C: for a square, write a * a"},
    {"pointer-to-object type", "Only a buffer takes an index, and only one. In a picture, pixel (x, y) has the index y * width + x"},
    {"const uint3", "blockIdx, blockDim and threadIdx each have a part for each axis: write .x or .y after them"},
    {"const dim3", "blockDim and gridDim each have a part for each axis: write .x or .y after them"},
    {"expected a \";\"", "The semicolon may be missing at the end of the line before"}});
// clang-format on

/// Reads a line such as "kernel.cu(4): warning #177-D: variable ...".
std::optional<Remark> read_line(std::string_view line, const Source& source) {
  const size_t error = line.find("error"), warning = line.find("warning"), place = std::min(error, warning);
  const size_t colon = line.find(": ", place);
  if (line.starts_with(' ') || colon == line.npos || line.starts_with("Remark")) return std::nullopt;
  Remark remark{error < warning ? Remark::Kind::kError : Remark::Kind::kWarning, 0,
                std::string(line.substr(colon + 2, kLongestRemark))};
  const std::string_view file = kKernelFile;
  size_t joined_line = 0;
  if (line.starts_with(file))
    std::from_chars(line.data() + file.size() + 1, line.data() + line.size(), joined_line);
  remark.line = source.origin_of(joined_line);
  for (const std::string_view start : {"#error directive: ", "#warning directive: "}) {
    if (remark.text.starts_with(start) && remark.text.size() > start.size())
      remark.text.erase(0, start.size());
  }
  return remark;
}

/// With an unknown type among its parameters, a function is read as a variable, and the errors about that
/// come first.
void blame_unknown_type(std::vector<Remark>& errors) {
  const auto says = [](const Remark& remark, const char* words) {
    return remark.text.find(words) != std::string::npos;
  };
  const auto unknown = std::ranges::find_if(errors, [&](const Remark& remark) {
    return remark.text.starts_with("identifier") && says(remark, "is undefined");
  });
  const auto misread = std::find_if(errors.begin(), unknown, [&](const Remark& remark) {
    return says(remark, "does not apply here") || says(remark, "incomplete type \"void\"");
  });
  if (unknown == errors.end() || misread == unknown) return;
  const bool has_hint = unknown + 1 != errors.end() && unknown[1].kind == Remark::Kind::kHint;
  errors = {*unknown,
            has_hint ? unknown[1]
                     : Remark{Remark::Kind::kHint, unknown->line,
                              "A type must be declared above the kernel, or in a header that it includes"}};
}

}  // namespace

std::vector<Remark> read_log(std::string_view log, const Source& source) {
  std::vector<Remark> errors, warnings;
  while (!log.empty()) {
    // A message goes on to the next empty line.
    const std::string_view message = log.substr(0, log.find("\n\n"));
    log.remove_prefix(std::min(message.size() + 2, log.size()));
    std::optional<Remark> remark = read_line(message.substr(0, message.find('\n')), source);
    if (!remark) continue;
    if (!message.starts_with(kKernelFile)) {
      // A library's warnings are none of the user's. Its errors belong to the line that has instantiated it.
      if (remark->kind == Remark::Kind::kWarning && message.find('(') < message.find(' ')) continue;
      if (const size_t end = message.find(std::string(" of ") + kKernelFile); end != message.npos) {
        const size_t start = message.rfind(' ', end - 1) + 1;
        remark->line = source.origin_of(number_in<size_t>(message.substr(start, end - start)).value_or(0));
      }
    }
    std::vector<Remark>& list = remark->kind == Remark::Kind::kError ? errors : warnings;
    if (list.size() >= kMostRemarks) continue;
    const auto* hint = std::ranges::find_if(
        kHints, [&](const Hint& each) { return message.find(each.symptom) != message.npos; });
    // NVRTC blames "too many open files", but that limit is only how we keep it from reading any.
    if (hint == kHints.begin()) remark->text.resize(remark->text.rfind('"') + 1);
    // Users cannot give the compiler a flag, so that advice is cut off.
    remark->text = remark->text.substr(0, remark->text.find(". Consider using -"));
    const bool is_private = source.files[file_of(remark->line)].is_private;
    if (is_private)
      remark->text = "the compiler objects to this file, which lies outside the submission's folder";
    // A template repeats itself for each instance.
    if (std::ranges::count(list, *remark) > 0) continue;
    list.push_back(*remark);
    if (hint != kHints.end() && !is_private)
      list.push_back({Remark::Kind::kHint, remark->line, hint->advice});
  }
  blame_unknown_type(errors);
  errors.insert(errors.end(), warnings.begin(), warnings.end());
  return errors;
}

}  // namespace pixelrace::emu
