#include "app/run/session.hpp"

#include <fmt/format.h>

#include <cstring>

#include "app/embedded/embedded.hpp"
#include "app/run/call_stacks.hpp"
#include "app/run/toolkit.hpp"
#include "cuda/emulator/runtime/server.hpp"

namespace pixelrace {
namespace {

std::string joined(const std::string& first, const std::string& second) {
  return first.empty() || second.empty() ? first + second : first + ':' + second;
}

}  // namespace

class RunSession::Process final : public emu::Observer {
 public:
  Process(RunSession& session, Connection& first, const preload::Request& hello)
      : lifeline(first),
        guest(first.process(), hello),
        context(guest, *this, session.recording_),
        session_(session) {}

  emu::Site site_of(std::span<const uint64_t> stack) override { return stacks_.site_of(stack); }
  int line_of(emu::Site site) override { return stacks_.line_of(site); }
  emu::SourcePtr source() override { return files_.source(); }
  void add_files_of(std::string_view ptx) override { files_.add_files_of(ptx); }

  std::string explain_driver_use(emu::Site site) override {
    if (const auto call = stacks_.library_call_at(site)) {
      const bool has_the_library =
          (call->library == "libcudart" || call->library == "libcublas") && !call->function.empty();
      return fmt::format("The emulator lacks {}, which the program {}{}.",
                         has_the_library ? call->function : "the library " + call->library,
                         has_the_library || call->function.empty() ? "uses" : "uses for " + call->function,
                         at(site));
    }
    if (!stacks_.is_in_static_runtime(site))
      return fmt::format("The emulator lacks CUDA's driver API, which the program uses{}.", at(site));
    return "This program was built elsewhere, with the CUDA runtime linked statically, so it would talk to "
           "NVIDIA's driver. "
           "Compile and link it again under pixelrace run, as in: pixelrace run -- make clean test";
  }

  void on_launch() override {
    const std::lock_guard lock(session_.mutex_);
    ++session_.report_.launches;
  }
  void on_finding(const emu::Finding& finding) override {
    std::unique_lock lock(session_.mutex_);
    const size_t number = session_.report_.add(finding, *source());
    const bool is_new = session_.report_.findings[number].count == 1;
    if (is_new) show(finding.kind, finding);
    lock.unlock();
    if (context.recorder) context.recorder->note(finding, number, is_new);
  }
  void on_refusal(const emu::Finding& reason) override {
    const std::lock_guard lock(session_.mutex_);
    if (session_.report_.error.empty()) session_.report_.error = reason.text();
    if (session_.said_.insert(reason.message).second) show("error", reason);
  }
  void on_crash(emu::Site site, int signal) override {
    const std::string text =
        fmt::format("The program has crashed in its own host code{}: {}.", at(site), strsignal(signal));
    on_note(text);
    const std::lock_guard lock(session_.mutex_);
    session_.report_.crash = text;
  }
  void on_note(const std::string& sentence) override {
    const std::lock_guard lock(session_.mutex_);
    session_.pass_on_output();
    if (session_.said_.insert(sentence).second) session_.listener_.on_note(sentence);
  }

  Connection& lifeline;
  Guest guest;
  emu::Context context;

 private:
  void show(std::string_view label, const emu::Finding& finding) {
    session_.pass_on_output();
    session_.listener_.on_finding(label, {.verdict = emu::Verdict::kFault,
                                          .summary = finding.message,
                                          .places = finding.places,
                                          .origin = finding.origin,
                                          .hint = finding.hint,
                                          .source = source()});
  }

  RunSession& session_;
  SourceFiles files_{session_.folder_};
  CallStacks stacks_{guest, files_};
};

RunSession::RunSession(RunReport& report, RunListener listener, emu::Recording* recording, fs::path folder)
    : report_(report),
      listener_(std::move(listener)),
      recording_(recording),
      folder_(std::move(folder)),
      runtime_(embedded_file("runtime")) {
  variables_ = {{preload::kSocketVariable, socket_.name()},
                {preload::kProgramVariable, own_program()},
                {"LD_PRELOAD", joined(runtime_.path(), variable("LD_PRELOAD"))},
                // AddressSanitizer would insist on being loaded first.
                {"ASAN_OPTIONS", joined(variable("ASAN_OPTIONS"), "verify_asan_link_order=0")},
                // It would mix these objects up with those of an ordinary build.
                {"CCACHE_DISABLE", "1"}};
  if (listener_.on_output) {
    terminal_.emplace();
    variables_["TERM"] = "dumb";
  }
  if (const std::optional<fs::path> nvcc = find_nvcc(); nvcc && nvcc != find_program("nvcc"))
    variables_["PATH"] = joined(nvcc->parent_path(), variable("PATH"));
}

RunSession::~RunSession() { end_processes(); }

void RunSession::serve(Connection& connection) {
  const std::optional<preload::Request> first = connection.receive();
  if (!first) return;
  const bool is_new = first->name.data() == std::string_view(preload::kHello);
  std::shared_ptr<Process> process;
  {
    const std::lock_guard lock(mutex_);
    try {
      if (is_new) processes_[connection.process()] = std::make_shared<Process>(*this, connection, *first);
    } catch (const std::system_error& error) {
      listener_.on_note(report_.error =
                            fmt::format("Pixelrace cannot reach the program's memory: {}.", error.what()));
      return;
    }
    if (const auto found = processes_.find(connection.process()); found != processes_.end())
      process = found->second;
  }
  if (process == nullptr) return;
  if (!is_new) return emu::serve_thread(process->context, connection, *first);
  emu::serve_process(process->context, connection);
  const std::lock_guard lock(mutex_);
  std::erase_if(processes_, [&](const auto& entry) { return entry.second == process; });
}

void RunSession::pass_on_output() {
  if (const std::string output = terminal_ ? terminal_->take() : ""; !output.empty())
    listener_.on_output(output);
}

bool RunSession::look_after_processes() {
  served_.remove_if([](const Served& served) { return served.is_done.load(); });
  const std::lock_guard lock(mutex_);
  pass_on_output();
  const Progress* running = nullptr;
  for (const auto& [number, process] : processes_) {
    Progress& progress = process->context.progress;
    // Its own threads may all be deep in a launch.
    if (process->lifeline.has_closed()) progress.cancel();
    if (running == nullptr && *progress.stage() != 0) running = &progress;
  }
  return listener_.on_waiting(running);
}

void RunSession::end_processes() {
  {
    const std::lock_guard lock(mutex_);
    for (const auto& [number, process] : processes_) {
      if (report_.was_interrupted || !process->lifeline.has_closed()) process->context.is_cut_short = true;
      process->context.progress.cancel();
    }
  }
  for (const Served& served : served_) served.connection.shut_down();
  served_.clear();
}

Child::End RunSession::run(const fs::path& program, const Arguments& arguments, const Variables& more) {
  Variables variables = variables_;
  variables.insert(more.begin(), more.end());
  std::optional<Child::End> end;
  {
    Child child(program, arguments, variables, terminal_ ? &terminal_->file() : nullptr, folder_);
    while (!end && !report_.was_interrupted) {
      if (std::optional<Connection> connection = socket_.accept(std::chrono::milliseconds(5))) {
        Served& made = served_.emplace_back(std::move(*connection));
        made.thread = std::jthread([this, &made] {
          serve(made.connection);
          made.is_done = true;
        });
      }
      end = child.poll();
      report_.was_interrupted = !look_after_processes();
    }
  }
  end_processes();
  if (report_.was_interrupted) throw Cancelled();
  return end.value();
}

}  // namespace pixelrace
