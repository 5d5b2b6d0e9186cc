// Pages that the device may be using are protected, and Pixelrace judges each access that faults on one.
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <csignal>

#include "cuda/os/preload/preload.hpp"

namespace pixelrace::preload {
namespace {

constexpr uint64_t kPageBytes = 4096;
constexpr int kFlags = SA_SIGINFO | SA_RESTART | SA_NODEFER;

#ifdef __x86_64__
constexpr greg_t kWriteBit = 2, kTrapFlag = 0x100;
bool is_a_write(const mcontext_t& machine) { return (machine.gregs[REG_ERR] & kWriteBit) != 0; }
uint64_t instruction_of(const mcontext_t& machine) { return machine.gregs[REG_RIP]; }
void set_stepping(mcontext_t& machine, bool steps) {
  machine.gregs[REG_EFL] = (machine.gregs[REG_EFL] & ~kTrapFlag) | (steps ? kTrapFlag : 0);
}
#else  // `pixelrace run` refuses to start here
bool is_a_write(const mcontext_t& /*machine*/) { return false; }
uint64_t instruction_of(const mcontext_t& /*machine*/) { return 0; }
void set_stepping(mcontext_t& /*machine*/, bool /*steps*/) {}
#endif

struct sigaction programs_for_faults, programs_for_traps;
constexpr std::array kOtherCrashes{SIGABRT, SIGFPE, SIGBUS, SIGILL};

/// These pages are open for one instruction, which may touch several.
struct OpenPage {
  uint64_t address;
  Protection protection;
};
thread_local std::array<OpenPage, 16> open_pages;
thread_local size_t open_count = 0;

Stack stack_at(const mcontext_t& machine) {
  // The stack begins with the handler. The others are return addresses, so the instruction's is moved on too.
  const Stack whole = present_stack();
  Stack stack{instruction_of(machine) + 1};
  if (const auto* found = std::ranges::find(whole, instruction_of(machine)); found != whole.end())
    std::copy(found + 1, whole.end(), stack.begin() + 1);
  return stack;
}

[[noreturn]] void crash(int number, const mcontext_t& machine) {
  if (!is_forked()) ask(kCrash, {static_cast<uint64_t>(number)}, stack_at(machine));
  std::signal(number, SIG_DFL);
  while (true) std::raise(number);
}

void pass_on(const struct sigaction& programs, int number, siginfo_t* info, void* context) {
  if ((programs.sa_flags & SA_SIGINFO) != 0) return programs.sa_sigaction(number, info, context);
  if (programs.sa_handler != SIG_DFL && programs.sa_handler != SIG_IGN) return programs.sa_handler(number);
  crash(number, static_cast<ucontext_t*>(context)->uc_mcontext);
}

void on_fault(int number, siginfo_t* info, void* context) {
  mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
  const auto address = reinterpret_cast<uint64_t>(info->si_addr), page = address / kPageBytes * kPageBytes;
  if (is_forked() || info->si_code <= 0) return pass_on(programs_for_faults, number, info, context);

  const Answer answer = ask(kFault,
                            {address, is_a_write(machine) ? 1U : 0U,
                             info->si_code == SI_KERNEL ? reinterpret_cast<uint64_t>(&machine) : 0},
                            stack_at(machine));
  const auto after = static_cast<AfterFault>(answer[0]);
  if (after == AfterFault::kCrash) return pass_on(programs_for_faults, number, info, context);
  if (after != AfterFault::kStep) return;
  if (open_count < open_pages.size()) open_pages[open_count++] = {page, static_cast<Protection>(answer[1])};
  protect(page, kPageBytes, Protection::kOpen);
  set_stepping(machine, true);
}

void on_trap(int number, siginfo_t* info, void* context) {
  if (open_count == 0) return pass_on(programs_for_traps, number, info, context);
  for (; open_count > 0; --open_count)
    protect(open_pages[open_count - 1].address, kPageBytes, open_pages[open_count - 1].protection);
  set_stepping(static_cast<ucontext_t*>(context)->uc_mcontext, false);
}

void take_signal(int number, void (*handler)(int, siginfo_t*, void*), struct sigaction& programs) {
  struct sigaction own {
  }, earlier{};
  own.sa_sigaction = handler;
  own.sa_flags = kFlags;
  sigaction(number, &own, &earlier);
  if (earlier.sa_sigaction != handler) programs = earlier;
}

}  // namespace

void catch_crashes() {
  struct sigaction own {
  }, earlier{};
  own.sa_sigaction = [](int number, siginfo_t* /*info*/, void* context) {
    crash(number, static_cast<ucontext_t*>(context)->uc_mcontext);
  };
  own.sa_flags = kFlags;
  for (const int number : kOtherCrashes) {
    if (sigaction(number, nullptr, &earlier) == 0 && earlier.sa_handler == SIG_DFL)
      sigaction(number, &own, nullptr);
  }
}

void catch_faults() {
  take_signal(SIGSEGV, on_fault, programs_for_faults);
  take_signal(SIGTRAP, on_trap, programs_for_traps);
}

}  // namespace pixelrace::preload
