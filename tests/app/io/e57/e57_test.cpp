#include <fmt/format.h>

#include <random>

#include "app/io/cloud_file.hpp"
#include "app/io/e57/pages.hpp"
#include "app/io/formats.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

/// A field of the prototype, and its stream.
struct Column {
  std::string xml, bytes;
};

template <class Float>
Column floats(const std::string& name, const std::vector<Float>& values) {
  Column column{fmt::format("<{} type='Float'{}/>", name, sizeof(Float) == 4 ? " precision='single'" : "")};
  for (const Float value : values) column.bytes += pack(value);
  return column;
}

Column integers(const std::string& name, int64_t low, int64_t high, const std::vector<int64_t>& values,
                const std::string& scaling = {}) {
  const size_t bits = std::bit_width(uint64_t(high) - uint64_t(low));
  std::string bytes(blocks_for(bits * values.size(), 8), '\0');
  for (size_t bit = 0; bit < bits * values.size(); ++bit)
    bytes[bit / 8] |= char(((uint64_t(values[bit / bits]) - uint64_t(low)) >> bit % bits & 1) << bit % 8);
  return {fmt::format("<{} type='{}Integer' minimum='{}' maximum='{}' {}/>", name,
                      scaling.empty() ? "" : "Scaled", low, high, scaling),
          bytes};
}

std::vector<Column> at_x(const std::vector<double>& x, std::vector<Column> more = {}) {
  more.insert(more.begin(),
              {floats("cartesianX", x), integers("cartesianY", 2, 2, {}), integers("cartesianZ", 3, 3, {})});
  return more;
}

std::string numbers(const std::string& name, const std::vector<std::pair<const char*, double>>& values) {
  std::string xml;
  for (const auto& [key, value] : values) xml += fmt::format("<{0} type='Float'>{1}</{0}>", key, value);
  return fmt::format("<{0} type='Structure'>{1}</{0}>", name, xml);
}

struct E57File {
  /// The most of each stream that a packet holds.
  size_t slice = 5;
  /// Each stream ends before the next begins.
  bool is_in_turns = false;
  std::string content = std::string(48, '\0'), scans, more_xml;

  E57File& add(size_t records, std::vector<Column> columns, const std::string& xml = {}) {
    const uint64_t section = content.size();
    std::string packets = pack(uint16_t{2}, uint16_t{7}, 0), prototype;
    for (const Column& column : columns) prototype += column.xml;
    for (std::vector<size_t> taken(columns.size());;) {
      std::string lengths, body;
      for (size_t i = 0; i < columns.size(); ++i) {
        const std::string part = columns[i].bytes.substr(taken[i], is_in_turns && !body.empty() ? 0 : slice);
        lengths += pack(uint16_t(part.size()));
        body += part;
        taken[i] += part.size();
      }
      if (body.empty()) break;
      body.insert(0, pack(uint16_t(columns.size())) + lengths);
      body.resize(blocks_for(body.size(), 4) * 4);
      packets += pack(uint16_t{1}, uint16_t(body.size() + 3)) + body;
      if (packets.size() < 64) packets += pack(uint16_t{0}, uint16_t{15}, 0, 0, 0);
    }
    content += pack(uint64_t{1}, 32 + packets.size(), e57::file_offset(section + 32), uint64_t{0}) + packets;
    scans += fmt::format(
        "<vectorChild type='Structure'>{}<points type='CompressedVector' fileOffset='{}' recordCount='{}'>"
        "<prototype type='Structure'>{}</prototype></points></vectorChild>",
        xml, e57::file_offset(section), records, prototype);
    return *this;
  }

  std::string bytes() const {
    const std::string xml =
        fmt::format("<e57Root>{}<data3D type='Vector'>{}</data3D></e57Root>", more_xml, scans);
    const uint64_t pages = blocks_for(content.size() + xml.size(), e57::kPagePayload);
    std::string all =
        patched(content + xml, 0,
                "ASTM-E57" + pack(1, 0, pages * e57::kPageBytes, e57::file_offset(content.size()), xml.size(),
                                  e57::kPageBytes));
    all.resize(pages * e57::kPagePayload);
    std::string file;
    for (size_t at = 0; at < all.size(); at += e57::kPagePayload)
      file.append(all, at, e57::kPagePayload).append(pack(e57::page_checksum(&all[at])));
    return file;
  }
};

std::string described(const E57File& file) { return describe(open("a.e57", file.bytes())); }

TEST(E57, ChecksumsAreCrc32cWithOrWithoutTheInstruction) {
  std::string page(e57::kPagePayload, '\0');
  for (size_t i = 0; i < page.size(); ++i) page[i] = char(i);
  for (const bool allowed : {false, true}) {
    allow_vector_instructions = allowed;
    EXPECT_EQ(e57::page_checksum(page.data()), 0xB94D459FU);
  }
}

TEST(E57, ReadsFloatsAndScaledIntegersInMetresWithZUp) {
  E57File file{.more_xml =
                   "<coordinateMetadata><![CDATA[LOCAL_CS[A[1]]]]><![CDATA[>]]></coordinateMetadata>"};
  file.add(2, {{"<a:label type='String'/>", "\x02x\x02y"},
               floats<float>("cartesianX", {1.5, -2}),
               floats<double>("cartesianY", {0.1, 0.2}),
               integers("cartesianZ", -1000, 1000, {-999, 1000}, "scale='0.001' offset='+10'")});
  const PointCloud cloud = open("a.e57", file.bytes());
  EXPECT_EQ(describe(cloud), "1.5 0.1 9.001; -2 0.2 11");
  EXPECT_EQ(cloud.up, kZUp);
  EXPECT_EQ(cloud.crs.vertical, metre());
  EXPECT_EQ(cloud.crs.wkt, "LOCAL_CS[A[1]]>");
}

TEST(E57, ReadsIntegersOfEveryWidth) {
  std::mt19937_64 random(1);
  for (int bits = 1; bits <= 64; ++bits) {
    const int64_t low = INT64_MIN >> (64 - bits), high = ~low;
    std::vector<int64_t> values = {low, high};
    while (values.size() < 11) values.push_back(static_cast<int64_t>(random()) >> (64 - bits));
    const PointCloud cloud = open(
        "a.e57", E57File().add(11, at_x(std::vector(11, 1.0), {integers("a:b", low, high, values)})).bytes());
    for (size_t i = 0; i < values.size(); ++i)
      ASSERT_EQ(cloud.attributes.at(0)[i], double(values[i])) << bits;
  }
}

TEST(E57, TurnsSphericalCoordinatesAndSkipsInvalidPoints) {
  const double angle = std::atan2(3, 4);
  E57File file;
  file.add(3,
           {floats<double>("sphericalRange", {1, 25, 1}), floats<double>("sphericalAzimuth", {0, angle, 0}),
            floats<double>("sphericalElevation", {0, -angle, 0}),
            integers("sphericalInvalidState", 0, 2, {1, 0, 2})});
  EXPECT_EQ(described(file), "16 12 -15");
  EXPECT_EQ(
      open("a.e57", E57File().add(2, at_x({1, 2}, {integers("cartesianInvalidState", 0, 2, {2, 0})})).bytes())
          .skipped,
      1U);
}

TEST(E57, APoseMovesPointsAndTurnsNormalsWithNoDigitLost) {
  const std::string pose = "<pose>" + numbers("rotation", {{"w", 0.5}, {"x", 0.5}, {"y", 0.5}, {"z", 0.5}}) +
                           numbers("translation", {{"x", 500000.123456}, {"y", 5400000.654321}}) + "</pose>";
  const std::vector<Column> normal = {floats<float>("nor:normalX", {1}), floats<float>("nor:normalY", {0}),
                                      floats<float>("nor:normalZ", {0})};
  EXPECT_EQ(described(E57File().add(1, at_x({1}, normal), pose)),
            "500003.123456 5400001.654321 2 nx=0 ny=1 nz=0");
}

TEST(E57, ScalesColourAndIntensityByTheirLimits) {
  std::vector<Column> columns = at_x({1, 2}, {integers("intensity", -2048, 2047, {2047, 0})});
  for (const char* name : {"colorRed", "colorGreen", "colorBlue"})
    columns.push_back(integers(name, 0, 1023, {255, 4}));
  EXPECT_EQ(described(E57File().add(2, columns)),
            "1 2 3 #404040 intensity=1; 2 2 3 #010101 intensity=0.500122");
  const std::string limits =
      numbers("colorLimits",
              {{"colorRedMaximum", 255}, {"colorGreenMinimum", 4}, {"colorGreenMaximum", 100}}) +
      numbers("intensityLimits", {{"intensityMinimum", -2047}, {"intensityMaximum", 6141}});
  EXPECT_EQ(described(E57File().add(2, columns, limits)),
            "1 2 3 #FFFF40 intensity=0.5; 2 2 3 #040001 intensity=0.25");
  columns.push_back(integers("isColorInvalid", 0, 1, {1, 0}));
  columns.push_back(integers("isIntensityInvalid", 0, 1, {0, 1}));
  EXPECT_EQ(described(E57File().add(2, columns)), "1 2 3 #FFFFFF intensity=1; 2 2 3 #010101 intensity=nan");
  EXPECT_EQ(described(E57File().add(
                1, at_x({1}, {floats<float>("colorRed", {1}), floats<float>("colorGreen", {0.5}),
                              floats<float>("colorBlue", {0}), floats<float>("intensity", {70})}))),
            "1 2 3 #FF8000 intensity=70");
}

TEST(E57, KeepsOtherFields) {
  E57File file;
  file.add(
      2, at_x({1, 2},
              {integers("rowIndex", 0, 70000, {70000, 1}), integers("returnIndex", 0, 255, {0, 255}),
               integers("returnCount", 2, 2, {}), floats<double>("timeStamp", {0.5, 9}),
               integers("isTimeStampInvalid", 0, 1, {0, 1}), integers("las:classification", 0, 31, {2, 6})}));
  EXPECT_EQ(described(file),
            "1 2 3 time_stamp=0.5 row=70000 return_number=1 number_of_returns=2 classification=2; "
            "2 2 3 time_stamp=nan row=1 return_number=256 number_of_returns=2 classification=6");
}

TEST(E57, HasAPartForEachScan) {
  const InputFile file(
      save("a.e57", E57File().add(1, at_x({1}), "<name>Hall</name>").add(0, {}).add(1, at_x({7})).bytes()));
  Progress progress;
  EXPECT_TRUE(std::ranges::equal(format_of(file, {}).parts(file, progress), std::array{"Hall", "", ""}, {},
                                 &FilePart::name));
  for (const auto& [part, points] : {std::pair{size_t{1}, ""}, {2, "7 2 3"}}) {
    const auto scan = std::make_shared<CloudFile>(file.path(), ReadOptions{.part = part}, progress);
    EXPECT_EQ(describe(scan->pieces({}).read(0, progress)), points);
  }
  const InputFile empty(save("b.e57", E57File().bytes()));
  EXPECT_EQ(format_of(empty, {}).parts(empty, progress).size(), 1U);
  EXPECT_EQ(open({{empty.path()}}).size(), 0U);
}

TEST(E57, GivesAnyRangeHoweverItsStreamsAreInterleaved) {
  std::vector<double> x(140000);
  std::vector<int64_t> rows(x.size());
  for (size_t i = 0; i < x.size(); ++i) {
    x[i] = double(i);
    rows[i] = int64_t(i % 7);
  }
  const std::vector<Column> columns = at_x(x, {integers("rowIndex", 0, 7, rows)});
  for (const bool is_in_turns : {false, true}) {
    const auto path = save("a.e57", E57File{9001, is_in_turns}.add(x.size(), columns).bytes());
    for (const PointCloud& cloud : {open({{path}}), open_in_pieces(path, 30001)}) {
      ASSERT_EQ(cloud.size(), x.size());
      for (size_t i = 0; i < x.size(); ++i)
        ASSERT_TRUE(cloud.position(i).x == x[i] && cloud.attributes[0][i] == rows[i]) << i;
    }
  }
}

TEST(E57, NamesDamage) {
  const std::vector<Column> columns = at_x(std::vector(100, 1.0));
  E57File file;
  const std::string bytes = file.add(100, columns).bytes();
  EXPECT_TRUE(refused("a.e57", patched(bytes, 1500, "?"), "page 1, bytes 1024 to 2047: the file is damaged"));
  EXPECT_TRUE(refused("a.e57", bytes.substr(0, 2000), "cut short at byte 2000"));
  EXPECT_TRUE(refused("a.e57", "ASTM-E57", "cut short at byte 8"));
  EXPECT_TRUE(refused("a.e57", "1 2 3", "byte 0: expected \"ASTM-E57\""));
  EXPECT_TRUE(
      refused("a.e57", E57File().add(1 << 30, columns).bytes(), "byte 48: expected 1073741824 points"));
  EXPECT_TRUE(
      fails_with([&] { described(E57File().add(101, columns)); }, "found the end of the scan after 100"));
  EXPECT_TRUE(fails_with([&] { described(E57File().add(1, columns, "<name>")); }, "XML is damaged"));
  EXPECT_TRUE(
      fails_with([&] { described(E57File().add(1, {columns[0]})); }, "expected cartesian or spherical"));
  file.content[80] = 9;
  EXPECT_TRUE(refused("a.e57", file.bytes(), "byte 80: the file is damaged: expected a packet"));
}

TEST(E57, IsInMetresWhateverItsSystemSays) {
  const auto read = [](const std::string& system) {
    E57File file{.more_xml = "<coordinateMetadata>" + system + "</coordinateMetadata>"};
    file.add(2, {floats<float>("cartesianX", {0, 10}), floats<float>("cartesianY", {0, 1}),
                 floats<float>("cartesianZ", {0, 1})});
    const PointCloud cloud = open("a.e57", file.bytes());
    EXPECT_TRUE(cloud.crs.horizontal == metre() && cloud.crs.vertical == metre() && !cloud.geographic)
        << system;
    return cloud.crs.code + cloud.crs.wkt;
  };
  EXPECT_EQ(read("EPSG:2992"), "");
  EXPECT_EQ(read("EPSG:4326"), "");
  EXPECT_EQ(read(R"(GEOGCS["WGS 84",UNIT["degree",0.0174532925199433]])"), "");
  EXPECT_EQ(read("EPSG:32610+6360"), "EPSG:32610");
  EXPECT_EQ(read("EPSG:32610+5703"), "EPSG:32610+5703");
}

}  // namespace
}  // namespace pixelrace
