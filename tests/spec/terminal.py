"""Drives a program on a pseudo-terminal: terminal.py COMMAND... :: EXPECTED KEYS EXPECTED KEYS ...

It waits for each expected text and then types the keys after it. It prints all that the program wrote, and ends
with the program's exit status, or with 99 if a text did not come.
"""

import fcntl
import os
import pty
import select
import signal
import struct
import sys
import termios
import time
from pathlib import Path

PATIENCE = 60


class Terminal:
    def __init__(self, command):
        self.pid, self.fd = pty.fork()
        if self.pid == 0:
            fcntl.ioctl(0, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 200, 0, 0))
            signal.signal(signal.SIGINT, signal.SIG_DFL)  # a shell's background job inherits it ignored
            os.execv(command[0], command)
        self.written = b""
        self.seen = 0

    def give_up(self, reason):
        os.kill(self.pid, signal.SIGKILL)
        print(self.written.decode(errors="replace"), "\nterminal.py:", reason)
        sys.exit(99)

    def read(self, wanted):
        """Gives False once the program has closed the terminal."""
        if not select.select([self.fd], [], [], PATIENCE)[0]:
            self.give_up(f"timed out waiting for {wanted}")
        try:
            more = os.read(self.fd, 65536)
        except OSError:
            return False
        self.written += more.replace(b"\r", b"")
        return bool(more)

    def expect(self, text):
        while (found := self.written.find(text, self.seen)) < 0:
            if not self.read(text):
                self.give_up(f"the program ended before {text}")
        self.seen = found + len(text)

    def is_reading_keys(self):
        state = Path(f"/proc/{self.pid}/stat").read_text().rpartition(")")[2].split()[0]
        return state == "S" and not termios.tcgetattr(self.fd)[3] & termios.ICANON

    def wait_for_editor(self):
        """The editor prints its prompt before it takes over the terminal, which would eat a control key."""
        deadline = time.monotonic() + PATIENCE
        while not self.is_reading_keys():
            if time.monotonic() > deadline:
                self.give_up("the editor never took the terminal")
            time.sleep(0.002)


def main():
    split = sys.argv.index("::")
    terminal = Terminal(sys.argv[1:split])
    dialogue = [os.fsencode(word) for word in sys.argv[split + 1 :]]
    for expected, keys in zip(dialogue[::2], dialogue[1::2], strict=True):
        terminal.expect(expected)
        if expected.endswith(b"> "):
            terminal.wait_for_editor()
        os.write(terminal.fd, keys)
    while terminal.read("the end"):
        pass
    sys.stdout.buffer.write(terminal.written)
    status = os.waitstatus_to_exitcode(os.waitpid(terminal.pid, 0)[1])
    return status if status >= 0 else 128 - status


if __name__ == "__main__":
    sys.exit(main())
