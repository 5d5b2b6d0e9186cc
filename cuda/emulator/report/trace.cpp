#include "cuda/emulator/report/trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace pixelrace::ptx {
namespace {

using Kind = Event::Kind;
using State = Execution::Thread::State;

constexpr size_t kMostCells = 12, kMostActors = 64, kMostBeatsTold = 14, kMostRolesTold = 4;
constexpr int kBeatsBeforeARace = 2;

std::string number(Word bits, Type type) {
  if (type.is_float())
    return type.bytes == 4 ? fmt::format("{}", as<float>(bits)) : fmt::format("{}", as<double>(bits));
  const Word value = extended(bits, type);
  if (type.is_signed()) return std::to_string(static_cast<int64_t>(value));
  return value >> 24 == 0 ? std::to_string(value) : fmt::format("{:#0{}x}", value, 2 + 2 * type.bytes);
}

/// By its buffer's type where that fits, since the compiler moves floats as plain bits.
void add_numbers(std::vector<std::string>& numbers, Word bits, Type access, const Element& element) {
  const Type type = element.type.bytes <= access.bytes ? element.type : access;
  for (int shift = 0; shift < access.bits(); shift += type.bits())
    numbers.push_back(number(bits >> shift, type));
}

std::string listed(const std::vector<std::string>& numbers) {
  return numbers.size() == 1 ? numbers[0] : fmt::format("({})", fmt::join(numbers, ", "));
}

std::string value_of(Word bits, Type access, const Element& element) {
  std::vector<std::string> numbers;
  add_numbers(numbers, bits, access, element);
  return listed(numbers);
}

/// `events` are one access, or the components of one vector.
std::string phrase(std::span<const Event> events) {
  const Event& first = events[0];
  std::vector<std::string> numbers;
  for (const Event& event : first.address != 0 ? events : events.first(0))
    add_numbers(numbers, event.value, event.type, event.element);
  const std::string value = listed(numbers), &place = events.size() == 1 ? first.place : first.element_name;
  switch (first.kind) {
    case Kind::kRead:
      return fmt::format("reads {} from {}", value, place);
    case Kind::kStaleRead:
      return fmt::format("reads a stale {} from {}", value, place);
    case Kind::kWrite:
      return fmt::format("writes {} to {}", value, place);
    case Kind::kHeldWrite:
      return fmt::format("sends {} to {}, where it has yet to land", value, place);
    case Kind::kLanding:
      return fmt::format("has its {} land in {}", value, place);
    case Kind::kAtomic: {
      const std::string before = value_of(first.before, first.type, first.element);
      return fmt::format("atomically finds {} in {} and {}", before, place,
                         before == value ? "leaves it" : "makes it " + value);
    }
    case Kind::kFence:
      return "passes a fence";
    default:
      return first.kind == Kind::kBarrier ? "reaches a barrier" : "reaches a __syncwarp";
  }
}

/// How many events from `first` on are a whole vector; else 1.
size_t vector_length(std::span<const Event> events) {
  const Event& first = events[0];
  const size_t count = first.element.components;
  if (events.size() < count || first.type.bytes != first.element.type.bytes) return 1;
  for (size_t i = 1; i < count; ++i) {
    const Event& next = events[i];
    if (next.kind != first.kind || next.thread != first.thread || next.element_name != first.element_name ||
        next.address != first.address + i * first.type.bytes)
      return 1;
  }
  return count;
}

std::vector<Story::Beat> beats_of(const Stepper& stepper) {
  std::vector<Story::Beat> beats;
  const std::span<const Event> events = stepper.events();
  for (size_t at = 0, count = 0; at < events.size(); at += count) {
    const Event& event = events[at];
    count = vector_length(events.subspan(at));
    beats.push_back({event.thread, event.line, phrase(events.subspan(at, count)), event.kind, event.is_input,
                     stepper.positions()[at + count - 1], event.element_name});
  }
  return beats;
}

Story::Actor actor_of(Stepper& stepper, uint32_t id) {
  Execution& execution = stepper.execution();
  const Problem& problem = stepper.problem();
  Story::Actor actor{id,
                     problem.role ? problem.role(stepper.is_over() ? 0 : execution.launch_index(), id) : ""};
  const Launch& launch = execution.launch();
  if (const uint32_t size = launch.block_threads();
      !problem.role && launch.block.place_of(id % size) != std::to_string(id))
    actor.role = fmt::format("blockIdx {}, threadIdx {}", launch.grid.place_of(id / size),
                             launch.block.place_of(id % size));
  const Execution::Thread* thread = execution.thread(id);
  const State state = thread == nullptr ? State::kDone : thread->state;
  constexpr std::array kWaits{"", "at a barrier", "waits for its warp", "spins", "done"};
  actor.waits_for = kWaits[static_cast<size_t>(state)];
  actor.can_step = stepper.movable(id) != nullptr;
  if (state != State::kDone) actor.line = execution.next_line(*thread);
  if (actor.can_step) actor.most_lag = execution.most_lag(*thread);
  actor.stores_next = actor.can_step && execution.stores_next(*thread);
  return actor;
}

std::vector<Story::Cell> cells_of(Stepper& stepper) {
  Execution& execution = stepper.execution();
  std::vector<Story::Cell> cells;
  const auto add = [&](const Reach& reach, Word address, Type type) {
    const Extent extent = reach.extent(address);
    const Element element = reach.element_at(address, type);
    const size_t offset = (address - extent.start) / element.bytes() * element.bytes();
    const std::string name = reach.name_of(address, type, true);
    if (cells.size() == kMostCells || offset + element.bytes() > extent.bytes ||
        std::ranges::count(cells, name, &Story::Cell::name) > 0)
      return;
    std::vector<std::string> numbers;
    for (size_t at = offset; at < offset + element.bytes(); at += element.type.bytes)
      numbers.push_back(number(read_bytes(extent.data + at, element.type.bytes), element.type));
    cells.push_back({name, listed(numbers)});
  };
  const Reach global{&execution.launch(), execution.regions()};
  for (const Word address : stepper.problem().watched) add(global, address, kU32);
  for (const Event& event : stepper.events()) {
    if (event.address == 0 || event.is_input) continue;
    const Execution::Thread* thread =
        event.launch == execution.launch_index() ? execution.thread(event.thread) : nullptr;
    if (event.address >= Word{1} << kFarShift) {
      add(global, event.address, event.type);
    } else if (thread != nullptr) {
      add(thread->reach, event.address, event.type);
    }
  }
  return cells;
}

bool is_of(const Race::Side& side, const Story::Beat& beat) {
  const bool reads = beat.kind == Kind::kRead || beat.kind == Kind::kStaleRead;
  return beat.thread == side.thread && beat.line == side.line && !beat.place.empty() &&
         beat.kind != Kind::kLanding && reads == (side.op == Op::kLoad);
}

/// From just before the first of its two accesses. What else the threads did is beside the point.
std::vector<Story::Beat> beats_of(const Race& race, const std::vector<Story::Beat>& all) {
  const auto is_there = [&](const Story::Beat& beat) { return beat.place == race.place; };
  std::vector<Story::Beat> beats;
  std::ranges::copy_if(all, std::back_inserter(beats), [&](const Story::Beat& beat) {
    // A wider access has the name of its first element.
    const auto stands_in_for = [&](const Race::Side& side) {
      return is_of(side, beat) && std::ranges::none_of(all, [&](const Story::Beat& other) {
               return is_of(side, other) && is_there(other);
             });
    };
    return beat.place.empty() || is_there(beat) || stands_in_for(race.first) || stands_in_for(race.second);
  });
  auto first = std::find_if(beats.rbegin(), beats.rend(),
                            [&](const Story::Beat& beat) { return is_of(race.first, beat); });
  for (int more = 0; more <= kBeatsBeforeARace && first != beats.rend() && !first->place.empty(); ++more)
    ++first;
  beats.erase(beats.begin(), first.base());
  // No barrier that is left held both threads, and to name it would suggest that it did.
  std::erase_if(beats, [](const Story::Beat& beat) { return beat.kind == Kind::kBarrier; });
  return beats;
}

}  // namespace

Story tell(Stepper& stepper) {
  Execution& execution = stepper.execution();
  Story story{.launch = execution.launch().program->name,
              .memory = cells_of(stepper),
              .beats = beats_of(stepper),
              .witness = {stepper.shown(), stepper.moves()},
              .is_over = stepper.is_over(),
              .failure = stepper.failure(),
              .printed = execution.printed};
  for (const uint32_t id : std::span(stepper.shown()).first(std::min(stepper.shown().size(), kMostActors)))
    story.actors.push_back(actor_of(stepper, id));
  const Reach reach{&execution.launch(), execution.regions()};
  for (const Write& write : execution.memory().held()) {
    const Type type = write.access.instruction->type;
    const Word address = write.access.address;
    story.held.push_back(
        {write.stamp.thread,
         write.number,
         {reach.name_of(address, type), value_of(write.value, type, reach.element_at(address, type))}});
  }
  return story;
}

std::string Story::told() const {
  std::vector<std::string> sentences;
  for (const Actor& actor : std::span(actors).first(std::min(actors.size(), kMostRolesTold))) {
    if (!actor.role.empty()) sentences.push_back(fmt::format("Thread {} has {}.", actor.thread, actor.role));
  }
  const std::vector<Beat> telling = failure && failure->race ? beats_of(*failure->race, beats) : beats;
  // A spin says the same thing many times.
  std::vector<const Beat*> kept;
  std::set<std::tuple<uint32_t, int, std::string>> said;
  for (const Beat& beat : telling) {
    if (!beat.is_input && said.emplace(beat.thread, beat.line, beat.text).second) kept.push_back(&beat);
  }
  if (kept.size() > kMostBeatsTold) {
    sentences.emplace_back("After some steps:");
    kept.erase(kept.begin(), kept.end() - kMostBeatsTold);
  }
  for (auto first = kept.begin(); first != kept.end();) {
    const uint32_t thread = (*first)->thread;
    std::vector<std::string> deeds;
    for (; first != kept.end() && (*first)->thread == thread; ++first)
      deeds.push_back((*first)->kind == Kind::kLanding
                          ? (*first)->text
                          : fmt::format("{} (line {})", (*first)->text, (*first)->line));
    sentences.push_back(fmt::format("Thread {} {}.", thread, fmt::join(deeds, ", then ")));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace pixelrace::ptx
