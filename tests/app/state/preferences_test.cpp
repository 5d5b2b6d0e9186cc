#include "app/state/preferences.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class StoredPreferences : public InScratchFolder {
 protected:
  /// Runs the window on this file, and opens a scan in it.
  void use(const std::string& text) {
    write("preferences.json", text);
    Preferences preferences;
    PreferenceStore store(".", preferences, notices_);
    preferences.remember(kScan);
    store.save();
  }

  static constexpr const char* kScan = "/scans/caf\xE9.laz";
  Notices notices_;
};

TEST_F(StoredPreferences, VersionThreeAddsThePanelsWidth) {
  Preferences expected = load_preferences(PIXELRACE_FIXTURES "/preferences-v2.json");
  EXPECT_EQ(std::exchange(expected.panel_width, 720), 0);
  EXPECT_EQ(load_preferences(PIXELRACE_FIXTURES "/preferences-v3.json"), expected);
}

TEST_F(StoredPreferences, ADamagedFileIsSetAsideAndReplaced) {
  for (const char* text : {"", "{\"format\": \"pixelrace-pre",
                           R"({"format": "pixelrace-preferences", "version": 1, "recent": 3})"}) {
    use(text);
    EXPECT_EQ(load_preferences("preferences.json").recent.at(0), std::vector<std::string>{kScan}) << text;
  }
  EXPECT_EQ(read("damaged-preferences-001.json"), "{\"format\": \"pixelrace-pre");
  EXPECT_EQ(notices_.list().size(), 3U);
}

TEST_F(StoredPreferences, ThoseOfALaterReleaseAreLeftAlone) {
  const std::string later = R"({"format": "pixelrace-preferences", "version": 99})";
  use(later);
  EXPECT_EQ(read("preferences.json"), later);
}

TEST_F(StoredPreferences, TwoWindowsKeepEachOthersRecentFiles) {
  std::array<Preferences, 2> windows;
  PreferenceStore first(".", windows[0], notices_), second(".", windows[1], notices_);
  windows[0].remember("/a.cu");
  windows[0].text_scale = 2;
  first.save();
  windows[1].remember("/b.laz");
  second.save();
  const Preferences stored = load_preferences("preferences.json");
  EXPECT_EQ(stored.recent, (std::vector<std::vector<std::string>>{{"/b.laz"}, {"/a.cu"}}));
  EXPECT_EQ(stored.text_scale, 2);
}

}  // namespace
}  // namespace pixelrace
