//! The modulus of a unit: a matrix of ideals and exponents, and its product.

use crate::ideal::whole_ring;
use crate::syntax::Result;
use crate::syntax::cursor::Cursor;
use crate::{Element, Modulus, QuadraticField};

const MAX_ROWS: usize = 64;
const MAX_EXPONENT: i64 = 64;

/// The coordinates (u, v) of an element. [`span`] reduces them below 2⁶¹ before it multiplies.
type Point = (i128, i128);

/// Reads `[P, 2; Q, 7]` or `Mat([P, 3])`, or one of PARI's two spellings of an empty matrix.
pub fn parse(line: &mut Cursor, field: QuadraticField) -> Result<Modulus> {
    let mut product = whole_ring();
    if line.eat_phrase("matrix(0,2)") || line.eat_phrase("[;]") {
        return Ok(product);
    }
    let wrapped = line.eat_phrase("Mat(");
    line.expect(b'[', "the modulus, such as `[P, 2; Q, 7]` or `Mat([P, 3])`")?;
    for row in 1.. {
        let place = line.mark();
        if row > MAX_ROWS {
            return Err(place.error(format!("the modulus may have at most {MAX_ROWS} rows")));
        }
        let ideal = ideal(line, field)?;
        line.expect(b',', "`,` and the exponent of the ideal")?;
        let exponent_place = line.mark();
        let exponent = line.integer("an exponent", MAX_EXPONENT)?;
        if exponent < 0 {
            return Err(exponent_place.error("an exponent cannot be negative"));
        }
        for _ in 0..exponent {
            let [[a, b], [c, d]] = [product.basis(), ideal.basis()];
            let generators = [(a, c), (a, d), (b, c), (b, d)].map(|(x, y)| times(field, x, y));
            product = span(a.u * c.u, &generators, place)?;
        }
        if !line.eat(b';') {
            break;
        }
    }
    line.expect(b']', "`;` or `]` after a row of the modulus")?;
    if wrapped {
        line.expect(b')', "`)` to close `Mat(`")?;
    }
    Ok(product)
}

/// Reads a prime ideal `[p, [u, v]~, e, f, τ]`, or a basis `[a, b; c, d]` in columns.
fn ideal(line: &mut Cursor, field: QuadraticField) -> Result<Modulus> {
    let place = line.mark();
    line.expect(b'[', "an ideal, `[p, [u, v]~, e, f, t]` or `[a, b; c, d]`")?;
    let mut ahead = *line;
    ahead.big_integer("an integer")?;
    ahead.expect(b',', "`,` inside an ideal")?;
    if ahead.peek() != Some(b'[')
        && ahead.big_integer("an integer or a column").is_ok()
        && ahead.eat(b';')
    {
        basis(line, field, place)
    } else {
        prime_ideal(line, field, place)
    }
}

fn basis(line: &mut Cursor, field: QuadraticField, place: Cursor) -> Result<Modulus> {
    let mut entries = [0; 4];
    for (entry, after) in entries.iter_mut().zip([",", ";", ",", "]"]) {
        *entry = line.integer("an entry of a basis", Modulus::MAX_ENTRY)?;
        line.expect_phrase(after)?;
    }
    let [a, b, c, d] = entries;
    let index = (a * d - b * c).abs();
    if index == 0 {
        return Err(place.error("this matrix is not an ideal: its columns are dependent"));
    }
    let lattice = span(index, &[(a.into(), c.into()), (b.into(), d.into())], place)?;
    let holds = |x| lattice.reduce(field.mul(x, Element::new(0, 1))) == Element::ZERO;
    if !lattice.basis().into_iter().all(holds) {
        return Err(place.error(
            "this matrix is not an ideal of K: it is not closed under multiplication by w",
        ));
    }
    Ok(lattice)
}

fn prime_ideal(line: &mut Cursor, field: QuadraticField, place: Cursor) -> Result<Modulus> {
    let p = i64::from(line.prime()?);
    line.expect_phrase(",")?;
    let generator = line.element(i64::MAX)?;
    line.expect(b',', "`,` and e in a prime ideal `[p, [u, v]~, e, f, t]`")?;
    let e = line.natural("the ramification index e")?;
    line.expect(b',', "`,` and f in a prime ideal `[p, [u, v]~, e, f, t]`")?;
    let f = line.natural("the residue degree f")?;
    line.expect(b',', "`,` and t in a prime ideal `[p, [u, v]~, e, f, t]`")?;
    skip_tau(line)?;
    line.expect(b']', "`]` to close a prime ideal")?;

    let x = Element::new(generator.u % p, generator.v % p);
    let by = |y| times(field, x, y);
    let ideal = span(p, &[by(Element::ONE), by(Element::new(0, 1))], place)?;
    let actual = match rug::Integer::from(field.discriminant()).kronecker(&p.into()) {
        0 => (2, 1),
        1 => (1, 1),
        _ => (1, 2),
    };
    if ideal.norm() != p.pow(actual.1 as u32) {
        let Element { u, v } = generator;
        return Err(place.error(format!("{p} and [{u}, {v}]~ do not generate a prime ideal of K")));
    }
    if (e, f) != actual {
        let (e, f) = actual;
        return Err(place.error(format!("a prime ideal of K above {p} has e = {e} and f = {f}")));
    }
    Ok(ideal)
}

/// Steps over the last entry of a prime ideal: by PARI's version an integer, a column or a matrix.
fn skip_tau(line: &mut Cursor) -> Result<()> {
    if !line.eat(b'[') {
        return line.big_integer("an integer, a column or a matrix").map(drop);
    }
    let row = |line: &mut Cursor| {
        line.big_integer("an integer")?;
        line.expect_phrase(",")?;
        line.big_integer("an integer")
    };
    row(line)?;
    if line.eat(b';') {
        row(line)?;
        line.expect_phrase("]")
    } else {
        line.expect_phrase("]~")
    }
}

/// x·y, for coordinates below 2³¹: at most 2⁸³.
fn times(field: QuadraticField, x: Element, y: Element) -> Point {
    let [xu, xv, yu, yv, t, n] = [x.u, x.v, y.u, y.v, field.t(), field.n()].map(i128::from);
    (xu * yu - n * xv * yv, xu * yv + xv * yu + t * xv * yv)
}

/// The lattice spanned by `generators` and by `period` times the ring, for 0 < `period` ≤ 2⁶¹.
fn span(period: i64, generators: &[Point], place: Cursor) -> Result<Modulus> {
    let period = i128::from(period);
    let (mut m11, mut second) = (period, (0, period));
    for &(u, v) in generators {
        // Euclid's algorithm on the w-coordinates leaves a rational vector.
        let mut other = (u.rem_euclid(period), v.rem_euclid(period));
        while other.1 != 0 {
            let q = second.1 / other.1;
            let rest = ((second.0 - q * other.0).rem_euclid(period), second.1 % other.1);
            (second, other) = (other, rest);
        }
        m11 = num_integer::gcd(m11, other.0);
    }
    Modulus::new(m11 as i64, (second.0 % m11) as i64, second.1 as i64).ok_or_else(|| {
        let max = Modulus::MAX_ENTRY;
        place.error(format!("the modulus is too large: the limit for its Hermite basis is {max}"))
    })
}
