#include "cuda/emulator/device/device.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {

Word Device::allocate(Allocation allocation) {
  if (allocations_.size() == kMaxAllocations)
    throw Error(fmt::format("a device is past the limit of {} allocations", kMaxAllocations));
  allocations_.push_back(std::move(allocation));
  return far_address(allocations_.size() - 1);
}

Allocation& Device::at(Word address) {
  const size_t index = far_region_of(address);
  if (index >= allocations_.size() || far_address(index) != address || allocations_[index].is_freed)
    throw Error(fmt::format("{:#x} is not the start of a live allocation", address));
  return allocations_[index];
}

void Device::free(Word address) {
  Allocation& freed = at(address);
  freed = {.name = freed.name,
           .element = freed.element,
           .is_freed = true,
           .origin = freed.origin,
           .views = freed.views,
           .is_on_the_heap = freed.is_on_the_heap,
           .is_a_mapping = freed.is_a_mapping};
}

size_t Device::load(const ModulePtr& module) {
  // These count as inputs, so that a trace leaves out their reads.
  constexpr std::string_view kTablesOfTheMathsLibrary = "__cudart_";
  const size_t first = allocations_.size();
  const Word relocation = far_address(first) - far_address(0);
  std::erase_if(modules_, [&](const LoadedModule& earlier) { return earlier.module == module; });
  modules_.push_back({module, relocation});
  for (const Variable& variable : module->variables) {
    std::vector<uint8_t> bytes = variable.initial;
    bytes.resize(variable.bytes);
    for (const auto& [offset, pointer] : variable.pointers)
      write_bytes(&bytes[offset], read_bytes(&bytes[offset], sizeof(Word)) + relocation, sizeof(Word));
    Allocation made{
        variable.name, std::move(bytes), variable.is_array ? Element() : Element{variable.type},
        variable.space == Space::kConstant || variable.name.starts_with(kTablesOfTheMathsLibrary)};
    if (const DataType* type = variable.declared.type) {
      made.is_array = type->kind == DataType::Kind::kArray;
      made.type = made.is_array ? type->target : type;
    }
    if (variable.declared.line > 0)
      made.origin = [module, &variable] {
        return module->source->declaration_of(variable.name, variable.declared.line);
      };
    allocate(std::move(made));
  }
  return first;
}

void Device::launch(Launch launch) {
  launch.check();
  const Program& program = *launch.program;
  if (program.uses_textures || program.uses_the_heap)
    refuse(0, fmt::format("the kernel uses {}, which only a whole program has: try pixelrace run",
                          program.uses_textures ? "a texture or a surface" : "the heap of malloc and new"));
  if (program.grid_workspace && launch.grid.count() <= launch.most_resident_blocks())
    launch.grid_workspace = allocate({"the grid's barrier", std::vector<uint8_t>(kGridWorkspaceBytes)});
  launches_.push_back(std::move(launch));
}

void Device::launch_again(const ModulePtr& loaded, const ModulePtr& copy, Launch launch) {
  modules_.push_back({copy, std::ranges::find(modules_, loaded, &LoadedModule::module)->relocation});
  launches_.push_back(std::move(launch));
}

Device Device::outline() const {
  Device made;
  made.host_mappings = host_mappings;
  made.modules_ = modules_;
  for (const Allocation& each : allocations_)
    made.allocations_.push_back({.name = each.name,
                                 .element = each.element,
                                 .is_read_only = each.is_read_only,
                                 .is_freed = each.is_freed,
                                 .type = each.type,
                                 .is_array = each.is_array,
                                 .views = each.views});
  return made;
}

void Device::fill_constants(const Launch& launch, std::vector<Word>& constants) const {
  const Program& program = *launch.program;
  const auto loaded = std::ranges::find_if(modules_, [&](const LoadedModule& each) {
    return std::ranges::any_of(each.module->programs, [&](const Program& own) { return &own == &program; });
  });
  if (loaded == modules_.end()) throw Error(fmt::format("the module of {} is not loaded", program.name));
  constants = program.constants;
  for (const Slot slot : program.variable_addresses) constants[slot - kConstant] += loaded->relocation;
  if (program.grid_workspace) constants[*program.grid_workspace - kConstant] = launch.grid_workspace;
  for (const auto& [offset, type, slot] : program.argument_reads) {
    Word value = 0;
    std::memcpy(&value, &launch.arguments[offset],
                std::min<size_t>(type.bytes, launch.arguments.size() - offset));
    constants[slot - kConstant] = extended(value, type);
  }
  for (const auto& [kind, axis, slot] : program.specials) {
    if (slot >= kConstant)
      constants[slot - kConstant] =
          (kind == Special::Kind::kBlockSize ? launch.block : launch.grid).sides[axis];
  }
}

void Device::reset() {
  allocations_.clear();
  modules_.clear();
  launches_.clear();
}

}  // namespace pixelrace::emu
