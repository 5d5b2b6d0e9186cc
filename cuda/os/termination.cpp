#include "cuda/os/termination.hpp"

#include <semaphore.h>

#include <array>
#include <atomic>
#include <csignal>
#include <utility>

#include "cuda/os/part_file.hpp"

namespace pixelrace {
namespace {

constexpr std::array kEndingSignals{SIGTERM, SIGHUP, SIGINT};

std::array<void (*)(int), kEndingSignals.size()> earlier_handlers;
std::atomic<int> caught_signal = 0;
/// A handler may post this, but may call little else.
sem_t wakeup;
std::function<void()> exit_handler;

void note_signal(int number) {
  caught_signal = number;
  sem_post(&wakeup);
}

void wake_the_loop(const std::stop_token& stop, void (*wake)()) {
  while (sem_wait(&wakeup) != 0) continue;
  if (stop.stop_requested()) return;
  wake();
  // A window that hangs must still end.
  for (int waits = 0; waits < 1000; ++waits) {
    if (stop.stop_requested()) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  TerminationWatch::die_if_signalled();
}

}  // namespace

TerminationWatch::TerminationWatch(void (*wake)(), std::function<void()> on_exit) {
  exit_handler = std::move(on_exit);
  std::atexit([] {
    if (exit_handler) std::exchange(exit_handler, nullptr)();
  });
  sem_init(&wakeup, 0, 0);
  for (size_t i = 0; i < kEndingSignals.size(); ++i) {
    earlier_handlers[i] = std::signal(kEndingSignals[i], note_signal);
    if (earlier_handlers[i] == SIG_IGN) std::signal(kEndingSignals[i], SIG_IGN);  // as under nohup
  }
  thread_ = std::jthread(wake_the_loop, wake);
}

TerminationWatch::~TerminationWatch() {
  exit_handler = nullptr;
  for (size_t i = 0; i < kEndingSignals.size(); ++i) std::signal(kEndingSignals[i], earlier_handlers[i]);
  thread_.request_stop();
  sem_post(&wakeup);
}

bool TerminationWatch::is_signalled() { return caught_signal != 0; }

void TerminationWatch::die_if_signalled() {
  if (!is_signalled()) return;
  remove_unfinished_files();
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

}  // namespace pixelrace
