"""openapi.json, from the router's tables and the YAML files in api/."""

import json
import re

from reference.api_source import SCHEMAS, Field, fields, schema_of, source
from reference.config_schema import DEFINITIONS, definitions, mapping_schema
from reference.operations import Operation, operations
from reference.tables import Json, tables

ABOUT = (
    "heartwatch takes heartbeats, exports them to Prometheus, and pages once per failure. While the"
    " service has no tokens, requests from its own machine need none. Later releases may add"
    " fields to any answer. api.md, beside this file, explains how to use the API."
)
SECURITY = {
    "token": {"type": "http", "scheme": "bearer", "description": "A token, or an agent's key."},
    "password": {"type": "http", "scheme": "basic", "description": "A token, with any user name."},
    "apiKey": {"type": "apiKey", "in": "header", "name": "X-Api-Key", "description": "A token."},
}


def fields_of(name: str) -> list[Field]:
    written = source("objects")[name]
    inherited = fields_of(written["extends"]) if "extends" in written else []
    return inherited + fields(written["fields"])


def object_schema(name: str) -> Json:
    written, own = source("objects")[name], fields_of(name)
    schema = {
        "type": "object",
        "description": written["about"],
        "properties": {field.name: field.schema for field in own},
        "required": [field.name for field in own if field.mark != "?"],
    }
    if "others" in written:
        others = written["others"]
        schema["additionalProperties"] = others and schema_of(others)
    return schema


def declaration_schemas() -> Json:
    """A declaration is the configuration's own agent settings, with all that those refer to."""
    keys, set_by = tables()["keys"], tables()["setBy"]
    own_key = next(key for key in keys["agent"] if key["name"] == "key")
    by_api = [key for key in keys["settings"] if set_by[key["name"]]["needs"] != "file"]
    by_job = [key for key in by_api if set_by[key["name"]]["needs"] == "self"]
    help = "The agent's secret. Without this, it keeps its key or gets a random one."
    schemas = {
        "Declaration": mapping_schema([own_key | {"hasFileForm": False, "help": help}, *by_api]),
        "OwnDeclaration": mapping_schema(by_job),
    }
    known = definitions()
    while wanted := [
        name
        for name in re.findall(DEFINITIONS + r"([\w-]+)", json.dumps(schemas))
        if f"setting-{name}" not in schemas
    ]:
        schemas |= {f"setting-{name}": known[name] for name in wanted}
    return dict(json.loads(json.dumps(schemas).replace(DEFINITIONS, SCHEMAS + "setting-")))


def content(type: str) -> Json:
    """`type` lists what a body can be, with ` or ` between: a media type, or the TYPE of JSON."""
    return {
        one
        if "/" in one
        else "application/json": {"schema": schema_of("string" if "/" in one else one)}
        for one in type.split(" or ")
        if one != "nothing"
    }


def response(type: str, meaning: str) -> Json:
    return {"description": meaning} | ({"content": content(type)} if content(type) else {})


def responses(operation: Operation) -> Json:
    found = {}
    if operation.route["role"]:
        found["401"] = response("Error", "The token is missing or unknown.")
        found["403"] = response("Error", "The caller may not do this.")
    if operation.of_healthchecks and found:
        found["401"] = response("Error", "The token is missing or unknown, or lacks the role.")
    found |= {
        one.name: response(one.type, one.meaning) for one in fields(operation.written["answers"])
    }
    other = response(operation.written.get("errors", "Error"), "Any other error.")
    return dict(sorted(found.items())) | {"default": other}


def parameters(operation: Operation) -> list[Json]:
    return [
        {
            "name": field.name,
            "in": place,
            "description": field.meaning,
            "required": place == "path" or field.mark == "!",
            "schema": schema_of(field.type),
        }
        # The server takes a list as one value with commas.
        | ({"explode": False} if field.type.endswith("[]") else {})
        for place in ("path", "query", "header")
        for field in fields(operation.written.get(place, {}))
    ]


def operation_object(operation: Operation, method: str) -> Json:
    written, role = operation.written, operation.route["role"]
    schemes = ["apiKey"] if operation.of_healthchecks else ["token", "password"]
    found = {
        "operationId": written["id"] + f"By{method.title()}" * (len(operation.methods) > 1),
        "tags": [operation.tag],
        "summary": written["summary"],
        "description": operation.description,
        "parameters": parameters(operation),
    }
    found = {name: value for name, value in found.items() if value}
    found["security"] = [{scheme: [role]} for scheme in schemes if role]
    if role:
        found["x-roles"] = operation.route["admits"]
    for mark, required in (("", True), ("?", False)):
        if "body" + mark in written and method != "GET":
            found["requestBody"] = {
                "required": required,
                "content": content(written["body" + mark]),
            }
    return found | {"responses": responses(operation)}


def openapi() -> Json:
    paths: Json = {}
    for operation in operations():
        for method in operation.methods:
            paths.setdefault(operation.path, {})[method.lower()] = operation_object(
                operation, method
            )
    words = {name: {"type": "string", "enum": all} for name, all in tables()["words"].items()}
    objects = {name: object_schema(name) for name in source("objects")}
    return {
        "openapi": "3.1.0",
        "info": {"title": "heartwatch", "version": tables()["version"], "description": ABOUT},
        "servers": [{"url": "http://127.0.0.1:10042"}],
        "tags": [{"name": tag} for tag in source("operations")],
        "paths": paths,
        "components": {
            "securitySchemes": SECURITY,
            "schemas": objects | words | declaration_schemas(),
        },
    }
