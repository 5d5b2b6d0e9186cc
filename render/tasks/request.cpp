#include "render/tasks/request.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "cuda/base/text.hpp"
#include "cuda/emulator/ptx/limits.hpp"

namespace pixelrace {

namespace {

/// Reads a list with commas between its items.
class ListReader {
 public:
  ListReader(std::string_view text, const char* expected) : all_(text), rest_(text), expected_(expected) {}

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

emu::SourcePtr KernelRequest::source() const {
  const auto find = [this](const emu::Include& include, const std::string& from) {
    return headers.find != nullptr && !file.empty() ? headers.find(*this, include, from) : std::nullopt;
  };
  return emu::join_source({"", text, headers.hides_text}, macros, find);
}

std::vector<TaskFragment> parse_fragments(std::string_view list) {
  std::vector<TaskFragment> fragments;
  for (const std::string& item : split(list, ',')) {
    std::vector<std::string> parts = split(item, ':');
    const bool has_three = parts.size() == 3 && parts[2].size() == 6;
    parts.resize(3);
    const int32_t pixel = number_in<int32_t>(parts[0]).value_or(-1);
    const float z = number_in<float>(parts[1]).value_or(0);
    const std::optional<Rgb> colour = number_in<Rgb>(parts[2], 16);
    if (!has_three || pixel < 0 || !(z > 0 && z < INFINITY) || !colour)
      throw UsageError(
          fmt::format("expected PIXEL:Z:RRGGBB, with a depth above 0, found \"{}\"", item.substr(0, 40)));
    fragments.push_back({pixel, z, *colour});
  }
  return fragments;
}

std::string to_text(const std::vector<TaskFragment>& fragments) {
  std::string text;
  for (const auto& [pixel, z, colour] : fragments)
    text += fmt::format("{}{}:{}:{:06x}", text.empty() ? "" : ",", pixel, z, colour);
  return text;
}

std::string to_text(const emu::Moves& moves) {
  std::string text;
  for (const emu::Move& move : moves) {
    text += fmt::format("{}{}", text.empty() ? "" : ",", move.thread);
    if (move.kind == emu::Move::Kind::kWarpStep) text += 'w';
    if (move.kind == emu::Move::Kind::kLand || move.count > 1)
      text += fmt::format("{}{}", move.kind == emu::Move::Kind::kLand ? 'd' : 'x', move.count);
    if (move.holds) text += 'h';
    if (move.staleness > 0) text += fmt::format("s{}", move.staleness);
  }
  return text;
}

emu::Moves parse_moves(std::string_view list) {
  emu::Moves moves;
  for (ListReader in(list, "moves such as 1x3,0h,0d1,2s1,0w"); in.has_next();) {
    emu::Move& move = moves.emplace_back(emu::Move{in.number(0, UINT32_MAX)});
    move.kind = in.take('w')   ? emu::Move::Kind::kWarpStep
                : in.take('d') ? emu::Move::Kind::kLand
                               : emu::Move::Kind::kStep;
    if (move.kind == emu::Move::Kind::kLand || in.take('x')) move.count = in.number(1, INT32_MAX);
    move.holds = in.take('h');
    if (in.take('s')) move.staleness = static_cast<uint8_t>(in.number(1, UINT8_MAX));
  }
  return moves;
}

std::vector<uint32_t> parse_threads(std::string_view list) {
  std::vector<uint32_t> threads;
  for (ListReader in(list, "thread numbers such as 0,1,32"); in.has_next();)
    threads.push_back(in.number(0, emu::kMaxSearchedThreads - 1));
  std::ranges::sort(threads);
  threads.erase(std::unique(threads.begin(), threads.end()), threads.end());
  return threads;
}

}  // namespace pixelrace
