#include "app/run/running.hpp"

#include <fmt/format.h>

#include "app/io/files/strings.hpp"
#include "app/run/build.hpp"
#include "app/run/pictures.hpp"
#include "app/run/source_files.hpp"
#include "app/run/toolkit.hpp"
#include "cuda/os/scratch_folder.hpp"

namespace pixelrace {
namespace {

bool asks_for_sarif(const RunOptions& options) { return lower_extension(options.findings) == ".sarif"; }

void run_to_the_end(const RunOptions& options, const Cache& cache, const RunListener& listener,
                    emu::Recording* recording, RunReport& report) {
  const ScratchFolder scratch;
  RunSession session(report, listener, recording, options.folder);
  Arguments command = options.command;
  std::set<fs::path> inputs;
  const auto end_building = [&] {
    if (!listener.on_built) return;
    std::erase_if(inputs, [](const fs::path& file) { return !is_users_source(file); });
    listener.on_built(inputs);
  };
  try {
    if (!options.compiler_arguments.empty())
      command.insert(command.begin(),
                     build_program(session, options.compiler_arguments, cache, scratch.path(), inputs));
  } catch (const Error&) {
    end_building();
    throw;
  }
  end_building();
  const std::optional<fs::path> program = find_program(
      command[0], session.variables().contains("PATH") ? session.variables().at("PATH") : variable("PATH"));
  if (!program)
    throw Error(fmt::format("{}: there is no such program{}", command[0],
                            command[0] == "nvcc" ? ". This installs it:\n  " + nvcc_installer() : ""));
  const Child::End end = session.run(*program, command);
  report.program_status = end.status;
  if (!end.signal.empty() && report.crash.empty())
    listener.on_note(report.crash = fmt::format("The program was ended by a signal: {}.", end.signal));
  if (end.status != 0 && report.launches == 0 && !find_nvcc())
    listener.on_note("nvcc was not found. This installs it:\n  " + nvcc_installer());
}

}  // namespace

void check_run(const RunOptions& options) {
#ifndef __x86_64__
  throw Error("pixelrace run needs an x86-64 processor");
#endif
  const std::vector<fs::path> sources = sources_among(options.compiler_arguments);
  if (sources.empty() && (!options.compiler_arguments.empty() || options.command.empty()))
    throw UsageError(
        "run needs a source file, as in `pixelrace run main.cu`, or a command after --, as in `pixelrace run "
        "-- make test`");
  if (!options.pictures.empty()) prepare_folder_for_pictures(options.pictures);
  if (!options.findings.empty())
    OutputCheck(sources, options.if_taken)
        .add({options.findings, asks_for_sarif(options) ? kSarifKind : json_kind(kFindingsFormat)});
}

RunReport build_and_run(const RunOptions& options, const Cache& cache, const RunListener& listener,
                        emu::Recording* recording) {
  RunReport report;
  emu::Recording last_states(false);
  if (recording == nullptr && !options.pictures.empty()) recording = &last_states;
  const auto attempt = [&](const auto& part) {
    try {
      part();
    } catch (const Cancelled&) {
      // The report says so.
    } catch (const std::exception& error) {
      listener.on_note(message_of(error));
      report.error = emu::sentence(message_of(error));
    }
  };
  attempt([&] { run_to_the_end(options, cache, listener, recording, report); });
  if (!options.pictures.empty())
    attempt([&] { write_pictures(*recording, options, listener, report.pictures = Json::array()); });
  if (!options.findings.empty())
    write_text({options.findings, options.if_taken},
               (asks_for_sarif(options) ? to_sarif(report) : to_json(report))
                       .dump(2, ' ', false, Json::error_handler_t::replace) +
                   '\n');
  return report;
}

}  // namespace pixelrace
