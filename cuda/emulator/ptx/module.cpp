// From syntax to a module: its variables, and a program for each kernel.
#include <fmt/format.h>

#include "cuda/emulator/ptx/lowering/emitter.hpp"
#include "cuda/emulator/ptx/module_loader.hpp"

namespace pixelrace::emu {
namespace {

/// Returns the region of each variable, except those that hold a pointer which the emulator lacks.
std::map<size_t, size_t> place_variables(const Syntax& syntax, const CallGraph& graph,
                                         const ModuleLimits& limits, std::vector<Variable>& placed) {
  std::map<size_t, size_t> regions;
  std::map<std::string, size_t> by_name;
  size_t total = 0, constant = 0;
  for (size_t index = 0; index < syntax.variables.size(); ++index) {
    const Variable& variable = syntax.variables[index];
    if (variable.is_external || (variable.space != Space::kGlobal && variable.space != Space::kConstant))
      continue;
    by_name[variable.name] = regions[index] = placed.size();
    placed.push_back(variable);
    total += variable.bytes;
    constant += variable.space == Space::kConstant ? variable.bytes : 0;
  }
  if (constant > kMaxConstantBytes)
    refuse(0, fmt::format("the __constant__ variables take {} bytes, which is past a card's limit of {} KiB",
                          constant, kMaxConstantBytes >> 10));
  if (total > limits.variable_bytes)
    refuse(0,
           fmt::format("the kernel's variables are past the limit of {} MiB", limits.variable_bytes >> 20));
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

Syntax linked_program(std::span<const std::string> ptx, const Source& source, bool watches_variables) {
  std::vector<Syntax> files;
  for (const std::string& text : ptx)
    files.push_back(parse(text, source, kLimitsOfAProgram, watches_variables));
  // A file that was compiled elsewhere counts as missing, so the others still run.
  std::erase_if(files, [](const Syntax& file) { return !file.is_as_written; });
  return linked(std::move(files));
}

ModuleLoader::ModuleLoader(Syntax syntax, const SourcePtr& source, const ModuleLimits& limits)
    : syntax_(std::move(syntax)),
      module_(std::make_shared<Module>(Module{.source = source, .types = syntax_.types})),
      far_regions_(place_variables(syntax_, graph_, limits, module_->variables)) {
  for (const Function& function : syntax_.functions) {
    if (!function.is_entry) continue;
    entries_.push_back(&function);
    module_->programs.push_back({function.name, plain_name(function.name)});
  }
}

const Program& ModuleLoader::lowered(size_t index, size_t recursion_bytes) {
  Program& program = module_->programs[index];
  const Function* function = std::exchange(entries_[index], nullptr);
  if (function == nullptr) return program;
  std::optional<Emitter> out;
  try {
    program = link(out.emplace(syntax_, graph_, far_regions_, *function), graph_, *function, recursion_bytes);
  } catch (const KernelError& error) {
    program.refusal = error;
    instructions_ += out ? out->here() : 0;
  }
  program.mangled_name = function->name;
  program.name = plain_name(function->name);
  program.source = module_->source;
  instructions_ += program.code.size();
  return program;
}

std::optional<size_t> ModuleLoader::find_variable(const std::string& mangled_name) const {
  const auto symbol = syntax_.look_up(mangled_name, 0);
  const auto found = symbol ? far_regions_.find(symbol->first.index) : far_regions_.end();
  return found == far_regions_.end() ? std::nullopt : std::optional(found->second);
}

Module load_module(std::string ptx, const SourcePtr& source, bool watches_variables) {
  ModuleLoader loader(parse(ptx, *source, {}, watches_variables), source, {});
  loader.module()->ptx = std::move(ptx);
  for (size_t index = 0; index < loader.module()->programs.size(); ++index) {
    loader.lowered(index);
    if (loader.instructions() > 4 * kMaxInstructions)
      refuse(0, fmt::format("the kernels are past the limit of {} instructions", kMaxInstructions));
  }
  return std::move(*loader.module());
}

}  // namespace pixelrace::emu
