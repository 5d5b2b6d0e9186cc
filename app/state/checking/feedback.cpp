#include "app/state/checking/feedback.hpp"

#include <fmt/format.h>

#include "app/kernel/highlighting.hpp"
#include "cuda/base/text.hpp"
#include "cuda/emulator/report/text.hpp"

namespace pixelrace {
namespace {

/// Gives how much of `rest` is a name with its indices, members and empty parentheses.
size_t length_of_code(std::string_view rest) {
  size_t end = 0;
  while (end < rest.size()) {
    const bool goes_on = rest[end] == '.' && end + 1 < rest.size() && is_word_byte(rest[end + 1]);
    if (is_word_byte(rest[end]) || goes_on) {
      ++end;
    } else if (const size_t close = rest.find(']', end); rest[end] == '[' && close != rest.npos) {
      end = close + 1;
    } else {
      return end + (rest.substr(end).starts_with("()") ? 2 : 0);
    }
  }
  return end;
}

bool looks_like_code(std::string_view word) {
  const auto is_hump = [](unsigned char one, unsigned char next) {
    return std::islower(one) != 0 && std::isupper(next) != 0;
  };
  return std::isdigit(static_cast<unsigned char>(word[0])) == 0 &&
         (word.find_first_of("_[.(") != word.npos || std::ranges::adjacent_find(word, is_hump) != word.end());
}

const ResultCell* first_wrong(const ResultGrid& results) {
  const auto found = std::ranges::find_if(results.cells, &ResultCell::is_wrong);
  return found == results.cells.end() ? nullptr : &*found;
}

/// Gives an empty string unless who wrote which pixel is itself the fault.
std::string cause_among_writers(const FailingCase& failing) {
  const ResultGrid& results = failing.results;
  const ResultCell* wrong = first_wrong(results);
  if (wrong == nullptr || failing.is_cut_short) return "";
  const auto written =
      std::ranges::count_if(results.cells, [](const ResultCell& cell) { return !cell.writers.empty(); });
  if (written == 0 && results.cells.size() == results.count)
    return fmt::format("No thread wrote to `{}`.", results.name);
  if (results.picture_width == 0) return "";
  const auto shared = std::ranges::find_if(results.cells, &ResultCell::has_several_writers);
  if (shared == results.cells.end())
    return wrong->writers.empty() ? fmt::format("No thread wrote {}.", results.name_of(*wrong)) : "";
  const emu::Launch& launch = failing.launches[shared->launch];
  if (shared->writers.size() == launch.threads())
    return fmt::format("Every thread wrote {}, and none wrote another.", results.name_of(*shared));
  const auto is_written_by_each_block = [&](const ResultCell& cell) {
    const auto is_alike = [&](uint32_t thread) { return thread % launch.block_threads() == cell.writers[0]; };
    return cell.writers.empty() ||
           (cell.writers.size() == launch.grid.count() && std::ranges::all_of(cell.writers, is_alike));
  };
  if (std::ranges::all_of(results.cells, is_written_by_each_block))
    return "Every block drew the same corner, and no thread wrote the rest.";
  if (wrong->writers.empty())
    return fmt::format("No thread wrote {}, while {} wrote {}.", results.name_of(*wrong),
                       shared->writers.size(), results.name_of(*shared));
  const ResultCell& cell = wrong->has_several_writers() ? *wrong : *shared;
  for (const uint32_t thread : cell.writers) {
    if (const glm::ivec2 home = home_of(launch, thread);
        static_cast<size_t>(home.x) >= results.picture_width && cell.writers.size() == 2)
      return fmt::format("Two threads wrote {}. One of them stands past the right edge, at ({}, {}).",
                         results.name_of(cell), home.x, home.y);
  }
  return fmt::format("{} threads wrote {}, and the last one won.", cell.writers.size(),
                     results.name_of(cell));
}

std::string advice_on_writers(const ResultGrid& results) {
  if (std::ranges::any_of(results.cells, &ResultCell::has_several_writers))
    return "Each pixel needs one thread of its own. Point at a ringed one to see which wrote it, and look at "
           "how they find their index.";
  return "A thread has returned before it could write, or has written elsewhere. Look at each `if` on its "
         "way, and at the index.";
}

std::string in_words(const emu::Race& race, const emu::Source& source) {
  return fmt::format("Thread {} {} `{}` on {}, and thread {} {} it on {}. {}", race.first.thread,
                     emu::verb_of(race.first.op), race.element, source.name_of(race.first.line),
                     race.second.thread, emu::verb_of(race.second.op), source.name_of(race.second.line),
                     race.follows_a_flag ? "A flag alone does not keep the two in order."
                                         : "Nothing makes one wait for the other.");
}

std::string result_in_words(const GradedCheck& checked, const emu::Finding& failure) {
  const ResultGrid* results = checked.failing_case ? &checked.failing_case->results : nullptr;
  const ResultCell* wrong =
      results != nullptr && failure.verdict == emu::Verdict::kWrong ? first_wrong(*results) : nullptr;
  // A depth test's own message says whose depth and colour were left.
  if (wrong == nullptr || results->picture_width == 0)
    return with_code_marked(failure.race ? in_words(*failure.race, *checked.report.source) : failure.message);
  return fmt::format("{} of the {} {} wrong. For example, {} is {} and should be {}.", results->wrong,
                     emu::counted(results->count, "pixel"), results->wrong == 1 ? "is" : "are",
                     results->name_of(*wrong), wrong->is_unwritten ? "rubbish" : wrong->yours.text,
                     wrong->expected.text);
}

}  // namespace

std::string with_code_marked(std::string_view sentence) {
  std::string marked;
  for (std::string_view rest = sentence; !rest.empty();) {
    const size_t close = rest[0] == '"' || rest[0] == '`' ? rest.find(rest[0], 1) : rest.npos;
    const size_t length = close != rest.npos ? close + 1 : is_word_byte(rest[0]) ? length_of_code(rest) : 1;
    const std::string_view word = close != rest.npos ? rest.substr(1, close - 1) : rest.substr(0, length);
    const bool is_code = close != rest.npos ||
                         (is_word_byte(rest[0]) && (looks_like_code(word) || marked.ends_with("you mean ")));
    marked += is_code ? fmt::format("`{}`", word) : word;
    rest.remove_prefix(length);
  }
  return marked;
}

std::string input_in_words(const FailingCase& failing) {
  if (failing.input.find('=') == std::string::npos) return failing.input;
  std::string size, others;
  const Overrides input = parse_overrides(failing.input);
  const bool is_picture = failing.results.picture_width > 0;
  if (is_picture)
    size = fmt::format("{} by {} pixels, ", failing.results.picture_width,
                       failing.results.count / failing.results.picture_width);
  for (const auto& [name, value] : input.values) {
    if (!is_picture || (name != "width" && name != "height"))
      others += fmt::format("`{} = {}`, ", name, value);
  }
  return fmt::format("{}{}in blocks of {}", size, others, failing.input.substr(failing.input.rfind('=') + 1));
}

glm::ivec2 home_of(const emu::Launch& launch, uint32_t thread) {
  return {launch.coordinate(thread, 0), launch.coordinate(thread, 1)};
}

bool is_explained_by_writers(const GradedCheck& checked) {
  return checked.report.verdict == emu::Verdict::kWrong && checked.failing_case &&
         !cause_among_writers(*checked.failing_case).empty();
}

std::vector<FeedbackLine> feedback_on(const GradedCheck& checked, const Level* level) {
  const emu::Report& report = checked.report;
  std::vector<FeedbackLine> lines;
  const auto add = [&](const char* label, const std::string& text) {
    if (!text.empty()) lines.push_back({label, text});
  };
  if (!checked.missed_goal.empty()) {
    add("Cost", checked.missed_goal);
  } else if (!report.failure) {
    const bool is_plain = level != nullptr && report.verdict == emu::Verdict::kRight;
    add("Tried",
        is_plain ? "It was right on every input that Check tried." : with_code_marked(report.summary));
    if (!is_plain) {
      add("Try", with_code_marked(report.hint));
      return lines;
    }
  } else {
    if (checked.failing_case) add("Input", input_in_words(*checked.failing_case));
    const std::string result = result_in_words(checked, *report.failure);
    const size_t origin = result.find(": it comes from");
    add(report.verdict == emu::Verdict::kWrong ? "Result" : "Fault", emu::sentence(result.substr(0, origin)));
    if (origin != std::string::npos) add("Cause", emu::sentence(result.substr(origin + 2)));
    if (report.failure->race && report.failure->race->values_agree)
      add("Note", std::string(trimmed(emu::kValuesAgree)));
    add("Cause", is_explained_by_writers(checked) ? cause_among_writers(checked.failing_case.value())
                 : report.cause                   ? in_words(report.cause->race.value(), *report.source)
                                                  : "");
    if (checked.failing_case && checked.failing_case->faulted.size() > 1)
      add("Note", fmt::format("{} threads fault in all.", checked.failing_case->faulted.size()));
    // The editor marks the places in the kernel's own file.
    for (const auto& [file, line, code, role] : emu::excerpts_of(report)) {
      if (!file.empty())
        add("Header", fmt::format("Line {} of {}: `{}` {}", line, file, code, with_code_marked(role)));
    }
    if (level == nullptr) add("Memory", with_code_marked(report.origin));
  }
  for (const std::string& note : report.notes) add("Note", with_code_marked(note));
  add("Try", !checked.advice.empty()            ? checked.advice
             : is_explained_by_writers(checked) ? advice_on_writers(checked.failing_case.value().results)
             : !report.hint.empty()             ? with_code_marked(report.hint)
             : report.verdict == emu::Verdict::kWrong && checked.witness
                 ? "Step through it, and compare that thread's variables with what you meant."
                 : "");
  return lines;
}

}  // namespace pixelrace
