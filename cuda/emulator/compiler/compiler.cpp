#include "cuda/emulator/compiler/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <mutex>

#include "cuda/emulator/compiler/nvrtc.hpp"
#include "cuda/emulator/compiler/source.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {
namespace {

class CompileCache {
 public:
  std::optional<Compiled> find(const Message& question) {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(entries_, question, &Entry::first);
    if (found == entries_.end()) return std::nullopt;
    std::rotate(entries_.begin(), found, found + 1);
    return entries_.front().second;
  }
  void add(const Message& question, const Compiled& compiled) {
    const std::lock_guard lock(mutex_);
    entries_.emplace_front(question, compiled);
    if (entries_.size() > kMostEntries) entries_.pop_back();
  }

 private:
  using Entry = std::pair<Message, Compiled>;
  static constexpr size_t kMostEntries = 16;
  std::mutex mutex_;
  std::deque<Entry> entries_;
};

Message ask_compiler(const Message& question, const Progress& progress) {
  Helper::Answer answer = Helper(kCompilerJob).ask(question, kMaxCompileTime, [&] { progress.check(); });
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

}  // namespace

Compiled compile(const std::string& text, const std::string& declarations, const Progress& progress) {
  if (text.size() > kMaxKernelBytes)
    refuse(0, fmt::format("the text is past the limit of {} KiB", kMaxKernelBytes >> 10));
  if (const size_t zero = text.find('\0'); zero != text.npos)
    refuse(static_cast<int>(1 + std::count(text.data(), text.data() + zero, '\n')),
           "expected text, found a zero byte; save the file as UTF-8");
  static CompileCache cache;
  const Message question{with_plain_spaces(text), declarations};
  if (std::optional<Compiled> known = cache.find(question)) return std::move(*known);

  Message answer = ask_compiler(question, progress);
  if (answer[kPtx].empty() && !answer[kVersion].empty()) {
    const std::string device_code = without_host_code(question[kKernelText], declarations);
    if (device_code != question[kKernelText]) answer = ask_compiler({device_code, declarations}, progress);
  }
  if (answer[kVersion].empty()) {
    throw NoCompiler(
        "compiling a kernel needs NVRTC, which was not found. scripts/run fetches it, and PIXELRACE_NVRTC "
        "can name its library");
  }
  std::vector<Remark> remarks = read_log(answer[kLog]);
  if (answer[kPtx].empty()) {
    if (remarks.empty() || remarks[0].kind != Remark::Kind::kError)
      refuse(0, "the compiler failed: " + answer[kLog].substr(0, 300));
    // Most warnings beside an error only follow from it.
    std::erase_if(remarks, [](const Remark& remark) { return remark.kind == Remark::Kind::kWarning; });
    throw KernelError(Verdict::kError, std::move(remarks));
  }
  Compiled compiled{std::make_shared<Module>(load_module(std::move(answer[kPtx]))), std::move(remarks)};
  cache.add(question, compiled);
  return compiled;
}

std::optional<std::string> describe_compiler() {
  const Message answer = ask_compiler({}, Progress());
  return answer[kVersion].empty() ? std::nullopt : std::optional(answer[kVersion] + ", " + answer[kLibrary]);
}

}  // namespace pixelrace::emu
