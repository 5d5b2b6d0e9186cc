#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

using Corpus = OnTheCorpus;
ON_THE_CORPUS(Corpus, !sample.verdict.empty());

TEST_P(Corpus, GetsItsVerdictAndAWitnessThatReplays) {
  Report report;
  std::optional<Problem> broken;
  try {
    const ModulePtr module = module_of(sample().text);
    if (sample().has_task()) {
      const zbuffer::Checked checked = zbuffer::check(module, progress_);
      report = checked.report;
      if (checked.input) broken = zbuffer::problem_of(module, *checked.input);
    } else {
      broken = problem_of(module, sample().text, sample().launch());
      report = check(*broken, {}, progress_);
    }
  } catch (const KernelError& error) {
    report = report_of(error);
  }
  ASSERT_EQ(name_of(report.verdict), sample().verdict) << report.message();
  if (report.verdict == Verdict::kRight || report.verdict == Verdict::kError) return;

  ASSERT_TRUE(report.witness.has_value()) << report.message();
  const Witness& witness = report.witness.value().witness;
  Stepper stepper(broken.value(), witness.threads, progress_);
  for (const Move& move : parse_moves(to_text(witness.moves))) stepper.apply(move);
  if (report.verdict == Verdict::kHang) stepper.finish();
  ASSERT_TRUE(stepper.failure().has_value()) << to_text(witness.moves);
  const Failure failure = stepper.failure().value();
  EXPECT_EQ(failure.verdict, report.verdict);
  if (!failure.race) return;
  EXPECT_TRUE(failure.race->is_among(witness.threads)) << report.message();
  for (const int line : {failure.race->first.line, failure.race->second.line})
    EXPECT_NE(report.account.find("(line " + std::to_string(line) + ")"), std::string::npos)
        << report.message();
}

}  // namespace
}  // namespace pixelrace::emu
