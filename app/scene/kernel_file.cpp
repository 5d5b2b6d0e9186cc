#include "app/scene/kernel_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "cuda/ptx/program/limits.hpp"
#include "cuda/ptx/tasks/words.hpp"

namespace pixelrace {

OwnKernel read_kernel(const std::filesystem::path& file) {
  const InputFile input(file);
  const std::string text = with_plain_line_ends(input.read_text(ptx::kMaxKernelBytes));
  if (text.empty()) input.fail("the file is empty");
  return {.text = text,
          .name = file.filename().string(),
          .is_trusted = true,
          .file = std::filesystem::absolute(file).string()};
}

std::string with_files_renamed(const std::string& arguments,
                               const std::function<std::string(const std::string&)>& rename) {
  if (arguments.find(".npy") == std::string::npos) return arguments;
  std::vector<std::string> items = ptx::split(arguments, ',');
  for (std::string& item : items) {
    if (item.ends_with(".npy")) item = rename(item);
  }
  return fmt::format("{}", fmt::join(items, ","));
}

}  // namespace pixelrace
