#include <gtest/gtest.h>

#include <algorithm>

#include "render/frame/engine.hpp"
#include "render/frame/renderer.hpp"
#include "render/scene/settings.hpp"

namespace pixelrace {

TEST(KernelRequest, TheManualsExampleGetsASceneASettingAndPixels) {
  Scene scene;
  const SettingList settings = describe(scene);
  const auto field = [&](std::string_view key) {
    const auto found = std::find_if(settings.begin(), settings.end(),
                                    [&](const Setting& setting) { return setting.key == key; });
    return settings.at(found - settings.begin()).field;
  };
  const auto scenes = std::get<Setting::Choice>(field("scene"));
  ASSERT_STREQ(scenes.names[2], "checkers");
  *scenes.index = 2;
  *std::get<int64_t*>(field("square")) = 3;

  const Image image = Engine(BackendChoice::kAuto).renderer().render(scene, nullptr, {7, 5});
  EXPECT_EQ(image.at(2, 2), grey(255));
  EXPECT_EQ(image.at(3, 2), grey(40));
  EXPECT_EQ(image.at(5, 4), grey(255));
}

}  // namespace pixelrace
