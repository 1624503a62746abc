#include "runtime/codec/jpeg/huffman.h"

#include "runtime/kernels/level.h"

#include <string.h>

#define ALWAYS_INLINE static inline __attribute__((always_inline))

enum { LAST = 63, ENDS_BLOCK = 128, LONG_CODE = 255, SIXTEEN_ZEROS = 0xf0, LARGEST_FIRST_SIZE = 7 };

// From zigzag order to row-major order.
// clang-format off
static const uint8_t natural[64] = {
     0,  1,  8, 16,  9,  2,  3, 10, 17, 24, 32, 25, 18, 11,  4,  5, 12, 19, 26, 33, 40, 48,
    41, 34, 27, 20, 13,  6,  7, 14, 21, 28, 35, 42, 49, 56, 57, 50, 43, 36, 29, 22, 15, 23,
    30, 37, 44, 51, 58, 59, 52, 45, 38, 31, 39, 46, 53, 60, 61, 54, 47, 55, 62, 63};
// clang-format on

// The value in the lowest `size` bits: those with a leading 0 stand for the negative ones.
ALWAYS_INLINE int signed_value(uint64_t bits, unsigned size) {
  int mask = (1 << size) - 1, value = (int)(bits & (uint64_t)mask);
  int negative = value - mask;
  return value + negative > 0 ? value : negative;
}

static bool ends_block(unsigned symbol) { return (symbol & 15) == 0 && symbol != SIXTEEN_ZEROS; }

// ---- Tables

// The fields of a pair, by their lowest bits. Its length in bits is lowest, so that the whole can be the
// count of a shift. An advance counts coefficients, and is above 63 for the end of a block or a long code.
enum { ADVANCE = 8, FIRST_VALUE = 16, LAST_SIZE = 24, FIRST_ADVANCE = 28 };

ALWAYS_INLINE unsigned length_of(md_huffman_pair pair) { return pair & 63; }
ALWAYS_INLINE unsigned advance_of(md_huffman_pair pair) { return pair >> ADVANCE & 255; }
ALWAYS_INLINE int16_t first_value_of(md_huffman_pair pair) { return (int8_t)(pair >> FIRST_VALUE); }
ALWAYS_INLINE unsigned last_size_of(md_huffman_pair pair) { return pair >> LAST_SIZE & 15; }
ALWAYS_INLINE unsigned first_advance_of(md_huffman_pair pair) { return pair >> FIRST_ADVANCE; }

void md_huffman_make_codes(md_huffman_codes *out, const uint8_t counts[17], const uint8_t symbols[256]) {
  memset(out->short_codes, 0, sizeof out->short_codes);
  memcpy(out->symbols, symbols, sizeof out->symbols);
  int code = 0, place = 0;
  for (int length = 1; length <= 16; length++, code *= 2) {
    out->offsets[length] = place - code;
    for (int i = 0; i < counts[length]; i++, code++, place++) {
      int spare = MD_SHORT_CODE_BITS - length;
      for (int rest = 0; spare >= 0 && rest < 1 << spare; rest++)
        out->short_codes[code << spare | rest] = (uint16_t)(length << 8 | symbols[place]);
    }
    out->ends[length] = (uint32_t)code << (16 - length);
  }
}

// Fills the entries whose index goes on, in its last `width` bits, with a code that fits them. `first` is
// what came before. Gives how many those are: the entries after them start longer codes.
static int fill_pairs(md_huffman_pair *out, int width, md_huffman_pair first, const uint8_t *counts,
                      const uint8_t *symbols) {
  int filled = 0;
  for (int length = 1; length <= width; length++) {
    for (int i = 0; i < counts[length]; i++) {
      unsigned symbol = *symbols++, size = symbol & 15;
      unsigned advance = ends_block(symbol) ? ENDS_BLOCK - advance_of(first) : (symbol >> 4) + 1;
      md_huffman_pair pair = first + (unsigned)length + size + (advance << ADVANCE) + (size << LAST_SIZE);
      for (int end = filled + (1 << (width - length)); filled < end; filled++) out[filled] = pair;
    }
  }
  return filled;
}

void md_huffman_make_ac(md_huffman_ac *out, const uint8_t counts[17], const uint8_t symbols[256]) {
  md_huffman_make_codes(&out->codes, counts, symbols);
  // A lone symbol has a first that changes nothing: it stores a zero where the next coefficient goes.
  md_huffman_pair none = 1U << FIRST_ADVANCE;
  for (int i = fill_pairs(out->pairs, MD_PAIR_BITS, none, counts, symbols); i < 1 << MD_PAIR_BITS; i++)
    out->pairs[i] = LONG_CODE << ADVANCE;

  for (int i = 0; i < 1 << MD_PAIR_BITS;) {
    md_huffman_pair lone = out->pairs[i];
    unsigned size = last_size_of(lone), advance = advance_of(lone);
    int width = MD_PAIR_BITS - (int)length_of(lone);
    if (advance > 15 || size > LARGEST_FIRST_SIZE || width < 1) {
      i++;
      continue;
    }
    unsigned value = (uint8_t)signed_value((unsigned)i >> width, size);
    md_huffman_pair first =
        length_of(lone) | advance << ADVANCE | value << FIRST_VALUE | advance << FIRST_ADVANCE;
    fill_pairs(out->pairs + i, width, first, counts, symbols);
    i += 1 << width;
  }
}

// ---- Reading

typedef struct reader {
  uint64_t bits;  // the next is the highest
  unsigned count; // in its lowest 6 bits, so that a whole pair can be taken from it
  const uint8_t *next;
} reader;

// Leaves at least 56 bits, with no branch.
ALWAYS_INLINE void refill(reader *r) {
  uint64_t word;
  memcpy(&word, r->next, sizeof word);
  if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__) word = __builtin_bswap64(word);
  r->bits |= word >> (r->count & 63);
  r->next += (~r->count & 63) >> 3;
  r->count |= 56;
}

ALWAYS_INLINE void drop(reader *r, unsigned count) {
  r->bits <<= count;
  r->count -= count;
}

// The next `count` bits, from 0 to 32.
ALWAYS_INLINE uint64_t peek(const reader *r, unsigned count) { return r->bits >> 1 >> (63 - count); }

// Reads one code and the value after it. Gives the symbol, or -1.
ALWAYS_INLINE int read_symbol(reader *r, const md_huffman_codes *codes, int *value) {
  refill(r);
  unsigned entry = codes->short_codes[r->bits >> (64 - MD_SHORT_CODE_BITS)];
  unsigned length = entry >> 8, symbol = entry & 255;
  if (__builtin_expect(!entry, 0)) {
    uint32_t start = (uint32_t)(r->bits >> 48);
    if (start >= codes->ends[16]) return -1;
    for (length = MD_SHORT_CODE_BITS + 1; start >= codes->ends[length];) length++;
    symbol = codes->symbols[(int)(start >> (16 - length)) + codes->offsets[length]];
  }
  *value = signed_value(peek(r, length + (symbol & 15)), symbol & 15);
  drop(r, length + (symbol & 15));
  return (int)symbol;
}

// Takes `pair` unless it reaches the last coefficient. `out` is NULL in a skipped block.
ALWAYS_INLINE bool take_pair(reader *r, md_huffman_pair pair, size_t *at, int16_t *out) {
  size_t end = *at + advance_of(pair);
  if (end >= LAST) return false;
  if (out) {
    out[natural[*at + first_advance_of(pair)]] = first_value_of(pair);
    out[natural[end]] = (int16_t)signed_value(r->bits >> (-pair & 63), last_size_of(pair));
  }
  r->bits <<= pair & 63;
  r->count -= pair;
  *at = end;
  return true;
}

ALWAYS_INLINE md_huffman_pair look_up(const reader *r, const md_huffman_ac *ac) {
  return ac->pairs[r->bits >> (64 - MD_PAIR_BITS)];
}

// Takes pairs while it can, and gives the one that stopped it. A pair has at most 26 bits, so two of them
// leave the index of the next in the 64 that a refill loads: the lookup need not wait for the refill.
ALWAYS_INLINE md_huffman_pair take_pairs(reader *r, const md_huffman_ac *ac, size_t *at, int16_t *out) {
  for (;;) {
    md_huffman_pair pair = look_up(r, ac);
    refill(r);
    if (!take_pair(r, pair, at, out)) return pair;
    pair = look_up(r, ac);
    if (!take_pair(r, pair, at, out)) return pair;
  }
}

ALWAYS_INLINE bool read_block(reader *r, const md_huffman_block *block, int16_t *out) {
  int value;
  if (read_symbol(r, block->dc, &value) < 0) return false;
  *block->last_dc += (unsigned)value;
  if (out) out[0] = (int16_t)*block->last_dc;

  for (size_t at = 0; at < LAST;) {
    md_huffman_pair pair = take_pairs(r, block->ac, &at, out);
    size_t first = at + first_advance_of(pair);
    if (advance_of(pair) == ENDS_BLOCK && first < LAST) {
      if (out) out[natural[first]] = first_value_of(pair);
      drop(r, length_of(pair));
      break;
    }
    // A long code, or the block is full and has no code for its end.
    int symbol = read_symbol(r, &block->ac->codes, &value);
    if (symbol < 0) return false;
    if (ends_block((unsigned)symbol)) break;
    at += ((unsigned)symbol >> 4) + 1;
    if (out && value)
      out[natural[at < LAST ? at : LAST]] = (int16_t)value; // a run too long ends as libjpeg's
  }
  return true;
}

ALWAYS_INLINE bool read_blocks(const md_huffman_block *blocks, int count, const uint8_t *data,
                               size_t *position, int16_t *out) {
  reader r = {.next = data + *position / 8};
  refill(&r);
  drop(&r, *position % 8);
  for (int i = 0; i < count; i++, out = out ? out + LAST + 1 : NULL)
    if (!read_block(&r, &blocks[i], out)) return false;
  *position = (size_t)(r.next - data) * 8 - (r.count & 63);
  return true;
}

// The two calls are compiled apart, so neither tests `out` again.
#define READ_BLOCKS(name)                                                                                    \
  static bool name(const md_huffman_block *blocks, int count, const uint8_t *data, size_t *position,         \
                   int16_t *out) {                                                                           \
    return out ? read_blocks(blocks, count, data, position, out)                                             \
               : read_blocks(blocks, count, data, position, NULL);                                           \
  }

READ_BLOCKS(read_portably)

#if defined(__x86_64__)
// Without BMI2, the count of every shift has to go through one register.
__attribute__((target("bmi2"))) READ_BLOCKS(read_with_bmi2)
#endif

    md_huffman_reader md_huffman_reader_for(md_cpu cpu) {
  md_huffman_reader chosen = read_portably;
  MD_USE_AVX2(cpu, (void)(chosen = read_with_bmi2));
  return chosen;
}
