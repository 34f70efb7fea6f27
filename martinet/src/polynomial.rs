//! The candidates of the search: quintics over K, and their norms down to Q.

use bytemuck::{Pod, Zeroable};

use crate::{Element, QuadraticField};

/// The quintic x⁵ + a1·x⁴ + … + a5 over a quadratic field, as `[a1, a2, a3, a4, a5]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Quintic(pub [Element; 5]);

/// The monic decic x¹⁰ + b1·x⁹ + … + b10, as `[1, b1, …, b10]`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct Decic(pub [i64; 11]);

impl Quintic {
    /// `[1, a1, …, a5]`.
    #[inline]
    pub(crate) fn coefficients(&self) -> [Element; 6] {
        let [a1, a2, a3, a4, a5] = self.0;
        [Element::ONE, a1, a2, a3, a4, a5]
    }

    /// Whether it is its own conjugate.
    #[inline]
    pub(crate) fn is_rational(&self) -> bool {
        self.0.iter().all(|a| a.v == 0)
    }

    /// g(x − `shift`), whose roots are those of g plus `shift`.
    #[inline]
    pub(crate) fn shifted(&self, field: QuadraticField, shift: Element) -> Self {
        let mut a = self.0;
        for last in (0..5).rev() {
            a[0] = a[0] - shift;
            for k in 1..=last {
                a[k] = a[k] - field.mul(shift, a[k - 1]);
            }
        }
        Self(a)
    }

    /// The product of the quintic and its conjugate. Coordinates and coefficients of the region
    /// of any accepted unit keep it inside an `i64`.
    pub fn decic(&self, field: QuadraticField) -> Decic {
        let (a, mut b) = (self.coefficients(), [0; 11]);
        for i in 0..6 {
            b[2 * i] += field.norm(a[i]);
            for j in 0..i {
                b[i + j] += field.trace(field.mul(a[i], field.conjugate(a[j])));
            }
        }
        Decic(b)
    }
}
