// What the window's parts share. They edit the scene and never draw it.
#pragma once

#include "app/state/cache/manager.hpp"
#include "app/state/class_counter.hpp"
#include "app/state/kernel_editor.hpp"
#include "app/ui/context/stage.hpp"
#include "app/ui/widgets/setting_rows.hpp"
#include "render/camera/navigation.hpp"

namespace pixelrace {

enum class Tab : uint8_t { kData, kCamera, kLook, kTools, kRace, kCloud };
enum class Dialog : uint8_t {
  kNone,
  kOpen,
  kAddLayers,
  kLocate,
  kSaveScene,
  kSaveKernel,
  kCalibration,
  kPhoto,
  kSaveCalibration,
  kExport,
  kHelp,
  kSolution
};

enum class HelpPage : uint8_t { kCuda, kGlossary, kKeys };

/// This names the popup that a right click in the editor opens.
constexpr const char* kEditorMenu = "editor menu";

/// What clicks on the image do.
enum class Tool : uint8_t { kNone, kMeasure, kProfile };

/// A picture that is given no name gets this one, with a number.
constexpr const char* kNumberedPicture = "pixelrace.png";

struct Ui {
  Ui(Workbench& workbench, Stage& drawn, KernelEditor& editor)
      : bench(workbench), scene(workbench.scene), stage(drawn), editor(editor) {}

  Workbench& bench;
  Scene& scene;
  Stage& stage;
  KernelEditor& editor;
  SaveQueue saves{bench};
  CacheManager cache{bench};
  SettingRows rows{scene, bench.notices};

  ClassCounter classes;

  Tab tab = Tab::kData;
  /// Set it to open one.
  Dialog dialog = Dialog::kNone;
  HelpPage help_page = HelpPage::kKeys;
  bool presenting = false, wants_next_screen = false, shows_panel = true;
  Tool tool = Tool::kNone;
  /// The first end of a profile's line, until there is a second.
  std::optional<glm::dvec3> profile_start;
  /// The view that the profile was entered from, and the stretch that it was left with.
  std::optional<CameraSettings> before_profile;
  Auto<3> profile_stretch;
  /// The window closes once the saves have ended.
  bool quits = false;
  /// Why the unsaved work could not be kept, while the window asks whether to close all the same.
  std::optional<std::string> unkept_work;
  bool quits_anyway = false;
  std::string viewpoint_name;
  /// A launch with nothing to open offers the lesson and the course.
  bool invites = false;
  /// The last use of the toggle went from the first to the second.
  std::optional<std::pair<DepthTest, DepthTest>> toggled;

  /// The scene's own model. The stage may still be showing an earlier one.
  const Model& model() const { return *bench.model(); }
  /// A cloud is on show, so the stage's frame has a camera.
  bool has_cloud() const { return scene.is_cloud() && stage.shows(scene) && bench.model() != nullptr; }
  bool can_draw() const { return scene.is_cloud() ? bench.model() != nullptr : !scene.is_program(); }
  bool has_a_picture() const {
    return can_draw() || (scene.is_program() && editor.program.browser.picture() != nullptr);
  }
  /// The scene's camera, which the picture may not have caught up with.
  Camera camera() const;
  /// The scene with its size, camera and run fixed.
  Scene pinned_scene() const;
  /// The same for the model at hand, while other colours or points are still being prepared.
  Scene scene_for_a_picture() const;
};

// What keys, menus and buttons all do.

void save_picture(Ui& ui);
void frame_the_cloud(Ui& ui);
void resume_lesson(Ui& ui);
void show_editor(Ui& ui);
/// The same, and keys go to it.
void edit_kernel(Ui& ui);
void answer_request(Ui& ui, KernelEditor::Request request);

/// Changes the scene's camera, and stores its pose.
template <class Change>
void move_camera(Ui& ui, const Change& change) {
  Camera camera = ui.camera();
  ui.bench.notices.attempt([&] {
    focus_on_points(camera, ui.model());
    change(camera);
    keep_cloud_in_front(camera, ui.scene.camera, ui.model());
    store_pose(camera, ui.scene.camera);
  });
}

}  // namespace pixelrace
