// The cover of a family over an imaginary field by its ellipsoid, which the host has found.
//
// Proof: "The covers of small families" in docs/proofs.md.

// What is left of a disc's `rest` at a point that may first move by `reach`.
DEVICE float rest_in_disc(GLOBAL const Disc *disc, Complex d, float reach) {
    float square = complex_norm(complex_of(d.x - disc->centre[0], d.y - disc->centre[1]));
    float nearer = fmax(close_sqrt(square) - reach, 0.0f);
    return disc->rest - disc->weight * (reach == 0.0f ? square : nearer * nearer);
}

// Whether some point within `reach` of d has any e.
DEVICE bool meets_ellipsoid(GLOBAL const NativeEllipsoid *ellipsoid, Complex d, float reach) {
    return fmin(rest_in_disc(&ellipsoid->d_discs[0], d, reach), rest_in_disc(&ellipsoid->d_discs[1], d, reach)) >= 0.0f;
}

// The radius and the centre of a disc that holds the e of all those points.
DEVICE float e_disc(GLOBAL const NativeEllipsoid *ellipsoid, Complex d, float reach, Complex *centre) {
    Complex factor = complex_of(ellipsoid->e_centre[1][0], ellipsoid->e_centre[1][1]);
    *centre = complex_step(factor, d, complex_of(ellipsoid->e_centre[0][0], ellipsoid->e_centre[0][1]));
    float radius = close_sqrt(fmax(rest_in_disc(&ellipsoid->d_discs[1], d, reach), 0.0f));
    return reach == 0.0f ? radius : radius + reach * complex_size(factor);
}
