#include "cuda/emulator/recording/recording.hpp"

#include <fmt/format.h>

#include "cuda/emulator/report/report.hpp"
#include "cuda/os/memory.hpp"

namespace pixelrace::emu {
namespace {

void leave_out(BufferVersion& version) { version = {version.moment, version.is_of_the_host}; }

void add_writers(const AccessRun& run, size_t offset, size_t bytes, Writers& writers) {
  const auto [low, high] = std::minmax({run.offset, run.offset_at(run.count - 1)});
  if (low >= offset + bytes || high + run.bytes <= offset) return;
  for (uint32_t index = 0; index < run.count; ++index) {
    if (run.offset_at(index) < offset + bytes && offset < run.offset_at(index) + run.bytes)
      writers.threads.emplace_back(run.thread + index, run.line);
  }
}

}  // namespace

const BufferVersion* RecordedBuffer::version_at(size_t moment) const {
  const auto later = std::ranges::upper_bound(versions, moment, {}, &BufferVersion::moment);
  return later == versions.begin() ? nullptr : &later[-1];
}

size_t Recording::add(RecordedMoment moment) {
  ++revision;
  if (moments.size() >= kMostMoments &&
      (findings.empty() || findings.rbegin()->second.moment + 1 < moments.size())) {
    moments.pop_back();
    ++replaced_moments_;
  }
  moments.push_back(std::move(moment));
  return moments.size() - 1;
}

void Recording::thin_out(RecordedBuffer& buffer) const {
  for (size_t index = 0; index + 1 < buffer.versions.size(); ++index) {
    const size_t first = buffer.versions[index].moment, end = buffer.versions[index + 1].moment;
    const auto shows_it = [&](const auto& found) {
      return found.second.moment >= first && found.second.moment < end;
    };
    if (buffer.versions[index].contents && rounded_up(first + 1, stride_) > end &&
        std::ranges::none_of(findings, shows_it))
      leave_out(buffer.versions[index]);
  }
}

bool Recording::drop_something(const std::function<void(size_t)>& let_go) {
  const auto race = std::find_if(findings.rbegin(), findings.rend(),
                                 [](const auto& found) { return found.second.race != nullptr; });
  // The first buffer that is freed goes first, then what the stepper needs, and then the largest buffer.
  const auto victim = std::ranges::max_element(buffers, {}, [](const RecordedBuffer& buffer) {
    return buffer.is_left_out ? 0 : buffer.is_freed ? SIZE_MAX : buffer.bytes;
  });
  if (victim == buffers.end() || victim->is_left_out) return false;
  if (race != findings.rend() && !victim->is_freed) {
    race->second.race = nullptr;
  } else {
    victim->is_left_out = true;
    std::ranges::for_each(victim->versions, leave_out);
    let_go(victim - buffers.begin());
  }
  return true;
}

void Recording::trim(const std::function<void(size_t)>& let_go) {
  if (meter.bytes() <= budget) return;
  // Some room is made at once, so that this is seldom needed.
  for (has_thinned_ = keeps_history; keeps_history; stride_ *= 2) {
    for (RecordedBuffer& buffer : buffers) thin_out(buffer);
    if (meter.bytes() <= budget / 8 * 7 || stride_ > moments.size()) break;
  }
  while (meter.bytes() > budget && drop_something(let_go)) continue;
  trim_heaps();
}

Writers Recording::writers_of(size_t buffer, size_t moment, size_t offset, size_t bytes) const {
  const std::vector<BufferVersion>& versions = buffers[buffer].versions;
  Writers writers;
  const std::vector<AccessRun>* searched = nullptr;
  for (auto version =
           std::reverse_iterator(std::ranges::upper_bound(versions, moment, {}, &BufferVersion::moment));
       version != versions.rend() && writers.is_complete && !writers.moment; ++version) {
    writers.is_complete = version->contents && !version->has_more_writes;
    if (version->is_of_the_host && version + 1 != versions.rend() && version->contents &&
        version[1].contents) {
      std::vector<uint8_t> now(bytes), before(bytes);
      version->contents.read(offset, now);
      version[1].contents.read(offset, before);
      if (now != before) break;
    }
    if (version->writes != nullptr &&
        std::exchange(searched, version->writes.get()) != version->writes.get()) {
      for (const AccessRun& run : *version->writes) add_writers(run, offset, bytes, writers);
    }
    const auto holds_it = [&](const auto& stretch) {
      return stretch.first < offset + bytes && offset < stretch.first + stretch.second;
    };
    if (!writers.threads.empty() ||
        (version->copied != nullptr && std::ranges::any_of(*version->copied, holds_it)))
      writers.moment = version->moment;
  }
  std::ranges::sort(writers.threads);
  writers.threads.erase(std::unique(writers.threads.begin(), writers.threads.end()), writers.threads.end());
  return writers;
}

std::vector<std::string> Recording::omissions() const {
  std::vector<std::string> sentences;
  const std::string within = fmt::format("To stay within {} MiB", fmt::group_digits(budget >> 20));
  if (has_thinned_ && stride_ > 1)
    sentences.push_back(fmt::format(
        "{}, the recording keeps the buffers of one moment in {}, of each finding's first, and of the last.",
        within, fmt::group_digits(stride_)));
  if (const size_t count = std::ranges::count_if(buffers, &RecordedBuffer::is_left_out); count > 0)
    sentences.push_back(
        fmt::format("{}, the recording leaves out {}.", within, counted(count, "whole buffer")));
  if (unrecorded_buffers > 0)
    sentences.push_back(
        fmt::format("Only the first {} buffers are recorded.", fmt::group_digits(kMostBuffers)));
  if (replaced_moments_ > 0 && keeps_history)
    sentences.push_back(fmt::format("The timeline is full, and lacks {} near its end.",
                                    counted(replaced_moments_, "moment")));
  return sentences;
}

}  // namespace pixelrace::emu
