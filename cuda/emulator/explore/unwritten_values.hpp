// Where a run's unwritten values came from, and what to say when one is used. Copying one is harmless.
#pragma once

#include <map>

#include "cuda/emulator/device/address_space.hpp"
#include "cuda/emulator/device/finding.hpp"

namespace pixelrace::emu {

/// What one thread does at one instruction.
struct Action {
  const Launch* launch = nullptr;
  const Instruction* instruction = nullptr;
  uint32_t thread = 0;
};

class UnwrittenValues {
 public:
  enum class Use : uint8_t { kBranch, kAddress, kMask, kPrint };

  void clear() { truncate(1); }
  /// There are this many origins, and so many unwritten values have been stored in global memory.
  size_t size() const { return origins_.size(); }
  uint64_t stores() const { return stores_; }
  /// Forgets all but the first origins.
  void truncate(size_t size);

  /// Gives the number of a new origin. An access has read memory at `detail` that was never written; a
  /// kDeclare has made a variable whose name is there; or a shuffle has read the absent lane of that number.
  uint32_t add(const Action& action, Word detail) { return add({action, detail}); }
  /// Gives an origin that also remembers the store which put the value into global memory.
  uint32_t stored(uint32_t origin, const Action& store);
  /// Gives an origin that stands for this one in any thread and any element.
  uint32_t any_like(uint32_t origin) {
    origins_.emplace_back(Origin(origins_[origin])).is_vague = true;
    return static_cast<uint32_t>(origins_.size() - 1);
  }
  /// Call it for each store to shared or local memory. A finding shows where other elements are written.
  void note_store(const Segment& segment, const Instruction& store) { writers_[segment.region] = &store; }

  /// Says whether another thread could have written the value in time, had the two been ordered.
  bool is_from_common_memory(uint32_t origin) const;
  Finding finding_for(Use use, const Action& action, uint32_t origin, std::span<Allocation> global) const;
  /// Finds the first unwritten value that a kernel has put into the buffer, other than padding.
  std::optional<Finding> find_in(Word buffer, std::span<Allocation> global) const;

  /// These two take the address of one such byte.
  Finding finding_at(Word address, std::span<Allocation> global) const;
  bool is_padding(Word address, std::span<Allocation> global) const;

  /// The launch has a race on this variable, which explains whatever it has read there too early.
  void excuse(const Launch& launch, Word variable);
  bool is_excused(uint32_t origin) const { return origins_[origin].is_excused; }
  /// The value was made outside global memory, on no line of the user's.
  bool is_a_librarys_own(uint32_t origin) const {
    return origins_[origin].source.instruction->line == 0 && !is_far(origins_[origin].detail);
  }
  bool is_from_a_shuffle(uint32_t origin) const;

 private:
  struct Origin {
    Action source;
    Word detail = 0;
    Action store;
    /// The table was full, so this stands for any thread and any element.
    bool is_vague = false;
    bool is_excused = false;
  };

  uint32_t add(const Origin& origin);

  Finding describe(const Origin& origin, const Action& use, const std::string& what,
                   std::span<Allocation> global) const;
  void explain_memory(const Origin& origin, const AddressSpace& memory, Finding& finding) const;

  std::vector<Origin> origins_{1};
  std::map<std::pair<const Instruction*, const Instruction*>, uint32_t> vague_;

  uint64_t stores_ = 0;
  std::vector<const Instruction*> writers_ = std::vector<const Instruction*>(kMaxNearRegions);
};

}  // namespace pixelrace::emu
