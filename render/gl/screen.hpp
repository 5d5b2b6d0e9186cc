#pragma once

#include "render/frame/renderer.hpp"
#include "render/gl/pixel_buffer.hpp"
#include "render/gl/presenter.hpp"
#include "render/gl/route.hpp"

namespace pixelrace {

/// Gets a renderer's frames into a texture by the best route. It needs a current OpenGL context for all its
/// life.
class Screen {
 public:
  /// Throws Error if the route that was asked for by name is missing.
  Screen(const Backend& backend, DisplayChoice choice, const Shaders& shaders);

  const Frame& draw(Renderer& renderer, const Scene& scene, const ModelPtr& model, Size size,
                    const FrameOptions& options);

  const Presenter& presenter() const { return presenter_; }
  Route route() const { return route_; }
  /// Why the route is not interop.
  const std::string& reason() const { return reason_; }

 private:
  void give_up_interop(const std::string& reason);
  void resize(Size size);

  DisplayChoice choice_;
  Route route_ = Route::kInterop;
  std::string reason_;
  Presenter presenter_;
  /// Both only grow, so that dragging the window's edge does not register a buffer every frame.
  size_t capacity_ = 0;
  std::optional<PixelBuffer> pixel_buffer_;
  std::shared_ptr<void> pinned_;
};

}  // namespace pixelrace
