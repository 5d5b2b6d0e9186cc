// soak FRAMES [FILE...]: resizes the real window and switches scenes, methods and files at random.
// It fails on any error, or if host or device memory keeps growing.
#include <GLFW/glfw3.h>
#include <malloc.h>

#include <thread>

#include "app/ui/shell/viewer.hpp"
#include "cuda/base/error.hpp"
#include "cuda/base/random.hpp"
#include "cuda/device/gpu.hpp"
#include "cuda/device/helper_jobs.hpp"
#include "cuda/kernels/depth/sources.hpp"

namespace pixelrace {
namespace {

struct Memory {
  double host_mb, device_mb;
};

class Soak {
 public:
  Soak(const Startup& startup, std::vector<std::string> files) : viewer_(startup), files_(std::move(files)) {}

  /// Ends on one and the same scene, so that the memory in use can be compared from round to round.
  Memory run(int frames) {
    Random random(1);
    for (const int end = frames_ + frames; frames_ < end;) {
      disturb(random);
      // Now and then the next change comes while a frame or a load is still under way.
      if (random.below(4) == 0) {
        viewer_.frame();
        disturb(random);
      }
      draw();
    }
    glfwSetWindowSize(viewer_.window().handle(), 1280, 720);
    bench_.show(Scene{.source = {.points = Auto<1>::of({1000})}});
    for (int frame = 0; frame < 3; ++frame) draw();
    const struct mallinfo2 heap = mallinfo2();
    const GpuInfo gpu = query_gpu();
    return {static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6,
            static_cast<double>(gpu.total_bytes - gpu.free_bytes) / 1e6};
  }

  void report() {
    fmt::print("{} frames on the {} route, {}\n", frames_, name_of(viewer_.ui().stage.screen().route()),
               viewer_.ui().stage.abilities().device);
  }

 private:
  void disturb(Random& random) {
    Scene& scene = bench_.scene;
    const auto any = [&](const auto& names) { return random.below(names.size()); };
    switch (random.below(10)) {
      case 0:
      case 1:
        return glfwSetWindowSize(viewer_.window().handle(), 640 + static_cast<int>(random.below(900)),
                                 400 + static_cast<int>(random.below(500)));
      case 2:
        return bench_.switch_to(random.below(2) == 0
                                    ? SceneKind::kCloud
                                    : static_cast<SceneKind>(any(PixelKernels::kSceneNames) %
                                                             static_cast<size_t>(SceneKind::kTask)));
      case 3:
        if (!files_.empty()) return bench_.open({files_[any(files_)]});
        return;
      case 4:
        scene.source = {.demo = static_cast<Demo>(any(kDemoNames)),
                        .points = Auto<1>::of({1.0 + random.below(40'000)})};
        return;
      case 5:
        scene.lab.view = static_cast<LabView>(any(kLabViewNames));
        scene.lab.panel = random.below(2) == 0 ? LabPanel::kNone : static_cast<LabPanel>(any(kLabPanelNames));
        return;
      case 6:
        scene.look.quality = static_cast<Quality>(any(kQualityNames));
        scene.look.point_size = {{1.0 + random.below(4)}, random.below(2) == 0};
        scene.camera.lens = static_cast<Lens>(any(kLensNames));
        return;
      default:
        scene.depth_test = static_cast<DepthTest>(any(kDepthTestNames));
        scene.kernel = {.text = std::string(source_of(kNaiveTest)), .is_trusted = true};
        scene.lab.order = static_cast<PointOrder>(any(kPointOrderNames));
        scene.lab.block_size = 1 + random.below(1024);
    }
  }

  void draw() {
    for (bench_.update(); bench_.loading() != nullptr; bench_.update())
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    glfwPollEvents();
    const Stage& stage = viewer_.ui().stage;
    const auto is_behind = [&] {
      return !stage.is_current() && (stage.is_drawing() || bench_.loading() != nullptr);
    };
    for (viewer_.frame(); is_behind(); viewer_.frame()) glfwWaitEventsTimeout(0.1);
    ++frames_;
    for (const Notice& notice : bench_.notices.list()) {
      if (notice.kind == Notice::Kind::kError) throw Error(fmt::format("frame {}: {}", frames_, notice.text));
    }
    if (!stage.is_current()) throw Error(fmt::format("frame {}: the scene is not on show", frames_));
  }

  Viewer viewer_;
  Workbench& bench_ = viewer_.ui().bench;
  std::vector<std::string> files_;
  int frames_ = 0;
};

}  // namespace
}  // namespace pixelrace

int main(int argc, char** argv) {
  using namespace pixelrace;
  try {
    if (serve_as_helper(argc, argv)) return 0;
    if (argc < 2) throw UsageError("usage: soak FRAMES [FILE...]");
    constexpr int kRounds = 5;
    Soak soak({.scene = {.kind = SceneKind::kLine}}, {argv + 2, argv + argc});
    std::vector<Memory> rounds;
    for (int round = 1; round <= kRounds; ++round) {
      const Memory& used = rounds.emplace_back(soak.run(std::stoi(argv[1]) / kRounds));
      fmt::print("round {}: host {:.1f} MB, device {:.1f} MB\n", round, used.host_mb, used.device_mb);
    }
    soak.report();
    // Buffers reach their largest size in the first rounds. One leaked image a round would pass this margin.
    constexpr double kMarginMb = 8;
    const Memory &early = rounds[1], &late = rounds.back();
    if (late.host_mb > early.host_mb + kMarginMb || late.device_mb > early.device_mb + kMarginMb)
      throw Error("memory grew");
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "soak: %s\n", error.what());
    return 1;
  }
}
