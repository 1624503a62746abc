#include "bindings/cli/editor.h"

#include "runtime/core/file.h"
#include "runtime/os/files.h"
#include "runtime/os/process.h"
#include "runtime/os/terminal.h"
#include "runtime/text/paths.h"

#include <errno.h>
#include <histedit.h>
#include <inttypes.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { HISTORY_LINES = 2000 };

struct md_editor {
  EditLine *line; // NULL without a terminal
  History *history;
  char history_path[MD_PATH_MAX]; // may be empty
  const md_question *question;
  char *plain;
  size_t plain_room;
};

static const md_question *question_of(EditLine *line) {
  md_editor *editor;
  el_get(line, EL_CLIENTDATA, &editor);
  return editor->question;
}

static const char *give_prompt(EditLine *line) { return question_of(line)->prompt; }

static unsigned char complete(EditLine *line, int key) {
  (void)key;
  const md_question *question = question_of(line);
  const LineInfo *typed = el_line(line);
  md_completion found =
      question->complete(question->user, typed->buffer, (size_t)(typed->cursor - typed->buffer));
  if (found.insertion) return el_insertstr(line, found.insertion) == 0 ? CC_REFRESH : CC_ERROR;
  if (!found.listing) return CC_ERROR;
  printf("\n%s\n", found.listing);
  return CC_REDISPLAY;
}

static void open_history(md_editor *editor) {
  const char *chosen = getenv("MOONDOG_HISTORY"), *home = getenv("HOME");
  char *path = editor->history_path;
  int length = chosen ? snprintf(path, MD_PATH_MAX, "%s", chosen)
               : home ? snprintf(path, MD_PATH_MAX, "%s/.moondog_history", home)
                      : 0;
  // Only a plain file will do: saving replaces it, which must not happen to /dev/null.
  md_path_kind kind = md_os_facts(path).kind;
  if (length >= MD_PATH_MAX || (kind != MD_PATH_MISSING && kind != MD_PATH_FILE)) *path = '\0';
  HistEvent event;
  history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
  history(editor->history, &event, H_SETUNIQUE, 1);
  if (*path) history(editor->history, &event, H_LOAD, path);
}

static void configure(md_editor *editor) {
  static const char *const keys[][2] = {
      {"^I", "moondog-complete"},        {"^R", "em-inc-search-prev"}, {"^W", "ed-delete-prev-word"},
      {"\\e[3~", "ed-delete-next-char"}, {"\\e[1~", "ed-move-to-beg"}, {"\\e[4~", "ed-move-to-end"},
      {"\\e[1;5C", "em-next-word"},      {"\\e[1;5D", "ed-prev-word"},
  };
  EditLine *line = editor->line;
  el_set(line, EL_CLIENTDATA, editor);
  el_set(line, EL_PROMPT, give_prompt);
  el_set(line, EL_EDITOR, "emacs");
  el_set(line, EL_SIGNAL, 1);
  el_set(line, EL_HIST, history, editor->history);
  el_wset(line, EL_ADDFN, L"moondog-complete", L"Complete a name", complete); // el_set would leak the names
  for (size_t i = 0; i < sizeof keys / sizeof *keys; i++) el_set(line, EL_BIND, keys[i][0], keys[i][1], NULL);
  el_source(line, NULL); // the user's ~/.editrc
}

md_editor *md_editor_open(void) {
  md_editor *editor = calloc(1, sizeof *editor);
  if (!editor || !md_os_is_terminal(stdin) || !md_os_is_terminal(stdout)) return editor;
  // In the "C" locale libedit drops every character that is not ASCII.
  const char *locale = setlocale(LC_CTYPE, "");
  if (!locale || strcmp(locale, "C") == 0) setlocale(LC_CTYPE, "C.UTF-8");
  editor->history = history_init();
  if (editor->history) editor->line = el_init("moondog", stdin, stdout, stderr);
  if (!editor->line) return editor;
  open_history(editor);
  configure(editor);
  return editor;
}

void md_editor_close(md_editor *editor) {
  if (!editor) return;
  if (editor->line) el_end(editor->line);
  if (editor->history) history_end(editor->history);
  free(editor->plain);
  free(editor);
}

// libedit would empty the file first, and a full disk would then lose all of the history.
static void save_history(md_editor *editor) {
  md_path path = md_path_format("%s", editor->history_path), real;
  if (md_os_real_path(path.text, real.text)) path = real;
  md_path partial = md_path_format("%s.%" PRId64 MD_PARTIAL_SUFFIX, path.text, md_os_process_id());
  FILE *file = fopen(partial.text, "wx");
  if (!file) return;
  HistEvent event;
  bool is_saved = history(editor->history, &event, H_SAVE_FP, file) >= 0 && !ferror(file);
  if (fclose(file) != 0 || !is_saved || !md_os_rename(partial.text, path.text))
    md_os_remove_file(partial.text);
}

// It is saved at once, since a session may end in os.exit or a crash.
static void remember(md_editor *editor, const char *line) {
  if (!line[strspn(line, " \t\n")]) return;
  HistEvent event;
  history(editor->history, &event, H_ENTER, line);
  if (*editor->history_path) save_history(editor);
}

static ssize_t read_edited(md_editor *editor, const char **line) {
  int count;
  *line = el_gets(editor->line, &count);
  if (!*line || count <= 0) return -1;
  remember(editor, *line);
  return (ssize_t)strlen(*line);
}

static ssize_t read_plainly(md_editor *editor, const char **line) {
  if (md_os_is_terminal(stdin)) fputs(editor->question->prompt, stderr);
  ssize_t length = getline(&editor->plain, &editor->plain_room, stdin);
  *line = editor->plain;
  clearerr(stdin);
  return length;
}

md_answer md_editor_read(md_editor *editor, const md_question *question, const char **line, size_t *length) {
  editor->question = question;
  fflush(stdout);
  errno = 0;
  ssize_t size = editor->line ? read_edited(editor, line) : read_plainly(editor, line);
  if (size < 0) {
    md_answer answer = errno == EINTR ? MD_ANSWER_INTERRUPTED : MD_ANSWER_END;
    if (md_os_is_terminal(stdin)) fputc('\n', editor->line ? stdout : stderr);
    return answer;
  }
  *length = (size_t)size - (size > 0 && (*line)[size - 1] == '\n');
  return MD_ANSWER_LINE;
}
