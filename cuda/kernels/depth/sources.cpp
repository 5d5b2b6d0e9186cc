#include "cuda/kernels/depth/sources.hpp"

#include <algorithm>

#include "cuda/kernels/depth/launches.hpp"

namespace pixelrace {
namespace {

struct BuiltIn {
  std::string_view file, text, ptx;
};

constexpr auto kBuiltIns = std::to_array<BuiltIn>({
#include "generated/depth_sources.inc"
});

const emu::ModulePtr& module_of(size_t index) {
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

emu::Compiled compile_depth_test(std::string_view text, const Progress& progress) {
  const size_t index = std::ranges::find(kBuiltIns, text, &BuiltIn::text) - kBuiltIns.begin();
  if (index < kBuiltIns.size() && module_of(index) != nullptr) return {module_of(index)};
  emu::Compiled compiled = emu::compile(std::string(text), kFrameDeclaration, progress);
  check_depth_entry_points(*compiled.module);
  return compiled;
}

}  // namespace pixelrace
