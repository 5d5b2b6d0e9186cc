// The instructions on matrices that a warp holds together, as accesses, shuffles and arithmetic.
//
// Lane 4 * g + t holds, of each tile of a factor, the t-th register's worth of line g. A line is a row of A
// or a column of B, and a tile is eight lines of four registers. Of each 8 by 8 tile of a sum, it holds
// elements 2 * t and 2 * t + 1 of row g. PTX promises that for `mma`, and cards from Ampere on do the same
// for `wmma`.
#include "cuda/emulator/ptx/lowering/sequence.hpp"
#include "cuda/emulator/ptx/lowering/tensor_arithmetic.hpp"

namespace pixelrace::emu {
namespace {

size_t bytes_in(MatrixType type) {
  return std::array<size_t, 8>{2, 2, 4, 1, 1, 4, 4, 8}.at(static_cast<size_t>(type));
}
size_t per_register(MatrixType type) { return std::max<size_t>(4 / bytes_in(type), 1); }

/// Says which register holds each tile of a factor.
struct FactorLayout {
  /// There are so many tiles across the lines, and along them.
  size_t across, along;
  /// The left factor takes its tiles in pairs, one below the other.
  bool is_paired;

  size_t registers() const { return across * along; }
  size_t register_of(size_t line, size_t step) const {
    return is_paired && across > 1 ? line % 2 + 2 * (step + along * (line / 2)) : step + along * line;
  }
};

class Matrices : Sequence {
 public:
  Matrices(Emitter& out, Opcode& opcode) : Sequence(out, opcode) {}

  void lower() {
    if (!op_.take("sync") || !op_.take("aligned")) op_.lacking();
    const Slot lane = out_.special(Special::Kind::kLane);
    group_ = with("shr", lane, 2);
    place_ = with("and", lane, 3);
    is_shared_ = op_.take({"global", "shared", "shared::cta"}).starts_with("shared");
    if (op_.is({"ldmatrix", "stmatrix", "movmatrix"})) {
      if (!op_.take("m8n8") || !op_.take("b16")) op_.lacking();
      return op_.is({"movmatrix"}) ? transpose() : move_rows(lane);
    }
    take_shape();
    op_.is({"mma"}) || op_.take("mma") ? multiply() : move_fragment(lane);
  }

 private:
  void take_shape() {
    const std::string shape(
        op_.is({"wmma"}) ? op_.take({"m16n16k16", "m32n8k16", "m8n32k16", "m16n16k8", "m8n8k4"})
                         : op_.take({"m16n8k4", "m16n8k8", "m16n8k16", "m16n8k32", "m8n8k4", "m8n8k16"}));
    if (shape.empty()) op_.lacking();
    const auto side = [&](char letter) { return std::stoul(shape.substr(shape.find(letter) + 1)); };
    // A wide product is done as the transpose of a tall one.
    is_transposed_ = side('m') < side('n');
    rows_ = std::max(side('m'), side('n')) / 8;
    columns_ = std::min(side('m'), side('n')) / 8;
    depth_ = side('k');
  }

  /// These are in the order of MatrixType.
  std::vector<MatrixType> take_types() {
    constexpr std::array<std::string_view, 8> kNames{"f16", "bf16", "tf32", "s8", "u8", "f32", "s32", "f64"};
    std::vector<MatrixType> types;
    for (const std::string_view part : std::vector(op_.parts())) {
      if (const auto* found = std::ranges::find(kNames, part); found != kNames.end() && op_.take(part))
        types.push_back(static_cast<MatrixType>(found - kNames.begin()));
    }
    return types;
  }

  FactorLayout layout_of(bool is_left, MatrixType type) const {
    if (depth_ % (4 * per_register(type)) != 0) op_.lacking();
    return {is_left ? rows_ : columns_, depth_ / (4 * per_register(type)), is_left};
  }

  const std::vector<Operand>& registers(size_t operand, size_t at_least) const {
    if (op_[operand].items.size() < at_least) op_.lacking();
    return op_[operand].items;
  }

  Slot from_lane(Slot value, Slot lane, Type type = kU64) {
    return out_
        .emit({.op = Op::kWarpPrimitive,
               .type = {Type::Kind::kBits, type.bytes},
               .primitive = WarpPrimitive::kIndex,
               .d = out_.temporary(),
               .e = out_.temporary(),
               .a = value,
               .b = lane,
               .c = out_.constant(kLanes - 1),
               .members = out_.constant(kAllLanes)})
        .d;
  }

  /// The warp makes its accesses as one, so they are ordered with those of each lane, before and after.
  void join_warp() {
    out_.emit({.op = Op::kWarpPrimitive,
               .d = out_.temporary(),
               .e = out_.temporary(),
               .members = out_.constant(kAllLanes)});
  }

  /// Gives this lane's registers of a factor, two to a word where they fit, since shuffles take most time.
  std::vector<Slot> words_of(size_t operand, const FactorLayout& layout) {
    const std::vector<Operand>& given = registers(operand, layout.registers());
    std::vector<Slot> words;
    for (size_t i = 0; i < layout.registers(); i += 2) {
      const Slot low = out_.read(given[i]);
      words.push_back(i + 1 < layout.registers() ? out_.compute("join", kU64, low, out_.read(given[i + 1]))
                                                 : low);
    }
    return words;
  }

  /// Fetches a line of each tile from the four lanes that hold it, which start at `first`.
  std::vector<std::vector<Slot>> lines_from(Slot first, std::span<const Slot> words,
                                            const FactorLayout& layout, MatrixType type) {
    std::vector<std::vector<Slot>> lines(layout.across, std::vector<Slot>(4 * layout.along));
    for (size_t place = 0; place < 4; ++place) {
      const Slot holder = place == 0 ? first : with("add", first, place);
      std::vector<Slot> fetched(words.begin(), words.end());
      for (Slot& word : fetched) word = from_lane(word, holder);
      for (size_t tile = 0; tile < layout.across; ++tile) {
        for (size_t step = 0; step < layout.along; ++step) {
          const size_t at = layout.register_of(tile, step);
          lines[tile][4 * step + place] =
              unpack_factor(out_, shifted_down(fetched[at / 2], at % 2 * 32), type);
        }
      }
    }
    return lines;
  }

  Summation take_summation() {
    const std::string_view first = op_.take({"row", "col"}), second = op_.take({"col", "row"});
    if (op_.is({"mma"}) && (first != "row" || second != "col")) op_.lacking();
    std::vector<MatrixType> types = take_types();
    if (types.size() == 2) types.insert(types.begin() + 1, 2, MatrixType::kF16);
    const auto is_of_a_sum = [](MatrixType type) {
      return type == MatrixType::kF16 || type >= MatrixType::kF32;
    };
    if (types.size() != 4 || bytes_in(types[1]) != bytes_in(types[2]) || !is_of_a_sum(types[0]) ||
        !is_of_a_sum(types[3]))
      op_.lacking();
    op_.take("rn");
    return {types[is_transposed_ ? 2 : 1], types[is_transposed_ ? 1 : 2], types[3], types[0],
            types[0] == MatrixType::kS32 && op_.take("satfinite")};
  }

  void multiply() {
    const Summation types = take_summation();
    const FactorLayout left = layout_of(true, types.a), right = layout_of(false, types.b);
    if (types.a == MatrixType::kF64 && left.registers() > 1) op_.lacking();
    const auto rows = lines_from(scaled(group_, 4), words_of(is_transposed_ ? 2 : 1, left), left, types.a);
    const std::vector<Slot> of_the_right = words_of(is_transposed_ ? 1 : 2, right);
    const size_t count = 2 * rows_ * columns_, in_c = per_register(types.c), in_d = per_register(types.d);
    const std::vector<Operand>&addends = registers(3, count / in_c), &results = registers(0, count / in_d);
    // A card does a `wmma` of tf32 in two steps.
    const size_t length = rows[0].size() / (op_.is({"wmma"}) && types.a == MatrixType::kTF32 ? 2 : 1);
    std::vector<Slot> sums(count);
    for (size_t odd = 0; odd < 2; ++odd) {
      const auto columns =
          lines_from(scaled(place_, 8, out_.constant(4 * odd)), of_the_right, right, types.b);
      for (size_t across = 0; across < columns_; ++across) {
        const std::vector<Slot>& column = columns[across];
        for (size_t down = 0; down < rows_; ++down) {
          const size_t at = 2 * (down + rows_ * across) + odd;
          sums[at] = shifted_down(out_.read(addends[at / in_c]), 16 * (at % in_c));
          for (size_t first = 0; first < column.size(); first += length)
            sums[at] = multiply_and_add(out_, types, std::span(rows[down]).subspan(first, length),
                                        std::span(column).subspan(first, length), sums[at]);
        }
      }
    }
    for (size_t at = 0; at < count; at += in_d)
      out_.assign(results[at / in_d], in_d == 1 ? sums[at] : inserted(sums[at + 1], sums[at], 16, 16));
  }

  /// Where a register's first element lies, from this lane's first: so many lines on, and elements along.
  using Place = std::pair<size_t, size_t>;

  std::vector<Place> places_in(std::string_view matrix, MatrixType type) const {
    std::vector<Place> places;
    if (matrix > "b") {
      for (size_t at = 0; at < 2 * rows_ * columns_; at += per_register(type))
        places.emplace_back(8 * (at / 2 % rows_), 8 * (at / 2 / rows_) + at % 2);
      return places;
    }
    const FactorLayout layout = layout_of((matrix == "a") != is_transposed_, type);
    places.resize(layout.registers());
    for (size_t line = 0; line < layout.across; ++line) {
      for (size_t step = 0; step < layout.along; ++step)
        places[layout.register_of(line, step)] = {8 * line, 4 * per_register(type) * step};
    }
    return places;
  }

  /// Only a load can ask for an alignment without changing anything.
  void require_alignment(Slot address, size_t bytes) {
    Instruction probe = access(Op::kLoad, address, 1, is_shared_);
    probe.alignment = static_cast<uint8_t>(bytes);
    load(probe);
  }

  void move_fragment(Slot lane) {
    const bool stores = op_.take({"load", "store"}) == "store";
    const std::string_view matrix = op_.take({"a", "b", "c", "d"}), order = op_.take({"row", "col"});
    const std::vector<MatrixType> types = take_types();
    if (matrix.empty() || order.empty() || types.size() != 1) op_.lacking();
    const std::vector<Place> places = places_in(matrix, types[0]);
    const size_t bytes = bytes_in(types[0]), together = per_register(types[0]);
    const bool are_lines_rows = matrix == "a" || (matrix > "b" && !is_transposed_);
    const bool are_lines_whole = are_lines_rows == (order == "row");
    const size_t per_lane = matrix > "b" ? 2 : together;
    const size_t width = are_lines_whole ? (matrix > "b" ? 8 * columns_ : depth_) : places.back().first + 8;
    const Slot start = out_.read(op_[stores ? 0 : 1]);
    const Slot pitch = scaled(op_.operand_count() > 2 ? read_u32(2) : out_.constant(width), bytes);
    const Slot element = scaled(place_, per_lane);
    const Slot own = out_.compute("mad.lo", kU64, are_lines_whole ? group_ : element, pitch,
                                  scaled(are_lines_whole ? element : group_, bytes, start));
    join_warp();
    if (!stores)
      require_alignment(out_.compute("mad.lo", kU64, with("and", lane, 1), pitch, start),
                        std::min<size_t>(width * bytes, 16));
    const std::vector<Operand>& held = registers(stores ? 1 : 0, places.size());
    std::vector<Slot> values(places.size());
    const size_t pieces = are_lines_whole ? 1 : together, piece_bytes = together * bytes / pieces;
    for (size_t i = 0; i < places.size(); ++i) {
      const auto [line, along] = places[i];
      for (size_t piece = 0; piece < pieces; ++piece) {
        const Instruction made = access(stores ? Op::kStore : Op::kLoad,
                                        scaled(pitch, are_lines_whole ? line : along + piece, own),
                                        piece_bytes, is_shared_, (are_lines_whole ? along : line) * bytes);
        if (stores) {
          const Slot value = shifted_down(out_.read(held[i]), 8 * piece * bytes);
          out_.emit(made).b = value;
        } else {
          values[i] = piece == 0 ? load(made) : inserted(load(made), values[i], 8 * piece * bytes, 8 * bytes);
        }
      }
    }
    join_warp();
    // A fragment of halves has eight registers, however few it needs.
    for (size_t i = 0; i < held.size() && !stores; ++i) out_.assign(held[i], values[i % values.size()]);
  }

  /// Each of eight lanes names a row of a matrix.
  void move_rows(Slot lane) {
    const bool stores = op_.is({"stmatrix"}), transposes = op_.take("trans");
    const std::string_view number = op_.take({"x1", "x2", "x4"});
    if (number.empty()) op_.lacking();
    const size_t count = number[1] - '0';
    const std::vector<Operand>& held = registers(stores ? 1 : 0, count);
    const Slot named = out_.read(op_[stores ? 0 : 1]);
    const auto row = [&](Slot holder) { return from_lane(named, holder, is_shared_ ? kU32 : kU64); };
    join_warp();
    require_alignment(count == 4 ? named : row(with("and", lane, 8 * count - 1)), 16);
    if (stores) join_warp();
    std::vector<Slot> values(count);
    for (size_t i = 0; i < count; ++i) {
      for (size_t half = 0; half < (transposes ? 2 : 1); ++half) {
        const Slot first = out_.constant(8 * i + half);
        const Slot address = transposes ? scaled(group_, 2, row(scaled(place_, 2, first)))
                                        : scaled(place_, 4, row(plus(group_, first)));
        const Instruction made =
            access(stores ? Op::kStore : Op::kLoad, address, transposes ? 2 : 4, is_shared_);
        if (stores) {
          const Slot value = shifted_down(out_.read(held[i]), 16 * half);
          out_.emit(made).b = value;
        } else {
          values[i] = half == 0 ? load(made) : inserted(load(made), values[i], 16, 16);
        }
      }
    }
    join_warp();
    for (size_t i = 0; i < count && !stores; ++i) out_.assign(held[i], values[i]);
  }

  void transpose() {
    if (!op_.take("trans")) op_.lacking();
    const Slot holder = scaled(place_, 8, with("shr", group_, 1)), shift = scaled(with("and", group_, 1), 16);
    const auto element = [&](Word row) {
      return out_.compute("shr", kU32, from_lane(out_.read(op_[1]), with("add", holder, 4 * row), kU32),
                          shift);
    };
    const Slot low = element(0);
    out_.assign(op_[0], inserted(element(1), low, 16, 16));
  }

  /// These are g and t.
  Slot group_ = kZeroSlot, place_ = kZeroSlot;
  bool is_shared_ = false, is_transposed_ = false;
  /// The sum has so many tiles down and across, and each of its elements has `depth_` products.
  size_t rows_ = 0, columns_ = 0, depth_ = 0;
};

}  // namespace

void lower_matrices(Emitter& out, Opcode& opcode) { Matrices(out, opcode).lower(); }

}  // namespace pixelrace::emu
