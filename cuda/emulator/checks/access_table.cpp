#include "cuda/emulator/checks/access_table.hpp"

#include <algorithm>

namespace pixelrace::emu {
namespace {

/// With fences, the same bytes keep so many records of one kind: the first ones, and the latest.
constexpr int kMostRepeats = 4;

/// Calls `visit` with the offset and the size of each unbroken piece.
template <class Visit>
void for_each_piece(const Stretch& part, size_t size, const Visit& visit) {
  const auto piece = [&](size_t offset, size_t bytes) {
    visit(offset, std::min(bytes, PageBytes::kBytes - offset));
  };
  if (std::cmp_less_equal(part.stride, size))
    return piece(part.offset, part.offset_at(part.count - 1) - part.offset + size);
  for (uint32_t index = 0; index < part.count; ++index) piece(part.offset_at(index), size);
}

}  // namespace

void AccessTable::begin(const Launch& launch, bool keeps_times) {
  program_ = launch.program;
  keeps_times_ = keeps_times;
  keeps_records = true;
  for (const uint32_t region : std::exchange(used_, {})) regions_[region].reset();
  ordered_.clear();
}

void AccessTable::order_all() {
  add_to(ordered_);
  for (const uint32_t region : std::exchange(used_, {})) regions_[region].reset();
}

const AccessTable::Pages* AccessTable::pages_of(uint32_t region) const {
  return region < regions_.size() ? regions_[region].get() : nullptr;
}

AccessTable::Coverage AccessTable::coverage(const PageBytes& bytes, const Stretch& part, size_t size) {
  size_t held = 0, all = 0;
  for_each_piece(part, size, [&](size_t offset, size_t count) {
    held += bytes.count_among(offset, count);
    all += count;
  });
  return held == 0 ? Coverage::kNone : held == all ? Coverage::kAll : Coverage::kSome;
}

/// Whatever races with the one races with the other too.
bool AccessTable::is_alike(const Entry& entry, const AccessRange& range) {
  const Instruction &one = *entry.instruction, &other = *range.instruction;
  return entry.touch == range.touch && entry.is_strong == range.is_strong &&
         (&one == &other || (one.op == other.op && one.order == other.order &&
                             one.within_block == other.within_block && one.polls == other.polls &&
                             one.is_read_only == other.is_read_only && (one.line == 0) == (other.line == 0) &&
                             (one.op != Op::kAtomic || one.type.bytes == other.type.bytes)));
}

bool AccessTable::is_redundant(const AccessRange& range) const {
  const Instruction& in = *range.instruction;
  const Pages* pages =
      keeps_times_ || in.op == Op::kStore || in.within_block ? nullptr : pages_of(range.region);
  bool is_known = pages != nullptr;
  for_each_page(range.stretch, [&](size_t page, const Stretch& part) {
    is_known = is_known && page < pages->size();
    if (!is_known) return;
    bool is_covered = false;
    for (const Entry& entry : (*pages)[page]) {
      const bool alike = is_alike(entry, range);
      if (!alike && (in.writes() || entry.instruction->writes())) is_known = false;
      if (alike && entry.instruction->line == in.line)
        is_covered = coverage(entry.bytes, part, in.type.bytes) == Coverage::kAll;
    }
    is_known = is_known && is_covered;
  });
  return is_known;
}

void AccessTable::add(const AccessRange& range, Moment moment) {
  if (pages_of(range.region) == nullptr) {
    regions_.resize(std::max<size_t>(regions_.size(), range.region + 1));
    regions_[used_.emplace_back(range.region)] = std::make_unique<Pages>();
  }
  Pages& pages = *regions_[range.region];
  for_each_page(range.stretch, [&](size_t page, const Stretch& part) {
    if (pages.size() <= page) pages.resize(page + 1);
    add(pages[page], range, part, moment);
  });
}

void AccessTable::add(std::vector<Entry>& entries, const AccessRange& range, const Stretch& part,
                      Moment moment) {
  const Instruction& in = *range.instruction;
  Entry* own = nullptr;
  bool is_covered = false;
  for (Entry& entry : entries) {
    if (!is_alike(entry, range)) continue;
    if (entry.instruction->line == in.line) own = &entry;
    is_covered = is_covered || coverage(entry.bytes, part, in.type.bytes) == Coverage::kAll;
  }
  if (own == nullptr) own = &entries.emplace_back(Entry{&in, range.touch, range.is_strong, PageBytes(0, 0)});
  for_each_piece(part, in.type.bytes, [&](size_t offset, size_t count) { own->bytes.add(offset, count); });
  if (!keeps_records || (is_covered && !keeps_times_)) return;

  const auto record_of = [&](const Stretch& stretch) {
    return Record{stretch.thread,
                  static_cast<uint32_t>(&in - program_->code.data()),
                  static_cast<uint16_t>(stretch.offset),
                  static_cast<uint16_t>(stretch.count),
                  stretch.stride,
                  stretch.thread_step};
  };
  const Record record = record_of(part);
  if (is_covered && replace(*own, record, moment)) return;
  // A repeat keeps its shape, so that the next one can replace it.
  if (!is_covered && !own->records.empty() && own->records.back().instruction == record.instruction &&
      (!keeps_times_ || own->moments.back() == moment)) {
    if (Stretch last = own->records.back().stretch(); last.extend(part) && last.stride > 0)
      return void(own->records.back() = record_of(last));
  }
  own->records.push_back(record);
  if (keeps_times_) own->moments.push_back(moment);
}

bool AccessTable::replace(Entry& entry, const Record& record, Moment moment) {
  // Of two plain writes the later one is ordered after the earlier, or their race has been found.
  const bool supersedes = entry.touch == Touch::kWrite;
  int repeats = 0;
  for (size_t index = 0; index < entry.records.size(); ++index) {
    Record& other = entry.records[index];
    if (other.offset != record.offset || other.count != record.count ||
        other.instruction != record.instruction || (other.count > 1 && other.stride != record.stride))
      continue;
    const bool has_same_threads =
        other.thread == record.thread && (other.count == 1 || other.thread_step == record.thread_step);
    if (!supersedes && !has_same_threads && ++repeats < kMostRepeats) continue;
    other = record;
    entry.moments[index] = moment;
    return true;
  }
  return false;
}

std::vector<std::pair<AccessRange, Moment>> AccessTable::accesses_at(uint32_t region, size_t offset,
                                                                     bool of_writes) const {
  std::vector<std::pair<AccessRange, Moment>> found;
  const Pages* pages = pages_of(region);
  if (pages == nullptr || offset / PageBytes::kBytes >= pages->size()) return found;
  const int begin = static_cast<int>(offset % PageBytes::kBytes / sizeof(Word) * sizeof(Word)),
            end = begin + 8;
  for (const Entry& entry : (*pages)[offset / PageBytes::kBytes]) {
    if (entry.instruction->writes() != of_writes || entry.bytes.count_among(begin, sizeof(Word)) == 0)
      continue;
    for (size_t index = 0; index < entry.records.size(); ++index) {
      const Record& record = entry.records[index];
      const Stretch stretch = record.stretch();
      if (record.offset >= end || stretch.offset_at(record.count - 1) < begin) continue;
      for (uint32_t at = record.offset >= begin ? 0 : blocks_for(begin - record.offset, int{record.stride});
           at < record.count && stretch.offset_at(at) < end; ++at) {
        Stretch one = stretch.part(at, 1);
        one.offset += static_cast<int64_t>(offset - offset % PageBytes::kBytes);
        found.emplace_back(
            AccessRange{one, &program_->code[record.instruction], region, entry.touch, entry.is_strong},
            keeps_times_ ? entry.moments[index] : Moment());
      }
    }
  }
  return found;
}

Footprint::Pages AccessTable::footprint() const {
  Footprint::Pages all = copy_of(ordered_);
  add_to(all);
  return all;
}

void AccessTable::add_to(Footprint::Pages& all) const {
  for (const uint32_t region : used_) {
    const Pages& pages = *regions_[region];
    for (size_t page = 0; page < pages.size(); ++page) {
      for (const Entry& entry : pages[page]) {
        const Footprint::Key key{region, page, entry.touch, entry.instruction->line};
        all.try_emplace(key, 0, 0).first->second.add(entry.bytes);
      }
    }
  }
}

}  // namespace pixelrace::emu
