"""The certificate of a complete table."""

from dataclasses import dataclass

from . import _arguments, _native
from ._arguments import File
from ._progress import Progress
from ._scope import Scope


@dataclass(frozen=True)
class Verdict:
    """What the check of a true certificate has shown."""

    text: str
    """What was proved, and what was only sampled."""
    exact: bool
    """Whether all was searched again, so that the table is confirmed to be complete."""

    def __str__(self) -> str:
        return self.text


class Certificate:
    """The claim that a table is complete, which anyone can check."""

    def __init__(self, native: _native.Certificate) -> None:
        self._native = native

    @classmethod
    def read(cls, path: File, *, table: File | None = None) -> "Certificate":
        """Read a certificate. One that is damaged raises `Invalid`.

        That of a search without primes lists no fields, and its check needs their `table`, unless
        that lies beside it under the same name.
        """
        bound = None if table is None else _arguments.path(table)
        return cls(_native.Certificate.read(_arguments.path(path), bound))

    @property
    def scope(self) -> Scope:
        """The fields that it claims to list."""
        return Scope._of(*self._native.scope())

    @property
    def citation(self) -> str:
        """The claim, with the digest of the table, for a paper to quote."""
        return self._native.citation()

    def save(self, path: File) -> None:
        """Write it. As NAME.json beside NAME.tsv, it tells `read` the scope of that table."""
        self._native.save(_arguments.path(path))

    def check(
        self,
        *,
        sample: float | None = None,
        seconds: float | None = None,
        survey: float | str | None = None,
        threads: int | None = None,
        progress: Progress = None,
    ) -> Verdict:
        """Confirm the fields, and search some blocks again. A false claim raises `Invalid`.

        `sample` is the share of the blocks to search, and only 1 confirms the claim exactly.
        `seconds` limits the time instead. After a sample, a short survey looks for fields that are
        not listed. `survey` gives it another time on one core. `progress` is as for `search`.
        """
        options = {"sample": sample, "seconds": seconds, "survey": survey, "threads": threads}
        return Verdict(*self._native.check(_arguments.flags(options), progress))

    def __repr__(self) -> str:
        return f"<Certificate: {self.citation}>"
