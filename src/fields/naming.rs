//! From decics to fields. The crate `martinet` names nearly all, and PARI/GP the rest.

use martinet::Decic;
use martinet::integers::Name;
use rayon::prelude::*;

use super::field::{Field, Invariants, Subfields};
use super::pari::{Canonical, Pari};
use crate::error::Result;
use crate::monitor::Monitor;

/// What is proved of a decic without PARI/GP. That takes less time than to look up an answer in a
/// large file, so it is never kept.
pub enum Proved {
    /// All of its row, with the subfields.
    Field(Field),
    /// The name of its field, whose group is small.
    Name(Decic),
    Nothing,
}

impl Proved {
    pub fn of(decic: &Decic) -> Self {
        let Some(name) = Name::of(decic) else { return Self::Nothing };
        let Some(group) = name.group else { return Self::Name(name.polynomial) };
        let invariants = Invariants {
            discriminant: name.discriminant(),
            factors: name.factors.iter().map(|(p, &times)| (p.to_string(), times)).collect(),
            real_places: name.real_places,
            group,
        };
        let of_degree = |degree: usize| {
            (name.subfield.0.len() == degree + 1).then(|| name.subfield.to_string())
        };
        let subfields = Some(Subfields { quadratic: of_degree(2), quintic: of_degree(5) });
        Self::Field(Field { subfields, ..Field::new(name.polynomial, invariants) })
    }

    /// On the threads of the current pool.
    pub fn of_each(decics: &[Decic], monitor: &Monitor) -> Result<Vec<Self>> {
        decics.par_iter().map(|decic| monitor.check().map(|()| Self::of(decic))).collect()
    }
}

/// The field of each decic, or why it has none. Some lack their subfields, until [`add_subfields`].
pub fn fields(decics: &[Decic], pari: &Pari) -> Result<Vec<Result<Field, String>>> {
    let proved = Proved::of_each(decics, &pari.monitor)?;
    let open = decics.iter().zip(&proved).filter(|(_, it)| matches!(it, Proved::Nothing));
    let mut answers = pari.ask::<Canonical>(&Vec::from_iter(open.map(|it| *it.0)))?.into_iter();
    // Each is a whole field, or else a name.
    let named = proved.into_iter().zip(decics).map(|(proved, &decic)| match proved {
        Proved::Field(field) => Ok(Ok(field)),
        Proved::Name(name) => Ok(Err(name)),
        Proved::Nothing => {
            let answer = answers.next().expect("an answer to each");
            answer.row().map_or_else(|| answer.name(decic).map(Err), |field| Ok(Ok(field)))
        }
    });
    let named = Vec::from_iter(named);
    let mut names =
        Vec::from_iter(named.iter().flatten().filter_map(|it| it.as_ref().err()).copied());
    names.sort_unstable_by_key(|name| name.0);
    names.dedup();
    let invariants = pari.ask::<Invariants>(&names)?;
    let described = |name: Decic| {
        Field::new(name, invariants[names.partition_point(|it| it.0 < name.0)].clone())
    };
    Ok(named.into_iter().map(|it| it.map(|it| it.unwrap_or_else(described))).collect())
}

/// Gives these fields their subfields, unless they have them.
pub fn add_subfields(fields: &mut [Field], pari: &Pari) -> Result<()> {
    fields.par_iter_mut().filter(|field| field.subfields.is_none()).for_each(|field| {
        if let Proved::Field(proved) = Proved::of(&field.polynomial()) {
            field.subfields = proved.subfields;
        }
    });
    let open = Vec::from_iter(fields.iter_mut().filter(|field| field.subfields.is_none()));
    let subfields = pari.ask(&Vec::from_iter(open.iter().map(|field| field.polynomial())))?;
    open.into_iter().zip(subfields).for_each(|(field, own)| field.subfields = Some(own));
    Ok(())
}
