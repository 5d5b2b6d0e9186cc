#include "cuda/emulator/runtime/stream_races.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {
namespace {

const char* verb_for(Touch touch) {
  return verb_of(touch == Touch::kAtomic ? Op::kAtomic : is_a_write(touch) ? Op::kStore : Op::kLoad);
}

/// Adds the places of one side, and gives such as "the launch of blur in stream 1 writes out[3] on line 4".
std::string add_side(Context& context, Finding& finding, const Work& work, Touch touch, int line,
                     const std::string& element) {
  const int call = context.observer.line_of(work.site);
  const std::string who = fmt::format("{} in {}", work.name, context.streams[work.tick.stream].name),
                    deed = fmt::format("{} {}",
                                       !work.only_claims              ? verb_for(touch)
                                       : work.name == "cudaFreeAsync" ? "frees"
                                                                      : "unmaps",
                                       element);
  finding.places.push_back({call, line > 0 ? who : who + ' ' + deed});
  if (line > 0) finding.places.push_back({line, "it " + deed});
  return fmt::format(
      "{} {}{}", who, deed,
      line > 0 ? " on " + context.observer.source()->name_of(line) : context.observer.at(work.site));
}

/// The name of a call keeps its small letter.
std::string as_a_sentence(const std::string& words) {
  return words.starts_with("cu") ? words + '.' : sentence(words);
}

const char* hint_between(Context& context, const Work& earlier, const Work& later) {
  const bool has_default = earlier.tick.stream == kLegacyStream || later.tick.stream == kLegacyStream;
  if (context.streams[earlier.tick.stream].is_of_a_graph && context.streams[later.tick.stream].is_of_a_graph)
    return "Nodes wait for each other only along edges. Add a dependency between the two, or an event if "
           "they "
           "are captured. Two graphs are ordered only by their streams.";
  if (earlier.name.starts_with("cudaMem") && !earlier.name.ends_with("Async"))
    return "That call may return before its bytes have arrived, and the other stream does not wait for it. "
           "Call "
           "cudaDeviceSynchronize() after it, or use its Async form in the same stream.";
  if (has_default &&
      !(context.streams[earlier.tick.stream].is_blocking && context.streams[later.tick.stream].is_blocking))
    return "A non-blocking stream and the default stream do not wait for each other. Call "
           "cudaStreamSynchronize() in "
           "between, or put both in one stream.";
  return "Streams do not wait for each other. Put both in one stream, or record an event after the first and "
         "let the "
         "other stream wait for it with cudaStreamWaitEvent().";
}

}  // namespace

Finding race_between_streams(Context& context, const Work& later, const History::Conflict& conflict) {
  const size_t region = conflict.later.region;
  Finding made{.kind = "race",
               .verdict = Verdict::kRace,
               .hint = hint_between(context, *conflict.earlier, later),
               .origin = context.memory.origin_of(region),
               .ranges = conflict.ranges};
  const std::string first = add_side(context, made, *conflict.earlier, conflict.earlier_touch,
                                     conflict.earlier_line, context.memory.name_of(region, conflict.offset));
  const std::string second = add_side(context, made, later, conflict.later.touch, conflict.later.line, "it");
  made.message = as_a_sentence(fmt::format("{}, and {}, with nothing to order the two", first, second));
  return made;
}

Finding race_with_the_host(Context& context, size_t region, const HostWatch::Contact& contact,
                           bool host_writes, Site site) {
  Finding made{
      .kind = "race",
      .verdict = Verdict::kRace,
      .hint =
          "That call returns before its work is done. Wait for it first, with cudaDeviceSynchronize(), "
          "cudaStreamSynchronize() or an event.",
      .origin = context.memory.origin_of(region),
      .ranges = {{far_address(region) + contact.offset, 1}}};
  const std::string first = add_side(context, made, *contact.work, contact.touch, contact.line,
                                     context.memory.name_of(region, contact.offset));
  const std::string deed = fmt::format("the host {} it", host_writes ? "writes" : "reads");
  made.places.push_back({context.observer.line_of(site), deed});
  made.message = as_a_sentence(
      fmt::format("{}, and {}{} without having waited for that", first, deed, context.observer.at(site)));
  return made;
}

}  // namespace pixelrace::emu
