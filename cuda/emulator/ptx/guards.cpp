#include "cuda/emulator/ptx/guards.hpp"

#include <fmt/format.h>

#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/emulator/ptx/opcode.hpp"

namespace pixelrace::emu {
namespace {

constexpr std::array kSpaceNames{"global", "const", "shared", "local", "param"};
constexpr uint32_t kIterationsBetweenPolls = 64;

const char* name_of(Space space) { return kSpaceNames[static_cast<size_t>(space)]; }

struct MemoryAccess {
  explicit MemoryAccess(Opcode& op)
      : writes(!op.is({"ld", "ldu"})),
        is_atomic(op.is({"atom", "red"})),
        address(op[op.is({"st", "red"}) ? 0 : 1]) {
    const std::string_view named = op.take(
        {"global", "shared", "shared::cta", "local", "const", "param", "param::entry", "param::func"});
    if (!named.empty())
      space = static_cast<Space>(std::ranges::find(kSpaceNames, named.substr(0, named.find(':'))) -
                                 kSpaceNames.begin());
    const std::string_view vector = op.take({"v2", "v4"});
    const std::string_view narrow = op.take({"f16", "bf16", "f16x2", "bf16x2"});
    bytes = size_t{narrow.empty()           ? op.take_type().bytes
                   : narrow.ends_with("x2") ? 4U
                                            : 2U} *
            (vector.empty() ? 1 : vector[1] - '0');
  }

  bool may_reach(Space other) const {
    return space.value_or(other) == other && other != Space::kParameter &&
           !(writes && other == Space::kConstant) && !(is_atomic && other == Space::kLocal);
  }

  bool writes, is_atomic;
  const Operand& address;
  /// A generic address names no space.
  std::optional<Space> space;
  size_t bytes;
};

class Guards {
 public:
  Guards(std::string_view ptx, size_t read_only_buffers, size_t buffers)
      : ptx_(ptx), syntax_(parse(ptx)), read_only_buffers_(read_only_buffers), buffers_(buffers) {}

  std::string write() {
    copy_up_to(ptx_.find('\n', ptx_.find(".address_size")));
    add("\n.visible .const .align 8 .u64 {}[{}];", kGuardTable, 1 + 2 * buffers_);
    for (const Function& function : syntax_.functions) {
      copy_up_to(function.body_offset);
      add(".reg .b64 %guard_at, %guard_last, %guard_edge;\n.reg .b32 %guard_laps, %guard_word;\n"
          ".reg .pred %guard_ok, %guard_in;\nmov.u32 %guard_laps, 0;");
      for (const Statement& statement : function.statements) guard(function, statement);
    }
    copy_up_to(ptx_.size());
    return std::move(out_);
  }

 private:
  template <class... Values>
  void add(fmt::format_string<Values...> text, Values&&... values) {
    out_ += fmt::format(text, std::forward<Values>(values)...) + '\n';
    if (out_.size() > kMaxPtxBytes)
      refuse(0, fmt::format("with its guards it is past the limit of {} MiB of PTX", kMaxPtxBytes >> 20));
  }

  void copy_up_to(size_t offset) {
    const std::string_view piece = ptx_.substr(copied_, offset - copied_);
    out_ += piece;
    copied_ += piece.size();
  }

  /// Gives the innermost symbol of each name.
  std::map<std::string_view, Symbol> symbols_at(const Statement& statement) const {
    std::map<std::string_view, Symbol> symbols;
    for (size_t scope = statement.scope;; scope = syntax_.scopes[scope].parent) {
      symbols.insert(syntax_.scopes[scope].symbols.begin(), syntax_.scopes[scope].symbols.end());
      if (scope == 0) return symbols;
    }
  }

  void guard(const Function& function, const Statement& statement) {
    copy_up_to(statement.offset);
    Opcode op(statement);
    const auto is_assert = [](const Operand& operand) { return operand.name == "__assertfail"; };
    if (op.is({"ld", "ldu", "st", "atom", "red"})) {
      if (const MemoryAccess access(op); access.space != Space::kParameter)
        guard_access(function, statement, access);
    } else if (op.is({"ldmatrix", "stmatrix", "cp", "mbarrier"}) || (op.is({"wmma"}) && !op.take("mma"))) {
      refuse(statement.line,
             fmt::format("{} has no guard, so this kernel runs only on the emulator", op.name()));
    } else if (op.is({"trap", "brkpt"}) ||
               (op.is({"call"}) && std::ranges::any_of(statement.operands, is_assert))) {
      add("mov.pred %guard_ok, 0;");
      stop_unless_ok(statement, Stop::kTrap);
    } else if (op.is({"shfl", "vote", "match", "redux"}) || (op.is({"bar"}) && op.take("warp"))) {
      const Operand& lanes = op[op.operand_count() - 1];
      add("mov.u32 %guard_word, %lanemask_eq;\nand.b32 %guard_word, %guard_word, {};\n"
          "setp.ne.u32 %guard_ok, %guard_word, 0;",
          lanes.name.empty() ? std::to_string(static_cast<uint32_t>(lanes.bits)) : lanes.name);
      stop_unless_ok(statement, Stop::kLanes);
    } else if (op.is({"bra"})) {
      const Symbol label = symbols_at(statement)[op[0].name];
      if (function.statements.data() + label.index <= &statement) guard_loop();
    }
  }

  /// The first iteration polls too, so that the blocks that have yet to start end soon.
  void guard_loop() {
    add("and.b32 %guard_word, %guard_laps, {};\nadd.u32 %guard_laps, %guard_laps, 1;\n"
        "setp.eq.u32 %guard_in, %guard_word, 0;\nld.const.u64 %guard_at, [{}];\n"
        "@%guard_in ld.volatile.global.u32 %guard_word, [%guard_at];\n"
        "setp.ne.and.u32 %guard_in, %guard_word, 0, %guard_in;\n@%guard_in exit;",
        kIterationsBetweenPolls - 1, kGuardTable);
  }

  void guard_access(const Function& function, const Statement& statement, const MemoryAccess& access) {
    const std::map<std::string_view, Symbol> symbols = symbols_at(statement);
    const auto named = symbols.find(access.address.name);
    const bool is_narrow = access.space == Space::kShared || access.space == Space::kLocal;
    if (named != symbols.end() && named->second.kind == Symbol::Kind::kVariable) {
      take_address("%guard_at", syntax_.variables[named->second.index], access);
    } else if (access.address.name.empty()) {
      add("mov.u64 %guard_at, 0;");
    } else {
      add("{} %guard_at, {};", is_narrow ? "cvt.u64.u32" : "mov.b64", access.address.name);
    }
    add("add.s64 %guard_at, %guard_at, {};", static_cast<int64_t>(access.address.bits));
    if (is_narrow) add("and.b64 %guard_at, %guard_at, 0xffffffff;");
    add("add.s64 %guard_last, %guard_at, {};\nmov.pred %guard_ok, 0;", access.bytes - 1);

    for (size_t i = access.writes ? read_only_buffers_ : 0; i < buffers_ && access.may_reach(Space::kGlobal);
         ++i) {
      add("ld.const.u64 %guard_edge, [{}+{}];", kGuardTable, (1 + 2 * i) * sizeof(Word));
      allow_up_to(fmt::format("ld.const.u64 %guard_edge, [{}+{}];", kGuardTable, (2 + 2 * i) * sizeof(Word)));
    }
    for (const auto& [name, symbol] : symbols) {
      if (symbol.kind != Symbol::Kind::kVariable) continue;
      const Variable& variable = syntax_.variables[symbol.index];
      if (variable.bytes == 0 || !access.may_reach(variable.space)) continue;
      take_address("%guard_edge", variable, access);
      allow_up_to(fmt::format("add.s64 %guard_edge, %guard_edge, {};", variable.bytes));
    }
    for (const Space space : {Space::kShared, Space::kLocal}) {
      if (function.is_entry || !access.may_reach(space)) continue;
      if (access.space) {
        add("mov.pred %guard_ok, 1;");
      } else {
        add("isspacep.{} %guard_in, %guard_at;\nor.pred %guard_ok, %guard_ok, %guard_in;", name_of(space));
      }
    }
    add("and.b64 %guard_at, %guard_at, {};\nsetp.eq.and.u64 %guard_ok, %guard_at, 0, %guard_ok;",
        access.bytes - 1);
    stop_unless_ok(statement, Stop::kAccess);
  }

  void take_address(std::string_view into, const Variable& variable, const MemoryAccess& access) {
    add("mov.u64 {}, {};", into, variable.name);
    if (!access.space) add("cvta.{0}.u64 {1}, {1};", name_of(variable.space), into);
  }

  /// Allows the addresses from %guard_edge up to where `move_edge` takes that register.
  void allow_up_to(const std::string& move_edge) {
    add("setp.ge.u64 %guard_in, %guard_at, %guard_edge;\n{}\n"
        "setp.lt.and.u64 %guard_in, %guard_last, %guard_edge, %guard_in;\n"
        "or.pred %guard_ok, %guard_ok, %guard_in;",
        move_edge);
  }

  void stop_unless_ok(const Statement& statement, Stop why) {
    if (statement.guard)
      add("@{}{} mov.pred %guard_ok, 1;", statement.guard->negated ? "" : "!", statement.guard->name);
    add("ld.const.u64 %guard_at, [{}];\n@!%guard_ok st.volatile.global.u32 [%guard_at], {};\n@!%guard_ok "
        "exit;",
        kGuardTable, static_cast<int>(why));
  }

  std::string_view ptx_;
  Syntax syntax_;
  size_t read_only_buffers_, buffers_, copied_ = 0;
  std::string out_;
};

}  // namespace

std::string with_guards(std::string_view ptx, size_t read_only_buffers, size_t buffers) {
  return Guards(ptx, read_only_buffers, buffers).write();
}

}  // namespace pixelrace::emu
