// Any text must load or be refused, and what loads must run for a few rounds without touching other memory.
#include <cstring>

#include "cuda/emulator/ptx/guards.hpp"
#include "cuda/emulator/warps/multiprocessor.hpp"

namespace pixelrace::emu {
namespace {

void run_briefly(const ModulePtr& module, const Program& program) {
  if (program.refusal) return;
  Device device;
  device.load(module);
  const Word address = device.allocate({"buffer", std::vector<uint8_t>(1024)});
  Launch launch{&program, 1, 40, 64, std::vector<uint8_t>(program.parameter_bytes)};
  launch.check();
  for (size_t at = 0; at + sizeof address <= launch.arguments.size(); at += sizeof address)
    std::memcpy(&launch.arguments[at], &address, sizeof address);
  // Most kernels take a count first or last.
  for (const Parameter& parameter : program.parameters) {
    if (parameter.is_struct || parameter.bytes == 4)
      std::fill_n(&launch.arguments[parameter.offset], parameter.bytes > 0 ? 1 : 0, 33);
  }

  std::vector<Word> constants;
  device.fill_constants(launch, constants);
  LaunchPlan plan{.launch = &launch, .global = device.allocations(), .warps_in_block = 2};
  for (const Word constant : constants) plan.constants.emplace_back().fill(constant);
  static Multiprocessor multiprocessor;
  multiprocessor.prepare(plan, 1, true);
  multiprocessor.accept(0);
  std::vector<TracedAccess> trace;
  std::string printed;
  for (int round = 0; round < 6; ++round) {
    multiprocessor.run_round();
    multiprocessor.land_late_stores(trace);
    multiprocessor.end_round(trace, printed);
  }
}

}  // namespace
}  // namespace pixelrace::emu

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const uint8_t* bytes, size_t count) {
  using namespace pixelrace::emu;
  try {
    const ModulePtr module = std::make_shared<Module>(load_module({bytes, bytes + count}));
    with_guards(module->ptx, 1, 2);
    for (const Program& program : module->programs) run_briefly(module, program);
  } catch (const KernelError&) {
    return 0;
  }
  return 0;
}
