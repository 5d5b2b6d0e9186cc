// How a ThreadExecutor follows unwritten values through registers, until one is used.
#include "cuda/emulator/explore/thread_executor.hpp"

namespace pixelrace::emu {

void ThreadExecutor::set_unwritten(Thread& thread, Slot slot, Unwritten missing) {
  if (thread.unwritten.empty()) thread.unwritten.resize(launch().program->registers);
  thread.unwritten_count += (missing.bits != 0 ? 1 : 0) - (thread.unwritten[slot].bits != 0 ? 1 : 0);
  thread.unwritten[slot] = missing;
  // Arithmetic is faster without the list.
  if (thread.unwritten_count == 0) thread.unwritten.clear();
}

Unwritten ThreadExecutor::spread(const Thread& thread, const Instruction& in, const Loaded& first) const {
  const Unwritten a = first.unwritten, b = unwritten(thread, in.b), c = unwritten(thread, in.c);
  if ((a.bits | b.bits | c.bits) == 0) return {};
  // CUB takes a thread's own input from a sum that includes it, which leaves the sum of the inputs before.
  if (in.is_in_library && a.bits != 0 && b.bits != 0 && a.origin == b.origin &&
      in.operation.spread == Spread::kSum && in.operation.one(1, 1, 0) == 0)
    return {};
  const std::array values{first.value, value(thread, in.b), value(thread, in.c)};
  const auto passes = [&](Word in_a, Word in_b, Word in_c) {
    return in.operation.unwritten_bits(values, {in_a, in_b, in_c});
  };
  // The origin is that of an operand whose bits get through.
  return {passes(a.bits, b.bits, c.bits), a.bits != 0 && passes(a.bits, 0, 0) != 0   ? a.origin
                                          : b.bits != 0 && passes(0, b.bits, 0) != 0 ? b.origin
                                          : c.bits != 0                              ? c.origin
                                                                                     : a.origin};
}

void ThreadExecutor::declare(Thread& thread, const Instruction& in) {
  if (in.a == kZeroSlot)
    return set_register(thread, in.d, ~Word{0} / UINT8_MAX * rules_.garbage,
                        {~Word{0}, origins_.add({&launch(), &in, thread.id()}, value(thread, in.b))});
  const Word address = value(thread, in.a);
  const Segment segment = thread.memory.segment(address);
  // A recursion that goes too deep faults at its next access.
  if (segment.space != Space::kLocal || address - segment.start > segment.bytes ||
      in.offset > segment.bytes - (address - segment.start))
    return;
  uint8_t* bytes = segment.data + (address - segment.start);
  std::fill_n(bytes, in.offset, rules_.garbage);
  thread.block->local_shadow.mark_never_written(bytes - thread.block->local.data(), in.offset);
  charge(thread, in.offset / sizeof(Word) / sizeof(Word));
}

Unwritten ThreadExecutor::spread_across(const Thread* lanes, const WarpOperands& operands,
                                        LaneMask participants, int lane) {
  const LaneOperands& own = operands[lane];
  const Instruction& in = *own.instruction;
  if (in.primitive == WarpPrimitive::kSync) return {};
  if (in.primitive <= WarpPrimitive::kIndex) {
    for (const Slot slot : {in.b, in.c}) {
      if (const Unwritten choice = unwritten(lanes[lane], slot); static_cast<uint32_t>(choice.bits) != 0)
        return {~Word{0}, choice.origin};
    }
    if ((participants >> own.source & 1) != 0)
      return unwritten(lanes[own.source], operands[own.source].instruction->a);
    return {~Word{0}, origins_.add({&launch(), &in, lanes[lane].id()}, own.source)};
  }
  const bool is_a_vote = in.primitive <= WarpPrimitive::kBallot;
  Unwritten found;
  bool is_settled = false;
  for_each_lane(participants, [&](int other) {
    const Unwritten given = unwritten(lanes[other], operands[other].instruction->a);
    if ((is_a_vote ? given.bits & 1 : extended(given.bits, in.type)) != 0) {
      found = {found.bits | (in.primitive == WarpPrimitive::kBallot ? Word{1} << other : ~Word{0}),
               given.origin};
    } else {
      // One true vote settles "any", and one false vote "all".
      is_settled = is_settled ||
                   in.primitive == ((operands[other].a & 1) != 0 ? WarpPrimitive::kAny : WarpPrimitive::kAll);
    }
  });
  return is_settled ? Unwritten() : found;
}

Unwritten ThreadExecutor::traced(const Thread& thread, const Access& access, Unwritten found) {
  if (found.bits == 0 || found.origin != 0) return found;
  // In a wide read, a value that was never written is to blame before any padding.
  int blamed = std::countr_zero(found.bits) / 8;
  for (int byte = blamed; byte < access.instruction->type.bytes; ++byte) {
    if ((found.bits >> 8 * byte & thread.memory.value_bits(access.address + byte)) == 0) continue;
    blamed = byte;
    break;
  }
  return {found.bits, origins_.add({&launch(), access.instruction, thread.id()}, access.address + blamed)};
}

void ThreadExecutor::print_for(Thread& thread, const Instruction& in) {
  const Word values = value(thread, in.b);

  start_of_print_ = printed.size();
  const Printed done =
      print(thread.memory, in, value(thread, in.a), values, printed, rules_.most_printed_bytes);
  set_register(thread, in.d, done.count);
  const Segment segment = thread.memory.segment(values);
  if (done.count == 0 || segment.space != Space::kLocal || done.end - segment.start > segment.bytes) return;
  const size_t start = segment.data - thread.block->local.data();
  for (Word at = values - segment.start; at < done.end - segment.start; ++at) {
    const Unwritten used = thread.block->local_shadow.read(start + at, 1);
    if (used.origin == 0 || !launch().program->is_as_written) continue;

    use(thread, UnwrittenValues::Use::kPrint, used);
    return;
  }
}

}  // namespace pixelrace::emu
