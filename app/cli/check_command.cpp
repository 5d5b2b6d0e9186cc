#include <fmt/format.h>

#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "app/io/files/strings.hpp"
#include "app/kernel/study.hpp"
#include "app/scene/kernel_file.hpp"
#include "app/scene/scene_file.hpp"
#include "cuda/ptx/compiler/compiler.hpp"
#include "cuda/ptx/tasks/zbuffer.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

struct Outcome {
  Checked checked;
  /// With the witness in its stepper, if there is one.
  Scene scene;
};

Outcome check_file(const std::string& file, Scene scene) {
  try {
    open_kernel(scene, read_kernel(file));
  } catch (const Error& error) {
    // One file of many that cannot be read must not cost the others their verdicts.
    return {{{.verdict = ptx::Verdict::kError, .summary = error.what()}}};
  }
  const Checked checked = with_progress([&](Progress& progress) { return check_kernel(scene, progress); });
  if (checked.witness) show_witness(scene, *checked.witness);
  return {checked, scene};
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
          {"witness", witness_of(outcome)}};
}

void print_lines(std::string_view text) {
  std::string shown = "  ";
  for (const char letter : for_a_terminal(trimmed(text, "\n")))
    shown += letter == '\n' ? "\n  " : std::string(1, letter);
  fmt::print("{}\n", shown);
}

void print_report(const std::string& file, const ptx::Report& report) {
  fmt::print("{}: {}\n", file, name_of(report.verdict));
  print_lines(report.summary);
  if (!report.account.empty()) print_lines(report.account);
  // The summary has the first error and its hint.
  const std::vector<ptx::Remark>& remarks = report.remarks;
  for (size_t i = 0; i < remarks.size(); ++i) {
    if (remarks[i].kind == ptx::Remark::Kind::kWarning ? report.verdict != ptx::Verdict::kError
                                                       : i > 0 && remarks[i].line != remarks[0].line)
      print_lines(fmt::format("Line {}: {}", remarks[i].line, remarks[i].text));
  }
  if (!report.printed.empty()) print_lines("It printed:\n" + report.printed);
}

}  // namespace

bool run_check(const Invocation& invocation) {
  const std::vector<std::string>& files = invocation.inputs;
  if (invocation.check.prints_ptx) {
    const char* declarations = invocation.check.task.empty() ? "" : ptx::zbuffer::kDeclarations;
    for (const std::string& file : files)
      fmt::print("{}", ptx::compile(read_kernel(file).text, declarations, Progress()).module->ptx);
    return true;
  }
  const std::filesystem::path& scene_file = invocation.request.scene;
  if (!scene_file.empty()) check_outputs({scene_file}, {files.begin(), files.end()});
  bool all_are_right = true;
  Json list = Json::array();
  for (const std::string& file : files) {
    const Outcome outcome = check_file(file, invocation.scene);
    all_are_right = all_are_right && outcome.checked.report.verdict == ptx::Verdict::kRight;
    if (invocation.json) {
      list.push_back(to_json(file, outcome));
    } else {
      print_report(file, outcome.checked.report);
    }
    if (scene_file.empty()) continue;
    if (outcome.checked.witness) {
      save_scene(outcome.scene, scene_file);
    } else {
      print_message(fmt::format("there is no schedule to save, so {} is not written", scene_file.string()));
    }
  }
  if (invocation.json) print_json(list);
  return all_are_right;
}

}  // namespace pixelrace
