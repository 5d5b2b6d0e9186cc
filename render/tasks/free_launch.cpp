#include "render/tasks/free_launch.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>

#include "cuda/emulator/ptx/limits.hpp"
#include "render/tasks/signature.hpp"
#include "render/tasks/words.hpp"

namespace pixelrace::emu {
namespace {

std::optional<Word> value_of(std::string_view text, Type type) {
  if (text.starts_with('+')) text.remove_prefix(1);
  if (type.is_float()) {
    if (text.ends_with('f') && !text.ends_with("inf")) text.remove_suffix(1);
    const std::optional<double> number = whole_of<double>(text);
    if (!number) return std::nullopt;
    return type == kF32 ? word_of(static_cast<float>(*number)) : word_of(*number);
  }
  // PTX does not say whether an integer parameter has a sign.
  if (const auto negative = whole_of<int64_t>(text); negative && *negative < 0) {
    const Word word = word_of(*negative);
    return extended(word, {Type::Kind::kSigned, type.bytes}) == word ? std::optional(word) : std::nullopt;
  }
  const std::optional<Word> word =
      text.starts_with("0x") ? whole_of<Word>(text.substr(2), 16) : whole_of<Word>(text);
  return word && extended(*word, {Type::Kind::kUnsigned, type.bytes}) == *word ? word : std::nullopt;
}

const Program& entry_of(const Module& module, const std::string& name) {
  if (name.empty() && module.programs.size() == 1) return module.programs[0];
  if (const Program* program = module.find(name)) return *program;
  const auto is_instance = [&](const Program& program) { return program.name.starts_with(name + '<'); };
  if (std::ranges::count_if(module.programs, is_instance) == 1)
    return *std::ranges::find_if(module.programs, is_instance);
  if (module.programs.empty())
    refuse(0,
           "there is no __global__ function to launch. A template needs an instance, as in `template "
           "__global__ void k<4>(int*);`");
  std::vector<std::string> names;
  names.reserve(module.programs.size());
  for (const Program& program : module.programs) names.push_back(program.name);
  refuse(0, fmt::format("{}; --entry can name {}",
                        name.empty() ? "there are several kernels" : "no kernel is called " + name,
                        fmt::join(names, " or ")));
}

/// Plain bytes suit a pointer of any type, and a pointer to bytes suits any file.
bool reads_alike(Type a, Type b) {
  return a.bytes == 1 || (b.bytes == 1 && !b.is_signed()) ||
         (a.bytes == b.bytes && a.is_float() == b.is_float());
}

std::string numpy_name(Type type) {
  return fmt::format("{}{}", type.is_float() ? "float" : type.is_signed() ? "int" : "uint", type.bits());
}

Word argument_for(const Parameter& parameter, const Declared& declared, const Argument& given,
                  Problem& problem) {
  if (parameter.is_struct)
    refuse(0, fmt::format("the parameter {} is a struct, and only numbers and buffers can be passed",
                          declared.name));
  if (const Array* buffer = std::get_if<Array>(&given)) {
    if (parameter.type.is_float() || parameter.bytes != sizeof(Word))
      refuse(0, fmt::format("the parameter {} is a number, but is given a buffer", declared.name));
    if (const Type wanted = declared.element.type, held = buffer->element.type;
        declared.element.is_known() && buffer->element.is_known() && !reads_alike(wanted, held)) {
      refuse(0, fmt::format("the parameter {0} points to {1}, but its file holds {2}; save "
                            "array.astype(\"{1}\"), or array.view(\"uint8\") to pass its bytes as they are",
                            declared.name, numpy_name(wanted), numpy_name(held)));
    }
    return problem.add(
        {declared.name, buffer->bytes, declared.element.is_known() ? declared.element : buffer->element});
  }
  const auto& text = std::get<std::string>(given);
  const std::optional<Word> value = value_of(text, parameter.type);
  if (declared.is_pointer && value != 0)
    refuse(0, fmt::format("the parameter {} is a pointer, so it needs zeros:BYTES or a .npy file, and not {}",
                          declared.name, text));
  if (!value) {
    refuse(0, fmt::format("the parameter {} needs {} of {} bits, and {} is none", declared.name,
                          parameter.type.is_float() ? "a number" : "a whole number", parameter.type.bits(),
                          text));
  }
  return *value;
}

}  // namespace

Dimensions parse_dimensions(std::string_view text) {
  Dimensions dimensions;
  std::string_view rest = text;
  for (uint32_t& side : dimensions.sides) {
    const size_t end = rest.find_first_of("xX");
    side = whole_of<uint32_t>(rest.substr(0, end)).value_or(0);
    if (side == 0) break;
    if (end == rest.npos) return dimensions;
    rest.remove_prefix(end + 1);
  }
  throw UsageError(fmt::format("expected N, NxM or NxMxK, each from 1, found \"{}\"", text));
}

std::vector<Argument> parse_arguments(std::string_view list,
                                      const std::function<Array(const std::string&)>& read) {
  constexpr std::string_view kZeros = "zeros:";
  std::vector<Argument> arguments;
  size_t room = kMaxCheckedBytes;
  const auto take = [&](size_t bytes) {
    if (bytes > room)
      throw UsageError(
          fmt::format("the buffers are past the limit of {} MiB in all", kMaxCheckedBytes >> 20));
    room -= bytes;
  };
  for (const std::string& item : split(list, ',')) {
    if (const auto bytes =
            item.starts_with(kZeros) ? whole_of<size_t>(item.substr(kZeros.size())) : std::nullopt) {
      take(*bytes);
      arguments.emplace_back(Array{.bytes = std::vector<uint8_t>(*bytes)});
    } else if (item.ends_with(".npy")) {
      take(std::get<Array>(arguments.emplace_back(read(item))).bytes.size());
    } else if (value_of(item, kF64) || value_of(item, kU64)) {
      arguments.emplace_back(item);
    } else {
      throw UsageError(fmt::format("expected a number, zeros:BYTES or a .npy file, found \"{}\"", item));
    }
  }
  return arguments;
}

Problem problem_of(const ModulePtr& module, std::string_view source, const FreeLaunch& wanted) {
  const Program& program = entry_of(*module, wanted.entry);
  const size_t count = program.parameters.size();
  if (wanted.arguments.size() != count)
    refuse(0, fmt::format("the kernel {} has {} parameter{}, but the arguments are for {}", program.name,
                          count, count == 1 ? "" : "s", wanted.arguments.size()));
  double threads = 1;
  for (int axis = 0; axis < 3; ++axis)
    threads *= static_cast<double>(wanted.grid.sides.at(axis)) * wanted.block.sides.at(axis);
  if (threads > kMaxCheckedThreads)
    refuse(0, fmt::format("a launch of {} threads is past the limit of {}", threads, kMaxCheckedThreads));

  Problem problem{.module = module};
  Launch launch{&program, wanted.grid, wanted.block, wanted.dynamic_shared_bytes,
                std::vector<uint8_t>(program.parameter_bytes)};
  launch.check();
  const std::vector<Declared> declared = parameters_in(source, program.name, count);
  for (size_t i = 0; i < count; ++i) {
    const Parameter& parameter = program.parameters[i];
    const Word value = argument_for(parameter, declared[i], wanted.arguments[i], problem);
    std::memcpy(&launch.arguments[parameter.offset], &value, parameter.bytes);
  }
  problem.launches.push_back(std::move(launch));
  return problem;
}

}  // namespace pixelrace::emu
