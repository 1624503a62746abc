#include "runtime/os/terminal.h"

#include <fcntl.h>
#include <sys/ioctl.h>
#include <unistd.h>

bool md_os_is_terminal(FILE *stream) { return isatty(fileno(stream)); }

int md_os_terminal_columns(FILE *stream) {
  struct winsize size;
  return ioctl(fileno(stream), TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void md_os_reserve_standard_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    if (fcntl(stream, F_GETFD) < 0 && open("/dev/null", O_RDONLY) < 0) return;
}

md_os_signal_handler md_os_catch_signal(int number, md_os_signal_handler handler, bool once) {
  struct sigaction wanted = {.sa_handler = handler, .sa_flags = once ? (int)SA_RESETHAND : 0}, earlier;
  return sigaction(number, &wanted, &earlier) == 0 ? earlier.sa_handler : SIG_DFL;
}

void md_os_survive_file_limit(void) { signal(SIGXFSZ, SIG_IGN); }
