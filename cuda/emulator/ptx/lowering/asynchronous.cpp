// Asynchronous copies, and the barriers in shared memory (mbarrier) that go with them.
//
// A `cp.async` reads its source at once, leaves its destination unwritten, and joins a queue in the thread's
// local memory. The bytes arrive when the thread waits, so any use before that is a finding.
#include "cuda/emulator/ptx/lowering/sequence.hpp"
#include "cuda/emulator/ptx/operation_forms.hpp"

namespace pixelrace::emu {
namespace {

/// A barrier's word has these counts of 20 bits each, and then the parity of its phase.
constexpr int kPendingAt = 0, kExpectedAt = 20, kBytesAt = 40, kParityAt = 63;
constexpr Word kCountMask = (1 << 20) - 1;

/// Takes each count of `change` off the barrier's. A phase ends when no arrival and no byte is left.
Word after_arrival(Word barrier, Word change) {
  const auto left = [&](int at) { return ((barrier >> at) - (change >> at)) & kCountMask; };
  const bool ends = left(kPendingAt) == 0 && left(kBytesAt) == 0;
  return left(ends ? kExpectedAt : kPendingAt) | left(kExpectedAt) << kExpectedAt |
         left(kBytesAt) << kBytesAt | (barrier >> kParityAt ^ (ends ? 1 : 0)) << kParityAt;
}

/// An entry of the queue has the data, and then the destination, the size and the group in one word. A copy
/// that finds the queue full arrives at once.
constexpr size_t kQueuedCopies = 32, kEntryBytes = 24, kDescriptionAt = 16;
constexpr int kSizeAt = 32, kGroupAt = 40;
constexpr const char* kQueueName = "the queue of asynchronous copies";
/// These axes name registers that start as 0 and last as long as their thread.
constexpr int kIssuedAxis = 16, kArrivedAxis = 17, kGroupsAxis = 18;

class Asynchronous : Sequence {
 public:
  Asynchronous(Emitter& out, Opcode& opcode) : Sequence(out, opcode) {}

  void lower_copy() {
    if (!op_.take("async")) op_.lacking();
    if (op_.take("bulk")) return copy_in_bulk();
    if (op_.take("mbarrier") && op_.take("arrive")) {
      wait(0, true);
      take_space();
      op_.take_type();
      arrive(0, out_.constant(op_.take("noinc") ? 1 : 0));
    } else if (op_.take("commit_group")) {
      count(kGroupsAxis);
    } else if (op_.take("wait_all")) {
      wait(0, true);
    } else if (op_.take("wait_group")) {
      wait(op_[0].bits, false);
    } else {
      copy();
    }
  }

  void lower_barrier() {
    take_space();
    op_.take_type();
    op_.take({"release", "acquire"});
    op_.take({"cta", "cluster"});
    is_relaxed_ = op_.take("relaxed");
    if (op_.take("init")) {
      const Slot value = scaled(with("and", out_.read(op_[1]), kCountMask), 1 + (1 << kExpectedAt));
      out_.emit(barrier_access(Op::kStore, 0)).b = value;
    } else if (const std::string_view kind = op_.take({"arrive", "arrive_drop"}); !kind.empty()) {
      op_.take("noComplete");
      const bool expects = op_.take("expect_tx");
      const Slot count = op_.operand_count() > 2 && !expects ? read_u32(2) : out_.constant(1);
      Slot change = scaled(count, kind == "arrive" ? 1 : 1 + (1 << kExpectedAt));
      if (expects) change = scaled(read_u32(2), -(Word{1} << kBytesAt), change);
      out_.assign(op_[0], arrive(1, change));
    } else if (const std::string_view bytes = op_.take({"expect_tx", "complete_tx"}); !bytes.empty()) {
      arrive(0, scaled(read_u32(1), bytes == "expect_tx" ? -(Word{1} << kBytesAt) : Word{1} << kBytesAt));
    } else if (!op_.take({"test_wait", "try_wait"}).empty()) {
      test_phase();
    } else if (op_.take("pending_count")) {
      out_.assign(op_[0], with("and", out_.read(op_[1]), kCountMask));
    } else if (!op_.take("inval")) {
      op_.lacking();
    }
  }

 private:
  void take_space() { is_shared_ = !op_.take({"shared", "shared::cta", "shared::cluster"}).empty(); }
  void fence() {
    if (!is_relaxed_) out_.emit({.op = Op::kFence, .within_block = true});
  }

  Instruction barrier_access(Op kind, size_t operand) {
    Instruction made = access(kind, out_.read(op_[operand]), sizeof(Word), is_shared_);
    made.order = kind == Op::kStore ? Order::kPlain : Order::kAtomic;
    made.within_block = kind != Op::kStore;
    return made;
  }

  /// Gives the barrier as it was, which is the token of its phase.
  Slot arrive(size_t operand, Slot change) {
    Instruction made = barrier_access(Op::kAtomic, operand);
    made.b = change;
    made.operation = rare([](Word barrier, Word counts) { return after_arrival(barrier, counts); });
    fence();
    return load(made);
  }

  void test_phase() {
    const Slot given = out_.read(op_[2]);
    const Slot parity = op_.take("parity") ? with("and", given, 1) : with("shr", given, kParityAt);
    const uint32_t start = out_.here();
    const Slot now = with("shr", load(barrier_access(Op::kLoad, 1)), kParityAt);
    const Slot has_ended = is(now, kLess | kGreater, parity);
    // The libraries' own loops read the clock, so they would never be seen to be idle, or to hang.
    if ((out_.is_within("thread_poll_with_backoff") &&
         (out_.is_within("4waitE") || out_.is_within("11wait_parityE"))) ||
        out_.is_within("9awbarrier4waitE"))
      out_.emit({.op = Op::kBranch, .a = has_ended, .target = start});
    const uint32_t has_not = skip_unless(has_ended);
    fence();
    out_.land(has_not);
    out_.assign(op_[0], has_ended);
  }

  Slot counter(int axis) { return out_.special(Special::Kind::kZero, axis); }
  void count(int axis) { out_.assign(counter(axis), with("add", counter(axis), 1)); }

  Slot entry_at(Slot index) {
    std::vector<NearRegion>& regions = out_.program().local_regions;
    const size_t region = std::ranges::find(regions, kQueueName, &NearRegion::name) - regions.begin();
    if (region == kFirstSharedRegion) op_.lacking();
    if (region == regions.size()) regions.push_back({kQueueName, 0, kQueuedCopies * kEntryBytes});
    return scaled(with("and", index, kQueuedCopies - 1), kEntryBytes, out_.constant(near_address(region)));
  }

  /// Up to 16 bytes, in one or two words.
  using Data = std::array<Slot, 2>;

  static Instruction piece_of(Op kind, Slot address, size_t bytes, size_t piece) {
    Instruction made =
        access(kind, address, std::min(bytes, sizeof(Word)), kind == Op::kStore, piece * sizeof(Word));
    made.continues = piece > 0;
    if (piece == 0) made.alignment = static_cast<uint8_t>(bytes);
    return made;
  }

  void write(Slot address, size_t bytes, const Data& data) {
    for (size_t piece = 0; piece * sizeof(Word) < bytes; ++piece)
      out_.emit(piece_of(Op::kStore, address, bytes, piece)).b = data.at(piece);
  }

  Data read(Slot address, size_t bytes) {
    const Slot low = load(piece_of(Op::kLoad, address, bytes, 0));
    return {low, bytes > sizeof(Word) ? load(piece_of(Op::kLoad, address, bytes, 1)) : kZeroSlot};
  }

  /// The bytes past `given` are zeros, and are not read.
  Data read_some(Slot address, size_t bytes, Slot given) {
    const Data data{out_.compute("mov", kU64, kZeroSlot), out_.compute("mov", kU64, kZeroSlot)};
    const uint32_t is_short = skip_unless(is(given, kEqual | kGreater, out_.constant(bytes)));
    const Data whole = read(address, bytes);
    for (size_t piece = 0; piece < data.size(); ++piece) out_.assign(data.at(piece), whole.at(piece));
    std::vector<uint32_t> exits{out_.branch()};
    out_.land(is_short);
    for (size_t at = 0; at + 1 < bytes; ++at) {
      exits.push_back(skip_unless(is(given, kGreater, out_.constant(at))));
      Instruction byte = access(Op::kLoad, address, 1, false, at);
      if (at == 0) byte.alignment = static_cast<uint8_t>(bytes);
      out_.assign(data.at(at / 8), inserted(load(byte), data.at(at / 8), at % 8 * 8, 8));
    }
    for (const uint32_t exit : exits) out_.land(exit);
    return data;
  }

  void copy() {
    take_space();
    const bool has_a_hint = op_.take("L2::cache_hint");
    op_.take_cache_hints();
    const size_t bytes = op_[2].bits;
    if (op_.take({"ca", "cg"}).empty() || !op_.take("global") || (bytes != 4 && bytes != 8 && bytes != 16))
      op_.lacking();
    const Slot to = out_.read(op_[0]), from = out_.read(op_[1]);
    const bool is_whole = op_.operand_count() == (has_a_hint ? 4 : 3) || op_[3].bits == bytes;
    const auto given = [&] {
      const Slot operand = out_.read(op_[3]);
      // A predicate in place of the size says to read nothing.
      const bool ignores = out_.names_register(op_[3]) && out_.register_bytes(op_[3]) == 1;
      return ignores ? out_.compute("selp", kU32, kZeroSlot, out_.constant(bytes), operand) : operand;
    };
    const Data data = is_whole ? read(from, bytes) : read_some(from, bytes, given());
    // Only code as written is followed for unwritten values.
    if (!out_.program().is_as_written) return write(to, bytes, data);
    const Slot waiting = out_.compute("sub", kU32, counter(kIssuedAxis), counter(kArrivedAxis));
    const uint32_t is_full = skip_unless(is(waiting, kLess, out_.constant(kQueuedCopies)));
    const Slot entry = entry_at(counter(kIssuedAxis));
    for (size_t piece = 0; piece < data.size(); ++piece)
      out_.store(entry, piece * sizeof(Word), data.at(piece));
    const Slot size_and_group =
        scaled(counter(kGroupsAxis), Word{1} << kGroupAt, out_.constant(bytes << kSizeAt));
    out_.store(entry, kDescriptionAt, inserted(to, size_and_group, 0, kSizeAt));
    count(kIssuedAxis);
    // In place of a name it has the destination, so that a race there can explain it.
    const Slot place = out_.compute("extend", kU32, to);
    const Slot nothing = out_.emit({.op = Op::kDeclare, .d = out_.temporary(), .b = place}).d;
    write(to, bytes, {nothing, nothing});
    const uint32_t done = out_.branch();
    out_.land(is_full);
    write(to, bytes, data);
    out_.land(done);
  }

  /// Lets all copies arrive, or those of all but the latest groups.
  void wait(Word latest_groups, bool is_for_all) {
    if (!out_.program().is_as_written) return;
    const uint32_t start = out_.here();
    std::vector<uint32_t> exits{
        skip_unless(is(counter(kArrivedAxis), kLess | kGreater, counter(kIssuedAxis)))};
    const Slot entry = entry_at(counter(kArrivedAxis)), description = out_.load(entry, kDescriptionAt);
    if (!is_for_all) {
      const Slot age = out_.compute("sub", kU64, counter(kGroupsAxis), with("shr", description, kGroupAt));
      exits.push_back(
          skip_unless(is(with("and", age, ~Word{0} >> kGroupAt), kGreater, out_.constant(latest_groups))));
    }
    const Data data{out_.load(entry, 0), out_.load(entry, sizeof(Word))};
    const Slot size = with("and", with("shr", description, kSizeAt), UINT8_MAX);
    const Slot to = out_.compute("extend", kU32, description);
    for (const size_t bytes : {4, 8, 16}) {
      const uint32_t other = skip_unless(is(size, kEqual, out_.constant(bytes)));
      write(to, bytes, data);
      out_.land(other);
    }
    count(kArrivedAxis);
    go_back_to(start);
    for (const uint32_t exit : exits) out_.land(exit);
  }

  /// The thread copies all of it at once. Other threads are still ordered only by the barrier.
  void copy_in_bulk() {
    if (!op_.take({"commit_group", "wait_group"}).empty()) return void(op_.take("read"));
    const bool signals = op_.take("mbarrier::complete_tx::bytes");
    take_space();
    op_.take_cache_hints();
    if (!is_shared_ || !op_.take("global") || (!signals && !op_.take("bulk_group"))) op_.lacking();
    op_.finish();
    const Slot bytes = read_u32(2), at = out_.compute("mov", kU64, kZeroSlot);
    const uint32_t start = out_.here(), done = skip_unless(is(at, kLess, bytes));
    const Slot to = plus(out_.read(op_[0]), at), from = plus(out_.read(op_[1]), at);
    for (size_t piece = 0; piece < 2; ++piece) {
      Instruction source = piece_of(Op::kLoad, from, 16, piece), target = piece_of(Op::kStore, to, 16, piece);
      source.continues = target.continues = false;
      source.is_narrow = !signals;
      target.is_narrow = signals;
      target.b = load(source);
      out_.emit(target);
    }
    out_.assign(at, with("add", at, 16));
    go_back_to(start);
    out_.land(done);
    if (signals) arrive(3, scaled(bytes, Word{1} << kBytesAt));
  }

  bool is_shared_ = false, is_relaxed_ = false;
};

}  // namespace

void lower_asynchronous(Emitter& out, Opcode& opcode) {
  Asynchronous lowering(out, opcode);
  opcode.is({"cp"}) ? lowering.lower_copy() : lowering.lower_barrier();
}

}  // namespace pixelrace::emu
