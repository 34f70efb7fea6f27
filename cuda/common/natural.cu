// Natural numbers below 2^1248, and the test for a square.

#define NATURAL_LIMBS 39

// The lowest limb comes first and the last of `length` is not zero. The others are undefined.
typedef struct {
    u32 length;
    u32 limbs[NATURAL_LIMBS];
} Natural;

// n = n * factor + addend, for a positive factor and a result that fits.
DEVICE void natural_multiply_add(Natural *n, u32 factor, u32 addend) {
    u32 carry = addend;
    NO_UNROLL for (u32 i = 0; i < n->length; i++) {
        u64 sum = (u64)n->limbs[i] * factor + carry;
        n->limbs[i] = (u32)sum;
        carry = (u32)(sum >> 32);
    }
    if (carry != 0) n->limbs[n->length++] = carry;
}

DEVICE u32 natural_limb(const Natural *n, u32 i) { return i < n->length ? n->limbs[i] : 0; }

// Divides by 2^bits, rounding down. The shift is less than the number's limbs hold.
DEVICE void natural_shift_down(Natural *n, u32 bits) {
    u32 skipped = bits / 32, length = n->length - skipped;
    NO_UNROLL for (u32 i = 0; i < length; i++) {
        u64 pair = (u64)natural_limb(n, i + skipped + 1) << 32 | n->limbs[i + skipped];
        n->limbs[i] = (u32)(pair >> bits % 32);
    }
    n->length = length - (n->limbs[length - 1] == 0);
}

// Makes a positive number odd, and returns how often it was halved.
DEVICE u32 natural_remove_twos(Natural *n) {
    u32 zero_limbs = 0;
    while (n->limbs[zero_limbs] == 0) zero_limbs++;
    u32 limb = n->limbs[zero_limbs];
    u32 twos = 32 * zero_limbs + popcount32(~limb & (limb - 1));
    natural_shift_down(n, twos);
    return twos;
}

// Hensel's division by an odd number, from the lowest limb up. It finds q < 2^(32 length) with
// q * odd = n + borrow * 2^(32 length), so the division is exact just if no borrow is left.
DEVICE bool natural_divide(Natural *n, u32 odd, u32 inverse, bool keep_quotient) {
    u32 borrow = 0;
    NO_UNROLL for (u32 i = 0; i < n->length; i++) {
        u32 limb = n->limbs[i], quotient = (limb - borrow) * inverse;
        borrow = mul_hi32(quotient, odd) + (limb < borrow);
        if (keep_quotient) n->limbs[i] = quotient;
    }
    if (keep_quotient && n->limbs[n->length - 1] == 0) n->length--;
    return borrow == 0;
}

// Divides a positive number by an odd prime as often as possible.
DEVICE void natural_remove_odd_prime(Natural *n, u32 prime) {
    // High powers are usual, so begin with the largest that fits a limb.
    u32 divisor = prime;
    while (mul_hi32(divisor, prime) == 0) divisor *= prime;
    for (;;) {
        u32 inverse = inverse_of_odd(divisor);
        while (natural_divide(n, divisor, inverse, false)) {
            natural_divide(n, divisor, inverse, true);
        }
        if (divisor == prime) return;
        divisor = prime;
    }
}

// Whether m = x^2 + x for a natural number x with this lowest limb, which must solve the equation
// modulo 2^32. The derivative 2x + 1 is odd, so each further limb of x follows from one column of
// the product. Such an x has at most half the limbs of m, and the other columns must then agree.
DEVICE bool natural_is_pronic(const Natural *m, u32 lowest) {
    u32 x[(NATURAL_LIMBS + 1) / 2], count = (m->length + 1) / 2;
    u32 inverse = inverse_of_odd(2 * lowest + 1);
    x[0] = lowest;
    // A column's sum is low + high * 2^32. Both parts stay below 2^38.
    u64 low = ((u64)lowest * lowest + lowest) >> 32;
    NO_UNROLL for (u32 column = 1; column < 2 * count; column++) {
        u64 high = 0;
        // The products with the column's own limb, which is not known yet, come afterwards.
        u32 first = column < count ? 1 : column - count + 1;
        NO_UNROLL for (u32 i = first; i <= column - first; i++) {
            u64 product = (u64)x[i] * x[column - i];
            low += (u32)product;
            high += product >> 32;
        }
        if (column < count) {
            x[column] = (natural_limb(m, column) - (u32)low) * inverse;
            u64 product = (u64)x[column] * lowest;
            low += 2 * (u64)(u32)product + x[column];
            high += 2 * (product >> 32);
        }
        if ((u32)low != natural_limb(m, column)) return false;
        low = high + (low >> 32);
    }
    return low == 0;
}

// An odd n is the square of 2x + 1 just if (n - 1)/4 = x^2 + x. Destroys n.
DEVICE bool natural_is_odd_square(Natural *n) {
    if (n->limbs[0] % 8 != 1) return false;
    natural_shift_down(n, 2);
    if (n->length == 0) return true;
    // Modulo 2^32 there is an even solution, of which each step gains a bit, and -1 minus that.
    u32 even = 0;
    for (u32 step = 0; step < 32; step++) even = n->limbs[0] - even * even;
    return natural_is_pronic(n, even) || natural_is_pronic(n, ~even);
}
