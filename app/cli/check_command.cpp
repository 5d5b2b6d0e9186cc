#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <map>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/io/files/strings.hpp"
#include "app/kernel/marks.hpp"
#include "app/scene/kernel_file.hpp"
#include "app/scene/scene_file.hpp"
#include "cuda/emulator/report/json.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

struct Outcome {
  Checked checked;
  /// With the witness in its stepper, if there is one.
  Scene scene;
};

Outcome check_file(const std::string& file, const Invocation& invocation, Progress& progress) {
  KernelRequest request = invocation.check.request;
  bool is_read = false;
  try {
    KernelRequest read = read_kernel(file);
    is_read = true;
    request.text = read.text;
    Outcome outcome{check_kernel(request, progress), invocation.scene};
    if (!outcome.checked.witness) return outcome;
    read.task = request.task;
    open_kernel(outcome.scene, read);
    use_size_of_task(outcome.scene);
    show_witness(outcome.scene, *outcome.checked.witness);
    return outcome;
  } catch (const BrokenTask&) {
    throw;
  } catch (const emu::NoCompiler&) {
    throw;
  } catch (const std::exception& error) {
    if (is_read && request.task->takes_a_launch())
      throw;  // the launch is at fault, and all files have the same
    // One file of many must not cost the others their verdicts.
    return {{{.verdict = emu::Verdict::kError, .summary = message_of(error)}}};
  }
}

/// Checks the files on all cores, and hands each outcome to `take` in the order of the files.
void check_files(const Invocation& invocation, const std::function<void(size_t, const Outcome&)>& take) {
  const std::vector<std::string>& files = invocation.inputs;
  const size_t cores = tbb::this_task_arena::max_concurrency();
  std::map<size_t, Job<Outcome>> jobs;
  const auto is_running = [](const auto& job) { return !job.second.is_done(); };
  for (size_t started = 0, taken = 0; taken < files.size(); ++taken) {
    {
      ProgressLine line;
      const auto is_ready = [&] {
        return started > taken && jobs.at(taken).wait_for(std::chrono::milliseconds(5));
      };
      for (int waits = 0; !is_ready(); ++waits) {
        for (; started < files.size() && std::cmp_less(std::ranges::count_if(jobs, is_running), cores);
             ++started)
          jobs.try_emplace(started, [&, started](Progress& progress) {
            return check_file(files[started], invocation, progress);
          });
        if (waits >= 80 && waits % 20 == 0) line.show(jobs.at(taken).progress());
      }
    }
    take(taken, jobs.extract(taken).mapped().take());
  }
}

/// Throws before any time is spent, but leaves each of a class's witnesses until it is saved.
OutputCheck check_named_outputs(const Invocation& invocation) {
  const CheckOptions& options = invocation.check;
  const ExportRequest& request = invocation.request;
  if (!options.witnesses.empty() && !request.scene.empty())
    throw UsageError("--scene-out and --witnesses contradict each other; give one of them");
  std::vector<fs::path> inputs(invocation.inputs.begin(), invocation.inputs.end());
  inputs.insert(inputs.end(), request.other_inputs.begin(), request.other_inputs.end());
  if (!options.witnesses.empty()) fs::create_directories(options.witnesses);
  OutputCheck check(inputs, request.if_taken);
  if (!options.marks.empty()) check.add({options.marks, table_kind(marks_header())});
  if (!request.scene.empty()) check.add({request.scene, json_kind(kSceneFormat.name)});
  return check;
}

/// Returns whether the file has one.
bool update_witness(const Invocation& invocation, size_t index, const Outcome& outcome,
                    const fs::path& witness, OutputCheck& check) {
  const bool is_named = !invocation.request.scene.empty();
  if (!outcome.checked.witness) {
    remove_old_witness(witness, invocation.inputs[index]);
    if (is_named)
      print_message(fmt::format("there is no schedule to save, so {} is not written", witness.string()));
    return false;
  }
  if (!is_named) check.add({witness, json_kind(kSceneFormat.name)});
  save_scene(outcome.scene, {witness, invocation.request.if_taken});
  return true;
}

std::string indented(std::string_view text) {
  std::string shown = "  ";
  for (const char letter : for_a_terminal(trimmed(text, "\n")))
    shown += letter == '\n' ? "\n  " : std::string(1, letter);
  return shown + "\n";
}

std::string report_text(const std::string& file, const Checked& checked) {
  const emu::Report& report = checked.report;
  std::string text = fmt::format("{}: {}\n", file, name_of(report.verdict));
  for (const std::string& paragraph : report.paragraphs()) text += indented(paragraph);
  return text;
}

Json to_json(const std::string& file, const Outcome& outcome) {
  Json json{{"file", file}};
  json.update(emu::to_json(outcome.checked.report));
  if (outcome.checked.witness) json["witness"]["scene"] = scene_to_json(outcome.scene, "witness.json");
  json["report"] = report_text(file, outcome.checked);
  return json;
}

}  // namespace

bool run_check(const Invocation& invocation) {
  const std::vector<std::string>& files = invocation.inputs;
  const CheckOptions& options = invocation.check;
  if (options.prints_ptx) {
    const std::string declarations = options.request.task->declarations();
    for (const std::string& file : files)
      fmt::print("{}", emu::compile(read_kernel(file).text, declarations, Progress()).module->ptx);
    return true;
  }
  OutputCheck check = check_named_outputs(invocation);
  const std::vector<fs::path> witnesses = options.witnesses.empty()
                                              ? std::vector(files.size(), invocation.request.scene)
                                              : witness_names(files, options.witnesses);
  size_t right = 0, unwritten = 0;
  Json list = Json::array();
  std::string marks = marks_header();
  check_files(invocation, [&](size_t index, const Outcome& outcome) {
    const std::string& file = files[index];
    const emu::Verdict verdict = outcome.checked.report.verdict;
    right += verdict == emu::Verdict::kRight ? 1 : 0;
    if (invocation.json) list.push_back(to_json(file, outcome));
    if (!options.marks.empty()) {
      fmt::print(stderr, "{}/{} {}: {}\n", index + 1, files.size(), for_a_terminal(file), name_of(verdict));
    } else if (!invocation.json) {
      fmt::print("{}", report_text(file, outcome.checked));
    }
    bool saves = false;
    try {
      saves =
          !witnesses[index].empty() && update_witness(invocation, index, outcome, witnesses[index], check);
    } catch (const std::exception& error) {
      print_message(message_of(error));  // one witness must not cost the class its marks
      ++unwritten;
    }
    marks += marks_row(file, outcome.checked, saves ? witnesses[index].string() : "");
  });
  if (!options.marks.empty()) {
    write_text({options.marks, invocation.request.if_taken}, marks);
    if (!invocation.json)
      fmt::print("{} of {} right. The marks are in {}\n", right, files.size(), options.marks.string());
  }
  if (invocation.json) print_json(list);
  if (unwritten > 0) throw Error(fmt::format("{} of the witnesses could not be written", unwritten));
  return right == files.size();
}

}  // namespace pixelrace
