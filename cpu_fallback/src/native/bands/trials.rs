//! The trials of the index test, for many quintics at once. Quotients of about one size have about one
//! window, so they wait in a bucket until they fill the vectors.
//!
//! Proof: "The index test" in docs/proofs.md.

use std::ops::Range;

use martinet::native::bands::{IndexTest, Norms, Step};

use crate::bits::bits;
use crate::native::columns::{Choice, Columns, lanes_up_to};
use crate::simd::{Floats, MAX_LANES, Vectorised, Words};

/// The *sizes* of the numbers from 1 to 2⁶³ are their exponents with the first four binary places.
const SIZES: usize = 64 * 16;
const ROOM: usize = 4 * MAX_LANES;

/// The low and the high half of each norm, and its point.
pub(super) type Waiting = Columns<u32, 3>;

/// The square of a step, or a power of 2.
struct Divisor {
    /// It divides a norm exactly if the sum of its bits from 0, 16, 32 and 48 on, times these and
    /// modulo 2³², is at most `last`.
    weights: [u32; 4],
    last: u32,
    /// The quotient is then the product by this, shifted down.
    inverse: u64,
    shift: u32,
}

impl Divisor {
    /// As the square is under 2¹⁴, the four limbs times their residues add up to less than 2³².
    fn of_step(step: &Step) -> Self {
        let (square, inverse) = (step.norm.pow(2), step.inverse as u64);
        let [a, b, c, d] = [0, 16, 32, 48].map(|k| ((1_u64 << k) % u64::from(square)) as u32);
        let weights = [a, b.wrapping_sub(a << 16), c, d.wrapping_sub(c << 16)];
        let weights = weights.map(|weight| weight.wrapping_mul(inverse as u32));
        Self { weights, last: u32::MAX / square, inverse, shift: 0 }
    }

    fn of_twos(shift: u32) -> Self {
        Self { weights: [1 << (32 - shift), 0, 0, 0], last: 0, inverse: 1, shift }
    }
}

impl Choice<3> for Divisor {
    #[inline(always)]
    fn lanes<W: Words>(&self, &[low, high, _]: &[W; 3]) -> u32 {
        let mut sum = W::splat(0);
        for (part, weight) in [low, low >> 16, high, high >> 16].into_iter().zip(self.weights) {
            sum = sum + part * W::splat(weight);
        }
        lanes_up_to(sum, self.last)
    }
}

/// The quotients of some consecutive sizes. It has a row for their low halves, one for the bits of their
/// rounded values, and one for their points.
const BUCKET: usize = 3 * ROOM;

pub(super) struct Trials<'a> {
    test: &'a IndexTest,
    norms: &'a Norms,
    /// Those that divide most come last, since the list grows with each.
    divisors: Vec<Divisor>,
    /// Norms that have not been put in buckets.
    pub waiting: Waiting,
    /// The number of the bucket of each size.
    numbers: [u16; SIZES],
    /// The window of each bucket, and where among all their words it takes its next quotient.
    windows: Vec<Range<usize>>,
    ends: [u32; SIZES],
    buckets: Vec<u32>,
    /// Holds each point whose norm passes the test, with each D that it may have, once [`Sort`] has emptied
    /// the buckets.
    pub passed: Vec<(u32, u64)>,
}

impl<'a> Trials<'a> {
    /// The norms must be under this.
    pub const LIMIT: u128 = 1 << 63;

    pub fn new(test: &'a IndexTest) -> Option<Self> {
        let (norms, start) =
            (test.norms()?, |k: usize| f32::from_bits((k as u32 + 127 * 16) << 19));
        let mut windows: Vec<Range<usize>> = Vec::new();
        let numbers = std::array::from_fn(|k| {
            let window = test.window(norms, [start(k), start(k + 1)]);
            // Few buckets stay in the processor's cache, which repays some needless trials. But that
            // of m = 1 would always pass.
            let most = window.len() + window.len() / 16 + 2;
            let is_near = |last: &&mut Range<usize>| {
                window.end - last.start <= most
                    && last.contains(&0) == window.contains(&0)
                    && (last.end > 0 || window.end == 0)
            };
            match windows.last_mut().filter(is_near) {
                Some(last) => last.end = window.end,
                None => windows.push(window),
            }
            windows.len() as u16 - 1
        });
        let steps = test.steps.iter().rev().map(Divisor::of_step);
        Some(Self {
            test,
            norms,
            divisors: steps.chain([Divisor::of_twos(test.twos)]).collect(),
            waiting: Waiting::default(),
            numbers,
            ends: std::array::from_fn(|number| (number * BUCKET) as u32),
            buckets: vec![0; windows.len() * BUCKET],
            windows,
            passed: Vec::new(),
        })
    }

    /// Lets one norm wait.
    #[inline(always)]
    pub fn add(&mut self, norm: u64, point: u32) {
        self.waiting.make_room(1);
        let Columns { columns: [lows, highs, points], count } = &mut self.waiting;
        (lows[*count], highs[*count], points[*count]) = (norm as u32, (norm >> 32) as u32, point);
        *count += 1;
    }

    /// Adds to the waiting norms their exact quotients by the powers of each divisor.
    #[inline(always)]
    fn add_quotients<F: Floats>(&mut self) {
        for divisor in &self.divisors {
            let mut start = 0;
            while start < self.waiting.count {
                let end = self.waiting.count;
                self.waiting.choose::<F>(start, end, divisor);
                let Columns { columns: [lows, highs, _], count } = &mut self.waiting;
                for (low, high) in lows[end..*count].iter_mut().zip(&mut highs[end..*count]) {
                    let norm = u64::from(*high) << 32 | u64::from(*low);
                    let quotient = norm.wrapping_mul(divisor.inverse) >> divisor.shift;
                    (*low, *high) = (quotient as u32, (quotient >> 32) as u32);
                }
                start = end;
            }
        }
    }

    /// Puts quotients in their buckets until one is full, and gives its number.
    #[inline(never)]
    fn fill(&mut self, rows: &mut [&[u32]; 3]) -> Option<usize> {
        let ([lows, sizes, points], buckets) = (*rows, &mut self.buckets[..]);
        for (i, ((&low, &size), &point)) in lows.iter().zip(sizes).zip(points).enumerate() {
            let number = usize::from(self.numbers[((size >> 19) as usize - 127 * 16) % SIZES]);
            let end = self.ends[number % SIZES];
            self.ends[number % SIZES] = end + 1;
            let own = &mut buckets[end as usize..end as usize + 2 * ROOM + 1];
            (own[0], own[ROOM], own[2 * ROOM]) = (low, size, point);
            if (end as usize + 1).is_multiple_of(ROOM) {
                *rows = rows.map(|row| &row[i + 1..]);
                return Some(number);
            }
        }
        None
    }

    /// Tries the quotients of a bucket, and empties it.
    #[inline(always)]
    fn try_bucket<F: Floats>(&mut self, number: usize) {
        let (start, window) = (number * BUCKET, &self.windows[number]);
        let count = std::mem::replace(&mut self.ends[number], start as u32) as usize - start;
        let [lows, sizes, points] = [0, 1, 2].map(|k| &self.buckets[start + k * ROOM..][..ROOM]);
        let sizes: &[f32] = bytemuck::cast_slice(sizes);
        let (Norms { inverses, reciprocals, .. }, trial) = (self.norms, Trial::new(self.test));
        let entries = inverses[window.clone()].iter().zip(&reciprocals[window.clone()]);
        for first in (0..count).step_by(2 * F::LANES) {
            let second = first + F::LANES;
            let own_lows = [F::Words::load(&lows[first..]), F::Words::load(&lows[second..])];
            let scale = F::splat(trial.scale);
            let own_sizes = [F::load(&sizes[first..]) * scale, F::load(&sizes[second..]) * scale];
            let mut greatest = [F::Words::splat(0); 2];
            for (&inverse, &reciprocal) in entries.clone() {
                for k in 0..2 {
                    let exact = own_lows[k] * F::Words::splat(inverse);
                    greatest[k] =
                        greatest[k].max(exact - trial.rounded(own_sizes[k], F::splat(reciprocal)));
                }
            }
            let passing = trial.passing(greatest[0]) | trial.passing(greatest[1]) << F::LANES;
            // The few that pass are tried again in their own windows, to find their D.
            for own in bits(passing).map(|lane| first + lane as usize).filter(|&own| own < count) {
                let window = self.test.window(self.norms, [sizes[own]; 2]);
                for start in window.clone().step_by(F::LANES) {
                    let exact = F::Words::splat(lows[own]) * F::Words::load(&inverses[start..]);
                    let rounded =
                        trial.rounded(F::splat(sizes[own]) * scale, F::load(&reciprocals[start..]));
                    let places =
                        bits(trial.passing(exact - rounded)).map(|lane| start + lane as usize);
                    for place in places.filter(|place| window.contains(place)) {
                        let near = (sizes[own] * reciprocals[place]) as i64;
                        let error =
                            lows[own].wrapping_mul(inverses[place]).wrapping_sub(near as u32);
                        self.passed.push((points[own], (near + i64::from(error as i32)) as u64));
                    }
                }
            }
        }
    }
}

/// A quotient is rounded in 31 bits, of which the last 8 or more are uncertain. A bias takes its
/// differences from the exact one that pass to the top of the range of an `i32`.
struct Trial {
    shift: u32,
    tolerance: u32,
    scale: f32,
}

impl Trial {
    #[inline(always)]
    fn new(test: &IndexTest) -> Self {
        let shift = test.shift.saturating_sub(10);
        Self {
            shift,
            tolerance: IndexTest::TOLERANCE << test.shift.max(8),
            scale: ((1 << shift) as f32).recip(),
        }
    }

    #[inline(always)]
    fn rounded<F: Floats>(&self, scaled: F, reciprocal: F) -> F::Words {
        let bias = F::splat((i32::MIN + self.tolerance as i32) as f32 * self.scale);
        let rounded = scaled.mul_add(reciprocal, bias).truncate();
        if self.shift == 0 { rounded } else { rounded << self.shift }
    }

    #[inline(always)]
    fn passing<W: Words>(&self, difference: W) -> u32 {
        ((W::splat(i32::MAX as u32) - difference) >> (self.tolerance.ilog2() + 1)).zero_lanes()
    }
}

/// Puts the waiting norms in their buckets, with their quotients by the squares of small primes.
pub(super) struct Sort<'a, 'b> {
    pub trials: &'b mut Trials<'a>,
    /// Whether the buckets that are not full are then tried too.
    pub empties: bool,
}

impl Vectorised for Sort<'_, '_> {
    type Output = ();

    #[inline(always)]
    fn run<F: Floats>(self) {
        let Self { trials, empties } = self;
        trials.add_quotients::<F>();
        let mut waiting = std::mem::take(&mut trials.waiting);
        let Columns { columns: [lows, highs, points], count } = &mut waiting;
        let (count, lows) = (std::mem::take(count), &*lows);
        // The high halves give way to the sizes.
        for (high, &low) in highs[..count].iter_mut().zip(lows) {
            *high = ((f64::from(*high as i32) * 4_294_967_296.0 + f64::from(low)) as f32).to_bits();
        }
        let mut rows = [&lows[..count], &highs[..count], &points[..count]];
        while let Some(number) = trials.fill(&mut rows) {
            trials.try_bucket::<F>(number);
        }
        trials.waiting = waiting;
        for number in 0..if empties { trials.windows.len() } else { 0 } {
            trials.try_bucket::<F>(number);
        }
    }
}
