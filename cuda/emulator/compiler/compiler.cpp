#include "cuda/emulator/compiler/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "cuda/emulator/compiler/includes.hpp"
#include "cuda/emulator/compiler/libraries.hpp"
#include "cuda/emulator/compiler/names.hpp"
#include "cuda/emulator/compiler/nvrtc.hpp"
#include "cuda/emulator/compiler/source_words.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {
namespace {

class CompileCache {
 public:
  std::optional<Compiled> find(const CompileRequest& request) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find_if(entries_, [&](const Entry& entry) {
      const CompileRequest& known = entry.first;
      return known.build == request.build && known.entry == request.entry &&
             known.declarations == request.declarations && *known.source == *request.source;
    });
    if (found == entries_.end()) return std::nullopt;
    std::rotate(entries_.begin(), found, found + 1);
    return entries_.front().second;
  }
  void add(const CompileRequest& request, const Compiled& compiled) {
    const std::lock_guard lock(mutex_);
    entries_.emplace_front(request, compiled);
    if (entries_.size() > kMostEntries) entries_.pop_back();
  }

 private:
  using Entry = std::pair<CompileRequest, Compiled>;
  static constexpr size_t kMostEntries = 24;
  std::mutex mutex_;
  std::deque<Entry> entries_;
};

Message ask_compiler(Helper& helper, const Message& question, const Progress& progress) {
  Helper::Answer answer = helper.ask(question, kMaxCompileTime, [&] { progress.check(); });
  if (answer.no_answer == Helper::NoAnswer::kOutOfTime)
    refuse(0, fmt::format("compiling took more than the limit of {} seconds of CPU time",
                          kMaxCompileTime.count()));
  if (answer.message.size() != kAnswerParts)
    refuse(0, fmt::format("the compiler crashed on this text, or took more than the limit of {} GiB",
                          kMaxCompilerMemory >> 30));
  return std::move(answer.message);
}

/// Code that is pasted from a page is often indented with no-break spaces, which look like any other.
std::string with_plain_spaces(std::string text) {
  for (size_t at = 0; (at = text.find("\u00a0", at)) != text.npos;) text[at] = text[at + 1] = ' ';
  return text;
}

/// Drops the warnings that only come of cutting out the host code, and says what that has cost.
void mend_warnings(std::vector<Remark>& remarks, const Source& source, const DeviceCode& code) {
  if (code.text == source.joined && code.filled_variables.empty()) return;
  const SourceWords before = source_words(source.joined), after = source_words(code.text);
  std::erase_if(remarks, [&](const Remark& remark) {
    const std::string_view text = remark.text;
    if (remark.kind != Remark::Kind::kWarning ||
        !(text.ends_with("never referenced") || text.ends_with("never used")))
      return false;
    const std::string_view quoted = text.substr(text.find('"') + 1);
    return std::ranges::any_of(
        source_words(quoted.substr(0, quoted.find_first_of("\"("))), [&](std::string_view name) {
          return is_a_name(name) && std::ranges::count(before, name) > std::ranges::count(after, name);
        });
  });
  for (const auto& [name, line] : code.filled_variables) {
    if (std::ranges::count(after, name) > 1)
      remarks.push_back(
          {Remark::Kind::kWarning, source.origin_of(line),
           fmt::format(
               "this is host code, and does not run, so {} stays as it is declared. Give it its values there",
               name)});
  }
  for (const auto& [name, line] : code.missing_headers)
    remarks.push_back(
        {Remark::Kind::kWarning, source.origin_of(line),
         fmt::format("the header {} was not found, and is left out. -I can name its folder", name)});
}

Compiled compile_afresh(const CompileRequest& request, const Progress& progress) {
  Source source = *request.source;
  if (const size_t zero = source.joined.find('\0'); zero != std::string::npos)
    refuse(source.origin_of(1 + std::count(source.joined.data(), source.joined.data() + zero, '\n')),
           "expected text, found a zero byte; save the file as UTF-8");
  source.joined = with_plain_spaces(std::move(source.joined));
  Helper helper(kCompilerJob);
  const bool is_as_written = request.build == Build::kAsWritten;
  const std::string instance = request.entry && request.entry->ends_with('>') ? *request.entry : "";
  const std::vector<std::string> wanted = library_headers_in(source.joined);
  const LibraryHeaders libraries =
      wanted.empty() ? LibraryHeaders()
                     : read_library_headers(wanted, ask_compiler(helper, {}, progress)[kLibrary]);
  const auto ask = [&](const std::string& text) {
    Message question{text, request.declarations, is_as_written ? "--device-debug" : "--generate-line-info",
                     instance};
    for (const auto& [name, header] : libraries.texts) question.insert(question.end(), {name, header});
    return ask_compiler(helper, question, progress);
  };
  DeviceCode code{source.joined};
  Message answer = ask(code.text);
  if (answer[kVersion].empty())
    throw NoCompiler(
        "compiling a kernel needs NVRTC, which was not found. scripts/run fetches it, and PIXELRACE_NVRTC "
        "can name its library");
  if (answer[kPtx].empty()) {
    code = without_host_code(source, request.declarations, instance);
    if (code.text != source.joined) answer = ask(code.text);
  }
  std::vector<Remark> remarks = read_log(answer[kLog], source);
  if (answer[kPtx].empty()) {
    if (remarks.empty() || remarks[0].kind != Remark::Kind::kError)
      refuse(0, "the compiler failed: " + answer[kLog].substr(0, answer[kLog].find('\n')).substr(0, 300));
    // Most warnings beside an error only follow from it.
    std::erase_if(remarks, [](const Remark& remark) { return remark.kind == Remark::Kind::kWarning; });
    mend_warnings(remarks, source, code);
    suggest_names(remarks, source.files[0].is_private ? "" : source.files[0].text, request.declarations);
    if (!libraries.missing.empty()) {
      std::erase_if(remarks, [](const Remark& remark) { return remark.kind == Remark::Kind::kHint; });
      remarks.insert(
          remarks.begin() + 1,
          {Remark::Kind::kHint, remarks[0].line,
           fmt::format("The header {} is not installed. It comes with CUDA's toolkit, whose folder CUDA_HOME "
                       "can name",
                       libraries.missing[0])});
    }
    throw KernelError(Verdict::kError, std::move(remarks));
  }
  mend_warnings(remarks, source, code);
  if (const std::string text = is_as_written ? instrumented(code.text, parse(answer[kPtx])) : code.text;
      text != code.text) {
    // The additions are made without parsing C++. Where they do not compile, the plain text still shows most
    // faults.
    if (Message better = ask(text); !better[kPtx].empty()) answer = std::move(better);
  }
  const auto module = std::make_shared<Module>(load_module(std::move(answer[kPtx]), request.source));
  for (Program& program : module->programs) {
    if (program.mangled_name == answer[kMangledInstance]) program.name = instance;
  }
  // A template has no instance once the host code that launched it is gone.
  const auto is_meant = [&](const Program& program) {
    return program.name.substr(0, program.name.find('<')) == request.entry || request.entry == "";
  };
  if (request.entry && instance.empty() && std::ranges::none_of(module->programs, is_meant)) {
    if (const std::string launched = launched_instance(source.joined, *request.entry); !launched.empty())
      return compile_afresh({request.source, request.declarations, request.build, launched}, progress);
  }
  return {module, std::move(remarks)};
}

}  // namespace

Compiled compile(const CompileRequest& request, const Progress& progress) {
  static CompileCache cache;
  if (std::optional<Compiled> known = cache.find(request)) return std::move(*known);
  const Compiled compiled = compile_afresh(request, progress);
  cache.add(request, compiled);
  return compiled;
}

Compiled compile(const std::string& text, const std::string& declarations, const Progress& progress) {
  return compile({join_source({.text = text}, {}, nullptr), declarations}, progress);
}

std::optional<std::string> describe_compiler() {
  Helper helper(kCompilerJob);
  const Message answer = ask_compiler(helper, {}, Progress());
  return answer[kVersion].empty() ? std::nullopt : std::optional(answer[kVersion] + ", " + answer[kLibrary]);
}

}  // namespace pixelrace::emu
