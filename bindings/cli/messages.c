#include "bindings/cli/messages.h"

#include "runtime/text/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void md_print_message(const char *prefix, const char *text) {
  fputs(prefix, stderr);
  while (*text) fputs(md_take_printable(&text, "\n\t").text, stderr);
  fputc('\n', stderr);
}

int md_complain(const char *command, const char *text) {
  fprintf(stderr, "moondog%s%s", *command ? " " : "", command);
  md_print_message(": ", text);
  return MD_EXIT_FAILED;
}

int md_usage_error(const char *command, const char *format, ...) {
  char text[4096];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  md_complain(command, text);
  fprintf(stderr, "See moondog %s%s--help.\n", command, *command ? " " : "");
  return MD_EXIT_USAGE;
}

static int report_loss(const char *what, int status) {
  // A stream remembers that an earlier write failed, but not why.
  const char *reason = errno == ENOSPC ? "the disk is full" : errno ? strerror(errno) : "is the disk full?";
  fprintf(stderr, "moondog: cannot write %s: %s\n", what, reason);
  return status == MD_EXIT_OK ? MD_EXIT_FAILED : status;
}

int md_finish_output(int status) {
  errno = 0;
  if (fflush(stdout) != 0 || ferror(stdout)) status = report_loss("the standard output", status);
  clearerr(stdout);
  return fflush(NULL) == 0 ? status : report_loss("a file that the script left open", status);
}
