// What a run has found, in all its processes.
#pragma once

#include "app/io/files/json.hpp"
#include "cuda/emulator/device/finding.hpp"

namespace pixelrace {

struct RunFinding {
  struct Place {
    std::string file;
    int line;
    std::string role;
  };
  std::string kind, message, hint;
  std::vector<Place> places;
  /// It was found in so many launches or calls.
  size_t count = 1;
};

struct RunReport {
  std::vector<RunFinding> findings;
  size_t launches = 0;
  /// If this is set, the program did not compile, or needs what the emulator lacks.
  std::string error;
  /// This says how a program has crashed, if one has.
  std::string crash;
  bool was_interrupted = false;
  /// The program's or the command's own exit status, if it has run.
  std::optional<int> program_status;
  /// This describes each picture that has been written, if any were asked for.
  Json pictures;

  /// Returns its index. It may only add to the count of one with the same kind and places.
  size_t add(const emu::Finding& finding, const emu::Source& source);
  emu::Verdict verdict() const;
  int exit_status() const;
  /// Gives such as "2 findings in 20 launches."
  std::string summary() const;
};

/// Scripts rely on the keys, which docs/programs.md lists.
Json to_json(const RunReport& report);
Json to_sarif(const RunReport& report);

constexpr const char* kFindingsFormat = "pixelrace-findings";

}  // namespace pixelrace
