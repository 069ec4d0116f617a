"""The reference, against the code that it is generated from."""

import re

import pytest

from harness.heartwatch import command
from harness.lab import Lab
from harness.wait import eventually
from reference.files import REFERENCE, generated
from reference.markdown import spliced
from reference.tables import tables


def test_each_generated_file_is_what_the_code_gives() -> None:
    stale = [path.name for path, text in generated().items() if path.read_text() != text]
    assert stale == [], "run `tests/run reference`"


def test_a_page_needs_a_marker_for_each_part_and_no_other() -> None:
    page = "# Page\n<!-- generated: a -->\nold\n<!-- end -->\nprose\n"
    assert spliced(page, {"a": "new"}) == page.replace("old", "\nnew\n")
    for names in ("", "ab"):
        with pytest.raises(ValueError, match="markers and parts differ"):
            spliced(page, dict.fromkeys(names, "new"))


def test_the_commands_page_leads_to_each_command_of_the_help() -> None:
    index = (REFERENCE / "commands.md").read_text().split("\n## ")[0]
    in_help = re.findall(r"^  ([a-z][\w-]+)", command("--help").stdout, re.MULTILINE)
    assert set(re.findall(r"`\]\(#([\w-]+)\)", index)) == set(in_help)


@pytest.mark.parametrize(
    "heading, words",
    [
        ("`code`", "ErrorCode"),
        ("`cause`", "RefusalCause"),
        ("`type` | What it adds", "EventType"),
    ],
)
def test_the_api_page_explains_each_fixed_word(heading: str, words: str) -> None:
    rows = (REFERENCE / "api.md").read_text().split(f"\n| {heading} |")[1].split("\n\n")[0]
    first_column = " ".join(re.findall(r"^\| (.*?) \|", rows, re.MULTILINE))
    assert set(re.findall("`(.*?)`", first_column)) == set(tables()["words"][words])


def test_a_real_scrape_has_the_metrics_and_labels_of_the_page(lab: Lab) -> None:
    server = lab.serve(
        {
            "defaults": {"expected_version": "2", "escalation": "none"},
            "receivers": {"tickets": {"type": "directory", "path": "tickets"}},
        }
    )
    server.beat("web", status="failed", version="1", instance="a", consecutive_failures=1)
    server.beat("job", type="run-started")
    server.beat("job", type="run-finished", values={"rows": 1}, last_success=1)
    assert server.request("POST", "/api/agents/job/pause").status == 200
    eventually(lambda: "heartwatch_store_size_bytes" in server.metrics(), "the store's size")
    scraped = {}
    for series in server.metrics():
        name = re.sub("_(bucket|sum|count)$", "", series.split("{")[0])
        scraped[name] = set(re.findall(r'(\w+)="', series)) - {"agent", "le"}

    page = (REFERENCE / "metrics.md").read_text().split("generated: with-database")[0]
    rows = re.findall(r"^\| `(\w+)` \| \w+ \| (.*?) \|", page, re.MULTILINE)
    assert scraped == {
        name: set(re.findall(r"`(\w+)`", re.sub(r"\(.*?\)", "", labels))) for name, labels in rows
    }
