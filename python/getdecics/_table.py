"""Tables of fields, and where stored ones come from."""

import json
import re
from collections.abc import Iterable, Iterator
from operator import index
from pathlib import Path
from typing import Any

from . import _arguments, _native
from ._arguments import File
from ._certificate import Certificate
from ._errors import BadInput
from ._field import Field
from ._progress import Progress
from ._scope import Scope

_PUBLISHED = Path(__file__).with_name("tables")
_FORMATS = {".json": "json", ".gp": "gp", ".sage": "sage", ".m": "magma"}


class Table:
    """Distinct fields, in the order of the absolute values of their discriminants.

    A table never changes. A long one lies in a temporary file, and is read as it is iterated.
    """

    directory: Path | None
    """Where its search keeps its work, if it comes straight from one."""

    def __init__(
        self,
        native: _native.Table,
        certificate: Certificate | None = None,
        directory: Path | None = None,
    ) -> None:
        self._native = native
        self._certificate = certificate
        self.directory = directory

    def __len__(self) -> int:
        return len(self._native)

    def __iter__(self) -> Iterator[Field]:
        return self._native.rows()

    def __getitem__(self, place: int) -> Field:
        """Read as far as this field. For many look-ups, take `list(table)` first."""
        if not -len(self) <= index(place) < len(self):
            raise IndexError("table index out of range")
        return self._native.at(index(place) % len(self))

    def __reversed__(self) -> Iterator[Field]:
        return reversed(list(self))

    def __contains__(self, polynomial: object) -> bool:
        return self.find(polynomial) is not None

    def __repr__(self) -> str:
        return f"<Table: {self.statement}>"

    @property
    def scope(self) -> Scope | None:
        """The fields that it is meant to hold, if that is known."""
        spelt = self._native.scope()
        return Scope._of(*spelt) if spelt else None

    @property
    def complete(self) -> bool:
        """Whether it is known to hold every field of its scope, with nothing taken on trust."""
        return self._native.is_complete()

    @property
    def estimated_share(self) -> float | None:
        """If it is from a survey, the share of its scope's fields that it is estimated to hold."""
        return self._native.estimated_share()

    @property
    def statement(self) -> str:
        """What it holds and lacks, in words."""
        return self._native.statement()

    def digest(self) -> str:
        """The SHA-256 by which its certificate names it."""
        return self._native.digest()

    def filter(self, **conditions: object) -> "Table":
        """The fields that meet every condition. A list allows any of its values.

        The conditions are the filters of `getdecics fields`: `group="10T4"`, `signature=(2, 4)`,
        `field="x^2 - 5"`, `min_disc`, `max_disc`, and `primes` for those that may ramify.
        """
        return Table(self._native.select(_arguments.flags(conditions)))

    def without(self, other: "Table") -> "Table":
        """The fields that are not in the other table."""
        return Table(self._native.without(other._native))

    def find(self, polynomial: object) -> Field | None:
        """The field of any irreducible decic over Q, or None if it is not in the table.

        Give a text, a list of coefficients, a polynomial of Sage or PARI, or a field.
        """
        return self._native.find(_arguments.polynomial(polynomial))

    def explain(self, polynomial: object) -> str:
        """Whether the field is in the table, and if not, why. Give what `find` takes.

        If the table is complete, and lacks a field of its scope, this raises `Invalid`.
        """
        return self._native.explain(_arguments.polynomial(polynomial))

    def save(
        self, path: File, *, format: str | None = None, columns: Iterable[str] | None = None
    ) -> None:
        """Write a file, wholly or not at all.

        The formats are "tsv", "json", "gp", "sage", "magma" and "lmfdb". By default the endings
        .json, .gp, .sage and .m choose theirs, and any other gives TSV.
        """
        path = _arguments.path(path)
        options = {"format": format or _FORMATS.get(path.suffix), "columns": columns}
        self._native.save(path, _arguments.flags(options))

    def summary(self) -> str:
        """The number of fields for each group and quadratic subfield, as TSV."""
        return self._native.text(["--summary"])

    def pandas(self, columns: Iterable[str] | None = None) -> Any:
        """A `DataFrame` with these of the command's columns. Discriminants are Python's integers."""
        import pandas

        if columns is None:
            columns = ["polredabs", "discriminant", "factorisation", "signature", "group"]
            columns += ["lmfdb_label"] if any(field.lmfdb_label for field in self) else []
        names = [columns] if isinstance(columns, str) else list(columns)
        text = self._native.text(_arguments.flags({"json": True, "columns": names}))
        rows = json.loads(text)["fields"]
        frame = pandas.DataFrame(rows, columns=names)
        for name, exact in ("discriminant", int), ("signature", tuple):
            if name in names:
                frame[name] = pandas.Series([exact(row[name]) for row in rows], dtype=object)
        return frame

    def certificate(self) -> Certificate:
        """That of its search, or the one beside its file. A table with neither raises `Error`."""
        if self._certificate is None:
            self._certificate = Certificate(self._native.certificate())
        return self._certificate


def read(
    path: File,
    *more: File,
    manifest: File | None = None,
    unchecked: bool = False,
    threads: int | None = None,
    progress: Progress = None,
) -> Table:
    """The fields of stored tables and the LMFDB's downloads, or of a search's results.

    This reads what `getdecics fields` does. PARI/GP confirms each stored row, unless a certificate
    vouches for the table or `unchecked` is set. `progress` is as for `search`.
    """
    paths: list[File] = [_arguments.path(each) for each in (path, *more)]
    units = None if manifest is None else _arguments.path(manifest)
    flags = _arguments.flags({"threads": threads})
    return Table(_native.Table.read(paths, units, unchecked, flags, progress))


def published_names() -> list[str]:
    """The names of the tables that come with the package, such as "2-3" for those two primes."""
    names = [path.stem for path in _PUBLISHED.glob("*.tsv")]

    def order(name: str) -> tuple[bool, list[int], str]:
        return name[0].isalpha(), [int(n) for n in re.findall(r"\d+", name)], name

    return sorted(names, key=order)


def published(name: str | int) -> Table:
    """A table that comes with the package, with its certificate. This needs no PARI/GP."""
    if str(name) not in (names := published_names()):
        raise BadInput(f"no published table is named {name!r}; there are {', '.join(names)}")
    return read(_PUBLISHED / f"{name}.tsv")
