#pragma once

#include "app/ui/desktop/window.hpp"
#include "app/ui/dialogs/folder_browser.hpp"

namespace pixelrace {

class ExportDialog {
 public:
  void start(const Ui& ui);
  void draw(Ui& ui);

  bool is_listing() const { return browses_ && browser_.is_listing(); }

  /// A picture of the whole window waits until this dialog has gone from it.
  bool awaits_window() const { return frames_to_wait_ > 0; }
  void take_window(Ui& ui, const Window& window);

 private:
  enum class What : uint8_t { kImage, kWindow, kPlan, kPoints };

  void choose(What what);
  void draw_browser();
  void draw_plan_rows(Ui& ui);
  void draw_point_rows(const Ui& ui);
  Scene plan_of(const Ui& ui) const;
  Scene scene_to_draw(const Ui& ui) const;
  void draw_image_rows(Ui& ui);
  void draw_sequence_row();
  /// Adds the scene's other frames, if all are wanted.
  ExportRequest with_sequence(ExportRequest request, const Scene& scene) const;
  ExportRequest request(const Scene& scene) const;
  /// Returns the first file that the export would replace.
  const std::optional<fs::path>& replaced_file(ExportRequest request);
  void confirm(Ui& ui, bool replaces);

  FolderBrowser browser_;
  /// Names are suggested in this folder. It is empty for the working one.
  fs::path folder_;
  bool browses_ = false, wants_focus_ = false;
  std::string name_, suggested_name_, problem_;
  Size shown_, size_;
  What what_ = What::kImage;
  Plan plan_{.is_on = true};
  /// The plan is of what the window shows, and not of all the points.
  bool plans_view_ = false;
  bool transparent_ = false, embed_scene_ = true, keeps_going_ = false, takes_every_frame_ = false;
  size_t depth_format_ = 0;
  int frames_ = 1;
  int frames_to_wait_ = 0;
  ExportRequest window_request_;
  /// This request was the last to be looked up on the disk, and `replaced_` is the answer.
  ExportRequest looked_up_;
  std::optional<fs::path> replaced_;
};

}  // namespace pixelrace
