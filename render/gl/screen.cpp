#include "render/gl/screen.hpp"

#include "cuda/base/error.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {

Screen::Screen(const Backend& backend, DisplayChoice choice, const Shaders& shaders)
    : choice_(choice), presenter_(shaders) {
  if (backend.is_cpu()) {
    const std::string problem = query_gpu().problem;
    route_ = Route::kCpu;
    reason_ = problem.empty() ? "the CPU back end is in use" : problem;
    if (choice != DisplayChoice::kAuto) {
      throw Error(std::string("the ") + kDisplayNames[static_cast<size_t>(choice)] +
                  " route was asked for, but " + reason_);
    }
  } else if (choice == DisplayChoice::kCopy) {
    route_ = Route::kCopy;
    reason_ = "asked for by --display";
  } else if (const std::string problem = interop_problem(); !problem.empty()) {
    give_up_interop(problem);
  }
}

void Screen::give_up_interop(const std::string& reason) {
  if (choice_ == DisplayChoice::kInterop) throw Error("the interop route was asked for, but " + reason);
  route_ = Route::kCopy;
  reason_ = reason;
}

void Screen::resize(Size size) {
  check_size(size);
  presenter_.resize(size);
  const size_t bytes = static_cast<size_t>(size.width) * size.height * sizeof(Rgba);
  if (bytes <= capacity_) return;
  const size_t roomy = bytes + bytes / 4;
  capacity_ = 0;
  if (route_ == Route::kInterop) {
    try {
      pixel_buffer_.emplace(roomy);
    } catch (const Error& error) {
      give_up_interop(error.what());
    }
  }
  if (route_ == Route::kCopy) pinned_ = allocate_pinned(roomy);
  capacity_ = roomy;
}

const Frame& Screen::draw(Renderer& renderer, const Scene& scene, const ModelPtr& model, Size size,
                          const FrameOptions& options) {
  resize(size);
  if (route_ == Route::kInterop) {
    pixel_buffer_->with_mapping([&](Rgba* pixels) { renderer.draw(scene, model, size, pixels, options); });
    presenter_.upload(nullptr, pixel_buffer_->name());
    return renderer.frame();
  }
  const Rgba* pixels = renderer.draw(scene, model, size, options);
  if (route_ == Route::kCopy) {
    renderer.backend().download(pinned_.get(), pixels,
                                static_cast<size_t>(size.width) * size.height * sizeof(Rgba));
    pixels = static_cast<const Rgba*>(pinned_.get());
  }
  presenter_.upload(pixels);
  return renderer.frame();
}

}  // namespace pixelrace
