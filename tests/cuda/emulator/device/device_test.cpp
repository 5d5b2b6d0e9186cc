// This program links the emulator and nothing above it. Its kernels are PTX, so it needs no compiler either.
#include <gtest/gtest.h>

#include "cuda/emulator/report/report.hpp"
#include "cuda/emulator/warps/warp_executor.hpp"

namespace pixelrace::emu {
namespace {

/// `set` stores the module's variable, which it reaches through a pointer. `add` adds 1 with no atomic.
ModulePtr module_with(int start) {
  const std::string head = "(.param .u64 at)\n{\n.reg .b32 %r;\n.reg .b64 %p, %q;\nld.param.u64 %p, [at];\n";
  return std::make_shared<Module>(load_module(
      ".version 8.0\n.target sm_80\n.address_size 64\n.global .u32 start = " + std::to_string(start) + ";\n" +
      ".global .u64 pointer = generic(start);\n.global .u64 table = set;\n" + ".entry set" + head +
      "ld.global.u64 %q, [pointer];\nld.u32 %r, [%q];\nst.global.u32 [%p], %r;\n}\n" + ".entry texture" +
      head + ".loc 1 3 1\n{\ntex.1d.v4.s32.s32 {%r, %r, %r, %r}, [%p, {%r}];\n}\n}\n" + ".entry surface" +
      head + ".loc 1 4 1\nsuq.width.b32 %r, [%p];\n}\n" + ".entry maskless" + head +
      ".loc 1 5 1\nshfl.down.b32 %r, %r, 1, 31;\n}\n" + ".entry indirect" + head +
      "ld.global.u64 %q, [table];\n}\n" + ".entry add" + head +
      ".loc 1 7 1\nld.global.u32 %r, [%p];\nadd.u32 %r, %r, 1;\n.loc 1 8 1\nst.global.u32 [%p], %r;\n}\n"));
}

class EmulatedDevice : public testing::Test {
 protected:
  EmulatedDevice() { device_.load(module_); }

  void launch(const char* kernel, uint32_t threads, Word address) {
    Launch made{.program = module_->find(kernel), .block = threads};
    append_aligned(made.arguments, address);
    device_.launch(made);
  }
  void synchronize() { WarpExecutor().synchronize(device_, 1, progress_); }
  Word count() { return read_bytes(device_.at(counter_).bytes().data(), 4); }
  std::string failure_of(const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      return error.what();
    }
    return "nothing failed";
  }

  Device device_;
  ModulePtr module_ = module_with(40);
  Word counter_ = device_.allocate({.name = "counter", .storage = std::vector<uint8_t>(4), .origin = [] {
                                      return "It was allocated at main.cu:12.";
                                    }});
  Progress progress_;
};

TEST_F(EmulatedDevice, ReportsARaceInTheSecondOfTwoLaunches) {
  launch("set", 1, counter_);
  launch("add", 2, counter_);
  const Report report = check({device_}, {}, progress_);
  ASSERT_EQ(report.verdict, Verdict::kRace);
  const Finding& finding = report.findings.at(0);
  EXPECT_EQ(finding.kind, "race");
  EXPECT_EQ(finding.race.value().lines(), std::pair(7, 8));
  EXPECT_EQ(finding.race.value().element, "counter[0]");

  EXPECT_NE(report.origin.find("allocated at main.cu:12"), std::string::npos) << report.origin;
  EXPECT_NE(report.account.find("reads 40 from counter[0]"), std::string::npos) << report.account;
}

TEST_F(EmulatedDevice, KeepsItsMemoryFromOneLaunchToTheNext) {
  launch("set", 1, counter_);
  synchronize();
  launch("add", 1, counter_);
  launch("add", 1, counter_);
  EXPECT_EQ(check({device_}, {}, progress_).verdict, Verdict::kRight);
  EXPECT_EQ(count(), 40U) << "a check runs on copies";
  synchronize();
  EXPECT_EQ(count(), 42U);
  EXPECT_TRUE(device_.launches().empty());
}

TEST_F(EmulatedDevice, GivesEachModuleItsOwnVariables) {
  const ModulePtr first = std::exchange(module_, module_with(7));
  launch("set", 1, counter_);
  EXPECT_EQ(failure_of([&] { synchronize(); }), "the module of set is not loaded");
  device_.load(module_);
  for (const auto& [module, start] : {std::pair(module_, 7U), std::pair(first, 40U)}) {
    module_ = module;
    launch("set", 1, counter_);
    synchronize();
    EXPECT_EQ(count(), start);
  }
}

TEST_F(EmulatedDevice, RefusesAKernelOnlyWhenItIsLaunched) {
  EXPECT_EQ(failure_of([&] { launch("texture", 1, counter_); }),
            "line 3: the machine lacks the instruction tex.1d.v4.s32.s32");
  EXPECT_EQ(failure_of([&] { launch("surface", 1, counter_); }),
            "line 4: the machine lacks the instruction suq.width.b32");
  EXPECT_EQ(failure_of([&] { launch("maskless", 1, counter_); }),
            "line 5: the machine lacks the instruction shfl.down.b32, as does every card since 7.0: use its "
            "_sync form");
  EXPECT_EQ(failure_of([&] { launch("indirect", 1, counter_); }),
            "the machine lacks function pointers and virtual functions");
  launch("add", 1, counter_);
  synchronize();
  EXPECT_EQ(count(), 1U);
}

TEST_F(EmulatedDevice, NoticesAUseAfterFreeAndASecondFree) {
  device_.free(counter_);
  EXPECT_NE(device_.allocate({"next", std::vector<uint8_t>(4)}), counter_);
  launch("add", 1, counter_);
  EXPECT_EQ(check({device_}, {}, progress_).verdict, Verdict::kFault);
  EXPECT_EQ(failure_of([&] { synchronize(); }), "line 7: thread 0 reads counter[0], which has been freed");
  EXPECT_THROW(device_.free(counter_), Error);
}

TEST_F(EmulatedDevice, ReachesPastFourGibibytes) {
  constexpr size_t kBytes = size_t{4097} << 20, kOffset = kBytes - 4;
  // Only the pages that are touched take memory.
  const std::unique_ptr<void, decltype(&std::free)> memory(std::calloc(kBytes, 1), std::free);
  if (memory == nullptr) GTEST_SKIP() << "this process may not map 4 GiB";
  const std::span bytes(static_cast<uint8_t*>(memory.get()), kBytes);
  launch("set", 1, device_.allocate({.name = "large", .borrowed = bytes}) + kOffset);
  synchronize();
  EXPECT_EQ(bytes[kOffset], 40);
  EXPECT_EQ(bytes[static_cast<uint32_t>(kOffset)], 0);
}

TEST_F(EmulatedDevice, RunsTheSameWithChecksAndWithout) {
  launch("add", 2, counter_);
  const Problem problem{device_};
  Checks checks;
  for (Checks* observers : {&checks, static_cast<Checks*>(nullptr)}) {
    ProblemExecutor executor(problem, observers, nullptr, progress_);
    for (const uint32_t thread : {0, 1}) executor.run(*executor.thread(thread), {});
    EXPECT_EQ(executor.device().at(counter_).storage[0], 2);
    EXPECT_EQ(executor.failure(true).has_value(), observers != nullptr);
  }
}

}  // namespace
}  // namespace pixelrace::emu
