#include "pixelrace/scan.hpp"

#include <fmt/ranges.h>

#include "app/io/files/blocks.hpp"
#include "app/io/folders.hpp"
#include "app/loading/inputs.hpp"
#include "app/loading/rows.hpp"
#include "cuda/base/error.hpp"
#include "render/cloud/shared_system.hpp"
#include "render/model/rules.hpp"

namespace pixelrace {
namespace {

LoadRequest request_to_read(const std::vector<std::string>& paths, const ScanOptions& options) {
  if (paths.empty()) throw UsageError("expected a point-cloud file or a folder of them, found no path");
  for (const std::string& path : paths) {
    if (std::error_code ignored; !std::filesystem::exists(path, ignored))
      throw Error(path + ": there is no such file");
  }
  const std::vector<std::string> files = with_folders_opened(paths, Progress());
  return {{files.begin(), files.end()}, options.columns};
}

[[noreturn]] void refuse_field(const std::string& field, const std::vector<std::string>& known) {
  if (known.empty()) throw UsageError(fmt::format("there is no field \"{}\", nor any other", field));
  throw UsageError(fmt::format("there is no field \"{}\"; the fields are {}", field, fmt::join(known, ", ")));
}

void blank_withheld_rows(FileRows& file) {
  const auto flags = file.fields.find(kWithheldField);
  if (flags == file.fields.end()) return;
  for (size_t row = 0; row < file.size(); ++row) {
    if (!(flags->second[row] >= 1)) continue;
    std::fill_n(&file.positions[3 * row], 3, NAN);
    if (!file.colours.empty()) std::fill_n(&file.colours[3 * row], 3, 0);
  }
}

FileRows rows_of(const CloudFile& file, const ScanOptions& options, Progress& progress) {
  if (options.withheld) return read_rows(file, options.fields, progress);
  std::vector<std::string> fields = options.fields;
  fields.emplace_back(kWithheldField);
  FileRows rows = read_rows(file, fields, progress);
  blank_withheld_rows(rows);
  if (std::ranges::count(options.fields, kWithheldField) == 0) rows.fields.erase(kWithheldField);
  return rows;
}

void describe_system(const Summary& all, Scan& scan) {
  const CoordinateSystem& crs = all.crs;
  scan.crs = crs.name.empty() ? crs.code : crs.name;
  scan.crs_code = crs.code;
  if (crs.vertical) scan.vertical_unit = crs.vertical->name;
  if (all.geographic) {
    scan.unit = "degree";
  } else if (crs.horizontal) {
    scan.unit = crs.horizontal->name;
    if (crs.vertical) scan.z_scale = crs.vertical->metres / crs.horizontal->metres;
  }
}

/// Uses up `part`, so that the files and their sum are never both in memory. What it lacks is `missing`.
template <class T>
void append_rows(std::vector<T>& whole, std::vector<T> part, size_t size, size_t final_size, T missing) {
  if (size == 0) return;
  part.resize(size, missing);
  if (size == final_size) {
    whole = std::move(part);
    return;
  }
  whole.reserve(final_size);
  whole.insert(whole.end(), part.begin(), part.end());
}

void join_rows(std::vector<FileRows>& files, bool has_colour, Scan& scan) {
  size_t rows = 0;
  for (const FileRows& file : files) rows += file.size();
  for (FileRows& file : files) {
    const size_t own = file.size();
    append_rows<double>(scan.positions, std::move(file.positions), 3 * own, 3 * rows, NAN);
    if (has_colour) append_rows<uint8_t>(scan.colours, std::move(file.colours), 3 * own, 3 * rows, 255);
    for (auto& [name, values] : scan.fields)
      append_rows<double>(values, std::move(file.fields[name]), own, rows, NAN);
  }
}

}  // namespace

Scan read_scan(const std::vector<std::string>& paths, const ScanOptions& options) {
  const LoadRequest request = request_to_read(paths, options);
  Progress progress;
  const Inputs inputs(request, progress);
  std::vector<FileRows> files(inputs.size());
  std::vector<std::exception_ptr> failures(inputs.size());
  for_each_block(inputs.size(), [&](size_t index, std::vector<char>& /*buffer*/) {
    try {
      files[index] = rows_of(*inputs.open(index), options, progress);
    } catch (const Error&) {
      failures[index] = std::current_exception();
    }
  });

  Scan scan;
  std::vector<const Summary*> summaries;
  std::vector<std::string> labels;
  for (size_t index = 0; index < files.size(); ++index) {
    if (failures[index]) continue;
    summaries.push_back(&files[index].summary);
    labels.push_back(inputs.name(index).label);
    for (const auto& [name, values] : files[index].fields) scan.fields.try_emplace(name);
  }
  Summary all = merge_files(summaries);
  inputs.account_for(failures, all, nullptr);
  if (all.is_partial && !options.keep_going)
    throw Error(fmt::format("{} To read the rest, set keep_going", fmt::join(all.warnings, " ")));
  if (const std::optional<SystemConflict> conflict = find_system_conflict(summaries, labels))
    throw UsageError(conflict->description + ". No coordinates are converted, so read them one at a time");
  // A LAS field that is zero throughout is not listed, but whoever asks for it gets the zeros.
  for (const std::string& field : options.fields) {
    if (!scan.fields.contains(field)) refuse_field(field, all.fields);
  }
  join_rows(files, all.has_colour, scan);
  describe_system(all, scan);
  scan.field_names = std::move(all.fields);
  scan.warnings = std::move(all.warnings);
  return scan;
}

}  // namespace pixelrace
