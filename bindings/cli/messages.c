#include "bindings/cli/messages.h"

#include "runtime/text/text.h"

#include <stdarg.h>
#include <stdio.h>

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
