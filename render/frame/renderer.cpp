#include "render/frame/renderer.hpp"

#include <algorithm>

#include "cuda/base/error.hpp"
#include "render/scene/validation.hpp"

namespace pixelrace {
namespace {

template <size_t kIndex = 0>
PixelKernel make_pixel_kernel(const Scene& scene, const Canvas& canvas) {
  if constexpr (kIndex + 1 < std::variant_size_v<PixelKernel>) {
    if (static_cast<size_t>(scene.kind) != kIndex) return make_pixel_kernel<kIndex + 1>(scene, canvas);
  }
  return PixelKernel(std::in_place_index<kIndex>, std::get<kIndex>(scene.pixel_settings), canvas);
}

constexpr const char* kMeasuring = "measure";

}  // namespace

Rgba background_of(const Scene& scene, const Model& model) {
  const uint32_t colour = scene.look.background;
  if (colour != kAutomaticColour) return colour == kTransparent ? 0 : opaque(colour);
  if (scene.camera.plan.is_on) return opaque(kPaperWhite);
  const bool shows_own_colours = model.paint.kind == Paint::Kind::kRgb && !scene.colours_by_depth();
  return opaque(shows_own_colours && model.survey.is_dark ? kLightBackground : kDarkBackground);
}

bool uses_eye_dome(const Scene& scene, const Model& model) {
  if (scene.look.shading != Shading::kAuto) return scene.look.shading == Shading::kEyeDome;
  return !scene.source.inputs.empty() && !model.cloud->sensor && !model.section && !scene.shows_photo();
}

Renderer::Renderer(std::unique_ptr<Backend> backend)
    : backend_(std::move(backend)), maps_(map_buffer_.mirror(all_colour_maps())) {}

const Frame& Renderer::draw(const Scene& scene, const ModelPtr& model, Size size, Rgba* pixels,
                            const FrameOptions& options) {
  check_size(size);
  frame_ = {.size = size};
  if (scene.is_cloud()) {
    for (bool is_drawn = false; !is_drawn;) {
      try {
        draw_cloud(scene, model, pixels, options);
        is_drawn = true;
      } catch (const DeviceMemoryError&) {
        if (!rasteriser_.residency().make_room()) throw;
      }
    }
  } else if (scene.draws_task()) {
    draw_task(scene, pixels, options);
  } else {
    const PixelKernel kernel = make_pixel_kernel(scene, {size.width, size.height, scene.time, maps_});
    backend_->start_timing();
    backend_->paint(kernel, size.width, size.height, pixels);
    backend_->mark(scene.name());
  }
  for (const PassTime& pass : backend_->finish()) {
    frame_.passes[frame_.pass_count++] = pass;
    if (pass.name != kMeasuring) frame_.ms += pass.ms;
  }
  return frame_;
}

const Rgba* Renderer::draw(const Scene& scene, const ModelPtr& model, Size size,
                           const FrameOptions& options) {
  check_size(size);
  draw(scene, model, size, pixels_.reserve(static_cast<size_t>(size.width) * size.height), options);
  return pixels_.data();
}

Image Renderer::render(const Scene& scene, const ModelPtr& model, Size size, const FrameOptions& options) {
  const Rgba* pixels = draw(scene, model, size, options);
  Image image(size.width, size.height);
  backend_->download(image.pixels.data(), pixels, image.pixels.size() * sizeof(Rgba));
  return image;
}

void Renderer::use_model(const ModelPtr& model) {
  model_ = nullptr;
  photo_ = nullptr;
  layer_runs_ = {};
  meter_.reset();
  rasteriser_.set_model(model);
  model_ = model;
}

void Renderer::compile_own(const KernelRequest& kernel, const TaskPtr& task) {
  if (own_kernel_.module != nullptr && own_text_ == kernel.text && own_file_ == kernel.file &&
      own_task_ == task)
    return;
  own_kernel_ = task->compile(kernel, emu::Build::kOptimised, backend_->progress());
  own_text_ = kernel.text;
  own_file_ = kernel.file;
  own_task_ = task;
}

void Renderer::draw_task(const Scene& scene, Rgba* pixels, const FrameOptions& options) {
  if (scene.kernel.text.empty()) {
    own_kernel_ = {};
  } else {
    compile_own(scene.kernel, scene.kernel.task);
  }
  TaskDrawer::Drawn drawn = tasks_.draw(scene, own_kernel_.module, frame_.size, options.check, pixels);
  frame_.simulated = drawn.simulated;
  frame_.task_tally = drawn.tally;
  frame_.ends_of_axes = drawn.ends_of_axes;
  frame_.request.is_emulated = drawn.simulated && !backend_->abilities().simulates_races;
  printed_ = std::move(drawn.printed);
}

RasterRequest Renderer::request_for(const Scene& scene, const CameraView& camera_view, DepthTest test) {
  const Lab& lab = scene.lab;
  RasterRequest request{camera_view,        test,
                        scene.blends(test), static_cast<int>(lab.block_size),
                        lab.order,          static_cast<uint64_t>(lab.seed)};
  // Any order gives the same cells, and this one needs no sorting.
  if (request.distorts() && facts_of(scene.depth_test).draws_clusters && lab.view != LabView::kWipe)
    request.order = PointOrder::kSpatial;
  if (test != kOwnTest) return request;
  compile_own(scene.kernel, zbuffer_task());
  request.module = own_kernel_.module;
  request.is_emulated = !scene.kernel.is_trusted && !backend_->abilities().simulates_races;
  return request;
}

void Renderer::draw_cloud(const Scene& scene, const ModelPtr& model, Rgba* pixels,
                          const FrameOptions& options) {
  if (model != model_) use_model(model);
  const Lab& lab = scene.lab;
  frame_.camera = resolve_camera(scene.camera, *model, frame_.size);
  const CameraView camera_view =
      make_camera_view(frame_.camera, scene.look, *model, frame_.size, options.supersample);
  frame_.request = request_for(scene, camera_view, scene.depth_test);
  // The lab's views and counts compare whole pictures.
  frame_.request.may_thin =
      options.may_thin && !options.check && !options.frozen && lab.view == LabView::kImage;
  const RasterRequest& request = frame_.request;
  const bool wipes = lab.view == LabView::kWipe;
  const RasterRequest beyond = wipes ? request_for(scene, camera_view, lab.wipe_with) : RasterRequest();
  frame_.simulated =
      (backend_->abilities().simulates_races && scene.races()) || request.is_emulated || beyond.is_emulated;
  if (scene.colours_by_depth()) frame_.depth_range = depth_range(scene);
  if (wipes) rasteriser_.stage(beyond);
  rasteriser_.stage(request);
  if (const auto& photo = model->cloud->photo; photo != nullptr && photo_ == nullptr)
    photo_ = photo_buffer_.mirror(photo->pixels);
  const Cell* cells = layers_[0].reserve(camera_view.image.area());

  const std::optional<Run> before = layer_runs_[0];
  frame_.run = options.frozen && before && before->request == request ? before->number : options.run;
  const bool fresh = before != Run{request, frame_.run};
  if (frame_.run == 0 && !options.frozen) meter_.restart_flicker();
  backend_->start_timing();
  draw_layer(0, {request, frame_.run}, options.frozen);
  if (wipes) draw_layer(1, {beyond, frame_.run}, options.frozen);
  backend_->mark("draw");
  const int split =
      wipes ? static_cast<int>(std::lround(lab.wipe * camera_view.image.right)) : camera_view.image.right;
  resolve(scene, cells, {0, 0, split, camera_view.image.bottom}, pixels, options.supersample);
  if (wipes)
    resolve(scene, layers_[1].data(), {split, 0, camera_view.image.right, camera_view.image.bottom}, pixels,
            options.supersample);
  backend_->mark(uses_eye_dome(scene, *model) ? "shade" : "resolve");

  // An average is meant to differ from the nearest point, so there is nothing to check it against.
  const Measures wanted{.faults = (options.check && !request.blend) || lab.view == LabView::kFaults,
                        .flicker = lab.view == LabView::kFlicker,
                        .crowd = lab.view == LabView::kHeat};
  if (!options.count && !options.check && !wanted.faults && !wanted.flicker && !wanted.crowd) return;
  frame_.tally = meter_.measure(request, cells, wanted, fresh);
  frame_.counted = true;
  frame_.checked = wanted.faults;
  frame_.flicker_frames = meter_.flicker_frames();
  meter_.paint(lab.view, cells, frame_.tally, maps_ + static_cast<int>(kCountMap) * kColourMapSize, pixels);
  backend_->mark(kMeasuring);
}

void Renderer::draw_layer(size_t layer, const Run& run, bool frozen) {
  if (frozen && layer_runs_[layer] == run) return;
  layer_runs_[layer] = std::nullopt;
  frame_.is_thinned = !rasteriser_.draw(run.request, run.number,
                                        layers_[layer].reserve(run.request.camera_view.image.area()));
  layer_runs_[layer] = run;
  if (run.request.test == kOwnTest) printed_ = rasteriser_.fragments().printed();
}

void Renderer::resolve(const Scene& scene, const Cell* cells, const PixelRect& columns, Rgba* pixels,
                       int supersample) {
  colour_cells(scene, cells, columns, pixels, supersample);
  if (!scene.shows_photo() || photo_ == nullptr) return;
  const Image& photo = *model_->cloud->photo;
  backend_->run(UnderlayPhoto{columns, frame_.request.camera_view.image, cells, pixels, photo_, photo.width,
                              photo.height,
                              static_cast<uint32_t>(std::lround(256 * scene.look.photo_opacity))});
}

void Renderer::colour_cells(const Scene& scene, const Cell* cells, const PixelRect& columns, Rgba* pixels,
                            int supersample) {
  const View view = frame_.request.view();
  const Rgba background = background_of(scene, *model_);
  const bool by_depth = scene.colours_by_depth(), lit = uses_eye_dome(scene, *model_);
  if (!by_depth && !lit && columns == view.image)
    return backend_->run(Resolve{columns, cells, background, pixels});
  const Range range = frame_.depth_range;
  backend_->run(
      Shade{.rect = columns,
            .view = view,
            .cells = cells,
            .background = background,
            .pixels = pixels,
            .depth_map = by_depth ? maps_ + static_cast<int>(scene.colouring.map) * kColourMapSize : nullptr,
            .depth_low = static_cast<float>(range.min),
            .depth_scale = range.max == range.min ? 0 : static_cast<float>(1 / (range.max - range.min)),
            .strength = lit ? static_cast<float>(scene.look.edl_strength) : 0,
            // Outlines keep their weight in a large export.
            .radius = std::max(supersample, view.image.bottom / 720)});
}

Range Renderer::depth_range(const Scene& scene) {
  if (scene.colouring.range.given) return {scene.colouring.range[0], scene.colouring.range[1]};
  sample_depths_.reserve(model_->filtered_extent.sample.size());
  sample_depths_.clear();
  frame_.camera.add_depths_in_view(model_->filtered_extent.sample, sample_depths_);
  return sample_depths_.size() < 2 ? Range{0, 2 * frame_.camera.distance} : robust_range(sample_depths_);
}

Raster<Cell> Renderer::download(const Cell* cells) const {
  Raster<Cell> raster(frame_.size.width, frame_.size.height);
  backend_->download(raster.pixels.data(), cells, raster.pixels.size() * sizeof(Cell));
  return raster;
}

Raster<Cell> Renderer::cells() const { return download(layers_[0].data()); }
Raster<Cell> Renderer::exact_cells() const {
  return frame_.checked ? download(meter_.exact()) : Raster<Cell>();
}

Cell Renderer::cell_at(int x, int y) const {
  Cell cell = kEmptyCell;
  backend_->download(&cell, layers_[0].data() + frame_.request.camera_view.image.index(x, y), sizeof cell);
  return cell;
}

DepthImage Renderer::depth() const {
  const Raster<Cell> source = cells();
  DepthImage depths(source.width, source.height);
  std::transform(source.pixels.begin(), source.pixels.end(), depths.pixels.begin(),
                 [](Cell cell) { return cell == kEmptyCell ? 0 : float_of(depth_of(cell)); });
  return depths;
}

}  // namespace pixelrace
