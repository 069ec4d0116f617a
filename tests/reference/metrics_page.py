"""The tables of metrics.md."""

from typing import Any

from prometheus_client import parser

from reference.markdown import Row, code, listed, table
from reference.tables import tables

HEADING = ("Name", "Type", "Labels", "Meaning")


def rows_of(scrape: str) -> list[Row]:
    """A label that has several values in an idle instance has just those, so they are listed."""
    rows: list[Row] = []
    parse: Any = parser.text_string_to_metric_families  # Only its later releases have types.
    for family in parse(scrape):
        values: dict[str, list[str]] = {}
        for sample in family.samples:
            for label, value in sample.labels.items():
                values.setdefault(label, []).append(value)
        values.pop("le", None)
        labels = [
            f"`{label}`" + f" ({listed(code(sorted(set(seen))), 'or')})" * (len(set(seen)) > 1)
            for label, seen in values.items()
        ]
        name = family.name + "_total" * (family.type == "counter")
        rows.append((f"`{name}`", family.type, ", ".join(labels), family.documentation))
    return sorted(rows)


def parts() -> dict[str, str]:
    agents = (
        (f"`{one['name']}`", one["type"], ", ".join(code(one["labels"])), one["help"])
        for one in tables()["agentMetrics"]
    )
    own = rows_of(tables()["scrape"])
    with_database = [row for row in rows_of(tables()["scrapeWithDatabase"]) if row not in own]
    return {
        "agents": table(HEADING, agents),
        "own": table(HEADING, own),
        "with-database": table(HEADING, with_database),
    }
