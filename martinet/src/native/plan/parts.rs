//! Cuts a slice into parts of about equal cost: between values of a2, between the families of a
//! costly a2, and between the values of a4 of a costly family.
//!
//! Proof: "The parts and the units" in docs/proofs.md.

use super::cost::Size;
use crate::Element;
use crate::native::centring::centred;
use crate::native::congruences::Ranges;
use crate::native::embedding::Point;
use crate::native::slice::Slice;
use crate::native::slice::families::A2;
use crate::native::stored::StoredPart;

/// The standard deviations of each coordinate of the scaled b, c and d in the region, over an
/// imaginary and over a real field.
const DEVIATIONS: [[f64; 3]; 2] = [[0.158, 0.0645, 0.0238], [0.114, 0.035, 0.010]];

/// The key at which some quintics of a slice begin, and their share of its cost.
type KeyedShare = (Vec<i32>, f64);

/// The parts of a slice. They leave nothing out whatever the estimates are, as each begins where
/// the one before it ends, the first at the start and the last at the end.
pub(in crate::native) fn parts(
    slice: Slice,
    size: Size,
    part_seconds: f64,
) -> impl Iterator<Item = StoredPart> + Send {
    let share = 1.0 / (size.seconds / part_seconds).round().max(1.0);
    let far = Element::new(0, 1 << 30);
    let values = slice.a2_values(-far, far).take(if share < 1.0 { usize::MAX } else { 0 });
    let weighed = |a2: A2| {
        (a2.value, weight(&slice, size, 0, a2.b, &a2.classes) / a2.symmetries.len() as f64)
    };
    let values = normalised(values.map(weighed).collect(), 1.0);
    let mut shares = values
        .into_iter()
        .flat_map(move |(a2, own)| shares(&slice, size, a2, own, share))
        .peekable();

    let mut is_done = false;
    std::iter::from_fn(move || {
        let mut sum = shares.next().map_or(1.0, |(_, own)| own);
        while let Some((_, own)) = shares.next_if(|(_, own)| sum + own / 2.0 < share) {
            sum += own;
        }
        let until = shares.peek().map_or(Vec::new(), |(key, _)| key.clone());
        let microseconds = (sum * size.seconds * 1e6).ceil() as u32;
        let was_done = std::mem::replace(&mut is_done, until.is_empty());
        (!was_done).then_some(StoredPart(microseconds, (sum * size.candidates) as u64, until))
    })
}

/// The weight of a value of b or c. Far from the middle, the cost of setting up remains.
pub(in crate::native) fn weight(
    slice: &Slice,
    size: Size,
    k: usize,
    [x, y]: Point,
    classes: &Ranges,
) -> f64 {
    let deviation = DEVIATIONS[usize::from(slice.bounds.is_real)][k];
    let density = libm::exp(-size.exponent * (x * x + y * y) / (2.0 * deviation * deviation));
    (density + 0.003) * slice.congruences.count(classes)
}

fn normalised(mut values: Vec<(Element, f64)>, total: f64) -> Vec<(Element, f64)> {
    let factor = total / values.iter().map(|(_, weight)| weight).sum::<f64>();
    values.iter_mut().for_each(|(_, weight)| *weight *= factor);
    values
}

/// Divides the quintics with one a2, which have the share `own` of the slice, so that few of the
/// resulting shares exceed `share`.
fn shares(slice: &Slice, size: Size, a2: Element, own: f64, share: f64) -> Vec<KeyedShare> {
    let key =
        |elements: &[Element]| elements.iter().flat_map(|a| [a.v as i32, a.u as i32]).collect();
    let mut families = Vec::new();
    if own > share {
        let a2 = slice.a2(a2).expect("a value that was listed");
        families.extend(
            slice
                .a3_values(&a2)
                .into_iter()
                .map(|a3| (a3.value, weight(slice, size, 1, a3.c, &a3.classes))),
        );
        families.sort_unstable_by_key(|&(a3, _)| a3);
    }
    if families.is_empty() {
        return vec![(key(&[a2]), own.min(share))];
    }
    let mut shares: Vec<KeyedShare> = Vec::new();
    for (a3, own) in normalised(families, own) {
        if let Some((_, last)) = shares.last_mut().filter(|(_, last)| last + own < share / 8.0) {
            *last += own;
            continue;
        }
        let (count, start) = ((own / share).round().max(1.0), key(&[a2, a3]));
        shares.push((start, own / count));
        for k in 1..count as u32 {
            let (last, sum) = shares.last_mut().expect("a share");
            let cut = [&last[..4], &[a4_cut(slice, a2, a3, f64::from(k) / count)]].concat();
            if cut > *last {
                shares.push((cut, own / count));
            } else {
                *sum += own / count;
            }
        }
    }
    shares
}

/// The v of a4 below which about this share of a family lies.
pub(in crate::native) fn a4_cut(slice: &Slice, a2: Element, a3: Element, share: f64) -> i32 {
    let middle = -centred(slice.field, &slice.padded(&[a2, a3]))[2].v as f64 / 625.0;
    let [[_, x], [_, y]] = slice.bounds.of_change[2].inverse().0;
    let deviation = DEVIATIONS[usize::from(slice.bounds.is_real)][2] * (x * x + y * y).sqrt();
    (middle + 0.6 * deviation * libm::log(share / (1.0 - share))).round() as i32
}
