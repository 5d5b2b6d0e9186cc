#include "cuda/base/random.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "tests/cuda/emulator/support.hpp"

namespace pixelrace::emu {
namespace {

std::string entry_with(const std::string& body) {
  return ".version 8.0\n.target sm_80\n.address_size 64\n.visible .entry k()\n{\n.reg .b32 %r<4>;\n" + body +
         "ret;\n}\n";
}

void expect_refusal(const std::string& ptx, const std::string& words) {
  expect_failure([&] { load_module(ptx).programs.at(0).require_runnable(); }, Verdict::kError, 0, words);
}

TEST(Module, NamesAnInstructionThatItLacks) {
  expect_refusal(entry_with("suq.width.b32 %r1, [%r2];\n"), "suq");
}

TEST(Module, RefusesWhatIsPastALimit) {
  expect_refusal(std::string(kMaxPtxBytes + 1, ' '), "limit");
  expect_refusal(entry_with(".local .b8 big[80000];\nmov.u32 %r1, big;\n"), "limit");
  std::string many;
  for (size_t i = 0; i <= kMaxInstructions; ++i) many += "add.s32 %r1, %r1, 1;\n";
  expect_refusal(entry_with(many), "limit");
}

TEST(Module, LoadsOrRefusesDamagedText) {
  const std::string whole = built_in_module(source_of(test_named("lock")))->ptx;
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::string text = whole;
    const size_t at = random.below(text.size());
    text.replace(at, random.below(12), whole.substr(random.below(whole.size()), random.below(12)));
    try {
      const Module module = load_module(text.substr(0, trial % 10 == 0 ? at : text.npos));
      for (const Program& program : module.programs) program.require_runnable();
    } catch (const KernelError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 500);
}

using DebugInformation = NeedsCompiler;

TEST_F(DebugInformation, IsReadOrRefusedHoweverItIsDamaged) {
  const std::string text = R"(
      struct Node { Node* next; unsigned mark : 3; float3 at[2]; union { char a; long b; } either; };
      __global__ void k(Node* nodes, int n) { Node own = nodes[n]; int spare[4] = {n}; nodes[spare[n]] = own; })";
  const std::string whole = compile({source_from(text), "", Build::kAsWritten}, progress_).module->ptx;
  const size_t start = whole.find(".debug_abbrev");
  ASSERT_EQ(load_module(whole).programs.at(0).parameters.at(0).declared.type->target->path_to(28, 4),
            ".at[1].y");
  Random random(1);
  int refused = 0;
  for (int trial = 0; trial < 600; ++trial) {
    std::string ptx = whole;
    const size_t at =
        ptx.find_first_of("0123456789", ptx.find(' ', start + random.below(whole.size() - start - 100)));
    ptx.replace(at, 1, std::to_string(random.below(60)));
    try {
      load_module(ptx);
    } catch (const KernelError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 0);
}

TEST(BuiltInTests, HavePtxOfTheirPresentText) {
  for (size_t test = 0; test < kBuiltInTests; ++test) {
    const std::string ptx = built_in_module(source_of(static_cast<DepthTest>(test)))->ptx;
    EXPECT_TRUE(ptx.starts_with("// Made by"))
        << kDepthTestNames[test] << " has changed: run scripts/compile-depth-tests";
  }
}

TEST(BuiltInTests, GetTheVerdictThatTheirRowPromises) {
  Progress progress;
  for (size_t row = 0; row < kBuiltInTests; ++row) {
    const auto test = static_cast<DepthTest>(row);
    const Report report = check_kernel({.text = std::string(source_of(test))}, {}, progress).report;
    EXPECT_STREQ(name_of(report.verdict), is_racy(test) ? "wrong" : "right") << name_of(test);
  }
}

}  // namespace
}  // namespace pixelrace::emu
