#include "cuda/emulator/runtime/server.hpp"

#include <fmt/format.h>

#include "cuda/emulator/runtime/blas/blas.hpp"
#include "cuda/emulator/runtime/calls/graph_calls.hpp"
#include "cuda/emulator/runtime/stand_in/blas_protocol.hpp"

namespace pixelrace::emu {
namespace {

using preload::AfterFault;
using preload::Command;
using Answer = decltype(Command::words);

Status carry_out(ApiCall& call, const CallTable& table, std::span<const Word> words) {
  const bool clears_the_error = call.name == "cudaGetLastError";
  const CallTable::Row* row = table.find(call.name);
  if (row == nullptr) call.lack(call.name);
  call.context.watch.note_call();
  // A program that turns to something else has coped with its failed capture.
  if (!call.name.starts_with("cudaGraph")) call.thread.failed_capture.reset();
  Status status = Status::kSuccess;
  try {
    check_against_captures(call, words[0]);
    if (row->needs == CallTable::Needs::kWorkingDevice) {
      if (const auto& breakdown = call.context.breakdown; breakdown && breakdown->is_known)
        throw Failure(breakdown->status);
      if (call.thread.runs_callbacks)
        call.misuse(Status::kNotPermitted, "api", "is called from a callback",
                    "A function that a stream calls may not use CUDA.");
    }
    row->run(call, words);
  } catch (const CaptureFault& fault) {
    status = fault.status;
    if (!fault.capture->fault)
      fault.capture->fault = capture_finding(call, fault.what_it_does, fault.capture->site);
  } catch (const Failure& failure) {
    status = failure.status;
  } catch (const KernelError& error) {
    Finding reason = finding_of(error, *call.context.observer.source());
    reason.places.push_back({call.context.observer.line_of(call.site), "the program needs it here"});
    call.context.observer.on_refusal(reason);
    throw Stopped();
  }
  if (status != Status::kSuccess && status != Status::kNotReady) call.thread.last_error = status;
  if (clears_the_error) call.thread.last_error = Status::kSuccess;
  return status;
}

void report_wild_host_access(Context& context, size_t region, Site site) {
  const bool is_freed = can_host_reach(context.memory[region].residence) && context.memory[region].freed_at;
  const std::string deed = is_freed ? "uses a buffer that has been freed" : "uses a pointer to device memory";
  context.observer.on_finding(
      {.kind = "memory",
       .verdict = Verdict::kFault,
       .message = fmt::format("The host {}{}, and crashes.", deed, context.observer.at(site)),
       .hint = is_freed ? "Free a buffer after its last use."
                        : "Only kernels can follow such a pointer. Fetch the data with cudaMemcpy, or use "
                          "cudaMallocManaged.",
       .places = {{context.observer.line_of(site), "the host " + deed}},
       .origin = context.memory.origin_of(region)});
}

Answer judge_fault(ApiCall& call, Word address, bool writes, Word registers) {
  Context& context = call.context;
  if (is_in_a_blas_handle(address) && !context.blas_handles.empty())
    context.observer.refuse(call.site, context.observer.explain_driver_use(call.site));
  const Pointer pointer = context.memory.find(address);
  if (pointer.residence != Residence::kPageable && context.memory[pointer.region].is_watchable) {
    context.judge_host(pointer, 1, writes, call.site);
    const std::optional<preload::Protection> afterwards = context.watch.take_step(pointer, writes);
    return {static_cast<Word>(afterwards ? AfterFault::kStep : AfterFault::kRetry),
            static_cast<Word>(afterwards.value_or(preload::Protection::kOpen))};
  }
  std::optional<size_t> region =
      pointer.residence != Residence::kPageable ? std::optional(pointer.region) : std::nullopt;
  // The processor does not name a device's address when it refuses one, but a register still holds it.
  std::array<Word, preload::kGeneralRegisters> held{};
  if (registers != 0) context.guest.read(registers, {reinterpret_cast<uint8_t*>(held.data()), sizeof held});
  for (const Word value : held) {
    if (!region && far_region_of(value) < context.memory.size()) region = far_region_of(value);
  }
  if (region) report_wild_host_access(context, *region, call.site);
  return {static_cast<Word>(AfterFault::kCrash)};
}

Answer next_callback(ApiCall& call) {
  Context& context = call.context;
  if (std::exchange(call.thread.runs_callbacks, true)) {
    context.callbacks.front()->has_returned = true;
    context.callbacks.pop_front();
    context.advance();
    context.changed.notify_all();
  }
  while (!context.wait_until([&] { return !context.callbacks.empty(); }, std::chrono::milliseconds(50)))
    continue;
  return context.callbacks.front()->words;
}

Answer answer(Context& context, HostThread& thread, const preload::Request& request) {
  const auto& words = request.words;
  ApiCall call{context, thread, request.name.data(), context.observer.site_of(request.stack)};
  context.modules.read_registrations(request.registrations);
  if (call.name == preload::kFault) return judge_fault(call, words[0], words[1] != 0, words[2]);
  if (call.name == preload::kCrash) {
    context.observer.on_crash(call.site, static_cast<int>(words[0]));
    return {};
  }
  if (call.name == preload::kNextCallback) return next_callback(call);
  if (call.name == preload::kDriver)
    context.observer.refuse(call.site, context.observer.explain_driver_use(call.site));
  if (call.name == preload::kTransfer) {
    const Pointer pointer = context.memory.find(words[0]);
    if (pointer.residence != Residence::kPageable && pointer.offset < context.memory[pointer.region].bytes) {
      context.judge_host(pointer, words[1], words[2] != 0, call.site);
      context.watch.open(pointer.region, {pointer.offset, words[1]});
    }
    return {};
  }
  call.is_per_thread = call.name.ends_with("_ptsz") || call.name.ends_with("_ptds");
  if (const size_t at = call.name.find("_v"); at != std::string::npos) call.version = call.name[at + 2] - '0';
  call.name = call.name.substr(0, call.name.find('_', 2));
  if (!call.name.starts_with("cublas")) return {static_cast<Word>(carry_out(call, call_table(), words))};
  // The errors of cuBLAS are not the runtime's.
  const Status earlier = thread.last_error;
  const Status status = carry_out(call, blas_table(), call.read<preload::BlasArguments>(words[0]));
  thread.last_error = earlier;
  return {blas_status_of(status)};
}

/// Returns false if the process cannot go on.
template <class Step>
bool attempt(Context& context, const Step& step) {
  try {
    context.progress.check();
    step();
    return true;
  } catch (const Stopped&) {
    // The reason has been given.
  } catch (const Cancelled&) {
    // The process or the run has ended.
  } catch (const Error& error) {
    context.observer.on_refusal({.message = sentence(error.what())});
  } catch (const std::exception& error) {
    context.observer.on_refusal(
        {.message = fmt::format("Pixelrace itself has failed, and not the program: {}.", message_of(error))});
  }
  context.is_cut_short = context.is_cut_short || !context.progress.is_cancelled();
  context.progress.cancel();
  return false;
}

}  // namespace

const CallTable& call_table() {
  static const CallTable kTable = [] {
    CallTable table;
    for (const auto add : {add_device_calls, add_allocation_calls, add_copy_calls, add_stream_calls,
                           add_launch_calls, add_array_calls, add_texture_calls, add_capture_calls,
                           add_graph_calls, add_graph_node_calls, add_graphics_calls})
      add(table);
    return table;
  }();
  return kTable;
}

void serve_thread(Context& context, Connection& connection, const preload::Request& first) {
  HostThread thread{connection};
  for (std::optional next = first; next; next = connection.receive()) {
    {
      const std::lock_guard lock(context.mutex);
      const bool goes_on = attempt(context, [&] {
        const Answer words = answer(context, thread, *next);
        context.send_news(connection);
        connection.add({Command::Kind::kReturn, words});
      });
      if (!goes_on) connection.add({Command::Kind::kExit});
    }
    connection.flush();
  }
  const std::lock_guard lock(context.mutex);
  if (thread.failed_capture && !context.is_cut_short) context.observer.on_finding(*thread.failed_capture);
  for (const auto& [site, failure] : thread.unheard) {
    for (size_t times = 0; times < failure.second && !context.is_cut_short; ++times)
      context.observer.on_finding(
          {.kind = "api",
           .verdict = Verdict::kFault,
           .message = failure.first,
           .hint = "Mend the launch, and test what cudaGetLastError() returns after each one.",
           .places = {{context.observer.line_of(site), "this kernel never runs"}}});
  }
}

void serve_process(Context& context, Connection& lifeline) {
  lifeline.add({Command::Kind::kReturn});
  lifeline.flush();
  for (bool may_move = false; !lifeline.has_closed(std::chrono::milliseconds(may_move ? 1 : 10));) {
    const std::lock_guard lock(context.mutex);
    may_move = false;
    attempt(context, [&] { may_move = context.advance(); });
  }
  context.progress.cancel();
  const std::lock_guard lock(context.mutex);
  context.finish();
}

}  // namespace pixelrace::emu
