#include "render/tasks/binding.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "cuda/base/random.hpp"
#include "cuda/emulator/ptx/limits.hpp"
#include "cuda/emulator/ptx/narrow_float.hpp"

namespace pixelrace {
namespace {

using emu::DataType;
using TypeKind = DataType::Kind;

/// Plain bytes suit a pointer of any type, and a pointer to bytes suits any file.
bool reads_alike(emu::Type a, emu::Type b) {
  return a.bytes == 1 || (b.bytes == 1 && !b.is_signed()) ||
         (a.bytes == b.bytes && (a == b || (!a.is_float() && !b.is_float())));
}

std::string numpy_name(emu::Type type) {
  if (type == emu::kBF16) return "bfloat16";
  return fmt::format("{}{}", type.is_float() ? "float" : type.is_signed() ? "int" : "uint", type.bits());
}

/// Only a union's first member can be given, as in C.
std::span<const DataType::Member> given_members(const DataType& type) {
  return std::span(type.members)
      .first(type.kind == TypeKind::kUnion ? std::min<size_t>(type.members.size(), 1) : type.members.size());
}

std::string declaration_text(const DataType& type, const std::string& name) {
  return name.empty() ? type.name : type.name + ' ' + name;
}

/// Gives such as "Image, which is {int width, float* data}".
std::string type_in_words(const DataType& type) {
  std::vector<std::string> members;
  for (const DataType::Member& member : given_members(type))
    members.push_back(declaration_text(*member.type, member.name));
  return type.kind < TypeKind::kStruct
             ? type.name
             : fmt::format("{}, which is {{{}}}", type.name, fmt::join(members, ", "));
}

/// Gives an argument of the right form for the type.
std::string example_for(const DataType& type, int depth = 0) {
  if (type.kind == TypeKind::kPointer) return type.target->bytes == 0 ? "zeros:4096" : "random:1024";
  if (type.kind == TypeKind::kArray)
    return fmt::format("[{}]*{}", example_for(*type.target, depth + 1), type.count());
  if (type.kind < TypeKind::kStruct)
    return type.kind == TypeKind::kBool ? "true" : type.scalar.is_float() ? "0.5" : "32";
  std::vector<std::string> members;
  for (const DataType::Member& member : given_members(type))
    members.push_back(depth < 3 ? example_for(*member.type, depth + 1) : "...");
  return fmt::format("{{{}}}", fmt::join(members, ","));
}

void write_bit_field(uint8_t* bytes, const DataType::Member& member, emu::Word value) {
  for (size_t bit = 0; bit < std::min<size_t>(member.bits, 64); ++bit)
    bytes[(member.first_bit + bit) / 8] |= (value >> bit & 1) << (member.first_bit + bit) % 8;
}

class Binder {
 public:
  Binder(const emu::Program& program, const Submission& kernel, TaskProblem& problem)
      : program_(program), kernel_(kernel), problem_(problem), bytes_(program.parameter_bytes) {}

  std::vector<uint8_t> bind() {
    for (const emu::Parameter& parameter : program_.parameters) {
      if (parameter.declared.type == nullptr || parameter.declared.type->bytes > parameter.bytes)
        emu::refuse(0, fmt::format("the compiler does not say what the parameters of {} are", program_.name));
    }
    const std::vector<Argument>& arguments = parsed();
    if (arguments.size() != program_.parameters.size())
      fail(fmt::format("the kernel {} has {}, but the arguments are for {}", program_.name,
                       emu::counted(program_.parameters.size(), "parameter"), arguments.size()));
    for (size_t i = 0; i < arguments.size(); ++i) {
      const emu::Declaration& declared = program_.parameters[i].declared;
      const bool is_named = !declared.name.empty() && !declared.name.starts_with("__");
      write(arguments[i], *declared.type, &bytes_[program_.parameters[i].offset],
            is_named ? declared.name : fmt::format("argument{}", i + 1));
    }
    return std::move(bytes_);
  }

 private:
  const std::vector<Argument>& parsed() const try {
    return kernel_.request.arguments.value();
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{}. {}", error.what(), parameter_list()));
  }

  std::string parameter_list() const {
    std::vector<std::string> declared, examples;
    for (const emu::Parameter& parameter : program_.parameters) {
      const std::string& name = parameter.declared.name;
      declared.push_back(declaration_text(*parameter.declared.type, name.starts_with("__") ? "" : name));
      examples.push_back(example_for(*parameter.declared.type));
    }
    if (declared.empty()) return fmt::format("The kernel is {}(), and takes no arguments", program_.name);
    return fmt::format("The kernel is {}({}), so its arguments have a form such as '{}'", program_.name,
                       fmt::join(declared, ", "), fmt::join(examples, ","));
  }

  [[noreturn]] void fail(const std::string& why) const {
    throw emu::KernelError(emu::Verdict::kError, {{emu::Remark::Kind::kError, 0, why},
                                                  {emu::Remark::Kind::kHint, 0, parameter_list()}});
  }
  [[noreturn]] void fail(const Argument& given, const DataType& type, const std::string& name,
                         const std::string& wanted) const {
    fail(fmt::format("the parameter {} is of the type {}, so it needs {}, and not {}", name,
                     type_in_words(type), wanted, given.text.substr(0, 60)));
  }

  void write(const Argument& given, const DataType& type, uint8_t* to, const std::string& name) {
    if (type.kind == TypeKind::kArray) return write_list(given, type, to, name);
    if (type.kind >= TypeKind::kStruct) return write_struct(given, type, to, name);
    if (type.kind == TypeKind::kOpaque)
      fail(fmt::format("the parameter {} is of the type {}, which cannot be given", name, type.name));
    emu::write_bytes(to,
                     type.kind == TypeKind::kPointer ? pointer(given, type, name) : number(given, type, name),
                     type.bytes);
    if (type.kind == TypeKind::kPointer && given.kind != Argument::Kind::kNumber &&
        std::less_equal<>()(bytes_.data(), to) && std::less<>()(to, bytes_.data() + bytes_.size()))
      problem_.pointers.push_back(to - bytes_.data());
  }

  emu::Word number(const Argument& given, const DataType& type, const std::string& name) const {
    const std::string text = given.text == "true" ? "1" : given.text == "false" ? "0" : given.text;
    const std::optional<emu::Word> bits =
        given.kind == Argument::Kind::kNumber ? bits_in(text, type.scalar) : std::nullopt;
    if (type.kind == TypeKind::kBool && bits.value_or(2) > 1) fail(given, type, name, "true or false");
    if (!bits)
      fail(given, type, name,
           type.scalar.is_float() ? "a number"
                                  : fmt::format("a whole number that fits its {} bits", type.scalar.bits()));
    return bits.value_or(0);
  }

  void write_struct(const Argument& given, const DataType& type, uint8_t* to, const std::string& name) {
    const std::span members = given_members(type);
    if (given.kind != Argument::Kind::kStruct || given.items.size() != members.size())
      fail(given, type, name, fmt::format("{} in braces", emu::counted(members.size(), "value")));
    for (size_t i = 0; i < members.size(); ++i) {
      const DataType::Member& member = members[i];
      const std::string part = member.name.empty() ? name : name + '.' + member.name;
      if (member.is_bit_field()) {
        write_bit_field(to, member, number(given.items[i], *member.type, part));
      } else {
        write(given.items[i], *member.type, to + member.first_bit / 8, part);
      }
    }
  }

  void write_list(const Argument& given, const DataType& array, uint8_t* to, const std::string& name) {
    const size_t count = array.count(), items = given.items.size();
    if (given.kind < Argument::Kind::kList || given.count > count + 1 || items * given.count != count)
      fail(given, array, name, fmt::format("a list of {}", emu::counted(count, "value")));
    for (size_t i = 0; i < count; ++i) {
      uint8_t* place = to + i * array.target->bytes;
      if (i >= items && array.target->kind == TypeKind::kNumber) {
        std::memcpy(place, to + i % items * array.target->bytes, array.target->bytes);
      } else {
        write(given.items[i % items], *array.target, place, fmt::format("{}[{}]", name, i));
      }
    }
  }

  /// Takes room for `count` things of that size out of what all buffers may have.
  size_t reserve(double count, size_t size) {
    if (count * static_cast<double>(size) > static_cast<double>(room_))
      throw UsageError(
          fmt::format("the buffers are past the limit of {} MiB in all", emu::kMaxCheckedBytes >> 20));
    room_ -= static_cast<size_t>(count) * size;
    return static_cast<size_t>(count) * size;
  }

  emu::Word pointer(const Argument& given, const DataType& type, const std::string& name) {
    using Kind = Argument::Kind;
    const DataType& element = *type.target;
    if (given.kind == Kind::kNumber && bits_in(given.text, emu::kU64) == 0) return 0;
    if (element.bytes == 0 && given.kind != Kind::kZeros && given.kind != Kind::kFile)
      fail(given, type, name, "zeros:BYTES or a .npy file");
    if (given.kind == Kind::kNumber || given.kind == Kind::kStruct)
      fail(given, type, name, "a buffer such as [1,2,3], random:COUNT, zeros:BYTES or a .npy file");
    emu::Allocation buffer = given.kind == Kind::kFile ? file(given, element, name) : emu::Allocation();
    const double count = given.kind == Kind::kFile
                             ? static_cast<double>(buffer.storage.size())
                             : static_cast<double>(given.count) *
                                   static_cast<double>(given.kind == Kind::kList ? given.items.size() : 1);
    const size_t bytes =
        reserve(count, given.kind == Kind::kFile || given.kind == Kind::kZeros ? 1 : element.bytes);
    buffer.storage.resize(bytes, given.kind == Kind::kUnwritten ? emu::kUnwrittenByte : 0);
    if (given.kind == Kind::kUnwritten) buffer.shadow = emu::UnwrittenBytes(bytes);
    if (given.kind == Kind::kList && bytes > 0)
      write_list(given, {TypeKind::kArray, type.name, bytes, {}, &element}, buffer.storage.data(), name);
    // Each buffer gets other numbers, unless the user chooses the seed.
    Random random(given.seed.value_or(++buffers_));
    for (size_t at = 0; given.kind == Kind::kRandom && at < bytes; at += element.bytes)
      randomise(given, element, &buffer.storage[at], name, random);
    buffer.name = name;
    if (element.bytes > 0) buffer.type = &element;
    std::string origin =
        fmt::format("The buffer {} is given as {}, which is {}{}.", name,
                    given.text.size() > 60 ? "a list" : given.text, emu::counted(bytes, "byte"),
                    element.bytes > 1 ? ", or " + emu::counted(bytes / element.bytes, "element") : "");
    buffer.origin = [origin] { return origin; };
    return problem_.results.emplace_back(problem_.device.allocate(std::move(buffer)));
  }

  emu::Allocation file(const Argument& given, const DataType& element, const std::string& name) const {
    emu::Allocation buffer = kernel_.read_array(given.text);
    const emu::Element wanted = element.element_at(0);
    if (wanted.bytes() == element.bytes && wanted.is_known() && buffer.element.is_known() &&
        !reads_alike(wanted.type, buffer.element.type))
      fail(
          fmt::format("the parameter {0} points to {1}, but its file holds {2}; save array.astype(\"{1}\"), "
                      "or array.view(\"uint8\") to pass its bytes as they are",
                      name, numpy_name(wanted.type), numpy_name(buffer.element.type)));
    return buffer;
  }

  /// Pointers stay null.
  void randomise(const Argument& given, const DataType& type, uint8_t* to, const std::string& name,
                 Random& random) {
    if (type.kind == TypeKind::kNumber || type.kind == TypeKind::kBool)
      emu::write_bytes(to, random_number(given, type, name, random), type.bytes);
    for (size_t i = 0; type.kind == TypeKind::kArray && i < type.count(); ++i)
      randomise(given, *type.target, to + i * type.target->bytes, name, random);
    for (const DataType::Member& member : given_members(type)) {
      if (member.is_bit_field()) {
        write_bit_field(to, member, random_number(given, *member.type, name, random));
      } else {
        randomise(given, *member.type, to + member.first_bit / 8, name, random);
      }
    }
  }

  emu::Word random_number(const Argument& given, const DataType& type, const std::string& name,
                          Random& random) const {
    if (type.kind == TypeKind::kBool) return random.below(2);
    const bool is_real = type.scalar.is_float();
    const emu::Type as = is_real ? emu::kF64 : type.scalar;
    const std::optional<emu::Word> low = given.low.empty() ? 0 : bits_in(given.low, as),
                                   high = given.low.empty() ? (is_real ? emu::word_of(1.0) : 99)
                                                            : bits_in(given.high, as);
    const emu::Word from = emu::extended(low.value_or(1), as), to = emu::extended(high.value_or(0), as);
    const double start = emu::as<double>(from), end = emu::as<double>(to);
    const bool is_ordered = is_real          ? start <= end && std::isfinite(end - start)
                            : as.is_signed() ? emu::as<int64_t>(from) <= emu::as<int64_t>(to)
                                             : from <= to;
    if (!low || !high || !is_ordered) fail(given, type, name + "[0]", "a range LOW..HIGH of such numbers");
    if (!is_real) return to - from == UINT64_MAX ? random.bits() : from + random.bits() % (to - from + 1);
    return emu::word_of_real(random.between(start, end), type.scalar);
  }

  const emu::Program& program_;
  const Submission& kernel_;
  TaskProblem& problem_;
  std::vector<uint8_t> bytes_;
  size_t room_ = emu::kMaxCheckedBytes, buffers_ = 0;
};

}  // namespace

std::vector<uint8_t> bind_arguments(const emu::Program& program, const Submission& kernel,
                                    TaskProblem& problem) {
  return Binder(program, kernel, problem).bind();
}

}  // namespace pixelrace
