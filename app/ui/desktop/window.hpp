#pragma once

#include <optional>
#include <span>

#include "render/core/image.hpp"
#include "render/gl/presenter.hpp"

struct GLFWwindow;

namespace pixelrace {

/// The program has one GLFW window, whose OpenGL 3.3 context is current.
class Window : NonCopyable {
 public:
  /// Throws Error where there is no display or no OpenGL 3.3.
  Window(Size size, bool visible);
  ~Window();

  GLFWwindow* handle() const { return handle_; }
  Size framebuffer() const;
  /// Returns the framebuffer pixels for each unit of the window's coordinates.
  float density() const;
  /// Returns how much larger the desktop wants text, beyond what the density gives.
  float desktop_scale() const;
  /// Returns the size to open with next time.
  Size remembered_size() const;
  bool is_hidden() const;

  void set_title(const char* title);
  void set_full_screen(bool full);
  /// This has an effect only in full screen.
  void move_to_next_screen();
  /// Returns what has been drawn since the last swap.
  Image capture() const;

  static std::string gl_renderer();

 private:
  GLFWwindow* handle_ = nullptr;
  std::string title_;
  /// These were the left, top, width and height before going full screen.
  std::array<int, 4> windowed_{};
};

/// Returns the screen that holds the window. Wayland does not say where that is, so there it is the last one
/// plugged in, which in a lecture is the projector.
size_t screen_to_present_on(std::span<const PixelRect> screens, const std::optional<PixelRect>& window);

Shaders screen_shaders();

}  // namespace pixelrace
