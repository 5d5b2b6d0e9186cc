// PTX as it is written, before any instruction is understood.
#pragma once

#include <deque>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "cuda/emulator/ptx/data_type.hpp"
#include "cuda/emulator/ptx/kernel_error.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/emulator/ptx/source.hpp"

namespace pixelrace::emu {

enum class Space : uint8_t { kGlobal, kConstant, kShared, kLocal, kParameter };

struct Operand {
  /// A list is `{a, b}`, `(a, b)` or `a|b`. An address in brackets is a name or an integer. A texture
  /// and its coordinates, in one pair of brackets, are two operands.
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
  /// Its address must be a multiple of this, beyond what its own size asks for.
  uint8_t alignment = 1;
  /// A library's header has it, though it may have been inlined on a line of the user's.
  bool is_a_librarys = false;
  /// It comes from cooperative_groups.h, though it may have been inlined on a line of the user's.
  bool is_of_the_groups = false;
};

/// A variable or a parameter of the CUDA source. Only code with debug information has any.
struct Declaration {
  std::string name;
  const DataType* type = nullptr;
  int line = 0;
  bool is_parameter = false;
  /// It lies in its function's local memory, and not in a register.
  std::optional<size_t> depot_offset;
};

/// The names of the arrays that hold each function's local memory start with this.
constexpr const char* kDepotPrefix = "__local_depot";
/// Debug information leaves out a function's `__shared__` variables. So compile() declares a pointer to the
/// type of each, whose name is this and then the variable's.
constexpr std::string_view kTypeProbe = "__type_of_";

/// instrumented() starts each variable that the source gives no value as the xor of its name's address and
/// this. That is still PTX, so the same code runs on a card.
constexpr Word kMarkOfNoValue = 0x6E6F'2076'616C'7565;

struct Variable {
  std::string name;
  Space space = Space::kGlobal;
  Type type;
  bool is_array = false;
  /// Another module defines it.
  bool is_external = false;
  /// An `extern` array has 0 bytes.
  size_t bytes = 0;
  size_t alignment = 1;
  /// The variable starts this far past an aligned address. Only the compiler's temporaries do.
  size_t lead = 0;
  /// The bytes past these start as zero.
  std::vector<uint8_t> initial;
  /// The variable starts with the address of another one at each of these offsets.
  std::vector<std::pair<size_t, Operand>> pointers;
  /// Its type is null unless debug information describes the variable.
  Declaration declared;
};

struct Symbol {
  enum class Kind : uint8_t { kRegister, kVariable, kLabel };
  Kind kind;
  /// This indexes Syntax::variables or, for a label, the function's statements. A register has this many
  /// bytes.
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
  /// This is the scope of its parameters and its body.
  size_t scope = 0;
  /// `__launch_bounds__` allows a block this many threads, or any number if it is 0.
  uint64_t most_threads = 0;

  /// The signature is its parameters. The declarations are all its variables, with those of inlined calls.
  std::vector<Declaration> signature, declarations;
  /// These index Syntax::variables. They are the parts of its depot, if that was split.
  std::vector<size_t> locals;
  /// From the statement of that index on, a register holds the value of one of `declarations`. This is empty
  /// unless the variables are watched.
  std::multimap<size_t, std::pair<size_t, std::string>> watches;
};

/// Each file has a list of its own.
using TypeLists = std::vector<std::shared_ptr<std::deque<DataType>>>;

struct Syntax {
  std::vector<Variable> variables;
  /// The first scope is the file's.
  std::vector<Scope> scopes{1};
  /// A function that is only declared is left out.
  std::vector<Function> functions;
  /// The code was compiled for debugging, so it does what the source says, and in that order.
  bool is_as_written = false;
  /// This owns every type that a Declaration points to.
  TypeLists types{std::make_shared<std::deque<DataType>>()};
  /// Other files may use or define these functions and variables.
  std::set<std::string> public_names;

  /// Finds a symbol, together with the scope that declares it.
  std::optional<std::pair<Symbol, size_t>> look_up(const std::string& name, size_t scope) const;
};

/// Throws KernelError.
Syntax parse(std::string_view ptx, const Source& source = {}, const ModuleLimits& limits = {},
             bool watches_variables = false);

/// Joins files whose device code uses each other's.
Syntax linked(std::vector<Syntax> files);

/// Demangles a function's or a variable's name, without its namespaces and parameters.
std::string plain_name(const std::string& mangled);

}  // namespace pixelrace::emu
