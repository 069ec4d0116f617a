"""Markdown, and the marker comments between which a page is generated."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

Row = tuple[str, ...]

PART = re.compile(r"(<!-- generated: ([\w-]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def spliced(page: str, parts: dict[str, str]) -> str:
    """The page with each part between its markers."""
    unmatched = {marker[2] for marker in PART.finditer(page)} ^ set(parts)
    if unmatched:
        raise ValueError(f"{page.splitlines()[0]}: markers and parts differ in {sorted(unmatched)}")
    return PART.sub(lambda marker: f"{marker[1]}\n{parts[marker[2]]}\n\n{marker[3]}", page)


def table(heading: Row, rows: Iterable[Row]) -> str:
    """Nothing if there are no rows. A column that is empty throughout is left out."""
    body = list(rows)
    used = [i for i in range(len(heading)) if any(row[i] for row in body)]
    lines = [
        "| " + " | ".join(row[i].replace("|", "\\|") for i in used) + " |"
        for row in [heading, *body]
    ]
    return "\n".join([lines[0], "|---" * len(used) + "|", *lines[1:]]) if body else ""


def paragraphs(*texts: str) -> str:
    return "\n\n".join(text for text in texts if text)


def listed(words: Sequence[str], conjunction: str = "and") -> str:
    """Such as "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def code(words: Iterable[str]) -> list[str]:
    return [f"`{word}`" for word in words]


def shared(groups: Iterable[Iterable[Row]], least: int) -> list[Row]:
    """The rows that at least so many of the groups have, which a page then gives only once."""
    counts = Counter(row for rows in groups for row in rows)
    return [row for row, count in counts.items() if count >= least]
