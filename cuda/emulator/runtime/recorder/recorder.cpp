#include "cuda/emulator/runtime/recorder/recorder.hpp"

namespace pixelrace::emu {

bool Recorder::is_the_runtimes_own(const Allocation& allocation) {
  return allocation.name.starts_with("__") || allocation.name.starts_with('$') ||
         allocation.name.starts_with("the ");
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
    made.latest = {recording_.meter.share(std::vector<Snapshot::Chunk>(
                       blocks_for(buffer.bytes, Snapshot::kChunkBytes), {.common = kNeverWritten})),
                   buffer.bytes};
  return &made;
}

void Recorder::forget(size_t region) {
  look_at_last(region);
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

bool Recorder::take_in_the_hosts_writes(size_t region) {
  Followed* followed = follow(region);
  // Reading a page of managed memory would count as the host's touch.
  if (followed == nullptr || !followed->latest || process_.memory.is_untouched(region)) return false;
  Change all;
  for (size_t chunk = 0; chunk < followed->latest.chunks->size(); ++chunk)
    all.chunks.insert(all.chunks.end(), chunk);
  std::vector<uint8_t> otherwise = std::exchange(followed->otherwise, {});
  const Snapshot now = snapshot_of(region, all, {}, 0);
  const bool has_changed = !now.has_the_bytes_of(followed->latest);
  if (!has_changed) followed->otherwise = std::move(otherwise);
  if (now.chunks != followed->latest.chunks) hosts_versions_[region] = followed->latest = now;
  return has_changed && can_host_reach(process_.memory[region].residence);
}

void Recorder::add_moment_of_the_host() {
  // It is no part of the work that is under way.
  std::vector<Noted> noted = std::exchange(noted_, {});
  add({.kind = RecordedMoment::Kind::kOfTheHost, .name = "the host writes"}, nullptr, {}, nullptr);
  noted_ = std::move(noted);
}

void Recorder::look_at_last(size_t region) {
  const Buffer& buffer = process_.memory[region];
  if (!recording_.keeps_history || buffer.freed_at || find(region) == nullptr ||
      (buffer.residence != Residence::kManaged && buffer.residence != Residence::kPinned))
    return;
  take_in_the_hosts_writes(region) ? add_moment_of_the_host() : void(hosts_versions_.erase(region));
}

void Recorder::finish() {
  pause();
  std::vector<size_t> regions;
  regions.reserve(followed_.size());
  for (const auto& [region, followed] : followed_) regions.push_back(region);
  for (const size_t region : regions) look_at_last(region);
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
  bool has_changed = false;
  for (const size_t region : regions)
    has_changed = (!memory[region].freed_at && take_in_the_hosts_writes(region)) || has_changed;
  if (has_changed) add_moment_of_the_host();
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
      moment.shape = {nullptr, launch->launch.grid, launch->launch.block,
                      launch->launch.dynamic_shared_bytes};
      moment.is_cut_short = launch->is_cut_short;
    }
    has_done_something ? add(std::move(moment), &work, footprint, launch)
                       : add(std::move(moment), &work, {}, nullptr);
  }
  is_within_work_ = false;
}

}  // namespace pixelrace::emu
