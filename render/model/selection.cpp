#include "render/model/selection.hpp"

#include <bit>

#include "cuda/base/parallel.hpp"
#include "cuda/base/random.hpp"
#include "cuda/base/vector_dispatch.hpp"

namespace pixelrace {
namespace {

/// A byte for each point of a leaf, 0 or 1. Loops over these go in vectors, which loops over bits do not.
using LeafFlags = std::array<uint8_t, kLeafPoints>;

LeafMask mask_of(const LeafFlags& flags) {
  LeafMask mask = 0;
  // The product gathers the low bit of each byte in the top byte.
  for (size_t i = 0; i < 8; ++i)
    mask |= element<uint64_t>(flags.data(), i) * 0x0102040810204080 >> 56 << 8 * i;
  return mask;
}

template <class T, class ValueAt>
LeafMask mask_in(const std::vector<std::pair<T, T>>& spans, const ValueAt& value_at) {
  LeafFlags flags{};
  for (const std::pair<T, T>& span : spans) {
    const T low = span.first, high = span.second;
    for (size_t i = 0; i < kLeafPoints; ++i) {
      const T value = value_at(i);
      flags[i] |= static_cast<int>(value >= low) & static_cast<int>(value <= high);
    }
  }
  return mask_of(flags);
}

template <class T>
std::vector<std::pair<T, T>> spans_as(const std::vector<Range>& spans) {
  std::vector<std::pair<T, T>> own(spans.size());
  std::ranges::transform(spans, own.begin(), span_as<T>);
  return own;
}

/// Nothing if values from `low` to `high` may lie both in the spans and outside them, or are NaN.
std::optional<bool> lies_within(const std::vector<Range>& spans, double low, double high) {
  bool is_apart = true;
  for (const Range& span : spans) {
    if (low >= span.min && high <= span.max) return true;
    is_apart = is_apart && (high < span.min || low > span.max);
  }
  return is_apart ? std::optional(false) : std::nullopt;
}

/// The masks of all of a cloud's tiles. One array gets huge pages, and its untouched parts take no memory.
using MaskStorage = std::shared_ptr<BigArray<LeafMask>>;

/// Narrows the masks of one tile. It makes them only once a test parts the tile's points.
class TileFilter {
 public:
  TileFilter(const Tile& tile, Selection::OfTile from, const MaskStorage& storage, size_t first_leaf)
      : tile_(tile),
        packed_(tile.unpainted().clusters),
        result_(std::move(from)),
        storage_(storage),
        masks_(std::span(*storage).subspan(first_leaf, size_t{packed_.group_count} * kGroupLeaves)) {}

  bool is_empty() const { return result_.count == 0; }

  void keep(const PlaceTest& general) {
    const PlaceTest test = general.about(tile_.site.origin, tile_.site.scale, true);
    const glm::dvec3 low = widened(tile_.site.low), high = widened(tile_.site.high);
    if (const std::optional<bool> passes = box_passes(test, (low + high) / 2.0, (high - low) / 2.0))
      return keep_all_or_none(*passes);
    const auto spans = spans_as<double>(test.spans);
    const auto cluster_passes = [&](const Box& box) {
      return box_passes(test, widened(box.centre), widened(box.half));
    };
    for_each_group([&](size_t group, std::span<LeafMask> masks) {
      const std::optional<bool> of_group = cluster_passes(packed_.groups[group].box);
      if (of_group == false) std::ranges::fill(masks, 0);
      for (size_t i = 0; !of_group && i < kGroupLeaves; ++i) {
        const size_t leaf = group * kGroupLeaves + i;
        if (masks[i] == 0) continue;
        if (const std::optional<bool> passes =
                cluster_passes(packed_.leaves[leaf].box(packed_.groups[group].step))) {
          masks[i] = *passes ? masks[i] : 0;
          continue;
        }
        std::array<Float3, kLeafPoints> places;
        packed_.read_positions(leaf * kLeafPoints, kLeafPoints, places.data());
        const LeafMask inside =
            mask_in(spans, [&](size_t point) { return glm::dot(test.direction, widened(places[point])); });
        masks[i] &= test.hides ? ~inside : inside;
      }
    });
  }

  /// A column with no values is all zero, as is a field that the tile's file lacks.
  void keep(const ValueTest& test, const Column& column, const Column& returns) {
    const Filter& filter = test.filter;
    std::vector<Range> spans = filter.spans;
    if (filter.first) spans.push_back({-HUGE_VAL, 1});
    if (test.channel >= 0) {
      const PaintedTile own = tile_.unpainted();
      return keep_leaves(
          filter.hides, [](size_t) { return std::optional<bool>(); },
          [&, bytes = spans_as<uint32_t>(spans)](size_t first) {
            return mask_in(
                bytes, [&](size_t i) { return own.colour(first + i, {}) >> (16 - 8 * test.channel) & 255; });
          });
    }
    if (column.values.empty()) return keep_all_or_none((lies_in(spans, 0) || filter.last) != filter.hides);
    with_value_type(column.type, [&]<class T>(T) {
      const auto own = spans_as<T>(spans);
      for (size_t i = 0; i < own.size(); ++i) spans[i] = {1.0 * own[i].first, 1.0 * own[i].second};
      const auto all_inside = [&](size_t group) {
        const Range& range = column.group_ranges.as<Range>()[group];
        return filter.last ? std::nullopt : lies_within(spans, range.min, range.max);
      };
      keep_leaves(filter.hides, all_inside, [&, values = column.values.as<T>()](size_t first) {
        return mask_in(own, [&](size_t i) { return values[first + i]; }) |
               (filter.last ? last_returns(values + first, returns, first) : 0);
      });
    });
  }

  void keep_all_or_none(bool passes) {
    if (!passes) {
      result_ = {};
      has_masks_ = false;
    }
  }

  Selection::OfTile finish() const {
    if (!has_masks_) return result_;
    uint32_t count = 0;
    vectorised([&] {
      for (const LeafMask mask : masks_) count += std::popcount(mask);
    });
    if (count == 0 || count == tile_.size()) return {count};
    return {count, {{storage_, bytes_in(masks_).data()}, masks_.size_bytes()}};
  }

 private:
  /// Nothing if some of the box's points may pass and some fail.
  static std::optional<bool> box_passes(const PlaceTest& test, const glm::dvec3& centre,
                                        const glm::dvec3& half) {
    const glm::dvec3 rounding = 0x1p-21 * (glm::abs(centre) + half);
    const double middle = glm::dot(test.direction, centre),
                 radius = glm::dot(glm::abs(test.direction), half + rounding);
    const std::optional<bool> is_within = lies_within(test.spans, middle - radius, middle + radius);
    return is_within ? std::optional(*is_within != test.hides) : std::nullopt;
  }

  template <class T>
  static LeafMask last_returns(const T* numbers, const Column& returns, size_t first) {
    if (returns.values.empty()) return kWholeLeaf;
    LeafFlags flags;
    if (returns.type == ValueType::kU8) {
      const uint8_t* counts = returns.values.data() + first;
      for (size_t i = 0; i < kLeafPoints; ++i) flags[i] = numbers[i] >= counts[i] ? 1 : 0;
    } else {
      for (size_t i = 0; i < kLeafPoints; ++i) flags[i] = numbers[i] >= returns[first + i] ? 1 : 0;
    }
    return mask_of(flags);
  }

  void make_masks() {
    if (!result_.masks.empty()) {
      std::copy_n(result_.masks.as<LeafMask>(), masks_.size(), masks_.begin());
      return;
    }
    // The copies that fill up the last group are no points.
    const size_t whole = tile_.size() / kLeafPoints;
    std::fill(std::fill_n(masks_.begin(), whole, kWholeLeaf), masks_.end(), 0);
    if (whole < masks_.size()) masks_[whole] = (LeafMask{1} << tile_.size() % kLeafPoints) - 1;
  }

  template <class Visit>
  void for_each_group(const Visit& visit) {
    if (!std::exchange(has_masks_, true)) make_masks();
    parallel_ranges(packed_.group_count, 64, [&](size_t begin, size_t end) {
      vectorised([&] {
        for (size_t group = begin; group < end; ++group)
          visit(group, masks_.subspan(group * kGroupLeaves, kGroupLeaves));
      });
    });
  }

  /// `inside` gives the mask of the leaf that begins with a point, and `all_inside` may settle a whole group.
  template <class AllInside, class Inside>
  void keep_leaves(bool hides, const AllInside& all_inside, const Inside& inside) {
    for_each_group([&](size_t group, std::span<LeafMask> masks) {
      const std::optional<bool> of_group = all_inside(group);
      if (of_group == hides) std::ranges::fill(masks, 0);
      for (size_t i = 0; !of_group && i < kGroupLeaves; ++i) {
        if (masks[i] != 0)
          masks[i] &= inside(group * kGroupPoints + i * kLeafPoints) ^ (hides ? kWholeLeaf : 0);
      }
    });
  }

  const Tile& tile_;
  ClusterArrays packed_;
  Selection::OfTile result_;
  MaskStorage storage_;
  std::span<LeafMask> masks_;
  bool has_masks_ = false;
};

template <class Visit>
void for_each_shown(const Selection::OfTile& tile, const Visit& visit) {
  for (uint32_t index = 0; tile.masks.empty() && index < tile.count; ++index) visit(index);
  for (uint32_t leaf = 0; leaf < tile.masks.size / sizeof(LeafMask); ++leaf) {
    for (LeafMask left = tile.masks.as<LeafMask>()[leaf]; left != 0; left &= left - 1)
      visit(leaf * kLeafPoints + std::countr_zero(left));
  }
}

}  // namespace

Selection::Selection(const Cloud& cloud) : count(cloud.size()) {
  for (const Cloud::Member& member : cloud.tiles) tiles.push_back({member.tile->layout.points});
}

Selection narrowed(const Selection& from, const Rules& rules, const Cloud& cloud, ColumnCache& columns,
                   Progress& progress) {
  const auto read = [&](const std::string& field) {
    return cloud.has_field(field) ? columns.of(cloud, field, progress)
                                  : std::vector<Column>(cloud.tiles.size());
  };
  std::vector<std::array<std::vector<Column>, 2>> tested;
  tested.reserve(rules.values.size());
  for (const ValueTest& test : rules.values)
    tested.push_back({read(test.filter.field), read(test.returns_field)});

  std::vector<size_t> first_leaves{0};
  for (const Cloud::Member& member : cloud.tiles)
    first_leaves.push_back(first_leaves.back() + member.tile->layout.padded_points() / kLeafPoints);
  const auto storage = std::make_shared<BigArray<LeafMask>>(first_leaves.back());
  Selection result = from;
  parallel_each(cloud.tiles.size(), 1, [&](size_t tile) {
    progress.check();
    TileFilter filter(cloud.tile(tile), from.tiles[tile], storage, first_leaves[tile]);
    filter.keep_all_or_none(!rules.hides_layer(cloud.tiles[tile].layer));
    for (size_t i = 0; i < rules.places.size() && !filter.is_empty(); ++i) filter.keep(rules.places[i]);
    for (size_t i = 0; i < rules.values.size() && !filter.is_empty(); ++i)
      filter.keep(rules.values[i], tested[i][0][tile], tested[i][1][tile]);
    result.tiles[tile] = filter.finish();
  });
  result.count = 0;
  for (const Selection::OfTile& tile : result.tiles) result.count += tile.count;
  return result;
}

std::vector<PointId> sample_of(const Selection& selection, const Cloud& cloud, std::vector<PointId> sample) {
  constexpr size_t kEnough = 1024, kWanted = 4096;
  if (selection.count == cloud.size()) return sample;
  std::erase_if(sample, [&](PointId point) { return !selection.shows(point); });
  if (sample.size() >= std::min<uint64_t>(kEnough, selection.count)) return sample;

  const uint64_t chance = (uint64_t{kWanted} << 32) / selection.count;
  using RandomKey = std::pair<uint64_t, PointId>;
  std::vector<std::vector<RandomKey>> chosen(cloud.tiles.size());
  parallel_each(cloud.tiles.size(), 1, [&](size_t number) {
    const Tile& tile = cloud.tile(number);
    const uint64_t of_layer = cloud.layer_of(number).summary.points << 32;
    for_each_shown(selection.tiles[number], [&](uint32_t index) {
      const uint64_t key = Random(of_layer | tile.row(index)).bits();
      if (key >> 32 < chance) chosen[number].push_back({key, {static_cast<uint32_t>(number), index}});
    });
  });
  std::vector<RandomKey> keys;
  for (const std::vector<RandomKey>& of_tile : chosen)
    keys.insert(keys.end(), of_tile.begin(), of_tile.end());
  std::ranges::stable_sort(keys, {}, &RandomKey::first);
  sample.resize(keys.size());
  std::ranges::transform(keys, sample.begin(), &RandomKey::second);
  return sample;
}

}  // namespace pixelrace
