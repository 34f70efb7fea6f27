"""A row of a table."""

from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from typing import Any


# python/src/table.rs gives the members in this order.
@dataclass(frozen=True, repr=False, eq=False)
class Field:
    """A number field of degree 10, up to isomorphism. Isomorphic fields are equal."""

    polynomial: str
    """Its canonical polynomial in x, by PARI's `polredabs`."""
    coefficients: tuple[int, ...]
    """Those of that polynomial, from the constant one up, as Sage and the LMFDB list them."""
    discriminant: int
    """That of its ring of integers."""
    factors: tuple[tuple[int, int], ...]
    """The primes of the discriminant, in rising order, with their exponents."""
    signature: tuple[int, int]
    """The numbers of real places, and of pairs of complex ones."""
    group: str
    """Its Galois group, such as "10T4"."""
    group_order: int
    """The order of that group."""
    lmfdb_label: str | None
    """Its label, if its table was made from a download of the LMFDB that has it."""

    @property
    def root_discriminant(self) -> float:
        """The tenth root of the absolute value of the discriminant."""
        return float(abs(self.discriminant) ** 0.1)

    def sage(self, name: str = "a") -> Any:
        """SageMath's `NumberField`, whose generator has this name."""
        # Sage must be started from the top, which a part of passagemath names after itself.
        import_module("sage.all" if find_spec("sage.all") else "passagemath_pari")
        from sage.rings.number_field.number_field import NumberField
        from sage.rings.rational_field import QQ

        return NumberField(QQ["x"](list(self.coefficients)), name)

    def pari(self) -> Any:
        """PARI's `nfinit` of the polynomial, through cypari2."""
        from cypari2 import Pari

        pari = Pari()
        return pari.nfinit(pari.Polrev(list(self.coefficients)))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Field) and self.coefficients == other.coefficients

    def __hash__(self) -> int:
        return hash(self.coefficients)

    def __repr__(self) -> str:
        return f"<Field {self.polynomial}, {self.group}, discriminant {self.discriminant}>"
