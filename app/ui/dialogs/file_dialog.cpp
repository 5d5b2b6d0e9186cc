#include "app/ui/dialogs/file_dialog.hpp"

#include <algorithm>

#include <utility>
#include "app/export/calibration_file.hpp"
#include "app/io/files/home.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/sensor/calibration.hpp"
#include "app/io/sensor/rgbd.hpp"
#include "app/scene/setting_text.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {
namespace {

struct FilePurpose {
  Dialog dialog;
  const char *title, *verb;
  /// A name that is saved under gets this ending. It is null for a file that is read.
  const char* ending = nullptr;
};

constexpr auto kFilePurposes =
    std::to_array<FilePurpose>({{Dialog::kOpen, "Open", "Open"},
                                {Dialog::kAddLayers, "Add layers", "Add"},
                                {Dialog::kLocate, "Locate", "Open"},
                                {Dialog::kCalibration, "Open a calibration", "Open"},
                                {Dialog::kPhoto, "Open a photograph", "Open"},
                                {Dialog::kSaveScene, "Save the scene", "Save", ".json"},
                                {Dialog::kSaveKernel, "Save the kernel", "Save", ".cu"},
                                {Dialog::kSaveCalibration, "Save the calibration", "Save", ".json"}});

const FilePurpose& facts_of(Dialog dialog) {
  return *std::ranges::find(kFilePurposes, dialog, &FilePurpose::dialog);
}

}  // namespace

bool FileDialog::serves(Dialog dialog) {
  return std::ranges::count(kFilePurposes, dialog, &FilePurpose::dialog) > 0;
}

void FileDialog::start(Ui& ui) {
  purpose_ = ui.dialog;
  wants_focus_ = true;
  problem_.clear();
  // The columns and the unit were for other files, and would misread these.
  columns_.clear();
  unit_.clear();
  std::error_code ignored;
  fs::path folder = browser_.folder();
  // Until another is chosen, Open begins where the cloud is.
  const std::vector<std::string>& inputs = ui.scene.source.inputs;
  if ((opens() || pairs()) && !inputs.empty() && std::exchange(followed_input_, inputs[0]) != inputs[0])
    folder = fs::absolute(inputs[0], ignored).parent_path();
  browser_.enter(fs::is_directory(folder, ignored) ? folder : fs::current_path(ignored));
  is_rgbd_ = is_rgbd_ && purpose_ != Dialog::kAddLayers && !pairs();
  const std::string& own = ui.scene.kernel.name;
  const bool has_name = ui.scene.studied_test() == kOwnTest && own.ends_with(".cu");
  name_ = purpose_ == Dialog::kSaveScene    ? "scene.json"
          : purpose_ != Dialog::kSaveKernel ? ""
          : has_name                        ? file_name(own)
                                            : "kernel.cu";
  if (purpose_ == Dialog::kSaveCalibration)
    name_ = has_kitti_calibration(ui.scene) ? "nudged.txt" : "nudged.json";
  lost_file_ = purpose_ == Dialog::kLocate ? ui.bench.mismatched_file() : "";
}

void FileDialog::draw_open_options() {
  const auto field = [](const char* label, std::string& value, const char* hint, const char* help,
                        float spare = 0) {
    text_field(Label("##{}", label), value, hint, row_label(label, help) - spare);
    tooltip(help);
  };
  ImGui::Checkbox("An RGB-D pair: the name above is its colour image", &is_rgbd_);
  if (!is_rgbd_) {
    field("Columns", columns_, "automatic",
          "For a text file whose columns are ambiguous, such as x,y,z,_,red,green,blue.");
    return field("Unit", unit_, "as the files say",
                 "One for all, such as m or ft, as --unit gives. Files in different systems need it.");
  }
  const auto file_field = [&](const char* label, std::string& value, const char* hint, const char* help) {
    field(label, value, hint, help, px(116));
    ImGui::SameLine();
    if (button(Label("Use selected##{}", label), "Takes the file that is selected in the list.", -FLT_MIN,
               !name_.empty())) {
      value = (browser_.folder() / std::exchange(name_, {})).string();
      browser_.select_none();
    }
  };
  file_field("Depth", depth_, "a 16-bit PNG", "0 is no reading.");
  file_field("Intrinsics", intrinsics_, "fx,fy,cx,cy, or a JSON or YAML file",
             "Four numbers, Open3D's JSON or ROS's camera_info YAML.");
  field("Depth scale", depth_scale_, "1000", "Steps of the depth image in one unit of length.");
  ImGui::Checkbox("The images are rectified", &is_rectified_);
  tooltip("Then a calibration's distortion and stereo baseline can be left out.");
}

std::vector<std::string> FileDialog::chosen() const {
  if (!name_.empty()) return {typed_path(name_, browser_.folder()).string()};
  return browser_.selected_files();
}

fs::path FileDialog::saved_file() const {
  fs::path file = typed_path(name_, browser_.folder());
  const char* ending = facts_of(purpose_).ending;
  const bool is_kittis = purpose_ == Dialog::kSaveCalibration && lower_extension(file) == ".txt";
  return is_kittis || lower_extension(file) == ending ? file : file += ending;
}

void FileDialog::open_pair(Ui& ui, const std::vector<std::string>& files) const {
  if (depth_.empty() || intrinsics_.empty())
    throw Error("An RGB-D pair needs its depth image and its intrinsics.");
  Scene pair;
  pair.source.depth = typed_path(depth_, browser_.folder()).string();
  const Calibration calibration = read_calibration(
      parse_numbers(intrinsics_) ? intrinsics_ : typed_path(intrinsics_, browser_.folder()).string());
  check_calibrated_size(calibration.lens, files[0], pair.source.depth);
  pair.source.depth_intrinsics = Auto<4>::of(calibration.lens.numbers());
  if (!depth_scale_.empty()) parse_setting(*find_setting(describe(pair), "depth-scale"), depth_scale_);
  if (!is_rectified_) require_pinhole(calibration, intrinsics_, "tick \"The images are rectified\"");
  ui.bench.open(files, pair.source);
}

void FileDialog::save_scene(Ui& ui, bool replaces) const {
  Scene scene = ui.pinned_scene();
  // A race that is running has no one picture, and should run again when it is opened.
  if (!ui.bench.frozen && scene.lab.panel != LabPanel::kInspector) scene.lab.run = {};
  const IfTaken if_taken = replaces ? IfTaken::kReplace : IfTaken::kFail;
  check_request({.scene = saved_file(), .if_taken = if_taken}, scene, {});
  ui.saves.save(scene, {saved_file(), if_taken});
}

void FileDialog::open_files(Ui& ui, const std::vector<std::string>& files) const {
  if (purpose_ == Dialog::kOpen) ui.bench.open(files, {.columns = columns_}, {unit_});
  if (purpose_ == Dialog::kAddLayers) ui.bench.add_layers(files);
  if (purpose_ == Dialog::kCalibration) ui.bench.change_frames({.calibration = files[0]});
  if (purpose_ == Dialog::kPhoto) ui.bench.change_frames({.photos = files[0]});
  ui.dialog = Dialog::kNone;
}

void FileDialog::confirm(Ui& ui, bool replaces) {
  const std::vector<std::string> files = chosen();
  if (files.empty()) return;
  if (std::error_code ignored; fs::is_directory(files[0], ignored)) {
    name_.clear();
    wants_focus_ = true;
    return browser_.enter(files[0]);
  }
  try {
    if (purpose_ == Dialog::kSaveScene) {
      save_scene(ui, replaces);
    } else if (purpose_ == Dialog::kSaveKernel) {
      ui.editor.save({saved_file(), replaces ? IfTaken::kReplace : IfTaken::kFail});
    } else if (purpose_ == Dialog::kSaveCalibration) {
      const fs::path file = save_calibration(ui.scene, ui.model(), ui.stage.size(),
                                             {saved_file(), replaces ? IfTaken::kReplace : IfTaken::kFail});
      ui.bench.mark_stored_nudge();
      ui.bench.notices.info("Saved " + file.string());
    } else if (purpose_ == Dialog::kLocate) {
      ui.bench.locate(files[0]);
    } else if (is_rgbd_) {
      open_pair(ui, files);
    } else {
      open_files(ui, files);
    }
    ui.dialog = Dialog::kNone;
  } catch (const std::exception& error) {
    problem_ = message_of(error);
  }
}

void FileDialog::draw(Ui& ui) {
  const FilePurpose& facts = facts_of(purpose_);
  const bool saving = facts.ending != nullptr, opening = opens(), adding = purpose_ == Dialog::kAddLayers;
  if (!begin_dialog(facts.title, ui.dialog == purpose_, px(660))) return;
  if (!lost_file_.empty()) paragraph(Label("Choose the file to take in place of {}", lost_file_));
  const auto click = browser_.draw(clamped(ImGui::GetIO().DisplaySize.y - px(380), px(90), px(340)), opening);
  bool confirmed = click && click->is_second && name_ == click->name &&
                   (purpose_ == Dialog::kLocate || (!saving && !is_rgbd_));
  if (click) name_ = click->name;
  const float width = row_label("Name", "A name in this folder, or any path.");
  if (!ImGui::IsWindowAppearing() && std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  const bool entered = text_field(
      "##name", name_, !opening ? "" : "Ctrl or Shift selects several files, which form one scene", width);
  if (opening && !adding) draw_open_options();

  std::error_code ignored;
  const bool replaces = saving && fs::exists(saved_file(), ignored);
  if (replaces) paragraph(Label("{} exists already.", saved_file().filename().string()), palette::kRacy);
  if (!problem_.empty()) paragraph(problem_.c_str(), palette::kError);
  ImGui::Spacing();
  confirmed |= accent_button(replaces ? "Replace" : facts.verb, px(100));
  ImGui::SameLine();
  if ((opening || pairs()) && !is_rgbd_) {
    const fs::path typed = typed_path(name_, browser_.folder());
    if (button(adding ? "Add this folder" : "Open this folder",
               pairs() ? "Its files are paired with the frames by name."
                       : "All of its point clouds: tiles as layers, and sweeps as a sequence.",
               px(150)))
      open_files(ui, {(fs::is_directory(typed, ignored) ? typed : browser_.folder()).string()});
    ImGui::SameLine();
  }
  if (button("Cancel", nullptr, px(100))) ui.dialog = Dialog::kNone;
  // Replacing a file takes a click on the button that says so.
  if (confirmed || (entered && !replaces)) confirm(ui, replaces);
  end_dialog(ui.dialog == purpose_);
}

}  // namespace pixelrace
