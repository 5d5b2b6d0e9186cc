#include "render/scene/settings.hpp"

#include <algorithm>
#include <iterator>

#include "cuda/emulator/ptx/limits.hpp"
#include "render/core/big_array.hpp"
#include "render/core/image.hpp"

namespace pixelrace {
namespace {

constexpr Range kAnyCoordinate{-1e30, 1e30};
constexpr Range kPositive{1e-30, 1e30};
constexpr Range kImageSide{1, kMaxImageSide};
constexpr Range kImageCoordinate{0, kMaxImageSide - 1};

// clang-format off
SettingList describe_picture(Scene& scene) {
  Presentation& p = scene.presentation;
  return {
      {"scene", "Scene", choice(scene.kind, PixelKernels::kSceneNames), "What to draw. An INPUT implies cloud."},
      {"size", "Size", numbers(scene.size), "The image, in pixels. Automatic: the room in the window, or 1280x720.",
       kImageSide, {8, 2048}, "WxH", true},
      {"time", "Time", number(scene.time), "The moment of an animated scene, in seconds.", {-1e9, 1e9}, {0, 60}, "S"},
      {"magnify", "Magnify", number(p.magnify), "Enlarges part of the image, with a pixel grid.", {1, 256}, {1, 64}},
      {"magnify-at", "Around", numbers(p.magnify_at), "The pixel in the middle of a magnified image.",
       kImageCoordinate, {}, "X,Y"},
      {"legend", "Legend", choice(p.legend, kSwitchNames),
       "Automatic: in the race lab's views, and where a colour field was chosen."},
      {"axes", "Axes in pictures", &p.axes, "Draws the axis gizmo in saved pictures too."},
      {"scale-bar", "Scale bar", &p.scale_bar, "Draws the scale bar of an orthographic view in saved pictures too."},
      {"supersample", "Supersample", &p.supersample, "Saves a cloud from an image this many times wider and higher.",
       {1, 4}},
      {"overlay", "Overlay", choice(p.overlay, kThreadOverlayNames),
       "Outlines the blocks of a task that has a thread for each pixel, or tints their warps too."},
      {"lines", "Lines", numbers(p.lines), "The part of the kernel that a picture or the presenter shows.",
       {1, 1e6}, {}, "FIRST,LAST", true},
      {"comments", "Comments", &p.comments, "Shows the kernel's comments there. They may give an answer away."}};
}

SettingList describe_source(Source& s) {
  return {
      {"demo", "Built-in cloud", choice(s.demo, kDemoNames), "The cloud to show when there is no INPUT."},
      {"points", "Points", numbers(s.points), "The size of a built-in cloud. A file is thinned evenly to this many.",
       {1, static_cast<double>(kMaxPoints)}, {1e3, 2e7}, "N", true},
      {"columns", "Columns", &s.columns, "What each column of a text file holds, such as x,y,z,_,red,green,blue.",
       {}, {}, "LIST"},
      {"depth", "Depth image", &s.depth, "A 16-bit PNG. INPUT is then the colour image of an RGB-D pair.",
       {}, {}, "FILE"},
      {"depth-scale", "Depth scale", numbers(s.depth_scale),
       "Steps of a 16-bit depth image in one unit of length, for --depth and --depth-out. Automatic: millimetres.",
       kPositive, {100, 1e4}},
      {"depth-intrinsics", "Depth camera", numbers(s.depth_intrinsics),
       "The RGB-D pair's camera, where it differs from --intrinsics.", kAnyCoordinate, {}, "FX,FY,CX,CY|FILE"},
      {"photo", "Photograph", &s.photo,
       "A PNG or JPEG to draw the points over, at its size; or a folder of them, paired with the frames by name.",
       {}, {}, "FILE|FOLDER"}};
}

SettingList describe_look(Scene& scene) {
  Look& l = scene.look;
  Colouring& c = scene.colouring;
  return {
      {"point-size", "Point size", numbers(l.point_size),
       "In pixels. Automatic: sized by the cloud's density, so that surfaces fill in.", {1, 64}, {1, 16}, "PX", true},
      {"world-size", "World size", numbers(l.world_size),
       "The size of a point in the cloud's own units, instead of pixels.", kPositive},
      {"point-shape", "Shape", choice(l.shape, kPointShapeNames), "The outline of points larger than a pixel."},
      {"shading", "Shading", choice(l.shading, kShadingNames),
       "Dark outlines show shape without normals. This is edl, or eye-dome lighting. Automatic: on for point-cloud files."},
      {"edl-strength", "Strength", number(l.edl_strength), "How dark eye-dome lighting is.", {0, 20}, {0, 5}},
      {"quality", "Quality", choice(l.quality, kQualityNames),
       "high averages the points near the front surface, which stops shimmer. It needs the atomic depth test."},
      {"background", "Background", Setting::Colour{&l.background}, "Behind a cloud. Automatic: dark, unless the cloud is.",
       {}, {}, "RRGGBB|transparent"},
      {"photo-opacity", "Opacity", number(l.photo_opacity), "Of the photograph behind the points.", {0, 1}},
      {"colour-by", "Colour by", &c.by, "auto, rgb, height, depth, intensity, class or any field that info lists.",
       {}, {}, "FIELD"},
      {"colour-map", "Colour map", choice(c.map, kColourMapNames), "The colours of a field, from low to high."},
      {"colour-range", "Range", numbers(c.range),
       "The values at the ends of the colour map. Automatic: the 2nd to the 98th percentile.",
       kAnyCoordinate, {}, "LOW,HIGH"},
      {"tint", "Tint", list_of(c.tints), "Mixes a colour into a file, a folder or a scan. Repeatable.", {}, {}, "NAME=RRGGBB"}};
}

SettingList describe_units(NamedUnits& u) {
  return {
      {"unit", "Unit", &u.all, "The unit of the coordinates, such as m, ft or us-ft, where the file names none or a wrong one.",
       {}, {}, "NAME"},
      {"vertical-unit", "Heights in", &u.vertical, "The same for z alone.", {}, {}, "NAME"}};
}

SettingList describe_filtering(Filtering& f) {
  return {
      {"filter", "Filter", list_of(f.filters),
       "Shows only such points: class=2, class=3,4,5, z=410..450, return=last, or class!=7. Repeatable.",
       {}, {}, "FIELD=LIST|LOW..HIGH"},
      {"hide", "Hide", list_of(f.hidden_layers), "Hides a file, a folder or a scan. Repeatable.", {}, {}, "NAME"},
      {"withheld", "Show withheld points", &f.shows_withheld, "Shows the points that a LAS file marks as deleted."}};
}

SettingList describe_measuring(Presentation& p) {
  return {
      {"measure", "Measure", list_of(p.measurements), "The two ends of a measurement. Repeatable.", {}, {}, "X,Y,Z,X,Y,Z"},
      {"measure-from", "From", numbers(p.measure_from), "One end of a further measurement.", kAnyCoordinate, {}, "X,Y,Z"},
      {"measure-to", "To", numbers(p.measure_to), "Its other end.", kAnyCoordinate, {}, "X,Y,Z"}};
}

SettingList describe_lab(Scene& scene) {
  Lab& l = scene.lab;
  return {
      {"depth-test", "Depth test", choice(scene.depth_test, kDepthTestNames),
       "How threads settle which point is nearest. Some of them race, and yours is the scene's own kernel."},
      {"show", "Show", choice(l.view, kLabViewNames),
       "The image; a wipe between two tests; wrong pixels by kind; pixels that flicker; or points per pixel."},
      {"wipe-with", "Wipe with", choice(l.wipe_with, kDepthTestNames), "The depth test to the right of the wipe."},
      {"wipe", "Wipe at", number(l.wipe), "Where the wipe stands, as a share of the width.", {0, 1}},
      {"block-size", "Block size", &l.block_size, "Threads in a block, for every test but atomic.", {1, 1024}},
      {"order", "Point order", choice(l.order, kPointOrderNames), "The order in which threads get the points."},
      {"seed", "Seed", &l.seed, "Picks the shuffle, and the interleaving of a simulated race.", {0, 1e15}, {0, 100}},
      {"run", "Run", numbers(l.run),
       "Which frame of a simulated race to draw. Flicker and the plot count from frame 0 up to it.", {0, 1e9}, {0, 100}, "N", true},
      {"panel", "Panel", choice(l.panel, kLabPanelNames), "A panel of the race lab, shown beside the image."},
      {"inspect", "Inspect", numbers(l.inspect), "The pixel that the inspector lists. Automatic: a wrong one.",
       kImageCoordinate, {}, "X,Y", true},
      {"depths", "Depths", Setting::Numbers{l.depths.data(), l.depths.size(), nullptr},
       "The depths of the stepper's five threads.", {1, 998}, {1, 50}, "A,B,C,D,E", true},
      {"schedule", "Schedule", &l.schedule,
       "The five threads' moves in short: 0 to 4 has that thread read, compare or write, and w the whole warp.",
       {}, {}, "MOVES"}};
}

SettingList describe_kernel(KernelRequest& k) {
  return {
      {"kernel-text", "Text", &k.text, "The CUDA text for the task, or for the depth test called yours. --kernel reads it from a file.",
       {}, {}, "TEXT"},
      {"kernel-name", "Name", &k.name, "What the editor calls it.", {}, {}, "NAME"},
      {"grid", "Grid", &k.grid, "The blocks of a kernel that has no task.", {}, {}, "N|NxM|NxMxK"},
      {"block", "Block", &k.block, "The threads in each of them, or in each of a task's blocks.", {}, {}, "N|NxM|NxMxK"},
      {"args", "Arguments", &k.arguments, "For each of its parameters: a number, [1,2,3], {a,struct}, random:COUNT, zeros:BYTES, unwritten:COUNT or a .npy file.",
       {}, {}, "LIST"},
      {"entry", "Entry", &k.entry, "Which kernel to launch, if the text has several, or which instance of a template.", {}, {}, "NAME"},
      {"shared", "Shared", &k.shared_bytes, "Its dynamic shared memory.", {0, emu::kMostSharedBytesOfABlock}, {}, "BYTES"},
      {"values", "Values", &k.values, "For the task's parameters.", {}, {}, "NAME=VALUE,..."}};
}

SettingList describe_stepping(Stepping& s) {
  return {
      {"step-fragments", "Fragments", &s.fragments, "The stepper's input, in place of the five threads.",
       {}, {}, "PIXEL:Z:RRGGBB,..."},
      {"step-pixels", "Pixels", &s.pixels, "The pixels of that input.", {1, 65536}},
      {"step-block", "Block size", &s.block_size, "The threads in each of its blocks.", {1, emu::kMaxBlockThreads}},
      {"step-setup", "Setup", &s.setup, "The stepper's input in any other task. Automatic: its first check.",
       {}, {}, "NAME=VALUE,..."},
      {"step-threads", "Threads", &s.threads, "The threads that are moved by hand. Automatic: the first few.",
       {}, {}, "N,..."},
      {"step-code", "Code", choice(s.build, kBuildNames), "The code whose steps the moves count."},
      {"step-moves", "Moves", &s.moves, "The stepper's moves, such as 1x3,0h,0d1.", {}, {}, "MOVES"}};
}

}  // namespace

SettingList describe(CameraSettings& c) {
  return {
      {"eye", "Position", numbers(c.eye), "Where the camera is. Automatic: far enough to frame the cloud.",
       kAnyCoordinate, {}, "X,Y,Z"},
      {"target", "Pivot", numbers(c.target), "What the camera looks at and turns around.", kAnyCoordinate, {}, "X,Y,Z"},
      {"up", "Up", numbers(c.up), "The direction that points up in the image.", kAnyCoordinate, {}, "X,Y,Z"},
      {"fov", "Field of view", numbers(c.fov), "Vertical, in degrees. Automatic: 60, or that of the intrinsics.",
       {0.001, 179.9}, {5, 150}, "DEG"},
      {"view", "View", choice(c.preset, kPresetNames), "The side to frame the cloud from, when there is no --eye."},
      {"up-axis", "Up axis", choice(c.up_axis, kUpAxisNames), "The axis that points to the sky."},
      {"projection", "Projection", choice(c.lens, kLensNames), "An orthographic view has the scale found at the pivot."},
      {"ortho-zoom", "Zoom", number(c.ortho_zoom), "Enlarges an orthographic view.", kOrthoZoom, {0.25, 200}},
      {"intrinsics", "Intrinsics", numbers(c.intrinsics),
       "An exact lens: four numbers, Open3D's JSON or ROS's camera_info YAML.",
       kAnyCoordinate, {}, "FX,FY,CX,CY|FILE"},
      {"intrinsics-size", "Calibrated at", numbers(c.intrinsics_size),
       "The image size that the intrinsics are for. They are scaled to other sizes.", kImageSide, {}, "WxH", true},
      {"skew", "Skew", number(c.skew), "The number between fx and cx in the camera matrix.", kAnyCoordinate},
      {"distortion", "Distortion",
       Setting::Numbers{c.distortion.values.data(), kMostCoefficients, &c.distortion.given, kCoefficientCounts},
       "OpenCV's 4, 5, 8, 12 or 14 coefficients.", kAnyCoordinate, {}, "K1,K2,P1,P2[,K3,...]"},
      {"fisheye", "Fisheye", &c.is_fisheye, "The lens is OpenCV's fisheye, whose distortion is K1,K2,K3,K4."},
      {"extrinsic", "Extrinsic", numbers(c.extrinsic),
       "The 4x4 world-to-camera matrix: 16 numbers row by row, or its first 12; or a text file of them, or Open3D's JSON.",
       kAnyCoordinate, {}, "M00,...,M33|FILE"},
      {"nudge", "Nudge", Setting::Numbers{c.nudge.data(), c.nudge.size(), nullptr},
       "Moves a calibrated camera right, down and forward, and turns it up, right and clockwise by degrees.",
       kAnyCoordinate, {}, "X,Y,Z,PITCH,YAW,ROLL"},
      {"stretch", "Stretch", numbers(c.stretch),
       "Scales each axis for drawing. Automatic: 1, unless the axes differ in their units or are in degrees.",
       {1e-9, 1e9}, {0.1, 10}, "X,Y,Z"},
      {"plan", "Plan", &c.plan.is_on, "A plan to print: from above, with a scale bar, a north arrow and its scale."},
      {"scale", "Scale 1:", numbers(c.plan.scale), "The plan's scale. Automatic: the largest round one that fits.",
       {1e-3, 1e9}, {10, 1e5}, "1:N"},
      {"dpi", "Dots an inch", number(c.plan.dpi), "What the plan is printed at.", {30, 2400}, {72, 600}, "N", true},
      {"paper", "Paper", choice(c.plan.paper, kPaperNames), "The plan's size, unless --size gives it."}};
}

SettingList describe(Clip& c) {
  return {
      {"clip-min", "From", numbers(c.min), "Hides points below these coordinates.", kAnyCoordinate, {}, "X,Y,Z"},
      {"clip-max", "To", numbers(c.max), "Hides points above these coordinates.", kAnyCoordinate, {}, "X,Y,Z"},
      {"clip-turn", "Turn", number(c.turn), "Turns the clip box about its middle, in degrees clockwise.",
       {-360, 360}, {-180, 180}, "DEG"},
      {"clip", "Clip box", &c.is_on, "Whether the clip box hides anything. One that is off is kept."}};
}

SettingList describe(Profile& p) {
  return {
      {"profile", "Line", numbers(p.line), "Shows the slice along this line of the plan from the side, with axes.",
       kAnyCoordinate, {}, "X,Y,X,Y"},
      {"profile-width", "Width", numbers(p.width), "Of the whole slice. Automatic: enough for the cloud's density.",
       kPositive},
      {"profile-view", "Show the profile", &p.is_on, "Without it, the picture is the cloud with the line on it."}};
}
// clang-format on

SettingList describe(Viewpoint& viewpoint) {
  SettingList all = describe(viewpoint.camera);
  if (viewpoint.clip) std::ranges::copy(describe(*viewpoint.clip), std::back_inserter(all));
  if (viewpoint.profile) std::ranges::copy(describe(*viewpoint.profile), std::back_inserter(all));
  return all;
}

SettingList describe(Scene& scene) {
  SettingList all;
  const auto add = [&all](const char* group, const SettingList& settings) {
    for (Setting setting : settings) {
      setting.group = group;
      all.push_back(setting);
    }
  };
  add("picture", describe_picture(scene));
  size_t kernel = 0;
  std::apply([&](auto&... settings) { (add(PixelKernels::kSceneNames[kernel++], settings.describe()), ...); },
             scene.pixel_settings);
  add("cloud", describe_source(scene.source));
  add("camera", describe(scene.camera));
  add("look", describe_look(scene));
  add("filters", describe_filtering(scene.filtering));
  add("cuts", describe(scene.clip));
  add("cuts", describe(scene.profile));
  add("measuring", describe_units(scene.units));
  add("measuring", describe_measuring(scene.presentation));
  add("race lab", describe_lab(scene));
  add("kernel", describe_kernel(scene.kernel));
  add("stepper", describe_stepping(scene.lab.stepping));
  return all;
}

}  // namespace pixelrace
