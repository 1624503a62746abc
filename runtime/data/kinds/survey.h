// A look over a folder and those below it, before anything is read: where the pictures are, and which files
// hold annotations of what kind. survey.c walks the folders, and contents.c looks into the files.
#ifndef MD_DATA_KINDS_SURVEY_H
#define MD_DATA_KINDS_SURVEY_H

#include "runtime/data/listing.h"
#include "runtime/data/splits.h"

typedef struct md_site md_site;

// One folder.
struct md_site {
  const char *path;
  const char *name;      // "" for the root
  const md_site *parent; // NULL for the root
  const md_site *top;    // the folder of the root that it is in, or is; NULL for the root
  const md_site *split;  // the folder that names its split, which may be itself; or NULL
  md_listing listing;
  md_names pictures;     // those of its files that are named like pictures
  const char *map;       // the first of its files that md_without_maps leaves out, or NULL
  size_t pictures_below; // in it and in the folders below
  bool has_findings;     // likewise
};

// A file of annotations. Where each picture has such a file, one stands for all in its folder.
typedef struct md_finding {
  const char *kind; // a format's name, or a title for people where moondog has no reader
  const char *path;
  const md_site *site;
} md_finding;

typedef struct md_data_survey {
  md_site *
      *sites; // each folder before those in it, by name; at least the root, unless the builder has failed
  size_t site_count;
  md_finding *findings;
  size_t finding_count;
} md_data_survey;

typedef enum md_survey_reach {
  MD_SURVEY_ALL,      // every folder, and no findings
  MD_SURVEY_ALL_NEAR, // the same, but of the root's folders only those that are named like parts of a data
                      // set
  MD_SURVEY_SAMPLE,   // of a great many like folders, such as classes, only the first few
  MD_SURVEY_NEAR,     // both limits
} md_survey_reach;

md_data_survey md_take_survey(md_builder *builder, const char *path, md_survey_reach reach);
// NULL if there is none.
const md_finding *md_first_finding(const md_data_survey *survey, const char *kind);

// What a file holds, as for md_finding; NULL if no annotations. `survey` has the pictures that they may be
// about. `stems` starts empty, and keeps their names from call to call.
const char *md_tell_contents(md_builder *builder, const char *path, const md_data_survey *survey,
                             md_name_map *stems);
// Whether any row of a table names one of the survey's pictures.
bool md_table_names_pictures(md_builder *builder, const char *path, const md_data_survey *survey);

// Kinds of findings that only support others.
#define MD_YOLO_CONFIG "data.yaml"
#define MD_DARKNET_CONFIG "Darknet's .data"
#define MD_PICTURE_LIST "a list of pictures"
#define MD_COCO_CAPTIONS "COCO captions"
#define MD_CITYSCAPES_POLYGONS "Cityscapes polygons"
#define MD_CLASS_TABLE "a table of the class folders"

#endif
