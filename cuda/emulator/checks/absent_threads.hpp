#pragma once

#include <fmt/format.h>

#include "cuda/emulator/checks/check.hpp"

namespace pixelrace::emu {

/// Warns of the first thread that ends while others wait for it. A GPU goes on without such a thread.
class AbsentThreads final : public Check {
 public:
  void on_absent_thread(uint32_t thread, const Program& program, const Instruction& at) override {
    if (!findings.empty()) return;
    const bool is_barrier = at.op == Op::kBarrier;
    const std::string what =
        fmt::format("{} ends without reaching the {} on {}", thread,
                    is_barrier ? "barrier" : "warp primitive", program.source->name_of(at.line));
    findings.push_back({.kind = "sync",
                        .verdict = Verdict::kRight,
                        .message = fmt::format("Thread {}.", what),
                        .line = at.line,
                        .threads = {thread},
                        .remark = fmt::format("thread {}, and CUDA wants every {} to reach it", what,
                                              is_barrier ? "thread of the block" : "lane of its mask"),
                        .concerns_results = true});
  }
};

}  // namespace pixelrace::emu
