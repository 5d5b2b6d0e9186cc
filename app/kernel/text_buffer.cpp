#include "app/kernel/text_buffer.hpp"

#include <fmt/format.h>

#include "cuda/base/error.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace {
namespace {

constexpr size_t kTabColumns = 4, kPageLines = 20;
constexpr std::string_view kIndent = "  ";

bool continues_a_letter(char byte) { return (byte & 0xC0) == 0x80; }

}  // namespace

TextBuffer::TextBuffer(std::string_view text) : text_(text) { index(); }

void TextBuffer::index() {
  starts_.assign(1, 0);
  for (size_t at = text_.find('\n'); at != std::string::npos; at = text_.find('\n', at + 1))
    starts_.push_back(at + 1);
  inks_ = highlight(text_);
  widest_ = 0;
  for (size_t line = 0; line < lines(); ++line) widest_ = std::max(widest_, column_of(end_of(line)));
}

size_t TextBuffer::line_of(size_t place) const {
  return std::ranges::upper_bound(starts_, place) - starts_.begin() - 1;
}

size_t TextBuffer::after(size_t place) const {
  if (place >= text_.size()) return text_.size();
  if (text_[place++] == '\n') return place;
  while (place < text_.size() && continues_a_letter(text_[place])) ++place;
  return place;
}

size_t TextBuffer::before(size_t place) const {
  if (place > 0) --place;
  while (place > 0 && continues_a_letter(text_[place]) && text_[place - 1] != '\n') --place;
  return place;
}

size_t TextBuffer::column_after(size_t place, size_t column) const {
  return text_[place] == '\t' ? (column / kTabColumns + 1) * kTabColumns : column + 1;
}

size_t TextBuffer::column_of(size_t place) const {
  size_t column = 0;
  for (size_t at = start_of(line_of(place)); at < place; at = after(at)) column = column_after(at, column);
  return column;
}

size_t TextBuffer::place_at(size_t line, size_t column) const {
  if (line >= lines()) return text_.size();
  size_t at = start_of(line);
  for (size_t reached = 0; at < end_of(line) && reached < column; at = after(at))
    reached = column_after(at, reached);
  return at;
}

size_t TextBuffer::end_of_indent(size_t line) const {
  return std::min(text_.find_first_not_of(" \t", start_of(line)), end_of(line));
}

std::string TextBuffer::selected() const {
  const auto [from, to] = selection();
  return text_.substr(from, to - from);
}

void TextBuffer::move_to(size_t place, bool selects) {
  caret_ = std::min(place, text_.size());
  if (!selects) anchor_ = caret_;
  goal_ = column_of(caret_);
  is_typing_a_word_ = false;
  ++revision_;
}

void TextBuffer::select_word() {
  size_t to = caret_;
  while (to < text_.size() && is_word_byte(text_[to])) ++to;
  move_to(start_of_word(caret_));
  move_to(to, true);
}

size_t TextBuffer::start_of_word(size_t place) const {
  while (place > 0 && is_word_byte(text_[place - 1])) --place;
  return place;
}

std::optional<std::pair<size_t, size_t>> TextBuffer::matching_brackets() const {
  constexpr std::string_view kBrackets = "()[]{}";
  for (const size_t from : {caret_ - 1, caret_}) {
    const size_t kind =
        from < text_.size() && inks_[from] == Ink::kPlain ? kBrackets.find(text_[from]) : kBrackets.npos;
    if (kind == kBrackets.npos) continue;
    int depth = 0;
    for (size_t at = from; at < text_.size(); at = kind % 2 == 0 ? at + 1 : at - 1) {
      if (inks_[at] != Ink::kPlain) continue;
      depth += text_[at] == kBrackets[kind] ? 1 : text_[at] == kBrackets[kind ^ 1] ? -1 : 0;
      if (depth == 0) return std::pair(from, at);
    }
  }
  return std::nullopt;
}

std::pair<size_t, size_t> TextBuffer::selected_lines() const {
  const auto [from, to] = selection();
  return {line_of(from), line_of(from == to ? to : to - 1)};
}

std::string TextBuffer::text_of(size_t first_line, size_t last_line) const {
  return text_.substr(start_of(first_line), end_of(last_line) - start_of(first_line));
}

size_t TextBuffer::target_of(Motion motion) const {
  const size_t line = line_of(caret_),
               reach = motion == Motion::kUp || motion == Motion::kDown ? 1 : kPageLines;
  size_t at = caret_;
  switch (motion) {
    case Motion::kLeft:
      return before(at);
    case Motion::kRight:
      return after(at);
    case Motion::kWordLeft:
      while (at > 0 && !is_word_byte(text_[at - 1])) --at;
      while (at > 0 && is_word_byte(text_[at - 1])) --at;
      return at;
    case Motion::kWordRight:
      while (at < text_.size() && !is_word_byte(text_[at])) ++at;
      while (at < text_.size() && is_word_byte(text_[at])) ++at;
      return at;
    case Motion::kUp:
    case Motion::kPageUp:
      return line < reach ? 0 : place_at(line - reach, goal_);
    case Motion::kDown:
    case Motion::kPageDown:
      return place_at(line + reach, goal_);
    case Motion::kHome:
      return at == end_of_indent(line) ? start_of(line) : end_of_indent(line);
    case Motion::kEnd:
      return end_of(line);
    default:
      return motion == Motion::kTop ? 0 : text_.size();
  }
}

void TextBuffer::move(Motion motion, bool selects) {
  const auto [from, to] = selection();
  if (!selects && from != to && motion <= Motion::kRight) return move_to(motion == Motion::kLeft ? from : to);
  const size_t goal = goal_;
  move_to(target_of(motion), selects);
  if (motion >= Motion::kUp && motion <= Motion::kPageDown) goal_ = goal;
}

TextBuffer::Edit TextBuffer::apply(const Edit& edit) {
  text_.replace(edit.at, edit.removed.size(), edit.added);
  index();
  move_to(edit.at + edit.added.size());
  return {edit.at, edit.added, edit.removed};
}

void TextBuffer::replace(size_t from, size_t to, std::string_view words) {
  if (from == to && words.empty()) return;
  if (text_.size() - (to - from) + words.size() > emu::kMaxKernelBytes)
    throw Error(
        fmt::format("that would take the kernel past the limit of {} KiB", emu::kMaxKernelBytes >> 10));
  undo_.push_back(apply({from, text_.substr(from, to - from), std::string(words)}));
  redo_.clear();
}

void TextBuffer::type(std::string_view words) {
  auto [from, to] = selection();
  const size_t line = line_of(from);
  if (words == "}" && from == end_of_indent(line) &&
      std::string_view(text_).substr(0, from).ends_with(kIndent))
    from -= kIndent.size();
  const bool is_of_a_word = !words.empty() && std::ranges::all_of(words, is_word_byte),
             joins = is_typing_a_word_ && is_of_a_word;
  replace(from, to, words);
  if (joins) {
    undo_.pop_back();
    undo_.back().removed += words;
  }
  is_typing_a_word_ = is_of_a_word;
}

void TextBuffer::erase(Motion motion) {
  const size_t other = anchor_ != caret_ ? anchor_ : target_of(motion);
  replace(std::min(other, caret_), std::max(other, caret_), "");
}

void TextBuffer::break_line() {
  const size_t from = selection().first, line = line_of(from);
  const std::string indent =
      text_.substr(start_of(line), std::min(end_of_indent(line), from) - start_of(line));
  type("\n" + indent + std::string(from > 0 && text_[from - 1] == '{' ? kIndent : ""));
}

void TextBuffer::indent(bool outwards) {
  const auto [from, to] = selection();
  if (!outwards && from == to) return type(kIndent);
  const auto [first, last] = selected_lines();
  const size_t start = start_of(first);
  std::string block;
  for (size_t line = first; line <= last; ++line) {
    const size_t dropped = outwards ? std::min(end_of_indent(line) - start_of(line), kIndent.size()) : 0;
    block += fmt::format("{}{}{}", line > first ? "\n" : "", outwards ? "" : kIndent,
                         text_.substr(start_of(line) + dropped, end_of(line) - start_of(line) - dropped));
  }
  replace(start, end_of(last), block);
  if (from != to) anchor_ = start;
}

void TextBuffer::toggle_comment() {
  const auto [first, last] = selected_lines();
  size_t indent = SIZE_MAX;
  bool are_comments = true;
  for (size_t line = first; line <= last; ++line) {
    if (end_of_indent(line) == end_of(line)) continue;
    indent = std::min(indent, end_of_indent(line) - start_of(line));
    are_comments = are_comments && text_.compare(end_of_indent(line), 2, "//") == 0;
  }
  if (indent == SIZE_MAX) return type("// ");
  std::string block;
  for (size_t line = first; line <= last; ++line) {
    std::string words = text_of(line, line);
    if (const size_t code = end_of_indent(line) - start_of(line); code < words.size())
      are_comments ? words.erase(code, words.compare(code, 3, "// ") == 0 ? 3 : 2)
                   : words.insert(indent, "// ");
    block.append(line > first ? "\n" : "").append(words);
  }
  const size_t start = start_of(first), from_the_end = end_of(last) - std::min(caret_, end_of(last));
  const bool has_selection = anchor_ != caret_;
  replace(start, end_of(last), block);
  if (has_selection) {
    anchor_ = start;
  } else {
    move_to(caret_ - std::min(from_the_end, block.size()));
  }
}

void TextBuffer::move_lines(bool upwards) {
  const auto [first, last] = selected_lines();
  if (upwards ? first == 0 : last + 1 == lines()) return;
  const size_t other = upwards ? first - 1 : last + 1, anchor = anchor_, caret = caret_;
  const std::string moved = text_of(first, last), passed = text_of(other, other);
  replace(start_of(std::min(first, other)), end_of(std::max(last, other)),
          upwards ? moved + '\n' + passed : passed + '\n' + moved);
  const auto shifted = [&](size_t place) {
    return upwards ? place - passed.size() - 1 : place + passed.size() + 1;
  };
  move_to(shifted(anchor));
  move_to(shifted(caret), true);
}

void TextBuffer::duplicate_lines() {
  const auto [first, last] = selected_lines();
  const std::string copy = '\n' + text_of(first, last);
  const size_t caret = caret_;
  replace(end_of(last), end_of(last), copy);
  move_to(caret + copy.size());
}

void TextBuffer::replace_all(std::string_view text) {
  if (text == text_) return;
  const size_t line = line_of(caret_);
  replace(0, text_.size(), text);
  move_to(place_at(line, 0));
}

void TextBuffer::undo() {
  if (undo_.empty()) return;
  redo_.push_back(apply(undo_.back()));
  undo_.pop_back();
}

void TextBuffer::redo() {
  if (redo_.empty()) return;
  undo_.push_back(apply(redo_.back()));
  redo_.pop_back();
}

}  // namespace pixelrace
