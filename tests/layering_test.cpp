// Includes run one way, app -> render -> cuda, and each layer keeps clear of what is not its job.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace pixelrace {
namespace {

namespace fs = std::filesystem;

using Words = std::vector<std::string>;

/// What a layer may not include, and the calls that would get around that.
struct Taboo {
  Words header_starts;
  Words calls;
};

const Taboo kFiles{{"fstream", "filesystem", "fcntl.h", "unistd.h", "dirent.h", "sys/stat.h", "png.h",
                    "jpeglib.h", "nlohmann/", "yaml-cpp/"},
                   {"fopen(", "freopen("}};
const Taboo kWindow{{"imgui", "backends/imgui", "GLFW/"}, {}};
const Taboo kCudaCalls{{"cuda.h", "cuda_", "cub/", "thrust/", "cuda/device/runtime.hpp",
                        "cuda/device/launch.cuh", "cuda/tuned/"},
                       {"<<<", "__global__"}};

bool breaks(const std::string& line, const Taboo& taboo) {
  const size_t start = line.find_first_not_of(" \t");
  if (start == std::string::npos || line.compare(start, 2, "//") == 0) return false;
  const size_t quote = line.find_first_of("<\"");
  if (line[start] == '#' && quote != std::string::npos && line.find("include") < quote) {
    const std::string header = line.substr(quote + 1);
    // A relative path could reach any layer unseen.
    return header.starts_with("..") || std::ranges::any_of(taboo.header_starts, [&](const std::string& word) {
             return header.starts_with(word);
           });
  }
  return std::ranges::any_of(taboo.calls,
                             [&](const std::string& call) { return line.find(call) != std::string::npos; });
}

class Layering : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(root_ / "cuda/device/backend.hpp")) GTEST_SKIP() << "the source tree is not at " << root_;
  }

  void expect_clear_of(const std::string& layer, const std::vector<Taboo>& taboos) const {
    const Words extensions{".hpp", ".cpp", ".h", ".cu", ".cuh"};
    int files = 0;
    for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_ / layer)) {
      const fs::path& path = entry.path();
      if (std::ranges::count(extensions, path.extension().string()) == 0) continue;
      ++files;
      std::ifstream source(path);
      for (std::string line; std::getline(source, line);) {
        for (const Taboo& taboo : taboos) EXPECT_FALSE(breaks(line, taboo)) << path << ": " << line;
      }
    }
    EXPECT_GT(files, 0);
  }

 private:
  fs::path root_ = PIXELRACE_SOURCE_DIR;
};

TEST_F(Layering, KernelsSeeNothingAboveThem) {
  expect_clear_of("cuda", {{{"render/", "app/", "tests/"}}, kFiles, kWindow});
}

TEST_F(Layering, TheRendererSeesNoFilesWindowsOrToolkit) {
  expect_clear_of("render", {{{"app/", "tests/"}}, kFiles, kWindow, kCudaCalls});
}

TEST_F(Layering, TheAppNeverCallsTheToolkit) { expect_clear_of("app", {{{"tests/"}}, kCudaCalls}); }

TEST(LayeringRules, CatchWhatTheyAreMeantTo) {
  EXPECT_TRUE(breaks("#include <fstream>", kFiles));
  EXPECT_TRUE(breaks("  FILE* file = std::fopen(name, mode);", kFiles));
  EXPECT_TRUE(breaks("#  include \"imgui.h\"", kWindow));
  EXPECT_TRUE(breaks("#include \"../app/ui/desktop/window.hpp\"", kWindow));
  EXPECT_TRUE(breaks("#include <cuda_runtime.h>", kCudaCalls));
  EXPECT_FALSE(breaks("#include \"cuda/device/gpu.hpp\"", kCudaCalls));
  EXPECT_FALSE(breaks("// no fopen() here", kFiles));
}

}  // namespace
}  // namespace pixelrace
