//! Searches a part of a unit.

use martinet::native::Outcome;
use martinet::quintic::Coefficients;
use martinet::{Control, Decic};
use sha2::{Digest, Sha256};

use super::files::Opened;
use crate::error::{Error, Result};
use crate::os::gp;

const FUNCTIONS: &str = include_str!("extensions.gp");

/// The most quintics for one call.
const CHUNK: usize = 4096;

/// Its witnesses, and the decics of the quadratic extensions of their fields.
pub fn search(
    Opened { unit, search }: &Opened,
    index: usize,
    control: &Control,
) -> Result<Outcome> {
    let question = search.question();
    let least = question.min_disc.clone().unwrap_or_default();
    let most = question.max_disc.as_ref().map_or("oo".into(), ToString::to_string);
    let real_places = question.real_places.clone().unwrap_or(vec![0, 2, 4, 6, 8, 10]);
    let mut calls = Vec::new();
    for (slice, keys) in search.slices(unit.part(index)) {
        let band = <[u64; 2]>::from(slice.discriminants().into_inner());
        for quintics in slice.survivors(keys, control)?.chunks(CHUNK) {
            let norms = search.norms(slice);
            calls.push(format!(
                "witnesses({quintics:?}, {band:?}, {norms:?}, [{least}, {most}], {real_places:?})"
            ));
        }
    }
    let mut outcome = Outcome::default();
    let lines =
        (!calls.is_empty()).then(|| gp::evaluate(FUNCTIONS, &calls, control)).transpose()?;
    for line in lines.into_iter().flatten() {
        let unread =
            |why| format!("PARI/GP gave an answer that cannot be read ({why}): {line:.300}");
        let witnesses: Vec<(Coefficients, Vec<[i64; 11]>)> =
            serde_json::from_str(&line).map_err(|why| Error::Failed(unread(why)))?;
        for (quintic, decics) in witnesses {
            let numbers = quintic.iter().chain(decics.as_flattened());
            let digest =
                numbers.fold(Sha256::new(), |sha, n| sha.chain_update(n.to_le_bytes())).finalize();
            let hash = u64::from_le_bytes(*digest.first_chunk().expect("it has 32 bytes"));
            (outcome.witnesses, outcome.hash) =
                (outcome.witnesses + 1, outcome.hash.wrapping_add(hash));
            outcome.decics.extend(decics.into_iter().map(Decic));
        }
    }
    outcome.decics.sort_unstable_by_key(|decic| decic.0);
    Ok(outcome)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The fields have 5, 3 and 1 real places, and the third has the class number 2.
    #[test]
    fn the_extensions_of_a_field_are_those_of_its_square_classes() {
        let call = |(f, primes)| {
            format!(
                "my(bnf = bnfinit({f}, 1), S = concat([idealprimedec(bnf, p) | p <- {primes}]), units, kummer, own); \
                 if (bnfsunit(bnf, S)[5][1] != 1, error()); \
                 units = concat([[-1], bnf.fu, bnfsunit(bnf, S)[1]]); \
                 kummer = [factorback(units, vector(#units, i, bittest(k, i - 1))) | k <- [1..2^#units - 1]]; \
                 kummer = [[decic(bnf.nf, u), idealnorm(bnf, rnfdisc(bnf, x^2 - u)[1])] | u <- kummer]; \
                 own = concat([[[f, n] | f <- extensions(bnf, [n], [0, 2, 4, 6, 8, 10])] | n <- divisors(2^10 * vecprod({primes})^5)]); \
                 print(vecsort(kummer) == vecsort(own) && abs(nfdisc(Pol(own[1][1]))) == bnf.disc^2 * own[1][2], \" \", bnf.r1, \" \", bnf.no)"
            )
        };
        let fields = [
            ("y^5 + y^4 - 4*y^3 - 3*y^2 + 3*y + 1", "[2]"),
            ("y^5 - y^3 - 2*y^2 + 1", "[2, 3]"),
            ("y^5 - 3*y^4 + y^3 + 5*y^2 + 3*y - 5", "[2]"),
        ];
        let lines = gp::evaluate(FUNCTIONS, &fields.map(call), &Control::default()).unwrap();
        assert_eq!(lines, ["1 5 1", "1 3 1", "1 1 2"]);
    }

    /// The class groups are C3, C4 and C2 × C2, and the last field has units of hundreds of bits.
    #[test]
    fn the_extensions_of_a_field_are_those_of_class_field_theory() {
        let reference = "by_conductor(bnf, ideal) = {
            my(bnr = bnrinit(bnf, [ideal, vector(bnf.r1, i, 1)]));
            my(groups = [H | H <- subgrouplist(bnr, [2], 1), bnrconductor(bnr, H)[1] == ideal]);
            [decic(bnf.nf, poldisc(bnrclassfield(bnr, H)[1])) | H <- groups];
        }\n";
        let call = |f| {
            format!(
                "my(bnf = bnfinit({f}, 1), own = vecsort(extensions(bnf, [1..32], [0, 2, 4, 6, 8, 10]))); \
                 print(own == vecsort(concat([by_conductor(bnf, it) | it <- concat(ideallist(bnf, 32))])), \" \", bnf.cyc)"
            )
        };
        let fields = [
            "y^5 - 2*y^4 + 10*y^3 - 10*y^2 + 10*y + 6",
            "y^5 - y^4 - 12*y^3 + 37*y^2 - 49*y + 36",
            "y^5 - 48*y^3 - 230*y^2 - 458*y - 373",
            "y^5 - 2*y^4 + 20*y^3 - 25*y^2 - 4*y - 18",
        ];
        let functions = FUNCTIONS.to_owned() + reference;
        let lines = gp::evaluate(&functions, &fields.map(call), &Control::default()).unwrap();
        assert_eq!(lines, ["1 [3]", "1 [4]", "1 [2, 2]", "1 []"]);
    }
}
