"""The manual's Markdown: its pages, their fenced blocks, and the sample output in those."""

import re
from dataclasses import dataclass
from pathlib import Path

from harness.heartwatch import ROOT

README = ROOT / "README.md"
DOCS = ROOT / "docs"
TUTORIAL = DOCS / "tutorial.md"
CONCEPTS = DOCS / "concepts.md"
GUIDES = DOCS / "guides"

FENCED = re.compile(r"^( *)(```+|~~~+)(.*)\n((?:.*\n)*?) *\2$", re.MULTILINE)

DURATION = r"(?:\d[\d.]*(?:ms|[smhd]))+\b"
# What differs between two readers: times, lengths of time that were measured, and ids.
VARYING = {
    r"\d{4}-\d\d-\d\dT[\d:.]+Z": "TIME",
    r"\b[A-Z][a-z]{2} \d\d? [A-Z][a-z]{2} \d\d:\d\d(:\d\d)? [A-Z]+": "TIME",
    rf"\b(in|after|TIME) {DURATION}": r"\1 A-WHILE",
    rf"{DURATION} ago": "A-WHILE ago",
    r"missed \d+ runs?": "missed SOME runs",
    r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}": "UUID",
}


@dataclass
class Block:
    language: str
    text: str
    place: str


def blocks(page: Path) -> list[Block]:
    text = page.read_text()
    return [
        Block(
            found[3],
            re.sub(rf"(?m)^{found[1]}", "", found[4]),
            f"{page.name}:{len(text[: found.start()].splitlines()) + 1}",
        )
        for found in FENCED.finditer(text)
    ]


def prose(page: Path) -> str:
    return FENCED.sub("", page.read_text())


def steady(output: str) -> list[str]:
    """Its lines, without what varies and without the padding of columns."""
    text = re.sub(" +", " ", output.strip())
    for pattern, name in VARYING.items():
        text = re.sub(pattern, name, text)
    return [line.strip() for line in text.splitlines()]


def fits(sample: str, output: str) -> bool:
    """A line of three dots in the sample stands for any lines."""
    lines = (r"(.*\n)*" if line == "..." else re.escape(line) + "\n" for line in steady(sample))
    return bool(re.fullmatch("".join(lines), "".join(f"{line}\n" for line in steady(output))))
