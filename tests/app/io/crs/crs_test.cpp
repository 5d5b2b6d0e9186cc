#include <fmt/format.h>

#include "app/io/crs/encodings.hpp"
#include "render/model/model.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

/// The title and the two units.
std::string told(const CoordinateSystem& crs) {
  const auto name_of = [](const std::optional<Unit>& unit) { return unit ? unit->name : "-"; };
  return fmt::format("{}; {}; {}", crs.title(), name_of(crs.horizontal), name_of(crs.vertical));
}

std::string told_of(const std::string& text) { return told(coordinate_system_from(text)); }

const std::string kSiteWkt =
    R"(PROJCS["Site",GEOGCS["Base",UNIT["degree",0.0174532925],AUTHORITY["EPSG","4269"]],UNIT["Foot_US",0.30480061]])";
const std::string kUtmWkt = R"(PROJCS["Zone ten",UNIT["Meter",1.0],AUTHORITY["EPSG","26910"]])";

/// Of keys whose values are shorts, and then of `others`.
std::string directory_of(const std::vector<std::pair<uint16_t, uint16_t>>& keys,
                         const std::string& others = {}) {
  std::string bytes = pack<uint16_t, uint16_t, uint16_t, uint16_t>(1, 1, 0, keys.size() + others.size() / 8);
  for (const auto& [key, value] : keys) bytes += pack(key, uint16_t{0}, uint16_t{1}, value);
  return bytes + others;
}

std::string las_with(const std::string& wkt, const std::string& directory, bool wkt_bit = false) {
  LasFile file{4, 1};
  if (!wkt.empty()) file.add_record("LASF_Projection", 2112, wkt);
  if (!directory.empty()) file.add_record("LASF_Projection", 34735, directory);
  file.add_point(0, 0, 0);
  return patched(file.bytes(), 6, pack(uint16_t(wkt_bit ? 16 : 0)));
}

TEST(Units, AreKnownByWhatPeopleType) {
  for (const char* name : {"m", "Meter", "METRES"}) EXPECT_EQ(unit_named(name), metre()) << name;
  for (const char* name : {"ft", "feet", "International foot"})
    EXPECT_EQ(unit_named(name)->metres, 0.3048) << name;
  for (const char* name : {"us-ft", "ftUS", "US survey feet"})
    EXPECT_EQ(unit_named(name)->name, "US survey foot") << name;
  for (const char* name : {"", "-", "degree", "µm"}) EXPECT_FALSE(unit_named(name)) << name;
  for (const Unit& unit : common_units()) EXPECT_EQ(unit_named(symbol_of(unit)), unit);
  EXPECT_EQ(symbol_of({"link", 0.201168}), "link");
}

TEST(Crs, ComesFromCodes) {
  EXPECT_EQ(told_of("EPSG:2992+5703"),
            "NAD83 / Oregon GIC Lambert (ft) + NAVD88 height (EPSG:2992+5703); foot; metre");
  EXPECT_EQ(told_of("epsg:5498"), "NAD83 + NAVD88 height (EPSG:4269+5703); -; metre");
  EXPECT_EQ(told_of("EPSG:4979"), "WGS 84 (EPSG:4979); -; metre");
  EXPECT_EQ(told_of("EPSG:4978"), "WGS 84 (EPSG:4978); metre; -");
  EXPECT_EQ(told_of("EPSG:2314"), "Trinidad 1903 / Trinidad Grid (ftCla) (EPSG:2314); Clarke's foot; -");
  EXPECT_EQ(told_of("EPSG:999999"), "EPSG:999999; -; -");
  EXPECT_EQ(coordinate_system_from("EPSG:4326").geographic, true);
  for (const char* text : {"", "EPSG:", "EPSG:x+", "somewhere"}) EXPECT_EQ(told_of(text), "; -; -");
}

TEST(Crs, ComesFromWkt1) {
  EXPECT_EQ(told_of(kSiteWkt), "Site; US survey foot; -");
  EXPECT_EQ(coordinate_system_from(kSiteWkt + std::string(3, '\0')).wkt, kSiteWkt);
  EXPECT_EQ(told_of("COMPD_CS[\"Both\"," + kUtmWkt +
                    R"(,VERT_CS["Up",UNIT["ft",0.3048],AUTHORITY["EPSG","8228"]]])"),
            "Zone ten + Up (EPSG:26910+8228); metre; foot");
  EXPECT_EQ(
      told_of(R"(PROJCS["NAD_1983_UTM_Zone_10N",UNIT["Meter",1.0]],VERTCS["NAVD_1988",UNIT["Meter",1.0]])"),
      "NAD83 / UTM zone 10N + NAVD88 height (EPSG:26910+5703); metre; metre");
  EXPECT_EQ(told_of(R"(PROJCS["NAD_1983_UTM_Zone_10N",UNIT["Foot",0.3048]])"),
            "NAD_1983_UTM_Zone_10N; foot; -");
  EXPECT_EQ(told_of(R"(local_cs ( "The ""old"" yard", unit ("pace", 0.75) ))"), "The \"old\" yard; pace; -");
  EXPECT_EQ(told_of(R"(LOCAL_CS["unnamed",UNIT["metre",0.3048]])"), "; foot; -");
  EXPECT_EQ(told_of(R"(PROJCS["A",UNIT["foot",0.3048],VERTCS["B",UNIT["foot",1.0]]])"), "A + B; foot; -");
}

TEST(Crs, ComesFromWkt2) {
  const std::string projected =
      R"w(PROJECTEDCRS["Grid",BASEGEOGCRS["Base",ID["EPSG",4269]],CONVERSION["C",PARAMETER["E",0,LENGTHUNIT["metre",1]]],CS[Cartesian,2],AXIS["(E)",east,LENGTHUNIT["foot",0.3048]],ID["EPSG",2992]])w";
  EXPECT_EQ(told_of(projected), "Grid (EPSG:2992); foot; -");
  EXPECT_EQ(told_of("BOUNDCRS[SOURCECRS[" + projected + R"(],TARGETCRS[GEOGCRS["WGS 84"]]])"),
            "Grid (EPSG:2992); foot; -");
  EXPECT_EQ(told_of("COMPOUNDCRS[\"C\"," + projected +
                    R"(,VERTCRS["Up",CS[vertical,1],AXIS["H",up],LENGTHUNIT["m",1]]])"),
            "Grid + Up (EPSG:2992); foot; metre");
  EXPECT_EQ(told_of(R"(ENGCRS["Works",CS[Cartesian,2],AXIS["x",east],LENGTHUNIT["mm",0.001]])"),
            "Works; millimetre; -");
  const StatedSystem degrees = coordinate_system_from(
      R"(GEODCRS["G",CS[ellipsoidal,3],AXIS["lat",north,UNIT["degree",0.01745]],AXIS["h",up,UNIT["m",1]]])");
  EXPECT_EQ(told(degrees), "G; -; metre");
  EXPECT_EQ(degrees.geographic, true);
  const StatedSystem centred =
      coordinate_system_from(R"(GEODCRS["E",CS[Cartesian,3],LENGTHUNIT["metre",1]])");
  EXPECT_EQ(told(centred), "E; metre; -");
  EXPECT_EQ(centred.geographic, false);
}

TEST(Crs, OutlastsDamagedWkt) {
  for (size_t length = 0; length < kSiteWkt.size(); ++length) {
    const StatedSystem cut = coordinate_system_from(kSiteWkt.substr(0, length));
    EXPECT_TRUE(cut.wkt.empty() && cut.code.empty() && cut.geographic != true) << length;
    EXPECT_TRUE(!cut.horizontal || cut.horizontal->name == "US survey foot") << length;
  }
  for (const std::string& wkt :
       {std::string(60000, '['), std::string("]]\"\xFF"), std::string("PROJCS[\"\xFF\n\",UNIT[\"m\",-1]]")}) {
    const PointCloud cloud = open("a.las", las_with(wkt, "", true));
    EXPECT_EQ(cloud.size(), 1U);
    EXPECT_FALSE(cloud.crs.horizontal);
  }
}

TEST(Crs, ComesFromGeoKeys) {
  const auto told_of_keys = [](const GeoKeys& keys) { return told(parts_of_geo_keys(keys).joined()); };
  EXPECT_EQ(told_of_keys({directory_of({{2048, 4269}, {3072, 26910}, {4096, 5703}, {4099, 9003}})}),
            "NAD83 / UTM zone 10N + NAVD88 height (EPSG:26910+5703); metre; US survey foot");
  EXPECT_EQ(told_of_keys({directory_of({{1024, 2}, {2048, 4326}, {3076, 9001}, {4096, 5105}})}),
            "WGS 84 (EPSG:4326); -; -");
  const std::string directory =
      directory_of({{1024, 1}, {3072, 32767}, {3076, 32767}},
                   pack(std::array<uint16_t, 8>{3073, 34737, 16, 2, 3077, 34736, 1, 1}));
  EXPECT_EQ(told_of_keys({directory, pack(9.0, 0.3048), "a|PCS Name = Site|"}), "Site; foot; -");
  const std::string citation = "ESRI PE String = " + kSiteWkt + "|";
  EXPECT_EQ(told_of_keys(
                {directory_of({}, pack(std::array<uint16_t, 4>{3073, 34737, uint16_t(citation.size()), 0})),
                 "", citation}),
            "Site; US survey foot; -");
  EXPECT_EQ(told_of_keys({directory, "", ""}), "; -; -");
}

TEST(Crs, FollowsTheWktBitAndFallsBack) {
  const std::string keys = directory_of({{3072, 26911}, {4099, 9002}});
  EXPECT_EQ(told(open("a.las", las_with(kUtmWkt, keys, true)).crs), "Zone ten (EPSG:26910); metre; foot");
  const CoordinateSystem by_keys = open("a.las", las_with(kUtmWkt, keys)).crs;
  EXPECT_EQ(told(by_keys), "NAD83 / UTM zone 11N (EPSG:26911); metre; foot");
  EXPECT_EQ(by_keys.wkt, "");
  EXPECT_EQ(open("a.las", las_with("PROJCS[\"Bro", keys, true)).crs, by_keys);
  EXPECT_EQ(open("a.las", las_with(kUtmWkt, "")).crs.wkt, kUtmWkt);
}

TEST(Crs, SurvivesEachWayOfWritingIt) {
  StatedSystem local{{.name = "Site", .horizontal = unit_named("mm"), .vertical = unit_named("ft")}, false};
  for (const StatedSystem& crs :
       {coordinate_system_from("EPSG:2992+5703"), coordinate_system_from("EPSG:4326"), local}) {
    EXPECT_EQ(told(parts_of_geo_keys(geo_keys_for(crs)).joined()), told(crs));
    EXPECT_EQ(system_in_comments("ply\n" + comments_for(crs)), crs);
  }
  EXPECT_EQ(told_of(wkt_for({local})), told(local));
  const StatedSystem lengthy =
      coordinate_system_from("COMPD_CS[\"" + std::string(200, 'a') + ", b\", " + kSiteWkt + "]");
  EXPECT_EQ(system_in_comments(comments_for(lengthy)), lengthy);
}

TEST(SeveralFiles, ConflictOnlyInSystemsThatDiffer) {
  const auto none = save("none.las", las_with("", "")), wkt = save("wkt.las", las_with(kUtmWkt, "", true));
  const auto with_keys = [](const std::vector<std::pair<uint16_t, uint16_t>>& keys) {
    return save("keys.las", las_with("", directory_of(keys)));
  };
  const PointCloud same = open({{none, wkt, with_keys({{3072, 26910}, {4096, 5703}})}});
  EXPECT_EQ(same.crs.title(), "Zone ten (EPSG:26910)");
  const auto check = [](const std::vector<std::filesystem::path>& files) {
    Progress progress;
    prepare(load_cloud({files}, {}, progress), {}, progress);
  };
  EXPECT_NO_THROW(check({none, wkt, scratch("keys.las")}));
  EXPECT_TRUE(fails_with(
      [&] {
        check({wkt, with_keys({{3072, 26911}}), save("site.las", las_with(kSiteWkt, ""))});
      },
      "wkt.las is in Zone ten (EPSG:26910) in m, and keys.las in NAD83 / UTM zone 11N"));
  EXPECT_TRUE(fails_with(
      [&] {
        check({wkt, with_keys({{3072, 26910}, {4099, 9002}})});
      },
      "with heights in ft"));
}

TEST(Wkt, IsSpeltOutFromACode) {
  const std::string oregon = wkt_for(coordinate_system_from("EPSG:2992+5703"));
  for (const char* node :
       {R"(SPHEROID["GRS 1980",6378137,298.257222101])", R"(PROJECTION["Lambert_Conformal_Conic_2SP"])",
        R"(PARAMETER["latitude_of_origin",41.75])", R"(PARAMETER["central_meridian",-120.5])",
        R"(PARAMETER["false_easting",1312335.958])", R"(UNIT["foot",0.3048],AUTHORITY["EPSG","2992"])",
        R"(VERT_DATUM["North American Vertical Datum 1988",2005)"})
    EXPECT_NE(oregon.find(node), std::string::npos) << node;
  for (const char* code :
       {"EPSG:2992+5703", "EPSG:32610", "EPSG:4326", "EPSG:4979", "EPSG:4978", "EPSG:2056"}) {
    const StatedSystem system = coordinate_system_from(code), read = coordinate_system_from(wkt_for(system));
    EXPECT_EQ(read.title(), system.title());
    EXPECT_EQ(read.horizontal, system.horizontal) << code;
    EXPECT_EQ(read.vertical, system.vertical) << code;
  }
  EXPECT_EQ(wkt_for(coordinate_system_from("EPSG:31000")), "");
}

}  // namespace
}  // namespace pixelrace
