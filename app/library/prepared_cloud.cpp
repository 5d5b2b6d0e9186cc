#include <fmt/format.h>

#include "app/library/point_work.hpp"

namespace pixelrace {
namespace {

/// With fewer, the CPU has drawn the maps before a GPU's would have reached the host.
constexpr size_t kLeastPointsForAGpu = 1 << 22;

using StatePtr = std::shared_ptr<const PreparedCloud::State>;

StatePtr prepared_on(Mapper& mapper, const PointList& points, int callers_device) {
  return std::make_shared<PreparedCloud::State>(
      PreparedCloud::State{SortedCopy(mapper, points), points.count, mapper.device(), callers_device});
}

StatePtr moved_to_a_gpu(const PointList& points) {
  const std::unique_ptr<Mapper> gpu = make_mapper(kAnyGpu, stream_of_thread()), cpu = make_cpu_mapper();
  const size_t bytes = points.count * (points.is_double ? sizeof(Double3) : sizeof(Float3));
  const MapperMemory uploaded = gpu->scratch(bytes);
  MapperMemory packed;
  if (points.row_stride != 3 || points.column_stride != 1) {
    packed = cpu->scratch(bytes);
    cpu->run(RestoreRows{points.count, points, {packed.get(), points.is_double}});
  }
  gpu->upload(uploaded.get(), packed ? packed.get() : points.data, bytes);
  return prepared_on(*gpu, {uploaded.get(), 3, 1, points.count, points.is_double}, kHostDevice);
}

}  // namespace

PreparedCloud::PreparedCloud(const ArrayView& points, const std::string& backend, void* stream) {
  if (backend != "auto" && backend != "cuda" && backend != "cpu")
    throw UsageError(fmt::format("backend: expected auto|cuda|cpu, found \"{}\"", backend));
  const PointList list = point_list_of(points);
  if (points.device != kHostDevice && backend == "cpu")
    throw UsageError("backend: points that are on a GPU stay there, so expected auto|cuda, found \"cpu\"");
  if (points.device == kHostDevice &&
      (backend == "cuda" || (backend == "auto" && list.count >= kLeastPointsForAGpu))) {
    try {
      state_ = moved_to_a_gpu(list);
      return;
    } catch (const DeviceError&) {
      if (backend == "cuda") throw;
    }
  }
  state_ = prepared_on(*make_mapper(points.device, stream), list, points.device);
}

int64_t PreparedCloud::size() const { return state_->rows; }
std::string PreparedCloud::backend() const { return state_->device == kHostDevice ? "cpu" : "cuda"; }

void PreparedCloud::copy_points(const ArrayView& points, void* stream) const {
  PointWork work(*this, stream);
  require_packed("points", points, ArrayView::Kind::kFloat, work.points.list.is_double ? 8 : 4, {size(), 3},
                 work.callers_device);
  state_->copy.restore(work.mapper(), work.rows, work.output(points));
  work.deliver();
}

}  // namespace pixelrace
