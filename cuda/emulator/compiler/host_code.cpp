#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <optional>
#include <set>
#include <span>
#include <utility>

#include "cuda/emulator/compiler/includes.hpp"
#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/emulator/ptx/kernel_error.hpp"

namespace pixelrace::emu {
namespace {

using Names = std::set<std::string_view>;
/// One declaration outside any function.
using Item = std::span<const std::string_view>;

bool has(Item item, std::string_view word) { return std::ranges::count(item, word) > 0; }

bool is_a_function(Item item) {
  const Item head(item.begin(), std::ranges::find(item, "{"));
  const auto bracket = std::ranges::find(head, "(");
  // A default in a template's brackets is no initialiser.
  return bracket != head.end() && (head[0] == "template" || !has({head.begin(), bracket}, "="));
}

/// Gives nothing if the braces do not match. Those of a namespace or of `extern "C"` belong to no item.
std::optional<std::vector<Item>> items_in(const SourceWords& words) {
  std::vector<Item> items;
  int depth = 0;
  for (auto start = words.begin(), word = start; word != words.end(); ++word) {
    const Item item(start, word + 1);
    const bool opens_a_space = *word == "{" && item.size() <= 3 &&
                               (item[0] == "namespace" || (item[0] == "extern" && item[1][0] == '"'));
    if (depth == 0 && (opens_a_space || *word == "}")) {
      start = word + 1;
      continue;
    }
    depth += *word == "{" ? 1 : *word == "}" ? -1 : 0;
    if (depth == 0 && (*word == ";" || (*word == "}" && is_a_function(item)))) {
      items.push_back(item);
      start = word + 1;
    }
  }
  return depth == 0 ? std::optional(items) : std::nullopt;
}

/// It may give a few names too many, which only keeps more code.
Names declared_by(Item item) {
  if (is_a_function(item) && item[0] != "typedef") {
    const auto bracket = std::ranges::find(item, "(");
    return bracket == item.begin() || !is_a_name(bracket[-1]) ? Names() : Names{bracket[-1]};
  }
  Names names;
  int depth = 0;
  for (size_t i = 1; i < item.size(); ++i) {
    const bool follows_a_name =
        item[i].size() == 1 && std::string_view(";,=[{}:)").find(item[i]) != item[i].npos;
    if (follows_a_name && is_a_name(item[i - 1]) && (depth == 0 || has(item, "enum")))
      names.insert(item[i - 1]);
    depth += item[i] == "{" ? 1 : item[i] == "}" ? -1 : 0;
  }
  return names;
}

SourceWords fields_of(Item item) {
  SourceWords fields;
  for (auto word = std::ranges::find(item, "{"); word != item.end() && *word != "}"; ++word) {
    if (*word == ";" || *word == ",") fields.push_back(word[-1]);
  }
  std::ranges::sort(fields);
  return fields;
}

class Stripper {
 public:
  explicit Stripper(const Source& source) : source_(source), text_(source.joined), result_(text_) {
    for (const std::string_view word : source_words(text_))
      (word[0] == '#' ? directives_ : words_).push_back(word);
    for (const std::string_view directive : directives_) {
      const SourceWords parts = source_words(directive.substr(1));
      has_conditionals_ = has_conditionals_ || (!parts.empty() && parts[0].starts_with("if"));
      if (parts.size() < 2 || parts[0] != "define") continue;
      macros_.push_back(parts);
      if (is_for_the_device(parts)) device_words_.insert(parts[1]);
    }
  }

  DeviceCode strip(const SourceWords& declarations, const SourceWords& instance) {
    std::vector<Item> items = items_in(words_).value_or(std::vector<Item>());
    const bool is_a_program =
        std::ranges::any_of(items, [](Item item) { return declared_by(item).contains("main"); });
    if (declarations.size() > 1) drop_copy_of(declarations, items);
    keep_what_is_used(items, {instance.begin(), instance.end()});
    // Without a main, a stray word is more likely a slip than host code.
    for (const Item item : items) {
      if (is_a_program || (is_a_function(item) && has(item, "{"))) blank(item);
    }
    DeviceCode code;
    for (const std::string_view directive : directives_) {
      const std::optional<Include> include = include_in(directive);
      // One of the user's own headers could decide an #if, and that would change the kernel in silence.
      if (!is_a_program || !include || include->is_built_in() || (include->is_quoted && has_conditionals_))
        continue;
      blank({&directive, 1});
      const bool is_the_systems =
          include->name.starts_with("sys/") || include->name.find('.') == std::string::npos;
      if (include->is_quoted || !is_the_systems)
        code.missing_headers.emplace_back(include->name, line_of(directive));
    }
    for (size_t at = 0; at + 2 < words_.size() && is_a_program; ++at) {
      if (words_[at].starts_with("cudaMemcpyToSymbol") && words_[at + 1] == "(" && is_a_name(words_[at + 2]))
        code.filled_variables.emplace_back(words_[at + 2], line_of(words_[at]));
    }
    code.text = std::move(result_);
    return code;
  }

 private:
  bool is_for_the_device(Item item) const {
    return std::ranges::any_of(item, [&](std::string_view word) { return device_words_.contains(word); });
  }

  size_t line_of(std::string_view word) const { return 1 + std::count(text_.c_str(), word.data(), '\n'); }

  void drop_copy_of(const SourceWords& declaration, std::vector<Item>& items) {
    const std::string_view name = declaration[1];
    const auto copy = std::ranges::find_if(items, [&](Item item) {
      return !is_a_function(item) && has(item, "struct") && has(item, "{") &&
             declared_by(item).contains(name);
    });
    if (copy == items.end()) return;
    if (fields_of(*copy) != fields_of(declaration)) {
      refuse(source_.origin_of(line_of(copy->front())),
             fmt::format(
                 "this {} has other fields than the task's: {}. Leave it out, since the task declares it",
                 name, fmt::join(fields_of(declaration), ", ")));
    }
    blank(*copy);
    items.erase(copy);
  }

  /// Leaves in `items` what no device code reaches.
  void keep_what_is_used(std::vector<Item>& items, Names used) const {
    for (size_t known = SIZE_MAX; std::exchange(known, used.size()) != used.size();) {
      std::erase_if(items, [&](Item item) {
        const bool stays =
            is_for_the_device(item) || (item.size() > 1 && item[1] == "namespace") ||
            std::ranges::any_of(declared_by(item), [&](auto name) { return used.contains(name); });
        if (stays) used.insert(item.begin(), item.end());
        return stays;
      });
      for (const SourceWords& macro : macros_) {
        if (used.contains(macro[1])) used.insert(macro.begin(), macro.end());
      }
    }
  }

  /// Blanks word by word, so that an #if among the words stays whole.
  void blank(Item item) {
    for (const std::string_view word : item) {
      char* start = &result_[word.data() - text_.data()];
      std::replace_if(
          start, start + word.size(), [](char letter) { return letter != '\n'; }, ' ');
    }
  }

  const Source& source_;
  const std::string& text_;
  std::string result_;
  SourceWords words_, directives_;
  std::vector<SourceWords> macros_;
  bool has_conditionals_ = false;
  Names device_words_{"__global__", "__device__", "__constant__", "__shared__"};
};

}  // namespace

DeviceCode without_host_code(const Source& source, std::string_view declarations, std::string_view instance) {
  const SourceWords words = source_words(declarations);
  const auto end = std::ranges::find(words, "}");
  return Stripper(source).strip({words.begin(), end}, source_words(instance));
}

std::string launched_instance(std::string_view text, std::string_view kernel) {
  const SourceWords words = source_words(text), launch{">", "<", "<", "<"};
  std::set<std::string> instances;
  for (auto end = words.begin();
       (end = std::search(end, words.end(), launch.begin(), launch.end())) != words.end(); ++end) {
    auto start = end;
    for (int depth = 1; depth > 0 && start != words.begin() && *start != ";";) {
      --start;
      depth += *start == ">" ? 1 : *start == "<" ? -1 : 0;
    }
    if (start != words.begin() && *start == "<" && (kernel.empty() || start[-1] == kernel))
      instances.emplace(start[-1].data(), end->data() + 1);
  }
  return instances.size() == 1 ? *instances.begin() : "";
}

}  // namespace pixelrace::emu
