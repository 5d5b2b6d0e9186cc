#include "app/io/records/cloud_builder.hpp"

#include <algorithm>

#include "app/io/files/blocks.hpp"
#include "app/io/records/placement.hpp"

namespace pixelrace {

CloudBuilder::CloudBuilder(const RecordLayout& layout, uint64_t slots, Wanted wanted)
    : layout_(layout), wanted_(std::move(wanted)) {
  // Off a grid, only the positions tell which records are passed over.
  if (wanted_.points || !layout_.grid) cloud_.points.resize(slots);
  if (!layout_.grid && !has_float_positions(layout_)) cloud_.remainders.resize(slots);
  for (const Field& field : layout_.attributes) {
    const bool is_wanted = !wanted_.fields || std::ranges::count(*wanted_.fields, field.name) > 0;
    is_wanted_[cloud_.attributes.size()] = is_wanted;
    cloud_.attributes.push_back({field.name, make_values(field, is_wanted ? slots : 0)});
  }
  cloud_.has_colour = layout_.colour_coding != ColourCoding::kNone;
  cloud_.geographic = layout_.geographic;
}

void CloudBuilder::add(uint64_t first, char* bytes, size_t count) {
  if (count == 0) return;
  Records records{bytes, count, layout_.stride};
  Batch batch{.first = first};
  const Bounds bounds = cloud_.points.empty() ? Bounds() : add_positions(records, batch);
  batch.count = records.count;
  if (wanted_.points) batch.colour_range = decode_colours(layout_, records, &cloud_.points[first]);
  ZeroTest zeros(records);
  for (size_t i = 0; i < layout_.attributes.size(); ++i) {
    const Field& field = layout_.attributes[i];
    if ((!is_wanted_[i] && !wanted_.points) || (field.drop_if_all_zero && zeros.is_all_zero(field))) continue;
    if (is_wanted_[i]) decode_attribute(field, records, cloud_.attributes[i].values, first);
    batch.has_attribute.set(i);
  }
  const std::lock_guard lock(mutex_);
  cloud_.skipped += count - batch.count;
  bounds_.include(bounds);
  batches_.push_back(batch);
}

Bounds CloudBuilder::add_positions(Records& records, Batch& batch) {
  Point* points = &cloud_.points[batch.first];
  if (!layout_.grid) {
    batch.wrote_remainders = !cloud_.remainders.empty();
    return decode_positions(layout_, records, points,
                            batch.wrote_remainders ? &cloud_.remainders[batch.first] : nullptr);
  }
  const Grid& grid = *layout_.grid;
  const Bounds steps = decode_steps(layout_, grid, records, points);
  const glm::dvec3 reach = glm::max(steps.max - glm::dvec3(grid.centre), glm::dvec3(grid.centre) - steps.min);
  if (largest_of(reach) > kMaxExactSteps) {
    std::call_once(remainders_allocated_, [this] { cloud_.remainders.resize(cloud_.size()); });
    decode_step_remainders(layout_, grid, records, &cloud_.remainders[batch.first]);
    batch.wrote_remainders = true;
  }
  const glm::dvec3 one_end = steps.min * grid.scale + grid.offset;
  const glm::dvec3 other_end = steps.max * grid.scale + grid.offset;
  return {glm::min(one_end, other_end), glm::max(one_end, other_end)};
}

PointCloud CloudBuilder::finish(Progress& progress) {
  std::ranges::sort(batches_, {}, &Batch::first);
  make_batches_agree(progress);
  close_gaps(progress);
  if (wanted_.points && cloud_.size() > 0) place(progress);
  return std::move(cloud_);
}

void CloudBuilder::make_batches_agree(Progress& progress) {
  ColourRange& file_range = wanted_.colour_range;
  std::bitset<kMaxAttributes> written;
  for (const Batch& batch : batches_) {
    file_range = std::max(file_range, batch.colour_range);
    written |= batch.has_attribute;
  }
  for_each_block(batches_.size(), [&](size_t index, std::vector<char>&) {
    progress.advance(0);
    const Batch& batch = batches_[index];
    const auto zero = [&](auto& array) {
      std::memset(&array[batch.first], 0, batch.count * sizeof array[0]);
    };
    if (wanted_.points && batch.colour_range != file_range)
      widen_colours(&cloud_.points[batch.first], batch.count, file_range);
    if (!batch.wrote_remainders && !cloud_.remainders.empty()) zero(cloud_.remainders);
    for (size_t i = 0; i < cloud_.attributes.size(); ++i) {
      if (written[i] && is_wanted_[i] && !batch.has_attribute[i])
        std::visit(zero, cloud_.attributes[i].values);
    }
  });
  for (size_t i = cloud_.attributes.size(); i-- > 0;) {
    const bool exists = written[i] || !layout_.attributes[i].drop_if_all_zero;
    if (exists && !is_wanted_[i]) cloud_.unread_fields.push_back(layout_.attributes[i].name);
    if (!exists || !is_wanted_[i])
      cloud_.attributes.erase(cloud_.attributes.begin() + static_cast<std::ptrdiff_t>(i));
  }
}

void CloudBuilder::close_gaps(Progress& progress) {
  const auto close = [&](auto& array) {
    if (array.empty()) return;
    size_t size = 0;
    for (const Batch& batch : batches_) {
      if (batch.first != size) {
        progress.advance(0);
        std::memmove(&array[size], &array[batch.first], batch.count * sizeof array[0]);
      }
      size += batch.count;
    }
    array.resize(size);
  };
  for_each_block(cloud_.attributes.size() + 2, [&](size_t array, std::vector<char>&) {
    if (array == 0) return close(cloud_.points);
    if (array == 1) return close(cloud_.remainders);
    std::visit(close, cloud_.attributes[array - 2].values);
  });
}

void CloudBuilder::place(Progress& progress) {
  // Adding zero turns -0 into 0: which of the two the bounds hold depends on the order of the batches.
  cloud_.min = bounds_.min + 0.0;
  cloud_.max = bounds_.max + 0.0;
  if (layout_.grid) {
    cloud_.origin = glm::dvec3(layout_.grid->centre) * layout_.grid->scale + layout_.grid->offset;
    cloud_.scale = glm::abs(layout_.grid->scale);
  } else if (has_float_positions(layout_)) {
    if (!wanted_.has_siblings) place_floats(cloud_, progress);
  } else {
    place_doubles(cloud_, layout_.declared_float, wanted_.has_siblings, progress);
  }
}

}  // namespace pixelrace
