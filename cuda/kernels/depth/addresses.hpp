#pragma once

#include "cuda/kernels/depth/fragments.hpp"
#include "cuda/kernels/depth/launches.hpp"

namespace pixelrace {

/// The frame as another address space sees it. `address_of(buffer, data, bytes)` places each of its arrays.
template <class AddressOf>
emu::zbuffer::Frame frame_with_addresses(const DepthFrame& from, const AddressOf& address_of) {
  const std::array<void*, emu::zbuffer::kBuffers.size()> arrays{
      from.pixel, from.z, from.colour, from.depth, from.image, from.cell, from.lock};
  emu::zbuffer::Frame frame{.n = from.n, .pixels = from.pixels};
  for (size_t i = 0; i < arrays.size(); ++i) {
    const emu::zbuffer::Buffer& buffer = emu::zbuffer::kBuffers[i];
    frame.*buffer.address = address_of(buffer, static_cast<uint8_t*>(arrays[i]), buffer.bytes(frame));
  }
  return frame;
}

}  // namespace pixelrace
