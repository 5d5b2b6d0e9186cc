#include "cuda/emulator/ptx/syntax.hpp"

#include <cxxabi.h>

#include <memory>

#include "cuda/base/text.hpp"

namespace pixelrace::emu {

Word Operand::literal(Type type) const {
  if (kind == Kind::kDouble && type == kF32) return word_of(static_cast<float>(as<double>(bits)));
  if (kind == Kind::kFloat && type == kF64) return word_of(static_cast<double>(as<float>(bits)));
  return bits;
}

std::optional<std::pair<Symbol, size_t>> Syntax::look_up(const std::string& name, size_t scope) const {
  const size_t digits = name.find_last_not_of("0123456789") + 1;
  for (;; scope = scopes[scope].parent) {
    const auto& symbols = scopes[scope].symbols;
    auto found = symbols.find(name);
    if (found == symbols.end() && digits < name.size()) found = symbols.find(name.substr(0, digits) + '<');
    if (found != symbols.end()) return std::pair(found->second, scope);
    if (scope == 0) return std::nullopt;
  }
}

std::string plain_name(const std::string& mangled) {
  constexpr size_t kLongestName = 1000;
  // With -rdc, a static name comes after a count of letters and so many letters for its file.
  constexpr std::string_view kStatic = "__nv_static_";
  if (mangled.starts_with(kStatic)) {
    const size_t end = mangled.find('_', kStatic.size());
    const auto letters =
        number_in<uint8_t>(std::string_view(mangled).substr(kStatic.size(), end - kStatic.size()));
    if (letters && end + *letters + 2 < mangled.size()) return plain_name(mangled.substr(end + *letters + 2));
  }
  if (!mangled.starts_with("_Z") || mangled.size() > kLongestName) return mangled;
  const std::unique_ptr<char, decltype(&std::free)> full(
      abi::__cxa_demangle(mangled.substr(0, mangled.find('.')).c_str(), nullptr, nullptr, nullptr),
      std::free);
  if (!full) return mangled;
  // "void ns::kernel<4>(int*)::tile" gives "tile", and without its last part "kernel<4>".
  std::string_view name = full.get();
  size_t start = 0, end = name.size();
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    if (depth == 0 && name[i] == '(') end = i;
    depth += name[i] == '(' || name[i] == '<' ? 1 : name[i] == ')' || name[i] == '>' ? -1 : 0;
    if (depth == 0 && (name[i] == ':' || name[i] == ' ')) {
      start = i + 1;
      end = name.size();
    }
  }
  return std::string(name.substr(start, end - start));
}

}  // namespace pixelrace::emu
