#include "runtime/draw/text.h"

enum { LONGEST_TEXT = 4096 };

int md_draw_text(const md_canvas *canvas, int left, int top, const char *text, int scale, md_ink ink) {
  int pen = 0;
  for (int count = 0; *text && count < LONGEST_TEXT; count++) {
    md_glyph glyph = md_next_glyph(&text);
    for (int y = 0; canvas && y < glyph.height; y++)
      for (int x = 0; x < glyph.width; x++)
        if (md_has_dot(glyph, x, y))
          md_draw_rect(canvas, (md_rect){left + (pen + x) * scale, top + y * scale, scale, scale}, ink);
    pen += glyph.width + 1;
  }
  return pen > 0 ? (pen - 1) * scale : 0;
}
