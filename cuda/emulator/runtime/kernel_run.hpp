#pragma once

#include "cuda/emulator/runtime/context.hpp"

namespace pixelrace::emu {

/// A launch in a stream.
class KernelRun final : public StreamOperation {
 public:
  KernelRun(Context& context, WorkPtr work, Launch launch)
      : context_(context), work_(std::move(work)), launch_(std::make_unique<Launch>(std::move(launch))) {}

  Outcome resume() override;
  void give_up() override;
  void abandon() override;

 private:
  void begin();
  /// Returns whether the launch has been seen before, and has now had the same result.
  bool replay();
  void start_executor();
  /// Names each buffer after the parameter that points to it.
  void add_views(const DataType& type, size_t offset, const std::string& name, std::set<size_t>& seen);
  void return_registered_memory(const Footprint::Pages& footprint);
  void report_findings();
  void report(Finding finding);
  void fail(const KernelError& error);
  void end();
  /// Records a launch that will never end.
  void record_so_far();

  Context& context_;
  WorkPtr work_;
  std::unique_ptr<Launch> launch_;
  std::unique_ptr<LockstepExecutor> executor_;

  /// These are the figures of UnwrittenValues from before the launch.
  size_t earlier_origins_ = 0;
  uint64_t earlier_stores_ = 0;
  bool has_waited_ = false, has_faulted_ = false;
  /// This is null unless the run is recorded.
  std::unique_ptr<AccessTrace> trace_;
};

}  // namespace pixelrace::emu
