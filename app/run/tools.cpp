#include "app/run/tools.hpp"

#include <fmt/format.h>

#include "app/io/files/input_file.hpp"
#include "app/io/files/output_file.hpp"
#include "app/run/source_files.hpp"
#include "app/run/toolkit.hpp"
#include "cuda/emulator/compiler/nvcc_flags.hpp"
#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/os/preload/protocol.hpp"
#include "cuda/os/process.hpp"
#include "cuda/os/scratch_folder.hpp"

namespace pixelrace {
namespace {

std::string contents_of(const fs::path& path) {
  const InputFile file(path);
  return file.read_up_to(0, file.size());
}

/// Puts the words of each response file in its place, if they name the runtime.
Arguments without_response_files(const Arguments& arguments) {
  Arguments all;
  for (const std::string& argument : arguments) {
    const std::string text = argument.starts_with('@') && fs::is_regular_file(argument.substr(1))
                                 ? contents_of(argument.substr(1)) + '\n'
                                 : "";
    if (text.find("cudart") == text.npos) {
      all.push_back(argument);
      continue;
    }
    std::string word;
    char quote = 0;
    for (size_t at = 0; at < text.size(); ++at) {
      if (quote != 0 ? text[at] == quote : text[at] == '"' || text[at] == '\'') {
        quote = quote == 0 ? text[at] : '\0';
      } else if (quote != 0 || std::isspace(static_cast<unsigned char>(text[at])) == 0) {
        word += text[text[at] == '\\' ? ++at : at];
      } else if (!word.empty()) {
        all.push_back(std::exchange(word, ""));
      }
    }
  }
  return all;
}

/// The static runtime talks to the driver itself. The shared one's functions can be replaced.
Arguments with_shared_runtime(Arguments arguments) {
  std::vector<fs::path> folders;
  for (size_t at = 0; at < arguments.size(); ++at) {
    if (arguments[at].starts_with("-L"))
      folders.emplace_back(arguments[at] == "-L" && at + 1 < arguments.size() ? arguments[at + 1]
                                                                              : arguments[at].substr(2));
  }
  if (const std::optional<fs::path> nvcc = find_nvcc()) {
    const fs::path toolkit = fs::canonical(*nvcc).parent_path().parent_path();
    folders.insert(folders.end(), {toolkit / "lib64", toolkit / "lib"});
  }
  std::optional<fs::path> runtime;
  for (std::string& word : arguments) {
    const bool is_a_file = word.ends_with("/libcudart_static.a");
    if (!is_a_file && word != "-lcudart_static" && word != "-lcudart") continue;
    if (is_a_file) folders.insert(folders.begin(), fs::path(word).parent_path());
    for (const fs::path& folder : folders) runtime = runtime ? runtime : shared_runtime_in(folder);
    word = runtime.value_or("-lcudart");
  }
  if (runtime)
    arguments.insert(arguments.end(), {"-L", runtime->parent_path(), "-rpath", runtime->parent_path()});
  return arguments;
}

/// Compiles the preprocessed text, and then a copy with the additions that `check` makes too.
int compile_device_code(const fs::path& cicc, Arguments arguments) {
  const Variables plain{{preload::kProgramVariable, ""}};
  const int status = Child(cicc, arguments, plain).wait().status;
  const auto input =
      std::ranges::find_if(arguments, [](const std::string& word) { return word.ends_with(".ii"); });
  const auto output = std::ranges::find(arguments, "-o");
  if (status != 0 || input == arguments.end() || arguments.end() - output < 2 || !output[1].ends_with(".ptx"))
    return status;
  const std::string ptx = contents_of(output[1]), text = contents_of(*input);
  SourceFiles files;
  files.add_files_of(ptx);
  std::string better;
  try {
    better = emu::instrumented(text, emu::parse(ptx, *files.source(), emu::kLimitsOfAProgram),
                               [&](const std::string& path) { return files.find(path); });
  } catch (const emu::KernelError&) {
    return status;  // a launch will say what the emulator lacks
  }
  if (better == text) return status;
  const ScratchFolder scratch;
  const Arguments original = arguments;
  // The first line names the main file.
  better.insert(better.find('\n') + 1,
                "# 1 \"/usr/include/pixelrace.h\"" + emu::helpers_of_instrumented_text());
  *input = write_text(scratch.path() / fs::path(*input).filename(), better);
  // The additions are made without parsing C++. Where they do not compile, the plain text still shows most
  // faults.
  return capture(cicc, arguments, plain).status == 0 ? 0 : capture(cicc, original, plain).status;
}

}  // namespace

std::optional<int> serve_as_tool(int argc, char** argv) {
  if (argc < 5 || argv[1] != std::string_view(preload::kToolFlag)) return std::nullopt;
  const std::string_view tool = argv[2];
  const fs::path program = argv[3];
  Arguments arguments(argv + 4, argv + argc);
  if (tool == "cicc") return compile_device_code(program, arguments);
  if (tool == "nvcc") {
    arguments = emu::for_the_emulator(arguments);
  } else if (tool == "ld") {
    arguments = with_shared_runtime(without_response_files(arguments));
  } else {
    // Host code needs its lines, and its calls on the stack. In DWARF 5, addr2line takes some files for
    // others.
    arguments.insert(arguments.end(), {"-gdwarf-4", "-gno-as-loc-support", "-fno-optimize-sibling-calls"});
  }
  become(program, arguments, {{preload::kPreparedVariable, std::to_string(process_id())}});
}

}  // namespace pixelrace
