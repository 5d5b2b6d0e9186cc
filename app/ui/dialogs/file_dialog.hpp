#pragma once

#include <vector>

#include "app/ui/dialogs/folder_browser.hpp"

namespace pixelrace {

/// Chooses files to open, one that a scene has lost, or a name to save a scene, a kernel or a calibration
/// under.
class FileDialog {
 public:
  static bool serves(Dialog dialog);
  void start(Ui& ui);
  void draw(Ui& ui);
  bool is_listing() const { return browser_.is_listing(); }

 private:
  bool opens() const { return purpose_ == Dialog::kOpen || purpose_ == Dialog::kAddLayers; }
  bool pairs() const { return purpose_ == Dialog::kCalibration || purpose_ == Dialog::kPhoto; }
  void open_files(Ui& ui, const std::vector<std::string>& files) const;
  void open_pair(Ui& ui, const std::vector<std::string>& files) const;
  void save_scene(Ui& ui, bool replaces) const;
  void draw_open_options();
  std::vector<std::string> chosen() const;
  fs::path saved_file() const;
  void confirm(Ui& ui, bool replaces);

  Dialog purpose_ = Dialog::kOpen;
  FolderBrowser browser_;
  bool wants_focus_ = false, is_rgbd_ = false, is_rectified_ = false;
  std::string name_, problem_, lost_file_, followed_input_;
  std::string columns_, unit_, depth_, intrinsics_, depth_scale_;
};

}  // namespace pixelrace
