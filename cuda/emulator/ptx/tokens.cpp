#include "cuda/emulator/ptx/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/emulator/ptx/kernel_error.hpp"

namespace pixelrace::emu {
namespace {

bool is_in_a_word(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '$' ||
         c == '%' || c == '.';
}

size_t end_of(std::string_view text, std::string_view mark, size_t from) {
  const size_t found = text.find(mark, from);
  return found == text.npos ? text.size() : found + mark.size();
}

}  // namespace

void Tokens::advance() {
  while (true) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with("//") && !rest_.starts_with("/*")) break;
    rest_.remove_prefix(end_of(rest_, rest_[1] == '/' ? "\n" : "*/", 2));
  }
  size_t length = 0;
  while (length < rest_.size()) {
    const bool is_qualified = length > 0 && rest_.substr(length).starts_with("::");
    if (!is_qualified && !is_in_a_word(rest_[length])) break;
    length += is_qualified ? 2 : 1;
  }
  if (length == 0 && !rest_.empty()) length = rest_[0] == '"' ? end_of(rest_, "\"", 1) : 1;
  next_ = rest_.substr(0, length);
  rest_.remove_prefix(length);
}

std::string_view Tokens::take() {
  const std::string_view taken = next_;
  if (taken.empty()) fail("more");
  advance();
  return taken;
}

bool Tokens::take(std::string_view wanted) {
  if (next_ != wanted) return false;
  advance();
  return true;
}

void Tokens::expect(std::string_view wanted) {
  if (!take(wanted)) fail(fmt::format("\"{}\"", wanted));
}

std::string Tokens::take_name() {
  if (next_.empty() || !is_in_a_word(next_[0]) || next_[0] == '.' || at_number()) fail("a name");
  return std::string(take());
}

void Tokens::skip_block() {
  for (int depth = 1; depth > 0;) {
    const std::string_view token = take();
    depth += token == "{" ? 1 : token == "}" ? -1 : 0;
  }
}

void Tokens::fail(std::string_view expected) const {
  refuse(line, fmt::format("the machine cannot read this PTX: expected {}, found {}", expected,
                           next_.empty() ? "its end" : fmt::format("\"{}\"", next_.substr(0, 60))));
}

}  // namespace pixelrace::emu
