//! A bound on the product of |g(z)|² over some fixed points z, the *nodes*. It needs no roots, and
//! leaves of a cover only about 1.6 times its region.
//!
//! Proof: "The resultant bound" in docs/proofs.md.

use crate::native::Geometry;

/// The bound for the scaled quintics of a region. Its nodes were fitted to leave little volume, and
/// the test below proves it.
#[derive(Debug)]
pub struct Resultant {
    /// Each g(z) is multiplied by this power of 2, which keeps the product within single precision.
    pub scale: f32,
    /// No quintic of the region has a greater product, even as it is rounded.
    pub limit: f32,
    /// Over a real field, one half is for each embedding.
    pub nodes: [[[f32; 2]; Self::HALF]; 2],
}

#[rustfmt::skip]
#[allow(clippy::approx_constant, reason = "a fitted node is near log e by chance")]
const IMAGINARY: Resultant = Resultant {
    scale: 32.0,
    limit: 5.074e-5,
    nodes: [[
        [0.0758, 0.0460], [-0.0523, -0.3802], [-0.5479, -0.0343], [-0.3142, -0.1957],
        [0.3906, -0.3582], [0.0987, 0.1999], [-0.2561, -0.3868], [-0.4098, -0.3854],
        [-0.0329, 0.3804], [0.4978, 0.2303], [-0.2955, 0.1436], [-0.1599, 0.5032],
        [-0.2077, -0.0435], [0.4532, 0.0953], [0.5557, -0.0288], [-0.3804, -0.0128],
        [0.0262, 0.5473], [0.2652, 0.0727], [0.4824, -0.2110], [0.1804, -0.0987],
    ], [
        [0.1500, -0.3906], [0.2443, -0.4975], [0.3640, -0.0821], [0.0307, -0.5400],
        [-0.1418, -0.2314], [-0.4983, 0.1426], [-0.1087, 0.0818], [0.1482, 0.3652],
        [-0.1738, -0.5242], [0.2898, 0.2348], [0.2196, 0.4916], [0.0695, -0.2423],
        [-0.4772, -0.2005], [-0.0252, -0.1029], [-0.2341, 0.3128], [-0.3409, 0.4343],
        [0.2758, -0.2502], [0.3710, 0.3811], [-0.0902, 0.2342], [-0.4366, 0.2762],
    ]],
};

#[rustfmt::skip]
const REAL: Resultant = Resultant {
    scale: 128.0,
    limit: 1.125e-1,
    nodes: [[
        [-0.0103, 0.0759], [-0.0245, 0.3698], [-0.0263, 0.5696], [0.1826, 0.2144],
        [0.2452, 0.3456], [0.2514, 0.0688], [-0.3643, 0.1859], [0.0529, 0.2249],
        [-0.1583, 0.3606], [0.1170, 0.0725], [0.3276, 0.1986], [0.5083, 0.3140],
        [-0.2122, 0.2138], [-0.3073, 0.3301], [-0.2718, 0.0686], [-0.4145, 0.0696],
        [-0.0786, 0.2226], [0.3937, 0.0654], [-0.1372, 0.0731], [0.1090, 0.3685],
    ]; 2],
};

impl Resultant {
    /// Half the number of the nodes.
    pub const HALF: usize = 20;

    /// This is taken from the product after each factor, so that no underflow can raise it. A product
    /// above its reciprocal may have overflowed, and shows nothing.
    pub const TINY: f32 = 1e-30;

    /// That of a slice.
    pub fn of(geometry: &Geometry) -> &'static Self {
        if geometry.is_real == 1 { &REAL } else { &IMAGINARY }
    }

    /// What must be taken from each factor for the rounding of g(z).
    pub fn margin(&self, geometry: &Geometry) -> f32 {
        let error = self.scale * (1e-6 + 0.25 * geometry.d_margin + geometry.e_margin);
        1100.0 * error * error
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether Σ log |γ − z|² ≤ `slope`·|γ|² + `most` for each γ of a square.
    fn holds(nodes: &[[f64; 2]], [slope, most]: [f64; 2], [x, y]: [f64; 2], radius: f64) -> bool {
        // The logarithm is concave in |γ − z|², so its tangents give a quadratic in γ above the sum.
        let (mut product, mut gradient, mut curvature) = (1.0, [-slope * x, -slope * y], -slope);
        for &[u, v] in nodes {
            let square = (x - u) * (x - u) + (y - v) * (y - v);
            product *= square;
            gradient = [gradient[0] + (x - u) / square, gradient[1] + (y - v) / square];
            curvature += square.recip();
        }
        let value = libm::log(product) - slope * (x * x + y * y);
        let rise =
            2.0 * radius * (gradient[0].abs() + gradient[1].abs() + radius * curvature.max(0.0));
        let corners = [[-0.5, -0.5], [-0.5, 0.5], [0.5, -0.5], [0.5, 0.5]];
        let quarter = |[u, v]: [f64; 2]| {
            holds(nodes, [slope, most], [x + u * radius, y + v * radius], radius / 2.0)
        };
        value + rise <= most || value <= most && corners.into_iter().all(quarter)
    }

    #[test]
    fn no_root_passes_the_resultant_bound() {
        for (resultant, slope, embeddings) in [(IMAGINARY, 106.0, 1.0), (REAL, 163.9, 2.0)] {
            let [first, mut second] = resultant.nodes.map(|half| half.map(|z| z.map(f64::from)));
            if embeddings == 2.0 {
                assert_eq!(first, second);
                second = first.map(|[x, y]| [x, -y]);
            }
            let nodes = [first, second].concat();
            let farthest = nodes.iter().map(|&[x, y]| libm::hypot(x, y)).fold(0.0, f64::max);
            assert!(farthest < 0.75);
            let product = libm::log(f64::from(resultant.limit) / 1.045)
                - 2.0 * nodes.len() as f64 * libm::log(resultant.scale.into());
            let most = (product - slope * 1.000_01 / embeddings) / 5.0;
            // So beyond the unit circle the left side grows more slowly than the right.
            assert!(slope * (1.0 - farthest) > nodes.len() as f64);
            assert!(holds(&nodes, [slope, most], [0.0; 2], 1.0));
            assert!(!holds(&nodes, [slope, most - 0.01], [0.0; 2], 1.0));
        }
    }
}
