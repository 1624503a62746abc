#include "runtime/plan/steps/shapes/font.h"

#include "runtime/core/numbers.h"

#include <math.h>
#include <string.h>

enum { UNKNOWN = 127, LINE_PITCH = MD_TEXT_HEIGHT + 1 };

// Rows from the top down.
// clang-format off
static const char *const glyphs[UNKNOWN + 1] = {
    [' '] = "..",
    ['!'] = "# # # # # . #",
    ['"'] = "#.# #.#",
    ['#'] = ".#.#. .#.#. ##### .#.#. ##### .#.#. .#.#.",
    ['$'] = "..#.. .#### #.#.. .###. ..#.# ####. ..#..",
    ['%'] = "##..# ##..# ...#. ..#.. .#... #..## #..##",
    ['&'] = ".##.. #..#. #.#.. .#... #.#.# #..#. .##.#",
    ['\''] = "# #",
    ['('] = ".# #. #. #. #. #. #. .#",
    [')'] = "#. .# .# .# .# .# .# #.",
    ['*'] = "..... ..#.. #.#.# .###. #.#.# ..#..",
    ['+'] = "..... ..#.. ..#.. ##### ..#.. ..#..",
    [','] = ".. .. .. .. .. .. .# .# #.",
    ['-'] = "... ... ... ... ###",
    ['.'] = ". . . . . . #",
    ['/'] = "..# ..# .#. .#. .#. #.. #..",
    ['0'] = ".##. #..# #..# #..# #..# #..# .##.",
    ['1'] = ".#. ##. .#. .#. .#. .#. ###",
    ['2'] = ".###. #...# ....# ..##. .#... #.... #####",
    ['3'] = "####. ....# ....# .###. ....# ....# ####.",
    ['4'] = "...#. ..##. .#.#. #..#. ##### ...#. ...#.",
    ['5'] = "##### #.... ####. ....# ....# #...# .###.",
    ['6'] = ".###. #.... #.... ####. #...# #...# .###.",
    ['7'] = "##### ....# ...#. ...#. ..#.. ..#.. ..#..",
    ['8'] = ".###. #...# #...# .###. #...# #...# .###.",
    ['9'] = ".###. #...# #...# .#### ....# ....# .###.",
    [':'] = ". . # . . . #",
    [';'] = ".. .. .# .. .. .. .# #.",
    ['<'] = "... ..# .#. #.. .#. ..#",
    ['='] = ".... .... #### .... ####",
    ['>'] = "... #.. .#. ..# .#. #..",
    ['?'] = ".##. #..# ...# ..#. .#.. .... .#..",
    ['@'] = ".###. #...# #.### #.#.# #.### #.... .###.",
    ['A'] = "..#.. .#.#. #...# #...# ##### #...# #...#",
    ['B'] = "####. #...# #...# ####. #...# #...# ####.",
    ['C'] = ".###. #...# #.... #.... #.... #...# .###.",
    ['D'] = "####. #...# #...# #...# #...# #...# ####.",
    ['E'] = "##### #.... #.... ####. #.... #.... #####",
    ['F'] = "##### #.... #.... ####. #.... #.... #....",
    ['G'] = ".###. #...# #.... #..## #...# #...# .####",
    ['H'] = "#...# #...# #...# ##### #...# #...# #...#",
    ['I'] = "### .#. .#. .#. .#. .#. ###",
    ['J'] = "...# ...# ...# ...# ...# #..# .##.",
    ['K'] = "#...# #..#. #.#.. ##... #.#.. #..#. #...#",
    ['L'] = "#... #... #... #... #... #... ####",
    ['M'] = "#.....# ##...## #.#.#.# #..#..# #.....# #.....# #.....#",
    ['N'] = "#...# ##..# ##..# #.#.# #..## #..## #...#",
    ['O'] = ".###. #...# #...# #...# #...# #...# .###.",
    ['P'] = "####. #...# #...# ####. #.... #.... #....",
    ['Q'] = ".###. #...# #...# #...# #...# #.#.# .###. ....#",
    ['R'] = "####. #...# #...# ####. #..#. #...# #...#",
    ['S'] = ".#### #.... #.... .###. ....# ....# ####.",
    ['T'] = "##### ..#.. ..#.. ..#.. ..#.. ..#.. ..#..",
    ['U'] = "#...# #...# #...# #...# #...# #...# .###.",
    ['V'] = "#...# #...# #...# .#.#. .#.#. ..#.. ..#..",
    ['W'] = "#.....# #.....# #..#..# #..#..# #.#.#.# .#...#. .#...#.",
    ['X'] = "#...# #...# .#.#. ..#.. .#.#. #...# #...#",
    ['Y'] = "#...# #...# .#.#. ..#.. ..#.. ..#.. ..#..",
    ['Z'] = "##### ....# ...#. ..#.. .#... #.... #####",
    ['['] = "## #. #. #. #. #. #. ##",
    ['\\'] = "#.. #.. .#. .#. .#. ..# ..#",
    [']'] = "## .# .# .# .# .# .# ##",
    ['^'] = ".#. #.#",
    ['_'] = ".... .... .... .... .... .... .... ####",
    ['`'] = "#. .#",
    ['a'] = ".... .... .##. ...# .### #..# .###",
    ['b'] = "#... #... ###. #..# #..# #..# ###.",
    ['c'] = ".... .... .### #... #... #... .###",
    ['d'] = "...# ...# .### #..# #..# #..# .###",
    ['e'] = ".... .... .##. #..# #### #... .###",
    ['f'] = ".## #.. ### #.. #.. #.. #..",
    ['g'] = ".... .... .### #..# #..# #..# .### ...# .##.",
    ['h'] = "#... #... ###. #..# #..# #..# #..#",
    ['i'] = "# . # # # # #",
    ['j'] = ".# .. .# .# .# .# .# .# #.",
    ['k'] = "#... #... #..# #.#. ##.. #.#. #..#",
    ['l'] = "#. #. #. #. #. #. .#",
    ['m'] = "....... ....... ###.##. #..#..# #..#..# #..#..# #..#..#",
    ['n'] = ".... .... ###. #..# #..# #..# #..#",
    ['o'] = ".... .... .##. #..# #..# #..# .##.",
    ['p'] = ".... .... ###. #..# #..# #..# ###. #... #...",
    ['q'] = ".... .... .### #..# #..# #..# .### ...# ...#",
    ['r'] = "... ... #.# ##. #.. #.. #..",
    ['s'] = ".... .... .### #... .##. ...# ###.",
    ['t'] = "... .#. ### .#. .#. .#. ..#",
    ['u'] = ".... .... #..# #..# #..# #..# .###",
    ['v'] = "..... ..... #...# #...# .#.#. .#.#. ..#..",
    ['w'] = "..... ..... #...# #...# #.#.# #.#.# .#.#.",
    ['x'] = "..... ..... #...# .#.#. ..#.. .#.#. #...#",
    ['y'] = ".... .... #..# #..# #..# #..# .### ...# .##.",
    ['z'] = ".... .... #### ...# .##. #... ####",
    ['{'] = "..# .#. .#. #.. .#. .#. .#. ..#",
    ['|'] = "# # # # # # # #",
    ['}'] = "#.. .#. .#. ..# .#. .#. .#. #..",
    ['~'] = "..... ..... .#... #.#.# ...#.",
    [UNKNOWN] = "#### #..# #..# #..# #..# #..# ####",
};
// clang-format on

md_glyph md_next_glyph(const char **text) {
  static const char latin[] =
      "AAAAAAACEEEEIIIIDNOOOOOxOUUUUYPsaaaaaaaceeeeiiiidnooooo/ouuuuypy"; // from U+00C0
  int first = (unsigned char)*(*text)++, shown = MD_MAX(first, ' ');
  if (first >= 0x80) {
    shown = first == 0xc3 && (**text & 0xc0) == 0x80 ? latin[**text & 0x3f] : UNKNOWN;
    while ((**text & 0xc0) == 0x80) ++*text;
  }
  const char *dots = glyphs[shown];
  int width = (int)strcspn(dots, " ");
  return (md_glyph){dots, width, ((int)strlen(dots) + 1) / (width + 1)};
}

// The grid of dots on the picture.
typedef struct grid {
  md_point origin;
  md_point step; // from one column to the next
} grid;

// The middle of the dot (x, y).
static md_point dot_on(grid g, double x, double y) {
  return (md_point){g.origin.x + (x + 0.5) * g.step.x - (y + 0.5) * g.step.y,
                    g.origin.y + (x + 0.5) * g.step.y + (y + 0.5) * g.step.x};
}

// Whether a stroke leads from a dot to its neighbour. It cuts no corner that other strokes go round.
static bool is_joined(md_glyph glyph, int x, int y, int dx, int dy) {
  bool goes_round = dx && dy && (md_has_dot(glyph, x + dx, y) || md_has_dot(glyph, x, y + dy));
  return md_has_dot(glyph, x, y) && md_has_dot(glyph, x + dx, y + dy) && !goes_round;
}

// Adds the straight strokes that start at a dot, or the dot itself if no stroke meets it.
static void add_strokes(md_drawing *drawing, grid g, md_glyph glyph, int x, int y) {
  static const int directions[4][2] = {{1, 0}, {0, 1}, {1, 1}, {-1, 1}};
  bool is_alone = true;
  for (int i = 0; i < 4; i++) {
    int dx = directions[i][0], dy = directions[i][1], length = 0;
    bool continues = is_joined(glyph, x, y, -dx, -dy);
    while (!continues && is_joined(glyph, x + length * dx, y + length * dy, dx, dy)) length++;
    if (length > 0)
      md_drawing_add_segment(drawing, dot_on(g, x, y), dot_on(g, x + length * dx, y + length * dy), 0);
    is_alone &= !continues && length == 0;
  }
  if (is_alone) md_drawing_add_segment(drawing, dot_on(g, x, y), dot_on(g, x, y), 0);
}

void md_drawing_add_text(md_drawing *drawing, const md_lettering *lettering) {
  double dot = lettering->size / MD_TEXT_HEIGHT, turn = lettering->angle * MD_PI / 180;
  grid page = {lettering->corner, {dot * cos(turn), -dot * sin(turn)}};
  double column = 0, row = 0;
  for (const char *at = lettering->text; *at && drawing->chain->status == MD_OK;) {
    bool ends_line = *at == '\n';
    md_glyph glyph = md_next_glyph(&at);
    grid own = {dot_on(page, column - 0.5, row - 0.5), page.step};
    for (int y = 0; y < glyph.height; y++)
      for (int x = 0; x < glyph.width; x++)
        if (md_has_dot(glyph, x, y)) add_strokes(drawing, own, glyph, x, y);
    md_drawing_end_shape(drawing, lettering->pen, lettering->opacity, 0);
    md_chain_fail(drawing->chain, md_poll(drawing->chain->context));
    column = ends_line ? 0 : column + glyph.width + 1;
    row += ends_line ? LINE_PITCH : 0;
  }
}

md_point md_measure_text(const char *text, double size) {
  double column = 0, widest = 0, height = MD_TEXT_HEIGHT;
  while (*text) {
    bool ends_line = *text == '\n';
    int width = md_next_glyph(&text).width;
    column = ends_line ? 0 : column + width + 1;
    height += ends_line ? LINE_PITCH : 0;
    widest = MD_MAX(widest, column - 1);
  }
  return (md_point){widest * size / MD_TEXT_HEIGHT, height * size / MD_TEXT_HEIGHT};
}
