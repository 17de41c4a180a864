"""Usage: repl.py node|julia COMMAND...

Types into the REPL that the command starts, on a pseudo-terminal.
"""

import os
import pty
import select
import sys
import termios


def wait_for(terminal: int, text: str) -> None:
    seen = b""
    while text.encode() not in seen:
        assert select.select([terminal], [], [], 90)[0], f"no {text!r} in {seen!r}"
        seen += os.read(terminal, 4096)


def type_and_expect(terminal: int, keys: str, text: str) -> None:
    os.write(terminal, keys.encode())
    wait_for(terminal, text)


def is_raw(terminal: int) -> bool:
    return not termios.tcgetattr(terminal)[3] & termios.ICANON


def talk_to_node(terminal: int) -> None:
    wait_for(terminal, "> ")
    assert is_raw(terminal)

    type_and_expect(terminal, "`sum ${6 * 7}`\r", "sum 42")
    type_and_expect(terminal, "'edit' + 'xx\x7f\x7fed'\r", "edited")

    on_resize = "process.stdout.on('resize', () => console.log(`${process.stdout.columns} wide`))"
    type_and_expect(terminal, on_resize + "; 'watch' + 'ing'\r", "watching")
    termios.tcsetwinsize(terminal, (30, 123))
    wait_for(terminal, "123 wide")

    # Not console.log(), whose stream would be left half way through a write by an early interrupt.
    type_and_expect(terminal, "fs.writeSync(1, 'spin' + 'ning'); for (;;);\r", "spinning")
    type_and_expect(terminal, "\x03", "interrupted")

    os.write(terminal, b".exit\r")


def talk_to_julia(terminal: int) -> None:
    wait_for(terminal, "julia> ")
    assert is_raw(terminal)

    type_and_expect(terminal, '"sum $(6 * 7)"\r', "sum 42")
    type_and_expect(terminal, '"edit" * "xx\x7f\x7fed"\r', "edited")
    type_and_expect(terminal, "run(`printf %s%s chi ld`);\r", "child")

    termios.tcsetwinsize(terminal, (30, 123))
    type_and_expect(terminal, 'println(displaysize(stdout)[2], " wide")\r', "123 wide")

    type_and_expect(terminal, 'println("sleep", "ing"); sleep(600)\r', "sleeping")
    type_and_expect(terminal, "\x03", "InterruptException")
    type_and_expect(terminal, 'sleep(0.01); "awa" * "ke"\r', "awake")

    os.write(terminal, b"exit()\r")


def main() -> None:
    child, terminal = pty.fork()
    if child == 0:
        # Ctrl-C discards output after it has sent the signal, and so can discard the answer.
        modes = termios.tcgetattr(0)
        modes[3] |= termios.NOFLSH
        termios.tcsetattr(0, termios.TCSANOW, modes)
        os.execvpe(sys.argv[2], sys.argv[2:], {**os.environ, "TERM": "xterm"})
    {"node": talk_to_node, "julia": talk_to_julia}[sys.argv[1]](terminal)
    assert os.waitpid(child, 0)[1] == 0
    assert not is_raw(terminal)


main()
