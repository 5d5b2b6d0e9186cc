#include "cuda/emulator/ptx/operations.hpp"

#include <gtest/gtest.h>

#include "cuda/base/random.hpp"

namespace pixelrace::emu {
namespace {

TEST(Operations, CallNoBitWrittenThatDependsOnAnUnwrittenOne) {
  Random random(1);
  // Few set bits, and small numbers, reach the rules for zeros and for shifts.
  const auto word = [&] {
    return random.below(3) == 0 ? 0 : (random.bits() & random.bits()) >> random.below(64);
  };
  for (const char* name :
       {"mov",   "and",   "or",     "xor",    "not",      "selp",    "exch", "join",   "prmt",
        "shf.l", "shf.r", "lop3",   "bfi",    "shl",      "shr",     "bfe",  "brev",   "add",
        "sub",   "neg",   "mul.lo", "mad.lo", "mul.wide", "compare", "min",  "extend", "cas"}) {
    for (const Type type : {kU32, kS32, kS64}) {
      const Operation operation = find_operation(name, type);
      for (int trial = 0; trial < 2000; ++trial) {
        const std::array values{word(), word(), word()}, unwritten{word(), word(), word()};
        const auto other = [&](size_t i) { return values.at(i) ^ (unwritten.at(i) & random.bits()); };
        const Word changed =
            operation.one(values[0], values[1], values[2]) ^ operation.one(other(0), other(1), other(2));
        ASSERT_EQ(changed & ~operation.unwritten_bits(values, unwritten), 0U) << name;
      }
    }
  }
}

TEST(Operations, CallBitsWrittenThatNoUnwrittenOneReaches) {
  const auto bits = [](const char* name, std::array<Word, 3> values, std::array<Word, 3> unwritten) {
    return find_operation(name, kU32).unwritten_bits(values, unwritten) & UINT32_MAX;
  };
  EXPECT_EQ(bits("and", {5, 0x0F}, {0xFF}), 0x0FU);
  EXPECT_EQ(bits("or", {5, 0x0F}, {0xFF}), 0xF0U);
  EXPECT_EQ(bits("shr", {5, 4}, {0xFF}), 0x0FU);
  EXPECT_EQ(bits("add", {5, 4}, {0x100}), 0xFFFF'FF00U);
  EXPECT_EQ(bits("mul.lo", {5, 0}, {0xFF}), 0U);
  EXPECT_EQ(bits("selp", {5, 4, 0}, {0xFF}), 0U);
  EXPECT_EQ(bits("min", {5, 4}, {Word{1} << 32}), 0U);
}

}  // namespace
}  // namespace pixelrace::emu
