#include <CLI/CLI.hpp>

#include "app/cli/command_line.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

constexpr const char* kAboutRun =
    "Builds a CUDA program, runs it with its kernels on the emulator, and reports what is wrong with it.\n\n"
    "  pixelrace run main.cu util.cpp -I include -DTILE=16 -- input.pgm 3\n"
    "  pixelrace run -- make test\n"
    "  pixelrace run --window main.cu\n\n"
    "Sources and any other flags go to nvcc, and what follows -- goes to the program. With no sources,\n"
    "that is a command, which may build and start any number of programs. Host code runs as it is:\n"
    "this is no sandbox.\n\n"
    "Exit status: 3 if there is a finding; 1 if the program does not compile, or needs what the\n"
    "emulator lacks; and otherwise the program's own.\n";

}  // namespace

/// Only its own few flags are parsed, since nvcc's and the program's must pass as they are.
std::optional<Invocation> parse_run(std::span<const char* const> words) {
  Invocation invocation;
  invocation.command = Command::kRun;
  RunOptions& options = invocation.run.emplace();
  CLI::App app(kAboutRun, "pixelrace run");
  app.add_option_function<std::string>(
         "--findings", [&](const std::string& path) { options.findings = path; },
         "Write the findings there too: as JSON, or as SARIF if the name ends in .sarif.")
      ->type_name("FILE");
  app.add_option_function<std::string>(
         "--pictures", [&](const std::string& path) { options.pictures = path; },
         "Write a PNG there of each buffer that a kernel has written, with its faults painted.")
      ->type_name("FOLDER");
  app.add_flag_callback(
      "--window", [&] { invocation.command = Command::kView; },
      "Show the run in the window, and run it again whenever a source is saved.");
  app.add_flag_callback(
      "--overwrite", [&] { options.if_taken = IfTaken::kReplace; },
      "Let those files replace others of another kind.");
  app.add_flag_callback(
      "--no-cache", [&] { invocation.uses_cache = false; }, "Compile even if nothing has changed.");
  const auto end = std::ranges::find(words, std::string_view("--"));
  options.command.assign(end + (end == words.end() ? 0 : 1), words.end());
  std::vector<std::string> own;
  for (auto next = words.begin(); next != end; ++next) {
    const std::string word = *next;
    const bool is_own =
        (word.starts_with('-') && app.get_option_no_throw(word.substr(0, word.find('='))) != nullptr) ||
        (next != words.begin() &&
         (next[-1] == std::string_view("--findings") || next[-1] == std::string_view("--pictures")));
    (is_own ? own : options.compiler_arguments).push_back(word);
  }
  try {
    app.parse(std::vector(own.rbegin(), own.rend()));
  } catch (const CLI::ParseError& error) {
    if (error.get_exit_code() != 0) throw UsageError(error.what());
    app.exit(error);
    return std::nullopt;
  }
  check_run(options);
  return invocation;
}

}  // namespace pixelrace
