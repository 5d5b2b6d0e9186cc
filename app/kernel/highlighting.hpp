#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace pixelrace {

enum class Ink : uint8_t { kPlain, kComment, kKeyword, kType, kCuda, kLiteral };

/// One for each byte of CUDA text.
std::vector<Ink> highlight(std::string_view text);

/// Bytes beyond ASCII count too, so that a word never ends inside a letter.
bool is_word_byte(char byte);

}  // namespace pixelrace
