#include "app/scene/kernel_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/scene/task_file.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "render/scene/task_setup.hpp"
#include "render/tasks/words.hpp"

namespace pixelrace {

OwnKernel read_kernel(const std::filesystem::path& file) {
  const InputFile input(file);
  const std::string text = with_plain_line_ends(input.read_text(emu::kMaxKernelBytes));
  if (text.empty()) input.fail("the file is empty");
  return {.text = text,
          .name = file.filename().string(),
          .is_trusted = true,
          .file = std::filesystem::absolute(file).string()};
}

emu::TaskPtr task_of(const std::string& text, const Scene& scene) {
  std::string packed = text;
  std::erase_if(packed, [](unsigned char letter) { return std::isspace(letter) != 0; });
  const auto fits = [&](const emu::TaskPtr& task) {
    return std::ranges::any_of(std::array{"", "const"}, [&](const char* qualifier) {
      return packed.find(fmt::format("void{}({}{}", task ? task->entries[0].name : "draw", qualifier,
                                     task ? task->struct_name : "Frame")) != std::string::npos;
    });
  };
  emu::TaskPtr shown = studied_task(scene);
  if (fits(shown)) return shown;
  for (const char* name : kTaskNames) {
    if (const emu::TaskPtr& task = built_in_assignment(name)->task; fits(task)) return task;
  }
  return shown;
}

std::string with_files_renamed(const std::string& arguments,
                               const std::function<std::string(const std::string&)>& rename) {
  if (arguments.find(".npy") == std::string::npos) return arguments;
  std::vector<std::string> items = emu::split(arguments, ',');
  for (std::string& item : items) {
    if (item.ends_with(".npy")) item = rename(item);
  }
  return fmt::format("{}", fmt::join(items, ","));
}

}  // namespace pixelrace
