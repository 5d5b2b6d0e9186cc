// These functions close the window without losing work.
#include <GLFW/glfw3.h>

#include "app/ui/shell/actions.hpp"
#include "app/ui/shell/viewer.hpp"
#include "cuda/os/scratch_folder.hpp"

namespace pixelrace {

bool Viewer::may_close() {
  if (glfwWindowShouldClose(window_.handle()) == GLFW_TRUE) {
    glfwSetWindowShouldClose(window_.handle(), GLFW_FALSE);
    answer_key(ui_, {GLFW_KEY_Q, GLFW_MOD_CONTROL});
  }
  if (std::optional<std::string> failure = ui_.saves.take_failure()) {
    // The failure stays on screen, since a user who started from the desktop has no terminal.
    constexpr double kSecondsToRead = 3;
    closing_failure_ = std::move(failure);
    failure_shown_until_ = glfwGetTime() + kSecondsToRead;
  }
  if (!ui_.quits) {
    closing_failure_.reset();
    ui_.unkept_work.reset();
    return false;
  }
  const Progress* saving = ui_.saves.progress();
  if ((saving != nullptr && !saving->is_cancelled()) || export_dialog_.awaits_window() ||
      (closing_failure_ && glfwGetTime() < failure_shown_until_))
    return false;
  if (!ui_.unkept_work) ui_.unkept_work = keep_unsaved_work();
  return !ui_.unkept_work || ui_.quits_anyway;
}

void Viewer::draw_closing() {
  const Progress* saving = ui_.saves.progress();
  const bool is_open = ui_.quits && (saving != nullptr || closing_failure_ || ui_.unkept_work);
  if (!begin_dialog("Closing", is_open, px(440))) return;
  if (closing_failure_) paragraph(closing_failure_->c_str(), palette::kError);
  if (ui_.unkept_work) {
    paragraph("Your unsaved work could not be kept.", palette::kText);
    paragraph(ui_.unkept_work->c_str(), palette::kError);
    paragraph("To save it elsewhere, keep working and press F2 for the kernel or Ctrl+S for the scene.");
    ImGui::Spacing();
    if (button("Try again", nullptr, px(130))) ui_.unkept_work.reset();
    ImGui::SameLine();
    if (button("Quit anyway", "A copy goes among the temporary files, if it can. Ctrl+Q", px(130)))
      ui_.quits_anyway = true;
    ImGui::SameLine();
  } else if (saving != nullptr) {
    paragraph("The window closes as soon as everything is saved.", palette::kText);
    ImGui::ProgressBar(static_cast<float>(saving->fraction()));
    ImGui::Spacing();
    if (button("Stop and quit", "Files that are complete are kept. Ctrl+Q", px(130))) ui_.saves.stop_work();
    ImGui::SameLine();
  }
  if (button("Keep working", "Esc", px(130))) ui_.quits = false;
  end_dialog(is_open && ui_.quits);
}

std::optional<std::string> Viewer::keep_unsaved_work() try {
  const std::vector<StudentStore::DraftPtr> drafts = editor_.keep_all();
  std::vector<Scene> scenes = bench_.replaced_unsaved_scenes();
  if (bench_.has_unsaved_annotations(bench_.scene)) scenes.push_back(ui_.pinned_scene());
  for (const Scene& scene : scenes) {
    const fs::path file =
        save_scene(scene, {bench_.student_store.unsaved_folder() / "scene.json", IfTaken::kNextNumber});
    bench_.mark_stored(scene);
    bench_.preferences.remember(file);
    print_message("An unsaved scene is kept as " + file.string());
  }
  if (!bench_.student_store.is_flushed()) bench_.student_store.flush();
  for (const StudentStore::DraftPtr& draft : drafts) {
    bench_.preferences.remember(draft->file);
    bench_.mark_stored_kernel(draft->text);
    print_message("An unsaved kernel is kept as " + draft->file.string());
  }
  return std::nullopt;
} catch (const std::exception& error) {
  return message_of(error);
}

bool Viewer::keep_everything() {
  const std::optional<std::string> failure = keep_unsaved_work();
  if (failure) {
    print_message(*failure);
    bench_.notices.attempt([&] {
      const fs::path folder = ScratchFolder().release();
      bench_.student_store.set_folder(folder);
      print_message(keep_unsaved_work().value_or("Your work is kept in " + folder.string() + " instead"));
    });
  }
  bench_.notices.attempt([&] { preferences_.save(); });
  return !failure;
}

bool Viewer::stop_work() {
  const double deadline = glfwGetTime() + 0.05;
  while (true) {
    const std::array ended{stage_.stop_work(), bench_.stop_work(), editor_.stop_work(), ui_.saves.stop_work(),
                           ui_.classes.stop_work()};
    if (std::ranges::count(ended, false) == 0) return true;
    if (glfwGetTime() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace pixelrace
