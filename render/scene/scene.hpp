// Everything that decides a picture, apart from the cloud itself. A plain value: copy it, compare it, save
// it.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <glm/glm.hpp>

#include "cuda/kernels/depth/list.hpp"
#include "cuda/kernels/pixel/list.hpp"
#include "cuda/kernels/projection.hpp"
#include "render/scene/marks.hpp"
#include "render/tasks/request.hpp"

namespace pixelrace {

struct Size {
  int width = 0, height = 0;
  bool operator==(const Size&) const = default;
};

template <class Variant>
struct PixelKernelTraits;
template <class... Kernels>
struct PixelKernelTraits<std::variant<Kernels...>> {
  using Settings = std::tuple<typename Kernels::Settings...>;
  static constexpr std::array kSceneNames{Kernels::kName..., "cloud", "task", "program"};
  static constexpr std::array kAnimated{Kernels::kAnimated..., false, false, false};
};
using PixelKernels = PixelKernelTraits<PixelKernel>;

/// An index into PixelKernels::kSceneNames. A program's scene holds only its text, and has no picture.
enum class SceneKind : uint8_t { kLine, kRipple, kCloud = std::variant_size_v<PixelKernel>, kTask, kProgram };

enum class Demo : uint8_t { kKnot, kTerrain, kForest };
inline constexpr std::array kDemoNames{"knot", "terrain", "forest"};

/// Of a 16-bit depth image, unless it is given another scale.
constexpr double kDepthStepsAMetre = 1000;

/// Where the cloud comes from.
struct Source {
  std::vector<std::string> inputs;
  std::string columns;
  std::string depth;
  Auto<1> depth_scale;
  /// The calibration of an RGB-D pair.
  Auto<4> depth_intrinsics;
  Demo demo = Demo::kKnot;
  Auto<1> points;
  /// A photograph of the cloud.
  std::string photo;

  /// The inputs, and then any depth image and any photograph.
  std::vector<std::string> files() const {
    std::vector<std::string> all = inputs;
    for (const std::string* image : {&depth, &photo}) {
      if (!image->empty()) all.push_back(*image);
    }
    return all;
  }
  /// The same, to be renamed.
  std::vector<std::string*> file_slots() {
    std::vector<std::string*> all;
    all.reserve(inputs.size() + 2);
    for (std::string& input : inputs) all.push_back(&input);
    for (std::string* image : {&depth, &photo}) {
      if (!image->empty()) all.push_back(image);
    }
    return all;
  }
  bool operator==(const Source&) const = default;
};

enum class Preset : uint8_t { kAuto, kTop, kFront, kSide };
inline constexpr std::array kPresetNames{"auto", "top", "front", "side"};
enum class UpAxis : uint8_t { kAuto, kX, kY, kZ, kMinusX, kMinusY, kMinusZ };
inline constexpr std::array kUpAxisNames{"auto", "x", "y", "z", "-x", "-y", "-z"};
enum class Lens : uint8_t { kPerspective, kOrthographic };
inline constexpr std::array kLensNames{"perspective", "orthographic"};

/// OpenCV takes a distortion of so many coefficients.
inline constexpr std::array<size_t, 5> kCoefficientCounts{4, 5, 8, 12, kMostCoefficients};

constexpr Range kOrthoZoom{1e-3, 1e6};

enum class Paper : uint8_t { kA4, kA3, kA2, kLetter, kTabloid };
inline constexpr std::array kPaperNames{"a4", "a3", "a2", "letter", "tabloid"};

/// A view from straight above, to be printed at a stated scale.
struct Plan {
  bool is_on = false;
  /// The N of 1:N.
  Auto<1> scale;
  double dpi = 300;
  Paper paper = Paper::kA4;

  bool operator==(const Plan&) const = default;
};

struct CameraSettings {
  Auto<3> eye, target, up;
  Auto<1> fov;
  Preset preset = Preset::kAuto;
  UpAxis up_axis = UpAxis::kAuto;
  Lens lens = Lens::kPerspective;
  double ortho_zoom = 1;
  Auto<4> intrinsics;
  Auto<2> intrinsics_size;
  double skew = 0;
  /// OpenCV's coefficients.
  Auto<kMostCoefficients> distortion;
  bool is_fisheye = false;
  Auto<16> extrinsic;
  /// Moves the extrinsic's camera right, down and forward, and then turns it up, right and clockwise.
  std::array<double, 6> nudge{};
  Auto<3> stretch;
  Plan plan;

  /// The pose is that of the extrinsic matrix.
  bool is_calibrated() const { return extrinsic.given && !eye.given; }
  bool has_distortion() const {
    return is_fisheye || (distortion.given && distortion.values != std::array<double, kMostCoefficients>{});
  }
  bool operator==(const CameraSettings&) const = default;
};

struct Viewpoint {
  std::string name;
  CameraSettings camera;
  /// A viewpoint that was stored without them leaves the scene's as they are.
  std::optional<Clip> clip;
  std::optional<Profile> profile;
  bool operator==(const Viewpoint&) const = default;
};

struct Colouring {
  /// "auto", "rgb", "height", "depth" or the name of an attribute.
  std::string by = "auto";
  ColourMap map = ColourMap::kMeadow;
  Auto<2> range;
  std::vector<Tint> tints;
  bool operator==(const Colouring&) const = default;
};

/// Units of length that take the place of those in the files. Empty for none.
struct NamedUnits {
  std::string all, vertical;

  bool operator==(const NamedUnits&) const = default;
};

enum class PointShape : uint8_t { kSquare, kRound };
inline constexpr std::array kPointShapeNames{"square", "round"};
enum class Shading : uint8_t { kAuto, kNone, kEyeDome };
inline constexpr std::array kShadingNames{"auto", "none", "edl"};
enum class Quality : uint8_t { kExact, kHigh };
inline constexpr std::array kQualityNames{"exact", "high"};
enum class Switch : uint8_t { kAuto, kOn, kOff };
inline constexpr std::array kSwitchNames{"auto", "on", "off"};

/// The automatic background, the one for a dark cloud, and the one for a plan.
constexpr Rgb kDarkBackground = 0x101319, kLightBackground = 0xAEB5C0, kPaperWhite = 0xFFFFFF;

struct Look {
  Auto<1> point_size, world_size;
  PointShape shape = PointShape::kSquare;
  Shading shading = Shading::kAuto;
  double edl_strength = 1;
  Quality quality = Quality::kExact;
  uint32_t background = kAutomaticColour;
  double photo_opacity = 1;
  bool operator==(const Look&) const = default;
};

enum class LabView : uint8_t { kImage, kWipe, kFaults, kFlicker, kHeat };
inline constexpr std::array kLabViewNames{"image", "wipe", "faults", "flicker", "heat"};
enum class PointOrder : uint8_t { kFile, kShuffled, kSpatial, kNearFirst, kFarFirst };
inline constexpr std::array kPointOrderNames{"file", "shuffled", "spatial", "near-first", "far-first"};
enum class LabPanel : uint8_t { kNone, kSource, kTable, kPlot, kInspector, kStepper, kHistogram };
inline constexpr std::array kLabPanelNames{"none",      "source",  "table",    "plot",
                                           "inspector", "stepper", "histogram"};

struct Lab {
  LabView view = LabView::kImage;
  DepthTest wipe_with = kAtomicTest;
  double wipe = 0.5;
  int64_t block_size = 256;
  PointOrder order = PointOrder::kFile;
  int64_t seed = 1;
  /// Which frame of a simulated race.
  Auto<1> run;
  LabPanel panel = LabPanel::kNone;
  Auto<2> inspect;
  std::array<double, 5> depths{1, 7, 3, 40, 5};
  /// A short form of moves for the five threads. They come before those of `stepping`.
  std::string schedule;
  /// Without fragments, the zbuffer task is stepped on five threads, which have `depths` on one pixel.
  Stepping stepping;
  bool operator==(const Lab&) const = default;
};

enum class ThreadOverlay : uint8_t { kNone, kBlocks, kWarps };
inline constexpr std::array kThreadOverlayNames{"none", "blocks", "warps"};

/// What is laid over the picture, or done to it, after the kernels have run.
struct Presentation {
  double magnify = 1;
  Auto<2> magnify_at;
  Switch legend = Switch::kAuto;
  bool axes = false, scale_bar = false;
  std::vector<Measurement> measurements;
  /// One more, which may be half made.
  Auto<3> measure_from, measure_to;
  int64_t supersample = 1;
  ThreadOverlay overlay = ThreadOverlay::kNone;
  /// Of a listing on a slide.
  Auto<2> lines;
  bool comments = true;
  bool operator==(const Presentation&) const = default;
};

struct Sequence;

struct Scene {
  SceneKind kind = SceneKind::kCloud;
  Auto<2> size;
  double time = 0;
  PixelKernels::Settings pixel_settings;
  Source source;
  /// One for each of the source's files, to know it again by. Empty unless the scene was or will be stored.
  std::vector<std::string> fingerprints;
  /// The source and the camera were taken from this frame of it. It may be null, and has no part in the
  /// picture.
  std::shared_ptr<const Sequence> sequence;
  size_t frame = 0;
  DepthTest depth_test = kAtomicTest;
  CameraSettings camera;
  std::vector<Viewpoint> viewpoints;
  Colouring colouring;
  Filtering filtering;
  Clip clip;
  Profile profile;
  NamedUnits units;
  Look look;
  Lab lab;
  Presentation presentation;
  KernelRequest kernel;

  bool is_cloud() const { return kind == SceneKind::kCloud; }
  bool is_program() const { return kind == SceneKind::kProgram; }
  /// The camera's intrinsics, if it has any, are those of its RGB-D frame and so hold for that frame's size.
  bool views_through_sensor() const {
    return !source.depth.empty() &&
           (!source.depth_intrinsics.given || source.depth_intrinsics == camera.intrinsics);
  }
  /// One of the source's images has the size that the intrinsics are for.
  bool has_image_of_lens() const { return views_through_sensor() || !source.photo.empty(); }
  bool is_orthographic() const {
    return is_cloud() && (camera.lens == Lens::kOrthographic || camera.plan.is_on || profile.cuts());
  }
  bool distorts() const { return camera.has_distortion() && !is_orthographic(); }
  bool is_at_calibrated_camera() const { return is_cloud() && camera.is_calibrated() && !is_orthographic(); }
  /// A photograph fits the points only from where it was taken.
  bool shows_photo() const { return !source.photo.empty() && is_at_calibrated_camera(); }
  bool colours_by_depth() const {
    return colouring.by == "depth" || (colouring.by == "auto" && shows_photo());
  }
  bool draws_with(DepthTest test) const {
    return depth_test == test || (lab.view == LabView::kWipe && lab.wipe_with == test);
  }
  /// The picture is that of the kernel's task. The line and the ripple are drawn so by a kernel of theirs.
  bool draws_task() const {
    return kernel.task->has_picture() &&
           (kind == SceneKind::kTask || (!is_cloud() && kernel.task->name() == name()));
  }
  bool draws_own_kernel() const { return is_cloud() ? draws_with(kOwnTest) : draws_task(); }
  /// The kernel that is on show, is checked and is stepped through has this task, and this depth test's text.
  const TaskPtr& studied_task() const {
    if (is_program()) return free_launch_task();
    return kernel.task->has_picture() && !draws_task() ? zbuffer_task() : kernel.task;
  }
  DepthTest studied_test() const { return studied_task()->is_depth_test() ? depth_test : kOwnTest; }
  bool has_pixel_threads() const { return studied_task()->definition().covers_the_picture(); }
  /// The lab's panel, if this kind of scene has it.
  LabPanel panel() const {
    if (is_program()) return lab.panel == LabPanel::kStepper ? lab.panel : LabPanel::kSource;
    const bool is_of_a_kernel = lab.panel == LabPanel::kSource || lab.panel == LabPanel::kStepper;
    return is_cloud() || (draws_task() && is_of_a_kernel) ? lab.panel : LabPanel::kNone;
  }
  bool races() const { return is_racy(depth_test) || (lab.view == LabView::kWipe && is_racy(lab.wipe_with)); }
  /// Points near the front are averaged, so there is no nearest point to check a pixel against.
  bool blends(DepthTest test) const {
    return look.quality == Quality::kHigh && facts_of(test).draws_clusters && lab.view != LabView::kFaults &&
           !distorts();
  }
  /// Counts and pixel numbers would be those of the larger image, so the race lab is never supersampled.
  int supersample() const {
    const bool is_plain = is_cloud() && lab.view == LabView::kImage && lab.panel == LabPanel::kNone;
    return is_plain ? static_cast<int>(presentation.supersample) : 1;
  }
  bool is_animated() const {
    return PixelKernels::kAnimated[static_cast<size_t>(kind)] ||
           studied_task()->definition().field("time") != nullptr;
  }
  const char* name() const { return PixelKernels::kSceneNames[static_cast<size_t>(kind)]; }
  Size size_or(Size fallback) const {
    return size.given ? Size{static_cast<int>(size[0]), static_cast<int>(size[1])} : fallback;
  }
  void set_size(Size to) {
    size = Auto<2>::of({static_cast<double>(to.width), static_cast<double>(to.height)});
  }
  template <class Kernel>
  typename Kernel::Settings& settings() {
    return std::get<typename Kernel::Settings>(pixel_settings);
  }
  bool operator==(const Scene&) const = default;
};

inline glm::dvec3 to_vector(const Auto<3>& value) { return {value[0], value[1], value[2]}; }
inline Auto<3> to_setting(const glm::dvec3& v) { return Auto<3>::of({v.x, v.y, v.z}); }

}  // namespace pixelrace
