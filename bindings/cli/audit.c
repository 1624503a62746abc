#include "bindings/cli/audit.h"

#include "bindings/cli/failure.h"
#include "bindings/cli/progress.h"
#include "bindings/engine/runs/examination.h"
#include "bindings/lua/values.h"

#include <stdio.h>

typedef struct audit {
  md_audit_options *options;
  md_examination examination;
  md_progress_bar bar;
  bool passed;
} audit;

// What the recipe prints must not get into the report.
static void log_aside(void *user, const char *line) {
  (void)user;
  md_print_message("", line);
}

// ---- The command line's part of a moondog.AuditHost

static audit *audit_of(lua_State *L) { return lua_touserdata(L, lua_upvalueindex(1)); }

static int repl_command(lua_State *L) {
  md_sample_place place = md_examination_place(L);
  bool traces = lua_toboolean(L, 4);
  md_job_options *given = &audit_of(L)->options->given;
  md_value *owner = md_lua_new_value(L);
  md_string command = {md_lua_context(L)};
  md_add_repl_command(&command, given, &place);
  if (traces) md_string_add(&command, " --trace");
  md_status status = command.status;
  if (status == MD_OK) status = md_value_set_text(command.context, owner, md_string_text(&command));
  md_string_release(&command);
  MD_LUA_TRY(L, NULL, status);
  md_lua_push_value(L, owner);
  return 1;
}

static int progress(lua_State *L) {
  md_progress_bar_update(&audit_of(L)->bar, lua_tointeger(L, 1), lua_tointeger(L, 2));
  return 0;
}

// ---- The command

static int print_report(lua_State *L) {
  audit *a = lua_touserdata(L, 1);
  md_lua_require(L, "moondog.audit.report");
  lua_getfield(L, -1, "of");
  md_examination_push_host(L, &a->examination);
  lua_pushlightuserdata(L, a);
  luaL_setfuncs(L, (const luaL_Reg[]){{"command", repl_command}, {"progress", progress}, {0}}, 1);
  lua_pushstring(L, a->options->json ? "json" : "text");
  lua_call(L, 2, 3);
  md_progress_bar_clear(&a->bar);
  const char *text = lua_tostring(L, -3);
  if (a->options->json) fputs(text, stdout);
  while (!a->options->json && *text) fputs(md_take_printable(&text, "\n\t").text, stdout);
  putchar('\n');
  a->passed = lua_tointeger(L, -2) == 0 && !(a->options->strict && lua_tointeger(L, -1) > 0);
  return 0;
}

static int conduct(audit *a) {
  md_job_options *given = &a->options->given;
  if (md_examination_open(&given->context, &a->examination) != MD_OK)
    return md_print_failure(given, &a->examination.failure);
  md_interpreter auditor;
  if (md_interpreter_open(&auditor, NULL) != MD_OK) return md_complain(given->command, "not enough memory");
  a->bar = md_progress_bar_begin("calls", a->options->json);
  if (md_interpreter_run(&auditor, print_report, a) != MD_OK) {
    md_progress_bar_clear(&a->bar);
    md_complain(given->command, lua_tostring(auditor.L, -2));
  }
  md_interpreter_close(&auditor);
  return a->passed ? MD_EXIT_OK : MD_EXIT_FAILED;
}

int md_audit_recipe(md_audit_options *options) {
  md_job_options *given = &options->given;
  if (given->debug)
    return md_usage_error(given->command, "add --debug to the repl command that a finding gives");
  int status = md_job_options_open(given);
  if (status == MD_EXIT_OK && md_dataset_describe(given->job.dataset)->length == 0)
    status = md_complain(given->command, "the data set has no samples");
  if (status == MD_EXIT_OK) {
    given->job.recipe.output = options->output < 0 ? MD_OUTPUT_TENSORS : (md_recipe_output)options->output;
    given->job.interpreter.log = log_aside;
    audit a = {options,
               {given->job, md_announce_split(given), options->samples, options->seeds, options->epoch}};
    status = conduct(&a);
    md_examination_close(&a.examination);
  }
  md_job_options_close(given);
  return status;
}
