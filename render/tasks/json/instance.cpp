#include "render/tasks/json/instance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "cuda/emulator/warps/warp_executor.hpp"

namespace pixelrace {
namespace {

constexpr size_t kOwnBlockThreads = 256, kMostWatched = 4;
constexpr Rgb kMarkColour = 0xF5A030;

/// Gives where each field starts, and then where the struct ends.
std::vector<size_t> offsets_in(const TaskDefinition& task) {
  std::vector<size_t> offsets;
  offsets.reserve(task.fields.size() + 1);
  std::vector<uint8_t> bytes;
  for (const TaskField& field : task.fields)
    offsets.push_back(field.is_buffer() ? emu::append_aligned(bytes, emu::Word{})
                                        : emu::append_aligned(bytes, int32_t{}));
  offsets.push_back(emu::rounded_up(bytes.size(), sizeof(emu::Word)));
  return offsets;
}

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

/// Marks a wrong pixel, and lets its own shade show through.
Rgba marked(Rgba pixel) {
  const uint32_t share = 170 + (pixel >> 8 & 255) / 3;
  return opaque(make_rgb(red(kMarkColour) * share / 255, green(kMarkColour) * share / 255,
                         blue(kMarkColour) * share / 255));
}

/// Gives an allocation that shares the bytes of `buffer`.
emu::Allocation borrow(emu::Allocation& buffer, bool is_read_only = false) {
  return {.name = buffer.name,
          .element = buffer.element,
          .is_read_only = is_read_only,
          .borrowed = buffer.bytes()};
}

template <class T>
emu::Allocation borrow(const char* name, std::span<T> values) {
  return {.name = name, .borrowed = {reinterpret_cast<uint8_t*>(values.data()), values.size_bytes()}};
}

void check_entry_points(const TaskDefinition& task, const emu::Module& module) {
  for (const EntryPoint& entry : task.entries) {
    const emu::Program* program = module.find(entry.name);
    if (program != nullptr) program->require_runnable();
    const bool fits = program == nullptr
                          ? entry.is_optional
                          : program->parameters.size() == 1 && program->parameters[0].is_struct &&
                                program->parameter_bytes == offsets_in(task).back();
    if (!fits)
      emu::refuse(0, fmt::format("the {} task needs a `__global__ void {}({} t)`", task.name, entry.name,
                                 task.struct_name));
  }
}

}  // namespace

TaskInstance::TaskInstance(const Task& task, TaskSetup setup, Progress& progress)
    : task_(task), definition_(task.definition()), setup_(std::move(setup)) {
  check_size(definition_, setup_, UINT64_MAX);
  for (const TaskField& field : definition_.fields) {
    if (!field.is_buffer()) continue;
    const size_t size = count_of(definition_, setup_, field.count) * field.element().bytes();
    fields_.push_back(&field);
    buffers_.push_back({field.name, std::vector<uint8_t>(size), field.element(), field.is_read_only()});
  }

  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i]->start.empty()) continue;
    run_own(own_kernel("start", fields_[i]->name), buffers_[i].storage.size() / buffers_[i].element.bytes(),
            {buffers_}, {borrow(buffers_[i])}, {}, progress);
  }
}

std::vector<uint8_t> TaskInstance::struct_with(std::span<const emu::Word> addresses) const {
  std::vector<uint8_t> bytes;
  size_t buffer = 0;
  for (const TaskField& field : definition_.fields) {
    if (field.is_buffer()) {
      emu::append_aligned(bytes, addresses[buffer++]);
    } else if (const double value = setup_.values.at(field.name); field.is_whole()) {
      emu::append_aligned(bytes, static_cast<int32_t>(value));
    } else {
      emu::append_aligned(bytes, static_cast<float>(value));
    }
  }
  bytes.resize(emu::rounded_up(bytes.size(), sizeof(emu::Word)));
  return bytes;
}

void TaskInstance::run_own(const std::string& kernel, uint64_t threads, const std::vector<Buffers>& structs,
                           const std::vector<emu::Allocation>& outputs, const std::vector<int32_t>& numbers,
                           Progress& progress) {
  const emu::ModulePtr module = compile_own_code(task_, progress);
  emu::Device device;
  device.load(module);
  emu::Launch launch{module->find(kernel), static_cast<uint32_t>(blocks_for(threads, kOwnBlockThreads)),
                     kOwnBlockThreads};
  for (const Buffers buffers : structs) {
    std::vector<emu::Word> addresses;
    for (emu::Allocation& buffer : buffers) addresses.push_back(device.allocate(borrow(buffer, true)));
    std::ranges::copy(struct_with(addresses), std::back_inserter(launch.arguments));
  }
  for (const emu::Allocation& output : outputs)
    emu::append_aligned(launch.arguments, device.allocate(output));
  emu::append_aligned(launch.arguments, static_cast<int32_t>(threads));
  for (const int32_t number : numbers) emu::append_aligned(launch.arguments, number);
  try {
    if (launch.program == nullptr) emu::refuse(0, "a bracket or a comment is left open");
    emu::WarpExecutor().run(device, launch, 1, progress);
  } catch (const emu::KernelError& error) {
    blame(task_, error);
  }
}

void TaskInstance::make_reference(Progress& progress) {
  if (!reference_.empty()) return;
  std::vector<emu::Allocation> reference = buffers_;
  tolerances_.assign(buffers_.size(), {});
  for (size_t i = 0; i < fields_.size(); ++i) {
    if (fields_[i]->right.empty()) continue;
    std::vector<float>& tolerance = tolerances_[i];
    tolerance.resize(buffers_[i].storage.size() / buffers_[i].element.bytes());
    run_own(own_kernel("right", fields_[i]->name), tolerance.size(), {buffers_},
            {borrow(reference[i]), borrow("tolerance", std::span(tolerance))}, {}, progress);
  }
  reference_ = std::move(reference);
}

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

TaskProblem TaskInstance::launches_of(const emu::ModulePtr& module) const {
  TaskProblem problem(module);
  problem.input = to_text(setup_);
  std::vector<emu::Word> addresses(buffers_.size());
  std::ranges::transform(buffers_, addresses.begin(),
                         [&](const emu::Allocation& buffer) { return problem.device.allocate(buffer); });
  const std::vector<size_t> offsets = offsets_in(definition_);
  for (const TaskField* buffer : fields_)
    problem.pointers.push_back(offsets[buffer - definition_.fields.data()]);
  if (module == nullptr) return problem;
  check_entry_points(definition_, *module);
  for (const EntryPoint& entry : definition_.entries) {
    if (const emu::Program* program = module->find(entry.name))
      problem.device.launch(
          {program, grid_of(definition_, setup_, entry), setup_.block_of(entry), 0, struct_with(addresses)});
  }
  problem.busy_threads = problem.most_threads();
  std::vector<std::string> entries(definition_.entries.size());
  std::ranges::transform(definition_.entries, entries.begin(), &EntryPoint::name);
  for (const emu::Program& program : module->programs) {
    if (std::ranges::count(entries, program.name) == 0)
      problem.notes.push_back(fmt::format("The kernel {} is never launched: the task looks for {}.",
                                          program.name, fmt::join(entries, " and ")));
  }
  for (size_t i = 0; i < fields_.size(); ++i) {
    const size_t size = buffers_[i].element.bytes(), count = buffers_[i].storage.size() / size;
    if (!fields_[i]->right.empty()) problem.results.push_back(addresses[i]);
    for (size_t at = 0; !fields_[i]->right.empty() && count <= kMostWatched && at < count; ++at)
      problem.watched.push_back(addresses[i] + at * size);
  }
  return problem;
}

void TaskInstance::paint(emu::Device& device, int width, const Comparison* marks, std::span<Rgba> pixels,
                         Progress& progress) {
  const Buffers ended = device.allocations().last(buffers_.size());
  const size_t buffer =
      std::ranges::find(buffers_, definition_.picture, &emu::Allocation::name) - buffers_.begin();
  if (buffer == buffers_.size()) {
    make_reference(progress);

    return run_own(own_kernel("picture"), pixels.size(), {ended, reference_}, {borrow("picture", pixels)},
                   {width, static_cast<int32_t>(setup_.block.count())}, progress);
  }
  const size_t size = ended[buffer].element.bytes();
  for (size_t i = 0; i < pixels.size(); ++i) {
    const uint8_t* at = ended[buffer].storage.data() + i * size;
    pixels[i] = size == 1 ? grey(at[0]) : opaque(make_rgb(at[0], at[1], at[2]));
  }
  if (marks == nullptr) return;
  for (const uint32_t i : marks->wrong[buffer]) pixels[i] = marked(pixels[i]);
}

}  // namespace pixelrace
