//! What the card needs to know of a slice.

use bytemuck::Zeroable;
use martinet::Element;
use martinet::native::{Geometry, Ideal, Slice, widen};

use super::masks::{masked_record, prime_record};
use super::records::{
    MAX_BOTH_STAGES, MAX_FIRST_STAGE, MaskedIdeal, NativeIdeal, NativeSlice, Prices, WIDE_NORM,
};

/// The first stage takes two more narrow masks, or two wide ones, while it passes more than this share of all
/// quintics.
const RATES: [f32; 2] = [1.0 / 1300.0, 1.0 / 700.0];

/// Wide masks take time to make. They serve while the ideals before them pass more than the first share of
/// the points of whole blocks, and down to the second where planes fill their blocks.
const WIDE_RATES: [f32; 2] = [4e-4, 3e-6];

/// About the area of a polygon, over an imaginary and a real field.
const POLYGON_AREA: [f32; 2] = [5e-4, 6e-5];

/// The cost of a point that passes the first stage.
const LATER_STAGES: f32 = 250.0;
/// That of a wide mask, for each point.
const WIDE_MASK: f32 = 0.2;

/// With neither a sieve nor a band.
pub fn slice_record(span: usize, slice: &Slice) -> NativeSlice {
    let geometry = &slice.geometry;
    NativeSlice {
        span: span as u32,
        a1: [slice.a1.u as i32, slice.a1.v as i32],
        spokes: 1.0,
        rim: 1.0,
        a4_basis: geometry.a4_basis,
        a5_basis: geometry.a5_basis,
        d_by_a4: geometry.d_by_a4,
        steps_by_d: geometry.steps_by_d,
        e_by_a4: geometry.e_by_a4,
        e_by_a5: geometry.e_by_a5,
        e_by_step: geometry.e_by_step(),
        slabs_by_e: geometry.slabs_by_e,
        slab_lengths: geometry.slab_lengths(),
        d_margin: geometry.d_margin,
        slab_margins: geometry.slab_margins,
        a4_density: geometry.a4_density,
        a5_density: geometry.a5_density,
        ..Zeroable::zeroed()
    }
}

/// About the share of the points of a block that lie in its plane's polygon.
fn block_filling(geometry: &Geometry) -> f32 {
    let side = (geometry.a5_density * POLYGON_AREA[geometry.is_real as usize]).sqrt();
    side * side / ((side + 32.0) * (side + 16.0))
}

/// Adds all of the sieve but the places of the wheel's classes.
pub fn add_sieve(record: &mut NativeSlice, slice: &Slice) {
    let basis = slice.geometry.a5_basis.map(widen);
    let mut earlier: Vec<&Ideal> = slice.wheel.iter().flatten().collect();
    let (mut masked, mut rates, filling) = (Vec::new(), vec![1.0], block_filling(&slice.geometry));
    let wide_rate = WIDE_RATES[0].min(WIDE_RATES[1] / (filling * filling));
    for ideal in &slice.ideals {
        let rate = rates[masked.len()];
        let is_wanted =
            masked.len() < MAX_BOTH_STAGES && (ideal.p < WIDE_NORM || rate * filling > wide_rate);
        if let Some(own) = is_wanted.then(|| masked_record(ideal, slice.a1, basis)).flatten() {
            masked.push(own);
            rates.push(rate * Ideal::passing(ideal.p) as f32);
            earlier.push(ideal);
        }
    }
    // The norms rise. An ideal is taken again wherever that fills a pair or a group of four.
    let under = |masked: &[MaskedIdeal], norm| masked.partition_point(|it| it.prime.p.value < norm);
    let mut narrow = under(&masked, WIDE_NORM);
    if narrow % 2 == 1 {
        masked.insert(narrow, masked[narrow - 1]);
        rates.insert(narrow, rates[narrow]);
        narrow += 1;
    }
    let is_paying =
        |&i: &usize| rates[i] > RATES[usize::from(i + 2 > narrow)] && i + 2 <= MAX_FIRST_STAGE;
    let first_stage = 2 * (0..masked.len()).step_by(2).take_while(is_paying).count();
    let rate = rates[first_stage.min(masked.len())];
    let room = (MAX_BOTH_STAGES - first_stage) & !3;
    let second_stage = masked.len().saturating_sub(first_stage).next_multiple_of(4).min(room);
    if let Some(&last) = masked.last() {
        masked.resize(first_stage + second_stage, last);
    }
    (record.first_stage, record.both_stages) = (first_stage as u32, masked.len() as u32);
    [record.small_ideals, record.narrow_ideals] =
        [32, WIDE_NORM].map(|norm| under(&masked[..first_stage], norm) as u32 & !1);
    for ideal in slice.wheel.iter().flatten() {
        let own = masked_record(ideal, slice.a1, [Element::ONE; 2]);
        masked.push(own.expect("each ideal of a wheel has a table"));
        record.wheel += 1;
        record.spokes *= record.rim;
        record.rim = ideal.p as f32 * Ideal::passing(ideal.p) as f32;
    }
    record.masked[..masked.len()].copy_from_slice(&masked);
    // The last stage begins with the ideals that a quintic has not yet passed.
    let mut ideals: Vec<_> = slice.ideals.iter().collect();
    ideals.sort_by_cached_key(|own| earlier.iter().any(|it| (it.p, it.root) == (own.p, own.root)));
    for (place, ideal) in record.ideals.iter_mut().zip(ideals) {
        let non_residues = *ideal.non_residues.first_chunk().expect("a norm under 2⁹");
        *place = NativeIdeal { prime: prime_record(ideal), non_residues };
    }
    let by_a4 = [Element::ONE, Element::new(0, 1)].map(|x| slice.field.mul(slice.a1, x) * -625);
    let wide = (record.first_stage - record.narrow_ideals) as f32;
    let point = (1.0 + WIDE_MASK * wide + LATER_STAGES * rate)
        * if slice.negative.is_some() { 0.5 } else { 1.0 };
    *record = NativeSlice {
        primes: slice.geometry.primes - record.wheel,
        deltas: u32::MAX >> (32 - slice.square_classes),
        has_signs: slice.negative.is_some().into(),
        negative: slice.negative.unwrap_or_default(),
        ideal_count: slice.ideals.len() as u32,
        block_reach: (basis.iter().zip([31, 15]))
            .map(|(step, count)| count * (step.u.abs() + step.v.abs()) as u32)
            .sum(),
        rate,
        prices: Prices {
            lookup: 15.0,
            sheet: 1000.0,
            plane: 350.0 + 400.0 / record.rim,
            side: 45.0,
            point,
            lone_point: 600.0,
            eagerness: 0.75,
        },
        centred_e_by_a4: by_a4.map(|Element { u, v }| {
            [u, v].map(|x| x.try_into().expect("the limits keep a1·w under 2¹⁸"))
        }),
        ..*record
    };
}
