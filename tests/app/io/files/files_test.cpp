#include "app/io/files/files.hpp"
#include "app/io/files/json.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

TEST(Files, AFailedWriteLeavesTheEarlierFileAndNothingElse) {
  std::filesystem::create_directory(scratch("out"));
  const auto path = scratch("out/kept");
  write_file(path, [](std::ostream& out) {
    out << "\xEF\xBB\xBF"
           "earlier";
  });
  EXPECT_TRUE(fails_with([&] { write_file(path, [](std::ostream& out) { out.setstate(std::ios::badbit); }); },
                         "kept: cannot write it"));
  EXPECT_EQ(read_small_file(path), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch("out")), {}), 1);
  EXPECT_TRUE(fails_with([] { write_file(scratch("absent/a.pbm"), [](std::ostream&) {}); }, "No such file"));
  EXPECT_TRUE(
      fails_with([] { read_small_file(save("big.json", std::string(kMaxTextBytes + 1, ' '))); }, "1 MiB"));
}

TEST(Json, NamesThePlaceAndLimitsDepth) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(parse_json(nested(64), "a").dump(), nested(64));
  EXPECT_TRUE(fails_with([&] { parse_json(nested(65), "a"); },
                         "a: line 1, column 65: JSON may be nested at most 64"));
  EXPECT_TRUE(fails_with([] { parse_json("{\n \"a\": ?}", "a"); }, "a: line 2, column 7"));
  EXPECT_TRUE(fails_with([] { parse_json("[1e999]", "a"); }, "overflow"));
}

}  // namespace
}  // namespace pixelrace
