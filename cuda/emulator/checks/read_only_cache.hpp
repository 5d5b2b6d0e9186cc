#pragma once

#include <fmt/format.h>

#include "cuda/emulator/checks/check.hpp"
#include "cuda/emulator/checks/race_rules.hpp"

namespace pixelrace::emu {

/// `__ldg` reads through a cache that no write updates, so no thread of the launch may write what it reads.
/// No barrier or fence helps.
class ReadOnlyCache final : public Check {
 public:
  void on_launch(size_t /*index*/) override { uses_.clear(); }

  void on_access(const AccessEvent& event) override {
    if (record(event)) report(event);
  }
  void on_earlier_access(const AccessEvent& event) override { record(event); }

 private:
  struct Use {
    int line;
    uint32_t thread;
    uint8_t bytes;
    bool is_a_librarys, is_a_fetch;
  };

  /// Returns whether the access meets one of the other kind.
  bool record(const AccessEvent& event) {
    const Access& access = event.access;
    const Instruction& in = *access.instruction;
    const Program& program = *event.memory.launch->program;
    if (!program.uses_read_only_cache || (!in.is_read_only && !access.writes()) ||
        access.space != Space::kGlobal || !findings.empty())
      return false;
    auto& [read, written] = uses_.at(event);
    Use &own = access.writes() ? written : read, &other = access.writes() ? read : written;
    own = {in.line, event.thread.now.thread, static_cast<uint8_t>(own.bytes | access.mask()),
           is_a_librarys_own(program, in, access.address), in.is_a_fetch};
    // A texel may be written after it is fetched. The race detector sees to the order.
    if (access.writes() && read.is_a_fetch) return false;
    return (other.bytes & access.mask()) != 0 && !(read.is_a_librarys && written.is_a_librarys);
  }

  void report(const AccessEvent& event) {
    const Access& access = event.access;
    const auto& [read, written] = uses_.at(event);
    const Source& source = *event.memory.launch->program->source;
    const std::string element = event.memory.name_of(access.address, access.instruction->type, true);
    findings.push_back(
        {.kind = "race",
         .verdict = Verdict::kFault,
         .message = fmt::format(
             "Thread {} reads {} through the read-only cache on {}, but thread {} writes it on {}.",
             read.thread, element, source.name_of(read.line), written.thread, source.name_of(written.line)),
         .hint = read.is_a_fetch
                     ? "A texture may not see what its own launch has written. Write to another buffer."
                     : "__ldg may only read what no thread of the launch writes. Use a plain read.",
         .line = read.line,
         .threads = {read.thread, written.thread},
         .places = {{written.line, fmt::format("thread {} writes {}", written.thread, element)},
                    {read.line, fmt::format("thread {} reads it, and may get an old value", read.thread)}},
         .origin = event.memory.origin_of(access.address)});
  }

  Shadow<std::pair<Use, Use>> uses_;
};

}  // namespace pixelrace::emu
