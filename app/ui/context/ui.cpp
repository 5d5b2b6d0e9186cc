#include "app/ui/context/ui.hpp"
#include "render/scene/edits.hpp"

namespace pixelrace {

Camera Ui::camera() const {
  try {
    return resolve_camera(scene.camera, model(), stage.size());
  } catch (const UsageError&) {
    return stage.frame().camera;  // the stage says what is wrong, and takes it back
  }
}

Scene Ui::pinned_scene() const {
  if (scene.is_program()) {
    Scene saved{.kind = scene.kind,
                .kernel = {.text = editor.tab().buffer.text(), .name = scene.kernel.name}};
    saved.presentation.overlay = scene.presentation.overlay;
    return saved;
  }
  Scene saved = pinned(scene, bench.model(), stage.size());
  if (!stage.is_current()) return saved;
  saved.time = stage.scene().time;
  if (scene.is_cloud() && stage.frame().simulated)
    saved.lab.run = Auto<1>::of({static_cast<double>(stage.frame().run)});
  return saved;
}

Scene Ui::scene_for_a_picture() const {
  const Scene drawn = stage.as_drawn(pinned_scene());
  return scene.is_cloud() ? bench.as_loaded(drawn) : drawn;
}

void save_picture(Ui& ui) {
  ui.bench.notices.attempt([&] {
    const Destination to(fs::absolute(kNumberedPicture), IfTaken::kNextNumber);
    if (const RecordingBrowser& browser = ui.editor.program.browser; ui.scene.is_program())
      return ui.saves.save(browser.picture(), browser.array() != nullptr ? browser.array()->name : "", to);
    Scene scene = ui.scene_for_a_picture();
    if (ui.has_cloud() && hides_missing_points({}, scene.camera.plan.is_on, *ui.model().cloud))
      throw Error("Some of the points could not be read. Export (Ctrl+E) can write the plan without them");
    const bool steps = ui.stage.is_current() && scene.panel() == LabPanel::kStepper && ui.stage.lab.steps;
    if (!steps) scene.lab.panel = LabPanel::kNone;
    scene.presentation.supersample = 1;
    if (ui.stage.is_current() && ui.stage.is_whole()) {
      // The texture itself, since drawing a real race again would give another picture.
      Shot shot{scene, ui.stage.model(), ui.stage.screen().presenter().picture(), ui.stage.frame()};
      if (steps) shot.lab.steps = ui.stage.lab.steps;
      ui.saves.save(std::move(shot), to);
    } else {
      ui.saves.render(ui.stage.export_device(), scene, {.picture = to.path, .if_taken = to.if_taken});
    }
  });
}

void frame_the_cloud(Ui& ui) {
  ui.scene.camera.ortho_zoom = ui.scene.presentation.magnify = 1;
  if (ui.scene.profile.cuts()) return forget_pose(ui.scene.camera);
  move_camera(ui, [&](Camera& camera) {
    frame_cloud(camera, ui.model().framed, ui.model(), ui.scene.camera, ui.stage.size());
  });
}

void show_editor(Ui& ui) {
  if (!ui.scene.is_cloud() && !ui.scene.draws_task() && !ui.scene.is_program()) ui.editor.open_pixel_kernel();
  ui.scene.lab.panel = LabPanel::kSource;
  ui.editor.has_been_opened = true;
  ui.tab = Tab::kRace;
}

void edit_kernel(Ui& ui) {
  show_editor(ui);
  ui.editor.has_focus = true;
}

void answer_request(Ui& ui, KernelEditor::Request request) {
  using Request = KernelEditor::Request;
  KernelEditor& editor = ui.editor;
  if (ui.scene.is_program() && request == Request::kRun) return editor.run_program();
  // A student who has asked for a verdict goes on to type.
  if (request == Request::kCheck && ui.bench.level() != nullptr) editor.has_focus = true;
  if (request == Request::kRun && !ui.scene.kernel.task->takes_a_launch() && ui.bench.level() == nullptr)
    return editor.run();
  if (request == Request::kRun || request == Request::kCheck) return editor.check();
  if (request == Request::kBreak) return editor.check(true);
  if (request == Request::kTask || request == Request::kNoTask)
    return editor.set_task(request == Request::kTask);
  if (request == Request::kComplete) editor.completion.accept(editor.tab().buffer);
  if (request == Request::kReplaceOne) editor.search.replace_one(editor.tab().buffer);
  if (request == Request::kReplaceAll)
    ui.bench.notices.info(fmt::format("Replaced {}", editor.search.replace_all(editor.tab().buffer)));
  if (request == Request::kMenu) ImGui::OpenPopup(kEditorMenu);
  if (request == Request::kOpen) ui.dialog = Dialog::kOpen;
  if (request != Request::kSave) return;
  if (!editor.own_file().empty()) return editor.save({editor.own_file(), IfTaken::kReplace});
  ui.dialog = Dialog::kSaveKernel;
}

void resume_lesson(Ui& ui) {
  ui.bench.resume_lesson();
  ui.tab = Tab::kRace;
}

}  // namespace pixelrace
