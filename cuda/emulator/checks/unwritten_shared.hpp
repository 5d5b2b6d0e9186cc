#pragma once

#include <fmt/format.h>

#include "cuda/emulator/checks/check.hpp"

namespace pixelrace::emu {

/// Warns of the first read of shared memory that no thread has written.
class UnwrittenShared final : public Check {
 public:
  void on_launch(size_t /*index*/) override { written_.clear(); }
  void on_block_end(size_t buffer) override { written_.of(buffer).clear(); }

  void on_access(const AccessEvent& event) override {
    if (event.access.space == Space::kShared && findings.empty()) record(event);
  }

 private:
  void record(const AccessEvent& event) {
    const Access& access = event.access;
    uint8_t& written = written_.at(event);
    const int line = access.instruction->line;
    if (access.instruction->op != Op::kStore && (access.mask() & ~written) != 0 && line > 0) {
      const std::string what = "reads shared memory that no thread has written, and a GPU does not clear it";
      findings.push_back({.kind = "uninitialised",
                          .verdict = Verdict::kRight,
                          .message = fmt::format("Line {} {}.", line, what),
                          .line = line,
                          .threads = {event.thread.now.thread},
                          .remark = "this " + what});
    }
    if (access.writes()) written |= access.mask();
  }

  /// Each cell has a bit for each of its bytes.
  Shadow<uint8_t> written_;
};

}  // namespace pixelrace::emu
