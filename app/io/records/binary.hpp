#pragma once

#include <functional>

#include "app/io/records/cloud_builder.hpp"

namespace pixelrace {

/// Turns these fields from big-endian to little-endian.
void reverse_bytes(const std::vector<Field>& fields, Records records);

/// Fills the buffer with `count` records, from record `first` on.
using FetchRecords = std::function<void(uint64_t first, size_t count, char* buffer)>;

/// Fetches and decodes blocks of records on all cores.
PointCloud build_from_blocks(const InputFile& file, const RecordLayout& layout, uint64_t count,
                             const FetchRecords& fetch, Progress& progress);

/// Reads the records that begin at byte `start`: as many of those promised as the file holds whole.
/// `big_endian` lists the fields whose bytes must be reversed.
PointCloud read_binary_records(const InputFile& file, const RecordLayout& layout, uint64_t start,
                               uint64_t promised, Progress& progress,
                               const std::vector<Field>& big_endian = {});

}  // namespace pixelrace
