#include "app/scene/kernel_file.hpp"

#include <fmt/format.h>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/scene/task_file.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace {

KernelRequest read_kernel(const fs::path& file) {
  const InputFile input(file);
  const std::string text = with_plain_line_ends(input.read_text(emu::kMaxKernelBytes));
  if (text.empty()) input.fail("the file is empty");
  return {.text = text,
          .name = file.filename().string(),
          .is_trusted = true,
          .file = fs::absolute(file).string(),
          .headers = {find_header}};
}

TaskPtr task_of(const std::string& text, const Scene& scene) {
  std::string packed = text;
  std::erase_if(packed, [](unsigned char letter) { return std::isspace(letter) != 0; });
  const auto fits = [&](const TaskPtr& task) {
    const TaskDefinition& wanted = task->definition();
    return std::ranges::any_of(std::array{"", "const"}, [&](const char* qualifier) {
      return packed.find(fmt::format("void{}({}{}", wanted.entries[0].name, qualifier, wanted.struct_name)) !=
             std::string::npos;
    });
  };
  TaskPtr shown = scene.studied_task()->has_picture() ? scene.studied_task() : zbuffer_task();
  if (fits(shown)) return shown;
  for (const char* name : kTaskNames) {
    if (const TaskPtr& task = built_in_assignment(name)->task; fits(task)) return task;
  }
  return shown;
}

void rename_argument_files(KernelRequest& kernel,
                           const std::function<std::string(const std::string&)>& rename) {
  kernel.arguments = with_files_renamed(kernel.arguments.text(), rename);
}

}  // namespace pixelrace
