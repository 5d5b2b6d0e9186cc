#include "cuda/emulator/runtime/memory.hpp"

#include <fmt/format.h>

#include "cuda/emulator/report/report.hpp"

namespace pixelrace::emu {
namespace {

size_t whole_pages(size_t bytes) { return rounded_up(bytes, UnwrittenBytes::kPageBytes); }

/// Only the pages that are touched take memory.
void give_storage(Buffer& buffer, Allocation& allocation) {
  buffer.storage.reset(std::calloc(buffer.bytes, 1), std::free);
  if (buffer.storage == nullptr) throw Failure(Status::kOutOfMemory);
  allocation.borrowed = {static_cast<uint8_t*>(buffer.storage.get()), buffer.bytes};
}

}  // namespace

size_t Memory::add(Buffer buffer, Allocation allocation, Site site) {
  allocation.name = "buffer";
  allocation.origin = [this, site, bytes = buffer.bytes,
                       is_registered = buffer.residence == Residence::kRegistered] {
    return fmt::format("The buffer has {}, and was {}{}.", counted(bytes, "byte"),
                       is_registered ? "registered" : "allocated",
                       observer_.line_of(site) > 0 ? observer_.at(site) : " by a library");
  };
  device.allocate(std::move(allocation));
  buffers_.push_back(std::move(buffer));
  return buffers_.size() - 1;
}

void Memory::share(Buffer& buffer, Allocation& allocation, size_t region) {
  const size_t offset = shared_end_ + kMargin, end = offset + whole_pages(buffer.bytes) + kMargin;
  if (end > guest_.shared().size())
    throw Error(
        fmt::format("the program is past the limit of {} GiB of pinned and managed memory in its whole life",
                    guest_.shared().size() >> 30));
  shared_end_ = end;
  buffer.address = guest_.shared_address() + offset;
  buffer.is_watchable = true;
  allocation.borrowed = guest_.shared().subspan(offset, buffer.bytes);
  device.host_mappings.add(buffer.address, buffer.bytes, kMargin, far_address(region));
}

size_t Memory::allocate(Residence residence, size_t bytes, Site site) {
  if (bytes > (residence == Residence::kDevice ? free_bytes() : kDeviceBytes))
    throw Failure(Status::kOutOfMemory);
  Buffer buffer{residence, far_address(size()), bytes};
  Allocation allocation;
  if (residence == Residence::kDevice) {
    give_storage(buffer, allocation);
    device_bytes_ += bytes;
  } else {
    share(buffer, allocation, size());
  }
  // Pinned memory is the host's, where nothing is followed.
  if (residence != Residence::kPinned) allocation.shadow = UnwrittenBytes(bytes);
  if (residence == Residence::kManaged) untouched_.insert(size());
  return add(std::move(buffer), std::move(allocation), site);
}

size_t Memory::register_host(Word address, size_t bytes, Site site) {
  Buffer buffer{Residence::kRegistered, address, bytes};
  buffer.is_watchable = std::ranges::any_of(guest_.mappings(), [&](const Guest::Mapping& mapping) {
    return mapping.begin <= address && address + bytes <= mapping.end && mapping.permissions == "rw-p" &&
           mapping.path != "[stack]";
  });
  Allocation allocation;
  give_storage(buffer, allocation);
  device.host_mappings.add(address, bytes, 0, far_address(size()));
  registered_.insert(size());
  return add(std::move(buffer), std::move(allocation), site);
}

size_t Memory::load(const ModulePtr& module) {
  const size_t first = size();
  device.load(module);
  for (size_t region = first; region < device.allocations().size(); ++region)
    buffers_.push_back(
        {.address = far_address(region), .bytes = allocation(region).bytes().size(), .is_a_variable = true});
  return first;
}

void Memory::make_managed(size_t region) {
  buffers_[region].residence = Residence::kManaged;
  share(buffers_[region], allocation(region), region);
  std::ranges::copy(std::exchange(allocation(region).storage, {}), allocation(region).borrowed.begin());
}

void Memory::free(size_t region, Site site) {
  Buffer& buffer = (*this)[region];
  buffer.freed_at = site;
  buffer.storage = nullptr;
  if (buffer.residence == Residence::kDevice && !buffer.is_a_variable) device_bytes_ -= buffer.bytes;
  if (registered_.erase(region) > 0) {
    device.host_mappings.remove(buffer.address);
  } else if (can_host_reach(buffer.residence)) {
    guest_.release(buffer.address - guest_.shared_address(), whole_pages(buffer.bytes));
  }
  untouched_.erase(region);
  device.free(far_address(region));
  allocation(region).origin = [this, site, made = allocation(region).origin,
                               fate = allocation(region).fate()] {
    return fmt::format("{}{}It was {}{}.", made ? made() : "", made ? " " : "", fate, observer_.at(site));
  };
}

void Memory::allocate_again(size_t region) {
  Buffer& buffer = buffers_[region];
  give_storage(buffer, allocation(region));
  buffer.freed_at.reset();
  device_bytes_ += buffer.bytes;
  allocation(region).is_freed = false;
  allocation(region).shadow = UnwrittenBytes(buffer.bytes);
}

size_t Memory::size() {
  while (buffers_.size() < device.allocations().size())
    buffers_.push_back({.address = far_address(buffers_.size())});
  return buffers_.size();
}

Pointer Memory::find(Word address) {
  const Word far = is_far(address) ? address : device.host_mappings.on_device(address);
  const size_t region = far_region_of(far);
  if (region >= size()) return {address};
  return {address, buffers_[region].residence, region, far - far_address(region)};
}

std::string Memory::name_of(size_t region, size_t offset) {
  const BufferView view = allocation(region).view_at(static_cast<int64_t>(offset));
  if (view.type == nullptr)
    return fmt::format("byte {} of {}", offset, view.name == "buffer" ? "the buffer" : view.name);
  const AddressSpace space{nullptr, device.allocations()};
  const Type part = space.element_at(far_address(region) + offset, kU8).type;
  return space.name_of(far_address(region) + offset / part.bytes * part.bytes, part);
}

void Memory::note_touches_of_the_host() {
  std::erase_if(untouched_, [&](size_t region) {
    const Buffer& buffer = buffers_[region];
    if (!guest_.has_touched(buffer.address - guest_.shared_address(), buffer.bytes)) return false;
    allocation(region).shadow = {};
    return true;
  });
}

bool Memory::is_padding(size_t region, size_t offset, const DataType* type) {
  const Buffer& buffer = (*this)[region];
  const UnwrittenBytes& shadow = allocation(region).shadow;
  if (buffer.pitch > 0 && offset % buffer.pitch >= buffer.width) return true;
  const bool was_never_written = shadow.read(offset, 1).origin == 0;
  if (was_never_written && type == nullptr) {
    // No kernel has given the buffer a type, so a gap beside written bytes may be padding.
    const size_t word = offset / sizeof(Word) * sizeof(Word),
                 count = std::min(sizeof(Word), buffer.bytes - word);
    return shadow.read(word, count).bits != ~Word{0} >> 8 * (sizeof(Word) - count);
  }
  return !(was_never_written && type->is_scalar()) &&
         origins.is_padding(far_address(region) + offset, device.allocations());
}

void Memory::forget_mere_padding(size_t region, Range range) {
  Allocation& source = allocation(region);
  const size_t end = range.first + range.second;
  for (size_t at = range.first; (at = source.shadow.find(at, end)) < end; ++at) {
    if (!is_padding(region, at, source.view_at(static_cast<int64_t>(at)).type)) return;
  }
  source.shadow.mark_written(range.first, range.second);
}

std::vector<Finding> Memory::find_unwritten(size_t region, std::span<const Range> ranges,
                                            const std::string& taker, Site site) {
  const Allocation& source = allocation(region);
  // Elements that nothing has written are one finding, and those that were computed from such are another.
  struct Tally {
    size_t first = 0, count = 0;
  } never_written, computed;
  for (const auto& [offset, bytes] : ranges) {
    for (size_t at = offset; (at = source.shadow.find(at, offset + bytes)) < offset + bytes; ++at) {
      const BufferView view = source.view_at(static_cast<int64_t>(at));
      const uint32_t origin = source.shadow.read(at, 1).origin;
      if (origins.is_excused(origin) || is_padding(region, at, view.type)) continue;
      Tally& tally = origin == 0 ? never_written : computed;
      if (tally.count++ == 0) tally.first = at;
      if (view.type != nullptr && at >= view.offset)
        at += view.type->bytes - 1 - (at - view.offset) % view.type->bytes;
    }
  }
  std::vector<Finding> found;
  const auto amount_of = [&](const Tally& tally) {
    return counted(tally.count,
                   source.view_at(static_cast<int64_t>(tally.first)).type != nullptr ? "element" : "byte");
  };
  if (never_written.count > 0) {
    const std::string first = name_of(region, never_written.first);
    found.push_back(
        {.kind = "uninitialised",
         .verdict = Verdict::kFault,
         .message = fmt::format(
             "{} {}{}, which nothing has written{}.", taker, first, observer_.at(site),
             never_written.count > 1 ? fmt::format(": it is the first of {}", amount_of(never_written)) : ""),
         .hint = "A new buffer does not start as zeros. Let the kernel write every element, or clear the "
                 "buffer first with cudaMemset.",
         .places = {{observer_.line_of(site), fmt::format("{} {}", taker, first)}},
         .origin = origin_of(region),
         .ranges = {{far_address(region) + never_written.first, 1}}});
  }
  if (computed.count > 0) {
    Finding& made =
        found.emplace_back(origins.finding_at(far_address(region) + computed.first, device.allocations()));
    if (origins.is_from_a_shuffle(source.shadow.read(computed.first, 1).origin)) made.kind = "sync";
    made.message +=
        fmt::format(" {} it{}{}.", taker, observer_.at(site),
                    computed.count > 1 ? fmt::format(": it is the first of {}", amount_of(computed)) : "");
    made.places.push_back({observer_.line_of(site), taker + " it"});
  }
  return found;
}

}  // namespace pixelrace::emu
