#pragma once

#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "cuda/base/error.hpp"
#include "cuda/base/progress.hpp"

namespace pixelrace {

inline void print_message(const std::string& text) { std::fprintf(stderr, "pixelrace: %s\n", text.c_str()); }

struct Notice {
  enum class Kind { kInfo, kWarning, kError };
  /// An offer is a button on the notice.
  enum class Offer { kNone, kLocate, kReopen, kTrust };
  Kind kind;
  std::string text;
  Clock::time_point posted;
  Offer offer;
  /// The kReopen button opens this file.
  std::string file;
};

/// Notices are the messages that the window shows. They go to standard error as well.
class Notices {
 public:
  void post(Notice::Kind kind, const std::string& text, Notice::Offer offer = Notice::Offer::kNone,
            const std::string& file = {}) {
    if (offer != Notice::Offer::kNone && file.empty()) withdraw(offer);
    withdraw(text);
    if (list_.size() == kMostShown) list_.erase(list_.begin());
    list_.push_back({kind, text, Clock::now(), offer, file});
    print_message(text);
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

  /// Removes old kInfo notices; the other kinds stay until they are dismissed. Returns whether any will
  /// expire.
  bool expire() {
    const auto old = Clock::now() - std::chrono::seconds(6);
    bool pending = false;
    std::erase_if(list_, [&](const Notice& notice) {
      pending = pending || notice.kind == Notice::Kind::kInfo;
      return notice.kind == Notice::Kind::kInfo && notice.posted < old;
    });
    return pending;
  }
  void dismiss(size_t index) { list_.erase(list_.begin() + static_cast<std::ptrdiff_t>(index)); }
  void withdraw(Notice::Offer offer) {
    std::erase_if(list_, [offer](const Notice& notice) { return notice.offer == offer; });
  }
  void withdraw(const std::string& text) {
    std::erase_if(list_, [&](const Notice& notice) { return notice.text == text; });
  }
  /// Removes the errors that were posted before this time and have no button.
  void withdraw_errors(Clock::time_point before) {
    std::erase_if(list_, [before](const Notice& notice) {
      return notice.kind == Notice::Kind::kError && notice.offer == Notice::Offer::kNone &&
             notice.posted < before;
    });
  }
  void clear() { list_.clear(); }
  const std::vector<Notice>& list() const { return list_; }

 private:
  static constexpr size_t kMostShown = 4;
  std::vector<Notice> list_;
};

}  // namespace pixelrace
