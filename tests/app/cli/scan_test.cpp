// A surveyor's questions, put to the real program.
#include "app/io/images/png.hpp"
#include "app/io/records/scalar.hpp"
#include "app/scene/measuring.hpp"
#include "app/scene/scene_file.hpp"
#include "app/state/model_source.hpp"
#include "render/camera/camera.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class Scan : public InScratchFolder {
 protected:
  /// A grid of 10 by 10 from (x, 0), in steps of 10. Its odd rows are trees, 50 above the ground.
  static void write_tile(const std::string& name, int x,
                         const std::string& comments = "comment crs_code EPSG:2992\n") {
    std::string text = "ply\nformat ascii 1.0\n" + comments +
                       "element vertex 100\nproperty double x\nproperty double y\nproperty double z\n"
                       "property uchar red\nproperty uchar green\nproperty uchar blue\n"
                       "property uchar classification\nproperty uchar withheld\nend_header\n";
    for (int i = 0; i < 100; ++i) {
      const bool is_tree = i / 10 % 2 == 1;
      text += fmt::format("{} {} {} 200 100 40 {} {}\n", x + i % 10 * 10, i / 10 * 10, is_tree ? 450 : 400,
                          is_tree ? 5 : 2, i == 0 ? 1 : 0);
    }
    write(name, text);
  }

  static void write_delivery() {
    std::filesystem::create_directory("tiles");
    for (const int number : {2, 10, 1}) write_tile(fmt::format("tiles/t{}.ply", number), 100 * number);
    write("tiles/index.csv", "1,2,3\n4,5,6\n");
  }

  static Json report(const std::string& arguments) {
    return Json::parse(succeed("render -o a.png --report " + arguments));
  }
  static Json info(const std::string& arguments) { return Json::parse(succeed("info --json " + arguments)); }

  static ModelPtr model_for(const Scene& scene) {
    Progress unwatched;
    return load_model(scene, {}, {}, unwatched).model;
  }
};

TEST_F(Scan, FiltersAddUpAndWithheldPointsCountOnlyInInfo) {
  write_tile("a.ply", 0);
  EXPECT_EQ(info("a.ply")["points"], 100);
  EXPECT_EQ(report("a.ply")["shown_points"], 99);
  expect_warning("render a.ply -o a.png", "--withheld");
  EXPECT_EQ(report("a.ply --withheld --filter class=2")["shown_points"], 50);
  EXPECT_EQ(report("--filter class=5 --filter x=0..20 a.ply")["shown_points"], 15);
  expect_refusal("render a.ply -o a.png --filter colour=2", 2, "choose from classification");
  expect_warning("render a.ply -o a.png --filter class=6", "no point passes the filters");
}

TEST_F(Scan, AFolderOpensAsItsTilesAndABadOneIsNamed) {
  write_delivery();
  write("tiles/t3.las", "");
  write("tiles/t4.ply",
        "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\nproperty float "
        "z\nend_header\n1 two 3\n");
  const Json found = info("tiles/");
  EXPECT_EQ(found["points"], 300);
  EXPECT_EQ(found["layers"][2]["name"], "t10.ply");
  EXPECT_EQ(found["warnings"].size(), 2U);
  EXPECT_EQ(found["partial"], true);
  EXPECT_EQ(info("./tiles/t1.ply tiles tiles")["points"], 300);
  for (const char* bad : {"t3.las", "t4.ply"}) expect_warning("render tiles -o a.png", bad);
  EXPECT_EQ(report("tiles --withheld --hide t1.ply --hide tiles/t10.ply")["shown_points"], 100);
  expect_warning("render tiles -o a.png --hide t3.las", "no file, folder or scan here is called");
  expect_refusal("render tiles/t1.ply -o a.png --hide 1.ply", 2, "no file, folder or scan here is called");
  expect_refusal("render tiles/t3.las tiles/t4.ply -o a.png", 1, "t3.las");
  std::filesystem::create_directory("empty");
  expect_refusal("render empty -o a.png", 1, "holds no point cloud");
}

TEST_F(Scan, InfoGivesClassesDensityAndARowForEachTile) {
  write_delivery();
  const Json found = info("tiles");
  EXPECT_EQ(found["classes"][1], (Json{{"class", 5}, {"name", "high vegetation"}, {"points", 150}}));
  EXPECT_EQ(report("tiles --filter class=5")["shown_points"], 150);
  // Each tile covers 90 by 90 feet, and the gap between them does not count.
  EXPECT_NEAR(found["density"].get<double>(), 100.0 / 8100, 0.001);
  EXPECT_EQ(found["area_unit"], "foot");
  EXPECT_DOUBLE_EQ(found["density_per_m2"].get<double>(), found["density"].get<double>() / 0.3048 / 0.3048);
  EXPECT_EQ(found["layers"][2]["max"], (Json{1090, 90, 450}));
  EXPECT_EQ(found["layers"][2]["classes"][0]["points"], 50);
  const std::string text = succeed("info tiles");
  for (const char* line :
       {"\n2   ground              150  50.0%\n", "\nt10.ply     100  0.0123 per ft²  1000.000  0.000"})
    EXPECT_NE(text.find(line), std::string::npos) << text;

  write_tile("bare.ply", 0, "");
  write_tile("utm.ply", 0, "comment crs_code EPSG:32632\n");
  EXPECT_TRUE(info("bare.ply")["density_per_m2"].is_null());
  EXPECT_TRUE(info("utm.ply tiles")["density"].is_null());
  EXPECT_TRUE(info("three.ply")["classes"].is_null());
}

TEST_F(Scan, AReportNeedsNoPicture) {
  write_tile("a.ply", 0);
  Json alone = Json::parse(succeed("render a.ply --report --filter class=2"));
  EXPECT_FALSE(std::filesystem::exists("a.png"));
  Json beside_a_picture = report("a.ply --filter class=2");
  alone.erase("frame_ms");
  beside_a_picture.erase("frame_ms");
  EXPECT_EQ(alone, beside_a_picture);
  EXPECT_EQ(Json::parse(succeed("render a.ply --report --points-out a.csv"))["shown_points"], 99);
  EXPECT_EQ(info("a.csv")["points"], 99);
  expect_warning("render a.ply --points-out b.csv", "EPSG:2992");
  expect_refusal("render a.ply --points-out b.csv", 2, "--overwrite");
}

TEST_F(Scan, ATintIsMixedIntoOneLayer) {
  write_delivery();
  succeed("render tiles -o a.png --shading none --tint t2.ply=0000fe");
  const Image image = read_png("a.png");
  const auto count = [&](Rgb colour) { return std::ranges::count(image.pixels, opaque(colour)); };
  EXPECT_GT(count(0x643293), 0);
  EXPECT_GT(count(0xC86428), count(0x643293));
}

TEST_F(Scan, UnitsComeFromTheFileOrTheUser) {
  write_tile("feet.ply", 0);
  write_tile("bare.ply", 0, "");
  EXPECT_EQ(info("feet.ply")["unit"], "foot");
  EXPECT_EQ(info("feet.ply")["crs"], "NAD83 / Oregon GIC Lambert (ft)");
  EXPECT_TRUE(info("bare.ply")["unit"].is_null() && info("bare.ply")["crs"].is_null());
  const auto depth = [](const std::string& arguments) {
    succeed("render -o a.png --depth-out d.png --size 9x9 --eye 10,0,450 --target 10,0,400 --point-size 1 " +
            arguments);
    return read_png16("d.png").at(4, 4);
  };
  EXPECT_EQ(depth("feet.ply"), 15240);
  EXPECT_EQ(depth("feet.ply --depth-scale 1000"), 50000);
  EXPECT_EQ(depth("bare.ply"), 50000);
  EXPECT_EQ(depth("bare.ply --unit cm"), 500);
  expect_refusal("render bare.ply -o a.png --unit furlongs-ish", 2, "US survey foot");
}

TEST_F(Scan, FilesInDifferentSystemsAreDrawnOnlyInAUnitThatTheUserNames) {
  write_tile("feet.ply", 0);
  write_tile("bare.ply", 100, "");
  write_tile("utm.ply", 200, "comment crs_code EPSG:32610\n");
  write_tile("degrees.ply", 0, "comment crs_code EPSG:4326\n");
  EXPECT_EQ(report("bare.ply feet.ply --withheld")["shown_points"], 200);
  expect_refusal(
      "render bare.ply feet.ply utm.ply -o a.png", 2,
      "feet.ply is in NAD83 / Oregon GIC Lambert (ft) (EPSG:2992) in ft, and utm.ply in WGS 84 / UTM");
  expect_refusal("render feet.ply utm.ply --vertical-unit m --points-out out.las", 2, "with --unit");
  expect_refusal("render bare.ply degrees.ply -o a.png", 2, "in degrees");
  const Json described = info("feet.ply utm.ply");
  EXPECT_TRUE(described["points"] == 200 && described["crs"].is_null() && described["unit"].is_null());
  EXPECT_EQ(described["layers"][1]["crs_code"], "EPSG:32610");

  succeed("render utm.ply --points-out utm.las");
  for (const std::string name : {"both.las", "both.ply"}) {
    succeed("render utm.las feet.ply --unit m --points-out " + name);
    EXPECT_TRUE(info(name)["crs"].is_null() && info(name)["unit"] == "metre") << info(name);
  }
}

TEST_F(Scan, HeightsInDifferentUnitsNeedOneNamedAndKeepTheirHorizontalSystem) {
  write_tile("metres.ply", 0, "comment crs_code EPSG:32610+5703\n");
  write_tile("feet.ply", 100, "comment crs_code EPSG:32610+6360\n");
  succeed("render metres.ply --points-out metres.las");
  expect_refusal("render metres.las feet.ply -o a.png", 2, "--vertical-unit");
  for (const std::string name : {"both.las", "both.ply"}) {
    succeed("render metres.las feet.ply --vertical-unit ft --points-out " + name);
    const Json written = info(name);
    EXPECT_TRUE(written["crs_code"] == "EPSG:32610" && written["vertical_unit"] == "foot") << written;
  }
}

TEST_F(Scan, AMeasurementIsInOneUnitWhateverTheAxesAreIn) {
  write_tile("mixed.ply", 0, "comment horizontal_unit m\ncomment vertical_unit ft\n");
  const Json measured =
      report("mixed.ply --measure 0,0,0,30,40,-100 --measure-from 0,0,0 --measure-to 0,0,1")["measurements"];
  ASSERT_EQ(measured.size(), 2U);
  EXPECT_NEAR(measured[0]["slope"], std::hypot(50, 30.48), 1e-9);
  EXPECT_NEAR(measured[0]["horizontal"], 50, 1e-9);
  EXPECT_NEAR(measured[0]["vertical"], 30.48, 1e-9);
  const Scene scene = open_scene("a.png");
  EXPECT_EQ(measurements_csv(scene.presentation, *model_for(scene)),
            "number,from_x,from_y,from_z,to_x,to_y,to_z,slope,horizontal,vertical,unit\n"
            "1,0,0,0,30,40,-100,58.557923,50,30.48,metre\n2,0,0,0,0,0,1,0.3048,0,0.3048,metre\n");
}

TEST_F(Scan, DegreesAreMeasuredOnTheEllipsoidAndStayStretchedFromAnyEye) {
  write("degrees.csv", "longitude,latitude,height\n10,0,0\n10.01,0.01,5\n10.005,0.002,1\n");
  // A degree of latitude is 110,574 m at the equator, and 111,412 m at 60 degrees.
  const Json measured =
      report("degrees.csv --measure 10,0,0,10,0.01,0 --measure 10,60,0,10,60.01,0")["measurements"];
  EXPECT_NEAR(measured[0]["slope"], 1105.74, 0.01);
  EXPECT_NEAR(measured[1]["slope"], 1114.12, 0.01);
  const Scene scene{.source = {.inputs = {"degrees.csv"}}, .camera = {.eye = to_setting({10, -0.01, 500})}};
  EXPECT_EQ(resolve_camera(scene.camera, *model_for(scene), {9, 9}).stretch, glm::dvec3(111319, 110574, 1));
}

TEST_F(Scan, AProfileLooksSquareOnAtItsSlice) {
  write_tile("a.ply", 0);
  EXPECT_EQ(report("a.ply --profile 20,90,20,0 --profile-width 5")["shown_points"], 10);
  const Scene scene = open_scene("a.png");
  const Camera camera = resolve_camera(scene.camera, *model_for(scene), {1280, 720});
  const glm::dvec3 start = camera.project({20, 90, 400}), end = camera.project({20, 0, 450});
  EXPECT_NEAR((start.y - end.y) / (end.x - start.x), 50.0 / 90, 1e-9);
  EXPECT_TRUE(start.x > 60 && end.x < 1280 && end.y > 0 && start.y < 670);
  std::filesystem::rename("a.png", "profile.png");
  EXPECT_EQ(report("profile.png --no-profile-view")["shown_points"], 99);
}

TEST_F(Scan, APlanIsAtTheScaleAndDpiThatItStates) {
  write_tile("a.ply", 0);
  succeed("render a.ply -o plan.png --plan --scale 1:1,200 --dpi 100 --paper letter");
  const Scene scene = open_scene("plan.png");
  EXPECT_EQ(read_png_size("plan.png"), std::pair(1100, 850));
  // At an inch to 100 feet and 100 dots an inch, a foot is a dot. North is up.
  const Camera camera = resolve_camera(scene.camera, *model_for(scene), {1100, 850});
  const glm::dvec3 across = camera.project({90, 70, 450}) - camera.project({0, 0, 400});
  EXPECT_NEAR(across.x, 90, 1e-6);
  EXPECT_NEAR(across.y, -70, 1e-6);
  EXPECT_NE(read("plan.png").find(std::string("pHYs\0\0\x0F\x61\0\0\x0F\x61\1", 13)), std::string::npos);
  succeed("render a.ply -o plan.png --plan --dpi 50");
  const Scene fitted = open_scene("plan.png");
  EXPECT_NEAR(printed_scale(resolve_camera(fitted.camera, *model_for(fitted), fitted.size_or({})),
                            {"foot", 0.3048}, 50),
              200, 1e-6);
  expect_warning("render a.ply -o other.png --plan --dpi 50 --stretch 2,1,1", "a plan has one scale");
  EXPECT_EQ(read_png("other.png"), read_png("plan.png"));
  expect_warning("render a.ply -o other.png --plan --dpi 50 --scale 20", "does not fit the sheet");
  write_tile("bare.ply", 0, "");
  expect_refusal("render bare.ply -o plan.png --plan", 2, "--unit");
}

TEST_F(Scan, ThePointsThatAreLeftAreWrittenWithTheirSystem) {
  write_delivery();
  for (const char* name : {"out.las", "out.ply"}) {
    succeed(fmt::format("render tiles --hide t2.ply --filter class=2 --clip-max 1040,40,999 --points-out {}",
                        name));
    const Json written = info(name);
    EXPECT_EQ(written["points"], 29 + 14);
    EXPECT_EQ(written["max"], Json({1040, 40, 400}));
    EXPECT_EQ(written["crs_code"], "EPSG:2992");
  }
  succeed("render out.las --unit m --points-out other.las");
  EXPECT_TRUE(info("other.las")["unit"] == "metre" && info("other.las")["crs"].is_null())
      << "that system is in feet";
  expect_refusal("render tiles --points-out tiles/t1.ply", 2, "t1.ply");
  expect_refusal("render tiles --points-out out.xyz", 2, ".las");
  expect_warning("render tiles --filter class=6 --points-out none.las", "holds no point");
}

TEST_F(Scan, AllOfItComesBackFromThePictureAndFromItsCommandLine) {
  write_delivery();
  succeed(
      "render tiles -o a.png --size 400x300 --filter class!=6 --filter z=..500 --hide t10.ply --tint "
      "t1.ply=ff0000 "
      "--clip-min 90,0,0 --clip-max 290,80,999 --clip-turn 10 --profile 100,30,290,40 --profile-width 30 "
      "--measure 100,30,450,110,40,400 --unit us-ft --colour-by class");
  succeed("render a.png -o b.png");
  EXPECT_EQ(read_png("a.png"), read_png("b.png"));
  succeed(command_line_for(open_scene("a.png")).substr(std::string_view("pixelrace ").size()));
  EXPECT_EQ(read_png("a.png"), read_png("picture.png"));
}

TEST_F(Scan, AStoredDefaultDepthScaleStillMeansMillimetres) {
  const auto stored = [](int version, int scale) {
    write("a.json", fmt::format(R"({{"format": "pixelrace-scene", "version": {}, "depth-scale": {}}})",
                                version, scale));
    return open_scene("a.json").source.depth_scale;
  };
  EXPECT_EQ(stored(1, 1000), Auto<1>());
  EXPECT_EQ(stored(4, 5000), Auto<1>::of({5000}));
  EXPECT_EQ(stored(5, 1000), Auto<1>::of({1000}));
}

TEST_F(Scan, AnOldSceneKeepsItsViewOfHeightsInAnotherUnit) {
  write_tile("mixed.ply", 0, "comment horizontal_unit m\ncomment vertical_unit ft\n");
  const auto height_scale = [](int version) {
    write(
        "a.json",
        fmt::format(
            R"({{"format": "pixelrace-scene", "version": {}, "inputs": ["mixed.ply"], "eye": [0, -99, 500]}})",
            version));
    const Scene scene = open_scene("a.json");
    return resolve_camera(scene.camera, *model_for(scene), {9, 9}).stretch.z;
  };
  EXPECT_EQ(height_scale(1), 1);
  EXPECT_EQ(height_scale(5), 0.3048);
}

TEST_F(Scan, ALegendIsLightOnALightBackground) {
  write_tile("a.ply", 0);
  const auto corner = [](const char* background) {
    succeed(fmt::format("render a.ply -o a.png --colour-by height --background {}", background));
    return read_png("a.png").at(20, 690) & 255;
  };
  EXPECT_GT(corner("ffffff"), 240U);
  EXPECT_LT(corner("000000"), 40U);
}

TEST_F(Scan, ANegativeFocalLengthAndAPoseOfThreeRowsAreDrawn) {
  write_png("colour.png", Image(6, 4, grey(200)));
  Raster<uint16_t> depths(3, 2, 1000);
  depths.at(0, 0) = 0;
  write_png16("depth.png", depths);
  // Five points of two by two pixels, which lean right and down off the image.
  EXPECT_EQ(report("colour.png --depth depth.png --intrinsics 6,-6,2.5,1.5")["covered_pixels"], 11);
  EXPECT_EQ(
      report("three.ply --size 9x9 --intrinsics 4,4,4,4 --point-size 1 --extrinsic 1,0,0,0,0,1,0,0,0,0,1,0")
          ["covered_pixels"],
      2);
}

}  // namespace
}  // namespace pixelrace
