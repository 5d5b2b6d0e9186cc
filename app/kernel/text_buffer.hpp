#pragma once

#include <algorithm>
#include <optional>
#include <string>

#include "app/kernel/highlighting.hpp"

namespace pixelrace {

/// An editor's text, selection and undo. Places are offsets in bytes; lines and columns count from 0.
class TextBuffer {
 public:
  explicit TextBuffer(std::string_view text = {});

  const std::string& text() const { return text_; }
  const std::vector<Ink>& inks() const { return inks_; }
  /// Changes whenever the text or the caret does.
  uint64_t revision() const { return revision_; }

  size_t lines() const { return starts_.size(); }
  size_t line_of(size_t place) const;
  size_t start_of(size_t line) const { return starts_[line]; }
  size_t end_of(size_t line) const { return line + 1 < lines() ? starts_[line + 1] - 1 : text_.size(); }
  size_t widest_line() const { return widest_; }
  size_t column_of(size_t place) const;
  /// The nearest there is.
  size_t place_at(size_t line, size_t column) const;
  /// Past the letter at `place`.
  size_t after(size_t place) const;
  /// The column that follows the letter at `place`, if that stands in `column`.
  size_t column_after(size_t place, size_t column) const;

  size_t caret() const { return caret_; }
  std::pair<size_t, size_t> selection() const { return std::minmax(anchor_, caret_); }
  std::string selected() const;
  void move_to(size_t place, bool selects = false);
  void select_word();
  /// Gives the start of the word that ends at `place`, which is `place` itself if none does.
  size_t start_of_word(size_t place) const;
  /// Gives the bracket beside the caret and its partner. Those in comments and strings do not count.
  std::optional<std::pair<size_t, size_t>> matching_brackets() const;

  enum class Motion : uint8_t {
    kLeft,
    kRight,
    kWordLeft,
    kWordRight,
    kUp,
    kDown,
    kPageUp,
    kPageDown,
    kHome,
    kEnd,
    kTop,
    kBottom
  };
  void move(Motion motion, bool selects = false);

  /// In place of the selection. Throws Error, and changes nothing, if that passes a kernel's limit.
  void type(std::string_view words);
  /// The selection or, without one, as far as `motion` goes.
  void erase(Motion motion);
  /// The new line is indented as the code suggests.
  void break_line();
  /// The selected lines, by one level.
  void indent(bool outwards);
  /// Makes comments of the selected lines or, if all are comments, makes them code again.
  void toggle_comment();
  /// The selected lines change places with the one above or below.
  void move_lines(bool upwards);
  void duplicate_lines();
  /// As one step for undo.
  void replace_all(std::string_view text);
  void undo();
  void redo();

 private:
  struct Edit {
    size_t at;
    std::string removed, added;
  };

  size_t before(size_t place) const;
  size_t end_of_indent(size_t line) const;
  /// Gives the first and the last line that the selection or the caret is on.
  std::pair<size_t, size_t> selected_lines() const;
  std::string text_of(size_t first_line, size_t last_line) const;
  size_t target_of(Motion motion) const;
  void replace(size_t from, size_t to, std::string_view words);
  /// Returns the edit that takes it back.
  Edit apply(const Edit& edit);
  void index();

  std::string text_;
  std::vector<size_t> starts_;
  std::vector<Ink> inks_;
  size_t widest_ = 0, caret_ = 0, anchor_ = 0;
  /// The column that going up and down keeps to.
  size_t goal_ = 0;
  uint64_t revision_ = 0;
  std::vector<Edit> undo_, redo_;
  bool is_typing_a_word_ = false;
};

}  // namespace pixelrace
