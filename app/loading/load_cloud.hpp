#pragma once

#include <optional>
#include <string>
#include <vector>

#include "app/cache/cache.hpp"
#include "app/io/writing/write_points.hpp"
#include "render/cloud/pieces.hpp"
#include "render/model/cloud.hpp"
#include "render/model/model.hpp"
#include "render/scene/scene.hpp"

namespace pixelrace {

struct LoadRequest {
  /// Several files form one cloud, in their shared coordinates. Without any it is the built-in one.
  std::vector<fs::path> inputs;
  /// The --columns list for text files, or empty.
  std::string columns;
  /// Where given, the one input is the colour image of an RGB-D pair.
  fs::path depth;
  std::optional<Intrinsics> intrinsics;
  double depth_scale = kDepthStepsAMetre;
  Demo demo = Demo::kKnot;
  /// How many points to make, or the most to take from the files.
  std::optional<uint64_t> points;
  /// Its field is read with the points, so that it needs no second reading.
  std::string colour_by = "auto";
  /// A cloud that was read in the same way, whose layers are taken where their files are the same; or null.
  CloudPtr earlier;
  fs::path photo;
  /// A small cloud is then neither sorted nor cached.
  bool is_drawn_once = false;
};

/// What a load may use. None of it changes the picture.
struct LoadResources {
  bool on_gpu = false;
  Cache cache;
  /// Files of this many bytes in all make a large cloud: one that is cached, is prepared on a GPU, and whose
  /// fields are read only when they are wanted.
  uint64_t large_bytes = 128 << 20;
};

/// Is given the points that are there so far, some thirty times a second; the same cloud if they are the
/// same.
using CloudWatcher = std::function<void(const CloudPtr&)>;

/// A bad file is left out, with a warning, unless all are bad. Throws Error, UsageError or Cancelled.
CloudPtr load_cloud(const LoadRequest& request, const LoadResources& resources, Progress& progress,
                    const CloudWatcher& watcher = {});

/// Reads the model's files again, so that no digit and no field is lost, and writes the points that it shows.
/// `request` is what it was loaded by. Throws Error if a file has changed since.
WrittenPoints write_shown_points(const LoadRequest& request, const Model& model, const Destination& to,
                                 Progress& progress);

}  // namespace pixelrace
