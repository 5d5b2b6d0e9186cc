#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

#include "app/io/files/json.hpp"
#include "app/scene/document.hpp"
#include "cuda/os/scratch_folder.hpp"

namespace pixelrace {

struct Outcome {
  int status;
  std::string out, err;
};

/// Each test works in an empty folder of its own, which holds `three.ply` and its preferences.
class InScratchFolder : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// Runs the real program. Both are shell text.
  static Outcome run(const std::string& arguments, const std::string& program = "'" PIXELRACE_PROGRAM "'");
  /// Expects success, and returns the standard output.
  static std::string succeed(const std::string& arguments);
  static void expect_refusal(const std::string& arguments, int status, const std::string& message);

  static void expect_warning(const std::string& arguments, const std::string& message);
  static void expect_silence(const std::string& arguments);

  static Document open_document(const std::string& file);
  static Scene open_scene(const std::string& file) { return open_document(file).scene.value_or(Scene()); }
  static void write(const std::filesystem::path& file, const std::string& text);
  static std::string read(const std::filesystem::path& file);

 private:
  std::filesystem::path before_;
  ScratchFolder folder_;
};

/// For tests that compile kernels.
class WithACompiler : public InScratchFolder {
 protected:
  void SetUp() override;
};

/// For tests that build whole programs.
class WithNvcc : public InScratchFolder {
 protected:
  void SetUp() override;

  struct Checked : Outcome {
    /// This is what --findings has written.
    Json findings;
  };
  /// Runs `pixelrace run`. The arguments are shell text, and so is `before`, which may set variables or pipe
  /// into it.
  static Checked run_checked(const std::string& arguments, const std::string& before = "");
};

/// `text` with its first `old` replaced, which must be there.
std::string with_replaced(std::string text, const std::string& old, const std::string& replacement);

/// Puts the three points of `three.ply` on the pixels (4,4) and (6,4) of a 9x9 image. Red hides blue.
constexpr const char* kThreePointView =
    " --size 9x9 --intrinsics 4,4,4,4 --eye 0,0,0 --target 0,0,1 --up 0,-1,0 --point-size 1 --shading none ";

}  // namespace pixelrace
