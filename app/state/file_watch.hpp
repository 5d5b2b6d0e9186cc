#pragma once

#include <atomic>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

namespace pixelrace {

/// Notices when a file is saved, in place or by a rename, and on a network disk too.
class FileWatch {
 public:
  /// `wake` is called on another thread.
  FileWatch(std::filesystem::path file, std::function<void()> wake)
      : file_(std::move(file)), wake_(std::move(wake)) {}

  const std::filesystem::path& file() const { return file_; }
  /// Whether it has changed since the last call.
  bool take_change() { return has_changed_.exchange(false); }

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, uintmax_t>;

  Stamp stamp() const {
    std::error_code ignored;
    return {std::filesystem::last_write_time(file_, ignored), std::filesystem::file_size(file_, ignored)};
  }

  void watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (
        !never.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); })) {
      if (const Stamp now = stamp(); std::exchange(seen_, now) == now) continue;
      has_changed_ = true;
      wake_();
    }
  }

  std::filesystem::path file_;
  std::function<void()> wake_;
  Stamp seen_ = stamp();
  std::atomic<bool> has_changed_ = false;
  std::jthread thread_{[this](const std::stop_token& stop) { watch(stop); }};
};

}  // namespace pixelrace
