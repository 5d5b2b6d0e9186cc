// Copies and memsets. What each waits for follows "API synchronization behavior" in the runtime's reference.
#include <fmt/format.h>

#include "cuda/emulator/runtime/calls/array_calls.hpp"
#include "cuda/emulator/runtime/calls/graph_calls.hpp"

namespace pixelrace::emu {
namespace {

enum class Direction : int { kHostToHost, kToDevice, kToHost, kOnDevice, kInferred };

/// The width is in bytes.
struct CopyShape {
  size_t width, height = 1, depth = 1;

  size_t rows() const { return height * depth; }
  bool is_empty() const { return width == 0 || height == 0 || depth == 0; }
};

struct CopySide {
  Word address;
  size_t pitch = 0, slice_pitch = 0;
  Pointer pointer{};

  size_t start_of(size_t row, const CopyShape& shape) const {
    return row / shape.height * slice_pitch + row % shape.height * pitch;
  }
  bool is_pageable() const { return pointer.residence == Residence::kPageable; }
};

/// Sets the side's pointer. Throws Failure if the shape does not fit there.
void locate(ApiCall& call, CopySide& side, const CopyShape& shape, const char* verb) {
  Memory& memory = call.context.memory;
  side.pointer = memory.find(side.address);
  if (side.address == 0)
    call.misuse(Status::kInvalidValue, "memory", fmt::format("{} a null pointer's memory", verb),
                "See that its allocation succeeded.");
  const double reach = static_cast<double>(shape.depth - 1) * static_cast<double>(side.slice_pitch) +
                       static_cast<double>(shape.height - 1) * static_cast<double>(side.pitch) +
                       static_cast<double>(shape.width);
  if (side.is_pageable()) {
    if (const auto size = call.context.guest.overrun_block(
            side.address, static_cast<size_t>(std::min<double>(reach, kDeviceBytes))))
      call.misuse(
          Status::kInvalidValue, "memory",
          fmt::format("{} {:.0f} bytes, in a buffer of the host's that has at most {}", verb, reach, *size),
          "Both malloc and this call count in bytes, and not in elements.");
    return;
  }
  const size_t region = side.pointer.region, bytes = memory[region].bytes;
  if (memory.allocation(region).is_on_the_heap)
    call.misuse(Status::kInvalidValue, "memory", fmt::format("{} a block that a kernel has allocated", verb),
                "Only kernels can reach that. Let one copy it to or from a buffer from cudaMalloc.",
                memory.origin_of(region));
  if (memory[region].freed_at)
    call.misuse(Status::kInvalidValue, "memory",
                fmt::format("{} a buffer that has been {}", verb, memory.allocation(region).fate()),
                sentence(memory.allocation(region).hint_after_its_end()), memory.origin_of(region));
  if (side.pointer.offset > bytes || reach > static_cast<double>(bytes - side.pointer.offset))
    call.misuse(Status::kInvalidValue, "memory",
                fmt::format("{} {:.0f} bytes from byte {} on, in a buffer of {}", verb, reach,
                            static_cast<int64_t>(side.pointer.offset), bytes),
                "Both the allocation and this call count in bytes, and not in elements.",
                memory.origin_of(region),
                {{far_address(region) + side.pointer.offset,
                  static_cast<size_t>(std::min<double>(reach, kDeviceBytes))}});
}

/// A copy that has its place in a stream. Pageable memory is read before that, and written after.
struct Copy {
  Context& context;
  CopySide to, from;
  CopyShape shape;
  WorkPtr work;
  std::vector<uint8_t> staged;
  /// If the copy can run within its call, nothing is staged, and the call moves the pageable side's bytes
  /// itself.
  bool is_direct = false;

  std::span<uint8_t> row_of(const CopySide& side, size_t row) {
    if (side.is_pageable() && is_direct) return row_of(&side == &to ? from : to, row);
    if (side.is_pageable()) return std::span(staged).subspan(row * shape.width, shape.width);
    return context.memory.allocation(side.pointer.region)
        .bytes()
        .subspan(side.pointer.offset + side.start_of(row, shape), shape.width);
  }

  Word host_address_of(const CopySide& side, size_t row) const {
    return context.memory[side.pointer.region].address + side.pointer.offset + side.start_of(row, shape);
  }

  void run(Footprint& footprint) {
    Memory& memory = context.memory;
    for (const CopySide* side : {&to, &from}) {
      if (!side->is_pageable() && memory[side->pointer.region].freed_at) return;
    }
    std::vector<Memory::Range> taken;
    for (size_t row = 0; row < shape.rows(); ++row) {
      const std::span<uint8_t> source = row_of(from, row), target = row_of(to, row);
      const size_t from_offset = from.pointer.offset + from.start_of(row, shape),
                   to_offset = to.pointer.offset + to.start_of(row, shape);
      if (from.pointer.residence == Residence::kRegistered)
        context.guest.read(host_address_of(from, row), source);
      if (target.data() != source.data()) std::memmove(target.data(), source.data(), shape.width);
      if (to.pointer.residence == Residence::kRegistered)
        context.guest.write(host_address_of(to, row), target);
      if (!from.is_pageable()) {
        footprint.add(from.pointer.region, from_offset, shape.width, Touch::kRead);
        if (is_on_the_host(to.pointer.residence)) taken.emplace_back(from_offset, shape.width);
      }
      if (to.is_pageable()) continue;
      footprint.add(to.pointer.region, to_offset, shape.width, Touch::kWrite);
      UnwrittenBytes& shadow = memory.allocation(to.pointer.region).shadow;
      if (is_on_the_host(from.pointer.residence) || is_on_the_host(to.pointer.residence)) {
        shadow.mark_written(to_offset, shape.width);
      } else {
        shadow.copy(memory.allocation(from.pointer.region).shadow, from_offset, to_offset, shape.width);
      }
    }
    if (!is_on_the_host(from.pointer.residence) && !to.is_pageable()) pass_on_type();
    if (taken.empty()) return;
    for (const Finding& finding :
         memory.find_unwritten(from.pointer.region, taken, work->name + " fetches", work->site))
      context.observer.on_finding(finding);
  }

  /// A buffer that no kernel has seen holds what it was copied from, with the same padding.
  void pass_on_type() {
    Allocation& target = context.memory.allocation(to.pointer.region);
    const BufferView source =
        context.memory.allocation(from.pointer.region).view_at(static_cast<int64_t>(from.pointer.offset));
    if (target.views.empty() && target.type == nullptr && source.type != nullptr &&
        (from.pointer.offset - source.offset) % source.type->bytes == 0)
      target.views = {{to.pointer.offset, target.name, source.type}};
  }
};

void require_direction(ApiCall& call, const CopySide& to, const CopySide& from, Direction direction) {
  const bool to_device = direction == Direction::kToDevice || direction == Direction::kOnDevice,
             from_device = direction == Direction::kToHost || direction == Direction::kOnDevice;
  if ((to_device && to.is_pageable()) || (from_device && from.is_pageable()))
    call.misuse(Status::kInvalidValue, "memory",
                fmt::format("is told that its {} is on the device, but that is memory of the host",
                            to_device && to.is_pageable() ? "destination" : "source"),
                "Pass the device pointer itself, with no &. The destination comes first. A __device__ or "
                "__constant__ variable "
                "needs cudaMemcpyToSymbol or cudaMemcpyFromSymbol.");
}

/// A graph may run long after its buffers have gone.
bool report_if_freed(Context& context, const Work& work, const CopySide& side) {
  if (side.is_pageable() || !context.memory[side.pointer.region].freed_at) return false;
  context.observer.on_finding(
      {.kind = "memory",
       .verdict = Verdict::kFault,
       .message = fmt::format("{}{} runs after its buffer has been freed.", work.name,
                              context.observer.at(work.site)),
       .hint = "Free a buffer after its last use. A graph keeps the addresses that it was made with.",
       .places = {{context.observer.line_of(work.site), "it uses a buffer that has been freed"}},
       .origin = context.memory.origin_of(side.pointer.region)});
  return true;
}

/// A node reads and writes pageable memory each time that it runs.
void capture_copy(ApiCall& call, const Copy& plan, StreamId stream, bool is_synchronous) {
  const auto made = std::make_shared<Copy>(plan);
  made->work = call.context.issue(stream, call.name, call.site);
  if (is_synchronous) call.context.wait(made->work->end());
  call.context.enqueue(made->work, [made](Footprint& footprint) {
    Context& context = made->context;
    const CopySide &to = made->to, &from = made->from;
    const CopyShape& shape = made->shape;
    if (report_if_freed(context, *made->work, to) || report_if_freed(context, *made->work, from)) return;
    if (from.is_pageable() || to.is_pageable()) made->staged.resize(shape.width * shape.rows());
    for (size_t row = 0; from.is_pageable() && row < shape.rows(); ++row)
      context.guest.read(from.address + from.start_of(row, shape), made->row_of(from, row));
    made->run(footprint);
    for (size_t row = 0; to.is_pageable() && row < shape.rows(); ++row)
      context.guest.write(to.address + to.start_of(row, shape), made->row_of(to, row));
  });
}

/// With no stream, the call is the synchronous form.
void copy(ApiCall& call, CopySide to, CopySide from, const CopyShape& shape, Direction direction,
          std::optional<Word> stream_handle) {
  Context& context = call.context;
  const StreamId stream = call.stream(stream_handle.value_or(0));
  if (direction < Direction::kHostToHost || direction > Direction::kInferred)
    call.misuse(Status::kInvalidDirection, "api", "is given no valid direction",
                "cudaMemcpyDefault always does.");
  if (shape.is_empty()) return;
  if (shape.rows() > 1 && shape.width > std::min(to.pitch, from.pitch))
    call.misuse(Status::kInvalidPitch, "api", "is given rows that are wider than their pitch",
                "Both the width and the pitches are in bytes.");
  locate(call, to, shape, "writes");
  locate(call, from, shape, "reads");
  require_direction(call, to, from, direction);
  if (context.graphs.point_of(stream) != nullptr)
    return capture_copy(call, {context, to, from, shape}, stream, !stream_handle);
  const bool is_synchronous = !stream_handle, is_within_the_host = is_on_the_host(to.pointer.residence) &&
                                                                   is_on_the_host(from.pointer.residence);
  // A copy from pageable memory to the device waits for its stream, and returns once it has staged the bytes.
  const bool is_staged = from.is_pageable() && to.pointer.residence == Residence::kDevice;
  const bool waits = to.is_pageable() || is_within_the_host ||
                     (is_synchronous && !is_staged &&
                      (can_host_reach(to.pointer.residence) || can_host_reach(from.pointer.residence)));
  if (from.is_pageable() && (is_synchronous || waits)) context.wait(context.streams.front(stream));
  require(static_cast<double>(shape.width) * static_cast<double>(shape.rows()) <= kDeviceBytes);
  const auto made = std::make_shared<Copy>(Copy{context, to, from, shape});
  made->is_direct = (is_staged || (to.is_pageable() && from.pointer.residence == Residence::kDevice)) &&
                    !context.breakdown && context.is_idle();
  if ((from.is_pageable() || to.is_pageable()) && !made->is_direct)
    made->staged.resize(shape.width * shape.rows());
  for (size_t row = 0; from.is_pageable() && row < shape.rows(); ++row)
    call.read_bytes(from.address + from.start_of(row, shape), made->row_of(from, row));
  made->work = context.issue(stream, call.name, call.site);
  context.enqueue(made->work, [made](Footprint& footprint) { made->run(footprint); });
  if (waits) context.wait(made->work->end());
  for (size_t row = 0; to.is_pageable() && row < shape.rows(); ++row)
    call.write_bytes(to.address + to.start_of(row, shape), made->row_of(to, row));
}

/// So many bytes of the value repeat.
void fill(ApiCall& call, CopySide to, int value, const CopyShape& shape, std::optional<Word> stream_handle,
          size_t value_bytes = 1) {
  Context& context = call.context;
  const StreamId stream = call.stream(stream_handle.value_or(0));
  if (shape.is_empty()) return;
  if (shape.rows() > 1 && shape.width > to.pitch)
    call.misuse(Status::kInvalidValue, "api", "is given rows that are wider than their pitch",
                "Both the width and the pitch are in bytes.");
  locate(call, to, shape, "writes");
  if (to.is_pageable())
    call.misuse(Status::kInvalidValue, "memory", "is given memory of the host",
                "Use memset there. cudaGetSymbolAddress gives the address of a __device__ variable.");
  const WorkPtr work = context.issue(stream, call.name, call.site);
  context.enqueue(work, [&context, work, to, value, value_bytes, shape](Footprint& footprint) {
    if (report_if_freed(context, *work, to)) return;
    const Buffer& buffer = context.memory[to.pointer.region];
    Allocation& target = context.memory.allocation(to.pointer.region);
    for (size_t row = 0; row < shape.rows(); ++row) {
      const size_t offset = to.pointer.offset + to.start_of(row, shape);
      const std::span<uint8_t> bytes = target.bytes().subspan(offset, shape.width);
      std::memset(bytes.data(), value, bytes.size());
      for (size_t at = 0; value_bytes > 1 && at < bytes.size(); at += value_bytes)
        write_bytes(&bytes[at], word_of(value), value_bytes);
      if (buffer.residence == Residence::kRegistered) context.guest.write(buffer.address + offset, bytes);
      target.shadow.mark_written(offset, shape.width);
      footprint.add(to.pointer.region, offset, shape.width, Touch::kWrite);
    }
  });
  if (!stream_handle && can_host_reach(to.pointer.residence)) context.wait(work->end());
}

const Buffer& symbol_at(ApiCall& call, Word symbol) {
  const std::optional<size_t> region = call.context.modules.region_of_variable(symbol);
  if (!region)
    call.misuse(Status::kInvalidSymbol, "api", "is given no __device__ or __constant__ variable",
                "Pass the variable itself, with no & and no quotes.");
  return call.context.memory[region.value()];
}

CopySide symbol_side(ApiCall& call, Word symbol, size_t offset, Direction direction, Direction usual) {
  if (direction != usual && direction != Direction::kOnDevice && direction != Direction::kInferred)
    call.misuse(Status::kInvalidDirection, "api", "is given a direction in which the variable is on the host",
                "Leave the direction out.");
  return {symbol_at(call, symbol).address + offset};
}

/// This is cudaMemcpy3DParms.
struct Copy3D {
  struct Side {
    Word array;
    size_t x, y, z;
    Word address;
    size_t pitch, width, height;
  } from, to;
  CopyShape shape;
  Direction direction;
};

void copy_3d(ApiCall& call, Word parameters, std::optional<Word> stream) {
  const auto given = call.read<Copy3D>(parameters);
  CopyShape shape = given.shape;
  // With an array, the width counts in its texels.
  if (const Word array = given.from.array != 0 ? given.from.array : given.to.array; array != 0)
    shape.width *= array_of(call, array).format.bytes();
  const auto start_of = [&](const Copy3D::Side& side) -> CopySide {
    if (side.array == 0)
      return {side.address + (side.z * side.height + side.y) * side.pitch + side.x, side.pitch,
              side.pitch * side.height};
    const CudaArray& array = array_of(call, side.array);
    const ArraySide found = side_in_array(call, array, {side.x * array.format.bytes(), side.y, side.z},
                                          {shape.width, shape.height, shape.depth});
    return {found.address, found.pitch, found.slice_pitch};
  };
  const CopySide to = start_of(given.to);
  copy(call, to, start_of(given.from), shape, given.direction, stream);
}

/// The synchronous form has no such word.
std::optional<Word> if_async(const ApiCall& call, Word stream) {
  return call.name.ends_with("Async") || call.name.starts_with("cudaGraph") ? std::optional(stream)
                                                                            : std::nullopt;
}

}  // namespace

void fill_as_node(ApiCall& call, Word parameters, Word stream) {
  struct Parameters {
    Word address;
    size_t pitch;
    int value;
    unsigned value_bytes;
    size_t width, height;
  };
  const auto given = call.read<Parameters>(parameters);
  require((given.value_bytes == 1 || given.value_bytes == 2 || given.value_bytes == 4) &&
          given.width <= kDeviceBytes);
  fill(call, {given.address, given.pitch}, given.value, {given.width * given.value_bytes, given.height},
       stream, given.value_bytes);
}

void copy_rows(ApiCall& call, Word to, size_t to_pitch, Word from, size_t from_pitch, size_t width,
               size_t height, bool is_to_the_device, Word stream) {
  copy(call, {to, to_pitch}, {from, from_pitch}, {width, height},
       is_to_the_device ? Direction::kToDevice : Direction::kToHost, if_async(call, stream));
}

void add_copy_calls(CallTable& table) {
  const auto copy_1d = [](ApiCall& call, Word to, Word from, size_t bytes, Direction direction, Word stream) {
    copy(call, {to}, {from}, {bytes}, direction, if_async(call, stream));
  };
  table.add("cudaMemcpy", copy_1d);
  table.add("cudaMemcpyAsync", copy_1d);
  const auto copy_2d = [](ApiCall& call, Word to, size_t to_pitch, Word from, size_t from_pitch, size_t width,
                          size_t height, Direction direction, Word stream) {
    copy(call, {to, to_pitch}, {from, from_pitch}, {width, height}, direction, if_async(call, stream));
  };
  table.add("cudaMemcpy2D", copy_2d);
  table.add("cudaMemcpy2DAsync", copy_2d);
  const auto copy_box = [](ApiCall& call, Word parameters, Word stream) {
    copy_3d(call, parameters, if_async(call, stream));
  };
  table.add("cudaMemcpy3D", copy_box);
  table.add("cudaMemcpy3DAsync", copy_box);
  const auto copy_peer = [](ApiCall& call, Word to, int to_device, Word from, int from_device, size_t bytes,
                            Word stream) {
    require(to_device == 0 && from_device == 0, Status::kInvalidDevice);
    copy(call, {to}, {from}, {bytes}, Direction::kOnDevice, if_async(call, stream));
  };
  table.add("cudaMemcpyPeer", copy_peer);
  table.add("cudaMemcpyPeerAsync", copy_peer);
  // The preloaded library has made the numbers already.
  for (const char* kind : {"", "LongLong", "Uniform", "UniformDouble", "Normal", "NormalDouble", "LogNormal",
                           "LogNormalDouble", "Poisson"}) {
    table.add_special((std::string("curandGenerate") + kind).c_str(),
                      [](ApiCall& call, Word to, Word from, size_t bytes, Word stream) {
                        if (call.context.graphs.point_of(call.stream(stream)) != nullptr)
                          call.lack("cuRAND in a graph");
                        copy(call, {to}, {from}, {bytes}, Direction::kToDevice, stream);
                      });
  }
  const auto to_symbol = [](ApiCall& call, Word symbol, Word from, size_t bytes, size_t offset,
                            Direction direction, Word stream) {
    copy(call, symbol_side(call, symbol, offset, direction, Direction::kToDevice), {from}, {bytes}, direction,
         if_async(call, stream));
  };
  table.add("cudaMemcpyToSymbol", to_symbol);
  table.add("cudaMemcpyToSymbolAsync", to_symbol);
  const auto from_symbol = [](ApiCall& call, Word to, Word symbol, size_t bytes, size_t offset,
                              Direction direction, Word stream) {
    copy(call, {to}, symbol_side(call, symbol, offset, direction, Direction::kToHost), {bytes}, direction,
         if_async(call, stream));
  };
  table.add("cudaMemcpyFromSymbol", from_symbol);
  table.add("cudaMemcpyFromSymbolAsync", from_symbol);
  table.add("cudaGetSymbolAddress", [](ApiCall& call, Out<Word> address, Word symbol) {
    address.set(symbol_at(call, symbol).address);
  });
  table.add("cudaGetSymbolSize",
            [](ApiCall& call, Out<size_t> bytes, Word symbol) { bytes.set(symbol_at(call, symbol).bytes); });

  const auto fill_1d = [](ApiCall& call, Word to, int value, size_t bytes, Word stream) {
    fill(call, {to}, value, {bytes}, if_async(call, stream));
  };
  table.add("cudaMemset", fill_1d);
  table.add("cudaMemsetAsync", fill_1d);
  const auto fill_2d = [](ApiCall& call, Word to, size_t pitch, int value, size_t width, size_t height,
                          Word stream) {
    fill(call, {to, pitch}, value, {width, height}, if_async(call, stream));
  };
  table.add("cudaMemset2D", fill_2d);
  table.add("cudaMemset2DAsync", fill_2d);
  const auto fill_3d = [](ApiCall& call, Word to, size_t pitch, size_t rows, int value, size_t width,
                          size_t height, size_t depth, Word stream) {
    fill(call, {to, pitch, pitch * rows}, value, {width, height, depth}, if_async(call, stream));
  };
  table.add_special("cudaMemset3D", fill_3d);
  table.add_special("cudaMemset3DAsync", fill_3d);
}

}  // namespace pixelrace::emu
