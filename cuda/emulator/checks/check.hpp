// A check observes a ThreadExecutor and collects findings. It cannot change the run. list.hpp names the
// checks.
#pragma once

#include "cuda/emulator/device/address_space.hpp"
#include "cuda/emulator/device/finding.hpp"
#include "cuda/emulator/device/happens_before.hpp"

namespace pixelrace::emu {

/// A load, store or atomic in writable global memory or in shared memory, just before it takes effect.
struct AccessEvent {
  const Access& access;
  const ThreadClocks& thread;
  const AddressSpace& memory;
  /// An allocation's number is twice its region. The odd ones are for the shared memory of running blocks.
  size_t buffer, buffer_bytes, offset;
  /// What SyncVariables::next_version gave.
  uint32_t version;
  /// It is a store of the value that is there already.
  bool keeps_value;
};

class Check {
 public:
  virtual ~Check() = default;

  /// Launches are numbered from 0 in each run.
  virtual void on_launch(size_t /*index*/) {}
  virtual void on_access(const AccessEvent& /*event*/) {}
  /// A block that has ended made this access, which has been judged but which the check has not seen.
  virtual void on_earlier_access(const AccessEvent& /*event*/) {}
  /// A barrier or a warp primitive went on without this thread, which had ended.
  virtual void on_absent_thread(uint32_t /*thread*/, const Program& /*program*/, const Instruction& /*at*/) {}
  /// A block has ended, and the next one may get this number for its shared memory.
  virtual void on_block_end(size_t /*buffer*/) {}

  /// The executor empties this list before each run.
  std::vector<Finding> findings;
};

/// Shadow memory, in which a check keeps one cell for each eight bytes. Cells start as zero, a page at a
/// time.
template <class Cell>
class Shadow {
 public:
  using Pages = std::vector<std::vector<Cell>>;

  Pages& of(size_t buffer) {
    if (buffers_.size() <= buffer) buffers_.resize(buffer + 1);
    return buffers_[buffer];
  }
  Cell& at(size_t buffer, size_t buffer_bytes, size_t offset) {
    Pages& pages = of(buffer);
    if (pages.empty()) {
      pages.resize(blocks_for(buffer_bytes, kPageBytes));
      if (buffer % 2 == 0 || std::ranges::count(used_, buffer) == 0) used_.push_back(buffer);
    }
    std::vector<Cell>& cells = pages[offset / kPageBytes];
    if (cells.empty()) cells.resize(blocks_for(std::min(buffer_bytes, kPageBytes), sizeof(Word)));
    return cells[offset % kPageBytes / sizeof(Word)];
  }
  Cell& at(const AccessEvent& event) { return at(event.buffer, event.buffer_bytes, event.offset); }
  /// A program may have had a million buffers, of which a launch uses a few.
  void clear() {
    for (const size_t buffer : used_) buffers_[buffer] = Pages();
    used_.clear();
  }

 private:
  static constexpr size_t kPageBytes = 32 << 10;

  std::vector<Pages> buffers_;
  std::vector<size_t> used_;
};

}  // namespace pixelrace::emu
