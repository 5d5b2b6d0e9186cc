#include "render/tasks/json/instance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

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
    for (size_t at = 0; !fields_[i]->is_read_only() && count <= kMostWatched && at < count; ++at)
      problem.watched.push_back(addresses[i] + at * size);
  }
  return problem;
}

void TaskInstance::paint(emu::Device& device, int width, const Comparison* marks, std::span<Rgba> pixels,
                         Progress& progress) {
  paint(device.allocations().last(buffers_.size()), width, marks, pixels, progress);
}

void TaskInstance::paint_reference(int width, std::span<Rgba> pixels, Progress& progress) {
  make_reference(progress);
  paint(reference_, width, nullptr, pixels, progress);
}

std::array<float, 2> TaskInstance::ends_of_axes(Progress& progress) {
  std::array<float, 2> ends{};
  if (!definition_.axes.empty())
    run_own(own_kernel("axes"), 1, {buffers_}, {borrow<float>("ends", ends)}, {}, progress);
  return ends;
}

void TaskInstance::paint(Buffers ended, int width, const Comparison* marks, std::span<Rgba> pixels,
                         Progress& progress) {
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
