#include "bindings/engine/runs/guard.h"

#include "runtime/data/footprint.h"
#include "runtime/os/files.h"

#include <string.h>

enum { MOST_LINKS = 40 }; // as in the system, which takes more for a loop

bool md_is_same_file(const char *a, const char *b) { return md_os_same_file(md_os_facts(a), md_os_facts(b)); }

// Both are resolved, and need not exist. A folder is within itself.
static bool is_within(md_path path, const char *folder) {
  md_path_facts facts = md_os_link_facts(folder);
  while (strcmp(path.text, folder) != 0 &&
         !(facts.kind && md_os_same_file(md_os_link_facts(path.text), facts))) {
    if (strlen(path.text) <= 1) return false;
    path = md_path_parent(path.text);
  }
  return true;
}

// Follows a path part by part, as the system does. Unlike realpath it goes on through what does not exist
// yet, and tells of the links on the way.
typedef struct walk {
  md_path at;
  const char *watched; // a resolved path, or NULL
  bool met_watched;    // a link on the way lies within it
  int links;
} walk;

static void follow(walk *w, const char *path) {
  if (*path == '/') w->at = md_path_format("/");
  for (size_t length; *path; path += length + (path[length] == '/')) {
    length = strcspn(path, "/");
    md_path part = md_path_format("%.*s", (int)length, path), target;
    if (strcmp(part.text, "..") == 0) w->at = md_path_parent(w->at.text);
    if (length == 0 || md_is_one_of(part.text, ". ..")) continue;
    w->at = md_path_join(w->at.text, part.text);
    if (w->links == MOST_LINKS || !md_os_read_link(w->at.text, target.text)) continue;
    w->links++;
    w->met_watched |= w->watched && is_within(w->at, w->watched);
    w->at = md_path_parent(w->at.text);
    follow(w, target.text);
  }
}

static walk walk_to(const char *path, const char *watched) {
  walk w = {.watched = watched};
  if (*path != '/' && !md_os_real_path(".", w.at.text)) w.at = md_path_format("/");
  follow(&w, path);
  return w;
}

static md_path resolved(const char *path) { return walk_to(path, NULL).at; }

md_path md_absolute_path(const char *path) {
  if (md_is_folder(path)) return resolved(path);
  return md_path_join(resolved(md_path_parent(path).text).text, md_path_base(path));
}

typedef struct guard {
  md_context *context;
  const char *noun;   // "folder" or "file"
  const char *output; // as it was given
  md_path place;      // where it is, resolved
  md_path_facts facts;
  md_path root;         // of the data set, resolved
  md_path clear_folder; // the last one that was found to lie outside the output
} guard;

static md_status refuse(const guard *g, const char *relation, const char *input) {
  return md_fail(g->context, MD_ERROR_ARGUMENT,
                 "the output %s %s %s %s, and inputs are never written to. Choose a %s outside the input",
                 g->noun, g->output, relation, input, g->noun);
}

// Replacing a link on the way to an input would lose that input too.
static md_status check_not_held(const guard *g, const char *input) {
  walk w = walk_to(input, g->place.text);
  if (!w.met_watched && !is_within(w.at, g->place.text)) return MD_OK;
  return refuse(g, md_is_same_file(input, g->place.text) ? "is the input" : "holds the input", input);
}

// There may be millions, so a plain file in a folder that is known to be clear takes one system call.
static md_status check_file(guard *g, const char *path) {
  md_path folder = md_path_parent(path);
  if (strcmp(folder.text, g->clear_folder.text) != 0) {
    g->clear_folder = folder;
    return check_not_held(g, path);
  }
  md_path_facts facts = md_os_link_facts(path);
  return facts.kind == MD_PATH_LINK || md_os_same_file(facts, g->facts) ? check_not_held(g, path) : MD_OK;
}

static md_status check_input(void *user, md_input_kind kind, const char *path) {
  guard *g = user;
  MD_TRY(md_poll(g->context));
  if (kind == MD_INPUT_FILE) return check_file(g, path);
  MD_TRY(check_not_held(g, path));
  md_path folder = resolved(path);
  // A data set that is named by a file, such as data.yaml, does not own all that lies around that file.
  if (kind == MD_INPUT_FOLDER && is_within(g->root, folder.text)) return MD_OK;
  return is_within(g->place, folder.text) ? refuse(g, "is inside the input's folder", path) : MD_OK;
}

static md_status check_place(guard *g, md_path place, const md_dataset *dataset, const char *input) {
  g->place = place;
  g->facts = md_os_link_facts(place.text);
  g->root = resolved(md_dataset_describe(dataset)->root);
  g->clear_folder = (md_path){""};
  MD_TRY(check_input(g, MD_INPUT_TREE, input));
  return md_dataset_visit_inputs(g->context, dataset, input, check_input, g);
}

md_status md_check_apart(md_context *context, const md_dataset *dataset, const char *input,
                         const char *output) {
  guard g = {context, "folder", output};
  MD_TRY(check_place(&g, resolved(output), dataset, input));
  // Making "in/new/../../out" would also make "in/new".
  for (const char *up = output; (up = strstr(up, "/..")); up++) {
    md_path passed = md_path_format("%.*s", (int)(up - output), output);
    if (up > output && (up[3] == '/' || !up[3]) && !md_is_folder(resolved(passed.text).text))
      MD_TRY(check_place(&g, resolved(passed.text), dataset, input));
  }
  return MD_OK;
}

md_status md_check_file_apart(md_context *context, const md_dataset *dataset, const char *input,
                              const char *recipe, const char *output) {
  guard g = {context, "file", output};
  // Where the output is a link, both the link and its target count.
  md_path places[] = {md_absolute_path(output), resolved(output)};
  for (int i = 0; i < (strcmp(places[0].text, places[1].text) == 0 ? 1 : 2); i++) {
    MD_TRY(check_place(&g, places[i], dataset, input));
    if (recipe) MD_TRY(check_not_held(&g, recipe));
  }
  return MD_OK;
}

md_status md_check_recipe_apart(md_context *context, const char *recipe, const char *output) {
  // No result is named *.lua, so such a recipe may be kept beside its results.
  if (md_path_has_extension(recipe, "lua") && md_path_has_extension(resolved(recipe).text, "lua"))
    return MD_OK;
  return check_not_held(&(guard){context, "folder", output, resolved(output)}, recipe);
}

// Whether a merge of these folders writes anything under `name`.
static bool is_merged(const char *const *folders, int count, const char *name) {
  for (int i = 0; i < count; i++)
    if (md_os_link_facts(md_path_join(folders[i], name).text).kind != MD_PATH_MISSING) return true;
  return false;
}

md_status md_check_shards_apart(md_context *context, const char *const *folders, int count,
                                const char *output) {
  guard g = {context, "folder", output, resolved(output)};
  bool in_place = false;
  for (int i = 0; i < count; i++) in_place |= md_is_same_file(folders[i], g.place.text);
  for (int i = 0; i < count; i++) {
    md_path folder = resolved(folders[i]);
    if (md_is_same_file(folder.text, g.place.text)) continue;
    if (!in_place && is_within(g.place, folder.text))
      return refuse(&g, "is inside the input's folder", folders[i]);
    // "out/1" and "out/2" may be merged into "out", but "out/images" would be written into.
    for (; strlen(folder.text) > 1; folder = md_path_parent(folder.text))
      if (md_is_same_file(md_path_parent(folder.text).text, g.place.text) &&
          is_merged(folders, count, md_path_base(folder.text)))
        return refuse(&g, "holds the input", folders[i]);
  }
  return MD_OK;
}
