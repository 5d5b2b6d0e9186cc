#pragma once

#include <utility>

#include "app/library/array_checks.hpp"
#include "render/maps/cpu_mapper.hpp"
#include "render/maps/maps.hpp"

namespace pixelrace {

struct PreparedCloud::State {
  SortedCopy copy;
  size_t rows;
  /// Where the copy is, and where the points came from.
  int device, callers_device;
};

/// One call's work on some points. A cloud may be on a GPU while its caller's arrays are on the host.
class PointWork {
 public:
  PointWork(const Points& given, void* stream) {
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

  Mapper& mapper() { return *mapper_; }

  /// Where the mapper can read or write an array that has no gaps.
  const void* input(const ArrayView& array) {
    void* place = output(array);
    if (place != array.data)
      mapper_->upload(place, std::exchange(staged_.back().destination, nullptr), staged_.back().bytes);
    return place;
  }

  void* output(const ArrayView& array) {
    if (array.device == mapper_->device()) return array.data;
    const size_t bytes = elements_in(array) * array.element_bytes;
    staged_.push_back({mapper_->scratch(bytes), array.data, bytes});
    return staged_.back().memory.get();
  }

  /// Brings the outputs to the caller.
  void deliver() {
    for (const Staged& each : staged_) {
      if (each.destination != nullptr) mapper_->download(each.destination, each.memory.get(), each.bytes);
    }
  }

  MapPoints points;
  size_t rows;
  int callers_device;

 private:
  struct Staged {
    MapperMemory memory;
    void* destination;
    size_t bytes;
  };

  std::unique_ptr<Mapper> mapper_;
  std::vector<Staged> staged_;
};

}  // namespace pixelrace
