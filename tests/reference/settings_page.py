"""The tables of settings.md."""

from reference.markdown import Row, code, listed, paragraphs, shared, table
from reference.tables import Json, tables

HEADING = ("Key", "Type", "Default", "Meaning")

# How the page names each form. Any other is a table of keys, and links to that.
FORMS = {
    "text": "text",
    "path": "path",
    "url": "URL",
    "duration": "duration",
    "boolean": "boolean",
    "number": "number",
    "word": "",
    "arguments": "list of arguments",
    "escalation": "[steps](#step) or an escalation's name",
    "member": "member",
    "anything": "any YAML",
    "settings": "[agent settings](#agent-settings)",
}
ANNOTATED = {"cron-jobs": "a CronJob", "workloads": "a workload", "all": "any object"}
SETTERS = {"self": ["file", "API", "job"], "api": ["file", "API"], "file": ["file"]}


def type_of(key: Json) -> str:
    form, least, most = key["form"], key["least"], key["most"]
    one = FORMS.get(form, f"[{form.replace('-', ' ')}](#{form})")
    if form == "integer":
        one = f"integer from {least}" + ("" if most is None else f" to {most}")
    one = listed([one] * bool(one) + code(key["words"]), "or")
    return {"": one, "list": f"list of {one}", "by-name": f"{one}, by name"}[key["plural"]]


def row(key: Json) -> Row:
    names = [key["name"]] + [key["name"] + "_file"] * key["hasFileForm"]
    default = "required" if key["required"] else key["default"]
    return (listed(code(names), "or"), type_of(key), default, key["help"])


def set_by(name: str) -> str:
    offered = tables()["setBy"][name]
    places = list(SETTERS[offered["needs"]])
    if offered["flag"]:
        places.append(f"`--{name.replace('_', '-')}`")
    if offered["annotates"] in ANNOTATED:
        places.append(f"annotation on {ANNOTATED[offered['annotates']]}")
    return ", ".join(places)


def receiver_parts() -> dict[str, str]:
    receivers = tables()["receivers"]
    rows = {name: [row(key) for key in keys] for name, keys in receivers.items()}
    common = shared(rows.values(), least=len(rows) // 2)
    sections = [
        paragraphs(
            f"### `{name}`",
            table(HEADING, (one for one in own if one not in common)),
            f"It also takes {listed([one[0] for one in own if one in common])}.",
        )
        for name, own in rows.items()
    ]
    return {"receiver": table(HEADING, common), "receiver-types": paragraphs(*sections)}


def parts() -> dict[str, str]:
    keys = tables()["keys"]
    settings = keys["settings"]
    # An entry under `agents` takes every setting, and the page gives those once.
    own = {name: [key for key in rows if key not in settings] for name, rows in keys.items()}
    with_places = ((*row(key), set_by(key["name"])) for key in settings)
    return (
        {name: table(HEADING, map(row, rows)) for name, rows in own.items()}
        | {"settings": table((*HEADING, "Set in"), with_places)}
        | receiver_parts()
    )
