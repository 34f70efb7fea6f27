"""Searches, their progress and their interruption, and the command."""

import multiprocessing
import os
import pty
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest

import getdecics
from getdecics import Table

COMMAND = [sys.executable, "-m", "getdecics"]

# It takes minutes, and is never finished.
LONG = "primes=[2, 3], backend='cpu', threads=1, out_dir='long'"


def test_a_search_gives_the_published_table_and_the_command_shares_its_work(five: Table) -> None:
    table = getdecics.search(primes=[5], backend="cpu")
    assert list(table) == list(five) and table.complete and table.scope == five.scope
    assert table.certificate().citation == five.certificate().citation
    assert table.directory and Path("cache/getdecics").absolute() in table.directory.parents
    assert getdecics.read(table.directory).certificate().citation == five.certificate().citation

    results = {path: path.stat().st_mtime_ns for path in table.directory.rglob("*.out")}
    assert getdecics.search(primes=5, device="cpu", threads=1).directory == table.directory
    line = ["search", "--primes", "5", "--backend", "cpu", "--out-dir", str(table.directory)]
    printed = subprocess.run(COMMAND + line, capture_output=True, text=True, check=True).stdout
    assert [row.split("\t")[0] for row in printed.splitlines()[1:]] == [f.polynomial for f in five]
    assert results and results == {path: path.stat().st_mtime_ns for path in results}


def test_a_survey_is_partial_and_checks_a_certificate(five: Table) -> None:
    table = getdecics.search(primes=[5], survey="1h", backend="cpu")
    assert list(table) == list(five) and not table.complete and "survey" in table.statement
    assert table.estimated_share and table.estimated_share > 0.99 and five.estimated_share is None
    with pytest.raises(getdecics.Error, match="not complete"):
        table.certificate()
    with pytest.raises(getdecics.BadInput, match="expected a time"):
        getdecics.search(primes=[5], survey="soon")
    assert "a survey met 5" in five.certificate().check(survey=10).text


def test_a_bound_is_exact(five: Table) -> None:
    for bound, count in (5**17, 2), (5**17 - 1, 1):
        table = getdecics.search(primes={5}, field="x^2 - 20", max_disc=bound, backend="cpu")
        assert list(table) == list(five)[:count]
        assert table.scope and table.scope.max_disc == bound


def test_a_search_by_discriminant_knows_its_scope_and_binds_its_table() -> None:
    table = getdecics.search(
        min_disc=2e8, max_disc=220_000_000, signature=(0, 5), group=["10T43"], backend="cpu"
    )
    assert table[0].discriminant == -216670707 and (scope := table.scope)
    assert (scope.primes, scope.base_fields, scope.min_disc) == (None, None, 2 * 10**8)
    assert (scope.signatures, scope.groups) == (((0, 5),), ("10T43",))
    table.save("fields.tsv")
    table.certificate().save("c.json")
    assert getdecics.Certificate.read("c.json", table="fields.tsv").check(sample=1).exact


def test_ranges_of_primes_and_quintic_subfields_are_taken() -> None:
    table = getdecics.search(primes="7..13", num_primes=1, subfield="any", backend="cpu")
    assert table.complete and (scope := table.scope)
    assert (scope.primes, scope.num_primes, scope.subfield) == ((7, 11, 13), 1, "any")
    assert list(table.filter(primes="2..11", field="x^2 + 11")) == list(getdecics.published(11))


@pytest.mark.parametrize(
    ("name", "value"),
    [("primes", 6), ("max_disc", -1), ("field", "x^2 - 4"), ("device", "--help"), ("threads", 0)],
)
def test_bad_input_gets_the_message_of_the_command(name: str, value: Any) -> None:
    options: dict[str, Any] = {"primes": 5, name: value}
    with pytest.raises(getdecics.BadInput) as raised:
        getdecics.search(**options)
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in options.items()]
    line = [*COMMAND, "search", "--out-dir=d", *flags]
    command = subprocess.run(line, capture_output=True, text=True, check=False)
    assert (command.returncode, command.stderr.splitlines()[0]) == (2, f"error: {raised.value}")


def test_each_failure_has_its_exception(monkeypatch: pytest.MonkeyPatch) -> None:
    with pytest.raises(TypeError, match="--colour"):
        getdecics.search(primes=5, colour="red")
    with pytest.raises(ValueError, match="--field: the list is empty"):
        getdecics.search(primes=5, field=[])
    with pytest.raises(getdecics.DeviceError):
        getdecics.search(primes=5, backend="opencl", platform=99)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(getdecics.Error, match="apt install pari-gp pari-galdata"):
        getdecics.search(primes=5)


def test_an_estimate_writes_nothing() -> None:
    small, large = getdecics.estimate(primes=[5]), getdecics.estimate(primes=[2, 3, 5, 7, 11])
    assert small.refusal is None and "x^2 - x - 1" in str(small)
    assert large.refusal and large.core_seconds > 1e6 * small.core_seconds
    assert not list(Path().iterdir())


def test_a_terminal_gets_a_bar_and_ctrl_c_saves_the_work() -> None:
    script = (
        f"import getdecics\ntry: getdecics.search({LONG})\n"
        "except KeyboardInterrupt: print(len(getdecics.published(5)))"
    )
    screen, terminal = pty.openpty()
    subprocess.run(["stty", "rows", "24", "cols", "160"], stdin=terminal, check=True)
    line = [sys.executable, "-c", script]
    with subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=terminal, start_new_session=True
    ) as it:
        os.close(terminal)
        shown = b""
        while not re.search(rb"\d \w+ left", shown):
            shown += os.read(screen, 4096)
        # As a terminal does, to PARI/GP too.
        os.killpg(it.pid, signal.SIGINT)
        assert it.communicate()[0] == b"5\n" and it.returncode == 0
    os.close(screen)
    assert b"% " in shown and b"/s, " in shown
    assert list(Path("long").rglob("*.checkpoint"))
    assert not getdecics.read("long").complete


def test_a_function_gets_the_progress_and_can_stop_the_search() -> None:
    def stop(share: float, words: str) -> None:
        if "/s" in words:
            raise TimeoutError(share)

    with pytest.raises(TimeoutError) as raised:
        getdecics.search(primes=[2, 3], backend="cpu", threads=1, progress=stop)
    assert 0 <= raised.value.args[0] < 1


def count_fields(prime: int) -> int:
    return len(getdecics.search(primes=prime, backend="cpu"))


def test_a_forked_child_can_search() -> None:
    assert count_fields(11) == 1
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.map(count_fields, [5]) == [5]


def test_threads_share_a_long_table_and_an_iterator() -> None:
    table = getdecics.published("disc-1e10")
    shared = iter(table)
    with ThreadPoolExecutor(4) as pool:
        first, second, *parts = pool.map(lambda rows: [*rows], [table, table, shared, shared])
    assert first == second and len(first) == len(table) == sum(map(len, parts))


def test_pari_is_reached_where_children_are_not_waited_for(five: Table) -> None:
    before = signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    try:
        assert five.find("x^10 - 5120") == five[2]
    finally:
        signal.signal(signal.SIGCHLD, before)


def test_the_command_keeps_its_name_and_dies_of_its_signal() -> None:
    version = subprocess.run([*COMMAND, "--version"], capture_output=True, text=True, check=True)
    assert version.stdout == f"getdecics {getdecics.__version__}\n"
    line = "search --primes 2,3 --backend cpu --threads 1 --out-dir long"
    flags = [*line.split(), "--first-progress-line", "0.01"]
    with subprocess.Popen(COMMAND + flags, stderr=subprocess.PIPE, text=True) as command:
        assert command.stderr and any("/s, " in line for line in command.stderr)
        command.send_signal(signal.SIGINT)
        assert "the same command goes on" in command.communicate()[1]
    assert command.returncode == -signal.SIGINT
