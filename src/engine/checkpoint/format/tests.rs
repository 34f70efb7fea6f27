use std::fmt::Debug;

use martinet::getdecics::{Counts, Position};
use martinet::native::Outcome;
use martinet::{Decic, Element};

use super::*;
use crate::method::getdecics::GetDecics;
use crate::method::native::Native;
use crate::method::native_v1::NativeV1;
use crate::method::{Files, KnownUnit, Parts, Searching};

const UNIT: &str = "x^2 + 1\n[2, 5]\n[Mat([[2, [1, 1]~, 2, 1, 1], 3]), 1000000, \
                    [[0, 0]~, [0, 0]~, [0, 0]~, [0, 0]~, [1, 0]~]]\n0.8\n";

fn getdecics_unit(text: &str) -> <GetDecics as Files>::Unit {
    GetDecics::parse_unit("unit".as_ref(), text).unwrap()
}

fn number(rng: &mut fastrand::Rng) -> i64 {
    match rng.u8(..4) {
        0 => i64::MIN,
        1 => i64::MAX,
        _ => rng.i64(..) >> rng.u32(..64),
    }
}

fn decics(rng: &mut fastrand::Rng) -> Vec<Decic> {
    (0..rng.u8(..4)).map(|_| Decic([(); 11].map(|()| number(rng)))).collect()
}

fn random_native_v1(rng: &mut fastrand::Rng) -> Checkpoint<NativeV1> {
    let elapsed = Duration::from_millis(rng.u64(..));
    let witnesses = rng.u64(..) >> rng.u32(..64);
    let part = Outcome { witnesses, hash: rng.u64(..), decics: decics(rng) };
    Checkpoint { found: Parts::new(&vec![part; rng.usize(..3)]), elapsed, finished: false }
}

/// In the first part of the first known unit.
fn random_native(rng: &mut fastrand::Rng) -> Checkpoint<Native> {
    let unit = KnownUnit::<Native>::built_in(Native::KNOWN_UNITS)[0].unit();
    let found = serde_json::json!({
        "until": unit.blocks[0].until,
        "candidates": rng.u64(..),
        "microseconds": rng.u64(..),
        "witnesses": [[0, rng.u32(..), rng.u64(..)]],
        "decics": Vec::from_iter(decics(rng).iter().map(|decic| (0, decic.0))),
    });
    let elapsed = Duration::from_millis(rng.u64(..));
    Checkpoint { found: serde_json::from_value(found).unwrap(), elapsed, finished: false }
}

fn random_getdecics(rng: &mut fastrand::Rng) -> Checkpoint<GetDecics> {
    let [a5, a2, a3] = [(); 3].map(|()| Element::new(number(rng), number(rng)));
    let mut found = Checkpoint::<GetDecics>::start().found;
    found.next = Position { vector: rng.u64(..), a5, a2 };
    (found.next_a3, found.decics) = (rng.bool().then_some(a3), decics(rng));
    let unramified = found.decics.len() as u64;
    found.counts = Counts {
        inspected: rng.u64(20..),
        square_discriminant: rng.u64(10..20),
        irreducible: rng.u64(unramified..10),
        unramified,
    };
    Checkpoint { found, elapsed: Duration::from_millis(rng.u64(..)), finished: rng.bool() }
}

fn mutated(text: &str, rng: &mut fastrand::Rng) -> String {
    const PIECES: [&str; 9] =
        ["-", "[", "]", ",", "\n", " ", "1e999", "null", "99999999999999999999"];
    let mut bytes = Vec::from(text);
    for _ in 0..rng.usize(1..4) {
        let start = rng.usize(..=bytes.len());
        let end = rng.usize(start..=bytes.len().min(start + 8));
        let replacement = match rng.u8(..5) {
            0 => Vec::new(),
            1 => vec![rng.u8(..)],
            2 => vec![rng.digit(10) as u8],
            3 => bytes[start..end].repeat(2),
            _ => rng.choice(PIECES).unwrap().into(),
        };
        bytes.splice(start..end, replacement);
    }
    String::from_utf8_lossy(&bytes).into()
}

fn assert_damage_is_rejected<M: Method<Found: Debug>>(
    unit: &M::Unit,
    random: fn(&mut fastrand::Rng) -> Checkpoint<M>,
) {
    let effort: usize = std::env::var("GETDECICS_TEST_EFFORT").map_or(1, |e| e.parse().unwrap());
    let (fingerprint, mut rng) = (M::fingerprint(unit), fastrand::Rng::with_seed(2));
    let again = |text: &str| Checkpoint::<M>::decode(text, unit).map(|it| it.encode(&fingerprint));
    for _ in 0..4 {
        let text = random(&mut rng).encode(&fingerprint);
        for length in 0..text.len() {
            assert!(again(&text[..length]).is_err(), "cut to {length}");
        }
        for bit in 0..8 * text.len() {
            let mut flipped = Vec::from(&*text);
            flipped[bit / 8] ^= 1 << (bit % 8);
            assert!(again(&String::from_utf8_lossy(&flipped)).is_err(), "bit {bit}");
        }
    }
    let mut accepted = 0;
    for _ in 0..1500 * effort {
        let original = random(&mut rng);
        let text = original.encode(&fingerprint);
        let read = Checkpoint::<M>::decode(&text, unit).unwrap();
        assert_eq!(read.found, original.found);
        assert_eq!((read.elapsed, read.finished), (original.elapsed, original.finished));
        if let Ok(read) = again(&mutated(&text, &mut rng)) {
            assert_eq!(read, text);
        }
        // With a fresh checksum, it reaches the code behind that.
        let (version, body) = checked_body(&text).unwrap();
        if let Ok(read) = again(&with_header(version, &mutated(&body, &mut rng))) {
            assert_eq!(again(&read), Ok(read));
            accepted += 1;
        }
    }
    assert!(accepted > 5, "only {accepted} inputs got past the checks");
}

#[test]
fn damaged_checkpoints_are_rejected_or_sound() {
    assert_damage_is_rejected(&getdecics_unit(UNIT), random_getdecics);
    let known = KnownUnit::<Native>::built_in(Native::KNOWN_UNITS);
    assert_damage_is_rejected(&known[0].unit(), random_native);
    let known = KnownUnit::<NativeV1>::built_in(NativeV1::KNOWN_UNITS);
    assert_damage_is_rejected(&known[0].unit(), random_native_v1);
}

#[test]
fn counters_that_disagree_are_rejected() {
    let (unit, mut checkpoint) = (getdecics_unit(UNIT), Checkpoint::<GetDecics>::start());
    for [inspected, square_discriminant, irreducible, unramified] in [[1, 2, 0, 0], [1; 4]] {
        checkpoint.found.counts =
            Counts { inspected, square_discriminant, irreducible, unramified };
        let text = checkpoint.encode(&GetDecics::fingerprint(&unit));
        let rejection = Checkpoint::<GetDecics>::decode(&text, &unit).err();
        assert_eq!(rejection, Some(Rejection::Damaged("its counters disagree")));
    }
}

#[test]
fn a_later_version_is_named() {
    assert_eq!(checked_body("getdecics-checkpoint 99 any thing\n"), Err(Rejection::Version(99)));
}

#[test]
fn a_checkpoint_follows_the_meaning_of_its_unit() {
    let text =
        Checkpoint::<GetDecics>::start().encode(&GetDecics::fingerprint(&getdecics_unit(UNIT)));
    let rejection = |from, to| {
        Checkpoint::<GetDecics>::decode(&text, &getdecics_unit(&UNIT.replace(from, to))).err()
    };
    for (from, to) in [("\n", "\r\n"), (" ", ""), ("x", "y"), ("0.8", "0.800")] {
        assert_eq!(rejection(from, to), None, "{to:?}");
    }
    let changes = [
        ("[2, 5]", "[2, 3]"),
        ("1], 3]", "1], 4]"),
        ("1000000", "1000001"),
        ("[1, 0]~]", "[0, 1]~]"),
        ("0.8", "0.9"),
        ("0.8\n", "0.8\n0\n1\n"),
    ];
    for (from, to) in changes {
        assert_eq!(rejection(from, to), Some(Rejection::Foreign), "{to:?}");
    }
}
