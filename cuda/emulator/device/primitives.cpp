#include "cuda/emulator/device/primitives.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

namespace pixelrace::emu {
namespace {

void shuffle(WarpOperands& operands, LaneMask participants, int lane) {
  LaneOperands& own = operands[lane];
  const int source = source_of_shuffle(own.instruction->primitive, lane, own.b, own.c);
  own.e = source >= 0 ? 1 : 0;
  own.source = source >= 0 ? source : lane;
  own.d = (participants >> own.source & 1) != 0 ? operands[own.source].a : 0;
}

template <class Test>
LaneMask lanes_where(LaneMask lanes, const Test& test) {
  LaneMask found = 0;
  for_each_lane(lanes, [&](int lane) { found |= test(lane) ? 1U << lane : 0; });
  return found;
}

/// Takes the values of a `printf` one by one, each aligned to its size.
struct Values {
  const AddressSpace& memory;
  Instruction load;
  Word next;
  Word taken = 0;

  Word take(Type type) {
    load.type = type;
    load.alignment = type.bytes;
    next = rounded_up(next, type.bytes);
    const Segment segment = memory.segment(next);
    if (segment.start == 0 || !segment.allows(load, next))
      throw KernelError(Verdict::kFault, load.line, "printf has fewer values than its format asks for");
    ++taken;
    return extended(
        read_bytes(segment.data + (std::exchange(next, next + type.bytes) - segment.start), type.bytes),
        type);
  }
};

/// `format` is just past a '%', and moves past the conversion.
std::string converted(std::string_view& format, Values& values) {
  constexpr int kWidest = 200;
  const auto take_while = [&](const char* letters) {
    const std::string_view run = format.substr(0, format.find_first_not_of(letters));
    format.remove_prefix(run.size());
    return run;
  };
  const auto take_count = [&] {
    if (!take_while("*").empty()) return std::clamp(as<int>(values.take(kS32)), -kWidest, kWidest);
    return std::min(std::atoi(std::string(take_while("0123456789").substr(0, 6)).c_str()), kWidest);
  };
  const std::string flags(take_while("-+ #0").substr(0, 5));
  const int width = take_count(), precision = take_while(".").empty() ? -1 : take_count();
  const std::string_view size = take_while("hlzjtL");
  if (format.empty()) return "%";
  const char kind = format[0];
  format.remove_prefix(1);

  const auto write = [&](const char* length, auto value) {
    const std::string pattern = fmt::format("%{}*.*{}{}", flags, length, kind);
    std::string text(std::max(std::snprintf(nullptr, 0, pattern.c_str(), width, precision, value), 0), ' ');
    std::snprintf(text.data(), text.size() + 1, pattern.c_str(), width, precision, value);
    return text;
  };
  const auto is_one_of = [kind](std::string_view kinds) { return kinds.find(kind) != kinds.npos; };
  if (is_one_of("diuoxX")) {
    const auto sign = is_one_of("di") ? Type::Kind::kSigned : Type::Kind::kUnsigned;
    const Word value = values.take({sign, static_cast<uint8_t>(size.empty() || size[0] == 'h' ? 4 : 8)});
    return write("ll", size.starts_with('h') ? extended(value, {sign, 2}) : value);
  }
  if (is_one_of("fFeEgGaA")) return write("", as<double>(values.take(kF64)));
  if (kind == 'c') return write("", as<int>(values.take(kS32)));
  if (kind == 'p') return write("", std::bit_cast<void*>(values.take(kU64)));
  if (kind == 's')
    return write("", std::string(values.memory.text_at(values.take(kU64)).value_or("(null)")).c_str());
  return {kind};
}

const char* name_of_wait(const Instruction& in) {
  return in.op == Op::kBarrier ? "barrier" : "warp primitive";
}

/// Gives the lines of the inlined calls that lead to the instruction, the kernel's own first, and then its
/// line.
std::vector<int> way_to(const Program& program, const Instruction& in) {
  std::vector lines{in.line};
  for (uint32_t call = in.call; call != 0; call = program.calls[call].parent)
    lines.push_back(program.calls[call].line);
  std::ranges::reverse(lines);
  return lines;
}

}  // namespace

LaneMask participants_of(int lane, const WarpOperands& operands, LaneMask waiting, LaneMask alive) {
  const LaneOperands& own = operands[lane];
  const LaneMask wanted = own.members & alive;
  const LaneMask agreeing = lanes_where(wanted & waiting, [&](int other) {
    return operands[other].members == own.members &&
           operands[other].instruction->primitive == own.instruction->primitive &&
           operands[other].instruction->operation.one == own.instruction->operation.one;
  });
  return agreeing == wanted ? wanted : 0;
}

void run_warp_primitive(WarpOperands& operands, LaneMask participants) {
  const int first = std::countr_zero(participants);
  const Instruction& in = *operands[first].instruction;
  const LaneMask votes = lanes_where(participants, [&](int lane) { return (operands[lane].a & 1) != 0; });
  Word total = operands[first].a;
  if (in.primitive == WarpPrimitive::kReduce)
    for_each_lane(participants & (participants - 1),
                  [&](int lane) { total = in.operation.one(total, operands[lane].a, 0); });
  for_each_lane(participants, [&](int lane) {
    LaneOperands& own = operands[lane];
    const auto matching = [&] {
      return lanes_where(participants,
                         [&](int other) { return extended(operands[other].a ^ own.a, in.type) == 0; });
    };
    switch (in.primitive) {
      case WarpPrimitive::kSync:
        break;
      case WarpPrimitive::kAll:
      case WarpPrimitive::kAny:
      case WarpPrimitive::kUniform:
      case WarpPrimitive::kBallot:
        own.d = result_of_vote(in.primitive, votes, participants);
        break;
      case WarpPrimitive::kMatchAny:
        own.d = matching();
        break;
      case WarpPrimitive::kMatchAll:
        own.e = matching() == participants ? 1 : 0;
        own.d = own.e * participants;
        break;
      case WarpPrimitive::kReduce:
        own.d = total;
        break;
      default:
        shuffle(operands, participants, lane);
    }
  });
}

Printed print(const AddressSpace& memory, const Instruction& call, Word format, Word values,
              std::string& output, size_t most_bytes) {
  Values list{memory, {.op = Op::kLoad, .line = call.line}, values};
  std::string_view rest = memory.text_at(format).value_or("");
  while (!rest.empty() && output.size() < most_bytes) {
    const size_t mark = std::min(rest.find('%'), rest.size());
    output += rest.substr(0, mark);
    const bool converts = mark < rest.size();
    rest.remove_prefix(mark + (converts ? 1 : 0));
    if (converts) output += converted(rest, list);
  }
  output.resize(std::min(output.size(), most_bytes));
  return {list.taken, list.next};
}

void trap(const AddressSpace& memory, const Instruction& in, Word assertion, uint64_t thread) {
  const auto fail = [&](const std::string& what, const char* hint, Cause cause) {
    throw KernelError(Verdict::kFault,
                      {{Remark::Kind::kError, in.line, memory.launch->name_of_thread(thread) + what},
                       {Remark::Kind::kHint, in.line, hint}},
                      cause);
  };
  if (in.reason == TrapReason::kNoFunction)
    fail(assertion == 0 ? " calls a null pointer or a pure virtual function"
                        : " calls a pointer to no device function of its type in this file",
         "Take a function's address, and make an object with virtual functions, in device code. Another "
         "file's need -rdc=true",
         Cause::kIllegalAddress);
  if (in.reason == TrapReason::kOtherResource)
    fail(" fetches from a texture of another kind, for which a card gives zeros",
         "tex1Dfetch goes with linear memory, tex3D with an array that has a depth, texCubemap with a cube, "
         "and tex1D and tex2D with "
         "the rest",
         Cause::kIllegalAddress);
  // The groups' header has a few other traps, in kernels that need no workspace or have one.
  if (in.reason == TrapReason::kOrdinaryLaunch && memory.launch->program->grid_workspace &&
      memory.launch->grid_workspace == 0)
    fail(" waits for the whole grid, but the launch is not cooperative",
         "Start the kernel with cudaLaunchCooperativeKernel, and with no more blocks than the card holds at "
         "once",
         Cause::kSynchronisation);
  if (in.reason == TrapReason::kOutsideASurface)
    fail(fmt::format(" goes outside a surface, at byte {} of row {}", as<int32_t>(assertion),
                     as<int32_t>(assertion >> 32)),
         "A surface's x counts in bytes. Test each coordinate, or use cudaBoundaryModeZero",
         Cause::kIllegalAddress);
  const std::optional<std::string_view> text = memory.text_at(assertion);
  throw KernelError(Verdict::kFault, in.line,
                    memory.launch->name_of_thread(thread) +
                        (text ? fmt::format(" fails assert({})", text->substr(0, 300)) : " traps"),
                    text ? Cause::kAssertion : Cause::kTrap);
}

void refuse_absent_lane(const Launch& launch, const Instruction& in, uint64_t thread) {
  throw KernelError(
      Verdict::kFault, in.line,
      launch.name_of_thread(thread) + " calls a warp primitive with a mask that leaves out its own lane",
      Cause::kSynchronisation);
}

bool barriers_match(const Program& program, const Instruction& one, const Instruction& other) {
  // An optimiser may copy a barrier, and then only its line tells.
  return &one == &other || (!program.is_as_written && one.line == other.line) ||
         (!one.is_aligned && !other.is_aligned && one.type == other.type);
}

KernelError deadlock_of(const Launch& launch, const Waiter& one, const Waiter& other) {
  using Kind = Remark::Kind;
  const Program& program = *launch.program;
  const bool are_barriers = one.at->op == Op::kBarrier && other.at->op == Op::kBarrier;
  const std::vector<int> way = way_to(program, *one.at), other_way = way_to(program, *other.at);
  const auto [fork, other_fork] = std::ranges::mismatch(way, other_way);
  const bool forks = one.at->line == other.at->line && fork != way.end() && other_fork != other_way.end();
  const std::string first = launch.name_of_thread(one.thread), second = launch.name_of_thread(other.thread);
  const std::string elsewhere =
      one.at == other.at ? (one.at->c != kZeroSlot && are_barriers ? "it too, for more threads than will come"
                                                                   : "it with another mask or number")
      : forks ? fmt::format("it in another call, from {} and not {}", program.source->name_of(*other_fork),
                            program.source->name_of(*fork))
      : one.at->line == other.at->line
          ? fmt::format("another {} on this line", name_of_wait(*other.at))
          : fmt::format("the {} on {}", name_of_wait(*other.at), program.source->name_of(other.at->line));
  std::vector<Remark> remarks{
      {Kind::kError, one.at->line,
       fmt::format("{} waits at this {}, while {} waits at {}{}", first, name_of_wait(*one.at), second,
                   elsewhere, kEndOfADeadlock)},
      {Kind::kHint, one.at->line,
       are_barriers
           ? "All threads of a block must reach the very same __syncthreads(), so move it out of the branch"
           : "Every lane of the mask must call the same primitive with the same mask"}};
  if (forks) remarks.push_back({Kind::kNote, *fork, first + " comes from here"});
  if (forks || one.at->line != other.at->line)
    remarks.push_back({Kind::kNote, forks ? *other_fork : other.at->line,
                       second + (forks ? " comes from here" : " waits here")});
  return {Verdict::kHang, std::move(remarks), Cause::kSynchronisation};
}

}  // namespace pixelrace::emu
