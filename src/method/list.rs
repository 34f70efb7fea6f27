//! The list of methods.

use martinet::BaseField;

use super::native::Native;
use super::quintic::Quintic;
use super::{Files, Kind};
use crate::error::Result;
use crate::scope::Scope;

/// A search of fewer seconds than this on one core takes the first method that answers it.
const SHORT: f64 = 10.0;

/// `with_method!(kind, M => …)` evaluates the expression with `M` as the method of that kind.
#[doc(hidden)]
#[macro_export]
macro_rules! with_method {
    (@kinds [$($method:ty),*]) => { &[$(<$method as $crate::method::Files>::KIND),*] };
    (@$kind:ident, $M:ident => $body:expr, [$($method:ty),*]) => {
        match $kind {
            $(kind if kind == <$method as $crate::method::Files>::KIND => {
                type $M = $method;
                $body
            })*
            _ => unreachable!("every kind is in the list"),
        }
    };
    (listing $($rule:tt)*) => {
        // The list. A file belongs to the last method that recognises it, so none need know of those after it.
        $crate::with_method!($($rule)* [
            $crate::method::getdecics::GetDecics,
            $crate::method::native::Native,
            $crate::method::discriminant::Discriminant,
            $crate::method::native_v1::NativeV1,
            $crate::method::quintic::Quintic
        ])
    };
    ($kind:expr, $M:ident => $body:expr) => {{
        let kind: &$crate::method::Kind = $kind;
        $crate::with_method!(listing @kind, $M => $body,)
    }};
}

/// The kinds of all methods. A new search takes the quickest that answers it, unless another is
/// asked for.
pub const KINDS: &[&Kind] = with_method!(listing @kinds);

impl Kind {
    /// That which stands for a search before its method is chosen.
    pub const USUAL: &'static Self = Native::KIND;

    /// The method that a search of this kind takes over one of its base fields.
    pub fn over(&'static self, base_field: &BaseField) -> &'static Self {
        if base_field.is_rational() { Quintic::KIND } else { self }
    }
}

/// The plan of the quickest method that answers a scope. One that is refused has infinite `seconds`.
pub fn quickest<P>(
    scope: &Scope,
    plan: impl Fn(&'static Kind) -> Result<P>,
    seconds: impl Fn(&P) -> Result<f64>,
) -> Result<P> {
    let mut plans = KINDS.iter().filter(|kind| (kind.answers)(scope)).map(|kind| plan(kind));
    let first = plans.next().expect("some method answers any scope")?;
    let timed = plans.map(|plan| plan.and_then(|plan| Ok((seconds(&plan)?, plan))));
    match timed.collect::<Result<Vec<_>>>()?.into_iter().min_by(|x, y| x.0.total_cmp(&y.0)) {
        Some((least, plan)) if least.is_finite() && least.max(SHORT) < seconds(&first)? => Ok(plan),
        _ => Ok(first),
    }
}

/// The kind of a unit or of a result, by how its text opens.
pub fn kind_of(text: &str) -> &'static Kind {
    KINDS.iter().rfind(|kind| (kind.recognises)(text)).unwrap_or(&KINDS[0])
}
