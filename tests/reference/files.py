"""Each generated file, and what it should hold."""

import json
from pathlib import Path

from harness.heartwatch import ROOT
from reference import commands_page, metrics_page, routes_page, settings_page
from reference.config_schema import config_schema
from reference.markdown import spliced
from reference.openapi import openapi

REFERENCE = ROOT / "docs/reference"


def generated() -> dict[Path, str]:
    pages = {
        "settings.md": settings_page.parts(),
        "commands.md": commands_page.parts(),
        "routes.md": routes_page.parts(),
        "metrics.md": metrics_page.parts(),
    }
    documents = {"config.schema.json": config_schema(), "openapi.json": openapi()}
    return {
        REFERENCE / name: spliced((REFERENCE / name).read_text(), parts)
        for name, parts in pages.items()
    } | {
        REFERENCE / name: json.dumps(document, indent=1, ensure_ascii=False) + "\n"
        for name, document in documents.items()
    }
