// One Pascal VOC annotation file.
#include "runtime/data/voc/voc.h"
#include "runtime/data/voc/xml.h"

#include <math.h>
#include <string.h>

// Elements of an object that have coordinates of their own.
static const char shapes[] = "part point polygon robndbox keypoints";

static bool read_number(const md_xml *element, double *out) {
  return element && md_parse_number(element->text, strlen(element->text), out) && fabs(*out) < INT32_MAX;
}

// Keeps, as XML, the children that are among `names` or, unless `wanted`, those that are not.
static const char *keep_children(md_builder *builder, const md_xml *element, const char *names, bool wanted,
                                 int depth) {
  md_string xml = {builder->context};
  for (const md_xml *child = element->first_child; child; child = child->next)
    if (md_is_one_of(child->name, names) == wanted) md_xml_add(&xml, child, depth);
  return md_keep_string(&builder->kept, &xml);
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
static void note_rotation(md_builder *builder, const md_xml *attributes) {
  for (const md_xml *child = attributes ? attributes->first_child : NULL; child; child = child->next) {
    const md_xml *name = md_xml_child(child, "name");
    double degrees;
    if (name && strcmp(name->text, "rotation") == 0 && read_number(md_xml_child(child, "value"), &degrees))
      md_build_note_rotation(builder, degrees);
  }
}

static void read_object(md_builder *builder, const md_xml *element, int32_t instance) {
  builder->place.line = element->line;
  const md_xml *name = md_xml_child(element, "name"), *difficult = md_xml_child(element, "difficult");
  if (!name || !*name->text) {
    md_build_error(builder, "unknown classes", "the object has no <name>");
    return;
  }
  md_object *object = md_build_new_object(builder);
  if (!object || !read_box(builder, element, object->box)) return;
  note_rotation(builder, md_xml_child(element, "attributes"));
  double flag;
  object->difficult =
      read_number(difficult, &flag) ? flag != 0 : difficult && md_is_one_of(difficult->text, "true");
  object->instance = instance;
  object->label = md_build_mention(builder, name->text);
  object->parts = keep_children(builder, element, shapes, true, 2);
  object->extra =
      keep_children(builder, element, md_path_format("name bndbox difficult %s", shapes).text, false, 2);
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
  if (strcmp(root->name, "annotation") != 0) {
    md_build_error(builder, "unreadable annotation files", "is not a VOC annotation: it starts with <%.40s>",
                   root->name);
    return;
  }
  md_sample *sample = &builder->dataset->samples[builder->place.sample];
  sample->extra = keep_children(builder, root, "filename path size object", false, 1);
  sample->attributes = md_build_keep(builder, root->attributes);
  read_size(builder, md_xml_child(root, "size"), &sample->size);
  for (const md_xml *child = root->first_child; child; child = child->next)
    if (strcmp(child->name, "object") == 0) read_object(builder, child, ++sample->instance_count);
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
