#include "app/state/kernel_desk.hpp"

#include "cuda/kernels/depth/sources.hpp"
#include "render/scene/edits.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class Desk : public InScratchFolder {
 protected:
  Desk() { bench_.scene.depth_test = kNaiveTest, bench_.scene.source.points = Auto<1>::of({10}); }

  void type(const char* words) {
    desk_.sheet().buffer.type(words);
    desk_.update();
  }
  void update_until(const std::function<bool()>& holds) {
    for (int tries = 0; tries < 3000 && !holds(); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      bench_.update(), desk_.update();
    }
    ASSERT_TRUE(holds());
  }

  const std::string naive_{source_of(kNaiveTest)};
  Workbench bench_;
  LabResults lab_;
  KernelDesk desk_{bench_, lab_, "unsaved", [] {}};
};

TEST_F(Desk, AnEditedBuiltInBecomesYoursAndTheBuiltInStaysWhole) {
  type("// a\n");
  choose_depth_test(bench_.scene, kAtomicTest);
  EXPECT_FALSE(desk_.is_edited());
  choose_depth_test(bench_.scene, kNaiveTest);
  desk_.run();
  EXPECT_EQ(bench_.scene.depth_test, kOwnTest);
  EXPECT_EQ(bench_.scene.kernel.text, "// a\n" + naive_);
  EXPECT_TRUE(bench_.scene.kernel.is_trusted);
  choose_depth_test(bench_.scene, kNaiveTest);
  EXPECT_EQ(desk_.sheet().buffer.text(), naive_);
}

TEST_F(Desk, KeepsTextAsItIsTypedAndWhenAnotherTakesItsPlace) {
  type("// a\n");
  update_until([] { return std::filesystem::exists("unsaved/kernel-001.cu"); });
  desk_.run();
  type("// b\n");
  bench_.scene.kernel = {.text = "// from a scene"};
  desk_.update();
  type("// c\n");
  EXPECT_EQ(desk_.keep_all().size(), 1U);
  EXPECT_EQ(read("unsaved/kernel-001.cu"), "// a\n// b\n" + naive_);
  EXPECT_EQ(read("unsaved/kernel-002.cu"), "// c\n// from a scene");
  desk_.run();
  EXPECT_FALSE(bench_.scene.kernel.is_trusted) << "an edit is no agreement";
}

TEST_F(Desk, SavesAndThenFollowsTheFile) {
  type("// a\n");
  desk_.save("mine.cu");
  desk_.update();
  EXPECT_EQ(read("mine.cu"), "// a\n" + naive_);
  EXPECT_TRUE(desk_.keep_all().empty());
  write("next.cu", "\xEF\xBB\xBF// saved\r\n// elsewhere\r\n");
  std::filesystem::rename("next.cu", "mine.cu");
  update_until([&] { return bench_.scene.kernel.text == "// saved\n// elsewhere\n"; });
  EXPECT_FALSE(desk_.is_edited());
}

TEST_F(Desk, OpensTheStepperOnAScheduleThatBreaksIt) {
  desk_.check(true);
  update_until([&] { return lab_.steps.has_value(); });
  EXPECT_TRUE(lab_.steps.value().story.failure.has_value());
}

}  // namespace
}  // namespace pixelrace
