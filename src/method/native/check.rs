//! Checks a native result part by part.

use std::collections::HashSet;
use std::sync::Arc;

use getdecics_cpu::native::Sieve;
use martinet::native::v2::{Report, Unit};
use martinet::native::{self, Backend, Outcome};
use martinet::{BaseField, Control, Decic};
use rayon::prelude::*;

use super::searches::search_of;
use super::{Question, Ranged, blocks};
use crate::error::{Error, Result};
use crate::gpu::Gpu;
use crate::method::known::as_known;
use crate::method::listing::list_difference;
use crate::method::{
    BackendKind, BackendOptions, Checking, Effort, StatedBlock, TestModes, sample,
};
use crate::scope::Scope;

impl<Q: Question> Checking for Ranged<Q> {
    fn check(
        unit: &Arc<Unit>,
        report: &Report,
        effort: Effort,
        control: &Control,
    ) -> Result<String> {
        let sieve = Sieve::default();
        let search = search_of(unit, sieve.tuning());
        let again = |i| Ok(search.run(&unit.excerpt(i..i + 1), &sieve, control)?.blocks.remove(0));
        let confirm = |decic: &Decic| search.confirm(unit, decic);
        // The planner makes the parts of a unit equal.
        check_parts(&report.blocks, &vec![1; unit.blocks.len()], effort, confirm, again)
    }

    fn test_modes(options: &BackendOptions, gpu: Option<&Gpu>) -> TestModes {
        match gpu.and_then(|gpu| gpu.properties().native_shortcoming.as_ref()) {
            Some(shortcoming) => Err(format!("which are refused: {shortcoming}")),
            None if options.backend == BackendKind::Reference => {
                Err("whose plain search takes hours".into())
            }
            None => Ok(vec![("", BackendOptions { no_sieve: false, ..options.clone() })]),
        }
    }

    fn test_card(card: &Self::Backend) -> Result<()> {
        Q::CARD_UNITS.iter().try_for_each(|&[name, unit, result]| {
            let found = card.search(native::Unit::parse(unit).expect(name), &Control::default())?;
            let known = native::Report::parse(result).expect(name);
            as_known(name, [&found.parts[..], &known.parts], |sides| parts_difference(true, sides))
        })
    }

    fn difference([(name_a, a), (name_b, b)]: [(&str, &Report); 2]) -> Option<String> {
        parts_difference(a.unit == b.unit, [(name_a, &a.blocks), (name_b, &b.blocks)])
    }

    fn tile(scope: &Scope, base_field: &BaseField, lines: &[String]) -> Result<Vec<StatedBlock>> {
        blocks::tile::<Q>(scope, base_field, lines)
    }
}

/// Has each decic confirmed, and a sample of the parts searched again.
pub fn check_parts(
    parts: &[Outcome],
    costs: &[u64],
    effort: Effort,
    confirm: impl Fn(&Decic) -> Result<(), String>,
    search: impl Fn(usize) -> Result<Outcome> + Sync,
) -> Result<String> {
    // Every level starts with the listed decics, so most false results cost no search.
    let (mut confirmed, all) = (HashSet::new(), parts.len());
    let decics = (1..).zip(parts.iter().flat_map(|part| &part.decics));
    for (number, decic) in decics.filter(|it| confirmed.insert(it.1)) {
        confirm(decic)
            .map_err(|cause| Error::Invalid(format!("polynomial {number}, {decic}: {cause}")))?;
    }
    let draws = match effort {
        Effort::Quick => return Ok("nothing searched again".into()),
        Effort::Sample(fraction) => (fraction * all as f64).ceil() as usize,
        Effort::Usual => sample::DRAWS,
    };
    sample::by_cost(&mut rand::rng(), costs, draws).into_par_iter().try_for_each(|index| {
        let sides = [("the result", &parts[index]), ("a new search", &search(index)?)];
        part_difference(index, sides).map_or(Ok(()), |why| Err(Error::Invalid(why)))
    })?;
    Ok(match draws < all {
        true => format!("{draws} of {all} parts searched again: {}", sample::bound(draws)),
        false => "the whole unit searched again".into(),
    })
}

/// The first difference between the parts of two named results.
pub fn parts_difference(is_one_unit: bool, sides: [(&str, &[Outcome]); 2]) -> Option<String> {
    let [(name_a, a), (name_b, b)] = sides;
    if !is_one_unit {
        return Some(format!("{name_a} and {name_b} belong to different units"));
    } else if a.len() != b.len() {
        let (a, b) = (a.len(), b.len());
        return Some(format!("the number of parts is {a} in {name_a}, but {b} in {name_b}"));
    }
    (0..a.len()).find_map(|i| part_difference(i, [(name_a, &a[i]), (name_b, &b[i])]))
}

/// The first difference between two named outcomes of the part with this index.
fn part_difference(index: usize, sides: [(&str, &Outcome); 2]) -> Option<String> {
    let [(name_a, a), (name_b, b)] = sides;
    let why = if a.witnesses != b.witnesses {
        let (a, b) = (a.witnesses, b.witnesses);
        format!("the number of witnesses is {a} in {name_a}, but {b} in {name_b}")
    } else if a.hash != b.hash {
        let (a, b) = (a.hash, b.hash);
        format!("the hash of the witnesses is {a:x} in {name_a}, but {b:x} in {name_b}")
    } else {
        list_difference([(name_a, &a.decics), (name_b, &b.decics)])?
    };
    Some(format!("in part {}, {why}", index + 1))
}
