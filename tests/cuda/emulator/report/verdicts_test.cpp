// The kernels of tests/corpus/verdicts. The comment above each has its verdict, its grid, block, arguments
// and any shared bytes, and then words that its report must hold, or with "!" must not.
#include <fstream>
#include <regex>
#include <sstream>

#include "cuda/base/text.hpp"
#include "cuda/emulator/report/text.hpp"
#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

class Verdicts : public NeedsCompiler, public testing::WithParamInterface<std::string> {
 protected:
  void expect(const KernelRequest& request, const std::string& verdict,
              const std::vector<std::string>& phrases) {
    const auto [report, witness, build] = check_kernel(request, {}, progress_);
    std::string text;
    for (const Span& span : spans_of(report, "kernel.cu", name_of(report.verdict))) text += span.text;
    SCOPED_TRACE(request.entry + "\n" + text);
    EXPECT_EQ(name_of(report.verdict), verdict);
    for (const std::string& phrase : phrases) {
      const bool is_wanted = !phrase.starts_with('!');
      EXPECT_EQ(text.find(phrase.substr(is_wanted ? 0 : 1)) != text.npos, is_wanted) << phrase;
    }
    if (report.verdict != Verdict::kFault && report.verdict != Verdict::kRace) return;
    EXPECT_FALSE(report.places.empty());
    ASSERT_TRUE(witness.has_value());
    const Stepping& steps = witness.value();
    const ModulePtr module = request.task->compile(request, steps.build, progress_).module;
    const TaskProblem broken = launch_of(request, module);
    Stepper stepper(broken, steps.threads.value(), progress_);
    for (const Move& move : steps.moves.value()) stepper.apply(move);
    if (!stepper.failure()) stepper.finish();
    EXPECT_EQ(stepper.failure().value_or(Finding{}).verdict, report.verdict);
  }
};

INSTANTIATE_TEST_SUITE_P(, Verdicts, testing::Values("unwritten", "as_written", "memory_model", "progress"),
                         [](const auto& test) { return test.param; });

TEST_P(Verdicts, AreThoseOfTheComments) {
  std::ostringstream file;
  file << std::ifstream(PIXELRACE_CORPUS "/verdicts/" + GetParam() + ".cuh").rdbuf();
  const std::string text = file.str();
  const std::regex shape(
      R"(// (\w+): (\S+) (\S+) (\S+)(?: (\d+))?(?: \|(.*))?\n__global__ void (?:\S+\([\d, ]+\) )?(\w+))");
  size_t kernels = 0;
  for (auto found = std::sregex_iterator(text.begin(), text.end(), shape); found != std::sregex_iterator();
       ++found, ++kernels) {
    const auto part = [&](int index) { return found->str(index); };
    expect({.text = text,
            .grid = part(2),
            .block = part(3),
            .arguments = part(4),
            .entry = part(7),
            .shared_bytes = number_in<int64_t>(part(5)).value_or(0),
            .task = free_launch_task()},
           part(1), split(part(6), '|'));
  }
  const std::regex kernel("__global__");
  EXPECT_EQ(kernels,
            std::distance(std::sregex_iterator(text.begin(), text.end(), kernel), std::sregex_iterator()));
}

}  // namespace
}  // namespace pixelrace::emu
