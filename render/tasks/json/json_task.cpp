// A task that is all in its definition: its inputs, its reference and its picture are CUDA expressions.
#include <fmt/ranges.h>

#include "cuda/emulator/ptx/limits.hpp"
#include "render/tasks/json/instance.hpp"

namespace pixelrace {

namespace {

class JsonTask final : public Task {
 public:
  explicit JsonTask(TaskDefinition definition) : Task(Output::kPicture, std::move(definition)) {}

  std::string declarations() const override {
    size_t widest = 0;
    for (const TaskField& each : definition().fields)
      widest = std::max(widest, each.type.size() + each.name.size() + 2);
    std::string text = fmt::format("struct {} {{\n", definition().struct_name);
    for (const TaskField& each : definition().fields) {
      const std::string member = fmt::format("{} {};", each.type, each.name);
      text += each.help.empty() ? fmt::format("  {}\n", member)
                                : fmt::format("  {:{}} // {}\n", member, widest, each.help);
    }
    return text + "};\n";
  }

  std::string launches_in_words() const override {
    std::string text;
    for (const EntryPoint& entry : definition().entries) {
      const bool is_one_block = entry.threads == std::vector<std::string>{"block"};
      text += fmt::format("{}`{}`{} gets {}. ", text.empty() ? "The kernel " : "Then a kernel named ",
                          entry.name, entry.is_optional ? ", if you write one," : "",
                          is_one_block ? "one block"
                                       : fmt::format("`{}` threads, rounded up to whole blocks",
                                                     fmt::join(entry.threads, "` by `")));
    }
    return fmt::format("{}Check uses blocks of {}.", text, fmt::join(definition().checked_blocks(), ", "));
  }

  const char* passing_schedule_in_words() const override { return "In this order, every result ends right."; }

  void validate(const KernelRequest& request, const Stepping& input) const override {
    if (request.grid.is_given())
      throw UsageError("a task and a grid contradict each other; a task has its own launches");
    check_setting("values", [&] { setup_with(definition(), request.values.value()); });
    check_setting("block", [&] { setup_with(definition(), request.overrides()); });
    check_setting("step-setup",
                  [&] { check_size(definition(), stepped_setup(input), emu::kMaxSearchedThreads); });
  }

  Checked check(const Submission& kernel) const override {
    constexpr emu::SearchBudget kBudget{
        .for_all_schedules = 300'000, .for_random_ones = 400'000, .most_random_ones = 24};
    kernel.progress.begin("Checking", definition().checks.size());
    Trials trials;
    for (const std::string& setup : definition().checks) {
      const TaskProblem problem = judged(parse_setup(definition(), setup), kernel.module, kernel.progress);
      if (std::optional<emu::Report> report = trials.run(problem, kBudget, kernel.progress)) {
        report->summary.append(" The input was ").append(problem.input).append(".");
        return {std::move(*report), Stepping{.setup = problem.input}};
      }
    }
    return {trials.passed("result")};
  }

  TaskProblem problem(const Submission& kernel, const Stepping& input) const override {
    return judged(stepped_setup(input), kernel.module, kernel.progress);
  }

  std::optional<TaskProblem> workload(Workload purpose, const emu::ModulePtr& module,
                                      Progress& progress) const override {
    if (purpose == Workload::kCounted) return judged(setup_with(definition(), {}), module, progress);
    // The timed input is large, and the emulator would take long over its reference.
    return TaskInstance(*this, parse_setup(definition(), definition().timed), progress).launches_of(module);
  }

 private:
  TaskSetup stepped_setup(const Stepping& input) const {
    return input.setup.is_given() ? setup_with(definition(), input.setup.value())
                                  : parse_setup(definition(), definition().checks.at(0));
  }

  TaskProblem judged(const TaskSetup& setup, const emu::ModulePtr& module, Progress& progress) const {
    const auto instance = std::make_shared<TaskInstance>(*this, setup, progress);
    TaskProblem problem = instance->launches_of(module);
    instance->make_reference(progress);
    problem.judge = [instance, &progress](const emu::Device& device) {
      return instance->judge(device, progress);
    };
    problem.tabulate = [instance, &progress](const emu::Device& device) {
      return instance->tabulate(device, progress);
    };
    return problem;
  }
};

}  // namespace

TaskPtr json_task(TaskDefinition definition) {
  return TaskPtr(std::make_shared<JsonTask>(std::move(definition)));
}

}  // namespace pixelrace
