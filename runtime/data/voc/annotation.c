// One Pascal VOC annotation file.
#include "runtime/data/positions.h"
#include "runtime/data/voc/voc.h"

#include <math.h>
#include <string.h>

const char *const md_voc_centre_names[5] = {"cx", "cy", "w", "h", "angle"};
const char *const md_voc_corner_names[8] = {"x_left_top",    "y_left_top",     "x_right_top",
                                            "y_right_top",   "x_right_bottom", "y_right_bottom",
                                            "x_left_bottom", "y_left_bottom"};

static bool read_number(const md_xml *element, double *out) {
  return element && md_parse_number(element->text, strlen(element->text), out) && fabs(*out) < INT32_MAX;
}

static bool holds_coordinates(const md_xml *element) {
  double number;
  bool holds = md_is_one_of(element->name, "part point polygon robndbox keypoints") ||
               strstr(element->attributes, " x=") || strstr(element->attributes, " xmin=") ||
               (md_names_coordinate(element->name) && read_number(element, &number)) ||
               (md_names_shape(element->name) && md_spells_numbers(element->text));
  for (const md_xml *child = element->first_child; child && !holds; child = child->next)
    holds = holds_coordinates(child);
  return holds;
}

// Calls `visit`, unless it is NULL, for each object within `element`, and tells whether there is any. Tools
// wrap them in elements such as <objects> or <outputs>, or list them as the <item>s of one <object>.
static bool visit_objects(md_builder *builder, const md_xml *element,
                          void (*visit)(md_builder *builder, const md_xml *object)) {
  bool is_object = md_is_one_of(element->name, "object"), found = is_object;
  bool lists_items = md_is_one_of(element->name, "object objects") && !md_xml_child(element, "name") &&
                     md_xml_child(element, "item");
  if (is_object && !lists_items) {
    if (visit && (element->first_child || *element->attributes || *element->text)) visit(builder, element);
    return true;
  }
  for (const md_xml *child = element->first_child; child; child = child->next) {
    bool is_item = lists_items && md_is_one_of(child->name, "item");
    if (is_item && visit) visit(builder, child);
    found |= is_item || visit_objects(builder, child, visit);
  }
  return found;
}

// Keeps as XML the children that are not among `known`, and hold no objects.
static void keep_unknown(md_builder *builder, const md_xml *element, const char *known, int depth,
                         const char **extra, const char **parts) {
  md_string plain = {builder->context}, placed = {builder->context};
  for (const md_xml *child = element->first_child; child; child = child->next)
    if (!md_is_one_of(child->name, known) && (depth > 1 || !visit_objects(builder, child, NULL)))
      md_xml_add(holds_coordinates(child) ? &placed : &plain, child, depth);
  *extra = md_keep_string(&builder->kept, &plain);
  *parts = md_keep_string(&builder->kept, &placed);
}

// Vertices come as <x1>, <y1>, <x2> ..., or each as a <pt> or <point> with <x> and <y>.
static bool gather_vertices(md_builder *builder, const md_xml *element, size_t first) {
  for (const md_xml *child = element->first_child; child; child = child->next) {
    char axis = (char)(*child->name | ' ');
    double value;
    if (child->first_child && !gather_vertices(builder, child, first)) return false;
    if (child->first_child || (axis != 'x' && axis != 'y')) continue;
    builder->place.line = child->line;
    if (!read_number(child, &value))
      return md_build_error(builder, "broken polygons", "<%.20s> must be a number, not \"%.40s\"",
                            child->name, child->text);
    if (axis != "xy"[(builder->number_count - first) % 2])
      return md_build_error(builder, "broken polygons",
                            "<%.20s> is out of turn: each vertex has x and then y", child->name);
    md_build_add_number(builder, value);
  }
  return builder->status == MD_OK;
}

static bool read_ring(md_builder *builder, const md_xml *polygon) {
  size_t before = builder->number_count;
  md_build_add_number(builder, 0);
  if (!gather_vertices(builder, polygon, before + 1)) return false;
  size_t count = builder->number_count - before - 1, vertices = count / 2;
  if (count % 2 == 1 || *polygon->text)
    return md_build_error(builder, "broken polygons",
                          "<polygon> needs an x and a y for each vertex, as <x1>, <y1> and so on");
  builder->numbers[before] = (double)vertices;
  if (vertices < 3) builder->number_count = before;
  if (vertices > 0 && vertices < 3)
    md_build_warning(builder, "polygons without area", "a polygon of under 3 points is left out");
  return true;
}

static bool read_outline(md_builder *builder, const md_xml *element, md_object *object) {
  bool usable = true;
  for (const md_xml *child = element->first_child; child && usable; child = child->next)
    if (md_is_one_of(child->name, "polygon")) usable = read_ring(builder, child);
  if (usable && builder->number_count > 0) object->outline = md_build_pack(builder);
  builder->number_count = 0;
  builder->place.line = element->line;
  return usable;
}

static bool read_box(md_builder *builder, const md_xml *element, double box[4]) {
  static const char *const sides[] = {"xmin", "ymin", "xmax", "ymax"};
  for (int i = 0; i < 4; i++) {
    const md_xml *side = md_xml_child(md_xml_child(element, "bndbox"), sides[i]);
    if (read_number(side, &box[i])) continue;
    if (side) builder->place.line = side->line;
    if (side)
      md_build_error(builder, "broken boxes", "<%s> must be a number, not \"%.40s\"", sides[i], side->text);
    else md_build_error(builder, "broken boxes", "the object has no <bndbox> with <%s>", sides[i]);
    return false;
  }
  if (box[0] <= box[2] && box[1] <= box[3]) return true;
  return md_build_error(builder, "broken boxes",
                        "the box ends before it begins: x from %g to %g, y from %g to %g", box[0], box[2],
                        box[1], box[3]);
}

// CVAT writes <attributes><attribute><name>rotation</name><value>30.0</value> ...
static void read_rotation(md_builder *builder, const md_xml *attributes, md_object *object) {
  for (const md_xml *child = attributes ? attributes->first_child : NULL; child; child = child->next) {
    const md_xml *name = md_xml_child(child, "name");
    double degrees;
    if (name && strcmp(name->text, "rotation") == 0 && read_number(md_xml_child(child, "value"), &degrees))
      md_build_turn(builder, object, degrees);
  }
}

static bool read_all(const md_xml *element, const char *const *names, int count, double *out) {
  for (int i = 0; i < count; i++)
    if (!read_number(md_xml_child(element, names[i]), &out[i])) return false;
  return true;
}

// DIOR-R gives its corners, and roLabelImg its centre, size and angle in radians clockwise.
static bool read_rotated_box(md_builder *builder, const md_xml *element, md_object *object) {
  double row[MD_MAX_BOX_COLUMNS];
  if (!read_all(element, md_voc_corner_names, 8, row)) {
    builder->place.line = element->line;
    if (!read_all(element, md_voc_centre_names, 5, row) || row[2] < 0 || row[3] < 0)
      return md_build_error(builder, "broken boxes",
                            "<robndbox> needs the numbers <cx>, <cy>, <w>, <h> and <angle>, or four corners "
                            "as <x_left_top> and so on");
    row[4] *= -180 / M_PI;
    md_box box = md_box_read(MD_CXCYWHR, row);
    md_box_write(&box, MD_XYXYXYXY, row);
  }
  md_build_corners(builder, object, row);
  return true;
}

static void read_object(md_builder *builder, const md_xml *element) {
  int32_t instance = ++builder->dataset->samples[builder->place.sample].instance_count;
  builder->place.line = element->line;
  const md_xml *name = md_xml_child(element, "name"), *difficult = md_xml_child(element, "difficult");
  if (!name || !*name->text) {
    md_build_error(builder, "unknown classes", "the object has no <name>");
    return;
  }
  md_object *object = md_build_new_object(builder);
  if (!object || !read_outline(builder, element, object)) return;
  const md_xml *rotated = object->outline ? NULL : md_xml_child(element, "robndbox");
  bool needs_box = !rotated && (!object->outline || md_xml_child(element, "bndbox"));
  if (rotated && !read_rotated_box(builder, rotated, object)) return;
  if (needs_box && !read_box(builder, element, object->box)) return;
  if (!object->outline && !rotated) read_rotation(builder, md_xml_child(element, "attributes"), object);
  double flag;
  object->difficult =
      read_number(difficult, &flag) ? flag != 0 : difficult && md_is_one_of(difficult->text, "true");
  object->instance = instance;
  object->label = md_build_mention(builder, name->text);
  const char *known = rotated ? "name bndbox difficult polygon robndbox" : "name bndbox difficult polygon";
  keep_unknown(builder, element, known, 2, &object->extra, &object->parts);
  md_build_object(builder, object);
}

// LabelImg writes 0 x 0 when it could not load the picture.
static void read_size(md_builder *builder, const md_xml *size, md_size *out) {
  const md_xml *height = md_xml_child(size, "height"), *width = md_xml_child(size, "width");
  double sides[2];
  if (!height || !width || !*height->text || !*width->text) return;
  builder->place.line = size->line;
  if (!read_number(height, &sides[0]) || !read_number(width, &sides[1]) || sides[0] < 0 || sides[1] < 0)
    md_build_error(builder, "broken image entries", "<size> must give whole numbers of pixels");
  else if (sides[0] >= 1 && sides[1] >= 1) *out = (md_size){(int)sides[0], (int)sides[1]};
}

static void read_annotation(md_builder *builder, const md_xml *root) {
  if (!md_is_one_of(root->name, "annotation doc")) {
    md_build_error(builder, "unreadable annotation files", "is not a VOC annotation: it starts with <%.40s>",
                   root->name);
    return;
  }
  md_sample *sample = &builder->dataset->samples[builder->place.sample];
  keep_unknown(builder, root, "filename path size", 1, &sample->extra, &sample->parts);
  sample->attributes = md_build_keep(builder, root->attributes);
  read_size(builder, md_xml_child(root, "size"), &sample->size);
  visit_objects(builder, root, read_object);
}

static void mention_class(md_builder *builder, const md_xml *object) {
  const md_xml *name = md_xml_child(object, "name");
  if (name && *name->text) md_build_mention(builder, name->text);
}

void md_mention_voc_classes(md_builder *builder, const md_xml *root) {
  visit_objects(builder, root, mention_class);
}

void md_read_voc_text(md_builder *builder, md_span text) {
  if (md_span_trim(text).length == 0) {
    md_build_warning(builder, "pictures without labels", "is empty, and its picture counts as background");
    return;
  }
  md_arena tree = {builder->context, &builder->status};
  const md_xml *root;
  md_status status = md_xml_parse(&tree, builder->place.file, text, &root);
  if (status == MD_OK) read_annotation(builder, root);
  else md_build_blame(builder, "unreadable annotation files", status);
  md_arena_release(&tree);
}
