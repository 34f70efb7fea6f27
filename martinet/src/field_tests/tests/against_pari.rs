//! The plain tests against PARI/GP.

use fastrand::Rng;
use rug::Integer;

use super::part;
use crate::Decic;
use crate::field_tests::Verdict;
use crate::field_tests::plain;
use crate::testing::{cases, gp};

/// A monic polynomial, highest power first, with coefficients of up to `bits` bits.
fn monic(rng: &mut Rng, degree: usize, bits: u32) -> Vec<i128> {
    let sparse = rng.bool();
    let mut coefficient = || match rng.u8(..8) {
        0 => -1 << bits,
        1 => (1 << bits) - 1,
        2..6 if sparse => 0,
        _ => rng.i128(-1 << bits..1 << bits),
    };
    (0..=degree).map(|k| if k == 0 { 1 } else { coefficient() }).collect()
}

fn product(a: &[i128], b: &[i128]) -> Vec<i128> {
    let mut c = vec![0i128; a.len() + b.len() - 1];
    for (i, x) in a.iter().enumerate() {
        for (j, y) in b.iter().enumerate() {
            c[i + j] = c[i + j].saturating_add(x.saturating_mul(*y));
        }
    }
    c
}

fn decic(coefficients: &[i128]) -> Option<Decic> {
    let narrow: Option<Vec<i64>> = coefficients.iter().map(|&c| c.try_into().ok()).collect();
    Some(Decic(narrow?.try_into().unwrap()))
}

/// Decics of every size: whole, products, with repeated factors, and next to products.
fn awkward_decic(rng: &mut Rng) -> Option<Decic> {
    let bits = rng.choice([1, 2, 5, 20, 40, 62, 63]).unwrap();
    let degree = rng.usize(1..=5);
    let share = rng.u32(0..=bits);
    let factor = monic(rng, degree, share);
    let mut f = match rng.u8(..8) {
        0..3 => monic(rng, 10, bits),
        3 => product(&product(&factor, &factor), &monic(rng, 10 - 2 * degree, 1)),
        _ => product(&factor, &monic(rng, 10 - degree, bits - share)),
    };
    if rng.u8(..4) == 0 {
        // Still a product modulo each small prime, to some precision.
        f[rng.usize(1..=10)] += 210i128.pow(rng.u32(..8));
    }
    decic(&f)
}

fn awkward_decics(seed: u64, count: usize) -> Vec<Decic> {
    let mut rng = Rng::with_seed(seed);
    let decics = std::iter::repeat_with(|| awkward_decic(&mut rng));
    decics.flatten().take(count).collect()
}

/// What an expression in f gives for each decic.
fn ask(decics: &[Decic], expression: &str) -> Option<Vec<Vec<Integer>>> {
    let line = |f: &Decic| format!("f=Pol({:?});print({expression})\n", f.0);
    let answers = gp(decics.iter().map(line).collect())?;
    assert_eq!(answers.len(), decics.len());
    Some(answers)
}

#[test]
fn discriminants() {
    let decics = awkward_decics(1, cases(5000));
    let square = "d&&issquare(abs(d)/2^valuation(d,2)/5^valuation(d,5))";
    let Some(answers) = ask(&decics, &format!("[d=poldisc(f),{square}]")) else {
        return;
    };
    for (f, answer) in decics.iter().zip(&answers) {
        let d = plain::discriminant(f);
        assert_eq!(d, answer[0], "{f:?}");
        assert_eq!(plain::is_square_apart_from(&d, &[2, 5]), answer[1] == 1, "{f:?}");
    }
    assert!(answers.iter().any(|answer| answer[0] == 0));
    assert!(answers.iter().any(|answer| answer[1] == 1));
}

#[test]
fn irreducibility() {
    let decics = awkward_decics(2, cases(1000));
    let Some(answers) = ask(&decics, "polisirreducible(f)") else {
        return;
    };
    for (f, answer) in decics.iter().zip(answers) {
        assert_eq!(plain::judge(f, &[]) == Verdict::Reducible, answer[0] == 0, "{f:?}");
    }
}

/// Decics whose roots crowd together at each of `primes`, in different ways at each.
fn crowded_decic(rng: &mut Rng, primes: &[u32]) -> Option<Decic> {
    let power = |rng: &mut Rng, most: u32| -> i128 {
        primes.iter().map(|&p| i128::from(p).pow(rng.u32(..=most))).product()
    };
    let mut f = vec![1];
    while f.len() < 11 {
        // Roots about one centre: a small polynomial in (x − centre)/radius, or a radical.
        let degree = rng.choice([1, 2, 2, 3, 4, 5, 10]).unwrap().min(11 - f.len());
        let (centre, radius) = ([1, rng.i128(-3..=3)], power(rng, 1));
        let mut tail = monic(rng, degree, 1);
        for (c, k) in tail.iter_mut().zip(0..) {
            *c *= radius.pow(k);
        }
        if rng.u8(..4) == 0 {
            tail[1..].fill(0);
            tail[degree] = power(rng, degree as u32);
        }
        let factor = tail[1..].iter().fold(vec![1], |sum, c| {
            let mut sum = product(&sum, &centre);
            *sum.last_mut().unwrap() += c;
            sum
        });
        f = product(&f, &factor);
    }
    decic(&f)?;
    let base = i128::from(primes.iter().product::<u32>());
    let most = (1i128 << 62).ilog(base).min(24);
    f[rng.usize(9..=10)] += base.pow(rng.u32(most / 2..=most));
    decic(&f)
}

#[test]
fn ramification_at_chosen_primes() {
    let mut rng = Rng::with_seed(3);
    let sets: [&[u32]; 9] = [&[2], &[3], &[5], &[7], &[11], &[2, 3], &[11, 13], &[13, 17], &[1009]];
    for primes in sets {
        let decics = std::iter::repeat_with(|| crowded_decic(&mut rng, primes));
        let decics: Vec<_> = decics.flatten().take(cases(250)).collect();
        let local = format!("gcd(nfdisc([f,{primes:?}]),vecprod({primes:?}))");
        let Some(answers) = ask(&decics, &format!("if(polisirreducible(f),{local},0)")) else {
            return;
        };
        let mut index_divisors = 0;
        for (f, answer) in decics.iter().zip(answers).filter(|(_, a)| a[0] != 0) {
            let part = part(&plain::discriminant(f), primes);
            let ramifies = plain::some_prime_ramifies(f, &part);
            assert_eq!(ramifies, answer[0] != 1, "{f:?} at {primes:?}");
            index_divisors += usize::from(!ramifies && part != 1);
        }
        assert!(index_divisors >= 5, "{primes:?}");
    }
}

/// Primes that no arithmetic modulo their product tells apart, with exponents that differ.
#[test]
fn ramification_at_primes_that_look_alike() {
    let decics: Vec<_> = (0..36u32)
        .map(|i| 11i128.pow(i / 6 + 1) * 13i128.pow(i % 6 + 1))
        .flat_map(|q| [2, 5, 10].map(|n| (q, n)))
        .map(|(q, n)| {
            let mut f = [0; 11];
            (f[0], f[10 - n], f[10]) = (1, if n == 10 { 1 } else { 3 }, q);
            decic(&f).unwrap()
        })
        .collect();
    let Some(answers) = ask(&decics, "[polisirreducible(f),gcd(nfdisc([f,[11,13]]),143)]") else {
        return;
    };
    for (f, answer) in decics.iter().zip(answers).filter(|(_, a)| a[0] == 1) {
        let part = part(&plain::discriminant(f), &[11, 13]);
        assert_eq!(plain::some_prime_ramifies(f, &part), answer[1] != 1, "{f:?}");
    }
}

/// Random integers of a field have indices of hundreds of bits, which PARI never has to factor.
#[test]
fn verdicts_with_large_indices() {
    let script = format!(
        "setrand(4);n=0;while(n<{},\
           f=x^10+Pol(vector(10,i,random([-1,1])));if(!polisirreducible(f),next);\
           S=factor(abs(nfdisc(f)))[,1]~;\
           f=charpoly(Mod(Pol(vector(random([2,10]),i,random([-9,9])))*random([1,6]),f));\
           if(vecmax(S)<2^32&&normlp(Vec(f))<2^63&&issquarefree(f),n++;print(Vec(f),S)))\n",
        cases(150)
    );
    let Some(lines) = gp(script) else { return };
    assert_eq!(lines.len(), cases(150));
    let mut rng = Rng::with_seed(4);
    for line in lines {
        let f = Decic(std::array::from_fn(|i| line[i].to_i64().unwrap()));
        let mut primes: Vec<_> = line[11..].iter().map(|p| p.to_u32().unwrap()).collect();
        assert_eq!(plain::judge(&f, &primes), Verdict::Unramified, "{f:?}");
        primes.remove(rng.usize(..primes.len()));
        assert_eq!(plain::judge(&f, &primes), Verdict::Ramified, "{f:?} {primes:?}");
    }
}
