//! From decics to fields. The crate `martinet` names nearly all, and PARI/GP the rest.

use martinet::Decic;
use martinet::integers::Name;
use rayon::prelude::*;

use super::field::{Field, Invariants, Subfields};
use super::pari::{Canonical, Pari};
use crate::error::{Error, Result};
use crate::monitor::Monitor;
use crate::scope::Subfield;

/// What is known of the field of a decic as soon as it has a name.
pub enum Named {
    /// All of its row, with the subfields.
    Field(Field),
    /// Only the name. The rest takes PARI/GP.
    Name(Decic),
}

impl Named {
    /// What is proved without PARI/GP. That takes less time than to look up an answer in a large
    /// file, so it is never kept.
    pub fn proved(decic: &Decic) -> Option<Self> {
        let name = Name::of(decic)?;
        let Some(group) = name.group else { return Some(Self::Name(name.polynomial)) };
        let invariants = Invariants {
            discriminant: name.discriminant(),
            factors: name.factors.iter().map(|(p, &times)| (p.to_string(), times)).collect(),
            real_places: name.real_places,
            group,
        };
        Some(Self::Field(Field::new(name.polynomial, invariants, Some(only_subfield(&name)))))
    }

    /// On the threads of the current pool.
    pub fn each_proved(decics: &[Decic], monitor: &Monitor) -> Result<Vec<Option<Self>>> {
        decics.par_iter().map(|decic| monitor.check().map(|()| Self::proved(decic))).collect()
    }

    /// By PARI/GP's answer on a decic, or why that has no field.
    pub fn by(answer: Canonical, decic: Decic) -> Result<Self, String> {
        match answer {
            Canonical::Wreath(name, invariants, subfields) => {
                Ok(Self::Field(Field::new(Decic(name), invariants, Some(subfields))))
            }
            other => other.name(decic).map(Self::Name),
        }
    }

    pub fn name(&self) -> Decic {
        match self {
            Self::Field(field) => field.polynomial(),
            Self::Name(name) => *name,
        }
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
        Field::new(name, invariants, subfields)
    };
    let mut fields: Vec<_> = names.par_iter().zip(invariants).map(field).collect();
    ask_subfields(&mut fields, ask).map(|()| fields)
}

fn named(decics: &[Decic], pari: &Pari) -> Result<Vec<Result<Named, String>>> {
    let proved = Named::each_proved(decics, &pari.monitor)?;
    let open = decics.iter().zip(&proved).filter(|(_, it)| it.is_none());
    let mut answers = pari.ask(&Vec::from_iter(open.map(|it| *it.0)))?.into_iter();
    let named = proved.into_iter().zip(decics).map(|(proved, &decic)| {
        proved.map_or_else(|| Named::by(answers.next().expect("an answer to each"), decic), Ok)
    });
    Ok(named.collect())
}

/// The name of the field of each decic, which must have one.
pub fn names(decics: &[Decic], pari: &Pari) -> Result<Vec<Decic>> {
    named(decics, pari)?.into_iter().map(|it| Ok(it.map_err(Error::Failed)?.name())).collect()
}

/// The field of each decic, or why it has none. Some lack their subfields, until [`add_subfields`].
pub fn fields(decics: &[Decic], pari: &Pari) -> Result<Vec<Result<Field, String>>> {
    let named = named(decics, pari)?;
    let open = named.iter().flatten().filter(|it| matches!(it, Named::Name(_)));
    let mut names = Vec::from_iter(open.map(Named::name));
    names.sort_unstable_by_key(|name| name.0);
    names.dedup();
    let invariants = pari.ask::<Invariants>(&names)?;
    let described = |named| match named {
        Named::Field(field) => field,
        Named::Name(name) => {
            Field::new(name, invariants[names.partition_point(|it| it.0 < name.0)].clone(), None)
        }
    };
    Ok(named.into_iter().map(|it| it.map(described)).collect())
}

/// Gives these fields their subfields, unless they have them.
pub fn add_subfields(fields: &mut [Field], pari: &Pari) -> Result<()> {
    fields.par_iter_mut().filter(|field| field.subfields.is_none()).for_each(|field| {
        if let Some(Named::Field(proved)) = Named::proved(&field.polynomial()) {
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
