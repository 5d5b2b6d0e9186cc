#include <fmt/format.h>

#include "cuda/emulator/runtime/calls/graph_calls.hpp"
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

uint64_t blocks_of_a_multiprocessor(const Launch& launch) {
  return launch.most_resident_blocks() / kMaxMultiprocessors;
}

void require_room_to_cooperate(const KernelRequest& request) {
  require(!request.is_cooperative ||
              request.launch.grid.count() <= kMultiprocessors * blocks_of_a_multiprocessor(request.launch),
          Status::kCooperativeLaunchTooLarge);
}

KernelRequest request_for(ApiCall& call, Word stub, Dimensions grid, Dimensions block, size_t shared_bytes) {
  return {stub, {&kernel_at(call, stub), grid, block, shared_bytes}, false, call.site};
}

/// A launch with chevrons returns nothing, so its error is lost unless the program asks.
void start(ApiCall& call, KernelRequest request, Word arguments, Word stream_handle, bool returns_nothing) {
  Context& context = call.context;
  Launch& launch = request.launch;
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
    const Status status =
        context.major_version == 12 && is_about_shape ? Status::kInvalidConfiguration : Status::kInvalidValue;
    if (const CapturePoint* point = context.graphs.point_of(stream))
      throw CaptureFault(status, point->capture, "has a size that no card allows");
    throw Failure(status);
  }
  require_room_to_cooperate(request);
  std::vector<Word> addresses(program.parameters.size());
  call.read_bytes(arguments, {reinterpret_cast<uint8_t*>(addresses.data()), addresses.size() * sizeof(Word)});
  for (size_t index = 0; index < addresses.size(); ++index) {
    const Parameter& parameter = program.parameters[index];
    call.read_bytes(addresses[index], std::span(launch.arguments).subspan(parameter.offset, parameter.bytes));
  }
  if (context.graphs.point_of(stream) == nullptr) return enqueue_launch(context, std::move(request), stream);
  context.graphs.capture(stream, {.kind = NodeTask::Kind::kKernel, .kernel = std::move(request)});
}

/// This is cudaKernelNodeParams.
struct KernelNodeParameters {
  Word stub;
  Dimensions grid, block;
  unsigned dynamic_shared_bytes;
  Word arguments, extra;
};

/// This is cudaLaunchConfig_t.
struct LaunchConfiguration {
  Dimensions grid, block;
  size_t dynamic_shared_bytes;
  Word stream, attributes;
  unsigned attribute_count;
};

void launch_with_attributes(ApiCall& call, Word configuration, Word stub, Word arguments) {
  constexpr size_t kAttributeBytes = 72, kOffsetOfValue = 8;
  const auto given = call.read<LaunchConfiguration>(configuration);
  KernelRequest request = request_for(call, stub, given.grid, given.block, given.dynamic_shared_bytes);
  for (unsigned index = 0; index < given.attribute_count; ++index) {
    const Word attribute = given.attributes + index * kAttributeBytes;
    apply_launch_attribute(call, request, call.read<int>(attribute), attribute + kOffsetOfValue);
  }
  start(call, std::move(request), arguments, given.stream, false);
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
  blocks.set(fits ? static_cast<int>(blocks_of_a_multiprocessor(launch)) : 0);
}

}  // namespace

void enqueue_launch(Context& context, KernelRequest request, StreamId stream) {
  Memory& memory = context.memory;
  if (request.is_cooperative && !context.grid_workspaces.contains(stream)) {
    const size_t region = memory.allocate(Residence::kDevice, kGridWorkspaceBytes, request.site);
    memory.allocation(region).name = "the grid's barrier";
    memory.allocation(region).shadow = {};
    context.grid_workspaces[stream] = far_address(region);
  }
  if (request.is_cooperative) request.launch.grid_workspace = context.grid_workspaces[stream];
  const WorkPtr work = context.issue(stream, "the launch of " + request.launch.program->name, request.site);
  context.enqueue(work->after, work->tick,
                  std::make_unique<KernelRun>(context, work, std::move(request.launch)));
}

void apply_launch_attribute(ApiCall& call, KernelRequest& request, int attribute, Word value) {
  // These only tune the caches or the scheduling. An early start is allowed, and never promised.
  constexpr std::array kHints{0, 1, 3, 5, 6, 8, 9, 10, 14};
  constexpr int kCooperative = 2, kClusterSize = 4;
  if (attribute == kCooperative) {
    request.is_cooperative = call.read<int>(value) != 0;
  } else if (std::ranges::count(kHints, attribute) == 0) {
    call.lack(attribute == kClusterSize ? "clusters of blocks"
                                        : fmt::format("the launch attribute number {}", attribute));
  }
}

void launch_as_node(ApiCall& call, Word parameters, Word stream) {
  const auto given = call.read<KernelNodeParameters>(parameters);
  if (given.extra != 0) call.lack("the extra parameters of a kernel's node");
  start(call, request_for(call, given.stub, given.grid, given.block, given.dynamic_shared_bytes),
        given.arguments, stream, false);
}

/// The program gets pointers to a copy of the arguments.
void give_kernel_parameters(ApiCall& call, const KernelRequest& request, Word into) {
  const Launch& launch = request.launch;
  const Word values = call.lend(launch.arguments);
  std::vector<uint8_t> pointers;
  for (const Parameter& parameter : launch.program->parameters)
    append_aligned(pointers, values + parameter.offset);
  Out<KernelNodeParameters>{call, into}.set({request.stub, launch.grid, launch.block,
                                             static_cast<unsigned>(launch.dynamic_shared_bytes),
                                             call.lend(pointers), 0});
}

void add_launch_calls(CallTable& table) {
  table.add_special(
      "cudaLaunchKernel", [](ApiCall& call, Word stub, Word grid, Word grid_z, Word block, Word block_z,
                             Word arguments, size_t shared_bytes, Word stream, bool has_chevrons) {
        start(call, request_for(call, stub, sides_in(grid, grid_z), sides_in(block, block_z), shared_bytes),
              arguments, stream, has_chevrons);
      });
  table.add("cudaLaunchCooperativeKernel",
            [](ApiCall& call, Word stub, Word grid, Word grid_z, Word block, Word block_z, Word arguments,
               size_t shared_bytes, Word stream) {
              KernelRequest request =
                  request_for(call, stub, sides_in(grid, grid_z), sides_in(block, block_z), shared_bytes);
              request.is_cooperative = true;
              start(call, std::move(request), arguments, stream, false);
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
