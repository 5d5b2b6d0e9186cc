#include "render/gl/screen.hpp"

#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

size_t roomy(size_t bytes) { return bytes + bytes / 4; }

}  // namespace

Screen::Screen(Engine& engine, DisplayChoice choice, const Shaders& shaders)
    : engine_(engine), choice_(choice), presenter_(shaders) {
  if (choice != DisplayChoice::kAuto) {
    if (engine.abilities().works_in_host_memory()) {
      throw Error(std::string("the ") + kDisplayNames[static_cast<size_t>(choice)] +
                  " route was asked for, but " + engine.why_no_gpu());
    }
    engine.keep_backend();
  }
  if (choice == DisplayChoice::kCopy) {
    why_no_interop_ = "asked for by --display";
  } else if (!engine.abilities().works_in_host_memory()) {
    if (const std::string problem = interop_problem(engine.abilities().memory); !problem.empty())
      give_up_interop(problem);
  }
  note_route();
}

void Screen::note_route() {
  route_ = engine_.abilities().works_in_host_memory() ? Route::kCpu
           : why_no_interop_.empty()                  ? Route::kInterop
                                                      : Route::kCopy;
  reason_ = route_ == Route::kCpu ? engine_.why_no_gpu() : why_no_interop_;
}

void Screen::give_up_interop(const std::string& reason) {
  pixel_buffer_.reset();
  if (choice_ == DisplayChoice::kInterop) throw Error("the interop route was asked for, but " + reason);
  why_no_interop_ = reason;
}

void Screen::begin(Size size) {
  check_size(size);
  Presenter::check_fits(size);
  size_ = size;
  if (engine_.abilities().works_in_host_memory() || !why_no_interop_.empty()) return;
  try {
    if (!pixel_buffer_ || bytes() > pixel_buffer_bytes_) {
      pixel_buffer_bytes_ = roomy(bytes());
      pixel_buffer_.emplace(engine_.abilities().memory, pixel_buffer_bytes_);
    }
    mapped_ = pixel_buffer_->shared().map();
  } catch (const DeviceError& error) {
    give_up_interop(error.what());
  }
}

const Frame& Screen::draw(Renderer& renderer, const Scene& scene, const ModelPtr& model,
                          const FrameOptions& options) {
  Backend& backend = renderer.backend();
  on_host_ = nullptr;
  if (backend.abilities().works_in_host_memory()) {
    on_host_ = renderer.draw(scene, model, size_, options);
  } else if (mapped_ != nullptr) {
    renderer.draw(scene, model, size_, mapped_, options);
  } else {
    const Rgba* pixels = renderer.draw(scene, model, size_, options);
    if (bytes() > pinned_bytes_) {
      pinned_ = allocate_pinned(roomy(bytes()));
      pinned_bytes_ = roomy(bytes());
    }
    backend.download(pinned_.get(), pixels, bytes());
    on_host_ = static_cast<const Rgba*>(pinned_.get());
  }
  return renderer.frame();
}

bool Screen::unmap() {
  if (std::exchange(mapped_, nullptr) == nullptr || !pixel_buffer_) return true;
  try {
    pixel_buffer_->shared().unmap();
    return true;
  } catch (const DeviceError& error) {
    give_up_interop(error.what());
    return false;
  }
}

bool Screen::show() {
  if (!unmap() && on_host_ == nullptr) return false;
  presenter_.resize(size_);
  presenter_.upload(on_host_, on_host_ == nullptr && pixel_buffer_ ? pixel_buffer_->name() : 0);
  note_route();
  return true;
}

}  // namespace pixelrace
