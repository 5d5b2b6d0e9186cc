#include "cuda/emulator/recording/layout.hpp"

#include <set>

#include "cuda/base/text.hpp"

namespace pixelrace::emu {
namespace {

/// Accesses that are no more than so many elements apart count as lying in one row.
constexpr size_t kNearElements = 4;

template <class Key>
Key commonest(const std::map<Key, size_t>& tally) {
  const auto found = std::ranges::max_element(tally, {}, [](const auto& entry) { return entry.second; });
  return found == tally.end() ? Key() : found->first;
}

/// How far apart, in bytes, the accesses to one array mostly are. Each is 0 if there is no telling.
struct Steps {
  /// These are between threads that are neighbours in x and in y, and between the rows that one block or one
  /// thread accesses.
  size_t across = 0, down = 0, of_a_block = 0, of_a_thread = 0;
  /// A thread accesses its neighbours in the row too, and rows on both sides.
  bool is_a_stencil = false;
  Type accessed{Type::Kind::kBits, 0};
};

/// Gives the first and the last of each cluster.
std::vector<std::pair<size_t, size_t>> rows_among(const std::set<size_t>& offsets, size_t near) {
  std::vector<std::pair<size_t, size_t>> rows;
  for (const size_t offset : offsets) {
    if (rows.empty() || offset - rows.back().second > near) rows.emplace_back(offset, offset);
    rows.back().second = offset;
  }
  return rows;
}

Steps steps_in(const RecordedArray& array, size_t region, const Launch& launch,
               std::span<const AccessRun> samples) {
  // The key is an instruction and a thread's place in the grid.
  std::map<std::array<int64_t, 4>, size_t> first_offsets;
  std::map<uint32_t, std::set<size_t>> offsets_of_threads, offsets_of_blocks;
  Steps steps;
  for (const AccessRun& run : samples) {
    if (run.region != region || run.offset - array.offset >= array.bytes) continue;
    steps.accessed = launch.program->code[run.instruction].type;
    for (uint32_t index = 0; index < run.count; ++index) {
      const uint32_t thread = run.thread + index;
      first_offsets.try_emplace({run.instruction, launch.coordinate(thread, 0), launch.coordinate(thread, 1),
                                 launch.coordinate(thread, 2)},
                                run.offset_at(index));
      offsets_of_threads[thread].insert(run.offset_at(index));
      offsets_of_blocks[thread / launch.block_threads()].insert(run.offset_at(index));
    }
  }
  const auto step_along = [&](size_t axis) {
    std::map<size_t, size_t> tally;
    for (auto [key, offset] : first_offsets) {
      std::array next = key;
      ++next[1 + axis];
      if (const auto found = first_offsets.find(next); found != first_offsets.end())
        ++tally[std::max(offset, found->second) - std::min(offset, found->second)];
    }
    return commonest(tally);
  };
  steps.across = step_along(0);
  steps.down = step_along(1);
  const size_t near = kNearElements * std::max<size_t>(array.layout.element_bytes(), steps.accessed.bytes);
  std::map<size_t, size_t> gaps;
  for (const auto& [block, offsets] : offsets_of_blocks) {
    const auto rows = rows_among(offsets, std::max(near, std::min(steps.across, steps.down)));
    for (size_t row = 1; row < rows.size() && rows.size() > 2; ++row)
      ++gaps[rows[row].first - rows[row - 1].first];
  }
  steps.of_a_block = commonest(gaps);
  std::map<std::pair<size_t, bool>, size_t> tally;
  for (const auto& [thread, offsets] : offsets_of_threads) {
    const auto rows = rows_among(offsets, near);
    if (rows.size() < 2) continue;
    const auto middle = [&](size_t row) { return (rows[row].first + rows[row].second) / 2; };
    ++tally[{middle(1) - middle(0),
             rows.size() >= 3 && rows[1].second - rows[1].first >= 2 * steps.across && steps.across > 0}];
  }
  std::tie(steps.of_a_thread, steps.is_a_stencil) = commonest(tally);
  return steps;
}

struct Side {
  size_t length;
  bool is_named_a_width;
};

void add_sides(const Launch& launch, const DataType& type, size_t offset, std::string_view declared_name,
               std::vector<Side>& sides) {
  for (const DataType::Member& member : type.members)
    add_sides(launch, *member.type, offset + member.first_bit / 8, member.name, sides);
  if (type.kind != DataType::Kind::kNumber || type.scalar.is_float() ||
      offset + type.bytes > launch.arguments.size())
    return;
  const Word value = read_bytes(&launch.arguments[offset], type.bytes);
  const std::string name = lower_case(declared_name);
  const bool is_a_width = name.find("width") != name.npos || name.find("col") != name.npos || name == "w" ||
                          name == "nx" || name.ends_with("_w") || name == "imagew";
  if (value > 1 && value < INT32_MAX) sides.push_back({value, is_a_width});
}

/// Gives the launch's whole numbers, with those first that are called a width.
std::vector<Side> sides_among_parameters(const Launch& launch) {
  std::vector<Side> sides;
  for (const Parameter& parameter : launch.program->parameters) {
    if (parameter.declared.type != nullptr)
      add_sides(launch, *parameter.declared.type, parameter.offset, parameter.declared.name, sides);
  }
  std::ranges::stable_partition(sides, &Side::is_named_a_width);
  return sides;
}

/// Gives the bytes from one row to the next, or 0.
size_t row_step_in(const Steps& steps, const Launch& launch, size_t element_bytes) {
  // In one dimension, a thread's stride through the grid would pass for a row.
  if (launch.block.sides[1] == 1 && launch.grid.sides[1] == 1)
    return steps.is_a_stencil ? steps.of_a_thread : 0;
  const auto [smaller, larger] = std::minmax(steps.across, steps.down);
  return steps.of_a_block > 0                                               ? steps.of_a_block
         : larger > (smaller > 0 ? smaller : kNearElements * element_bytes) ? larger
                                                                            : steps.of_a_thread;
}

void infer_rows(RecordedArray& array, const Steps& steps, const Launch& launch) {
  ArrayLayout& layout = array.layout;
  const size_t size = layout.element_bytes(), row = row_step_in(steps, launch, size),
               smaller = std::min(steps.across, steps.down);
  // Two of the parameters may be its sides. Of several such pairs, the accesses choose.
  const std::vector<Side> sides = sides_among_parameters(launch);
  std::optional<ArrayLayout> found;
  for (const Side& width : sides) {
    for (const Side& height : sides) {
      const size_t channels = array.bytes / size / width.length / height.length;
      const bool has_channels = layout.channels == 1 && layout.members.empty() &&
                                (channels == 3 || channels == 4) &&
                                (steps.across == channels * size || width.is_named_a_width);
      const ArrayLayout guess{layout.type,    layout.channels * channels, width.length, 0,
                              layout.members, layout.struct_bytes};
      if ((channels == 1 || has_channels) && guess.row_bytes() * height.length == array.bytes &&
          (found ? guess.row_bytes() == row && found->row_bytes() != row
                 : row == 0 || array.bytes % row != 0 || row % guess.row_bytes() == 0))
        found = guess;
    }
  }
  if (found) return void(layout = *found);
  if (layout.channels == 1 && layout.members.empty() && row > 0 && row % std::max<size_t>(smaller, 1) == 0 &&
      (smaller == 3 * size || (smaller == 4 && size == 1)))
    layout.channels = smaller / size;
  if (row > 0 && row < array.bytes && row % layout.element_bytes() == 0) {
    layout.width = row / layout.element_bytes();
  } else if (!sides.empty() && sides[0].is_named_a_width && array.bytes % (sides[0].length * size) == 0) {
    // A shuffle has a width too, so the shape must be a likely one.
    const size_t height = array.bytes / size / sides[0].length;
    if (height > 1 && height <= 16 * sides[0].length) layout.width = sides[0].length;
  }
}

void add_parts(const DataType& type, size_t offset, const std::string& name,
               std::vector<ElementPart>& parts) {
  constexpr size_t kMostParts = 64;
  const bool is_a_half = type.name == "__half" || type.name == "__nv_bfloat16";
  if (type.is_scalar() || is_a_half)
    return parts.push_back({name, offset, !is_a_half ? type.scalar : type.name == "__half" ? kF16 : kBF16});
  for (size_t index = 0;
       type.kind == DataType::Kind::kArray && index < type.count() && parts.size() < kMostParts; ++index)
    add_parts(*type.target, offset + index * type.target->bytes, name + '[' + std::to_string(index) + ']',
              parts);
  for (const DataType::Member& member : type.members) {
    if (!member.is_bit_field())
      add_parts(*member.type, offset + member.first_bit / 8,
                name.empty() || member.name.empty() ? name + member.name : name + '.' + member.name, parts);
    if (type.kind == DataType::Kind::kUnion) break;
  }
}

void take_type(RecordedArray& array, const DataType& declared) {
  const DataType* type = &declared;
  ArrayLayout& layout = array.layout;
  if (type->kind == DataType::Kind::kArray && type->count() > kNearElements) {
    layout.width = type->count();
    type = type->target;
  }
  array.declared_bytes = type->bytes;
  std::vector<ElementPart> parts;
  add_parts(*type, 0, "", parts);
  if (!parts.empty()) layout.type = parts[0].type;
  layout.channels = parts.empty() ? type->bytes : parts.size();
  if (!parts.empty() && !parts[0].name.empty())
    std::tie(layout.members, layout.struct_bytes) = std::pair(std::move(parts), type->bytes);
  for (size_t at = 0; at < type->bytes; ++at) array.padding.push_back(type->value_bits(at) == 0);
  if (std::ranges::count(array.padding, true) == 0) array.padding.clear();
}

/// Many programs pack a colour into an `unsigned`, and give all the same opacity.
bool holds_packed_colours(std::span<const uint8_t> bytes) {
  std::set<Word> opacities;
  bool has_a_third_channel = false;
  for (size_t at = 0; at + 4 <= bytes.size(); at += (bytes.size() / 4096 | 1) * 4) {
    if (read_bytes(&bytes[at], 4) != 0) opacities.insert(bytes[at + 3]);
    has_a_third_channel = has_a_third_channel || bytes[at + 2] >= 128;
  }
  return opacities.size() == 1 && (has_a_third_channel || opacities.contains(UINT8_MAX));
}

}  // namespace

std::vector<RecordedArray> arrays_in(const Allocation& buffer, size_t region, const ArrayLayout& given,
                                     const Launch* launch, std::span<const AccessRun> samples) {
  const size_t bytes = buffer.bytes().size();
  std::vector<BufferView> views = buffer.views;
  if (views.size() <= 1 || given.pitch > 0) views = {buffer.view_at(0)};
  views[0].offset %= views[0].type != nullptr && views[0].type->bytes > 0 ? views[0].type->bytes : 1;
  std::vector<RecordedArray> arrays;
  for (size_t index = 0; index < views.size(); ++index) {
    const auto& [offset, name, type] = views[index];
    RecordedArray& array = arrays.emplace_back(
        RecordedArray{name, offset, (index + 1 < views.size() ? views[index + 1].offset : bytes) - offset});
    ArrayLayout& layout = array.layout;
    if (type != nullptr && type->bytes > 0) take_type(array, *type);
    if (layout.width * layout.element_bytes() >= array.bytes) layout.width = 0;
    const Steps steps = launch != nullptr ? steps_in(array, region, *launch, samples) : Steps();
    if (given.type.bytes > 0) {
      layout = {given.type, given.channels};
    } else if (type == nullptr && steps.accessed.bytes > 0) {
      layout.type = steps.accessed;
    }
    if (given.pitch > 0) {
      layout.width = given.width / layout.element_bytes();
      layout.pitch = given.pitch != given.width ? given.pitch : 0;
    } else if (launch != nullptr && layout.width == 0) {
      infer_rows(array, steps, *launch);
    }
    if (layout.type == kU32 && layout.element_bytes() == 4 && layout.width > 0 &&
        holds_packed_colours(buffer.bytes().subspan(offset, array.bytes)))
      layout = {kU8, 4, layout.width, layout.pitch};
  }
  return arrays;
}

}  // namespace pixelrace::emu
