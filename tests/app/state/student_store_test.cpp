#include "app/state/student_store.hpp"

#include <thread>

#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;
using StoredProgress = InScratchFolder;

struct WindowWithAStore {
  WindowWithAStore() { student_store.set_folder("."); }

  Notices notices;
  Preferences preferences;
  StudentStore student_store{notices, preferences};
};

TEST_F(StoredProgress, VersionOneOpensWholeAndTwoWindowsShareIt) {
  fs::copy(PIXELRACE_FIXTURES "/progress-v1.json", "progress.json");
  WindowWithAStore first, second;
  first.student_store.record_text("a/one", "", "caf\xE9");
  first.student_store.record_hints("a/one", 3);
  second.student_store.record_pass("a/one");
  second.student_store.record_hints("a/one", 1);
  const WindowWithAStore later;
  EXPECT_EQ(later.student_store.of("first-week/indices"), (StudentStore::Entry{"// Brücke\n", "", 2, true}));
  EXPECT_EQ(later.student_store.of("first-week/lost-update").moves, "0x3,1");
  EXPECT_EQ(later.student_store.of("a/one"), (StudentStore::Entry{"caf\xE9", "", 3, true}));
  EXPECT_TRUE(later.notices.list().empty());
}

TEST_F(StoredProgress, VersionTwoOpensWhole) {
  fs::copy(PIXELRACE_FIXTURES "/progress-v2.json", "progress.json");
  EXPECT_EQ(WindowWithAStore().student_store.of("first-week/lost-update"),
            (StudentStore::Entry{"", "0x2,1x2,0", 1, false, emu::Build::kAsWritten}));
}

TEST_F(StoredProgress, KeepsBothTextsIfTwoWindowsEditOneLevel) {
  WindowWithAStore first, second;
  first.student_store.record_text("a/one", "", "// first");
  second.student_store.record_hints("a/one", 1);
  second.student_store.record_text("a/one", "", "// second");
  second.student_store.record_text("a/one", "// second", "// second, and more");
  EXPECT_EQ(WindowWithAStore().student_store.of("a/one").text, "// second, and more");
  EXPECT_EQ(read("unsaved/kernel-001.cu"), "// first");
  EXPECT_FALSE(fs::exists("unsaved/kernel-002.cu"));
}

TEST_F(StoredProgress, IsWrittenOnceItCanBeAndItsTextIsSafeMeanwhile) {
  WindowWithAStore window;
  window.student_store.record_hints("a/one", 1);
  fs::permissions("progress.json", fs::perms::owner_read);
  window.student_store.record_text("a/one", "", "// mine");
  window.student_store.record_pass("a/one");
  EXPECT_THROW(window.student_store.flush(), Error);
  EXPECT_EQ(window.notices.list().size(), 1U);
  EXPECT_EQ(read("unsaved/kernel-001.cu"), "// mine");

  fs::permissions("progress.json", fs::perms::owner_all);
  for (int tries = 0; tries < 3000 && !window.student_store.is_flushed(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    window.student_store.update();
  }
  EXPECT_EQ(WindowWithAStore().student_store.of("a/one"), (StudentStore::Entry{"// mine", "", 1, true}));
  EXPECT_TRUE(window.notices.list().empty());
}

TEST_F(StoredProgress, HoldsAReplacedTextUntilItsCopyIsWritten) {
  write("unsaved", "in the way");
  WindowWithAStore window;
  window.student_store.keep_copy(nullptr, "// replaced");
  EXPECT_FALSE(window.student_store.is_flushed());
  fs::remove("unsaved");
  window.student_store.flush();
  EXPECT_EQ(read(window.preferences.recent.at(0).at(0)), "// replaced");
}

TEST_F(StoredProgress, IfDamagedIsSetAsideAndIfOfALaterReleaseIsLeftAlone) {
  const std::string newer = R"({"format": "pixelrace-progress", "version": 3})";
  for (const std::string& text : {newer, newer.substr(0, 20)}) {
    write("progress.json", text);
    WindowWithAStore window;
    window.student_store.record_hints("a/one", 1);
    EXPECT_EQ(window.notices.list().size(), 1U);
    EXPECT_EQ(window.student_store.is_flushed(), text != newer);
    EXPECT_EQ(read(text == newer ? "progress.json" : "damaged-progress-001.json"), text);
  }
}

}  // namespace
}  // namespace pixelrace
