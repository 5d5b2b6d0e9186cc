// Sets what a kernel has left beside the task's reference.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "render/tasks/json/instance.hpp"

namespace pixelrace {
namespace {

emu::Word word_at(const uint8_t* data, emu::Type type, size_t index) {
  return emu::extended(emu::read_bytes(data + index * type.bytes, type.bytes), type);
}

long double number_of(emu::Word word, emu::Type type) {
  if (type.is_float()) return type == emu::kF32 ? emu::as<float>(word) : emu::as<double>(word);
  return type.is_signed() ? static_cast<long double>(emu::as<int64_t>(word)) : static_cast<long double>(word);
}

std::string element_text(const uint8_t* data, const emu::Element& element, size_t index) {
  std::vector<std::string> parts;
  for (int part = 0; part < element.components; ++part) {
    const emu::Word word = word_at(data, element.type, index * element.components + part);
    parts.push_back(element.type == emu::kF32   ? fmt::to_string(emu::as<float>(word))
                    : element.type == emu::kF64 ? fmt::to_string(emu::as<double>(word))
                    : element.type.is_signed()  ? fmt::to_string(emu::as<int64_t>(word))
                                                : fmt::to_string(word));
  }
  return parts.size() == 1 ? parts[0] : fmt::format("({})", fmt::join(parts, ", "));
}

/// Finds the thread of the first launch that stands where the element does, if the two have one shape.
std::optional<uint32_t> thread_at(const TaskDefinition& task, const TaskSetup& setup, size_t element,
                                  size_t elements) {
  const EntryPoint& entry = task.entries[0];
  const emu::Dimensions block = setup.block_of(entry), grid = grid_of(task, setup, entry);
  uint64_t in_block = 0, in_grid = 0, block_stride = 1, grid_stride = 1, threads = 1;
  for (size_t axis = 0; axis < entry.threads.size(); ++axis) {
    const uint64_t side = count_of(task, setup, entry.threads[axis]), at = element / threads % side;
    in_block += at % block.sides.at(axis) * block_stride;
    in_grid += at / block.sides.at(axis) * grid_stride;
    block_stride *= block.sides.at(axis);
    grid_stride *= grid.sides.at(axis);
    threads *= side;
  }
  return threads == elements ? std::optional(in_grid * block.count() + in_block) : std::nullopt;
}

/// The number is that of the first part which differs from `other`.
ResultValue value_in(const emu::Allocation& buffer, const emu::Allocation& other, size_t index) {
  const auto [type, components] = buffer.element;
  const uint8_t *data = buffer.storage.data(), *bytes = data + index * buffer.element.bytes();
  size_t part = index * components;
  while ((part + 1) % components != 0 &&
         word_at(data, type, part) == word_at(other.storage.data(), type, part))
    ++part;
  return {element_text(data, buffer.element, index),
          components >= 3 ? make_rgb(bytes[0], bytes[1], bytes[2]) : make_rgb(bytes[0], bytes[0], bytes[0]),
          static_cast<double>(number_of(word_at(data, type, part), type))};
}

}  // namespace

TaskInstance::Comparison TaskInstance::compare(const emu::Device& device, Progress& progress) {
  make_reference(progress);
  const std::span ended = device.allocations().last(buffers_.size());
  Comparison found{std::vector<std::vector<uint32_t>>(buffers_.size())};
  for (size_t buffer = 0; buffer < buffers_.size(); ++buffer) {
    const auto [type, components] = buffers_[buffer].element;
    const std::vector<float>& tolerance = tolerances_[buffer];
    std::vector<uint32_t>& wrong = found.wrong[buffer];
    for (size_t part = 0; part < tolerance.size() * components; ++part) {
      const emu::Word got = word_at(ended[buffer].storage.data(), type, part),
                      right = word_at(reference_[buffer].storage.data(), type, part);
      if (got == right) continue;
      const long double a = number_of(got, type), b = number_of(right, type);
      const auto element = static_cast<uint32_t>(part / components);
      const bool is_near = std::fabs(a - b) <= tolerance[element] || (std::isnan(a) && std::isnan(b));
      if (!is_near && (wrong.empty() || wrong.back() != element)) wrong.push_back(element);
    }
    found.wrong_count += wrong.size();
    found.results += tolerance.size();
  }
  return found;
}

std::optional<emu::Mistake> TaskInstance::judge(const emu::Device& device, Progress& progress) {
  const Comparison found = compare(device, progress);
  if (found.wrong_count == 0) return std::nullopt;
  const std::span ended = device.allocations().last(buffers_.size());
  const size_t buffer =
      std::ranges::find_if(found.wrong, [](const auto& some) { return !some.empty(); }) - found.wrong.begin();
  const emu::Allocation& right = reference_[buffer];
  const size_t element = found.wrong[buffer][0];
  std::string place = fmt::format("{}[{}]", right.name, element);
  if (right.name == definition_.picture) {
    const auto width = static_cast<size_t>(setup_.values.at("width"));
    place = fmt::format("Pixel ({}, {}), which is {},", element % width, element / width, place);
  }
  const std::optional<uint32_t> thread = thread_at(definition_, setup_, element, tolerances_[buffer].size());
  return emu::Mistake{
      fmt::format("{} is left at {}, but should be {}.{}", place,
                  ended[buffer].is_unwritten(element * right.element.bytes(), right.element.bytes())
                      ? "an unwritten value"
                      : element_text(ended[buffer].storage.data(), right.element, element),
                  element_text(right.storage.data(), right.element, element),
                  found.wrong_count > 1 ? fmt::format(" {} of the {} are wrong.", found.wrong_count,
                                                      emu::counted(found.results, "result"))
                                        : ""),
      thread ? std::vector{*thread} : std::vector<uint32_t>()};
}

ResultGrid TaskInstance::tabulate(const emu::Device& device, Progress& progress) {
  const Comparison found = compare(device, progress);
  size_t buffer = 0;
  while (found.wrong_count > 0 ? found.wrong[buffer].empty() : tolerances_[buffer].empty()) ++buffer;
  const size_t region = device.allocations().size() - buffers_.size() + buffer;
  const emu::Allocation &ended = device.allocations()[region], &right = reference_[buffer];
  const std::vector<uint32_t>& wrong = found.wrong[buffer];
  const bool is_picture = right.name == definition_.picture;
  ResultGrid grid{.name = right.name,
                  .picture_width = is_picture ? static_cast<size_t>(setup_.values.at("width")) : 0,
                  .has_colours = is_picture,
                  .is_also_input = !fields_[buffer]->start.empty(),
                  .element_bytes = right.element.bytes(),
                  .wrong = wrong.size(),
                  .count = tolerances_[buffer].size()};
  grid.cut_around(wrong.empty() ? 0 : wrong[0], emu::far_address(region));
  for (ResultCell& cell : grid.cells) {
    cell.start = value_in(buffers_[buffer], right, cell.index);
    cell.yours = value_in(ended, right, cell.index);
    cell.expected = value_in(right, ended, cell.index);
    cell.tolerance = tolerances_[buffer][cell.index];
    cell.is_unwritten = ended.is_unwritten(cell.index * grid.element_bytes, grid.element_bytes);
    cell.is_wrong = cell.is_unwritten || std::ranges::binary_search(wrong, cell.index);
    if (cell.is_unwritten) cell.yours = {"?"};
  }
  return grid;
}

}  // namespace pixelrace
