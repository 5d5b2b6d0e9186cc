#pragma once

#include <filesystem>
#include <vector>

#include "render/scene/scene.hpp"

namespace pixelrace {

struct Ui;

/// Chooses files to open, or a name to save the scene under.
class FileDialog {
 public:
  enum class Purpose { kOpen, kSaveScene };

  void start(Purpose purpose);
  void close() { open_ = false; }
  void draw(Ui& ui);

 private:
  struct Entry {
    std::string name;
    bool is_folder;
    uintmax_t bytes;
    bool selected = false;
  };

  void enter(const std::filesystem::path& folder);
  /// Returns whether a file was double-clicked.
  bool draw_entries();
  void select(size_t index);
  void draw_open_options();
  std::vector<std::string> chosen() const;
  std::filesystem::path scene_file() const;
  void confirm(Ui& ui);

  Purpose purpose_ = Purpose::kOpen;
  bool open_ = false, wants_focus_ = false, is_rgbd_ = false;
  std::filesystem::path folder_;
  std::vector<Entry> entries_;
  size_t last_clicked_ = 0;
  std::string name_, problem_;
  std::string columns_, depth_, intrinsics_, depth_scale_;
};

/// A name as typed into a dialog: absolute, relative to `folder`, or starting with ~.
std::filesystem::path typed_path(const std::string& typed, const std::filesystem::path& folder);

}  // namespace pixelrace
