// The resultant bound, which drops most points of a band's cover that lie outside the region.
//
// Proof: "The resultant bound" in docs/proofs.md.

// A node z, and there the terms of g without d and e, with their scale.
typedef struct {
    Complex z, value;
} Node;

// A coefficient at the embedding of a half of the nodes.
DEVICE Complex at_embedding(bool is_real, u32 part, float x, float y) { return is_real ? complex_of(part == 0 ? x : y, 0.0f) : complex_of(x, y); }

// The threads of a group share this work.
DEVICE void list_nodes(bool is_real, GLOBAL const NativeResultant *resultant, GLOBAL const NativeFamily *family, LOCAL Node *nodes) {
    for (u32 k = thread_id(); k < 2 * RESULTANT_HALF; k += group_size()) {
        u32 part = k / RESULTANT_HALF;
        Complex z = complex_of(resultant->nodes[part][k % RESULTANT_HALF][0], resultant->nodes[part][k % RESULTANT_HALF][1]);
        Complex b = at_embedding(is_real, part, family->scaled[0][0], family->scaled[0][1]);
        Complex c = at_embedding(is_real, part, family->scaled[1][0], family->scaled[1][1]);
        nodes[k].z = z;
        nodes[k].value = complex_scaled(complex_product(complex_step(complex_step(z, z, b), z, c), complex_product(z, z)), resultant->scale);
    }
}

// True only if a point of a plane is outside the region.
DEVICE bool is_beyond_resultant(bool is_real, GLOBAL const NativeSlice *slice, LOCAL const Node *nodes, LOCAL const Plane *plane, u32 x, u32 y) {
    i32 a5[2] = {plane->a5[0], plane->a5[1]};
    float own[2] = {plane->e[0], plane->e[1]}, scale = slice->band.resultant.scale, margin = slice->band.resultant.margin, product = 1.0f;
    step_by(a5, slice->a5_basis, (i32)x, (i32)y);
    move_by(own, slice->e_by_a5, a5);
    NO_UNROLL for (u32 part = 0; part < 2; part++, nodes += RESULTANT_HALF) {
        Complex d = at_embedding(is_real, part, plane->d[0] * scale, plane->d[1] * scale);
        Complex e = at_embedding(is_real, part, own[0] * scale, own[1] * scale);
        UNROLL for (int k = 0; k < RESULTANT_HALF; k++) {
            Complex value = complex_step(d, nodes[k].z, complex_sum(nodes[k].value, e));
            product = fma(product, fmax(fma(value.x, value.x, fma(value.y, value.y, -margin)), 0.0f), -RESULTANT_TINY);
        }
    }
    return product > slice->band.resultant.limit && product < 1.0f / RESULTANT_TINY;
}
