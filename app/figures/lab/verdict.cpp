#include "app/figures/lab/verdict.hpp"

namespace pixelrace {

ImU32 colour_of(emu::Verdict verdict) {
  return verdict == emu::Verdict::kRight  ? palette::kAccent
         : verdict <= emu::Verdict::kRace ? palette::kRacy
                                          : palette::kError;
}

const char* title_of(emu::Verdict verdict) {
  constexpr std::array kTitles{"Right", "Wrong", "It races", "It hangs", "It faults", "It cannot run"};
  return kTitles.at(static_cast<size_t>(verdict));
}

void add_marks(std::vector<LineMark>& marks, const std::vector<emu::Remark>& remarks) {
  constexpr size_t kMostMarks = 24;
  constexpr std::array kColours{palette::kError, palette::kRacy, palette::kAccent};
  for (const auto& [kind, line, words] : remarks) {
    if (line > 0 && marks.size() < kMostMarks)
      marks.push_back({line, kColours.at(static_cast<size_t>(kind)), "", words});
  }
}

void add_marks(std::vector<LineMark>& marks, const emu::Report& report) {
  add_marks(marks, report.remarks);
  const std::vector<emu::Race> races = report.races();
  if (races.empty() || (report.verdict != emu::Verdict::kWrong && report.verdict != emu::Verdict::kRace))
    return;
  const auto [first, second] = races[0].lines();
  marks.push_back({first, palette::kRacy, "race"});
  if (second != first) marks.push_back({second, palette::kRacy, "race"});
}

}  // namespace pixelrace
