#pragma once

#include <string>
#include <string_view>

namespace pixelrace::emu {

/// Cuts PTX into words, quoted strings and single marks. An opcode is one word, with its dots.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) { advance(); }

  /// The token is empty at the end of the text.
  std::string_view peek() const { return next_; }
  bool at_number() const { return !next_.empty() && next_[0] >= '0' && next_[0] <= '9'; }
  /// Throws KernelError at the end.
  std::string_view take();
  bool take(std::string_view wanted);
  void expect(std::string_view wanted);
  std::string take_name();

  /// Goes past the brace that closes the one which was just taken.
  void skip_block();
  [[noreturn]] void fail(std::string_view expected) const;
  /// Messages name this line of the CUDA source.
  int line = 0;

 private:
  void advance();

  std::string_view rest_, next_;
};

}  // namespace pixelrace::emu
