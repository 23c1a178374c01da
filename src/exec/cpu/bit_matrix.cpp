#include "exec/cpu/bit_matrix.hpp"

#include "core/threads.hpp"
#include "simd/kernels.hpp"

namespace samebits::detail::cpu {
namespace {

/// 64 bits from any bit on, with zeros past the end.
uint64_t read_bits(const uint8_t* bytes, int64_t size, int64_t first) {
  const int64_t byte = first / 8;
  const int64_t shift = first % 8;
  uint8_t last[9] = {};
  const uint8_t* from = bytes + byte;
  if (byte + 9 > size) {
    std::copy(from, bytes + size, last);
    from = last;
  }
  return load<uint64_t>(from) >> shift | uint64_t{from[8]} << 1 << (63 - shift);
}

/// Writes bits into memory that is zero. It touches only the bytes that get a bit, since other
/// threads have the rest.
void write_bits(uint64_t bits, int64_t count, uint8_t* bytes, int64_t first) {
  uint8_t* to = bytes + first / 8;
  const int64_t shift = first % 8;
  if (count < 64) bits &= (uint64_t{1} << count) - 1;
  if (count + shift > 56) {
    store(to, *to | bits << shift | (load<uint64_t>(to) & uint64_t{0xFF} << 56));
    if (count + shift > 64) to[8] |= bits >> (64 - shift);
    return;
  }
  bits <<= shift;
  for (int64_t done = 0; done < count + shift; done += 8) *to++ |= bits >> done;
}

}  // namespace

void transpose_bits(const Tensor& from, int64_t batches, int64_t rows, int64_t columns,
                    const Tensor& to) {
  constexpr int kSide = 64;
  constexpr int kSquares = simd::BitSquares::kCount;
  const simd::Kernels& table = simd::kernels();
  const auto* source = static_cast<const uint8_t*>(from.data());
  auto* target = static_cast<uint8_t*>(to.data());
  const int64_t all_rows = batches * rows;
  // Any 64 rows begin at a byte of their own.
  parallel_for(ceil_div(all_rows, kSide), 1 + 4096 / columns, [&](int64_t first, int64_t last) {
    const int64_t end = std::min(last * kSide, all_rows);
    std::fill(target + first * kSide * columns / 8,
              target + (end == all_rows ? to.size() : end * columns / 8), uint8_t{0});
    simd::BitSquares squares{};
    for (int64_t row = first * kSide, height = 0; row < end; row += height) {
      height = std::min<int64_t>({kSide, end - row, rows - row % rows});
      const int64_t corner = row / rows * rows * columns + row % rows;
      for (int64_t column = 0; column < columns; column += kSquares * kSide) {
        const int64_t width = std::min<int64_t>(kSquares * kSide, columns - column);
        for (int64_t i = 0; i < width; ++i) {
          squares.row[i % kSide][i / kSide] =
              read_bits(source, from.size(), corner + (column + i) * rows);
        }
        table.transpose(squares);
        for (int64_t r = 0; r < height; ++r) {
          for (int64_t i = 0; i < width; i += kSide) {
            write_bits(squares.row[r][i / kSide], std::min<int64_t>(kSide, width - i), target,
                       (row + r) * columns + column + i);
          }
        }
      }
    }
  });
}

}  // namespace samebits::detail::cpu
