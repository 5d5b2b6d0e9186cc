#include "cuda/emulator/runtime/kernel_run.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {
namespace {

constexpr int kStandardOutput = 1, kStandardError = 2;

Status status_after(Cause cause) {
  switch (cause) {
    case Cause::kMisalignedAddress:
      return Status::kMisalignedAddress;
    case Cause::kSynchronisation:
      return Status::kIllegalInstruction;
    case Cause::kAssertion:
      return Status::kAssert;
    case Cause::kTrap:
      return Status::kLaunchFailure;
    default:
      return Status::kIllegalAddress;
  }
}

}  // namespace

void KernelRun::add_views(const DataType& type, size_t offset, const std::string& name,
                          std::set<size_t>& seen) {
  for (const DataType::Member& member : type.members)
    add_views(*member.type, offset + member.first_bit / 8,
              member.name.empty() ? name : name + '.' + member.name, seen);
  if (type.kind != DataType::Kind::kPointer || offset + sizeof(Word) > launch_->arguments.size()) return;
  const Pointer pointer = context_.memory.find(read_bytes(&launch_->arguments[offset], sizeof(Word)));
  if (pointer.residence == Residence::kPageable || pointer.offset >= context_.memory[pointer.region].bytes)
    return;
  Allocation& allocation = context_.memory.allocation(pointer.region);
  const DataType* element = type.target != nullptr && type.target->bytes > 0 ? type.target : nullptr;
  if (allocation.type != nullptr || (element == nullptr && !allocation.views.empty())) return;
  std::vector<BufferView>& views = allocation.views;
  // Other arrays that earlier launches have carved from it keep their types.
  if (seen.insert(pointer.region).second)
    std::erase_if(views, [&](const BufferView& view) {
      return view.offset == pointer.offset || view.type == nullptr ||
             (element != nullptr && view.type->name == element->name) || view.name == name;
    });
  const auto place = std::ranges::lower_bound(views, pointer.offset, {}, &BufferView::offset);
  if (place == views.end() || place->offset != pointer.offset)
    views.insert(place, {pointer.offset, name, element});
}

void KernelRun::begin() {
  const Program& program = *launch_->program;
  context_.observer.on_launch();
  std::set<size_t> seen;
  for (const Parameter& parameter : program.parameters) {
    if (const DataType* type = parameter.declared.type)
      add_views(*type, parameter.offset, parameter.declared.name, seen);
  }
  work_->has_a_fence = program.has_a_fence;
  // Every launch finds it the same, so that a repeat is known for one.
  if (launch_->grid_workspace != 0)
    std::ranges::fill(context_.memory.device.at(launch_->grid_workspace).bytes(), 0);
  earlier_origins_ = context_.memory.origins.size();
  earlier_stores_ = context_.memory.origins.stores();
}

void KernelRun::start_executor() {
  executor_ = context_.spare_executor != nullptr
                  ? std::move(context_.spare_executor)
                  : std::make_unique<LockstepExecutor>(context_.memory.device, context_.memory.origins,
                                                       context_.progress);
  if (context_.recorder) trace_ = std::make_unique<AccessTrace>();
  executor_->begin(*launch_, trace_.get());
}

bool KernelRun::replay() {
  std::optional<LaunchCache::Result> known = context_.launch_cache.replay(*launch_);
  if (!known) return false;
  return_registered_memory(known->footprint);
  for (const Finding& finding : known->findings) report(finding);
  context_.progress.begin("", 0);
  const EndedLaunch ended{.launch = *launch_, .trace = known->trace, .is_a_repeat = true};
  context_.record(work_, std::move(known->footprint), &ended);
  return true;
}

KernelRun::Outcome KernelRun::resume() {
  if (context_.breakdown) {
    if (executor_ != nullptr) end();
    return Outcome::kEnded;
  }
  Memory& memory = context_.memory;
  memory.note_touches_of_the_host();
  for (const size_t region : memory.registered())
    context_.guest.read(memory[region].address, memory.allocation(region).bytes());
  context_.progress.begin(launch_->program->name.c_str(), 1);
  Outcome outcome = Outcome::kEnded;
  try {
    if (executor_ == nullptr) {
      begin();
      if (context_.recorder) context_.recorder->begin(launch_.get());
      if (replay()) return Outcome::kEnded;
      start_executor();
    } else if (context_.recorder) {
      context_.recorder->begin(nullptr);
    }
    outcome = executor_->resume();
  } catch (const KernelError& error) {
    fail(error);
  }
  if (!memory.registered().empty()) return_registered_memory(executor_->footprint());
  if (outcome == Outcome::kEnded) end();
  if (context_.recorder) context_.recorder->pause();
  has_waited_ = outcome != Outcome::kEnded;
  return outcome;
}

void KernelRun::return_registered_memory(const Footprint::Pages& footprint) {
  Memory& memory = context_.memory;
  for (const auto& [key, bytes] : footprint) {
    if (!is_a_write(key.touch) || !memory.registered().contains(key.region)) continue;
    // The bytes in between may be another thread's.
    bytes.for_each_piece(
        [&, region = key.region, start = key.page * PageBytes::kBytes](size_t first, size_t count) {
          context_.guest.write(memory[region].address + start + first,
                               memory.allocation(region).bytes().subspan(start + first, count));
        });
  }
}

void KernelRun::report(Finding finding) {
  const int line = context_.observer.line_of(work_->site);
  if (finding.race && finding.race->values_agree) finding.message += kValuesAgree;
  if (std::ranges::all_of(finding.places, [](const Place& place) { return place.line == 0; })) {
    finding.places = {{line, work_->name}};
  } else {
    finding.origin +=
        fmt::format("{}The kernel is {}{}.", finding.origin.empty() ? "" : " ", launch_->program->name,
                    line > 0 ? ", launched" + context_.observer.at(work_->site) : "");
  }
  context_.observer.on_finding(finding);
}

void KernelRun::report_findings() {
  for (Finding& finding : executor_->take_findings()) report(std::move(finding));
}

void KernelRun::record_so_far() {
  if (trace_ == nullptr) return;
  const EndedLaunch ended{.launch = *launch_,
                          .trace = context_.recorder->keep(*std::exchange(trace_, nullptr)),
                          .is_cut_short = true};
  context_.recorder->end(*work_, executor_->footprint(), &ended);
}

void KernelRun::fail(const KernelError& error) {
  if (context_.recorder) context_.recorder->begin(nullptr);
  has_faulted_ = error.cause == Cause::kIllegalAddress || error.cause == Cause::kMisalignedAddress;
  report_findings();
  Finding finding = finding_of(error, *context_.observer.source());
  if (error.verdict != Verdict::kFault && error.verdict != Verdict::kHang) {
    finding.places.push_back({context_.observer.line_of(work_->site), work_->name});
    context_.observer.on_refusal(finding);
    throw Stopped();
  }
  finding.kind = error.cause == Cause::kSynchronisation ? "sync"
                 : error.verdict == Verdict::kHang      ? "hang"
                                                        : "memory";
  context_.breakdown = {status_after(error.cause)};
  // A program may handle these two.
  if (error.cause == Cause::kAssertion || error.cause == Cause::kTrap) {
    finding.kind = "api";
    finding.message += " The program never gets the error.";
    finding.hint = "Test what cudaDeviceSynchronize() returns after the launch.";
    finding.places.push_back({context_.observer.line_of(work_->site), work_->name});
    context_.breakdown->if_unheard = finding;
  } else if (!executor_->is_fault_explained()) {
    report(finding);
  }
  if (error.verdict != Verdict::kHang) return;
  record_so_far();
  throw Stopped();
}

void KernelRun::give_up() {
  try {
    executor_->report_deadlock();
  } catch (const KernelError& error) {
    fail(error);
  }
}

void KernelRun::abandon() try {
  if (executor_ == nullptr) return;
  if (context_.recorder) context_.recorder->begin(nullptr);
  report_findings();
  const auto is_the_hosts = [&](const auto& page) {
    return can_host_reach(context_.memory[page.first.region].residence);
  };
  if (!context_.is_cut_short && executor_->is_asleep() &&
      std::ranges::none_of(executor_->footprint(), is_the_hosts))
    give_up();
  record_so_far();
} catch (const Stopped&) {
  // It has stopped already.
}

void KernelRun::end() {
  Memory& memory = context_.memory;
  LaunchCache::Result result{executor_->footprint(), executor_->take_findings()};
  for (const Finding& finding : result.findings) report(finding);
  if (trace_ != nullptr) result.trace = context_.recorder->keep(*std::exchange(trace_, nullptr));
  if (!has_waited_ && !launch_->program->uses_the_heap && !context_.breakdown && executor_->printed.empty())
    context_.launch_cache.keep(*launch_, result);
  context_.hold_output(work_->tick, kStandardOutput, std::exchange(executor_->printed, ""));
  context_.hold_output(work_->tick, kStandardError, std::exchange(executor_->failed_assertions, ""));
  // It has run beside the host, whose accesses in that time were not seen.
  if (has_waited_)
    std::erase_if(result.footprint, [&](const auto& page) {
      if (memory[page.first.region].residence == Residence::kManaged)
        memory.allocation(page.first.region).shadow = {};
      return can_host_reach(memory[page.first.region].residence);
    });
  const EndedLaunch ended{.launch = *launch_,
                          .trace = result.trace,
                          .is_cut_short = context_.breakdown.has_value(),
                          .has_faulted = has_faulted_,
                          .has_waited = has_waited_};
  context_.record(work_, std::move(result.footprint), &ended);
  context_.progress.begin("", 0);
  if (!has_waited_ && memory.origins.stores() == earlier_stores_) memory.origins.truncate(earlier_origins_);
  if (memory.origins.size() > earlier_origins_) context_.remembered_launches.push_back(std::move(launch_));
  if (!context_.breakdown) context_.spare_executor = std::move(executor_);
}

}  // namespace pixelrace::emu
