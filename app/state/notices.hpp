#pragma once

#include <chrono>
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <vector>

namespace pixelrace {

inline std::string message_of(const std::exception& error) {
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "there is not enough memory for that"
                                                                : error.what();
}

struct Notice {
  enum class Kind { kInfo, kWarning, kError };
  Kind kind;
  std::string text;
  std::chrono::steady_clock::time_point posted;
};

/// Messages for the window. They go to standard error as well.
class Notices {
 public:
  void post(Notice::Kind kind, const std::string& text) {
    std::erase_if(list_, [&](const Notice& notice) { return notice.text == text; });
    if (list_.size() == kMostShown) list_.erase(list_.begin());
    list_.push_back({kind, text, std::chrono::steady_clock::now()});
    std::fprintf(stderr, "pixelrace: %s\n", text.c_str());
  }
  void info(const std::string& text) { post(Notice::Kind::kInfo, text); }
  void warn(const std::string& text) { post(Notice::Kind::kWarning, text); }
  void fail(const std::exception& error) { post(Notice::Kind::kError, message_of(error)); }

  /// Runs `work`, and posts what it throws. Returns whether it succeeded.
  template <class Work>
  bool attempt(const Work& work) {
    try {
      work();
      return true;
    } catch (const std::exception& error) {
      fail(error);
      return false;
    }
  }

  /// Good news goes away by itself; the rest stays until it is dismissed. Returns whether any will expire.
  bool expire() {
    const auto old = std::chrono::steady_clock::now() - std::chrono::seconds(6);
    bool pending = false;
    std::erase_if(list_, [&](const Notice& notice) {
      pending = pending || notice.kind == Notice::Kind::kInfo;
      return notice.kind == Notice::Kind::kInfo && notice.posted < old;
    });
    return pending;
  }
  void dismiss(size_t index) { list_.erase(list_.begin() + static_cast<std::ptrdiff_t>(index)); }
  void clear() { list_.clear(); }
  const std::vector<Notice>& list() const { return list_; }

 private:
  static constexpr size_t kMostShown = 4;
  std::vector<Notice> list_;
};

}  // namespace pixelrace
