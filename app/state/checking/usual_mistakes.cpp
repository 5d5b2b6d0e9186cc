#include "app/state/checking/usual_mistakes.hpp"

#include <mutex>
#include <set>

#include "cuda/emulator/compiler/source_words.hpp"

namespace pixelrace {
namespace {

std::string without_digits(std::string text) {
  std::erase_if(
      text, [](char letter) { return (letter >= '0' && letter <= '9') || letter == ',' || letter == '-'; });
  return text;
}

bool have_same_results(const ResultGrid& a, const ResultGrid& b) {
  return std::ranges::equal(a.cells, b.cells, [](const ResultCell& one, const ResultCell& other) {
    return one.index == other.index && one.is_wrong == other.is_wrong &&
           (!one.is_wrong || one.writers.empty() == other.writers.empty()) &&
           one.has_several_writers() == other.has_several_writers() &&
           (!one.is_wrong || (one.yours.colour == other.yours.colour && one.yours.text == other.yours.text) ||
            std::fabs(one.yours.number - other.yours.number) < one.tolerance);
  });
}

/// What a race leaves depends on the schedule, so races are told apart by their accesses.
auto signature_of(const emu::Race& race) {
  const std::string buffer =
      race.space == emu::Space::kShared ? "" : race.element.substr(0, race.element.find('['));
  return std::tuple(buffer, std::min(race.first.op, race.second.op), std::max(race.first.op, race.second.op));
}

bool fail_alike(const GradedCheck& a, const GradedCheck& b) {
  const emu::Report &one = a.report, &other = b.report;
  if (one.verdict != other.verdict || one.notes.size() != other.notes.size()) return false;
  if (one.verdict == emu::Verdict::kRight)
    return without_digits(a.missed_goal) == without_digits(b.missed_goal);
  if (!a.failing_case || !b.failing_case || a.failing_case->input != b.failing_case->input) return false;
  if (one.verdict != emu::Verdict::kWrong)
    return without_digits(one.failure.value().message) == without_digits(other.failure.value().message);
  if (one.cause.has_value() != other.cause.has_value()) return false;
  if (one.cause) {
    const emu::Race& race = one.cause->race.value();
    if (signature_of(race) != signature_of(other.cause->race.value())) return false;
    if (race.first.op != emu::Op::kStore || race.second.op != emu::Op::kStore) return true;
  }
  return have_same_results(a.failing_case->results, b.failing_case->results);
}

/// Counts the runs of three words that only one of the texts has.
size_t difference_of(std::string_view a, std::string_view b) {
  const auto runs_in = [](std::string_view text) {
    const emu::SourceWords words = emu::source_words(text);
    std::multiset<std::array<std::string_view, 3>> runs;
    for (size_t at = 2; at < words.size(); ++at) runs.insert({words[at - 2], words[at - 1], words[at]});
    return runs;
  };
  std::vector<std::array<std::string_view, 3>> different;
  std::ranges::set_symmetric_difference(runs_in(a), runs_in(b), std::back_inserter(different));
  return different.size();
}

}  // namespace

std::string advice_on(const Level& level, const std::string& text, const GradedCheck& graded,
                      const std::function<GradedCheck(const std::string&)>& grade) {
  struct Known {
    TaskPtr task;
    std::string level, text;
    GradedCheck graded;
  };
  static std::mutex mutex;
  static std::vector<Known> all_known;
  const std::lock_guard lock(mutex);
  // Several mistakes may fail alike, so the one that reads most like the student's text is tried first.
  std::multimap<size_t, const Level::UsualMistake*> by_difference;
  for (const Level::UsualMistake& mistake : level.mistakes)
    by_difference.emplace(difference_of(text, mistake.text), &mistake);
  for (const auto& each : by_difference) {
    const Level::UsualMistake& mistake = *each.second;
    if (mistake.text == text) return mistake.advice;
    auto known = std::ranges::find_if(all_known, [&](const Known& some) {
      return some.task == level.task && some.level == level.key() && some.text == mistake.text;
    });
    if (known == all_known.end())
      known = all_known.insert(known, {level.task, level.key(), mistake.text, grade(mistake.text)});
    if (fail_alike(graded, known->graded)) return mistake.advice;
  }
  return "";
}

}  // namespace pixelrace
