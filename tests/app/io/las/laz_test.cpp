#include <sys/resource.h>
#include <lazperf/vlr.hpp>

#include <fstream>

#include "app/io/cloud_file.hpp"
#include "app/io/records/scalar.hpp"
#include "tests/app/io/support.hpp"

namespace pixelrace {
namespace {

constexpr uint32_t kChunkPoints = 20;

LasFile fifty_points(int format) {
  LasFile file{4, format, 1};
  for (int i = 0; i < 50; ++i) file.add_point(i * i, -7 * i, i % 5, i * 1000, std::string(1, char(i)));
  return file;
}

/// Makes the chunk at the end of `bytes`, of format 6 or 8, into one of format 9 or 10.
void add_waveform_layer(const LasFile& file, size_t chunk_start, std::string& bytes) {
  const size_t sizes_at = chunk_start + file.point_size() + 4;
  const size_t leading_layers = file.format == 6 ? 9 : 11;
  size_t layer_at = sizes_at + 4 * (leading_layers + file.extra_bytes);
  for (size_t i = 0; i < leading_layers; ++i) layer_at += load<uint32_t>(&bytes[sizes_at + 4 * i]);
  bytes.insert(layer_at, "waves");
  bytes.insert(sizes_at + 4 * leading_layers, pack(5U));
  bytes.insert(chunk_start + file.point_size() - file.extra_bytes, 29, 'w');
}

std::string compressed(int format, bool variable_chunks, const std::string& first_record = "other") {
  const LasFile file = fifty_points(format == 9 ? 6 : format == 10 ? 8 : format);
  const std::vector<char> settings =
      lazperf::laz_vlr(file.format, file.extra_bytes, variable_chunks ? ~0U : kChunkPoints).data();
  LasFile described = fifty_points(format);
  described.add_record(first_record, 1, std::string(160, '\0'));
  described.add_record("laszip encoded", 22204, {settings.begin(), settings.end()});
  std::string bytes = patched(described.header(), 104, pack(uint8_t(format | 0x80)));
  const size_t table_place = bytes.size();
  bytes += pack(uint64_t{0});
  const auto append = [&](const unsigned char* data, size_t size) { bytes.append(data, data + size); };
  std::vector<lazperf::chunk> chunks;
  for (uint64_t first = 0; first < file.count; first += kChunkPoints) {
    const size_t start = bytes.size();
    const uint64_t count = std::min<uint64_t>(kChunkPoints, file.count - first);
    const auto compressor = lazperf::build_las_compressor(append, file.format, file.extra_bytes);
    for (uint64_t i = first; i < first + count; ++i)
      compressor->compress(&file.points[i * file.point_size()]);
    compressor->done();
    if (format != file.format) add_waveform_layer(file, start, bytes);
    chunks.push_back({count, bytes.size() - start});
  }
  bytes = patched(bytes, table_place, pack(uint64_t{bytes.size()})) + pack(0U, uint32_t(chunks.size()));
  lazperf::compress_chunk_table(append, chunks, variable_chunks);
  return bytes;
}

TEST(Laz, GivesTheSamePointsAsLas) {
  for (const int format : {0, 1, 2, 3, 6, 7, 8, 9, 10}) {
    for (const bool variable_chunks : {false, true}) {
      EXPECT_EQ(describe(open("a.laz", compressed(format, variable_chunks))),
                describe(open("a.las", fifty_points(format).bytes())))
          << format;
    }
  }
}

LasFile with_wave_packets(int format) {
  LasFile file{3, format, 1, 16};
  for (int i = 0; i < 16; ++i) {
    file.points += pack(i * i * 37, -7 * i, i % 5, uint16_t(700 + i / 3), uint8_t(0x11 + i % 2),
                        uint8_t(2 + i / 8), int8_t(-(i / 4)), uint8_t(i / 6), uint16_t(i / 9),
                        1000 + (i * i % 7 + 3 * i) * 0.25 + (i % 5 == 4 ? 5e6 : 0));
    if (format == 5)
      file.points += pack<uint16_t, uint16_t, uint16_t>(i * 1000, i * (i % 3 == 0 ? 1000 : 77),
                                                        i % 3 == 0 ? i * 1000 : 9);
    const int moment = i / 4;
    file.points += pack(uint8_t(1 + i / 10), i / 2 * 64 + i / 7 * 5 + (uint64_t(i / 12) << 33), 64U,
                        float(moment), 0.0F, 0.0F, -1.0F, uint8_t(i));
  }
  return file;
}

/// laz-perf cannot compress those points. These chunks are what lazrs makes of them.
std::string compressed_with_wave_packets(int format) {
  constexpr std::array<std::string_view, 2> kChunks = {
      "000000000000000000000000bc021102000000000000000000408f4001000000000000000040000000000000000000000000"
      "000000000080bf00c04a1a25771816f3499b800000012700000001b81134860ad9b85a2072d000000057080000012060a57a"
      "38c0fc2da83b800001960000000b577abc13f3c9b44624830b850c21601160dbe0627e5f640355627cd3d9c177d58a23fc00"
      "0000538c000004f7a9da57d1dc9813366340000b0265a1d9b4732443404000003fdce776000438aa27f8fd3f94f1ecb5e000"
      "00025f37fe55cff70085338a84c23c955b115da6c8995ac0a394000012a475006ec5cba7f3dceadc000002129ac000192049"
      "2b392aedfadfb000000c4e000000d507b08d3dd00dbd248959d000000a0bb1f0740000c5c801e56ed5aa5000f7e9f9d67743"
      "8e14a3000059e3efc46e5b99865a6201cfc0081e8d97740005be0c6e19167fa091db5f3700000131da00000d000000",
      "000000000000000000000000bc021102000000000000000000408f4000000000000001000000000000000040000000000000"
      "000000000000000000000080bf00c04a1a25771816f3499b800000ca98b7d3c5d44e0000000370ca8c4e6cf9b028624ee000"
      "004e27b4c5af5b800000047f594dc2ac388320dd000002daedadcb7000000051d17e6eb706f1f7af520cb68b5e3d0b9ed24a"
      "a58cc917de036df03fe6b80033d2de0f564bf938c5bd59000002dadc3caa9c2a0000009a9fc1412b15c81cfaed7346fc8000"
      "02abce0fa80a9bac44a180000a2b17f0f915365ed9111bba00020dfad1749675be6188e960000085c5282bce552e89ffd174"
      "008106ab6862f012ac580b962a948a3f1a76f33c80000024105a85935535837fdca0000001c7aa919e231305380400000061"
      "2c7a45551d23251090000d5b7b516d651c0000066f6605615f923fe42c420000000d6af6d79b50225800000bf0001d4ec75c"
      "0500114e4887476e2a6bbb78464342e0925a00000c90c33e282c0ebd64f8e940c120ad767f6518a274f332000196acffb34f"
      "54d946e0bcbe0000151d1372f928000007000000"};
  std::string chunk;
  for (std::string_view hex = kChunks[format - 4]; !hex.empty(); hex.remove_prefix(2))
    chunk += char(std::stoi(std::string(hex.substr(0, 2)), nullptr, 16));
  lazperf::laz_vlr settings(format == 4 ? 1 : 3, 1, kChunkPoints);
  settings.items.insert(settings.items.end() - 1, {9, 29, 1});
  const std::vector<char> record = settings.data();
  LasFile file = with_wave_packets(format);
  file.add_record("laszip encoded", 22204, {record.begin(), record.end()});
  return patched(file.header(), 104, pack(uint8_t(format | 0x80))) + pack(uint64_t{0}) + chunk;
}

TEST(Laz, DecodesEveryByteOfFormats4And5) {
  for (const int format : {4, 5}) {
    const std::string bytes = compressed_with_wave_packets(format);
    Progress progress;
    const CloudFile file(save("a.laz", bytes), {}, progress);
    std::string records;
    const auto gather = [&](uint64_t, char* more, size_t count) {
      records.append(more, count * file.reading().layout.stride);
    };
    file.reading().give(0, 16, gather, progress);
    EXPECT_EQ(records, with_wave_packets(format).points);
    EXPECT_TRUE(warns(open("a.laz", bytes.substr(0, bytes.size() - 30)), "cut short"));
    for (size_t at = bytes.size() - 150; at < bytes.size(); at += 10)
      EXPECT_LE(open("a.laz", patched(bytes, at, "\xFF\xFF\xFF")).size(), 16U);
  }
}

TEST(Laz, FindsTheTableOfAStreamedFile) {
  const std::string bytes = compressed(3, true);
  const size_t place = load<uint32_t>(&bytes[96]);
  EXPECT_EQ(describe(open("a.laz", patched(bytes, place, pack(int64_t{-1})) + bytes.substr(place, 8))),
            describe(open("a.laz", bytes)));
}

TEST(Laz, ReadsThePointsThatItsHeaderFailsToCount) {
  for (const int format : {3, 7}) {
    const std::string expected = describe(open("a.las", fifty_points(format).bytes()));
    for (const bool variable_chunks : {false, true}) {
      for (const uint64_t counted : {0, 15, 40, 45}) {
        const PointCloud cloud =
            open("a.laz", patched(compressed(format, variable_chunks), 247, pack(counted)));
        EXPECT_EQ(describe(cloud), expected) << format << " " << counted;
        EXPECT_TRUE(warns(cloud, "the file holds 50"));
      }
    }
    std::string unfinished = patched(compressed(format, false), 247, pack(uint64_t{0}));
    const size_t place = load<uint32_t>(&unfinished[96]);
    unfinished.resize(load<uint64_t>(&unfinished[place]));
    EXPECT_TRUE(warns(open("a.laz", unfinished), "the header counts 0 points, but 50 were found"));
  }
}

TEST(Laz, KnowsCopcByItsRecord) {
  const PointCloud cloud = open("a.copc.laz", compressed(7, true, "copc"));
  EXPECT_EQ(cloud.format, "COPC LAZ 1.4, point format 7");
  EXPECT_EQ(cloud.size(), 50U);
}

TEST(Laz, ReadsTheCoarseLevelsOfALargeCopcFirst) {
  // The root comes last, as it does from real writers. A point's x is its level.
  const std::vector<std::pair<int32_t, int32_t>> levels{
      {2, 2'000'000}, {2, 2'000'000}, {1, 400'000}, {0, 140'000}};
  const std::vector<char> settings = lazperf::laz_vlr(6, 0, ~0U).data();
  LasFile file{4, 6, 0, 4'540'000};
  file.add_record("copc", 1, std::string(160, '\0'));
  file.add_record("laszip encoded", 22204, {settings.begin(), settings.end()});
  std::string bytes = patched(file.header(), 104, pack(uint8_t{0x86})) + pack(uint64_t{0}), hierarchy;
  const auto append = [&](const unsigned char* data, size_t size) { bytes.append(data, data + size); };
  std::vector<lazperf::chunk> chunks;
  for (const auto& [level, count] : levels) {
    const uint64_t start = bytes.size();
    file.points.clear();
    file.add_point(100 * level, 0, 0);
    const auto compressor = lazperf::build_las_compressor(append, 6, 0);
    for (int32_t i = 0; i < count; ++i)
      compressor->compress(patched(file.points, 4, pack(i % 4099 * (i % 4099) % 61)).data());
    compressor->done();
    chunks.push_back({uint64_t(count), bytes.size() - start});
    hierarchy += pack(level, 0, 0, 0, start, uint32_t(bytes.size() - start), count);
  }
  bytes = patched(bytes, load<uint32_t>(&bytes[96]), pack(uint64_t{bytes.size()})) + pack(0U, 4U);
  lazperf::compress_chunk_table(append, chunks, true);
  bytes = patched(bytes, 375 + 54 + 40, pack(uint64_t{bytes.size()}, uint64_t{hierarchy.size()})) + hierarchy;

  Progress progress;
  const PieceSource source =
      std::make_shared<CloudFile>(save("a.laz", bytes), ReadOptions(), progress)->pieces({});
  EXPECT_TRUE(source.coarse_comes_first);
  ASSERT_EQ(source.cuts, (std::vector<uint64_t>{0, 140'000, 540'000, 2'540'000, 4'540'000}));
  for (const int level : {0, 1}) EXPECT_DOUBLE_EQ(source.read(level, progress).max.x, 500000 + level);
}

TEST(Laz, OutlastsLayersThatEndEarly) {
  const std::string bytes =
      patched(compressed(7, false), 179, pack(500025.0, 500000.0, 4000000.0, 3999996.0, 1.0, 0.0));
  EXPECT_TRUE(open("a.laz", bytes).warnings.empty());
  const size_t count_at = load<uint32_t>(&bytes[96]) + 8 + fifty_points(7).point_size();
  // Four bytes of positions and no other layer: the noise calls for times that are not there.
  EXPECT_TRUE(refused("a.laz",
                      patched(bytes, count_at + 4, pack(4U) + std::string(40, '\0') + "\xE9\xE9\xE9\xE9"),
                      "expected points within the header's bounds"));
  const PointCloud moved = open("a.laz", patched(bytes, 179, pack(25.0, 0.0)));
  EXPECT_TRUE(moved.size() == 50 && moved.warnings.empty()) << "bounds that are out of date are no damage";
  EXPECT_TRUE(refused("a.laz", patched(bytes, count_at, pack(3U)), "byte"));
  EXPECT_TRUE(refused("a.laz", patched(bytes, count_at + 4, pack(~0U)), "byte"));
}

TEST(Laz, RefusesAStreamThatBeginsOutOfRange) {
  for (const int format : {3, 7}) {
    const std::string bytes = compressed(format, false);
    const size_t chunk_at = load<uint32_t>(&bytes[96]) + 8;
    const size_t count_and_sizes = format == 7 ? 48 : 0;
    const size_t stream_at = chunk_at + fifty_points(format).point_size() + count_and_sizes;
    EXPECT_TRUE(refused("a.laz", patched(bytes, stream_at, pack(~0U)),
                        "byte " + std::to_string(chunk_at) + ": expected a LAZ chunk"));
  }
}

TEST(Laz, ShowsWhatPrecedesACut) {
  for (const int format : {3, 7, 10}) {
    const std::string bytes = compressed(format, false);
    const std::string whole = describe(open("a.laz", bytes));
    EXPECT_EQ(describe(open("a.laz", bytes.substr(0, bytes.size() - 10))), whole) << "only the table is lost";
    const PointCloud cloud = open("a.laz", bytes.substr(0, bytes.size() - 40));
    EXPECT_GE(cloud.size(), 2 * kChunkPoints);
    EXPECT_TRUE(whole.starts_with(describe(cloud)));
    EXPECT_TRUE(warns(cloud, "cut short: expected 50 points"));
  }
}

[[noreturn]] void open_with_room_for(size_t bytes, const std::filesystem::path& file) {
  size_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const rlim_t most = pages * sysconf(_SC_PAGESIZE) + bytes;
  const rlimit limit{most, most};
  setrlimit(RLIMIT_AS, &limit);
  try {
    open({{file}});
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
  }
  std::fputs(" survived", stderr);
  std::error_code ignored;
  std::filesystem::remove(file, ignored);
  std::filesystem::remove(file.parent_path(), ignored);
  std::_Exit(0);
}

TEST(Laz, RunsOutOfMemoryWithAMessage) {
#ifdef __SANITIZE_ADDRESS__
  GTEST_SKIP() << "AddressSanitizer cannot work under a limit on address space";
#endif
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  for (const int format : {3, 7}) {
    const std::filesystem::path file = save("a.laz", compressed(format, false));
    for (const size_t kilobytes : {0, 300, 1000, 3000})
      EXPECT_EXIT(open_with_room_for(kilobytes << 10, file), testing::ExitedWithCode(0), "not enough memory");
    for (size_t megabytes = 8; megabytes < 200; megabytes += 24)
      EXPECT_EXIT(open_with_room_for(megabytes << 20, file), testing::ExitedWithCode(0), "survived");
  }
}

}  // namespace
}  // namespace pixelrace
