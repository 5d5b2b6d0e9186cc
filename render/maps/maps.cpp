#include "render/maps/maps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

/// A whole sentence.
const char* describe(CameraFlaw flaw) {
  switch (flaw) {
    case CameraFlaw::kNotFinite:
      return "expected finite numbers in K, world_to_camera and distortion, found NaN or infinity";
    case CameraFlaw::kNotTriangular:
      return "K: expected [[fx, skew, cx], [0, fy, cy], [0, 0, 1]], found other numbers in place of its 0s "
             "and 1; is it transposed?";
    case CameraFlaw::kNoFocalLength:
      return "K: the focal lengths fx and fy must not be zero";
    case CameraFlaw::kNotAffine:
      return "world_to_camera: expected the last row to be 0, 0, 0, 1; is it transposed?";
    case CameraFlaw::kNone:
      break;
  }
  return "";
}

void refuse_flaws_on_the_host(const GivenCameras& given) {
  static constexpr double kIdentity[9]{1, 0, 0, 0, 1, 0, 0, 0, 1};
  CameraMatrices on_host = given.matrices;
  if (given.intrinsics_on_gpu) on_host.intrinsics = {kIdentity, 0, 3, 1, 3, 3, true};
  if (given.poses_on_gpu) on_host.poses = {};
  if (given.coefficients_on_gpu) on_host.coefficients = {};
  for (uint32_t i = 0; i < given.count; ++i) {
    const CameraFlaw flaw = WholeCamera(on_host, i).flaw;
    if (flaw == CameraFlaw::kNone) continue;
    throw UsageError(given.count > 1 ? fmt::format("camera {}: {}", i, describe(flaw)) : describe(flaw));
  }
}

/// Puts cameras where a mapper's kernels can read them.
class PlacedCameras {
 public:
  /// Throws UsageError for a flaw in a matrix on the host. One on a GPU leaves its camera blind.
  /// `room` is for the views, if the caller has some to spare. `checksums` gets one for each camera, if any
  /// matrix is on a GPU.
  PlacedCameras(Mapper& mapper, const GivenCameras& given, const PixelRect& rect, void* room = nullptr,
                uint32_t* checksums = nullptr)
      : mapper_(mapper),
        given_(given),
        views_{.count = given.count, .distort = given.matrices.distort(), .rect = rect} {
    refuse_flaws_on_the_host(given);
    if (given.count == 1 && !given.any_on_gpu()) {
      views_.only = map_camera_of(given.matrices, 0, rect);
      return;
    }
    if (room == nullptr) room = held_.emplace_back(mapper.scratch(given.count * sizeof(MapCamera))).get();
    auto* list = static_cast<MapCamera*>(room);
    mapper.run(PrepareCameras{given.count, matrices(), rect, list, given.any_on_gpu() ? checksums : nullptr});
    views_.list = list;
  }

  const MapCameras& views() const { return views_; }

  const CameraMatrices& matrices() {
    bring_over(given_.matrices.intrinsics, given_.intrinsics_on_gpu);
    bring_over(given_.matrices.poses, given_.poses_on_gpu);
    bring_over(given_.matrices.coefficients, given_.coefficients_on_gpu);
    return given_.matrices;
  }

 private:
  void bring_over(Matrices& matrices, bool& is_on_gpu) {
    if (is_on_gpu || matrices.rows == 0 || mapper_.device() == kHostDevice) return;
    const int64_t count = matrices.stride != 0 ? given_.count : 1, each = matrices.rows * matrices.columns;
    std::vector<double> numbers(count * each);
    for (int64_t i = 0; i < count * each; ++i)
      numbers[i] = matrices(i / each, i % each / matrices.columns, i % matrices.columns);
    void* copy = held_.emplace_back(mapper_.scratch(numbers.size() * sizeof(double))).get();
    mapper_.upload(copy, numbers.data(), numbers.size() * sizeof(double));
    matrices = {copy, count > 1 ? each : 0, matrices.columns, 1, matrices.rows, matrices.columns, true};
    is_on_gpu = true;
  }

  Mapper& mapper_;
  GivenCameras given_;
  MapCameras views_;
  std::vector<MapperMemory> held_;
};

/// A splat of even size lies more to the right of its centre, and below it.
PixelRect centres_that_reach(const GivenCameras& cameras, int point_size) {
  const int before = point_size / 2, after = (point_size - 1) / 2;
  return {-before, -before, cameras.width + after, cameras.height + after};
}

std::string reason_for(const ProjectionCounts& counts, size_t rows) {
  if (counts.flaw != CameraFlaw::kNone) return describe(counts.flaw);
  if (counts.landed > 0) return {};
  if (rows == 0) return "there are no points";
  const size_t not_finite = rows - counts.behind - counts.outside;
  std::vector<std::string> parts;
  const auto tell = [&](size_t count, const char* fate) {
    if (count == rows) parts.push_back(fmt::format("all points are {}", fate));
    if (count > 0 && count < rows) parts.push_back(fmt::format("{} of {} points are {}", count, rows, fate));
  };
  tell(counts.behind, "behind the camera");
  tell(counts.outside, "outside the image");
  tell(not_finite, "NaN or infinite");
  const char* hint = not_finite == rows ? ""
                     : counts.outside == 0
                         ? "; the camera looks along +z, and the pose goes from the world to the camera"
                         : "; check that K is in pixels, and that the pose goes from the world to the camera";
  return fmt::format("{}{}", fmt::join(parts, ", "), hint);
}

/// The cameras' checksums come first.
size_t camera_checksums(const GivenCameras& cameras) { return cameras.any_on_gpu() ? cameras.count : 0; }

}  // namespace

size_t checksums_for(size_t loose_points, const GivenCameras& cameras) {
  return cameras.count == 0 ? 0 : camera_checksums(cameras) + blocks_for(loose_points, kChecksumPoints);
}

void draw_maps(Mapper& mapper, MapPoints points, const GivenCameras& cameras, int point_size, float* depths,
               int64_t* indices, uint32_t* checksums) {
  if (checksums != nullptr && !points.list.is_sorted)
    points.checksums = checksums + camera_checksums(cameras);
  const PixelRect rect = centres_that_reach(cameras, point_size);
  const size_t area = cameras.area();
  // Nothing is written to a lone camera's depths until it has been used, which saves an allocation.
  const bool has_room = cameras.count == 1 && area * sizeof(float) >= sizeof(MapCamera);
  const PlacedCameras placed(mapper, cameras, rect, has_room ? depths : nullptr, checksums);
  auto* cells = reinterpret_cast<Cell*>(indices);
  if (point_size == 1) return mapper.draw(points, placed.views(), cells, depths);

  const uint32_t at_once = clamped<size_t>((1 << 21) / rect.area(), 1, greater(cameras.count, 1U));
  const uint32_t width = cameras.width, height = cameras.height, wide = rect.width(), tall = rect.height();
  const MapperMemory centres = mapper.scratch(at_once * rect.area() * sizeof(Cell));
  const MapperMemory rows = mapper.scratch(size_t{at_once} * width * tall * sizeof(Cell));
  for (uint32_t first = 0; first < cameras.count; first += at_once) {
    const size_t count = lesser(at_once, cameras.count - first);
    Cell* own = cells + first * area;
    mapper.draw(points, placed.views().part(first, count), as<Cell>(centres), nullptr);
    mapper.run(SpreadCells{count * width * tall, as<Cell>(centres), as<Cell>(rows), width, tall, wide, tall,
                           1, point_size});
    mapper.run(SpreadCells{count * area, as<Cell>(rows), own, width, height, width, tall, width, point_size});
    mapper.resolve(own, depths + first * area, count * area);
  }
}

void compare_checksums(Mapper& mapper, const PointList& points, const GivenCameras& cameras,
                       const uint32_t* checksums) {
  const size_t all = checksums_for(points.is_sorted ? 0 : points.count, cameras);
  const size_t of_cameras = camera_checksums(cameras);
  const auto changed = [&](auto pass) {
    uint32_t has_changed = 0;
    const MapperMemory flag = mapper.is_capturing() ? nullptr : mapper.scratch(sizeof has_changed);
    pass.has_changed = as<uint32_t>(flag);
    if (flag) mapper.fill(flag.get(), 0, sizeof has_changed);
    mapper.run(pass);
    if (flag) mapper.download(&has_changed, flag.get(), sizeof has_changed);
    return has_changed != 0;
  };
  if (all > of_cameras &&
      changed(CompareChecksums<PointList>{all - of_cameras, points, checksums + of_cameras})) {
    throw Error(
        "the points have changed since they were projected; call visible and why_empty before you reuse "
        "their array, or project a copy of it");
  }
  if (of_cameras == 0) return;
  PlacedCameras placed(mapper, cameras, cameras.image());
  if (changed(CompareChecksums<CameraMatrices>{of_cameras, placed.matrices(), checksums})) {
    throw Error(
        "a camera's matrix on the GPU has changed since the points were projected; call visible and "
        "why_empty before you reuse it, or give a copy of it");
  }
}

void mark_visible(Mapper& mapper, const PointList& points, size_t rows, const GivenCameras& cameras,
                  const Matrices& depths, float tolerance, bool* visible) {
  const PlacedCameras placed(mapper, cameras, cameras.image());
  if (points.count < rows) mapper.fill(visible, 0, cameras.count * rows);
  mapper.run(MarkVisible{size_t{cameras.count} * points.count, points, placed.views(), depths, tolerance,
                         rows, visible});
}

std::vector<std::string> reasons_for_empty_maps(Mapper& mapper, const PointList& points, size_t rows,
                                                const GivenCameras& cameras, int point_size) {
  const PlacedCameras placed(mapper, cameras, centres_that_reach(cameras, point_size));
  std::vector<ProjectionCounts> counts(cameras.count);
  const size_t bytes = counts.size() * sizeof(ProjectionCounts),
               runs = points.count / CountProjections::kRun + 1;
  const MapperMemory counted = mapper.scratch(bytes);
  mapper.fill(counted.get(), 0, bytes);
  mapper.run(
      CountProjections{cameras.count * runs, points, placed.views(), runs, as<ProjectionCounts>(counted)});
  mapper.download(counts.data(), counted.get(), bytes);
  std::vector<std::string> reasons;
  reasons.reserve(counts.size());
  for (const ProjectionCounts& each : counts) reasons.push_back(reason_for(each, rows));
  return reasons;
}

void unproject_maps(Mapper& mapper, const Matrices& depths, size_t images, const GivenCameras& cameras,
                    PlaceArray places) {
  PlacedCameras placed(mapper, cameras, cameras.image());
  mapper.run(Unproject{images * cameras.area(), depths, placed.matrices(), placed.views(), places});
}

SortedCopy::SortedCopy(Mapper& mapper, const PointList& given) {
  PointList& list = points_.list = {.is_double = given.is_double, .is_sorted = true};
  {
    const MapperMemory finite = mapper.scratch(given.count * sizeof(Point)), total = mapper.scratch(4);
    mapper.fill(total.get(), 0, 4);
    mapper.run(CollectFinite{blocks_for(given.count, CollectFinite::kRun), given, as<Point>(finite),
                             as<uint32_t>(total)});
    mapper.download(&list.count, total.get(), 4);
    if (list.count == 0) return;
    const MapperMemory order = mapper.spatial_order(as<Point>(finite), list.count);
    mapper.finish();  // which lets a GPU's pool give back what the sort took
    sorted_ =
        mapper.lasting(list.count * (list.is_double ? sizeof(RowPoint<double>) : sizeof(RowPoint<float>)));
    mapper.run(CopyInOrder{list.count, given, as<Point>(finite), as<uint32_t>(order), sorted_.get()});
  }
  list.data = sorted_.get();
  bounds_ = mapper.lasting(points_.groups() * sizeof(GroupBounds));
  points_.bounds = as<GroupBounds>(bounds_);
  mapper.run(MeasureBounds{points_.groups(), list, as<GroupBounds>(bounds_)});
  if (mapper.device() != kHostDevice) {
    const size_t sketched = list.count - list.count % kGroupPoints;
    sketches_ = mapper.lasting(sketched * sizeof(Sketch));
    points_.sketches = as<Sketch>(sketches_);
    mapper.run(SketchPoints{sketched, list, points_.bounds, as<Sketch>(sketches_)});
  }
  mapper.finish();
}

void SortedCopy::restore(Mapper& mapper, size_t rows, void* places) const {
  const PointList& list = points_.list;
  // A number whose bits are all set is NaN.
  if (list.count < rows)
    mapper.fill(places, 0xFF, rows * (list.is_double ? sizeof(Double3) : sizeof(Float3)));
  mapper.run(RestoreRows{list.count, list, {places, list.is_double}});
}

}  // namespace pixelrace
