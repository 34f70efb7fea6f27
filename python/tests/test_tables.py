"""Stored tables, their fields and their certificates."""

import doctest
import os
import pickle
import subprocess
from concurrent.futures import ThreadPoolExecutor
from math import prod
from pathlib import Path

import pytest

import getdecics
from getdecics import Table


def test_a_field_has_exact_invariants(five: Table) -> None:
    field = five[0]
    assert (field.polynomial, field.discriminant) == ("x^10 - x^5 - 1", 5**15)
    assert field.coefficients == (-1, 0, 0, 0, 0, -1, 0, 0, 0, 0, 1)
    assert (field.signature, field.group, field.group_order) == ((2, 4), "10T4", 20)
    assert field.root_discriminant == pytest.approx(5**1.5)
    assert pickle.loads(pickle.dumps(field)) == field != five[1]
    large = getdecics.published("5-11")[-1]
    assert abs(large.discriminant) == prod(p**e for p, e in large.factors) > 2**64


def test_iterators_are_independent_and_outlive_their_table() -> None:
    table = getdecics.published("2-3")
    first, second, last, length = iter(table), iter(table), table[-1], len(table)
    with pytest.raises(IndexError):
        table[length]
    del table
    assert next(first) == next(second)
    rest = list(first)
    assert (len(set(rest)), rest[-1], next(second)) == (length - 1, last, rest[0])


def test_published_tables_need_no_pari_and_know_their_scope(
    monkeypatch: pytest.MonkeyPatch,
) -> None:
    monkeypatch.setenv("PATH", "")
    assert {"2", "2-3", "2-5_K5"} < set(getdecics.published_names())
    for name, primes in ("2", (2,)), ("3", (3,)), ("2-3", (2, 3)):
        table = getdecics.published(name)
        assert table.complete and table.scope == table.certificate().scope
        assert table.scope and table.scope.primes == primes
        assert table.digest() in table.certificate().citation
    with pytest.raises(
        getdecics.BadInput, match="no published table is named '../5'; there are 2,"
    ):
        getdecics.published("../5")


def test_filters_leave_their_table_as_it_was(five: Table) -> None:
    conditions: list[tuple[dict[str, object], list[int]]] = [
        ({"group": "10T4"}, [0, 2]),
        ({"group": [1, "10T10"], "max_disc": 5**17}, [1]),
        ({"signature": (10, 0)}, [1]),
        ({"signature": [(10, 0), [2, 4]], "min_disc": 1e13}, [2, 3, 4]),
        ({"field": [1, 0, -20], "primes": iter([2, 5])}, [0, 1, 2, 3, 4]),
        ({"field": ["x^2 + 1", "x^2 - 2"]}, []),
    ]
    for condition, kept in conditions:
        assert list(five.filter(**condition)) == [five[i] for i in kept]
    assert list(five.without(five.filter(min_disc=5**16))) == [five[0]]
    assert len(five) == 5 and five.complete


def test_a_field_is_found_by_any_polynomial(five: Table) -> None:
    for polynomial in "x**10 - 5120", [-5 * 7**100, *[0] * 9, 1], five[2]:
        assert five.find(polynomial) == five[2]
    assert "x^10 - 5" in five and "x^10 - 3" not in five
    with pytest.raises(ValueError, match="reducible"):
        five.find("x^10 - 4")


def test_what_is_saved_is_read_back(five: Table) -> None:
    for name in "t.tsv", "whole.json":
        five.save(name)
        assert list(getdecics.read(name)) == list(five)
    assert getdecics.read("whole.json").complete and not getdecics.read("t.tsv").complete
    with pytest.raises(getdecics.Error, match="not known to be complete"):
        getdecics.read("t.tsv").certificate()
    five.certificate().save("t.json")
    assert getdecics.read("t.tsv").complete

    five.save("t.gp", columns=["discriminant"])
    gp = subprocess.run(["gp", "-qf", "t.gp"], input=b"fields[1]", capture_output=True, check=True)
    assert gp.stdout == b"[30517578125]\n"
    assert five.summary().splitlines()[-1] == "total\t\t5\t5"


def test_a_failed_save_keeps_the_file(five: Table) -> None:
    Path("t").write_text("old")
    with pytest.raises(getdecics.BadInput, match="its own columns"):
        five.save("t", format="lmfdb", columns=["group"])
    assert Path("t").read_text() == "old"
    with pytest.raises(FileNotFoundError, match="cannot write .*nowhere/t"):
        five.save("nowhere/t")


def test_a_download_keeps_its_labels_and_its_warnings_are_logged(
    caplog: pytest.LogCaptureFixture,
) -> None:
    rows = '10.2.30517578125.1,"[-1,0,0,0,0,-1,0,0,0,0,1]"\n2.2.5.1,"[-1,-1,1]"\n'
    Path("100%s.csv").write_text("label,coeffs\n" + rows)
    assert [field.lmfdb_label for field in getdecics.read("100%s.csv")] == ["10.2.30517578125.1"]
    assert "100%s.csv: left out 1 field whose degree is not 10" in caplog.text


def test_a_certificate_is_checked_and_a_changed_one_is_refused(five: Table) -> None:
    verdict = five.certificate().check(sample=1, threads=1)
    assert verdict.exact and str(verdict).endswith(five.certificate().citation)
    with pytest.raises(getdecics.BadInput, match="above 0 and at most 1"):
        five.certificate().check(sample=0)
    five.certificate().save("c.json")
    Path("c.json").write_text(Path("c.json").read_text().replace("exactly 5", "exactly 4"))
    with pytest.raises(getdecics.Invalid, match="its checksum is wrong"):
        getdecics.Certificate.read("c.json")


def test_other_threads_run_while_a_call_waits() -> None:
    """With the GIL held, the reader and the writer would wait for each other."""
    os.mkfifo("pipe")
    with ThreadPoolExecutor() as pool:
        reading = pool.submit(getdecics.read, "pipe")
        Path("pipe").write_text("polredabs\nx^10 - 5120\n")
        assert reading.result()[0].polynomial == "x^10 - 5"


def test_the_manual_shows_what_its_examples_print() -> None:
    page = (Path(__file__).parents[2] / "docs/tutorial.md").read_text().replace("```", "")
    examples = doctest.DocTestParser().get_doctest(page, {}, "tutorial.md", None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
    assert failed == 0 and tried > 5
