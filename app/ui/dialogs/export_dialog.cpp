#include "app/ui/dialogs/export_dialog.hpp"

#include <algorithm>
#include <utility>
#include "app/io/files/strings.hpp"
#include "app/ui/context/ui.hpp"
#include "app/ui/desktop/window.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {
namespace fs = std::filesystem;
namespace {

constexpr std::array kDepthFormats{"none", "png", "pfm", "npy"};

bool replaces_a_file(const ExportRequest& request) {
  std::error_code ignored;
  const auto exists = [&](const fs::path& file) {
    return !file.empty() && fs::exists(request.frames > 0 ? numbered(file, 0) : file, ignored);
  };
  return exists(request.picture) || exists(request.depth);
}

}  // namespace

void ExportDialog::start(Size shown) {
  if (size_ == shown_) size_ = shown;
  shown_ = shown;
  name_ = fresh_file_name(".png").filename().string();
  problem_.clear();
  open_ = wants_focus_ = true;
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
  ui.rows.row("supersample");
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

void ExportDialog::confirm(Ui& ui) {
  try {
    check_request(request(ui.scene), ui.scene);
    if (with_panels_) {
      frames_to_wait_ = 3;
    } else {
      Scene scene = ui.pinned_scene();
      const int factor = scene.is_cloud() ? static_cast<int>(scene.presentation.supersample) : 1;
      check_size({size_.width * factor, size_.height * factor});
      if (transparent_) scene.look.background = kTransparent;
      scene.lab.panel = LabPanel::kNone;
      ui.saves.render(!ui.stage.renderer().backend().is_cpu(), resized(scene, size_), ui.stage.model(), size_,
                      request(scene));
    }
    open_ = false;
  } catch (const std::exception& error) {
    problem_ = message_of(error);
  }
}

void ExportDialog::draw(Ui& ui) {
  if (!begin_dialog("Export", open_, px(480))) return;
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
  const bool pressed =
      coloured_button(replaces ? "Replace" : "Export", palette::kAccent, palette::kInk, {px(100), 0});
  ImGui::SameLine();
  if (button("Cancel", nullptr, px(100))) open_ = false;
  if ((pressed || (entered && !replaces)) && !name_.empty()) confirm(ui);
  end_dialog(open_);
}

void ExportDialog::take_window(Ui& ui, const Window& window) {
  if (frames_to_wait_ == 0 || --frames_to_wait_ > 0) return;
  ui.bench.notices.attempt([&] {
    const fs::path file = request(ui.scene).picture;
    const Scene scene = ui.pinned_scene();
    ui.saves.save(window.capture(), embed_scene_ ? scene_to_text(scene, file) : "", file);
  });
}

}  // namespace pixelrace
