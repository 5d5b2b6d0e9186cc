#include "render/tasks/failing_case.hpp"

#include <fmt/format.h>

#include "render/tasks/checking.hpp"

namespace pixelrace {
namespace {

/// Gives the first of `shown` places, out of `all`, that have this one among them.
size_t first_shown(size_t place, size_t shown, size_t all) {
  return std::min(place / shown * shown, all - shown);
}

void add_writers(ResultGrid& results, const TaskProblem& problem, const emu::Witness& witness,
                 Progress& progress) {
  std::map<emu::Word, ResultCell*> by_end;
  for (ResultCell& cell : results.cells) by_end[cell.address + results.element_bytes] = &cell;
  emu::Stepper stepper(problem, witness.threads, progress);
  stepper.executor().on_fault = [](uint32_t /*thread*/) {};
  stepper.executor().on_write = [&](uint32_t thread, const emu::Access& access) {
    for (auto each = by_end.upper_bound(access.address);
         each != by_end.end() && each->second->address < access.address + access.bytes(); ++each) {
      ResultCell& cell = *each->second;
      if (const size_t launch = stepper.executor().launch_index();
          std::exchange(cell.launch, launch) != launch) {
        cell.writers.clear();
        cell.has_plain_store = false;
      }
      if (cell.writers.empty() || cell.writers.back() != thread) cell.writers.push_back(thread);
      cell.has_plain_store = cell.has_plain_store || access.instruction->op == emu::Op::kStore;
    }
  };
  for (const emu::Move& move : witness.moves) stepper.apply(move);
  stepper.finish();
  for (ResultCell& cell : results.cells) {
    std::ranges::sort(cell.writers);
    cell.writers.erase(std::unique(cell.writers.begin(), cell.writers.end()), cell.writers.end());
  }
}

}  // namespace

void ResultGrid::cut_around(size_t index, emu::Word start) {
  // More than this could not be counted by eye, or have their numbers read.
  constexpr size_t kLongestSide = 48, kListColumns = 8, kMostListed = 64;
  const size_t width = picture_width > 0 ? picture_width : count;
  const size_t across = std::min(width, picture_width > 0 ? kLongestSide : kMostListed),
               down = std::min(count / width, kLongestSide);
  const size_t left = first_shown(index % width, across, width),
               top = first_shown(index / width, down, count / width);
  columns = picture_width > 0 ? across : std::min(across, kListColumns);
  for (size_t at = 0; at < across * down; ++at) {
    const size_t element = (top + at / across) * width + left + at % across;
    cells.push_back({element, start + element * element_bytes});
  }
}

std::string ResultGrid::name_of(const ResultCell& cell) const {
  return picture_width > 0
             ? fmt::format("pixel ({}, {})", cell.index % picture_width, cell.index / picture_width)
             : fmt::format("{}[{}]", name, cell.index);
}

std::optional<FailingCase> failing_case_of(const TaskProblem& problem, const emu::Witness& witness,
                                           Progress& progress) {
  if (!problem.tabulate) return std::nullopt;
  emu::Stepper stepper(problem, witness.threads, progress);
  emu::ProblemExecutor& executor = stepper.executor();
  FailingCase found{.input = problem.input};
  executor.on_fault = [&](uint32_t thread) { found.faulted.emplace(thread, executor.launch_index()); };
  for (const emu::Move& move : witness.moves) stepper.apply(move);
  stepper.finish();
  if (!stepper.failure() && found.faulted.empty()) return std::nullopt;
  found.results = problem.tabulate(executor.device());
  found.is_cut_short = !executor.has_launch_ended();
  found.printed = executor.printed;
  for (const emu::Launch& launch : problem.device.launches())
    found.launches.push_back({nullptr, launch.grid, launch.block});
  // Which elements are shown is known only now, so a second run finds who wrote them.
  add_writers(found.results, problem, witness, progress);
  return found;
}

}  // namespace pixelrace
