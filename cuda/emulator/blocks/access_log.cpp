#include "cuda/emulator/blocks/access_log.hpp"

#include <set>

namespace pixelrace::emu {
namespace {

constexpr size_t kEntriesBeforeCompacting = 1 << 16;

auto shape_of(const LogEntry& entry) {
  const AccessRange& range = entry.range;
  return std::tuple(uint32_t{entry.place}, range.instruction, range.region, range.stretch.offset,
                    range.stretch.count, range.stretch.stride, range.touch);
}

}  // namespace

void LogWriter::begin() {
  for (const LogEntry& left : open_) open_at_[left.range.instruction - code_] = 0;
  open_.clear();
  log_.clear();
  place_ = 0;
  most_entries_ = kEntriesBeforeCompacting;
}

[[gnu::noinline]] void LogWriter::add(const LogEntry& access) {
  const Instruction& in = *access.range.instruction;
  if (in.order != Order::kPlain && table_.keeps_times()) return add_in_order(access);
  uint32_t& at = open_at_[&in - code_];
  if (at == 0) {
    open_.emplace_back(access).place = place_;
    at = static_cast<uint32_t>(open_.size());
    return;
  }
  LogEntry& open = open_[at - 1];
  if (open.range.region == access.range.region && open.range.touch == access.range.touch &&
      open.place == place_) {
    Stretch& known = open.range.stretch;
    const Stretch& next = access.range.stretch;
    const bool repeats = next.count == 1 ? next.offset == known.offset_at(known.count - 1)
                                         : next.offset == known.offset && next.count == known.count &&
                                               next.stride == known.stride;
    if ((repeats && !table_.keeps_times()) || known.extend(next)) return;
  }
  close(open);
  open = access;
  open.place = place_;
}

void LogWriter::add_in_order(LogEntry entry) {
  entry.place = ++place_;
  log_.push_back(entry);
  ++place_;
}

void LogWriter::close(const LogEntry& access) {
  const bool is_a_load = access.range.instruction->op == Op::kLoad;
  if ((is_a_load || access.reads == 0) && table_.is_redundant(access.range)) return;
  log_.push_back(access);
  if (log_.size() < most_entries_) return;
  compact();
  most_entries_ = std::max(most_entries_, 2 * log_.size());
}

void LogWriter::compact() {
  const auto threads_of = [](const LogEntry& entry) {
    return std::pair(entry.range.stretch.thread, entry.range.stretch.thread_step);
  };
  std::ranges::sort(log_, [&](const LogEntry& one, const LogEntry& other) {
    const auto order = shape_of(one) <=> shape_of(other);
    return order != 0 ? order < 0 : threads_of(one) < threads_of(other);
  });
  const auto repeats = std::ranges::unique(log_, [&](const LogEntry& one, const LogEntry& other) {
    return shape_of(one) == shape_of(other) &&
           (!table_.keeps_times() || threads_of(one) == threads_of(other));
  });
  log_.erase(repeats.begin(), repeats.end());
}

const AccessLog& LogWriter::finish() {
  for (const LogEntry& access : open_) close(access);
  compact();
  if (!table_.keeps_times()) drop_earlier_reads();
  return log_;
}

/// Neighbouring blocks often read the same rows, and commits take turns on one core. The table will have
/// those rows by the time that this block commits.
void LogWriter::drop_earlier_reads() {
  std::set<uint32_t> written;
  for (const LogEntry& entry : log_) {
    if (entry.range.instruction->writes()) written.insert(entry.range.region);
  }
  reads_.clear();
  auto earlier = earlier_reads_.begin();
  auto kept = log_.begin();
  for (const LogEntry& entry : log_) {
    const bool is_shared = entry.range.instruction->op == Op::kLoad && !written.contains(entry.range.region);
    if (is_shared) reads_.push_back(entry);
    while (is_shared && earlier != earlier_reads_.end() && shape_of(*earlier) < shape_of(entry)) ++earlier;
    if (!is_shared || earlier == earlier_reads_.end() || shape_of(*earlier) != shape_of(entry))
      *kept++ = entry;
  }
  log_.erase(kept, log_.end());
  std::swap(reads_, earlier_reads_);
}

}  // namespace pixelrace::emu
