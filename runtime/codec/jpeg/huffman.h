// The Huffman codes of sequential JPEG, read two symbols at a time.
//
// Most of a photograph's decoding time goes into one chain: look a code up, shift it out, look the next up.
// So a table entry holds two symbols where both codes fit its index, and blocks outside a crop are stepped
// through without storing coefficients.
#ifndef MD_CODEC_JPEG_HUFFMAN_H
#define MD_CODEC_JPEG_HUFFMAN_H

#include "runtime/core/cpu.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum {
  MD_SHORT_CODE_BITS = 8,
  MD_PAIR_BITS = 11,
  MD_MOST_BLOCK_BYTES = 256, // 64 codes of 16 bits, each with a value of 15
  MD_READ_AHEAD_BYTES = 16,
};

typedef struct md_huffman_codes {
  uint16_t short_codes[1 << MD_SHORT_CODE_BITS]; // length << 8 | symbol, or 0 for a longer code
  uint32_t ends[17];                             // by length: the first 16 bits that start no code as short
  int offsets[17];                               // by length: from a code to its place in `symbols`
  uint8_t symbols[256];
} md_huffman_codes;

// One or two AC symbols. The last one's value follows its code, and ends where the pair does.
typedef uint32_t md_huffman_pair;

typedef struct md_huffman_ac {
  md_huffman_pair pairs[1 << MD_PAIR_BITS];
  md_huffman_codes codes;
} md_huffman_ac;

// `counts[1]` to `counts[16]` give the codes of each length. They must form a prefix code.
void md_huffman_make_codes(md_huffman_codes *out, const uint8_t counts[17], const uint8_t symbols[256]);
void md_huffman_make_ac(md_huffman_ac *out, const uint8_t counts[17], const uint8_t symbols[256]);

// One block of a minimum coded unit.
typedef struct md_huffman_block {
  const md_huffman_codes *dc;
  const md_huffman_ac *ac;
  unsigned *last_dc; // of its component
} md_huffman_block;

// Reads `count` blocks from the bit `*position` of `data`, which has no stuffed bytes, and gives false at an
// invalid code. It may read MD_MOST_BLOCK_BYTES for each block, and MD_READ_AHEAD_BYTES. `out` is 64 zeros
// for each block, or NULL to pass over them.
typedef bool (*md_huffman_reader)(const md_huffman_block *blocks, int count, const uint8_t *data,
                                  size_t *position, int16_t *out);

md_huffman_reader md_huffman_reader_for(md_cpu cpu);

#endif
