//! The covers from the other side: a quintic with roots in the region must be in them.

use bytemuck::Zeroable;
use fastrand::Rng;
use martinet::native::{Family, Geometry, SLABS, SLOPES, UNIT_RADII};

use super::cache::CACHE;
use super::choice::ChosenCover;
use super::polygons::{Cover, Weight};
use super::tiles::{Cell, Cuts, Tiles};
use crate::simd::{Floats, InstructionSet, Vectorised};

type Complex = [f64; 2];

fn cases(base: usize) -> usize {
    base * std::env::var("GETDECICS_TEST_EFFORT").map_or(1, |text| text.parse().unwrap())
}

/// The b, c, d and e of random roots with this τ. The roots are real or conjugate if `is_real`.
/// They may be equal, nearly equal, or on a circle, where e is greatest.
fn coefficients(rng: &mut Rng, is_real: bool, tau: f64) -> [Complex; 4] {
    let mut z = [(); 5].map(|()| [rng.f64() - 0.5, rng.f64() - 0.5]);
    let gap = [0.0, 1e-6, 1e-3, 3e-2][rng.usize(..4)];
    match rng.usize(..8) {
        0 => {
            let angle =
                |k: usize| k.div_ceil(2) as f64 * 0.4 * std::f64::consts::PI * [-1.0, 1.0][k % 2];
            z = [1, 2, 3, 4, 0].map(|k| [angle(k).cos() + gap * rng.f64(), angle(k).sin()]);
        }
        1 => z = z.map(|[x, _]| [x, gap * rng.f64()]),
        count @ 2..=4 => (1..count).for_each(|k| z[k] = z[0].map(|x| x + gap * rng.f64())),
        _ => {}
    }
    if is_real {
        for k in [0, 2] {
            [z[k], z[k + 1]] = if rng.bool() {
                [z[k], [z[k][0], -z[k][1]]]
            } else {
                [[z[k][0], 0.0], [z[k + 1][0], 0.0]]
            };
        }
        z[4][1] = 0.0;
    }
    let mean = [0, 1].map(|i| z.iter().map(|z| z[i]).sum::<f64>() / 5.0);
    let z = z.map(|z| [z[0] - mean[0], z[1] - mean[1]]);
    let scale = (tau / z.as_flattened().iter().map(|x| x * x).sum::<f64>()).sqrt();
    let mut g = [[0.0; 2]; 6];
    g[0][0] = 1.0;
    for [x, y] in z.map(|z| z.map(|part| part * scale)) {
        for k in (1..6).rev() {
            let [u, v] = g[k - 1];
            g[k] = [g[k][0] - (x * u - y * v), g[k][1] - (x * v + y * u)];
        }
    }
    [g[2], g[3], g[4], g[5]]
}

/// The parts along each axis of d and e, and cells of one tile, each with a part of it and of its tile.
struct BoundTiles<'a>(usize, &'a [(Cell, [usize; 2])]);

impl Vectorised for BoundTiles<'_> {
    type Output = Vec<f32>;

    #[inline(always)]
    fn run<F: Floats>(self) -> Vec<f32> {
        let (mut tiles, mut bounds) = (Tiles::default(), Vec::new());
        for chunk in self.1.chunks(100) {
            let cells: Vec<_> = chunk.iter().map(|(cell, _)| *cell).collect();
            tiles.bound::<F>(&cells, Cuts { tiles: [1; 2], parts: [self.0; 2], margin: 0.0 });
            for (i, &(_, [of_cell, of_tile])) in chunk.iter().enumerate() {
                bounds.extend(tiles.of(i, of_cell).nth(of_tile));
            }
        }
        bounds
    }
}

#[test]
fn the_bound_on_a_tile_is_never_above_tau_and_often_within_a_thousandth() {
    (1..=3).for_each(check_tiles);
}

fn check_tiles(parts: usize) {
    let mut rng = Rng::with_seed(parts as u64);
    let case = |_| {
        let (tau, is_real, size) =
            (0.05 + rng.f64(), rng.bool(), 10_f64.powf(-6.0 + 5.5 * rng.f64()));
        let (g, varying) = (coefficients(&mut rng, is_real, tau), rng.usize(..4));
        let radii = [0, 1, 2, 3].map(|k| {
            [(); 2].map(|()| f64::from(k >= varying) * size * rng.f64() * f64::from(UNIT_RADII[k]))
        });
        // The quintic is at a corner of a part, where the bound is nearest to failing.
        let counts = [1, 1, parts, parts];
        let places = counts.map(|count| [(); 2].map(|()| rng.usize(..count)));
        let centres = [0, 1, 2, 3].map(|k| {
            [0, 1].map(|i| {
                let corner = (places[k][i] + rng.usize(..2)) as f64 / counts[k] as f64;
                (g[k][i] + radii[k][i] * (1.0 - 2.0 * corner)) as f32
            })
        });
        let radii = radii.map(|pair| pair.map(|radius| radius as f32));
        let cell = Cell {
            centres: *centres.first_chunk().unwrap(),
            radii: *radii.first_chunk().unwrap(),
            e_ranges: [0, 1].map(|i| [centres[3][i] - radii[3][i], centres[3][i] + radii[3][i]]),
        };
        ((cell, [2, 3].map(|k| places[k][0] + parts * places[k][1])), tau)
    };
    let (cells, taus): (Vec<_>, Vec<_>) = (0..cases(100_000)).map(case).unzip();
    for set in InstructionSet::available() {
        let mut close = 0;
        for ((bound, &tau), cell) in
            set.run(BoundTiles(parts, &cells)).into_iter().zip(&taus).zip(&cells)
        {
            assert!(f64::from(bound) <= tau, "{set}: {bound} for {tau} in {cell:?}");
            close += usize::from(f64::from(bound) > 0.999 * tau);
        }
        assert!(20 * close > cells.len(), "{set}: {close}");
    }
}

/// Whether the cover of a quintic's family holds it, if the family has so many classes.
struct IsCovered {
    set: InstructionSet,
    geometry: Geometry,
    scaled: [[f32; 2]; 4],
    classes: f32,
}

impl Vectorised for IsCovered {
    type Output = bool;

    #[inline(always)]
    fn run<F: Floats>(self) -> bool {
        let Self { set, geometry, scaled: scaled @ [b, _, d, e], classes } = self;
        let least = b.map(|part| {
            2.0 * if geometry.is_real == 1 { part.abs() } else { b[0].hypot(b[1]) } - 1e-6
        });
        let most = if geometry.is_real == 1 { [1.0 - least[1], 1.0 - least[0]] } else { [1.0; 2] };
        let family = Family {
            scaled,
            least,
            d_ranges: most.map(|tau| {
                [-1.0, 1.0].map(|sign| sign * (UNIT_RADII[2] * tau * tau + geometry.d_margin))
            }),
            e_radii: most.map(|tau| UNIT_RADII[3] * tau.powf(2.5)),
            ..Zeroable::zeroed()
        };
        let mut cover = ChosenCover::new(&geometry, set);
        // Its last bit is as good as a coin.
        let laid_out = (classes.to_bits() & 1) as f32;
        if !cover.take::<F>(&family, Weight { classes, laid_out }) {
            return false;
        }
        let (rectangle, [by_x, by_y]) = (cover.rectangle(), cover.directions.0);
        let Some(sides) = cover.polygon::<F>(d) else {
            return false;
        };
        if let Some(axes) = cover.grid().filter(|_| geometry.is_real == 1) {
            let steps = cover.staircase([0, 1].map(|i| axes[i].cell(d[i]))).unwrap();
            if !steps.iter().any(|step| (0..2).all(|i| (e[i] - step[i][0]).abs() <= step[i][1])) {
                return false;
            }
        }
        (0..2).all(|i| (rectangle[i][0]..=rectangle[i][1]).contains(&d[i]))
            && (0..2 * SLABS).all(|k| {
                by_x[k] * e[0] + by_y[k] * e[1] <= sides[k] + geometry.slab_margins[k % SLABS]
            })
    }
}

/// Whether any of `count` random quintics with this τ is left out, where a family would take up to
/// about 10 to the power `cost` nanoseconds within the bounds in closed form.
fn leaves_out(seed: u64, is_real: bool, tau: f64, cost: [f32; 2], count: usize) -> bool {
    let (mut rng, sets) = (Rng::with_seed(seed), InstructionSet::available());
    let is_left_out = |i: usize| {
        let scaled = if is_real {
            let share = if i.is_multiple_of(8) { rng.f64().powi(4) } else { rng.f64() }.max(1e-6);
            let share = if rng.bool() { share } else { 1.0 - share };
            let [first, second] =
                [share, 1.0 - share].map(|share| coefficients(&mut rng, true, share * tau));
            [0, 1, 2, 3].map(|k| [first[k][0] as f32, second[k][0] as f32])
        } else {
            coefficients(&mut rng, false, tau).map(|z| z.map(|part| part as f32))
        };
        let (sin, cos) = (6.3 * rng.f32()).sin_cos();
        let slabs = |x: f32, y: f32| {
            std::array::from_fn(|k| 3e3 * if k == 0 { x } else { y + SLOPES[k] * x })
        };
        let geometry = Geometry {
            is_real: is_real.into(),
            slabs_by_e: [slabs(cos, -sin), slabs(sin, cos)],
            d_margin: 5e-7,
            slab_margins: [1e-3; SLABS],
            a4_density: 0.03,
            ..Zeroable::zeroed()
        };
        let (set, classes) =
            (sets[i % sets.len()], 10_f32.powf(cost[0] + (cost[1] - cost[0]) * rng.f32()));
        !set.run(IsCovered { set, geometry, scaled, classes })
    };
    (0..count).any(is_left_out)
}

#[test]
fn every_cover_holds_the_quintics_in_the_region_and_on_its_boundary() {
    for is_real in [false, true] {
        for (seed, tau) in (0..).zip([1.0 + 1e-6, 1.0 + 1e-6, 0.9, 0.3]) {
            assert!(!leaves_out(seed, is_real, tau, [2.0, 7.5], cases(300)), "{is_real} {tau}");
        }
        let count = cases(if is_real { 60 } else { 9 });
        assert!(!leaves_out(4, is_real, 1.0 + 1e-6, [8.0, 13.0], count), "{is_real}");
    }
}

/// The region scales, so this shows that the test above would fail with a bound 1 % tight. An
/// ellipsoid and a scaled cover have more slack than that by design. The inequalities of the one
/// are proved by their own test, and the next takes the cached covers of the other.
#[test]
fn cells_leave_out_some_quintics_that_are_1_percent_outside() {
    assert!(leaves_out(0, false, 1.01, [12.0, 13.0], 12));
    assert!(leaves_out(0, false, 1.03, [4.0, 5.0], 600));
    assert!(leaves_out(4, true, 1.01, [12.0, 13.0], 60));
}

/// A scaled cover has slack of its own, which would hide a cached one that is a little too tight.
#[test]
fn the_cached_covers_hold_the_quintics_on_their_boundary() {
    let (mut rng, set) = (Rng::with_seed(5), InstructionSet::default());
    for _ in 0..cases(400_000) {
        let [b, c, d, e] = coefficients(&mut rng, true, 1.0 + 1e-6).map(|[x, _]| x as f32);
        let cover = CACHE.cover(b, c.abs(), set);
        let ([centre, radius], has_d) = cover.e_range(d);
        assert!(cover.d_range[0] < d && d < cover.d_range[1], "{b} {c} {d}");
        assert!(has_d && (e * c.signum() - centre).abs() <= radius, "{b} {c} {d} {e}");
    }
}
