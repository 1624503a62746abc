// What one COCO annotation or category says about shapes.
#include "runtime/core/numbers.h"
#include "runtime/data/coco/coco.h"
#include "runtime/data/rle.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

// No picture is this large, and float32 still holds whole pixels here.
#define MOST_COORDINATE 1.6e7

// Gathers a list's coordinates, and gives false at anything else.
static bool gather(md_builder *builder, const md_json *list) {
  if (!md_json_is(list, MD_JSON_LIST)) return false;
  MD_JSON_EACH(element, list) {
    double value;
    if (!md_json_number(element, &value) || fabs(value) > MOST_COORDINATE) return false;
    md_build_add_number(builder, value);
  }
  return builder->status == MD_OK;
}

static bool refuse(md_builder *builder, const char *kind, const char *cause) {
  builder->number_count = 0;
  return md_build_error(builder, kind, "%s", cause);
}

static bool read_ring(md_builder *builder, const md_json *ring) {
  size_t before = builder->number_count;
  size_t vertices = ring->count / 2;
  md_build_add_number(builder, (double)vertices);
  if (!gather(builder, ring))
    return refuse(builder, "broken polygons", "a polygon must be a list of coordinates");
  if (ring->count % 2 == 1)
    return refuse(builder, "broken polygons", "a polygon has an odd number of coordinates");
  if (vertices >= 3) return true;
  builder->number_count = before;
  if (vertices > 0)
    md_build_warning(builder, "polygons without area", "a polygon of under 3 points is left out");
  return true;
}

static bool read_outline(md_builder *builder, const md_json *rings, md_object *object) {
  if (rings->count > 0 && rings[1].kind != MD_JSON_LIST) {
    if (!read_ring(builder, rings)) return false;
  } else {
    MD_JSON_EACH(ring, rings) if (!read_ring(builder, ring)) return false;
  }
  object->outline = md_build_pack(builder);
  return true;
}

// Gives the sum of the lengths, or -1.
static int64_t gather_runs(md_builder *builder, const md_json *counts) {
  int64_t length, total = 0;
  if (md_json_is(counts, MD_JSON_STRING)) {
    md_rle_reader reader = {{counts->text, counts->count}};
    for (; md_rle_next(&reader, &length); total += length) md_build_add_number(builder, (double)length);
    return reader.broken ? -1 : total;
  }
  if (!md_json_is(counts, MD_JSON_LIST)) return -1;
  MD_JSON_EACH(element, counts) {
    if (!md_json_integer(element, &length) || length < 0 || length > UINT32_MAX) return -1;
    md_build_add_number(builder, (double)length);
    total += length;
  }
  return total;
}

static bool read_runs(md_builder *builder, const md_json *mask, md_object *object) {
  const md_json *size = md_json_member(mask, "size");
  int64_t height, width;
  if (!md_json_is(size, MD_JSON_LIST) || size->count != 2 || !md_json_integer(size + 1, &height) ||
      !md_json_integer(size + 2, &width) || MD_MIN(height, width) < 1 || MD_MAX(height, width) > INT32_MAX)
    return refuse(builder, "broken RLE masks", "an RLE mask needs \"size\": [height, width]");
  md_build_add_number(builder, (double)height);
  md_build_add_number(builder, (double)width);
  int64_t total = gather_runs(builder, md_json_member(mask, "counts"));
  if (total < 0)
    return refuse(builder, "broken RLE masks", "the \"counts\" of its RLE mask are not run lengths");
  if (total != height * width)
    return refuse(builder, "broken RLE masks",
                  md_path_format("its RLE mask covers %" PRId64 " pixels, not %" PRId64 "x%" PRId64, total,
                                 height, width)
                      .text);
  object->runs = md_build_pack(builder);
  return true;
}

static bool read_segmentation(md_builder *builder, const md_json *value, md_object *object) {
  if (!value || value->count == 0) return true;
  if (value->kind == MD_JSON_LIST) return read_outline(builder, value, object);
  if (value->kind == MD_JSON_OBJECT) return read_runs(builder, value, object);
  return refuse(builder, "broken polygons", "\"segmentation\" must be a list of polygons or an RLE mask");
}

static bool read_points(md_builder *builder, const md_json *value, md_object *object) {
  if (!value) return true;
  if (!gather(builder, value) || value->count % 3 != 0 || value->count > 3 * MD_MOST_JOINTS)
    return refuse(builder, "broken key points",
                  "\"keypoints\" must be a list of x, y and visibility for each joint");
  object->points = md_build_pack(builder);
  return true;
}

static bool read_box(md_builder *builder, const md_json *value, md_object *object) {
  if (!value || (value->kind == MD_JSON_LIST && value->count == 0))
    return md_object_bounds(object, object->box) || object->points || object->runs ||
           refuse(builder, "broken boxes", "has no \"bbox\", and nothing to make one from");
  if (!gather(builder, value) || value->count != 4)
    return refuse(builder, "broken boxes", "\"bbox\" must be 4 numbers: x, y, width, height");
  const double *box = builder->numbers;
  if (box[2] < 0 || box[3] < 0)
    return refuse(builder, "broken boxes", "\"bbox\" has a negative width or height");
  memcpy(object->box, (double[]){box[0], box[1], box[0] + box[2], box[1] + box[3]}, sizeof object->box);
  builder->number_count = 0;
  return true;
}

// The outline was only written for the object's box.
static void take_stand_in(md_builder *builder, const char *stands_for, md_object *object) {
  const md_packed *outline = object->outline;
  if (!outline || outline->count != 9) return;
  double corners[8];
  for (size_t i = 0; i < 8; i++) corners[i] = md_packed_at(outline, i + 1);
  if (strcmp(stands_for, "rotated_box") == 0) md_build_corners(builder, object, corners);
  object->outline = NULL;
}

md_object *md_coco_read_object(md_builder *builder, const md_json *annotation) {
  md_object *object = md_build_new_object(builder);
  if (!object || !read_segmentation(builder, md_json_member(annotation, "segmentation"), object) ||
      !read_points(builder, md_json_member(annotation, "keypoints"), object) ||
      !read_box(builder, md_json_member(annotation, "bbox"), object))
    return NULL;
  const md_json *crowd = md_json_member(annotation, "iscrowd");
  double value;
  object->crowd = md_json_number(crowd, &value) ? value != 0 : crowd && md_is_one_of(crowd->text, "true");
  const md_json *stand_in = md_json_member(annotation, MD_COCO_STAND_IN);
  if (md_json_is(stand_in, MD_JSON_STRING)) take_stand_in(builder, stand_in->text, object);
  double box_area = (object->box[2] - object->box[0]) * (object->box[3] - object->box[1]);
  // CVAT gives an ellipse its rotation too, beside a mask and the upright box around that.
  if (!object->outline && !object->runs && !object->corners &&
      md_json_number(md_json_member(md_json_member(annotation, "attributes"), "rotation"), &value))
    md_build_turn(builder, object, value);
  if (!md_json_number(md_json_member(annotation, "area"), &value) || value < 0 || value > 1e15)
    value = box_area;
  object->area = (float)value;
  return object;
}

// The name of the joint on the other side, in lower case; "" if the name tells no left side.
static md_path opposite_name(const char *name) {
  md_path folded = md_path_tidy(name, true);
  char *text = folded.text;
  const char *word = strstr(text, "left");
  if (word) return md_path_format("%.*sright%s", (int)(word - text), text, word + strlen("left"));
  size_t length = strlen(text);
  if (length > 2 && text[length - 1] == 'l' && strchr("_-. ", text[length - 2])) text[length - 1] = 'r';
  else if (length > 1 && text[0] == 'l') text[0] = 'r'; // "l_eye", "LEye": it counts only if the other exists
  else text[0] = '\0';
  return folded;
}

static void mirror_by_names(md_builder *builder, const char *const *names, int count, int32_t *mirror) {
  md_name_map joints = {0};
  for (int joint = 0; joint < count; joint++) {
    *md_name_map_at(&builder->scratch, &joints, md_path_tidy(names[joint], true).text) = joint;
    mirror[joint] = joint;
  }
  for (int joint = 0; joint < count; joint++) {
    md_path name = opposite_name(names[joint]);
    int64_t other = *name.text ? md_name_map_find(&joints, name.text) : -1;
    if (other < 0 || mirror[other] != other || mirror[joint] != joint) continue;
    mirror[joint] = (int32_t)other;
    mirror[other] = joint;
  }
}

// "flip_idx" is YOLO's field. It keeps the pairs of joints whose names tell no side.
static void read_mirror(md_builder *builder, const md_json *given, const char *const *names, int count) {
  int32_t mirror[MD_MOST_JOINTS];
  if (md_json_is(given, MD_JSON_LIST) && given->count == (uint32_t)count) {
    int joint = 0;
    MD_JSON_EACH(element, given) {
      int64_t other;
      mirror[joint++] = md_json_integer(element, &other) && other >= 0 && other < count ? (int32_t)other : -1;
    }
    if (md_build_flip_pairs(builder, mirror, count)) return;
  }
  mirror_by_names(builder, names, count, mirror);
  md_build_flip_pairs(builder, mirror, count);
}

static void read_skeleton(md_builder *builder, const md_json *limbs, int count) {
  md_dataset_facts *facts = &builder->dataset->facts;
  int32_t *ends = md_json_is(limbs, MD_JSON_LIST)
                      ? md_arena_alloc(&builder->kept, 2 * sizeof *ends * limbs->count)
                      : NULL;
  if (!ends) return;
  int found = 0, first = 1; // COCO counts joints from 1, and some tools from 0
  MD_JSON_EACH(limb, limbs) {
    int64_t from, to;
    if (limb->kind != MD_JSON_LIST || limb->count != 2 || !md_json_integer(limb + 1, &from) ||
        !md_json_integer(limb + 2, &to) || MD_MIN(from, to) < 0 || MD_MAX(from, to) > count)
      continue;
    if (from == 0 || to == 0) first = 0;
    ends[found++] = (int32_t)from;
    ends[found++] = (int32_t)to;
  }
  facts->skeleton = ends;
  for (int i = 0; i < found; i += 2) {
    if (MD_MAX(ends[i], ends[i + 1]) - first >= count) continue;
    ends[2 * facts->limb_count] = ends[i] - first;
    ends[2 * facts->limb_count++ + 1] = ends[i + 1] - first;
  }
}

static bool has_joint_names(const md_dataset_facts *facts, const md_json *names, int count) {
  int joint = 0;
  MD_JSON_EACH(name, names) {
    if (joint == count || strcmp(name->text, facts->joint_names[joint++]) != 0) return false;
  }
  return joint == count;
}

int md_coco_read_joints(md_builder *builder, const md_json *category) {
  md_dataset_facts *facts = &builder->dataset->facts;
  const md_json *names = md_json_member(category, "keypoints");
  if (!md_json_is(names, MD_JSON_LIST) || names->count == 0 || names->count > MD_MOST_JOINTS) return 0;
  int count = (int)names->count;
  if (facts->joint_names) {
    if (has_joint_names(facts, names, facts->joint_count)) return count;
    md_build_warning(builder, "different skeletons",
                     "has other key points than an earlier category, so no joints are swapped in a mirror");
    facts->flip_pair_count = facts->limb_count = 0;
    facts->joint_names = NULL;
  }
  if (facts->joint_count > 0) {
    facts->joint_count = MD_MAX(facts->joint_count, count);
    return count;
  }
  const char **kept = md_arena_alloc(&builder->kept, (size_t)count * sizeof *kept);
  if (!kept) return 0;
  MD_JSON_EACH(name, names) kept[facts->joint_count++] = md_build_keep(builder, name->text);
  facts->joint_names = kept;
  read_mirror(builder, md_json_member(category, "flip_idx"), kept, count);
  read_skeleton(builder, md_json_member(category, "skeleton"), count);
  return count;
}
