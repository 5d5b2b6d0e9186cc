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
  /// This holds a number's bits, or the offset that is added to a name.
  Word bits = 0;
  bool negated = false;
  std::vector<Operand> items;

  /// Gives a number's bits, converted if `type` is a float of another width.
  Word literal(Type type) const;
};

struct Statement {
  std::string opcode;
  std::vector<Operand> operands;
  std::optional<Operand> guard;
  /// The line is that of the CUDA source, or 0 if it is not known.
  int line = 0;
  size_t scope = 0;
  /// The statement starts at this offset in the PTX.
  size_t offset = 0;
};

struct Variable {
  std::string name;
  Space space = Space::kGlobal;
  Type type;
  bool is_array = false;
  /// An `extern` array has 0 bytes.
  size_t bytes = 0;
  size_t alignment = 1;
  /// The bytes past these start as zero.
  std::vector<uint8_t> initial;
  /// The variable starts with the address of another one at each of these offsets.
  std::vector<std::pair<size_t, Operand>> pointers;
};

struct Symbol {
  enum class Kind : uint8_t { kRegister, kVariable, kLabel };
  Kind kind;
  /// This indexes Syntax::variables or, for a label, the function's statements.
  size_t index = 0;
};

/// A scope holds what a pair of braces declares. `%r<9>` is listed as "%r<".
struct Scope {
  size_t parent = 0;
  std::map<std::string, Symbol> symbols;
};

struct Function {
  std::string name;
  bool is_entry = false;
  /// These index Syntax::variables.
  std::vector<size_t> results, parameters;
  std::vector<Statement> statements;
  /// This offset in the PTX is just past the function's opening brace.
  size_t body_offset = 0;
  /// If the body could not be read, this says why, and there are no statements.
  std::optional<KernelError> refusal;
};

struct Syntax {
  std::vector<Variable> variables;
  /// The first scope is the file's.
  std::vector<Scope> scopes{1};
  /// A function that is only declared is left out.
  std::vector<Function> functions;
};

/// Lines are those of the first `.file`. Throws KernelError.
Syntax parse(std::string_view ptx);

/// Demangles a function's or a variable's name, without its namespaces and parameters.
std::string plain_name(const std::string& mangled);

}  // namespace pixelrace::emu
