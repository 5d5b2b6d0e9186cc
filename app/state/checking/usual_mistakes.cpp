#include "app/state/checking/usual_mistakes.hpp"

#include <mutex>
#include <set>

#include "cuda/emulator/compiler/source_words.hpp"

namespace pixelrace {
namespace {

/// Takes out the numbers that follow "line", or all of them.
std::string without_numbers(const std::string& text, bool of_lines_alone) {
  std::string rest;
  for (const char letter : text) {
    const bool is_dropped =
        ((letter >= '0' && letter <= '9') || letter == ',') && (!of_lines_alone || rest.ends_with("ine "));
    if (!is_dropped) rest += letter;
  }
  return rest;
}

bool have_same_results(const ResultGrid& a, const ResultGrid& b) {
  return std::ranges::equal(a.cells, b.cells, [&](const ResultCell& one, const ResultCell& other) {
    const bool have_same_writers = a.picture_width > 0
                                       ? one.writers == other.writers
                                       : !one.is_wrong || one.writers.empty() == other.writers.empty();
    const bool have_same_value =
        (one.yours.colour == other.yours.colour && one.yours.text == other.yours.text) ||
        std::fabs(one.yours.number - other.yours.number) < one.tolerance;
    return one.index == other.index && have_same_writers &&
           (have_same_value || (!one.is_wrong && !other.is_wrong));
  });
}

/// Advice to add a barrier or an atomic is false for a text that has it already.
std::multiset<std::string_view> synchronisation_in(std::string_view text) {
  std::multiset<std::string_view> calls;
  for (const std::string_view word : emu::source_words(text)) {
    if (word.starts_with("atomic") || word.starts_with("__sync") || word.starts_with("__threadfence") ||
        word.starts_with("__shfl"))
      calls.insert(word);
  }
  return calls;
}

/// What a race leaves depends on the schedule, so races are told apart by their accesses.
auto signature_of(const emu::Race& race) {
  const std::string buffer =
      race.space == emu::Space::kShared ? "" : race.element.substr(0, race.element.find('['));
  return std::tuple(buffer, std::min(race.first.op, race.second.op), std::max(race.first.op, race.second.op));
}

bool fail_alike(const GradedCheck& student, const GradedCheck& mistake) {
  const emu::Report &one = student.report, &other = mistake.report;
  if (one.verdict != other.verdict || one.notes.size() != other.notes.size()) return false;
  if (one.verdict == emu::Verdict::kRight)
    return without_numbers(student.missed_goal, false) == without_numbers(mistake.missed_goal, false);
  if (!student.failing_case || !mistake.failing_case) return false;
  const FailingCase &a = *student.failing_case, &b = *mistake.failing_case;
  if (a.input != b.input || a.faulted != b.faulted || one.cause.has_value() != other.cause.has_value())
    return false;
  if (one.verdict != emu::Verdict::kWrong) {
    // The values that the other threads compute are another matter.
    const auto writers = &ResultCell::writers;
    return without_numbers(one.failure.value().message, true) ==
               without_numbers(other.failure.value().message, true) &&
           std::ranges::equal(a.results.cells, b.results.cells, {}, writers, writers);
  }
  if (other.cause) {
    const emu::Race& race = other.cause->race.value();
    if (std::ranges::count(one.races(), signature_of(race), signature_of) == 0) return false;
    if (race.first.op != emu::Op::kStore || race.second.op != emu::Op::kStore) return true;
  }
  return have_same_results(a.results, b.results);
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
    if (synchronisation_in(mistake.text) != synchronisation_in(text)) continue;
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
