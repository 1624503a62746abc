// For the tests of moondog.h, which have an `mdog_error error` in scope.
#ifndef MD_TESTS_PUBLIC_H
#define MD_TESTS_PUBLIC_H

#define PRELUDE "local md = require 'moondog' local T, F = md.transforms, md.functional "
#define OK(call)                                                                                             \
  do {                                                                                                       \
    if ((call) != MDOG_OK) fail_msg("%s", error.message);                                                    \
  } while (0)
#define FAILS(call, expected, piece)                                                                         \
  do {                                                                                                       \
    assert_int_equal(call, expected);                                                                        \
    if (!strstr(error.message, piece)) fail_msg("no \"%s\" in: %s", piece, error.message);                   \
  } while (0)

#endif
