// Integers of the base field. The host has proved that no 64-bit value here overflows.

// u + v·w.
typedef struct {
    i64 v, u;
} Element;

// w² = t·w − n.
typedef struct {
    i64 t, n;
} Field;

DEVICE Element element(i64 u, i64 v) {
    Element z = {v, u};
    return z;
}

DEVICE Element plus(Element x, Element y) { return element(x.u + y.u, x.v + y.v); }
DEVICE Element minus(Element x, Element y) { return element(x.u - y.u, x.v - y.v); }
DEVICE Element scaled(Element x, i64 k) { return element(x.u * k, x.v * k); }

DEVICE Element times(Field f, Element x, Element y) {
    i64 vv = x.v * y.v;
    return element(x.u * y.u - f.n * vv, x.u * y.v + x.v * y.u + f.t * vv);
}

DEVICE i64 field_discriminant(Field f) { return f.t * f.t - 4 * f.n; }
DEVICE Element conjugate(Field f, Element x) { return element(x.u + f.t * x.v, -x.v); }
DEVICE i64 trace_of(Field f, Element x) { return 2 * x.u + f.t * x.v; }
DEVICE i64 norm_of(Field f, Element x) { return x.u * (x.u + f.t * x.v) + f.n * x.v * x.v; }

// The inner product that belongs to ‖z‖².
DEVICE i64 inner_product(Field f, Element x, Element y) {
    return (trace_of(f, x) * trace_of(f, y) + absolute(field_discriminant(f)) * x.v * y.v) / 2;
}

// The power sums p1 … p9 of the roots of the quintic with the coefficients a1 … a5.
DEVICE void power_sums(Field f, const Element *a, Element *p) {
    UNROLL for (int k = 0; k < 9; k++) {
        Element sum = element(0, 0);
        UNROLL for (int i = 0; i < 5; i++) {
            if (i < k) sum = plus(sum, times(f, a[i], p[k - 1 - i]));
            if (i == k) sum = plus(sum, scaled(a[i], k + 1));
        }
        p[k] = scaled(sum, -1);
    }
}

// The coefficient b_k of the quintic's product with its conjugate.
DEVICE i64 decic_coefficient(Field f, const Element *a, int k) {
    i64 b = 0;
    UNROLL for (int i = 0; i < 6; i++) {
        Element x = i == 0 ? element(1, 0) : a[i - 1];
        if (2 * i == k) b += norm_of(f, x);
        UNROLL for (int j = 0; j < 5; j++) {
            Element y = j == 0 ? element(1, 0) : a[j - 1];
            if (j < i && i + j == k) b += trace_of(f, times(f, x, conjugate(f, y)));
        }
    }
    return b;
}

// A signed integer of 128 bits.
typedef struct {
    u64 low;
    i64 high;
} Wide;

DEVICE Wide wide(i64 high, u64 low) {
    Wide x = {low, high};
    return x;
}

DEVICE Wide wide_product(i64 x, i64 y) {
    u64 high = mul_hi64((u64)x, (u64)y) - (x < 0 ? (u64)y : 0) - (y < 0 ? (u64)x : 0);
    return wide((i64)high, (u64)x * (u64)y);
}

DEVICE Wide wide_sum(Wide x, Wide y) {
    u64 low = x.low + y.low;
    return wide(x.high + y.high + (low < x.low ? 1 : 0), low);
}

DEVICE bool wide_at_most(Wide x, Wide y) {
    return x.high < y.high || (x.high == y.high && x.low <= y.low);
}
