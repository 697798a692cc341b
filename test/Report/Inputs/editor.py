"""Opens a file in a language server, edits it, and prints the diagnostics."""

import json
import subprocess
import sys
from pathlib import Path

path, wrong, right, *command = sys.argv[1:]
text = Path(path).read_text()
document = {"uri": Path(path).as_uri(), "languageId": "nu", "version": 1}
messages = [
    {"id": 0, "method": "initialize", "params": {"capabilities": {}}},
    {"method": "initialized", "params": {}},
    {
        "method": "textDocument/didOpen",
        "params": {"textDocument": document | {"text": text.replace(right, wrong, 1)}},
    },
    {
        "method": "textDocument/didChange",
        "params": {"textDocument": document, "contentChanges": [{"text": text}]},
    },
    {"id": 1, "method": "shutdown"},
    {"method": "exit"},
]
bodies = [json.dumps({"jsonrpc": "2.0"} | message).encode() for message in messages]
sent = b"".join(b"Content-Length: %d\r\n\r\n%s" % (len(body), body) for body in bodies)
received = subprocess.run(
    command, input=sent, stdout=subprocess.PIPE, timeout=60, check=True
).stdout
for part in received.split(b"Content-Length:")[1:]:
    message = json.loads(part.partition(b"\r\n\r\n")[2])
    if message.get("method") == "textDocument/publishDiagnostics":
        found = message["params"]["diagnostics"]
        print([(d["range"]["start"]["line"] + 1, d["message"]) for d in found])
