// A picture depends on the points and the view alone: not on tiles, on their order, or on free memory.
#include "render/cloud/demos.hpp"
#include "tests/render/forwarding_backend.hpp"
#include "tests/render/random_scenes.hpp"

namespace pixelrace {
namespace {

/// It has memory of its own, even around the CPU, and only so much of it.
class SmallBackend final : public ForwardingBackend {
 public:
  SmallBackend(std::unique_ptr<Backend> inner, Abilities abilities, size_t bytes)
      : ForwardingBackend(std::move(inner), std::move(abilities)), free_(bytes) {}

  size_t free_memory() override { return free_; }
  void* allocate(size_t bytes) override {
    if (bytes > free_) throw DeviceMemoryError("the small back end is full");
    free_ -= bytes;
    return ForwardingBackend::allocate(bytes);
  }
  void release(void* memory, size_t bytes) noexcept override {
    free_ += memory != nullptr ? bytes : 0;
    ForwardingBackend::release(memory, bytes);
  }

 private:
  size_t free_;
};

class TilesTest : public BackendTest {
 protected:
  static std::unique_ptr<Backend> with_memory(size_t bytes) {
    std::unique_ptr<Backend> inner = new_backend();
    Abilities abilities = inner->abilities();
    if (on_cpu()) abilities.memory = 99;
    return std::make_unique<SmallBackend>(std::move(inner), abilities, bytes);
  }

  static CloudPtr tiled(PieceSource source) {
    Progress progress;
    return build_cloud(std::move(source), !on_cpu(), progress);
  }

  static ModelPtr painted(const CloudPtr& cloud, const Scene& scene = {}, const Model* earlier = nullptr) {
    Progress progress;
    return prepare(cloud, ModelRequest(scene), progress, earlier);
  }

  static CloudPtr of_files(const std::vector<PointCloud>& files) {
    std::vector<LayerPtr> layers;
    for (PointCloud file : files) {
      update_bounds(file);
      layers.push_back(tiled(pieces_of(std::move(file), 20'000))->layers[0]);
    }
    return std::make_shared<Cloud>(layers, std::make_shared<Store>());
  }

  Renderer cpu_{make_cpu_backend()};
};
ON_BOTH_BACKENDS(TilesTest);

CloudPtr rearranged(const Cloud& cloud, Random& random) {
  auto layer = std::make_shared<Layer>(*cloud.layers[0]);
  layer->is_lone = false;  // which would measure its spacing in another way
  for (size_t i = 1; i < layer->tiles.size(); ++i)
    std::swap(layer->tiles[i], layer->tiles[random.below(i + 1)]);
  return std::make_shared<Cloud>(std::vector<LayerPtr>{layer}, cloud.scratch);
}

PointCloud with_fields(PointCloud cloud, Random& random) {
  BigArray<float> heat(cloud.size());
  BigArray<uint8_t> classes(cloud.size());
  for (size_t i = 0; i < cloud.size(); ++i) {
    heat[i] = random.below(50) == 0 ? NAN : static_cast<float>(random.unit());
    classes[i] = random.below(20);
  }
  cloud.attributes = {{"heat", std::move(heat)}, {"classification", std::move(classes)}};
  return cloud;
}

TEST_P(TilesTest, AnyTilingOrderAndBudgetDrawsWhatThePlainKernelDrawsOfOneTile) {
  constexpr std::array kColourings{"rgb", "height", "heat", "classification"};
  int frames = 0, streamed = 0, with_points = 0, regrouped = 0;
  for (int seed = 0; seed < kClouds; ++seed) {
    Random random(2000 + seed);
    const PointCloud points = with_fields(random_cloud(seed), random);
    ModelPtr whole = painted(rearranged(*model_of(points)->cloud, random));
    const CloudPtr cut = tiled(pieces_of(points, points.size() / (3 + random.below(20)) + 1));
    ModelPtr model = painted(rearranged(*cut, random));
    regrouped += cut->layers[0]->is_regrouped ? 1 : 0;
    size_t largest = 0;
    for (const Cloud::Member& member : cut->tiles) largest = std::max(largest, member.tile->block.size);
    Renderer small(with_memory(950'000 + 2 * largest + random.below(20 * points.size())));
    for (int view = 0; view < 2 * kStances; ++view, ++frames) {
      SCOPED_TRACE(testing::Message() << "cloud " << seed << ", view " << view);
      TestView shot = random_shot(static_cast<Stance>(view % kStances), points, random);
      shot.size = {std::min(shot.size.width, 64), std::min(shot.size.height, 48)};
      Scene& scene = shot.scene;
      vary_look(scene, points, random);
      scene.colouring.by = kColourings[random.below(kColourings.size())];
      if (random.below(3) == 0) scene.filtering.filters = {Filter::parse("class!=0..11")};
      vary_shading(scene, frames);
      whole = painted(whole->cloud, scene, whole.get());
      model = painted(model->cloud, scene, model.get());

      const Image found = small.render(scene, model, shot.size);
      streamed += small.rasteriser().residency().absent().empty() ? 0 : 1;
      ASSERT_TRUE(same(renderer().render(scene, model, shot.size), found));
      if (scene.look.quality != Quality::kHigh) scene.depth_test = test_named("atomic-plain");
      ASSERT_TRUE(same(found, cpu_.render(scene, whole, shot.size)));
      ASSERT_TRUE(same(small.cells(), cpu_.cells()));
      with_points += count_covered(cpu_.cells()) > 0 ? 1 : 0;
    }
  }
  EXPECT_GT(with_points, frames * 2 / 3);
  EXPECT_GT(streamed, frames / 20);
  EXPECT_GT(regrouped, kClouds / 2);
}

TEST_P(TilesTest, ACloudThatDoesNotFitIsThinnedOnlyWhileThatIsAllowedAndSaysSo) {
  const size_t count = on_cpu() ? 600'000 : 24'000'000;
  const ModelPtr model = painted(tiled(generate(Demo::kTerrain, count, count / 24)));
  const Size size{96, 54};
  const Image exact = renderer().render(plain_scene(), model, size);
  Renderer small(with_memory(3 * count));
  EXPECT_FALSE(same(small.render(plain_scene(), model, size, {.may_thin = true}), exact));
  EXPECT_TRUE(small.frame().is_thinned);
  EXPECT_GT(count_covered(small.cells()), count_covered(renderer().cells()) * 9 / 10);
  EXPECT_TRUE(same(small.render(plain_scene(), model, size), exact));
  EXPECT_FALSE(small.frame().is_thinned);
}

TEST_P(TilesTest, TheRaceLabWorksOnACloudThatDoesNotFit) {
  const size_t count = renderer().backend().abilities().live_points + 1'000'000;
  const ModelPtr model = painted(tiled(generate(Demo::kTerrain, count, 100'000)));
  const Size size{96, 54};
  Scene scene = plain_scene();
  const Image exact = renderer().render(scene, model, size);
  Renderer small(with_memory(6 * count));
  EXPECT_TRUE(same(small.render(scene, model, size, {.check = true}), exact));
  EXPECT_EQ(small.frame().tally.wrong(), 0U);
  EXPECT_FALSE(small.rasteriser().residency().absent().empty());
}

/// A rough 10 m square in double precision, with a point every 5 cm or so.
PointCloud site_at(const glm::dvec3& corner, const glm::dvec3& origin) {
  Random random(7);
  PointCloud site = cloud_of(std::vector<Point>(40'000));
  site.origin = origin;
  site.remainders = BigArray<Float3>(site.size());
  for (size_t i = 0; i < site.size(); ++i) {
    site.points[i].colour = random.below(1 << 24);
    set_local(site, i,
              corner - origin + glm::dvec3(10 * random.unit(), 10 * random.unit(), 0.2 * random.unit()));
  }
  return site;
}

PointCloud joined(PointCloud first, const PointCloud& second) {
  for (size_t i = 0; i < second.size(); ++i) {
    first.points.push_back(second.points[i]);
    first.remainders.push_back(second.remainders[i]);
  }
  return first;
}

TEST_P(TilesTest, ASiteIsAsSharpBesideOneFarAwayAsAlone) {
  const glm::dvec3 here(512'345.678, 5'412'345.678, 312.5), there = here + glm::dvec3(200'000, -70'000, 900);
  const Size size{320, 240};
  const ModelPtr two_files = painted(of_files({site_at(there, there), site_at(here, here)}));
  const ModelPtr one_file = model_of(joined(site_at(there, there), site_at(here, there)));
  for (const glm::dvec3& corner : {here, there}) {
    const PointCloud site = site_at(corner, corner);
    for (const double distance : {1.0, 8.0}) {
      const glm::dvec3 target = corner + glm::dvec3(5, 5, 0);
      const TestView shot =
          look_at(target + distance * glm::dvec3(0.3, -0.5, 1), target, {0, 0, 1}, 60, size);
      const Image alone = renderer().render(shot.scene, painted(of_files({site})), size);
      EXPECT_TRUE(same(renderer().render(shot.scene, two_files, size), alone));
      const Image expected = expected_image(shot, site);
      for (const Image& image : {alone, renderer().render(shot.scene, one_file, size)}) {
        size_t wrong = 0;
        for (size_t i = 0; i < image.pixels.size(); ++i)
          wrong += image.pixels[i] != expected.pixels[i] ? 1 : 0;
        EXPECT_LE(wrong, image.pixels.size() / 1000);
        EXPECT_LE(wrong, count_covered(renderer().cells()) / 100);
      }
    }
  }
}

TEST(TilesOnTheCpu, ColouringWhileDrawingEqualsAColumnOfColours) {
  Renderer renderer(make_cpu_backend());
  for (int seed = 0; seed < kClouds; ++seed) {
    Random random(4000 + seed);
    const PointCloud points = with_fields(random_cloud(seed), random);
    const CloudPtr cloud = model_of(points)->cloud;
    for (const char* field : {"height", "heat", "classification"}) {
      SCOPED_TRACE(testing::Message() << "cloud " << seed << " by " << field);
      TestView shot = random_shot(static_cast<Stance>(random.below(kStances)), points, random);
      shot.scene.colouring.by = field;
      Progress progress;
      const ModelPtr model = prepare(cloud, ModelRequest(shot.scene), progress);
      renderer.draw(shot.scene, model, shot.size);
      const Projection site = renderer.frame().request.camera_view.view_of(cloud->sites.at(0)).projection;
      Raster<Cell> cells(shot.size.width, shot.size.height);
      renderer.backend().draw_clusters({model->tiles, {&site, 1}}, cells.pixels.data(), true);
      ASSERT_TRUE(same(cells, renderer.cells()));
    }
  }
}

TEST_P(TilesTest, NothingAutomaticDependsOnTheOrderOfTheFiles) {
  std::vector<PointCloud> files{random_cloud(0), random_cloud(kShapes), random_cloud(3 * kShapes)};
  Scene scene;
  scene.colouring.by = "height";
  const Image forwards = renderer().render(scene, painted(of_files(files), scene), {160, 90});
  std::ranges::reverse(files);
  EXPECT_TRUE(same(renderer().render(scene, painted(of_files(files), scene), {160, 90}), forwards));
}

TEST_P(TilesTest, AHeapOfPointsInOnePlaceSaysNothingOfTheSpacing) {
  std::vector<Point> points(60'000, Point{-50, -50, 0, 0});
  for (size_t i = 0; i < 10'000; ++i)
    points[6 * i] = {static_cast<float>(i % 100), std::floor(static_cast<float>(i) / 100), 0, 0};
  EXPECT_EQ(painted(tiled(pieces_of(cloud_of(points), 10'000)))->survey.spacing, 1);
}

TEST(TilesOnTheCpu, ASmallCloudKeepsTheSpacingThatStoredScenesWereDrawnWith) {
  EXPECT_DOUBLE_EQ(demo_model(Demo::kForest, 20'000)->survey.spacing, 0.025450383910008575);
}

TEST_P(TilesTest, ManyCopiesOfATileDrawWhatOneDraws) {
  // A GPU chooses its kernels by the number of groups, and splits a batch of very many tiles.
  for (int seed = 0; seed < kClouds; ++seed) {
    Random random(3000 + seed);
    const PointCloud points = random_cloud(seed);
    const ModelPtr model = model_of(points);
    for (int view = 0; view < 2 * kStances; ++view) {
      SCOPED_TRACE(testing::Message() << "cloud " << seed << ", view " << view);
      TestView shot = random_shot(static_cast<Stance>(view % kStances), points, random);
      vary_look(shot.scene, points, random);
      shot.scene.look.point_size = Auto<1>::of({1});
      shot.scene.look.world_size = {};
      renderer().draw(shot.scene, model, shot.size, {.check = true});
      std::vector<Projection> sites;
      for (const Site& site : model->cloud->sites)
        sites.push_back(renderer().frame().request.camera_view.view_of(site).projection);
      const size_t wanted = view < kStances ? 5'000'000 : 2'200'000;
      const size_t copies = on_cpu() ? 3 : wanted / std::max<size_t>(points.size(), 70);
      std::vector<PaintedTile> tiles;
      for (size_t copy = 0; copy < copies; ++copy)
        std::ranges::copy(renderer().rasteriser().residency().resident(), std::back_inserter(tiles));
      Buffer<Cell> cells(renderer().backend());
      renderer().backend().draw_clusters({tiles, sites}, cells.reserve(sites[0].rect.area()), true);
      ASSERT_TRUE(same(renderer().download(cells.data()), renderer().exact_cells()));
    }
  }
}

TEST_P(TilesTest, LargeCloudsOfSeveralSitesEqualThePlainKernel) {
  // Enough groups that a GPU lists and seeds them.
  const size_t count = on_cpu() ? 200'000 : 4'000'000;
  std::vector<LayerPtr> layers;
  for (const Demo demo : {Demo::kTerrain, Demo::kForest, Demo::kKnot})
    layers.push_back(tiled(generate(demo, count, count / 5))->layers[0]);
  const ModelPtr model = painted(std::make_shared<Cloud>(layers, std::make_shared<Store>()));
  for (int view = 0; view < 6; ++view) {
    Scene scene = plain_scene();
    scene.camera = {.preset = static_cast<Preset>(view % kPresetNames.size()),
                    .lens = static_cast<Lens>(view % 2)};
    const Size size = view < 3 ? Size{96, 54} : Size{640, 360};
    renderer().draw(scene, model, size, {.check = true});
    EXPECT_TRUE(same(renderer().cells(), renderer().exact_cells()));
    EXPECT_GT(count_covered(renderer().cells()), 100U);
    scene.look.quality = Quality::kHigh;
    EXPECT_TRUE(same(renderer().render(scene, model, size), cpu_.render(scene, model, size)));
  }
}

}  // namespace
}  // namespace pixelrace
