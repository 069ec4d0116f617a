"""What the router's tables cannot say of the API, which is written in the YAML files in api/.

A field or a parameter is `name: TYPE -- Its meaning.` A field whose name ends in `?` may be absent,
and a parameter whose name ends in `!` is required. A TYPE is one of these:

    string, integer, number, boolean, null, time, any
    Agent       a name from objects.yaml, or one of the code's lists of fixed words
    one(a b)    one of these words
    T?          T or null
    T[]         a list of T
    T{}         an object of T, with any keys
    T{State}    an object of T, with a key for each of those fixed words
    T|U         either
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import yaml

from reference.tables import Json, tables

SCHEMAS = "#/components/schemas/"
PLAIN: Json = {
    name: {"type": name} for name in ("string", "integer", "number", "boolean", "null")
} | {
    "time": {"type": "string", "format": "date-time"},
    "any": {},
}


@cache
def source(name: str) -> Json:
    return dict(yaml.safe_load((Path(__file__).parent / "api" / f"{name}.yaml").read_text()))


def schema_of(type: str) -> Json:
    if "|" in type:
        return {"anyOf": [schema_of(one) for one in type.split("|")]}
    if type.endswith("?"):
        return {"anyOf": [schema_of(type[:-1]), {"type": "null"}]}
    if type.endswith("[]"):
        return {"type": "array", "items": schema_of(type[:-2])}
    if type.endswith("{}"):
        return {"type": "object", "additionalProperties": schema_of(type[:-2])}
    if keyed := re.fullmatch(r"(.+)\{(\w+)\}", type):
        keys = tables()["words"][keyed[2]]
        properties = dict.fromkeys(keys, schema_of(keyed[1]))
        return {"type": "object", "properties": properties, "required": keys}
    if words := re.fullmatch(r"one\((.+)\)", type):
        return {"type": "string", "enum": words[1].split()}
    return dict(PLAIN.get(type, {"$ref": SCHEMAS + type}))


@dataclass
class Field:
    name: str
    mark: str
    type: str
    meaning: str

    @property
    def schema(self) -> Json:
        return schema_of(self.type) | {"description": self.meaning}


def fields(written: Json) -> list[Field]:
    found = []
    for key, text in written.items():
        name = str(key).rstrip("?!")
        found.append(Field(name, str(key).removeprefix(name), *text.split(" -- ", 1)))
    return found
