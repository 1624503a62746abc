#include "bindings/engine/runs/inputs.h"

#include "runtime/core/numbers.h"
#include "runtime/data/index.h"
#include "runtime/os/files.h"

#include <zlib.h>

enum { CHUNK_BYTES = 1 << 16 };

// Of `size` bytes from `offset` on, or as many as there are.
static int64_t stretch_checksum(md_context *context, const char *path, int64_t offset, int64_t size) {
  md_os_file file = md_os_open(path, MD_OPEN_READ);
  if (file < 0) return MD_NO_CHECKSUM;
  uLong sum = 0;
  int64_t count = 1;
  for (unsigned char chunk[CHUNK_BYTES]; size > 0 && count > 0; offset += count, size -= count) {
    count = md_os_read_at(file, chunk, (size_t)MD_MIN(size, CHUNK_BYTES), offset);
    if (count > 0) sum = crc32_z(sum, chunk, (size_t)count);
    if (md_poll(context) != MD_OK) count = -1; // the caller's next poll fails too
  }
  md_os_close(file);
  return count < 0 ? MD_NO_CHECKSUM : (int64_t)sum;
}

int64_t md_file_checksum(md_context *context, const char *path) {
  md_path_facts facts = md_os_facts(path);
  if (facts.kind == MD_PATH_FILE) return stretch_checksum(context, path, 0, facts.size);
  return facts.kind == MD_PATH_FOLDER ? 0 : MD_NO_CHECKSUM;
}

md_status md_inputs_open(md_context *context, const md_dataset *dataset, md_inputs *out) {
  *out = (md_inputs){dataset, .memory = {context, &out->status}};
  out->source_checksums =
      md_alloc_zeroed(context, (size_t)dataset->facts.length * sizeof *out->source_checksums);
  return out->source_checksums ? MD_OK : MD_ERROR_MEMORY;
}

void md_inputs_close(md_inputs *inputs) {
  md_free((void *)inputs->source_checksums);
  md_arena_release(&inputs->memory);
  *inputs = (md_inputs){0};
}

static uint64_t hash_file(md_context *context, uint64_t hash, md_source_file file) {
  if (!file.path) return hash;
  if (file.bytes) return md_random_at(hash, crc32_z(0, file.bytes, (size_t)file.size));
  return md_random_at(hash, (uint64_t)(file.archive
                                           ? stretch_checksum(context, file.archive, file.offset, file.size)
                                           : md_file_checksum(context, file.path)));
}

static uint64_t hash_annotations(const md_dataset *dataset, const md_sample *sample) {
  uint64_t hash = md_random_at((uint64_t)sample->size.height, (uint64_t)sample->size.width);
  hash = md_hash_text(md_hash_text(md_hash_text(hash, sample->id), sample->extra), sample->attributes);
  for (int i = 0; i < 2 * dataset->facts.flip_pair_count; i++)
    hash = md_random_at(hash, (uint64_t)dataset->facts.flip_pairs[i]);
  for (int64_t i = 0; i < sample->object_count; i++) {
    const md_object *object = dataset->objects[sample->first_object + i];
    hash = md_hash_text(md_hash_text(md_random_at(hash, object->difficult), object->extra), object->parts);
  }
  return hash;
}

// Of all that a sample is made from: its files, and what the annotations say of it beyond the data set's
// fingerprint. Any thread may ask.
static int64_t source_checksum(md_context *context, md_inputs *inputs, int64_t index) {
  int64_t known = inputs->source_checksums[index];
  if (known) return known - 1;
  const md_sample *sample = &inputs->dataset->samples[index];
  uint64_t hash = hash_file(context, hash_annotations(inputs->dataset, sample), sample->picture);
  hash = hash_file(context, hash_file(context, hash, sample->mask), (md_source_file){sample->instances});
  for (int i = 0; i < sample->member_count; i++) hash = hash_file(context, hash, sample->members[i]);
  for (int i = 0; i < sample->picture_count; i++)
    hash = hash_file(context, md_hash_text(hash, sample->pictures[i].name), sample->pictures[i].file);
  if (md_poll(context) == MD_OK) inputs->source_checksums[index] = (int64_t)(uint32_t)hash + 1;
  return (uint32_t)hash;
}

// The bytes of the root and its '/' if `path` starts with them, or 0.
static size_t root_size(const md_dataset *dataset, const char *path) {
  size_t length = strlen(dataset->facts.root);
  return length > 0 && strncmp(path, dataset->facts.root, length) == 0 && path[length] == '/' ? length + 1
                                                                                              : 0;
}

static int64_t size_of(md_source_file file) {
  return !file.path ? 0 : file.archive || file.bytes ? file.size : md_os_facts(file.path).size;
}

void md_note_sources(md_context *context, md_inputs *inputs, md_manifest_entry *entry) {
  const md_sample *sample = &inputs->dataset->samples[entry->sample - 1];
  entry->source = sample->picture.path + root_size(inputs->dataset, sample->picture.path);
  entry->source_bytes =
      size_of(sample->picture) + size_of(sample->mask) + size_of((md_source_file){sample->instances});
  entry->source_checksum = source_checksum(context, inputs, entry->sample - 1);
  uint64_t hash = 0;
  for (size_t i = 0; i < entry->drew.count; i++)
    hash = md_random_at(hash, (uint64_t)source_checksum(context, inputs, entry->drew.items[i] - 1));
  entry->drew_checksum = (uint32_t)hash;
}

void md_inputs_add_file(md_inputs *inputs, const char *path, int64_t checksum) {
  md_names_add(&inputs->memory, &inputs->files, path);
  *md_name_map_at(&inputs->memory, &inputs->checksums, path) = checksum;
}

void md_inputs_forget_files(md_inputs *inputs) {
  inputs->files = (md_names){0};
  inputs->checksums = (md_name_map){0};
}

void md_add_without_root(md_string *text, const md_dataset *dataset, const char *message) {
  while (*message) {
    message += root_size(dataset, message);
    size_t length = strcspn(message, " ");
    length += message[length] == ' ';
    md_string_add_n(text, message, length);
    message += length;
  }
}
