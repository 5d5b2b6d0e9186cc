#pragma once

#include <deque>

#include "render/scene/scene.hpp"

namespace pixelrace {

/// The history holds scenes for undo and redo. It ignores the animation's time, which changes without an
/// edit.
class History {
 public:
  /// Records the scene if it differs from the current entry. Call it between gestures, not during one.
  void commit(const Scene& scene) {
    if (!entries_.empty()) {
      entries_[current_].time = scene.time;
      if (entries_[current_] == scene) return;
      entries_.resize(current_ + 1);
    }
    if (entries_.size() == kMostEntries) entries_.pop_front();
    entries_.push_back(scene);
    current_ = entries_.size() - 1;
  }

  /// Changes the current entry, if it is `before`.
  void amend(const Scene& before, const Scene& after) {
    if (!entries_.empty() && entries_[current_] == before) entries_[current_] = after;
  }

  bool can_undo() const { return current_ > 0; }
  bool can_redo() const { return current_ + 1 < entries_.size(); }
  const Scene& undo() { return entries_[--current_]; }
  const Scene& redo() { return entries_[++current_]; }

 private:
  static constexpr size_t kMostEntries = 500;
  std::deque<Scene> entries_;
  size_t current_ = 0;
};

}  // namespace pixelrace
