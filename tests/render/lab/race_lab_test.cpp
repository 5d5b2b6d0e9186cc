// Showing, measuring and inspecting a race. What a real GPU does in one is never assumed, beyond that it
// errs.
#include <algorithm>
#include <set>

#include "render/cloud/demos.hpp"
#include "render/lab/inspection.hpp"
#include "render/lab/method_table.hpp"
#include "tests/render/oracle.hpp"

namespace pixelrace {
namespace {

constexpr Size kSize{128, 72};
constexpr Rgb kNear = 0xCC1122, kFar = 0x33DD44, kTorn = 0xCCDD22;

const ModelPtr& small_knot() {
  static const ModelPtr model = demo_model(Demo::kKnot, 60'000);
  return model;
}

Scene racing_scene(DepthTest test, LabView view = LabView::kImage) {
  Scene scene = plain_scene();
  scene.depth_test = test;
  scene.lab.view = view;
  return scene;
}

Auto<2> pixel_at(int x, int y) { return Auto<2>::of({1.0 * x, 1.0 * y}); }

template <class Pixel>
uint32_t count_differing(const Raster<Pixel>& a, const Raster<Pixel>& b) {
  uint32_t count = 0;
  for (size_t i = 0; i < a.pixels.size(); ++i) count += a.pixels[i] != b.pixels[i] ? 1 : 0;
  return count;
}

using RaceTest = BackendTest;
ON_BOTH_BACKENDS(RaceTest);

TEST_P(RaceTest, NaiveIsWrongOnTheDefaultDemoAndAtomicIsNot) {
  const ModelPtr model = demo_model(Source{}.demo, default_point_count(Source{}.demo));
  renderer().draw({}, model, {1280, 720}, {.check = true});
  const Raster<Cell> exact = renderer().cells();
  EXPECT_TRUE(renderer().frame().checked);
  EXPECT_FALSE(renderer().frame().simulated);
  EXPECT_EQ(renderer().frame().tally.wrong(), 0U);

  renderer().draw({.depth_test = kNaiveTest}, model, {1280, 720}, {.check = true});
  const Frame& frame = renderer().frame();
  EXPECT_EQ(frame.simulated, on_cpu());
  EXPECT_GT(frame.tally.wrong(), frame.tally.covered / 100);
  const uint32_t differing = count_differing(renderer().cells(), exact);
  EXPECT_LE(frame.tally.wrong(), differing);
  EXPECT_GT(frame.tally.wrong() + 100, differing) << "only a tie may differ and be right";
}

TEST_P(RaceTest, AnyOfSeveralTiedPointsIsRight) {
  TestView shot = head_on({9, 9});
  shot.scene.depth_test = test_named("none");
  const ModelPtr model =
      model_of(cloud_of({shot.point_at(4, 4, 2, 0x303030), shot.point_at(4, 4, 2, 0x101010)}));
  renderer().draw(shot.scene, model, shot.size, {.check = true});
  EXPECT_EQ(renderer().frame().tally.wrong(), 0U);
  if (on_cpu()) {
    EXPECT_EQ(colour_of(renderer().cell_at(4, 4)), 0x303030U);
  }
}

TEST_P(RaceTest, ACloudOfOneColourIsWrongWhereItsDepthIs) {
  PointCloud cloud = unpacked(*small_knot()->cloud);
  for (Point& point : cloud.points) point.colour = kNear;
  const ModelPtr model = model_of(cloud);
  renderer().draw(racing_scene(kAtomicTest), model, kSize);
  const DepthImage exact = renderer().depth();
  renderer().draw(racing_scene(test_named("none")), model, kSize, {.check = true});
  EXPECT_GT(renderer().frame().tally.lost_updates, 0U);
  EXPECT_EQ(renderer().frame().tally.wrong(), count_differing(renderer().depth(), exact));
  EXPECT_EQ(inspect(renderer(), {}).fault, Fault::kLostUpdate);
}

TEST_P(RaceTest, AtomicDepthAlwaysEndsOnTheRightDepth) {
  renderer().draw(racing_scene(kAtomicTest), small_knot(), kSize);
  const DepthImage exact = renderer().depth();
  renderer().draw(racing_scene(test_named("atomic-depth")), small_knot(), kSize, {.check = true});
  EXPECT_TRUE(same(renderer().depth(), exact));
  EXPECT_EQ(renderer().frame().tally.lost_updates, 0U);
}

TEST(SimulatedRace, cpu_repeats_by_seed_and_varies_by_run) {
  Renderer first(make_cpu_backend()), second(make_cpu_backend());
  for (const DepthTest test :
       {test_named("none"), kNaiveTest, test_named("volatile"), test_named("atomic-depth")}) {
    Scene scene = racing_scene(test);
    const Image image = first.render(scene, small_knot(), kSize, {.check = true});
    EXPECT_GT(first.frame().tally.wrong(), 0U) << name_of(test);
    EXPECT_FALSE(same(second.render(scene, small_knot(), kSize, {.run = 1}), image));
    EXPECT_TRUE(same(second.render(scene, small_knot(), kSize), image));
    ++scene.lab.seed;
    EXPECT_FALSE(same(second.render(scene, small_knot(), kSize), image));
  }
}

TEST(SimulatedRace, cpu_blocks_of_one_thin_the_faults_without_curing_them) {
  Renderer renderer(make_cpu_backend());
  Scene scene = racing_scene(kNaiveTest);
  renderer.draw(scene, small_knot(), kSize, {.check = true});
  const uint32_t in_warps = renderer.frame().tally.wrong();
  scene.lab.block_size = 1;
  renderer.draw(scene, small_knot(), kSize, {.check = true});
  EXPECT_LT(renderer.frame().tally.wrong(), in_warps);
  EXPECT_GT(renderer.frame().tally.wrong(), 0U);
}

TEST(PointOrders, EachIsTheSamePointsInItsOwnOrder) {
  Renderer renderer(make_cpu_backend());
  PointFeed& feed = renderer.rasteriser().feed();
  const auto ordered = [&](PointOrder order, int seed = 1) {
    const auto draw_from = [&](double y) {
      Scene scene = look_at({0, y, 0}, {0, 0, 0}, {0, 0, 1}, 60, kSize).scene;
      scene.depth_test = test_named("none");
      scene.lab.order = order;
      scene.lab.seed = seed;
      renderer.draw(scene, small_knot(), kSize);
      return feed.version();
    };
    EXPECT_EQ(draw_from(-9), draw_from(-5)) << "moving along the line of sight keeps the order";
    std::vector<float> depths;
    for (const Point& point : feed.points(feed.runs()[0])) depths.push_back(point.y);
    return depths;
  };
  std::vector<float> in_file;
  for (const PointCloud whole = unpacked(*small_knot()->cloud); const Point& point : whole.points)
    in_file.push_back(point.y);
  EXPECT_EQ(ordered(PointOrder::kFile), in_file);
  std::vector<float> sorted = in_file;
  std::sort(sorted.begin(), sorted.end());
  EXPECT_EQ(ordered(PointOrder::kNearFirst), sorted);
  EXPECT_EQ(ordered(PointOrder::kFarFirst), std::vector(sorted.rbegin(), sorted.rend()));
  EXPECT_NE(ordered(PointOrder::kShuffled, 1), ordered(PointOrder::kShuffled, 2));
  for (const PointOrder order : {PointOrder::kShuffled, PointOrder::kSpatial}) {
    std::vector<float> depths = ordered(order);
    EXPECT_NE(depths, in_file);
    std::sort(depths.begin(), depths.end());
    EXPECT_EQ(depths, sorted);
  }
}

/// A row of pixels that each get a near and a far point, and frames of it with faults put in by hand.
class KnownFaultsTest : public BackendTest {
 protected:
  static constexpr Size kRow{13, 1};
  static constexpr int kCovered = 12;

  struct Measured {
    Tally tally;
    Image image;
  };

  void SetUp() override {
    BackendTest::SetUp();
    if (IsSkipped()) return;
    const TestView shot = head_on(kRow);
    std::vector<Point> points;
    for (int x = 0; x < kCovered; ++x)
      points.insert(points.end(), {shot.point_at(x, 0, 5, kFar), shot.point_at(x, 0, 2, kNear)});
    points.push_back(shot.point_at(0, 0, 9, kTorn));  // on another pixel it is still torn
    renderer().draw(shot.scene, model_of(cloud_of(points)), kRow);
    exact_ = renderer().cells();
    meter_ = std::make_unique<RaceMeter>(renderer().backend(), renderer().rasteriser());
  }

  Measured measure(const Raster<Cell>& drawn, LabView view, bool fresh = true) {
    Backend& backend = renderer().backend();
    Buffer<Cell> cell_buffer(backend);
    Buffer<Rgb> map(backend);
    Buffer<Rgba> pixels(backend);
    const Cell* cells = cell_buffer.mirror(drawn.pixels);
    const Measures wanted{.faults = view == LabView::kFaults, .flicker = view == LabView::kFlicker};
    Measured result{meter_->measure(renderer().frame().request, cells, wanted, fresh), Image(kRow.width, 1)};
    meter_->paint(view, cells, result.tally, map.mirror({colour_map(kCountMap), kColourMapSize}),
                  pixels.filled(kRow.width, 0));
    backend.download(result.image.pixels.data(), pixels.data(), kRow.width * sizeof(Rgba));
    return result;
  }

  Raster<Cell> exact_;
  std::unique_ptr<RaceMeter> meter_;
};
ON_BOTH_BACKENDS(KnownFaultsTest);

TEST_P(KnownFaultsTest, AreCountedAndPaintedByKind) {
  const uint32_t near = bits_of(2), far = bits_of(5);
  const std::vector<std::pair<Cell, Fault>> planted{
      {make_cell(near, kNear), Fault::kNone},
      {make_cell(far, kFar), Fault::kLostUpdate},
      {make_cell(near, kFar), Fault::kMismatch},
      {make_cell(near, kTorn), Fault::kTorn},
      {make_cell(far, kTorn), Fault::kTorn},
      {make_cell(near, kFar), Fault::kMismatch},
      {make_cell(near, 0xFFFFFF), Fault::kTorn},
      {make_cell(far, kNear), Fault::kLostUpdate}};  // the depth counts too
  Raster<Cell> drawn = exact_;
  Image expected(kRow.width, 1, dimmed(kNear));
  expected.pixels[kCovered] = 0;
  for (size_t x = 0; x < planted.size(); ++x) {
    drawn.pixels[x] = planted[x].first;
    if (planted[x].second != Fault::kNone) expected.pixels[x] = opaque(colour_of(planted[x].second));
  }
  const auto [tally, image] = measure(drawn, LabView::kFaults);
  EXPECT_EQ(tally.covered, kCovered);
  EXPECT_EQ(tally.lost_updates, 2U);
  EXPECT_EQ(tally.mismatches, 2U);
  EXPECT_EQ(tally.torn, 3U);
  EXPECT_TRUE(same(image, expected));
  EXPECT_EQ(measure(exact_, LabView::kFaults).tally.wrong(), 0U);
}

TEST_P(KnownFaultsTest, FlickerCountsChangesUntilTheViewIsLeft) {
  Raster<Cell> drawn = exact_;
  EXPECT_EQ(measure(drawn, LabView::kFlicker).tally.flickering, 0U);
  drawn.pixels[7] = make_cell(bits_of(5), kFar);
  for (int frame = 0; frame < 4; ++frame) {
    drawn.pixels[3] = make_cell(bits_of(2), frame % 2 == 0 ? kFar : kNear);
    EXPECT_EQ(measure(drawn, LabView::kFlicker).tally.flickering, 2U);
  }
  const Image image = measure(drawn, LabView::kFlicker, false).image;
  EXPECT_EQ(meter_->flicker_frames(), 5U) << "a frozen frame is not counted again";
  EXPECT_EQ(image.pixels[3], opaque(colour_map(kCountMap)[kColourMapSize - 1])) << "changed every time";
  EXPECT_EQ(image.pixels[7], opaque(colour_map(kCountMap)[0])) << "changed once";
  EXPECT_EQ(image.pixels[5], dimmed(kNear));
  measure(drawn, LabView::kFaults);
  EXPECT_EQ(meter_->flicker_frames(), 0U);
  EXPECT_EQ(measure(exact_, LabView::kFlicker).tally.flickering, 0U);
}

TEST_P(RaceTest, FlickerFindsThePixelsThatChangedBetweenFrames) {
  for (const DepthTest test : {kNaiveTest, kAtomicTest}) {
    Scene scene = racing_scene(test, LabView::kFlicker);
    std::set<size_t> changed;
    Raster<Cell> last;
    for (uint64_t run = 0; run < 5; ++run) {
      renderer().draw(scene, small_knot(), kSize, {.run = run});
      const Raster<Cell> cells = renderer().cells();
      for (size_t i = 0; i < last.pixels.size(); ++i) {
        if (cells.pixels[i] != last.pixels[i]) changed.insert(i);
      }
      last = cells;
      EXPECT_EQ(renderer().frame().tally.flickering, changed.size());
      EXPECT_EQ(renderer().frame().flicker_frames, run + 1);
    }
    if (on_cpu() || !is_racy(test)) {
      EXPECT_EQ(changed.empty(), !is_racy(test));
    }
    scene.camera.preset = Preset::kTop;
    renderer().draw(scene, small_knot(), kSize);
    EXPECT_EQ(renderer().frame().tally.flickering, 0U) << "a moved camera starts afresh";
  }
}

TEST_P(RaceTest, HeatShowsPointsPerPixelOnALogarithmicScale) {
  TestView shot = head_on({9, 2});
  shot.scene.lab.view = LabView::kHeat;
  std::vector<Point> points;
  Image expected(9, 2, opaque(kBackground));
  for (int x = 0; x <= 5; ++x) {
    for (int i = 0; i < 1 << x; ++i) points.push_back(shot.point_at(x, 1, 2 + i, kNear));
    expected.at(x, 1) = opaque(colour_map(kCountMap)[x * (kColourMapSize - 1) / 5]);
  }
  EXPECT_TRUE(same(renderer().render(shot.scene, model_of(cloud_of(points)), shot.size), expected));
  EXPECT_EQ(renderer().frame().tally.largest_crowd, 32U);
}

TEST_P(RaceTest, AFrozenFrameCanBeWipedAgainstTheExactOne) {
  const Image exact = renderer().render(racing_scene(kAtomicTest), small_knot(), kSize);
  const Image racy = renderer().render(racing_scene(test_named("none")), small_knot(), kSize);
  ASSERT_FALSE(same(racy, exact));
  Scene scene = racing_scene(test_named("none"), LabView::kWipe);
  uint64_t run = 0;
  for (const int split : {0, 1, 77, kSize.width}) {
    scene.lab.wipe = 1.0 * split / kSize.width;
    Image expected = exact;
    for (int y = 0; y < kSize.height; ++y) std::copy_n(&racy.at(0, y), split, &expected.at(0, y));
    EXPECT_TRUE(same(renderer().render(scene, small_knot(), kSize, {.frozen = true, .run = ++run}), expected))
        << split;
  }
}

TEST_P(RaceTest, InspectionListsEveryPointWithItsThread) {
  TestView shot = oblique({13, 7});
  shot.scene.depth_test = test_named("cas");
  shot.scene.look.point_size = Auto<1>::of({3});
  shot.scene.lab.block_size = 77;
  const ModelPtr model = model_of(scatter(shot, 2000, {2, 9}));
  const Hits hits = expected_hits(shot, unpacked(*model->cloud));
  // Fragments are numbered by their point, and within its splat row by row.
  std::vector<std::pair<size_t, size_t>> fragments;
  for (size_t pixel = 0; pixel < hits.pixels.size(); ++pixel) {
    for (const Hit& hit : hits.pixels[pixel]) fragments.emplace_back(hit.point, pixel);
  }
  std::ranges::sort(fragments);
  renderer().draw(shot.scene, model, shot.size);
  for (const auto& [x, y] : {std::pair{0, 0}, {12, 6}, {5, 3}}) {
    const Inspection found = inspect(renderer(), pixel_at(x, y));
    ASSERT_EQ(found.landings.size(), hits.at(x, y).size());
    for (size_t i = 0; i < found.landings.size(); ++i) {
      const Landing& landing = found.landings[i];
      const Hit& hit = hits.at(x, y)[i];
      EXPECT_EQ(fragments.at(landing.thread), (std::pair<size_t, size_t>(hit.point, y * hits.width + x)));
      EXPECT_EQ(colour_of(landing.cell), hit.colour);
      EXPECT_NEAR(float_of(depth_of(landing.cell)), hit.depth, 1e-5);
      EXPECT_EQ(landing.block * 77 + landing.warp * 32 + landing.lane, landing.thread);
      EXPECT_TRUE(landing.lane < 32 && landing.warp * 32 + landing.lane < 77);
    }
    EXPECT_EQ(found.winner, 0U);
    EXPECT_EQ(found.fault, Fault::kNone);
  }
  for (const auto& [x, y] : {std::pair{13, 0}, {0, 7}, {-1, 0}, {0, -1}}) {
    EXPECT_TRUE(inspect(renderer(), pixel_at(x, y)).landings.empty())
        << x << ", " << y << " is outside the image";
  }
}

TEST_P(RaceTest, InspectionAgreesWithTheOverlayAndTheTally) {
  const Size size{40, 24};
  const ModelPtr model = demo_model(Demo::kKnot, 8000);
  const Image overlay = renderer().render(racing_scene(test_named("none"), LabView::kFaults), model, size);
  std::array<uint32_t, kFaultNames.size()> counts{};
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const Inspection found = inspect(renderer(), pixel_at(x, y));
      if (found.landings.empty()) continue;
      ++counts[static_cast<size_t>(found.fault)];
      ASSERT_EQ(overlay.at(x, y), found.fault == Fault::kNone ? dimmed(colour_of(found.drawn))
                                                              : opaque(colour_of(found.fault)));
      ASSERT_EQ(found.winner.has_value(), found.fault != Fault::kTorn);
    }
  }
  const Tally& tally = renderer().frame().tally;
  EXPECT_EQ(counts,
            (std::array{tally.covered - tally.wrong(), tally.lost_updates, tally.mismatches, tally.torn}));
  EXPECT_NE(inspect(renderer(), {}).fault, Fault::kNone) << "left to itself it takes a wrong pixel";
}

TEST_P(RaceTest, TheTableRunsEveryMethod) {
  Scene scene = racing_scene(kNaiveTest, LabView::kHeat);
  scene.look.quality = Quality::kHigh;
  const MethodTable table = compare_methods(renderer(), scene, small_knot(), kSize);
  EXPECT_EQ(table.device, renderer().backend().abilities().device);
  ASSERT_EQ(table.rows.size(), kBuiltInTests);
  for (size_t i = 0; i < table.rows.size(); ++i) {
    const MethodResult& row = table.rows[i];
    SCOPED_TRACE(kDepthTestNames[i]);
    EXPECT_EQ(row.test, static_cast<DepthTest>(i));
    EXPECT_EQ(row.simulated, on_cpu() && is_racy(row.test));
    EXPECT_EQ(row.tally.covered, count_covered(renderer().cells()));
    if (on_cpu() || !is_racy(row.test) || row.test == kNaiveTest || row.test == test_named("none")) {
      EXPECT_EQ(row.tally.wrong() > 0, is_racy(row.test));
    }
  }
}

TEST(MethodTable, WritesCsv) {
  const MethodTable table{
      "CPU, 2 threads",
      {{kNaiveTest, true, {900, 30, 20, 1}, 1.25}, {test_named("two-pass"), false, {900}, 0.01234}}};
  EXPECT_EQ(
      table.to_csv(),
      "depth_test,simulated,covered_pixels,wrong_pixels,lost_updates,mismatches,torn_colours,ms,device\n"
      "naive,true,900,51,30,20,1,1.2500,\"CPU, 2 threads\"\n"
      "two-pass,false,900,0,0,0,0,0.0123,\"CPU, 2 threads\"\n");
}

}  // namespace
}  // namespace pixelrace
