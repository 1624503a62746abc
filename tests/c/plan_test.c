// The promises of plans: what runs, how often, and on which values.
#include "runtime/plan/steps/filter/blur.h"
#include "runtime/plan/steps/filter/window_filter.h"
#include "runtime/plan/steps/geometry/orient.h"
#include "runtime/plan/steps/geometry/pad.h"
#include "runtime/plan/steps/geometry/resample.h"
#include "runtime/plan/steps/geometry/window.h"
#include "runtime/plan/steps/values/composite.h"

#include <math.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>

#include <cmocka.h>

typedef struct fixture {
  md_context context;
  int runs;
  md_rect asked;
  bool fails;
  md_tensor tensors[4];
} fixture;

static md_status note_region(md_step_run *run) {
  fixture *f = *(fixture *const *)run->params;
  f->runs++;
  f->asked = run->region;
  return f->fails ? md_fail(run->context, MD_ERROR_FORMAT, "damaged") : MD_OK;
}

static md_status ramp_rows(md_step_run *run, const md_tile *in, const md_tile *out) {
  (void)run, (void)in;
  for (int y = out->rect.y; y < out->rect.y + out->rect.height; y++)
    for (int x = 0; x < out->rect.width; x++)
      ((uint8_t *)md_tile_row(out, 0, y))[x] = (uint8_t)(out->rect.x + x + 2 * y);
  return MD_OK;
}

static const md_step_class ramp_step = {"ramp", MD_REACH_SOURCE, .prepare = note_region, .rows = ramp_rows};

// The first tensor is a pending ramp of 60 x 100.
static int set_up(void **state) {
  static fixture f;
  f = (fixture){0};
  assert_int_equal(md_context_init(&f.context, NULL), MD_OK);
  f.context.eager = false;
  md_chain chain = md_chain_empty(&f.context);
  md_chain_add(&chain, &ramp_step, (md_raster){MD_UINT8, 1, 1, 60, 100}, &(fixture *){&f}, sizeof(void *));
  *state = &f;
  return md_chain_end(&chain, &f.tensors[0]);
}

static int tear_down(void **state) {
  fixture *f = *state;
  for (int i = 0; i < 4; i++) md_tensor_release(&f->tensors[i]);
  assert_int_equal(md_heap_live(f->context.heap), 0);
  md_context_release(&f->context);
  return 0;
}

static void crop(fixture *f, int from, int to, md_rect window) {
  md_chain chain = md_chain_begin(&f->context, &f->tensors[from]);
  md_add_window(&chain, window);
  assert_int_equal(md_chain_end(&chain, &f->tensors[to]), MD_OK);
}

static uint8_t first_value(fixture *f, int index) {
  assert_int_equal(md_tensor_settle(&f->context, &f->tensors[index]), MD_OK);
  return *(uint8_t *)md_tensor_bytes(&f->tensors[index]);
}

static void a_crop_reaches_back_into_the_source(void **state) {
  fixture *f = *state;
  md_chain chain = md_chain_begin(&f->context, &f->tensors[0]);
  md_add_flip_x(&chain);
  md_add_pad(&chain, (md_rect){-10, -10, 120, 80}, MD_BORDER_CONSTANT, NULL, 0);
  md_add_window(&chain, (md_rect){15, 13, 20, 8});
  assert_int_equal(md_chain_end(&chain, &f->tensors[1]), MD_OK);
  assert_int_equal(f->runs, 0);
  assert_int_equal(first_value(f, 1), 94 + 2 * 3);
  assert_memory_equal(&f->asked, (&(md_rect){75, 3, 20, 8}), sizeof(md_rect));
}

static void two_readers_share_one_run(void **state) {
  fixture *f = *state;
  crop(f, 0, 1, (md_rect){1, 0, 5, 5});
  crop(f, 0, 2, (md_rect){2, 0, 5, 5});
  assert_int_equal(first_value(f, 1), 1);
  assert_int_equal(first_value(f, 2), 2);
  assert_int_equal(f->runs, 1);
}

// Makes the second tensor: the ramp padded to 200 x 200, with itself pasted at `place`, and cropped.
static void paste_and_crop(fixture *f, md_rect place, md_rect window) {
  md_chain chain = md_chain_begin(&f->context, &f->tensors[0]);
  md_add_pad(&chain, (md_rect){0, 0, 200, 200}, MD_BORDER_CONSTANT, NULL, 0);
  md_add_paste(&chain, &f->tensors[0], NULL, place);
  md_add_window(&chain, window);
  assert_int_equal(md_chain_end(&chain, &f->tensors[1]), MD_OK);
}

static void an_input_that_is_not_seen_does_not_run(void **state) {
  fixture *f = *state;
  paste_and_crop(f, (md_rect){100, 100, 100, 60}, (md_rect){0, 150, 8, 8});
  assert_int_equal(first_value(f, 1), 0);
  assert_int_equal(f->runs, 0);
}

static void an_operand_is_asked_for_what_is_seen_of_it(void **state) {
  fixture *f = *state;
  paste_and_crop(f, (md_rect){10, 20, 100, 60}, (md_rect){13, 24, 8, 9}); // hides the canvas
  assert_int_equal(first_value(f, 1), 3 + 2 * 4);
  assert_memory_equal(&f->asked, (&(md_rect){3, 4, 8, 9}), sizeof(md_rect));
}

static void readers_in_one_graph_share_the_union_of_their_needs(void **state) {
  fixture *f = *state;
  paste_and_crop(f, (md_rect){10, 20, 100, 60}, (md_rect){8, 18, 4, 4});
  assert_int_equal(first_value(f, 1), 8 + 2 * 18);
  assert_int_equal(f->runs, 1);
  assert_memory_equal(&f->asked, (&(md_rect){0, 0, 12, 22}), sizeof(md_rect));
}

static void a_later_write_does_not_reach_a_plan(void **state) {
  fixture *f = *state;
  assert_int_equal(first_value(f, 0), 0);
  crop(f, 0, 1, (md_rect){0, 0, 5, 5});
  assert_int_equal(md_tensor_own(&f->context, &f->tensors[0]), MD_OK);
  *(uint8_t *)md_tensor_bytes(&f->tensors[0]) = 9;
  assert_int_equal(first_value(f, 1), 0);
}

static void a_failure_repeats_on_every_read(void **state) {
  fixture *f = *state;
  f->fails = true;
  crop(f, 0, 1, (md_rect){0, 0, 5, 5});
  for (int i = 0; i < 2; i++) {
    assert_int_equal(md_tensor_settle(&f->context, &f->tensors[1]), MD_ERROR_FORMAT);
    assert_string_equal(f->context.message, "damaged");
  }
}

static void a_chain_has_a_bounded_length(void **state) {
  fixture *f = *state;
  md_chain chain = md_chain_begin(&f->context, &f->tensors[0]);
  for (int i = 0; i < 1001; i++) md_add_flip_x(&chain);
  assert_in_range(chain.plan->depth, 1, MD_MAX_CHAIN);
  assert_int_equal(md_chain_end(&chain, &f->tensors[1]), MD_OK);
  assert_int_equal(first_value(f, 1), 99);
}

static void the_steady_state_allocates_nothing(void **state) {
  fixture *f = *state;
  size_t held = 0;
  for (int i = 0; i < 10; i++) {
    md_chain chain = md_chain_begin(&f->context, &f->tensors[0]);
    md_add_resize(&chain, (md_size){24, 24}, MD_BILINEAR, true);
    assert_int_equal(md_chain_end(&chain, &f->tensors[1]), MD_OK);
    first_value(f, 1);
    md_tensor_release(&f->tensors[1]);
    if (i == 3) held = md_heap_held(f->context.heap);
  }
  assert_int_equal(md_heap_held(f->context.heap), held);
}

static md_status count_poll(md_context *context, void *polls) {
  (void)context;
  ++*(int *)polls;
  return MD_OK;
}

enum { LONG_ROW = 40000, TAIL = 100, WINDOW = 101 };

static void add_correlate(md_chain *chain) {
  static double weights[WINDOW * WINDOW];
  for (int i = 0; i < WINDOW * WINDOW; i++) weights[i] = 1.0 / (WINDOW * WINDOW);
  md_add_correlate(chain, weights, (md_size){WINDOW, WINDOW}, MD_BORDER_EDGE);
}

static void add_median(md_chain *chain) { md_add_median(chain, 401); }
static void add_blur(md_chain *chain) {
  md_add_blur(chain, (md_blur_axis){2000, INFINITY}, (md_blur_axis){2000, INFINITY});
}

// Filters a ramp of two rows, and gives the number of polls that its last `width` columns took.
static int polls_in_filter(fixture *f, void (*add_filter)(md_chain *), int width, md_tensor *out) {
  int polls = 0;
  md_chain chain = md_chain_empty(&f->context);
  md_chain_add(&chain, &ramp_step, (md_raster){MD_UINT8, 1, 1, 2, LONG_ROW}, &f, sizeof(void *));
  add_filter(&chain);
  md_add_window(&chain, (md_rect){LONG_ROW - width, 0, width, 1});
  assert_int_equal(md_chain_end(&chain, out), MD_OK);
  f->context.poll = count_poll;
  f->context.poll_user = &polls;
  assert_int_equal(md_tensor_settle(&f->context, out), MD_OK);
  f->context.poll = NULL;
  return polls;
}

static void a_wide_filter_polls_within_a_long_row(void **state) {
  fixture *f = *state;
  void (*const filters[])(md_chain *) = {add_correlate, add_median, add_blur};
  for (size_t i = 0; i < sizeof filters / sizeof *filters; i++) {
    md_tensor *row = &f->tensors[1], *tail = &f->tensors[2];
    int more = polls_in_filter(f, filters[i], LONG_ROW, row) - polls_in_filter(f, filters[i], TAIL, tail);
    assert_true(more >= 3);
    assert_memory_equal((uint8_t *)md_tensor_bytes(row) + LONG_ROW - TAIL, md_tensor_bytes(tail), TAIL);
    md_tensor_release(row);
    md_tensor_release(tail);
  }
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(a_crop_reaches_back_into_the_source),
      TEST(two_readers_share_one_run),
      TEST(a_later_write_does_not_reach_a_plan),
      TEST(a_failure_repeats_on_every_read),
      TEST(a_chain_has_a_bounded_length),
      TEST(the_steady_state_allocates_nothing),
      TEST(a_wide_filter_polls_within_a_long_row),
      TEST(an_input_that_is_not_seen_does_not_run),
      TEST(an_operand_is_asked_for_what_is_seen_of_it),
      TEST(readers_in_one_graph_share_the_union_of_their_needs),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
