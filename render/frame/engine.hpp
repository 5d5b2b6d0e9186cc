#pragma once

#include <optional>
#include <utility>

#include "cuda/base/error.hpp"
#include "render/frame/renderer.hpp"

namespace pixelrace {

enum class BackendChoice : uint8_t { kAuto, kCuda, kCpu };
inline constexpr std::array kBackendNames{"auto", "cuda", "cpu"};

/// A renderer on the chosen back end, and the one place that decides what happens when a GPU fails or is
/// full: under kAuto the CPU takes over and says so, and a back end that was named is never swapped.
class Engine {
 public:
  /// Throws Error if CUDA was named and is missing.
  explicit Engine(BackendChoice choice);

  /// Calls `work(renderer)`, and calls it again if the CPU has to take over.
  template <class Work>
  auto run(Progress& progress, const Work& work) {
    while (true) {
      try {
        const ProgressScope scope(renderer_->backend(), progress);
        return work(*renderer_);
      } catch (const DeviceError& error) {
        if (!fall_back(error)) throw;
      }
    }
  }

  /// Treats the present back end as if it had been named.
  void keep_backend() { may_fall_back_ = false; }
  /// Goes back to a GPU that was only full. Call it when the work has changed.
  void try_gpu_again();

  /// Work that is done on it directly, and not through run(), fails if the GPU does.
  Renderer& renderer() { return *renderer_; }
  const Abilities& abilities() const { return renderer_->backend().abilities(); }
  /// The reason is empty while the GPU is in use.
  const std::string& why_no_gpu() const { return why_no_gpu_; }
  /// Gives the warnings that the user has not yet seen.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  class ProgressScope : NonCopyable {
   public:
    ProgressScope(Backend& backend, Progress& progress) : backend_(backend) { backend.watch(&progress); }
    ~ProgressScope();

   private:
    Backend& backend_;
  };

  void start_gpu();
  /// Returns false if the CPU may not take over.
  bool fall_back(const DeviceError& error);

  std::unique_ptr<Renderer> renderer_;
  bool may_fall_back_;
  bool gpu_was_full_ = false;
  std::string why_no_gpu_;
  std::vector<std::string> warnings_;
};

}  // namespace pixelrace
