#include "app/kernel/search.hpp"

#include "cuda/base/text.hpp"

namespace pixelrace {

void TextSearch::open(const TextBuffer& buffer, bool to_replace) {
  const std::string selected = buffer.selected();
  if (!selected.empty() && selected.find('\n') == selected.npos) wanted = selected;
  is_open = has_focus = takes_focus = true;
  replaces = to_replace;
}

std::vector<size_t> TextSearch::matches(const TextBuffer& buffer) const {
  std::vector<size_t> found;
  if (wanted.empty()) return found;
  const std::string text = wanted == lower_case(wanted) ? lower_case(buffer.text()) : buffer.text();
  for (size_t at = text.find(wanted); at != text.npos; at = text.find(wanted, at + wanted.size()))
    found.push_back(at);
  return found;
}

void TextSearch::select(TextBuffer& buffer, Which which) const {
  const std::vector<size_t> found = matches(buffer);
  if (found.empty()) return;
  const auto [from, to] = buffer.selection();
  const size_t later = std::ranges::lower_bound(found, which == Which::kNext ? to : from) - found.begin(),
               at = found[(later + found.size() - (which == Which::kPrevious ? 1 : 0)) % found.size()];
  buffer.move_to(at);
  buffer.move_to(at + wanted.size(), true);
}

void TextSearch::replace_one(TextBuffer& buffer) const {
  const auto [from, to] = buffer.selection();
  if (to - from == wanted.size() && std::ranges::binary_search(matches(buffer), from))
    buffer.type(replacement);
  select(buffer, Which::kHere);
}

size_t TextSearch::replace_all(TextBuffer& buffer) const {
  std::string text;
  size_t copied = 0;
  const std::vector<size_t> found = matches(buffer);
  for (const size_t at : found) {
    text.append(buffer.text(), copied, at - copied).append(replacement);
    copied = at + wanted.size();
  }
  buffer.replace_all(text.append(buffer.text(), copied));
  return found.size();
}

}  // namespace pixelrace
