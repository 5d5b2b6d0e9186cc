#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

using Corpus = OnTheCorpus;
ON_THE_CORPUS(Corpus, !sample.verdict.empty());

TEST_P(Corpus, GetsItsVerdictAndAWitnessThatReplays) {
  const KernelRequest request = sample().request();
  const auto [report, witness, build] = check_kernel(request, {}, progress_);
  ASSERT_EQ(name_of(report.verdict), sample().verdict) << report.message();
  if (report.verdict == Verdict::kRight || report.verdict == Verdict::kError) return;

  ASSERT_TRUE(report.witness.has_value()) << report.message();
  const Stepping& steps = witness.value();
  const TaskProblem broken = request.task->problem(
      submission(request, request.task->compile(request, steps.build, progress_).module), steps);
  Stepper stepper(broken, steps.threads.value(), progress_);
  for (const Move& move : steps.moves.value()) stepper.apply(move);
  if (report.verdict == Verdict::kHang) stepper.finish();
  ASSERT_TRUE(stepper.failure().has_value()) << steps.moves.text();
  const Finding failure = stepper.failure().value();
  EXPECT_EQ(failure.verdict, report.verdict);
  if (!failure.race) return;
  EXPECT_TRUE(failure.is_among(steps.threads.value())) << report.message();
  for (const int line : {failure.race->first.line, failure.race->second.line})
    EXPECT_NE(report.account.find("(line " + std::to_string(line) + ")"), std::string::npos)
        << report.message();
}

}  // namespace
}  // namespace pixelrace::emu
