#include <fmt/format.h>

#include "cuda/emulator/runtime/calls/call.hpp"
#include "cuda/emulator/runtime/kernel_run.hpp"

namespace pixelrace::emu {
namespace {

const Program& kernel_at(ApiCall& call, Word stub) {
  const Program* program = call.context.modules.kernel(stub);
  require(program != nullptr, Status::kInvalidFunction);
  return *program;
}

size_t most_dynamic_bytes(ApiCall& call, const Program& program) {
  const auto found = call.context.most_dynamic_shared_bytes.find(&program);
  return found != call.context.most_dynamic_shared_bytes.end()
             ? found->second
             : kMaxSharedBytes - program.static_shared_bytes;
}

/// A dim3 comes as two words.
Dimensions sides_in(Word first, Word second) {
  return {static_cast<uint32_t>(first), static_cast<uint32_t>(first >> 32), static_cast<uint32_t>(second)};
}

/// A launch with chevrons returns nothing, so its error is lost unless the program asks.
void start(ApiCall& call, Launch launch, Word arguments, Word stream_handle, bool returns_nothing) {
  Context& context = call.context;
  const Program& program = *launch.program;
  call.name = "The launch of " + program.name;
  const StreamId stream = call.stream(stream_handle);
  launch.arguments.resize(program.parameter_bytes);
  try {
    launch.check(program.static_shared_bytes + most_dynamic_bytes(call, program));
  } catch (const KernelError& error) {
    const auto text_of = [](const Dimensions& shape) {
      return fmt::format("({}, {}, {})", shape.sides[0], shape.sides[1], shape.sides[2]);
    };
    if (returns_nothing)
      ++call.thread.unheard
            .try_emplace(call.site,
                         fmt::format("{}{} fails, and the program never asks for the error. It has a grid of "
                                     "{} and a block of {}, but {}.",
                                     call.name, context.observer.at(call.site), text_of(launch.grid),
                                     text_of(launch.block), error.what()),
                         0)
            .first->second.second;
    const bool is_about_shape = launch.dynamic_shared_bytes <= most_dynamic_bytes(call, program);
    throw Failure(context.major_version == 12 && is_about_shape ? Status::kInvalidConfiguration
                                                                : Status::kInvalidValue);
  }
  std::vector<Word> addresses(program.parameters.size());
  call.read_bytes(arguments, {reinterpret_cast<uint8_t*>(addresses.data()), addresses.size() * sizeof(Word)});
  for (size_t index = 0; index < addresses.size(); ++index) {
    const Parameter& parameter = program.parameters[index];
    call.read_bytes(addresses[index], std::span(launch.arguments).subspan(parameter.offset, parameter.bytes));
  }
  const WorkPtr work = context.issue(stream, "the launch of " + program.name, call.site);
  context.enqueue(work->after, work->tick, std::make_unique<KernelRun>(context, work, std::move(launch)));
}

/// This is cudaLaunchConfig_t.
struct LaunchConfiguration {
  Dimensions grid, block;
  size_t dynamic_shared_bytes;
  Word stream, attributes;
  unsigned attribute_count;
};

void launch_with_attributes(ApiCall& call, Word configuration, Word stub, Word arguments) {
  // These only tune the caches or the scheduling. An early start is allowed, and never promised.
  constexpr std::array kHints{0, 1, 3, 5, 6, 8, 9, 10, 14};
  constexpr size_t kAttributeBytes = 72;
  const auto given = call.read<LaunchConfiguration>(configuration);
  for (unsigned index = 0; index < given.attribute_count; ++index) {
    const int attribute = call.read<int>(given.attributes + index * kAttributeBytes);
    if (std::ranges::count(kHints, attribute) == 0)
      call.lack(fmt::format("the launch attribute number {}", attribute));
  }
  start(call, {&kernel_at(call, stub), given.grid, given.block, given.dynamic_shared_bytes}, arguments,
        given.stream, false);
}

int most_threads_of(const Program& program) {
  return static_cast<int>(program.most_threads > 0 ? program.most_threads : kMaxBlockThreads);
}

/// This is cudaFuncAttributes.
struct FunctionAttributes {
  size_t shared_bytes, constant_bytes, local_bytes;
  int most_threads, registers, ptx_version, binary_version, caches_loads, most_dynamic_bytes, carveout;
  std::array<int, 23> others;
};

void get_function_attributes(ApiCall& call, Out<FunctionAttributes> attributes, Word stub) {
  // With so few registers, a card holds all the threads that it can.
  constexpr int kRegisters = 32, kNoPreference = -1;
  const Program& program = kernel_at(call, stub);
  const int architecture = call.context.modules.architecture();
  attributes.set({program.static_shared_bytes, 0, program.local_bytes, most_threads_of(program), kRegisters,
                  architecture, architecture, 0, static_cast<int>(most_dynamic_bytes(call, program)),
                  kNoPreference});
}

void set_function_attribute(ApiCall& call, Word stub, int attribute, int value) {
  constexpr int kMostDynamicBytes = 8, kCarveout = 9;
  const Program& program = kernel_at(call, stub);
  if (attribute == kCarveout) return;
  if (attribute != kMostDynamicBytes) call.lack("clusters of blocks");
  require(value >= 0 && value + program.static_shared_bytes <= kMostSharedBytesOfABlock);
  call.context.most_dynamic_shared_bytes[&program] = value;
}

void get_occupancy(ApiCall& call, Out<int> blocks, Word stub, int threads, size_t dynamic_bytes) {
  const Program& program = kernel_at(call, stub);
  require(threads > 0);
  const bool fits = threads <= most_threads_of(program) && dynamic_bytes <= most_dynamic_bytes(call, program);
  const Launch launch{&program, 1, static_cast<uint32_t>(threads), dynamic_bytes};
  blocks.set(fits ? static_cast<int>(launch.most_resident_blocks() / kMaxMultiprocessors) : 0);
}

}  // namespace

void add_launch_calls(CallTable& table) {
  table.add_special(
      "cudaLaunchKernel", [](ApiCall& call, Word stub, Word grid, Word grid_z, Word block, Word block_z,
                             Word arguments, size_t shared_bytes, Word stream, bool has_chevrons) {
        start(call, {&kernel_at(call, stub), sides_in(grid, grid_z), sides_in(block, block_z), shared_bytes},
              arguments, stream, has_chevrons);
      });
  table.add("cudaLaunchKernelExC", launch_with_attributes);
  table.add("cudaFuncGetAttributes", get_function_attributes);
  table.add("cudaFuncSetAttribute", set_function_attribute);
  table.add("cudaOccupancyMaxActiveBlocksPerMultiprocessor", get_occupancy);
  table.add("cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags", get_occupancy);
  table.add_special("__cudaInitModule",
                    [](ApiCall& call, Word binary) { call.context.modules.load(binary); });
}

}  // namespace pixelrace::emu
