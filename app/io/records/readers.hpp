// One reader for each format. Each advances `progress` by about the size of its file.
#pragma once

#include "app/io/files/input_file.hpp"
#include "app/io/load_cloud.hpp"

namespace pixelrace {

constexpr glm::dvec3 kZUp{0, 0, 1};

PointCloud read_ply(const InputFile& file, Progress& progress);
PointCloud read_pcd(const InputFile& file, Progress& progress);
/// LAS, LAZ and COPC.
PointCloud read_las(const InputFile& file, Progress& progress);
/// `columns` are the names given with --columns, if any.
PointCloud read_text(const InputFile& file, const std::vector<std::string>& columns, Progress& progress);
/// KITTI and nuScenes.
PointCloud read_lidar_sweep(const InputFile& file, const std::vector<std::string>& columns,
                            Progress& progress);
PointCloud read_rgbd(const LoadRequest& request, Progress& progress);

}  // namespace pixelrace
