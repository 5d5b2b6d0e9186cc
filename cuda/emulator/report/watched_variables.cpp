// Puts the values of the threads' own variables into a trace.
#include <algorithm>
#include <set>

#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/emulator/report/trace.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kMostVariables = 6;

std::string text_of(const Loaded& loaded, const DataType& type, const AddressSpace& memory) {
  if (extended(loaded.unwritten.bits, type.scalar) != 0) return "unwritten";
  if (type.kind == DataType::Kind::kBool) return (loaded.value & 1) != 0 ? "true" : "false";
  if (type.kind == DataType::Kind::kPointer && memory.segment(loaded.value).bytes > 0)
    return '&' + memory.name_of(loaded.value, type.target->is_scalar() ? type.target->scalar : kU8, true);
  return text_of_number(loaded.value, 0, type.scalar);
}

/// Gives the variables that have a value or will soon get one, as they are declared. Of too
/// many, it gives those on the threads' lines, and then those that were set last.
std::vector<uint32_t> variables_in_sight(Stepper& stepper) {
  ThreadExecutor& executor = stepper.executor();
  const Program& program = *executor.launch().program;
  std::set<uint32_t> calls{0};
  std::map<uint32_t, uint64_t> times;
  std::set<std::string_view> on_lines, names;
  for (const auto& [id, assignments] : executor.assignments) {
    const ThreadExecutor::Thread* thread = stepper.movable(id);
    for (const std::string_view word :
         source_words(program.source->quote(thread != nullptr ? executor.next_line(*thread) : 0)))
      on_lines.insert(word);
    for (uint32_t call = thread != nullptr ? executor.next_visible_instruction(*thread).call : 0; call != 0;
         call = program.calls[call].parent)
      calls.insert(call);
    for (const auto& [variable, assignment] : assignments)
      times[variable] = std::max(times[variable], assignment.time);
  }
  std::vector<uint32_t> chosen;
  for (uint32_t variable = 0; variable < program.watched.size(); ++variable) {
    if (calls.contains(program.watched[variable].call) || times.contains(variable))
      chosen.push_back(variable);
  }
  const auto name_of = [&](uint32_t variable) -> const std::string& {
    return program.watched[variable].declared.name;
  };
  std::ranges::stable_sort(chosen, std::greater(), [&](uint32_t variable) {
    return std::pair(on_lines.contains(name_of(variable)), times[variable]);
  });
  // Two loops may each have an `i`.
  std::erase_if(chosen, [&](uint32_t variable) { return !names.insert(name_of(variable)).second; });
  chosen.resize(std::min(chosen.size(), kMostVariables));
  std::ranges::sort(chosen);
  return chosen;
}

}  // namespace

void add_variables(Trace& trace, const Problem& watched, Progress& progress) {
  Stepper stepper(watched, trace.witness.threads, progress);
  for (const Move& move : trace.witness.moves) stepper.apply(move);
  if (stepper.moves() != trace.witness.moves ||
      !std::ranges::equal(trace_of(stepper).steps, trace.steps, {}, &Trace::Step::text, &Trace::Step::text))
    return;
  ThreadExecutor& executor = stepper.executor();
  for (const Trace::ThreadState& shown : trace.threads) {
    if (ThreadExecutor::Thread* thread = stepper.movable(shown.thread); thread != nullptr && thread->pc == 0)
      executor.prepare_step(*thread);
  }
  trace.knows_variables = true;
  trace.variables.clear();
  for (Trace::ThreadState& thread : trace.threads) thread.values.clear();
  for (const uint32_t variable : variables_in_sight(stepper)) {
    const Declaration& declared = executor.launch().program->watched[variable].declared;
    trace.variables.push_back(declared.name);
    for (Trace::ThreadState& thread : trace.threads) {
      const auto& own = executor.assignments[thread.thread];
      const auto found = own.find(variable);
      thread.values.push_back(
          found == own.end() ? "" : text_of(found->second.value, *declared.type, executor.global_memory()));
    }
  }
}

}  // namespace pixelrace::emu
