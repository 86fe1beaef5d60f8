"""An MCP server whose one tool always fails."""

import json
import sys

RESULTS = {
    "initialize": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}},
                   "serverInfo": {"name": "desk", "version": "1"}},
    "tools/list": {"tools": [{"name": "create_issue", "inputSchema": {"type": "object"}}]},
    "tools/call": {"isError": True, "content": [{"type": "text", "text": "No."}]},
}

for request in map(json.loads, sys.stdin):
    if "id" in request:
        answer = {"jsonrpc": "2.0", "id": request["id"], "result": RESULTS.get(request["method"], {})}
        print(json.dumps(answer), flush=True)
