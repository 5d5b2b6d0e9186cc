#include "cuda/kernels/depth/sources.hpp"

#include <algorithm>

namespace pixelrace {
namespace {

struct BuiltIn {
  std::string_view file, text, ptx;
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
#include "generated/depth_sources.inc"
});

const emu::ModulePtr& module_at(size_t index) {
  static const auto kModules = [] {
    std::array<emu::ModulePtr, kBuiltIns.size()> modules;
    std::ranges::transform(kBuiltIns, modules.begin(), [](const BuiltIn& one) {
      return one.ptx.empty() ? nullptr
                             : std::make_shared<emu::Module>(emu::load_module(std::string(one.ptx)));
    });
    return modules;
  }();
  return kModules.at(index);
}

}  // namespace

const char* const kFrameDeclaration =
#include "generated/zbuffer_frame.inc"
    ;

std::string_view source_of(DepthTest test) {
  return kBuiltIns.at(std::ranges::find(kBuiltIns, facts_of(test).file, &BuiltIn::file) - kBuiltIns.begin())
      .text;
}

emu::ModulePtr built_in_module(std::string_view text) {
  const size_t index = std::ranges::find(kBuiltIns, text, &BuiltIn::text) - kBuiltIns.begin();
  return index < kBuiltIns.size() ? module_at(index) : nullptr;
}

emu::ModulePtr module_of(DepthTest test, const Progress& progress) {
  const emu::ModulePtr known = built_in_module(source_of(test));
  return known != nullptr ? known
                          : emu::compile(std::string(source_of(test)), kFrameDeclaration, progress).module;
}

}  // namespace pixelrace
