#include "app/kernel/passing.hpp"

#include <fmt/format.h>

namespace pixelrace {

std::string missed_goal(const Level& level, const emu::Cost& cost, const emu::Cost& solution) {
  for (const auto& [facts, factor] : level.goals) {
    const auto most = static_cast<uint64_t>(factor * static_cast<double>(solution.*facts->count));
    if (cost.*facts->count <= most) continue;
    return fmt::format("The result is right, but it takes {} {}, and this level allows {}.",
                       fmt::group_digits(cost.*facts->count), facts->label, fmt::group_digits(most));
  }
  return "";
}

bool meets_target(const Level& level, const emu::Trace& trace) {
  const auto holds = [&](const auto& wanted) {
    return std::ranges::any_of(trace.memory, [&](const emu::Trace::Cell& cell) {
      return cell.name == wanted.first && cell.value == wanted.second;
    });
  };
  return trace.failure && std::ranges::all_of(level.target, holds);
}

}  // namespace pixelrace
