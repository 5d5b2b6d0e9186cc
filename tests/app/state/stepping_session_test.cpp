#include "app/state/stepping_session.hpp"

#include "app/state/checking/grading.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

class SteppingThrough : public WithACompiler {
 protected:
  void enter(const std::string& name) {
    bench_.student_store.set_folder(".");
    const std::vector<Level>& levels = built_in_course().levels;
    bench_.start_course(built_in_course(), std::ranges::find(levels, name, &Level::name) - levels.begin());
    while (bench_.level() == nullptr || bench_.level()->name != name) bench_.update();
    settle();
  }
  void open_witness() {
    Progress progress;
    session_.open(grade(bench_.scene, bench_.level(), progress).witness.value());
    settle();
  }
  void settle() {
    do session_.update();
    while (session_.has_jobs());
  }
  void step(const std::vector<uint32_t>& threads) {
    for (const uint32_t thread : threads) {
      session_.make({thread});
      settle();
    }
  }
  const emu::Trace& trace() const { return lab_.steps.value().trace; }
  std::string variable(size_t row, const std::string& name) const {
    return trace().threads.at(row).values.at(std::ranges::find(trace().variables, name) -
                                             trace().variables.begin());
  }
  bool is_passed() const { return bench_.student_store.of(bench_.level()->key()).is_passed; }

  Workbench bench_;
  LabResults lab_;
  SteppingSession session_{bench_, lab_};
};

TEST_F(SteppingThrough, ALevelOpensAtTheReadAndShowsTheUpdateBeingLost) {
  enter("lost-update");
  for (const emu::Trace::ThreadState& thread : trace().threads) EXPECT_EQ(thread.line, 5);
  EXPECT_EQ(trace().memory.at(0).name + " = " + trace().memory.at(0).value, "bins[32] = 0");
  EXPECT_EQ(variable(3, "i") + " " + variable(3, "bin") + " " + variable(3, "seen"), "3 32 ");
  EXPECT_FALSE(session_.can_go_back());
  step({0, 1, 0, 1});
  EXPECT_EQ(variable(1, "seen"), "0");
  EXPECT_EQ(trace().steps.at(trace().steps.back().overwrites.value()).thread, 0U);
  step({2, 2});
  EXPECT_EQ(variable(2, "seen"), "1");
  EXPECT_FALSE(trace().steps.back().overwrites) << "it had seen the last write";
  step({3, 3});
  EXPECT_FALSE(is_passed());
  EXPECT_TRUE(advice_on(*bench_.level(), trace()).starts_with("One update was lost"));
  session_.restart();
  settle();
  step({0, 1, 0, 1, 2, 3, 2, 3});
  EXPECT_TRUE(is_passed());
}

TEST_F(SteppingThrough, EachLevelToBreakIsPassedAsItsLastHintSays) {
  for (const auto& [name, threads] : std::vector<std::pair<const char*, std::vector<uint32_t>>>{
           {"across-blocks", {2, 3, 2, 3, 2, 2, 2, 2, 2, 2}}, {"late-colour", {3, 0, 0, 0}}}) {
    enter(name);
    session_.go_to_the_end();
    settle();
    EXPECT_EQ(advice_on(*bench_.level(), trace()), bench_.level()->mistakes.at(0).advice);
    session_.restart();
    settle();
    step(threads);
    session_.go_to_the_end();
    settle();
    EXPECT_TRUE(is_passed()) << name;
  }
}

TEST_F(SteppingThrough, AWitnessOpensBeforeItsCauseAndNextLeadsToItsFailure) {
  for (const auto& [name, lines] :
       std::vector<std::pair<const char*, std::vector<int>>>{{"atomic-add", {5, 5}},
                                                             {"barrier", {22, 18}},
                                                             {"fence", {}},
                                                             {"unwritten", {}},
                                                             {"one-word", {}},
                                                             {"shuffles", {}}}) {
    enter(name);
    open_witness();
    EXPECT_FALSE(trace().is_over || trace().failure || session_.can_go_back()) << name;
    for (size_t row = 0; row < lines.size(); ++row)
      EXPECT_EQ(trace().threads.at(row).line, lines[row]) << name;
    EXPECT_TRUE(trace().knows_variables) << name;
    const emu::Moves opening = trace().witness.moves;
    session_.next();
    settle();
    session_.back();
    settle();
    EXPECT_EQ(trace().witness.moves, opening) << name;
    session_.go_to_the_end();
    settle();
    EXPECT_TRUE(trace().failure) << name;
    session_.restart();
    settle();
    EXPECT_EQ(trace().witness.moves, opening) << name;
  }
}

TEST_F(SteppingThrough, AWrongValueIsFollowedFromTheStartAndThroughAFunction) {
  enter("gaps");
  open_witness();
  EXPECT_LT(trace().threads.at(0).line, 9);
  while (trace().threads.at(0).line != 17) {
    session_.next();
    settle();
  }
  EXPECT_EQ(variable(0, "lit") + " " + variable(0, "row") + " " + variable(0, "y"), "false 1 2");
}

TEST_F(SteppingThrough, AnotherLevelHasNoMovesToMakeAgain) {
  enter("atomic-add");
  open_witness();
  EXPECT_TRUE(session_.has_planned_moves());
  enter("lost-update");
  EXPECT_FALSE(session_.has_planned_moves());
}

TEST_F(SteppingThrough, AVariableFollowsItsLoop) {
  enter("across-blocks");
  EXPECT_EQ(variable(2, "mine"), "&partial[1]");
  session_.go_to_the_end();
  settle();
  EXPECT_EQ(variable(2, "is_last") + " " + variable(2, "b") + " " + variable(0, "is_last"), "true 2 false");
  EXPECT_EQ(variable(2, "all"),
            std::ranges::find(trace().memory, "total[0]", &emu::Trace::Cell::name)->value);
}

TEST_F(SteppingThrough, MovesThatAnEarlierReleaseStoredStillCountItsSteps) {
  write("progress.json", R"({"format": "pixelrace-progress", "version": 1, "levels": [
      {"level": "first-week/across-blocks", "moves": "2x2,3x2,2x4"}, {"level": "first-week/late-colour", "moves": "3x4,0x6"}]})");
  for (const char* name : {"across-blocks", "late-colour"}) {
    enter(name);
    EXPECT_EQ(bench_.scene.lab.stepping.build, emu::Build::kOptimised);
    session_.go_to_the_end();
    settle();
    EXPECT_TRUE(is_passed()) << name;
  }
  session_.restart();
  settle();
  step({3});
  Workbench later;
  later.student_store.set_folder(".");
  EXPECT_EQ(later.student_store.of("first-week/late-colour").build, emu::Build::kAsWritten);
}

}  // namespace
}  // namespace pixelrace
