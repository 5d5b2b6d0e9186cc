// Who wrote what in global memory during one launch, for a recording. Unlike an AccessTable, it keeps every
// writer, and it has no part in any verdict.
#pragma once

#include "cuda/emulator/checks/footprint.hpp"
#include "cuda/emulator/device/launch.hpp"

namespace pixelrace::emu {

/// Neighbouring threads access one buffer at even steps, at one instruction.
struct AccessRun {
  size_t offset;
  uint32_t region, thread;
  /// This indexes Program::code.
  uint32_t instruction;
  int line;
  int32_t stride = 0;
  uint16_t count = 1;
  uint8_t bytes;
  Op op;

  size_t offset_at(uint32_t index) const { return offset + int64_t{stride} * index; }
  bool operator==(const AccessRun&) const = default;
};

inline AccessRun run_of(const Program& program, const Instruction& in, uint32_t region, size_t offset,
                        uint32_t thread) {
  return {offset, region,        thread, static_cast<uint32_t>(&in - program.code.data()), in.line, 0,
          1,      in.type.bytes, in.op};
}

struct AccessRuns {
  /// These take 128 MiB.
  static constexpr size_t kMostRuns = 1 << 22;

  std::vector<AccessRun> list;
  /// It has had no room for some.
  bool is_cut = false;

  /// Takes the access of one thread.
  void add(const AccessRun& access) {
    if (AccessRun* last = list.empty() ? nullptr : &list.back();
        last != nullptr && last->instruction == access.instruction && last->region == access.region &&
        last->thread + last->count == access.thread && last->count < UINT16_MAX) {
      const auto gap = static_cast<int64_t>(access.offset - last->offset_at(last->count - 1));
      if (last->count == 1 && std::abs(gap) < INT32_MAX) last->stride = static_cast<int32_t>(gap);
      if (gap == last->stride) return void(++last->count);
    }
    push(access);
  }
  /// Joins the runs that are parts of one element, such as the channels of a pixel.
  void append(const AccessRuns& more);
  void clear() {
    list.clear();
    is_cut = false;
  }

 private:
  void push(const AccessRun& run) {
    is_cut = is_cut || list.size() == kMostRuns;
    if (!is_cut) list.push_back(run);
  }
};

struct AccessTrace {
  AccessRuns writes;
  /// These are the reads and writes of a few blocks, from which the shapes of the buffers are inferred.
  AccessRuns samples;
  /// Accesses on these lines have raced on these bytes.
  Footprint raced;

  void add_sample(const AccessRun& run) {
    constexpr size_t kMostSamples = 1 << 16;
    if (samples.list.size() < kMostSamples) samples.list.push_back(run);
  }
  void add_race(const AccessRun& run) {
    for (uint32_t index = 0; index < run.count; ++index)
      raced.add(run.region, run.offset_at(index), run.bytes, Touch::kWrite, run.line);
  }
};

/// The first block and the middle one are sampled, each with the one below it.
bool is_sampled(const Launch& launch, uint64_t block);

}  // namespace pixelrace::emu
