#include "render/tasks/signature.hpp"

#include <algorithm>

#include "cuda/emulator/compiler/source.hpp"

namespace pixelrace {
namespace {

using Words = emu::SourceWords;

// clang-format off
constexpr auto kTypes = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"double", "f64"}, {"float", "f32"}, {"char", "s8"}, {"uchar", "u8"}, {"short", "s16"}, {"ushort", "u16"},
    {"long", "s64"}, {"size_t", "u64"}, {"int", "s32"}, {"uint", "u32"}, {"unsigned", "u32"}, {"bool", "u8"},
    {"uint8_t", "u8"}, {"uint16_t", "u16"}, {"uint32_t", "u32"}, {"uint64_t", "u64"}, {"int16_t", "s16"},
    {"int32_t", "s32"}, {"int64_t", "s64"}});
// clang-format on

emu::Element element_in(const Words& words) {
  if (std::ranges::count(words, "*") > 1) return {emu::kU64};
  for (const auto& [name, type] : kTypes) {
    for (const std::string_view word : words) {
      const bool is_vector = word.size() == name.size() + 1 && word.starts_with(name) && word.back() >= '2' &&
                             word.back() <= '4';
      if (word != name && !is_vector) continue;
      emu::Element element{emu::type_named(type).value_or(emu::kU32), is_vector ? word.back() - '0' : 1};
      if (std::ranges::count(words, "unsigned") > 0) element.type.kind = emu::Type::Kind::kUnsigned;
      return element;
    }
  }
  return {};
}

DeclaredParameter declared_by(Words words) {
  const auto bracket = std::ranges::find(words, "[");
  const bool is_pointer = bracket != words.end() || std::ranges::count(words, "*") > 0;
  words.erase(bracket, words.end());
  if (words.size() < 2 || !emu::is_a_name(words.back())) return {"", is_pointer};
  std::string name(words.back());
  words.pop_back();
  return {std::move(name), is_pointer, element_in(words)};
}

}  // namespace

std::vector<DeclaredParameter> parameters_in(std::string_view source, std::string_view kernel, size_t count) {
  const Words words = emu::source_words(source), opening{kernel, "("};
  std::vector<DeclaredParameter> all;
  Words one;
  auto word = std::search(words.begin(), words.end(), opening.begin(), opening.end());
  for (std::ranges::advance(word, std::ssize(opening), words.end()); word != words.end(); ++word) {
    if (*word != "," && *word != ")") {
      one.push_back(*word);
      continue;
    }
    all.push_back(declared_by(std::exchange(one, {})));
    if (*word == ")") break;
  }
  if (all.size() != count) all.assign(count, {});
  for (size_t i = 0; i < count; ++i) {
    if (all[i].name.empty()) all[i].name = "argument" + std::to_string(i + 1);
  }
  return all;
}

}  // namespace pixelrace
