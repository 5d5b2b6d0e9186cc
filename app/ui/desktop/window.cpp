#include "app/ui/desktop/window.hpp"

#include <GLFW/glfw3.h>
#include <glad/gl.h>

#include <algorithm>
#include <cstdlib>

#include "app/embedded/embedded.hpp"
#include "app/io/files/strings.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

[[noreturn]] void fail(const std::string& what) {
  const char* cause = nullptr;
  glfwGetError(&cause);
  const std::string message = what + " (" + (cause != nullptr ? cause : "no reason given") + ")";
  glfwTerminate();
  throw Error(message + "; `pixelrace render` needs no window");
}

std::span<GLFWmonitor*> all_monitors() {
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  return {monitors, static_cast<size_t>(count)};
}

PixelRect area_of(GLFWmonitor* monitor) {
  int left = 0, top = 0;
  glfwGetMonitorPos(monitor, &left, &top);
  const GLFWvidmode& mode = *glfwGetVideoMode(monitor);
  return {left, top, left + mode.width, top + mode.height};
}

void fill_monitor(GLFWwindow* window, GLFWmonitor* monitor) {
  const GLFWvidmode& mode = *glfwGetVideoMode(monitor);
  glfwSetWindowMonitor(window, monitor, 0, 0, mode.width, mode.height, mode.refreshRate);
}

}  // namespace

Window::Window(Size size, bool visible) {
#ifdef GLFW_PLATFORM_X11
  // Wayland's window frames load GTK, whose font libraries would clash with the copies in a wheel.
  if (std::getenv("DISPLAY") != nullptr || std::getenv("WAYLAND_DISPLAY") == nullptr)
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
#endif
  if (glfwInit() == GLFW_FALSE) fail("there is no display");
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, GLFW_TRUE);
  // A projector must keep the picture while the teacher types elsewhere.
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);
  glfwWindowHint(GLFW_VISIBLE, visible ? GLFW_TRUE : GLFW_FALSE);
  // The desktop finds pixelrace.desktop, and so the icon, by these.
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "pixelrace");
  glfwWindowHintString(GLFW_X11_INSTANCE_NAME, "pixelrace");
#ifdef GLFW_WAYLAND_APP_ID
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "pixelrace");
#endif
  handle_ = glfwCreateWindow(size.width, size.height, "Pixelrace", nullptr, nullptr);
  if (handle_ == nullptr) fail("cannot open a window with OpenGL 3.3");
  glfwMakeContextCurrent(handle_);
  if (gladLoadGL(glfwGetProcAddress) == 0) fail("cannot load OpenGL");
  glfwSwapInterval(1);
  if (visible) glfwSetWindowSizeLimits(handle_, 640, 400, GLFW_DONT_CARE, GLFW_DONT_CARE);
}

Window::~Window() { glfwTerminate(); }

Size Window::framebuffer() const {
  Size size;
  glfwGetFramebufferSize(handle_, &size.width, &size.height);
  return size;
}

float Window::density() const {
  int width = 0;
  glfwGetWindowSize(handle_, &width, nullptr);
  if (width <= 0) return 1;
  // The ratio is rounded, since the two sizes can be a frame apart during a resize.
  const float eighths =
      std::round(8.0F * static_cast<float>(framebuffer().width) / static_cast<float>(width));
  return std::max(eighths / 8, 1.0F);
}

float Window::desktop_scale() const {
  float scale = 1;
  glfwGetWindowContentScale(handle_, &scale, nullptr);
  return std::max(scale / density(), 1.0F);
}

Size Window::remembered_size() const {
  Size size{windowed_[2], windowed_[3]};
  if (glfwGetWindowMonitor(handle_) == nullptr) glfwGetWindowSize(handle_, &size.width, &size.height);
  const auto unscaled = [this](int length) {
    return static_cast<int>(std::lround(static_cast<float>(length) / desktop_scale()));
  };
  return {unscaled(size.width), unscaled(size.height)};
}

bool Window::is_hidden() const {
  const Size size = framebuffer();
  return size.width < 1 || size.height < 1 || glfwGetWindowAttrib(handle_, GLFW_ICONIFIED) != 0;
}

void Window::set_title(const char* title) {
  if (title_ == title) return;
  title_ = title;
  glfwSetWindowTitle(handle_, valid_utf8(title).c_str());
}

void Window::set_full_screen(bool full) {
  if (full == (glfwGetWindowMonitor(handle_) != nullptr)) return;
  auto& [left, top, width, height] = windowed_;
  if (!full) return glfwSetWindowMonitor(handle_, nullptr, left, top, width, height, GLFW_DONT_CARE);
  glfwGetError(nullptr);
  glfwGetWindowPos(handle_, &left, &top);
  const bool knows_place = glfwGetError(nullptr) == GLFW_NO_ERROR;
  glfwGetWindowSize(handle_, &width, &height);
  const std::span<GLFWmonitor*> monitors = all_monitors();
  if (monitors.empty()) return;
  std::vector<PixelRect> areas(monitors.size());
  std::ranges::transform(monitors, areas.begin(), area_of);
  const PixelRect place{left, top, left + width, top + height};
  fill_monitor(handle_,
               monitors[screen_to_present_on(areas, knows_place ? std::optional(place) : std::nullopt)]);
}

void Window::move_to_next_screen() {
  const std::span<GLFWmonitor*> monitors = all_monitors();
  const auto now = std::ranges::find(monitors, glfwGetWindowMonitor(handle_));
  if (now != monitors.end()) fill_monitor(handle_, monitors[(now - monitors.begin() + 1) % monitors.size()]);
}

size_t screen_to_present_on(std::span<const PixelRect> screens, const std::optional<PixelRect>& window) {
  if (!window) return screens.size() - 1;
  const int x = (window->left + window->right) / 2, y = (window->top + window->bottom) / 2;
  const auto found = std::ranges::find_if(screens, [&](const PixelRect& screen) {
    return x >= screen.left && x < screen.right && y >= screen.top && y < screen.bottom;
  });
  return found == screens.end() ? 0 : found - screens.begin();
}

Image Window::capture() const {
  const Size size = framebuffer();
  Image image(size.width, size.height);
  glReadPixels(0, 0, size.width, size.height, GL_RGBA, GL_UNSIGNED_BYTE, image.pixels.data());
  for (int y = 0; y < size.height / 2; ++y)
    std::swap_ranges(&image.at(0, y), &image.at(0, y) + size.width, &image.at(0, size.height - 1 - y));
  for (Rgba& pixel : image.pixels) pixel |= grey(0);
  return image;
}

std::string Window::gl_renderer() {
  const auto ask = [](GLenum name) { return std::string(reinterpret_cast<const char*>(glGetString(name))); };
  return ask(GL_RENDERER) + ", " + ask(GL_VERSION);
}

Shaders screen_shaders() {
  return {embedded_file("shaders/image.vert"), embedded_file("shaders/image.frag")};
}

}  // namespace pixelrace
