// Reads lines from the standard input: with editing, history and completion on a terminal.
#ifndef MD_CLI_EDITOR_H
#define MD_CLI_EDITOR_H

#include <stdbool.h>
#include <stddef.h>

typedef struct md_editor md_editor;

// Either text may be NULL. They must last until the next call.
typedef struct md_completion {
  const char *insertion;
  const char *listing;
} md_completion;

typedef struct md_question {
  const char *prompt;
  md_completion (*complete)(void *user, const char *before_cursor, size_t length);
  void *user;
} md_question;

typedef enum md_answer { MD_ANSWER_LINE, MD_ANSWER_INTERRUPTED, MD_ANSWER_END } md_answer;

// NULL if there is no memory.
md_editor *md_editor_open(void);
// NULL is fine.
void md_editor_close(md_editor *editor);

// The line has no newline, and lasts until the next call. A signal that is caught interrupts the wait.
md_answer md_editor_read(md_editor *editor, const md_question *question, const char **line, size_t *length);

#endif
