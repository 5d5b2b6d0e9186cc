// A system call does not fault on a protected page. It fails. So the calls that move a program's data tell
// Pixelrace first, which judges the access and opens the pages.
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdio>

#include "cuda/os/preload/preload.hpp"

namespace pixelrace::preload {
namespace {

/// No page outside these has ever been protected.
std::atomic<uint64_t> lowest_protected = UINT64_MAX, highest_protected = 0;

void announce(const void* memory, size_t bytes, bool is_written) {
  const auto address = reinterpret_cast<uint64_t>(memory);
  if (address < highest_protected && address + bytes > lowest_protected && !is_forked() && !is_asking())
    ask(kTransfer, {address, bytes, is_written ? 1U : 0U}, present_stack());
}

}  // namespace

void protect(uint64_t address, uint64_t bytes, Protection protection) {
  if (protection != Protection::kOpen) catch_faults();
  for (uint64_t known = lowest_protected;
       address < known && !lowest_protected.compare_exchange_weak(known, address);)
    continue;
  for (uint64_t known = highest_protected;
       address + bytes > known && !highest_protected.compare_exchange_weak(known, address + bytes);)
    continue;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  mprotect(reinterpret_cast<void*>(address), bytes, static_cast<int>(protection));
}

}  // namespace pixelrace::preload

using pixelrace::preload::announce;

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-reserved-identifier,readability-identifier-naming)
#define PIXELRACE_TRANSFER(Result, name, parameters, arguments, announcement) \
  PIXELRACE_EXPORT Result name parameters {                                   \
    static std::atomic<void*> next;                                           \
    if (next == nullptr) next = dlsym(RTLD_NEXT, #name);                      \
    announcement;                                                             \
    return reinterpret_cast<Result(*) parameters>(next.load()) arguments;     \
  }

// clang-format off
PIXELRACE_TRANSFER(ssize_t, read, (int file, void* to, size_t bytes), (file, to, bytes), announce(to, bytes, true))
PIXELRACE_TRANSFER(ssize_t, pread, (int file, void* to, size_t bytes, off_t at), (file, to, bytes, at), announce(to, bytes, true))
PIXELRACE_TRANSFER(ssize_t, pread64, (int file, void* to, size_t bytes, off_t at), (file, to, bytes, at), announce(to, bytes, true))
PIXELRACE_TRANSFER(size_t, fread, (void* to, size_t size, size_t count, FILE* file), (to, size, count, file), announce(to, size * count, true))
PIXELRACE_TRANSFER(ssize_t, write, (int file, const void* from, size_t bytes), (file, from, bytes), announce(from, bytes, false))
PIXELRACE_TRANSFER(ssize_t, pwrite, (int file, const void* from, size_t bytes, off_t at), (file, from, bytes, at), announce(from, bytes, false))
PIXELRACE_TRANSFER(ssize_t, pwrite64, (int file, const void* from, size_t bytes, off_t at), (file, from, bytes, at), announce(from, bytes, false))
PIXELRACE_TRANSFER(size_t, fwrite, (const void* from, size_t size, size_t count, FILE* file), (from, size, count, file), announce(from, size * count, false))
PIXELRACE_TRANSFER(ssize_t, writev, (int file, const iovec* parts, int count), (file, parts, count),
                   for (int i = 0; i < count; ++i) announce(parts[i].iov_base, parts[i].iov_len, false))
PIXELRACE_TRANSFER(ssize_t, readv, (int file, const iovec* parts, int count), (file, parts, count),
                   for (int i = 0; i < count; ++i) announce(parts[i].iov_base, parts[i].iov_len, true))
PIXELRACE_TRANSFER(ssize_t, recv, (int file, void* to, size_t bytes, int flags), (file, to, bytes, flags), announce(to, bytes, true))
PIXELRACE_TRANSFER(ssize_t, recvfrom, (int file, void* to, size_t bytes, int flags, sockaddr* peer, socklen_t* size),
                   (file, to, bytes, flags, peer, size), announce(to, bytes, true))
PIXELRACE_TRANSFER(ssize_t, send, (int file, const void* from, size_t bytes, int flags), (file, from, bytes, flags), announce(from, bytes, false))
PIXELRACE_TRANSFER(ssize_t, sendto, (int file, const void* from, size_t bytes, int flags, const sockaddr* peer, socklen_t size),
                   (file, from, bytes, flags, peer, size), announce(from, bytes, false))
// clang-format on
// NOLINTEND(bugprone-macro-parentheses,bugprone-reserved-identifier,readability-identifier-naming)
