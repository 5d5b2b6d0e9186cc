#include "app/state/kernel_editor.hpp"

#include "app/scene/kernel_file.hpp"
#include "cuda/kernels/depth/sources.hpp"
#include "render/scene/edits.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class Editor : public InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    bench_.scene.depth_test = kNaiveTest;
    bench_.scene.source.points = Auto<1>::of({10});
    bench_.student_store.set_folder(".");
  }

  void type(const char* words) {
    editor_.tab().buffer.type(words);
    editor_.update();
  }
  void update_until(const std::function<bool()>& holds) {
    for (int tries = 0; tries < 3000 && !holds(); ++tries) {
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
      bench_.update();
      editor_.update();
    }
    ASSERT_TRUE(holds());
  }

  const std::string naive_{source_of(kNaiveTest)};
  Workbench bench_;
  LabResults lab_;
  KernelEditor editor_{bench_, lab_, [] {}};
};

TEST_F(Editor, AnEditedBuiltInBecomesYoursAndTheBuiltInStaysWhole) {
  type("// a\n");
  choose_depth_test(bench_.scene, kAtomicTest);
  EXPECT_FALSE(editor_.is_edited());
  choose_depth_test(bench_.scene, kNaiveTest);
  editor_.run();
  EXPECT_EQ(bench_.scene.depth_test, kOwnTest);
  EXPECT_EQ(bench_.scene.kernel.text, "// a\n" + naive_);
  EXPECT_TRUE(bench_.scene.kernel.is_trusted);
  choose_depth_test(bench_.scene, kNaiveTest);
  EXPECT_EQ(editor_.tab().buffer.text(), naive_);
}

TEST_F(Editor, KeepsTextAsItIsTypedAndWhenAnotherTakesItsPlace) {
  type("// a\n");
  update_until([] { return std::filesystem::exists("unsaved/kernel-001.cu"); });
  editor_.run();
  type("// b\n");
  bench_.scene.kernel = {.text = "// from a scene"};
  editor_.update();
  type("// c\n");
  EXPECT_EQ(editor_.keep_all().size(), 1U);
  EXPECT_EQ(read("unsaved/kernel-001.cu"), "// a\n// b\n" + naive_);
  EXPECT_EQ(read("unsaved/kernel-002.cu"), "// c\n// from a scene");
  editor_.run();
  EXPECT_FALSE(bench_.scene.kernel.is_trusted) << "an edit is no agreement";
}

TEST_F(Editor, SavesAndThenFollowsTheFile) {
  type("// a\n");
  editor_.save("mine.cu");
  editor_.update();
  EXPECT_EQ(read("mine.cu"), "// a\n" + naive_);
  EXPECT_TRUE(editor_.keep_all().empty());
  write("next.cu", "\xEF\xBB\xBF// saved\r\n// elsewhere\r\n");
  std::filesystem::rename("next.cu", "mine.cu");
  update_until([&] { return bench_.scene.kernel.text == "// saved\n// elsewhere\n"; });
  EXPECT_FALSE(editor_.is_edited());
}

TEST_F(Editor, FollowsAnEditorThatSavesStraightAfterIt) {
  editor_.save("mine.cu");
  write("mine.cu", "// elsewhere\n");
  update_until([&] { return bench_.scene.kernel.text == "// elsewhere\n"; });
}

TEST_F(Editor, FollowsASaveThatCameWhileTheSceneWasLoading) {
  write("mine.cu", "// first\n");
  const KernelRequest opened = read_kernel("mine.cu");
  write("mine.cu", "// second\n");
  open_kernel(bench_.scene, opened);
  update_until([&] { return bench_.scene.kernel.text == "// second\n"; });
}

TEST_F(Editor, FollowsASaveOfTheSameSizeOnADiskWithACoarseClock) {
  write("mine.cu", "// 1\n");
  open_kernel(bench_.scene, read_kernel("mine.cu"));
  editor_.update();
  write("next.cu", "// 2\n");
  std::filesystem::last_write_time("next.cu", std::filesystem::last_write_time("mine.cu"));
  std::filesystem::rename("next.cu", "mine.cu");
  update_until([&] { return bench_.scene.kernel.text == "// 2\n"; });
}

TEST_F(Editor, BackAtAFileKeepsItsOwnEditUnlessTheFileWasSavedMeanwhile) {
  editor_.save("mine.cu");
  type("// not saved\n");
  editor_.run();
  const Scene edited = bench_.scene;
  const auto leave = [&] {
    drop_kernel(bench_.scene);
    editor_.update();
  };
  leave();
  bench_.scene = edited;
  editor_.update();
  EXPECT_EQ(bench_.scene.kernel.text, "// not saved\n" + naive_);
  leave();
  write("mine.cu", "// elsewhere\n");
  bench_.scene = edited;
  update_until([&] { return bench_.scene.kernel.text == "// elsewhere\n"; });
}

TEST_F(Editor, OpensTheStepperOnAScheduleThatBreaksIt) {
  editor_.check(true);
  update_until([&] { return lab_.steps.has_value(); });
  EXPECT_FALSE(lab_.steps.value().trace.failure.has_value());
  editor_.stepping.go_to_the_end();
  update_until([&] { return lab_.steps.value().trace.failure.has_value(); });
}

TEST_F(Editor, ALevelKeepsItsTextAndIsPassedByARightCheck) {
  if (!emu::describe_compiler()) GTEST_SKIP() << "there is no NVRTC";
  bench_.scene.kind = SceneKind::kRipple;
  const Scene before = bench_.scene;
  bench_.resume_course();
  editor_.update();
  const Level first = *bench_.level();
  type("// mine\n");
  bench_.go_to_level(1);
  editor_.update();
  EXPECT_EQ(editor_.tab().buffer.text(), bench_.level()->starter);
  bench_.go_to_level(0);
  editor_.update();
  EXPECT_EQ(editor_.tab().buffer.text(), "// mine\n" + first.starter);
  for (const std::string& text : {first.starter, first.solution}) {
    editor_.replace_text(text);
    editor_.check();
    update_until([&] { return editor_.tab().checked.has_value(); });
    EXPECT_EQ(bench_.student_store.of(first.key()).is_passed, text == first.solution);
  }
  bench_.switch_to(SceneKind::kRipple);
  editor_.update();
  EXPECT_EQ(bench_.scene, before);
  EXPECT_TRUE(editor_.keep_all().empty());
  EXPECT_EQ(read("unsaved/kernel-001.cu"), "// mine\n" + first.starter) << "starting again loses nothing";

  Workbench later;
  later.student_store.set_folder(".");
  later.resume_course();
  EXPECT_EQ(later.level()->name, "guard");
  later.go_to_level(0);
  EXPECT_EQ(later.scene.kernel.text, first.solution);
}

TEST_F(Editor, ALevelsTextIsKeptEvenWhereProgressCannotBe) {
  std::filesystem::create_directory("progress.json");
  bench_.resume_course();
  editor_.update();
  type("// mine\n");
  bench_.go_to_level(1);
  editor_.update();
  update_until([] { return read("unsaved/kernel-001.cu").starts_with("// mine\n"); });
}

TEST_F(Editor, AWindowThatOnlyTakesAHintLeavesAnothersTextAlone) {
  Workbench other;
  other.student_store.set_folder(".");
  KernelEditor other_desk(other, lab_, [] {});
  bench_.resume_course();
  other.resume_course();
  editor_.update();
  other_desk.update();
  type("// mine\n");
  editor_.keep_all();
  other.student_store.record_hints(other.level()->key(), 1);
  other_desk.keep_all();
  EXPECT_NE(read("progress.json").find("// mine"), std::string::npos);
}

TEST_F(Editor, StartingAgainKeepsATextWhoseFileIsThenSavedOver) {
  bench_.resume_course();
  editor_.update();
  type("// first\n");
  editor_.save("lab.cu");
  editor_.update();
  editor_.replace_text(bench_.level()->starter);
  type("// second\n");
  editor_.save({editor_.own_file(), IfTaken::kReplace});
  EXPECT_NE(read("lab.cu").find("// second"), std::string::npos);
  EXPECT_EQ(read("unsaved/kernel-001.cu"), "// first\n" + bench_.level()->starter);
}

TEST_F(Editor, ALevelThatWasLeftStillHasItsUndo) {
  bench_.resume_course();
  editor_.update();
  type("mine");
  bench_.switch_to(SceneKind::kLine);
  update_until([&] { return bench_.level() == nullptr; });
  editor_.update();
  bench_.resume_course();
  editor_.update();
  editor_.tab().buffer.undo();
  EXPECT_EQ(editor_.tab().buffer.text(), bench_.level()->starter);
}

TEST_F(Editor, ALessonKeepsItsMovesAndIsTheOneThatResumes) {
  bench_.start_lesson(open_document(PIXELRACE_FIXTURES "/lesson-v2.json").lesson.value_or(Lesson()), 1);
  update_until([&] { return lab_.steps.has_value(); });
  bench_.scene.lab.stepping.moves = "3x4";
  bench_.go_to_step(0);
  EXPECT_EQ(bench_.lesson()->steps[0].answer, "One pixel a column.");
  bench_.go_to_step(1);
  bench_.end_lesson();
  bench_.resume_lesson();
  EXPECT_EQ(bench_.lesson()->title, "Ask <b> & answer");
  EXPECT_EQ(bench_.scene.lab.stepping.moves.text(), "3x4");
}

}  // namespace
}  // namespace pixelrace
