#include <fmt/format.h>

#include <algorithm>

#include "cuda/base/text.hpp"
#include "cuda/emulator/ptx/debug/debug_info.hpp"
#include "cuda/emulator/ptx/syntax.hpp"
#include "cuda/emulator/ptx/tokens.hpp"

namespace pixelrace::emu {
namespace {

constexpr int kDeepestNesting = 32;

std::optional<Space> space_named(std::string_view word) {
  constexpr std::array kNames{".global", ".const", ".shared", ".local", ".param"};
  const auto* found = std::ranges::find(kNames, word);
  return found == kNames.end() ? std::nullopt : std::optional(static_cast<Space>(found - kNames.begin()));
}

class Parser {
 public:
  Parser(std::string_view ptx, const Source& source, const ModuleLimits& limits, bool watches_variables)
      : in_(ptx), start_(ptx.data()), lines_(ptx, source), limits_(limits) {
    if (watches_variables) locations_.emplace();
    for (const auto& [number, path] : files_named_in(ptx)) {
      if (path.ends_with("cooperative_groups.h")) file_of_the_groups_ = number;
    }
  }

  Syntax parse_file() {
    while (!in_.peek().empty()) {
      in_.line = 0;
      if (in_.take(".version") || in_.take(".address_size")) {
        in_.take();
      } else if (in_.take(".target")) {
        do syntax_.is_as_written = in_.take() == "debug" || syntax_.is_as_written;
        while (in_.take(","));
      } else if (in_.take(".file")) {
        count();
        in_.take();
        while (in_.take(",")) count();
      } else if (in_.take(".section")) {
        section();
      } else if (in_.take(".pragma")) {
        skip_past(";");
      } else {
        definition();
      }
    }
    if (!info_.bytes.empty()) read_debug_info(syntax_, info_, abbreviations_, locations_, lines_);
    for (Function& each : syntax_.functions) {
      if (syntax_.is_as_written) align_returned_vectors(each);
      if (syntax_.is_as_written) split_depot(syntax_, each);
      type_shared_variables(syntax_, each);
    }
    return std::move(syntax_);
  }

 private:
  void definition() {
    const bool is_external = in_.take(".extern");
    bool is_public = is_external;
    while (in_.take(".visible") || in_.take(".weak") || in_.take(".common")) is_public = true;
    std::string name;
    if (in_.peek() == ".entry" || in_.peek() == ".func") {
      name = function();
    } else {
      Variable& made = syntax_.variables[variable(0)];
      made.is_external = is_external;
      name = made.name;
      in_.expect(";");
    }
    if (is_public) syntax_.public_names.insert(std::move(name));
  }

  void skip_past(std::string_view end) {
    while (!in_.take(end)) in_.take();
  }

  Operand number() {
    const bool is_negative = in_.take("-");
    if (!in_.at_number()) in_.fail("a number");
    std::string_view text = in_.peek();
    Operand result{Operand::Kind::kInteger};
    const int prefix = text.size() > 2 && text[0] == '0' ? text[1] | ' ' : 0;
    std::optional<Word> bits;
    if (prefix == 'f' || prefix == 'd') {
      result.kind = prefix == 'f' ? Operand::Kind::kFloat : Operand::Kind::kDouble;
      bits = number_in<Word>(text.substr(2), 16);
    } else if (text.find('.') != text.npos) {
      result.kind = Operand::Kind::kDouble;
      if (const std::optional<double> real = number_in<double>(text)) bits = word_of(*real);
    } else {
      if (text.ends_with('U')) text.remove_suffix(1);
      const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text[0] == '0' ? 8 : 10;
      bits = number_in<Word>(text.substr(base == 16 || base == 2 ? 2 : 0), base);
    }
    if (!bits) in_.fail("a number");
    result.bits = *bits;
    in_.take();
    const Word sign = Word{1} << (result.kind == Operand::Kind::kFloat ? 31 : 63);
    if (is_negative) result.bits = result.kind == Operand::Kind::kInteger ? -result.bits : result.bits ^ sign;
    return result;
  }

  size_t count(size_t most = 1 << 30) {
    const Word value = number().bits;
    if (value > most) refuse(in_.line, fmt::format("{} is past the limit of {} here", value, most));
    return value;
  }

  void section() {
    Section* into = in_.take(".debug_info") ? &info_ : in_.take(".debug_abbrev") ? &abbreviations_ : nullptr;
    if (locations_ && in_.take(".debug_loc")) into = &*locations_;
    if (into == nullptr) return skip_past("}");
    in_.expect("{");
    while (!in_.take("}")) {
      const std::optional<Type> type = type_named(in_.take().substr(1));
      if (!type) in_.fail("a size");
      do {
        const bool is_number = in_.at_number() || in_.peek() == "-";
        if (!is_number) into->symbols[into->bytes.size()] = in_.take();
        const Word bits = is_number || in_.take("+") ? number().bits : 0;
        into->bytes.append(reinterpret_cast<const char*>(&bits), type->bytes);
      } while (in_.take(","));
    }
  }

  Operand term() {
    if (in_.at_number() || in_.peek() == "-") return number();
    Operand result{.negated = in_.take("!")};
    const bool is_generic = in_.take("generic");
    if (is_generic) in_.expect("(");
    result.name = in_.take_name();
    if (is_generic) in_.expect(")");
    if (in_.take("+") || in_.peek() == "-") result.bits = number().bits;
    return result;
  }

  Operand list_until(std::string_view end) {
    Operand list{Operand::Kind::kList};
    while (!in_.take(end)) {
      if (!list.items.empty()) in_.expect(",");
      list.items.push_back(term());
    }
    return list;
  }

  Operand operand() {
    const Operand first = in_.take("{") ? list_until("}") : in_.take("(") ? list_until(")") : term();
    return in_.take("|") ? Operand{.kind = Operand::Kind::kList, .items = {first, term()}} : first;
  }

  void add_operand(std::vector<Operand>& operands) {
    if (!in_.take("[")) return operands.push_back(operand());
    operands.push_back(term());
    if (in_.take(",")) operands.push_back(operand());
    in_.expect("]");
  }

  void initial_values(Variable& variable) {
    int depth = 0;
    do {
      while (in_.take("{")) ++depth;
      const Operand value = term();
      if (value.kind == Operand::Kind::kName) variable.pointers.emplace_back(variable.initial.size(), value);
      const Word bits = value.literal(variable.type);
      for (int byte = 0; byte < variable.type.bytes; ++byte) variable.initial.push_back(bits >> 8 * byte);
      while (depth > 0 && in_.take("}")) --depth;
    } while (depth > 0 && in_.take(","));
    if (variable.bytes == 0) variable.bytes = variable.initial.size();
    if (depth > 0 || variable.initial.size() > variable.bytes) in_.fail("fewer initial values");
    if (!variable.pointers.empty() && variable.type.bytes != sizeof(Word)) in_.fail("pointers of 64 bits");
  }

  /// Returns the variable's index in Syntax::variables.
  size_t variable(size_t scope) {
    const std::optional<Space> space = space_named(in_.peek());
    if (!space) in_.fail("a variable or a function");
    in_.take();
    Variable variable{.space = *space, .alignment = 0};
    size_t elements = 1;
    while (in_.peek().starts_with('.')) {
      const std::string_view word = in_.take();
      if (const std::optional<Type> type = type_named(word.substr(1))) {
        variable.type = *type;
      } else if (word == ".align") {
        variable.alignment = std::bit_ceil(count(4096));
      } else if (word == ".attribute") {
        skip_past(")");
      } else if (word == ".ptr") {
        while (in_.peek().starts_with('.') || in_.at_number())
          in_.take();  // these describe what it points at
      } else if (word == ".v2" || word == ".v4") {
        elements = word[2] - '0';
      } else {
        refuse(in_.line, fmt::format("the machine lacks variables of the kind {}", word));
      }
    }
    variable.name = in_.take_name();
    variable.bytes = elements * variable.type.bytes;
    if (variable.alignment == 0) variable.alignment = variable.bytes;
    while (in_.take("[")) {
      variable.is_array = true;
      variable.bytes *= in_.peek() == "]" ? 0 : std::min<Word>(number().bits, limits_.variable_bytes + 1);
      if (variable.bytes > limits_.variable_bytes)
        refuse(in_.line, fmt::format("an array is past the limit of {} MiB", limits_.variable_bytes >> 20));
      in_.expect("]");
    }
    if (in_.take("=")) initial_values(variable);
    syntax_.scopes[scope].symbols.insert_or_assign(variable.name,
                                                   Symbol{Symbol::Kind::kVariable, syntax_.variables.size()});
    syntax_.variables.push_back(std::move(variable));
    return syntax_.variables.size() - 1;
  }

  std::vector<size_t> parameter_list(size_t scope) {
    std::vector<size_t> list;
    if (!in_.take("(")) return list;
    while (!in_.take(")")) {
      if (!list.empty()) in_.expect(",");
      if (in_.peek() != ".param") in_.fail("\".param\"");
      list.push_back(variable(scope));
    }
    return list;
  }

  size_t open_scope(size_t parent) {
    syntax_.scopes.push_back({parent});
    return syntax_.scopes.size() - 1;
  }

  /// Returns its name.
  std::string function() {
    Function function{.is_entry = in_.take() == ".entry"};
    const size_t scope = function.scope = open_scope(0);
    function.results = parameter_list(scope);
    function.name = in_.take_name();
    function.parameters = parameter_list(scope);
    while (in_.peek().starts_with('.')) {
      // The other directives are hints for tuning.
      const bool bounds = in_.take() == ".maxntid";
      uint64_t product = 1;
      while (in_.at_number()) {
        product = std::min<uint64_t>(product * count(), UINT32_MAX);
        in_.take(",");
      }
      if (bounds) function.most_threads = product;
    }
    if (in_.take(";")) return function.name;
    function.body_offset = offset() + 1;
    in_.expect("{");
    const Tokens start = in_;
    try {
      body(function, scope, 0);
    } catch (const KernelError& error) {
      function.refusal = error;
      function.statements.clear();
      in_ = start;
      in_.skip_block();
    }
    return syntax_.functions.emplace_back(std::move(function)).name;
  }

  /// No space need follow `.reg`.
  void registers(size_t scope) {
    size_t bytes = sizeof(Word);
    while (in_.peek().starts_with('.')) {
      const std::string_view word = in_.take();
      const Type type = type_named(word.substr(word.rfind('.') + 1)).value_or(kU64);
      bytes = type == kPredicate ? 1 : type.bytes;
    }
    do {
      std::string name = in_.take_name();
      if (in_.take("<")) {
        name += '<';
        skip_past(">");
      }
      syntax_.scopes[scope].symbols.insert_or_assign(name, Symbol{Symbol::Kind::kRegister, bytes});
    } while (in_.take(","));
    in_.expect(";");
  }

  /// Code from CUDA's headers counts as the line that called it, which the `.loc` before it names.
  void location() {
    const size_t file = count(), line = count();
    count();
    is_in_the_groups_ = file == file_of_the_groups_;
    const int own = lines_.line_of(file, line);
    if (own > 0) in_.line = own;
    is_a_librarys_ = own == 0;
    while (in_.take(",")) {
      if (in_.take() == "function_name") {
        term();
      } else {
        const size_t caller = count(), at = count();
        count();  // the column
        if (own == 0 && lines_.line_of(caller, at) > 0) in_.line = lines_.line_of(caller, at);
      }
    }
  }

  void statement(Function& function, size_t scope) {
    Statement statement{
        .line = in_.line, .scope = scope, .offset = offset(), .is_of_the_groups = is_in_the_groups_};
    statement.is_a_librarys = is_a_librarys_;
    if (in_.take("@")) statement.guard = term();
    statement.opcode = in_.take_name();
    if (in_.take(":")) {
      syntax_.scopes[scope].symbols.insert_or_assign(
          statement.opcode, Symbol{Symbol::Kind::kLabel, function.statements.size()});
      if (in_.take(".callprototype")) skip_past(";");
      return;
    }
    while (!in_.take(";")) {
      if (!statement.operands.empty()) in_.expect(",");
      add_operand(statement.operands);
    }
    if (++statements_ > limits_.statements)
      refuse(0, fmt::format("the kernel is past the limit of {} instructions", limits_.statements));
    function.statements.push_back(std::move(statement));
  }

  void body(Function& function, size_t scope, int depth) {
    if (depth > kDeepestNesting) in_.fail("fewer braces");
    while (!in_.take("}")) {
      if (in_.take("{")) {
        body(function, open_scope(scope), depth + 1);
      } else if (in_.peek().starts_with(".reg")) {
        registers(scope);
      } else if (in_.take(".loc")) {
        location();
      } else if (in_.take(".pragma")) {
        skip_past(";");
      } else if (in_.peek().starts_with('.')) {
        variable(scope);
        in_.expect(";");
      } else {
        statement(function, scope);
      }
    }
  }

  size_t offset() const { return in_.peek().data() - start_; }

  Tokens in_;
  const char* start_;
  LineTable lines_;
  ModuleLimits limits_;
  Section info_, abbreviations_;
  std::optional<Section> locations_;
  Syntax syntax_;
  size_t statements_ = 0;
  std::optional<size_t> file_of_the_groups_;
  bool is_in_the_groups_ = false, is_a_librarys_ = false;
};

}  // namespace

Syntax parse(std::string_view ptx, const Source& source, const ModuleLimits& limits, bool watches_variables) {
  if (ptx.size() > limits.ptx_bytes)
    refuse(0, fmt::format("the compiled kernel is past the limit of {} MiB of PTX", limits.ptx_bytes >> 20));
  return Parser(ptx, source, limits, watches_variables).parse_file();
}

}  // namespace pixelrace::emu
