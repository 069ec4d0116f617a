"""A client that holds each request and each answer to openapi.json."""

import json
import re
from collections.abc import Iterator
from datetime import datetime
from typing import Any
from urllib.parse import parse_qsl, urlsplit

from jsonschema import Draft202012Validator, FormatChecker

from harness.client import Reply
from harness.heartwatch import ROOT, Heartwatch
from reference.api_source import source
from reference.tables import Json

OPENAPI = json.loads((ROOT / "docs/reference/openapi.json").read_text())
OPERATIONS: dict[tuple[str, str], Json] = {
    (method.upper(), path): operation
    for path, methods in OPENAPI["paths"].items()
    for method, operation in methods.items()
}

FORMATS = FormatChecker([])
FORMATS.checks("date-time", ValueError)(
    lambda value: not isinstance(value, str) or datetime.fromisoformat(value).tzinfo
)


def closed(schema: Any) -> Any:
    """The published answers leave room for later fields. A test must not."""
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return strict | {key: closed(value) for key, value in schema.items()}


COMPONENTS = closed(OPENAPI["components"])


def name_in(schema: Json) -> str:
    return str(schema.get("$ref", "").rpartition("/")[2])


def validator(schema: Json) -> Draft202012Validator:
    return Draft202012Validator(schema | {"components": COMPONENTS}, format_checker=FORMATS)


def field_name(name: str, key: str) -> str:
    """A field that an object inherits goes by the name of the object that it comes from."""
    written = source("objects").get(name, {})
    inherited = key in COMPONENTS["schemas"].get(written.get("extends"), {}).get("properties", {})
    return field_name(written["extends"], key) if inherited else f"{name}.{key}"


def fields_in(value: Any, schema: Json) -> Iterator[str]:
    """Each `Object.field` that a valid value has, and that is not null."""
    name = name_in(schema)
    schema = COMPONENTS["schemas"].get(name, schema)
    for choice in schema.get("anyOf", []):
        if validator(choice).is_valid(value):
            yield from fields_in(value, choice)
    if isinstance(value, list) and "items" in schema:
        for item in value:
            yield from fields_in(item, schema["items"])
    if isinstance(value, dict) and schema.get("type") == "object":
        for key, member in value.items():
            if member is not None:
                yield field_name(name, key)
            inner = schema.get("properties", {}).get(key, schema["additionalProperties"])
            yield from fields_in(member, inner)


def answered_fields() -> set[str]:
    """Each `Object.field` that some answer can have."""
    names: set[str] = set()
    text = json.dumps([operation["responses"] for operation in OPERATIONS.values()])
    while fresh := set(re.findall(r'schemas/(\w+)"', text)) - names:
        names |= fresh
        text = json.dumps([COMPONENTS["schemas"][name] for name in fresh])
    schemas = {name: COMPONENTS["schemas"][name] for name in names}
    return {
        field_name(name, key) for name, one in schemas.items() for key in one.get("properties", {})
    }


def operation_at(method: str, path: str) -> tuple[str, str]:
    [found] = (
        key
        for key in OPERATIONS
        if key[0] == method
        and re.fullmatch(re.sub(r"\{\w+\}", "[^/]+", key[1].replace(".", r"\.")), path)
    )
    return found


def credentials(operation: Json, token: str) -> dict[str, str]:
    if any("apiKey" in scheme for scheme in operation["security"]):
        return {"X-Api-Key": token}
    return {"Authorization": f"Bearer {token}"} if operation["security"] and token else {}


class Contract:
    def __init__(self, server: Heartwatch) -> None:
        self.server = server
        self.succeeded: set[tuple[str, str]] = set()
        self.seen_fields: set[str] = set()

    def __call__(
        self,
        request: str,
        body: object = None,
        status: int = 200,
        token: str | None = None,
        headers: dict[str, str] | None = None,
    ) -> Any:
        """`request` is a method and a URL. Gives the answer, parsed if it is JSON."""
        method, target = request.split(" ", 1)
        url = urlsplit(target)
        key = operation_at(method, url.path)
        operation = OPERATIONS[key]
        if status < 400:
            self.succeeded.add(key)
            self.check_request(operation, [*dict(parse_qsl(url.query)), *(headers or {})], body)
        sent = credentials(operation, (self.server.token or "") if token is None else token)
        path = url._replace(scheme="", netloc="").geturl()
        reply = self.server.request(method, path, body, headers=sent | (headers or {}))
        assert reply.status == status, f"{request}: {reply.text}"
        return self.checked_answer(operation, reply)

    @staticmethod
    def check_request(operation: Json, parameters: list[str], body: object) -> None:
        assert set(parameters) <= {one["name"] for one in operation.get("parameters", [])}
        if body is None:
            assert not operation.get("requestBody", {}).get("required")
        elif isinstance(body, str):
            assert operation["requestBody"]["content"].keys() - {"application/json"}
        else:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            validator(schema).validate(body)

    def checked_answer(self, operation: Json, reply: Reply) -> Any:
        """Its status must be listed: the `default` is for what a test cannot bring about."""
        where = f"{operation['operationId']} answered {reply.status} {reply.text[:300]}"
        assert str(reply.status) in operation["responses"], where
        content = operation["responses"][str(reply.status)]["content"]
        media_type = reply.headers.get_content_type()
        assert media_type in content, f"{where} as {media_type}"
        if media_type != "application/json":
            return reply.text
        validator(content[media_type]["schema"]).validate(reply.json)
        self.seen_fields.update(fields_in(reply.json, content[media_type]["schema"]))
        return reply.json
