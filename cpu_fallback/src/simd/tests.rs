//! Each operation of each instruction set, against what its definition says of plain numbers.

use super::*;

struct EveryOperation;

/// The lanes of a vector that `F` goes with.
#[inline(always)]
fn lanes<F: Floats>(words: F::Words) -> Vec<u32> {
    let mut all = [0; MAX_LANES];
    words.store(&mut all);
    all[..F::LANES].to_vec()
}

fn bits(flags: impl Iterator<Item = bool>) -> u64 {
    (flags.enumerate()).fold(0, |bits, (i, flag)| bits | u64::from(flag) << i)
}

fn each(x: &[u32], y: &[u32], operation: impl Fn(u32, u32) -> u32) -> Vec<u32> {
    x.iter().zip(y).map(|(&x, &y)| operation(x, y)).collect()
}

fn each_half(x: &[u32], y: &[u32], operation: impl Fn(u32, u32) -> u32) -> Vec<u32> {
    each(x, y, |x, y| {
        operation(x & 0xffff, y & 0xffff) & 0xffff | operation(x >> 16, y >> 16) << 16
    })
}

/// Words that are often small, have zero bytes, or lie at the end of a range.
fn awkward_words(random: &mut fastrand::Rng, count: usize) -> Vec<u32> {
    let masks = [0, 31, 63, 0x1ff, 0xff00_00ff, 1 << 31, u32::MAX, u32::MAX];
    let word = |_| random.u32(..) & masks[random.usize(..masks.len())];
    (0..count).map(word).collect()
}

#[inline(always)]
fn check_words<F: Floats>(random: &mut fastrand::Rng) {
    let (x, y) = (awkward_words(random, F::LANES), awkward_words(random, F::LANES));
    let (a, b, count) = (F::Words::load(&x), F::Words::load(&y), random.u32(..32));
    let table: [u32; 1024] = std::array::from_fn(|i| (i as u32 + 1).wrapping_mul(0x9e37_79b9));
    let reversed = x.iter().rev().map(|x| x.rotate_left(16)).collect();
    let outcomes = [
        (a + b, each(&x, &y, u32::wrapping_add)),
        (a - b, each(&x, &y, u32::wrapping_sub)),
        (a * b, each(&x, &y, u32::wrapping_mul)),
        (a & b, each(&x, &y, |x, y| x & y)),
        (a | b, each(&x, &y, |x, y| x | y)),
        (a ^ b, each(&x, &y, |x, y| x ^ y)),
        (a << b, each(&x, &y, u32::unbounded_shl)),
        (a >> b, each(&x, &y, u32::unbounded_shr)),
        (a << count, each(&x, &y, |x, _| x << count)),
        (a >> count, each(&x, &y, |x, _| x >> count)),
        (a.and_not(b), each(&x, &y, |x, y| x & !y)),
        (a.max(b), each(&x, &y, |x, y| (x as i32).max(y as i32) as u32)),
        (a.select_from(&table), each(&x, &y, |x, _| table[x as usize % 4])),
        (a.gather(&table), each(&x, &y, |x, _| table[x as usize % 1024])),
        (a.add_halves(b), each_half(&x, &y, u32::wrapping_add)),
        (a.sub_halves(b), each_half(&x, &y, u32::wrapping_sub)),
        (a.mul_halves(b), each_half(&x, &y, u32::wrapping_mul)),
        (a.mul_high_halves(b), each_half(&x, &y, |x, y| (x * y) >> 16)),
        (a.reverse_halves(), reversed),
    ];
    for (row, (found, expected)) in outcomes.into_iter().enumerate() {
        assert_eq!(lanes::<F>(found), expected, "row {row}: {x:x?} {y:x?}");
    }

    let set: [u8; 16] = random.u128(..).to_le_bytes();
    let bytes = || x.iter().flat_map(|x| x.to_le_bytes());
    let is_in_set = |byte: u8| set[usize::from(byte % 16)] >> (byte % 128 / 16) & 1 == 1;
    let small = a & F::Words::splat(0x7f7f_7f7f);
    assert_eq!(small.bytes_in(&set), bits(bytes().map(is_in_set)));
    let entries = |x: u32, _| u32::from_le_bytes(x.to_le_bytes().map(|i| set[usize::from(i % 16)]));
    assert_eq!(lanes::<F>((a & F::Words::splat(0x0f0f_0f0f)).look_up(set)), each(&x, &y, entries));
    assert_eq!(a.zero_bytes(), bits(bytes().map(|byte| byte == 0)));
    assert_eq!(u64::from(a.zero_lanes()), bits(x.iter().map(|&x| x == 0)));
    assert_eq!(u64::from(a.negative_lanes()), bits(x.iter().map(|&x| x >> 31 == 1)));
}

/// The numbers are short, so that a product is exact whether it is fused with a sum or not.
#[inline(always)]
fn check_floats<F: Floats>(random: &mut fastrand::Rng) {
    let [x, y] = [(); 2].map(|()| [(); MAX_LANES].map(|()| random.i32(-20..20) as f32 / 4.0));
    let (a, b) = (F::load(&x), F::load(&y));
    type Plain = fn(f32, f32) -> f32;
    let outcomes: [(F, Plain); 10] = [
        (a + b, |x, y| x + y),
        (a - b, |x, y| x - y),
        (a * b, |x, y| x * y),
        (a / (b + F::splat(7.0)), |x, y| x / (y + 7.0)),
        (a.mul_add(F::splat(3.0), b), |x, y| 3.0 * x + y),
        ((a + F::splat(5.0)).sqrt(), |x, _| (x + 5.0).sqrt()),
        (a.min(b), f32::min),
        (a.max(b), f32::max),
        ((a * a).with_sign_of(b), |x, y| (x * x).copysign(y)),
        (a.if_positive(b, a), |x, y| if x > 0.0 { y } else { x }),
    ];
    for (row, (found, plain)) in outcomes.into_iter().enumerate() {
        let mut stored = [0.0; MAX_LANES];
        found.store(&mut stored);
        let expected: Vec<f32> = (0..F::LANES).map(|i| plain(x[i], y[i])).collect();
        assert_eq!(stored[..F::LANES], expected, "row {row}: {x:?} {y:?}");
    }
    let x = &x[..F::LANES];
    let whole = |round: fn(f32) -> f32| Vec::from_iter(x.iter().map(|&x| round(x) as i32 as u32));
    assert_eq!(lanes::<F>(a.floor()), whole(f32::floor));
    assert_eq!(lanes::<F>(a.ceil()), whole(f32::ceil));
    assert_eq!(lanes::<F>(a.truncate()), whole(f32::trunc));
    assert_eq!(u64::from(a.positive_lanes()), bits(x.iter().map(|&x| x > 0.0)));
}

impl Vectorised for EveryOperation {
    type Output = ();

    #[inline(always)]
    fn run<F: Floats>(self) {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            check_words::<F>(&mut random);
            check_floats::<F>(&mut random);
        }
        let numbers: [u32; MAX_LANES] = std::array::from_fn(|lane| 0x0102_0304 * lane as u32);
        for chosen in 0..1 << F::LANES {
            let kept = lanes::<F>(F::Words::load(&numbers).compress(chosen));
            let places = (0..MAX_LANES).filter(|lane| chosen >> lane & 1 == 1);
            let expected: Vec<u32> = places.map(|lane| numbers[lane]).collect();
            assert_eq!(kept[..expected.len()], expected, "of {} lanes", F::LANES);
        }
    }
}

#[test]
fn every_operation_does_what_it_says() {
    for set in InstructionSet::available() {
        println!("{set}");
        set.run(EveryOperation);
    }
}
