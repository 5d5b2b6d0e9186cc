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

using Submissions = std::shared_ptr<const std::set<std::string>>;

/// Several files are a class, as is one that gets a row of marks.
Submissions submissions_in(const Invocation& invocation) {
  if (invocation.inputs.size() == 1 && invocation.check.marks.empty()) return nullptr;
  std::set<std::string> files;
  for (const fs::path file : invocation.inputs) {
    std::error_code unreadable;  // which its own verdict will say
    files.insert(
        (fs::weakly_canonical(fs::absolute(file).parent_path(), unreadable) / file.filename()).string());
  }
  return std::make_shared<std::set<std::string>>(std::move(files));
}

KernelRequest request_for(const std::string& file, const Invocation& invocation,
                          const Submissions& submissions) {
  KernelRequest request = invocation.check.request;
  const KernelRequest read = read_kernel(file);
  request.text = read.text;
  request.name = read.name;
  request.file = read.file;
  request.headers = {read.headers.find, request.headers.folders, submissions,
                     submissions != nullptr && !is_in_its_folder(file)};
  return request;
}

Outcome check_file(const std::string& file, const Invocation& invocation, const Submissions& submissions,
                   Progress& progress) {
  bool is_read = false;
  try {
    const KernelRequest request = request_for(file, invocation, submissions);
    is_read = true;
    Outcome outcome{check_kernel(request, progress), invocation.scene};
    request.arguments.value();  // a bad list is a wrong use, even beside a kernel that does not compile
    const emu::Source& source = *outcome.checked.report.source;
    // A scene holds all of the text.
    if (std::ranges::any_of(source.files, &emu::SourceFile::is_private)) outcome.checked.witness.reset();
    if (!outcome.checked.witness) return outcome;
    open_kernel(outcome.scene, {.text = source.joined, .name = request.name, .task = request.task});
    use_size_of_task(outcome.scene);
    show_witness(outcome.scene, *outcome.checked.witness);
    return outcome;
  } catch (const BrokenTask&) {
    throw;
  } catch (const emu::NoCompiler&) {
    throw;
  } catch (const std::exception& error) {
    if (is_read && invocation.check.request.task->takes_a_launch())
      throw;  // the launch is at fault, and all files have the same
    // One file of many must not cost the others their verdicts.
    return {{{.verdict = emu::Verdict::kError, .summary = message_of(error)}}};
  }
}

/// Checks the files on all cores, and hands each outcome to `take` in the order of the files.
void check_files(const Invocation& invocation, const std::function<void(size_t, const Outcome&)>& take) {
  const std::vector<std::string>& files = invocation.inputs;
  const size_t cores = tbb::this_task_arena::max_concurrency();
  const Submissions submissions = submissions_in(invocation);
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
            return check_file(files[started], invocation, submissions, progress);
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

std::string report_text(const std::string& file, const Checked& checked, bool is_a_terminal = false) {
  return styled_report(checked.report, file, name_of(checked.report.verdict), is_a_terminal);
}

Json to_json(const std::string& file, const Outcome& outcome) {
  Json json{{"file", file}};
  json.update(emu::to_json(outcome.checked.report));
  if (!json["witness"].is_null())
    json["witness"]["scene"] =
        outcome.checked.witness ? scene_to_json(outcome.scene, "witness.json") : Json();
  json["report"] = report_text(file, outcome.checked);
  return json;
}

}  // namespace

bool run_check(const Invocation& invocation) {
  const std::vector<std::string>& files = invocation.inputs;
  const CheckOptions& options = invocation.check;
  if (options.prints_ptx) {
    for (const std::string& file : files) {
      const KernelRequest request = request_for(file, invocation, nullptr);

      fmt::print("{}", emu::compile({request.source(), request.task->declarations(), emu::Build::kOptimised,
                                     request.entry},
                                    Progress())
                           .module->ptx);
    }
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
      fmt::print(stderr, "{}/{} {}: {}\n", index + 1, files.size(), printable(file), name_of(verdict));
    } else if (!invocation.json) {
      fmt::print("{}", report_text(file, outcome.checked, output_goes_to_a_terminal()));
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
