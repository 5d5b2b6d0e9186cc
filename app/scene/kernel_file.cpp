#include "app/scene/kernel_file.hpp"

#include <fmt/format.h>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/ptx/assembly.hpp"
#include "app/scene/task_file.hpp"
#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace {

KernelRequest read_kernel(const fs::path& file) {
  refuse_ptx_as_source(file);
  const InputFile input(file);
  const std::string text = with_plain_line_ends(input.read_text(emu::kMaxKernelBytes));
  if (text.empty()) input.fail("the file is empty");
  return {.text = text,
          .name = file.filename().string(),
          .is_trusted = true,
          .file = fs::absolute(file).string(),
          .headers = {find_header}};
}

namespace {

TaskPtr usual_task(const Scene& scene) {
  return scene.studied_task()->has_picture() ? scene.studied_task() : zbuffer_task();
}

std::optional<TaskPtr> defined_task(std::string text, const Scene& scene) {
  std::erase_if(text, [](unsigned char letter) { return std::isspace(letter) != 0; });
  const auto fits = [&](const TaskPtr& task) {
    const TaskDefinition& wanted = task->definition();
    return std::ranges::any_of(std::array{"", "const"}, [&](const char* qualifier) {
      return text.find(fmt::format("void{}({}{}", wanted.entries[0].name, qualifier, wanted.struct_name)) !=
             std::string::npos;
    });
  };
  if (fits(usual_task(scene))) return usual_task(scene);
  for (const char* name : kTaskNames) {
    if (const TaskPtr& task = built_in_assignment(name)->task; fits(task)) return task;
  }
  return std::nullopt;
}

}  // namespace

TaskPtr task_of(const std::string& text, const Scene& scene) {
  return defined_task(text, scene).value_or(usual_task(scene));
}

bool is_a_program(const std::string& text, const Scene& scene) {
  const emu::SourceWords words = emu::source_words(text), head{"main", "("};
  return !std::ranges::search(words, head).empty() && !defined_task(text, scene);
}

void rename_argument_files(KernelRequest& kernel,
                           const std::function<std::string(const std::string&)>& rename) {
  kernel.arguments = with_files_renamed(kernel.arguments.text(), rename);
}

}  // namespace pixelrace
