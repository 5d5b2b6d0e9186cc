#include "tests/cuda/emulator/support.hpp"

#include <algorithm>
#include <fstream>
#include <sstream>

#include "cuda/emulator/warps/warp_executor.hpp"

namespace pixelrace::emu {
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

Arrays buffers_on(const Device& device, const TaskProblem& problem) {
  Arrays arrays;
  for (const Allocation& buffer : device.allocations().subspan(problem.module->variables.size()))
    arrays.push_back(buffer.storage);
  return arrays;
}

}  // namespace

Arrays run_in_warps(const TaskProblem& problem, uint64_t seed, std::string* printed) {
  Device device = problem.device;
  WarpExecutor executor;
  Progress progress;
  executor.synchronize(device, seed, progress);
  if (printed != nullptr) *printed = executor.printed;
  return buffers_on(device, problem);
}

Arrays run_by_threads(const TaskProblem& problem) {
  Progress progress;
  return buffers_on(Stepper(problem, {}, progress).executor().device(), problem);
}

void expect_failure(const std::function<void()>& work, Verdict verdict, int line, const std::string& words) {
  try {
    work();
    ADD_FAILURE() << "nothing failed, where this was expected: " << words;
  } catch (const KernelError& error) {
    EXPECT_STREQ(name_of(error.verdict), name_of(verdict)) << error.what();
    EXPECT_EQ(error.remarks[0].line, line) << error.what();
    EXPECT_NE(std::string(error.what()).find(words), std::string::npos) << error.what();
  }
}

KernelRequest Sample::request() const {
  const auto flag = [&](const char* name, const char* standard) {
    return flags.contains(name) ? flags.at(name) : standard;
  };
  return {.text = text,
          .grid = flag("--grid", ""),
          .block = flag("--block", ""),
          .arguments = flag("--args", ""),
          .entry = flag("--entry", ""),
          .shared_bytes = std::stol(flag("--shared", "0")),
          .task = has_task() ? zbuffer_task() : free_launch_task()};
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

}  // namespace pixelrace::emu
