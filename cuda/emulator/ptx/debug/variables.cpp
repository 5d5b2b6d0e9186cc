#include <algorithm>
#include <set>

#include "cuda/emulator/ptx/debug/debug_info.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kWidestAlignment = 16;

bool is_depot_pointer(const Operand& operand) { return operand.name == "%SP" || operand.name == "%SPL"; }

/// The compiler takes a variable's address as `add.u64 %rd1, %SP, OFFSET`, and adds any index afterwards.
bool takes_an_address(const Statement& statement) {
  const std::vector<Operand>& operands = statement.operands;
  return statement.opcode == "add.u64" && operands.size() == 3 && is_depot_pointer(operands[1]) &&
         operands[2].kind == Operand::Kind::kInteger;
}

bool sets_depot_pointer(const Statement& statement) {
  return !statement.opcode.starts_with("st.") && !statement.operands.empty() &&
         is_depot_pointer(statement.operands[0]);
}

/// Gives the depot's parts by their offsets. The compiler's temporaries fill the gaps between the declared
/// ones.
std::map<size_t, Variable> parts_of(const Variable& depot, const Function& function) {
  std::map<size_t, const Declaration*> declared;
  for (const Declaration& declaration : function.declarations) {
    const size_t bytes = declaration.type->bytes, offset = declaration.depot_offset.value_or(SIZE_MAX);
    if (offset < depot.bytes && bytes > 0 && bytes <= depot.bytes - offset)
      declared.emplace(offset, &declaration);
  }
  std::map<size_t, Variable> parts;
  size_t end = 0;
  const auto add = [&](size_t bytes, const Declaration& declaration) {
    if (bytes > 0)
      parts[end] = {.name = depot.name,
                    .space = Space::kLocal,
                    .bytes = bytes,
                    .lead = declaration.type == nullptr ? end % kWidestAlignment : 0,
                    .declared = declaration};
    end += bytes;
  };
  for (const auto& [offset, declaration] : declared) {
    if (offset < end) return {};
    add(offset - end, {});
    add(declaration->type->bytes, *declaration);
  }
  add(depot.bytes - end, {});
  return parts;
}

}  // namespace

void split_depot(Syntax& syntax, Function& function) {
  const auto is_plain = [](const Statement& statement) {
    return std::ranges::none_of(statement.operands, is_depot_pointer) ||
           statement.opcode.starts_with("ld.") || statement.opcode.starts_with("st.") ||
           takes_an_address(statement) || sets_depot_pointer(statement);
  };
  std::map<std::string, Symbol>& symbols = syntax.scopes[function.scope].symbols;
  const auto depot = symbols.lower_bound(kDepotPrefix);
  if (depot == symbols.end() || !depot->first.starts_with(kDepotPrefix) ||
      depot->second.kind != Symbol::Kind::kVariable || !std::ranges::all_of(function.statements, is_plain))
    return;
  const std::map<size_t, Variable> parts = parts_of(syntax.variables[depot->second.index], function);
  if (parts.empty()) return;
  const auto name_at = [](size_t offset) { return "depot+" + std::to_string(offset); };
  for (const auto& [offset, part] : parts) {
    symbols.emplace(name_at(offset), Symbol{Symbol::Kind::kVariable, syntax.variables.size()});
    function.locals.push_back(syntax.variables.size());
    syntax.variables.push_back(part);
  }
  for (Statement& statement : function.statements) {
    if (sets_depot_pointer(statement)) {
      statement.opcode = "mov.u64";
      statement.operands = {statement.operands[0], {Operand::Kind::kInteger}};
      continue;
    }
    if (takes_an_address(statement)) {
      statement.opcode = "mov.u64";
      statement.operands[1].bits = statement.operands[2].bits;
      statement.operands.pop_back();
    }
    for (Operand& operand : statement.operands) {
      if (!is_depot_pointer(operand)) continue;
      const size_t start =
          static_cast<int64_t>(operand.bits) < 0 ? 0 : std::prev(parts.upper_bound(operand.bits))->first;
      operand.name = name_at(start);
      operand.bits -= start;
    }
  }
}

void align_returned_vectors(Function& function) {
  std::map<std::string, const Statement*> loads;
  std::vector<Statement>& all = function.statements;
  for (size_t at = 0; at < all.size(); ++at) {
    Statement& statement = all[at];
    if (statement.operands.size() != 2) continue;
    if (statement.opcode.starts_with("ld.param.v") && statement.operands[1].name.starts_with("retval") &&
        !statement.operands[0].items.empty())
      loads[statement.operands[0].items[0].name] = &statement;
    const auto load = loads.find(statement.operands[1].name);
    const std::optional<Type> type =
        statement.opcode.starts_with("st.") ? type_named(statement.opcode.substr(3)) : std::nullopt;
    if (load == loads.end() || !type || is_depot_pointer(statement.operands[0])) continue;
    // The other parts come just before it, from the last one down.
    const std::vector<Operand>& parts = load->second->operands[0].items;
    bool is_whole = at >= parts.size() && parts.size() * type->bytes <= kWidestAlignment;
    for (size_t part = 1; is_whole && part < parts.size(); ++part) {
      const Statement& store = all[at - part];
      is_whole = store.opcode == statement.opcode && store.operands.size() == 2 &&
                 store.operands[1].name == parts[part].name;
    }
    if (is_whole) statement.alignment = static_cast<uint8_t>(parts.size() * type->bytes);
  }
}

void type_shared_variables(Syntax& syntax, const Function& function) {
  std::vector<Declaration> probes;
  for (const auto& [name, type, line, is_parameter, offset] : function.declarations) {
    if (name.starts_with(kTypeProbe) && type->kind == DataType::Kind::kPointer)
      probes.push_back({name.substr(kTypeProbe.size()), type->target, line});
  }
  if (probes.empty()) return;
  std::set<size_t> used;
  for (const Statement& statement : function.statements) {
    for (const Operand& operand : statement.operands) {
      const auto found = syntax.look_up(operand.name, statement.scope);
      if (found && found->first.kind == Symbol::Kind::kVariable) used.insert(found->first.index);
    }
  }
  for (const size_t index : used) {
    Variable& variable = syntax.variables[index];
    if (variable.space != Space::kShared || variable.declared.type != nullptr) continue;
    const auto probe =
        std::ranges::find_if(probes, [&, name = plain_name(variable.name)](const Declaration& each) {
          return each.name == name && each.type->bytes == variable.bytes;
        });
    if (probe == probes.end()) continue;
    variable.declared = *probe;
    probes.erase(probe);
  }
}

}  // namespace pixelrace::emu
