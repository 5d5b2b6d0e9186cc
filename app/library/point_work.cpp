#include "app/library/point_work.hpp"

#include <utility>

namespace pixelrace {

PointWork::PointWork(const Points& given, void* stream) {
  int device = given.array.device;
  if (given.cloud != nullptr) {
    const PreparedCloud::State& cloud = given.cloud->state();
    points = cloud.copy.points();
    rows = cloud.rows;
    callers_device = cloud.callers_device;
    device = cloud.device;
  } else {
    points = {point_list_of(given.array)};
    rows = points.list.count;
    callers_device = device;
  }
  mapper_ = make_mapper(device, device == callers_device ? stream : stream_of_thread());
}

const void* PointWork::input(const ArrayView& array) {
  void* place = output(array);
  if (place != array.data)
    mapper_->upload(place, std::exchange(staged_.back().destination, nullptr), staged_.back().bytes);
  return place;
}

void* PointWork::output(const ArrayView& array) {
  if (array.device == mapper_->device()) return array.data;
  const size_t bytes = elements_in(array) * array.element_bytes;
  staged_.push_back({mapper_->scratch(bytes), array.data, bytes});
  return staged_.back().memory.get();
}

void PointWork::deliver() {
  for (const Staged& each : staged_) {
    if (each.destination != nullptr) mapper_->download(each.destination, each.memory.get(), each.bytes);
  }
}

}  // namespace pixelrace
