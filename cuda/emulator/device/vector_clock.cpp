#include "cuda/emulator/device/vector_clock.hpp"

namespace pixelrace::ptx {
namespace {

uint64_t key_of(Clock::Kind kind, uint64_t id) { return id << 2 | static_cast<uint64_t>(kind); }
uint64_t above(uint64_t key, uint64_t bit) { return key & ~(2 * bit - 1); }

bool covers(const Clock& clock, const Stamp& stamp) {
  return !clock.empty() && (clock.get(Clock::Kind::kThread, stamp.thread) >= stamp.time ||
                            clock.get(Clock::Kind::kBlock, stamp.block) > stamp.phase);
}

}  // namespace

uint32_t Clock::get(Kind kind, uint64_t id) const {
  const uint64_t key = key_of(kind, id);
  const Node* node = root_.get();
  while (node != nullptr && node->bit != 0) node = ((key & node->bit) != 0 ? node->high : node->low).get();
  return node != nullptr && node->key == key ? node->count : 0;
}

void Clock::raise(Kind kind, uint64_t id, uint32_t count) {
  if (get(kind, id) >= count) return;
  const uint64_t key = key_of(kind, id);
  root_ = joined(root_,
                 std::make_shared<Node>(Node{key, 0, kind == Kind::kPlace ? 0 : mixed(key, count), count}));
}

Clock::Tree Clock::joined(const Tree& a, const Tree& b) {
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

bool Knowledge::follows(const Stamp& stamp, bool trusts_hearsay) const {
  return plainly_follows(stamp) || covers(known, stamp) ||
         (trusts_hearsay && (covers(heard.block, stamp) || covers(heard.device, stamp)));
}

Clock Knowledge::publish() {
  Clock all = known;
  all.raise(Clock::Kind::kThread, now.thread, now.time++);
  all.raise(Clock::Kind::kBlock, now.block, now.phase);
  return all;
}

void Knowledge::fence(bool within_block) {
  has_fenced = true;
  known.join(heard.block);
  if (!within_block) known.join(heard.device);
  released.block = publish();
  if (!within_block) released.device = released.block;
}

/// A fence before a barrier thus releases through another thread's atomic after it, as it does on a GPU.
void Knowledge::add_to(Knowledge& meeting) const {
  meeting.known.join(known);
  meeting.known.join(heard.block);
  meeting.heard.device.join(heard.device);
  meeting.released.device.join(released.device);
  meeting.has_fenced = meeting.has_fenced || has_fenced;
}

void Knowledge::leave(const Knowledge& meeting) {
  known = released.block = meeting.known;
  heard = meeting.heard;
  released.device = meeting.released.device;
  has_fenced = meeting.has_fenced;
}

uint64_t Knowledge::hash() const {
  return mixed(mixed(known.hash(), heard.hash()),
               mixed(released.hash(), uint64_t{now.time} << 32 | now.phase << 1 | (has_fenced ? 1 : 0)));
}

}  // namespace pixelrace::ptx
