#pragma once

#include <vector>

#include "app/ui/context/ui.hpp"

namespace pixelrace {

/// Lists a folder beside the usual places, and lets the user walk about and select files.
class FolderBrowser {
 public:
  /// The folder is listed in the background, and only then counts as the present one.
  void enter(const fs::path& folder);
  const fs::path& folder() const { return folder_; }
  bool is_listing() const { return listing_.is_running(); }

  struct Click {
    std::string name;
    /// It was the only selected file already.
    bool is_second;
  };
  /// Returns the file that was clicked. With `selects_several`, Ctrl and Shift add to the selection, and such
  /// a click has no name.
  std::optional<Click> draw(float height, bool selects_several);
  std::vector<std::string> selected_files() const;
  void select_none();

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
  void take_listing();
  void draw_places(float height);
  Click select(size_t index, bool selects_several);

  LatestJob<Listing> listing_;
  fs::path folder_;
  std::vector<Entry> entries_;
  std::vector<std::pair<std::string, fs::path>> places_;
  size_t last_clicked_ = 0;
  std::string problem_;
};

}  // namespace pixelrace
