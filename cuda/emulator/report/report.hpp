#pragma once

#include "cuda/emulator/explore/search.hpp"
#include "cuda/emulator/report/trace.hpp"

namespace pixelrace::emu {

struct Report {
  Verdict verdict = Verdict::kRight;
  /// What was left or went wrong, or what was tried; and then how it came about.
  std::string summary, account;
  /// For the editor's lines.
  std::vector<Remark> remarks;
  std::vector<Race> races;
  uint64_t schedules = 0;
  bool is_exhaustive = false;
  std::optional<Trace> witness;
  std::string printed;

  std::string message() const { return account.empty() ? summary : summary + " " + account; }
};

/// Searches, and shrinks a failure to its witness.
Report check(const Problem& problem, const SearchBudget& budget, Progress& progress);
Report report_of(const KernelError& error);

/// Such as "1,200 schedules".
std::string counted(uint64_t count, std::string_view noun);

}  // namespace pixelrace::emu
