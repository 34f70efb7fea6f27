//! Measures a slice by its expected time: from a key to the share of the time that comes before it,
//! and back. Only the evenness of blocks and batches rests on this.

use std::sync::{Arc, OnceLock};

use crate::native::bands::totally_real_weight;
use crate::native::congruences::{Ranges, widen};
use crate::native::embedding::Point;
use crate::native::plan::cost::Size;
use crate::native::plan::parts::{a4_cut, weight};
use crate::native::slice::Slice;
use crate::native::slice::families::A2;
use crate::native::stored::Key;
use crate::{Element, Recent};

/// The keys before and after all the quintics of a slice.
pub(super) const ENDS: [Key; 2] = [[i32::MIN; 5], [i32::MAX; 5]];

/// Values of a coefficient in order, each with the share of the time up to its end.
struct Scale(Vec<(Element, f64)>);

impl Scale {
    fn new(mut values: Vec<(Element, f64)>) -> Self {
        values.sort_unstable_by_key(|&(value, _)| value);
        let (total, mut sum) = (values.iter().map(|(_, weight)| weight).sum::<f64>(), 0.0);
        for (_, weight) in &mut values {
            sum += *weight;
            *weight = sum / total;
        }
        Self(values)
    }

    /// The share before entry i.
    fn start(&self, i: usize) -> f64 {
        i.checked_sub(1).map_or(0.0, |last| self.0[last].1)
    }

    /// The value that holds a share, its own share, and how far into it the share lies.
    fn at(&self, share: f64) -> Option<(Element, f64, f64)> {
        let i = self.0.partition_point(|&(_, end)| end <= share).min(self.0.len().checked_sub(1)?);
        let ((value, end), start) = (self.0[i], self.start(i));
        Some((value, end - start, ((share - start) / (end - start)).clamp(0.0, 1.0)))
    }

    /// The share before the value with these coordinates v and u, and its own.
    fn before(&self, coordinates: &[i32]) -> (f64, f64) {
        let value = widen([coordinates[1], coordinates[0]]);
        let [first, end] = [value.u, value.u + 1]
            .map(|u| self.start(self.0.partition_point(|it| it.0 < Element::new(u, value.v))));
        (first, end - first)
    }
}

/// A prepared slice, with its measures.
pub(in crate::native) struct Ruler {
    pub slice: Arc<Slice>,
    pub size: Size,
    a2_scale: OnceLock<Scale>,
    /// By a2. The two ends of a range mostly have different ones.
    a3_scales: Recent<Element, Arc<Scale>, 3>,
}

impl Ruler {
    pub fn new(slice: Slice, size: Size) -> Self {
        Self { slice: slice.into(), size, a2_scale: OnceLock::new(), a3_scales: Recent::new() }
    }

    /// The weight of a value of b, or of a value of c that goes with it.
    fn weight(&self, b: Point, c: Option<Point>, classes: &Ranges) -> f64 {
        match self.slice.band.as_ref().is_some_and(|band| band.real_embeddings() == 2) {
            true => totally_real_weight(b, c),
            false => weight(&self.slice, self.size, c.is_some().into(), c.unwrap_or(b), classes),
        }
    }

    fn a2_scale(&self) -> &Scale {
        let (slice, far) = (&self.slice, Element::new(0, 1 << 30));
        let weighed =
            |a2: A2| (a2.value, self.weight(a2.b, None, &a2.classes) / a2.symmetries.len() as f64);
        self.a2_scale.get_or_init(|| Scale::new(slice.a2_values(-far, far).map(weighed).collect()))
    }

    fn a3_scale(&self, a2: Element) -> Arc<Scale> {
        let slice = &self.slice;
        self.a3_scales.get(a2, || {
            let whole = slice.a2(a2).expect("a value that was listed");
            let values = slice.a3_values(&whole).into_iter();
            let values = values.map(|a3| (a3.value, self.weight(whole.b, Some(a3.c), &a3.classes)));
            Scale::new(values.collect()).into()
        })
    }

    /// The key before which about this share of the slice lies, from 0 to under 1. It does not fall
    /// as the share rises, and cuts no a2 or family whose share is under `grain`.
    pub fn key_at(&self, share: f64, grain: f64) -> Key {
        let mut key = ENDS[0];
        let Some((a2, own, inner)) = self.a2_scale().at(share) else {
            return key;
        };
        key[..2].copy_from_slice(&[a2.v as i32, a2.u as i32]);
        if let Some((a3, part, inner)) =
            (own >= grain).then(|| self.a3_scale(a2).at(inner)).flatten()
        {
            key[2..4].copy_from_slice(&[a3.v as i32, a3.u as i32]);
            if own * part >= grain {
                key[4] = a4_cut(&self.slice, a2, a3, inner.clamp(1e-9, 1.0 - 1e-9));
            }
        }
        key
    }

    /// About the share of the slice that lies before a key.
    pub fn share_before(&self, key: Key) -> f64 {
        if let Some(end) = ENDS.iter().position(|&end| end == key) {
            return end as f64;
        }
        let (start, own) = self.a2_scale().before(&key[..2]);
        if own == 0.0 || key[2] == i32::MIN {
            return start;
        }
        let [a2, a3] = [0, 2].map(|i| widen([key[i + 1], key[i]]));
        let (inner, part) = self.a3_scale(a2).before(&key[2..4]);
        let mut below = 0.0;
        for bit in (1..30).take_while(|_| part > 0.0 && key[4] > i32::MIN) {
            let trial = below + f64::from(1 << bit).recip();
            below = if a4_cut(&self.slice, a2, a3, trial) < key[4] { trial } else { below };
        }
        start + own * (inner + part * below)
    }
}
