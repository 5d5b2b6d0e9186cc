// The calls of cuBLAS that compute nothing.
#include <fmt/format.h>

#include "cuda/emulator/runtime/blas/blas.hpp"

namespace pixelrace::emu {
namespace {

/// The other side is the host's, though any memory will do there.
void move_columns(ApiCall& call, int rows, int columns, int bytes, Word from, int from_pitch, Word to,
                  int to_pitch, Word stream) {
  if (rows < 0 || columns < 0 || bytes <= 0 || from_pitch <= 0 || to_pitch <= 0)
    call.misuse(Status::kInvalidValue, "api", "is given a size or a step that is not above 0",
                "The size of an element comes after the number of elements.");
  const bool is_dense = from_pitch == rows && to_pitch == rows;
  const auto size = static_cast<size_t>(bytes);
  copy_rows(call, to, to_pitch * size, from, from_pitch * size, size * rows * (is_dense ? columns : 1),
            is_dense ? 1 : columns, call.name.starts_with("cublasSet"), stream);
}

void add_handle_calls(CallTable& table) {
  table.add("cublasCreate", [](ApiCall& call, Out<Word> handle) {
    handle.set(kFirstBlasHandle + (call.context.blas_handles.size() << kBlasHandleShift));
    call.context.blas_handles.emplace_back();
  });
  table.add("cublasDestroy", [](ApiCall& call, Word handle) {
    require(handle != 0, Status::kInitializationError);
    blas_handle(call, handle).is_destroyed = true;
    call.context.wait(call.context.streams.everything());
  });
  table.add("cublasGetVersion",
            [](ApiCall& call, Word, Out<int> version) { version.set(10'000 * call.context.major_version); });
  table.add("cublasSetStream", [](ApiCall& call, Word handle, Word stream) {
    call.stream(stream);
    blas_handle(call, handle).stream = stream;
  });
  table.add("cublasGetStream", [](ApiCall& call, Word handle, Out<Word> stream) {
    stream.set(blas_handle(call, handle).stream);
  });
  table.add("cublasSetPointerMode", [](ApiCall& call, Word handle, unsigned mode) {
    require(mode <= 1);
    blas_handle(call, handle).are_scalars_on_the_device = mode == 1;
  });
  table.add("cublasGetPointerMode", [](ApiCall& call, Word handle, Out<int> mode) {
    mode.set(blas_handle(call, handle).are_scalars_on_the_device ? 1 : 0);
  });
  table.add("cublasSetMathMode",
            [](ApiCall& call, Word handle, int mode) { blas_handle(call, handle).math_mode = mode; });
  table.add("cublasGetMathMode",
            [](ApiCall& call, Word handle, Out<int> mode) { mode.set(blas_handle(call, handle).math_mode); });
  for (const char* name : {"cublasSetWorkspace", "cublasSetAtomicsMode"})
    table.add(name, [](ApiCall& call, Word handle) { blas_handle(call, handle); });
  for (const char* name :
       {"cublasSetMatrix", "cublasGetMatrix", "cublasSetMatrixAsync", "cublasGetMatrixAsync"})
    table.add(name, move_columns);
  for (const char* name :
       {"cublasSetVector", "cublasGetVector", "cublasSetVectorAsync", "cublasGetVectorAsync"})
    table.add(name,
              [](ApiCall& call, int count, int bytes, Word from, int from_step, Word to, int to_step,
                 Word stream) { move_columns(call, 1, count, bytes, from, from_step, to, to_step, stream); });
}

}  // namespace

BlasHandle& blas_handle(ApiCall& call, Word handle) {
  std::vector<BlasHandle>& all = call.context.blas_handles;
  const Word index = (handle - kFirstBlasHandle) >> kBlasHandleShift;
  if (index >= all.size() || all[index].is_destroyed)
    call.misuse(Status::kInitializationError, "api",
                index >= all.size() ? "is given a handle that was never created"
                                    : "is given a handle that has been destroyed",
                "A handle lives from cublasCreate to cublasDestroy.");
  return all[index];
}

const CallTable& blas_table() {
  static const CallTable kTable = [] {
    CallTable table;
    add_handle_calls(table);
    add_blas_routines(table);
    return table;
  }();
  return kTable;
}

Word blas_status_of(Status status) {
  constexpr Word kNotInitialised = 1, kInvalidValue = 7, kExecutionFailed = 13, kNotSupported = 15;
  return status == Status::kSuccess               ? 0
         : status == Status::kInitializationError ? kNotInitialised
         : status == Status::kInvalidValue        ? kInvalidValue
         : status == Status::kNotSupported        ? kNotSupported
                                                  : kExecutionFailed;
}

}  // namespace pixelrace::emu
