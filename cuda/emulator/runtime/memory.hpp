// A program's allocations. Device memory lies in this process. Pinned and managed memory is shared with the
// program, and registered memory is the program's own, of which kernels get a copy.
#pragma once

#include <deque>
#include <set>

#include "cuda/emulator/explore/unwritten_values.hpp"
#include "cuda/emulator/recording/layout.hpp"
#include "cuda/emulator/runtime/observer.hpp"

namespace pixelrace::emu {

constexpr size_t kDeviceBytes = size_t{16} << 30;

enum class Residence : uint8_t { kPageable, kRegistered, kPinned, kManaged, kDevice };

constexpr bool is_on_the_host(Residence residence) { return residence <= Residence::kPinned; }
constexpr bool can_host_reach(Residence residence) { return residence <= Residence::kManaged; }

/// What the runtime knows of an Allocation.
struct Buffer {
  Residence residence = Residence::kDevice;
  /// The program knows it by this address.
  Word address = 0;
  size_t bytes = 0;
  unsigned flags = 0;
  /// Of each so many bytes, only the first `width` are data. The pitch is 0 if all are.
  size_t pitch = 0, width = 0;
  std::optional<Site> freed_at;
  /// Its pages can be protected against the host.
  bool is_watchable = false;
  /// A module declares it, so no call frees it.
  bool is_a_variable = false;
  /// A texture reads it as this, whose width and pitch are in bytes.
  ArrayLayout texels{{Type::Kind::kBits, 0}};
  /// It is a buffer of OpenGL's, which had this region when it was first mapped.
  std::optional<size_t> first_mapping;
  std::shared_ptr<void> storage;
};

/// Where an address points. It may lie beside its buffer, and pageable memory has none.
struct Pointer {
  Word address;
  Residence residence = Residence::kPageable;
  size_t region = 0, offset = 0;
};

class Memory {
 public:
  /// Shared buffers have this much room on each side, so that an overrun is still told from its neighbour.
  static constexpr size_t kMargin = 32 << 10;

  Memory(Guest& guest, Observer& observer) : guest_(guest), observer_(observer) {}

  /// Each returns the region. Throws Failure if there is no room.
  size_t allocate(Residence residence, size_t bytes, Site site);
  size_t register_host(Word address, size_t bytes, Site site);
  size_t load(const ModulePtr& module);
  void make_managed(size_t region);
  void free(size_t region, Site site);
  /// Gives a freed buffer of the device's new and unwritten bytes, at the same address.
  void allocate_again(size_t region);

  Pointer find(Word address);
  Buffer& operator[](size_t region) {
    if (region >= buffers_.size()) size();
    return buffers_[region];
  }
  Allocation& allocation(size_t region) { return device.allocations()[region]; }
  /// It first takes in the blocks that kernels have allocated. They have no bytes as far as the host can
  /// tell.
  size_t size();
  size_t free_bytes() const { return kDeviceBytes - std::min(device_bytes_, kDeviceBytes); }
  const std::set<size_t>& registered() const { return registered_; }

  /// Gives such as "image[3]".
  std::string name_of(size_t region, size_t offset);
  std::string origin_of(size_t region) {
    return allocation(region).origin ? allocation(region).origin() : "";
  }

  /// Call it before the device does any work. Managed memory that the host has touched by then counts as
  /// written.
  void note_touches_of_the_host();
  /// Returns whether that was managed memory which nobody had touched.
  bool note_first_use(size_t region) { return untouched_.erase(region) > 0; }
  bool is_untouched(size_t region) const { return untouched_.contains(region); }

  /// So many bytes from the offset on.
  using Range = std::pair<size_t, size_t>;
  /// Stops following the unwritten bytes of the range if all are padding.
  void forget_mere_padding(size_t region, Range range);
  /// Gives the findings for those of these bytes that are unwritten and no padding. `taker` is such as
  /// "cudaMemcpy copies".
  std::vector<Finding> find_unwritten(size_t region, std::span<const Range> ranges, const std::string& taker,
                                      Site site);

  Device device;
  UnwrittenValues origins;

 private:
  size_t add(Buffer buffer, Allocation allocation, Site site);
  /// Gives the buffer and the allocation a place in the memory that both processes have.
  void share(Buffer& buffer, Allocation& allocation, size_t region);
  bool is_padding(size_t region, size_t offset, const DataType* type);

  Guest& guest_;
  Observer& observer_;
  std::deque<Buffer> buffers_;
  std::set<size_t> untouched_, registered_;
  size_t device_bytes_ = 0, shared_end_ = 0;
};

}  // namespace pixelrace::emu
