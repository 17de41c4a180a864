"""Types into the Node.js REPL, started by the command in the arguments, on a pseudo-terminal."""

import os
import pty
import select
import sys
import termios


def wait_for(terminal: int, text: str) -> None:
    seen = b""
    while text.encode() not in seen:
        assert select.select([terminal], [], [], 30)[0], f"no {text!r} in {seen!r}"
        seen += os.read(terminal, 4096)


def type_and_expect(terminal: int, keys: str, text: str) -> None:
    os.write(terminal, keys.encode())
    wait_for(terminal, text)


def is_raw(terminal: int) -> bool:
    return not termios.tcgetattr(terminal)[3] & termios.ICANON


def main() -> None:
    child, terminal = pty.fork()
    if child == 0:
        os.execvpe(sys.argv[1], sys.argv[1:], {**os.environ, "TERM": "xterm"})
    wait_for(terminal, "> ")
    assert is_raw(terminal)

    type_and_expect(terminal, "`sum ${6 * 7}`\r", "sum 42")
    type_and_expect(terminal, "'edit' + 'xx\x7f\x7fed'\r", "edited")

    on_resize = "process.stdout.on('resize', () => console.log(`${process.stdout.columns} wide`))"
    type_and_expect(terminal, on_resize + "; 'watch' + 'ing'\r", "watching")
    termios.tcsetwinsize(terminal, (30, 123))
    wait_for(terminal, "123 wide")

    type_and_expect(terminal, "console.log('spin' + 'ning'); for (;;);\r", "spinning")
    type_and_expect(terminal, "\x03", "interrupted")

    os.write(terminal, b".exit\r")
    assert os.waitpid(child, 0)[1] == 0
    assert not is_raw(terminal)


main()
