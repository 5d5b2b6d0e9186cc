// Which functions of a module call which.
#pragma once

#include "cuda/emulator/ptx/opcode.hpp"

namespace pixelrace::emu {

/// Parses `call (results), callee, (arguments)`, in which either list may be missing.
struct Call {
  explicit Call(const Opcode& op) {
    size_t at = 0;
    if (op[0].kind == Operand::Kind::kList) results = op[at++].items;
    callee = op[at++];
    if (at < op.operand_count()) arguments = op[at].items;
  }

  bool fits(const Function& function) const {
    return results.size() == function.results.size() && arguments.size() == function.parameters.size();
  }

  std::vector<Operand> results, arguments;
  /// This names a function, or a register that holds the address of one.
  Operand callee;
};

class CallGraph {
 public:
  explicit CallGraph(const Syntax& syntax);

  /// Gives null for a kernel, and for a function that the module only declares.
  const Function* find(const std::string& name) const;
  /// Only code as written has function pointers, since a real GPU's guards cannot follow one.
  std::optional<Word> address_of(const std::string& name) const;
  /// Gives the functions that the statement may call.
  std::vector<const Function*> callees(const Statement& statement) const;
  bool is_recursive(const Function& function) const;
  /// No line of the function is the user's.
  static bool is_in_library(const Function& function);

 private:
  const Syntax& syntax_;
  std::map<std::string, const Function*> functions_;
  std::vector<const Function*> pointed_to_;
  mutable std::map<const Function*, bool> is_recursive_;
};

}  // namespace pixelrace::emu
