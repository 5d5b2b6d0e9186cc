#include "cuda/emulator/explore/unwritten_values.hpp"

#include <fmt/format.h>

namespace pixelrace::emu {
namespace {

/// A right kernel may copy millions of unwritten values. Past this many, those of one instruction share an
/// origin.
constexpr size_t kMostExactOrigins = 1 << 18;

/// An asynchronous copy declares its destination, in shared memory.
bool is_of_a_copy(const Instruction& source, Word detail) {
  return source.op == Op::kDeclare && detail != 0 && !is_far(detail);
}

}  // namespace

void UnwrittenValues::truncate(size_t size) {
  origins_.resize(size);
  std::erase_if(vague_, [&](const auto& entry) { return entry.second >= size; });
}

uint32_t UnwrittenValues::add(const Origin& origin) {
  const auto number = static_cast<uint32_t>(origins_.size());
  if (number < kMostExactOrigins) {
    origins_.push_back(origin);
    return number;
  }
  // The table must stay small, however many pairs of instructions there are.
  const Instruction* source = number < 2 * kMostExactOrigins ? origin.source.instruction : nullptr;
  const auto [known, is_new] = vague_.try_emplace({source, origin.store.instruction}, number);
  if (is_new) origins_.emplace_back(origin).is_vague = true;
  return known->second;
}

uint32_t UnwrittenValues::stored(uint32_t origin, const Action& store) {
  Origin copy = origins_[origin];
  copy.store = store;
  ++stores_;
  return add(copy);
}

bool UnwrittenValues::is_from_common_memory(uint32_t origin) const {
  const Origin& found = origins_[origin];
  return (found.source.instruction->is_access() || is_of_a_copy(*found.source.instruction, found.detail)) &&
         near_region_of(found.detail) >= kFirstSharedRegion;
}

void UnwrittenValues::excuse(const Launch& launch, Word variable) {
  for (Origin& origin : origins_) {
    const Word start = is_far(origin.detail) ? far_address(far_region_of(origin.detail))
                                             : near_address(near_region_of(origin.detail));
    if (origin.source.launch == &launch && start == variable) origin.is_excused = true;
  }
}

bool UnwrittenValues::is_from_a_shuffle(uint32_t origin) const {
  return origin != 0 && origins_[origin].source.instruction->op == Op::kWarpPrimitive;
}

Finding UnwrittenValues::finding_for(Use use, const Action& action, uint32_t origin,
                                     std::span<Allocation> global) const {
  constexpr std::array kUses{
      "decides a branch by an unwritten value", "makes an address from an unwritten value",
      "gives an unwritten value as a mask or a barrier's number", "prints an unwritten value"};
  return describe(origins_[origin], action, kUses.at(static_cast<size_t>(use)), global);
}

std::optional<Finding> UnwrittenValues::find_in(Word buffer, std::span<Allocation> global) const {
  const Allocation& result = global[far_region_of(buffer)];
  const size_t end = result.bytes().size();
  for (size_t at = 0; (at = result.shadow.find(at, end)) < end; ++at) {
    const uint32_t origin = result.shadow.read(at, 1).origin;
    if (origin != 0 && !is_excused(origin) && !is_padding(buffer + at, global))
      return finding_at(buffer + at, global);
  }
  return std::nullopt;
}

Finding UnwrittenValues::finding_at(Word address, std::span<Allocation> global) const {
  const size_t region = far_region_of(address);
  const Origin& origin = origins_[global[region].shadow.read(address - far_address(region), 1).origin];
  const AddressSpace memory{origin.store.launch, global};
  const Type part = memory.element_at(address, origin.store.instruction->type).type;
  const std::string element = memory.name_of(address / part.bytes * part.bytes, part);
  Finding made = describe(origin, origin.store, "leaves an unwritten value in " + element, global);
  made.ranges = {{address, 1}};
  return made;
}

/// Where neither end of a copy has a known type, such as a temporary in a `void*` buffer, padding gets the
/// benefit of the doubt.
bool UnwrittenValues::is_padding(Word address, std::span<Allocation> global) const {
  const Allocation& result = global[far_region_of(address)];
  const Word offset = address - far_address(far_region_of(address));
  const Unwritten found = result.shadow.read(offset, 1);
  if ((found.bits & AddressSpace{nullptr, global}.value_bits(address)) == 0) return true;
  const Origin& origin = origins_[found.origin];
  if (found.origin == 0 || !origin.source.instruction->is_access()) return false;
  const AddressSpace memory{origin.source.launch, global};
  const NearRegion* region = memory.launch->program->region_at(origin.detail);
  const DataType* type = result.view_at(static_cast<int64_t>(offset)).type;
  const bool is_raw = !result.element.is_known() && (type == nullptr || type->bytes <= 1);
  return memory.value_bits(origin.detail, !is_raw) == 0 ||
         (is_raw && region != nullptr && region->type == nullptr);
}

Finding UnwrittenValues::describe(const Origin& origin, const Action& use, const std::string& what,
                                  std::span<Allocation> global) const {
  const AddressSpace memory{origin.source.launch, global};
  const Source& source = *use.launch->program->source;
  const Instruction& in = *origin.source.instruction;
  const std::string user = use.launch->name_of_thread(use.thread);
  Finding made{.kind = "uninitialised",
               .verdict = Verdict::kFault,
               .message = sentence(fmt::format("{} {} on {}: it comes from ", user, what,
                                               source.name_of(use.instruction->line))),
               .line = use.instruction->line,
               .threads = {use.thread}};
  made.message.pop_back();
  if (in.is_access()) {
    explain_memory(origin, memory, made);
  } else if (in.op == Op::kWarpPrimitive) {
    made.message +=
        fmt::format("the shuffle on {}, which reads a lane that takes no part.", source.name_of(in.line));
    made.places = {
        {in.line,
         origin.is_vague
             ? "this reads an absent lane"
             : fmt::format("thread {} reads lane {}, which has ended, is not in the mask or does not exist",
                           origin.source.thread, origin.detail)}};
    made.hint =
        "Let every lane take part, with a neutral value such as 0, or leave out what comes from absent "
        "lanes.";
  } else if (is_of_a_copy(in, origin.detail)) {
    made.message +=
        fmt::format("the asynchronous copy on {}, which has not arrived.", source.name_of(in.line));
    made.places = {{in.line, "the copy starts here"}};
    made.hint = "Commit the copy and wait for its group. Other threads then also need a __syncthreads().";
  } else if (const std::optional<std::string_view> name =
                 is_far(origin.detail) ? memory.text_at(origin.detail) : std::nullopt) {
    made.message += fmt::format("{}, which is declared on {} with no value.", *name, source.name_of(in.line));
    made.places = {{in.line, fmt::format("{} gets no value here", *name)}};
    made.hint = fmt::format("A variable does not start at 0. Give {} a value where it is declared.", *name);
  } else {
    made.message += "a variable that was given no value, or from a function that ends without returning one.";
    if (in.line > 0) made.places = {{in.line, "it is in the function that is called here"}};
    made.hint =
        "Give each variable a value where it is declared, and end each path of a function with a return.";
  }
  made.places.push_back({use.instruction->line, fmt::format("thread {} {}", use.thread, what)});
  return made;
}

void UnwrittenValues::explain_memory(const Origin& origin, const AddressSpace& memory,
                                     Finding& finding) const {
  const Instruction& read = *origin.source.instruction;
  const Program& program = *memory.launch->program;
  const NearRegion* region = program.region_at(origin.detail);
  const Type part = memory.element_at(origin.detail, read.type).type;
  const bool is_nameless =
      region != nullptr && region->type == nullptr && near_region_of(origin.detail) < kFirstSharedRegion;
  const std::string element =
      is_nameless ? "part of a local variable or a temporary"
                  : fmt::format("{}{}", memory.name_of(origin.detail / part.bytes * part.bytes, part),
                                origin.is_vague ? " or an element like it" : "");
  const bool is_declared = region != nullptr && region->line > 0;
  finding.message += fmt::format(
      "{}, which {}is read on {} before anything has written it.", element,
      is_declared ? fmt::format("is declared on {} and ", program.source->name_of(region->line)) : "",
      program.source->name_of(read.line));
  if (is_declared) finding.places.push_back({region->line, element + " starts with no value"});
  const Instruction* writer =
      region != nullptr && !is_nameless ? writers_[near_region_of(origin.detail)] : nullptr;
  const auto is_own = [&](const Instruction& in) { return &in == writer; };
  if (writer != nullptr && writer->line != read.line && writer->line > 0 &&
      std::ranges::any_of(program.code, is_own))
    finding.places.push_back({writer->line, "the writes here leave it out, or come too late"});
  finding.places.push_back({read.line, fmt::format("thread {} reads {}", origin.source.thread, element)});
  finding.variable = region != nullptr ? near_address(near_region_of(origin.detail))
                                       : far_address(far_region_of(origin.detail));
  if (region == nullptr) finding.origin = memory.origin_of(origin.detail);
  finding.hint = region == nullptr
                     ? "A new buffer does not start as zeros. Write each element before reading it."
                 : near_region_of(origin.detail) >= kFirstSharedRegion
                     ? "Shared memory does not start as zeros. Write each element that is read, with a "
                       "__syncthreads() in between."
                     : "A local variable does not start as zeros. Give each part a value before it is read.";
}

}  // namespace pixelrace::emu
