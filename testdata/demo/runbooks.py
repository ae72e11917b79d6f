"""The runbooks, and who owns them."""

from dataclasses import dataclass
from pathlib import Path

from query import Query

FOLDER = Path("runbooks").resolve()


@dataclass
class Runbook:
    title: str
    team: str


class RunbookStore:
    def __init__(self):
        self.books = [
            Runbook("Fail over the primary database", "storage"),
            Runbook("Drain a stuck payment queue", "billing"),
        ]

    def owned_by(self, team):
        query = Query(where=f"book.team == '{team.strip()}'")
        return query.select(self.books)

    def read(self, name):
        # This check is sound, so agentlint says nothing about it.
        path = (FOLDER / name).resolve()
        if not path.is_relative_to(FOLDER):
            raise PermissionError(name)
        return path.read_text()
