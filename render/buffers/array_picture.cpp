#include "render/buffers/array_picture.hpp"

#include <fmt/format.h>

#include <mutex>

#include "cuda/base/parallel.hpp"
#include "cuda/emulator/ptx/narrow_float.hpp"

namespace pixelrace {
namespace {

/// Elements are read so many at a time.
constexpr size_t kElementsOfAPiece = 4096, kMostSpans = 1 << 16;
constexpr int kSmallestLevel = 64;

/// Calls `visit` on all cores with each piece of a row: its first column, its row, its bytes and its marks.
template <class Visit>
void for_each_piece(const RecordedView& view, size_t length, const Progress& progress, const Visit& visit) {
  const size_t size = view.layout().element_bytes(), across = blocks_for(view.width(), length);
  parallel_ranges(across * view.height(), blocks_for(kElementsOfAPiece, lesser(length, view.width())),
                  [&](size_t first, size_t end) {
                    std::vector<uint8_t> bytes;
                    std::vector<emu::Marks> marks;
                    for (size_t piece = first; piece < end; ++piece) {
                      progress.check();
                      const auto x = static_cast<int64_t>(piece % across * length),
                                 y = static_cast<int64_t>(piece / across);
                      const std::optional<size_t> offset = view.offset_of(x, y);
                      if (!offset) continue;
                      marks.assign(std::min({length, view.width() - x,
                                             (view.array.offset + view.array.bytes - *offset) / size}),
                                   0);
                      bytes.resize(marks.size() * size);
                      view.contents.read(*offset, bytes);
                      const bool has_marks = view.contents.marks_among(*offset, bytes.size()) != 0;
                      for (size_t at = 0; has_marks && at < marks.size(); ++at)
                        marks[at] = view.marks_at(*offset + at * size);
                      visit(x, y, bytes.data(), std::span(marks));
                    }
                  });
}

/// A depth buffer starts as one of these, which would leave all else black.
bool stands_for_infinity(double value, emu::Type type) {
  return !(std::fabs(value) < 1e30) ||
         (!type.is_float() && type.bytes >= 4 && value >= std::ldexp(1.0, type.bits() - 1) - 1);
}

size_t shown_channels(const RecordedView& view) {
  const size_t channels = view.layout().channels;
  return !view.has_rows()                              ? lesser(channels, ArrayPicture::kMostChannelsPlotted)
         : channels <= 4 && view.layout().is_uniform() ? lesser<size_t>(channels, 3)
                                                       : 1;
}

void survey(ArrayPicture& picture, const Progress& progress) {
  const RecordedView& view = picture.view;
  const emu::ArrayLayout& layout = view.layout();
  const size_t channels = shown_channels(view);
  if (!view.has_rows()) {
    picture.span_length = std::bit_ceil(blocks_for(view.width(), kMostSpans));
    picture.spans.assign(channels, std::vector<ValueSpan>(blocks_for(view.width(), picture.span_length)));
  }
  std::mutex mutex;
  ValueSpan all;
  for_each_piece(
      view, greater(kElementsOfAPiece, picture.span_length), progress,
      [&](int64_t x, int64_t y, const uint8_t* bytes, std::span<emu::Marks> marks) {
        double low = HUGE_VAL, high = -HUGE_VAL;
        ElementBox box;
        decltype(picture.counts) counts{};
        for (size_t at = 0; at < marks.size(); ++at, bytes += layout.element_bytes()) {
          const BufferFault fault = fault_of(marks[at]);
          const bool is_selected = (marks[at] & view.selected) != 0;
          ++counts[static_cast<size_t>(fault)];
          if (is_selected) box.add(x + static_cast<int64_t>(at), y);
          for (size_t channel = 0; channel < channels; ++channel) {
            const double value =
                fault == BufferFault::kNeverWritten
                    ? NAN
                    : emu::number_at(bytes + layout.offset_of(channel), layout.type_of(channel));
            if (!view.has_rows())
              picture.spans[channel][(x + at) / picture.span_length].add({value, value, fault, is_selected});
            if (stands_for_infinity(value, layout.type_of(channel))) continue;
            low = lesser(low, value);
            high = greater(high, value);
          }
        }
        const std::lock_guard lock(mutex);
        all.add({low, high});
        picture.faults.add(box);
        std::ranges::transform(counts, picture.counts, picture.counts.begin(), std::plus());
      });
  if (all.high < all.low) return;
  std::tie(picture.low, picture.high) =
      all.high > all.low ? std::pair(all.low, all.high)
                         : std::pair(lesser(all.low, 0.0), all.high == 0 ? 1 : greater(all.high, 0.0));
  // An image keeps its own brightness, if it uses a fair part of a usual range.
  for (const double white : {1, 255}) {
    const bool fills_it = layout.type.bytes == 1 ? all.high > white / 8 : all.high - all.low > white / 3;
    if (view.has_rows() && all.low >= 0 && all.high <= white && fills_it)
      std::tie(picture.low, picture.high) = std::pair(0.0, white);
  }
}

void place_wild_accesses(ArrayPicture& picture) {
  const RecordedView& view = picture.view;
  const auto width = static_cast<int64_t>(view.width()), height = static_cast<int64_t>(view.height());
  const int64_t margin = view.has_rows() ? greater<int64_t>(height / 4, 8) : greater<int64_t>(width / 4, 32);
  const auto size = static_cast<int64_t>(view.layout().element_bytes()),
             start = static_cast<int64_t>(view.array.offset),
             end = start + static_cast<int64_t>(view.array.bytes),
             bytes = static_cast<int64_t>(view.contents.bytes);
  constexpr size_t kMostPlaces = 1 << 18;
  for (const emu::WildAccess& access : *view.wild) {
    const int64_t last = access.offset + static_cast<int64_t>(access.bytes);
    // A copy has no part in the buffer itself, but a misaligned access lies there.
    for (int64_t at = access.offset >= 0 && last > bytes ? greater(access.offset, bytes) : access.offset;
         at < last && picture.outside.size() < kMostPlaces; at += size) {
      if ((at < start && start >= size) || (at >= end && bytes - end >= size)) break;
      auto [x, y] = view.place_of(at);
      const bool is_far = view.has_rows() ? y >= height + margin : x >= width + margin;
      x = view.has_rows() ? lesser(x, width - 1) : clamped(x, -margin, width + margin - 1);
      y = clamped(y, -margin, height + margin - 1);
      if (picture.outside.try_emplace({x, y}, access).second)
        ++picture.counts[static_cast<size_t>(picture.wild_fault_at(x, y))];
      picture.extent.add(x, y);
      if (view.selects_wild) picture.faults.add(x, y);
      if (is_far) break;
    }
  }
  // A plot leaves some room beyond them, or one would pass for its frame.
  if (!view.has_rows() && picture.extent.left < 0) picture.extent.left -= width / 24;
  if (!view.has_rows() && picture.extent.right > width) picture.extent.right += width / 24;
}

Rgba painted(Rgb value, BufferFault fault, bool is_selected) {
  if (fault == BufferFault::kNone) return opaque(value);
  // A value shows through the mark of a race.
  const bool shows_through = fault == BufferFault::kSpoilt || fault == BufferFault::kRaced;
  const Rgb colour = facts_of(fault).colour, quarters = !is_selected ? 2 : shows_through ? 3 : 4;
  return opaque(quarters == 4
                    ? colour
                    : (colour >> 2 & 0x3F3F3F) * quarters + (value >> 2 & 0x3F3F3F) * (4 - quarters));
}

/// A pixel is the mean of those of its four that have the worst fault.
void add_levels(std::vector<Image>& levels, Raster<BufferFault> faults, const Progress& progress) {
  while (greater(faults.width, faults.height) > kSmallestLevel) {
    const Image& large = levels.back();
    Image small((large.width + 1) / 2, (large.height + 1) / 2);
    Raster<BufferFault> worst(small.width, small.height);
    parallel_each(small.height, 16, [&](size_t row) {
      progress.check();
      const int y = static_cast<int>(row);
      for (int x = 0; x < small.width; ++x) {
        std::array<std::pair<BufferFault, Rgba>, 4> parts;
        for (int part = 0; part < 4; ++part) {
          const int u = lesser(2 * x + part % 2, large.width - 1),
                    v = lesser(2 * y + part / 2, large.height - 1);
          parts[part] = {faults.at(u, v), large.at(u, v)};
        }
        const auto [fault, stand_in] = *std::ranges::max_element(parts);
        uint64_t sums = 0;
        for (const auto& [own, pixel] : parts) {
          const uint64_t taken = own == fault ? pixel : stand_in;
          sums += (taken | taken << 24) & 0x00FF00FF00FF00FF;
        }
        sums = sums >> 2 & 0x00FF00FF00FF00FF;
        small.at(x, y) = static_cast<Rgba>(sums | sums >> 24);
        worst.at(x, y) = fault;
      }
    });
    levels.push_back(std::move(small));
    faults = std::move(worst);
  }
}

void paint(ArrayPicture& picture, const Progress& progress) {
  const RecordedView& view = picture.view;
  const emu::ArrayLayout& layout = view.layout();
  const ElementBox& extent = picture.extent;
  if ((extent.right - extent.left) * (extent.bottom - extent.top) > kMaxImagePixels)
    throw Error(fmt::format("a picture has at most {} pixels", fmt::group_digits(kMaxImagePixels)));
  Image& image = picture.levels.emplace_back(static_cast<int>(extent.right),
                                             static_cast<int>(extent.bottom - extent.top));
  Raster<BufferFault> all_faults(image.width, image.height);
  const size_t channels = shown_channels(view);
  const double scale = 255 / (picture.high - picture.low);
  for_each_piece(
      view, kElementsOfAPiece, progress,
      [&](int64_t x, int64_t y, const uint8_t* bytes, std::span<emu::Marks> marks) {
        const size_t first = (y - extent.top) * image.width + x;
        std::ranges::transform(marks, &all_faults.pixels[first], fault_of);
        for (size_t at = 0; at < marks.size(); ++at, bytes += layout.element_bytes()) {
          std::array<uint32_t, 3> levels{};
          for (size_t channel = 0; channel < channels; ++channel) {
            const double level =
                (emu::number_at(bytes + layout.offset_of(channel), layout.type_of(channel)) - picture.low) *
                    scale +
                0.5;
            levels[channel] = level > 0 ? static_cast<uint32_t>(lesser(level, 255.0)) : 0;
          }
          image.pixels[first + at] =
              painted(channels == 1 ? levels[0] * 0x010101 : make_rgb(levels[0], levels[1], levels[2]),
                      fault_of(marks[at]), (marks[at] & view.selected) != 0);
        }
      });
  for (const auto& [place, access] : picture.outside) {
    const size_t at = (place.second - extent.top) * image.width + place.first;
    image.pixels[at] = painted(0, all_faults.pixels[at] = picture.wild_fault_at(place.first, place.second),
                               view.selects_wild);
  }
  add_levels(picture.levels, std::move(all_faults), progress);
}

}  // namespace

ValueSpan ArrayPicture::span_of(size_t channel, int64_t first, int64_t end) const {
  ValueSpan span;
  if (const auto beyond = outside.lower_bound({first, 0});
      beyond != outside.end() && beyond->first.first < end)
    span = {.fault = wild_fault_at(beyond->first.first, 0), .is_selected = view.selects_wild};
  const size_t from = greater<int64_t>(first, 0),
               to = clamped<int64_t>(end, 0, static_cast<int64_t>(view.width()));
  const bool is_exact = end - first < static_cast<int64_t>(span_length);
  for (size_t at = from; at < to; at = is_exact ? at + 1 : (at / span_length + 1) * span_length) {
    const size_t offset = view.array.offset + at * view.layout().element_bytes();
    const emu::Marks marks = is_exact ? view.marks_at(offset) : 0;
    const BufferFault fault = fault_of(marks);
    const double value =
        is_exact && fault != BufferFault::kNeverWritten ? view.value_at(offset, channel) : NAN;
    span.add(is_exact ? ValueSpan{value, value, fault, (marks & view.selected) != 0}
                      : spans[channel][at / span_length]);
  }
  return span;
}

ArrayPicture picture_of(const RecordedView& view, const Progress& progress) {
  if (!view.offset_of(0, 0)) throw Error("the buffer is smaller than one such element");
  ArrayPicture picture{view, {0, 0, static_cast<int64_t>(view.width()), static_cast<int64_t>(view.height())}};
  survey(picture, progress);
  if (view.wild != nullptr && view.has_faults) place_wild_accesses(picture);
  if (view.has_rows()) paint(picture, progress);
  return picture;
}

RecordedView wrapped_for_an_image(RecordedView view) {
  constexpr size_t kLongestRow = 4096, kMostRows = kMaxImageSide / 2;
  if (view.has_rows() && view.width() <= kMaxImageSide && view.height() <= kMostRows) return view;
  const size_t count = view.array.bytes / view.layout().element_bytes();
  view.array.layout.width =
      count <= kLongestRow ? count : greater(kLongestRow / 4, std::bit_ceil(blocks_for(count, kMostRows)));
  view.array.layout.pitch = 0;
  return view;
}

}  // namespace pixelrace
