// PTX as it is written, before any instruction is understood.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "cuda/emulator/ptx/kernel_error.hpp"
#include "cuda/emulator/ptx/types.hpp"

namespace pixelrace::emu {

enum class Space : uint8_t { kGlobal, kConstant, kShared, kLocal, kParameter };

struct Operand {
  /// A list is `{a, b}`, `(a, b)` or `a|b`. An address in brackets is a name or an integer.
  enum class Kind : uint8_t { kName, kInteger, kFloat, kDouble, kList };
  Kind kind = Kind::kName;
  std::string name;
  /// A number, or what is added to a name.
  Word bits = 0;
  bool negated = false;
  std::vector<Operand> items;

  /// A number's bits, converted if `type` is a float of another width.
  Word literal(Type type) const;
};

struct Statement {
  std::string opcode;
  std::vector<Operand> operands;
  std::optional<Operand> guard;
  /// In the kernel's own text; 0 if that is not known.
  int line = 0;
  size_t scope = 0;
  /// Where it starts in the PTX.
  size_t offset = 0;
};

struct Variable {
  std::string name;
  Space space = Space::kGlobal;
  Type type;
  bool is_array = false;
  /// 0 for an `extern` array.
  size_t bytes = 0;
  size_t alignment = 1;
  /// As far as it is given; the rest is zero.
  std::vector<uint8_t> initial;
  /// The places in it that start as the address of another variable.
  std::vector<std::pair<size_t, Operand>> pointers;
};

struct Symbol {
  enum class Kind : uint8_t { kRegister, kVariable, kLabel };
  Kind kind;
  /// Of a variable in Syntax::variables, or of the statement after a label.
  size_t index = 0;
};

/// What a pair of braces declares. `%r<9>` is listed as "%r<".
struct Scope {
  size_t parent = 0;
  std::map<std::string, Symbol> symbols;
};

struct Function {
  std::string name;
  bool is_entry = false;
  /// In Syntax::variables.
  std::vector<size_t> results, parameters;
  std::vector<Statement> statements;
  /// In the PTX, just past its opening brace.
  size_t body_offset = 0;
  /// Why its body could not be read. It then has no statements.
  std::optional<KernelError> refusal;
};

struct Syntax {
  std::vector<Variable> variables;
  /// The first is the file's.
  std::vector<Scope> scopes{1};
  /// Those that have a body.
  std::vector<Function> functions;
};

/// Lines are those of the first `.file`. Throws KernelError.
Syntax parse(std::string_view ptx);

/// A function's or variable's name as the kernel's text has it.
std::string plain_name(const std::string& mangled);

}  // namespace pixelrace::emu
