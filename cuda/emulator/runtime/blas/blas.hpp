// The calls of cuBLAS that programs use as a reference. They are computed natively, in their stream's order.
#pragma once

#include "cuda/emulator/runtime/calls/call.hpp"

namespace pixelrace::emu {

/// A handle is an address where the program has no memory. So a call that the preloaded library lacks, which
/// goes to NVIDIA's own, faults there at once and can be refused by its name.
constexpr Word kFirstBlasHandle = 0x4B00'0000'0000;
constexpr int kBlasHandleShift = 16;
constexpr bool is_in_a_blas_handle(Word address) { return (address - kFirstBlasHandle) >> 40 == 0; }

const CallTable& blas_table();
/// Gives a cublasStatus_t.
Word blas_status_of(Status status);

/// Throws Failure for a handle that is not live.
BlasHandle& blas_handle(ApiCall& call, Word handle);
void add_blas_routines(CallTable& table);

}  // namespace pixelrace::emu
