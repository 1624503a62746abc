#include "bindings/engine/interpreter/recipe.h"

#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct fixture {
  md_interpreter interpreter;
  md_value parameters;
  md_recipe recipe;
} fixture;

static int set_up(void **state) {
  static fixture f;
  f = (fixture){0};
  *state = &f;
  return md_interpreter_open(&f.interpreter, NULL);
}

static int tear_down(void **state) {
  fixture *f = *state;
  md_value_release(&f->parameters);
  md_recipe_release(&f->recipe);
  md_interpreter_close(&f->interpreter);
  return 0;
}

static md_status read_number(md_context *context, void *user, int64_t index, md_value *call) {
  (void)user;
  *call = md_table();
  *md_value_append(context, call) = md_integer(100 + index);
  return MD_OK;
}

static md_status load(fixture *f, const char *text) {
  static const md_class classes[] = {{0, "cat"}, {7, "dog"}};
  md_recipe_source source = {"test.lua",
                             text,
                             strlen(text),
                             &f->parameters,
                             .output = MD_OUTPUT_PICTURES,
                             .data = {{"", .length = 5}, read_number, NULL, classes, 2}};
  md_status status = md_recipe_load(&f->interpreter, &source, &f->recipe);
  return status == MD_OK ? MD_OK : md_recipe_pop_failure(&f->interpreter, status);
}

// Gives the recipe's one result, which is a string.
static md_text call(fixture *f, md_sample_place place) {
  md_value arguments = md_table(), results = {0};
  md_status status = md_recipe_call(&f->recipe, &place, &arguments, &results);
  if (status != MD_OK) fail_msg("%s", lua_tostring(f->interpreter.L, -2));
  md_text text;
  snprintf(text.text, sizeof text.text, "%s", md_value_at(&results, 0)->string);
  md_value_release(&results);
  return text;
}

static void assert_refused(fixture *f, md_status status, const char *words) {
  assert_int_not_equal(status, MD_OK);
  if (!strstr(f->interpreter.context->message, words)) fail_msg("%s", f->interpreter.context->message);
}

static md_status set(fixture *f, const char *setting) {
  return md_parse_setting(f->interpreter.context, setting, &f->parameters);
}

static void settings_override_defaults(void **state) {
  fixture *f = *state;
  const char *settings[] = {"a=1",        "a=640", "b=0.5", "c=false", "d=3, 4", "e={[1],[2,'x,y']}",
                            "f=near est", "g='7'"};
  for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
    assert_int_equal(set(f, settings[i]), MD_OK);
  assert_int_equal(
      load(f, "local p = require('moondog').parameters {a=0, b=0, c=true, d=0, e={}, f='', g='', h=9}\n"
              "return function() return table.concat({p.a, p.b, tostring(p.c), p.d[2], p.e[1][1],"
              "p.e[2][2], p.f, type(p.g), p.h}, '|') end"),
      MD_OK);
  assert_string_equal(call(f, (md_sample_place){0}).text, "640|0.5|false|4|1|x,y|near est|string|9");
}

static void bad_settings_are_refused(void **state) {
  fixture *f = *state;
  assert_refused(f, set(f, "size"), "NAME=VALUE");
  assert_refused(f, set(f, "size="), "the value is missing");
  assert_refused(f, set(f, "size={1,2"), "\"}\" is missing");
  assert_refused(f, set(f, "size=1]"), "unexpected");
  assert_refused(f, set(f, "size=[[[[[[[[[[1]]]]]]]]]]"), "nested too deeply");
  assert_int_equal(set(f, "szie=big"), MD_OK);
  assert_refused(f, load(f, "require('moondog').parameters {size=1, p=1} return print"),
                 "Did you mean \"size\"");
  assert_refused(f, load(f, "return print"), "declares none");
  assert_refused(f, load(f, "require('moondog').parameters {szie=1} return print"), "like its default, 1");
}

static void a_broken_recipe_leaves_the_old_one(void **state) {
  fixture *f = *state;
  assert_int_equal(load(f, "\xEF\xBB\xBF#!/usr/bin/env moondog\nreturn function() return 'old' end"), MD_OK);
  assert_refused(f, load(f, "return ("), "test.lua:1:");
  assert_refused(f, load(f, "local x = 1"), "returned nothing");
  assert_refused(f, load(f, "return require('moondog').transforms.Resize"), "T.Resize itself");
  assert_refused(f, load(f, "\x1bLua"), "binary chunk");
  assert_string_equal(call(f, (md_sample_place){0}).text, "old");
}

static void each_sample_has_its_own_stream(void **state) {
  fixture *f = *state;
  assert_int_equal(load(f, "return function() return tostring(math.random(0)) end"), MD_OK);
  md_text first = call(f, (md_sample_place){1, 2, 3, 4});
  md_sample_place others[] = {{9, 2, 3, 4}, {1, 9, 3, 4}, {1, 2, 9, 4}, {1, 2, 3, 9}};
  for (int i = 0; i < 4; i++) assert_string_not_equal(call(f, others[i]).text, first.text);
  assert_string_equal(call(f, (md_sample_place){1, 2, 3, 4}).text, first.text);
}

static void the_context_names_the_sample(void **state) {
  fixture *f = *state;
  assert_int_equal(load(f, "local md = require 'moondog'\n"
                           "local output = md.context().output\n"
                           "return function() local c = md.context()\n"
                           "  local drawn = c.draw()\n"
                           "  assert(drawn >= 100 and drawn < 105 and not pcall(c.draw, 6))\n"
                           "  return table.concat({output, c.epoch, c.index, c.copy, c.path, c.classes[7],"
                           "    c.length, c.draw(5)}, '|') end"),
                   MD_OK);
  assert_string_equal(call(f, (md_sample_place){1, 2, 3, 0, "a.jpg"}).text, "pictures|2|4|1|a.jpg|dog|5|104");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(settings_override_defaults, set_up, tear_down),
      cmocka_unit_test_setup_teardown(bad_settings_are_refused, set_up, tear_down),
      cmocka_unit_test_setup_teardown(a_broken_recipe_leaves_the_old_one, set_up, tear_down),
      cmocka_unit_test_setup_teardown(each_sample_has_its_own_stream, set_up, tear_down),
      cmocka_unit_test_setup_teardown(the_context_names_the_sample, set_up, tear_down),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
