#include "app/scene/embedded_scene.hpp"

#include "app/io/images/png.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;

class SentPicture : public InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    for (const char* folder : {"job/secret-client", "job/out", "sent"}) fs::create_directories(folder);
    write("job/secret-client/site.xyz", "0 0 0\n1 1 1\n2 0 1\n");
    write("job/secret-client/secret-wing.xyz", "0 1 0\n1 0 1\n");
  }

  static void go_to_another_computer() { fs::remove_all(".config"); }
  static bool tells_a_secret(const char* picture) {
    return read(picture).find("secret") != std::string::npos;
  }

  static constexpr const char* kRender =
      "render job/secret-client --hide secret-wing.xyz --tint secret-client=ff0000 --size 40x30 "
      "--colour-by height ";
};

TEST_F(SentPicture, NamesNoFolderHiddenFileOrViewpointAndReopensWholeHere) {
  succeed(std::string(kRender) + "-o a.png --scene-out a.json");
  Scene scene = open_scene("a.json");
  scene.viewpoints.push_back({"secret door", scene.camera});
  save_scene(scene, "a.json");
  succeed("render a.json -o job/out/a.png");
  EXPECT_FALSE(tells_a_secret("job/out/a.png"));
  EXPECT_EQ(open_scene("job/out/a.png"), open_scene("a.json"));

  fs::copy_file("job/out/a.png", "sent/a.png");
  EXPECT_EQ(open_scene("sent/a.png"), open_scene("a.json")) << "the picture has moved alone";
  fs::rename("job", "done");
  expect_silence("render done/out/a.png -o b.png");
  EXPECT_EQ(read_png("b.png"), read_png("a.png")) << "and now with its files";
}

TEST_F(SentPicture, ElsewhereAsksForItsFilesAndKnowsThem) {
  succeed(std::string(kRender) + "-o sent/a.png");
  go_to_another_computer();
  const Document lost = open_document("sent/a.png");
  EXPECT_TRUE(lost.mismatch.value_or(FileMismatch()).is_missing);
  fs::copy_file("job/secret-client/site.xyz", "sent/site.xyz");
  expect_silence("render sent/a.png -o b.png");
  EXPECT_EQ(open_scene("sent/a.png").colouring.tints, (std::vector<Tint>{{"site.xyz", 0xFF0000}}));
}

TEST_F(SentPicture, OfTheLineSaysNothingOfTheCloudBehindIt) {
  succeed(std::string(kRender) + "--scene line --eye 431777,0,9 -o a.png");
  for (const char* words : {"site", "secret", "431777"})
    EXPECT_EQ(read("a.png").find(words), std::string::npos);
}

TEST_F(SentPicture, HoldsAKernelOnlyIfItShowsItsCode) {
  if (!emu::describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
  write("depth.cu", "// secret\n" + std::string(source_of(kNaiveTest)));
  write("line.cu", "// secret\n" + built_in_assignment("line")->solution);
  for (const std::string kernel : {"depth.cu", "line.cu"}) {
    const std::string start = "render --backend cpu ", flags = kernel + " --points 900 --size 64x48 -o a.png";
    succeed(start + flags + " --panel source");
    EXPECT_TRUE(tells_a_secret("a.png"));
    succeed(start + flags);
    EXPECT_FALSE(tells_a_secret("a.png"));
    succeed(start + "a.png -o here.png");
    EXPECT_EQ(read_png("here.png"), read_png("a.png"));
    go_to_another_computer();
    expect_refusal(start + "a.png -o b.png", 1, "a kernel that it does not carry");
    succeed(fmt::format("{}a.png {} -o b.png", start, kernel));
    EXPECT_EQ(read_png("b.png"), read_png("a.png"));
  }
}

TEST_F(SentPicture, IsSavedEvenWhereItsRecordCannotBe) {
  write(".config", "");
  expect_warning("render three.ply --size 9x9 -o a.png", "will reopen only beside its files");
  expect_warning("render a.png -o b.png", "will reopen only beside its files");
  EXPECT_EQ(read_png("b.png"), read_png("a.png"));
}

// The fixtures stand for what users have stored. They are never rewritten.
TEST_F(SentPicture, OfVersionSixOpensWholeWithItsRecordOfVersionOne) {
  fs::copy_file(PIXELRACE_FIXTURES "/picture-v6.png", "sent/a.png");
  const std::string name = Json::parse(read_png_scene("sent/a.png").value_or(""))["omits"]["record"];
  fs::create_directories(".config/pixelrace/pictures/" + name);
  fs::copy_file(PIXELRACE_FIXTURES "/picture-record-v1.json",
                ".config/pixelrace/pictures/" + name + "/a.json");
  EXPECT_EQ(open_scene("sent/a.png").viewpoints.at(0).name, "Pier");
  succeed("render sent/a.png -o b.png");
  EXPECT_EQ(read_png("b.png"), read_png("sent/a.png"));
}

}  // namespace
}  // namespace pixelrace
