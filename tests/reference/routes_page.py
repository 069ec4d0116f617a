"""The generated parts of routes.md."""

import re
from itertools import groupby

from reference.api_source import fields, source
from reference.markdown import code, listed, paragraphs, table
from reference.operations import Operation, operations
from reference.tables import tables

SETTINGS = {"Declaration": "settings", "OwnDeclaration": "settings that a job may declare"}


def in_words(type: str) -> str:
    if " or " in type or "|" in type:
        return " or ".join(map(in_words, re.split(r" or |\|", type)))
    if type.endswith("?"):
        return f"{in_words(type[:-1])} or null"
    if type.endswith("[]"):
        return f"list of {in_words(type[:-2])}"
    if type == "any{}":
        return "object"
    if keyed := re.fullmatch(r"(.+)\{(\w*)\}", type):
        return f"{in_words(keyed[1])} by {in_words(keyed[2]) if keyed[2] else 'name'}"
    if words := re.fullmatch(r"one\((.+)\)", type):
        return listed(code(words[1].split()), "or")
    if type in SETTINGS:
        return f"[{SETTINGS[type]}](settings.md#agent-settings)"
    if type in tables()["words"]:
        return f"[{type}](#fixed-words)"
    if type in source("objects"):
        return f"[{type}](#{type.lower()})"
    return f"`{type}`" if "/" in type else type


def title(operation: Operation) -> str:
    return f"{', '.join(operation.methods)} {operation.path}"


def roles(operation: Operation) -> str:
    route = operation.route
    return listed(code(route["admits"]), "or") if route["role"] else "none needed"


def index_row(operation: Operation) -> tuple[str, ...]:
    anchor = re.sub(r"[^\w -]", "", title(operation).lower()).replace(" ", "-")
    return (f"[`{title(operation)}`](#{anchor})", roles(operation), operation.written["summary"])


def section(operation: Operation) -> str:
    written = operation.written
    parameters = (
        (f"`{one.name}`", place + ", required" * (one.mark == "!"), in_words(one.type), one.meaning)
        for place in ("path", "query", "header")
        for one in fields(written.get(place, {}))
    )
    answers = ((one.name, in_words(one.type), one.meaning) for one in fields(written["answers"]))
    bodies = {"body": "Body", "body?": "Optional body"}
    return paragraphs(
        f"### `{title(operation)}`",
        f"{written['summary']} {operation.description}".strip(),
        f"Role: {roles(operation)}."
        + "".join(
            f" {word}: {in_words(written[key])}." for key, word in bodies.items() if key in written
        ),
        table(("Parameter", "In", "Type", "Meaning"), parameters),
        table(("Status", "Answer", "Meaning"), answers),
    )


def object_section(name: str) -> str:
    written = source("objects")[name]
    about = written["about"]
    if "extends" in written:
        about += f" It has the fields of {in_words(written['extends'])}, and these."
    rows = (
        (f"`{one.name}`", in_words(one.type) + ", optional" * (one.mark == "?"), one.meaning)
        for one in fields(written["fields"])
    )
    return paragraphs(f"### {name}", about, table(("Field", "Type", "Meaning"), rows))


def parts() -> dict[str, str]:
    all = operations()
    groups = (
        paragraphs(f"## {tag}", *map(section, group))
        for tag, group in groupby(all, lambda operation: operation.tag)
    )
    words = ((name, ", ".join(code(words))) for name, words in tables()["words"].items())
    return {
        "index": table(("Route", "Role", "What it does"), map(index_row, all)),
        "routes": paragraphs(*groups),
        "objects": paragraphs(*map(object_section, source("objects"))),
        "words": table(("Name", "Words"), words),
    }
