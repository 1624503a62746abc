#include "runtime/data/positions.h"

#include "runtime/text/paths.h"

#include <string.h>

typedef struct word {
  char text[24];
} word;

static bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
static bool is_letter(char c) { return is_lower(c) || (c >= 'A' && c <= 'Z'); }

// Words are runs of letters, and a capital after a small letter starts a new one.
static bool take_word(const char **rest, word *out) {
  const char *at = *rest;
  size_t length = 0;
  while (*at && !is_letter(*at)) at++;
  if (!*at) return false;
  for (; is_letter(*at) && !(length > 0 && is_lower(at[-1]) && !is_lower(*at)); at++)
    if (length + 1 < sizeof out->text) out->text[length++] = *at;
  out->text[length] = '\0';
  *rest = at;
  return true;
}

static bool has_word(const char *name, const char *words) {
  for (word next; take_word(&name, &next);)
    if (md_is_one_of(next.text, words)) return true;
  return false;
}

bool md_names_coordinate(const char *name) {
  return md_is_one_of(name, "left top right bottom angle theta rotation") ||
         has_word(name, "x y cx cy xc yc xmin ymin xmax ymax xtl ytl xbr ybr");
}

bool md_names_shape(const char *name) {
  return md_names_coordinate(name) ||
         has_word(name,
                  "box boxes bbox bboxes rbox vbox hbox fbox obb rect roi region regions point points "
                  "keypoint keypoints kpt kpts joints landmark landmarks center centre centroid position "
                  "pos objpos location coords coordinates xy corners vertices polygon polygons poly "
                  "polyline line contour contours segmentation mask counts");
}

bool md_names_other_numbers(const char *name) {
  word last = {""};
  while (take_word(&name, &last)) continue;
  return md_is_one_of(last.text,
                      "id ids index indices label labels class classes category categories tag tags "
                      "attribute attributes score scores color colour rgba embedding features");
}

bool md_spells_numbers(const char *text) {
  return strspn(text, "0123456789.+-,; ()[]") == strlen(text) && strpbrk(text, ",; ") &&
         strpbrk(text, "0123456789");
}
