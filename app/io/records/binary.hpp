#pragma once

#include "app/io/files/input_file.hpp"
#include "app/io/records/decoder.hpp"
#include "app/io/records/reading.hpp"

namespace pixelrace {

/// Turns these fields from big-endian to little-endian.
void reverse_bytes(const std::vector<Field>& fields, Records records);

/// Of `count` records that are fetched in blocks, and take `file_bytes` of the file.
Reading read_in_blocks(const RecordLayout& layout, uint64_t count, uint64_t file_bytes,
                       const FetchRecords& fetch);

/// Reads the records that begin at byte `start`: as many of those promised as the file holds whole.
/// `big_endian` lists the fields whose bytes must be reversed.
Reading read_binary_records(const InputFile& file, const RecordLayout& layout, uint64_t start,
                            uint64_t promised, const std::vector<Field>& big_endian = {});

}  // namespace pixelrace
