"""An on-call assistant. It is flawed on purpose, as a sample for agentlint: do not deploy it."""

from mcp.server.fastmcp import FastMCP

import diagnostics
from runbooks import RunbookStore

server = FastMCP("on-call")
store = RunbookStore()


@server.tool()
def find_runbooks(team: str, limit: int = 5) -> list[str]:
    """List the titles of the runbooks that a team owns."""
    return [book.title for book in store.owned_by(team)[:limit]]


@server.tool()
def read_runbook(name: str) -> str:
    """Return the text of one runbook."""
    return store.read(name)


@server.tool()
def check_host(command: str) -> str:
    """Run a read-only diagnostic command on this host."""
    return diagnostics.run(command)


if __name__ == "__main__":
    server.run()
