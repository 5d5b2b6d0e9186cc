#include "cuda/emulator/device/finding.hpp"

#include <fmt/format.h>

#include <cctype>

namespace pixelrace::emu {
namespace {

const char* verb_of(const Race::Side& side) {
  return side.op == Op::kLoad ? "reads" : side.op == Op::kStore ? "writes" : "does an atomic on";
}

const char* cure_for(const Race& race) {
  const auto either = [&](Order order) { return race.first.order == order || race.second.order == order; };
  if (race.is_out_of_scope) return "An atomic of block scope is not atomic for another block.";
  if (either(Order::kVolatile)) return "volatile makes an access fresh, but does not order it.";
  if (either(Order::kAtomic)) return "An atomic is safe beside other atomics alone.";
  return race.space == Space::kShared
             ? "A __syncthreads() between them would, and so would atomics in place of both."
             : "Within a block a __syncthreads() would. Across blocks it takes atomics, a lock with fences, "
               "or a second launch.";
}

}  // namespace

std::string sentence(std::string words) {
  if (words.empty()) return words;
  words[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(words[0])));
  return words.ends_with('.') ? words : words + '.';
}

Failure failure_from(const KernelError& error, const ThreadExecutor& executor) {
  return {error.verdict, sentence(error.what()), error.remarks[0].line, executor.blamed_threads};
}

std::string text_of(const Race& race) {
  return fmt::format(
      "Thread {} {} {} on line {}, and thread {} {} it on line {}, in {} memory. Nothing orders the two.",
      race.first.thread, verb_of(race.first), race.place, race.first.line, race.second.thread,
      verb_of(race.second), race.second.line, race.space == Space::kShared ? "shared" : "global");
}

Failure failure_from(const Race& race) {
  return {Verdict::kRace,
          fmt::format("{} {}", text_of(race), cure_for(race)),
          race.second.line,
          {race.first.thread, race.second.thread},
          race};
}

std::optional<Failure> judge(const Problem& problem, const ThreadExecutor& executor) {
  if (!problem.judge)
    return executor.races.empty() ? std::nullopt : std::optional(failure_from(executor.races[0]));
  std::optional<Mistake> mistake = problem.judge(executor.arrays());
  if (!mistake) return std::nullopt;
  return Failure{Verdict::kWrong, std::move(mistake->text), 0, std::move(mistake->threads)};
}

}  // namespace pixelrace::emu
