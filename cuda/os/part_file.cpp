#include "cuda/os/part_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdio>
#include <mutex>
#include <random>

namespace pixelrace {
namespace {

/// The names that a signal must remove, in a form that its handler may read.
std::array<std::atomic<const char*>, 64> unfinished{};

void remove_unfinished_and_die(int number) {
  remove_unfinished_files();
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void catch_signals() {
  for (const int number : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGABRT}) {
    struct sigaction now {};
    // One that is ignored, as under nohup, or has another handler stays so.
    if (sigaction(number, nullptr, &now) == 0 && now.sa_handler == SIG_DFL)
      std::signal(number, remove_unfinished_and_die);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // a file too large is then an error like any other
}

}  // namespace

void remove_unfinished_files() {
  for (const auto& slot : unfinished) {
    if (const char* name = slot) unlink(name);
  }
}

PartFile::PartFile(const fs::path& folder)
    : aside_(folder / fmt::format(".pixelrace-{:08x}.part", std::random_device()())) {
  static std::once_flag once;
  std::call_once(once, catch_signals);
  file_ = File(open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666));
  if (!file_.is_open()) {  // as on FAT and most network drives
    is_nameless_ = false;
    file_ = File::create(aside_, fs::perms{0666});
  }
  for (auto& slot : unfinished) {
    if (const char* free = nullptr;
        registration_ == nullptr && slot.compare_exchange_strong(free, aside_.c_str()))
      registration_ = &slot;
  }
}

PartFile::~PartFile() {
  if (!is_nameless_) unlink(aside_.c_str());
  if (registration_ != nullptr) *registration_ = nullptr;
}

void PartFile::close() {
  if (is_nameless_) {
    const std::string self = fmt::format("/proc/self/fd/{}", file_.descriptor());
    check_system_call(linkat(AT_FDCWD, self.c_str(), AT_FDCWD, aside_.c_str(), AT_SYMLINK_FOLLOW) == 0);
    is_nameless_ = false;
  }
  file_.close();
}

void PartFile::replace(const fs::path& file) {
  check_system_call(std::rename(aside_.c_str(), file.c_str()) == 0);
}

bool PartFile::take_free_name(const fs::path& file) {
  // NFS has only the second way, and FAT only the first.
  const bool named = renameat2(AT_FDCWD, aside_.c_str(), AT_FDCWD, file.c_str(), RENAME_NOREPLACE) == 0 ||
                     (errno == EINVAL && link(aside_.c_str(), file.c_str()) == 0);
  check_system_call(named || errno == EEXIST);
  return named;
}

}  // namespace pixelrace
