#pragma once

#include <algorithm>

#include "cuda/emulator/device/device.hpp"

namespace pixelrace::emu {

/// The two accesses of a data race, in the order in which they ran.
struct Race {
  struct Side {
    uint32_t thread;
    int line;
    Op op;
    Order order;
    bool within_block;
  };
  Side first, second;
  Space space;
  Word location;
  /// The element's name, such as "depth[3]".
  std::string element;
  /// These hold for all such races in the run, and not only for these two accesses. They store the same
  /// value; some are in different blocks; several threads write one element on one line; one has read a flag
  /// or a lock.
  bool values_agree = false, crosses_blocks = false, is_contested = false, follows_a_flag = false;

  std::pair<int, int> lines() const { return std::minmax(first.line, second.line); }
  bool is_like(const Race& other) const { return lines() == other.lines() && space == other.space; }
};

constexpr const char* kValuesAgree =
    " The values agree, so the result does not depend on their order, but it is still a race.";

/// A line that has a part in a finding.
struct Place {
  int line;
  /// It says what happens there, and may be empty.
  std::string role;
};

/// One thing that went wrong in a run.
struct Finding {
  /// A short name for the kind, such as "race".
  std::string_view kind;
  /// What the finding makes of the run. With kRight it is only a warning.
  Verdict verdict;
  /// The message is whole sentences. The hint says how to mend it, and may be empty.
  std::string message, hint;
  /// The line is 0 if no single line is to blame.
  int line = 0;
  std::vector<uint32_t> threads;
  std::optional<Race> race;
  /// A report underlines these in order.
  std::vector<Place> places;
  /// The finding is about the variable or the buffer that starts here, and the sentence says where that came
  /// from.
  Word variable = 0;
  std::string origin;
  /// An editor shows this beside the line of a warning.
  std::string remark;
  /// The warning matters only where results are judged, as a likely cause of a wrong one.
  bool concerns_results = false;
  /// It is about so many bytes from each of these addresses, where that is known. They may lie beside their
  /// buffer.
  std::vector<std::pair<Word, size_t>> ranges;

  std::string text() const {
    return message + (origin.empty() ? "" : " " + origin) + (hint.empty() ? "" : " " + hint);
  }
  /// A report has one race for each pair of lines, and one finding of each other kind.
  bool is_like(const Finding& other) const {
    return race && other.race ? race->is_like(*other.race) : kind == other.kind;
  }
  bool is_among(std::span<const uint32_t> sorted_threads) const {
    return std::ranges::all_of(
        threads, [&](uint32_t thread) { return std::ranges::binary_search(sorted_threads, thread); });
  }
};

/// Adds the finding unless the list has one like it.
inline void add_finding(std::vector<Finding>& findings, const Finding& finding) {
  if (std::ranges::none_of(findings, [&](const Finding& known) { return known.is_like(finding); }))
    findings.push_back(finding);
}

/// Gives the words a capital and a full stop.
inline std::string sentence(std::string words) {
  words[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(words[0])));
  return words.ends_with('.') || words.ends_with('?') ? words : words + '.';
}

/// The notes become its places, and so do a compiler's further errors.
inline Finding finding_of(const KernelError& error, const Source& source,
                          std::vector<uint32_t> threads = {}) {
  const Remark& first = error.remarks.at(0);
  Finding made{name_of(error.verdict),
               error.verdict,
               sentence((first.line > 0 ? source.name_of(first.line) + ": " : "") + first.text),
               "",
               first.line,
               std::move(threads)};
  for (size_t i = 0; i < error.remarks.size(); ++i) {
    const auto& [kind, line, text] = error.remarks[i];
    if (kind == Remark::Kind::kHint && i == 1) {
      made.hint = text.ends_with('?') ? text : text + '.';
    } else if (kind == Remark::Kind::kNote && line == 0) {
      made.origin = text;
    } else if (kind != Remark::Kind::kWarning && line > 0) {
      made.places.push_back({line, i == 0 ? "" : text});
    }
  }
  return made;
}

}  // namespace pixelrace::emu
