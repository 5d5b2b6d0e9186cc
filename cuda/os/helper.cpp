#include "cuda/os/helper.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <ctime>
#include <fstream>
#include <stdexcept>
#include <thread>

namespace pixelrace {
namespace {

/// The helper's end of the socket.
constexpr int kSocket = STDIN_FILENO;
constexpr uint32_t kLongestPart = 64 << 20, kMostParts = 4096;

/// `wait(events)` comes before each try, and returns false to give up.
template <class Wait>
bool send_message(int socket, const Message& message, const Wait& wait) {
  std::string bytes = bytes_of(static_cast<uint32_t>(message.size()));
  for (const std::string& part : message) bytes += bytes_of(static_cast<uint32_t>(part.size())) + part;
  for (std::string_view rest = bytes; !rest.empty();) {
    if (!wait(POLLOUT)) return false;
    const ssize_t sent = ::send(socket, rest.data(), rest.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
    if (sent < 0 && errno != EINTR && errno != EAGAIN) return false;
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
  }
  return true;
}

template <class Wait>
std::optional<Message> receive_message(int socket, const Wait& wait) {
  const auto receive = [&](void* to, size_t bytes) {
    for (size_t done = 0; done < bytes;) {
      if (!wait(POLLIN)) return false;
      const ssize_t got = recv(socket, static_cast<char*>(to) + done, bytes - done, 0);
      if (got == 0 || (got < 0 && errno != EINTR)) return false;
      done += std::max<ssize_t>(got, 0);
    }
    return true;
  };
  uint32_t count = 0;
  if (!receive(&count, sizeof count) || count > kMostParts) return std::nullopt;
  Message message(count);
  for (std::string& part : message) {
    if (!receive(&count, sizeof count) || count > kLongestPart) return std::nullopt;
    part.resize(count);
    if (!receive(part.data(), count)) return std::nullopt;
  }
  return message;
}

/// Gives zero once the process has gone.
std::chrono::nanoseconds cpu_time_of(pid_t process) {
  timespec time{};
  if (clockid_t clock{}; clock_getcpuclockid(process, &clock) == 0) clock_gettime(clock, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

/// Whether the process waits for something other than a core, the disk or SIGCONT, such as an endless kernel.
bool is_asleep(pid_t process) {
  std::string status;
  std::getline(std::ifstream("/proc/" + std::to_string(process) + "/stat"), status);
  // The state follows the program's name, which is in brackets.
  return status.find(") S ") != std::string::npos;
}

void limit(int resource, rlim_t most) {
  const rlimit both{most, most};
  setrlimit(resource, &both);
}

}  // namespace

Helper::Helper(const char* job) {
  if (!is_served) throw std::runtime_error("only the pixelrace program can compile and run new kernels");
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw std::runtime_error(std::string("cannot talk to a helper process: ") + std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], kSocket);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  const std::array<const char*, 4> words{"pixelrace", kHelperFlag, job, nullptr};
  const int failure = posix_spawn(&process_, "/proc/self/exe", &actions, nullptr,
                                  const_cast<char* const*>(words.data()), environ);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  socket_ = ends[0];
  if (failure == 0) return;
  close(socket_);
  throw std::runtime_error(std::string("cannot start a helper process: ") + std::strerror(failure));
}

Helper::~Helper() {
  kill(process_, SIGKILL);
  close(socket_);
  while (waitpid(process_, nullptr, 0) < 0 && errno == EINTR) continue;
}

Helper::Answer Helper::ask(const Message& question, std::chrono::milliseconds patience,
                           const std::function<void()>& while_waiting) {
  constexpr std::chrono::milliseconds kBetweenChecks(10);
  const std::chrono::nanoseconds earlier_work = cpu_time_of(process_);
  std::chrono::milliseconds slept(0);
  NoAnswer no_answer = NoAnswer::kDied;
  const auto wait = [&](short events) {
    for (pollfd wanted{socket_, events, 0}; poll(&wanted, 1, kBetweenChecks.count()) <= 0; while_waiting()) {
      if (is_asleep(process_)) slept += kBetweenChecks;
      if (slept < patience && cpu_time_of(process_) - earlier_work < patience) continue;
      no_answer = NoAnswer::kOutOfTime;
      return false;
    }
    return true;
  };
  std::optional<Message> answer =
      send_message(socket_, question, wait) ? receive_message(socket_, wait) : std::nullopt;
  return answer ? Answer{std::move(*answer)} : Answer{{}, no_answer};
}

HelperChannel::HelperChannel() {
  limit(RLIMIT_CORE, 0);
  dup2(memfd_create("output", 0), STDOUT_FILENO);
  // Should the program be killed, work that never ends must not outlive it.
  std::thread([] {
    for (pollfd closed{kSocket, POLLRDHUP, 0}; poll(&closed, 1, -1) < 0 && errno == EINTR;) continue;
    _exit(0);
  }).detach();
}

std::optional<Message> HelperChannel::receive() {
  return receive_message(kSocket, [](short /*events*/) { return true; });
}

void HelperChannel::send(const Message& answer) {
  send_message(kSocket, answer, [](short /*events*/) {
    std::this_thread::yield();
    return true;
  });
}

std::string HelperChannel::take_output(size_t most) {
  std::fflush(stdout);
  std::string text(std::clamp<off_t>(lseek(STDOUT_FILENO, 0, SEEK_CUR), 0, static_cast<off_t>(most)), '\0');
  text.resize(std::max<ssize_t>(pread(STDOUT_FILENO, text.data(), text.size(), 0), 0));
  if (!text.empty() && ftruncate(STDOUT_FILENO, 0) == 0) lseek(STDOUT_FILENO, 0, SEEK_SET);
  return text;
}

void confine_helper([[maybe_unused]] size_t bytes) {
  // Its standard streams hold the numbers below this.
  limit(RLIMIT_NOFILE, STDERR_FILENO + 1);
#ifndef __SANITIZE_ADDRESS__  // which has mapped terabytes already
  limit(RLIMIT_AS, bytes);
#endif
}

}  // namespace pixelrace
