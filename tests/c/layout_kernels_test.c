#include "runtime/kernels/layout/layout.h"
#include "tests/c/twins.h"

static int draw_size(twins *t) { return 1 << twins_between(t, 0, 3); }

static void split(twins *t, md_cpu cpu, void *out) {
  int width = twins_between(t, 0, 300), stride = width + twins_between(t, 0, 40),
      planes = twins_between(t, 3, 4);
  md_layout_kernels_for(cpu).split3(out, stride, twins_bytes(t), width);
  md_layout_kernels_for(cpu).split4((uint8_t *)out + 8 * stride, -stride, planes, twins_bytes(t), width);
}

static void merge(twins *t, md_cpu cpu, void *out) {
  int width = twins_between(t, 0, 300), stride = width + twins_between(t, 0, 40);
  md_layout_kernels_for(cpu).merge3(out, twins_bytes(t), stride, width);
}

static void reverse(twins *t, md_cpu cpu, void *out) {
  int width = twins_between(t, 1, 200), size = draw_size(t);
  md_layout_kernels_for(cpu).reverse((char *)out + twins_between(t, 0, 31), twins_bytes(t), width, size);
}

static void look_up(twins *t, md_cpu cpu, void *out) {
  int width = twins_between(t, 1, 400), size = draw_size(t);
  md_layout_kernels_for(cpu).look_up(out, twins_bytes(t), t->floats, width, size);
}

static void transpose(twins *t, md_cpu cpu, void *out) {
  int width = twins_between(t, 1, 100), height = twins_between(t, 1, 60), size = draw_size(t);
  md_layout_kernels_for(cpu).transpose(out, (width + 3) * size, twins_bytes(t), (height + 5) * size, width,
                                       height, size);
}

static void copy_rows(twins *t, md_cpu cpu, void *out) {
  int bytes = twins_between(t, 1, 200), rows = twins_between(t, 1, 5), gap = twins_between(t, 0, 9);
  md_margins margins = {twins_between(t, 0, 1) * bytes / 2, 0, 114};
  margins.right = twins_between(t, 0, 70);
  md_layout_kernels_for(cpu).copy_rows(out, margins.left + bytes + margins.right + gap, twins_bytes(t),
                                       bytes + 3, bytes, rows, margins);
}

int main(void) {
  return twins_main((twins_case[]){{"split", split},
                                   {"merge", merge},
                                   {"reverse", reverse},
                                   {"look_up", look_up},
                                   {"transpose", transpose},
                                   {"copy_rows", copy_rows},
                                   {0}});
}
