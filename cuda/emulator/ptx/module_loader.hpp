#pragma once

#include "cuda/emulator/ptx/lowering/call_graph.hpp"
#include "cuda/emulator/ptx/program.hpp"

namespace pixelrace::emu {

/// Joins the PTX files of one binary of a whole program.
Syntax linked_program(std::span<const std::string> ptx, const Source& source, bool watches_variables = false);

/// Lowers each kernel of a module only when it is asked for. A library brings many that never run.
class ModuleLoader : NonCopyable {
 public:
  /// Throws KernelError if the module as a whole is past a limit.
  ModuleLoader(Syntax syntax, const SourcePtr& source, const ModuleLimits& limits);

  /// A program has only its names until it is lowered.
  const std::shared_ptr<Module>& module() const { return module_; }
  const Program& lowered(size_t index, size_t recursion_bytes = kRecursionBytes);
  /// Gives the index in Module::variables.
  std::optional<size_t> find_variable(const std::string& mangled_name) const;
  /// Lowering has made this many so far, with those of kernels that it refused.
  size_t instructions() const { return instructions_; }

 private:
  Syntax syntax_;
  CallGraph graph_{syntax_};
  std::shared_ptr<Module> module_;
  std::map<size_t, size_t> far_regions_;
  /// This has the function of each program that has yet to be lowered.
  std::vector<const Function*> entries_;
  size_t instructions_ = 0;
};

}  // namespace pixelrace::emu
