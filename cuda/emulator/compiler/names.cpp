#include "cuda/emulator/compiler/names.hpp"

#include <fmt/format.h>

#include <set>

#include "cuda/base/text.hpp"
#include "cuda/emulator/compiler/source_words.hpp"

namespace pixelrace::emu {
namespace {

// clang-format off
constexpr auto kNames = std::to_array<CudaName>({
    {"threadIdx", "my place in my block"}, {"blockIdx", "my block's place in the grid"},
    {"blockDim", "the threads in a block"}, {"gridDim", "the blocks in the grid"}, {"warpSize", "32"},
    {"__global__", "marks a kernel"}, {"__device__", "marks what kernels use"},
    {"__shared__", "one for each block"}, {"__constant__", "kernels only read it"},
    {"__syncthreads", "() waits for the block"}, {"__syncwarp", "() waits for the warp"},
    {"__threadfence", "() orders my accesses"}, {"__threadfence_block", "() the same, for my block"},
    {"atomicAdd", "(address, amount)"}, {"atomicSub", "(address, amount)"}, {"atomicMin", "(address, value)"},
    {"atomicMax", "(address, value)"}, {"atomicExch", "(address, value)"}, {"atomicCAS", "(address, expected, value)"},
    {"atomicInc", "(address, highest)"}, {"atomicAnd", "(address, bits)"}, {"atomicOr", "(address, bits)"},
    {"__shfl_sync", "(mask, value, lane)"}, {"__shfl_down_sync", "(mask, value, distance)"},
    {"__shfl_up_sync", "(mask, value, distance)"}, {"__shfl_xor_sync", "(mask, value, bits)"},
    {"__ballot_sync", "(mask, condition)"}, {"__any_sync", "(mask, condition)"}, {"__all_sync", "(mask, condition)"},
    {"__float_as_uint", "(x) its bits"}, {"__float_as_int", "(x) its bits"}, {"__uint_as_float", "(bits)"},
    {"__int_as_float", "(bits)"}, {"__popc", "(x) counts the ones"},
    {"sqrtf", "(x)"}, {"cosf", "(radians)"}, {"sinf", "(radians)"}, {"cospif", "(x) is cos(pi x)"},
    {"sinpif", "(x) is sin(pi x)"}, {"atan2f", "(y, x)"}, {"hypotf", "(x, y) is the distance"}, {"powf", "(x, y)"},
    {"expf", "(x)"}, {"logf", "(x)"}, {"fabs", "(x)"}, {"fabsf", "(x)"}, {"floor", "(x)"}, {"floorf", "(x)"},
    {"ceilf", "(x)"}, {"roundf", "(x)"}, {"fminf", "(x, y)"}, {"fmaxf", "(x, y)"}, {"fmodf", "(x, y)"},
    {"min", "(x, y)"}, {"max", "(x, y)"}, {"abs", "(x)"}, {"M_PI", "3.14159"},
    {"make_uchar3", "(red, green, blue)"}, {"make_float2", "(x, y)"}, {"make_float3", "(x, y, z)"},
    {"printf", "(format, values)"}, {"assert", "(condition)"},
    {"uchar3", ""}, {"float", ""}, {"double", ""}, {"unsigned", ""}, {"volatile", ""}, {"const", ""}, {"return", ""},
    {"while", ""}, {"int", ""}, {"bool", ""}});
// clang-format on

/// Gives the name in quotes that follows `lead`, or nothing.
std::string_view name_after(std::string_view message, std::string_view lead) {
  const size_t at = message.find(lead);
  if (at == message.npos) return {};
  message.remove_prefix(at + lead.size());
  return message.substr(0, message.find('"'));
}

/// Capitals count for nothing, and a third of the letters may differ.
std::string_view nearest(std::string_view wrong, const std::set<std::string_view>& names) {
  constexpr size_t kLongestName = 40;
  std::string_view best;
  size_t least = wrong.size() < 3 ? 1 : (wrong.size() + 1) / 3 + 1;
  for (const std::string_view name : names) {
    if (name.size() > kLongestName || wrong.size() > kLongestName) continue;
    const size_t distance = edit_distance(lower_case(wrong), lower_case(name));
    if (distance < least) best = name;
    least = std::min(least, distance);
  }
  return best;
}

}  // namespace

std::span<const CudaName> cuda_names() { return kNames; }

std::string variable_of_type(std::string_view text, std::string_view type) {
  const SourceWords words = source_words(text);
  const auto found = std::ranges::adjacent_find(
      words, [&](std::string_view one, std::string_view next) { return one == type && is_a_name(next); });
  return found == words.end() ? "t" : std::string(found[1]);
}

void suggest_names(std::vector<Remark>& errors, std::string_view text, std::string_view declarations) {
  const SourceWords own = source_words(text), given = source_words(declarations);
  std::set<std::string_view> names, members{"x", "y", "z"}, given_members;
  for (const CudaName& known : kNames) names.insert(known.name);
  for (size_t at = 1; at < own.size(); ++at) {
    if (is_a_name(own[at]) && std::isdigit(static_cast<unsigned char>(own[at][0])) == 0)
      (own[at - 1] == "." ? members : names).insert(own[at]);
  }
  for (size_t at = 1; at + 1 < given.size(); ++at) {
    if (given[at + 1] == ";" && is_a_name(given[at])) given_members.insert(given[at]);
  }
  members.insert(given_members.begin(), given_members.end());
  constexpr std::string_view kUnknown = "identifier \"", kNoMember = "has no member \"";
  for (const Remark& error : errors) {
    names.erase(name_after(error.text, kUnknown));
    members.erase(name_after(error.text, kNoMember));
  }
  const auto type = std::ranges::find(given, "struct");
  for (size_t at = 0; at < errors.size(); ++at) {
    if (errors[at].kind != Remark::Kind::kError) continue;
    const std::string_view name = name_after(errors[at].text, kUnknown),
                           member = name_after(errors[at].text, kNoMember);
    const std::string meant = given_members.contains(name) && type != given.end()
                                  ? fmt::format("{}.{}", variable_of_type(text, type[1]), name)
                              : !name.empty()   ? std::string(nearest(name, names))
                              : !member.empty() ? std::string(nearest(member, members))
                                                : "";
    const bool has_hint = at + 1 < errors.size() && errors[at + 1].kind == Remark::Kind::kHint;
    if (!meant.empty() && !has_hint)
      errors.insert(errors.begin() + static_cast<std::ptrdiff_t>(at) + 1,
                    {Remark::Kind::kHint, errors[at].line, fmt::format("Did you mean {}?", meant)});
  }
}

}  // namespace pixelrace::emu
