// From syntax to a module: its variables, and a program for each kernel.
#include <fmt/format.h>

#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/emulator/ptx/lowering/emitter.hpp"

namespace pixelrace::emu {
namespace {

/// Returns the region of each variable, except those that hold a pointer which the emulator lacks.
std::map<size_t, size_t> place_variables(const Syntax& syntax, const CallGraph& graph,
                                         std::vector<Variable>& placed) {
  std::map<size_t, size_t> regions;
  std::map<std::string, size_t> by_name;
  size_t total = 0, constant = 0;
  for (size_t index = 0; index < syntax.variables.size(); ++index) {
    const Variable& variable = syntax.variables[index];
    if (variable.space != Space::kGlobal && variable.space != Space::kConstant) continue;
    by_name[variable.name] = regions[index] = placed.size();
    placed.push_back(variable);
    total += variable.bytes;
    constant += variable.space == Space::kConstant ? variable.bytes : 0;
  }
  if (constant > kMaxConstantBytes)
    refuse(0, fmt::format("the __constant__ variables take {} bytes, which is past a card's limit of {} KiB",
                          constant, kMaxConstantBytes >> 10));
  if (total > kMaxVariableBytes)
    refuse(0, fmt::format("the kernel's variables are past the limit of {} MiB", kMaxVariableBytes >> 20));
  std::erase_if(regions, [&](const auto& region) {
    Variable& variable = placed[region.second];
    bool names_a_function = false;
    // Device::load() relocates the pointers that stay.
    std::erase_if(variable.pointers, [&](const auto& each) {
      const auto& [offset, pointer] = each;
      const auto found = by_name.find(pointer.name);
      const bool is_function = found == by_name.end();
      names_a_function = names_a_function || is_function;
      write_bytes(&variable.initial[offset],
                  is_function ? graph.address_of(pointer.name).value_or(0)
                              : far_address(found->second) + pointer.bits,
                  sizeof(Word));
      return is_function;
    });
    variable.name = plain_name(variable.name);
    return names_a_function && !syntax.is_as_written;
  });
  return regions;
}

}  // namespace

const Program* Module::find(std::string_view name) const {
  const auto found = std::ranges::find_if(
      programs, [&](const Program& program) { return program.name == name || program.mangled_name == name; });
  return found == programs.end() ? nullptr : &*found;
}

Module load_module(std::string ptx, const SourcePtr& source) {
  const Syntax syntax = parse(ptx, *source);
  Module module{.ptx = std::move(ptx), .source = source, .types = syntax.types};
  const CallGraph graph(syntax);
  const std::map<size_t, size_t> far_regions = place_variables(syntax, graph, module.variables);
  size_t instructions = 0;
  for (const Function& function : syntax.functions) {
    if (!function.is_entry) continue;
    Program& program = module.programs.emplace_back();
    std::optional<Emitter> out;
    try {
      program = link(out.emplace(syntax, graph, far_regions, function), graph, function);
    } catch (const KernelError& error) {
      program.refusal = error;
      instructions += out ? out->here() : 0;
    }
    program.mangled_name = function.name;
    program.name = plain_name(function.name);
    program.source = source;
    instructions += program.code.size();
    if (instructions > 4 * kMaxInstructions)
      refuse(0, fmt::format("the kernels are past the limit of {} instructions", kMaxInstructions));
  }
  return module;
}

}  // namespace pixelrace::emu
