#pragma once

#include "app/io/files/home.hpp"
#include "app/ui/dialogs/export_dialog.hpp"
#include "app/ui/dialogs/file_dialog.hpp"
#include "app/ui/shell/startup.hpp"
#include "app/ui/viewport/buffer_view.hpp"
#include "app/ui/viewport/image_view.hpp"

namespace pixelrace {

/// The window: its layout and its loop.
class Viewer {
 public:
  explicit Viewer(const Startup& startup);

  /// Until the user quits. Returns what went wrong, if the command line's files never opened, or something
  /// could not be saved on the way out.
  std::optional<std::string> run();
  /// Cancels all work. Returns whether that ended it within a moment.
  bool stop_work();

  /// Answers the events that are waiting, and draws once. It never throws: a failure becomes a notice.
  /// Returns whether the stage has a new frame.
  bool frame();

  Ui& ui() { return ui_; }
  Window& window() { return window_; }

 private:
  struct Layout {
    Area side;
    ImageView::Areas picture;
    Area divider, lab, lesson, sequence, status;
  };

  bool answer_and_draw();
  void present();
  void recover(const std::exception& error);
  Layout lay_out() const;
  /// Of all that is not for a class to read.
  float tool_zoom() const { return ui_.presenting ? 0.6F : 1; }
  void answer(const Input& input);
  void draw_panels(const Layout& layout);
  void draw_dialogs();
  void draw_divider(const Layout& layout);
  /// The stepper takes the picture's place, and so does a failing case.
  bool steps_in_the_picture() const {
    return bench_.scene.panel() == LabPanel::kStepper && (!ui_.presenting || bench_.lesson() == nullptr);
  }
  bool shows_image() {
    return !steps_in_the_picture() && !bench_.scene.is_program() && editor_.failing_case() == nullptr;
  }
  void advance_time();
  /// Other files bring their own tab forward, and end a tool that was in hand.
  void follow_source();
  void update_title();
  bool is_busy();
  bool has_jobs();

  // These are in closing.cpp.

  bool may_close();
  /// While the window waits to close: for the saves, for a failure to be read, or for an answer.
  void draw_closing();
  /// Returns why it could not.
  std::optional<std::string> keep_unsaved_work();
  /// With the preferences too. Returns false if the work had to go among the temporary files, or is lost.
  bool keep_everything();

  Workbench bench_;
  PreferenceStore preferences_{config_folder(), bench_.preferences, bench_.notices};
  Window window_{bench_.preferences.window, true};
  Gui gui_{window_};
  Stage stage_;
  KernelEditor editor_;
  Ui ui_{bench_, stage_, editor_};
  ImageView image_;
  BufferView buffer_;
  FileDialog file_dialog_;
  ExportDialog export_dialog_;
  std::vector<std::string> followed_inputs_;
  SequencePtr followed_sequence_;
  Dialog open_dialog_ = Dialog::kNone;

  bool is_dragging_ = false, was_presenting_ = false, showed_panel_ = true;
  double last_time_ = 0, drawing_since_ = 0, presented_at_ = 0, frame_seconds_ = 0;
  /// A save that failed while the window was closing, and until when that stays on show.
  std::optional<std::string> closing_failure_;
  double failure_shown_until_ = 0;
};

}  // namespace pixelrace
