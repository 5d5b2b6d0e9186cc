#include "tests/cuda/ptx/support.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

namespace pixelrace::ptx {
namespace {

std::string line_after(const std::string& text, const std::string& label) {
  const size_t at = text.find("// " + label + ": ");
  if (at == std::string::npos) return {};
  const size_t start = at + label.size() + 5;
  return text.substr(start, text.find('\n', start) - start);
}

Sample read_sample(const std::filesystem::path& file) {
  std::ostringstream text;
  text << std::ifstream(file).rdbuf();
  Sample sample{file.parent_path().filename().string() + "_" + file.stem().string(), text.str()};
  sample.verdict = line_after(sample.text, "verdict");
  sample.bytes = line_after(sample.text, "bytes");
  std::istringstream words(line_after(sample.text, "launch"));
  for (std::string flag, value; words >> flag >> value;) sample.flags[flag] = value;
  return sample;
}

}  // namespace

FreeLaunch Sample::launch() const {
  const auto flag = [&](const char* name, const char* standard) {
    return flags.contains(name) ? flags.at(name) : standard;
  };
  return {flag("--entry", ""), parse_dimensions(flags.at("--grid")), parse_dimensions(flags.at("--block")),
          std::stoul(flag("--shared", "0")), parse_arguments(flag("--args", ""), {})};
}

const std::vector<Sample>& corpus() {
  static const std::vector<Sample> kAll = [] {
    std::vector<Sample> all;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(PIXELRACE_CORPUS)) {
      if (entry.path().extension() == ".cu") all.push_back(read_sample(entry.path()));
    }
    std::ranges::sort(all, {}, &Sample::name);
    return all;
  }();
  return kAll;
}

}  // namespace pixelrace::ptx
