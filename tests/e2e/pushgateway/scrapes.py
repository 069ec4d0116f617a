"""What a gateway has been pushed, in a form that two can be compared in."""

import json
from typing import Any

from prometheus_client.parser import text_string_to_metric_families

from harness.client import request

OWN = ("heartwatch_", "go_", "process_", "pushgateway_")
TIMES = ("push_time_seconds", "push_failure_time_seconds")


def scraped(port: int, path: str = "/metrics") -> list[Any]:
    """Each series with its type and value. Of a time, only whether it is set."""
    reply = request(port, "GET", path)
    assert reply.status == 200, reply.text
    series = []
    for family in text_string_to_metric_families(reply.text):  # type: ignore[no-untyped-call]
        for name, labels, value, *_ in family.samples:
            if name in TIMES:
                value = value > 0
            if not name.startswith(OWN):
                series.append((name, sorted(labels.items()), family.type, repr(value)))
    return sorted(series)


def listed(port: int) -> list[Any]:
    # Pushgateway keeps the sign of a zero here, though not in a scrape.
    groups = json.loads(request(port, "GET", "/api/v1/metrics").text.replace('"-0"', '"0"'))["data"]
    for group in groups:
        for name in group.keys() - {"labels", "last_push_successful"}:
            family = group[name]
            del family["time_stamp"]
            family["metrics"].sort(key=lambda metric: sorted(metric["labels"].items()))
            for metric in family["metrics"]:
                metric.get("buckets", {}).pop("+Inf", None)  # Listed there only if it was pushed.
            if name in TIMES:
                del family["help"]
                family["metrics"][0]["value"] = family["metrics"][0]["value"] != "0"
    return sorted(groups, key=lambda group: sorted(group["labels"].items()))
