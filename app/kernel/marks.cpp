#include "app/kernel/marks.hpp"

#include <fmt/format.h>

#include "app/io/files/strings.hpp"

namespace pixelrace {

std::string text_cell(std::string_view text) {
  constexpr size_t kMostBytes = 2000;
  std::string plain = valid_utf8(text.substr(0, kMostBytes));
  std::ranges::replace_if(
      plain, [](unsigned char byte) { return std::iscntrl(byte) != 0; }, ' ');
  const std::string_view words = trimmed(plain);
  if (words.empty()) return "";
  const bool is_formula = std::string_view("=+-@'").find(words[0]) != words.npos;
  const bool is_value = words.find_first_not_of("0123456789+-.,:/%$()eE ") == words.npos ||
                        lower_case(words) == "true" || lower_case(words) == "false";
  std::string cell = is_formula || is_value ? "\"'" : "\"";
  for (const char byte : plain) cell.append(byte == '"' ? 2 : 1, byte);
  return cell + '"';
}

std::string marks_header() {
  std::string header = "file,verdict,reason";
  for (const emu::CostFacts& cost : emu::kCostFacts) header += fmt::format(",{}", cost.key);
  return header + ",witness\n";
}

std::string marks_row(const std::string& file, const Checked& checked, const std::string& witness) {
  const emu::Report& report = checked.report;
  std::string row =
      fmt::format("{},{},{}", text_cell(file), name_of(report.verdict), text_cell(report.summary));
  for (const emu::CostFacts& cost : emu::kCostFacts)
    row += report.cost ? fmt::format(",{}", (*report.cost).*cost.count) : ",";
  return fmt::format("{},{}\n", row, text_cell(witness));
}

}  // namespace pixelrace
