#pragma once

#include <array>
#include <string>
#include <vector>

#include "cuda/base/basics.hpp"
#include "cuda/base/error.hpp"
#include "cuda/emulator/ptx/source.hpp"

namespace pixelrace::emu {

enum class Verdict : uint8_t { kRight, kWrong, kRace, kHang, kFault, kError, kInconclusive };
inline constexpr std::array kVerdictNames{"right", "wrong", "race", "hang", "fault", "error", "inconclusive"};
constexpr const char* name_of(Verdict verdict) { return kVerdictNames[static_cast<size_t>(verdict)]; }

/// A remark is about one line of a kernel, or about all of it if the line is 0.
struct Remark {
  /// A note says what part its line has in an error or, with no line, where the memory came from.
  enum class Kind : uint8_t { kError, kWarning, kHint, kNote };
  Kind kind;
  int line;
  std::string text;

  bool operator==(const Remark&) const = default;
};

/// The cause decides which error a program gets from the runtime.
enum class Cause : uint8_t {
  kOther,
  kIllegalAddress,
  kMisalignedAddress,
  kSynchronisation,
  kAssertion,
  kTrap
};

/// A kernel does not compile, hangs, faults or takes too long. Nothing else is harmed.
struct KernelError : Error {
  KernelError(Verdict kind, int line, const std::string& text, Cause why = Cause::kOther)
      : KernelError(kind, {{Remark::Kind::kError, line, text}}, why) {}
  /// The first remark is the error, and its hint comes next, if it has one.
  KernelError(Verdict kind, std::vector<Remark> all, Cause why = Cause::kOther)
      : Error(summary(all)), verdict(kind), cause(why), remarks(std::move(all)) {}

  Verdict verdict;
  Cause cause;
  std::vector<Remark> remarks;

 private:
  static std::string summary(const std::vector<Remark>& all) {
    const Remark& first = all.at(0);
    const std::string file = file_of(first.line) > 0 ? " of a header: " : ": ";
    std::string text =
        (first.line > 0 ? "line " + std::to_string(line_in_file(first.line)) + file : "") + first.text;
    if (all.size() > 1 && all[1].kind == Remark::Kind::kHint) text += ". " + all[1].text;
    return text;
  }
};

[[noreturn]] inline void refuse(int line, const std::string& why) {
  throw KernelError(Verdict::kError, line, why);
}

}  // namespace pixelrace::emu
