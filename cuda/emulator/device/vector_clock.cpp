#include "cuda/emulator/device/vector_clock.hpp"

namespace pixelrace::emu {
namespace {

uint64_t key_of(VectorClock::Kind kind, uint64_t id) { return id << 2 | static_cast<uint64_t>(kind); }
uint64_t above(uint64_t key, uint64_t bit) { return key & ~(2 * bit - 1); }

}  // namespace

uint32_t VectorClock::get(Kind kind, uint64_t id) const {
  const uint64_t key = key_of(kind, id);
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = ((key & node->bit) != 0 ? node->high : node->low).get();
  return node != nullptr && node->key == key ? node->count : 0;
}

void VectorClock::raise(Kind kind, uint64_t id, uint32_t count) {
  if (get(kind, id) >= count) return;
  const uint64_t key = key_of(kind, id);
  root_ = joined(
      root_, std::make_shared<Node>(Node{key, 0, kind >= Kind::kLocation ? 0 : mixed(key, count), count}));
}

VectorClock::Tree VectorClock::joined(const Tree& a, const Tree& b) {
  if (a == nullptr || a == b) return b;
  if (a->bit < b->bit) return joined(b, a);
  const auto fork = [](uint64_t key, uint64_t bit, const Tree& low, const Tree& high) {
    return std::make_shared<Node>(
        Node{above(key, bit), bit, low->hash + high->hash, low->leaves() + high->leaves(), low, high});
  };
  if (a->bit == 0 && a->key == b->key) return a->count > b->count ? a : b;
  if (a->bit == 0 || above(b->key, a->bit) != a->key) {
    const uint64_t bit = std::bit_floor(a->key ^ b->key);
    return (a->key & bit) == 0 ? fork(a->key, bit, a, b) : fork(a->key, bit, b, a);
  }
  const bool is_level = a->bit == b->bit, goes_high = (b->key & a->bit) != 0;
  const Tree low = is_level ? joined(a->low, b->low) : goes_high ? a->low : joined(a->low, b);
  const Tree high = is_level ? joined(a->high, b->high) : goes_high ? joined(a->high, b) : a->high;
  if (low == b->low && high == b->high) return b;
  return low == a->low && high == a->high ? a : fork(a->key, a->bit, low, high);
}

}  // namespace pixelrace::emu
