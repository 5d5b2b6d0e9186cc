// What a launch has done in global memory so far, in far less room than the RaceDetector takes. The accesses
// of many threads at even steps are one record, and of those that are alike only the first to reach a byte
// has one.
//
// That is enough to find every race between blocks, since without a fence nothing orders two blocks. With
// fences a later access may be ordered after one thread and not after another, so each byte then keeps a few,
// with their times.
#pragma once

#include "cuda/emulator/checks/footprint.hpp"
#include "cuda/emulator/checks/race_rules.hpp"
#include "cuda/emulator/device/happens_before.hpp"
#include "cuda/emulator/device/launch.hpp"

namespace pixelrace::emu {

/// So many accesses of one instruction, whose offsets and threads both go in even steps.
struct Stretch {
  /// Accesses that lie further apart than this are kept singly.
  static constexpr int64_t kLongestStride = 256;

  int64_t offset;
  uint32_t thread, count = 1;
  int16_t stride = 0, thread_step = 0;

  int64_t offset_at(uint32_t index) const { return offset + int64_t{stride} * index; }
  uint32_t thread_at(uint32_t index) const { return thread + thread_step * index; }
  Stretch part(uint32_t first, uint32_t length) const {
    return {offset_at(first), thread_at(first), length, stride, thread_step};
  }
  /// Takes the other in if it goes on where this one ends.
  bool extend(const Stretch& next) {
    const int64_t gap = next.offset - offset_at(count - 1),
                  step = int64_t{next.thread} - thread_at(count - 1);
    if (std::abs(gap) > kLongestStride || std::abs(step) > INT16_MAX || count > INT32_MAX ||
        (count > 1 && (gap != stride || step != thread_step)) ||
        (next.count > 1 && (gap != next.stride || step != next.thread_step)))
      return false;
    *this = {offset, thread, count + next.count, static_cast<int16_t>(gap), static_cast<int16_t>(step)};
    return true;
  }
};

struct AccessRange {
  Stretch stretch;
  const Instruction* instruction;
  uint32_t region;
  Touch touch;
  bool is_strong;
};

/// When its threads made an access. These are as in Epoch and AccessEvent.
struct Moment {
  uint32_t time = 1, phase = 0, version = 0;

  bool operator==(const Moment&) const = default;
};

class AccessTable {
 public:
  /// Empties the table for this launch.
  void begin(const Launch& launch, bool keeps_times);
  /// All accesses so far come before all later ones, so only their footprint stays.
  void order_all();
  bool keeps_times() const { return keeps_times_; }

  void add(const AccessRange& range, Moment moment);
  /// Says whether adding the range would change nothing, and whether it conflicts with nothing either.
  bool is_redundant(const AccessRange& range) const;

  /// Calls `visit` with an instruction and its strength, for each kind of access that shares a byte with the
  /// range where one of the two writes.
  template <class Visit>
  void for_each_conflict(const AccessRange& range, const Visit& visit) const {
    const Pages* pages = pages_of(range.region);
    if (pages == nullptr) return;
    for_each_page(range.stretch, [&](size_t page, const Stretch& part) {
      if (page >= pages->size()) return;
      for (const Entry& entry : (*pages)[page]) {
        if ((range.instruction->writes() || entry.instruction->writes()) &&
            coverage(entry.bytes, part, range.instruction->type.bytes) != Coverage::kNone)
          visit(*entry.instruction, entry.is_strong);
      }
    });
  }

  /// Gives the recorded reads, or the writes, of the aligned eight bytes that hold this one. Each has a count
  /// of 1.
  std::vector<std::pair<AccessRange, Moment>> accesses_at(uint32_t region, size_t offset,
                                                          bool of_writes) const;

  Footprint::Pages footprint() const;

  /// Once no later block will ask, only the footprint needs to grow.
  bool keeps_records = true;

 private:
  /// A Stretch within one page, whose stride is not negative.
  struct Record {
    uint32_t thread, instruction;
    uint16_t offset, count;
    int16_t stride, thread_step;

    Stretch stretch() const { return {offset, thread, count, stride, thread_step}; }
  };
  /// The accesses of one line that are of one kind.
  struct Entry {
    const Instruction* instruction;
    Touch touch;
    bool is_strong;
    PageBytes bytes;
    std::vector<Record> records;
    /// This has one for each record, if the table keeps times.
    std::vector<Moment> moments;
  };
  using Pages = std::vector<std::vector<Entry>>;
  enum class Coverage : uint8_t { kNone, kSome, kAll };

  /// Calls `visit` with each page and the part that lies in it, which then counts upwards from the page's
  /// start.
  template <class Visit>
  static void for_each_page(Stretch rest, const Visit& visit) {
    constexpr auto kPage = static_cast<int64_t>(PageBytes::kBytes);
    if (rest.stride < 0)
      rest = {rest.offset_at(rest.count - 1), rest.thread_at(rest.count - 1), rest.count,
              static_cast<int16_t>(-rest.stride), static_cast<int16_t>(-rest.thread_step)};
    while (rest.count > 0) {
      const int64_t within = rest.offset % kPage;
      const bool fits = within + int64_t{rest.stride} * (rest.count - 1) < kPage && rest.count <= kPage;
      const auto length =
          fits ? rest.count
               : static_cast<uint32_t>(rest.stride == 0 ? kPage : (kPage - 1 - within) / rest.stride + 1);
      visit(static_cast<size_t>(rest.offset / kPage),
            Stretch{within, rest.thread, length, rest.stride, rest.thread_step});
      rest = rest.part(length, rest.count - length);
    }
  }
  static Coverage coverage(const PageBytes& bytes, const Stretch& part, size_t size);
  static bool is_alike(const Entry& entry, const AccessRange& range);
  void add_to(Footprint::Pages& all) const;
  const Pages* pages_of(uint32_t region) const;
  void add(std::vector<Entry>& entries, const AccessRange& range, const Stretch& part, Moment moment);
  /// Returns whether the record has taken the place of one for the same bytes.
  static bool replace(Entry& entry, const Record& record, Moment moment);

  const Program* program_ = nullptr;
  bool keeps_times_ = false;
  std::vector<std::unique_ptr<Pages>> regions_;
  std::vector<uint32_t> used_;
  Footprint::Pages ordered_;
};

}  // namespace pixelrace::emu
