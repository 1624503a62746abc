#include "runtime/core/numbers.h"
#include "runtime/text/json_writer.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static md_context context;

static void json_is_compact_but_for_the_lines_asked_for(void **state) {
  (void)state;
  md_string text = {&context};
  md_json_writer json;
  md_json_begin(&json, &text);
  md_json_open_object(&json, NULL);
  md_json_open_list(&json, "rows");
  for (int i = 0; i < 2; i++) {
    json.new_line = true;
    md_json_put_integer(&json, NULL, i - 1);
  }
  json.new_line = true;
  md_json_close_list(&json);
  json.new_line = true;
  md_json_put_string(&json, "none", NULL);
  md_json_put_raw(&json, "yes", "true");
  md_json_close_object(&json);
  assert_int_equal(md_json_end(&json), MD_OK);
  assert_string_equal(text.data, "{\"rows\":[\n-1,\n0\n],\n\"none\":null,\"yes\":true}");
  md_string_release(&text);
}

static void any_bytes_stay_text_in_keys_and_values(void **state) {
  (void)state;
  md_string text = {&context};
  md_json_writer json;
  md_json_begin(&json, &text);
  md_json_open_object(&json, NULL);
  md_json_put_string(&json, "\"\xff", ",\n\\\xc2\x9b\xc3");
  md_json_close_object(&json);
  assert_int_equal(md_json_end(&json), MD_OK);
  assert_string_equal(text.data, "{\"\\\"\xef\xbf\xbd\":\",\\u000a\\\\\\u009b\xef\xbf\xbd\"}");
  md_string_release(&text);
}

static void too_deep_a_value_is_an_error(void **state) {
  (void)state;
  md_string text = {&context};
  md_json_writer json;
  md_json_begin(&json, &text);
  for (int depth = 0; depth < 1000; depth++) md_json_open_list(&json, NULL);
  assert_int_equal(md_json_end(&json), MD_ERROR_LIMIT);
  md_string_release(&text);
}

static void numbers_are_plain_finite_decimals(void **state) {
  (void)state;
  static const char *const good[] = {
      "0", "-0", "+7", "7.", ".5", "007", "-1.5E-3", "1e+2", "1e-999", "999999999", "9007199254740993.0001"};
  static const char *const bad[] = {"",   ".",    "-",   "1e",  "e1",    "1.2.3", "1,5", " 1",
                                    "1 ", "0x10", "inf", "nan", "1e999", "--1",   "1-"};
  double value;
  for (size_t i = 0; i < MD_COUNT(good); i++) {
    assert_true(md_parse_number(good[i], strlen(good[i]), &value));
    assert_memory_equal(&value, &(double){strtod(good[i], NULL)}, sizeof value);
  }
  for (size_t i = 0; i < MD_COUNT(bad); i++) assert_false(md_parse_number(bad[i], strlen(bad[i]), &value));
  assert_true(md_parse_number("-12345", 3, &value) && value == -12); // only the given length is read
}

static void short_decimals_round_as_the_c_library_does(void **state) {
  (void)state;
  for (int digits = 0; digits < 100000000; digits += 997) {
    char text[32];
    int length = snprintf(text, sizeof text, "%.*f", digits % 8, digits / 1e7 * (digits % 3 ? 1 : 100));
    double value;
    assert_true(md_parse_number(text, (size_t)length, &value) && value == strtod(text, NULL));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(json_is_compact_but_for_the_lines_asked_for),
      cmocka_unit_test(any_bytes_stay_text_in_keys_and_values),
      cmocka_unit_test(numbers_are_plain_finite_decimals),
      cmocka_unit_test(short_decimals_round_as_the_c_library_does),
      cmocka_unit_test(too_deep_a_value_is_an_error),
  };
  if (md_context_init(&context, &(md_heap_options){0}) != MD_OK) return 1;
  int failures = cmocka_run_group_tests(tests, NULL, NULL);
  md_context_release(&context);
  return failures;
}
