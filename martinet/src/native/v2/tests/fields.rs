//! For each of many fields, PARI/GP finds the short integers of a reduced basis. Each must have an
//! image under the symmetries that is a witness, and that every shortcut keeps.

use std::collections::BTreeSet;
use std::sync::Arc;

use rug::Integer;
use rug::ops::Pow;

use crate::native::Tuning;
use crate::native::centring::generator;
use crate::native::congruences::{narrow, widen};
use crate::native::limits::MAX_IDEALS;
use crate::native::local_tests::signs;
use crate::native::slice::Slice;
use crate::native::stored::key;
use crate::native::tests::fields::{Short, assert_reached, images, norm, short_integers};
use crate::native::v2::prepare::Preparer;
use crate::native::v2::targets::{Delta, Targets};
use crate::native::v2::{Block, Position, Search, Unit};
use crate::ramification::discriminant::discriminant;
use crate::table::Table;
use crate::testing::{DecicField, INTEGERS_GP, cases, gp_numbers, polynomial, ramified_fields};
use crate::{BaseField, Decic, QuadraticField, Quintic};

/// Small slices then get the congruences and the wheel of large ones.
const MAGNIFIED: Tuning = Tuning { magnification: 1e3, most_classes: 3e4, ..Tuning::PROCESSOR };

/// The real places of L above the two of a real K.
const REAL_PLACES: [[u32; 2]; 6] = [[1, 1], [1, 3], [3, 3], [1, 5], [3, 5], [5, 5]];

/// A random sample of the tables of one set of primes, each field with each of its quadratic subfields.
fn published_fields(count: usize) -> Option<Vec<DecicField>> {
    let mut rows = Vec::new();
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../tables")).unwrap() {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap().strip_suffix(".tsv").unwrap_or("");
        let primes = name.split('_').next().unwrap().split('-').map(str::parse);
        if let Ok(primes) = primes.collect::<Result<Vec<u32>, _>>() {
            let table = Table::parse(&std::fs::read_to_string(&path).unwrap()).unwrap();
            rows.extend(table.rows.iter().map(|row| (primes.clone(), row.polynomial)));
        }
    }
    assert!(rows.len() > 3000);
    rows.sort_by_key(|(primes, decic)| (primes.clone(), decic.0));
    fastrand::Rng::with_seed(7).shuffle(&mut rows);
    rows.truncate(count);
    let subfields = |(_, f): &(_, _)| format!("print([nfdisc(k[1])|k<-nfsubfields({f},2)])\n");
    let lines = gp_numbers(rows.iter().map(subfields).collect())?;
    let with_base = |((primes, decic), discriminants): ((Vec<u32>, _), Vec<i64>)| {
        let mut bases = BaseField::all(&primes);
        bases.retain(|base| discriminants.iter().any(|d| d == base.discriminant()));
        assert_eq!(bases.len(), discriminants.len());
        let field = move |k: BaseField| DecicField {
            primes: primes.clone(),
            base: k.field().unwrap(),
            decic,
        };
        bases.into_iter().map(field)
    };
    Some(rows.into_iter().zip(lines).flat_map(with_base).collect())
}

/// The search that wants no larger discriminant than the field's.
fn search(field: &DecicField, short: &Short, tuning: Tuning) -> Search {
    let largest =
        norm(field, &short.exponents) * Integer::from(field.base.discriminant().abs()).pow(5);
    Search::new(field.base, &field.primes, Some(&largest), tuning).unwrap()
}

/// The least range that holds the quintic, with every ideal.
fn unit_around(search: &Search, Short { exponents, quintic: g }: &Short) -> Unit {
    let start = exponents.iter().map(|&d| d as i32).chain([g.0[0].v as i32, g.0[0].u as i32]);
    let from = Position(start.chain(key(g)).collect());
    let mut until = from.clone();
    *until.0.last_mut().unwrap() += 1;

    let blocks = vec![Block { ideals: MAX_IDEALS, until }];
    Unit { from, blocks, ..search.blank.clone() }
}

/// The indices among the lifts of the classes of g.
fn classes_of(slice: &Slice, g: &Quintic) -> Option<Vec<usize>> {
    let congruences = &slice.congruences;
    let narrowed = |ranges, k: usize| congruences.narrowed(&ranges, k, g.0[k + 1]);
    let ranges = (0..4).try_fold(congruences.all.clone(), narrowed)?;
    Some(ranges[..congruences.len()].iter().map(|range| range.start as usize).collect())
}

/// Whether the labels and the signs keep g for a δ with which it passes the sieve.
fn is_kept(slice: &Slice, g: &Quintic) -> bool {
    let Some(classes) = classes_of(slice, g) else {
        return false;
    };
    let mut deltas =
        classes.iter().fold(slice.classes_by_sieve(g), |bits, &i| bits & slice.fits[i]);
    let (start, mut end) = (key(g), key(g));
    end[4] += 1;
    let family = slice.each_family(start..end, |family| Err(Box::new(*family))).unwrap_err();
    let (a4, e) = (narrow(g.0[3] - widen(family.anchor[2])), slice.scaled(3, &g.0[1..]));
    for (ideal, &i) in slice.wheel.iter().zip(&classes) {
        let Some(ideal) = ideal else { continue };
        let [d, e] = slice.wheel_residues(ideal, &family, a4);
        let e = ideal.reduce(i64::from(e + 3125 * ideal.residue(widen(slice.lifts()[i].a5))));
        let place = (0..ideal.p).find(|r| 3125 * r % ideal.p == e).unwrap();
        let [square, other] = Slice::wheel_masks(ideal, &family, d)
            .map(|it| 0_u32.wrapping_sub((it >> place) as u32 & 1));
        deltas &= square & !ideal.characters | other & ideal.characters;
    }
    if let Some(negative) = slice.negative {
        let ranges = e.map(|e| [(0.7 * e) as f32, (0.018 - 0.7 * e.abs()) as f32]);
        for (i, d) in slice.scaled(2, &g.0[1..4]).into_iter().enumerate() {
            let t = (e[i] - f64::from(ranges[i][0])) / f64::from(ranges[i][1]);
            let quartics =
                slice.quartics(&family, i, [d as f32 - 1e-6, d as f32 + 2e-6], ranges[i]);
            let values = quartics.map(|it| it.iter().rev().fold(0.0, |sum, k| sum * t + k));
            deltas &= if values.iter().any(|&it| it > -1e-14) { !0 } else { negative[i] };
            deltas &= if values.iter().any(|&it| it < 1e-14) { !0 } else { !negative[i] };
        }
    }
    deltas != 0
}

/// The prepared slice of an image that is a witness, if it keeps that image.
fn holding<'a>(search: &Search, images: &'a [Short]) -> Option<(Arc<Slice>, &'a Quintic)> {
    images.iter().find_map(|image| {
        let (unit, g) = (unit_around(search, image), &image.quintic);
        search.block_of_witness(&unit, g)?;
        let slice = search.prepared(search.locate(&unit.from).0, MAX_IDEALS, 100)?.slice.clone();
        is_kept(&slice, g).then_some((slice, g))
    })
}

/// Returns the signs that Δ had over real fields.
fn assert_held(fields: &[DecicField], tunings: &[Tuning]) -> Option<BTreeSet<[bool; 2]>> {
    let mut all_signs = BTreeSet::new();
    for (field, integers) in fields.iter().zip(short_integers(fields)?) {
        for &tuning in tunings {
            let search = search(field, &integers[0], tuning);
            for (k, short) in integers.iter().enumerate() {
                let images = images(field, short);
                let (slice, g) =
                    holding(&search, &images).unwrap_or_else(|| panic!("{field:?} {tuning:?}"));
                assert_reached(&slice, g);
                all_signs.insert(signs(field.base, &discriminant(field.base, g)));
                if k == 0 {
                    let unit =
                        unit_around(&search, images.iter().find(|it| it.quintic == *g).unwrap());
                    assert_eq!(
                        search.confirm(&unit, &generator(field.base, g).decic(field.base)),
                        Ok(())
                    );
                }
            }
        }
    }
    Some(all_signs)
}

#[test]
fn version_2_holds_each_short_integer_of_the_published_fields() {
    if let Some(fields) = published_fields(cases(6)) {
        assert_held(&fields, &[Tuning::PROCESSOR]);
    }
}

#[test]
fn version_2_holds_each_short_integer_of_fields_that_ramify_in_every_way() {
    let fields: Vec<_> = ramified_fields().into_iter().map(|(_, field)| field).collect();
    let tunings = [Tuning { most_classes: 2e3, ..Tuning::PROCESSOR }, Tuning::CARD, MAGNIFIED];
    let signs = assert_held(&fields, &tunings[..cases(1).min(3)]);
    assert!(signs.is_none_or(|signs| signs.len() == 4));
}

/// Each of 2 and 3 splits, stays inert and ramifies in a real and in an imaginary base field, and
/// then ramifies wildly and tamely. The real places take every pair of counts.
#[test]
fn version_2_holds_each_short_integer_of_random_fields() {
    let bases = [(1, -4), (1, -3), (0, -3), (1, 6), (1, 1), (0, 1)];
    let bases = bases.map(|(t, n)| QuadraticField::new(t, n).unwrap());
    let ways = bases.iter().flat_map(|&k| [(k, 2, 0), (k, 2, 1), (k, 3, 0), (k, 3, 1)]);
    let ways: Vec<_> = ways.cycle().take(cases(24)).collect();
    let mut script = format!("{INTEGERS_GP}\nsetrand(1);\n");
    for (&(base, p, is_wild), counts) in ways.iter().zip(REAL_PLACES.iter().cycle()) {
        script += &format!("random_field({},{p},{is_wild},{counts:?})\n", polynomial(base));
    }
    let Some(lines) = gp_numbers(script) else {
        return;
    };
    assert_eq!(lines.len(), ways.len());
    let field = |(line, &(base, ..)): (Vec<i64>, &(_, _, _))| {
        let (decic, primes) = line.split_first_chunk().unwrap();
        DecicField {
            primes: primes.iter().map(|&p| p as u32).collect(),
            base,
            decic: Decic(*decic),
        }
    };
    let fields: Vec<_> = lines.into_iter().zip(&ways).map(field).collect();
    assert_held(&fields, &[Tuning { most_classes: 2e3, ..Tuning::PROCESSOR }]);
}

/// Without 2 in S, Stickelberger's condition decides which targets are void.
#[test]
fn stickelberger_voids_targets_but_none_of_a_field() {
    let field = QuadraticField::new(1, -1).unwrap();
    let count = |tuning| Search::new(field, &[3, 5], None, tuning).unwrap().slice_count();
    assert!(count(Tuning::PROCESSOR) < count(Tuning::PLAIN));
    if let Some(mut fields) = published_fields(cases(40)) {
        fields.retain(|field| field.primes[0] != 2);
        assert!(fields.len() > 2);
        assert_held(&fields, &[Tuning::PROCESSOR]);
    }
}

#[test]
fn planted_faults_lose_a_field() {
    // The example of the method. Its target has four δ, with each pair of signs.
    let decic = "x^10 - 15*x^6 - 12*x^5 + 25*x^2 + 40*x + 16".parse().unwrap();
    let field = DecicField { primes: vec![2, 5], base: QuadraticField::new(1, -1).unwrap(), decic };
    let Some(integers) = short_integers(std::slice::from_ref(&field)) else {
        return;
    };
    let tuning = Tuning { magnification: 1e11, most_classes: 2e3, ..Tuning::PROCESSOR };
    let (short, images) = (&integers[0][0], images(&field, &integers[0][0]));
    let with_targets = |fault: &dyn Fn(&mut Targets)| {
        let mut search = search(&field, short, Tuning::CARD);
        let mut targets =
            Targets::new(field.base, &field.primes, search.blank.largest_norm, true).unwrap();
        fault(&mut targets);
        search.division = Box::new(Preparer::new(field.base, &field.primes, targets, Tuning::CARD));
        holding(&search, &images).is_some()
    };
    let with_fault = |fault: &dyn Fn(&mut Delta)| {
        with_targets(&|targets| {
            targets
                .list
                .iter_mut()
                .flat_map(|it| &mut it.deltas)
                .for_each(|delta| fault(Arc::make_mut(delta)))
        })
    };
    assert!(with_fault(&|_| {}));
    assert!(!with_fault(&|delta| delta.classes[0] ^= 2), "a wrong local class");
    assert!(!with_fault(&|delta| delta.is_negative[1] ^= true), "a flipped sign");
    assert!(!with_fault(&|delta| delta.character ^= 1 << 9), "a wrong character");

    let search = search(&field, short, tuning);
    let (slice, g) = holding(&search, &images).unwrap();
    let wheel = slice.wheel.iter().position(Option::is_some).unwrap();
    let mut faulty = (*slice).clone();
    faulty.fits[classes_of(&slice, g).unwrap()[wheel]] = 0;
    assert!(!is_kept(&faulty, g), "a residue missing from the wheel");
    let mut faulty = (*slice).clone();
    faulty.wheel.iter_mut().flatten().for_each(|ideal| ideal.characters ^= !0);
    assert!(!is_kept(&faulty, g), "the other residues in the wheel");
    let faulty = Slice { negative: slice.negative.map(|[x, y]| [!x, y]), ..(*slice).clone() };
    assert!(!is_kept(&faulty, g), "a flipped sign in the cover");

    let is_own =
        |exponents: &[u8]| exponents.iter().map(|&d| u32::from(d)).eq(short.exponents.clone());
    let void = |targets: &mut Targets| targets.list.retain(|target| !is_own(&target.exponents));
    assert!(!with_targets(&void), "a target wrongly void");
}
