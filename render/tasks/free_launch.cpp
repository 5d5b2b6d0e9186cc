// A kernel with no task of its own: the user says how it is launched, and it is checked for races.
#include <fmt/ranges.h>

#include "cuda/emulator/ptx/limits.hpp"
#include "render/tasks/checking.hpp"
#include "render/tasks/signature.hpp"

namespace pixelrace {

namespace {

const emu::Program& entry_of(const emu::Module& module, const std::string& name) {
  if (name.empty() && module.programs.size() == 1) return module.programs[0];
  if (const emu::Program* program = module.find(name)) return *program;
  const auto is_instance = [&](const emu::Program& program) { return program.name.starts_with(name + '<'); };
  if (std::ranges::count_if(module.programs, is_instance) == 1)
    return *std::ranges::find_if(module.programs, is_instance);
  if (module.programs.empty())
    emu::refuse(0,
                "there is no __global__ function to launch. A template needs an instance, as in `template "
                "__global__ void k<4>(int*);`");
  std::vector<std::string> names;
  names.reserve(module.programs.size());
  for (const emu::Program& program : module.programs) names.push_back(program.name);
  emu::refuse(0, fmt::format("{}; --entry can name {}",
                             name.empty() ? "there are several kernels" : "no kernel is called " + name,
                             fmt::join(names, " or ")));
}

/// Plain bytes suit a pointer of any type, and a pointer to bytes suits any file.
bool reads_alike(emu::Type a, emu::Type b) {
  return a.bytes == 1 || (b.bytes == 1 && !b.is_signed()) ||
         (a.bytes == b.bytes && a.is_float() == b.is_float());
}

std::string numpy_name(emu::Type type) {
  return fmt::format("{}{}", type.is_float() ? "float" : type.is_signed() ? "int" : "uint", type.bits());
}

emu::Word buffer_argument(const emu::Parameter& parameter, const DeclaredParameter& declared,
                          emu::Allocation buffer, TaskProblem& problem) {
  if (parameter.type.is_float() || parameter.bytes != sizeof(emu::Word))
    emu::refuse(0, fmt::format("the parameter {} is a number, but is given a buffer", declared.name));
  if (const emu::Type wanted = declared.element.type, held = buffer.element.type;
      declared.element.is_known() && buffer.element.is_known() && !reads_alike(wanted, held)) {
    emu::refuse(0,
                fmt::format("the parameter {0} points to {1}, but its file holds {2}; save "
                            "array.astype(\"{1}\"), or array.view(\"uint8\") to pass its bytes as they are",
                            declared.name, numpy_name(wanted), numpy_name(held)));
  }
  buffer.name = declared.name;
  if (declared.element.is_known()) buffer.element = declared.element;
  problem.pointers.push_back(parameter.offset);
  return problem.device.allocate(std::move(buffer));
}

emu::Word number_argument(const emu::Parameter& parameter, const DeclaredParameter& declared,
                          const std::string& text) {
  const std::optional<emu::Word> value = bits_in(text, parameter.type);
  if (declared.is_pointer && value != 0)
    emu::refuse(
        0, fmt::format("the parameter {} is a pointer, so it needs zeros:BYTES or a .npy file, and not {}",
                       declared.name, text));
  if (!value) {
    emu::refuse(0, fmt::format("the parameter {} needs {} of {} bits, and {} is none", declared.name,
                               parameter.type.is_float() ? "a number" : "a whole number",
                               parameter.type.bits(), text));
  }
  return *value;
}

/// Gives a buffer for each argument, which is empty for a number.
std::vector<emu::Allocation> buffers_of(const Submission& kernel) {
  std::vector<emu::Allocation> buffers;
  size_t room = emu::kMaxCheckedBytes;
  for (const Argument& argument : kernel.request.arguments.value()) {
    emu::Allocation buffer =
        argument.kind == Argument::Kind::kFile ? kernel.read_array(argument.text) : emu::Allocation();
    const size_t bytes = buffer.storage.size() + argument.zero_bytes;
    if (bytes > room)
      throw UsageError(
          fmt::format("the buffers are past the limit of {} MiB in all", emu::kMaxCheckedBytes >> 20));
    room -= bytes;
    buffer.storage.resize(bytes);
    buffers.push_back(std::move(buffer));
  }
  return buffers;
}

class FreeLaunch final : public Task {
 public:
  FreeLaunch() : Task(Output::kNothing, {.is_built_in = true}) {}

  std::string declarations() const override { return ""; }
  std::string launches_in_words() const override { return ""; }
  const char* passing_schedule_in_words() const override { return "This schedule ended with no race."; }

  void validate(const KernelRequest& request, const Stepping& /*input*/) const override {
    check_setting("grid", [&] { request.grid.value(); });
    check_setting("block", [&] { request.block.is_given() ? request.block.value() : parse_dimensions(""); });
  }

  Checked check(const Submission& kernel) const override {
    return {emu::check(problem(kernel, {}), {}, kernel.progress)};
  }

  TaskProblem problem(const Submission& kernel, const Stepping& /*input*/) const override {
    const KernelRequest& request = kernel.request;
    std::vector<emu::Allocation> buffers = buffers_of(kernel);
    const emu::Program& program = entry_of(*kernel.module, request.entry);
    program.require_runnable();
    const size_t count = program.parameters.size();
    if (buffers.size() != count)
      emu::refuse(0, fmt::format("the kernel {} has {} parameter{}, but the arguments are for {}",
                                 program.name, count, count == 1 ? "" : "s", buffers.size()));
    emu::Launch launch{&program, request.grid.value(), request.block.value(),
                       static_cast<size_t>(request.shared_bytes),
                       std::vector<uint8_t>(program.parameter_bytes)};
    double threads = 1;
    for (int axis = 0; axis < 3; ++axis)
      threads *= static_cast<double>(launch.grid.sides.at(axis)) * launch.block.sides.at(axis);
    if (threads > emu::kMaxCheckedThreads)
      emu::refuse(
          0, fmt::format("a launch of {} threads is past the limit of {}", threads, emu::kMaxCheckedThreads));
    launch.check();

    TaskProblem made(kernel.module);
    const std::vector<DeclaredParameter> declared = parameters_in(request.text, program.name, count);
    for (size_t i = 0; i < count; ++i) {
      const emu::Parameter& parameter = program.parameters[i];
      const Argument& argument = request.arguments.value()[i];
      if (parameter.is_struct)
        emu::refuse(0, fmt::format("the parameter {} is a struct, and only numbers and buffers can be passed",
                                   declared[i].name));
      const emu::Word value = argument.kind == Argument::Kind::kNumber
                                  ? number_argument(parameter, declared[i], argument.text)
                                  : buffer_argument(parameter, declared[i], std::move(buffers[i]), made);
      std::memcpy(&launch.arguments[parameter.offset], &value, parameter.bytes);
    }
    made.busy_threads = launch.threads();
    made.device.launch(std::move(launch));
    return made;
  }

  std::optional<TaskProblem> workload(Workload /*purpose*/, const emu::ModulePtr& /*module*/,
                                      Progress& /*progress*/) const override {
    return std::nullopt;
  }
};

}  // namespace

const TaskPtr& free_launch_task() {
  static const TaskPtr kTask(std::make_shared<FreeLaunch>());
  return kTask;
}

}  // namespace pixelrace
