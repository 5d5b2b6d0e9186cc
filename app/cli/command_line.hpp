#pragma once

#include <optional>
#include <span>

#include "app/export/request.hpp"
#include "app/ui/shell/startup.hpp"

namespace pixelrace {

enum class Command { kView, kRender, kSlides, kCheck, kInfo, kBench, kDoctor, kCache, kRun };

struct BenchOptions {
  /// Sizes of the built-in clouds; empty for the standard ones.
  std::vector<double> points;
  std::optional<Demo> demo;
  bool loading = false, emulator = false;
};

struct CheckOptions {
  /// Each file's text goes into a copy of this request.
  KernelRequest request;
  fs::path marks, witnesses;
  /// Print the PTX, and check nothing.
  bool prints_ptx = false;
};

struct CacheOptions {
  bool clears = false;
  std::optional<bool> is_on;
  std::optional<double> limit_gb;
};

/// A command line, with its scene already layered: the defaults, then a scene file, then the flags.
struct Invocation : Startup {
  Command command = Command::kView;
  ExportRequest request;
  /// A flag names layers, so a name that none has is a slip. A stored scene may just have lost a file.
  bool names_layers = false;
  bool json = false;
  /// Of a lesson's slides: their size, unless the step's picture is wanted bare, and whether they give
  /// answers.
  std::optional<Size> slide_size;
  bool gives_answers = false;
  BenchOptions bench;
  CheckOptions check;
  CacheOptions cache;
};

/// Returns nothing if it answered --help or --version. Throws UsageError, or Error for a bad scene file.
std::optional<Invocation> parse_command_line(int argc, const char* const* argv);
/// The same, for the words after `run`.
std::optional<Invocation> parse_run(std::span<const char* const> words);

}  // namespace pixelrace
