#include <fmt/format.h>

#include "app/bench/loading.hpp"
#include "app/bench/memory.hpp"
#include "app/io/las/writer.hpp"
#include "app/state/job.hpp"
#include "cuda/os/process.hpp"
#include "render/cloud/demos.hpp"
#include "render/core/statistics.hpp"

namespace pixelrace {
namespace {

/// It is a draft to the user's cache, which so removes it if the program is killed.
class BenchCache : NonCopyable {
 public:
  explicit BenchCache(Cache& cache) {
    if (!cache.is_usable()) return;
    folder_ = cache.folder /= fmt::format("bench-{}{}", process_id(), kDraftEnding);
    std::error_code is_met_by_the_load;
    fs::create_directories(folder_, is_met_by_the_load);
    lock_ = lock_folder(folder_);
  }
  ~BenchCache() {
    std::error_code is_left_for_a_trim;
    fs::remove_all(folder_, is_left_for_a_trim);
  }

 private:
  fs::path folder_;
  File lock_;
};

class Opener {
 public:
  Opener(Renderer& renderer, const Source& source, const LoadResources& resources, Size size)
      : renderer_(renderer), scene_{.source = source}, resources_(resources), size_(size) {}

  /// Returns the times to the first picture and to the complete one.
  std::pair<double, double> open() {
    loaded_ = {};
    renderer_.release_model();
    scene_.colouring = {};
    const Stopwatch watch;
    LoadPreview preview(scene_);
    Job<LoadedModel> job(
        [&](Progress& progress) { return load_model(scene_, {}, resources_, progress, &preview); });
    std::optional<double> first_ms;
    for (ModelPtr shown; !job.wait_for(std::chrono::milliseconds(2));) {
      if (preview.latest() == shown) continue;
      shown = preview.latest();
      renderer_.draw(scene_, shown, size_, {.may_thin = true});
      if (!first_ms) first_ms = watch.ms();
    }
    loaded_ = job.take();
    renderer_.draw(scene_, loaded_.model, size_);
    return {first_ms.value_or(watch.ms()), watch.ms()};
  }

  double colour(const Colouring& colouring) {
    scene_.colouring = colouring;
    return redraw();
  }
  double filter(const std::vector<Filter>& filters) {
    scene_.filtering.filters = filters;
    return redraw();
  }
  double cut(const Clip& clip) {
    scene_.clip = clip;
    return redraw();
  }

  const Model& model() const { return *loaded_.model; }

 private:
  double redraw() {
    const Stopwatch watch;
    Progress unwatched;
    loaded_ = load_model(scene_, loaded_, resources_, unwatched);
    renderer_.draw(scene_, loaded_.model, size_);
    return watch.ms();
  }

  Renderer& renderer_;
  Scene scene_;
  const LoadResources& resources_;
  Size size_;
  LoadedModel loaded_;
};

/// The median of what `run` returns. Slow work is repeated less often.
template <class Run>
double median_of_runs(Run run) {
  constexpr double kPatienceMs = 6000;
  std::vector<double> times;
  for (const Stopwatch watch;
       times.size() < kLoadsTimed && (times.size() % 2 == 0 || watch.ms() < kPatienceMs);)
    times.push_back(run());
  return median(times);
}

void time_filters(Opener& opener, OpeningTiming& timing) {
  opener.colour({});
  std::vector<std::string> fields = opener.model().cloud->fields;
  fields.emplace_back("z");
  for (const std::string& field : fields) {
    opener.filter({{field, {{-HUGE_VAL, HUGE_VAL}}}});
    const Histogram spread = opener.model().histograms[0];
    double share = 0.5;
    const double ms = median_of_runs([&] {
      return opener.filter({{field, {{spread.low, std::lerp(spread.low, spread.high, share += 0.01)}}}});
    });
    if (ms > timing.filter_ms) {
      timing.filter_ms = ms;
      timing.filter = field;
    }
  }
  opener.filter({});
  const Survey survey = opener.model().survey;
  Clip clip{to_setting(glm::mix(survey.low, survey.high, 0.15)),
            to_setting(glm::mix(survey.low, survey.high, 0.85))};
  timing.cut_ms = median_of_runs([&] {
    clip.turn += 7;
    return opener.cut(clip);
  });
}

}  // namespace

OpeningTiming time_opening(Renderer& renderer, const Source& source, LoadResources resources, Size size) {
  const BenchCache own_cache(resources.cache);
  Opener opener(renderer, source, resources, size);
  OpeningTiming timing;
  const PrivateMemoryPeak peak;
  std::vector<double> first_pictures;
  timing.complete_picture_ms = median_of_runs([&] {
    if (resources.cache.is_usable()) trim_cache(resources.cache, 0);
    const auto [first, complete] = opener.open();
    first_pictures.push_back(first);
    return complete;
  });
  timing.first_picture_ms = median(first_pictures);
  timing.second_time_ms = median_of_runs([&] { return opener.open().second; });
  timing.points = opener.model().cloud->size();

  for (const std::string& field : std::vector(opener.model().cloud->fields)) {
    const double ms = median_of_runs([&] {
      opener.colour({"height"});
      opener.model().columns->clear();
      return opener.colour({field});
    });
    if (ms > timing.field_ms) {
      timing.field_ms = ms;
      timing.field = field;
    }
  }
  Colouring colouring{opener.model().cloud->has_field("intensity") ? "intensity" : "height"};
  opener.colour(colouring);
  colouring.range = Auto<2>::of({opener.model().paint.low, opener.model().paint.high + 1});
  timing.colour_range_ms = median_of_runs([&] {
    colouring.range.values[0] = std::lerp(colouring.range[0], colouring.range[1], 0.1);
    return opener.colour(colouring);
  });
  time_filters(opener, timing);
  timing.peak_private_bytes = peak.bytes();
  renderer.release_model();
  return timing;
}

void write_terrain(const fs::path& file, uint64_t points) {
  Progress unwatched;
  PointCloud cloud = generate(Demo::kTerrain, points, points).read(0, unwatched);
  BigArray<uint16_t> intensity(points);
  std::ranges::transform(cloud.points, intensity.begin(),
                         [](const Point& point) { return green(point.colour); });
  cloud.attributes.push_back({"intensity", std::move(intensity)});
  write_las(file, cloud);
}

}  // namespace pixelrace
