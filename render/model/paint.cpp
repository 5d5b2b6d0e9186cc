#include "render/model/paint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cuda/base/error.hpp"
#include "render/core/statistics.hpp"
#include "render/model/extent.hpp"

namespace pixelrace {
namespace {

bool is_automatic(const std::string& by) { return by == "auto" || by == "depth"; }

/// Leaves the field's columns in `paint`, and returns the sample's values.
std::vector<double> read_values(const PaintSource& source, Paint& paint, Progress& progress) {
  if (paint.kind != Paint::Kind::kHeight) {
    paint.columns = source.columns.of(source.cloud, paint.field, progress);
    return values_in(source.cloud, paint.field, paint.columns, source.sample);
  }
  std::vector<double> values;
  for (const glm::dvec3& place : positions_of(source.cloud, source.sample))
    values.push_back(glm::dot(paint.up, place));
  return values;
}

void choose_automatically(const PaintSource& source, Paint& paint, Progress& progress) {
  const Cloud& cloud = source.cloud;
  if (cloud.size() == 0 || (cloud.has_colour && cloud.is_lit)) return;
  paint.field = "height";
  if (cloud.has_field("intensity")) {
    Paint trial{Paint::Kind::kField, "intensity"};
    std::vector<double> values = read_values(source, trial, progress);
    if (const Range range = robust_range(values); range.min < range.max) paint.field = "intensity";
  }
  paint.note = fmt::format("{}, so it is coloured by {}.",
                           cloud.has_colour ? "Every colour in the cloud is zero" : "The cloud has no colour",
                           paint.field);
}

/// Each of a few small whole numbers matters, however rare it is.
Range usual_range(std::vector<double>& values) {
  constexpr size_t kFew = 16, kWidest = 32;
  std::set<double> seen;
  for (size_t i = 0; i < values.size() && seen.size() <= kFew; ++i) {
    if (std::isfinite(values[i])) seen.insert(values[i]);
  }
  const bool are_whole = std::ranges::all_of(seen, [](double value) { return value == std::floor(value); });
  const bool are_few = !seen.empty() && seen.size() <= kFew && *seen.rbegin() - *seen.begin() < kWidest;
  return are_few && are_whole ? Range{*seen.begin(), *seen.rbegin()} : robust_range(values);
}

}  // namespace

std::vector<Rgb> tints_of(const Cloud& cloud, const std::vector<Tint>& tints) {
  std::vector<Rgb> of_layers(cloud.names.size(), kNoTint);
  std::vector<std::string_view> names(tints.size());
  std::ranges::transform(tints, names.begin(), &Tint::layer);
  const std::vector<std::vector<size_t>> named = layers_named(cloud, names);
  for (size_t tint = 0; tint < tints.size(); ++tint) {
    for (const size_t layer : named[tint]) of_layers[layer] = tints[tint].colour;
  }
  return of_layers;
}

Range robust_range(std::span<double> values) {
  const auto end =
      std::partition(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
  const size_t count = end - values.begin();
  if (count == 0) return {0, 0};
  const auto ranked = [&](size_t rank) { return nth_smallest(values.first(count), rank); };
  const Range trimmed{ranked(count / 50), ranked(count - 1 - count / 50)};
  return trimmed.min < trimmed.max ? trimmed : Range{ranked(0), ranked(count - 1)};
}

std::vector<std::string> colour_fields(const Summary& cloud) {
  std::vector<std::string> fields{"auto"};
  if (cloud.has_colour) fields.emplace_back("rgb");
  fields.insert(fields.end(), {"height", "depth"});
  fields.insert(fields.end(), cloud.fields.begin(), cloud.fields.end());
  return fields;
}

std::vector<std::string> fields_to_colour_by(const std::string& by, bool has_colour) {
  if (is_automatic(by))
    return has_colour ? std::vector<std::string>() : std::vector<std::string>{"intensity"};
  return {by, by == "class" ? "classification" : by};
}

PaintedTile Paint::apply(const Cloud& cloud, size_t tile) const {
  PaintedTile painted = cloud.tile(tile).unpainted();
  painted.clusters.site = cloud.tiles[tile].site;
  const Rgb tint = tints[cloud.tiles[tile].layer];
  if (kind == Kind::kRgb) {
    const bool has_own = painted.painter.kind == Painter::Kind::kOwn;
    if (!has_own) painted.painter.flat = no_colour;
    if (tint == kNoTint) return painted;
    painted.painter = {
        .kind = has_own ? Painter::Kind::kOwnTinted : Painter::Kind::kFlat, .flat = tint, .tint = tint};
    return painted;
  }

  Painter& painter = painted.painter = {.table = map, .low = low, .high = high, .tint = tint};
  if (kind == Kind::kHeight) {
    const Site& site = cloud.tile(tile).site;
    painter.kind = Painter::Kind::kHeight;
    painter.axis = up.x != 0 ? 0 : up.y != 0 ? 1 : 2;
    painter.base = glm::dot(up, site.origin);
    painter.rise = glm::dot(up, site.scale);
    return painted;
  }
  painter.kind = kind == Kind::kClasses ? Painter::Kind::kClasses : Painter::Kind::kField;
  painter.values = columns[tile].values.data();
  painter.type = columns[tile].type;
  if (painter.values != nullptr) return painted;
  const double value =
      cloud.layer_of(tile).summary.has_field(field) || map == category_table().data() ? 0 : NAN;
  painter = {Painter::Kind::kFlat, kind == Kind::kClasses ? painter.of_class(value) : painter.on_map(value)};
  return painted;
}

Paint choose_paint(const PaintSource& source, const Colouring& colouring, const glm::dvec3& up,
                   Progress& progress) {
  const Cloud& cloud = source.cloud;
  Paint paint{.up = up, .map = colour_map(colouring.map), .tints = tints_of(cloud, colouring.tints)};
  if (is_automatic(colouring.by)) {
    choose_automatically(source, paint, progress);
  } else {
    const bool means_classes = colouring.by == "class" && !cloud.has_field("class");
    paint.field = means_classes ? "classification" : colouring.by;
    const std::vector<std::string> fields = colour_fields(cloud);
    // A file that is still to come may have it.
    if (cloud.is_complete && std::ranges::count(fields, paint.field) == 0) {
      throw UsageError(fmt::format("colour-by: the cloud has no \"{}\"; choose from {}", colouring.by,
                                   fmt::join(fields, ", ")));
    }
  }
  if (paint.field == "rgb") return paint;

  // A range asks for a ramp, whatever the field.
  const bool are_classes = paint.field == "classification";
  if (are_classes || (is_categorical(paint.field) && !colouring.range.given)) {
    paint.kind = Paint::Kind::kClasses;
    paint.map = (are_classes ? class_table() : category_table()).data();
    paint.columns = source.columns.of(cloud, paint.field, progress);
    const Paint* earlier = source.earlier;
    const bool is_counted =
        earlier != nullptr && earlier->kind == paint.kind && earlier->field == paint.field;
    paint.categories =
        is_counted ? earlier->categories : count_categories(cloud, paint.field, paint.columns, progress);
    return paint;
  }
  paint.kind = paint.field == "height" ? Paint::Kind::kHeight : Paint::Kind::kField;
  std::vector<double> values = read_values(source, paint, progress);
  paint.usual = usual_range(values);
  paint.low = colouring.range.value_or(0, paint.usual.min);
  paint.high = colouring.range.value_or(1, paint.usual.max);
  return paint;
}

}  // namespace pixelrace
