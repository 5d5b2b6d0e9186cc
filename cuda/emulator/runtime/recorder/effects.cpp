// Which bytes a fault has spoilt. A launch with a race is run once more in another order, on copies, and so
// is each later launch that reads what came out differently. Where a copy differs from the buffer, the race
// has decided the value.
#include "cuda/base/parallel.hpp"
#include "cuda/emulator/runtime/recorder/recorder.hpp"
#include "cuda/emulator/warps/rerun.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kMostWildAccesses = 1 << 18;

void mark_unwritten(const UnwrittenBytes& shadow, const UnwrittenValues& origins, size_t start,
                    std::span<Marks> marks, Marks races) {
  for (size_t at = start; (at = shadow.find(at, start + marks.size())) < start + marks.size(); ++at) {
    const uint32_t origin = shadow.read(at, 1).origin;
    marks[at - start] |= origin == 0                  ? kNeverWritten
                         : origins.is_excused(origin) ? kSpoilt | races
                                                      : kFromUnwritten;
  }
}

/// Gives the mark that all bytes of the chunk have for being unwritten, or nothing if they differ.
std::optional<Marks> common_mark(const UnwrittenBytes& shadow, size_t start, size_t bytes) {
  size_t never_written = 0;
  for (size_t page = start; page < start + bytes; page += UnwrittenBytes::kPageBytes) {
    const auto [count, bits] = shadow.page_at(page);
    if (!bits.empty()) return std::nullopt;
    never_written += count;
  }
  return never_written == 0       ? std::optional<Marks>(0)
         : never_written == bytes ? std::optional(kNeverWritten)
                                  : std::nullopt;
}

}  // namespace

bool Recorder::rerun(const EndedLaunch& ended, Changes& changes, AccessTrace& second) {
  Memory& memory = process_.memory;
  Rerun plan;
  Marks races = 0;
  for (const Noted& noted : noted_) {
    const std::optional<Race>& race = noted.finding.race;
    if (!race || race->values_agree) continue;
    races |= mark_of_race(noted.number);
    plan.is_in_step = true;
    plan.starts_with_the_last_block = plan.starts_with_the_last_block || race->crosses_blocks;
  }
  bool has_changed = !ended.is_a_repeat, touches_a_copy = false;
  for (const auto& [region, change] : changes) {
    const Followed* followed = find(region);
    if (followed == nullptr || !followed->latest) continue;
    touches_a_copy = touches_a_copy || !followed->otherwise.empty();
    if (!followed->otherwise.empty() && change.is_read) races |= followed->races;
    has_changed = has_changed || (change.is_written &&
                                  !snapshot_of(region, change, {}, 0).has_the_bytes_of(followed->latest));
  }
  if (!ended.has_faulted && (!has_changed || (races == 0 && !touches_a_copy))) return true;

  std::map<size_t, std::vector<uint8_t>> copies;
  plan.bytes_of = [&](size_t region, bool writes) -> uint8_t* {
    if (const auto copy = copies.find(region); copy != copies.end()) return copy->second.data();
    Followed* followed = writes ? follow(region) : find(region);
    const bool has_a_copy = followed != nullptr && !followed->otherwise.empty();
    const auto change = changes.find(region);
    if (!writes && !has_a_copy && (change == changes.end() || !change->second.is_written))
      return memory.allocation(region).bytes().data();
    if (followed == nullptr || !followed->latest) return nullptr;
    std::vector<uint8_t>& copy = copies[region] = std::exchange(followed->otherwise, {});
    copy.resize(followed->latest.bytes);
    if (!has_a_copy) followed->latest.read(0, copy);
    return copy.data();
  };
  std::map<Word, WildAccess> wild;
  plan.on_fault = [&](const Instruction& in, Word address, uint64_t thread) {
    if (ended.has_faulted && is_far(address) && wild.size() < kMostWildAccesses)
      wild.try_emplace(address,
                       WildAccess{static_cast<int64_t>(address - far_address(far_region_of(address))),
                                  in.type.bytes, thread, in.line, in.writes()});
  };
  plan.is_watched = [&](uint64_t block) { return ended.has_faulted && is_sampled(ended.launch, block); };
  plan.on_access = [&](const Instruction& in, uint32_t region, size_t offset, uint64_t thread) {
    second.add_sample(run_of(*ended.launch.program, in, region, offset, thread));
  };
  const bool is_whole = !ended.has_waited && (ended.has_faulted || !ended.is_cut_short) &&
                        !given_up_.contains(ended.launch.program) &&
                        plan.run(memory.device, ended.launch, process_.progress);
  if (!is_whole) given_up_.insert(ended.launch.program);
  for (const auto& [address, access] : wild) {
    const size_t region = far_region_of(address);
    if (region < memory.size() && !memory[region].freed_at && follow(region) != nullptr)
      changes[region].wild.push_back(access);
  }

  // A buffer that only the checked run has written would have stayed as it was.
  for (const auto& [region, change] : changes) {
    if (change.is_written) plan.bytes_of(region, true);
  }
  for (auto& [region, copy] : copies) {
    Followed& followed = *find(region);
    for (size_t chunk = 0; chunk < followed.latest.chunks->size(); ++chunk)
      changes[region].chunks.insert(chunk);
    followed.races = changes[region].is_written ? races : followed.races;
    if (is_whole && !ended.is_cut_short && followed.races != 0 &&
        !std::ranges::equal(copy, memory.allocation(region).bytes()))
      followed.otherwise = std::move(copy);
  }
  return races == 0 || (is_whole && !ended.is_cut_short);
}

Snapshot Recorder::snapshot_of(size_t region, const Change& change, const Footprint::Pages& footprint,
                               Marks races) {
  constexpr size_t kPagesOfAChunk = Snapshot::kChunkBytes / PageBytes::kBytes;
  const Followed& followed = *find(region);
  const Allocation& buffer = process_.memory.allocation(region);
  if (change.chunks.empty()) return followed.latest;
  std::vector<Snapshot::Chunk> chunks = *followed.latest.chunks;
  const std::vector indices(change.chunks.begin(), change.chunks.end());
  parallel_each(indices.size(), 8, [&](size_t nth) {
    const size_t index = indices[nth], start = index * Snapshot::kChunkBytes;
    const std::span<const uint8_t> bytes =
        buffer.bytes().subspan(start, std::min(Snapshot::kChunkBytes, followed.latest.bytes - start));
    const Snapshot::Chunk earlier = chunks[index];
    const std::optional<Marks> common = common_mark(buffer.shadow, start, bytes.size());
    const bool differs = !followed.otherwise.empty() &&
                         std::memcmp(&followed.otherwise[start], bytes.data(), bytes.size()) != 0;
    const auto [first_race, last_race] = change.raced.equal_range(index);
    const bool has_marks = earlier.marks != nullptr || (earlier.common & ~kAnyUnwritten) != 0;
    std::vector<Marks> marks(!common || differs || has_marks || first_race != last_race ? bytes.size() : 0);
    // A race stays on a byte until that is written anew.
    for (size_t at = 0; at < marks.size() && has_marks; ++at) {
      const Marks old = followed.latest.marks_at(start + at);
      const bool is_the_same = bytes[at] == (earlier.bytes != nullptr ? (*earlier.bytes)[at] : 0);
      const bool stays =
          (change.is_written || is_the_same) && (old & (change.is_written ? kRaced : kRaced | kSpoilt)) != 0;
      marks[at] = stays ? old & ~(change.is_written ? kAnyUnwritten | kSpoilt : kAnyUnwritten) : 0;
    }
    for (auto page = footprint.lower_bound({region, index * kPagesOfAChunk});
         has_marks && page != footprint.end() &&
         page->first < Footprint::Key{region, (index + 1) * kPagesOfAChunk};
         ++page) {
      if (page->first.touch != Touch::kWrite && page->first.touch != Touch::kSignal) continue;
      page->second.for_each_piece([&](size_t first, size_t count) {
        std::fill_n(&marks[page->first.page * PageBytes::kBytes + first - start], count, 0);
      });
    }
    for (size_t at = 0; at < marks.size() && differs; ++at)
      marks[at] |= followed.otherwise[start + at] != bytes[at] ? kSpoilt | followed.races : 0;
    for (auto race = first_race; race != last_race; ++race) {
      const auto [first, count, added] = race->second;
      for (size_t at = first; at < std::min(first + count, marks.size()); ++at) marks[at] |= added;
    }
    mark_unwritten(buffer.shadow, process_.memory.origins, start, marks, races);
    // Pages that nothing has touched are not read, which would make the system provide them.
    const bool is_blank = common == kNeverWritten && earlier.bytes == nullptr;
    chunks[index] = chunk_of(is_blank ? bytes.first(0) : bytes, std::move(marks), common.value_or(0), earlier,
                             recording_.meter);
  });
  return chunks == *followed.latest.chunks
             ? followed.latest
             : Snapshot{recording_.meter.share(std::move(chunks)), followed.latest.bytes};
}

std::shared_ptr<const RecordedRace> Recorder::race_of(const Finding& finding, const Launch& launch,
                                                      const Changes& changes) {
  Memory& memory = process_.memory;
  if (!recording_.keeps_history || launch.program->uses_the_heap || launch.can_sync_its_grid())
    return nullptr;
  const auto made = std::make_shared<RecordedRace>(
      RecordedRace{.finding = finding, .device = memory.device.outline(), .launch = launch});
  for (const auto& [region, followed] : followed_) {
    if (followed.latest && followed.latest.bytes <= RecordedRace::kSmallBytes && !memory[region].freed_at)
      made->contents[region] = followed.latest;
  }
  for (const auto& [region, change] : changes) {
    if (find(region) == nullptr || !find(region)->latest) return nullptr;
    made->contents[region] = find(region)->latest;
    if (change.is_written) made->written.insert(region);
  }
  std::tie(made->module, made->ptx) = process_.modules.code_of(*launch.program);
  made->source = *process_.observer.source();
  return made;
}

}  // namespace pixelrace::emu
