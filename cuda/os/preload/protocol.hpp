// What passes between `pixelrace run` and the library that it preloads into a program. Each thread of the
// program has a socket. It sends a Request, and then carries out Commands until one says to return. Pixelrace
// reads and writes the program's memory itself, so pointers travel as they are.
#pragma once

#include <array>
#include <cstdint>

namespace pixelrace::preload {

/// These variables name the abstract socket, the pixelrace program, and the process that it has just
/// prepared.
constexpr const char *kSocketVariable = "PIXELRACE_RUN_SOCKET", *kProgramVariable = "PIXELRACE_RUN_PROGRAM",
                     *kPreparedVariable = "PIXELRACE_RUN_PREPARED";
/// Pixelrace is run with this, then a tool's name, its file and its arguments.
constexpr const char* kToolFlag = "--tool";

/// A process's first socket carries only this, with the address, the size and the file of its shared memory.
constexpr const char* kHello = "hello";
/// An access has faulted: the address, whether it writes, and where the registers are if the processor has
/// given no address.
constexpr const char* kFault = "fault";
/// The signal of this number is about to end the process.
constexpr const char* kCrash = "crash";
/// The program is about to hand memory to the system: the address, the size, and whether that writes it.
constexpr const char* kTransfer = "transfer";
/// Something has asked for NVIDIA's driver.
constexpr const char* kDriver = "driver";
/// The thread for callbacks is idle. It gets the function, its data, whether it takes more, the stream and
/// the status.
constexpr const char* kNextCallback = "next callback";

constexpr size_t kGeneralRegisters = 16;

/// The program lists its device code as it starts, with the latest first.
struct Registration {
  enum class Kind : uint64_t { kBinary, kKernel, kVariable, kManagedVariable };
  Kind kind;
  /// These are addresses. A binary is known by that of its own Registration.
  uint64_t binary, on_host, name, next;
};

struct Request {
  std::array<char, 64> name;
  std::array<uint64_t, 9> words;
  uint64_t registrations;
  /// These are return addresses from the innermost on, up to the first zero.
  std::array<uint64_t, 32> stack;
};

/// What becomes of an access that has faulted. A step lets just that one instruction through.
enum class AfterFault : uint64_t { kCrash, kRetry, kStep };
/// These are the numbers that `mprotect` takes.
enum class Protection : uint8_t { kNoAccess = 0, kReadOnly = 1, kOpen = 3 };

struct Command {
  /// kProtect has an address, a size and a Protection. kPrint has a descriptor and the size of the text that
  /// follows.
  enum class Kind : uint64_t { kReturn, kProtect, kPrint, kStartCallbacks, kExit };
  Kind kind;
  std::array<uint64_t, 5> words;
};

}  // namespace pixelrace::preload
