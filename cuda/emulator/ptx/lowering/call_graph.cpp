#include "cuda/emulator/ptx/lowering/call_graph.hpp"

#include <set>

#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {
namespace {

bool is_a_call(const Statement& statement) { return statement.opcode.starts_with("call"); }

}  // namespace

CallGraph::CallGraph(const Syntax& syntax) : syntax_(syntax) {
  for (const Function& function : syntax.functions) {
    if (!function.is_entry) functions_[function.name] = &function;
  }
  std::set<const Function*> named;
  for (const Variable& variable : syntax.variables) {
    for (const auto& [offset, pointer] : variable.pointers) named.insert(find(pointer.name));
  }
  for (const Function& function : syntax.functions) {
    for (const Statement& statement : function.statements) {
      if (is_a_call(statement)) continue;
      for (const Operand& operand : statement.operands) named.insert(find(operand.name));
    }
  }
  named.erase(nullptr);
  pointed_to_.assign(named.begin(), named.end());
}

const Function* CallGraph::find(const std::string& name) const {
  const auto found = functions_.find(name);
  return found == functions_.end() ? nullptr : found->second;
}

std::optional<Word> CallGraph::address_of(const std::string& name) const {
  if (!syntax_.is_as_written || find(name) == nullptr) return std::nullopt;
  // It comes from the name, so another module never takes it for a different function. It lies between the
  // near addresses and the host's. It is even, since an odd pointer to a member function is a virtual one.
  constexpr Word kFirst = Word{1} << (kFarShift - 1);
  return kFirst + 2 * (std::hash<std::string>()(name) % (kFirst / 2));
}

std::vector<const Function*> CallGraph::callees(const Statement& statement) const {
  if (!is_a_call(statement)) return {};
  const Call call{Opcode(statement)};
  if (const Function* function = find(call.callee.name)) return {function};
  std::vector<const Function*> possible;
  if (syntax_.look_up(call.callee.name, statement.scope))
    std::ranges::copy_if(pointed_to_, std::back_inserter(possible),
                         [&](const Function* each) { return call.fits(*each); });
  return possible;
}

bool CallGraph::is_recursive(const Function& function) const {
  if (const auto known = is_recursive_.find(&function); known != is_recursive_.end()) return known->second;
  std::set<const Function*> reached;
  for (std::vector open{&function}; !open.empty();) {
    const Function* caller = open.back();
    open.pop_back();
    for (const Statement& statement : caller->statements) {
      for (const Function* callee : callees(statement)) {
        if (reached.insert(callee).second) open.push_back(callee);
      }
    }
  }
  return is_recursive_[&function] = reached.contains(&function);
}

bool CallGraph::is_in_library(const Function& function) {
  return !function.is_entry && std::ranges::all_of(function.statements, [](const Statement& statement) {
    return statement.line == 0;
  });
}

}  // namespace pixelrace::emu
