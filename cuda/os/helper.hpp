// Work that may crash or never end runs in a second copy of this program, which can be killed.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace pixelrace {

/// Some strings of bytes.
using Message = std::vector<std::string>;

class Helper {
 public:
  /// Runs this program with kHelperFlag and `job`. Throws std::runtime_error if it cannot.
  explicit Helper(const char* job);
  Helper(const Helper&) = delete;
  Helper& operator=(const Helper&) = delete;
  /// The destructor kills the helper.
  ~Helper();

  enum class NoAnswer : uint8_t { kDied, kOutOfTime };
  struct Answer {
    Message message;
    /// If it is set, the helper is of no more use.
    std::optional<NoAnswer> no_answer;
  };
  /// `patience` is for the time that the helper computes, and for the time that it sleeps. Neither passes
  /// while it is stopped or waits for a core, so a pause or a busy machine changes no answer. `while_waiting`
  /// is called often, and may throw to cancel.
  Answer ask(const Message& question, std::chrono::milliseconds patience,
             const std::function<void()>& while_waiting);
  int process() const { return process_; }

  static constexpr const char* kHelperFlag = "--helper";
  /// Set by a `main` that answers that flag. Any other program is never started again.
  static inline bool is_served = false;

 private:
  int process_ = 0, socket_ = -1;
};

/// The helper's side. It has no files open but its socket to the program, and ends when that closes.
class HelperChannel {
 public:
  HelperChannel();
  /// Gives nothing once the program has gone.
  std::optional<Message> receive();
  void send(const Message& answer);
  /// Gives what has been written to standard output since the last call.
  std::string take_output(size_t most);
};

/// From here on this process can open no file, and take no more memory than that.
void confine_helper(size_t bytes);

template <class T>
std::string bytes_of(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

template <class T>
T from_bytes(const std::string& bytes) {
  T value{};
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace pixelrace
