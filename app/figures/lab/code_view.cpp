#include "app/figures/lab/code_view.hpp"

#include <algorithm>
#include <utility>

#include "app/figures/style/prose.hpp"

namespace pixelrace {
namespace {

constexpr std::array kInkColours{palette::kText,   opaque(0x7F8A9E), opaque(0xC9A2F2),
                                 opaque(0x7DB8F5), palette::kAccent, palette::kHint};

float width_of_tag(const LineMark& mark) {
  return mark.tag.empty() ? 0 : ImGui::CalcTextSize(mark.tag.c_str()).x + px(9);
}

float code_line_height() {
  const UsingFont in(Font::kCode);
  return ImGui::GetFontSize() + px(2);
}

float code_advance() {
  const UsingFont in(Font::kCode);
  return ImGui::CalcTextSize("0000000000000000").x / 16;
}

float gutter_for(size_t lines) {
  return std::round(code_advance() * (lines > 999 ? 6.0F : lines > 99 ? 5.0F : 4.0F));
}

/// A page knows where each line and column lies inside the scrolling window.
class Page {
 public:
  explicit Page(const CodeView& view) : view_(view), buffer_(view.buffer) {}

  ImVec2 size() const {
    return {std::max(gutter_ + advance_ * static_cast<float>(buffer_.widest_line() + 1), width_),
            std::max(top_of(buffer_.lines()) - corner_.y + px(4), ImGui::GetContentRegionAvail().y)};
  }

  size_t place_at(const ImVec2& point) const {
    const float column = std::max((point.x - corner_.x - gutter_) / advance_ + 0.5F, 0.0F);
    return buffer_.place_at(line_at(point.y), static_cast<size_t>(column));
  }

  void reveal(size_t line, size_t column) const {
    const auto scrolled = [](float scroll, float from, float to, float room) {
      return std::min(std::max(scroll, to - room), from);
    };
    const float top = top_of(line) - corner_.y, x = advance_ * static_cast<float>(column);
    ImGui::SetScrollY(scrolled(ImGui::GetScrollY(), top - height_, top_of(line + 1) - corner_.y + 2 * height_,
                               ImGui::GetWindowHeight()));
    ImGui::SetScrollX(scrolled(ImGui::GetScrollX(), x - 2 * advance_, x + gutter_ + 2 * advance_, width_));
  }

  Area caret() const {
    const ImVec2 at(x_of(buffer_.column_of(buffer_.caret())), top_of(buffer_.line_of(buffer_.caret())));
    return {at, at + ImVec2(advance_, height_)};
  }

  void draw() const {
    const auto brackets =
        view_.has_focus != nullptr && *view_.has_focus ? buffer_.matching_brackets() : std::nullopt;
    const float top = ImGui::GetWindowPos().y;
    for (size_t line = line_at(top); line < buffer_.lines() && top_of(line) < top + ImGui::GetWindowHeight();
         ++line) {
      const float y = top_of(line);
      const std::string_view words =
          std::string_view(buffer_.text())
              .substr(buffer_.start_of(line), buffer_.end_of(line) - buffer_.start_of(line));
      const ImU32 arrow = words.find("// <-") != words.npos ? view_.arrow_colour : 0;
      const ImU32 marked = draw_marks(line, y);
      const UsingFont in(Font::kCode);
      const Label number("{}", view_.numbers.empty() ? line + 1 : view_.numbers[line]);
      list_.AddText({left_ + gutter_ - advance_ - ImGui::CalcTextSize(number).x, y + px(1)},
                    marked != 0 ? marked : opaque(0x5A6477), number);
      list_.PushClipRect({left_ + gutter_ - px(2), y}, {left_ + width_, y + height_}, true);
      if (view_.has_focus != nullptr) draw_selection(line, y);
      for (auto at = std::ranges::lower_bound(view_.matches, buffer_.start_of(line));
           at != view_.matches.end() && *at < buffer_.end_of(line); ++at)
        outline(*at, view_.match_length, y, palette::kHint);
      for (const size_t at :
           brackets ? std::array{brackets->first, brackets->second} : std::array{SIZE_MAX, SIZE_MAX}) {
        if (at >= buffer_.start_of(line) && at < buffer_.end_of(line)) outline(at, 1, y, palette::kDim);
      }
      draw_letters(line, y + px(1), arrow);
      list_.PopClipRect();
      draw_tags(line, y);
    }
  }

 private:
  float message_width() const { return width_ - gutter_ - px(10); }
  float room_for(const LineMark& mark) const {
    return mark.message.empty() ? 0 : prose_height(mark.message.c_str(), message_width());
  }
  float top_of(size_t line) const {
    float y = corner_.y + px(4) + height_ * static_cast<float>(line);
    for (const LineMark& mark : view_.marks)
      y += mark.line >= 1 && static_cast<size_t>(mark.line) <= line ? room_for(mark) : 0;
    return y;
  }
  size_t line_at(float y) const {
    auto line =
        static_cast<size_t>(clamped((y - corner_.y) / height_, 0.0F, static_cast<float>(buffer_.lines())));
    while (line > 0 && top_of(line) > y) --line;
    return line;
  }
  float x_of(size_t column) const {
    return std::floor(corner_.x + gutter_ + advance_ * static_cast<float>(column));
  }

  /// Returns the colour of the line's first mark, or 0.
  ImU32 draw_marks(size_t line, float y) const {
    ImU32 first = 0;
    float below = y + height_;
    for (const LineMark& mark : view_.marks) {
      if (static_cast<size_t>(mark.line) != line + 1) continue;
      const float from = first == 0 ? y : below, to = below + room_for(mark);
      list_.AddRectFilled({left_, from}, {left_ + width_, to}, faded(mark.colour, 0x2C));
      list_.AddRectFilled({left_, from}, {left_ + px(3), to}, mark.colour);
      draw_prose(list_, {left_ + gutter_, below}, mark.message.c_str(), mark.colour, message_width());
      below = to;
      if (first == 0) first = mark.colour;
    }
    return first;
  }

  void draw_tags(size_t line, float y) const {
    float left = left_ + px(6);
    for (const LineMark& mark : view_.marks) {
      if (static_cast<size_t>(mark.line) != line + 1 || mark.tag.empty()) continue;
      const float right = left + width_of_tag(mark) - px(2);
      list_.AddRectFilled({left, y + px(1)}, {right, y + height_ - px(1)}, mark.colour, px(3));
      list_.AddText({left + px(3), y + px(1)}, palette::kInk, mark.tag.c_str());
      left = right + px(2);
    }
  }

  void outline(size_t place, size_t length, float y, ImU32 colour) const {
    list_.AddRect({x_of(buffer_.column_of(place)) - 1, y},
                  {x_of(buffer_.column_of(place + length)) + 1, y + height_}, colour, px(2));
  }

  void draw_selection(size_t line, float y) const {
    const auto [from, to] = buffer_.selection();
    const size_t start = buffer_.start_of(line), end = buffer_.end_of(line);
    if (from != to && from <= end && to > start) {
      list_.AddRectFilled({x_of(buffer_.column_of(std::max(from, start))), y},
                          {x_of(buffer_.column_of(std::min(to, end)) + (to > end ? 1 : 0)), y + height_},
                          palette::kSelected);
    }
    if (!*view_.has_focus || buffer_.line_of(buffer_.caret()) != line) return;
    const float x = x_of(buffer_.column_of(buffer_.caret()));
    list_.AddRectFilled({x - px(1), y}, {x + px(1), y + height_}, palette::kText);
  }

  /// A run of plain letters in one ink is drawn at once, and any other letter by itself.
  void draw_letters(size_t line, float y, ImU32 arrow) const {
    const std::string& text = buffer_.text();
    const auto is_plain = [&](size_t at) { return text[at] > ' ' && text[at] < 127; };
    const size_t end = buffer_.end_of(line);
    for (size_t at = buffer_.start_of(line), column = 0; at < end && x_of(column) < left_ + width_;) {
      const size_t first = at;
      const float x = x_of(column);
      const Ink ink = buffer_.inks()[at];
      do {
        column = buffer_.column_after(at, column);
        at = buffer_.after(at);
      } while (at < end && is_plain(first) && is_plain(at) && buffer_.inks()[at] == ink);
      if (text[first] == ' ' || text[first] == '\t') continue;
      UiContext::current().fonts().request_glyphs({&text[first], at - first});
      list_.AddText({x, y},
                    ink == Ink::kComment && arrow != 0 ? arrow : kInkColours.at(static_cast<size_t>(ink)),
                    &text[first], &text[at]);
    }
  }

  const CodeView& view_;
  const TextBuffer& buffer_;
  ImDrawList& list_ = *ImGui::GetWindowDrawList();
  ImVec2 corner_ = ImGui::GetCursorScreenPos();
  float left_ = ImGui::GetWindowPos().x, width_ = ImGui::GetContentRegionAvail().x,
        height_ = code_line_height();
  float advance_ = code_advance(),
        gutter_ =
            view_.room_for_tags + gutter_for(view_.numbers.empty() ? buffer_.lines() : view_.numbers.back());
};

void follow_mouse(const CodeView& view, const Page& page, DrawnCode& drawn) {
  const ImGuiIO& io = ImGui::GetIO();
  ImGui::InvisibleButton("text", page.size());
  if (ImGui::IsItemHovered()) ImGui::SetMouseCursor(ImGuiMouseCursor_TextInput);
  if (ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem)) {
    drawn.was_clicked = ImGui::IsMouseClicked(ImGuiMouseButton_Left);
    drawn.was_right_clicked = ImGui::IsMouseReleased(ImGuiMouseButton_Right);
    *view.has_focus = *view.has_focus || drawn.was_clicked || drawn.was_right_clicked;
  }
  if (const auto [from, to] = view.buffer.selection(); drawn.was_right_clicked && from == to)
    view.buffer.move_to(page.place_at(io.MousePos));
  if (ImGui::IsItemActivated()) {
    view.buffer.move_to(page.place_at(io.MousePos), io.KeyShift);
    if (ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left)) view.buffer.select_word();
  } else if (ImGui::IsItemActive() && ImGui::IsMouseDragging(ImGuiMouseButton_Left, px(3))) {
    view.buffer.move_to(page.place_at(io.MousePos), true);
  }
}

/// Returns whether `value` differs from what it was in this window's last frame.
bool has_changed(const char* name, int value) {
  return std::exchange(*ImGui::GetStateStorage()->GetIntRef(ImGui::GetID(name)), value) != value;
}

}  // namespace

ImVec2 code_size(const TextBuffer& buffer) {
  return {gutter_for(buffer.lines()) + code_advance() * static_cast<float>(buffer.widest_line() + 2),
          code_line_height() * static_cast<float>(buffer.lines()) + px(10)};
}

float room_for_tags(std::span<const LineMark> marks) {
  float room = px(4);
  for (const LineMark& mark : marks) room += width_of_tag(mark);
  return room;
}

DrawnCode draw_code(const char* id, const CodeView& view, ImVec2 size) {
  ImGui::PushStyleColor(ImGuiCol_ChildBg, palette::kBackdrop);
  ImGui::BeginChild(id, size, false, ImGuiWindowFlags_HorizontalScrollbar);
  ImGui::PopStyleColor();
  const Page page(view);
  const TextBuffer& buffer = view.buffer;
  DrawnCode drawn;
  if (view.has_focus != nullptr) {
    follow_mouse(view, page, drawn);
    if (has_changed("revision", static_cast<int>(buffer.revision())))
      page.reveal(buffer.line_of(buffer.caret()), buffer.column_of(buffer.caret()));
  } else {
    ImGui::Dummy(page.size());
  }
  if (has_changed("line", view.line_of_interest) && view.line_of_interest > 0)
    page.reveal(view.line_of_interest - 1, 0);
  page.draw();
  drawn.caret = page.caret();
  ImGui::EndChild();
  return drawn;
}

}  // namespace pixelrace
