// Joins the PTX of files that were compiled with -rdc, as the device linker does.
#include <fmt/format.h>

#include <set>

#include "cuda/emulator/ptx/syntax.hpp"

namespace pixelrace::emu {
namespace {

/// A name that is private to a file gets an ending if another file has it too.
void rename_private_names(Syntax& file, size_t number, std::set<std::string>& taken) {
  std::map<std::string, std::string> renamed;
  const auto claim = [&](std::string& name) {
    if (file.public_names.contains(name) || taken.insert(name).second) return;
    const std::string other = renamed[name] = fmt::format("{}.{}", name, number);
    name = other;
  };
  for (Function& function : file.functions) {
    if (!function.is_entry) claim(function.name);
  }
  for (const auto& [name, symbol] : std::exchange(file.scopes[0].symbols, {})) {
    claim(file.variables[symbol.index].name);
    file.scopes[0].symbols.emplace(file.variables[symbol.index].name, symbol);
  }
  const auto rename = [&](Operand& operand) {
    if (const auto found = renamed.find(operand.name); found != renamed.end()) operand.name = found->second;
  };
  for (Variable& variable : file.variables) {
    for (auto& [offset, pointer] : variable.pointers) rename(pointer);
  }
  for (Function& function : file.functions) {
    for (Statement& statement : function.statements) std::ranges::for_each(statement.operands, rename);
  }
}

/// A definition takes the place of a declaration. Of several, which templates and inline functions make, the
/// first counts.
void append_file(Syntax& whole, Syntax file, std::set<std::string>& defined) {
  const size_t first_variable = whole.variables.size(), first_scope = whole.scopes.size() - 1;
  const auto move_scope = [&](size_t& scope) { scope += scope > 0 ? first_scope : 0; };
  for (Scope& scope : file.scopes) {
    move_scope(scope.parent);
    for (auto& [name, symbol] : scope.symbols)
      symbol.index += symbol.kind == Symbol::Kind::kVariable ? first_variable : 0;
  }
  std::ranges::move(file.variables, std::back_inserter(whole.variables));
  for (const auto& [name, symbol] : file.scopes[0].symbols) {
    Symbol& known = whole.scopes[0].symbols.try_emplace(name, symbol).first->second;
    if (whole.variables[known.index].is_external && !whole.variables[symbol.index].is_external)
      known = symbol;
    if (known.index != symbol.index) whole.variables[symbol.index].is_external = true;
  }
  std::move(file.scopes.begin() + 1, file.scopes.end(), std::back_inserter(whole.scopes));
  for (Function& function : file.functions) {
    if (!defined.insert(function.name).second) continue;
    move_scope(function.scope);
    for (Statement& statement : function.statements) move_scope(statement.scope);
    for (auto* list : {&function.results, &function.parameters, &function.locals}) {
      for (size_t& index : *list) index += first_variable;
    }
    whole.functions.push_back(std::move(function));
  }
  whole.is_as_written = whole.is_as_written && file.is_as_written;
  whole.types.insert(whole.types.end(), file.types.begin(), file.types.end());
}

}  // namespace

Syntax linked(std::vector<Syntax> files) {
  if (files.size() == 1) return std::move(files[0]);
  std::set<std::string> taken, defined;
  for (const Syntax& file : files) taken.insert(file.public_names.begin(), file.public_names.end());
  Syntax whole{.is_as_written = true};
  for (size_t number = 0; number < files.size(); ++number) {
    rename_private_names(files[number], number, taken);
    append_file(whole, std::move(files[number]), defined);
  }
  return whole;
}

}  // namespace pixelrace::emu
