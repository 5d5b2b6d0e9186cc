#include "cuda/os/child.hpp"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <sstream>
#include <thread>

namespace pixelrace {
namespace {

std::vector<char*> pointers_to(const Arguments& words) {
  std::vector<char*> pointers;
  pointers.reserve(words.size() + 1);
  for (const std::string& word : words) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

Arguments environment_with(const Variables& variables) {
  Arguments all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!variables.contains({*entry, std::strcspn(*entry, "=")})) all.emplace_back(*entry);
  }
  for (const auto& [name, value] : variables) all.emplace_back(name).append("=").append(value);
  return all;
}

std::vector<int> with_descendants(int process) {
  std::vector family{process};
  for (size_t next = 0; next < family.size(); ++next) {
    std::error_code gone;
    for (fs::directory_iterator thread("/proc/" + std::to_string(family[next]) + "/task", gone);
         thread != fs::directory_iterator(); thread.increment(gone)) {
      std::ifstream children(thread->path() / "children");
      for (int child = 0; children >> child;) family.push_back(child);
    }
  }
  return family;
}

}  // namespace

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::optional<fs::path> find_program(const std::string& name, const std::string& folders) {
  std::istringstream list(name.find('/') == name.npos ? folders : ":");
  for (std::string folder; std::getline(list, folder, ':');) {
    const fs::path path = fs::path(folder) / name;
    if (std::error_code error; access(path.c_str(), X_OK) == 0 && fs::is_regular_file(path, error))
      return fs::absolute(path);
  }
  return std::nullopt;
}

fs::path own_program() { return fs::read_symlink("/proc/self/exe"); }

Child::Child(const fs::path& program, const Arguments& arguments, const Variables& variables,
             const File* output, const fs::path& folder) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) {
    if (output != nullptr) posix_spawn_file_actions_adddup2(&actions, output->descriptor(), stream);
  }
  if (!folder.empty()) posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  const int failure =
      posix_spawn(&process_, program.c_str(), &actions, nullptr, pointers_to(arguments).data(),
                  pointers_to(environment_with(variables)).data());
  posix_spawn_file_actions_destroy(&actions);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), program.string());
}

Child::~Child() {
  if (poll()) return;
  const std::vector<int> family = with_descendants(process_);
  for (const int member : family) kill(member, SIGTERM);
  for (int waits = 0; waits < 30 && !poll(); ++waits)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  for (const int member : family) {
    if (member != process_ || !end_) kill(member, SIGKILL);
  }
  reap(true);
}

std::optional<Child::End> Child::reap(bool waits) {
  int status = 0, found = 0;
  while (!end_ && (found = waitpid(process_, &status, waits ? 0 : WNOHANG)) < 0 && errno == EINTR) continue;
  if (found != 0)
    end_ = WIFSIGNALED(status) ? End{128 + WTERMSIG(status), strsignal(WTERMSIG(status))}
                               : End{WEXITSTATUS(status)};
  return end_;
}

OutputTerminal::OutputTerminal() : own_end_(posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC | O_NONBLOCK)) {
  std::array<char, 128> name{};
  const int own = own_end_.descriptor();
  check_system_call(own >= 0 && unlockpt(own) == 0 && ptsname_r(own, name.data(), name.size()) == 0);
  childs_end_ = File(open(name.data(), O_WRONLY | O_NOCTTY | O_CLOEXEC));
  check_system_call(childs_end_.is_open());
}

std::string OutputTerminal::take() {
  constexpr size_t kMostAtOnce = 1 << 20;
  std::string text;
  std::array<char, 4096> piece{};
  // A terminal holds little, so a child that is writing much is given a moment to go on.
  for (pollfd waiting{own_end_.descriptor(), POLLIN};
       text.size() < kMostAtOnce && ::poll(&waiting, 1, text.empty() ? 0 : 1) > 0;) {
    const ssize_t got = read(own_end_.descriptor(), piece.data(), piece.size());
    if (got <= 0) break;
    text.append(piece.data(), got);
  }
  return text;
}

Captured capture(const fs::path& program, const Arguments& arguments, const Variables& variables) {
  std::array<int, 2> ends{};
  check_system_call(pipe2(ends.data(), O_CLOEXEC) == 0);
  const File from(ends[0]);
  File to(ends[1]);
  Child child(program, arguments, variables, &to);
  to.close();
  std::string output;
  std::array<char, 4096> piece{};
  for (ssize_t got = 0;
       (got = read(from.descriptor(), piece.data(), piece.size())) > 0 || (got < 0 && errno == EINTR);)
    output.append(piece.data(), std::max<ssize_t>(got, 0));
  return {child.wait().status, output};
}

void become(const fs::path& program, const Arguments& arguments, const Variables& variables) {
  execve(program.c_str(), pointers_to(arguments).data(), pointers_to(environment_with(variables)).data());
  throw std::system_error(errno, std::generic_category(), program.string());
}

}  // namespace pixelrace
