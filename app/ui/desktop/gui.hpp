#pragma once

#include <bitset>
#include <optional>

#include "app/figures/style/theme.hpp"
#include "app/ui/desktop/window.hpp"

namespace pixelrace {

/// The codes are GLFW's. A letter or the slash is the one on the key's cap, and EQUAL and MINUS are whatever
/// types + or =, and -.
struct KeyPress {
  int key = 0, mods = 0;
  bool repeat = false;
};

/// This is the input since the last frame, beyond what Dear ImGui is told.
struct Input {
  std::vector<KeyPress> presses;
  /// These letters were typed in this frame, and are UTF-8.
  std::string typed;
  std::vector<std::string> dropped;
  bool double_click = false;
  /// Held keys go by their position on the keyboard. A tap within one frame counts.
  std::bitset<512> held;
};

/// Runs Dear ImGui in the window, and reads the window's input. A click or a key is never lost to a slow
/// frame: events wait in a queue, and each frame takes no more of them than it can tell apart.
class Gui : NonCopyable {
 public:
  explicit Gui(Window& window);
  ~Gui();

  /// Waits for at most `seconds`. Returns whether there is anything to answer.
  bool wait(double seconds);
  const Input& begin_frame(float text_scale);
  void draw();
  /// Ends the frame without drawing it.
  static void skip() { ImGui::EndFrame(); }
  /// Clicks or keys are waiting for the next frames.
  bool is_behind() const { return !queue_.empty(); }
  /// Some text was drawn with placeholder glyphs, which the next frame replaces.
  bool owes_a_frame() { return context_ && context_->fonts().has_missing_glyphs(); }
  /// Makes the next frame start a new context. Call it after a frame that an exception cut short.
  void reset_context() { scale_ = 0; }

 private:
  struct Event {
    enum class Kind { kMove, kScroll, kButton, kKey, kLetter, kSymbol } kind;
    ImVec2 place;
    int code = 0, action = 0, mods = 0;
    bool second_click = false;
  };

  void start_imgui(float scale, float density);
  void stop_imgui();
  void take_events();
  void take(const Event& event);

  Window& window_;
  std::optional<UiContext> context_;
  float scale_ = 0, density_ = 0;
  std::vector<Event> queue_;
  std::vector<std::string> dropped_;
  bool needs_redraw_ = false;
  Input input_;
  std::bitset<512> down_;
  ImVec2 pointer_{-FLT_MAX, -FLT_MAX}, latest_place_, click_place_;
  double click_time_ = -1;
  std::array<bool, 3> buttons_{};
};

}  // namespace pixelrace
