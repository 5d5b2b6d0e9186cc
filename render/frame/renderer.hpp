#pragma once

#include "render/camera/camera.hpp"
#include "render/core/image.hpp"
#include "render/frame/race_meter.hpp"
#include "render/frame/task_drawer.hpp"

namespace pixelrace {

struct FrameOptions {
  /// Count the covered pixels.
  bool count = false;
  /// Count the wrong ones too.
  bool check = false;
  /// Keep the last frame's cells if they are of the same view, so that one run of a race can be studied.
  bool frozen = false;
  /// Varies the interleaving of a simulated race from frame to frame.
  uint64_t run = 0;
  /// The image is this many times larger than the one that the sizes in pixels were meant for.
  int supersample = 1;
  /// The camera is moving, so tiles that a GPU has no room for may be drawn thinly.
  bool may_thin = false;
};

struct Frame {
  Size size;
  Camera camera;
  RasterRequest request;
  bool simulated = false;
  /// Some tiles were drawn thinly.
  bool is_thinned = false;
  /// The cells are of this run, which for a frozen frame is an earlier one.
  uint64_t run = 0;
  /// These say whether `tally` holds the covered pixels, and the wrong ones.
  bool counted = false, checked = false;
  Tally tally{};
  std::optional<TaskTally> task_tally;
  /// A task's picture with axes has these values at its right edge and at its top.
  std::array<float, 2> ends_of_axes{};
  uint32_t flicker_frames = 0;
  /// When colouring by depth, these are the ends of the colour map.
  Range depth_range;
  std::array<PassTime, Backend::kMaxMarks> passes{};
  size_t pass_count = 0;
  /// The time is for clearing, drawing and resolving, without the race lab's measuring.
  double ms = 0;
};

constexpr ColourMap kCountMap = ColourMap::kEmber;

/// Turns a scene and a model into pixels. The window, `render`, the benchmark and the tests all use it.
class Renderer {
 public:
  explicit Renderer(std::unique_ptr<Backend> backend);

  /// `pixels` is in the back end's memory. `model` may be null unless the scene is a cloud. Throws
  /// emu::KernelError if the scene's own kernel does not compile, faults or hangs.
  const Frame& draw(const Scene& scene, const ModelPtr& model, Size size, Rgba* pixels,
                    const FrameOptions& options = {});
  /// This form draws into the renderer's own buffer, and returns that.
  const Rgba* draw(const Scene& scene, const ModelPtr& model, Size size, const FrameOptions& options = {});
  Image render(const Scene& scene, const ModelPtr& model, Size size, const FrameOptions& options = {});

  /// Frees the cloud's memory. The next frame of a cloud uploads it again.
  void release_model() { use_model(nullptr); }

  /// These describe the last frame.
  const Frame& frame() const { return frame_; }
  Raster<Cell> cells() const;
  /// The raster is empty unless the frame was checked.
  Raster<Cell> exact_cells() const;
  Cell cell_at(int x, int y) const;
  DepthImage depth() const;
  /// The last frame must be of this scene's task. A right kernel would have drawn this.
  Image target_of_task(const Scene& scene) { return tasks_.target(scene, frame_.size); }
  /// Copies any cells of that frame's size from the back end's memory.
  Raster<Cell> download(const Cell* cells) const;

  /// These give the compiler's warnings on the scene's own kernel, and what that printed in the last frame.
  const std::vector<emu::Remark>& kernel_warnings() const { return own_kernel_.warnings; }
  const std::string& printed() const { return printed_; }

  Backend& backend() const { return *backend_; }
  Rasteriser& rasteriser() { return rasteriser_; }

 private:
  struct Run {
    RasterRequest request;
    uint64_t number;

    bool operator==(const Run&) const = default;
  };

  void draw_cloud(const Scene& scene, const ModelPtr& model, Rgba* pixels, const FrameOptions& options);
  void use_model(const ModelPtr& model);
  void draw_task(const Scene& scene, Rgba* pixels, const FrameOptions& options);
  void compile_own(const KernelRequest& kernel, const TaskPtr& task);
  RasterRequest request_for(const Scene& scene, const CameraView& camera_view, DepthTest test);
  /// With `frozen`, cells that are already of this run stay.
  void draw_layer(size_t layer, const Run& run, bool frozen);
  void resolve(const Scene& scene, const Cell* cells, const PixelRect& columns, Rgba* pixels,
               int supersample);
  void colour_cells(const Scene& scene, const Cell* cells, const PixelRect& columns, Rgba* pixels,
                    int supersample);
  Range depth_range(const Scene& scene);

  std::shared_ptr<Backend> backend_;
  Rasteriser rasteriser_{backend_};
  RaceMeter meter_{*backend_, rasteriser_};
  TaskDrawer tasks_{*backend_};
  ModelPtr model_;
  Frame frame_;
  Buffer<Rgb> map_buffer_{*backend_};
  const Rgb* maps_;
  Buffer<Rgba> pixels_{*backend_}, photo_buffer_{*backend_};
  /// The model's photograph, where the back end can read it.
  const Rgba* photo_ = nullptr;
  /// The first layer is that of the chosen depth test, and the second that of the test beyond the wipe.
  std::array<Buffer<Cell>, 2> layers_{Buffer<Cell>(*backend_), Buffer<Cell>(*backend_)};
  std::array<std::optional<Run>, 2> layer_runs_;
  std::vector<double> sample_depths_;
  std::string own_text_, own_file_, printed_;
  TaskPtr own_task_ = zbuffer_task();
  emu::Compiled own_kernel_;
};

Rgba background_of(const Scene& scene, const Model& model);
bool uses_eye_dome(const Scene& scene, const Model& model);

}  // namespace pixelrace
