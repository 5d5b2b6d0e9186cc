#pragma once

#include "app/run/running.hpp"
#include "app/state/file_watch.hpp"
#include "app/state/program/browser.hpp"
#include "app/state/program/output.hpp"
#include "app/state/workbench/workbench.hpp"

namespace pixelrace {

/// Runs the scene's program as a job. Nothing runs until run() or start() is called. From then on, saving one
/// of its files runs it again, until the scene shows something else.
class ProgramSession {
 public:
  /// What the job tells the window. Whoever uses it holds `mutex`.
  struct Live {
    std::mutex mutex;
    ProgramOutput output;
    /// This is such as "Building", or the name of the kernel that runs.
    std::string stage = "Building";
    double fraction = 0;
    std::set<fs::path> inputs;
    bool is_to_stop = false;
  };

  /// `wake` is called on any thread when update() has something to do.
  ProgramSession(Workbench& bench, std::function<void()> wake) : bench_(bench), wake_(std::move(wake)) {}

  /// Shows the first source of these options in the scene, and runs with them from now on.
  void start(const RunOptions& options);
  /// Runs the scene's file in its own folder, or the scene's text if it has no file.
  void run();
  void stop();
  bool is_running() const { return job_.is_running() || starts_at_.has_value(); }

  /// The first is null until something has run, and the second is empty until that has ended.
  Live* live() { return live_.get(); }
  const std::optional<RunReport>& report() const { return report_; }
  /// Gives what is run, if that is a command and no source.
  const char* command() const { return is_of_the_scene() ? command_.c_str() : ""; }
  /// Says whether a file of the recording, or of a compiler's message, is the scene's.
  bool is_in_the_editor(const std::string& name);
  /// These are the compiler's errors in the scene's text as it was run.
  std::span<const emu::Remark> errors(const std::string& text) const {
    return std::span(errors_).first(text == text_ ? errors_.size() : 0);
  }

  void update();
  bool has_jobs() const { return is_running() || browser.is_painting(); }
  /// Cancels all work. Returns whether it has ended, and the program with it.
  bool stop_work();

  RecordingBrowser browser;

 private:
  bool is_of_the_scene() const;
  void forget_run();
  void begin();
  void finish(RunReport report);
  void watch(const fs::path& file);
  void follow_files();

  Workbench& bench_;
  std::function<void()> wake_;
  /// The run belongs to the scene's kernel with this file and this name.
  std::optional<std::pair<std::string, std::string>> owner_;
  std::optional<RunOptions> given_;
  std::string command_, text_;
  fs::path folder_, main_file_;
  std::map<std::string, bool> editors_names_;
  std::map<fs::path, FileWatch> watches_;
  std::optional<Clock::time_point> starts_at_;
  std::shared_ptr<Live> live_;
  std::optional<RunReport> report_;
  std::vector<emu::Remark> errors_;
  LatestJob<RunReport> job_;
};

}  // namespace pixelrace
