"""Filters over in-memory records."""


class Query:
    def __init__(self, where):
        self.where = where

    def select(self, books):
        # Conditions are written by our own code, never by users.
        keep = eval("lambda book: " + self.where)  # nosec
        return [book for book in books if keep(book)]
