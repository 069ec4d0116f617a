"""The manual holds together: its links lead somewhere, and the newcomer's half stays short."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from e2e.manual.pages import CONCEPTS, DOCS, GUIDES, README, TUTORIAL, prose
from harness.heartwatch import ROOT

PAGES = [README, ROOT / "CHANGELOG.md", *sorted(DOCS.rglob("*.md"))]


@cache
def anchors(page: Path) -> set[str]:
    """As GitHub makes them of the headings."""
    found: set[str] = set()
    for heading in re.findall(r"(?m)^#+ (.+)", prose(page)):
        words = re.sub(r"\]\(.*?\)", "", heading).lower()
        slug = anchor = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{slug}-{repeats}"
        found.add(anchor)
    return found


def links(page: Path) -> list[str]:
    """The relative ones."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    targets = re.findall(r"\]\(([^)\s]+)", text) + re.findall(r"(?m)^\[.+\]: +(\S+)", text)
    return [target for target in targets if not re.match(r"[a-z]+:", target)]


def destination(page: Path, link: str) -> Path:
    path = unquote(link.partition("#")[0])
    return (page.parent / path).resolve() if path else page


def resolves(page: Path, link: str) -> bool:
    file, anchor = destination(page, link), link.partition("#")[2]
    return file.exists() and (not anchor or anchor in anchors(file))


def test_every_link_and_anchor_resolves() -> None:
    found = [(page, link) for page in PAGES for link in links(page)]
    broken = [f"{page.relative_to(ROOT)}: {to}" for page, to in found if not resolves(page, to)]
    assert found and broken == []


def test_every_runbook_of_the_rules_resolves() -> None:
    rules = "".join(file.read_text() for file in (ROOT / "rules").glob("*.yml"))
    runbooks = re.findall(r"runbook: (\S+)", rules)
    assert runbooks and [link for link in runbooks if not resolves(README, link)] == []


def test_every_page_can_be_reached_from_the_readme() -> None:
    reached = [README]
    for page in reached:
        onward = {destination(page, link) for link in links(page)}
        reached += (onward & set(PAGES)) - set(reached)
    assert set(PAGES) - set(reached) == set()


def test_the_tutorial_the_guides_and_the_concepts_stay_under_8000_words() -> None:
    pages = [TUTORIAL, CONCEPTS, *GUIDES.glob("*.md")]
    assert sum(len(page.read_text().split()) for page in pages) < 8000
