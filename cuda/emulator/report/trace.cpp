#include "cuda/emulator/report/trace.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cuda/emulator/ptx/narrow_float.hpp"

namespace pixelrace::emu {
namespace {

using Kind = Event::Kind;
using State = ThreadExecutor::Thread::State;

constexpr size_t kMostCells = 12, kMostThreadsShown = 64, kMostStepsTold = 14, kMostRolesTold = 4;
constexpr int kStepsBeforeARace = 2;

/// Numbers are read as the buffer's type where that fits, since the compiler moves floats as plain bits.
void add_numbers(std::vector<std::string>& numbers, Word bits, Word unwritten, Type access,
                 const Element& element) {
  const Type type = element.type.bytes <= access.bytes ? element.type : access;
  for (int shift = 0; shift < access.bits(); shift += type.bits())
    numbers.push_back(text_of_number(bits >> shift, unwritten >> shift, type));
}

std::string listed(const std::vector<std::string>& numbers) {
  return numbers.size() == 1 ? numbers[0] : fmt::format("({})", fmt::join(numbers, ", "));
}

std::string value_of(Word bits, Word unwritten, Type access, const Element& element) {
  std::vector<std::string> numbers;
  add_numbers(numbers, bits, unwritten, access, element);
  return listed(numbers);
}

/// `events` are one access, or the components of one vector.
std::string value_of(std::span<const Event> events) {
  std::vector<std::string> numbers;
  for (const Event& event : events[0].address != 0 ? events : events.first(0))
    add_numbers(numbers, event.value, event.unwritten, event.type, event.element);
  return listed(numbers);
}

std::string phrase(std::span<const Event> events) {
  const Event& first = events[0];
  const std::string value = value_of(events), &place = events.size() == 1 ? first.place : first.element_name;
  switch (first.kind) {
    case Kind::kRead:
      return fmt::format("reads {} from {}", value, place);
    case Kind::kStaleRead:
      return fmt::format("reads a stale {} from {}", value.starts_with("an ") ? value.substr(3) : value,
                         place);
    case Kind::kWrite:
      return fmt::format("writes {} to {}", value, place);
    case Kind::kHeldWrite:
      return fmt::format("sends {} to {}, where it has yet to land", value, place);
    case Kind::kLanding:
      return fmt::format("has its {} land in {}", value, place);
    case Kind::kAtomic: {
      const std::string before = value_of(first.before, first.unwritten_before, first.type, first.element);
      return fmt::format("atomically finds {} in {} and {}", before, place,
                         before == value ? "leaves it" : "makes it " + value);
    }
    case Kind::kFence:
      return "passes a fence";
    default:
      return first.kind == Kind::kBarrier ? "reaches a barrier" : "reaches a __syncwarp";
  }
}

/// Gives the first events in the order of their addresses if they are one whole vector, and otherwise just
/// one.
std::vector<Event> first_access(std::span<const Event> events) {
  const Event& first = events[0];
  const size_t count = first.element.components;
  if (events.size() < count || first.type.bytes != first.element.type.bytes) return {first};
  std::vector<Event> parts(events.begin(), events.begin() + static_cast<std::ptrdiff_t>(count));
  std::ranges::stable_sort(parts, {}, &Event::address);
  for (size_t i = 0; i < count; ++i) {
    const Event& part = parts[i];
    if (part.kind != first.kind || part.thread != first.thread || part.element_name != first.element_name ||
        part.address != parts[0].address + i * first.type.bytes)
      return {first};
  }
  return parts;
}

/// Finds the writes that are replaced by a thread which had read the element before they were made.
void mark_lost_updates(std::vector<Trace::Step>& steps) {
  std::map<uint32_t, std::map<std::string, size_t>> reads;
  std::map<std::pair<std::string, std::optional<uint32_t>>, size_t> writes;
  for (size_t at = 0; at < steps.size(); ++at) {
    Trace::Step& step = steps[at];
    std::map<std::string, size_t>& own = reads[step.thread];
    if (step.kind == Kind::kBarrier || step.kind == Kind::kWarpSync) own.clear();
    if (step.reads()) own[step.place] = at;
    if (!step.changes_memory()) continue;
    const auto read = own.extract(step.place);
    const size_t last = std::exchange(writes[{step.place, step.block}], at);
    if (!read || last < read.mapped() || step.kind == Kind::kAtomic || steps[last].thread == step.thread)
      continue;
    step.overwrites = last;
    steps[last].is_overwritten = true;
  }
}

/// Stands in for the variables: each thread holds what it last read from each buffer.
void add_values_read(Trace& trace) {
  for (const Trace::Step& step : trace.steps) {
    const auto thread = std::ranges::find(trace.threads, step.thread, &Trace::ThreadState::thread);
    if (!step.reads() || thread == trace.threads.end()) continue;
    const std::string buffer = step.place.substr(0, step.place.find('['));
    const size_t column = std::ranges::find(trace.variables, buffer) - trace.variables.begin();
    if (column == trace.variables.size()) trace.variables.push_back(buffer);
    for (Trace::ThreadState& each : trace.threads) each.values.resize(trace.variables.size());
    thread->values[column] = step.value;
  }
}

std::vector<Trace::Step> steps_of(const Stepper& stepper) {
  std::vector<Trace::Step> steps;
  const std::span<const Event> events = stepper.events();
  for (size_t at = 0, count = 0; at < events.size(); at += count) {
    const Event& event = events[at];
    const std::vector<Event> access = first_access(events.subspan(at));
    count = access.size();
    const bool is_shared = event.address != 0 && !is_far(event.address);
    const uint32_t block = event.thread / stepper.problem().device.launches()[event.launch].block_threads();
    steps.push_back({event.thread, event.line, phrase(access), event.kind, event.is_input,
                     stepper.positions()[at + count - 1], event.element_name, value_of(access),
                     is_shared ? std::optional(block) : std::nullopt});
  }
  mark_lost_updates(steps);
  return steps;
}

Trace::ThreadState state_of(Stepper& stepper, uint32_t id) {
  ThreadExecutor& executor = stepper.executor();
  const Problem& problem = stepper.problem();
  Trace::ThreadState shown_thread{id, problem.role ? problem.role(id) : ""};
  const Launch& launch = executor.launch();
  if (const uint32_t size = launch.block_threads();
      !problem.role && launch.block.place_of(id % size) != std::to_string(id))
    shown_thread.role = fmt::format("blockIdx {}, threadIdx {}", launch.grid.place_of(id / size),
                                    launch.block.place_of(id % size));
  const ThreadExecutor::Thread* thread = executor.thread(id);
  const State state = thread == nullptr ? State::kDone : thread->state;
  constexpr std::array kWaits{"", "at a barrier", "waits for its warp", "spins", "done"};
  shown_thread.waits_for = kWaits[static_cast<size_t>(state)];
  shown_thread.can_step = stepper.movable(id) != nullptr;
  if (state != State::kDone) shown_thread.line = executor.next_line(*thread);
  if (shown_thread.can_step) shown_thread.max_staleness = executor.max_staleness(*thread);
  shown_thread.stores_next = shown_thread.can_step && executor.stores_next(*thread);
  return shown_thread;
}

std::vector<Trace::Cell> cells_of(Stepper& stepper) {
  ThreadExecutor& executor = stepper.executor();
  std::vector<Trace::Cell> cells;
  // Shared memory needs a thread of its block.
  const auto add = [&](const ThreadExecutor::Thread* thread, Word address, Type type, bool is_current) {
    if (!is_far(address) && thread == nullptr) return;
    const AddressSpace memory = is_far(address) ? executor.global_memory() : thread->memory;
    const ThreadExecutor::Block* block = is_far(address) ? nullptr : thread->block;
    const Segment segment = memory.segment(address);
    const Element element = memory.element_at(address, type);
    const size_t offset = (address - segment.start) / element.bytes() * element.bytes();
    const std::string name = memory.name_of(address, type, true);
    const auto owner = block != nullptr ? std::optional(thread->clocks.now.block) : std::nullopt;
    const auto is_it = [&](const Trace::Cell& cell) { return cell.name == name && cell.block == owner; };
    if (const auto known = std::ranges::find_if(cells, is_it); known != cells.end()) {
      known->is_current = known->is_current || is_current;
      return;
    }
    if ((cells.size() >= kMostCells && !is_current) || offset + element.bytes() > segment.bytes) return;
    std::vector<std::string> numbers;
    for (size_t at = offset; at < offset + element.bytes(); at += element.type.bytes) {
      const bool is_unwritten =
          block != nullptr ? block->shared_shadow.read(segment.data + at - block->shared.data(), 1).bits != 0
                           : memory.global[segment.region].is_unwritten(at, element.type.bytes);
      numbers.push_back(
          is_unwritten ? "unwritten"
                       : text_of_number(read_bytes(segment.data + at, element.type.bytes), 0, element.type));
    }
    const uint8_t* bytes = segment.data + offset;
    cells.push_back({name, listed(numbers), is_current,
                     std::vector(bytes, bytes + (element.type == kU8 ? element.components : 0)), owner});
  };
  for (const Word address : stepper.problem().watched) add(nullptr, address, kU32, false);
  for (const Event& event : stepper.events()) {
    if (event.address == 0 || event.is_input) continue;
    add(event.launch == executor.launch_index() ? executor.thread(event.thread) : nullptr, event.address,
        event.type, &event == &stepper.events().back());
  }
  for (const uint32_t id : std::span(stepper.shown()).first(std::min(stepper.shown().size(), kMostCells))) {
    const ThreadExecutor::Thread* thread = stepper.movable(id);
    if (const Word address = thread != nullptr ? executor.next_address(*thread) : 0)
      add(thread, address, executor.next_visible_instruction(*thread).type, true);
  }
  return cells;
}

bool is_of(const Race::Side& side, const Trace::Step& step) {
  return step.thread == side.thread && step.line == side.line && !step.place.empty() &&
         step.kind != Kind::kLanding && step.reads() == (side.op == Op::kLoad);
}

/// Gives the steps that matter to a race, from just before the first of its two accesses.
std::vector<Trace::Step> steps_of(const Race& race, const std::vector<Trace::Step>& all) {
  const auto is_there = [&](const Trace::Step& step) { return step.place == race.element; };
  std::vector<Trace::Step> steps;
  std::ranges::copy_if(all, std::back_inserter(steps), [&](const Trace::Step& step) {
    // A wider access has the name of its first element.
    const auto stands_in_for = [&](const Race::Side& side) {
      return is_of(side, step) && std::ranges::none_of(all, [&](const Trace::Step& other) {
               return is_of(side, other) && is_there(other);
             });
    };
    return step.place.empty() || is_there(step) || stands_in_for(race.first) || stands_in_for(race.second);
  });
  auto first = std::find_if(steps.rbegin(), steps.rend(),
                            [&](const Trace::Step& step) { return is_of(race.first, step); });
  for (int more = 0; more <= kStepsBeforeARace && first != steps.rend() && !first->place.empty(); ++more)
    ++first;
  steps.erase(steps.begin(), first.base());
  // No barrier that is left held both threads, and to name it would suggest that it did.
  std::erase_if(steps, [](const Trace::Step& step) { return step.kind == Kind::kBarrier; });
  return steps;
}

}  // namespace

std::string text_of_number(Word bits, Word unwritten, Type type) {
  if (extended(unwritten, type) != 0) return "an unwritten value";
  if (type.is_float())
    return type.bytes <= 4 ? fmt::format("{}", static_cast<float>(real_in(bits, type)))
                           : fmt::format("{}", as<double>(bits));
  const Word value = extended(bits, type);
  if (type.is_signed()) return std::to_string(static_cast<int64_t>(value));
  return value >> 24 == 0 ? std::to_string(value) : fmt::format("{:#0{}x}", value, 2 + 2 * type.bytes);
}

Trace trace_of(Stepper& stepper) {
  ThreadExecutor& executor = stepper.executor();
  Trace trace{.launch = executor.launch().program->name,
              .source = executor.launch().program->source,
              .memory = cells_of(stepper),
              .steps = steps_of(stepper),
              .witness = {stepper.shown(), stepper.moves()},
              .is_over = stepper.is_over(),
              .failure = stepper.failure(),
              .printed = executor.printed};
  for (const uint32_t id :
       std::span(stepper.shown()).first(std::min(stepper.shown().size(), kMostThreadsShown)))
    trace.threads.push_back(state_of(stepper, id));
  add_values_read(trace);
  trace.has_hidden_threads = trace.threads.size() < executor.launch().threads();
  const AddressSpace memory = executor.global_memory();
  for (const Write& write : executor.memory().held()) {
    const Type type = write.access.instruction->type;
    const Word address = write.access.address;
    trace.held.push_back({write.epoch.thread,
                          write.number,
                          {memory.name_of(address, type), value_of(write.value, write.unwritten.bits, type,
                                                                   memory.element_at(address, type))}});
  }
  return trace;
}

std::string Trace::account() const {
  std::vector<std::string> sentences;
  for (const ThreadState& shown_thread : std::span(threads).first(std::min(threads.size(), kMostRolesTold))) {
    if (!shown_thread.role.empty())
      sentences.push_back(fmt::format("Thread {} has {}.", shown_thread.thread, shown_thread.role));
  }
  const std::vector<Step> telling = failure && failure->race ? steps_of(*failure->race, steps) : steps;
  // A spinning thread repeats one step many times.
  std::vector<const Step*> kept;
  std::set<std::tuple<uint32_t, int, std::string>> said;
  for (const Step& step : telling) {
    if (!step.is_input && said.emplace(step.thread, step.line, step.text).second) kept.push_back(&step);
  }
  if (kept.size() > kMostStepsTold) {
    sentences.emplace_back("After some steps:");
    kept.erase(kept.begin(), kept.end() - kMostStepsTold);
  }
  for (auto first = kept.begin(); first != kept.end();) {
    const uint32_t thread = (*first)->thread;
    std::vector<std::string> trace;
    for (; first != kept.end() && (*first)->thread == thread; ++first)
      trace.push_back((*first)->kind == Kind::kLanding
                          ? (*first)->text
                          : fmt::format("{} ({})", (*first)->text, source->name_of((*first)->line)));
    sentences.push_back(fmt::format("Thread {} {}.", thread, fmt::join(trace, ", then ")));
  }
  return fmt::format("{}", fmt::join(sentences, " "));
}

}  // namespace pixelrace::emu
