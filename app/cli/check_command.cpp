#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <map>
#include <set>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/io/files/strings.hpp"
#include "app/kernel/marks.hpp"
#include "app/scene/kernel_file.hpp"
#include "app/scene/scene_file.hpp"
#include "cuda/ptx/compiler/compiler.hpp"
#include "cuda/ptx/course/instance.hpp"
#include "cuda/ptx/tasks/zbuffer.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace fs = std::filesystem;
namespace {

struct Outcome {
  Checked checked;
  /// With the witness in its stepper, if there is one.
  Scene scene;
};

Outcome check_file(const std::string& file, const Invocation& invocation, Progress& progress) {
  Scene scene = invocation.scene;
  const std::optional<Assignment>& assignment = invocation.check.assignment;
  bool is_read = false;
  try {
    OwnKernel kernel = read_kernel(file);
    is_read = true;
    if (assignment) kernel.task = assignment->task;
    open_kernel(scene, kernel);
    if (kernel.task) scene.set_size(size_of(*kernel.task));
    const Checked checked = check_kernel(scene, progress);
    if (checked.witness) show_witness(scene, *checked.witness);
    return {checked, scene};
  } catch (const ptx::BrokenTask&) {
    throw;
  } catch (const ptx::NoCompiler&) {
    throw;
  } catch (const std::exception& error) {
    if (is_read && !assignment) throw;  // the launch is at fault, and all files have the same
    // One file of many must not cost the others their verdicts.
    return {{{.verdict = ptx::Verdict::kError, .summary = message_of(error)}}};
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

/// Each is named after the part of its file's path that not all of them share, since students like one name.
std::vector<fs::path> witness_names(const std::vector<std::string>& files, const fs::path& folder) {
  const auto whole = [](const std::string& file) { return fs::absolute(file).lexically_normal(); };
  fs::path shared = whole(files.at(0)).parent_path();
  for (const std::string& file : files) {
    while (*whole(file).lexically_relative(shared).begin() == "..") shared = shared.parent_path();
  }
  std::vector<fs::path> names;
  std::set<std::string> taken;
  for (const std::string& file : files) {
    std::string stem = whole(file).lexically_relative(shared).replace_extension().string();
    std::ranges::replace(stem, '/', '-');
    std::string name = stem;
    for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", stem, number);
    names.push_back(folder / (name + ".json"));
  }
  return names;
}

/// For each file, where its witness goes, or an empty name. Throws before any time is spent.
std::vector<fs::path> plan_outputs(const Invocation& invocation) {
  const CheckOptions& options = invocation.check;
  const std::vector<std::string>& files = invocation.inputs;
  std::vector<fs::path> witnesses(files.size(), invocation.request.scene), inputs(files.begin(), files.end());
  if (!options.witnesses.empty()) {
    if (!invocation.request.scene.empty())
      throw UsageError("--scene-out and --witnesses contradict each other; give one of them");
    fs::create_directories(options.witnesses);
    witnesses = witness_names(files, options.witnesses);
  }
  // A forgotten name makes the shell's first submission the table.
  if (lower_extension(options.marks) == ".cu")
    throw UsageError(options.marks.string() + ": this is the name of a kernel; choose another for --csv");
  refuse_foreign_name(options.marks, "marks", kMarksBeginWith);
  if (options.assignment)
    inputs.insert(inputs.end(), options.assignment->files.begin(), options.assignment->files.end());
  std::vector<fs::path> outputs = witnesses;
  outputs.push_back(options.marks);
  std::erase(outputs, fs::path());
  check_outputs(outputs, inputs);
  return witnesses;
}

Json cost_of(const Checked& checked) {
  if (!checked.cost) return nullptr;
  Json json;
  for (const ptx::CostFacts& cost : ptx::kCostFacts) json[cost.key] = (*checked.cost).*cost.count;
  return json;
}

Json witness_of(const Outcome& outcome) {
  if (!outcome.checked.report.witness) return nullptr;
  const ptx::Story& story = *outcome.checked.report.witness;
  Json steps = Json::array();
  for (const ptx::Story::Beat& beat : story.beats) {
    if (!beat.is_input) steps.push_back({{"thread", beat.thread}, {"line", beat.line}, {"text", beat.text}});
  }
  return {{"threads", story.witness.threads},
          {"steps", steps},
          {"scene", Json::parse(scene_to_text(outcome.scene, "witness.json"))}};
}

std::string indented(std::string_view text) {
  std::string shown = "  ";
  for (const char letter : for_a_terminal(trimmed(text, "\n")))
    shown += letter == '\n' ? "\n  " : std::string(1, letter);
  return shown + "\n";
}

std::string report_text(const std::string& file, const Checked& checked) {
  const ptx::Report& report = checked.report;
  std::string text = fmt::format("{}: {}\n", file, name_of(report.verdict));
  text += indented(report.summary);
  if (!report.account.empty()) text += indented(report.account);
  // The summary has the first error and its hint.
  const std::vector<ptx::Remark>& remarks = report.remarks;
  for (size_t i = 0; i < remarks.size(); ++i) {
    if (remarks[i].kind == ptx::Remark::Kind::kWarning ? report.verdict != ptx::Verdict::kError
                                                       : i > 0 && remarks[i].line != remarks[0].line)
      text += indented(fmt::format("Line {}: {}", remarks[i].line, remarks[i].text));
  }
  if (checked.cost) {
    std::string costs;
    for (const ptx::CostFacts& cost : ptx::kCostFacts)
      costs += fmt::format("{}{} {}", costs.empty() ? "" : ", ", cost.label,
                           fmt::group_digits((*checked.cost).*cost.count));
    text += indented(fmt::format("Cost: {}.", costs));
  }
  if (!report.printed.empty()) text += indented("It printed:\n" + report.printed);
  return text;
}

Json to_json(const std::string& file, const Outcome& outcome) {
  const ptx::Report& report = outcome.checked.report;
  Json races = Json::array();
  for (const ptx::Race& race : report.races)
    races.push_back(
        {{"lines", race.lines()}, {"memory", race.space == ptx::Space::kShared ? "shared" : "global"}});
  return {{"file", file},
          {"verdict", name_of(report.verdict)},
          {"message", report.message()},
          {"races", races},
          {"schedules", report.schedules},
          {"exhaustive", report.is_exhaustive},
          {"cost", cost_of(outcome.checked)},
          {"witness", witness_of(outcome)},
          {"report", report_text(file, outcome.checked)}};
}

}  // namespace

bool run_check(const Invocation& invocation) {
  const std::vector<std::string>& files = invocation.inputs;
  const CheckOptions& options = invocation.check;
  if (options.prints_ptx) {
    const std::string declarations = !options.assignment        ? ""
                                     : options.assignment->task ? options.assignment->task->declarations()
                                                                : ptx::zbuffer::kDeclarations;
    for (const std::string& file : files)
      fmt::print("{}", ptx::compile(read_kernel(file).text, declarations, Progress()).module->ptx);
    return true;
  }
  const std::vector<fs::path> witnesses = plan_outputs(invocation);
  size_t right = 0;
  Json list = Json::array();
  std::string marks = marks_header();
  check_files(invocation, [&](size_t index, const Outcome& outcome) {
    const std::string& file = files[index];
    const ptx::Verdict verdict = outcome.checked.report.verdict;
    right += verdict == ptx::Verdict::kRight ? 1 : 0;
    if (invocation.json) list.push_back(to_json(file, outcome));
    if (!options.marks.empty()) {
      fmt::print(stderr, "{}/{} {}: {}\n", index + 1, files.size(), for_a_terminal(file), name_of(verdict));
    } else if (!invocation.json) {
      fmt::print("{}", report_text(file, outcome.checked));
    }
    const bool saves = outcome.checked.witness && !witnesses[index].empty();
    if (saves) {
      save_scene(outcome.scene, witnesses[index]);
    } else if (!invocation.request.scene.empty()) {
      print_message(
          fmt::format("there is no schedule to save, so {} is not written", witnesses[index].string()));
    }
    marks += marks_row(file, outcome.checked, saves ? witnesses[index].string() : "");
  });
  if (!options.marks.empty()) {
    write_text(options.marks, marks);
    if (!invocation.json)
      fmt::print("{} of {} right. The marks are in {}\n", right, files.size(), options.marks.string());
  }
  if (invocation.json) print_json(list);
  return right == files.size();
}

}  // namespace pixelrace
