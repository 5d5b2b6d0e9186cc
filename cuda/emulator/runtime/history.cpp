#include "cuda/emulator/runtime/history.hpp"

#include <algorithm>

namespace pixelrace::emu {
namespace {

bool is_strong_touch(Touch touch) { return touch != Touch::kRead && touch != Touch::kWrite; }

/// A flag that is polled may be set in any way, even by a copy.
bool can_race(Touch one, Touch other) {
  return (is_a_write(one) || is_a_write(other)) && !(is_strong_touch(one) && is_strong_touch(other)) &&
         one != Touch::kPoll && other != Touch::kPoll;
}

/// Whatever races with the earlier one races with the later one too.
bool replaces(Touch later, Touch earlier) { return later == earlier || later == Touch::kWrite; }

void add_common_bytes(const PageBytes& one, const PageBytes& other, Word page,
                      std::vector<std::pair<Word, size_t>>& ranges) {
  PageBytes only_ones = one.copy(), common = one.copy();
  if (only_ones.remove(other)) common.remove(only_ones);
  common.for_each_piece([&](size_t first, size_t count) { ranges.emplace_back(page + first, count); });
}

}  // namespace

std::span<const History::Entry> History::at(PageKey page) const {
  const auto found = pages_.find(page);
  return found == pages_.end() ? std::span<const Entry>() : found->second;
}

/// A footprint does not say what came before a flag and what after, so all gets the benefit of the doubt.
void History::follow_flags(Work& work, const Footprint::Pages& footprint) const {
  for (const auto& [key, bytes] : footprint) {
    if (key.touch != Touch::kPoll && (key.touch != Touch::kAtomic || !work.has_a_fence)) continue;
    for (const Entry& earlier : at({key.region, key.page})) {
      if (is_a_write(earlier.touch) && !can_race(earlier.touch, key.touch) &&
          bytes.first_shared_with(earlier.bytes))
        work.after.join(earlier.work->end());
    }
  }
}

std::vector<History::Conflict> History::add(const WorkPtr& work, Footprint::Pages footprint) {
  follow_flags(*work, footprint);
  std::vector<Conflict> conflicts;
  for (auto& [key, bytes] : footprint) {
    const PageKey page{key.region, key.page};
    std::vector<Entry>& entries = pages_[page];
    for (Entry& earlier : entries) {
      if (earlier.work != work && !work->after.covers(earlier.work->tick)) {
        const std::optional<size_t> byte =
            can_race(earlier.touch, key.touch) ? bytes.first_shared_with(earlier.bytes) : std::nullopt;
        const auto is_alike = [&, region = key.region](const Conflict& known) {
          return known.earlier->site == earlier.work->site && known.later.region == region;
        };
        if (!byte) continue;
        auto known = std::ranges::find_if(conflicts, is_alike);
        if (known == conflicts.end())
          known = conflicts.insert(
              known, {earlier.work, earlier.touch, earlier.line, key, key.page * PageBytes::kBytes + *byte});
        add_common_bytes(bytes, earlier.bytes, far_address(key.region) + key.page * PageBytes::kBytes,
                         known->ranges);
      } else if (replaces(key.touch, earlier.touch) && bytes.first_shared_with(earlier.bytes) &&
                 !earlier.bytes.remove(bytes)) {
        earlier.work = nullptr;
      }
    }
    std::erase_if(entries, [](const Entry& entry) { return entry.work == nullptr; });
    entries.push_back({work, key.touch, key.line, std::move(bytes)});
    if (work->pages.empty() || work->pages.back() != page) work->pages.push_back(page);
  }
  std::deque<std::weak_ptr<Work>>& pending = pending_[work->tick.stream];
  if (std::has_single_bit(pending.size()))
    std::erase_if(pending, [](const auto& each) { return each.expired(); });
  pending.emplace_back(work);
  return conflicts;
}

void History::forget(const StreamClock& awaited, const std::function<void(PageKey)>& changed) {
  for (const auto& [stream, count] : awaited.counts) {
    std::deque<std::weak_ptr<Work>>& pending = pending_[stream];
    for (; !pending.empty(); pending.pop_front()) {
      const WorkPtr work = pending.front().lock();
      if (work == nullptr) continue;
      if (work->tick.count > count) break;
      for (const PageKey& page : work->pages) {
        const auto found = pages_.try_emplace(page).first;
        std::erase_if(found->second, [&](const Entry& entry) { return entry.work == work; });
        if (found->second.empty()) pages_.erase(found);
        changed(page);
      }
    }
    if (pending.empty()) pending_.erase(stream);
  }
}

void History::forget_region(size_t region) {
  pages_.erase(pages_.lower_bound({region, 0}), pages_.lower_bound({region + 1, 0}));
}

}  // namespace pixelrace::emu
