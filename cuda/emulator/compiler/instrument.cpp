// Even with no optimiser, the compiler folds arithmetic on a variable that has no value, turns a constant
// index into a plain offset in the frame, and describes no `__shared__` variable of a function. Small
// additions to the text prevent each. headers.cpp defines what they call.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "cuda/emulator/compiler/source_words.hpp"

namespace pixelrace::emu {
namespace {

class Instrumenter {
 public:
  Instrumenter(std::string_view text, const Syntax& compiled) : text_(text), words_(source_words(text)) {
    std::erase_if(words_, [](std::string_view word) { return word[0] == '#'; });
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
    int line = 1;
    std::string probes;
    bool has_storage_class = false, is_shared = false;
    for (size_t at = 1; at + 1 < words_.size(); ++at) {
      const std::string_view word = words_[at], before = words_[at - 1], after = words_[at + 1];
      line += static_cast<int>(std::count(at == 1 ? text_.data() : before.data(), word.data(), '\n'));
      is_shared = is_shared || before == "__shared__";
      has_storage_class = has_storage_class || is_shared || before == "static" || before == "extern";
      if (word == ";") insert_after(word, std::exchange(probes, ""));
      if (word == ";" || word == "{" || word == "}") has_storage_class = is_shared = false;
      if (!is_a_name(word) || is_a_member(at)) continue;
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
  /// This says of each line and name whether it declares a local scalar.
  std::map<std::pair<int, std::string>, bool> declared_;
  std::set<std::string> shared_, local_arrays_, variables_;
  std::string result_;
  size_t copied_ = 0;
};

}  // namespace

std::string instrumented(std::string_view text, const Syntax& compiled) {
  return Instrumenter(text, compiled).run();
}

}  // namespace pixelrace::emu
