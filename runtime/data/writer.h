// Writes a recipe's results as a data set, in two phases. Each result stores its own files and gives a
// record; finishing turns the records, in order, into the annotation files. So no byte depends on the number
// of threads or on interruptions, and nothing piles up in memory.
#ifndef MD_DATA_WRITER_H
#define MD_DATA_WRITER_H

#include "runtime/data/dataset.h"

// Comes before the part in the names of the annotation files of one shard of a run.
#define MD_PART_MARK ".part-"
// Where the members of tar shards wait, within the output folder, until they are packed.
#define MD_WAITING_FOLDER ".moondog-members"

typedef struct md_writer md_writer;

// An `image_format`, with its version. Each result's picture is taken to be its source's, whose file is
// stored in its place: a JPEG as md_jpeg_pack rewrites it, and any other as it is.
#define MD_PACKED_PICTURES "packed-1"

// What a run does to the samples of a split.
typedef enum md_treatment {
  MD_AUGMENTED,   // the recipe makes `copies` results of each
  MD_TRANSFORMED, // the recipe makes one
  MD_COPIED,      // each is written once as it is read, and its picture without loss
} md_treatment;

// All zero, but for the folder, asks for the defaults.
typedef struct md_writer_options {
  const char *folder;
  const char *format;             // one of md_list_formats; NULL for the source's
  const char *image_format;       // "jpg", "png", "tif" or "npy"; NULL leaves it to picture_file.c
  int quality;                    // of JPEG; 0 for the default
  int64_t copies;                 // of each sample; above 1, names and ids tell the copies apart
  const md_treatment *treatments; // for each split, lasting as long as the writer; NULL augments all
  // For one shard of a run: a word that the annotation files' names get, such as "1-of-4". A later finish
  // without it, over the records of all shards and with all their files in the folder, gives the whole.
  const char *part;
  // Called before each file is made, with its path within the folder. An error forbids the file. May be NULL.
  md_status (*claim)(md_context *context, void *user, const char *path);
  void *claim_user;
  bool keeps_waiting_files; // those in MD_WAITING_FOLDER, for the caller to remove
} md_writer_options;

// Writes nothing yet. Retains `source`, whose names, ids and unknown fields the output keeps.
md_status md_writer_open(md_context *context, md_dataset *source, const md_writer_options *options,
                         md_writer **out);
void md_writer_close(md_writer *writer);

// Stores `result`, the list of values that a recipe gave for copy `copy` (from 0) of sample `index`. Files
// appear by atomic rename, never outside the folder, and writing the same result again is harmless. Any
// thread may call this.
//
// `record` gets bytes (a buffer's data and size) that mean the same in any process that opens the same source
// with the same options. They begin with the picture's path within the folder, and a NUL.
// MD_ERROR_IO is a fault of the output, such as a full disk; other errors concern this result only.
md_status md_writer_write(md_context *context, const md_writer *writer, int64_t index, int64_t copy,
                          const md_value *result, md_buffer **record);

typedef struct md_record_source {
  // Gives the next record by rising (index, copy), valid until the next call; `*bytes` is NULL at the end.
  md_status (*next)(md_context *context, void *user, const void **bytes, size_t *size);
  // Called at the end, once for each thing that the format could not hold. May be NULL.
  void (*warn)(void *user, const char *message);
  void *user;
} md_record_source;

// Reads the records once and writes the annotation files, atomically. It may be repeated.
md_status md_writer_finish(md_context *context, const md_writer *writer, const md_record_source *records);

#endif
