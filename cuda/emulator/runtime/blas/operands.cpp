#include "cuda/emulator/runtime/blas/operands.hpp"

#include <fmt/format.h>

#include "cuda/emulator/ptx/narrow_float.hpp"

namespace pixelrace::emu {
namespace {

void put_number(uint8_t* bytes, double value, Type type) {
  write_bytes(bytes, type.is_float() ? word_of_real(value, type) : word_of(std::llrint(value)), type.bytes);
}

template <class T>
constexpr Type kTypeOf = sizeof(T) == 4 ? kF32 : kF64;

}  // namespace

void BlasRun::report(std::string_view kind, const std::string& what, const char* hint,
                     const std::string& origin) {
  Observer& observer = context_.observer;
  observer.on_finding({.kind = kind,
                       .verdict = kind == "race" ? Verdict::kRace : Verdict::kFault,
                       .message = fmt::format("{}{} {}.", work_.name, observer.at(work_.site), what),
                       .hint = hint,
                       .places = {{observer.line_of(work_.site), "it " + what}},
                       .origin = origin});
}

BlasRun::Located BlasRun::locate(const BlasArray& array, const char* verb) {
  Memory& memory = context_.memory;
  const Pointer pointer = memory.find(array.address);
  const auto fail = [&](const std::string& what, const char* hint) {
    report("memory", fmt::format("{} {}, {}", verb, array.name, what), hint,
           pointer.residence == Residence::kPageable ? "" : memory.origin_of(pointer.region));
    throw Failure(Status::kIllegalAddress);
  };
  if (array.address == 0) fail("which is a null pointer", "See that its allocation succeeded.");
  if (pointer.residence == Residence::kPageable)
    fail("which is in the host's own memory",
         "Matrices, vectors and lists of them belong on the device. So do scalars, after "
         "CUBLAS_POINTER_MODE_DEVICE.");
  const Buffer& buffer = memory[pointer.region];
  if (buffer.freed_at) fail("which has been freed", "Free a buffer after its last use.");
  const size_t bytes = array.type.bytes, reach = (array.count - 1) * array.pitch + array.length;
  const size_t room = pointer.offset > buffer.bytes ? 0 : (buffer.bytes - pointer.offset) / bytes;
  if (reach > room)
    fail(fmt::format("which spans {} elements of {} bytes, where its buffer has room for {}", reach, bytes,
                     room),
         "cuBLAS stores a matrix by columns, and its leading dimension is the step from one column to the "
         "next.");
  if (pointer.offset % bytes != 0)
    fail("which starts at a misaligned address", "A value must start at a multiple of its own size.");
  Located found{pointer.region};
  const bool is_dense = array.pitch == array.length;
  for (size_t run = 0; run < (is_dense ? 1 : array.count); ++run)
    found.runs.emplace_back(pointer.offset + run * array.pitch * bytes,
                            (is_dense ? reach : array.length) * bytes);
  return found;
}

template <class Visit>
void BlasRun::touch(const BlasArray& array, Touch how, const Visit& visit) {
  if (array.length == 0 || array.count == 0) return;
  Memory& memory = context_.memory;
  const bool writes = how == Touch::kWrite;
  const auto [region, runs] = locate(array, writes ? "writes" : "reads");
  if (!writes) {
    for (const Finding& finding : memory.find_unwritten(
             region, runs, fmt::format("{} reads, as {},", work_.name, array.name), work_.site))
      context_.observer.on_finding(finding);
  }
  const bool is_registered = memory[region].residence == Residence::kRegistered;
  size_t first = 0;
  for (const auto& [offset, count] : runs) {
    const std::span<uint8_t> bytes = memory.allocation(region).bytes().subspan(offset, count);
    if (is_registered && !writes) context_.guest.read(memory[region].address + offset, bytes);
    visit(bytes, std::exchange(first, first + count / array.type.bytes));
    if (is_registered && writes) context_.guest.write(memory[region].address + offset, bytes);
    if (writes) memory.allocation(region).shadow.mark_written(offset, count);
    footprint_.add(region, offset, count, how);
  }
}

template <class T>
std::vector<T> BlasRun::read(const BlasArray& array) {
  std::vector<T> values;
  touch(array, Touch::kRead, [&](std::span<const uint8_t> bytes, size_t first) {
    values.resize(array.length * array.count);
    if (array.type == kTypeOf<T>) return void(std::memcpy(&values[first], bytes.data(), bytes.size()));
    for (size_t at = 0; at < bytes.size(); at += array.type.bytes)
      values[first++] = static_cast<T>(number_at(&bytes[at], array.type));
  });
  if (array.is_reversed) std::ranges::reverse(values);
  return values;
}

template <class T>
void BlasRun::write(const BlasArray& array, std::vector<T> values) {
  if (array.is_reversed) std::ranges::reverse(values);
  touch(array, Touch::kWrite, [&](std::span<uint8_t> bytes, size_t first) {
    if (array.type == kTypeOf<T>) return void(std::memcpy(bytes.data(), &values[first], bytes.size()));
    for (size_t at = 0; at < bytes.size(); at += array.type.bytes)
      put_number(&bytes[at], values[first++], array.type);
  });
}

template std::vector<float> BlasRun::read(const BlasArray&);
template std::vector<double> BlasRun::read(const BlasArray&);
template void BlasRun::write(const BlasArray&, std::vector<float>);
template void BlasRun::write(const BlasArray&, std::vector<double>);

std::vector<Word> BlasRun::read_pointers(const BlasArray& array) {
  std::vector<Word> pointers;
  touch(array, Touch::kRead, [&](std::span<const uint8_t> bytes, size_t /*first*/) {
    for (size_t at = 0; at < bytes.size(); at += sizeof(Word))
      pointers.push_back(read_bytes(&bytes[at], sizeof(Word)));
  });
  return pointers;
}

void BlasRun::require_apart(const BlasArray& result, const BlasArray& input) {
  const Located written = locate(result, "writes"), taken = locate(input, "reads");
  if (written.region != taken.region) return;
  auto other = taken.runs.begin();
  for (const auto& [offset, count] : written.runs) {
    while (other != taken.runs.end() && other->first + other->second <= offset) ++other;
    if (other != taken.runs.end() && other->first < offset + count)
      return report("race",
                    fmt::format("writes {} over {}, which it is still reading", result.name, input.name),
                    "Give the result a buffer of its own.", context_.memory.origin_of(written.region));
  }
}

size_t BlasCall::size(int given) {
  if (given < 0)
    call_.misuse(Status::kInvalidValue, "api", fmt::format("is given {} as a size", given),
                 "See that the arguments are in the right order.");
  return static_cast<size_t>(given);
}

bool BlasCall::is_transposed(int operation) {
  if (operation < 0 || operation > 2)
    call_.misuse(Status::kInvalidValue, "api", "is given no valid operation",
                 "Pass CUBLAS_OP_N or CUBLAS_OP_T.");
  return operation != 0;
}

BlasArray BlasCall::matrix(const char* name, Word address, Type type, int rows, int columns, int pitch) {
  const BlasArray made{name, address, type, size(rows), size(columns), size(pitch)};
  if (pitch < rows)
    call_.misuse(Status::kInvalidValue, "api",
                 fmt::format("is given {} as the leading dimension of {}, which is stored with {} rows",
                             pitch, name, rows),
                 "cuBLAS stores a matrix by columns. For matrices that are stored by rows, swap A with B and "
                 "m with n.");
  return made;
}

BlasArray BlasCall::vector(const char* name, Word address, Type type, int count, int step) {
  return {name,
          address,
          type,
          1,
          static_cast<size_t>(std::max(count, 0)),
          static_cast<size_t>(std::llabs(step)),
          step < 0};
}

BlasScalar BlasCall::scalar(const char* name, Word address, Type type) {
  if (handle_.are_scalars_on_the_device) return {{name, address, type}};
  if (is_far(address))
    call_.misuse(Status::kInvalidValue, "memory",
                 fmt::format("reads {} on the host, but it is on the device", name),
                 "Pass the address of a variable of the host's, or set CUBLAS_POINTER_MODE_DEVICE.");
  std::array<uint8_t, sizeof(Word)> bytes{};
  call_.read_bytes(address, std::span(bytes).first(type.bytes));
  return {{name, address, type}, number_at(bytes.data(), type)};
}

WorkPtr BlasCall::issue(std::function<void(BlasRun&)> routine) {
  Context& context = call_.context;
  WorkPtr work = context.issue(call_.stream(handle_.stream), call_.name, call_.site);
  context.enqueue(work, [&context, work, routine = std::move(routine)](Footprint& footprint) {
    try {
      BlasRun run(context, *work, footprint);
      routine(run);
    } catch (const Failure& failure) {
      context.breakdown = {failure.status};
    }
  });
  return work;
}

void BlasCall::enqueue(std::function<void(BlasRun&)> routine) { issue(std::move(routine)); }

void BlasCall::enqueue(Word result, Type type, const std::function<double(BlasRun&)>& routine) {
  if (handle_.are_scalars_on_the_device)
    return enqueue([=](BlasRun& run) { run.write<double>({"result", result, type}, {routine(run)}); });
  if (is_far(result))
    call_.misuse(Status::kInvalidValue, "memory", "writes its result on the host, but that is on the device",
                 "Pass the address of a variable of the host's, or set CUBLAS_POINTER_MODE_DEVICE.");
  if (const CapturePoint* point = call_.context.graphs.point_of(call_.stream(handle_.stream)))
    throw CaptureFault(Status::kCaptureUnsupported, point->capture,
                       "waits for a stream that is being captured");
  const auto bytes = std::make_shared<std::array<uint8_t, sizeof(Word)>>();
  call_.context.wait(issue([=](BlasRun& run) { put_number(bytes->data(), routine(run), type); })->end());
  call_.write_bytes(result, std::span(*bytes).first(type.bytes));
}

}  // namespace pixelrace::emu
