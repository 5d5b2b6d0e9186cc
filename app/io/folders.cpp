#include "app/io/folders.hpp"

#include <glm/vector_relational.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "app/io/cloud_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/io/formats.hpp"
#include "app/io/las/header.hpp"
#include "app/io/las/laz.hpp"
#include "app/io/ptx/assembly.hpp"
#include "app/io/sensor/colmap.hpp"
#include "app/io/text/survey.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {
namespace {

// A delivery often has each tile more than once, such as in LAS, LAZ and COPC.

/// Which copy of a tile to keep, from best to worst.
enum class Preference : uint8_t { kNamed, kLas, kLaz, kCopc, kOtherFormat, kUnreadable };

struct TileFile {
  size_t index = 0;
  std::string format;
  Preference preference = Preference::kOtherFormat;
  uint64_t points = 0;
  std::optional<Bounds> bounds;
  /// The step of its grid, or 0 if it has none.
  glm::dvec3 step{0};
};

std::string tile_name(const fs::path& file) {
  std::string name = lower_case(file.stem().string());
  if (name.ends_with(".copc") || name.ends_with("_copc")) name.resize(name.size() - 5);
  return name;
}

void read_count(const std::string& path, TileFile& tile) {
  const InputFile file(path);
  if (file.read_up_to(0, 4) != "LASF") {
    Progress unwatched;
    tile.format = lower_extension(path);
    tile.points = CloudFile(path, {}, unwatched).reading().slots;
    return;
  }
  const LasHeader las = read_las_header(file);
  tile.format = !las.compressed ? "LAS" : las.copc ? "COPC" : "LAZ";
  tile.preference = !las.compressed ? Preference::kLas : las.copc ? Preference::kCopc : Preference::kLaz;
  if (las.compressed ? !laz_is_enabled()
                     : (las.end_of_points - las.point_offset) / las.point_size < las.points)
    tile.preference = Preference::kUnreadable;
  tile.points = las.points;
  tile.step = glm::abs(las.grid.scale);
  if (las.stated_min != las.stated_max) tile.bounds = Bounds{las.stated_min, las.stated_max};
}

/// Reads every point, for a file whose header gives no bounds.
Bounds bounds_of_points(const std::string& path, const Progress& progress) {
  Progress unwatched;
  const PieceSource pieces = std::make_shared<CloudFile>(path, ReadOptions(), unwatched)
                                 ->pieces({.fields = std::vector<std::string>()});
  Bounds bounds;
  for (size_t index = 0; index < pieces.size(); ++index) {
    progress.check();
    const PointCloud piece = pieces.read(index, unwatched);
    if (piece.size() > 0) bounds.include(Bounds{piece.min, piece.max});
  }
  return bounds;
}

/// Another format may have rounded the coordinates.
bool have_same_bounds(const TileFile& one, const TileFile& other) {
  if (!one.bounds || !other.bounds) return false;
  const Bounds &a = *one.bounds, &b = *other.bounds;
  const glm::dvec3 slack = glm::max(one.step, other.step) + 1e-4 * (a.max - a.min);
  return glm::all(glm::lessThanEqual(glm::max(glm::abs(a.min - b.min), glm::abs(a.max - b.max)), slack));
}

/// The tiles have one name and one count.
void mark_copies(std::vector<TileFile>& tiles, const std::vector<std::string>& files,
                 const Progress& progress, std::vector<bool>& is_copy) {
  if (std::ranges::count(tiles, tiles[0].format, &TileFile::format) == std::ssize(tiles)) return;
  std::ranges::stable_sort(tiles, {}, &TileFile::preference);
  std::vector<const TileFile*> kept;
  for (TileFile& tile : tiles) {
    try {
      if (!tile.bounds) tile.bounds = bounds_of_points(files[tile.index], progress);
    } catch (const Error&) {
      continue;
    }
    const auto is_the_same_tile = [&](const TileFile* better) {
      return have_same_bounds(*better, tile) && better->format != tile.format;
    };
    is_copy[tile.index] =
        tile.preference != Preference::kNamed && std::ranges::any_of(kept, is_the_same_tile);
    if (!is_copy[tile.index]) kept.push_back(&tile);
  }
}

/// For each file, whether it is to be left out in favour of another. Two files are one tile if they have the
/// same name but for its ending, are in different formats, and have the same count and bounds. A file for
/// which `is_named` holds always stays.
std::vector<bool> find_tile_copies(const std::vector<std::string>& files, const std::vector<bool>& is_named,
                                   const Progress& progress) {
  std::map<std::string, std::vector<TileFile>> by_name;
  for (size_t index = 0; index < files.size(); ++index) by_name[tile_name(files[index])].push_back({index});
  std::vector<bool> is_copy(files.size());
  for (auto& [name, namesakes] : by_name) {
    if (namesakes.size() == 1) continue;
    std::map<uint64_t, std::vector<TileFile>> by_count;
    for (TileFile& tile : namesakes) {
      progress.check();
      try {
        read_count(files[tile.index], tile);
      } catch (const Error&) {
        continue;  // loading it will say what is wrong
      }
      if (is_named[tile.index]) tile.preference = Preference::kNamed;
      by_count[tile.points].push_back(std::move(tile));
    }
    for (auto& [points, tiles] : by_count) mark_copies(tiles, files, progress, is_copy);
  }
  return is_copy;
}

/// A delivery's notes and its index have these endings too.
bool may_be_notes(const std::string& file) {
  const std::string ending = lower_extension(file);
  return ending == ".txt" || ending == ".csv" || ending == ".tsv";
}

bool is_a_list_of_points(const std::string& file) try {
  const TextSurvey survey = survey_text(InputFile(file));
  return survey.is_mostly_points && survey.unknown_header_line == 0;
} catch (const Error&) {
  return false;
}

/// A link that is named by a number is a frame of its own, even if it repeats another's file.
fs::path one_name_for(const std::string& file) {
  std::error_code ignored;
  const fs::path whole = fs::absolute(file, ignored);
  if (!number_in<uint64_t>(whole.stem().string())) return fs::weakly_canonical(whole, ignored);
  return fs::weakly_canonical(whole.parent_path(), ignored) / whole.filename();
}

std::vector<std::string> files_in(const fs::path& folder, const Progress& progress) {
  std::vector<std::string> files, folders;
  std::error_code error, ignored;
  for (fs::directory_iterator item(folder, error); !error && item != fs::directory_iterator();
       item.increment(error)) {
    progress.check();
    if (item->path().filename().string().starts_with('.')) continue;
    if (item->is_directory(ignored)) {
      if (!item->is_symlink(ignored)) folders.push_back(item->path());
    } else if (is_cloud_file(item->path()) && !is_ptx_assembly(item->path())) {
      files.push_back(item->path());
    }
  }
  if (error) throw Error(folder.string() + ": " + error.message());
  // The rest of a COLMAP model is cameras, or the same points in another format.
  if (const std::optional<ColmapModel> model = colmap_model_in(folder); model && fs::exists(model->points)) {
    std::erase_if(files, [&](const fs::path& file) {
      return std::ranges::count(std::array{"cameras", "images", "points3D", "rigs", "frames"}, file.stem()) >
                 0 &&
             file != model->points;
    });
  }
  // A project's further models have coordinates of their own.
  if (colmap_model_in(folder / "0"))
    std::erase_if(folders,
                  [&](const fs::path& inner) { return inner.filename() != "0" && colmap_model_in(inner); });
  std::vector<std::string> inner_files;
  for (const std::string& inner : folders)
    std::ranges::copy(files_in(inner, progress), std::back_inserter(inner_files));
  // Beside other clouds, text is the delivery's notes. In a folder of its own, it may as well be tiles.
  if (!std::ranges::all_of(files, may_be_notes) || !std::ranges::all_of(inner_files, may_be_notes)) {
    std::erase_if(files, may_be_notes);
    // The text that has a sweep's name is its calibration, its labels or its pose.
    std::set<fs::path> sweeps;
    for (const fs::path file : inner_files) {
      if (lower_extension(file) == ".bin") sweeps.insert(file.stem());
    }
    std::erase_if(inner_files, [&](const fs::path& file) {
      return may_be_notes(file) && (sweeps.contains(file.stem()) || !is_a_list_of_points(file));
    });
  }
  files.insert(files.end(), inner_files.begin(), inner_files.end());
  return files;
}

}  // namespace

std::vector<std::string> with_folders_opened(const std::vector<std::string>& inputs,
                                             const Progress& progress) {
  std::vector<std::string> all;
  std::vector<bool> is_named;
  // A file that is named beside its folder is there once.
  std::set<fs::path> taken;
  for (const std::string& input : inputs) {
    if (std::error_code ignored; !fs::is_directory(input, ignored)) {
      all.push_back(input);
      is_named.push_back(true);
      continue;
    }
    if (taken.empty()) std::ranges::transform(inputs, std::inserter(taken, taken.end()), one_name_for);
    std::vector<std::string> files = files_in(input, progress);
    if (files.empty()) throw Error(input + ": this folder holds no point cloud");
    std::ranges::sort(files, [](const std::string& a, const std::string& b) {
      return strverscmp(a.c_str(), b.c_str()) < 0;
    });
    std::ranges::copy_if(files, std::back_inserter(all),
                         [&](const std::string& file) { return taken.insert(one_name_for(file)).second; });
    is_named.resize(all.size(), false);
  }
  if (taken.empty()) return all;
  const std::vector<bool> is_copy = find_tile_copies(all, is_named, progress);
  std::vector<std::string> kept;
  for (size_t index = 0; index < all.size(); ++index) {
    if (!is_copy[index]) kept.push_back(std::move(all[index]));
  }
  return kept;
}

}  // namespace pixelrace
