// Even with no optimiser, the compiler folds arithmetic on a variable that has no value, turns a constant
// index into a plain offset in the frame, and describes no `__shared__` variable of a function. Small
// additions to the text prevent each.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cuda/base/text.hpp"
#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/emulator/ptx/line_table.hpp"

namespace pixelrace::emu {
namespace {

class Instrumenter {
 public:
  Instrumenter(std::string_view text, const Syntax& compiled, const FileFinder& files) : text_(text) {
    read_words(files);
    for (const Variable& variable : compiled.variables) {
      const Declaration& declared = variable.declared;
      if (declared.type != nullptr) declared_[{declared.line, declared.name}] = false;
      if (variable.space == Space::kShared && declared.type == nullptr)
        shared_.insert(plain_name(variable.name));
    }
    for (const Function& function : compiled.functions) {
      for (const auto& [name, type, line, is_parameter, offset] : function.declarations) {
        // A template's variable may be a number in one instance and a struct in another.
        bool& is_scalar = declared_.try_emplace({line, name}, true).first->second;
        is_scalar = is_scalar && type->is_scalar() && !is_parameter;
        if (offset && type->kind == DataType::Kind::kArray) local_arrays_.insert(name);
        if (!type->name.starts_with("const ")) variables_.insert(name);
      }
    }
  }

  std::string run() {
    std::string probes;
    bool has_storage_class = false, is_shared = false;
    for (size_t at = 1; at + 1 < words_.size(); ++at) {
      const std::string_view word = words_[at], before = words_[at - 1], after = words_[at + 1];
      const int line = lines_[at];
      // The preprocessor turns __shared__ into an attribute.
      is_shared = is_shared || before == "__shared__" ||
                  (before == "shared" && at > 3 && words_[at - 4] == "__attribute__");
      has_storage_class = has_storage_class || is_shared || before == "static" || before == "extern";
      if (word == ";") insert_after(word, std::exchange(probes, ""));
      if (word == ";" || word == "{" || word == "}") has_storage_class = is_shared = false;
      if (line == 0 || !is_a_name(word) || is_a_member(at)) continue;
      const std::string name(word);
      // On its own line, a name is declared before it is used.
      const auto declaration = declared_.extract({line, name});
      const bool follows_a_type =
          is_a_name(before) && before != "return" && before != "else" && before != "do";
      const bool ends = after == ";" || after == ",";
      if (is_shared && shared_.contains(name) && (ends || after == "[")) {
        probes += fmt::format(" decltype({1})* {0}{1};", kTypeProbe, name);
      } else if (declaration && declaration.mapped() && ends && !has_storage_class &&
                 (follows_a_type || before == "*" || before == "," || before == ">")) {
        insert_after(word, fmt::format(" = (decltype({0}))__pixelrace_unwritten(\"{0}\")", name));
      } else if (!declaration && !follows_a_type && !has_storage_class && local_arrays_.contains(name) &&
                 has_constant_index(at)) {
        insert_after(before, " __pixelrace_opaque(");
        insert_after(word, ")");
      }
    }
    return result_.append(text_.substr(copied_));
  }

 private:
  void read_words(const FileFinder& files) {
    std::optional<size_t> file = 0;
    size_t line = 1;
    const char* counted = text_.data();
    for (const std::string_view word : source_words(text_)) {
      line += std::count(std::exchange(counted, word.data()), word.data(), '\n');
      if (word[0] != '#') {
        words_.push_back(word);
        lines_.push_back(file ? line_in(*file, line) : 0);
      } else if (const auto marked = number_in<size_t>(trimmed(word.substr(1, word.find('"') - 1)));
                 marked && files) {
        file = files(unquoted(word));
        line = *marked - 1;
      }
    }
  }

  bool is_a_member(size_t at) const {
    const std::string_view before =
        text_.substr(0, words_[at - 1].data() + words_[at - 1].size() - text_.data());
    return before.ends_with('.') || before.ends_with("->") || before.ends_with("::");
  }

  bool has_constant_index(size_t at) const {
    if (words_[at + 1] != "[") return false;
    for (at += 2; at < words_.size() && words_[at] != "]"; ++at) {
      if (words_[at] == "[" || words_[at] == "." || variables_.contains(std::string(words_[at])))
        return false;
    }
    return true;
  }

  void insert_after(std::string_view word, const std::string& addition) {
    const size_t end = word.data() + word.size() - text_.data();
    result_.append(text_.substr(copied_, end - copied_)).append(addition);
    copied_ = end;
  }

  std::string_view text_;
  SourceWords words_;
  /// This has the line of each word, or 0 in a library.
  std::vector<int> lines_;
  /// This says of each line and name whether it declares a local scalar.
  std::map<std::pair<int, std::string>, bool> declared_;
  std::set<std::string> shared_, local_arrays_, variables_;
  std::string result_;
  size_t copied_ = 0;
};

}  // namespace

std::string instrumented(std::string_view text, const Syntax& compiled, const FileFinder& files) {
  return Instrumenter(text, compiled, files).run();
}

std::string helpers_of_instrumented_text() {
  return fmt::format(R"cuda(
inline __attribute__((host)) __attribute__((device)) unsigned long long __pixelrace_unwritten(const char* name) {{
  unsigned long long value;
  asm volatile("xor.b64 %0, %1, {:#x};" : "=l"(value) : "l"(name));
  return value;
}}
template <class T> __attribute__((host)) __attribute__((device)) constexpr T& __pixelrace_opaque(T& array) {{ return array; }}
)cuda",
                     kMarkOfNoValue);
}

}  // namespace pixelrace::emu
