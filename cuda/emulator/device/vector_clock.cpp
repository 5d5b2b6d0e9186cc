#include "cuda/emulator/device/vector_clock.hpp"

namespace pixelrace::emu {
namespace {

uint64_t key_of(VectorClock::Kind kind, uint64_t id) { return id << 2 | static_cast<uint64_t>(kind); }
uint64_t above(uint64_t key, uint64_t bit) { return key & ~(2 * bit - 1); }

bool covers(const VectorClock& clock, const Epoch& epoch) {
  return !clock.empty() && (clock.get(VectorClock::Kind::kThread, epoch.thread) >= epoch.time ||
                            clock.get(VectorClock::Kind::kBlock, epoch.block) > epoch.phase);
}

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
  root_ = joined(root_,
                 std::make_shared<Node>(Node{key, 0, kind == Kind::kPlace ? 0 : mixed(key, count), count}));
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

bool ThreadClocks::happens_after(const Epoch& epoch, bool bypasses_cache) const {
  return follows_without_clock(epoch) || covers(known, epoch) ||
         (bypasses_cache && (covers(pending_acquire.block, epoch) || covers(pending_acquire.device, epoch)));
}

VectorClock ThreadClocks::tick() {
  VectorClock all = known;
  all.raise(VectorClock::Kind::kThread, now.thread, now.time++);
  all.raise(VectorClock::Kind::kBlock, now.block, now.phase);
  return all;
}

void ThreadClocks::fence(bool within_block) {
  has_fenced = true;
  known.join(pending_acquire.block);
  if (!within_block) known.join(pending_acquire.device);
  released.block = tick();
  if (!within_block) released.device = released.block;
}

/// A fence before a barrier thus releases through another thread's atomic after it, as it does on a GPU.
void ThreadClocks::add_to(ThreadClocks& meeting) const {
  meeting.known.join(known);
  meeting.known.join(pending_acquire.block);
  meeting.pending_acquire.device.join(pending_acquire.device);
  meeting.released.device.join(released.device);
  meeting.has_fenced = meeting.has_fenced || has_fenced;
}

void ThreadClocks::leave(const ThreadClocks& meeting) {
  known = released.block = meeting.known;
  pending_acquire = meeting.pending_acquire;
  released.device = meeting.released.device;
  has_fenced = meeting.has_fenced;
}

uint64_t ThreadClocks::hash() const {
  return mixed(mixed(known.hash(), pending_acquire.hash()),
               mixed(released.hash(), uint64_t{now.time} << 32 | now.phase << 1 | (has_fenced ? 1 : 0)));
}

}  // namespace pixelrace::emu
