"""From a scope to its table."""

from dataclasses import dataclass, field
from hashlib import sha256

from . import _arguments, _native
from ._arguments import File
from ._certificate import Certificate
from ._progress import Progress, is_wanted
from ._table import Table


def search(
    *,
    survey: float | str | None = None,
    out_dir: File | None = None,
    progress: Progress = None,
    **options: object,
) -> Table:
    """Find every decic field of a scope, and return the complete table.

    The options are the flags of `getdecics search` that choose the scope and the devices, with `_`
    for `-`. A list stands for a repeated flag. For example:

        search(primes=[2, 5], max_disc=10**15, field="x^2 - 5", device=["all", "cpu"], threads=8)
        search(primes="2..100", num_primes=1, subfield="any")
        search(max_disc=10**12, signature=(10, 0))

    With `survey`, a number of seconds or a text such as "2h", it spends that long on the shortest
    generators. The table is then not complete, and each further call adds to it.

    The work is kept in `out_dir`, by default a folder of the user's cache that is named after the
    scope. Ctrl-C saves it and raises KeyboardInterrupt, and the same call goes on from there.

    A terminal and a notebook get a bar, unless `progress` is True or False. It may also be a
    function of the share that is done and some words on it, which stops the search if it raises.
    """
    native = _native.Search(_arguments.flags(options))
    if out_dir is None:
        from platformdirs import user_cache_path

        name = sha256(native.identity.encode()).hexdigest()[:16]
        out_dir = (
            user_cache_path("getdecics") / f"{'search' if survey is None else 'survey'}-{name}"
        )
    directory = _arguments.path(out_dir)
    time = None if survey is None else str(survey)
    table, certificate = native.run(directory, time, is_wanted(progress), progress)
    return Table(table, Certificate(certificate) if certificate else None, directory)


@dataclass(frozen=True)
class Estimate:
    """The expected size of a search. `str` gives it for each quadratic subfield."""

    units: float
    """The number of jobs."""
    disk_bytes: float
    """The space for them and their results."""
    core_seconds: float
    """The time on one core."""
    refusal: str | None
    """Why the search is too large, if it is."""
    _text: str = field(repr=False)

    def __str__(self) -> str:
        return self._text


def estimate(**options: object) -> Estimate:
    """The size of the `search` with these options. Nothing is written."""
    text, (units, disk, seconds), refusal = _native.Search(_arguments.flags(options)).estimate()
    return Estimate(units, disk, seconds, refusal, text)
