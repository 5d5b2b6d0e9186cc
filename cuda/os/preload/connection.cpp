#include <execinfo.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "cuda/os/preload/preload.hpp"

namespace pixelrace::preload {
namespace {

/// This is only address space. No part is used twice, so that a use after free is noticed.
constexpr uint64_t kSharedBytes = uint64_t{1} << 40;

std::atomic<Registration*> registrations;
/// The program may clear its environment before it first needs this.
sockaddr_un address_of_pixelrace{AF_UNIX, {}};
int lifeline = -1;
bool has_forked = false;
thread_local int own_socket = -1;
thread_local bool is_in_a_request = false;
pthread_key_t socket_closer;

[[gnu::constructor]] void note_address() {
  if (const char* name = std::getenv(kSocketVariable))
    std::strncpy(address_of_pixelrace.sun_path + 1, name, sizeof address_of_pixelrace.sun_path - 2);
}

[[noreturn]] void leave() {
  std::fflush(nullptr);
  _exit(1);
}

[[noreturn]] void lose_pixelrace() {
  std::fputs("pixelrace: Pixelrace itself has ended, so this program cannot go on\n", stderr);
  leave();
}

int open_socket() {
  if (address_of_pixelrace.sun_path[1] == 0) note_address();
  const int made = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  while (connect(made, reinterpret_cast<const sockaddr*>(&address_of_pixelrace),
                 sizeof address_of_pixelrace) != 0) {
    if (errno != EINTR) lose_pixelrace();
  }
  return made;
}

template <class Byte, class Move>
void move_all(Byte* bytes, size_t count, const Move& move) {
  for (size_t done = 0; done < count;) {
    const ssize_t moved = move(bytes + done, count - done);
    if (moved == 0 || (moved < 0 && errno != EINTR)) lose_pixelrace();
    done += std::max<ssize_t>(moved, 0);
  }
}

void receive(int socket, void* into, size_t count) {
  move_all(static_cast<char*>(into), count, [&](char* at, size_t left) { return recv(socket, at, left, 0); });
}

/// The text goes through the program's own buffer, so that it keeps its place among the program's own.
void print(int socket, std::FILE* stream, size_t bytes) {
  std::array<char, 4096> piece{};
  for (size_t count = 0; bytes > 0; bytes -= count) {
    count = std::min(bytes, piece.size());
    receive(socket, piece.data(), count);
    fwrite_unlocked(piece.data(), 1, count, stream);
  }
}

void* run_callbacks(void* /*unused*/) {
  while (true) {
    const auto [function, data, takes_more, stream, status] = ask(kNextCallback, {}, {});
    // NOLINTBEGIN(performance-no-int-to-ptr)
    if (takes_more != 0) {
      reinterpret_cast<void (*)(uint64_t, uint64_t, uint64_t)>(function)(stream, status, data);
    } else {
      reinterpret_cast<void (*)(uint64_t)>(function)(data);
    }
    // NOLINTEND(performance-no-int-to-ptr)
  }
}

Answer exchange(int socket, const char* name, const Words& words, const Stack& stack) {
  Request request{{}, words, reinterpret_cast<uint64_t>(registrations.load()), stack};
  std::strncpy(request.name.data(), name, request.name.size() - 1);
  move_all(reinterpret_cast<const char*>(&request), sizeof request,
           [&](const char* at, size_t left) { return send(socket, at, left, MSG_NOSIGNAL); });
  while (true) {
    Command command{};
    receive(socket, &command, sizeof command);
    const Answer& given = command.words;
    if (command.kind == Command::Kind::kReturn) return given;
    if (command.kind == Command::Kind::kExit) leave();
    if (command.kind == Command::Kind::kProtect)
      protect(given[0], given[1], static_cast<Protection>(given[2]));
    if (command.kind == Command::Kind::kPrint) {
      std::FILE* stream = given[0] == STDOUT_FILENO ? stdout : stderr;
      flockfile(stream);
      print(socket, stream, given[1]);
      funlockfile(stream);
    }
    if (pthread_t thread{}; command.kind == Command::Kind::kStartCallbacks)
      pthread_create(&thread, nullptr, run_callbacks, nullptr);
  }
}

void introduce_process() {
  lifeline = open_socket();
  ucred pixelrace{};
  socklen_t size = sizeof pixelrace;
  getsockopt(lifeline, SOL_SOCKET, SO_PEERCRED, &pixelrace, &size);
  prctl(PR_SET_PTRACER, pixelrace.pid);  // which lets it reach this memory even if it is no ancestor
  const int file = memfd_create("pinned and managed memory", MFD_CLOEXEC);
  uint64_t bytes = kSharedBytes;
  void* shared = nullptr;
  // `ulimit -v` may allow less.
  while ((shared = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_NORESERVE, file, 0)) ==
             MAP_FAILED &&
         bytes > 0)
    bytes /= 4;
  madvise(shared, bytes, MADV_DONTDUMP);
  exchange(lifeline, kHello, {reinterpret_cast<uint64_t>(shared), bytes, static_cast<uint64_t>(file)}, {});
  close(file);
  pthread_key_create(&socket_closer, [](void* /*unused*/) {
    close(own_socket);
    own_socket = -1;
  });
  pthread_atfork(nullptr, nullptr, [] {
    has_forked = true;
    close(lifeline);
    close(own_socket);
    lifeline = own_socket = -1;
  });
  catch_faults();
  catch_crashes();
}

}  // namespace

Stack present_stack() {
  Stack stack{};
  backtrace(reinterpret_cast<void**>(stack.data()), std::tuple_size_v<Stack>);
  return stack;
}

bool is_forked() { return has_forked; }
bool is_asking() { return is_in_a_request; }

Answer ask(const char* name, const Words& words, const Stack& stack) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const int programs_errno = errno;
  is_in_a_request = true;
  pthread_once(&once, introduce_process);
  if (own_socket < 0) {
    own_socket = open_socket();
    pthread_setspecific(socket_closer, &own_socket);
  }
  const Answer answer = exchange(own_socket, name, words, stack);
  is_in_a_request = false;
  errno = programs_errno;
  return answer;
}

Registration* add_registration(Registration registration) {
  auto* kept = static_cast<Registration*>(std::malloc(sizeof registration));
  Registration* latest = registrations;
  do {
    registration.next = reinterpret_cast<uint64_t>(latest);
    *kept = registration;
  } while (!registrations.compare_exchange_weak(latest, kept));
  return kept;
}

}  // namespace pixelrace::preload
