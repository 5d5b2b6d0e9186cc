#include "app/kernel/marks.hpp"

#include <fmt/format.h>

#include <set>

#include "app/io/files/input_file.hpp"
#include "app/io/files/strings.hpp"
#include "app/scene/scene_file.hpp"

namespace pixelrace {

std::string marks_header() {
  std::string header = "file,verdict,reason";
  for (const emu::CostFacts& cost : emu::kCostFacts) header += fmt::format(",{}", cost.key);
  return header + ",witness\n";
}

std::string marks_row(const std::string& file, const Checked& checked, const std::string& witness) {
  const emu::Report& report = checked.report;
  std::string row =
      fmt::format("{},{},{}", text_cell(file), name_of(report.verdict), text_cell(report.reason()));
  for (const emu::CostFacts& cost : emu::kCostFacts)
    row += report.cost ? fmt::format(",{}", (*report.cost).*cost.count) : ",";
  return fmt::format("{},{}\n", row, text_cell(witness));
}

namespace {

/// A name may have 255 bytes, with its number and its ending. The start is kept, since it names the student.
std::string short_stem(const std::string& stem) {
  size_t bytes = 240;
  if (stem.size() <= bytes) return stem;
  while (bytes > 0 && (stem[bytes] & 0xC0) == 0x80) --bytes;  // not within a letter of UTF-8
  return stem.substr(0, bytes);
}

}  // namespace

std::vector<fs::path> witness_names(const std::vector<std::string>& files, const fs::path& folder) {
  const auto whole = [](const std::string& file) { return fs::absolute(file).lexically_normal(); };
  fs::path shared = whole(files.at(0)).parent_path();
  for (const std::string& file : files) {
    while (*whole(file).lexically_relative(shared).begin() == "..") shared = shared.parent_path();
  }
  std::vector<fs::path> names;
  std::set<std::string> taken;
  for (const std::string& file : files) {
    std::string stem = short_stem(whole(file).lexically_relative(shared).replace_extension().string());
    std::ranges::replace(stem, '/', '-');
    std::string name = stem;
    for (int number = 2; !taken.insert(name).second; ++number) name = fmt::format("{}-{}", stem, number);
    names.push_back(folder / (name + ".json"));
  }
  return names;
}

void remove_old_witness(const fs::path& witness, const fs::path& kernel_file) {
  if (!fs::is_regular_file(witness) || kind_of_file(witness) != json_kind(kSceneFormat.name)) return;
  const Json scene = parse_json(InputFile(witness).read_text(kMaxSceneBytes), witness.string());
  if (scene.value("panel", Json()) == "stepper" &&
      scene.value("kernel-name", Json()) == escape_bytes(kernel_file.filename().string()))
    fs::remove(witness);
}

}  // namespace pixelrace
