#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;

class Locating : public InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    for (const char* year : {"2023", "2024"}) fs::create_directory(year);
    write("2023/site.xyz", "0 0 0\n1 1 1\n");
    succeed("render 2023/site.xyz -o 2024/before.png --size 16x9 --colour-by height");
  }

  static std::string mismatch() {
    return open_document("2024/before.png").mismatch.value_or(FileMismatch()).message;
  }
};

TEST_F(Locating, NeverTakesAnotherFileOfTheSameName) {
  write("2024/site.xyz", "0 0 0\n2 2 2\n");
  EXPECT_EQ(mismatch(), "");
  fs::rename("2023", "old");
  expect_refusal("render 2024/before.png -o a.png", 1, "2023/site.xyz is missing");
  expect_silence("render 2024/before.png old/site.xyz -o a.png");
  fs::remove_all(".config");
  expect_refusal("render 2024/before.png -o a.png", 1, "2024/site.xyz is not the file");
}

TEST_F(Locating, TakesTheSameFileQuietlyFromBesideTheScene) {
  fs::rename("2023/site.xyz", "2024/site.xyz");
  EXPECT_EQ(mismatch(), "");
  write("2023/site.xyz", "5 5 5\n");
  EXPECT_EQ(mismatch(), "");
  EXPECT_EQ(open_scene("2024/before.png").source.inputs.at(0), fs::canonical("2024/site.xyz"));
}

TEST_F(Locating, WarnsWhenTheFileHasChangedOrIsMissing) {
  write("2023/site.xyz", "0 0 0\n1 1 2\n");
  EXPECT_TRUE(mismatch().ends_with("2023/site.xyz is not the file that this scene was saved with"))
      << mismatch();
  fs::remove("2023/site.xyz");
  expect_refusal("render 2024/before.png -o a.png", 1, "2023/site.xyz is missing");
}

TEST_F(Locating, AVersionOneSceneSaysThatItCannotBeSure) {
  write("a.json", R"({"format": "pixelrace-scene", "version": 1, "inputs": ["gone/three.ply"]})");
  expect_warning("render a.json -o a.png", "may not be the file");
}

}  // namespace
}  // namespace pixelrace
