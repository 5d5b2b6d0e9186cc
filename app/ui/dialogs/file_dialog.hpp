#pragma once

#include <vector>

#include "app/ui/context/ui.hpp"

namespace pixelrace {

/// Chooses files to open, one that a scene has lost, or a name to save the scene or the kernel under.
class FileDialog {
 public:
  void start(Ui& ui);
  void draw(Ui& ui);
  bool is_listing() const { return listing_.is_running(); }

 private:
  struct Entry {
    std::string name;
    bool is_folder;
    uintmax_t bytes;
    bool selected = false;
  };

  struct Listing {
    fs::path folder;
    std::vector<Entry> entries;
  };

  static Listing list(const fs::path& folder, Progress& progress);
  bool opens() const { return purpose_ == Dialog::kOpen || purpose_ == Dialog::kAddLayers; }
  void take_listing();
  void open_clouds(Ui& ui, const std::vector<std::string>& files) const;
  void open_pair(Ui& ui, const std::vector<std::string>& files) const;
  void save_scene(Ui& ui, bool replaces) const;
  void enter(const fs::path& folder);
  /// Returns whether a file was double-clicked.
  bool draw_entries();
  void select(size_t index);
  void draw_open_options();
  std::vector<std::string> chosen() const;
  fs::path saved_file() const;
  void confirm(Ui& ui, bool replaces);

  Dialog purpose_ = Dialog::kOpen;
  LatestJob<Listing> listing_;
  bool wants_focus_ = false, is_rgbd_ = false, is_rectified_ = false;
  fs::path folder_;
  std::vector<Entry> entries_;
  size_t last_clicked_ = 0;
  std::string name_, problem_, lost_file_, followed_input_;
  std::string columns_, unit_, depth_, intrinsics_, depth_scale_;
};

}  // namespace pixelrace
