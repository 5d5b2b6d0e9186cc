#include "app/ui/dialogs/export_dialog.hpp"

#include <algorithm>
#include <utility>
#include "app/io/files/home.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/las/laz.hpp"
#include "render/core/round_numbers.hpp"

namespace pixelrace {
namespace {

constexpr std::array kDepthFormats{"none", "png", "pfm", "npy"};
constexpr std::array kPointFormats{".laz", ".las", ".ply", ".csv"};

const char* default_point_format() { return laz_is_enabled() ? ".laz" : ".las"; }

/// A reset of the row goes back to `standard`.
template <class Number>
void whole_number_row(Ui& ui, NumberRow row, Number& number, Number standard) {
  row.whole = true;
  row.is_default = number == standard;
  double value = number;
  number = ui.rows.number(row, value) == Edit::kReset ? standard : static_cast<Number>(value);
}

bool looks_down(const Ui& ui) {
  return ui.has_cloud() && glm::dot(ui.camera().forward, ui.camera().sky) < -0.999;
}

}  // namespace

void ExportDialog::draw_browser() {
  if (const auto click = browser_.draw(px(300), false)) name_ = click->name;
  ImGui::Spacing();
  if (!accent_button("Use this folder", px(140))) return;
  browses_ = false;
  folder_ = browser_.folder();
  if (name_ == suggested_name_) return choose(what_);
  name_ = (folder_ / fs::path(name_).filename()).string();
}

void ExportDialog::choose(What what) {
  const bool keeps_name = name_ != suggested_name_;
  what_ = what;
  const std::string ending = what != What::kPoints ? ".png" : default_point_format();
  suggested_name_ = next_free_name((folder_ / kNumberedPicture).replace_extension(ending)).string();
  name_ = keeps_name ? fs::path(name_).replace_extension(ending).string() : suggested_name_;
  problem_.clear();
  wants_focus_ = true;
}

void ExportDialog::start(const Ui& ui) {
  const Size shown = ui.stage.size();
  if (size_ == shown_) size_ = shown;
  shown_ = shown;
  name_ = suggested_name_;
  choose(what_ == What::kWindow ? what_ : What::kImage);
  looked_up_ = {};
  keeps_going_ = browses_ = false;
}

void ExportDialog::draw_sequence_row() {
  if (const auto chosen = segments_row("Frames", "The frames of a sequence go to numbered files.",
                                       std::array{"this one", "all"}, takes_every_frame_ ? 1 : 0))
    takes_every_frame_ = *chosen == 1;
}

ExportRequest ExportDialog::with_sequence(ExportRequest request, const Scene& scene) const {
  const size_t count = takes_every_frame_ ? frame_count_of(scene) : 0;
  if (count == 0 || (what_ == What::kPoints && !scene.sequence->has_clouds())) return request;
  request.sequence = scene.sequence;
  request.frames = static_cast<int>(count);
  return request;
}

void ExportDialog::draw_image_rows(Ui& ui) {
  const std::array sizes{shown_, Size{1920, 1080}, Size{3840, 2160}, Size{7680, 4320}};
  if (const auto chosen = segments_row("Size", "A cloud keeps its vertical field of view at any size.",
                                       std::array{"as shown", "1080p", "4K", "8K"},
                                       std::ranges::find(sizes, size_) - sizes.begin()))
    size_ = sizes[*chosen];
  whole_number_row(ui, {"Width", "In pixels.", {64, 16384}, {1, kMaxImageSide}}, size_.width, shown_.width);
  whole_number_row(ui, {"Height", "In pixels.", {64, 16384}, {1, kMaxImageSide}}, size_.height,
                   shown_.height);
  if (ui.bench.frame_count() > 0) {
    draw_sequence_row();
    frames_ = 1;
  } else if (ui.scene.is_cloud() || ui.scene.is_animated()) {
    const char* help = ui.scene.is_cloud() ? "Above 1: numbered frames of a full turn around the pivot."
                                           : "Above 1: numbered frames, 30 for each second.";
    whole_number_row(ui, {"Frames", help, {1, 720}, {1, kMostFrames}}, frames_, 1);
  }
  if (!ui.scene.is_cloud()) return;
  // An export leaves the panel out, so that is no reason for the row to call itself ignored.
  const LabPanel panel = std::exchange(ui.scene.lab.panel, LabPanel::kNone);
  ui.rows.row("supersample");
  ui.scene.lab.panel = panel;
  ui.rows.row("legend");
  depth_format_ =
      segments_row("Depth", "Metric depth in a file beside the picture. A PNG holds 16-bit millimetres.",
                   kDepthFormats, depth_format_)
          .value_or(depth_format_);
  ImGui::Checkbox("Transparent background", &transparent_);
  ImGui::SameLine(0, px(16));
  ui.rows.row("axes");
  if (ui.has_cloud() && ui.camera().orthographic && !ui.scene.profile.cuts()) ui.rows.row("scale-bar");
}

Scene ExportDialog::plan_of(const Ui& ui) const {
  Scene scene = ui.scene_for_a_picture();
  scene.size = scene.presentation.magnify_at = {};
  scene.presentation.magnify = 1;
  scene.look.point_size = {};
  scene.profile.is_on = false;
  scene.camera = {.up_axis = scene.camera.up_axis, .plan = plan_};
  if (!plans_view_ || !looks_down(ui) || !ui.model().survey.unit) return scene;
  const Camera camera = ui.camera();
  scene.camera.target = to_setting(camera.target());
  const Size paper = natural_size(scene, ui.bench.model());
  const double dots_a_pixel =
      0.95 * std::min(1.0 * paper.width / shown_.width, 1.0 * paper.height / shown_.height);
  const double scale =
      printed_scale(camera, *ui.model().survey.unit, plan_.dpi) * (camera.orthographic ? 1 : camera.distance);
  if (!plan_.scale.given) scene.camera.plan.scale = Auto<1>::of({round_up_to_a_scale(scale / dots_a_pixel)});
  return scene;
}

void ExportDialog::draw_plan_rows(Ui& ui) {
  if (const auto paper = segments_row("Paper", "It stands upright for a site that is longer than it is wide.",
                                      kPaperNames, static_cast<size_t>(plan_.paper)))
    plan_.paper = static_cast<Paper>(*paper);
  if (looks_down(ui)) {
    if (const auto chosen = segments_row("Covers", "The filters and the clip box apply to both.",
                                         std::array{"all that is shown", "this view"}, plans_view_ ? 1 : 0))
      plans_view_ = *chosen == 1;
  }
  double scale = plan_.scale.value_or(0, NAN);
  const Edit edit = ui.rows.number({"Scale 1:",
                                    "Automatic: the largest round one that fits.",
                                    {10, 1e5},
                                    {1e-3, 1e9},
                                    false,
                                    !plan_.scale.given},
                                   scale);
  if (edit != Edit::kNone) plan_.scale = {{scale}, edit == Edit::kChanged};
  whole_number_row(ui, {"Dots an inch", "What it is printed at.", {72, 600}, {30, 2400}}, plan_.dpi,
                   Plan().dpi);
  const Cloud& cloud = *ui.model().cloud;
  if (!cloud.crs.horizontal && !cloud.geographic)
    unit_row("Unit", "A scale needs it, and the file names none.", ui.scene.units.all, std::nullopt);
  paragraph("From above, with a scale bar and a north arrow. Print it at its actual size.");
}

void ExportDialog::draw_point_rows(const Ui& ui) {
  const size_t current = std::ranges::find(kPointFormats, lower_extension(name_)) - kPointFormats.begin();
  if (const auto chosen =
          segments_row("Format", "LAZ is LAS, compressed with no loss. CSV is for spreadsheets.",
                       std::array{"LAZ", "LAS", "PLY", "CSV"}, current))
    name_ = fs::path(name_).replace_extension(kPointFormats[*chosen]).string();
  if (ui.bench.has_cloud_in_each_frame()) draw_sequence_row();
  paragraph(Label("The {} points that are shown, with their own coordinates{}.",
                  grouped(ui.model().shown.count),
                  lower_extension(name_) == ".csv" ? " and fields" : ", fields and coordinate system"));
}

ExportRequest ExportDialog::request(const Scene& scene) const {
  std::error_code ignored;
  ExportRequest request{.picture = typed_path(name_, fs::current_path(ignored)), .embed_scene = embed_scene_};
  const std::string ending = lower_extension(request.picture);
  if (what_ == What::kPoints) {
    if (std::ranges::count(kPointFormats, ending) == 0) request.picture += default_point_format();
    return with_sequence({.points = request.picture}, scene);
  }
  if (ending != ".png" && (ending != ".pbm" || what_ != What::kImage)) request.picture += ".png";
  if (what_ != What::kImage) return request;
  if (frames_ > 1 && (scene.is_cloud() || scene.is_animated())) request.frames = frames_;
  if (depth_format_ > 0 && scene.is_cloud()) {
    request.depth = request.picture.parent_path() /
                    fmt::format("{}-depth.{}", request.picture.stem().string(), kDepthFormats[depth_format_]);
  }
  return with_sequence(request, scene);
}

const std::optional<fs::path>& ExportDialog::replaced_file(ExportRequest request) {
  // This runs as the name is typed. A later frame that exists is not replaced, but stops the export.
  request.frames = std::min(request.frames, 2000);
  if (request.picture == looked_up_.picture && request.depth == looked_up_.depth &&
      request.points == looked_up_.points && request.frames == looked_up_.frames)
    return replaced_;
  looked_up_ = request;
  for (const Output& output : request.outputs()) {
    if (std::error_code ignored; fs::exists(output.path, ignored)) return replaced_ = output.path;
  }
  return replaced_ = std::nullopt;
}

Scene ExportDialog::scene_to_draw(const Ui& ui) const {
  Scene scene = what_ == What::kPlan
                    ? plan_of(ui)
                    : resized(ui.scene_for_a_picture(), what_ == What::kImage ? size_ : shown_);
  if (transparent_ && what_ == What::kImage) scene.look.background = kTransparent;
  // A camera that has not been moved is left to frame the whole turn.
  if (what_ == What::kImage && frames_ > 1 && scene.camera.eye != ui.scene.camera.eye &&
      !scene.camera.intrinsics.given)
    scene.camera = ui.scene.camera;
  // Each photograph of a sequence has its own size.
  if (what_ == What::kImage && size_ == shown_ && scene.shows_photo()) scene.size = ui.scene.size;
  // The dialog has promised the points that are shown.
  if (what_ == What::kPoints && !scene.profile.cuts()) scene.profile = {};
  scene.lab.panel = LabPanel::kNone;
  return scene;
}

void ExportDialog::confirm(Ui& ui, bool replaces) {
  try {
    const Scene scene = scene_to_draw(ui);
    if (what_ == What::kPlan && !ui.model().survey.unit)
      throw Error("Choose the cloud's unit, which the scale needs.");
    ExportRequest wanted = request(scene);
    wanted.if_taken = replaces ? IfTaken::kReplace : IfTaken::kFail;
    wanted.keeps_going = keeps_going_;
    // Only the first frame is checked here, where a mistake can still be mended. The job checks them all.
    ExportRequest first = wanted;
    first.frames = std::min(first.frames, 1);
    check_request(first, scene, natural_size(scene, ui.bench.model()));
    if (name_ == suggested_name_ && !replaces && wanted.frames == 0 && wanted.depth.empty() &&
        wanted.points.empty()) {
      // F12 or another export may take the suggested number first.
      wanted.picture.replace_filename(kNumberedPicture);
      wanted.if_taken = IfTaken::kNextNumber;
    }
    if (what_ == What::kWindow) {
      window_request_ = wanted;
      frames_to_wait_ = 3;
    } else {
      ui.saves.render(ui.stage.export_device(), scene, wanted);
    }
    ui.dialog = Dialog::kNone;
  } catch (const std::exception& error) {
    problem_ = message_of(error);
  }
}

void ExportDialog::draw(Ui& ui) {
  if (!begin_dialog("Export", ui.dialog == Dialog::kExport, px(480), px(440))) return;
  if (browses_) {
    draw_browser();
    return end_dialog(ui.dialog == Dialog::kExport);
  }
  const float width = row_label("File", "A name in the working folder, or any path.") - px(24 + 76);
  if (!ImGui::IsWindowAppearing() && std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  const bool entered = text_field("##name", name_, "picture.png", width);
  ImGui::SameLine();
  browses_ = button("Browse…", "Choose a folder.", px(70));
  if (browses_) browser_.enter(folder_.empty() ? "." : folder_);
  // A name that ends as a point cloud does can mean nothing else.
  if (ui.has_cloud() && std::ranges::count(kPointFormats, lower_extension(name_)) > 0) what_ = What::kPoints;
  constexpr std::array kWhats{"the image", "the window", "a plan", "the points"};
  if (const auto what =
          segments_row("What",
                       "The image alone at any size; the whole window as it is; a plan to print; or the "
                       "points that are shown.",
                       std::span(kWhats).first(ui.has_cloud() ? 4 : 2), static_cast<size_t>(what_)))
    choose(static_cast<What>(*what));
  if (what_ >= What::kPlan && !ui.has_cloud()) choose(What::kImage);
  if (what_ == What::kImage) draw_image_rows(ui);
  if (what_ == What::kPlan) draw_plan_rows(ui);
  if (what_ == What::kPoints) {
    draw_point_rows(ui);
  } else {
    ImGui::Checkbox("Carry the scene in the PNG", &embed_scene_);
    tooltip("Dropping the picture on the window then brings this view back.");
  }
  const ExportRequest wanted = request(ui.scene);
  const bool is_plan = what_ == What::kPlan || (what_ == What::kImage && ui.scene.camera.plan.is_on);
  const bool is_partial = ui.has_cloud() && hides_missing_points(wanted, is_plan, *ui.model().cloud);
  if (is_partial) {
    paragraph("Some of the points could not be read, so this would not be whole.", palette::kRacy);
    ImGui::Checkbox("Write it without them", &keeps_going_);
  }
  const std::optional<fs::path>& replaced = replaced_file(wanted);
  const bool replaces = replaced.has_value();
  if (replaces) paragraph(Label("{} exists already.", replaced->filename().string()), palette::kRacy);
  if (!problem_.empty()) paragraph(problem_.c_str(), palette::kError);
  ImGui::Spacing();
  const char* verb = replaces ? "Replace" : "Export";
  const bool may_write = !is_partial || keeps_going_;
  const bool pressed = may_write ? accent_button(verb, px(100)) : button(verb, nullptr, px(100), false);
  ImGui::SameLine();
  if (button("Cancel", nullptr, px(100))) ui.dialog = Dialog::kNone;
  if ((pressed || (entered && !replaces)) && !name_.empty() && may_write) confirm(ui, replaces);
  end_dialog(ui.dialog == Dialog::kExport);
}

void ExportDialog::take_window(Ui& ui, const Window& window) {
  if (frames_to_wait_ == 0 || --frames_to_wait_ > 0) return;
  ui.bench.notices.attempt([&] {
    const Destination to(window_request_.picture, window_request_.if_taken);
    ui.saves.save(window.capture(), ui.scene_for_a_picture(), embed_scene_, to);
  });
}

}  // namespace pixelrace
