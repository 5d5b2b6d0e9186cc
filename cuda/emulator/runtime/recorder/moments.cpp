// From a footprint and its findings to a moment of the recording.
#include "cuda/emulator/runtime/recorder/recorder.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kChunkBytes = Snapshot::kChunkBytes;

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

Recorder::Changes Recorder::changes_in(const Footprint::Pages& footprint, bool is_of_a_launch) {
  Changes changes;
  for (const auto& [key, bytes] : footprint) {
    const Residence residence = process_.memory[key.region].residence;
    // The host's own staging buffers are of no interest until a kernel uses them.
    if (is_of_a_launch || !is_on_the_host(residence)) follow(key.region);
    Change& change = changes[key.region];
    (is_a_write(key.touch) ? change.is_written : change.is_read) = true;
    if (is_a_write(key.touch) || can_host_reach(residence))
      change.chunks.insert(key.page * PageBytes::kBytes / kChunkBytes);
  }
  return changes;
}

Marks Recorder::add_races(const EndedLaunch& launch, Changes& changes) {
  Marks races = 0;
  for (Noted& noted : noted_) {
    const std::optional<Race>& race = noted.finding.race;
    if (!race) continue;
    races |= mark_of_race(noted.number);
    if (noted.is_new) noted.race = race_of(noted.finding, launch.launch, changes);
    for (const auto& [key, bytes] : launch.trace->raced) {
      if (race->space != Space::kGlobal || (key.line != race->first.line && key.line != race->second.line))
        continue;
      bytes.for_each_piece([&, &change = changes[key.region], page = key.page * PageBytes::kBytes](
                               size_t first, size_t count) {
        change.add_race(page + first, count, kRaced | mark_of_race(noted.number));
      });
    }
  }
  return races;
}

BufferVersion Recorder::version_after(size_t region, const Change& change, const Footprint::Pages& footprint,
                                      const EndedLaunch* launch, Marks races) {
  Followed& followed = *find(region);
  BufferVersion version{};
  if (launch == nullptr && change.is_written) {
    version.copied = recording_.meter.share(written_stretches(footprint, region));
    for (const auto& [offset, bytes] : *version.copied) {
      if (!followed.otherwise.empty())
        std::memcpy(&followed.otherwise[offset], &process_.memory.allocation(region).bytes()[offset], bytes);
    }
  } else if (change.is_written) {
    if (launch->trace->writes.contains(region)) version.writes = launch->trace->writes.at(region);
    version.has_more_writes = launch->trace->has_more_writes;
  }
  if (followed.latest) version.contents = followed.latest = snapshot_of(region, change, footprint, races);
  return version;
}

void Recorder::add(RecordedMoment moment, Work* work, const Footprint::Pages& footprint,
                   const EndedLaunch* launch) {
  Changes changes = changes_in(footprint, launch != nullptr);
  const Marks races = launch != nullptr ? add_races(*launch, changes) : 0;
  for (const Noted& noted : noted_) add_ranges(noted, changes);
  AccessTrace second;
  moment.has_unknown_effects = launch != nullptr && !rerun(*launch, changes, second);
  const std::span samples =
      launch == nullptr || !second.samples.list.empty() ? second.samples.list : launch->trace->samples;
  std::erase_if(changes, [&](const auto& entry) {
    return find(entry.first) == nullptr || process_.memory[entry.first].freed_at;
  });
  std::map<size_t, BufferVersion> versions;
  for (const auto& [region, change] : changes)
    versions[region] = version_after(region, change, footprint, launch, races);
  moment.source = source();
  // A call of cuBLAS stands for its kernels.
  const bool is_of_a_kernel = launch != nullptr || moment.name.starts_with("cublas");

  const std::lock_guard lock(recording_.mutex);
  moment.stream = row_of(work != nullptr ? std::optional(work->tick.stream) : std::nullopt);
  const size_t number = recording_.add(std::move(moment));
  if (work != nullptr) work->moment = number;
  for (const auto& [region, contents] : std::exchange(hosts_versions_, {}))
    add_version(region, {number, true, contents});
  for (auto& [region, version] : versions) {
    const Change& change = changes[region];
    RecordedBuffer& buffer = recording_.buffers[find(region)->index];
    version.moment = number;
    add_version(region, std::move(version));
    describe(region, launch != nullptr ? &launch->launch : nullptr, samples);
    for (RecordedArray& array : buffer.arrays)
      array.is_written_by_a_kernel |=
          is_of_a_kernel && (!change.wild.empty() || writes_to(footprint, region, array));
    if (change.is_written && !buffer.arrays.empty()) recording_.moments.back().written = find(region)->index;
    if (change.wild.empty()) continue;
    buffer.wild = recording_.meter.share(change.wild);
    buffer.wild_moment = number;
  }
  if (launch != nullptr) share_widths(changes);
  add_findings(number, changes);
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

void Recorder::add_findings(size_t moment, const Changes& changes) {
  for (auto& [finding, number, is_new, blamed, race] : std::exchange(noted_, {})) {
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
    made.race = race;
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
