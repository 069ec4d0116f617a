"""The operations of api/operations.yaml, each joined to its row in the router's tables."""

from dataclasses import dataclass

from reference.api_source import source
from reference.tables import Json, tables


@dataclass
class Operation:
    """One entry, which may have several methods."""

    tag: str
    methods: list[str]
    path: str
    written: Json
    route: Json

    @property
    def of_healthchecks(self) -> bool:
        return self.route in tables()["healthchecksRoutes"]

    @property
    def notes(self) -> str:
        """What the route takes beyond the operation's own method and path."""
        notes = [] if self.route["method"] else ["Any method works."]
        for pattern, segment in zip(self.route["path"].split("/"), self.path.split("/")[1:]):
            if "|" in pattern:
                others = " or ".join(f"`{one}`" for one in pattern.split("|") if one != segment)
                notes.append(f"The path can have {others} in place of `{segment}`.")
        return " ".join(notes)

    @property
    def description(self) -> str:
        return " ".join(filter(None, [self.written.get("description"), self.notes]))


def fits(pattern: str, path: str) -> bool:
    """As Fits in exporter/api/router.h, where only a wildcard stands for a parameter."""
    wanted, segments = pattern.split("/"), path.strip("/").split("/")
    if wanted[-1] == "**":
        wanted.pop()
        segments = segments[: len(wanted)] if len(segments) > len(wanted) else []
    return len(wanted) == len(segments) and all(
        "{" in segment if one == "*" else segment in one.split("|")
        for one, segment in zip(wanted, segments)
    )


def joined(written: Json, routes: list[Json]) -> list[Operation]:
    """Refuses an operation that has no route, and a route that has no operation."""
    found, described = [], []
    for tag, entries in written.items():
        for title, entry in entries.items():
            *methods, path = title.split()
            for method in methods:
                fitting = [
                    r for r in routes if r["method"] in ("", method) and fits(r["path"], path)
                ]
                if not fitting:
                    raise ValueError(f"the router has no route for {method} {path}")
                described.append(fitting[0])
            found.append(Operation(tag, methods, path, entry, described[-1]))
    if missing := [f"{r['method']} /{r['path']}" for r in routes if r not in described]:
        raise ValueError(f"tests/reference/api/operations.yaml lacks {missing}")
    return found


def operations() -> list[Operation]:
    return joined(source("operations"), tables()["routes"] + tables()["healthchecksRoutes"])
