"""Usage: terminal.py REPLIES COMMAND...

Runs a command on a pseudo-terminal of its own, and prints what appears there. At
each prompt it types the next of the comma-separated replies, where `^C` and `^D`
are those keys. It fails unless there are as many prompts as replies, and otherwise
ends with a line that gives the command's status.
"""

import os
import pty
import select
import signal
import sys

PROMPT = b"[q]uit? "
KEYS = {"^C": b"\x03", "^D": b"\x04"}
PATIENCE_SECONDS = 300


def read(terminal):
    if not select.select([terminal], [], [], PATIENCE_SECONDS)[0]:
        raise TimeoutError("the command waits, and has not asked")
    try:
        return os.read(terminal, 4096)
    except OSError:
        return b""


def converse(terminal, replies):
    screen, prompts = b"", 0
    while chunk := read(terminal):
        screen += chunk
        sys.stdout.buffer.write(chunk.replace(b"\r\n", b"\n"))
        if screen.count(PROMPT) > prompts:
            assert screen.count(PROMPT) == prompts + 1, "two questions at once"
            assert prompts < len(replies), "one question too many"
            reply = replies[prompts]
            os.write(terminal, KEYS.get(reply, reply.encode() + b"\n"))
            prompts += 1
    assert prompts == len(replies), f"only {prompts} questions"


child, terminal = pty.fork()
if child == 0:
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    os.execvpe(sys.argv[2], sys.argv[2:], os.environ | {"TERM": "dumb"})
converse(terminal, sys.argv[1].split(",") if sys.argv[1] else [])
print("\nstatus", os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]))
