#include <fmt/format.h>

#include "app/bench/checker.hpp"
#include "app/bench/frames.hpp"
#include "app/bench/loading.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/terminal.hpp"
#include "cuda/base/error.hpp"
#include "cuda/emulator/compiler/compiler.hpp"
#include "cuda/os/scratch_folder.hpp"
#include "render/cloud/demos.hpp"
#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

constexpr Size kFullHd{1920, 1080}, kUltraHd{3840, 2160};
constexpr size_t kLittleMemory = 3'000'000'000;

class Bench {
 public:
  explicit Bench(const Invocation& invocation) : invocation_(invocation), engine_(invocation.backend) {
    for (const std::string& warning : engine_.take_warnings()) print_message(warning);
  }

  void run() {
    if (invocation_.bench.loading) {
      time_files();
    } else if (invocation_.bench.emulator) {
      time_emulator();
    } else {
      time_frames();
    }
    if (invocation_.json) print_json(rows_);
    if (!all_exact_) throw Error("a timed frame differed from the plain kernel's, or from its formula");
  }

 private:
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) const {
    if (invocation_.json) return;
    fmt::print(format, std::forward<Arguments>(arguments)...);
    std::fflush(stdout);
  }

  Json& add_row(const std::string& scene, const std::string& view, uint64_t points, double ms) {
    const Backend& backend = renderer_.backend();
    rows_.push_back({{"backend", backend.abilities().name},
                     {"device", backend.abilities().device},
                     {"scene", scene},
                     {"view", view},
                     {"points", points},
                     {"ms", ms},
                     {"baseline_ms", nullptr},
                     {"exact", nullptr}});
    return rows_.back();
  }

  void add(const BenchmarkRow& row) {
    all_exact_ = all_exact_ && row.exact;
    // Rows at other sizes carry it in their view's name, so that scene, view and points stay a key.
    const std::string size = fmt::format("{}x{}", row.size.width, row.size.height);
    const bool is_extra = row.points > 0 && row.size != invocation_.scene.size_or(kFullHd);
    Json& json = add_row(row.scene, is_extra ? row.view + " " + size : row.view, row.points, row.ms);
    json.update({{"baseline_ms", row.baseline_ms},
                 {"exact", row.exact},
                 {"size", size},
                 {"memset_gb_per_s", bandwidth_}});
    print("{:<9}{:<10}{:>12}{:>12}{:>9.3f}{:>10.3f}{:>7}", row.scene, row.view, size, row.points, row.ms,
          row.baseline_ms, row.exact ? "yes" : "NO");
    if (row.points > 0) {
      json.update({{"jump_ms", row.jump_ms},
                   {"edl_ms", row.eye_dome_ms},
                   {"high_quality_ms", row.high_quality_ms},
                   {"bytes_per_point", row.bytes_per_point},
                   {"covered_pixels", row.covered_pixels}});
      print("{:>9.3f}{:>8.3f}{:>9.3f}{:>9.2f}", row.jump_ms, row.eye_dome_ms, row.high_quality_ms,
            row.bytes_per_point);
    }
    print("\n");
  }

  void time_cloud(const Source& source, const std::string& name) {
    const Scene scene{.source = source};
    try {
      // Memory is checked first, since generating a cloud that cannot fit would take long and much memory.
      constexpr double kBytesWithBaseline = 28;
      renderer_.backend().require_memory(
          static_cast<size_t>(source.points.value_or(0, 0) * kBytesWithBaseline), "it");
      const ModelPtr model = with_progress(
          [&](Progress& progress) { return load_model(scene, {}, resources_, progress).model; });
      const bool is_landscape = source.inputs.empty() && source.demo != Demo::kKnot;
      std::vector<Size> sizes{invocation_.scene.size_or(kFullHd)};
      if (engine_.abilities().frames_are_cheap && !invocation_.scene.size.given) sizes.push_back(kUltraHd);
      const double side = is_landscape ? landscape_side(model->cloud->size()) : 0;
      for (const Size size : sizes)
        benchmark_cloud(renderer_, model, name, side, size, 9, [this](const BenchmarkRow& row) { add(row); });
      if (!engine_.abilities().works_in_host_memory() && drawn_bytes_of(*model) > kLittleMemory)
        time_streaming(model, name, side, sizes[0]);
    } catch (const DeviceMemoryError& error) {
      print_message(
          fmt::format("skipped {} at {} points: {}", name, source.points.value_or(0, 0), error.what()));
    }
    renderer_.release_model();
  }

  void time_streaming(const ModelPtr& model, const std::string& name, double side, Size size) {
    for (const StreamingTiming& t : benchmark_streaming(renderer_, model, side, size, kLittleMemory)) {
      all_exact_ = all_exact_ && t.exact;
      add_row(name, t.view + " with 3 GB free", model->cloud->size(), t.moving_ms)
          .update({{"exact", t.exact}, {"slowest_ms", t.slowest_ms}, {"whole_ms", t.whole_ms}});
      print(
          "{:<9}{:<10}{:>12}{:>12}{:>9.3f}{:>17}   while moving, {:.0f} at worst; {:.0f} for the whole "
          "picture\n",
          name, t.view, "3 GB free", model->cloud->size(), t.moving_ms, t.exact ? "yes" : "NO", t.slowest_ms,
          t.whole_ms);
    }
  }

  void time_opening_of(const Source& source) {
    const OpeningTiming t = time_opening(renderer_, source, resources_, invocation_.scene.size_or(kFullHd));
    const auto add_time = [&](const char* view, double ms, const std::string& remark = {}) -> Json& {
      print("{:<9}{:<22}{:>12}{:>9.1f}   {}\n", "open", view, t.points, ms, printable(remark));
      return add_row("open", view, t.points, ms);
    };
    add_time("first picture", t.first_picture_ms);
    add_time("complete picture", t.complete_picture_ms,
             fmt::format("{:.0f} MB of private memory at most",
                         static_cast<double>(t.peak_private_bytes) / 1e6))["peak_private_bytes"] =
        t.peak_private_bytes;
    add_time("second time", t.second_time_ms);
    add_time("colour range", t.colour_range_ms);
    if (!t.field.empty()) add_time("another field", t.field_ms, t.field + ", the slowest")["field"] = t.field;
    add_time("filter", t.filter_ms, t.filter + ", the slowest")["field"] = t.filter;
    add_time("clip box", t.cut_ms);
  }

  void time_frames() {
    bandwidth_ = measure_bandwidth(renderer_.backend());
    print("{}, memset {:.0f} GB/s. Times are medians in ms.\n\n", engine_.abilities().device, bandwidth_);
    print("{:<9}{:<10}{:>12}{:>12}{:>9}{:>10}{:>7}{:>9}{:>8}{:>9}{:>9}\n", "scene", "view", "size", "points",
          "frame", "baseline", "exact", "jump", "edl", "high", "B/point");
    if (const Source& source = invocation_.scene.source; !source.inputs.empty()) {
      time_cloud(source, "file");
      return time_opening_of(source);
    }

    const BenchOptions& options = invocation_.bench;
    std::vector<std::pair<Demo, double>> clouds;
    if (options.points.empty() && !options.demo) {
      benchmark_pixel_kernels(renderer_, [this](const BenchmarkRow& row) { add(row); });
      clouds = {{Demo::kTerrain, 0x1p24}};
      if (engine_.abilities().frames_are_cheap)
        clouds.insert(clouds.end(), {{Demo::kTerrain, 0x1p28},
                                     {Demo::kTerrain, 0x1p30},
                                     {Demo::kForest, 0x1p28},
                                     {Demo::kTerrain, 0x1p20},
                                     {Demo::kTerrain, 0x1p22}});
    } else {
      for (const double points : options.points.empty() ? std::vector{0x1p24} : options.points) {
        clouds.emplace_back(options.demo.value_or(Demo::kTerrain), points);
      }
    }
    for (const auto& [demo, points] : clouds)
      time_cloud({.demo = demo, .points = Auto<1>::of({points})}, kDemoNames[static_cast<size_t>(demo)]);
    if (!options.points.empty() || options.demo) return;
    time_emulator();
    const ScratchFolder scratch;
    write_terrain(scratch.path() / "terrain.las", engine_.abilities().frames_are_cheap ? 1 << 26 : 1 << 23);
    time_opening_of({.inputs = {scratch.path() / "terrain.las"}});
  }

  void time_emulator() {
    const auto [points, instructions, ms, threads] = benchmark_emulator();
    const double rate = static_cast<double>(instructions) / ms / 1e3 / threads;
    add_row("machine", "naive", points, ms)
        .update({{"backend", "cpu"},
                 {"device", fmt::format("CPU, {} threads", threads)},
                 {"threads", threads},
                 {"thread_instructions", instructions},
                 {"million_instructions_per_s_per_core", rate}});
    print("{:<9}{:<10}{:>12}{:>12}{:>9.3f}   {:.0f}M thread-instructions/s on each of {} CPU threads\n",
          "machine", "naive", "1280x720", points, ms, rate, threads);
    if (!emu::describe_compiler()) return print_message("skipped the checker's rows, which need NVRTC");
    for (const CheckerTiming& t : benchmark_checker(1024, 1 << 26, 1 << 22)) {
      all_exact_ = all_exact_ && t.exact;
      add_row("checker", t.kernel, t.work, t.ms)
          .update({{"backend", "cpu"},
                   {"device", fmt::format("CPU, {} threads", threads)},
                   {"threads", threads},
                   {"exact", t.exact},
                   {"bytes_per_byte", t.bytes_per_byte}});
      print("{:<9}{:<10}{:>24}{:>9.0f}{:>17}   {:.0f}M {} a second, and {:.2f} bytes for each byte\n",
            "checker", t.kernel, t.work, t.ms, t.exact ? "yes" : "NO",
            static_cast<double>(t.work) / t.ms / 1e3, t.unit, t.bytes_per_byte);
    }
  }

  /// Times the way from a LAS file in the page cache to a finished frame.
  double time_first_frame(uint64_t points) {
    const ScratchFolder scratch;
    const fs::path file = scratch.path() / "terrain.las";
    Progress progress;
    write_terrain(file, points);
    const Scene scene{.source = {.inputs = {file.string()}}};
    std::vector<double> times(kLoadsTimed);
    for (double& ms : times) {
      const Stopwatch watch;
      renderer_.draw(scene, load_model(scene, {}, {resources_.on_gpu}, progress).model, kFullHd);
      ms = watch.ms();
      renderer_.release_model();
    }
    return median(times);
  }

  void time_files() {
    print("{:<26}{:>11}{:>9}{:>9}{:>16}{:>11}{:>12}\n", "file", "points", "ms", "threads", "Mpoints/s/core",
          "MB/s/core", "peak/cloud");
    for (const double size :
         invocation_.bench.points.empty() ? std::vector{1e7, 1e8} : invocation_.bench.points) {
      const auto points = static_cast<uint64_t>(size);
      for (const LoadTiming& t : time_loading(points)) {
        add_row("load", t.format, t.points, t.seconds * 1000)
            .update({{"threads", t.threads},
                     {"file_bytes", t.file_bytes},
                     {"cloud_bytes", t.cloud_bytes},
                     {"peak_bytes", t.peak_bytes}});
        const double per_core = 1e-6 / t.seconds / t.threads;
        print("{:<26}{:>11}{:>9.0f}{:>9}{:>16.1f}{:>11.0f}{:>12.2f}\n", t.format, t.points, t.seconds * 1000,
              t.threads, static_cast<double>(t.points) * per_core,
              static_cast<double>(t.file_bytes) * per_core,
              static_cast<double>(t.peak_bytes) / static_cast<double>(t.cloud_bytes));
      }
      const double ms = time_first_frame(points);
      add_row("load", "LAS to first frame", points, ms);
      print("{:<26}{:>11}{:>9.0f}\n", "LAS to first frame", points, ms);
    }
  }

  const Invocation& invocation_;
  Engine engine_;
  /// The renderer is used without the engine's fallback, so that no CPU figure gets a GPU's name.
  Renderer& renderer_ = engine_.renderer();
  LoadResources resources_ = load_resources_for(invocation_);
  Json rows_ = Json::array();
  double bandwidth_ = 0;
  bool all_exact_ = true;
};

}  // namespace

void run_bench(const Invocation& invocation) { Bench(invocation).run(); }

}  // namespace pixelrace
