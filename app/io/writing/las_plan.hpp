#pragma once

#include "app/io/writing/conversion.hpp"

namespace pixelrace {

/// A variable-length record: a new one, or one of a source's.
struct PlannedRecord {
  LasRecord record;
  /// Null for a new one.
  RecordStream* copied_from = nullptr;
  std::string description, body;
};

struct LasPlan {
  /// Its block has all that does not depend on the points or on the file's layout.
  LasHeader header;
  RecordPlan points;
  std::vector<PlannedRecord> records;
};

/// Chooses the version, the point format, the grid and the records, and warns of what they cannot hold. It
/// gives the sources' fields the names that LAS knows them by.
LasPlan plan_las(std::span<RecordSource> sources, const StatedSystem& system, bool compressed,
                 std::vector<std::string>& warnings);

/// For sources that are all LAS: the narrowest format that has all their fields.
void plan_points_from_las(std::span<const RecordSource> sources, LasPlan& plan,
                          std::vector<std::string>& warnings);

/// For any others: the format that has a place for the most. The plan's version must be 1.4 or later.
void plan_points_by_values(std::span<RecordSource> sources, bool needs_old_format, LasPlan& plan,
                           std::vector<std::string>& warnings);

}  // namespace pixelrace
