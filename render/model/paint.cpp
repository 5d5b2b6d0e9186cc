#include "render/model/paint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "cuda/base/error.hpp"
#include "cuda/base/parallel.hpp"
#include "render/model/fields.hpp"

namespace pixelrace {
namespace {

bool is_automatic(const std::string& by) { return by == "auto" || by == "depth"; }

class PaintChooser {
 public:
  PaintChooser(const Cloud& cloud, const std::vector<PointId>& sample, EarlierPaint earlier,
               Progress& progress)
      : cloud_(cloud), sample_(sample), earlier_(earlier), progress_(progress) {}

  void choose_automatically(Paint& paint) const {
    if (cloud_.size() == 0 || (cloud_.has_colour && cloud_.is_lit)) return;
    paint.field = "height";
    if (cloud_.has_field("intensity")) {
      std::vector<double> values = read_field("intensity", paint);
      if (const Range range = robust_range(values); range.min < range.max) paint.field = "intensity";
    }
    paint.note = fmt::format(
        "{}, so it is coloured by {}.",
        cloud_.has_colour ? "Every colour in the cloud is zero" : "The cloud has no colour", paint.field);
  }

  /// Leaves the columns in `paint`, and returns the sample's values.
  std::vector<double> read_field(const std::string& field, Paint& paint) const {
    if (paint.columns_of != field) load(field, paint);
    std::vector<double> values;
    values.reserve(sample_.size());
    for (const PointId point : sample_)
      values.push_back(cloud_.layer_of(point.tile).summary.has_field(field)
                           ? paint.columns[point.tile][point.index]
                           : NAN);
    return values;
  }

  std::vector<double> heights(const glm::dvec3& up) const {
    std::vector<double> values(sample_.size());
    parallel_each(values.size(), 1024,
                  [&](size_t i) { values[i] = glm::dot(up, cloud_.position(sample_[i])); });
    return values;
  }

 private:
  void load(const std::string& field, Paint& paint) const {
    std::map<const Tile*, Column> known;
    if (earlier_.paint != nullptr && earlier_.paint->columns_of == field) {
      for (size_t tile = 0; tile < earlier_.paint->columns.size(); ++tile)
        known[&earlier_.cloud->tile(tile)] = earlier_.paint->columns[tile];
    }
    std::vector<std::optional<Column>> columns(cloud_.tiles.size());
    for (size_t tile = 0; tile < columns.size(); ++tile) {
      if (const auto found = known.find(&cloud_.tile(tile)); found != known.end())
        columns[tile] = found->second;
    }
    load_columns(cloud_, field, columns, progress_);
    paint.columns_of = field;
    paint.columns.clear();
    for (const std::optional<Column>& column : columns) paint.columns.push_back(column.value_or(Column()));
  }

  const Cloud& cloud_;
  const std::vector<PointId>& sample_;
  EarlierPaint earlier_;
  Progress& progress_;
};

}  // namespace

Range robust_range(std::span<double> values) {
  const auto end =
      std::partition(values.begin(), values.end(), [](double value) { return std::isfinite(value); });
  const size_t count = end - values.begin();
  if (count == 0) return {0, 0};
  const auto ranked = [&](size_t rank) {
    std::nth_element(values.begin(), values.begin() + rank, end);
    return values[rank];
  };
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
  if (kind == Kind::kRgb) return painted;
  Painter& painter = painted.painter = {.table = map, .low = low, .high = high};
  if (kind == Kind::kHeight) {
    const Site& site = cloud.tile(tile).site;
    painter.kind = Painter::Kind::kHeight;
    painter.axis = up.x != 0 ? 0 : up.y != 0 ? 1 : 2;
    painter.base = glm::dot(up, site.origin), painter.rise = glm::dot(up, site.scale);
    return painted;
  }
  if (kind == Kind::kClasses) painter.table = class_table().data();
  painter.kind = kind == Kind::kClasses ? Painter::Kind::kClasses : Painter::Kind::kField;
  painter.values = columns[tile].values.data(), painter.type = columns[tile].type;
  if (painter.values != nullptr) return painted;
  const double value = cloud.layer_of(tile).summary.has_field(field) ? 0 : NAN;
  painter = {Painter::Kind::kFlat, kind == Kind::kClasses ? painter.of_class(value) : painter.on_map(value)};
  return painted;
}

Paint choose_paint(const Cloud& cloud, const std::vector<PointId>& sample, const Colouring& colouring,
                   const glm::dvec3& up, EarlierPaint earlier, Progress& progress) {
  const PaintChooser chooser(cloud, sample, earlier, progress);
  Paint paint{.up = up, .map = colour_map(colouring.map)};
  if (is_automatic(colouring.by)) {
    chooser.choose_automatically(paint);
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

  paint.kind = paint.field == "height"           ? Paint::Kind::kHeight
               : paint.field == "classification" ? Paint::Kind::kClasses
                                                 : Paint::Kind::kField;
  std::vector<double> values =
      paint.kind == Paint::Kind::kHeight ? chooser.heights(up) : chooser.read_field(paint.field, paint);
  if (paint.kind == Paint::Kind::kClasses) {
    std::set<int> codes;
    for (const double value : values) {
      if (std::fabs(value) < 1e9) codes.insert(static_cast<int>(value));
    }
    paint.classes.assign(codes.begin(), codes.end());
  }
  paint.usual = robust_range(values);
  paint.low = colouring.range.value_or(0, paint.usual.min);
  paint.high = colouring.range.value_or(1, paint.usual.max);
  return paint;
}

}  // namespace pixelrace
