// The workbench's way through a lesson and through a course.
#include "app/state/workbench/workbench.hpp"

namespace pixelrace {

void Workbench::start_lesson(Lesson lesson, size_t step) {
  lesson_ = std::move(lesson);
  step_ = step;
  is_in_lesson_ = true;
  go_to_step(step);
}

void Workbench::resume_lesson() { start_lesson(lesson_.steps.empty() ? built_in_lesson() : lesson_, step_); }

void Workbench::go_to_step(size_t step) {
  if (!is_in_lesson_ || step >= lesson_.steps.size()) return;
  Scene& left = lesson_.steps.at(step_).scene;
  const bool was_stepped = left.lab.panel == LabPanel::kStepper && scene.lab.panel == LabPanel::kStepper;
  if (step != step_ && was_stepped && !pending_scene_) {
    left.depth_test = scene.depth_test;
    left.kernel = scene.kernel;
    left.kind = scene.kind;
    left.lab.depths = scene.lab.depths;
    left.lab.schedule = scene.lab.schedule;
    left.lab.stepping = scene.lab.stepping;
  }
  step_ = step;
  shows_answer = false;
  show_stored(lesson_.steps[step].scene, lesson_.steps[step].mismatch);
}

void Workbench::start_course(Course course, std::optional<size_t> level) {
  course_ = std::move(course);
  enter_level(level.value_or(student_store.first_open_level(course_).value_or(0)));
}

void Workbench::resume_course() {
  if (level() == nullptr) start_course(course_.levels.empty() ? built_in_course() : course_, last_level_);
}

void Workbench::go_to_level(size_t index) {
  if (index < course_.levels.size() && level() != &course_.levels[index]) enter_level(index);
}

void Workbench::enter_level(size_t index) {
  if (scene.kernel.level.empty()) before_course_ = scene;
  student_store.try_flush();  // another window may have worked on it
  const Level& next = course_.levels[index];
  last_level_ = index;
  is_in_lesson_ = false;
  playing = true;
  mark_stored_kernel(next.starter);
  mark_stored_kernel(next.solution);
  show_stored(with_saved_progress(next.scene), {});
}

const Level* Workbench::level() const { return course_.level_with(scene.kernel.level); }

Scene Workbench::with_saved_progress(Scene level) const {
  const Level* found = course_.level_with(level.kernel.level);
  if (found == nullptr || level.kernel.text != found->starter) return level;
  const StudentStore::Entry& entry = student_store.of(found->key());
  if (found->kind == Level::Kind::kBreak) {
    level.lab.stepping.moves = entry.moves;
    level.lab.stepping.build = entry.build;
  } else if (!entry.text.empty()) {
    level.kernel.text = entry.text;
  }
  return level;
}

}  // namespace pixelrace
