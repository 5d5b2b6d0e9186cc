// Barriers and warp primitives.
#include "cuda/emulator/ptx/lowering/sequence.hpp"

namespace pixelrace::emu {
namespace {

void lower_barrier(Emitter& out, Opcode& op) {
  op.take("cta");
  const bool is_aligned = op.take("aligned") || op.is({"bar"});
  const std::string_view kind = op.take({"sync", "red", "arrive"});
  const bool reduces = kind == "red";
  const size_t first = reduces ? 1 : 0;
  const bool is_counted = op.operand_count() == (reduces ? 4 : 2);
  // Only the executor of one thread at a time counts warps.
  if (kind.empty() || (is_counted ? !out.program().is_as_written
                                  : kind == "arrive" || op.operand_count() != (reduces ? 3 : 1)))
    op.lacking();
  const Slot number = out.read(op[first]), count = is_counted ? out.read(op[first + 1]) : kZeroSlot;
  const Slot vote = reduces ? out.read(op[op.operand_count() - 1]) : kZeroSlot;
  const Slot votes = out.temporary(), all = out.temporary();
  out.emit({.op = Op::kBarrier,
            .type = reduces ? kPredicate : Type(),
            .is_aligned = is_aligned,
            .only_arrives = kind == "arrive",
            .d = votes,
            .e = all,
            .a = vote,
            .b = number,
            .c = count});
  if (!reduces) return;
  op.take_type();
  const std::string_view rule = op.take({"popc", "and", "or"});
  out.assign(op[0], rule == "and"  ? out.compute("compare", kU32, votes, all, out.constant(kEqual))
                    : rule == "or" ? out.compute("compare", kU32, votes, kZeroSlot, out.constant(kGreater))
                                   : votes);
}

WarpPrimitive take_primitive(Opcode& op) {
  const auto choose = [&](WarpPrimitive first, std::initializer_list<std::string_view> names) {
    const std::string_view name = op.take(names);
    if (name.empty()) op.lacking();
    return static_cast<WarpPrimitive>(static_cast<int>(first) +
                                      (std::ranges::find(names, name) - names.begin()));
  };
  if (op.is({"shfl"})) return choose(WarpPrimitive::kUp, {"up", "down", "bfly", "idx"});
  if (op.is({"vote"})) return choose(WarpPrimitive::kAll, {"all", "any", "uni", "ballot"});
  if (op.is({"match"})) return choose(WarpPrimitive::kMatchAny, {"any", "all"});
  return op.is({"redux"}) ? WarpPrimitive::kReduce : WarpPrimitive::kSync;
}

/// The last operand names the lanes.
void lower_warp_primitive(Emitter& out, Opcode& op) {
  if (!op.take("sync")) op.lacking(", as does every card since 7.0: use its _sync form");
  Instruction made{.op = Op::kWarpPrimitive, .primitive = take_primitive(op)};
  made.members = out.read(op[op.operand_count() - 1]);
  made.d = out.temporary();
  made.e = out.temporary();
  if (made.primitive != WarpPrimitive::kSync) {
    made.type = op.take_type();
    made.a = out.read(op[1], made.type);
    if (op.is({"shfl"})) {
      made.b = out.read(op[2]);
      made.c = out.read(op[3]);
    }
    const bool is_pair = op[0].items.size() == 2;
    made.d = out.target(is_pair ? op[0].items[0] : op[0]);
    if (is_pair) made.e = out.target(op[0].items[1]);
  }
  if (made.primitive == WarpPrimitive::kReduce) {
    made.operation = find_operation(op.take({"add", "min", "max", "and", "or", "xor"}), made.type);
    if (made.operation.one == nullptr) op.lacking();
  }
  out.emit(made);
}

/// The lowest lane wins.
void lower_election(Emitter& out, Opcode& op) {
  if (!op.take("sync") || op[0].items.size() != 2) op.lacking();
  const Slot members = out.read(op[1]), present = out.temporary();
  out.emit({.op = Op::kWarpPrimitive,
            .type = kU32,
            .primitive = WarpPrimitive::kBallot,
            .d = present,
            .e = out.temporary(),
            .a = out.constant(1),
            .members = members});
  const Slot leader = out.compute("clz", kU32, out.compute("brev", kU32, present));
  out.assign(op[0].items[1],
             out.compute("compare", kU32, leader, out.special(Special::Kind::kLane), out.constant(kEqual)));
  out.assign(op[0].items[0], leader);
}

}  // namespace

bool lower_cooperation(Emitter& out, Opcode& op) {
  if (op.is({"shfl", "vote", "match", "redux"}) || (op.is({"bar"}) && op.take("warp"))) {
    lower_warp_primitive(out, op);
  } else if (op.is({"bar", "barrier"})) {
    lower_barrier(out, op);
  } else if (op.is({"wmma", "mma", "ldmatrix", "stmatrix", "movmatrix"})) {
    lower_matrices(out, op);
  } else if (op.is({"elect"})) {
    lower_election(out, op);
  } else if (op.is({"griddepcontrol"})) {
    op.take({"wait", "launch_dependents"});  // a launch starts only when the one before it has ended
  } else if (op.is({"activemask"})) {
    op.take_type();
    out.emit({.op = Op::kActiveMask, .d = out.target(op[0])});
  } else {
    return false;
  }
  out.program().cooperates = true;
  return true;
}

}  // namespace pixelrace::emu
