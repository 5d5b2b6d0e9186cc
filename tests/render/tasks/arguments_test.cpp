#include <gtest/gtest.h>

#include "cuda/base/text.hpp"
#include "render/tasks/checking.hpp"

namespace pixelrace {
namespace {

class Arguments : public testing::Test {
 protected:
  void SetUp() override {
    if (!emu::describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
  }

  static emu::Report check(const std::string& text, const char* arguments) {
    Progress progress;
    return check_kernel(
               {.text = text, .grid = "1", .block = "1", .arguments = arguments, .task = free_launch_task()},
               {}, progress)
        .report;
  }
};

constexpr const char* kJob = R"(
    struct Point { float3 at; bool is_seen; unsigned level : 3; int ends[2]; };
    struct Job { short count; const Point* points; Point first; };
    __global__ void k(Job job, int** rows, size_t size, const uchar3* pixels) {
      const Point& p = job.points[job.count - 1];
      printf("%g %d %d %d, %d %d, %d %zu %d", p.at.y, p.is_seen, p.level, p.ends[1], job.first.level, job.first.ends[0], rows[1][2], size, pixels[1].z);
    })";

TEST_F(Arguments, TakeTheTypesOfTheirParameters) {
  EXPECT_EQ(check(kJob,
                  "{3, [{{1,2.5,3},true,5,[6,-7]}]*3, {{0,0,0},0,2,[9]*2}}, [[1],[2,3]*2], 5000000000, "
                  "[{1,2,3},{4,5,255}]")
                .printed,
            "2.5 1 5 -7, 2 9, 2 5000000000 255");
}

TEST_F(Arguments, AreRandomWithinTheirRangeAndBySeed) {
  const std::string text = R"(__global__ void k(const int* a, const float* b, const int* c) {
      int low = 99, high = -99;
      float sum = 0;
      for (int i = 0; i < 1000; ++i) low = min(low, a[i]), high = max(high, a[i]), sum += b[i];
      printf("%d %d %.0f|%d %d|%d %d", low, high, sum / 100, a[0], a[1], c[0], c[1]);
    })";
  EXPECT_TRUE(check(text, "random:1000:-3..3,random:1000,random:2").printed.starts_with("-3 3 5|"));
  const auto parts = [&](const char* arguments) { return split(check(text, arguments).printed, '|'); };
  const std::vector<std::string> plain = parts("random:1000,random:1000:10..10,random:1000");
  EXPECT_EQ(plain.at(0), "0 99 100");
  EXPECT_NE(plain.at(1), plain.at(2));
  EXPECT_EQ(plain, parts("random:1000,random:1000:10..10,random:1000"));
  const std::vector<std::string> seeded = parts("random:1000:seed=7,random:1000,random:2:seed=7");
  EXPECT_EQ(seeded.at(1), seeded.at(2));
  EXPECT_NE(seeded.at(1), plain.at(1));
}

TEST_F(Arguments, ThatAreWrongAreAnsweredWithTheParameters) {
  const std::string text =
      "struct Size { int w, h; };\n__global__ void k(float* out, long n, int m, Size size) { *out = 1; }";
  const char* list = "k(float* out, long n, int m, Size size)";
  for (const auto& [arguments, words] :
       std::vector<std::pair<const char*, const char*>>{{"zeros:4", "has 4 parameters"},
                                                        {"4,1,1,{1,2}", "needs a buffer"},
                                                        {"zeros:4,zeros:8,1,{1,2}", "n is of the type long"},
                                                        {"zeros:4,1,3000000000,{1,2}", "fits its 32 bits"},
                                                        {"zeros:4,1,1,{1}", "{int w, int h}"},
                                                        {"zeros:4,1,1,{1,2.5}", "size.h"},
                                                        {"[[1]],1,1,{1,2}", "out[0]"},
                                                        {"random:4:2..1,1,1,{1,2}", "a range"}}) {
    const emu::Report report = check(text, arguments);
    EXPECT_EQ(report.verdict, emu::Verdict::kError) << arguments;
    EXPECT_NE(report.summary.find(words), std::string::npos) << report.summary;
    EXPECT_NE(report.hint.find(list), std::string::npos) << report.hint;
  }
  EXPECT_EQ(check(text, "random:1024,32,32,{32,32}").verdict, emu::Verdict::kRight);
  EXPECT_NE(check(text, "").hint.find("'random:1024,32,32,{32,32}'"), std::string::npos);
  for (const char* unreadable : {"[1,2", "{1,,2}", "ones:4", "random:4:low", "[1]*x", "1 2"}) {
    try {
      check(text, unreadable);
      ADD_FAILURE() << unreadable;
    } catch (const UsageError& error) {
      EXPECT_NE(std::string(error.what()).find(list), std::string::npos) << error.what();
    }
  }
  EXPECT_THROW(check(text, "[1]*99999999999999,1,1,{1,2}"), UsageError);
}

TEST(ArgumentFiles, AreRenamedWhereverTheyStand) {
  EXPECT_EQ(with_files_renamed("a.npy, {1, b c.npy},[2].npy,[d.npy]",
                               [](const std::string& name) { return "in/" + name; }),
            "in/a.npy, {1, in/b c.npy},in/[2].npy,[in/d.npy]");
}

}  // namespace
}  // namespace pixelrace
