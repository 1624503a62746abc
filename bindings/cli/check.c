// moondog check: all that is wrong in a data set, in one pass, and how often each class occurs.
// With a recipe, audit.c takes over.
#include "bindings/cli/audit.h"
#include "bindings/cli/commands.h"
#include "bindings/cli/job_options.h"
#include "bindings/cli/progress.h"
#include "bindings/engine/loader/scripts.h"
#include "runtime/core/numbers.h"
#include "runtime/data/inspect.h"
#include "runtime/os/threads.h"
#include "runtime/text/json_writer.h"
#include "runtime/text/paths.h"
#include "runtime/text/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { MOST_WORKERS = 256, MOST_KINDS = 64, MOST_REPEATS = 5 };

typedef struct kind_count {
  const char *kind;
  md_severity severity;
  int64_t count;
} kind_count;

typedef struct report {
  md_inspection inspection;
  bool json;
  bool lists_all; // else only the first few problems of each kind
  kind_count kinds[MOST_KINDS];
  int kind_count;
  int64_t totals[2]; // by severity
  md_string text;
  md_json_writer writer; // into `text`
} report;

static const char *const severity_names[] = {"warning", "error"};

static const char *plural(int64_t count) { return count == 1 ? "" : "s"; }

static void *inspect_some(void *inspection) {
  while (md_inspect_next(inspection)) continue;
  return NULL;
}

// This thread works too, so the check ends even if no other can be started.
static void inspect_all(md_inspection *inspection, int64_t workers, bool quiet) {
  md_thread threads[MOST_WORKERS];
  int started = 0;
  while (started < workers - 1 && md_thread_start(&threads[started], inspect_some, inspection)) started++;
  md_progress_bar bar = md_progress_bar_begin("samples", quiet);
  int64_t length = md_dataset_describe(inspection->dataset)->length;
  while (md_inspect_next(inspection)) md_progress_bar_update(&bar, MD_MIN(inspection->next, length), length);
  while (started > 0) md_thread_join(threads[--started]);
  md_progress_bar_clear(&bar);
}

static void flush(report *r) {
  fputs(md_string_text(&r->text), stdout);
  md_string_cut(&r->text, 0);
}

// Gives how many of its kind there have been.
static int64_t count_problem(report *r, const md_problem *problem) {
  r->totals[problem->severity]++;
  int at = 0;
  while (at < r->kind_count &&
         (strcmp(r->kinds[at].kind, problem->kind) != 0 || r->kinds[at].severity != problem->severity))
    at++;
  if (at == r->kind_count && at < MOST_KINDS)
    r->kinds[r->kind_count++] = (kind_count){problem->kind, problem->severity};
  return at < MOST_KINDS ? ++r->kinds[at].count : 1;
}

static void print_problem(report *r, const md_problem *problem) {
  bool is_repeat = count_problem(r, problem) > MOST_REPEATS;
  if (r->json) {
    md_json_writer *json = &r->writer;
    json->new_line = true;
    md_json_open_object(json, NULL);
    md_json_put_string(json, "severity", severity_names[problem->severity]);
    if (problem->sample >= 0)
      md_json_put_string(json, "picture", md_dataset_item_at(r->inspection.dataset, problem->sample).path);
    md_json_put_string(json, "kind", problem->kind);
    md_json_put_string(json, "message", problem->message);
    md_json_close_object(json);
  } else if (!is_repeat || r->lists_all) {
    md_string_format(&r->text, "%s: %s\n", severity_names[problem->severity], problem->message);
  }
  flush(r);
}

static void print_duplicate(report *r, int64_t sample) {
  md_dataset_item own = md_dataset_item_at(r->inspection.dataset, sample);
  md_dataset_item twin = md_dataset_item_at(r->inspection.dataset, r->inspection.twins[sample]);
  md_path message = md_path_format("%s: is in %s, and the same picture is in %s as %s", own.path,
                                   own.split->name, twin.split->name, twin.path);
  print_problem(
      r, &(md_problem){MD_WARNING, sample, "pictures in two splits", md_make_printable(message.text).text});
}

static void print_findings(report *r, int64_t sample) {
  for (md_picture_finding finding = 0; finding < MD_FINDING_COUNT; finding++) {
    if (!(r->inspection.findings[sample] >> finding & 1)) continue;
    md_path message = md_path_format("%s: %s", md_dataset_item_at(r->inspection.dataset, sample).path,
                                     md_finding_text(finding));
    print_problem(
        r, &(md_problem){MD_WARNING, sample, md_finding_kind(finding), md_make_printable(message.text).text});
  }
}

static void print_problems(report *r) {
  const md_dataset_facts *facts = md_dataset_describe(r->inspection.dataset);
  for (int64_t i = 0; i < facts->problem_count; i++) print_problem(r, &facts->problems[i]);
  for (int64_t i = 0; i < facts->length; i++) print_findings(r, i);
  for (int64_t i = 0; i < facts->length; i++)
    if (r->inspection.faults[i])
      print_problem(r, &(md_problem){MD_ERROR, i, "unreadable samples", r->inspection.faults[i]});
  for (int64_t i = 0; i < facts->length; i++)
    if (r->inspection.twins[i] >= 0) print_duplicate(r, i);
}

static void print_json(report *r) {
  const md_inspection *seen = &r->inspection;
  const md_dataset_facts *facts = md_dataset_describe(seen->dataset);
  md_json_writer *json = &r->writer;
  md_json_begin_object(json, &r->text);
  md_json_put_integer(json, "version", 1);
  md_json_put_string(json, "kind", facts->kind);
  md_json_put_integer(json, "samples", facts->length);
  md_json_open_list(json, "problems");
  print_problems(r);
  md_json_close_list(json);
  json->new_line = true;
  md_json_put_integer(json, "errors", r->totals[MD_ERROR]);
  md_json_put_integer(json, "warnings", r->totals[MD_WARNING]);
  md_json_open_object(json, "splits");
  for (int i = 0; i < facts->split_count; i++)
    md_json_put_integer(json, facts->splits[i].name, facts->splits[i].length);
  md_json_close_object(json);
  md_json_open_list(json, "classes");
  MD_EACH(const md_class_count, counted, seen->classes, seen->class_count) {
    json->new_line = true;
    md_json_open_object(json, NULL);
    md_json_put_integer(json, "label", counted->class.label);
    if (counted->class.name) md_json_put_string(json, "name", counted->class.name);
    md_json_put_integer(json, "pictures", counted->pictures);
    md_json_put_integer(json, "objects", counted->objects);
    md_json_close_object(json);
  }
  md_json_close_list(json);
  md_json_put_string(json, "reason", facts->reason);
  md_json_end_object(json, "\n");
  flush(r);
}

static void print_classes(const md_inspection *seen, bool has_objects) {
  int unused = 0;
  if (seen->class_count > 0)
    printf("\n%10s %10s %s class\n", "label", "pictures", has_objects ? "   objects " : "");
  for (int i = 0; i < seen->class_count; i++) {
    const md_class_count *counted = &seen->classes[i];
    unused += counted->pictures == 0;
    if (counted->pictures == 0) continue;
    printf("%10" PRId64 " %10" PRId64 " ", counted->class.label, counted->pictures);
    if (has_objects) printf("%10" PRId64 " ", counted->objects);
    printf(" %s\n", counted->class.name ? md_make_printable(counted->class.name).text : "(no name)");
  }
  if (unused > 0) printf("%d of the classes %s not occur\n", unused, unused == 1 ? "does" : "do");
}

static void print_text(report *r, const char *path) {
  const md_dataset_facts *facts = md_dataset_describe(r->inspection.dataset);
  print_problems(r);
  MD_EACH(const kind_count, k, r->kinds, r->kind_count)
    if (k->count > MOST_REPEATS && !r->lists_all)
      printf("%s: and %" PRId64 " more like it (%s); --all lists them\n", severity_names[k->severity],
             k->count - MOST_REPEATS, k->kind);
  printf("%s%s: %s, %" PRId64 " sample%s", r->kind_count ? "\n" : "", md_make_printable(path).text,
         facts->kind, facts->length, plural(facts->length));
  for (int i = 0; i < facts->split_count; i++)
    if (*facts->splits[i].name)
      printf(", %" PRId64 " in %s", facts->splits[i].length, md_make_printable(facts->splits[i].name).text);
  printf("\nIt is read so because %s.\n", facts->reason);
  if (facts->dtype && (facts->channels != 3 || strcmp(facts->dtype, "uint8") != 0))
    printf("Its pictures have %d channel%s of %s.\n", facts->channels, plural(facts->channels), facts->dtype);
  print_classes(&r->inspection, facts->shape == MD_CALL_TARGET);
  printf("\n%" PRId64 " error%s, %" PRId64 " warning%s\n", r->totals[MD_ERROR], plural(r->totals[MD_ERROR]),
         r->totals[MD_WARNING], plural(r->totals[MD_WARNING]));
  for (int severity = MD_ERROR; severity >= MD_WARNING; severity--)
    for (int i = 0; i < r->kind_count; i++)
      if ((int)r->kinds[i].severity == severity)
        printf("%10" PRId64 " %s (%s)\n", r->kinds[i].count, r->kinds[i].kind, severity_names[severity]);
}

static int check_dataset(const char *path, const md_dataset_options *choice, int64_t workers, bool quick,
                         bool strict, report r) {
  md_context context;
  md_dataset *dataset = NULL;
  md_status status = md_context_init(&context, NULL);
  r.text.context = &context;
  if (status == MD_OK) status = md_open_input(&context, path, choice, &dataset);
  if (status == MD_OK) status = md_inspect_begin(&context, dataset, &r.inspection);
  if (status == MD_OK && !quick) inspect_all(&r.inspection, workers, r.json);
  if (status == MD_OK) status = md_inspect_finish(&context, &r.inspection);
  if (status == MD_OK && r.json) print_json(&r);
  else if (status == MD_OK) print_text(&r, path);
  if (status == MD_OK) status = r.text.status;
  if (status != MD_OK) fprintf(stderr, "moondog check: %s\n", context.message);
  md_string_release(&r.text);
  md_inspect_release(&r.inspection);
  md_dataset_release(dataset);
  md_context_release(&context);
  bool passed = status == MD_OK && r.totals[MD_ERROR] == 0 && !(strict && r.totals[MD_WARNING] > 0);
  return passed ? MD_EXIT_OK : MD_EXIT_FAILED;
}

static bool has_recipe_options(const md_audit_options *audit) {
  const md_job_options *given = &audit->given;
  return audit->samples || audit->seeds || audit->epoch >= 0 || audit->output >= 0 || given->seed ||
         given->settings.count || given->debug || given->memory > 0 || given->job.fast ||
         given->job.interpreter.sandbox || given->job.interpreter.time_limit > 0;
}

int md_check_command(int count, char **words) {
  md_audit_options audit = {{.command = words[0], .job.skip = true}, .epoch = -1, .output = -1};
  md_job_options *given = &audit.given;
  int64_t workers = MD_CLAMP(md_core_count(), 1, MOST_WORKERS);
  bool quick = false, lists_all = false;
  const md_option options[] = {
      MD_JOB_OPERANDS(given, false),
      {"--strict", MD_OPTION_FLAG, &audit.strict, .doc = "fail on warnings too"},
      {"--json", MD_OPTION_FLAG, &audit.json, .doc = "print the report as JSON"},
      {"--quick", MD_OPTION_FLAG, &quick, .doc = "read only the annotations, not the pictures and masks"},
      {"--all", MD_OPTION_FLAG, &lists_all, .doc = "list every problem of a data set, not five of each kind"},
      {"--workers", MD_OPTION_INTEGER, &workers, "N", "threads that read a data set (one for each core)",
       .lowest = 1, .highest = MOST_WORKERS},
      {"--samples", MD_OPTION_INTEGER, &audit.samples, "N", "how many to call the recipe on (100)",
       .lowest = 1, .highest = 1e9},
      {"--seeds", MD_OPTION_INTEGER, &audit.seeds, "N", "for each of them (enough for 200 calls)",
       .lowest = 1, .highest = 1e9},
      {"--epoch", MD_OPTION_INTEGER, &audit.epoch, "N", "only this one (each at which the recipe switches)",
       .lowest = 0, .highest = 1e18},
      {"--for", MD_OPTION_CHOICE, &audit.output, "OUTPUT",
       "tensors, as in a loader, or pictures, as in a run (tensors)", .choices = md_output_names},
      MD_RECIPE_OPTIONS(given),
      {0},
  };
  int status;
  if (!md_parse_options(count, words,
                        "With INPUT alone, reports what is wrong in a data set, and counts its classes.\n"
                        "With RECIPE too, reports the steps that spoil labels or pixels.",
                        options, &status))
    return status;
  if (!given->recipe) return md_usage_error(words[0], "INPUT is missing (%s)", options[1].doc);
  if (given->input && quick) return md_usage_error(words[0], "--quick is for a data set without a recipe");
  if (given->input) return md_audit_recipe(&audit);
  if (has_recipe_options(&audit))
    return md_usage_error(words[0], "these options are for a recipe: moondog check RECIPE INPUT");
  return check_dataset(given->recipe, &given->choice, workers, quick, audit.strict,
                       (report){.json = audit.json, .lists_all = lists_all});
}
