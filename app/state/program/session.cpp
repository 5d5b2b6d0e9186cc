#include "app/state/program/session.hpp"

#include <fmt/ranges.h>

#include "app/run/build.hpp"
#include "app/scene/kernel_file.hpp"
#include "cuda/os/scratch_folder.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {
namespace {

/// An editor may take a few steps to save, or save several files.
constexpr std::chrono::milliseconds kPauseAfterASave(200);
constexpr size_t kMostWatchedFiles = 64;

RunListener listener_for(const std::shared_ptr<ProgramSession::Live>& live, const Progress& job) {
  return {.on_finding =
              [live](std::string_view label, const emu::Report& report) {
                const std::lock_guard lock(live->mutex);
                if (label == "error") live->output.add_note(report.reason());
              },
          .on_note =
              [live](const std::string& note) {
                const std::lock_guard lock(live->mutex);
                live->output.add_note(note);
              },
          .on_waiting =
              [live, &job](const Progress* launch) {
                const std::lock_guard lock(live->mutex);
                if (live->stage != "Building") live->stage = launch != nullptr ? launch->stage() : "Running";
                live->fraction = launch != nullptr ? launch->fraction() : 0;
                return !live->is_to_stop && !job.is_cancelled();
              },
          .on_output =
              [live](std::string_view bytes) {
                const std::lock_guard lock(live->mutex);
                live->output.add(bytes);
              },
          .on_built =
              [live](const std::set<fs::path>& inputs) {
                const std::lock_guard lock(live->mutex);
                live->inputs = inputs;
                live->stage = "Running";
              }};
}

}  // namespace

bool ProgramSession::is_of_the_scene() const {
  const KernelRequest& kernel = bench_.scene.kernel;
  return bench_.scene.is_program() && owner_ && owner_->first == kernel.file && owner_->second == kernel.name;
}

void ProgramSession::forget_run() {
  job_.cancel();
  watches_.clear();
  starts_at_.reset();
  live_ = nullptr;
  report_.reset();
  errors_.clear();
  browser.close();
}

void ProgramSession::start(const RunOptions& options) {
  const std::vector<fs::path> sources = sources_among(options.compiler_arguments);
  const auto of_cuda = std::ranges::find(sources, ".cu", &fs::path::extension);
  KernelRequest kernel;
  if (!sources.empty())
    bench_.notices.attempt([&] { kernel = read_kernel(of_cuda != sources.end() ? *of_cuda : sources[0]); });
  bench_.mark_stored_kernel(kernel.text);
  open_program(bench_.scene, kernel);
  forget_run();
  owner_ = {kernel.file, kernel.name};
  given_ = options;
  if (kernel.text.empty())
    command_ =
        fmt::format("{}", fmt::join(sources.empty() ? options.command : options.compiler_arguments, " "));
  run();
}

void ProgramSession::run() {
  const KernelRequest& kernel = bench_.scene.kernel;
  // A command stands only while the scene has no text of its own.
  if (!is_of_the_scene() || (!command_.empty() && !kernel.text.empty())) {
    forget_run();
    given_.reset();
    command_.clear();
  }
  if (!given_ && kernel.text.empty()) throw Error("the editor is empty, so there is no program to run");
  owner_ = {kernel.file, kernel.name};
  job_.cancel();
  starts_at_ = Clock::now();
}

void ProgramSession::stop() {
  starts_at_.reset();
  if (live_ == nullptr) return;
  const std::lock_guard lock(live_->mutex);
  live_->is_to_stop = true;
}

void ProgramSession::begin() {
  const KernelRequest& kernel = bench_.scene.kernel;
  RunOptions options = given_.value_or(
      RunOptions{.compiler_arguments = {kernel.file}, .folder = fs::path(kernel.file).parent_path()});
  std::shared_ptr<ScratchFolder> scratch;
  Cache cache = bench_.resources.cache;
  main_file_ = kernel.file;
  if (!given_ && kernel.file.empty()) {
    scratch = std::make_shared<ScratchFolder>();
    main_file_ = write_text(scratch->path() / "main.cu", kernel.text);
    options = {.compiler_arguments = {main_file_}};
    cache.is_on = false;
  }
  folder_ = options.folder;
  text_ = kernel.text;
  editors_names_.clear();
  errors_.clear();
  report_.reset();
  for (const fs::path& source :
       scratch == nullptr ? sources_among(options.compiler_arguments) : std::vector<fs::path>())
    watch(source);
  // The run reads the files as they are now, so no earlier save counts.
  std::map<fs::path, FileWatch> earlier = std::exchange(watches_, {});
  for (const auto& [file, old] : earlier) watch(file);
  live_ = std::make_shared<Live>();
  const auto recording = std::make_shared<emu::Recording>();
  browser.show(recording);
  job_.start([options, cache, scratch, recording, live = live_](Progress& progress) {
    return build_and_run(options, cache, listener_for(live, progress), recording.get());
  });
}

void ProgramSession::finish(RunReport report) {
  report_ = std::move(report);
  const std::lock_guard lock(live_->mutex);
  // nvcc words an error as "main.cu(12): error: ...".
  for (const std::string& line : live_->output.lines) {
    const size_t close = line.find("): error"), open = line.rfind('(', close);
    const std::optional<int> number = close != line.npos && open != line.npos
                                          ? number_in<int>(line.substr(open + 1, close - open - 1))
                                          : std::nullopt;
    if (number && is_in_the_editor(line.substr(0, open)))
      errors_.push_back({emu::Remark::Kind::kError, *number, line.substr(line.find(": ", close + 2) + 2)});
  }
}

bool ProgramSession::is_in_the_editor(const std::string& name) {
  const auto [known, is_new] = editors_names_.try_emplace(name);
  if (std::error_code missing; is_new)
    known->second =
        !main_file_.empty() && fs::weakly_canonical(fs::absolute(folder_ / name, missing), missing) ==
                                   fs::weakly_canonical(main_file_, missing);
  return known->second;
}

void ProgramSession::watch(const fs::path& file) {
  const fs::path whole = fs::absolute(folder_ / file).lexically_normal();
  if (watches_.size() == kMostWatchedFiles || watches_.contains(whole)) return;
  watches_.try_emplace(whole, whole, emu::kMaxKernelBytes, wake_).first->second.take_change();
}

void ProgramSession::follow_files() {
  std::set<fs::path> inputs;
  if (live_ != nullptr) {
    const std::lock_guard lock(live_->mutex);
    inputs.swap(live_->inputs);
  }
  // Only the run itself shows which files a command has built from.
  if (!command_.empty()) inputs.merge(browser.take_new_files());
  if (!given_ && owner_.value().first.empty()) return;
  for (const fs::path& input : inputs) watch(input);
  for (auto& [file, watched] : watches_) {
    // A command may write sources itself, and must not start itself over and over.
    if (!watched.take_change() || (!command_.empty() && job_.is_running())) continue;
    job_.cancel();
    starts_at_ = Clock::now() + kPauseAfterASave;
  }
}

void ProgramSession::update() {
  // The flags stay, in case Undo brings the program back.
  if (!is_of_the_scene()) {
    if (live_ != nullptr || starts_at_) forget_run();
    return void(job_.all_ended());
  }
  browser.update();
  follow_files();
  // The last program must have gone before the next starts.
  if (starts_at_ && job_.all_ended() && Clock::now() >= *starts_at_) {
    starts_at_.reset();
    begin();
  }
  if (std::optional<RunReport> ended = job_.poll()) finish(std::move(*ended));
}

bool ProgramSession::stop_work() {
  starts_at_.reset();
  job_.cancel();
  return browser.stop_work() && job_.all_ended();
}

}  // namespace pixelrace
