#include "render/model/fields.hpp"

#include "cuda/base/parallel.hpp"
#include "cuda/base/setting.hpp"
#include "cuda/base/vector_dispatch.hpp"
#include "render/core/thread_pool.hpp"

namespace pixelrace {
namespace {

constexpr size_t kBudget = 400 << 20;
/// Reading a field may decode the positions too, to know which records to pass over.
constexpr size_t kBytesARow = 20;

Column column_of(const Layer& layer, const Piece& piece, const std::string& field, Progress& progress) {
  if (const auto kept = piece.columns.find(field); kept != piece.columns.end()) return kept->second;
  if (!layer.read_fields) return {};
  std::vector<Attribute> read = layer.read_fields(piece.first_row, piece.end_row, {field}, progress);
  if (read.empty()) return {};
  const auto attribute = std::make_shared<Attribute>(std::move(read[0]));
  return {type_of(*attribute), {{attribute, bytes_of(*attribute).data()}, bytes_of(*attribute).size()}};
}

template <class T>
Bytes group_ranges_of(const BigArray<T>& values) {
  std::vector<Range> ranges(values.size() / kGroupPoints);
  parallel_each(ranges.size(), 64, [&](size_t group) {
    vectorised([&] {
      // Several of each, so that the loop goes in vectors.
      constexpr size_t kLanes = 32;
      std::array<T, kLanes> low, high, nan{};
      const T* own = values.data() + group * kGroupPoints;
      low.fill(own[0]);
      high.fill(own[0]);
      for (size_t first = 0; first < kGroupPoints; first += kLanes) {
        for (size_t i = 0; i < kLanes; ++i) {
          const T value = own[first + i];
          low[i] = lesser(value, low[i]);
          high[i] = greater(value, high[i]);
          nan[i] = std::isnan(value) ? 1 : nan[i];
        }
      }
      ranges[group] = std::ranges::max(nan) != 0
                          ? Range{NAN, NAN}
                          : Range{1.0 * std::ranges::min(low), 1.0 * std::ranges::max(high)};
    });
  });
  return Store().keep(bytes_in(ranges));
}

/// `by_piece` holds the columns of the tile's pieces, and may lack the others.
Column in_packed_order(const Tile& tile, const Layer& layer, const std::map<size_t, Column>& by_piece,
                       Store& store) {
  Column packed;
  std::vector<const uint8_t*> values(layer.pieces.size());
  for (const auto& [piece, column] : by_piece) {
    if (!column.values.empty()) {
      packed.type = column.type;
      values[piece] = column.values.data();
    }
  }
  if (std::ranges::count(values, nullptr) == std::ssize(values)) return packed;
  with_value_type(packed.type, [&]<class T>(T) {
    BigArray<T> gathered(tile.layout.padded_points());
    parallel_ranges(gathered.size(), 1 << 17, [&](size_t begin, size_t end) {
      uint32_t first_row = 0, rows = 0;
      const uint8_t* from = nullptr;
      for (size_t i = begin; i < end; ++i) {
        const uint32_t row = tile.row(i);
        if (row - first_row >= rows) {
          const size_t piece = layer.piece_of(row);
          first_row = layer.pieces[piece].first_row;
          rows = layer.pieces[piece].points;
          from = values[piece];
        }
        gathered[i] = from != nullptr ? element<T>(from, row - first_row) : T(0);
      }
    });
    packed.values = store.keep(bytes_in(gathered));
    packed.group_ranges = group_ranges_of(gathered);
  });
  return packed;
}

/// Fills the gaps in `columns`.
void load_columns(const Cloud& cloud, const std::string& field, std::vector<std::optional<Column>>& columns,
                  Progress& progress) {
  // The tiles that want each layer's piece, or all of its pieces.
  constexpr size_t kAllPieces = SIZE_MAX;
  std::map<std::pair<const Layer*, size_t>, std::vector<size_t>> wants;
  for (size_t tile = 0; tile < columns.size(); ++tile) {
    const Layer& layer = cloud.layer_of(tile);
    if (!layer.summary.has_field(field)) columns[tile].emplace();
    if (!columns[tile])
      wants[{&layer, layer.is_regrouped ? kAllPieces : layer.piece_of(cloud.tile(tile).row(0))}].push_back(
          tile);
  }
  if (wants.empty()) return;

  // While the cloud loads, the progress is that of its points.
  if (cloud.is_complete)
    progress.begin("Reading a field",
                   std::ranges::count(columns, false, [](const auto& column) { return column.has_value(); }));
  ThreadPool pool(kBudget);
  const auto pack = [&](size_t tile, const std::map<size_t, Column>& by_piece) {
    progress.advance(cloud.is_complete ? 1 : 0);
    columns[tile] = in_packed_order(cloud.tile(tile), cloud.layer_of(tile), by_piece, *cloud.scratch);
  };
  std::map<const Layer*, std::map<size_t, Column>> whole_columns;
  for (const auto& [source, tiles] : wants) {
    const Layer* layer = source.first;
    const bool wants_all = source.second == kAllPieces;
    for (size_t index = wants_all ? 0 : source.second;
         index < (wants_all ? layer->pieces.size() : source.second + 1); ++index) {
      Column* kept = wants_all ? &whole_columns[layer][index] : nullptr;
      const Piece* piece = &layer->pieces[index];
      pool.post({0, tiles[0], piece->points * kBytesARow, [&, layer, index, kept, piece, waiting = &tiles] {
                   const Column column = column_of(*layer, *piece, field, progress);
                   if (kept == nullptr) {
                     for (const size_t tile : *waiting) pack(tile, {{index, column}});
                   } else {
                     *kept = column;
                     if (!piece->columns.contains(field))
                       kept->values = cloud.scratch->keep({column.values.data(), column.values.size});
                   }
                 }});
    }
  }
  pool.finish();
  for (const auto& [layer, by_piece] : whole_columns) {
    for (const size_t tile : wants[{layer, kAllPieces}])
      pool.post({0, tile, cloud.tile(tile).size() * sizeof(double),
                 [&, tile, all = &by_piece] { pack(tile, *all); }});
  }
  pool.finish();
}

struct PieceRows {
  const Piece* piece = nullptr;
  uint32_t first = 0, end = 0;
};

/// The first point's row, and those of the points that follow it closely, since each read opens the file.
PieceRows rows_to_read(const Cloud& cloud, std::span<const PointId> points) {
  constexpr uint32_t kWidestGap = 256;
  const Layer& layer = cloud.layer_of(points[0].tile);
  const uint32_t first = cloud.tile(points[0].tile).row(points[0].index);
  const Piece& piece = layer.pieces[layer.piece_of(first)];
  // Where records were passed over, a row's record can be found only by counting.
  if (piece.points != piece.end_row - piece.first_row) return {&piece, piece.first_row, piece.end_row};
  uint32_t end = first + 1;
  for (const PointId next : points.subspan(1)) {
    const uint32_t row = cloud.tile(next.tile).row(next.index);
    if (&cloud.layer_of(next.tile) != &layer || row < end || row >= piece.end_row || row - end > kWidestGap)
      break;
    end = row + 1;
  }
  return {&piece, first, end};
}

}  // namespace

std::vector<std::vector<double>> values_at(const Cloud& cloud, std::span<const PointId> points,
                                           const std::vector<std::string>& fields) {
  std::vector<std::vector<double>> all;
  std::vector<Attribute> read;
  PieceRows read_rows;
  Progress unwatched;
  for (size_t i = 0; i < points.size(); ++i) {
    const Layer& layer = cloud.layer_of(points[i].tile);
    const uint32_t row = cloud.tile(points[i].tile).row(points[i].index);
    const Piece& piece = layer.pieces[layer.piece_of(row)];
    const auto value_of = [&](const std::string& field) -> double {
      if (!layer.summary.has_field(field)) return NAN;
      if (const auto kept = piece.columns.find(field); kept != piece.columns.end())
        return kept->second[row - piece.first_row];
      if (!layer.read_fields) return 0;
      if (read_rows.piece != &piece || row < read_rows.first || row >= read_rows.end) {
        read_rows = rows_to_read(cloud, points.subspan(i));
        read = layer.read_fields(read_rows.first, read_rows.end, fields, unwatched);
      }
      const auto found = std::ranges::find(read, field, &Attribute::name);
      return found != read.end() ? (*found)[row - read_rows.first] : 0;
    };
    std::ranges::transform(fields, std::back_inserter(all.emplace_back()), value_of);
  }
  return all;
}

std::vector<Column> ColumnCache::of(const Cloud& cloud, const std::string& field, Progress& progress) {
  std::vector<std::optional<Column>> found(cloud.tiles.size());
  {
    const std::lock_guard lock(mutex_);
    const auto entry = std::ranges::find(entries_, field, &Entry::field);
    for (size_t tile = 0; entry != entries_.end() && tile < found.size(); ++tile) {
      if (const auto kept = entry->columns.find(cloud.tiles[tile].tile); kept != entry->columns.end())
        found[tile] = kept->second;
    }
  }
  load_columns(cloud, field, found, progress);
  Entry entry{field};
  std::vector<Column> columns;
  columns.reserve(found.size());
  for (size_t tile = 0; tile < found.size(); ++tile)
    columns.push_back(entry.columns[cloud.tiles[tile].tile] = found[tile].value_or(Column()));
  const std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const Entry& old) { return old.field == field; });
  entries_.push_front(std::move(entry));
  entries_.resize(std::min<size_t>(entries_.size(), room_));
  return columns;
}

std::vector<double> values_in(const Cloud& cloud, const std::string& field,
                              const std::vector<Column>& columns, std::span<const PointId> points) {
  std::vector<bool> has_field;
  has_field.reserve(cloud.layers.size());
  for (const LayerPtr& layer : cloud.layers) has_field.push_back(layer->summary.has_field(field));
  std::vector<double> values(points.size());
  parallel_each(values.size(), 2048, [&](size_t i) {
    values[i] = has_field[cloud.tiles[points[i].tile].layer] ? columns[points[i].tile][points[i].index] : NAN;
  });
  return values;
}

}  // namespace pixelrace
