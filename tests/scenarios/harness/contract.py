"""Holds replies to docs/openapi.yaml. A field that it does not describe is a fault too."""
import pathlib
import re

import jsonschema
import yaml

ROOT = pathlib.Path(__file__).resolve().parents[3]
SPEC = yaml.load((ROOT / "docs/openapi.yaml").read_text(), yaml.CSafeLoader)


def strict(node):
    """An OpenAPI fragment as closed JSON Schema, with its references filled in."""
    if isinstance(node, list):
        return [strict(item) for item in node]
    if not isinstance(node, dict):
        return node
    if "$ref" in node:
        _, _, kind, name = node["$ref"].split("/")
        return strict(SPEC["components"][kind][name])
    result = {key: strict(value) for key, value in node.items()}
    if "properties" in result:
        result["additionalProperties"] = False
    if result.get("nullable"):
        result["type"] = [result["type"], "null"]
    return result


PATHS = strict(SPEC["paths"])
UNROUTED = {"default": strict(SPEC["components"]["responses"]["Problem"])}
PATTERNS = [(re.compile(re.sub(r"{\w+}", "[^/]+", path)), operations)
            for path, operations in PATHS.items()]


def responses(method, target):
    path = target.partition("?")[0]
    for pattern, operations in PATTERNS:
        if pattern.fullmatch(path):
            return operations.get(method.lower(), {}).get("responses", UNROUTED)
    return UNROUTED


def check_reply(method, target, reply):
    described = responses(method, target)["default" if reply.status >= 400 else str(reply.status)]
    if "content" not in described:
        assert not reply.text
        return
    schema = described["content"][reply.headers["Content-Type"].partition(";")[0]]["schema"]
    jsonschema.Draft4Validator(schema).validate(reply.text if reply.json is None else reply.json)
    if reply.status >= 400:
        assert reply.json["status"] == reply.status
        assert reply.json["code"] != "internal_error"
        assert ("Retry-After" in reply.headers) == (reply.status in (429, 503))


def check_event(target, name, data):
    jsonschema.Draft4Validator(responses("GET", target)["200"]["x-events"][name]).validate(data)


def check_link_message(target, message):
    kind = "refusal" if "code" in message else "answer" if "message" in message else "push"
    schema = responses("GET", target)["101"]["x-messages"][kind]
    jsonschema.Draft4Validator(schema).validate(message)
