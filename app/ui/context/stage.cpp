#include "app/ui/context/stage.hpp"

#include <utility>

#include "app/ui/desktop/window.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

bool races(const Scene& scene) {
  return is_racy(scene.depth_test) || (scene.lab.view == LabView::kWipe && is_racy(scene.lab.wipe_with));
}

/// Whether two scenes draw the same points to the same pixels in the same order.
bool same_contest(const Scene& a, const Scene& b) {
  return a.camera == b.camera && a.look == b.look && a.lab.block_size == b.lab.block_size &&
         a.lab.order == b.lab.order && a.lab.seed == b.lab.seed;
}

}  // namespace

Stage::Stage(BackendChoice backend, DisplayChoice display)
    : backend_choice_(backend), display_choice_(display) {
  start(backend);
}

void Stage::start(BackendChoice backend) {
  std::unique_ptr<Backend> made = make_backend(backend);
  screen_.emplace(*made, display_choice_, screen_shaders());
  renderer_.emplace(std::move(made));
  has_picture_ = false;
}

/// Counting draws every point twice more, and keeps a second copy of them on a GPU.
bool Stage::counts_by_itself() const {
  return model_ != nullptr &&
         model_->cloud->size() <= (renderer_->backend().is_cpu() ? 4'000'000 : 20'000'000);
}

bool Stage::update(Workbench& bench, Size room, bool settled) {
  live_ = false;
  if (bench.scene.is_cloud() && bench.model() == nullptr) return false;
  try {
    if (standing_in_ && too_large_.lock() != bench.model()) {
      standing_in_ = false;
      start(backend_choice_);
    }
    if (!draw_if_needed(bench, room, settled)) return false;
    bench.mark_drawn();
    if (bench.scene.is_cloud()) drawn_ = model_;
    return true;
  } catch (const std::exception& error) {
    // Where the cloud itself fitted, it is better to take back the setting that did not.
    const bool may_stand_in = backend_choice_ == BackendChoice::kAuto &&
                              display_choice_ == DisplayChoice::kAuto && !standing_in_ &&
                              drawn_.lock() != bench.model();
    has_picture_ = false;
    if (may_stand_in && dynamic_cast<const DeviceMemoryError*>(&error) != nullptr) {
      bench.notices.warn(std::string(error.what()) + "; using the CPU back end");
      standing_in_ = live_ = true;
      too_large_ = bench.model();
      start(BackendChoice::kCpu);
    } else {
      bench.notices.fail(error);
      live_ = bench.return_to_drawn();
      failed_ = !live_;
    }
    return false;
  }
}

bool Stage::run_experiments(const Scene& scene, const ModelPtr& model, Size size) {
  const Depths depths = to_depths(scene.lab.depths);
  if (scene.lab.panel == LabPanel::kHistogram && (!lab.contests || lab.contests->depths != depths)) {
    lab.contests = run_contests(renderer_->backend(), depths, scene.lab.seed + run_++);
  }
  if (scene.lab.panel != LabPanel::kTable) lab.table.reset();
  if (scene.lab.panel != LabPanel::kTable || lab.table) return false;
  lab.table = compare_methods(*renderer_, scene, model, size);
  lab.table_is_stale = false;
  return true;
}

bool Stage::draw_if_needed(const Workbench& bench, Size room, bool settled) {
  const Scene& scene = bench.scene;
  const ModelPtr& model = bench.model();
  const bool is_cloud = scene.is_cloud(), inspecting = is_cloud && scene.lab.panel == LabPanel::kInspector;
  const bool frozen = is_cloud && (bench.frozen || inspecting);
  // A frozen frame keeps its size, or opening a panel beside it would run the race again.
  const Size size = scene.size_or(bench.frozen && is_cloud && shows(scene) ? size_ : room);
  const bool moved = model != model_ || size != size_ || !same_contest(scene, scene_);
  const bool changed = moved || scene != scene_;
  if (failed_ && !changed) return false;
  if (model != model_ || scene.depth_test != scene_.depth_test) tally_.reset();
  lab.table_is_stale = lab.table_is_stale || moved;
  scene_ = scene, model_ = model, size_ = size, failed_ = false;

  const bool overdrawn = is_cloud && run_experiments(scene, model, size);
  const bool watches_time = scene.lab.view == LabView::kFlicker || scene.lab.panel == LabPanel::kPlot;
  const bool reruns =
      is_cloud && (std::exchange(lab.run_again, false) || (!frozen && (races(scene) || watches_time)));
  const bool can_count =
      is_cloud && (scene.look.quality == Quality::kExact || scene.depth_test != DepthTest::kAtomic);
  const bool wants_count = can_count && counts_by_itself();
  const bool check =
      can_count && (std::exchange(count_requested_, false) || races(scene) || watches_time || inspecting ||
                    (wants_count && (!renderer_->backend().is_cpu() || (settled && !changed))));
  const bool draws = changed || overdrawn || reruns || !has_picture_ || (check && !frame_.checked);
  if (draws) {
    if (reruns && !changed) ++run_;
    if (moved) run_ = 0;
    frame_ = screen_->draw(*renderer_, scene, model, size,
                           {.count = is_cloud, .check = check, .frozen = frozen && !reruns, .run = run_});
    has_picture_ = true;
    if (frame_.checked) tally_ = frame_.tally;
    if (scene.lab.panel != LabPanel::kPlot) lab.wrong_counts.clear();
    if (!frozen) lab.record(frame_);
    lab.inspection.reset();
    if (inspecting) lab.inspection = inspect(*renderer_, scene.lab.inspect);
  }
  live_ = reruns || (wants_count && !frame_.checked);
  return draws;
}

Shot Stage::take_shot() {
  Scene scene = scene_;
  scene.lab.panel = LabPanel::kNone;
  scene.presentation.supersample = 1;
  return shoot(*renderer_, scene, model_, size_, {.check = frame_.checked, .frozen = true, .run = run_});
}

}  // namespace pixelrace
