#include "cuda/emulator/runtime/recorder/recorder.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kChunkBytes = Snapshot::kChunkBytes;
constexpr int kMostInferences = 4;

bool is_the_runtimes_own(const Allocation& allocation) {
  return allocation.name.starts_with("__") || allocation.name.starts_with('$') ||
         allocation.name.starts_with("the ");
}

std::vector<std::pair<size_t, size_t>> written_stretches(const Footprint::Pages& footprint, size_t region) {
  std::vector<std::pair<size_t, size_t>> stretches;
  for (const auto& [key, bytes] : footprint) {
    if (key.region != region || !is_a_write(key.touch)) continue;
    bytes.for_each_piece([&, page = key.page * PageBytes::kBytes](size_t first, size_t count) {
      if (stretches.empty() || stretches.back().first + stretches.back().second != page + first)
        stretches.emplace_back(page + first, 0);
      stretches.back().second += count;
    });
  }
  return stretches;
}

bool writes_to(const Footprint::Pages& footprint, size_t region, const RecordedArray& array) {
  for (auto page = footprint.lower_bound({region, array.offset / PageBytes::kBytes});
       page != footprint.end() && page->first.region == region; ++page) {
    const size_t start = page->first.page * PageBytes::kBytes, first = std::max(start, array.offset),
                 end = std::min(start + PageBytes::kBytes, array.offset + array.bytes);
    if (is_a_write(page->first.touch) && first < end &&
        page->second.count_among(first - start, end - first) > 0)
      return true;
  }
  return false;
}

}  // namespace

void Recorder::Change::add_race(size_t offset, size_t bytes, Marks marks) {
  chunks.insert(offset / kChunkBytes);
  raced.emplace(offset / kChunkBytes, std::tuple(offset % kChunkBytes, bytes, marks));
}

Recorder::Followed* Recorder::find(size_t region) {
  const auto found = followed_.find(key_of(region));
  return found == followed_.end() ? nullptr : &found->second;
}

Recorder::Followed* Recorder::follow(size_t region) {
  const Buffer& buffer = process_.memory[region];
  if (Followed* known = find(region); known != nullptr || buffer.bytes == 0 || buffer.freed_at) return known;
  const std::string origin =
      is_the_runtimes_own(process_.memory.allocation(region)) ? "" : process_.memory.origin_of(region);
  const std::lock_guard lock(recording_.mutex);
  if (recording_.buffers.size() == Recording::kMostBuffers) {
    ++recording_.unrecorded_buffers;
    return nullptr;
  }
  Followed& made = followed_[key_of(region)] = {recording_.buffers.size()};
  const bool fits = buffer.bytes <= recording_.budget / 2;
  recording_.buffers.push_back({.bytes = buffer.bytes, .origin = origin, .is_left_out = !fits});
  if (fits)
    made.latest = {recording_.meter.share(std::vector<Snapshot::Chunk>(blocks_for(buffer.bytes, kChunkBytes),
                                                                       {.common = kNeverWritten})),
                   buffer.bytes};
  return &made;
}

void Recorder::forget(size_t region) {
  const auto found = followed_.find(region);
  if (found == followed_.end() || process_.memory[region].first_mapping) return;
  const std::lock_guard lock(recording_.mutex);
  recording_.buffers[found->second.index].is_freed = true;
  followed_.erase(found);
}

/// The process's own source grows while others read the recording.
SourcePtr Recorder::source() {
  const SourcePtr now = process_.observer.source();
  if (source_ == nullptr || source_->files.size() != now->files.size())
    source_ = std::make_shared<Source>(*now);
  return source_;
}

size_t Recorder::row_of(std::optional<StreamId> stream) {
  const auto [row, is_new] = rows_.try_emplace(stream, recording_.streams.size());
  if (is_new) recording_.streams.push_back(stream ? process_.streams[*stream].name : "the host");
  return row->second;
}

void Recorder::take_in_the_hosts_writes(size_t region) {
  Followed* followed = follow(region);
  // Reading a page of managed memory would count as the host's touch.
  if (followed == nullptr || !followed->latest || process_.memory.is_untouched(region)) return;
  Change all;
  for (size_t chunk = 0; chunk < followed->latest.chunks->size(); ++chunk)
    all.chunks.insert(all.chunks.end(), chunk);
  const std::vector<uint8_t> otherwise = std::exchange(followed->otherwise, {});
  const Snapshot now = snapshot_of(region, all, {}, 0);
  if (std::ranges::equal(*now.chunks, *followed->latest.chunks, {}, &Snapshot::Chunk::bytes,
                         &Snapshot::Chunk::bytes))
    followed->otherwise = otherwise;
  if (now.chunks != followed->latest.chunks) hosts_versions_[region] = followed->latest = now;
}

void Recorder::begin(const Launch* launch) {
  is_within_work_ = true;
  if (launch == nullptr) return;
  Memory& memory = process_.memory;
  std::set<size_t> regions;
  for (; next_region_ < memory.size(); ++next_region_) {
    if (memory[next_region_].is_a_variable || is_the_runtimes_own(memory.allocation(next_region_)))
      regions.insert(next_region_);
  }
  for (size_t at = 0; at + sizeof(Word) <= launch->arguments.size(); at += sizeof(Word)) {
    const Pointer pointer = memory.find(read_bytes(&launch->arguments[at], sizeof(Word)));
    if (pointer.residence == Residence::kPageable) continue;
    can_host_reach(pointer.residence) ? void(regions.insert(pointer.region)) : void(follow(pointer.region));
  }
  for (const size_t region : regions) {
    if (!memory[region].freed_at) take_in_the_hosts_writes(region);
  }
}

void Recorder::pause() {
  is_within_work_ = false;
  if (noted_.empty()) return;
  const std::vector<Place>& places = noted_.back().finding.places;
  add({.kind = RecordedMoment::Kind::kOfTheHost,
       .name = "host",
       .line = places.empty() ? 0 : places.back().line},
      nullptr, {}, nullptr);
}

void Recorder::note(const Finding& finding, size_t number, bool is_new) {
  noted_.push_back({finding, number, is_new, std::exchange(blamed_, std::nullopt)});
  if (!is_within_work_) pause();
}

std::shared_ptr<const TracedLaunch> Recorder::keep(AccessTrace& trace) {
  std::map<size_t, std::vector<AccessRun>> writes;
  if (!recording_.keeps_history) trace.writes.clear();
  // Each mapping of one buffer has a region of its own, and its runs should still be equal.
  for (AccessRun run : trace.writes.list) writes[std::exchange(run.region, 0)].push_back(run);
  const auto made = std::make_shared<TracedLaunch>(
      TracedLaunch{{}, trace.writes.is_cut, std::move(trace.samples.list), std::move(trace.raced.pages())});
  for (auto& [region, runs] : writes) {
    const Followed* followed = follow(region);
    if (followed == nullptr || !followed->latest) continue;
    const std::lock_guard lock(recording_.mutex);
    const std::span versions = recording_.buffers[followed->index].versions;
    constexpr size_t kVersionsToLookBack = 4;
    for (const BufferVersion& earlier : versions.last(std::min(versions.size(), kVersionsToLookBack))) {
      if (earlier.writes != nullptr && !made->writes.contains(region) && *earlier.writes == runs)
        made->writes[region] = earlier.writes;
    }
    if (!made->writes.contains(region)) made->writes[region] = recording_.meter.share(std::move(runs));
  }
  return made;
}

void Recorder::end(Work& work, const Footprint::Pages& footprint, const EndedLaunch* launch) {
  const bool has_done_something = launch != nullptr || (!footprint.empty() && !work.only_claims);
  if (has_done_something || !noted_.empty()) {
    RecordedMoment moment{RecordedMoment::Kind::kCopy, work.name, 0, process_.observer.line_of(work.site)};
    if (launch != nullptr) {
      moment.kind = RecordedMoment::Kind::kLaunch;
      moment.name = launch->launch.program->name;
      moment.shape = {nullptr, launch->launch.grid, launch->launch.block};
      moment.is_cut_short = launch->is_cut_short;
    }
    has_done_something ? add(std::move(moment), &work, footprint, launch)
                       : add(std::move(moment), &work, {}, nullptr);
  }
  is_within_work_ = false;
}

void Recorder::add_ranges(const Noted& noted, Changes& changes) {
  const Finding& finding = noted.finding;
  for (const auto& [address, bytes] : finding.ranges) {
    const size_t region = far_region_of(address), offset = address - far_address(region);
    if (follow(region) == nullptr) continue;
    Change& change = changes[region];
    if (finding.kind == "race") change.add_race(offset, bytes, kRaced | mark_of_race(noted.number));
    if (finding.kind == "memory")
      change.wild.push_back(
          {static_cast<int64_t>(offset), bytes, std::nullopt, finding.places.at(0).line, false});
  }
}

void Recorder::add(RecordedMoment moment, Work* work, const Footprint::Pages& footprint,
                   const EndedLaunch* launch) {
  Memory& memory = process_.memory;
  Changes changes;
  for (const auto& [key, bytes] : footprint) {
    // The host's own staging buffers are of no interest until a kernel uses them.
    if ((launch == nullptr && is_on_the_host(memory[key.region].residence) ? find(key.region)
                                                                           : follow(key.region)) == nullptr &&
        launch == nullptr)
      continue;
    Change& change = changes[key.region];
    (is_a_write(key.touch) ? change.is_written : change.is_read) = true;
    if (is_a_write(key.touch) || can_host_reach(memory[key.region].residence))
      change.chunks.insert(key.page * PageBytes::kBytes / kChunkBytes);
  }
  Marks races = 0;
  std::map<size_t, std::shared_ptr<const RecordedRace>> steppable;
  for (const Noted& noted : noted_) {
    add_ranges(noted, changes);
    const std::optional<Race>& race = noted.finding.race;
    if (!race || launch == nullptr) continue;
    races |= mark_of_race(noted.number);
    if (noted.is_new) steppable[noted.number] = race_of(noted.finding, launch->launch, changes);
    for (const auto& [key, bytes] : launch->trace->raced) {
      if (race->space != Space::kGlobal || (key.line != race->first.line && key.line != race->second.line))
        continue;
      bytes.for_each_piece([&, &change = changes[key.region], page = key.page * PageBytes::kBytes](
                               size_t first, size_t count) {
        change.add_race(page + first, count, kRaced | mark_of_race(noted.number));
      });
    }
  }
  AccessTrace second;
  moment.has_unknown_effects = launch != nullptr && !rerun(*launch, changes, second);
  const std::span samples =
      launch == nullptr || !second.samples.list.empty() ? second.samples.list : launch->trace->samples;
  std::erase_if(changes, [&](const auto& entry) {
    return find(entry.first) == nullptr || memory[entry.first].freed_at;
  });
  std::map<size_t, BufferVersion> versions;
  for (const auto& [region, change] : changes) {
    Followed& followed = *find(region);
    const auto copied =
        launch == nullptr ? written_stretches(footprint, region) : std::vector<std::pair<size_t, size_t>>();
    for (const auto& [offset, bytes] : copied) {
      if (!followed.otherwise.empty())
        std::memcpy(&followed.otherwise[offset], &memory.allocation(region).bytes()[offset], bytes);
    }
    if (followed.latest) followed.latest = snapshot_of(region, change, footprint, races);
    BufferVersion& version = versions[region] = {.contents = followed.latest};
    if (!copied.empty()) version.copied = recording_.meter.share(copied);
    if (launch == nullptr || !change.is_written) continue;
    if (launch->trace->writes.contains(region)) version.writes = launch->trace->writes.at(region);
    version.has_more_writes = launch->trace->has_more_writes;
  }
  moment.source = source();

  const std::lock_guard lock(recording_.mutex);
  moment.stream = row_of(work != nullptr ? std::optional(work->tick.stream) : std::nullopt);
  const size_t number = recording_.add(std::move(moment));
  if (work != nullptr) work->moment = number;
  for (const auto& [region, contents] : std::exchange(hosts_versions_, {}))
    add_version(region, {number, true, contents});
  for (auto& [region, change] : changes) {
    RecordedBuffer& buffer = recording_.buffers[find(region)->index];
    describe(region, launch != nullptr ? &launch->launch : nullptr, samples);
    versions[region].moment = number;
    add_version(region, std::move(versions[region]));
    for (RecordedArray& array : buffer.arrays) {
      // A call of cuBLAS stands for its kernels, and an overrun should be seen wherever it is.
      if (launch != nullptr || (work != nullptr && work->name.starts_with("cublas")))
        array.is_written_by_a_kernel =
            array.is_written_by_a_kernel || writes_to(footprint, region, array) || !change.wild.empty();
    }
    if (change.is_written && !buffer.arrays.empty()) recording_.moments.back().written = find(region)->index;
    if (change.wild.empty()) continue;
    buffer.wild = recording_.meter.share(change.wild);
    buffer.wild_moment = number;
  }
  if (launch != nullptr) share_widths(changes);
  add_findings(number, changes, steppable);
  versions.clear();
  steppable.clear();
  recording_.trim([&](size_t index) {
    for (auto& [region, followed] : followed_) {
      if (followed.index == index) followed = {index};
    }
  });
}

void Recorder::add_version(size_t region, BufferVersion version) {
  const Followed* followed = find(region);
  if (followed == nullptr) return;
  RecordedBuffer& buffer = recording_.buffers[followed->index];
  std::vector<BufferVersion>& versions = buffer.versions;
  if (buffer.is_left_out) version = {version.moment};
  if (!versions.empty() && version.contents.chunks == versions.back().contents.chunks &&
      version.writes == nullptr && version.copied == nullptr)
    return;
  if (!recording_.keeps_history) versions.clear();
  // A full timeline uses its last moment again.
  if (!versions.empty() && versions.back().moment == version.moment &&
      version.moment + 1 >= Recording::kMostMoments)
    versions.pop_back();
  versions.push_back(std::move(version));
}

void Recorder::describe(size_t region, const Launch* launch, std::span<const AccessRun> samples) {
  Followed& followed = *find(region);
  std::vector<RecordedArray>& arrays = recording_.buffers[followed.index].arrays;
  const Allocation& allocation = process_.memory.allocation(region);
  const Buffer& buffer = process_.memory[region];
  const bool is_settled = followed.inferences >= kMostInferences ||
                          (followed.inferences > 0 && arrays.size() == 1 && arrays[0].layout.width > 0);
  if (is_the_runtimes_own(allocation) || is_settled || (launch == nullptr && !arrays.empty())) return;
  ArrayLayout given = buffer.texels;
  if (given.pitch == 0) std::tie(given.width, given.pitch) = std::pair(buffer.width, buffer.pitch);
  std::vector<RecordedArray> found = arrays_in(allocation, region, given, launch, samples);
  // The first kernel names it, even if the next calls it something else.
  if (followed.inferences > 0 && found.size() == 1 && arrays[0].name != "buffer")
    found[0].name = arrays[0].name;
  for (RecordedArray& array : found) {
    array.is_written_by_a_kernel = std::ranges::any_of(arrays, [&](const RecordedArray& old) {
      return old.is_written_by_a_kernel && array.offset - old.offset < old.bytes;
    });
  }
  if (followed.inferences == 0 || found.size() >= arrays.size()) arrays = std::move(found);
  followed.inferences += launch != nullptr ? 1 : 0;
}

/// An array that shows no rows takes those of another of the launch's, if that has as many elements.
void Recorder::share_widths(const Changes& changes) {
  std::map<size_t, size_t> widths;
  for (const bool takes : {false, true}) {
    for (const auto& [region, change] : changes) {
      for (RecordedArray& array : recording_.buffers[find(region)->index].arrays) {
        size_t& width = widths[array.bytes / array.layout.element_bytes()];
        if (!takes && width == 0 && array.layout.pitch == 0) width = array.layout.width;
        if (takes && array.layout.width == 0) array.layout.width = width;
      }
    }
  }
}

void Recorder::add_findings(size_t moment, const Changes& changes,
                            const std::map<size_t, std::shared_ptr<const RecordedRace>>& races) {
  for (auto& [finding, number, is_new, blamed] : std::exchange(noted_, {})) {
    for (const size_t part : {moment, blamed.value_or(moment)}) {
      if (std::ranges::count(recording_.moments[part].findings, number) == 0)
        recording_.moments[part].findings.push_back(number);
    }
    if (!is_new) {
      if (recording_.findings.contains(number)) ++recording_.findings[number].count;
      continue;
    }
    RecordedFinding& made = recording_.findings[number] = {finding, source(), moment};
    made.finding.ranges.clear();
    if (races.contains(number)) made.race = races.at(number);
    const Word address = !finding.ranges.empty() ? finding.ranges[0].first
                         : finding.race          ? finding.race->location
                                                 : finding.variable;
    if (is_far(address) && far_region_of(address) < process_.memory.size() &&
        find(far_region_of(address)) != nullptr) {
      made.buffer = find(far_region_of(address))->index;
      made.offset = address - far_address(far_region_of(address));
    }
    for (const auto& [region, change] : changes) {
      const Followed& followed = *find(region);
      if (!made.buffer &&
          (finding.kind == "memory"
               ? !change.wild.empty()
               : finding.race && followed.latest &&
                     (followed.latest.marks_among(0, followed.latest.bytes) & mark_of_race(number)) != 0)) {
        made.buffer = followed.index;
        made.offset = change.wild.empty() ? 0 : std::max<int64_t>(change.wild[0].offset, 0);
      }
    }
  }
}

}  // namespace pixelrace::emu
