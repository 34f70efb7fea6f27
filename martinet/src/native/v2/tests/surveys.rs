//! The rounds of a survey, and the masses by which they are planned.

use std::sync::Arc;

use crate::QuadraticField;
use crate::native::Tuning;
use crate::native::v2::{Search, Survey, Unit};
use crate::powers::Powers;
use crate::ramification::structure::Place;

#[test]
fn each_round_takes_slices_further_until_all_have_reached_the_bound() {
    let field = QuadraticField::new(0, 1).unwrap();
    let search = Arc::new(Search::new(field, &[2, 3], None, Tuning::PROCESSOR).unwrap());
    let (mut survey, mut other) = (Survey::new(search.clone()), Survey::new(search.clone()));
    let (mut reached, mut gain, mut rounds) = (vec![0; search.slice_count()], 0, 0);
    // What was only aimed at leaves no trace.
    other.aim(1e9);
    while !survey.has_ended() {
        // Every other round leaves some of its targets.
        let (price, part) = (1e-3 * 8.0.integer_power(rounds), [0.5, 2.0][rounds as usize % 2]);
        let [units, same] = [&mut survey, &mut other].map(|it| {
            let (whole, weight) = (it.aim(price).seconds, it.weight());
            let (units, worths): (Vec<_>, Vec<_>) =
                it.round(0.1, part * whole, weight.recip()).into_iter().unzip();
            for (unit, worth) in units.iter().zip(worths) {
                assert!((it.take(unit).unwrap() / worth.seconds - 1.0).abs() < 1e-9);
            }
            units
        });
        assert_eq!(units, same);
        for unit in units {
            assert_eq!(Unit::parse(&unit.to_string()).as_ref(), Ok(&unit));
            gain += unit.survey.as_ref().unwrap().gain;
            for block in (0..unit.blocks.len()).filter(|&block| unit.share(block) > 0) {
                let [start, end] = [block, block + 1].map(|it| search.locate(unit.start(it)).0);
                assert!(reached[start..end].iter().all(|&share| share < unit.share(block)));
                reached[start..end].fill(unit.share(block));
            }
        }
        rounds += 1;
    }
    assert!(rounds > 4 && reached.iter().all(|&share| share == 100));
    assert!(gain.abs_diff(1_000_000_000) < 1000, "{gain}");
}

#[test]
fn the_local_masses_add_up_to_bhargavas_formula() {
    for (p, discriminant) in [2, 3, 5, 7].into_iter().flat_map(|p| [-3, -4, 5, -7].map(|d| (p, d)))
    {
        let place = Place::above(p, &discriminant.into())[0];
        let power = |d: u32| (place.norm as f64).integer_power(-(d as i32));
        let terms = place.structures().into_iter().flat_map(|(d, all)| {
            all.into_iter().map(move |structure| place.mass(&structure) * power(d))
        });
        let formula = 1.0 + power(1) + 2.0 * power(2) + 2.0 * power(3) + power(4);
        assert!((terms.sum::<f64>() - formula).abs() < 1e-12, "{place:?}");
    }
}
