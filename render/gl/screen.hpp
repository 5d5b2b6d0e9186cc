#pragma once

#include <optional>

#include "render/frame/engine.hpp"
#include "render/gl/pixel_buffer.hpp"
#include "render/gl/presenter.hpp"

namespace pixelrace {

enum class DisplayChoice : uint8_t { kAuto, kInterop, kCopy };
inline constexpr std::array kDisplayNames{"auto", "interop", "copy"};

/// How pixels reach the screen.
enum class Route : uint8_t { kInterop, kCopy, kCpu };

constexpr const char* name_of(Route route) {
  return route == Route::kInterop ? "interop" : route == Route::kCopy ? "copy" : "CPU";
}

/// Gets an engine's frames into a texture by the best route. A frame is begin(), draw(), and then show() or
/// abandon(). Any thread may draw; the rest needs the OpenGL context, and must wait for the drawing to end.
/// The texture keeps the last frame until the next is shown.
class Screen {
 public:
  /// A route that was asked for by name is never swapped: where it is missing or fails, Error is thrown.
  Screen(Engine& engine, DisplayChoice choice, const Shaders& shaders);

  void begin(Size size);
  const Frame& draw(Renderer& renderer, const Scene& scene, const ModelPtr& model,
                    const FrameOptions& options);
  /// Returns false if interop failed and took the frame with it. The next goes by another route.
  bool show();
  void abandon() { unmap(); }

  const Presenter& presenter() const { return presenter_; }
  /// Of the frame on show.
  Route route() const { return route_; }
  /// Why the route is not interop.
  const std::string& reason() const { return reason_; }

 private:
  size_t bytes() const { return static_cast<size_t>(size_.width) * size_.height * sizeof(Rgba); }
  /// Returns false if that failed.
  bool unmap();
  void give_up_interop(const std::string& reason);
  void note_route();

  Engine& engine_;
  DisplayChoice choice_;
  Presenter presenter_;
  /// Empty while interop is worth trying.
  std::string why_no_interop_;
  Route route_ = Route::kInterop;
  std::string reason_;

  /// Both only grow, so that dragging the window's edge does not register a buffer every frame.
  std::optional<PixelBuffer> pixel_buffer_;
  std::shared_ptr<void> pinned_;
  size_t pixel_buffer_bytes_ = 0, pinned_bytes_ = 0;

  Size size_;
  Rgba* mapped_ = nullptr;
  /// Where the frame lies, unless that is the pixel buffer.
  const Rgba* on_host_ = nullptr;
};

}  // namespace pixelrace
