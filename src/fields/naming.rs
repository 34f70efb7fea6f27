//! From decics to fields. The crate `martinet` names nearly all, and PARI/GP the rest.

use martinet::Decic;
use martinet::integers::Name;
use rayon::prelude::*;

use super::field::{Field, Invariants, Subfields};
use super::pari::{Canonical, Pari};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::scope::Subfield;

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
        let subfields = Some(only_subfield(&name));
        Self::Field(Field { subfields, ..Field::new(name.polynomial, invariants) })
    }

    /// On the threads of the current pool.
    pub fn of_each(decics: &[Decic], monitor: &Monitor) -> Result<Vec<Self>> {
        decics.par_iter().map(|decic| monitor.check().map(|()| Self::of(decic))).collect()
    }
}

/// For a field that has no other.
fn only_subfield(Name { subfield, .. }: &Name) -> Subfields {
    let of_degree = |degree: usize| (subfield.0.len() == degree + 1).then(|| subfield.to_string());
    Subfields { quadratic: of_degree(2), quintic: of_degree(5) }
}

/// The fields of these names. Their groups mostly allow only the subfield that comes with the name,
/// and `ask` gets the others.
pub fn with_subfields(
    names: &[Decic],
    invariants: Vec<Invariants>,
    ask: impl FnOnce(&[Decic]) -> Result<Vec<Subfields>>,
) -> Result<Vec<Field>> {
    let field = |(&name, invariants): (&Decic, Invariants)| {
        let kinds = [Subfield::Quadratic, Subfield::Quintic];
        let has_both = kinds.iter().all(|kind| kind.has_group(invariants.group));
        let subfields = if has_both { None } else { Name::of(&name).as_ref().map(only_subfield) };
        Field { subfields, ..Field::new(name, invariants) }
    };
    let mut fields: Vec<_> = names.par_iter().zip(invariants).map(field).collect();
    ask_subfields(&mut fields, ask).map(|()| fields)
}

/// The whole field of a decic or else its name, or why it has none.
type Named = Result<Result<Field, Decic>, String>;

fn named(decics: &[Decic], pari: &Pari) -> Result<Vec<Named>> {
    let proved = Proved::of_each(decics, &pari.monitor)?;
    let open = decics.iter().zip(&proved).filter(|(_, it)| matches!(it, Proved::Nothing));
    let mut answers = pari.ask::<Canonical>(&Vec::from_iter(open.map(|it| *it.0)))?.into_iter();
    let named = proved.into_iter().zip(decics).map(|(proved, &decic)| match proved {
        Proved::Field(field) => Ok(Ok(field)),
        Proved::Name(name) => Ok(Err(name)),
        Proved::Nothing => {
            let answer = answers.next().expect("an answer to each");
            answer.row().map_or_else(|| answer.name(decic).map(Err), |field| Ok(Ok(field)))
        }
    });
    Ok(named.collect())
}

/// The name of the field of each decic, which must have one.
pub fn names(decics: &[Decic], pari: &Pari) -> Result<Vec<Decic>> {
    let name =
        |it: Named| Ok(it.map_err(Error::Failed)?.map_or_else(|it| it, |it| it.polynomial()));
    named(decics, pari)?.into_iter().map(name).collect()
}

/// The field of each decic, or why it has none. Some lack their subfields, until [`add_subfields`].
pub fn fields(decics: &[Decic], pari: &Pari) -> Result<Vec<Result<Field, String>>> {
    let named = named(decics, pari)?;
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
    ask_subfields(fields, |names| pari.ask(names))
}

fn ask_subfields(
    fields: &mut [Field],
    ask: impl FnOnce(&[Decic]) -> Result<Vec<Subfields>>,
) -> Result<()> {
    let open = Vec::from_iter(fields.iter_mut().filter(|field| field.subfields.is_none()));
    let subfields = ask(&Vec::from_iter(open.iter().map(|field| field.polynomial())))?;
    open.into_iter().zip(subfields).for_each(|(field, own)| field.subfields = Some(own));
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_subfields_that_a_group_leaves_are_those_of_pari() {
        let rows = include_str!("../../tables/2-5_K5.tsv").lines().skip(1);
        let by_group = rows.map(|row| (row.rsplit('\t').next(), row.split('\t').next().unwrap()));
        let by_group = std::collections::BTreeMap::from_iter(by_group);
        let names = Vec::from_iter(by_group.values().map(|it| it.parse::<Decic>().unwrap()));
        let (pari, mut asked) = (Pari::new(None, &Monitor::default()), 0);
        let invariants = pari.ask::<Invariants>(&names).unwrap();
        let fields = with_subfields(&names, invariants.clone(), |open| {
            asked = open.len();
            pari.ask(open)
        });
        assert_eq!(
            fields.unwrap(),
            Field::described(&names, invariants, pari.ask(&names).unwrap())
        );
        assert!(0 < asked && asked + 5 < names.len(), "{asked} of {}", names.len());
    }
}
