#include "app/figures/style/prose.hpp"

#include <algorithm>

namespace pixelrace {
namespace {

/// Only a whole paragraph can run from right to left, so other scripts stay whole unless they have code.
bool stays_whole(const char* words) {
  return std::ranges::count(std::string_view(words), '`') < 2 && !Fonts::is_plain(words);
}

/// Sets words into lines, and draws them if it has a list.
class Compositor {
 public:
  explicit Compositor(float width, ImDrawList* list = nullptr, ImVec2 corner = {}, ImU32 colour = 0)
      : width_(width), list_(list), colour_(colour), corner_(corner) {}

  ImVec2 set(std::string_view words) {
    while (!words.empty()) {
      if (words[0] == '\n') {
        new_line();
        words.remove_prefix(1);
        continue;
      }
      size_t length = words[0] == ' ' ? 1 : length_of_word(words);
      if (words.substr(0, length).find('`') == words.npos) length = fitting_part(words.substr(0, length));
      const std::string_view word = words.substr(0, length);
      if (at_.x > 0 && word != " " && at_.x + pass(word, false) > width_) new_line();
      pass(word, true);
      words.remove_prefix(length);
    }
    return {width_, at_.y + size_};
  }

 private:
  void new_line() { at_ = {0, at_.y + line_}; }

  /// Code stays together with its spaces, and with the signs that touch it. So does a pair such as (3, 11).
  static size_t length_of_word(std::string_view words) {
    constexpr size_t kLongestPair = 12;
    size_t end = 0;
    const auto is_within_a_pair = [&] {
      return words[0] == '(' && end < kLongestPair && words[end - 1] == ',';
    };
    while (end < words.size() && (words[end] != ' ' || is_within_a_pair()) && words[end] != '\n') {
      const size_t close = words[end] == '`' ? words.find('`', end + 1) : words.npos;
      end = (close == words.npos ? end : close) + 1;
    }
    return end;
  }

  /// A script with no spaces has words that are longer than a line.
  size_t fitting_part(std::string_view word) {
    constexpr size_t kLongestLine = 400;
    size_t length = std::min(word.size(), kLongestLine);
    while (length > 4 && pass(word.substr(0, length), false) > width_) length = length * 9 / 10;
    while (length < word.size() && (word[length] & 0xC0) == 0x80) ++length;
    return length;
  }

  /// Returns the word's width.
  float pass(std::string_view word, bool places) {
    float width = 0;
    while (!word.empty()) {
      const size_t close = word[0] == '`' ? word.find('`', 1) : word.npos;
      const bool is_code = close != word.npos;
      std::string_view run = is_code ? word.substr(1, close - 1) : word.substr(0, word.find('`', 1));
      word.remove_prefix(run.size() + (is_code ? 2 : 0));
      // Code that is longer than a line breaks at its spaces.
      for (size_t length = 0; !run.empty(); run.remove_prefix(length)) {
        length = std::min(run.find(' ', 1), run.size());
        width += pass_run(run.substr(0, length), is_code, places);
      }
    }
    return width;
  }

  float pass_run(std::string_view run, bool is_code, bool places) {
    const bool is_large = size_ > px(18);
    std::optional<UsingFont> in;
    if (is_code) in.emplace(is_large ? Font::kLargeCode : Font::kCode);
    const Label letters("{}", run);
    const Typeset set(letters);
    const float width = ImGui::GetFont()->CalcTextSizeA(size_, FLT_MAX, 0, set).x;
    if (!places) return width;
    if (is_code && at_.x > 0 && at_.x + width > width_ + 1) new_line();
    const ImVec2 corner = corner_ + ImVec2(std::round(at_.x), at_.y);
    if (list_ != nullptr && is_code)
      list_->AddRectFilled(corner, corner_ + ImVec2(std::round(at_.x + width), at_.y + size_),
                           faded(palette::kText, 0x14));
    if (list_ != nullptr) list_->AddText(ImGui::GetFont(), size_, corner, colour_, set);
    at_.x += width;
    return width;
  }

  float width_;
  ImDrawList* list_;
  ImU32 colour_;
  float size_ = ImGui::GetFontSize(), line_ = size_ + px(1);
  ImVec2 corner_, at_;
};

}  // namespace

void prose(const char* words, ImU32 colour, float width) {
  if (width == 0) width = ImGui::GetContentRegionAvail().x;
  if (stays_whole(words)) return paragraph(words, colour, width);
  ImGui::Dummy(Compositor(width, ImGui::GetWindowDrawList(), ImGui::GetCursorScreenPos(), colour).set(words));
}

float prose_height(const char* words, float width) {
  if (*words == '\0' || stays_whole(words)) return paragraph_height(words, width);
  return Compositor(width).set(words).y + ImGui::GetStyle().ItemSpacing.y;
}

void draw_prose(ImDrawList& list, ImVec2 at, const char* words, ImU32 colour, float width) {
  if (stays_whole(words)) return list.AddText(nullptr, 0, at, colour, Typeset(words, width), nullptr, width);
  Compositor(width, &list, at, colour).set(words);
}

void labelled_prose(const char* label, const char* words, float indent, ImU32 colour) {
  const float start = ImGui::GetCursorPosX();
  text(label, palette::kDim, Font::kStrong);
  ImGui::SameLine();
  ImGui::SetCursorPosX(std::max(ImGui::GetCursorPosX(), start + indent));
  prose(words, colour);
}

}  // namespace pixelrace
