#pragma once

#include "app/kernel/text_buffer.hpp"
#include "render/tasks/task.hpp"

namespace pixelrace {

/// A member of the struct that a task's kernel is given.
struct TaskMember {
  std::string type, name, help;
};
std::vector<TaskMember> members_of(const Task& task);

/// Offers the names that could go on from what stands before the caret: CUDA's, the task's and the text's
/// own.
class Completion {
 public:
  struct Offer {
    std::string name, help;
  };

  /// Unless it was asked for, it offers nothing before a word's second letter, or for a word that is whole.
  void update(const TextBuffer& buffer, const Task& task, bool is_asked_for);
  void close() { offers_.clear(); }
  /// Any move or edit since the last update closes it.
  bool is_open(const TextBuffer& buffer) const { return !offers_.empty() && buffer.revision() == revision_; }

  const std::vector<Offer>& offers() const { return offers_; }
  size_t chosen() const { return chosen_; }
  void choose(size_t index) { chosen_ = index % offers_.size(); }
  void accept(TextBuffer& buffer);

 private:
  std::vector<Offer> offers_;
  size_t chosen_ = 0;
  uint64_t revision_ = 0;
};

}  // namespace pixelrace
