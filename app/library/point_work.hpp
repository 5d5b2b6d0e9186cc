#pragma once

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
  PointWork(const Points& given, void* stream);

  Mapper& mapper() { return *mapper_; }
  /// Where the mapper can read or write an array that has no gaps.
  const void* input(const ArrayView& array);
  void* output(const ArrayView& array);
  /// Brings the outputs to the caller.
  void deliver();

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
