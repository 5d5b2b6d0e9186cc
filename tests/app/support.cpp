#include "tests/app/support.hpp"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "app/run/toolkit.hpp"
#include "cuda/emulator/compiler/compiler.hpp"

namespace pixelrace {
namespace fs = std::filesystem;

void InScratchFolder::SetUp() {
  before_ = fs::current_path();
  fs::current_path(folder_.path());
  fs::copy_file(PIXELRACE_FIXTURES "/three.ply", "three.ply");
  setenv("XDG_CONFIG_HOME", (fs::current_path() / ".config").c_str(), 1);
}

void InScratchFolder::TearDown() { fs::current_path(before_); }

Outcome InScratchFolder::run(const std::string& arguments, const std::string& program) {
  const std::string command = fmt::format(
      "export DISPLAY= WAYLAND_DISPLAY= XDG_CACHE_HOME=$PWD/.cache; ({} {}) "
      ">.out 2>.err; echo $? >.status",
      program, arguments);
  EXPECT_EQ(std::system(command.c_str()), 0);
  return {std::stoi(read(".status")), read(".out"), read(".err")};
}

std::string InScratchFolder::succeed(const std::string& arguments) {
  const Outcome outcome = run(arguments);
  EXPECT_EQ(outcome.status, 0) << arguments << "\n" << outcome.err;
  return outcome.out;
}

void InScratchFolder::expect_refusal(const std::string& arguments, int status, const std::string& message) {
  const Outcome outcome = run(arguments);
  EXPECT_EQ(outcome.status, status) << arguments;
  EXPECT_NE(outcome.err.find(message), std::string::npos) << arguments << "\n" << outcome.err;
}

void InScratchFolder::expect_warning(const std::string& arguments, const std::string& message) {
  expect_refusal(arguments, 0, message);
}

void InScratchFolder::expect_silence(const std::string& arguments) {
  const Outcome outcome = run(arguments);
  EXPECT_EQ(outcome.status, 0) << arguments;
  EXPECT_EQ(outcome.err, "") << arguments;
}

Document InScratchFolder::open_document(const std::string& file) {
  Progress unwatched;
  return open_inputs({file}, false, unwatched);
}

void InScratchFolder::write(const fs::path& file, const std::string& text) {
  std::ofstream(file, std::ios::binary) << text;
}

std::string InScratchFolder::read(const fs::path& file) {
  std::ostringstream text;
  text << std::ifstream(file, std::ios::binary).rdbuf();
  return text.str();
}

void WithNvcc::SetUp() {
  InScratchFolder::SetUp();
  if (!find_nvcc()) GTEST_SKIP() << "there is no nvcc";
}

WithNvcc::Checked WithNvcc::run_checked(const std::string& arguments, const std::string& before) {
  fs::remove(".findings.json");
  const Outcome outcome =
      run("run --findings .findings.json " + arguments, before + " '" PIXELRACE_PROGRAM "'");
  return {outcome, Json::parse(read(".findings.json"), nullptr, false)};
}

void WithACompiler::SetUp() {
  InScratchFolder::SetUp();
  static const bool kHasOne = emu::describe_compiler().has_value();
  if (!kHasOne) GTEST_SKIP() << "there is no NVRTC";
}

std::string with_replaced(std::string text, const std::string& old, const std::string& replacement) {
  return text.replace(text.find(old), old.size(), replacement);
}

}  // namespace pixelrace
