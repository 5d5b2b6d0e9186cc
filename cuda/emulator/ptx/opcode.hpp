#pragma once

#include <algorithm>
#include <initializer_list>

#include "cuda/emulator/ptx/kernel_error.hpp"
#include "cuda/emulator/ptx/syntax.hpp"

namespace pixelrace::emu {

/// A statement being lowered. Each part of its opcode must be taken, so that none is silently skipped.
class Opcode {
 public:
  explicit Opcode(const Statement& statement) : statement_(statement) {
    for (std::string_view rest = statement.opcode; !rest.empty();) {
      parts_.push_back(rest.substr(0, rest.find('.')));
      rest.remove_prefix(std::min(parts_.back().size() + 1, rest.size()));
    }
    name_ = parts_.front();
    parts_.erase(parts_.begin());
  }

  std::string_view name() const { return name_; }
  bool is(std::initializer_list<std::string_view> names) const {
    return std::ranges::count(names, name_) > 0;
  }

  /// Gives the parts after the name that have not been taken.
  const std::vector<std::string_view>& parts() const { return parts_; }

  bool take(std::string_view part) {
    const auto found = std::ranges::find(parts_, part);
    if (found == parts_.end()) return false;
    parts_.erase(found);
    return true;
  }
  /// Gives an empty string if the opcode has none of the choices.
  std::string_view take(std::initializer_list<std::string_view> choices) {
    for (const std::string_view choice : choices) {
      if (take(choice)) return choice;
    }
    return {};
  }
  Type take_type() {
    for (const std::string_view part : parts_) {
      if (const std::optional<Type> type = type_named(part); type && take(part)) return *type;
    }
    lacking();
  }
  /// Such hints change no result.
  void take_cache_hints() {
    std::erase_if(parts_,
                  [](std::string_view part) { return part.starts_with("L1") || part.starts_with("L2"); });
  }
  void finish() const {
    if (!parts_.empty()) lacking();
  }

  uint8_t alignment() const { return statement_.alignment; }
  size_t operand_count() const { return statement_.operands.size(); }
  const Operand& operator[](size_t index) const {
    if (index >= operand_count()) refuse(statement_.line, statement_.opcode + " has too few operands");
    return statement_.operands[index];
  }

  [[noreturn]] void lacking(const char* advice = "") const {
    refuse(statement_.line, "the machine lacks the instruction " + statement_.opcode + advice);
  }

 private:
  const Statement& statement_;
  std::string_view name_;
  std::vector<std::string_view> parts_;
};

}  // namespace pixelrace::emu
