// Hiding points draws what a cloud of the others draws.
#include "render/camera/queries.hpp"
#include "render/cloud/demos.hpp"
#include "tests/render/random_scenes.hpp"
#include "tests/render/unpacked.hpp"

namespace pixelrace {
namespace {

/// A scene's way of hiding points, and the same in words of the test's own.
struct Hiding {
  std::vector<const char*> filters;
  std::function<bool(const PointCloud&, size_t)> shows;
  Clip clip;
  Profile profile;

  Scene on(Scene scene) const {
    for (const char* text : filters) scene.filtering.filters.push_back(Filter::parse(text));
    scene.filtering.shows_withheld = true;
    scene.clip = clip;
    scene.profile = profile;
    return scene;
  }
};

double field_at(const PointCloud& cloud, const char* name, size_t i) {
  return (*cloud.find_attribute(name))[i];
}

PointCloud with_survey_fields(PointCloud cloud) {
  Random random(7);
  BigArray<float> heat(cloud.size());
  BigArray<uint8_t> classes(cloud.size()), number(cloud.size()), returns(cloud.size()),
      withheld(cloud.size());
  BigArray<double> time(cloud.size());
  for (size_t i = 0; i < cloud.size(); ++i) {
    heat[i] = random.below(50) == 0 ? NAN : static_cast<float>(random.below(10)) / 10;
    classes[i] = i % 997 == 0 ? 9 : random.below(7);
    withheld[i] = random.below(9) == 0 ? 1 : 0;
    returns[i] = 1 + random.below(4);
    number[i] = 1 + random.below(returns[i]);
    time[i] = 3e8 + static_cast<double>(i) / 64;
  }
  cloud.attributes = {{"heat", std::move(heat)},
                      {"classification", std::move(classes)},
                      {"return_number", std::move(number)},
                      {"number_of_returns", std::move(returns)},
                      {"gps_time", std::move(time)},
                      {"withheld", std::move(withheld)}};
  update_bounds(cloud);
  return cloud;
}

/// For a cloud within 1 of its origin at 0,0,0.
std::vector<Hiding> hidings() {
  using Points = const PointCloud&;
  const auto class_of = [](Points c, size_t i) { return field_at(c, "classification", i); };
  return {
      {{"class=ground"}, [=](Points c, size_t i) { return class_of(c, i) == 2; }},
      {{"class=9"}, [=](Points c, size_t i) { return class_of(c, i) == 9; }},
      {{"Classification != 3..5, 0"},
       [=](Points c, size_t i) { return class_of(c, i) > 5 || class_of(c, i) == 1 || class_of(c, i) == 2; }},
      {{"heat=0.1..0.3"},
       [](Points c, size_t i) { return field_at(c, "heat", i) > 0.05 && field_at(c, "heat", i) < 0.35; }},
      {{"return=first"}, [](Points c, size_t i) { return field_at(c, "return_number", i) == 1; }},
      {{"return=last", "gps_time=..300000100"},
       [](Points c, size_t i) {
         return field_at(c, "return_number", i) == field_at(c, "number_of_returns", i) && i <= 6400;
       }},
      {{"green=128.."}, [](Points c, size_t i) { return green(c.points[i].colour) >= 128; }},
      {{"z=-0.5..-0.25,0.25..", "x!=0..0.5"},
       [](Points c, size_t i) {
         const glm::dvec3 p = c.position(i);
         return ((p.z >= -0.5 && p.z <= -0.25) || p.z >= 0.25) && (p.x < 0 || p.x > 0.5);
       }},
      // A quarter turn clockwise takes the box's long side from east to south.
      {{"class=1..4"},
       [=](Points c, size_t i) {
         const glm::dvec3 p = c.position(i);
         return std::fabs(p.x - p.y) <= 0.75 * std::numbers::sqrt2 &&
                std::fabs(p.x + p.y) <= 0.25 * std::numbers::sqrt2 && p.z >= -0.5 && class_of(c, i) >= 1 &&
                class_of(c, i) <= 4;
       },
       {to_setting({-0.75, -0.25, -0.5}), to_setting({0.75, 0.25, 9}), 45}},
      {{},
       [](Points c, size_t i) {
         const glm::dvec3 p = c.position(i);
         return std::fabs(0.6 * p.y - 0.8 * p.x) <= 0.1 && 0.6 * p.x + 0.8 * p.y >= 0 &&
                0.6 * p.x + 0.8 * p.y <= 1;
       },
       {},
       {Auto<4>::of({0, 0, 0.6, 0.8}), Auto<1>::of({0.2})}}};
}

PointCloud survey_cube(size_t count) {
  Random random(count);
  std::vector<Point> points(count);
  const auto coordinate = [&] { return static_cast<float>(random.between(-1, 1)); };
  for (Point& point : points) point = {coordinate(), coordinate(), coordinate(), random.below(1 << 24)};
  PointCloud cloud = with_survey_fields(cloud_of(points));
  cloud.up = {0, 0, 1};
  return cloud;
}

std::vector<size_t> rows_shown(const PointCloud& cloud, const Hiding& hiding) {
  std::vector<size_t> rows;
  for (size_t i = 0; i < cloud.size(); ++i) {
    if (hiding.shows(cloud, i)) rows.push_back(i);
  }
  return rows;
}

class FilterTest : public BackendTest {
 protected:
  static ModelPtr in_tiles(const PointCloud& cloud, size_t tiles) {
    Progress progress;
    return prepare(build_cloud(pieces_of(cloud, cloud.size() / tiles + 1), !on_cpu(), progress), {},
                   progress);
  }

  void expect_the_rest(const PointCloud& cloud, size_t tiles, const std::vector<Size>& sizes) {
    ModelPtr model = in_tiles(cloud, tiles);
    Renderer cpu(make_cpu_backend());
    int number = 0;
    for (const Hiding& hiding : hidings()) {
      SCOPED_TRACE(number++);
      const std::vector<size_t> rows = rows_shown(cloud, hiding);
      ASSERT_FALSE(rows.empty());
      PointCloud kept = selected(cloud, rows);
      kept.attributes.clear();
      const ModelPtr rest = model_of(std::move(kept));
      model = model_for(hiding.on({}), model);
      ASSERT_EQ(model->shown.count, rows.size());
      for (const Size size : sizes) {
        Scene scene = look_at({2, -3, 1.5}, {0, 0, 0}, {0, 0, 1}, 40, size).scene;
        if (hiding.profile.cuts()) scene.camera.lens = Lens::kOrthographic;
        for (const Quality quality : {Quality::kExact, Quality::kHigh}) {
          scene.look.quality = quality;
          ASSERT_TRUE(same(renderer().render(hiding.on(scene), model, size), cpu.render(scene, rest, size)));
        }
        scene.look.quality = Quality::kExact;
        scene.depth_test = test_named("atomic-plain");
        scene.lab.order = PointOrder::kNearFirst;
        if (cloud.size() < 10'000) {
          ASSERT_TRUE(same(renderer().render(hiding.on(scene), model, size), cpu.render(scene, rest, size)));
        }
      }
    }
  }
};
ON_BOTH_BACKENDS(FilterTest);

TEST_P(FilterTest, DrawsWhatACloudOfTheShownPointsDraws) {
  expect_the_rest(survey_cube(7001), 1, {{48, 32}});
  expect_the_rest(survey_cube(90'000), 7, {{12, 9}, {160, 90}});
}

TEST_P(FilterTest, DrawsTheSameThroughEachOfTheTunedKernels) {
  if (on_cpu()) GTEST_SKIP() << "the CPU has one kernel for every size";
  expect_the_rest(survey_cube(3'000'000), 1, {{64, 48}});
  expect_the_rest(survey_cube(9'000'000), 5, {{40, 30}, {640, 360}});
}

TEST(Filters, ChooseTheSamePointsForAFile) {
  const PointCloud cloud = survey_cube(20'000);
  const ModelPtr whole = model_of(cloud);
  for (const Hiding& hiding : hidings()) {
    std::vector<uint8_t> keeps(cloud.size(), 1);
    apply(model_for(hiding.on({}), whole)->rules, cloud, keeps);
    for (size_t i = 0; i < keeps.size(); ++i) ASSERT_EQ(keeps[i] != 0, hiding.shows(cloud, i)) << i;
  }
}

TEST(Filters, AreFollowedByPicksAndByFraming) {
  const PointCloud cloud = survey_cube(60'000);
  const ModelPtr whole = model_of(cloud);
  const Size size{24, 16};
  for (const Hiding& hiding : hidings()) {
    const Scene scene = hiding.on(plain_scene());
    const ModelPtr model = model_for(scene, whole);
    const CameraView camera_view =
        make_camera_view(resolve_camera(scene.camera, *model, size), scene.look, *model, size);
    const std::optional<PointId> point = pick(*model, camera_view, 12, 8, 12);
    ASSERT_TRUE(point.has_value());
    EXPECT_TRUE(hiding.shows(cloud, model->cloud->rank(point.value_or(PointId()))));
    const PointCloud rest = selected(cloud, rows_shown(cloud, hiding));
    EXPECT_LT(glm::distance(model->framed.low, rest.min) + glm::distance(model->framed.high, rest.max), 0.1);
  }
}

TEST(Filters, LetAutomaticPointsGrowToCloseTheGaps) {
  const ModelPtr whole = model_of(survey_cube(60'000));
  const auto growth = [&](const char* filter) {
    return model_for({.filtering = {{Filter::parse(filter)}, {}, true}}, whole)->filtered_spacing /
           whole->survey.spacing;
  };
  EXPECT_NEAR(growth("class=2"), std::cbrt(7), 0.3);
  EXPECT_NEAR(growth("z=0.."), 1, 0.1);
  EXPECT_DOUBLE_EQ(growth("class=9"), 3);
}

TEST(Filters, HideWithheldPointsUntilTheyAreAskedFor) {
  const PointCloud cloud = survey_cube(5000);
  const auto withheld = static_cast<uint64_t>(
      std::ranges::count(std::get<BigArray<uint8_t>>(cloud.attributes.back().values), 1));
  EXPECT_EQ(model_of(cloud)->shown.count, cloud.size() - withheld);
  EXPECT_EQ(model_of(cloud, {.filtering = {.shows_withheld = true}})->shown.count, cloud.size());
  EXPECT_EQ(model_of(cloud, {.filtering = {{Filter::parse("withheld=1")}}})->shown.count, withheld);
}

TEST(Filters, KeepAGridsPointsOnTheirLimits) {
  std::vector<Point> points;
  for (int step = -500; step <= 500; ++step) points.push_back({0, 0, static_cast<float>(step), 0});
  PointCloud cloud = cloud_of(points);
  cloud.origin = {0, 0, 431.17};
  cloud.scale = glm::dvec3(0.01);
  EXPECT_EQ(model_of(cloud, {.filtering = {{Filter::parse("z=430.01..431.3")}}})->shown.count, 130U);
  EXPECT_EQ(model_of(cloud, {.filtering = {{Filter::parse("z=428.03")}}})->shown.count, 1U);
}

TEST(Filters, SetTheColourRangeWhichACutLeavesAlone) {
  const ModelPtr whole = model_of(survey_cube(20'000), {.colouring = {"height"}});
  const Paint low =
      model_for({.colouring = {"height"}, .filtering = {{Filter::parse("z=..0")}}}, whole)->paint;
  EXPECT_NEAR(low.high, 0, 0.05);
  EXPECT_EQ(model_for({.colouring = {"height"}, .clip = {.max = to_setting({1, 1, 0})}}, whole)->paint.high,
            whole->paint.high);
}

TEST(Filters, CountEachClassAndGiveEachReturnAndStripAColour) {
  PointCloud cloud = survey_cube(9000);
  BigArray<uint16_t> strips(cloud.size());
  for (size_t i = 0; i < strips.size(); ++i) strips[i] = i < 10 ? 5000 : 101 + i % 2;
  cloud.attributes.push_back({"point_source_id", std::move(strips)});
  const auto counts = [&](const char* field) {
    const Paint paint = model_of(cloud, {.colouring = {field}})->paint;
    std::map<int, uint64_t> found;
    for (const Category& one : paint.categories) {
      for (const auto& [other, count] : found)
        EXPECT_GT(levels_apart(look_up_class(paint.map, one.code), look_up_class(paint.map, other)), 30);
      found[one.code] = one.count;
    }
    return found;
  };
  EXPECT_EQ(counts("point_source_id"), (std::map<int, uint64_t>{{101, 4495}, {102, 4495}, {5000, 10}}));
  EXPECT_EQ(counts("return_number").size(), 4U);
  EXPECT_EQ(counts("class").at(9), 10U);
}

}  // namespace
}  // namespace pixelrace
