// Whatever happens to the cache, the cloud is the file's.
#include <fstream>
#include <thread>

#include "app/bench/loading.hpp"
#include "app/io/images/png.hpp"
#include "app/io/records/scalar.hpp"
#include "cuda/base/error.hpp"
#include "render/cpu/cpu_backend.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_below(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().filename() != kSourceName) files.push_back(entry);
  }
  return files;
}

/// Every cloud counts as large here.
class CachedLoads : public InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    write_terrain("a.las", 30'000);
  }

  ModelPtr load(const std::string& file = "a.las", const std::string& by = "intensity") {
    return load_model({.source = {.inputs = {file}}, .colouring = {by}}, {}, resources_, progress_).model;
  }
  Image picture(const ModelPtr& model) { return renderer_.render({}, model, {96, 54}); }
  Image uncached_picture() {
    return picture(
        load_model({.source = {.inputs = {"a.las"}}, .colouring = {"intensity"}}, {}, {}, progress_).model);
  }

  Progress progress_;
  LoadResources resources_{.cache = {"cache"}, .large_bytes = 0};
  Renderer renderer_{make_cpu_backend()};
};

TEST_F(CachedLoads, TheSecondUsesTheEntryOfTheFirstAndOutlivesIt) {
  const ModelPtr first = load();
  fs::create_hard_link(files_below("cache").at(0), "link");
  const ModelPtr second = load();
  EXPECT_EQ(fs::hard_link_count("link"), 2U) << "the entry was made afresh";
  EXPECT_EQ(usage_of(resources_.cache).files, 1U);
  EXPECT_EQ(second->cloud->format, first->cloud->format);
  EXPECT_EQ(second->cloud->max, first->cloud->max);
  EXPECT_EQ(second->cloud->fingerprints, first->cloud->fingerprints);
  fs::remove_all("cache");
  EXPECT_EQ(picture(first), uncached_picture());
  EXPECT_EQ(picture(second), uncached_picture());
}

TEST_F(CachedLoads, KeepTheCoordinateSystem) {
  const std::string wkt = R"(PROJCS["Site",UNIT["foot",0.3048],AUTHORITY["EPSG","2992"]])";
  std::string header = read("a.las").substr(0, 227), record(54, '\0');
  record.replace(2, 15, "LASF_Projection");
  store(&record[18], std::array<uint16_t, 2>{2112, uint16_t(wkt.size())});
  store(&header[96], std::array<uint32_t, 2>{uint32_t(227 + 54 + wkt.size()), 1});
  write("b.las", header + record + wkt + read("a.las").substr(227));
  const CoordinateSystem expected{"Site", "EPSG:2992", wkt, unit_named("ft")};
  EXPECT_EQ(load("b.las")->cloud->crs, expected);
  EXPECT_EQ(load("b.las")->cloud->crs, expected);
  EXPECT_EQ(usage_of(resources_.cache).files, 1U);
}

TEST_F(CachedLoads, AnyDamageToAnyFileOfAnEntryIsMended) {
  write_terrain("a.las", 120'000);
  const Image expected = uncached_picture();
  const std::vector<std::function<void(const fs::path&)>> harms{
      [](const fs::path& file) { fs::remove(file); },
      [](const fs::path& file) { fs::resize_file(file, 0); },
      [](const fs::path& file) { fs::resize_file(file, fs::file_size(file) / 2); },
      [](const fs::path& file) { write(file, read(file) + "more"); },
      [](const fs::path& file) {
        fs::remove(file);
        fs::create_directory(file);
      },
      [](const fs::path& file) {
        std::string bytes = read(file);
        bytes[bytes.size() * 3 / 4] ^= 1;
        write(file, bytes);
      }};
  load();
  ASSERT_EQ(files_below("cache").size(), 2U) << "a tile, and the manifest with a column in it";
  for (const auto& harm : harms) {
    for (size_t victim = 0; victim < 2; ++victim) {
      std::vector<fs::path> before = files_below("cache");
      std::ranges::sort(before, {}, [](const fs::path& file) { return fs::file_size(file); });
      fs::permissions(before[victim], fs::perms::owner_all);
      harm(before[victim]);
      EXPECT_EQ(picture(load()), expected);
      EXPECT_FALSE(fs::exists(before.back())) << "the entry was not made afresh";
    }
  }
}

TEST_F(CachedLoads, AFileThatChangedIsReadAgainEvenWithItsSizeAndDateKept) {
  const Image before = picture(load("a.las", "rgb"));
  const fs::file_time_type date = fs::last_write_time("a.las");
  std::string bytes = read("a.las");
  for (size_t at = bytes.size() * 2 / 5; at < bytes.size() / 2; ++at) bytes[at] = bytes[at - 26];
  std::this_thread::sleep_for(std::chrono::milliseconds(20));  // a tick of the file system's clock
  write("a.las", bytes);
  fs::last_write_time("a.las", date);
  EXPECT_NE(picture(load("a.las", "rgb")), before);
  EXPECT_EQ(picture(load()), uncached_picture());
  EXPECT_EQ(usage_of(resources_.cache).files, 1U);
}

TEST_F(CachedLoads, ASourceThatChangesWhileOpenKeepsItsPictureAndLendsNoFields) {
  const ModelPtr model = load("a.las", "rgb");
  const Image before = picture(model);
  const ModelRequest by_intensity(Scene{.colouring = {"intensity"}});
  EXPECT_EQ(picture(prepare(model->cloud, by_intensity, progress_)), uncached_picture());
  write_terrain("a.las", 1000);
  EXPECT_EQ(picture(model), before);
  try {
    prepare(model->cloud, by_intensity, progress_);
    ADD_FAILURE() << "another file's field was used";
  } catch (const Error& error) {
    EXPECT_NE(std::string(error.what()).find("a.las: the file has changed"), std::string::npos)
        << error.what();
  }
}

TEST_F(CachedLoads, AFolderThatCannotBeWrittenCostsOnlyAWarning) {
  resources_.cache.folder = "/proc/pixelrace";  // not even root may write there
  const ModelPtr model = load();
  EXPECT_EQ(picture(model), uncached_picture());
  ASSERT_EQ(model->cloud->warnings.size(), 1U);
  EXPECT_NE(model->cloud->warnings[0].find("kept in memory"), std::string::npos);
}

TEST_F(CachedLoads, TheEntryUsedLongestAgoMakesWay) {
  load();
  const std::vector<fs::path> kept = files_below("cache");
  resources_.cache.limit_gb = 2.5e-9 * static_cast<double>(usage_of(resources_.cache).bytes);
  for (const char* other : {"b.las", "c.las", "d.las"}) {
    fs::copy_file("a.las", other);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    load();
    load(other);
  }
  EXPECT_EQ(usage_of(resources_.cache).files, 2U);
  EXPECT_TRUE(fs::exists(kept[0]));
}

TEST_F(CachedLoads, KnowThatAFileWasCutShort) {
  fs::resize_file("a.las", fs::file_size("a.las") - 100);
  EXPECT_TRUE(load()->cloud->is_partial);
  EXPECT_EQ(usage_of(resources_.cache).files, 1U);
  EXPECT_TRUE(load()->cloud->is_partial);
}

TEST_F(CachedLoads, LeaveOutTinyFilesAndThoseThatAreGone) {
  write_terrain("tiny.las", 500);
  fs::copy_file("a.las", "b.las");
  load("tiny.las");
  load("a.las");
  EXPECT_EQ(usage_of(resources_.cache).files, 1U);
  fs::remove("a.las");
  load("b.las");
  EXPECT_EQ(usage_of(resources_.cache).files, 1U);
  fs::remove("b.las");
  EXPECT_TRUE(trim_cache(resources_.cache, UINT64_MAX));
  EXPECT_EQ(usage_of(resources_.cache).bytes, 0U);
}

TEST_F(CachedLoads, OfManyFilesTakeFewMappings) {
  write_terrain("a.las", 10'000);
  Scene scene{.colouring = {"intensity"}};
  for (int tile = 0; tile < 60; ++tile) {
    scene.source.inputs.push_back(fmt::format("{}.las", tile));
    fs::copy_file("a.las", scene.source.inputs.back());
  }
  const Image expected = picture(load_model(scene, {}, {}, progress_).model);
  resources_.cache.most_mappings = 8;
  for (const char* time : {"first", "second"}) {
    const ModelPtr model = load_model(scene, {}, resources_, progress_).model;
    std::ifstream maps("/proc/self/maps");
    size_t mappings = 0;
    for (std::string line; std::getline(maps, line);)
      mappings += line.find(fs::absolute("cache")) != std::string::npos;
    EXPECT_TRUE(mappings > 0 && mappings <= 10) << mappings << " the " << time << " time";
    EXPECT_EQ(usage_of(resources_.cache).files, 60U);
    EXPECT_EQ(picture(model), expected);
  }
}

TEST_F(CachedLoads, CancellingAtAnyMomentLeavesNoDraftAndNoWrongEntry) {
  write_terrain("a.las", 2 * kPiecePoints + 1000);
  const Image expected = uncached_picture();
  const Scene scene{.source = {.inputs = {"a.las"}}, .colouring = {"intensity"}};
  // Reading and packing come first, then checking the entry, and last of all a field.
  int cancelled = 0;
  for (const bool keeps_entry : {false, true}) {
    for (int ms = 0, finished = 0; finished == 0; ms = 2 * ms + 1) {
      if (!keeps_entry) fs::remove_all("cache");
      Progress progress;
      const std::jthread user([&] {
        std::this_thread::sleep_for(std::chrono::milliseconds(ms));
        progress.cancel();
      });
      try {
        const LoadedModel plain = load_model({.source = scene.source}, {}, resources_, progress);
        EXPECT_EQ(picture(load_model(scene, plain, resources_, progress).model), expected);
        ++finished;
      } catch (const Cancelled&) {
        ++cancelled;
      }
      const CacheUsage usage = usage_of(resources_.cache);
      EXPECT_EQ(usage.bytes > 0, usage.files > 0);
    }
  }
  EXPECT_GT(cancelled, 3);
}

class CachingProgram : public InScratchFolder {
 protected:
  /// Large enough to be cached, and to have several pieces.
  static void write_large_cloud() {
    write_terrain("a.las", 5'500'000);
    succeed(std::string(kRender) + "expected.png --no-cache");
    EXPECT_FALSE(fs::exists(".cache"));
  }
  static bool is_expected(const std::string& picture) {
    return read_png(picture) == read_png("expected.png");
  }
  static Json cache_report(const std::string& flags = "") {
    return Json::parse(succeed("cache --json " + flags));
  }

  static constexpr const char* kRender = "render a.las --backend cpu --size 160x90 -o ";
};

TEST_F(CachingProgram, ShowsClearsAndTurnsOffItsCache) {
  write_large_cloud();
  expect_silence(std::string(kRender) + "a.png");
  EXPECT_TRUE(is_expected("a.png"));
  EXPECT_EQ(cache_report()["files"], 1);
  EXPECT_GT(cache_report()["bytes"], 50'000'000);
  EXPECT_EQ(cache_report("--clear --off")["bytes"], 0);
  expect_silence(std::string(kRender) + "b.png");
  EXPECT_EQ(cache_report()["on"], false);
  EXPECT_EQ(cache_report("--on --limit 2")["bytes"], 0);
  EXPECT_EQ(cache_report()["limit_bytes"], 2'000'000'000);
  expect_refusal("cache --limit -1", 2, "--limit");
  expect_refusal("cache --on --off", 2, "--off");
}

TEST_F(CachingProgram, ReadsTheSettingsOfVersion1AndSurvivesDamagedOnes) {
  fs::create_directories(".config/pixelrace");
  fs::copy_file(PIXELRACE_FIXTURES "/cache-settings-v1.json", ".config/pixelrace/cache.json");
  EXPECT_EQ(cache_report()["on"], false);
  EXPECT_EQ(cache_report()["limit_bytes"], 7'500'000'000);
  write(".config/pixelrace/cache.json", "{");
  expect_warning("render three.ply -o a.png --backend cpu", "The cache is not used");
  expect_warning("cache --clear", "writes the settings afresh");
  write(".config/pixelrace/cache.json",
        R"({"format": "pixelrace-cache-settings", "version": 1, "limit-gb": "big"})");
  expect_warning("cache --clear", R"("limit-gb": expected a number)");
  EXPECT_EQ(cache_report("--on")["on"], true);
}

TEST_F(CachingProgram, OutlastsAFullDiskAKillAndASecondProgram) {
  write_large_cloud();
  const std::string program = "'" PIXELRACE_PROGRAM "' " + std::string(kRender);
  const Outcome full = run("full.png", "ulimit -f 20000; " + program);
  EXPECT_NE(full.err.find("kept in memory"), std::string::npos) << full.err;
  EXPECT_TRUE(is_expected("full.png"));
  EXPECT_EQ(cache_report()["bytes"], 0);

  run("killed.png & until ls .cache/pixelrace/*.draft/*; do :; done; kill -9 $!; wait", program);
  ASSERT_FALSE(fs::exists("killed.png"));

  run("a.png & " + program + "b.png; wait", program);
  expect_silence(std::string(kRender) + "c.png");
  for (const char* picture : {"a.png", "b.png", "c.png"}) EXPECT_TRUE(is_expected(picture)) << picture;
  EXPECT_EQ(std::distance(fs::directory_iterator(".cache/pixelrace"), {}), 1) << "one entry, and no draft";
}

TEST_F(CachingProgram, DrawsACloudThatIsLargerThanItsMemory) {
  if (std::getenv("PIXELRACE_SANITIZED") != nullptr) GTEST_SKIP() << "a sanitizer cannot run under a limit";
  write_terrain("a.las", 50'000'000);
  const Outcome outcome =
      run("a.png --report", "ulimit -d 716800; '" PIXELRACE_PROGRAM "' " + std::string(kRender));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_GT(Json::parse(outcome.out)["covered_pixels"], 2000);
  EXPECT_EQ(Json::parse(outcome.out)["wrong_pixels"], 0);
}

}  // namespace
}  // namespace pixelrace
