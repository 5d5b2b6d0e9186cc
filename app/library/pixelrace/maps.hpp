// Exact depth and index maps of your own arrays, on the CPU or on the GPU that holds them. Needs C++17.
//
// Any number of threads may call these at once. On a GPU the work is queued on `stream`, a cudaStream_t, and
// the call does not wait unless it says so. Bad arguments and device failures throw std::runtime_error.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <type_traits>
#include <vector>

namespace pixelrace {

/// Someone else's numbers, described as DLPack describes them.
struct ArrayView {
  enum class Kind : std::uint8_t { kSigned, kUnsigned, kFloat, kBool, kOther };
  static constexpr int kHost = -1, kMostAxes = 8;

  void* data = nullptr;
  Kind kind = Kind::kFloat;
  int element_bytes = 4;
  /// CUDA's number for a GPU, or kHost.
  int device = kHost;
  int axes = 0;
  /// The strides count elements.
  std::array<std::int64_t, kMostAxes> shape{}, strides{};

  /// Numbers with no gaps, whose last index runs fastest.
  template <class T>
  static ArrayView of(const T* numbers, std::initializer_list<std::int64_t> lengths, int on = kHost) {
    const Kind whole = std::is_same_v<T, bool> ? Kind::kBool
                       : std::is_signed_v<T>   ? Kind::kSigned
                                               : Kind::kUnsigned;
    ArrayView view{const_cast<T*>(numbers), std::is_floating_point_v<T> ? Kind::kFloat : whole, sizeof(T),
                   on};
    for (const std::int64_t length : lengths) {
      for (int axis = 0; axis < view.axes; ++axis) view.strides[axis] *= length;
      view.shape.at(view.axes) = length;
      view.strides[view.axes++] = 1;
    }
    return view;
  }
};

/// One camera, or a stack of B. Camera space is x right, y down, z forward, and a point lands on the pixel
/// floor(fx*x/z + cx + 0.5), floor(fy*y/z + cy + 0.5). Each array holds floats or doubles, on the host or
/// with the points.
struct Cameras {
  int width = 0, height = 0;
  /// K: (3, 3) or (B, 3, 3).
  ArrayView intrinsics;
  /// (4, 4) or (3, 4), or a stack of them. Without it the points are in camera space.
  std::optional<ArrayView> world_to_camera = std::nullopt;
  /// OpenCV's 4, 5, 8, 12 or 14 coefficients, or a fisheye's 4; or a row of them for each of a stack.
  std::optional<ArrayView> distortion = std::nullopt;
  bool fisheye = false;
};

/// (H, W), or (B, H, W) for a stack.
std::vector<std::int64_t> map_shape(const Cameras& cameras);

/// What project() fills. Both have map_shape() and no gaps.
struct Maps {
  /// Floats: camera-space z, or 0 where no point landed.
  ArrayView depth;
  /// 64-bit integers: the nearest point's row, the lowest at equal depth, or -1.
  ArrayView index;
};

/// Points that have been sorted once, to be projected faster and to the same bytes.
class PreparedCloud;

/// (N, 3) floats or doubles, or a cloud. Those that are not finite are skipped, and keep their rows.
struct Points {
  Points(const ArrayView& given) : array(given) {}
  Points(const PreparedCloud& given) : cloud(&given) {}
  ArrayView array;
  const PreparedCloud* cloud = nullptr;
};

/// A point covers a square of `point_size` pixels, from 1 to 64.
void project(const Points& points, const Cameras& cameras, const Maps& maps, int point_size = 1,
             void* stream = nullptr);

/// Fills `visible`, (N) or (B, N) bools: whether each point lands in the image, no more than `tolerance`
/// behind the depth of its pixel.
void find_visible(const Points& points, const Cameras& cameras, const ArrayView& depth, double tolerance,
                  const ArrayView& visible, void* stream = nullptr);

/// For each camera, why its maps are empty, or "" if they are not. It waits for the stream.
std::vector<std::string> why_empty(const Points& points, const Cameras& cameras, int point_size = 1,
                                   void* stream = nullptr);

/// Copies rows of `features`, (N, C) of any type, to the pixels of `image` that they won. `image` has the
/// index's shape and then C, and keeps what it holds where no point landed.
void gather(const ArrayView& index, const ArrayView& features, const ArrayView& image,
            void* stream = nullptr);

/// The shape that unproject() fills: (H, W, 3), or (B, H, W, 3) if the depths or the cameras are a stack.
std::vector<std::int64_t> unprojected_shape(const ArrayView& depth, const Cameras& cameras);

/// Fills `points`, floats or doubles, with the place in the world of each pixel's centre at its depth; NaN
/// where the depth is not positive and finite.
void unproject(const ArrayView& depth, const Cameras& cameras, const ArrayView& points,
               void* stream = nullptr);

class PreparedCloud {
 public:
  /// Copies the points, and waits for that. Those on a GPU stay there. For those on the host `backend` is
  /// "cpu", "cuda", or "auto" for a GPU if the cloud is large and one has room. The results then go to the
  /// host wherever the cloud is, and the calls wait for them.
  explicit PreparedCloud(const ArrayView& points, const std::string& backend = "auto",
                         void* stream = nullptr);

  /// How many rows it was given.
  std::int64_t size() const;
  /// "cuda" or "cpu".
  std::string backend() const;
  /// Fills an array like the given one, with no gaps. A row that was not finite is NaN.
  void copy_points(const ArrayView& points, void* stream = nullptr) const;

  struct State;
  const State& state() const { return *state_; }

 private:
  std::shared_ptr<const State> state_;
};

}  // namespace pixelrace
