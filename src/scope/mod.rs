//! What is asked, as data.

mod bound;
mod membership;
mod obstacle;
pub(crate) mod pasted;
mod primes;
mod stored;
mod subfield;
mod words;

use std::collections::BTreeSet;

use martinet::BaseField;
use rug::Integer;
use rug::ops::Pow;
use serde::{Deserialize, Serialize};

pub use self::bound::Bound;
pub(crate) use self::membership::allows;
use self::pasted::PastedPolynomial;
use self::primes::is_prime;
pub use self::primes::{first_primes, parse_primes};
pub(crate) use self::stored::{Conditions, StoredScope};
pub use self::subfield::Subfield;
pub use self::words::{name_of, polynomial_of};
use crate::error::{Error, Result};

/// A set of decic fields, each of which contains a quadratic field, its *base field*, unless
/// [another subfield](Self::with_subfield) is asked for.
///
/// ```
/// let scope = getdecics::Scope::unramified_outside([5, 2])?.containing(["x^2 - 20"])?;
/// assert_eq!(
///     scope.up_to("10^15".parse()?).to_string(),
///     "decic fields with |disc| <= 1e15 that contain the field of x^2 - x - 1 \
///      and are unramified outside {2, 5}"
/// );
/// # Ok::<(), getdecics::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(try_from = "StoredScope", into = "StoredScope")]
pub struct Scope {
    primes: Vec<u32>,
    base_fields: Vec<BaseField>,
    every_base_field: bool,
    max_disc: Option<Bound>,
    conditions: Conditions,
}

/// A scope without primes has no base field with a greater |dK|, and so a bound under 10²⁰.
const LARGEST_BASE_FIELD: u32 = 9_999;

/// The most base fields of all the sets of a scope together.
const MAX_BASE_FIELDS: usize = 100_000;

const ONLY_QUADRATIC: &str = "base fields can be named only in a search for a quadratic subfield";

impl Scope {
    /// The most primes of a set.
    pub const MAX_PRIMES: usize = 10;

    /// The most primes from which sets are taken.
    pub const MAX_LISTED_PRIMES: usize = martinet::quintic::Question::MAX_PRIMES;

    /// With every base field that the primes allow, and no further condition.
    fn new(primes: Vec<u32>, base_fields: Vec<BaseField>) -> Self {
        let (max_disc, conditions) = Default::default();
        Self { primes, base_fields, every_base_field: true, max_disc, conditions }
    }

    /// The fields that are unramified outside these primes, which must be distinct and below 2³¹.
    pub fn unramified_outside(primes: impl IntoIterator<Item = u32>) -> Result<Self> {
        let primes = primes::checked(primes)?;
        if primes.len() > Self::MAX_PRIMES {
            return Err(Error::BadInput(format!(
                "at most {} primes are allowed; --num-primes takes a few at a time from a longer list",
                Self::MAX_PRIMES
            )));
        }
        Ok(Self::new(primes.clone(), BaseField::all(&primes)))
    }

    /// The fields that are unramified outside some set of `count` of these primes.
    ///
    /// ```
    /// let scope = getdecics::Scope::unramified_outside_some([2, 3, 5, 7, 13], 2)?;
    /// assert_eq!(
    ///     scope.with_subfield(getdecics::Subfield::Quintic)?.to_string(),
    ///     "decic fields that contain a quintic field and are unramified outside a set of 2 of the primes 2..7,13"
    /// );
    /// # Ok::<(), getdecics::Error>(())
    /// ```
    pub fn unramified_outside_some(
        primes: impl IntoIterator<Item = u32>,
        count: usize,
    ) -> Result<Self> {
        let primes = primes::checked(primes)?;
        let (most, listed) = (Self::MAX_PRIMES, Self::MAX_LISTED_PRIMES);
        if count >= primes.len() {
            return Self::unramified_outside(primes);
        } else if !(1..=most).contains(&count) || primes.len() > listed {
            return Err(Error::BadInput(format!(
                "a set must have from 1 to {most} primes, out of at most {listed}"
            )));
        }
        let (base_fields, taken) = base_fields_of_sets(&primes, count);
        if taken < primes.len() {
            let cause = format!("the sets have over {MAX_BASE_FIELDS} base fields in all");
            return Err(Error::BadInput(cause));
        }
        let conditions = Conditions { num_primes: Some(count), ..Conditions::default() };
        Ok(Self { conditions, ..Self::new(primes, base_fields) })
    }

    /// As many of the least of these primes as [`Self::unramified_outside_some`] takes, if that is not all.
    #[doc(hidden)]
    pub fn fewer_primes(primes: &[u32], count: usize) -> Option<Vec<u32>> {
        let mut primes = primes::checked(primes.iter().copied()).ok()?;
        let listed = &primes[..primes.len().min(Self::MAX_LISTED_PRIMES)];
        let is_count = (1..=Self::MAX_PRIMES).contains(&count);
        let taken = is_count.then(|| base_fields_of_sets(listed, count).1)?;
        (!primes.split_off(taken).is_empty()).then_some(primes)
    }

    /// The fields whose discriminant is at most this in absolute value, whatever their primes.
    ///
    /// ```
    /// let scope = getdecics::Scope::discriminant_up_to("1e12".parse()?)?;
    /// assert_eq!(
    ///     scope.with_signatures([[10, 0]])?.with_groups([41, 40])?.to_string(),
    ///     "decic fields with |disc| <= 1e12, of signature [10, 0], with the Galois group 10T40 or 10T41 \
    ///      that contain a quadratic field"
    /// );
    /// # Ok::<(), getdecics::Error>(())
    /// ```
    pub fn discriminant_up_to(max_disc: Bound) -> Result<Self> {
        let Some(most @ ..=LARGEST_BASE_FIELD) = max_disc.get().clone().root(5).to_u32() else {
            return Err(Error::BadInput(format!(
                "without a set of primes the bound must be under 1e20, and {max_disc} is not"
            )));
        };
        Ok(Self { max_disc: Some(max_disc), ..Self::new(Vec::new(), BaseField::up_to(most)) })
    }

    /// Only the fields that contain one of these quadratic fields. Each is given by any polynomial
    /// of its own, as PARI/GP, SageMath, Magma or the LMFDB print it. An empty list changes nothing.
    pub fn containing(mut self, fields: impl IntoIterator<Item: AsRef<str>>) -> Result<Self> {
        let (mut wanted, mut all) = (Vec::new(), None);
        for text in fields {
            let bad = |cause| Error::BadInput(format!("{:?}: {cause}", text.as_ref()));
            let discriminant = PastedPolynomial::irreducible(text.as_ref())?.discriminant();
            if !self.subfield().is_quadratic() {
                return Err(Error::BadInput(ONLY_QUADRATIC.into()));
            }
            let all = all.get_or_insert_with(|| match self.num_primes() {
                _ if self.primes.is_empty() => BaseField::up_to(LARGEST_BASE_FIELD),
                None => BaseField::all(&self.primes),
                Some(_) => self.base_fields.clone(),
            });
            let field = all.iter().find(|field| has_field(field, &discriminant));
            let field = field.ok_or_else(|| bad(self.why_no_base_field(&discriminant)))?;
            wanted.push(field.discriminant().clone());
        }
        let Some(all) = all else { return Ok(self) };
        // A base field beyond the bound may be named, and then has no field.
        let before =
            if self.every_base_field { all } else { std::mem::take(&mut self.base_fields) };
        self.base_fields =
            before.iter().filter(|field| wanted.contains(field.discriminant())).cloned().collect();
        self.every_base_field &= self.base_fields.len() == before.len();
        match self.base_fields.is_empty() {
            true => Err(Error::BadInput("none of these base fields is in the scope".into())),
            false => Ok(self),
        }
    }

    /// Names a small prime outside the scope that ramifies in the field of this discriminant.
    fn why_no_base_field(&self, discriminant: &Integer) -> String {
        if self.primes.is_empty() {
            return "every decic field that contains this field has a discriminant of 1e20 or more"
                .into();
        }
        let ramifies = |&p: &u32| {
            let (rest, exponent) = discriminant.clone().remove_factor(&p.into());
            !self.primes.contains(&p) && (exponent % 2 == 1 || p == 2 && rest.mod_u(4) == 3)
        };
        let prime = (2..1 << 16).filter(|&p| is_prime(p)).find(ramifies);
        if let (None, Some(count)) = (prime, self.num_primes()) {
            return format!("no set of {count} of the primes holds all that ramify in this field");
        }
        let prime = prime.map_or("a prime".into(), |p| p.to_string());
        format!("{prime} ramifies in this field, but is not among the primes")
    }

    /// The fields with this kind of subfield, in place of a quadratic one. It is chosen once, and
    /// not together with [named base fields](Self::containing).
    pub fn with_subfield(mut self, subfield: Subfield) -> Result<Self> {
        if subfield == self.subfield() {
            return Ok(self);
        } else if !self.every_base_field {
            return Err(Error::BadInput(ONLY_QUADRATIC.into()));
        } else if !self.subfield().is_quadratic() {
            return Err(Error::BadInput("the subfield has been chosen already".into()));
        }
        self.base_fields.retain(|_| subfield == Subfield::Any);
        self.base_fields.insert(0, BaseField::rational());
        self.conditions.subfield = subfield;
        Ok(self)
    }

    /// Only the fields whose discriminant is at most this in absolute value.
    pub fn up_to(mut self, max_disc: Bound) -> Self {
        if self.primes.is_empty() && self.every_base_field {
            self.base_fields.retain(|field| fifth_power(field) <= *max_disc.get());
        }
        Self { max_disc: self.max_disc.into_iter().chain([max_disc]).min(), ..self }
    }

    /// Only the fields whose discriminant is at least this in absolute value.
    pub fn at_least(mut self, min_disc: Bound) -> Self {
        self.conditions.min_disc = self.conditions.min_disc.max(Some(min_disc));
        self
    }

    /// Only the fields with one of these numbers of real places, and of pairs of complex ones. An
    /// empty list changes nothing.
    pub fn with_signatures(
        mut self,
        signatures: impl IntoIterator<Item = [u32; 2]>,
    ) -> Result<Self> {
        let real_places = |[r1, r2]: [u32; 2]| match u64::from(r1) + 2 * u64::from(r2) {
            10 => Ok(r1),
            _ => Err(Error::BadInput(format!("[{r1}, {r2}] is no signature of a decic field"))),
        };
        narrow(&mut self.conditions.real_places, signatures.into_iter().map(real_places))?;
        Ok(self)
    }

    /// Only the fields whose Galois group is 10Tn for one of these n. An empty list changes nothing.
    pub fn with_groups(mut self, groups: impl IntoIterator<Item = u32>) -> Result<Self> {
        let group = |n| match n {
            1..=45 => Ok(n),
            _ => Err(Error::BadInput(format!("there is no group 10T{n}"))),
        };
        narrow(&mut self.conditions.groups, groups.into_iter().map(group)).map(|()| self)
    }

    /// The primes that may ramify, in rising order. There are none if any may.
    pub fn primes(&self) -> &[u32] {
        &self.primes
    }

    /// The most of them that ramify in one field, if that is not all.
    pub fn num_primes(&self) -> Option<usize> {
        self.conditions.num_primes
    }

    /// The kind of subfield.
    pub fn subfield(&self) -> Subfield {
        self.conditions.subfield
    }

    /// Whether it has one set of primes or none, and asks for a quadratic subfield.
    pub(crate) fn is_simple(&self) -> bool {
        self.subfield().is_quadratic() && self.num_primes().is_none()
    }

    /// The same question over only some of its base fields, to be estimated.
    pub(crate) fn over(&self, keeps: impl Fn(&BaseField) -> bool) -> Self {
        let base_fields = self.base_fields.iter().filter(|it| keeps(it)).cloned().collect();
        Self { base_fields, ..self.clone() }
    }

    /// The same with its sets taken from only so many of its primes, and those as they are typed.
    pub(crate) fn with_first_primes(&self, count: usize) -> (Self, String) {
        let primes = self.primes[..count].to_vec();
        let scope = self.over(|it| it.ramified().is_none_or(|own| own.last() <= primes.last()));
        let shown = primes::shown(&primes);
        (Self { primes, ..scope }, shown)
    }

    /// The base fields, by rising |dK| within each set of primes. Q comes first, if quintic
    /// subfields are asked for.
    pub fn base_fields(&self) -> &[BaseField] {
        &self.base_fields
    }

    /// Whether those are all the quadratic fields that are unramified outside the primes.
    pub fn has_every_base_field(&self) -> bool {
        self.every_base_field
    }

    /// The bound on the absolute value of the discriminant.
    pub fn max_disc(&self) -> Option<&Bound> {
        self.max_disc.as_ref()
    }

    /// The least absolute value of the discriminant.
    pub fn min_disc(&self) -> Option<&Bound> {
        self.conditions.min_disc.as_ref()
    }

    /// The numbers of real places that a field may have, in rising order. Empty for any.
    pub fn real_places(&self) -> &[u32] {
        &self.conditions.real_places
    }

    /// The n of the Galois groups 10Tn that it may have, likewise.
    pub fn groups(&self) -> &[u32] {
        &self.conditions.groups
    }

    /// Whether it has a lower bound, a signature or a group, or is not [simple](Self::is_simple).
    pub(crate) fn has_conditions(&self) -> bool {
        self.conditions != Conditions::default()
    }

    /// The polynomial of each base field, once.
    fn polynomials(&self) -> Vec<String> {
        let mut seen = BTreeSet::new();
        let distinct = self.base_fields.iter().filter(|it| seen.insert(it.discriminant()));
        distinct.map(polynomial_of).collect()
    }
}

/// The base fields of the sets of up to `count` primes, and the number of the first primes for which
/// they are within the limit. Each field belongs to one set, that of the primes that do ramify in it.
fn base_fields_of_sets(primes: &[u32], count: usize) -> (Vec<BaseField>, usize) {
    let (mut sets, mut base_fields) = (vec![Vec::new()], Vec::new());
    for (index, &p) in primes.iter().enumerate() {
        let new = Vec::from_iter(sets.iter().map(|set| [set, &[p][..]].concat()));
        let own = new.iter().flat_map(|set| BaseField::all_ramified_at(set));
        base_fields.extend(own.take(MAX_BASE_FIELDS + 1));
        if base_fields.len() > MAX_BASE_FIELDS {
            return (base_fields, index);
        }
        sets.extend(new.into_iter().filter(|set| set.len() < count));
    }
    (base_fields, primes.len())
}

/// Keeps in a list, where none means all, only those of the values. No values change nothing.
fn narrow(list: &mut Vec<u32>, values: impl Iterator<Item = Result<u32>>) -> Result<()> {
    let values: BTreeSet<_> = values.collect::<Result<_>>()?;
    if !values.is_empty() {
        *list = values.into_iter().filter(|value| allows(list, value)).collect();
        list.first().ok_or_else(|| Error::BadInput("none of these is in the scope".into()))?;
    }
    Ok(())
}

/// |dK|⁵, which divides the discriminant of every field over K.
pub(crate) fn fifth_power(field: &BaseField) -> Integer {
    Integer::from(field.discriminant().pow(5)).abs()
}

/// Whether a quadratic with this discriminant defines the field.
fn has_field(field: &BaseField, discriminant: &Integer) -> bool {
    Integer::from(field.discriminant() * discriminant).is_perfect_square()
}
