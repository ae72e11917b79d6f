"""Serve tools over the Model Context Protocol on standard input and output."""

import json
import sys
from typing import Any, Protocol

PROTOCOL_VERSION = "2025-06-18"
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602


class Tool(Protocol):
    name: str
    description: str

    def run(self, code: str) -> str: ...


class ToolError(Exception):
    """A failure that the model should read."""


def describe(tool: Tool) -> dict[str, Any]:
    schema = {
        "type": "object",
        "properties": {"code": {"type": "string"}},
        "required": ["code"],
    }
    return {"name": tool.name, "description": tool.description, "inputSchema": schema}


def call(tool: Tool, arguments: dict[str, Any]) -> dict[str, Any]:
    try:
        text, failed = tool.run(arguments["code"]), False
    except ToolError as error:
        text, failed = str(error), True
    return {"content": [{"type": "text", "text": text}], "isError": failed}


def answer(tool: Tool, method: str, params: dict[str, Any]) -> dict[str, Any]:
    if method == "initialize":
        return {
            "result": {
                "protocolVersion": PROTOCOL_VERSION,
                "capabilities": {"tools": {}},
                "serverInfo": {"name": tool.name, "version": "1.0"},
            }
        }
    if method == "tools/list":
        return {"result": {"tools": [describe(tool)]}}
    if method != "tools/call":
        return {"error": {"code": METHOD_NOT_FOUND, "message": f"no method {method}"}}
    if params.get("name") != tool.name or "code" not in params.get("arguments", {}):
        return {"error": {"code": INVALID_PARAMS, "message": "no such tool or no code"}}
    return {"result": call(tool, params["arguments"])}


def serve(tool: Tool) -> None:
    for line in sys.stdin:
        request = json.loads(line)
        if "id" in request:  # A notification has none, and gets no answer.
            reply = answer(tool, request["method"], request.get("params") or {})
            message = {"jsonrpc": "2.0", "id": request["id"], **reply}
            print(json.dumps(message), flush=True)
