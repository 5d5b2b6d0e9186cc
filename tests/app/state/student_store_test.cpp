#include "app/state/student_store.hpp"

#include <thread>

#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;
using StoredProgress = InScratchFolder;

struct LogbookOfAWindow {
  LogbookOfAWindow() { logbook.keep_in("."); }

  Notices notices;
  Preferences preferences;
  Logbook logbook{notices, preferences};
};

TEST_F(StoredProgress, VersionOneOpensWholeAndTwoWindowsShareIt) {
  fs::copy(PIXELRACE_FIXTURES "/progress-v1.json", "progress.json");
  LogbookOfAWindow first, second;
  first.logbook.note_text("a/one", "", "caf\xE9");
  first.logbook.note_hints("a/one", 3);
  second.logbook.note_pass("a/one");
  second.logbook.note_hints("a/one", 1);
  const LogbookOfAWindow later;
  EXPECT_EQ(later.logbook.of("first-week/indices"), (Logbook::Entry{"// Brücke\n", "", 2, true}));
  EXPECT_EQ(later.logbook.of("first-week/lost-update").moves, "0x3,1");
  EXPECT_EQ(later.logbook.of("a/one"), (Logbook::Entry{"caf\xE9", "", 3, true}));
  EXPECT_TRUE(later.notices.list().empty());
}

TEST_F(StoredProgress, KeepsBothTextsIfTwoWindowsEditOneLevel) {
  LogbookOfAWindow first, second;
  first.logbook.note_text("a/one", "", "// first");
  second.logbook.note_hints("a/one", 1);
  second.logbook.note_text("a/one", "", "// second");
  second.logbook.note_text("a/one", "// second", "// second, and more");
  EXPECT_EQ(LogbookOfAWindow().logbook.of("a/one").text, "// second, and more");
  EXPECT_EQ(read("unsaved/kernel-001.cu"), "// first");
  EXPECT_FALSE(fs::exists("unsaved/kernel-002.cu"));
}

TEST_F(StoredProgress, IsWrittenOnceItCanBeAndItsTextIsSafeMeanwhile) {
  LogbookOfAWindow window;
  window.logbook.note_hints("a/one", 1);
  fs::permissions("progress.json", fs::perms::owner_read);
  window.logbook.note_text("a/one", "", "// mine");
  window.logbook.note_pass("a/one");
  EXPECT_THROW(window.logbook.flush(), Error);
  EXPECT_EQ(window.notices.list().size(), 1U);
  EXPECT_EQ(read("unsaved/kernel-001.cu"), "// mine");

  fs::permissions("progress.json", fs::perms::owner_all);
  for (int tries = 0; tries < 3000 && !window.logbook.is_flushed(); ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    window.logbook.update();
  }
  EXPECT_EQ(LogbookOfAWindow().logbook.of("a/one"), (Logbook::Entry{"// mine", "", 1, true}));
  EXPECT_TRUE(window.notices.list().empty());
}

TEST_F(StoredProgress, HoldsAReplacedTextUntilItsCopyIsWritten) {
  write("unsaved", "in the way");
  LogbookOfAWindow window;
  window.logbook.keep_copy(nullptr, "// replaced");
  EXPECT_FALSE(window.logbook.is_flushed());
  fs::remove("unsaved");
  window.logbook.flush();
  EXPECT_EQ(read(window.preferences.recent.at(0).at(0)), "// replaced");
}

TEST_F(StoredProgress, IfDamagedIsSetAsideAndIfOfALaterReleaseIsLeftAlone) {
  const std::string newer = R"({"format": "pixelrace-progress", "version": 2})";
  for (const std::string& text : {newer, newer.substr(0, 20)}) {
    write("progress.json", text);
    LogbookOfAWindow window;
    window.logbook.note_hints("a/one", 1);
    EXPECT_EQ(window.notices.list().size(), 1U);
    EXPECT_EQ(window.logbook.is_flushed(), text != newer);
    EXPECT_EQ(read(text == newer ? "progress.json" : "damaged-progress-001.json"), text);
  }
}

}  // namespace
}  // namespace pixelrace
