#include "cuda/emulator/compiler/nvcc_flags.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <optional>

namespace pixelrace::emu {
namespace {

/// Every toolkit from 12.0 on knows these.
constexpr std::array kArchitectures{75, 80, 86, 89, 90};
/// Whoever builds for their own card may use what most cards have.
constexpr int kNativeArchitecture = 80;

bool is_one_of(std::string_view flag, std::initializer_list<std::string_view> flags) {
  return std::ranges::count(flags, flag) > 0;
}

int architecture_in(const std::string& value) {
  const size_t digits = value.find_first_of("0123456789");
  return digits != value.npos ? std::atoi(&value[digits]) : value == "native" ? kNativeArchitecture : 0;
}

}  // namespace

std::vector<std::string> for_the_emulator(const std::vector<std::string>& arguments) {
  std::vector<std::string> kept;
  std::optional<int> oldest;
  for (size_t at = 0; at < arguments.size(); ++at) {
    const std::string& word = arguments[at];
    const std::string flag = word.substr(0, word.find('='));
    const auto take_value = [&] {
      return flag != word ? word.substr(flag.size() + 1) : at + 1 < arguments.size() ? arguments[++at] : "";
    };
    // Code in a file of its own is for the driver, and never comes to the emulator.
    if (is_one_of(flag, {"-cubin", "--cubin", "-fatbin", "--fatbin", "-ptx", "--ptx"})) return arguments;
    if (is_one_of(flag, {"-arch", "--gpu-architecture", "-gencode", "--generate-code"})) {
      oldest = std::min(oldest.value_or(kArchitectures.back()), architecture_in(take_value()));
    } else if (is_one_of(flag, {"-code", "--gpu-code", "-dopt", "--dopt", "-compress-mode", "--compress-mode",
                                "-Xfatbin"})) {
      take_value();
    } else if (is_one_of(word, {"-Xcompiler", "--compiler-options", "-Xlinker", "--linker-options", "-Xptxas",
                                "--ptxas-options"})) {
      kept.insert(kept.end(), {word, take_value()});
    } else if (!is_one_of(flag, {"-lineinfo", "--generate-line-info", "-dlto", "--dlink-time-opt", "-G",
                                 "--device-debug", "-g", "--debug", "-no-compress", "--no-compress"})) {
      kept.push_back(word);
    }
  }
  int chosen = kArchitectures[0];
  for (const int known : kArchitectures) chosen = known <= oldest.value_or(0) ? known : chosen;
  const std::string name = "compute_" + std::to_string(chosen);

  kept.insert(kept.end(), {"-gencode=arch=" + name + ",code=" + name, "-G", "-g", "-no-compress"});
  return kept;
}

}  // namespace pixelrace::emu
