#include <fmt/format.h>

#include "app/io/crs/encodings.hpp"
#include "app/io/las/fields.hpp"
#include "app/io/las/laz.hpp"
#include "app/io/writing/write_points.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

namespace fs = std::filesystem;

PointsOrigin origin_of(const fs::path& file, uint64_t most_points = UINT64_MAX) {
  const auto open_file = [file] {
    Progress progress;
    return std::make_shared<CloudFile>(file, ReadOptions(), progress);
  };
  return {open_file, most_points};
}

struct Output : WrittenPoints {
  PointCloud cloud() const { return open({{path}}); }
  LasHeader header() const { return read_las_header(InputFile(path)); }
  std::string records() const {
    const LasHeader las = header();
    return contents(path).substr(las.point_offset, las.end_of_points - las.point_offset);
  }
  bool warned(const std::string& words) const {
    return std::ranges::any_of(warnings,
                               [&](const std::string& one) { return one.find(words) != std::string::npos; });
  }
};

Output write_from(const std::string& name, const std::vector<PointsOrigin>& origins,
                  const PointChooser& choose = {}, const CoordinateSystem& crs = {}) {
  Progress progress;
  return {write_points({scratch(name), IfTaken::kReplace}, origins, choose, {crs}, progress)};
}

/// The sources are named by their contents: LAS, PLY or text.
Output write_as(const std::string& name, const std::vector<std::string>& sources,
                const PointChooser& choose = {}, const CoordinateSystem& crs = {}) {
  std::vector<PointsOrigin> origins;
  origins.reserve(sources.size());
  for (const std::string& bytes : sources)
    origins.push_back(origin_of(save(fmt::format("in{}.csv", origins.size()), bytes)));
  return write_from(name, origins, choose, crs);
}

/// Every bit of every record is in use, but for the top of the coordinates.
LasFile noisy_file(int minor_version, int format, int count = 40) {
  LasFile file{minor_version, format, 3, uint64_t(count)};
  uint32_t state = format;
  for (int i = 0; i < count; ++i) {
    file.points += pack(i, -3 * i, i % 7);
    for (size_t at = 12; at < file.point_size(); ++at)
      file.points += char((state = state * 1664525 + 1013904223) >> 24);
  }
  return file;
}

LasFile one_point(int minor_version, int format, int32_t x, uint16_t red = 0) {
  LasFile file{minor_version, format};
  file.add_point(x, 0, 0, red);
  return file;
}

void keep_none(const PointCloud& /*batch*/, std::span<uint8_t> keeps) { std::ranges::fill(keeps, 0); }

TEST(Writing, CopiesLasRecordsOfEveryFormat) {
  for (int format = 0; format <= 10; ++format) {
    const LasFile file = noisy_file(std::min(format, 5), format);
    const Output copy = write_as("out.las", {file.bytes()});
    EXPECT_EQ(copy.records(), file.points) << format;
    EXPECT_EQ(copy.header().point_format, format);
    EXPECT_EQ(copy.header().minor_version, file.minor_version);
    EXPECT_TRUE(copy.warnings.empty());
    if (!laz_is_enabled()) continue;
    const Output packed = write_as("out.laz", {file.bytes()});
    std::string expected = file.points;
    for (size_t i = file.count; i > 0 && copy.header().has_wave_packets(); --i)
      expected.erase(i * file.point_size() - 3 - 29, 29);
    EXPECT_EQ(write_from("back.las", {origin_of(packed.path)}).records(), expected) << format;
    EXPECT_EQ(packed.warned("waveforms"), copy.header().has_wave_packets());
  }
}

TEST(Writing, KeepsTheOrderAcrossBatchesAndChunks) {
  const LasFile file = noisy_file(2, 0, 110'000);
  const Output out = write_as(laz_is_enabled() ? "out.laz" : "out.las", {file.bytes(), file.bytes()});
  EXPECT_TRUE(write_from("back.las", {origin_of(out.path)}).records() == file.points + file.points);
}

TEST(Writing, StatesTheBoundsAndReturnsOfTheChosenPoints) {
  LasFile file{4, 1};
  for (int i = 0; i < 6; ++i) {
    file.add_point(100 * i, 0, -i);
    file.points[i * 28 + 14] = char(1 + i % 2);
  }
  const Output out =
      write_as("out.las", {file.bytes()}, [](const PointCloud& batch, std::span<uint8_t> keeps) {
        ASSERT_NE(batch.find_attribute("withheld"), nullptr);
        for (size_t i = 0; i < batch.size(); ++i)
          keeps[i] = batch.position(i).x > 500000.5 && batch.position(i).x < 500003.5;
      });
  const LasHeader header = out.header();
  EXPECT_EQ(out.points, 3U);
  EXPECT_EQ(header.stated_min, glm::dvec3(500001, 4000000, -0.03));
  EXPECT_EQ(header.stated_max, glm::dvec3(500003, 4000000, -0.01));
  EXPECT_EQ(header.block.substr(107, 16), pack(3U, 1U, 2U, 0U));
  EXPECT_EQ(header.block.substr(247, 24), pack(uint64_t{3}, uint64_t{1}, uint64_t{2}));
}

TEST(Writing, CopiesTheRecordsThatStillHold) {
  LasFile file = one_point(4, 9, 1);
  file.add_record("copc", 1, std::string(160, '\0'));
  file.add_record("LASF_Projection", 2112, R"(LOCAL_CS["Site",UNIT["foot",0.3048]])");
  file.add_record("survey", 5, "notes");
  const std::string waves =
      patched(patched(std::string(60, '\0'), 2, "LASF_Spec"), 18, pack(uint16_t{65535}, uint64_t{5})) +
      "waves";
  const uint64_t end = file.bytes().size();
  const Output out = write_as(
      "out.las", {patched(patched(file.bytes(), 6, pack(uint16_t{19})), 227, pack(end, end, 1U)) + waves}, {},
      {.name = "Site", .horizontal = unit_named("ft")});
  const LasHeader header = out.header();
  std::string users;
  for (const LasRecord& record : header.records) users += record.user + ' ';
  EXPECT_EQ(users, "LASF_Projection survey LASF_Spec ");
  EXPECT_EQ(header.system.name, "Site");
  EXPECT_EQ(header.encoding(), 19);
  EXPECT_EQ(contents(out.path).substr(load<uint64_t>(&header.block[227])), waves);
}

TEST(Writing, MergesLasGridsExactlyWhereItCan) {
  const std::string tile = one_point(2, 0, 1).bytes();
  const Output fine =
      write_as("out.las", {tile, patched(patched(tile, 131, pack(0.001)), 155, pack(501000.5))});
  EXPECT_EQ(fine.header().grid.scale, glm::dvec3(0.001, 0.01, 0.01));
  EXPECT_DOUBLE_EQ(fine.cloud().position(0).x, 500000.01);
  EXPECT_DOUBLE_EQ(fine.cloud().position(1).x, 501000.501);
  EXPECT_TRUE(fine.warnings.empty());
  const Output between = write_as("out.las", {tile, patched(tile, 155, pack(500000.0025))});
  EXPECT_DOUBLE_EQ(between.cloud().position(1).x, 500000.0125);
  EXPECT_TRUE(between.warnings.empty());
  const Output far = write_as("out.las", {tile, patched(tile, 155, pack(9e7))});
  EXPECT_TRUE(far.warned("moved by up to 0.01"));
}

TEST(Writing, MergesLasFormatsAndExtraBytes) {
  LasFile old_file{2, 2, 2}, new_file{4, 6, 1};
  old_file.add_record("LASF_Spec", 4,
                      las_descriptor_of({.name = "depth", .type = Scalar::kI16, .scale = 0.5}));
  old_file.add_point(0, 0, 0, 0x1234, pack(int16_t{-7}));
  old_file.points.replace(14, 3, "\x52\x82\x01");
  new_file.add_record("LASF_Spec", 4, las_descriptor_of({"trust", Scalar::kU8}));
  new_file.add_point(100, 0, 0, 0, "\x09");
  const Output out = write_as("out.las", {old_file.bytes(), new_file.bytes()});
  EXPECT_EQ(out.header().point_format, 7);
  EXPECT_EQ(describe(out.cloud()),
            "500000 4000000 0 #120000 intensity=700 classification=2 return_number=2 number_of_returns=2 "
            "scan_angle=1.002 withheld=1 scan_direction=1 depth=-3.5 trust=nan; "
            "500001 4000000 0 #FFFFFF intensity=700 classification=2 return_number=0 number_of_returns=0 "
            "scan_angle=0 withheld=0 scan_direction=0 depth=nan trust=9");
  EXPECT_EQ(load<uint16_t>(&out.records()[30]), 0x1234);
  EXPECT_TRUE(out.warned("written as format 7"));
  EXPECT_TRUE(out.warned("scan_angle changed by up to 0.002"));
}

TEST(Writing, CopesWithThousandsOfUndescribedBytes) {
  LasFile file{4, 6, 60'000};
  file.add_point(0, 0, 0, 0, "last");
  EXPECT_TRUE(write_as("out.las", {file.bytes()}).records() == file.points);
  EXPECT_TRUE(write_as("out.ply", {file.bytes()}).warned("only the first 300 fields"));
}

TEST(Writing, WidensNarrowColoursToMatch) {
  const Output out =
      write_as("out.las", {one_point(2, 3, 0, 200).bytes(), one_point(2, 3, 0, 0xAB00).bytes()});
  EXPECT_EQ(out.cloud().points[0].colour, 0xC80000U);
  EXPECT_TRUE(out.warned("8 bits"));
}

TEST(Writing, KeepsTheKindOfGpsTimeAndRefusesTwo) {
  const auto timed = [](uint16_t encoding, double time = 300'000) {
    LasFile file = one_point(5, 6, 1);
    file.points = patched(file.points, 22, pack(time));
    return patched(patched(file.bytes(), 6, pack(encoding)), 391, pack<uint16_t>(encoding > 1 ? 1400 : 0));
  };
  for (const uint16_t encoding : {0, 1, 65}) {
    const LasHeader back =
        write_from("back.las", {origin_of(write_as("out.ply", {timed(encoding)}).path)}).header();
    EXPECT_EQ(back.encoding() & 65, encoding);
    EXPECT_EQ(load<uint16_t>(&back.block[391]), encoding == 65 ? 1400 : 0);
  }
  for (const char* name : {"out.las", "out.ply"})
    EXPECT_TRUE(fails_with([&] { write_as(name, {timed(0), timed(1)}); }, "two kinds of GPS time"));
  EXPECT_EQ(write_as("out.las", {timed(0, 0), timed(1)}).header().encoding() & 1, 1);
  EXPECT_EQ(write_as("out.las", {"x,y,z,GpsTime\n1,2,3,3e8\n"}).header().encoding() & 1, 1)
      << "no week is so long";
}

TEST(Writing, GivesTheNewerPointFormatsWktAndNoKeys) {
  const StatedSystem system = coordinate_system_from("EPSG:32610+5703");
  const auto with_keys = [&](int minor_version, int format) {
    LasFile file = one_point(minor_version, format, 1);
    file.add_record("LASF_Projection", LasRecord::kGeoKeys, geo_keys_for(system).directory);
    return file.bytes();
  };
  for (const std::vector<std::string>& sources : {std::vector{with_keys(4, 6)},
                                                  {with_keys(2, 1), one_point(4, 6, 2).bytes()},
                                                  {one_point(4, 6, 2).bytes()},
                                                  {"1 2 3\n"}}) {
    const LasHeader header = write_as("out.las", sources, {}, system).header();
    EXPECT_EQ(header.point_format, 6);
    EXPECT_NE(header.encoding() & las_bit::kWkt, 0);
    ASSERT_EQ(header.records.size(), 1U);
    EXPECT_EQ(header.records[0].id, LasRecord::kWkt);
    EXPECT_EQ(header.system.code, system.code);
  }
  const StatedSystem unknown = coordinate_system_from("EPSG:31000");
  const LasHeader keyed = write_as("out.las", {one_point(4, 6, 2).bytes()}, {}, unknown).header();
  EXPECT_TRUE(keyed.point_format < 6 && keyed.system.code == unknown.code);
}

TEST(Writing, KeepsEveryFieldOfASplat) {
  std::string properties, values;
  const auto add = [&](const std::string& name) {
    properties += "property float " + name + "\n";
    values += pack(float(values.size()) / 7);
  };
  for (const char* name : {"x", "y", "z", "nx", "ny", "nz"}) add(name);
  for (const auto& [name, count] :
       {std::pair("f_dc", 3), {"f_rest", 45}, {"opacity", 1}, {"scale", 3}, {"rot", 4}}) {
    for (int i = 0; i < count; ++i) add(count == 1 ? name : fmt::format("{}_{}", name, i));
  }
  const std::string body = "element vertex 1\n" + properties + "end_header\n" + values;
  const std::string splat = "ply\nformat binary_little_endian 1.0\n" + body;
  EXPECT_TRUE(contents(write_as("out.ply", {splat}).path).ends_with(body));
  EXPECT_EQ(las_extra_fields(write_as("out.las", {splat}).header()).size(), 59U);
}

TEST(Writing, UnpacksCompressedSplatsWhole) {
  std::string bytes = "ply\nformat binary_little_endian 1.0\nelement chunk 1\n";
  for (const char* name : {"x", "y", "z", "scale_x", "scale_y", "scale_z"})
    bytes += fmt::format("property float min_{0}\nproperty float max_{0}\n", name);
  bytes += "element vertex 1\n";
  for (const char* name : {"position", "rotation", "scale", "color"})
    bytes += fmt::format("property uint packed_{}\n", name);
  bytes += "element sh 1\nproperty uchar f_rest_0\nproperty uchar f_rest_1\nend_header\n";
  bytes += std::string(48, '\0') + pack(0, 1 << 30 | 1023 << 20 | 512 << 10 | 511, 0, 0xFF000080) +
           pack<uint8_t, uint8_t>(0, 255);
  const std::string written = contents(write_as("out.ply", {bytes}).path);
  const auto floats = load<std::array<float, 16>>(&written[written.find("end_header\n") + 11]);
  const std::array expected = {0.,    0., 0., 1.772, -1.772, -1.772, -4.,   4.,
                               0.008, 0., 0., 0.,    0.707,  0.707,  0.001, -0.001};
  for (size_t i = 0; i < floats.size(); ++i) EXPECT_NEAR(floats[i], expected[i], 1e-3) << i;
}

TEST(Writing, PutsTextInLasExactly) {
  const Output out = write_as("out.las", {"x,y,z,r,g,b,class,GpsTime,intensity,heat\n500000.1234,4000001,-2."
                                          "5,1,2,255,40,1e9,0.5,-7\nnan,0,0,0,0,0,0,0,0,0\n"});
  EXPECT_EQ(out.header().grid.scale, glm::dvec3(0.0001));
  EXPECT_EQ(describe(out.cloud()),
            "500000.1234 4000001 -2.5 #0102FF intensity=0 classification=40 return_number=1 "
            "number_of_returns=1 gps_time=1e+09 source_intensity=0.5 heat=-7");
  ASSERT_EQ(out.warnings.size(), 1U);
  EXPECT_TRUE(out.warned("intensity is written as the extra field source_intensity"));
  EXPECT_TRUE(write_as("out.las", {"0 0 0\n1000.00000004 0 0\n"}).warned("moved by up to 4e-08"));
  EXPECT_TRUE(write_as("out.las", {"lon,lat,alt\n10.5,50.25,100.123456\n"}).cloud().geographic);
}

TEST(Writing, NamesTheSystemWhereTheSourcesCannot) {
  const std::string wkt = R"(PROJCS["Site",UNIT["foot",0.3048]])";
  for (const std::string& source : {std::string("1 2 3\n"), one_point(2, 0, 1).bytes()}) {
    for (const CoordinateSystem& crs : std::vector<CoordinateSystem>{coordinate_system_from(wkt),
                                                                     coordinate_system_from("EPSG:2992+5703"),
                                                                     {.horizontal = unit_named("mm")}}) {
      const CoordinateSystem read = write_as("out.las", {source}, {}, crs).cloud().crs;
      EXPECT_EQ(read.title(), crs.title());
      EXPECT_EQ(read.horizontal, crs.horizontal);
      EXPECT_EQ(read.vertical, crs.vertical);
      EXPECT_EQ(CoordinateSystem(system_in_comments(contents(write_as("out.ply", {source}, {}, crs).path))),
                crs);
    }
  }
}

TEST(Writing, GivesPlyDoublesWideColoursAndEachFieldsType) {
  LasFile file = one_point(2, 2, 1, 0x1234);
  file.points[15] = char(0x82);
  const Output out = write_as("out.ply", {file.bytes()});
  EXPECT_TRUE(contents(out.path).ends_with(
      "element vertex 1\nproperty double x\nproperty double y\nproperty double z\nproperty ushort red\n"
      "property ushort green\nproperty ushort blue\nproperty ushort intensity\nproperty uchar "
      "classification\n"
      "property uchar withheld\nend_header\n" +
      pack(500000.01, 4000000.0, 0.0, std::array<uint16_t, 4>{0x1234, 0, 0, 700}) + "\2\1"));
  EXPECT_EQ(
      describe(write_as("out.ply", {"x,y,z,r,g,b\n0.1,2,3,1,2,3\n", "x,y,z,my heat\n4,5,6,7.5\n"}).cloud()),
      "0.1 2 3 #010203 my_heat=nan; 4 5 6 #FFFFFF my_heat=7.5");
}

TEST(Writing, ThinsAsLoadingDoes) {
  std::string text;
  for (int i = 0; i < 300; ++i) text += i % 3 == 1 ? "nan 0 0\n" : fmt::format("{}.5 0 1\n", i);
  LasFile las;
  for (int i = 0; i < 60'000; ++i) las.add_point(i, 0, 0);
  for (const fs::path& file : {save("a.xyz", text), save("a.las", las.bytes())}) {
    EXPECT_EQ(describe(write_from("out.ply", {origin_of(file, 50)}).cloud()),
              describe(open_in_pieces(file, kPiecePoints, 50)));
  }
}

TEST(Writing, TakesPointsThatAreInNoFile) {
  const std::string text = "x,y,z,r,g,b,heat\n1.5,2,3,1,2,3,4\n2,2,3,4,5,6,5\n3,2,3,7,8,9,6.5\n";
  for (const uint64_t piece_points : {1, 10}) {
    const Output out = write_from("out.ply", {{.pieces = pieces_of(open("a.csv", text), piece_points)}});
    EXPECT_EQ(describe(out.cloud()), describe(open("a.csv", text)));
  }
}

TEST(Writing, GivesAValidFileOfNoPoints) {
  for (const std::string name : {"out.las", "out.laz", "out.ply"}) {
    if (name.ends_with("laz") && !laz_is_enabled()) continue;
    for (const std::vector<std::string>& sources :
         {std::vector<std::string>{}, {"1 2 3\n"}, {one_point(4, 7, 1).bytes()}}) {
      const Output out = write_as(name, sources, keep_none);
      EXPECT_EQ(out.points + out.cloud().size() + out.cloud().warnings.size() + out.warnings.size(), 0U)
          << name;
    }
  }
}

TEST(Writing, HoldsFewFilesOpen) {
  const PointsOrigin tile = origin_of(save("a.las", one_point(2, 0, 1).bytes()));
  std::vector<std::weak_ptr<CloudFile>> opened;
  const auto open_and_count = [&] {
    EXPECT_LE(std::ranges::count(opened, false, &std::weak_ptr<CloudFile>::expired), 2);
    std::shared_ptr<CloudFile> file = tile.open();
    opened.push_back(file);
    return file;
  };
  EXPECT_EQ(write_from("out.las", std::vector<PointsOrigin>(20, {open_and_count})).points, 20U);
}

TEST(Writing, LeavesNothingIfItFails) {
  EXPECT_THROW(check_points_file_name("a.xyz"), UsageError);
  EXPECT_NO_THROW(check_points_file_name("a.PLY"));
  Progress progress;
  const std::vector origins{origin_of(save("a.las", one_point(2, 0, 1).bytes()))};
  const auto cancel = [&](const PointCloud&, std::span<uint8_t>) { progress.cancel(); };
  EXPECT_THROW(write_points(scratch("never.las"), origins, cancel, {}, progress), Cancelled);
  EXPECT_FALSE(fs::exists(scratch("never.las")));
}

}  // namespace
}  // namespace pixelrace
