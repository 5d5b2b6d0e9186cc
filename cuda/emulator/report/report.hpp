#pragma once

#include "cuda/emulator/checks/cost.hpp"
#include "cuda/emulator/explore/search.hpp"
#include "cuda/emulator/report/trace.hpp"

namespace pixelrace::emu {

struct Report {
  Verdict verdict = Verdict::kRight;
  /// The summary says what went wrong, or what was tried. The places, the origin and the hint are those of
  /// the finding to blame, and the account says how it came about.
  std::string summary;
  std::vector<Place> places;
  std::string origin, hint, account;
  SourcePtr source = source_from("");
  /// An editor shows these beside their lines.
  std::vector<Remark> remarks;
  /// These are all that was found, with harmless races and warnings.
  std::vector<Finding> findings;
  /// The summary is made of these: what failed, and the race that best explains a wrong result.
  std::optional<Finding> failure, cause;
  /// The summary ends with these sentences, on likely slips that are no failure.
  std::vector<std::string> notes;
  uint64_t schedules = 0;
  bool is_exhaustive = false;
  std::optional<Trace> witness;
  std::string printed;
  /// A caller that has counted the cost may add it.
  std::optional<Cost> cost;

  /// These two give the report as one paragraph, without the account and with it.
  std::string reason() const { return Finding{.message = summary, .hint = hint, .origin = origin}.text(); }
  std::string message() const { return account.empty() ? reason() : reason() + " " + account; }
  std::vector<Race> races() const;
};

/// Searches, and shrinks a failure to its witness.
Report check(const Problem& problem, const SearchBudget& budget, Progress& progress);
Report report_of(const KernelError& error, const SourcePtr& source);

/// Gives such as "1,200 schedules".
std::string counted(uint64_t count, std::string_view noun);

}  // namespace pixelrace::emu
