"""config.schema.json, from the tables of keys."""

import yaml

from reference.tables import Json, tables

DEFINITIONS = "#/definitions/"
TOP_LEVEL = ("service", "team")
NUMBER = r"^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$"


def ref(name: str) -> Json:
    return {"$ref": DEFINITIONS + name}


def one_or_list(item: Json) -> Json:
    return {"anyOf": [{"type": "array", "items": item}, item]}


def by_name(value: Json) -> Json:
    return {"type": "object", "additionalProperties": {"anyOf": [value, {"type": "null"}]}}


# The forms of evaluator/config/config_key.h that are no table of keys. heartwatch reads every
# single value as text, so `3` and `"3"` are the same to it.
FORMS: Json = {
    "text": {"type": ["string", "number", "boolean"]},
    "path": {"type": ["string", "number"]},
    "url": {"type": "string", "pattern": r"://|\$\{"},
    "duration": {
        "anyOf": [
            {"type": "number", "minimum": 0},
            {"type": "string", "pattern": r"^\s*([\d.]+\s*[A-Za-z]*\s*)+$|\$\{"},
        ]
    },
    "boolean": {
        "anyOf": [
            {"type": "boolean"},
            {"type": "string", "pattern": r"^(yes|no|on|off|true|false)$|\$\{"},
        ]
    },
    "number": {"anyOf": [{"type": "number"}, {"type": "string", "pattern": NUMBER + r"|\$\{"}]},
    "word": {"type": "string", "pattern": r"\$\{"},
    "arguments": {"type": "array", "items": ref("text")},
    "escalation": {"anyOf": [one_or_list(ref("step")), ref("text")]},
    "member": {"anyOf": [one_or_list(ref("text")), by_name(one_or_list(ref("text")))]},
    "anything": {},
}


def value_schema(key: Json) -> Json:
    value = ref(key["form"])
    if key["form"] == "integer":
        bounds = {"minimum": key["least"], "maximum": key["most"]}
        whole = {"type": "integer"} | {name: n for name, n in bounds.items() if n is not None}
        value = {"anyOf": [whole, {"type": "string", "pattern": r"^\s*-?\d+\s*$|\$\{"}]}
    if key["words"]:
        value = {"anyOf": [{"enum": key["words"]}, value]}
    if key["plural"]:
        return {"list": one_or_list, "by-name": by_name}[key["plural"]](value)
    return value


def key_schema(key: Json) -> Json:
    """An empty value is the same as none."""
    value = value_schema(key)
    schema: Json = {"description": key["help"]}
    default = key["default"]
    if default.count("`") == 2 and default[0] == default[-1] == "`":
        literal = default.strip("`")
        schema["default"] = literal if literal in key["words"] else yaml.safe_load(literal)
    elif default:
        schema["description"] += f" The default is {default}."
    return schema | {"anyOf": [*value.get("anyOf", [value]), {"type": "null"}]}


def mapping_schema(keys: list[Json]) -> Json:
    properties, rules = {}, []
    for key in keys:
        names = [key["name"]]
        properties[key["name"]] = key_schema(key)
        if key["hasFileForm"]:
            names.append(key["name"] + "_file")
            help = f"A file that holds the value of `{key['name']}`."
            file = {"form": "path", "words": [], "plural": "", "default": "", "help": help}
            properties[names[1]] = key_schema(file)
        if key["required"]:
            rules.append({"anyOf": [{"required": [name]} for name in names]})
    schema = {"type": "object", "properties": properties, "additionalProperties": False}
    return schema | ({"allOf": rules} if rules else {})


def receiver_schema() -> Json:
    """Its `type` chooses the other keys."""
    receivers = tables()["receivers"]
    type_key = next(iter(receivers.values()))[0]
    choices = [
        {
            "if": {"properties": {"type": {"const": name}}, "required": ["type"]},
            "then": ref(f"receiver-{name}"),
        }
        for name in receivers
    ]
    return {
        "type": "object",
        "properties": {"type": key_schema(type_key)},
        "required": ["type"],
        "allOf": choices,
    }


def definitions() -> Json:
    mappings = {name: keys for name, keys in tables()["keys"].items() if name not in TOP_LEVEL}
    mappings |= {f"receiver-{name}": keys for name, keys in tables()["receivers"].items()}
    schemas = {name: mapping_schema(keys) for name, keys in mappings.items()}
    return FORMS | {"receiver": receiver_schema()} | schemas


def config_schema() -> Json:
    top = mapping_schema([key for name in TOP_LEVEL for key in tables()["keys"][name]])
    return {
        # The latest draft that every YAML editor knows.
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "heartwatch's configuration",
        **top,
        "type": ["object", "null"],
        "patternProperties": {"^x-": {"description": "Ignored, as a place for YAML anchors."}},
        "definitions": definitions(),
    }
