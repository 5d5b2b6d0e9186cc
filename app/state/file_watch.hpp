#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <utility>

#include "app/io/files/input_file.hpp"
#include "cuda/base/error.hpp"

namespace pixelrace {

/// Polls a small file for changes, which also works for a save by renaming and on a network disk.
class FileWatch {
 public:
  /// `wake` is called on another thread.
  FileWatch(fs::path file, size_t most_bytes, std::function<void()> wake)
      : file_(std::move(file)), most_bytes_(most_bytes), wake_(std::move(wake)) {}

  const fs::path& file() const { return file_; }
  /// Returns whether the file may have changed since the last call. The first call says yes, since a save may
  /// have come between the caller's reading and the start of the watch.
  bool take_change() { return has_changed_.exchange(false); }

 private:
  /// A snapshot includes the text, since some disks give two saves in a second the same time.
  using Snapshot = std::pair<fs::file_time_type, std::string>;

  Snapshot snapshot() const {
    std::error_code ignored;
    const auto written_at = fs::last_write_time(file_, ignored);
    try {
      return {written_at, InputFile(file_).read_text(most_bytes_)};
    } catch (const Error&) {
      return {written_at, ""};  // The caller reports the cause when it reads the file.
    }
  }

  void watch(const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any never;
    while (
        !never.wait_for(lock, stop, std::chrono::milliseconds(100), [&] { return stop.stop_requested(); })) {
      if (const Snapshot now = snapshot(); std::exchange(seen_, now) == now) continue;
      has_changed_ = true;
      wake_();
    }
  }

  fs::path file_;
  size_t most_bytes_;
  std::function<void()> wake_;
  Snapshot seen_ = snapshot();
  std::atomic<bool> has_changed_ = true;
  std::jthread thread_{[this](const std::stop_token& stop) { watch(stop); }};
};

}  // namespace pixelrace
