mod boxes;
mod layouts;
mod tables;

use fastrand::Rng;
use martinet::native::Unit;

/// The quintics over Q(i) with a1 = a2 = a3 = 0 and a rational a4, where D = 2^`exponent`. They have
/// no congruence, and the sieve passes many: it has as few ideals as it may from `ideals` on, and
/// 2^`rank` random square classes.
fn unit(exponent: u32, ideals: usize, rank: usize) -> Unit {
    let with_ideals = |ideals: usize| {
        let (mut rng, mut characters) = (Rng::with_seed(1), vec![0]);
        for generator in (0..rank).map(|_| rng.u64(..1 << ideals)) {
            characters.extend(characters.clone().iter().map(|bits| bits ^ generator));
        }
        let text = format!(
            r#"{{"format": "getdecics native unit", "version": 1, "field": [0, 1], "primes": [2],
            "slices": [{{"discriminant_norm": {}, "a1": [0, 0], "ideals": {ideals},
            "characters": {characters:?}, "congruences": [], "from": [0, 0, 0, 0, 0],
            "parts": [[1, 1, [0, 0, 0, 0, 1]]]}}]}}"#,
            1_u64 << exponent
        );
        Unit::parse(&text).ok()
    };
    (ideals..48).find_map(with_ideals).unwrap()
}
