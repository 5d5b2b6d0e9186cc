#include "app/ui/context/stage.hpp"

#include <GLFW/glfw3.h>
#include <fmt/format.h>

#include "app/ui/desktop/window.hpp"

namespace pixelrace {
namespace {

/// How long the window waits for a frame before it goes on without it.
constexpr std::chrono::milliseconds kPatience(50);
/// Longer than the gaps within a drag or between notches of a wheel.
constexpr std::chrono::milliseconds kRest(120);

Engine engine_for_the_screen(BackendChoice choice) {
  if (choice != BackendChoice::kCpu) prefer_gpu_of_screen();
  return Engine(choice);
}

}  // namespace

Stage::Stage(Workbench& bench, BackendChoice backend, DisplayChoice display)
    : bench_(bench),
      backend_choice_(backend),
      engine_(engine_for_the_screen(backend)),
      screen_(engine_, display, screen_shaders()),
      worker_(glfwPostEmptyEvent) {
  abilities_ = engine_.abilities();
  bench_.resources.on_gpu = !abilities_.works_in_host_memory();
}

Scene Stage::as_drawn(Scene scene) const {
  if (!lab.kernel_failure || !lab.kernel_failure->is_of(scene)) return scene;
  if (scene.draws_task()) {
    const bool is_same_work =
        good_task_kernel_.task == scene.kernel.task && good_task_kernel_.level == scene.kernel.level;
    scene.kernel.text = is_same_work ? good_task_kernel_.text : "";
    scene.kernel.is_trusted = good_task_kernel_.is_trusted;
    return scene;
  }
  scene.kernel = good_kernel_;
  if (scene.depth_test == kOwnTest) scene.depth_test = good_test_;
  if (scene.lab.wipe_with == kOwnTest) scene.lab.wipe_with = good_test_;
  return scene;
}

FrameRequest Stage::request() const {
  const bool falls_back = lab.kernel_failure && lab.kernel_failure->is_of(bench_.scene);
  if (falls_back) fallback_scene_ = as_drawn(bench_.scene);
  return {.scene = falls_back ? fallback_scene_ : bench_.scene,
          .model = bench_.scene.is_cloud() ? bench_.model() : nullptr,
          .room = room_,
          .abilities = abilities_,
          .frozen = bench_.frozen,
          .settled = settled_,
          .run_again = lab.run_again,
          .count_once = count_requested_,
          .has_table = lab.table.has_value(),
          .five_thread_depths = lab.five_threads ? std::optional(lab.five_threads->depths) : std::nullopt,
          .is_idle = Clock::now() - shown_at_ > kRest,
          .shows_count = shows_count};
}

bool Stage::update(Size room, bool settled, bool hurried) {
  room_ = room;
  settled_ = settled;
  if (bench_.scene.lab.panel != LabPanel::kTable) lab.table.reset();
  if (lab.run_again && !job_)
    ++bench_.scene.lab.run.values[0];  // which counts only if the scene names its run
  const std::chrono::milliseconds patience = hurried ? std::chrono::milliseconds(0) : kPatience;
  const Clock::time_point deadline = Clock::now() + patience;
  bool is_new = false;
  if (job_) {
    if (!job_->progress().is_cancelled() && should_abandon(running_, request(), seconds_drawing())) {
      abandoned_ = true;
      job_->progress().cancel();
    }
    if (job_->wait_for(abandoned_ ? patience : std::chrono::milliseconds(0))) is_new = finish();
  }
  if (!job_ && !bench_.scene.is_program()) {
    if (std::optional<FramePlan> plan = plan_frame(last_, request())) start(std::move(*plan));
    if (job_ && (last_was_quick_ || !is_new) && job_->wait_for(deadline - Clock::now()))
      is_new = finish() || is_new;
  }
  if (is_current()) bench_.mark_drawn();
  ask_for_trust();
  shown_scene_.presentation = bench_.scene.presentation;
  return is_new;
}

Progress* Stage::slow_frame() {
  // A race that merely runs again and again should not make the status bar blink.
  return job_ && !abandoned_ && seconds_drawing() > (running_.repeats ? 1.5 : 0.4) ? &job_->progress()
                                                                                   : nullptr;
}

bool Stage::stop_work() {
  if (job_) job_->progress().cancel();
  return !job_ || job_->is_done();
}

void Stage::start(FramePlan plan) {
  running_ = std::move(plan);
  started_ = Clock::now();
  abandoned_ = count_requested_ = lab.run_again = false;
  const bool has_begun = bench_.notices.attempt([&] {
    if (running_.changes_memory_demand) engine_.try_gpu_again();
    screen_.begin(running_.size);
  });
  if (!has_begun) return give_up(true);
  const uint64_t five_thread_seed =
      running_.scene.lab.seed + (running_.runs_five_threads ? five_thread_runs_++ : 0);
  job_.emplace(
      [this, five_thread_seed](Progress& progress) {
        progress.begin("Drawing", 1);
        return engine_.run(progress, [&](Renderer& renderer) { return draw(renderer, five_thread_seed); });
      },
      &worker_);
}

Stage::Drawn Stage::draw(Renderer& renderer, uint64_t five_thread_seed) {
  const FramePlan& plan = running_;
  // What is on show is then, to the bit, what its saved scene draws.
  const Scene scene = pinned(plan.scene, plan.model, plan.size);
  Drawn drawn;
  const Experiments experiments{
      plan.compares_methods, plan.runs_five_threads ? std::optional(plan.depths) : std::nullopt,
      five_thread_seed, !scene.kernel.level.empty() && (plan.moves || !plan.repeats)};
  drawn.lab = measure(renderer, scene, plan.model, plan.size, experiments, [&] {
    for (uint64_t run = plan.first_run; run < plan.options.run; ++run)
      renderer.draw(scene, plan.model, plan.size, {.run = run});
    drawn.frame = screen_.draw(renderer, scene, plan.model, plan.options);
  });
  drawn.gpu_tiles = renderer.rasteriser().residency().gpu_tiles();
  return drawn;
}

bool Stage::finish() {
  last_was_quick_ = Clock::now() - started_ < kPatience;
  bool is_shown = false;
  try {
    Drawn drawn = job_.value().take();
    is_shown = screen_.show();
    if (is_shown) {
      accept(std::move(drawn));
    } else {
      last_.reset();
    }
  } catch (const Cancelled&) {
    if (!abandoned_) take_back();
  } catch (const emu::KernelError& error) {
    set_kernel_aside(error);
  } catch (const emu::NoCompiler& error) {
    set_kernel_aside({emu::Verdict::kError, 0, error.what()});
  } catch (const DeviceError& error) {
    bench_.notices.fail(error);
    give_up(dynamic_cast<const DeviceMemoryError*>(&error) != nullptr);
  } catch (const std::exception& error) {
    bench_.notices.fail(error);
    give_up(true);
  }
  job_.reset();
  bench_.notices.attempt([&] { screen_.abandon(); });
  for (const std::string& warning : engine_.take_warnings()) bench_.notices.warn(warning);
  abilities_ = engine_.abilities();
  return is_shown;
}

void Stage::accept(Drawn drawn) {
  frame_ = drawn.frame;
  gpu_tiles_ = drawn.gpu_tiles;
  shown_at_ = Clock::now();
  running_.options.run = frame_.run;
  if (!shows_same_cloud_and_test(running_.model, running_.scene)) tally_.reset();
  // The plot has one name for all its frames, and puts every change down to the race.
  if (running_.moves || running_.scene.depth_test != shown_scene_.depth_test ||
      running_.scene.lab.panel != LabPanel::kPlot)
    lab.wrong_counts.clear();
  last_ = {running_, false, frame_.checked, frame_.is_thinned};
  shown_ = running_;
  shown_scene_ = running_.scene;
  shown_model_ = running_.model;
  if (frame_.checked) tally_ = frame_.tally;

  lab.table_is_stale = !drawn.lab.table && (lab.table_is_stale || running_.moves);
  lab.take(std::move(drawn.lab));
  if (running_.scene.is_cloud()) {
    good_test_ = running_.scene.depth_test;
    good_kernel_ = running_.scene.kernel;
  }
  if (running_.scene.draws_task()) good_task_kernel_ = running_.scene.kernel;
  if (!running_.options.frozen) lab.record(frame_);
}

void Stage::give_up(bool scene_is_to_blame) {
  last_ = {running_, true};
  if (!scene_is_to_blame || !pixelrace::is_current(running_, request())) return;
  if (running_.compares_methods) {
    bench_.scene.lab.panel = LabPanel::kNone;
  } else {
    bench_.return_to_drawn();
  }
}

void Stage::set_kernel_aside(const emu::KernelError& error) {
  const Scene& scene = running_.scene;
  last_ = {running_, true};
  if (!scene.draws_own_kernel()) {
    bench_.notices.fail(error);
    return give_up(true);
  }
  const KernelFailure failure{scene, error};
  if (scene.draws_task() && scene.kernel.text == good_task_kernel_.text) good_task_kernel_ = {};
  if (failure.is_of({.depth_test = good_test_, .kernel = good_kernel_})) good_test_ = kAtomicTest;
  if (!failure.is_of(bench_.scene)) return;
  lab.kernel_failure = failure;
  const std::string message =
      fmt::format("{}: {}", scene.kernel.name.empty() ? "your kernel" : scene.kernel.name, error.what());
  if (bench_.scene.panel() == LabPanel::kSource || bench_.level() != nullptr) return print_message(message);
  bench_.notices.post(Notice::Kind::kError, message);
}

void Stage::ask_for_trust() {
  const Scene& scene = bench_.scene;
  if (!scene.draws_own_kernel() || scene.kernel.is_trusted || abilities_.simulates_races ||
      scene.lab.panel == LabPanel::kSource) {  // which asks by itself
    bench_.notices.withdraw(Notice::Offer::kTrust);
  } else if (untrusted_text_ != scene.kernel.text) {
    untrusted_text_ = scene.kernel.text;
    bench_.notices.post(
        Notice::Kind::kWarning,
        "This scene brings a kernel of its own, which is simulated until you agree to run it.",
        Notice::Offer::kTrust);
  }
}

void Stage::take_back() {
  if (running_.repeats && !running_.compares_methods && running_.options.run != frame_.run) {
    bench_.frozen = true;  // it was one more run of the race on show
    return;
  }
  give_up(!bench_.is_switching());
  if (!running_.repeats && pixelrace::is_current(running_, request()))
    bench_.notices.warn("Stopped drawing. Any change to the scene starts it again");
}

}  // namespace pixelrace
