#pragma once

#include "app/cli/command_line.hpp"
#include "app/ui/viewport/image_view.hpp"

namespace pixelrace {

/// The window: its layout and its loop.
class Viewer {
 public:
  explicit Viewer(const Invocation& invocation);

  /// Until the user quits. Throws Error afterwards if the command line's files never opened.
  void run();
  /// Answers the events that are waiting, and draws once. Returns whether the stage drew.
  bool frame();

  Workbench& bench() { return bench_; }
  Window& window() { return window_; }
  Stage& stage() { return stage_; }

 private:
  struct Layout {
    Area side, image, lab, lesson, status;
  };

  Layout lay_out() const;
  void answer(const Input& input);
  void draw_panels(const Layout& layout);
  void advance_time();
  void update_title();
  bool is_busy();

  Workbench bench_;
  /// Empty if the file could not be read, so that it is never overwritten.
  std::filesystem::path preferences_file_;
  Preferences saved_preferences_;
  Window window_;
  Gui gui_{window_};
  Stage stage_;
  Ui ui_{bench_, stage_};
  ImageView image_;
  bool was_presenting_ = false, showed_panel_ = true;
  double last_time_ = 0, frame_seconds_ = 0;
};

}  // namespace pixelrace
