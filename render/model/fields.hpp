// A cloud's fields, which may still be in their files. Reading one that has changed since throws Error.
#pragma once

#include <atomic>
#include <list>
#include <mutex>

#include "render/model/cloud.hpp"

namespace pixelrace {

/// For each point, the value of each of the fields; NaN where its file lacks the field. Points in the order
/// of their files take the least reading.
std::vector<std::vector<double>> values_at(const Cloud& cloud, std::span<const PointId> points,
                                           const std::vector<std::string>& fields);

/// Keeps the last few fields that were read, so that colours and filters read each once. Any thread may use
/// it.
class ColumnCache {
 public:
  /// The field in each tile's packed order. A tile whose file lacks it gets no values. The cloud may be a
  /// later state of the one that was last asked for.
  std::vector<Column> of(const Cloud& cloud, const std::string& field, Progress& progress);
  /// Lets the cache keep this many fields beside the two for colouring.
  void make_room_for(size_t fields) { room_ = 2 + fields; }
  void clear() {
    const std::lock_guard lock(mutex_);
    entries_.clear();
  }

 private:
  struct Entry {
    std::string field;
    std::map<TilePtr, Column> columns;
  };

  std::atomic<size_t> room_ = 2;
  std::mutex mutex_;
  /// The latest first.
  std::list<Entry> entries_;
};

/// Looks the points up in a field's columns. It gives NaN where a point's file lacks the field.
std::vector<double> values_in(const Cloud& cloud, const std::string& field,
                              const std::vector<Column>& columns, std::span<const PointId> points);

}  // namespace pixelrace
