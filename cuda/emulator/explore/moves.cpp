#include "cuda/emulator/explore/moves.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "cuda/base/error.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace::emu {
namespace {

/// Reads a list with commas between its items.
class Items {
 public:
  Items(std::string_view text, const char* expected) : all_(text), rest_(text), expected_(expected) {}

  bool has_next() {
    const bool is_first = rest_.size() == all_.size();
    skip_spaces();
    if (rest_.empty()) return false;
    if (!is_first && !take(',')) fail();
    skip_spaces();
    return true;
  }
  bool take(char letter) {
    if (!rest_.starts_with(letter)) return false;
    rest_.remove_prefix(1);
    return true;
  }
  uint32_t number(uint32_t least, uint32_t most) {
    uint32_t value = 0;
    const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    if (error != std::errc() || value < least || value > most) fail();
    rest_.remove_prefix(end - rest_.data());
    return value;
  }

 private:
  void skip_spaces() {
    while (take(' ')) continue;
  }
  [[noreturn]] void fail() const {
    throw UsageError(
        fmt::format("expected {}, found \"{}\"", expected_, (rest_.empty() ? all_ : rest_).substr(0, 40)));
  }

  std::string_view all_, rest_;
  const char* expected_;
};

}  // namespace

void append(Moves& moves, const Move& move) {
  if (!moves.empty() && moves.back().thread == move.thread && moves.back().is_plain_step() &&
      move.is_plain_step()) {
    moves.back().count += move.count;
  } else {
    moves.push_back(move);
  }
}

std::string to_text(const Moves& moves) {
  std::string text;
  for (const Move& move : moves) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", move.thread);
    if (move.kind == Move::Kind::kWarpStep) text += 'w';
    if (move.kind == Move::Kind::kLand || move.count > 1)
      text += fmt::format("{}{}", move.kind == Move::Kind::kLand ? 'd' : 'x', move.count);
    if (move.holds) text += 'h';
    if (move.staleness > 0) text += fmt::format("s{}", move.staleness);
  }
  return text;
}

Moves parse_moves(std::string_view text) {
  Moves moves;
  for (Items in(text, "moves such as 1x3,0h,0d1,2s1,0w"); in.has_next();) {
    Move& move = moves.emplace_back(Move{in.number(0, kMaxCheckedThreads - 1)});
    move.kind = in.take('w') ? Move::Kind::kWarpStep : in.take('d') ? Move::Kind::kLand : Move::Kind::kStep;
    if (move.kind == Move::Kind::kLand || in.take('x')) move.count = in.number(1, INT32_MAX);
    move.holds = in.take('h');
    if (in.take('s')) move.staleness = static_cast<uint8_t>(in.number(1, UINT8_MAX));
  }
  return moves;
}

std::vector<uint32_t> parse_threads(std::string_view text) {
  std::vector<uint32_t> threads;
  for (Items in(text, "thread numbers such as 0,1,32"); in.has_next();)
    threads.push_back(in.number(0, kMaxCheckedThreads - 1));
  std::ranges::sort(threads);
  threads.erase(std::unique(threads.begin(), threads.end()), threads.end());
  return threads;
}

}  // namespace pixelrace::emu
