#!/usr/bin/env python3
"""Makes one HTML page of the logs that --nu-sarif writes during a build."""

import argparse
import json
import os
import sys
from base64 import b64encode
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from itertools import chain
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import unquote

PAGE = Path(__file__).resolve().with_name("page.html")
# What reading raises on JSON of another shape.
MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)


class InputError(Exception):
    pass


@dataclass
class Nest:
    file: str
    line: int
    fate: str
    source: str
    picture: str
    # The lines of its messages, each after its heading.
    findings: list[tuple[str, str]] = field(default_factory=list)
    nanoseconds: int = 0
    runs: int = 0
    # How often its scheduled code did not run, for each reason.
    fallbacks: Counter[str] = field(default_factory=Counter)

    def describe_fate(self) -> str:
        if not self.fallbacks or not self.runs:
            return self.fate
        share = self.fallbacks.total() / self.runs
        return f"{self.fate}, but {share:.0%} of its runs were as written"


def read_integer(value: object) -> int:
    number = int(str(value))
    if number.bit_length() > 64:
        raise ValueError("a number is too large")
    return number


def read_result(result: dict[str, Any]) -> tuple[str, Nest]:
    """A nest, and the name that a profile has for it."""
    place = result["locations"][0]["physicalLocation"]
    uri = place["artifactLocation"]["uri"]
    properties = result.get("properties", {})
    is_fate = result["level"] == "note"
    nest = Nest(
        file=os.path.abspath(unquote(uri.removeprefix("file://"))),
        line=read_integer(place.get("region", {}).get("startLine", 0)),
        fate=result["ruleId"].replace("-", " ") if is_fate else result["level"],
        source=place.get("contextRegion", {}).get("snippet", {}).get("text", ""),
        picture=properties.get("dependences", ""),
    )
    for line in result["message"]["text"].splitlines():
        heading, colon, text = line.partition(": ")
        nest.findings.append(
            (heading, text) if is_fate and colon else (nest.fate, line)
        )
    for note in result.get("relatedLocations", []):
        nest.findings.append(("note", note["message"]["text"]))
    if "nextStep" in properties:
        nest.findings.append(("next step", properties["nextStep"]))
    texts = (nest.file, nest.fate, nest.source, nest.picture)
    # What is not text must fail here, where the log's name is known.
    "".join(chain(texts, *nest.findings)).encode()
    key = properties["nest"] if is_fate and nest.line else json.dumps(result)
    return key, nest


def read_logs(folders: Iterable[Path]) -> dict[str, Nest]:
    """A nest of a header or a template may be in many logs, and is listed once."""
    nests: dict[str, Nest] = {}
    for folder in folders:
        logs = sorted(folder.rglob("*.sarif"))
        if not logs:
            raise InputError(f"no logs in '{folder}'; build with --nu-sarif={folder}")
        for log in logs:
            try:
                for result in json.loads(log.read_bytes())["runs"][0]["results"]:
                    key, nest = read_result(result)
                    known = nests.setdefault(key, nest)
                    if nest.fate != known.fate:
                        known.fate = "partly optimised"
                    known.findings += [
                        f for f in nest.findings if f not in known.findings
                    ]
            except MALFORMED as error:
                raise InputError(f"'{log}' is not a log of Nu's: {error}") from error
    return nests


def add_profile(profile: Path, nests: dict[str, Nest]) -> None:
    unknown = set()
    lines = profile.read_text("utf-8", "replace").splitlines()
    for number, line in enumerate(lines, 1):
        try:
            first, runs, key = line.split(" ", 2)
            reason, key = key.split("\t", 1) if first == "original" else ("", key)
            time, count = 0 if reason else read_integer(first), read_integer(runs)
        except ValueError as error:
            message = f"{profile}:{number}: expected nanoseconds, runs and a nest"
            raise InputError(message) from error
        if key not in nests:
            unknown.add(key)
        elif reason:
            nests[key].fallbacks[reason] += count
        else:
            nests[key].nanoseconds += time
            nests[key].runs += count
    if unknown:
        message = f"the logs lack {len(unknown)} of the nests in '{profile}'"
        print(f"nu-report: warning: {message}, such as {min(unknown)}", file=sys.stderr)


def write_section(nest: Nest, anchor: str, title: str) -> Iterator[str]:
    yield f'<section id="{anchor}" class="{escape(nest.fate.replace(" ", "-"))}">'
    yield f"<h2>{title}</h2>"
    if nest.source:
        lines = enumerate(nest.source.removesuffix("\n").split("\n"), nest.line)
        numbered = (
            f"<span>{number:5}  </span>{escape(line)}" for number, line in lines
        )
        yield "<pre>" + "\n".join(numbered) + "</pre>"
    yield "<dl>"
    for reason, count in nest.fallbacks.most_common():
        text = f"{count:,} of {nest.runs:,} times: {reason}"
        yield f"<dt>Ran as written</dt><dd>{escape(text)}</dd>"
    for heading, text in nest.findings:
        yield f"<dt>{escape(heading.capitalize())}</dt><dd>{escape(text)}</dd>"
    yield "</dl>"
    if nest.picture:
        # As an image, it can do nothing but be seen.
        data = b64encode(nest.picture.encode()).decode()
        yield "<details><summary>Dependences</summary>"
        yield f'<img alt="Dependences" src="data:image/svg+xml;base64,{data}">'
        yield "</details>"
    yield "</section>"


def write_page(nests: Sequence[Nest]) -> str:
    total = sum(nest.nanoseconds for nest in nests)
    root = os.path.commonpath([os.path.dirname(n.file) for n in nests] or ["/"])
    rows: list[str] = []
    sections: list[str] = []
    for number, nest in enumerate(nests):
        title = escape(f"{os.path.relpath(nest.file, root)}:{nest.line}")
        figures = ["", "", ""]
        if nest.runs and total:
            share = nest.nanoseconds / total
            figures = [
                f"{nest.nanoseconds / 1e9:.4f}",
                f"{share:.1%}",
                f"{nest.runs:,}",
            ]
        rows.append(
            f'<tr><td><a href="#nest{number}">{title}</a></td>'
            f"<td>{escape(nest.describe_fate())}</td>"
            + "".join(f'<td class="number">{figure}</td>' for figure in figures)
            + "</tr>"
        )
        sections += write_section(nest, f"nest{number}", title)
    optimised = sum(nest.fate == "optimised" for nest in nests)
    order = "by the time that each took itself" if total else "by file and line"
    return Template(PAGE.read_text()).substitute(
        summary=escape(
            f"{optimised} of {len(nests)} are optimised. "
            f"They are under {root}, and listed {order}."
        ),
        rows="\n".join(rows),
        sections="\n".join(sections),
    )


def main() -> int:
    parser = argparse.ArgumentParser(prog="nu-report", description=__doc__)
    add = parser.add_argument
    add("folders", nargs="+", type=Path, metavar="FOLDER")
    add("--profile", type=Path, action="append", default=[], help="from --nu-profile")
    add("-o", dest="output", type=Path, default=Path("nu-report.html"))
    options = parser.parse_args()
    try:
        nests = read_logs(options.folders)
        for profile in options.profile:
            add_profile(profile, nests)
        ordered = sorted(
            nests.values(),
            key=lambda n: (n.fate != "error", -n.nanoseconds, n.file, n.line),
        )
        options.output.write_text(write_page(ordered), "utf-8")
    except (InputError, OSError) as error:
        sys.exit(f"nu-report: error: {error}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
