//! Everything that was public in version 0.1.0, under the path and with the type that it had.
//!
//! Most of this file passes by compiling. It must also compile against that version, so nothing
//! here may be changed to follow a new name.

use std::error::Error;
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::iter::Sum;
use std::ops::{Add, AddAssign, Mul, Neg, Sub};
use std::time::Duration;

use bytemuck::Pod;
use martinet::generation::{Draft, Estimate, Layout, Outline, Plan, Target, Work};
use martinet::{
    Backend, Band, Bands, Batch, Batches, Bound, Control, Counts, Decic, Element, FalseListing,
    Families, Family, FieldTests, Harvest, Lattice, Limits, Modulus, Pending, Position, PrimeSet,
    QuadraticField, Quintic, RangeError, Region, Report, Scale, SievePrimes, SplitPrime, Stage,
    StepRange, Stopped, SyntaxError, Thresholds, Unit, Vector, Verdict, Warning, plain,
};
use rug::Integer;

/// Each type has the traits after it, and can be shared between threads.
macro_rules! traits {
    ($($($type:ty),+: [$($bounds:tt)*];)*) => {$(const _: () = {
        const fn has<T: Send + Sync + $($bounds)*>() {}
        $(has::<$type>();)+
    };)*};
}

/// Each constant or function has the type after it.
macro_rules! items {
    ($($item:path: $type:ty;)*) => {$(const _: $type = $item;)*};
}

/// Each struct has these fields. With `all` it has no others, so a program can build one.
macro_rules! fields {
    ($(all $name:ident { $($field:ident: $type:ty),* })*) => {$(
        const _: fn($($type),*) -> $name = |$($field),*| $name { $($field),* };
    )*};
    ($(some $name:ident { $($field:ident: $type:ty),* })*) => {$($(
        const _: fn($name) -> $type = |value| value.$field;
    )*)*};
}

traits! {
    Element: [Pod + Debug + Default + Ord + Hash + Add + Sub + Neg + Mul<i64>];
    Quintic: [Pod + Debug + Default + Eq + Hash];
    Decic: [Pod + Debug + Eq + Hash + Display];
    QuadraticField, Modulus, Verdict: [Copy + Debug + Eq + Hash];
    Stopped: [Copy + Eq + Error];
    SyntaxError, RangeError, FalseListing: [Clone + Eq + Error];
    Warning, Unit: [Clone + Debug + Eq + Display];
    Control: [Debug + Default];
    Scale, Stage: [Copy + Debug + Eq];
    Limits: [Copy + Debug + Default + Eq];
    Counts: [Copy + Debug + Default + Eq + AddAssign];
    Report: [Clone + Debug + Default + Eq + Display];
    Harvest: [Clone + Debug + Default + Eq];
    Position: [Copy + Debug + Ord];
    Region, Batch: [Clone];
    Families: [Iterator<Item = Family>];
    Family, Lattice: [Pod + Debug];
    Thresholds: [Pod + Debug + Eq];
    Band: [Copy + Debug + Default];
    Bands: [Clone + Debug + Default];
    Bound, FieldTests, SplitPrime, PrimeSet, SievePrimes: [Clone + Debug];
    Outline: [Clone + Debug + Eq];
    Work: [Copy + Debug + Default + PartialEq + Add + Mul<f64> + Sum];
    Estimate: [Copy + Debug + Default + PartialEq + Sum];
    Batches, Plan, Target, Layout, Draft: [];
}

fields! {
    all Element { u: i64, v: i64 }
    all SyntaxError { line: usize, column: usize, cause: String }
    all Warning { line: usize, cause: String }
    all Unit {
        field: QuadraticField, primes: Vec<u32>, modulus: Modulus, discriminant_norm: Integer,
        vectors: Vec<[Element; 5]>, scale: Scale, limits: Limits
    }
    all Scale { numerator: u64, denominator: u64 }
    all Limits {
        n2: Option<(i64, i64)>, n1: Option<StepRange>, k2: Option<StepRange>, k1: Option<StepRange>
    }
    all Counts { inspected: u64, square_discriminant: u64, irreducible: u64, unramified: u64 }
    all Report { decics: Vec<Decic>, counts: Counts, seconds: u64 }
    all Harvest { inspected: u64, passed: Vec<Quintic> }
    all Position { vector: u64, a5: Element, a2: Element }
    all Band { xx: f32, xy: f32, yy: f32, x: f32, y: f32, constant: f32, bound: f32 }
    all SplitPrime { p: u32, roots: [u32; 2], non_residues: Vec<bool> }
    all PrimeSet { primes: Vec<SplitPrime>, classes: Vec<u32>, non_residues: [u32; 1024] }
    all SievePrimes { rows: PrimeSet, points: PrimeSet }
    all Work { vectors: f64, constant_terms: f64, tuples: f64, polynomials: f64 }
    all Estimate { units: f64, work: Work }
}

fields! {
    some Bands { columns: [i32; 2], rows: [i32; 2] }
    some Lattice { basis: [Element; 2] }
    some Thresholds { a3_size: [i64; 2], a4_size: [i64; 2] }
    some Family {
        a1: Element, a2: Element, a5: Element, a3_corner: Element, a4_origin: Element,
        thresholds: Thresholds, vector: u64, a3_box: [u32; 2], origin: [f32; 2]
    }
}

type Parsed<T> = Result<T, SyntaxError>;
type Located = Result<Vec<Position>, FalseListing>;
type Warnings = Vec<Warning>;

items! {
    Element::ZERO: Element;
    Element::ONE: Element;
    Element::new: fn(i64, i64) -> Element;
    QuadraticField::MAX_NORM: i64;
    QuadraticField::new: fn(i64, i64) -> Option<QuadraticField>;
    QuadraticField::t: fn(QuadraticField) -> i64;
    QuadraticField::n: fn(QuadraticField) -> i64;
    QuadraticField::discriminant: fn(QuadraticField) -> i64;
    QuadraticField::mul: fn(QuadraticField, Element, Element) -> Element;
    QuadraticField::norm: fn(QuadraticField, Element) -> i64;
    Quintic: fn(Vector) -> Quintic;
    Quintic::decic: fn(&Quintic, QuadraticField) -> Decic;
    Decic: fn([i64; 11]) -> Decic;
    Decic::parse_lines: fn(&str) -> Parsed<Vec<Decic>>;
    Modulus::new: fn(i64, i64, i64) -> Option<Modulus>;
    Modulus::basis: fn(Modulus) -> [Element; 2];
    Modulus::norm: fn(Modulus) -> i64;
    Modulus::reduce: fn(Modulus, Element) -> Element;

    Stopped: Stopped;
    Control::suspend: fn(&Control);
    Control::resume: fn(&Control);
    Control::stop: fn(&Control);
    Control::check: fn(&Control) -> Result<(), Stopped>;
    Stage::enter: fn(Stage);
    Stage::leave: fn();

    FieldTests::new: fn(QuadraticField, &[u32]) -> FieldTests;
    FieldTests::has_square_discriminant: fn(&FieldTests, &Quintic) -> bool;
    FieldTests::judge: fn(&FieldTests, &Quintic) -> Verdict;
    plain::discriminant: fn(&Decic) -> Integer;
    plain::is_square_apart_from: fn(&Integer, &[u32]) -> bool;
    plain::judge: fn(&Decic, &[u32]) -> Verdict;

    Unit::MAX_PRIMES: usize;
    Unit::MAX_COORDINATE: i64;
    Unit::parse: fn(&str) -> Parsed<(Unit, Warnings)>;
    Scale::ONE: Scale;
    Report::parse: fn(&str) -> Parsed<Report>;
    Harvest::sorted: fn(u64, Vec<(u64, Quintic)>) -> Harvest;
    Position::START: Position;
    Position::before: fn(u64) -> Position;

    Region::new: fn(Unit) -> Result<Region, RangeError>;
    Region::is: fn(&Region, &Region) -> bool;
    Region::unit: fn(&Region) -> &Unit;
    Region::lattice: fn(&Region) -> &Lattice;
    Region::bound: fn(&Region, usize) -> &Bound;
    Region::sieve_primes: fn(&Region) -> &SievePrimes;
    Region::field_tests: fn(&Region) -> &FieldTests;
    Region::contains: fn(&Region, usize, &Quintic) -> bool;
    Region::locate: fn(&Region, &[Decic]) -> Located;
    Region::end: fn(&Region) -> Position;
    Region::batches: fn(&Region, Position) -> Batches;
    Region::fraction_before: fn(&Region, Position) -> f64;
    Batches::next: fn(&mut Batches, f64) -> Option<Batch>;
    Batch::region: fn(&Batch) -> &Region;
    Batch::start: fn(&Batch) -> Position;
    Batch::end: fn(&Batch) -> Position;
    Batch::cost: fn(&Batch) -> f64;
    Batch::families: fn(&Batch) -> Families;
    Families::share_done: fn(&Families) -> f64;

    Family::quintic: fn(&Family, &Lattice, Element, i32, i32) -> Quintic;
    Family::longest_side: fn(&Family, usize) -> i32;
    Family::list_a3: fn(&Family, QuadraticField, &Lattice, &mut Vec<Element>);
    Lattice::point: fn(&Lattice, Element, i64, i64) -> Element;
    Bound::MAX: u32;
    Bound::value: fn(&Bound) -> f64;
    Bound::admits_a2: fn(&Bound, Element) -> bool;
    Thresholds::UNIT: i64;
    Thresholds::new: fn(&Bound, Element) -> Option<Thresholds>;
    Thresholds::admits_a3: fn(&Thresholds, QuadraticField, [Element; 3]) -> bool;
    Thresholds::admits_a4: fn(&Thresholds, QuadraticField, &Quintic) -> bool;
    Band::MARGIN: f32;
    Bands::strips: fn(&Bands) -> &[Band];
    Bands::conics: fn(&Bands) -> &[Band];
    Bands::describe: fn(&mut Bands, QuadraticField, &Lattice, &Family, Element) -> bool;
    Bands::move_origin: fn(&mut Bands, [f32; 2]) -> bool;
    SplitPrime::residue: fn(&SplitPrime, Element, usize) -> u32;
    SplitPrime::weights: fn(&SplitPrime, usize) -> [f32; 3];
    SplitPrime::fraction: fn(&SplitPrime, Element, usize, u32) -> u32;
    SplitPrime::inverse: fn(&SplitPrime, Element, usize) -> Option<u32>;
    SievePrimes::ROW_PRIMES: usize;
    SievePrimes::ROW_CLASSES: usize;
    SievePrimes::POINT_PRIMES: usize;

    Outline::all: fn(&[u32]) -> Vec<Outline>;
    Outline::discriminant: fn(&Outline) -> &Integer;
    Outline::field: fn(&Outline) -> Option<QuadraticField>;
    Outline::largest_bound: fn(&Outline) -> f64;
    Outline::estimate: fn(&Outline, u64) -> Estimate;
    Plan::new: fn(QuadraticField, &[u32]) -> Plan;
    Plan::target_count: fn(&Plan) -> usize;
    Plan::target: fn(&Plan, usize) -> Target;
    Target::estimate: fn(&Target<'static>, u64) -> Estimate;
    Target::check_range: fn(&Target<'static>) -> Result<(), RangeError>;
    Target::layout: fn(Target<'static>, u64) -> Layout<'static>;
    Draft::build: fn(&Draft<'static>) -> Option<(Unit, Work)>;
    Work::seconds: fn(Work) -> f64;
    Estimate::bytes: fn(Estimate) -> f64;
}

// A match on a verdict needs no further arm.
const _: fn(Verdict) = |(Verdict::Reducible | Verdict::Ramified | Verdict::Unramified)| ();

const _: [RangeError; 4] = [
    RangeError::Bound { vector: 1_usize },
    RangeError::LargeModulus,
    RangeError::SmallModulus { vector: 1_usize },
    RangeError::PowerSums { vector: 1_usize },
];

/// A back end of another program, which has only the methods that it must. It tests every point of
/// the box of each tuple.
struct BoxSearch;

impl Backend for BoxSearch {
    fn describe(&self) -> String {
        "boxes".into()
    }

    fn batch_cost(&self) -> f64 {
        f64::INFINITY
    }

    fn start<'a>(&'a self, batch: &Batch, control: &'a Control) -> anyhow::Result<Pending<'a>> {
        control.check()?;
        let region = batch.region();
        let (field, lattice) = (region.unit().field, region.lattice());
        let (mut bands, mut a3_values, mut inspected) = (Bands::default(), Vec::new(), Vec::new());
        for family in batch.families() {
            family.list_a3(field, lattice, &mut a3_values);
            for &a3 in &a3_values {
                if bands.describe(field, lattice, &family, a3) {
                    let ([left, right], [bottom, top]) = (bands.columns, bands.rows);
                    let points = (bottom..=top).flat_map(|y| (left..=right).map(move |x| (x, y)));
                    let quintics = points.map(|(x, y)| family.quintic(lattice, a3, x, y));
                    let admitted = quintics.filter(|g| family.thresholds.admits_a4(field, g));
                    inspected.extend(admitted.map(|g| (family.vector, g)));
                }
            }
        }
        let count = inspected.len() as u64;
        inspected.retain(|(_, g)| region.field_tests().has_square_discriminant(g));
        Ok(Box::new(move || Ok(Harvest::sorted(count, inspected))))
    }
}

#[test]
fn a_program_of_that_version_generates_searches_and_audits_units() {
    let (backend, control): (&dyn Backend, _) = (&BoxSearch, Control::default());
    assert!(!backend.overlaps() && backend.most_threads() == usize::MAX);
    let plan = Plan::new(Outline::all(&[5])[0].field().unwrap(), &[5]);
    let mut found = Vec::new();
    // The first targets are the quickest, so the search ends with the first that has a field.
    for index in 0..plan.target_count() {
        if !found.is_empty() {
            break;
        }
        let layout: Layout = plan.target(index).layout(1 << 30);
        for (unit, _) in layout.drafts().filter_map(|draft: Draft| draft.build()) {
            let region = Region::new(Unit::parse(&unit.to_string()).unwrap().0).unwrap();
            let batch = region.batches(Position::START).next(backend.batch_cost());
            let harvest = backend.start(&batch.unwrap(), &control).unwrap()().unwrap();
            let is_field = |g: &&Quintic| backend.judge(&region, g) == Verdict::Unramified;
            let fields = harvest.passed.iter().filter(is_field);
            let decics: Vec<Decic> = fields.map(|g| g.decic(unit.field)).collect();
            assert_eq!(region.locate(&decics).unwrap().len(), decics.len());
            found.extend(decics.iter().map(Decic::to_string));
        }
    }
    assert!(found.contains(&"x^10 - x^5 - 1".into()), "{found:?}");
}

#[test]
fn the_stages_keep_their_order() {
    let (value, times): (_, Vec<(Stage, Duration)>) = Stage::measure(|| 7);
    let stages: Vec<_> = times.iter().map(|&(stage, _)| stage).collect();
    let expected = [
        Stage::Bounds,
        Stage::Rows,
        Stage::Tables,
        Stage::Sieve,
        Stage::ExactTest,
        Stage::FieldTests,
        Stage::Waiting,
    ];
    assert_eq!((value, &stages[..]), (7, &expected[..]));
}
