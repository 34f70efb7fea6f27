//! The primes of N(Δ).

use std::collections::BTreeMap;

use num_integer::Integer as _;
use rug::Integer;
use rug::integer::IsPrime;

/// The primes of n > 0, with their exponents. `None` unless small primes and square roots bring it
/// within 64 bits. After a search by primes it is a square apart from them.
pub(super) fn factorise(mut n: Integer) -> Option<BTreeMap<u64, u32>> {
    let (mut factors, mut power, mut divisors) = (BTreeMap::new(), 1, 2..1 << 12);
    while n.significant_bits() > 64 {
        if n.is_perfect_square() {
            (n, power) = (n.sqrt(), 2 * power);
        } else {
            let p = divisors.find(|&p| n.is_divisible_u(p))?;
            factors.insert(p.into(), power * n.remove_factor_mut(&p.into()));
        }
    }
    let mut n = n.to_u64()?;
    for p in [2].into_iter().chain((3..128).step_by(2)) {
        while n % p == 0 {
            n /= p;
            *factors.entry(p).or_default() += power;
        }
    }
    let mut pending = vec![(n, power)];
    while let Some((n, power)) = pending.pop().filter(|&(n, _)| n > 1) {
        // GMP's test is that of Baillie and PSW, which no composite of 64 bits passes.
        if n < 128 * 128 || Integer::from(n).is_probably_prime(1) != IsPrime::No {
            *factors.entry(n).or_default() += power;
        } else if n.isqrt() * n.isqrt() == n {
            pending.push((n.isqrt(), 2 * power));
        } else {
            let divisor = (1..100).find_map(|constant| divisor(n, constant))?;
            pending.extend([(divisor, power), (n / divisor, power)]);
        }
    }
    Some(factors)
}

/// Divides a factorisation by the square of a number, which must divide it.
pub(super) fn divide_by_square(factors: &mut BTreeMap<u64, u32>, mut root: u128) {
    factors.retain(|&p, times| {
        while root.is_multiple_of(p.into()) {
            (root, *times) = (root / u128::from(p), *times - 2);
        }
        *times > 0
    });
}

/// A proper divisor of a composite n, by Pollard's rho with Brent's doubling.
fn divisor(n: u64, constant: u128) -> Option<u64> {
    let times =
        |x: u64, y: u64, plus| ((u128::from(x) * u128::from(y) + plus) % u128::from(n)) as u64;
    // A short batch between gcds seldom meets all the primes at once.
    let batch = if constant == 1 { 16 } else { 1 };
    let mut x = 2;
    for bits in 0..24 {
        let mark = x;
        for _ in 0..1 << bits {
            let step = |product, _| {
                x = times(x, x, constant);
                times(product, x.abs_diff(mark), 0)
            };
            let common = (0..batch).fold(1, step).gcd(&n);
            if common > 1 {
                return Some(common).filter(|&common| common < n);
            }
        }
    }
    None
}
