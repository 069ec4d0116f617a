"""The code's own tables, as exporter/cli/reference_tables.cc prints them."""

import json
from functools import cache
from typing import Any

from harness.heartwatch import command

Json = dict[str, Any]


@cache
def tables() -> Json:
    done = command("reference-tables")
    done.check_returncode()
    return dict(json.loads(done.stdout))
