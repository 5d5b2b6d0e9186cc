#include "app/state/filter_edits.hpp"
#include "app/state/workbench/workbench.hpp"
#include "render/scene/edits.hpp"
#include "tests/app/support.hpp"

namespace pixelrace {
namespace {

TEST(ClassClicks, WriteTheShorterFilter) {
  Summary cloud;
  cloud.fields = {"classification"};
  const std::vector<Category> classes{{1, 9}, {2, 9}, {5, 9}, {6, 9}};
  const CategoryList list{cloud, cloud.fields[0], classes};
  Filtering filtering{{Filter::parse("z=1.."), Filter::parse("classification=1..6")}};
  const auto last = [&] { return filtering.filters.back().text(); };
  list.toggle(filtering, 5);
  EXPECT_EQ(last(), "class!=5");
  list.show_alone(filtering, 2);
  EXPECT_EQ(last(), "class=2");
  list.toggle(filtering, 2);
  EXPECT_EQ(last(), "class!=1,2,5,6");
  list.show_alone(filtering, 6);
  list.show_alone(filtering, 6);
  EXPECT_EQ(last(), "z=1..");
}

TEST(Viewpoints, KeepTheCutsAndLoseNone) {
  const Clip box{to_setting({0, 0, 0}), to_setting({1, 1, 1}), 30};
  Scene scene;
  go_to(scene, {"cut", {}, box});
  EXPECT_EQ(scene.clip, box);
  go_to(scene, {"from an earlier release"});
  EXPECT_TRUE(scene.clip.cuts());
  go_to(scene, {"whole", {}, Clip()});
  EXPECT_TRUE(scene.clip.exists() && !scene.clip.cuts());
}

class Layers : public InScratchFolder {
 protected:
  void SetUp() override {
    InScratchFolder::SetUp();
    for (const char* folder : {"2023", "2024"}) {
      std::filesystem::create_directory(folder);
      std::filesystem::copy_file("three.ply", fmt::format("{}/site.ply", folder));
    }
  }
  void settle() {
    for (bench_.update(); bench_.loading() != nullptr; bench_.update()) std::this_thread::yield();
  }
  Workbench bench_;
};

TEST_F(Layers, AreAddedWithoutReadingTheOthersAgainAndToldApartByTheirFolders) {
  bench_.open({"2023/site.ply", "three.ply"});
  settle();
  ASSERT_EQ(bench_.preferences.recent.size(), 1U);
  const LayerPtr first = bench_.model()->cloud->layers[0];
  bench_.add_layers({"2024", "./three.ply"});
  settle();
  const CloudPtr cloud = bench_.model()->cloud;
  ASSERT_EQ(cloud->layers.size(), 3U);
  EXPECT_EQ(cloud->layers[0], first);
  show_layers(*cloud, std::array<size_t, 1>{2}, false, bench_.scene.filtering);
  settle();
  EXPECT_EQ(bench_.scene.filtering.hidden_layers, std::vector<NamedLayer>{{"2024/site.ply"}});
  EXPECT_EQ(bench_.model()->shown.count, 6U);
}

TEST_F(Layers, AnErrorGoesWhenALaterLoadSucceeds) {
  write("bad.ply", "nonsense");
  bench_.open({"bad.ply"});
  settle();
  ASSERT_EQ(bench_.notices.list().size(), 1U);
  bench_.open({"three.ply"});
  settle();
  EXPECT_TRUE(bench_.notices.list().empty());
}

TEST_F(Layers, AFilterThatTheCloudCannotMeetIsTakenBack) {
  bench_.open({"three.ply"});
  settle();
  bench_.scene.filtering.filters = {Filter::parse("heat=1")};
  settle();
  EXPECT_TRUE(bench_.scene.filtering.filters.empty());
  EXPECT_EQ(bench_.notices.list().size(), 1U);
}

}  // namespace
}  // namespace pixelrace
