//! What is asked, as data.

mod bound;
mod membership;
mod obstacle;
pub(crate) mod pasted;
mod primes;
mod stored;
mod subfield;

use std::collections::BTreeSet;
use std::fmt;

use martinet::BaseField;
use rug::Integer;
use rug::ops::Pow;
use serde::{Deserialize, Serialize};

pub use self::bound::Bound;
use self::pasted::PastedPolynomial;
use self::primes::is_prime;
pub use self::primes::{first_primes, parse_primes};
pub(crate) use self::stored::{Conditions, StoredScope};
pub use self::subfield::Subfield;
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

    /// The fields that are unramified outside these primes, which must be distinct and below 2³¹.
    pub fn unramified_outside(primes: impl IntoIterator<Item = u32>) -> Result<Self> {
        let primes = primes::checked(primes)?;
        if primes.len() > Self::MAX_PRIMES {
            let (most, advice) =
                (Self::MAX_PRIMES, "--num-primes takes a few at a time from a longer list");
            return Err(Error::BadInput(format!("at most {most} primes are allowed; {advice}")));
        }
        let (base_fields, (max_disc, conditions)) = (BaseField::all(&primes), Default::default());
        Ok(Self { primes, base_fields, every_base_field: true, max_disc, conditions })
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
        if count >= primes.len() {
            return Self::unramified_outside(primes);
        } else if !(1..=Self::MAX_PRIMES).contains(&count) || primes.len() > Self::MAX_LISTED_PRIMES
        {
            let (most, listed) = (Self::MAX_PRIMES, Self::MAX_LISTED_PRIMES);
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
        Ok(Self { primes, base_fields, every_base_field: true, max_disc: None, conditions })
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
        let most =
            max_disc.get().clone().root(5).to_u32().filter(|&most| most <= LARGEST_BASE_FIELD);
        let cause = || {
            format!("without a set of primes the bound must be under 1e20, and {max_disc} is not")
        };
        let (primes, conditions) = Default::default();
        let base_fields = BaseField::up_to(most.ok_or_else(|| Error::BadInput(cause()))?);
        Ok(Self {
            primes,
            base_fields,
            every_base_field: true,
            max_disc: Some(max_disc),
            conditions,
        })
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
            let all =
                all.get_or_insert_with(|| match (self.primes.is_empty(), self.num_primes()) {
                    (true, _) => BaseField::up_to(LARGEST_BASE_FIELD),
                    (false, None) => BaseField::all(&self.primes),
                    (false, Some(_)) => self.base_fields.clone(),
                });
            let field = all.iter().find(|field| has_field(field, &discriminant));
            wanted.push(
                field
                    .ok_or_else(|| bad(self.why_no_base_field(&discriminant)))?
                    .discriminant()
                    .clone(),
            );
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
        let real_places = |[r1, r2]: [u32; 2]| {
            let cause =
                || Error::BadInput(format!("[{r1}, {r2}] is no signature of a decic field"));
            (u64::from(r1) + 2 * u64::from(r2) == 10).then_some(r1).ok_or_else(cause)
        };
        narrow(&mut self.conditions.real_places, signatures.into_iter().map(real_places))
            .map(|()| self)
    }

    /// Only the fields whose Galois group is 10Tn for one of these n. An empty list changes nothing.
    pub fn with_groups(mut self, groups: impl IntoIterator<Item = u32>) -> Result<Self> {
        let group = |n| {
            Some(n)
                .filter(|n| (1..=45).contains(n))
                .ok_or_else(|| Error::BadInput(format!("there is no group 10T{n}")))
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
        self.base_fields
            .iter()
            .filter(|it| seen.insert(it.discriminant()))
            .map(polynomial_of)
            .collect()
    }

    /// The flags of `getdecics search` that ask for it.
    pub(crate) fn flags(&self) -> String {
        let mut flags = Vec::from_iter(match self.num_primes() {
            Some(count) => {
                Some(format!("--primes {} --num-primes {count}", primes::shown(&self.primes)))
            }
            None => (!self.primes.is_empty())
                .then(|| format!("--primes {}", joined(&self.primes, "", ","))),
        });
        flags.extend(
            (!self.subfield().is_quadratic()).then(|| format!("--subfield {}", self.subfield())),
        );
        let named = (!self.every_base_field).then(|| self.polynomials());
        flags.extend(named.into_iter().flatten().map(|name| format!("--field '{name}'")));
        flags.extend(self.min_disc().map(|least| format!("--min-disc {least}")));
        flags.extend(self.max_disc().map(|most| format!("--max-disc {most}")));
        flags.extend(self.real_places().iter().map(|r| format!("--signature {r},{}", 5 - r / 2)));
        flags.extend(
            (!self.groups().is_empty())
                .then(|| format!("--group {}", joined(self.groups(), "10T", ","))),
        );
        flags.join(" ")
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
        *list =
            values.into_iter().filter(|value| list.is_empty() || list.contains(value)).collect();
        list.first().ok_or_else(|| Error::BadInput("none of these is in the scope".into()))?;
    }
    Ok(())
}

fn joined(numbers: &[u32], prefix: &str, separator: &str) -> String {
    Vec::from_iter(numbers.iter().map(|n| format!("{prefix}{n}"))).join(separator)
}

/// |dK|⁵, which divides the discriminant of every field over K.
pub(crate) fn fifth_power(field: &BaseField) -> Integer {
    Integer::from(field.discriminant().pow(5)).abs()
}

/// Whether a quadratic with this discriminant defines the field.
fn has_field(field: &BaseField, discriminant: &Integer) -> bool {
    Integer::from(field.discriminant() * discriminant).is_perfect_square()
}

/// What tells a base field from the others of its scope, in a table or a message.
pub fn name_of(base_field: &BaseField) -> String {
    match base_field.ramified() {
        _ if base_field.is_rational() => "Q".into(),
        Some(primes) => {
            format!("{} for {{{}}}", polynomial_of(base_field), joined(primes, "", ", "))
        }
        None => polynomial_of(base_field),
    }
}

/// The polynomial of a base field, as its units spell it.
pub fn polynomial_of(base_field: &BaseField) -> String {
    if base_field.is_rational() {
        return "x".into();
    }
    let odd = base_field.discriminant().is_odd();
    let constant = (Integer::from(odd) - base_field.discriminant()) / 4u32;
    let sign = if constant < 0 { '-' } else { '+' };
    format!("x^2{} {sign} {}", if odd { " - x" } else { "" }, constant.abs())
}

/// A phrase that begins with "decic fields". Certificates hold it, so it must not change.
impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("decic fields")?;
        let bounds = match (self.min_disc(), self.max_disc()) {
            (Some(least), Some(most)) => Some(format!("with {least} <= |disc| <= {most}")),
            (Some(least), None) => Some(format!("with |disc| >= {least}")),
            (None, most) => most.map(|most| format!("with |disc| <= {most}")),
        };
        let signatures =
            Vec::from_iter(self.real_places().iter().map(|r| format!("[{r}, {}]", 5 - r / 2)));
        let signatures =
            (!signatures.is_empty()).then(|| format!("of signature {}", signatures.join(" or ")));
        let groups = (!self.groups().is_empty())
            .then(|| format!("with the Galois group {}", joined(self.groups(), "10T", " or ")));
        for (phrase, comma) in
            [bounds, signatures, groups].into_iter().flatten().zip(["", ",", ","])
        {
            write!(f, "{comma} {phrase}")?;
        }
        match self.every_base_field {
            true => write!(f, " that contain {} field", self.subfield().words())?,
            false => {
                write!(f, " that contain the field of {}", self.polynomials().join(" or of "))?
            }
        }
        match self.num_primes() {
            Some(count) => write!(
                f,
                " and are unramified outside a set of {count} of the primes {}",
                primes::shown(&self.primes)
            ),
            None if self.primes.is_empty() => Ok(()),
            None => {
                write!(f, " and are unramified outside {{{}}}", joined(&self.primes, "", ", "))
            }
        }
    }
}
