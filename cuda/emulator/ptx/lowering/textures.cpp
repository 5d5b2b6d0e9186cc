// Texture fetches and surface accesses become arithmetic and plain accesses, so that every check sees them.
// All branches of a fetch are on the descriptor's format, which a warp mostly shares.
#include "cuda/emulator/ptx/lowering/emitter.hpp"
#include "cuda/emulator/ptx/textures/descriptor.hpp"
#include "cuda/emulator/ptx/textures/sampling.hpp"

namespace pixelrace::emu {
namespace {

/// Holds what the instructions for textures and for surfaces have in common.
class ImageInstruction {
 protected:
  /// The object's operand is followed by the list of coordinates.
  ImageInstruction(Emitter& out, Opcode& op, size_t object)
      : out_(out), op_(op), list_(op[object + 1].items) {
    if (!out.program().is_as_written) op.lacking();
    out.program().uses_textures = true;
    const std::string_view shape = op.take({"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"});
    is_layered_ = shape.starts_with('a');
    is_a_cube_ = shape.ends_with("cube");
    axes_ = is_a_cube_ || shape == "3d" ? 3 : shape.ends_with("2d") ? 2 : 1;
    if (shape.empty() || list_.size() < axes_ + (is_layered_ ? 1 : 0)) op.lacking();
    object_ = out.read(op[object]);
  }

  Slot coordinate(size_t axis, Type type) { return out_.read(list_[axis + (is_layered_ ? 1 : 0)], type); }
  Slot axis_of(Slot descriptor, size_t axis) {
    return out_.load(descriptor, offsetof(TextureDescriptor, axes) + axis * sizeof(Word));
  }
  Slot texels_of(Slot descriptor) { return out_.load(descriptor, offsetof(TextureDescriptor, texels)); }
  Slot apply(Sampling step, Slot a, Slot b = kZeroSlot, Slot c = kZeroSlot) {
    return out_.compute(sampling_operation(step), a, b, c);
  }

  Emitter& out_;
  Opcode& op_;
  const std::vector<Operand>& list_;
  Slot object_ = kZeroSlot;
  size_t axes_ = 0;
  bool is_layered_ = false, is_a_cube_ = false;
};

class TextureFetch : ImageInstruction {
 public:
  TextureFetch(Emitter& out, Opcode& op) : ImageInstruction(out, op, 1) {}

  void lower() {
    const bool has_a_level = op_.take({"base", "level"}) == "level";
    if (!op_.take("v4") || op_.take_type().bytes != 4 || op_[0].items.size() != 4 ||
        op_.operand_count() != (has_a_level ? 4 : 3))
      op_.lacking();
    const Type type = op_.take_type();
    if (!type.is_float() && (has_a_level || op_.is({"tld4"}))) op_.lacking();
    out_.program().uses_read_only_cache = true;
    format_ = out_.load(object_, offsetof(TextureDescriptor, format));
    const bool is_linear = axes_ == 1 && !type.is_float() && !is_layered_;
    const uint32_t suits = branch_on(is_linear    ? kIsLinear
                                     : is_a_cube_ ? kIsACube
                                     : axes_ == 3 ? kIsAVolume
                                                  : kIsFlat,
                                     true);
    out_.emit({.op = Op::kTrap, .reason = TrapReason::kOtherResource});
    out_.land(suits);
    read_coordinates(type);
    for (size_t channel = 0; channel < 4; ++channel) targets_[channel] = out_.target(op_[0].items[channel]);
    if (op_.is({"tld4"})) {
      gather();
    } else if (has_a_level) {
      filter(planes_at_level(out_.read(op_[3], kF32)));
    } else if (type.is_float()) {
      const uint32_t filters = out_.branch(format_, true);
      fetch_one(Sampling::kNearest);
      exits_.push_back(out_.branch());
      out_.land(filters);
      filter(planes_of(object_, out_.constant(kWholeShare)));
    } else {
      fetch_one(Sampling::kIndexed);
    }
    for (const uint32_t exit : exits_) out_.land(exit);
  }

 private:
  static constexpr Word kWholeShare = 256;

  /// These are the addresses of two rows of two texels, and their weights.
  struct Plane {
    std::array<Slot, 4> corners;
    Slot weights;
  };

  void read_coordinates(Type type) {
    for (size_t axis = 0; axis < axes_; ++axis) at_[axis] = coordinate(axis, type);
    if (is_layered_) layer_ = out_.read(list_[0]);
    if (!is_a_cube_) return;
    const auto [x, y, z] = at_;
    const Slot face = apply(Sampling::kFace, x, y, z);
    layer_ = apply(Sampling::kLayerOfFace, layer_, face, axis_of(object_, 2));
    at_ = {apply(Sampling::kAcrossFace, x, y, z), apply(Sampling::kDownFace, x, y, z)};
    axes_ = 2;
  }

  Slot start_of_layer(Slot descriptor) {
    const Slot texels = texels_of(descriptor);
    return is_layered_ || is_a_cube_ ? apply(Sampling::kLayer, texels, layer_, axis_of(descriptor, 2))
                                     : texels;
  }

  uint32_t branch_on(FormatBit bit, bool when) {
    return out_.branch(out_.compute("shr", kU64, format_, out_.constant(bit)), when);
  }

  /// Calls `emit` with each type that a channel may have, under a branch for it.
  template <class Emit>
  void for_each_size(const Emit& emit) {
    for (const uint8_t bytes : {4, 2, 1}) {
      const uint32_t other = bytes > 1 ? branch_on(bytes == 4 ? kIsNarrow : kIsOfBytes, true) : 0;
      emit(Type{Type::Kind::kUnsigned, bytes});
      if (bytes == 1) return;
      exits_.push_back(out_.branch());
      out_.land(other);
    }
  }

  /// Sets each result to what `value_of` gives for its channel, or to 0 if the texture has no such channel.
  template <class Value>
  void fill_channels(const Value& value_of) {
    for (size_t channel = 1; channel < 4; ++channel) out_.assign(targets_[channel], kZeroSlot);
    for_each_size([&](Type type) {
      for (size_t channel = 0; channel < 4; ++channel) {
        if (channel == 1 || channel == 2) leave_without(channel);
        out_.assign(targets_[channel], value_of(type, channel));
      }
    });
  }

  void leave_without(size_t channel) {
    exits_.push_back(branch_on(channel == 1 ? kHasTwoChannels : kHasFourChannels, false));
  }

  Slot read_channel(Slot texel, Type type, size_t channel) {
    const Slot bits = out_.load(texel, channel * type.bytes, type);
    out_.program().code.back().is_read_only = true;
    out_.program().code.back().is_a_fetch = true;
    return bits;
  }

  Slot converted_channel(Slot texel, Type type, size_t channel) {
    const Slot bits = read_channel(texel, type, channel);
    return type.bytes == 4 ? bits : apply(Sampling::kConvert, bits, format_);
  }

  void fetch_one(Sampling step) {
    Slot texel = start_of_layer(object_);
    for (size_t axis = 0; axis < axes_; ++axis) texel = apply(step, texel, at_[axis], axis_of(object_, axis));
    texel = apply(Sampling::kOrBorder, texel, object_);
    fill_channels([&](Type type, size_t channel) { return converted_channel(texel, type, channel); });
  }

  /// A volume has two planes, and anything else has one. A row is a plane of one row, read at y = 0.
  std::vector<Plane> planes_of(Slot descriptor, Slot share) {
    const bool gathers = op_.is({"tld4"});
    std::array<Slot, 3> axes{}, positions{};
    std::vector<Slot> corners{start_of_layer(descriptor)};
    for (size_t axis = std::max<size_t>(axes_, 2); axis-- > 0;) {
      axes[axis] = axis_of(descriptor, axis);
      positions[axis] = apply(Sampling::kPosition, at_[axis], axes[axis], out_.constant(gathers ? 1 : 0));
      for (const Slot start : std::exchange(corners, {})) {
        for (const Sampling side : {Sampling::kBelow, gathers ? Sampling::kNext : Sampling::kAbove})
          corners.push_back(apply(side, start, positions[axis], axes[axis]));
      }
    }
    const std::array<Slot, 2> shares = axes_ == 3 ? split(share, positions[2]) : std::array{share, kZeroSlot};
    std::vector<Plane> planes(corners.size() / 4);
    for (size_t corner = 0; corner < corners.size(); ++corner)
      planes[corner / 4].corners[corner % 4] = apply(Sampling::kOrBorder, corners[corner], descriptor);
    for (size_t plane = 0; plane < planes.size(); ++plane) {
      const Slot weights = apply(Sampling::kWeights, positions[0], positions[1], shares[plane]);
      planes[plane].weights = out_.compute("or", kU64, weights, format_);
    }
    return planes;
  }

  /// Divides a share between the two sides of a position.
  std::array<Slot, 2> split(Slot share, Slot position) {
    const Slot fraction = out_.compute("extend", kU8, position);
    const Slot product = out_.compute("mad.lo", kU32, share, fraction, out_.constant(kWholeShare / 2));
    const Slot second = out_.compute("shr", kU32, product, out_.constant(8));
    return {out_.compute("sub", kU32, share, second), second};
  }

  std::vector<Plane> planes_at_level(Slot detail) {
    const Slot level =
        apply(Sampling::kLevel, detail, out_.load(object_, offsetof(TextureDescriptor, levels)));
    const std::array<Slot, 2> shares = split(out_.constant(kWholeShare), level);
    std::vector<Plane> planes;
    for (size_t side = 0; side < 2; ++side) {
      const Slot rounded = out_.compute("add", kU32, level, out_.constant(side * (kWholeShare - 1)));
      const Slot index = out_.compute("shr", kU32, rounded, out_.constant(8));
      const Slot descriptor =
          out_.compute("mad.lo", kU64, index, out_.constant(sizeof(TextureDescriptor)), object_);
      std::ranges::copy(planes_of(descriptor, shares[side]), std::back_inserter(planes));
    }
    return planes;
  }

  void filter(const std::vector<Plane>& planes) {
    fill_channels([&](Type type, size_t channel) {
      std::optional<Slot> sum;
      for (const Plane& plane : planes) {
        std::array<Slot, 2> rows{};
        for (size_t row = 0; row < 2; ++row) {
          const Slot left = read_channel(plane.corners[2 * row], type, channel);
          rows[row] =
              out_.compute("join", kU64, left, read_channel(plane.corners[2 * row + 1], type, channel));
        }
        const Slot part = apply(Sampling::kBlend, rows[0], rows[1], plane.weights);
        sum = sum ? out_.compute("add", kF64, *sum, part) : part;
      }
      return apply(Sampling::kRound, sum.value(), format_);
    });
  }

  void gather() {
    constexpr std::array<size_t, 4> kCorners{2, 3, 1, 0};
    const size_t channel = std::string_view("rgba").find(op_.take({"r", "g", "b", "a"}));
    const Plane plane = planes_of(object_, kZeroSlot).at(0);
    for (const Slot target : targets_) out_.assign(target, kZeroSlot);
    if (channel > 0) leave_without(channel);
    for_each_size([&](Type type) {
      for (size_t result = 0; result < 4; ++result)
        out_.assign(targets_[result], converted_channel(plane.corners[kCorners[result]], type, channel));
    });
  }

  std::array<Slot, 4> targets_{};
  std::array<Slot, 3> at_{kZeroSlot, kZeroSlot, kZeroSlot};
  Slot format_ = kZeroSlot, layer_ = kZeroSlot;
  /// These branches go to the end of the fetch.
  std::vector<uint32_t> exits_;
};

class SurfaceAccess : ImageInstruction {
 public:
  SurfaceAccess(Emitter& out, Opcode& op) : ImageInstruction(out, op, op.is({"suld"}) ? 1 : 0) {}

  void lower() {
    const bool loads = op_.is({"suld"});
    const std::string_view boundary = op_.take({"trap", "clamp", "zero"});
    const Operand& data = op_[loads ? 0 : 2];
    const std::span values = data.items.empty() ? std::span(&data, 1) : std::span(data.items);
    const Type type = op_.take_type();
    op_.take({"v2", "v4"});
    op_.take({"ca", "cg", "cs", "cv", "wb", "wt"});
    if (!op_.take("b") || boundary.empty() || is_a_cube_ || !std::has_single_bit(values.size()) ||
        values.size() > 4)
      op_.lacking();
    const auto bytes = static_cast<uint8_t>(values.size() * type.bytes);
    const auto [address, fits] = locate(bytes, boundary == "clamp");
    const uint32_t inside = out_.branch(fits, true);
    if (boundary == "trap") {
      const Slot place =
          out_.compute("join", kU64, coordinate(0, kS32), axes_ > 1 ? coordinate(1, kS32) : kZeroSlot);
      out_.emit({.op = Op::kTrap, .reason = TrapReason::kOutsideASurface, .a = place});
    }
    for (size_t i = 0; loads && boundary == "zero" && i < values.size(); ++i)
      out_.assign(values[i], kZeroSlot);
    const std::optional<uint32_t> outside = boundary == "zero" ? std::optional(out_.branch()) : std::nullopt;
    out_.land(inside);
    for (size_t i = 0; i < values.size(); ++i) {
      const Slot value = loads ? out_.target(values[i]) : out_.read(values[i], type);
      out_.emit({.op = loads ? Op::kLoad : Op::kStore,
                 .type = type,
                 .alignment = i == 0 ? bytes : type.bytes,
                 .continues = i > 0,
                 .d = loads ? value : kZeroSlot,
                 .a = address,
                 .b = loads ? kZeroSlot : value,
                 .offset = i * type.bytes});
    }
    if (outside) out_.land(*outside);
  }

 private:
  /// Gives the address, and whether the access lies within the surface.
  std::pair<Slot, Slot> locate(size_t bytes, bool clamps) {
    Slot address = texels_of(object_), fits = out_.constant(1);
    const auto advance = [&](size_t index, Slot at) {
      const Slot axis = axis_of(object_, index), steps = out_.constant(index == 0 ? bytes : 1);
      if (clamps) {
        at = apply(Sampling::kClamped, at, axis, steps);
      } else {
        fits = out_.compute("and", kPredicate, fits, apply(Sampling::kFits, at, axis, steps));
      }
      address = apply(Sampling::kAdvance, address, at, axis);
    };
    for (size_t axis = 0; axis < axes_; ++axis) advance(axis, coordinate(axis, kS32));
    if (is_layered_) advance(2, out_.read(list_[0]));
    return {address, fits};
  }
};

}  // namespace

bool lower_textures(Emitter& out, Opcode& op) {
  if (op.is({"tex", "tld4"})) {
    TextureFetch(out, op).lower();
  } else if (op.is({"suld", "sust"})) {
    SurfaceAccess(out, op).lower();
  } else {
    return false;
  }
  return true;
}

}  // namespace pixelrace::emu
