// Includes run one way, app -> render -> cuda, and each layer keeps clear of what is not its job.
#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>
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
                    "jpeglib.h", "nlohmann/", "yaml-cpp/", "pugixml"},
                   {"fopen(", "freopen("}};
const Taboo kPosix{{"unistd.h", "fcntl.h", "dirent.h", "dlfcn.h", "poll.h", "pthread.h", "semaphore.h",
                    "signal.h", "csignal", "spawn.h", "sys/"},
                   {"getpid(", "isatty(", "mkdtemp(", "popen(", "std::system("}};
const Taboo kWindow{{"imgui", "backends/imgui", "GLFW/"}, {}};
const Taboo kCudaCalls{{"cuda.h", "cuda_", "cub/", "thrust/", "cuda/device/runtime.hpp",
                        "cuda/device/launch.cuh", "cuda/device/cluster_drawer.hpp", "cuda/tuned/"},
                       {"<<<"}};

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

/// Each folder may include itself and those in earlier braces. One that is not listed counts as its parent.
// clang-format off
const std::vector<Words> kLayers{
    {"cuda/os"}, {"cuda/base"}, {"cuda/emulator/ptx"}, {"cuda/emulator/compiler", "cuda/emulator/device"},
    {"cuda/emulator/warps"}, {"cuda/emulator/checks"}, {"cuda/emulator/blocks"}, {"cuda/emulator/explore"}, {"cuda/emulator/report"},
    {"cuda/emulator/recording"}, {"cuda/emulator/runtime"},
     {"cuda/kernels"}, {"cuda/tuned"}, {"cuda/device"},
    {"render/core"}, {"render/tasks", "render/buffers"}, {"render/scene"}, {"render/cloud", "render/cpu"}, {"render/model", "render/maps"}, {"render/camera"}, {"render/frame"}, {"render/lab", "render/gl"},
    {"app/embedded", "app/io/files"}, {"app/io/records", "app/io/images"}, {"app/io/text", "app/io/crs"},
    {"app/io/*"},  // the formats, which may not include one another
    {"app/io"}, {"app/io/writing"}, {"app/cache"}, {"app/loading"}, {"app/library"}, {"app/python"}, {"app/scene"}, {"app/kernel", "app/run"}, {"app/state"},
    {"app/figures/text"}, {"app/figures/style"}, {"app/figures"}, {"app/figures/lab"},
    {"app/export", "app/bench"},
    {"app/ui/desktop", "app/ui/widgets"}, {"app/ui/context"}, {"app/ui/viewport", "app/ui/dialogs", "app/ui/panels"}, {"app/ui/shell"},
    {"app/cli"}};
// clang-format on

/// The folder of the table that a file belongs to, and its rank; -1 if there is none.
std::pair<fs::path, int> layer_of(const fs::path& file) {
  for (fs::path folder = file.parent_path(); !folder.empty(); folder = folder.parent_path()) {
    for (const fs::path& name : {folder, folder.parent_path() / "*"}) {
      const auto line = std::ranges::find_if(
          kLayers, [&](const Words& names) { return std::ranges::count(names, name.string()) > 0; });
      if (line != kLayers.end()) return {folder, static_cast<int>(line - kLayers.begin())};
    }
  }
  return {"", -1};
}

bool may_include(const fs::path& file, const fs::path& header) {
  const auto [own_folder, own_line] = layer_of(file);
  const auto [folder, line] = layer_of(header);
  return folder == own_folder || line < own_line;
}

bool is_source(const fs::path& file) {
  return std::ranges::count(Words{".hpp", ".cpp", ".h", ".cu", ".cuh"}, file.extension().string()) > 0;
}

class Layering : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(root_ / "cuda/device/backend.hpp")) GTEST_SKIP() << "the source tree is not at " << root_;
  }

  /// From the root of the tree.
  std::vector<fs::path> sources_in(const Words& layers) const {
    std::vector<fs::path> files;
    for (const std::string& layer : layers) {
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(root_ / layer)) {
        if (is_source(entry.path())) files.push_back(entry.path().lexically_relative(root_));
      }
    }
    EXPECT_FALSE(files.empty());
    return files;
  }

  Words lines_of(const fs::path& file) const {
    Words lines;
    std::ifstream source(root_ / file);
    for (std::string line; std::getline(source, line);) lines.push_back(line);
    return lines;
  }

  void expect_clear_of(const Words& layers, const std::vector<Taboo>& taboos,
                       const fs::path& except = {}) const {
    for (const fs::path& file : sources_in(layers)) {
      if (file == except) continue;
      for (const std::string& line : lines_of(file)) {
        for (const Taboo& taboo : taboos) EXPECT_FALSE(breaks(line, taboo)) << file << ": " << line;
      }
    }
  }

  fs::path root_ = PIXELRACE_SOURCE_DIR;
};

TEST_F(Layering, KernelsSeeNothingAboveThem) {
  expect_clear_of({"cuda"}, {{{"render/", "app/", "tests/"}}, kWindow});
  expect_clear_of({"cuda/base", "cuda/emulator", "cuda/kernels", "cuda/tuned", "cuda/device"}, {kFiles},
                  "cuda/emulator/report/json.hpp");
}

TEST_F(Layering, OnlyCudaOsCallsTheSystem) {
  expect_clear_of(
      {"cuda/base", "cuda/emulator", "cuda/kernels", "cuda/tuned", "cuda/device", "render", "app"}, {kPosix});
}

TEST_F(Layering, TheEmulatorKnowsNothingOfPixelsOrFlags) {
  expect_clear_of({"cuda/emulator"},
                  {{{"cuda/base/setting.hpp", "glm/"}, {"zbuffer", "Rgb", "Scene", "UsageError"}}});
}

TEST_F(Layering, TheRendererSeesNoFilesWindowsOrToolkit) {
  expect_clear_of({"render"}, {{{"app/", "tests/"}}, kFiles, kWindow, kCudaCalls});
}

TEST_F(Layering, TheAppNeverCallsTheToolkit) { expect_clear_of({"app"}, {{{"tests/"}}, kCudaCalls}); }

TEST_F(Layering, KernelsAreCompiledInCudaAlone) {
  for (const fs::path& file : sources_in({"render", "app"}))
    EXPECT_FALSE(file.extension().string().starts_with(".cu")) << file;
}

TEST_F(Layering, WhatLiesBelowTheFiguresNeedsNoWindow) {
  expect_clear_of(
      {"app/io", "app/library", "app/python", "app/scene", "app/kernel", "app/state", "app/bench"},
      {kWindow});
  expect_clear_of({"app/figures", "app/export"}, {{{"GLFW/", "glad/", "render/gl/"}}});
}

TEST_F(Layering, IncludesRunOneWayAmongTheFolders) {
  constexpr std::string_view kStart = "#include \"";
  for (const fs::path& file : sources_in({"cuda", "render", "app"})) {
    EXPECT_GE(layer_of(file).second, 0) << file << " lies in a folder that kLayers lacks";
    for (const std::string& line : lines_of(file)) {
      if (!line.starts_with(kStart)) continue;
      EXPECT_TRUE(may_include(file, line.substr(kStart.size(), line.rfind('"') - kStart.size())))
          << file << ": " << line;
    }
  }
}

TEST_F(Layering, AFolderCanBeTakenInAtAGlance) {
  std::map<fs::path, int> counts;
  for (const fs::path& file : sources_in({"cuda", "render", "app", "tests"})) ++counts[file.parent_path()];
  for (const auto& [folder, count] : counts) EXPECT_LE(count, 24) << folder;
}

// The linker would silently give one type the other's constructors and destructor.
TEST_F(Layering, NoTwoTypesOfANamespaceShareAName) {
  std::map<Words, fs::path> defined_in;
  for (const fs::path& file : sources_in({"cuda", "render", "app", "tests"})) {
    Words scope;
    for (const std::string& line : lines_of(file)) {
      std::string keyword, name;
      std::istringstream words(line);
      if (words >> keyword >> name && name.starts_with("alignas")) words >> name;
      if (line.starts_with("}  // namespace")) scope.pop_back();
      if (!line.ends_with(" {") && !line.ends_with("};")) continue;
      if (line.starts_with("namespace ")) scope.push_back(name == "{" ? file.string() : name);
      if (!line.starts_with("struct ") && !line.starts_with("class ")) continue;
      Words full_name = scope;
      full_name.push_back(name);
      const auto [first, is_new] = defined_in.emplace(full_name, file);
      EXPECT_TRUE(is_new) << name << " is in " << first->second << " and " << file;
    }
  }
  EXPECT_TRUE(defined_in.contains({"pixelrace", "Scene"}));
}

TEST_F(Layering, TheTestsMirrorTheSource) {
  for (const fs::path& file : sources_in({"tests"})) {
    const fs::path folder = file.parent_path().lexically_relative("tests");
    // Two are projects of their own, and the corpus is data.
    const bool stands_apart =
        folder.filename() == "fuzz" || folder.filename() == "own_kernel" || *folder.begin() == "corpus";
    EXPECT_TRUE(stands_apart || fs::is_directory(root_ / folder)) << file;
  }
}

TEST(LayeringRules, CatchWhatTheyAreMeantTo) {
  EXPECT_TRUE(may_include("app/io/ply/reader.cpp", "app/io/text/cells.hpp"));
  EXPECT_FALSE(may_include("app/io/ply/reader.cpp", "app/io/pcd/header.hpp"));
  EXPECT_FALSE(may_include("app/io/ply/reader.cpp", "app/io/formats.hpp"));
  EXPECT_FALSE(may_include("app/export/shot.cpp", "app/ui/shell/viewer.hpp"));
  EXPECT_FALSE(may_include("cuda/emulator/device/device.cpp", "cuda/emulator/warps/warp_executor.hpp"));
  EXPECT_FALSE(may_include("cuda/emulator/report/report.cpp", "cuda/kernels/depth/list.hpp"));
  EXPECT_FALSE(may_include("render/tasks/zbuffer.cpp", "render/scene/scene.hpp"));
  EXPECT_TRUE(breaks("#include <sys/mman.h>", kPosix));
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
