#include "app/python/frames.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "app/io/folders.hpp"
#include "app/io/overlap.hpp"
#include "app/loading/frames/sequence.hpp"
#include "app/python/gil.hpp"
#include "app/python/text.hpp"

namespace pixelrace {
namespace {

namespace nb = nanobind;

nb::object camera_of(const SequenceFrame& frame) {
  if (!frame.camera || !frame.camera->lens) return nb::none();
  const Intrinsics& lens = *frame.camera->lens;
  return nb::make_tuple(std::array{lens.fx, lens.skew, lens.cx, 0.0, lens.fy, lens.cy, 0.0, 0.0, 1.0},
                        frame.camera->extrinsic, lens.width, lens.height, lens.distortion, lens.is_fisheye);
}

nb::list python_frames(const std::vector<nb::bytes>& paths, const nb::bytes& calibration,
                       const nb::bytes& camera, const nb::bytes& photos) {
  FrameSources sources{file_names(paths), Grouping::kMerged, string_of(calibration), string_of(camera),
                       string_of(photos)};
  Sequence sequence;
  {
    const ReleasedGil unlocked;
    Progress unwatched;
    sources.clouds = with_folders_opened(sources.clouds, unwatched);
    if (sources.clouds.size() > 1) sources.grouping = Grouping::kSequence;
    sequence = list_frames(sources, unwatched);
  }
  nb::list frames;
  for (const SequenceFrame& frame : sequence.frames) {
    const std::string& cloud =
        frame.cloud.empty() && !sources.clouds.empty() ? sources.clouds[0] : frame.cloud;
    frames.append(nb::make_tuple(python_text(frame.name), python_text(cloud), python_text(frame.photo),
                                 camera_of(frame)));
  }
  return frames;
}

bool python_sweeps_overlap(const std::vector<nb::bytes>& paths, const std::string& columns) {
  const std::vector<std::string> names = file_names(paths);
  const ReleasedGil unlocked;
  const Progress unwatched;
  return are_overlapping_sweeps(with_folders_opened(names, unwatched), columns, unwatched);
}

}  // namespace

void bind_frames(nb::module_& module) {
  module.def("list_frames", python_frames);
  module.def("sweeps_overlap", python_sweeps_overlap);
}

}  // namespace pixelrace
