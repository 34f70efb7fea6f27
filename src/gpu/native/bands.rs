//! What the card needs to know of a band and of its families.

use bytemuck::Zeroable;
use martinet::native::bands::{Band, Norms, Quartics, Resultant};
use martinet::native::{Family, Geometry, Slice};

use super::capacity::Capacity;
use super::records::{NativeBand, NativeResultant, Prices};

/// The list for the trials of a band, if the card is to search it. The processor is quicker where no
/// trials are made, and where real roots leave little of the region.
pub fn norms_for_card(band: &Band, capacity: Capacity) -> Option<&Norms> {
    let norms = band.test.norms().filter(|_| band.real_embeddings() == 0)?;
    (2 * (Norms::BUCKETS + 2 * norms.values.len()) < capacity.words).then_some(norms)
}

/// The words of that list: the starts of the buckets, each reciprocal above its inverse, and each m.
pub fn norm_words(norms: &Norms) -> impl Iterator<Item = u64> {
    let entries = norms.inverses.iter().zip(&norms.reciprocals).take(norms.values.len());
    let entries = entries
        .map(|(&inverse, reciprocal)| u64::from(reciprocal.to_bits()) << 32 | u64::from(inverse));
    norms
        .starts
        .iter()
        .map(|&start| start.into())
        .chain(entries)
        .chain(norms.values.iter().map(|&m| m.into()))
}

pub fn quartic_words(slice: &Slice, family: &Family) -> impl Iterator<Item = u64> + use<> {
    let elements = Quartics::new(slice.field, slice.a1, &family.centred).elements();
    elements.into_iter().flat_map(|x| [x.u as u64, x.v as u64])
}

/// For a band whose list begins at this word.
pub fn band_record(band: &Band, geometry: &Geometry, norms: &Norms, place: usize) -> NativeBand {
    let (test, halves) = (&band.test, |n: u128| [n as u64, (n >> 64) as u64]);
    let resultant @ &Resultant { nodes, scale, limit } = Resultant::of(geometry);
    let mut record = NativeBand {
        resultant: NativeResultant {
            nodes,
            scale,
            limit,
            margin: resultant.margin(geometry),
            padding: 0,
        },
        ends: test.ends,
        largest: halves(test.largest),
        step_count: test.steps.len() as u32,
        top_bucket: Norms::bucket(test.largest as f32 * test.window_factors[0]) as u32,
        twos: test.twos,
        unit: 1 << test.shift,
        scale: ((1 << test.shift) as f32).recip(),
        window_factors: test.window_factors,
        signs: band.signs(),
        norms: place as u32,
        norm_count: norms.values.len() as u32,
        ..Zeroable::zeroed()
    };
    for (own, step) in record.steps.iter_mut().zip(&test.steps) {
        let [low, high] = halves(step.inverse);
        *own = [low, high, step.norm.into(), u64::MAX / u64::from(step.norm).pow(2)];
    }
    record
        .roots
        .iter_mut()
        .zip(&band.roots.list)
        .for_each(|(own, root)| *own = [root.u as i32, root.v as i32]);
    record
}

/// For a band with this list.
pub fn band_prices(norms: &Norms) -> Prices {
    let point = 60.0 + 0.01 * norms.values.len() as f32;
    // A round mostly drops what the resultant bound would.
    let (lone_point, eagerness) = (100.0 + point, 0.4);
    Prices { lookup: 100.0, sheet: 0.0, plane: 7000.0, side: 0.0, point, lone_point, eagerness }
}
