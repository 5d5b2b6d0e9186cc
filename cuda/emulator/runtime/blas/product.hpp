// A matrix product on all cores. Each element is summed in the order of k with fused multiply-adds, so the
// bytes are the same with any number of cores and any vector instructions.
#pragma once

#include <array>
#include <cmath>
#include <vector>

#include "cuda/base/basics.hpp"
#include "cuda/base/parallel.hpp"
#include "cuda/base/progress.hpp"
#include "cuda/base/vector_dispatch.hpp"

namespace pixelrace::emu {

/// The rows of A, or the columns of B.
template <class T>
struct FactorLines {
  std::vector<T> values;
  size_t count;
  /// Each line lies in one piece.
  bool are_whole;
};

template <class T>
class MatrixProduct {
 public:
  /// Gives the product by columns.
  static std::vector<T> of(const FactorLines<T>& a, const FactorLines<T>& b, const Progress& progress) {
    std::vector<T> product(a.count * b.count);
    const size_t down = blocks_for(a.count, kBlockRows);
    parallel_each(down * blocks_for(b.count, kBlockColumns), 1, [&](size_t block) {
      progress.check();
      vectorised([&] { fill_block(a, b, block % down * kBlockRows, block / down * kBlockColumns, product); });
    });
    return product;
  }

 private:
  /// A tile's sums fit the vector registers, and a block's factors the cache.
  static constexpr size_t kRows = 64 / sizeof(T), kColumns = 6;
  static constexpr size_t kBlockRows = 256, kBlockColumns = 384, kBlockDepth = 256;
  using Tile = std::array<std::array<T, kRows>, kColumns>;

  /// Lays out strips of kWidth lines, each step by step along k.
  template <size_t kWidth>
  static void pack(const FactorLines<T>& factor, size_t first, size_t lines, size_t start, size_t depth,
                   std::vector<T>& packed) {
    const size_t across = factor.are_whole ? factor.values.size() / factor.count : 1;
    const size_t along = factor.are_whole ? 1 : factor.count;
    packed.resize(blocks_for(lines, kWidth) * kWidth * depth);
    for (size_t strip = 0; strip < lines; strip += kWidth) {
      const size_t width = lesser(kWidth, lines - strip);
      for (size_t k = 0; k < depth; ++k) {
        const T* from = &factor.values[(first + strip) * across + (start + k) * along];
        for (size_t i = 0; i < width; ++i) packed[strip * depth + k * kWidth + i] = from[i * across];
      }
    }
  }

  static void add_products(const T* a, const T* b, size_t depth, Tile& tile) {
    Tile sums = tile;
    for (size_t k = 0; k < depth; ++k, a += kRows, b += kColumns) {
#pragma GCC unroll 6
      for (size_t column = 0; column < kColumns; ++column) {
#pragma GCC unroll 2
        for (size_t row = 0; row < kRows; ++row)
          sums[column][row] = std::fma(a[row], b[column], sums[column][row]);
      }
    }
    tile = sums;
  }

  static void fill_block(const FactorLines<T>& a, const FactorLines<T>& b, size_t top, size_t left,
                         std::vector<T>& product) {
    const size_t rows = lesser(kBlockRows, a.count - top), columns = lesser(kBlockColumns, b.count - left);
    const size_t length = a.values.size() / a.count, down = blocks_for(rows, kRows);
    std::vector<Tile> tiles(down * blocks_for(columns, kColumns));
    std::vector<T> of_a, of_b;
    for (size_t start = 0; start < length; start += kBlockDepth) {
      const size_t depth = lesser(kBlockDepth, length - start);
      pack<kRows>(a, top, rows, start, depth, of_a);
      pack<kColumns>(b, left, columns, start, depth, of_b);
      for (size_t at = 0; at < tiles.size(); ++at)
        add_products(&of_a[at % down * kRows * depth], &of_b[at / down * kColumns * depth], depth, tiles[at]);
    }
    for (size_t column = 0; column < columns; ++column) {
      for (size_t row = 0; row < rows; ++row)
        product[(left + column) * a.count + top + row] =
            tiles[column / kColumns * down + row / kRows][column % kColumns][row % kRows];
    }
  }
};

}  // namespace pixelrace::emu
