"""config.schema.json, against the shipped configurations and against `check-config`."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pytest
import yaml
from jsonschema import Draft7Validator

from harness.heartwatch import ROOT, command
from reference.config_schema import TOP_LEVEL
from reference.tables import Json, tables

SCHEMA = json.loads((ROOT / "docs/reference/config.schema.json").read_text())

# The top-level keys of other programs' files.
FOREIGN = {"apiVersion", "services", "route", "global", "scrape_configs"}

# How the reader refuses a value for its type alone, which the schema must then refuse too.
WRONG_TYPE = re.compile(
    r"expected (a single value|a list|a mapping|a whole number|a number|a duration|true or)"
    r"|a URL that starts with http|must be at (least|most) -?\d+$|unknown (value|key)"
)

# A mapping needs these only beside certain other keys, which the schema leaves to `check-config`.
SOMETIMES_REQUIRED = {
    "maintenance": {"cron", "duration"},
    "rotation": {"from"},
    "receiver-slack": {"channel"},
    "receiver-email": {"username", "password", "token_url", "client_id", "client_secret"},
}

# Editors read YAML 1.2, in which `off` and a date are text.
RESOLVERS = {
    first: [
        (tag, pattern)
        for tag, pattern in resolvers
        if first in ("t", "f") or not tag.endswith(("timestamp", "bool"))
    ]
    for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
}
EditorsLoader = type("EditorsLoader", (yaml.SafeLoader,), {"yaml_implicit_resolvers": RESOLVERS})


def complaints(value: object, table: str = "") -> list[str]:
    """Of the whole schema, or of its definition of one table."""
    part = {"$ref": f"#/definitions/{table}", "definitions": SCHEMA["definitions"]}
    return [
        error.message for error in Draft7Validator(part if table else SCHEMA).iter_errors(value)
    ]


def configurations(texts: list[str]) -> list[Json]:
    documents = (one for text in texts for one in yaml.load_all(text, EditorsLoader))
    return [
        one
        for one in documents
        if isinstance(one, dict) and one.keys() & SCHEMA["properties"] and not one.keys() & FOREIGN
    ]


@dataclass
class Place:
    """A mapping within a configuration, and the keys that it takes."""

    table: str
    keys: list[Json]
    mapping: Json


def places_in(mapping: Json, table: str = "") -> Iterator[Place]:
    if table == "receiver":
        table, keys = f"receiver-{mapping['type']}", tables()["receivers"][mapping["type"]]
    else:
        keys = [key for name in ([table] if table else TOP_LEVEL) for key in tables()["keys"][name]]
    yield Place(table, keys, mapping)
    for key in (key for key in keys if key["name"] in mapping):
        value, form = mapping[key["name"]], key["form"].replace("escalation", "step")
        if form not in ("receiver", *tables()["keys"]):
            continue
        for one in value.values() if key["plural"] == "by-name" else [value]:
            for item in one if isinstance(one, list) else [one]:
                if isinstance(item, dict):
                    yield from places_in(item, form)


class Sample:
    """every_key.yaml, which both judges are asked about with one change at a time."""

    def __init__(self, directory: Path) -> None:
        self.config = yaml.safe_load(Path(__file__).with_name("every_key.yaml").read_text())
        self.places = list(places_in(self.config))
        self.file = directory / "heartwatch.yaml"
        (directory / "conf.d").mkdir()
        (directory / "freeze.ics").write_text("BEGIN:VCALENDAR\nVERSION:2.0\nEND:VCALENDAR\n")
        (directory / "ca.pem").write_text(next(Path("/etc/ssl/certs").glob("*.pem")).read_text())

    def used_keys(self) -> list[tuple[Place, Json]]:
        """Each key where it first occurs. One that several tables share counts once."""
        first: dict[str, tuple[Place, Json]] = {}
        for place in self.places:
            for key in place.keys:
                if key["name"] in place.mapping:
                    first.setdefault(json.dumps(key), (place, key))
        return list(first.values())

    def judge(self, place: Place, changes: Json) -> tuple[str, list[str]]:
        """What `check-config` and the schema have against it. A change to None removes a key."""
        before = dict(place.mapping)
        place.mapping.clear()
        place.mapping |= {k: v for k, v in (before | changes).items() if v is not None}
        self.file.write_text(json.dumps(self.config))
        # The top level's other keys are judged in their own turn.
        of_schema = complaints(place.mapping if place.table else changes, place.table)
        place.mapping.clear()
        place.mapping |= before
        done = command("check-config", self.file)
        return done.stderr.strip() * (done.returncode != 0), of_schema


@pytest.fixture
def sample(tmp_path: Path) -> Sample:
    return Sample(tmp_path)


def probes(key: Json, good: Any) -> list[Any]:
    """Values on both sides of the key's type."""
    values = [{"no_such_key": {"a": []}}, good[0] if isinstance(good, list) else [good]]
    if key["form"] not in ("text", "path"):
        values.append("nonsense" if key["form"] == "boolean" else "off")
    if key["form"] == "integer":
        most = key["most"] or 2**40
        values += [key["least"] - 1, key["least"], most, most + 1]
    # A receiver of another type would need other keys.
    return values + ([] if key["name"] == "type" else list(key["words"][:3]))


def test_it_is_a_valid_schema_that_describes_every_key() -> None:
    Draft7Validator.check_schema(SCHEMA)
    for mapping in [SCHEMA, *SCHEMA["definitions"].values()]:
        for name, key in mapping.get("properties", {}).items():
            assert key["description"].endswith("."), name


def test_it_accepts_the_shipped_configurations() -> None:
    found = configurations([file.read_text() for file in (ROOT / "deploy").rglob("*.yaml")])
    assert len(found) >= 4
    assert [complaints(config) for config in found] == [[]] * len(found)


def test_it_accepts_the_manuals_configurations() -> None:
    pages = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")]
    blocks = [b for page in pages for b in re.findall(r"```yaml\n(.*?)```", page.read_text(), re.S)]
    found = configurations(blocks)
    assert len(found) >= 20
    assert [complaints(config) for config in found] == [[]] * len(found)


def test_both_accept_a_file_with_every_key(sample: Sample) -> None:
    assert complaints(sample.config) == []
    assert sample.judge(sample.places[0], {"x-anchors": {"any": "thing"}}) == ("", [])
    used = [key for _, key in sample.used_keys()]
    every_table = [*tables()["keys"].values(), *tables()["receivers"].values()]
    assert [key["name"] for keys in every_table for key in keys if key not in used] == []


def test_both_refuse_an_unknown_key_at_every_level(sample: Sample) -> None:
    for place in {place.table: place for place in sample.places}.values():
        # The second is a key that only a receiver of another type has.
        for name in ("no_such_key", "routing_key" if "chat" in place.mapping else "chat"):
            of_reader, of_schema = sample.judge(place, {name: "1"})
            assert f"unknown key '{name}'" in of_reader and of_schema, place.table
        place.mapping["no_such_key"] = "1"
        assert complaints(sample.config), f"the top level does not lead to {place.table}"
        del place.mapping["no_such_key"]


def test_both_agree_on_what_each_key_takes(sample: Sample) -> None:
    disagreements = []
    for place, key in sample.used_keys():
        for value in probes(key, place.mapping[key["name"]]):
            of_reader, of_schema = sample.judge(place, {key["name"]: value})
            if not of_reader if of_schema else WRONG_TYPE.search(of_reader):
                disagreements.append((place.table, key["name"], value, of_reader, of_schema))
    assert not disagreements, "\n".join(map(str, disagreements))


def test_both_agree_on_which_keys_are_required(sample: Sample) -> None:
    for place, key in sample.used_keys():
        name = key["name"]
        of_reader, of_schema = sample.judge(place, {name: None})
        missed = bool(of_schema) or name in SOMETIMES_REQUIRED.get(place.table, ())
        assert bool(re.search(f"'{name}'.* is required", of_reader)) == missed, (
            place.table,
            name,
            of_reader,
        )


def test_both_take_a_file_in_place_of_a_secret(sample: Sample) -> None:
    secrets = [(place, key["name"]) for place, key in sample.used_keys() if key["hasFileForm"]]
    assert len(secrets) >= 20
    for place, name in secrets:
        value = place.mapping[name]
        lines = [f"{k}: {v}" for k, v in value.items()] if isinstance(value, dict) else value
        sample.file.with_name("secret").write_text(lines[0] if isinstance(lines, list) else lines)
        assert sample.judge(place, {name: None, f"{name}_file": "secret"}) == ("", []), name
