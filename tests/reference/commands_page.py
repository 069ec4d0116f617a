"""The generated parts of commands.md."""

import re

from reference.markdown import Row, listed, paragraphs, shared, table
from reference.tables import Json, tables

HEADING = ("Argument", "Meaning")
SHARED_BY = 3  # A flag that so many commands have is described once.


def sentence(help: str) -> str:
    """Help is plain text, in which Markdown would join the dashes of a flag."""
    return re.sub(r"(?<!\S)(--[\w-]*|HEARTWATCH_\w+)", r"`\1`", help) + "."


def row(argument: Json) -> Row:
    name, choices = argument["name"], "|".join(argument["choices"])
    if name.startswith("-") and argument["takesValue"]:
        return (f"`{name} {choices or 'VALUE'}`", sentence(argument["help"]))
    one_of = f" It is {listed([f'`{one}`' for one in argument['choices']], 'or')}."
    return (f"`{name}`", sentence(argument["help"]) + one_of * bool(choices))


def usage(command: Json) -> str:
    words = ["heartwatch", command["name"]]
    for argument in command["arguments"]:
        if argument["required"]:
            words.append(row(argument)[0].strip("`"))
        elif not argument["name"].startswith("-"):
            words.append(f"[{argument['name']}]")
    return " ".join(words)


def section(command: Json, common: list[Row]) -> str:
    rows = [row(argument) for argument in command["arguments"]]
    also = [f"`{one[0].strip('`').split()[0]}`" for one in rows if one in common]
    return paragraphs(
        f"### {command['name']}",
        f"`{usage(command)}`",
        sentence(command["summary"]),
        table(HEADING, (one for one in rows if one not in common)),
        f"It takes the [shared flags](#shared-flags) {listed(also)}." * bool(also),
        f"```sh\n{command['footer'].removeprefix('Example: ')}\n```",
    )


def parts() -> dict[str, str]:
    commands = tables()["commands"]
    flags = (
        [row(argument) for argument in command["arguments"] if argument["name"].startswith("-")]
        for command in commands
    )
    common = shared(flags, SHARED_BY)
    return {
        "shared-flags": table(HEADING, common),
        "commands": paragraphs(*(section(command, common) for command in commands)),
    }
