//! Faults planted in the kernels must be caught, and version 2 must give what the processor gives.

use getdecics_cpu::native::Sieve;
use martinet::Control;
use martinet::native::v2::Unit;
use martinet::native::{Backend, Outcome};

use super::Native;
use super::searches::search_of;
use crate::gpu::native::GpuBackend;
use crate::gpu::open_edited;
use crate::method::discriminant::Discriminant;
use crate::method::known::self_test;

/// Each fault is a text and what replaces it. `ON` is true when the buffers have the fault's own
/// capacity, so that one build of the kernels serves for all.
const FAULTS: [(&str, &str); 4] = [
    // The covers leave out all but the first row of their box.
    (
        "            find_box(slice, &cover);",
        "find_box(slice, &cover); if (ON) cover.a4_box[1] = 1;",
    ),
    // The bounds that the rounds find over a real field are too high.
    (
        "        if (pass.is_real && cover.least[0]",
        "        if (ON) cover.least[0] += 0.05f;\n        if (pass.is_real && cover.least[0]",
    ),
    // One of a family's chunks is forgotten.
    ("    cover->chunks = further;", "    cover->chunks = further + (ON && further > 0 ? 1 : 0);"),
    // The host is not told that a pass needs further launches.
    (
        "counters[CHUNK_MODULUS] = chunk_modulus(",
        "counters[CHUNK_MODULUS] = ON ? 1 : chunk_modulus(",
    ),
];

/// Faults in the walk through a sheet.
const WALK_FAULTS: [(&str, &str); 8] = [
    // A sign is flipped.
    (
        "&lists->runs[(slice->negative[0]",
        "&lists->runs[(ON && slice->has_signs ? 1 : 0) ^ (slice->negative[0]",
    ),
    // The runs that find the list full are forgotten.
    ("walk->rest = rest;", "walk->rest = ON ? 0 : rest;"),
    // A block takes only the rows of the first patch of its run.
    ("((shape >> 5 & 31) + 1) *", "((shape >> (ON ? 0 : 5) & 31) + 1) *"),
    // The lift at a prime with one class is left out.
    ("walk->fixed_a5[k] += tables", "walk->fixed_a5[k] += ON ? 0 : tables"),
    // The origin of a plane is not the point nearest to the centre.
    ("steps[k] = walk->layout.corner[k]", "steps[k] = (ON ? 3 : 0) + walk->layout.corner[k]"),
    // A residue is missing from the wheel.
    ("& ((1u << window.p) - 1);", "& ((1u << window.p) - (ON ? 2 : 1));"),
    // A share of a sheet is lost.
    ("walk->firsts[1] = share;", "walk->firsts[1] = ON ? 0 : share;"),
    // A class is taken to fit only the first δ of its label.
    (
        "walk->deltas &= lift->deltas;",
        "walk->deltas &= ON ? lift->deltas & (0 - lift->deltas) : lift->deltas;",
    ),
];

/// Every point is struck out where there are wide masks, which shows that a unit has them.
const WIDE_FAULT: (&str, &str) = (
    "sieve_block(&block, slice, struck);",
    "if (ON && slice->first_stage > slice->narrow_ideals) return;
     sieve_block(&block, slice, struck);",
);

const SOUND: usize = 5000;

/// Makes small families take the paths of large ones: strips in turns, shares, chunks of their own, several
/// launches, long runs, and lists that fill up.
const AS_IF_LARGE: [(&str, &str); 7] = [
    ("pass.launch_cost", "16"),
    ("pass.chunk_cost", "3e5f"),
    ("#define STRIPS 8", "#define STRIPS 1"),
    ("#define WALK_COST 6e4f", "#define WALK_COST 3e3f"),
    ("#define TASKS 128", "#define TASKS 32"),
    ("(blocks > MEAN_BLOCKS * entries)", "(blocks > 2 * entries)"),
    ("#define RUNS 512", "#define RUNS 32"),
];

/// Whether a card finds what the processor does, in units whose congruences are those of large
/// slices, with labels and a wheel.
fn agrees_when_magnified(card: &GpuBackend, expected: &[(Unit, Vec<Outcome>)]) -> bool {
    let mut tuning = card.tuning();
    (tuning.magnification, tuning.most_classes) = (1e8, 5e3);
    expected.iter().all(|(unit, blocks)| {
        match search_of(unit, tuning).run(unit, card, &Control::default()) {
            Ok(report) => report.blocks == *blocks,
            // On a slow machine the card has time to check itself.
            Err(error) if error.to_string().contains("wrong answer") => false,
            Err(error) => panic!("{error}"),
        }
    })
}

#[test]
fn a_card_finds_the_witnesses_of_version_2_and_planted_faults_lose_some() {
    let Some(gpu) = open_edited(|mut source| {
        let faults = FAULTS.into_iter().chain(WALK_FAULTS).chain([WIDE_FAULT]);
        for (capacity, (sound, faulty)) in (SOUND + 1..).zip(faults) {
            let own = match FAULTS.contains(&(sound, faulty)) {
                true => "pass.further_chunks",
                false if include_str!("../../../cuda/native/walks.cu").contains(sound) => {
                    "tables->capacity"
                }
                false => "sieve->tables.capacity",
            };
            assert_eq!(source.matches(sound).count(), 1, "{sound}");
            source =
                source.replace(sound, &faulty.replace("ON", &format!("({own} == {capacity})")));
        }
        for (usual, small) in AS_IF_LARGE {
            assert!(source.contains(usual), "{usual}");
            source = source.replace(usual, small);
        }
        source
    }) else {
        return;
    };
    let [expected @ .., (few_ideals, its_blocks)] = [
        r#""field":[1,-1],"primes":[2,5],"from":[4,10],"parts":[[0,[4,10,0,0,0,-5,0,10,-5]],[0,[4,11]]]"#,
        r#""field":[0,1],"primes":[2,5],"from":[8,5,5,0,0],"parts":[[0,[8,5,5,0,1]]]"#,
        r#""field":[0,-19],"primes":[2,19],"from":[6,2,0,0],"parts":[[16,[6,2,0,1]]]"#,
    ]
    .map(|range| {
        let unit = format!(r#"{{"format":"getdecics native unit","version":2,{range}}}"#);
        let (unit, sieve) = (Unit::parse(&unit).unwrap(), Sieve::default());
        let report = search_of(&unit, sieve.tuning()).run(&unit, &sieve, &Control::default()).unwrap();
        assert!(report.blocks.iter().any(|block| block.witnesses > 0));
        (unit, report.blocks)
    });
    let card = |capacity| GpuBackend::new(gpu.clone(), 1, capacity).unwrap();
    let sound = card(SOUND);
    self_test::<Native>(&sound).unwrap();
    assert!(agrees_when_magnified(&sound, &expected));
    for (capacity, (_, fault)) in (SOUND + 1..).zip(FAULTS) {
        let message = self_test::<Native>(&card(capacity)).expect_err(fault).to_string();
        assert!(message.contains("wrong answer"), "{fault}: {message}");
    }
    for (capacity, (_, fault)) in (SOUND + 1 + FAULTS.len()..).zip(WALK_FAULTS) {
        assert!(!agrees_when_magnified(&card(capacity), &expected), "{fault}");
    }
    let search = search_of(&few_ideals, sound.tuning());
    let blocks = |card| search.run(&few_ideals, card, &Control::default()).ok().map(|it| it.blocks);
    assert_eq!(blocks(&sound).unwrap(), its_blocks);
    assert_ne!(blocks(&card(SOUND + 1 + FAULTS.len() + WALK_FAULTS.len())), Some(its_blocks));
}

/// Faults of the index test, in the same form.
const INDEX_FAULTS: [(&str, &str); 7] = [
    // The resultant bound is taken at another point.
    ("&memory->planes[plane], x, y)) {", "&memory->planes[plane], x + (ON ? 2 : 0), y)) {"),
    // No power of 2 or of an odd prime is tried.
    (
        "if ((trial.low & ((1u << band->twos) - 1)) != 0) break;",
        "if (ON || (trial.low & ((1u << band->twos) - 1)) != 0) break;",
    ),
    ("(1u << band->step_count) - 1", "(1u << (ON ? 0 : band->step_count)) - 1"),
    // A double root at a small prime is overlooked.
    ("norm % square == 0) return true;", "norm % square == 0) return !ON;"),
    // A window ends too soon.
    ("band->window_factors[1]) + 1];", "band->window_factors[1]) + (ON ? 0 : 1)];"),
    // A prime of the index is taken for a ramified one.
    ("% (i64)p == 0) return false;", "% (i64)p == 0 || (ON && p > 30)) return false;"),
    // A quintic with no root is taken for one with a root.
    ("if ((u | v) == 0) return true;", "if ((u | (ON ? 0 : v)) == 0) return true;"),
];

#[test]
fn planted_faults_of_the_index_test_are_caught_by_the_self_test() {
    let Some(gpu) = open_edited(|mut source| {
        for (capacity, (sound, faulty)) in (SOUND + 1..).zip(INDEX_FAULTS) {
            assert_eq!(source.matches(sound).count(), 1, "{sound}");
            source = source.replace(
                sound,
                &faulty.replace("ON", &format!("(chunk->keeper.capacity == {capacity})")),
            );
        }
        source
    }) else {
        return;
    };
    let test =
        |capacity| self_test::<Discriminant>(&GpuBackend::new(gpu.clone(), 1, capacity).unwrap());
    test(SOUND).unwrap();
    // The survivors overflow their buffer.
    test(40).unwrap();
    for (capacity, (_, fault)) in (SOUND + 1..).zip(INDEX_FAULTS) {
        let message = test(capacity).expect_err(fault).to_string();
        assert!(message.contains("wrong answer"), "{fault}: {message}");
    }
}
