// The small programs in tests/corpus/programs, whose cases.cuh says how they are labelled.
#include <fmt/format.h>

#include <set>
#include <sstream>

#include "app/run/running.hpp"
#include "app/run/toolkit.hpp"
#include "cuda/device/gpu.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

struct ProgramCase {
  std::string name, label;
  std::set<int> marked_lines;

  std::optional<std::string> output() const {
    constexpr std::string_view kRight = "right: ";
    return label.starts_with(kRight) ? std::optional(label.substr(kRight.size()) + '\n') : std::nullopt;
  }
};

class ProgramCorpus : public WithNvcc, public testing::WithParamInterface<const char*> {
 protected:
  static std::string file() {
    return fmt::format(PIXELRACE_SOURCE "/tests/corpus/programs/{}.cu", GetParam());
  }

  /// The first line may give flags for nvcc.
  static std::string flags() {
    constexpr std::string_view kFlags = "// flags: ";
    const std::string text = read(file());
    return text.starts_with(kFlags) ? text.substr(kFlags.size(), text.find('\n') - kFlags.size()) : "";
  }

  static std::vector<ProgramCase> cases() {
    std::vector<ProgramCase> all;
    ProgramCase next;
    std::istringstream text(read(file()));
    int number = 0;
    for (std::string line, before; std::getline(text, line); before = line) {
      ++number;
      if (line.ends_with("// <-")) next.marked_lines.insert(number);
      const bool opens = line.starts_with("CASE(");
      if (opens) next = {line.substr(5, line.find(')') - 5), before.substr(3), next.marked_lines};
      if (!next.name.empty() && (line == "}" || (opens && line.ends_with('}'))))
        all.push_back(std::exchange(next, {}));
    }
    EXPECT_GE(all.size(), 8U);
    return all;
  }
};

TEST_P(ProgramCorpus, GetsItsLabels) {
  for (const ProgramCase& each : cases()) {
    const Checked checked = run_checked(fmt::format("'{}' -w {} -- {}", file(), flags(), each.name));
    // NVIDIA's wheels of nvcc come without cuBLAS and cuRAND.
    if (checked.err.find(".h: No such file") != std::string::npos) GTEST_SKIP() << checked.err;
    SCOPED_TRACE(each.name + '\n' + checked.err);
    EXPECT_EQ(checked.status, each.output() ? 0 : 3);
    if (each.output()) {
      EXPECT_EQ(checked.findings["verdict"], "right");
      EXPECT_EQ(checked.out, each.output());
    }
    std::set<int> unnamed = each.marked_lines;
    for (const Json& finding : checked.findings["findings"]) {
      EXPECT_EQ(finding["kind"], each.label);
      for (const Json& place : finding["places"]) {
        if (fs::equivalent(place["file"].get<std::string>(), file())) unnamed.erase(place["line"].get<int>());
      }
    }
    EXPECT_EQ(unnamed, std::set<int>());

    // Recording a run changes nothing in it.
    const Checked recorded =
        run_checked(fmt::format("--pictures out '{}' -w {} -- {}", file(), flags(), each.name));
    EXPECT_EQ(recorded.status, checked.status) << recorded.err;
    EXPECT_EQ(recorded.findings["findings"].size(), checked.findings["findings"].size()) << recorded.err;
    EXPECT_EQ(recorded.findings["verdict"], checked.findings["verdict"]) << recorded.err;
    if (!each.output()) continue;
    EXPECT_EQ(recorded.out, checked.out);
    for (const Json& picture : recorded.findings["pictures"]) {
      for (const Json& fault : picture["faults"])
        EXPECT_TRUE(fault["kind"].get<std::string>().ends_with("unwritten")) << picture;
    }
  }
}

class RacesOfTheCorpus : public ProgramCorpus {};

TEST_P(RacesOfTheCorpus, AreRepeatedByTheStepper) {
  const RunListener quiet{[](std::string_view /*label*/, const emu::Report& /*report*/) {},
                          [](const std::string& /*note*/) {}, [](const Progress* /*launch*/) { return true; },
                          [](std::string_view /*output*/) {}};
  const ScratchFolder cache;
  Arguments arguments{file(), "-w"};
  std::istringstream words(flags());
  arguments.insert(arguments.end(), std::istream_iterator<std::string>(words), {});
  size_t stepped = 0;
  for (const ProgramCase& each : cases()) {
    emu::Recording recording;
    if (each.label == "race") build_and_run({arguments, {each.name}}, {cache.path()}, quiet, &recording);
    for (const auto& [number, found] : recording.findings) {
      if (found.race == nullptr) continue;
      Progress progress;
      const emu::RaceStepping race(*found.race, progress);
      const emu::Trace trace = race.trace(race.opening().moves, false, progress);
      EXPECT_TRUE(trace.failure && trace.failure->race && trace.failure->is_among(trace.witness.threads))
          << each.name << ": " << (trace.failure ? trace.failure->message : "");
      ++stepped;
    }
  }
  EXPECT_GT(stepped, 0U);
}

INSTANTIATE_TEST_SUITE_P(Files, RacesOfTheCorpus, testing::Values("groups", "kernels", "sizes"),
                         [](const auto& file) { return std::string(file.param); });

TEST_P(ProgramCorpus, PrintsTheSameOnTheGpu) {
  if (const std::string problem = query_gpu().problem; !problem.empty()) GTEST_SKIP() << problem;
  ASSERT_EQ(
      run(fmt::format("-w {} -arch=native '{}' -o program", flags(), file()), find_nvcc().value()).status, 0);
  for (const ProgramCase& each : cases()) {
    if (!each.output()) continue;
    EXPECT_EQ(run(each.name, "timeout 20 ./program").out, each.output()) << each.name;
  }
}

INSTANTIATE_TEST_SUITE_P(Files, ProgramCorpus,
                         testing::Values("calls", "graphs", "groups", "objects", "textures", "host",
                                         "kernels", "sizes", "streams", "unwritten"),
                         [](const auto& file) { return std::string(file.param); });

INSTANTIATE_TEST_SUITE_P(Libraries, ProgramCorpus,
                         testing::Values("blas", "halves", "templates", "tensor_cores"),
                         [](const auto& file) { return std::string(file.param); });

using ExamplePrograms = WithNvcc;
const std::string kExamples = "'" PIXELRACE_SOURCE "/examples/programs/'";

TEST_F(ExamplePrograms, DrawALineAndARipple) {
  const std::string line = succeed("run " + kExamples + "line.cu"), head = "P1\n100 50\n";
  ASSERT_TRUE(line.starts_with(head));
  EXPECT_EQ(std::ranges::count(line.substr(head.size()), '1'), 62) << "one pixel in each column";
  const std::string ripple = succeed("run " + kExamples + "ripple.cu -- 0");
  const auto grey_at = [&](int x, int y) {
    return static_cast<uint8_t>(ripple.at(ripple.size() - 256 * 192 + y * 256 + x));
  };
  EXPECT_EQ(grey_at(128, 96), 254);
  EXPECT_EQ(grey_at(128 + 25, 96), 0);
}

TEST_F(ExamplePrograms, TheZBufferRacesAsTheReadmeShows) {
  fs::copy_file(PIXELRACE_SOURCE "/examples/programs/zbuffer.cu", "zbuffer.cu");
  const Checked racy = run_checked("zbuffer.cu");
  EXPECT_EQ(racy.status, 3);
  const std::string readme = read(PIXELRACE_SOURCE "/README.md");
  EXPECT_NE(readme.find(racy.err.substr(0, racy.err.rfind("\npixelrace: "))), std::string::npos) << racy.err;
  EXPECT_NE(readme.find(racy.out), std::string::npos) << racy.out;
  EXPECT_EQ(succeed("run zbuffer.cu -DATOMIC"), "0 of 768 pixels are wrong\n");
}

}  // namespace
}  // namespace pixelrace
