//! Linear algebra modulo an integer that need not be prime.

use rug::Integer;
use rug::ops::RemRoundingAssign;

/// A divisor of the modulus other than 1 and the modulus itself, met on the way.
#[derive(Debug)]
pub struct Divisor(pub Integer);

/// A basis of the linear relations modulo q among `vectors`, which have equal lengths.
///
/// Each relation has a coefficient 1. Fails only if q is composite.
pub fn relations(vectors: Vec<Vec<Integer>>, q: &Integer) -> Result<Vec<Vec<Integer>>, Divisor> {
    let count = vectors.len();
    let mut pivots: Vec<(usize, Vec<Integer>)> = Vec::new();
    let mut relations = Vec::new();
    for (index, mut row) in vectors.into_iter().enumerate() {
        // The columns past `length` record the row as a combination of the vectors.
        let length = row.len();
        row.extend((0..count).map(|j| Integer::from(j == index)));
        for (column, pivot) in &pivots {
            let multiple = Integer::from(&row[*column] % q);
            for (entry, term) in row.iter_mut().zip(pivot) {
                *entry -= &multiple * term;
            }
        }
        row.iter_mut().for_each(|entry| entry.rem_euc_assign(q));
        match row[..length].iter().position(|entry| *entry != 0) {
            None => relations.push(row.split_off(length)),
            Some(column) => {
                let inverse = row[column].clone().invert(q);
                let inverse = inverse.map_err(|entry| Divisor(entry.gcd(q)))?;
                pivots.push((column, row.into_iter().map(|e| e * &inverse % q).collect()));
            }
        }
    }
    Ok(relations)
}
