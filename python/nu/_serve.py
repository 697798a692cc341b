"""Runs a script's directives for the compiler that has started this process.

They take turns to send a line of JSON over the standard input, which is a socket.
`lib/Extensions/Python.cpp` is the other side.
"""

import json
import os
import runpy
import socket
import sys
from typing import Any

from . import _extend
from ._errors import Place


class _Compiler:
    def __init__(self) -> None:
        self.stream = socket.socket(fileno=os.dup(0)).makefile("rwb")
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self.definitions: list[_extend.Definition] = []

    def send(self, verb: str, text: str = "", place: Place | None = None) -> None:
        message = {"verb": verb, "text": text, **(place._asdict() if place else {})}
        sys.stdout.flush()
        self.stream.write(json.dumps(message).encode() + b"\n")
        self.stream.flush()

    def receive(self) -> dict[str, Any]:
        """Runs directives, which a step may name too, until an answer comes."""
        while line := self.stream.readline():
            message: dict[str, Any] = json.loads(line)
            if "run" not in message:
                return message
            definition = self.definitions[message["run"]]
            self.send(definition.run(self, message["arrays"], message["numbers"]))
        os._exit(0)

    def describe(self) -> dict[str, Any]:
        self.send("describe")
        return self.receive()

    def apply(self, steps: str, place: Place) -> tuple[_extend.Ending, str]:
        self.send("apply", steps, place)
        answer = self.receive()
        if answer["done"]:
            return "done", ""
        return "stopped" if answer["stopped"] else "refused", answer["text"]

    def set_reason(self, reason: str, place: Place) -> None:
        self.send("refuse", reason, place)


def serve(path: str) -> None:
    compiler = _Compiler()
    sys.argv = [path]
    sys.path.insert(0, os.path.dirname(os.path.abspath(path)))
    try:
        runpy.run_path(path)
    except BaseException as error:
        compiler.set_reason(*_extend.explain(error, Place(path, 1, 1)))
        return
    compiler.definitions = list(_extend.definitions.values())
    for text, place, function in compiler.definitions:
        compiler.send("add" if function else "define", text, place)
    compiler.send("done")
    compiler.receive()
