// Takes the candidates one at a time, and turns the survivors into decics.

// False only if the symbols of N(Δ) are those of no square class.
DEVICE bool may_pass(GLOBAL const SievePrimes *primes, GLOBAL const Family *family, Element a3, Element a4) {
    u32 non_residues = 0, known = 0, fitting = 0;
    for (u32 k = 0; k < primes->point_prime_count; k++) {
        GLOBAL const Ideal *ideals = primes->point_ideals[k];
        SmallModulus m = ideals[0].modulus;
        float product = 1.0f;
        NO_UNROLL for (int j = 0; j < 2; j++) {
            float c[6], x = residue_at(ideals[j], a4);
            discriminant_in_a4(ideals[j], family, a3, c);
            float value = c[5];
            UNROLL for (int i = 4; i >= 0; i--) value = reduced(m, value * x + c[i]);
            product *= value;
        }
        i32 r = (i32)reduced(m, product);
        non_residues |= primes->point_non_residues[r & 1023] & 1u << k;
        known |= (r != 0 ? 1u : 0u) << k;
        // A class that did not fit fewer primes does not fit these.
        while (((primes->point_classes[fitting] ^ non_residues) & known) != 0) {
            if (++fitting == primes->point_class_count) return false;
        }
    }
    return true;
}

KERNEL void sieve_points(Pass pass, GLOBAL const SievePrimes *RESTRICT primes, GLOBAL const Family *RESTRICT families,
                         GLOBAL const Candidate *RESTRICT candidates, GLOBAL u32 *counters,
                         GLOBAL Candidate *survivors) {
    // A list that overflowed has gaps.
    u64 count = counters[CANDIDATES] <= pass.candidate_capacity ? counters[CANDIDATES] : 0;
    for (u64 i = global_id(); i < count; i += global_size()) {
        Candidate candidate = candidates[i];
        GLOBAL const Family *family = &families[candidate.family];
        Element a[5];
        coefficients_of(&pass.lattice, family, candidate, a);
        bool is_sampled = (candidate.flags & SAMPLED) != 0;
        if ((candidate.flags & DOUBTFUL) != 0) {
            if (!admits_a4(pass.field, &family->thresholds, a)) continue;
            count_inspected(counters, 1);
            if (is_sampled) atomic_add_global(&counters[SAMPLED_INSPECTED], 1);
        }
        if ((candidate.flags & PASSED_ROWS) == 0) continue;
        if (is_sampled) atomic_add_global(&counters[SAMPLED_PASSED_ROWS], 1);
        u64 at;
        if (may_pass(primes, family, a[2], a[3]) && reserve(counters, SURVIVORS, 1, pass.survivor_capacity, &at)) {
            survivors[at] = candidate;
        }
    }
}

// Both outputs may lie across the bus, so neighbouring threads write neighbouring words.
KERNEL void write_decics(Pass pass, GLOBAL const Family *RESTRICT families, GLOBAL const Candidate *RESTRICT survivors,
                         GLOBAL const u32 *counters, GLOBAL i64 *decics, GLOBAL u32 *sources) {
    SHARED i64 staging[DECICS_AT_A_TIME * DECIC_WORDS];
    u64 count = min((u64)counters[SURVIVORS], pass.survivor_capacity);
    u32 stride = min(group_size(), (u32)DECICS_AT_A_TIME);
    for (u64 first = (u64)group_id() * stride; first < count; first += (u64)group_count() * stride) {
        u32 size = (u32)min((u64)stride, count - first);
        if (thread_id() < size) {
            Candidate candidate = survivors[first + thread_id()];
            Element a[5];
            coefficients_of(&pass.lattice, &families[candidate.family], candidate, a);
            UNROLL for (int k = 0; k < DECIC_WORDS; k++) {
                staging[thread_id() * DECIC_WORDS + k] = decic_coefficient(pass.field, a, k);
            }
        }
        sync_group();
        for (u32 word = thread_id(); word < size * DECIC_WORDS; word += group_size()) {
            decics[first * DECIC_WORDS + word] = staging[word];
        }
        sync_group();
    }
    for (u64 word = global_id(); word < count * (sizeof(Candidate) / 4); word += global_size()) {
        sources[word] = ((GLOBAL const u32 *)survivors)[word];
    }
}
