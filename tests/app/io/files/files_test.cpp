#include <csignal>
#include <future>
#include "app/io/files/input_file.hpp"

#include "app/io/files/json.hpp"
#include "app/io/files/output_file.hpp"
#include "cuda/os/part_file.hpp"
#include "cuda/os/scratch_folder.hpp"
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
  EXPECT_EQ(InputFile(path).read_text(), "earlier");
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(scratch("out")), {}), 1);
  EXPECT_TRUE(fails_with([] { write_file(scratch("absent/a.pbm"), [](std::ostream&) {}); }, "No such file"));
  EXPECT_TRUE(fails_with([] { InputFile(save("big.json", std::string(kMaxTextBytes + 1, ' '))).read_text(); },
                         "1 MiB"));
  EXPECT_TRUE(fails_with([] { InputFile(save("big.cu", std::string(3000, ' '))).read_text(2048); }, "2 KiB"));
}

TEST(Json, NamesThePlaceAndLimitsDepth) {
  const auto nested = [](int depth) { return std::string(depth, '[') + std::string(depth, ']'); };
  EXPECT_EQ(parse_json(nested(64), "a").dump(), nested(64));
  EXPECT_TRUE(fails_with([&] { parse_json(nested(65), "a"); },
                         "a: line 1, column 65: JSON may be nested at most 64"));
  EXPECT_TRUE(fails_with([] { parse_json("{\n \"a\": ?}", "a"); }, "a: line 2, column 7"));
  EXPECT_TRUE(fails_with([] { parse_json("[1e999]", "a"); }, "overflow"));
}

TEST(Json, KeepsANameThatIsNotUtf8) {
  for (const std::string name : {"caf\xE9.laz", "\xFF", "Brücke %41.laz", ""})
    EXPECT_EQ(unescape_bytes(Json::parse(Json(escape_bytes(name)).dump())), name);
}

TEST(Fingerprint, StaysWhatScenesHaveStored) {
  EXPECT_EQ(InputFile(save("a", "123456789")).fingerprint(), "9-62183ab2");
}

namespace fs = std::filesystem;

class OutputFile : public testing::Test {
 protected:
  static void check_outputs(const std::vector<fs::path>& outputs, const std::vector<fs::path>& inputs) {
    OutputCheck check(inputs);
    for (const fs::path& output : outputs) check.add({output, kPictureKind});
  }
  fs::path at(const char* name) const { return folder_.path() / name; }
  ptrdiff_t file_count() const { return std::distance(fs::directory_iterator(folder_.path()), {}); }

 private:
  ScratchFolder folder_;
};

TEST_F(OutputFile, IsRefusedOverAnInputOrAnotherOutputUnderAnyName) {
  write_text(at("in"), "points");
  fs::create_symlink("in", at("soft"));
  fs::create_hard_link(at("in"), at("hard"));
  fs::create_directory_symlink(".", at("here"));
  for (const char* name : {"in", "soft", "hard", "here/./in"})
    EXPECT_TRUE(fails_with([&] { check_outputs({at(name)}, {at("in")}); }, "also an input")) << name;
  fs::create_symlink("new", at("dangling"));
  for (const char* name : {"new", "here/new", "dangling"})
    EXPECT_TRUE(fails_with([&] { check_outputs({at("new"), at(name)}, {}); }, "are one file")) << name;
  check_outputs({at("new"), at("other"), "/dev/null", "/dev/null"}, {at("in")});
  EXPECT_EQ(file_count(), 5) << "checking leaves nothing";
}

TEST_F(OutputFile, IsRefusedWhereItCannotBeWritten) {
  write_text(at("kept"), "earlier");
  fs::permissions(at("kept"), fs::perms::owner_read);
  EXPECT_TRUE(fails_with([&] { check_outputs({at("kept")}, {}); }, "read-only"));
  EXPECT_TRUE(fails_with([&] { write_text(at("kept"), "later"); }, "read-only"));
  EXPECT_TRUE(fails_with([&] { check_outputs({at(".")}, {}); }, "it is a folder"));
  EXPECT_TRUE(fails_with([&] { check_outputs({at("absent/a")}, {}); }, "there is no folder"));
  EXPECT_TRUE(fails_with([&] { check_outputs({at(std::string(300, 'a').c_str())}, {}); }, "too long"));
  EXPECT_TRUE(fails_with([&] { check_outputs({"/proc/a"}, {}); }, "cannot write it"));
  EXPECT_EQ(contents(at("kept")), "earlier");
}

TEST_F(OutputFile, ReplacesOnlyAnEmptyFileOrOneOfItsOwnKind) {
  const auto npy = [](const std::string& type, const std::string& shape) {
    return "\x93NUMPY1234{'descr': '" + type + "', 'fortran_order': False, 'shape': " + shape + ", }\n";
  };
  const auto png = [](char bits, char colour) { return "\x89PNG" + std::string(20, ' ') + bits + colour; };
  const std::vector<std::string> known{R"({"format": "pixelrace-scene"})",
                                       R"({"format": "pixelrace-course"})",
                                       "file,verdict\n\"a,b\",right\n",
                                       "depth_test,ms\n",
                                       png(8, 6),
                                       png(16, 0),
                                       npy("<f4", "(48, 64)"),
                                       npy("<i8", "(48, 64)"),
                                       "P1\n",
                                       "Pf\n"};
  std::vector<std::string> all{"LASF",
                               "ply\n",
                               "1 2 3\n",
                               "// a kernel",
                               R"({"a": "pixelrace-scene"})",
                               "{ damaged",
                               "file,verdict,grade\n",
                               "file,verdict\na,right,7\n",
                               npy("<f4", "(5000, 3)"),
                               npy("<f4", "(48, 64, 3)")};
  all.insert(all.end(), known.begin(), known.end());
  for (const std::string& text : known) {
    for (const std::string& earlier : all) {
      write_text({at("a"), IfTaken::kReplace}, earlier);
      const bool is_refused = fails_with([&] { write_text(at("a"), text); }, "--overwrite");
      EXPECT_EQ(is_refused, text != earlier) << text << " over " << earlier;
      EXPECT_EQ(contents(at("a")), earlier);
    }
  }
  write_text({at("a"), IfTaken::kReplace}, "LASF,\n1");
  EXPECT_TRUE(fails_with([&] { write_text(at("a"), "LASF,\n2"); }, "--overwrite"));
  for (const char* earlier : {"",
                              "\xEF\xBB\xBF"
                              "file,verdict\r\na,wrong\r\n"}) {
    write_text({at("a"), IfTaken::kReplace}, earlier);
    write_text(at("a"), known[2]);
    EXPECT_EQ(contents(at("a")), known[2]);
  }
  EXPECT_EQ(file_count(), 1);
}

TEST_F(OutputFile, NumberedFilesWrittenAtOnceAllSurvive) {
  std::vector<std::future<fs::path>> writers(8);
  for (size_t i = 0; i < writers.size(); ++i)
    writers[i] = std::async(std::launch::async, [this, i] {
      return write_text({at("a.txt"), IfTaken::kNextNumber}, std::to_string(i));
    });
  for (size_t i = 0; i < writers.size(); ++i) EXPECT_EQ(contents(writers[i].get()), std::to_string(i));
  EXPECT_EQ(file_count(), 8);
  EXPECT_TRUE(fs::exists(at("a-008.txt")));
}

TEST_F(OutputFile, GivesWayToAFileThatTookItsNameMeanwhile) {
  const auto slow = [&](std::ostream& /*out*/) { write_text(at("a"), "the other's"); };
  EXPECT_TRUE(fails_with([&] { write_file({at("a"), IfTaken::kFail}, slow); }, "another file has this name"));
  EXPECT_EQ(contents(at("a")), "the other's");
  EXPECT_EQ(file_count(), 1);
}

TEST_F(OutputFile, LeavesNothingWhenCancelledOrSignalled) {
  Progress progress;
  progress.cancel();
  EXPECT_THROW(write_text({at("a"), IfTaken::kReplace, &progress}, "text"), Cancelled);
  const auto die_halfway = [](std::ostream& out) {
    out << "half" << std::flush;
    std::raise(SIGTERM);
  };
  EXPECT_EXIT(write_file(at("a"), die_halfway), testing::KilledBySignal(SIGTERM), "");
  // With its last step to go, a file has a name of its own on any file system.
  EXPECT_EXIT(
      {
        PartFile part(at("."));
        part.close();
        std::raise(SIGTERM);
      },
      testing::KilledBySignal(SIGTERM), "");
  EXPECT_EQ(file_count(), 0);
}

}  // namespace
}  // namespace pixelrace
