"""The parts of a cluster's job that are done. docs/cluster.md describes the format."""

import json
import sqlite3
import zlib
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from ._errors import Error

_APPLICATION = int.from_bytes(b"cuin")
_VERSION = 1
_SCHEMA = f"""
    BEGIN;
    PRAGMA application_id = {_APPLICATION};
    PRAGMA user_version = {_VERSION};
    CREATE TABLE job (options TEXT NOT NULL, part_frames INTEGER NOT NULL);
    CREATE TABLE parts (
        number INTEGER PRIMARY KEY,
        fingerprint TEXT NOT NULL,
        processor TEXT NOT NULL,
        records BLOB NOT NULL
    );
    COMMIT;
"""


class State:
    """With no path, it is a temporary file. Parts wait here for their turn to be merged."""

    def __init__(self, path: str, options: dict[str, Any]) -> None:
        self._path, self._options = path, options
        try:
            self._database = sqlite3.connect(Path(path).absolute() if path else "", timeout=0)
            with ExitStack() as unless_sound:
                unless_sound.callback(self._database.close)
                self._check()
                unless_sound.pop_all()
        except sqlite3.Error as error:
            raise Error(f"the state file {path} cannot be used: {error}", "unreadable") from None

    def _check(self) -> None:
        ask = self._database.execute
        # A second run would do each part again.
        ask("PRAGMA locking_mode = EXCLUSIVE")
        if ask("PRAGMA page_count").fetchone()[0] == 0 and not self._has_bytes():
            self._database.executescript(_SCHEMA)
        if ask("PRAGMA application_id").fetchone()[0] != _APPLICATION:
            raise sqlite3.Error("it is another kind of file")
        if (version := ask("PRAGMA user_version").fetchone()[0]) > _VERSION:
            raise sqlite3.Error(f"a newer cudaintra wrote it, in version {version}")
        self._database.executescript("BEGIN EXCLUSIVE; COMMIT;")
        for (text,) in ask("SELECT options FROM job").fetchall():
            stored, given = json.loads(text), json.loads(json.dumps(self._options))
            if changed := [name for name in stored if stored[name] != given.get(name)]:
                raise sqlite3.Error(f"it is of a run with another {changed[0]}")

    def _has_bytes(self) -> bool:
        return bool(self._path) and Path(self._path).stat().st_size > 0

    def part_frames(self, otherwise: int) -> int:
        """A job keeps its parts, however many workers it has later."""
        if row := self._database.execute("SELECT part_frames FROM job").fetchone():
            return int(row[0])
        with self._database:
            self._database.execute(
                "INSERT INTO job VALUES (?, ?)", (json.dumps(self._options), otherwise)
            )
        return otherwise

    def fingerprints(self) -> dict[int, str]:
        return dict(self._database.execute("SELECT number, fingerprint FROM parts"))

    def add(self, number: int, fingerprint: str, processor: str, compressed: bytes) -> None:
        with self._database:
            self._database.execute(
                "INSERT OR REPLACE INTO parts VALUES (?, ?, ?, ?)",
                (number, fingerprint, processor, compressed),
            )

    def part(self, number: int) -> tuple[str, bytes]:
        """Its processor and its records."""
        query = "SELECT processor, records FROM parts WHERE number = ?"
        processor, compressed = self._database.execute(query, (number,)).fetchone()
        try:
            return processor, zlib.decompress(compressed)
        except zlib.error as error:
            raise Error(f"the state file {self._path} is damaged: {error}") from None

    def close(self, *, is_finished: bool) -> None:
        """A finished job's state goes, so that the next run checks the files again."""
        self._database.close()
        if is_finished and self._path:
            Path(self._path).unlink()
