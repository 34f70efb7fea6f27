// Closed intervals of real numbers. One whose low end is above its high end is empty.

typedef struct {
    float low, high;
} Interval;

DEVICE Interval interval(float low, float high) {
    Interval x = {low, high};
    return x;
}

DEVICE Interval intersection(Interval x, Interval y) { return interval(fmax(x.low, y.low), fmin(x.high, y.high)); }
DEVICE Interval hull_of(Interval x, Interval y) { return interval(fmin(x.low, y.low), fmax(x.high, y.high)); }
DEVICE bool is_empty(Interval x) { return x.low > x.high; }
