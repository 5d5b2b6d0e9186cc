#include "app/ui/dialogs/export_dialog.hpp"

#include <algorithm>
#include <utility>
#include "app/io/files/strings.hpp"
#include "app/ui/dialogs/typed_path.hpp"

namespace pixelrace {
namespace fs = std::filesystem;
namespace {

constexpr std::array kDepthFormats{"none", "png", "pfm", "npy"};

}  // namespace

void ExportDialog::start(Size shown) {
  if (size_ == shown_) size_ = shown;
  shown_ = shown;
  name_ = suggested_name_ = next_free_name(kNumberedPicture).string();
  problem_.clear();
  looked_up_ = {};
  wants_focus_ = true;
}

void ExportDialog::draw_size_rows(Ui& ui) {
  const std::array sizes{shown_, Size{1920, 1080}, Size{3840, 2160}, Size{7680, 4320}};
  const float width = row_label("Size", "A cloud keeps its vertical field of view at any size.") - px(24);
  const size_t current = std::find(sizes.begin(), sizes.end(), size_) - sizes.begin();
  if (const auto chosen = segments("size", std::array{"as shown", "1080p", "4K", "8K"}, current, width))
    size_ = sizes[*chosen];
  const auto side = [&](const char* label, int& pixels, int standard) {
    double value = pixels;
    const Edit edit = ui.rows.number(
        {label, "In pixels.", {64, 16384}, {1, kMaxImageSide}, true, pixels == standard}, value);
    pixels = edit == Edit::kReset ? standard : static_cast<int>(value);
  };
  side("Width", size_.width, shown_.width);
  side("Height", size_.height, shown_.height);
}

void ExportDialog::draw_image_rows(Ui& ui) {
  draw_size_rows(ui);
  if (ui.scene.is_cloud() || ui.scene.is_animated()) {
    const char* help = ui.scene.is_cloud() ? "Above 1: numbered frames of a full turn around the pivot."
                                           : "Above 1: numbered frames, 30 for each second.";
    if (ui.rows.number({"Frames", help, {1, 720}, {1, 1e6}, true, frames_ == 1}, frames_) == Edit::kReset)
      frames_ = 1;
  }
  if (!ui.scene.is_cloud()) return;
  // An export leaves the panel out, so that is no reason for the row to call itself ignored.
  const LabPanel panel = std::exchange(ui.scene.lab.panel, LabPanel::kNone);
  ui.rows.row("supersample");
  ui.scene.lab.panel = panel;
  ui.rows.row("legend");
  const float width =
      row_label("Depth", "Metric depth in a file beside the picture. A PNG holds 16-bit millimetres.") -
      px(24);
  depth_format_ = segments("depth", kDepthFormats, depth_format_, width).value_or(depth_format_);
  ImGui::Checkbox("Transparent background", &transparent_);
  ImGui::SameLine(0, px(16));
  ui.rows.row("axes");
}

ExportRequest ExportDialog::request(const Scene& scene) const {
  std::error_code ignored;
  ExportRequest request{.picture = typed_path(name_, fs::current_path(ignored)), .embed_scene = embed_scene_};
  const std::string ending = lower_extension(request.picture);
  if (ending != ".png" && (ending != ".pbm" || with_panels_)) request.picture += ".png";
  if (with_panels_) return request;
  if (frames_ > 1 && (scene.is_cloud() || scene.is_animated())) request.frames = static_cast<int>(frames_);
  if (depth_format_ > 0 && scene.is_cloud()) {
    request.depth = request.picture.parent_path() /
                    fmt::format("{}-depth.{}", request.picture.stem().string(), kDepthFormats[depth_format_]);
  }
  return request;
}

bool ExportDialog::replaces_a_file(ExportRequest request) {
  // This runs as the name is typed. A later frame that exists is not replaced, but stops the export.
  request.frames = std::min(request.frames, 2000);
  if (request.picture == looked_up_.picture && request.depth == looked_up_.depth &&
      request.frames == looked_up_.frames)
    return replaces_;
  looked_up_ = request;
  std::error_code ignored;
  return replaces_ = std::ranges::any_of(request.outputs(),
                                         [&](const fs::path& file) { return fs::exists(file, ignored); });
}

void ExportDialog::confirm(Ui& ui, bool replaces) {
  try {
    Scene scene = resized(ui.scene_for_a_picture(), with_panels_ ? shown_ : size_);
    if (transparent_) scene.look.background = kTransparent;
    scene.lab.panel = LabPanel::kNone;
    ExportRequest wanted = request(scene);
    wanted.if_taken = replaces ? IfTaken::kReplace : IfTaken::kFail;
    // The first frame here, where a mistake can still be mended; the job checks them all.
    ExportRequest first = wanted;
    first.frames = std::min(first.frames, 1);
    check_request(first, scene, scene.size_or({}));
    if (name_ == suggested_name_ && !replaces && wanted.frames == 0 && wanted.depth.empty()) {
      // F12 or another export may take the suggested number first.
      wanted.picture.replace_filename(kNumberedPicture);
      wanted.if_taken = IfTaken::kNextNumber;
    }
    if (with_panels_) {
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
  if (!begin_dialog("Export", ui.dialog == Dialog::kExport, px(480))) return;
  const float width = row_label("File", "A name in the working folder, or any path.") - px(24);
  if (!ImGui::IsWindowAppearing() && std::exchange(wants_focus_, false)) ImGui::SetKeyboardFocusHere();
  const bool entered = text_field("##name", name_, "picture.png", width);
  row_label("Picture of", "The image alone at any size, or the whole window as it is.");
  with_panels_ =
      segments("what", std::array{"the image", "the window, with its panels"}, with_panels_ ? 1 : 0, width)
          .value_or(with_panels_ ? 1 : 0) == 1;
  if (!with_panels_) draw_image_rows(ui);
  ImGui::Checkbox("Carry the scene in the PNG", &embed_scene_);
  tooltip("Dropping the picture on the window then brings this view back.");

  const bool replaces = replaces_a_file(request(ui.scene));
  if (replaces) paragraph("A file of this name exists.", palette::kRacy);
  if (!problem_.empty()) paragraph(problem_.c_str(), palette::kError);
  ImGui::Spacing();
  const bool pressed = accent_button(replaces ? "Replace" : "Export", px(100));
  ImGui::SameLine();
  if (button("Cancel", nullptr, px(100))) ui.dialog = Dialog::kNone;
  if ((pressed || (entered && !replaces)) && !name_.empty()) confirm(ui, replaces);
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
