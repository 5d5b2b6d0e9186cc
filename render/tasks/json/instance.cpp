#include "render/tasks/json/instance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cuda/emulator/explore/fast_run.hpp"
#include "cuda/emulator/report/report.hpp"
#include "render/tasks/json/own_code.hpp"

namespace pixelrace::emu {
namespace {

constexpr size_t kOwnBlockThreads = 256, kMostWatched = 4;
constexpr Rgb kMarkColour = 0xF5A030;

/// Returns where it went.
template <class T>
size_t append(std::vector<uint8_t>& bytes, T value) {
  const size_t at = rounded_up(bytes.size(), sizeof value);
  bytes.resize(at + sizeof value);
  std::memcpy(&bytes[at], &value, sizeof value);
  return at;
}

/// Where each field starts, and then where the struct ends.
std::vector<size_t> offsets_in(const Task& task) {
  std::vector<size_t> offsets;
  offsets.reserve(task.fields.size() + 1);
  std::vector<uint8_t> bytes;
  for (const Field& field : task.fields)
    offsets.push_back(field.is_buffer() ? append(bytes, Word{}) : append(bytes, int32_t{}));
  offsets.push_back(rounded_up(bytes.size(), sizeof(Word)));
  return offsets;
}

Word word_at(const uint8_t* data, Type type, size_t index) {
  return extended(read_bytes(data + index * type.bytes, type.bytes), type);
}

long double number_of(Word word, Type type) {
  if (type.is_float()) return type == kF32 ? as<float>(word) : as<double>(word);
  return type.is_signed() ? static_cast<long double>(as<int64_t>(word)) : static_cast<long double>(word);
}

std::string element_text(const uint8_t* data, const Element& element, size_t index) {
  std::vector<std::string> parts;
  for (int part = 0; part < element.components; ++part) {
    const Word word = word_at(data, element.type, index * element.components + part);
    parts.push_back(element.type == kF32       ? fmt::to_string(as<float>(word))
                    : element.type == kF64     ? fmt::to_string(as<double>(word))
                    : element.type.is_signed() ? fmt::to_string(as<int64_t>(word))
                                               : fmt::to_string(word));
  }
  return parts.size() == 1 ? parts[0] : fmt::format("({})", fmt::join(parts, ", "));
}

/// The thread of the first launch that stands where the element does, if the two have one shape.
std::optional<uint32_t> thread_at(const Task& task, const Setup& setup, size_t element, size_t elements) {
  const EntryPoint& entry = task.entries[0];
  const Dimensions block = setup.block_of(entry), grid = grid_of(task, setup, entry);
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

/// Its own shade still shows through.
Rgba marked(Rgba pixel) {
  const uint32_t share = 170 + (pixel >> 8 & 255) / 3;
  return opaque(make_rgb(red(kMarkColour) * share / 255, green(kMarkColour) * share / 255,
                         blue(kMarkColour) * share / 255));
}

}  // namespace

void check_entry_points(const Task& task, const Module& module) {
  for (const EntryPoint& entry : task.entries) {
    const Program* program = module.find(entry.name);
    const bool fits = program == nullptr
                          ? entry.is_optional
                          : program->parameters.size() == 1 && program->parameters[0].is_struct &&
                                program->parameter_bytes == offsets_in(task).back();
    if (!fits)
      refuse(0, fmt::format("the {} task needs a `__global__ void {}({} t)`", task.name, entry.name,
                            task.struct_name));
  }
}

Instance::Instance(TaskPtr task, Setup setup, Progress& progress)
    : task_(std::move(task)), setup_(std::move(setup)) {
  check_size(*task_, setup_, UINT64_MAX);
  for (const Field& field : task_->fields) {
    if (!field.is_buffer()) continue;
    const size_t size = count_of(*task_, setup_, field.count) * field.element().bytes();
    buffers_.push_back(&field);
    arrays_.push_back({field.name, std::vector<uint8_t>(size), field.element(), field.is_read_only()});
  }
  const std::vector<Region> regions = regions_of(arrays_);
  for (size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i]->start.empty()) continue;
    run_own(own_kernel("start", buffers_[i]->name), regions[i].bytes / regions[i].element.bytes(), {regions},
            {regions[i]}, {}, progress);
  }
}

std::vector<uint8_t> Instance::struct_with(std::span<const Word> addresses) const {
  std::vector<uint8_t> bytes;
  size_t buffer = 0;
  for (const Field& field : task_->fields) {
    if (field.is_buffer()) {
      append(bytes, addresses[buffer++]);
    } else if (const double value = setup_.values.at(field.name); field.is_whole()) {
      append(bytes, static_cast<int32_t>(value));
    } else {
      append(bytes, static_cast<float>(value));
    }
  }
  bytes.resize(rounded_up(bytes.size(), sizeof(Word)));
  return bytes;
}

void Instance::run_own(const std::string& kernel, uint64_t threads,
                       const std::vector<std::span<const Region>>& structs,
                       const std::vector<Region>& outputs, const std::vector<int32_t>& numbers,
                       Progress& progress) {
  const ModulePtr module = compile_own_code(*task_, progress);
  GlobalMemory memory;
  memory.reset(*module);
  const auto add = [&](Region region, bool is_read_only) {
    region.is_read_only = is_read_only;
    return memory.add(region);
  };
  Launch launch{module->find(kernel), static_cast<uint32_t>(blocks_for(threads, kOwnBlockThreads)),
                kOwnBlockThreads};
  for (const std::span<const Region> buffers : structs) {
    std::vector<Word> addresses;
    for (const Region& region : buffers) addresses.push_back(add(region, true));
    std::ranges::copy(struct_with(addresses), std::back_inserter(launch.arguments));
  }
  for (const Region& region : outputs) append(launch.arguments, add(region, false));
  append(launch.arguments, static_cast<int32_t>(threads));
  for (const int32_t number : numbers) append(launch.arguments, number);
  try {
    if (launch.program == nullptr) refuse(0, "a bracket or a comment is left open");
    WarpExecutor().run(launch, memory, 1, progress);
  } catch (const KernelError& error) {
    blame(*task_, error);
  }
}

void Instance::make_reference(Progress& progress) {
  if (!reference_.empty()) return;
  std::vector<Array> reference = arrays_;
  const std::vector<Region> inputs = regions_of(arrays_);
  tolerances_.assign(arrays_.size(), {});
  for (size_t i = 0; i < buffers_.size(); ++i) {
    if (buffers_[i]->right.empty()) continue;
    std::vector<float>& tolerance = tolerances_[i];
    tolerance.resize(inputs[i].bytes / inputs[i].element.bytes());
    run_own(own_kernel("right", buffers_[i]->name), tolerance.size(), {inputs},
            {region_of(reference[i]),
             {"tolerance", reinterpret_cast<uint8_t*>(tolerance.data()), tolerance.size() * sizeof(float)}},
            {}, progress);
  }
  reference_ = std::move(reference);
}

Instance::Comparison Instance::compare(std::span<const Region> ended, Progress& progress) {
  make_reference(progress);
  Comparison found{std::vector<std::vector<uint32_t>>(arrays_.size())};
  for (size_t buffer = 0; buffer < arrays_.size(); ++buffer) {
    const auto [type, components] = arrays_[buffer].element;
    const std::vector<float>& tolerance = tolerances_[buffer];
    std::vector<uint32_t>& wrong = found.wrong[buffer];
    for (size_t part = 0; part < tolerance.size() * components; ++part) {
      const Word got = word_at(ended[buffer].data, type, part),
                 right = word_at(reference_[buffer].bytes.data(), type, part);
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

Mistake Instance::describe(std::span<const Region> ended, const Comparison& found) const {
  const size_t buffer =
      std::ranges::find_if(found.wrong, [](const auto& some) { return !some.empty(); }) - found.wrong.begin();
  const Array& right = reference_[buffer];
  const size_t element = found.wrong[buffer][0];
  std::string place = fmt::format("{}[{}]", right.name, element);
  if (right.name == task_->picture) {
    const auto width = static_cast<size_t>(setup_.values.at("width"));
    place = fmt::format("Pixel ({}, {}), which is {},", element % width, element / width, place);
  }
  const std::optional<uint32_t> thread = thread_at(*task_, setup_, element, tolerances_[buffer].size());
  return {fmt::format("{} is left at {}, but should be {}.{}", place,
                      element_text(ended[buffer].data, right.element, element),
                      element_text(right.bytes.data(), right.element, element),
                      found.wrong_count > 1 ? fmt::format(" {} of the {} are wrong.", found.wrong_count,
                                                          counted(found.results, "result"))
                                            : ""),
          thread ? std::vector{*thread} : std::vector<uint32_t>()};
}

Problem Instance::launches_of(const ModulePtr& module) const {
  check_entry_points(*task_, *module);
  Problem problem{.module = module};
  std::vector<Word> addresses(arrays_.size());
  std::ranges::transform(arrays_, addresses.begin(), [&](const Array& array) { return problem.add(array); });
  const std::vector<size_t> offsets = offsets_in(*task_);
  for (const Field* buffer : buffers_) problem.pointers.push_back(offsets[buffer - task_->fields.data()]);
  for (const EntryPoint& entry : task_->entries) {
    if (const Program* program = module->find(entry.name)) {
      problem.launches.push_back(
          {program, grid_of(*task_, setup_, entry), setup_.block_of(entry), 0, struct_with(addresses)});
      problem.launches.back().check();
    }
  }
  std::vector<std::string> entries(task_->entries.size());
  std::ranges::transform(task_->entries, entries.begin(), &EntryPoint::name);
  for (const Program& program : module->programs) {
    if (std::ranges::count(entries, program.name) == 0)
      problem.notes.push_back(fmt::format("The kernel {} is never launched: the task looks for {}.",
                                          program.name, fmt::join(entries, " and ")));
  }
  for (size_t i = 0; i < buffers_.size(); ++i) {
    const size_t size = arrays_[i].element.bytes(), count = arrays_[i].bytes.size() / size;
    for (size_t at = 0; !buffers_[i]->right.empty() && count <= kMostWatched && at < count; ++at)
      problem.watched.push_back(addresses[i] + at * size);
  }
  return problem;
}

Problem Instance::problem_of(const ModulePtr& module, Progress& progress) {
  Problem problem = launches_of(module);
  make_reference(progress);
  problem.judge = [this, &progress](std::span<const Region> ended) {
    const Comparison found = compare(ended, progress);
    return found.wrong_count == 0 ? std::nullopt : std::optional(describe(ended, found));
  };
  return problem;
}

void Instance::paint(std::span<const Region> ended, int width, const Comparison* marks,
                     std::span<Rgba> pixels, Progress& progress) {
  const size_t buffer = std::ranges::find(arrays_, task_->picture, &Array::name) - arrays_.begin();
  if (buffer == arrays_.size()) {
    make_reference(progress);
    const std::vector<Region> right = regions_of(reference_);
    return run_own(own_kernel("picture"), pixels.size(), {ended, right},
                   {{"picture", reinterpret_cast<uint8_t*>(pixels.data()), pixels.size_bytes()}},
                   {width, static_cast<int32_t>(setup_.block.count())}, progress);
  }
  const size_t size = ended[buffer].element.bytes();
  for (size_t i = 0; i < pixels.size(); ++i) {
    const uint8_t* at = ended[buffer].data + i * size;
    pixels[i] = size == 1 ? grey(at[0]) : opaque(make_rgb(at[0], at[1], at[2]));
  }
  if (marks == nullptr) return;
  for (const uint32_t i : marks->wrong[buffer]) pixels[i] = marked(pixels[i]);
}

}  // namespace pixelrace::emu
