// Sees the host's own accesses to pinned, managed and registered memory. A page is protected while work that
// the host has not waited for uses it, or while it has unwritten bytes, and each fault on it is judged to the
// byte.
#pragma once

#include "cuda/emulator/runtime/history.hpp"
#include "cuda/emulator/runtime/memory.hpp"

namespace pixelrace::emu {

class HostWatch {
 public:
  HostWatch(Memory& memory, History& history) : memory_(memory), history_(history) {}

  /// The page's history or its unwritten bytes have changed.
  void reconsider(PageKey page);
  void reconsider_region(size_t region);
  /// Call it once the buffer has been freed.
  void retire(size_t region);
  /// Tells the program which protections have changed.
  void send_changes(Connection& connection);

  /// The host touches this byte of what the work does.
  struct Contact {
    WorkPtr work;
    Touch touch;
    int line;
    size_t offset;
  };
  /// Gives the first such byte of the range at which one of the two writes.
  std::optional<Contact> first_contact(size_t region, Memory::Range range, bool writes) const;

  /// Gives what a page goes back to after a harmless access, or nothing if it is to stay open. Each such
  /// access costs a fault, so there is a budget, which grows with the program's calls.
  std::optional<preload::Protection> take_step(const Pointer& pointer, bool writes);
  void note_call() { steps_left_ += kStepsForEachCall; }
  /// Stops watching these bytes' pages until the device next uses them.
  void open(size_t region, Memory::Range range);

 private:
  using Protection = preload::Protection;
  static constexpr size_t kFirstSteps = 8'000, kStepsForEachCall = 16;

  /// Calls `visit` with the address of each page of the host's that has a part of the range and only this
  /// buffer.
  template <class Visit>
  void for_each_page(size_t region, Memory::Range range, const Visit& visit);
  Protection protection_at(Word page) const;
  Protection wanted_at(Word page) const;
  void set(Word page, Protection protection);

  Memory& memory_;
  History& history_;
  std::map<Word, Protection> protections_;
  std::set<Word> doubtful_;
  std::vector<preload::Command> unsent_;
  /// The protection changes so many times from one page to the next.
  size_t edges_ = 0;
  size_t steps_left_ = kFirstSteps, retired_ = 0;
};

}  // namespace pixelrace::emu
