// The constants and records of the native search that the host and the kernels share.
records! {
    constants {
        /// The constants of `martinet::native`, which the host checks against these when it is
        /// compiled.
        const BUDGET: f32 = 1.000_01;
        const SLABS: usize = 8;
        const SLOPES: [f32; SLABS] = [0.0, 2.5, 1.0, 0.4375, 0.0, -0.4375, -1.0, -2.5];
        const MAX_CONGRUENCES: usize = 6;
        const MAX_IDEALS: usize = 48;
        const TILE_ROUNDING: f32 = 2e-6;
        const TILE_SAFETY: f32 = 1.001;
        const TILE_SETTLED: f32 = 4e-3;
        const TILE_STEPS: usize = 14;
        const TILE_START: [[f32; 2]; 5] = [[0.37, 0.11], [0.01, 0.38], [-0.35, 0.13], [-0.23, -0.29], [0.2, -0.31]];

        /// Those of `martinet::native::bands`, likewise.
        const NORM_BUCKETS: usize = 47 * 32;
        const TRIAL_TOLERANCE: u32 = 4;
        const TRIAL_ROUNDER: f32 = 12_582_912.0;
        const BAND_STEPS: usize = 14;
        const RESULTANT_HALF: usize = 20;
        const RESULTANT_TINY: f32 = 1e-30;
        /// The integers of K that are tried as roots.
        const BAND_ROOTS: usize = 48;

        /// The most ideals of the first stage, the most together with those of the second, and with those
        /// of the wheel too.
        const MAX_FIRST_STAGE: usize = 14;
        const MAX_BOTH_STAGES: usize = 22;
        const MAX_MASKED: usize = MAX_BOTH_STAGES + MAX_CONGRUENCES;
        /// From this norm on a mask is *wide*, and has two words.
        const WIDE_NORM: u32 = 60;
        /// The largest norm of an ideal of the wheel.
        const MAX_RIM: usize = 23;
        /// A coordinate is cut into two *limbs*, of which the low one has so many bits.
        const LIMB_BITS: u32 = 21;
        /// The most families in a bundle.
        const MAX_BUNDLE: usize = 16;

        /// The words of a cell over an imaginary field: the sides of its polygon, and its box. The
        /// first cover of each family has so many words too.
        const CELL_WORDS: usize = 2 * SLABS + 4;

        /// The words of the counters of a native pass. The first two are those of `square_test`.
        const NATIVE_SURVIVORS: usize = 0;
        const NATIVE_SQUARES: usize = 1;
        /// The chunks that have been taken.
        const CHUNKS_TAKEN: usize = 2;
        /// Not zero if a plane or a family is beyond the ranges of the kernels.
        const TOO_WIDE: usize = 3;
        /// Not zero if several families lacked room for their chunks, or for rounds that would save
        /// a quarter of the time.
        const SHORT_OF_ROOM: usize = 4;
        /// The modulus of the class of chunks that was sieved.
        const CHUNK_MODULUS: usize = 5;
        /// The estimated cost of all the classes together, in chunks of full size.
        const SIEVE_COST: usize = 6;
        const SIEVE_COUNTERS: usize = 7;

        /// The words of the counters of the covers: the chunks besides the bundles, the blocks of
        /// `BLOCK_WORDS` words of cells that were asked for, the saving in chunks that was expected
        /// of rounds which found no room, the cost in whole chunks and in 2¹⁶ths of one, and the
        /// families in each round.
        const FURTHER_CHUNKS: usize = 0;
        const CELL_BLOCKS: usize = 1;
        const FORGONE_SAVING: usize = 2;
        const WHOLE_CHUNKS: usize = 3;
        const CHUNK_FRACTIONS: usize = 4;
        const ROUND_FAMILIES: usize = 5;
        const COVER_COUNTERS: usize = 16;
        const BLOCK_WORDS: usize = 64;
    }

    /// A prime from 3 to 2⁹, with ⌊2³²/p⌋.
    struct Divisor {
        value: u32,
        reciprocal: i32,
    }

    /// A prime ideal of degree 1.
    struct NativePrime {
        p: Divisor,
        /// The residues of the high limb of u and of the two of v, at most p/2 in size.
        limbs: [i32; 3],
        /// A bit for each δ that is no square here.
        characters: u32,
    }

    /// An ideal of the sieve.
    struct NativeIdeal {
        prime: NativePrime,
        non_residues: [u32; 16],
    }

    /// The masks for one p, and one residue that a step along a row adds to e.
    struct MaskTable {
        non_residues: [u32; 4],
        p: Divisor,
        unit: u32,
        /// That of its first word.
        place: u32,
    }

    /// An ideal of the first two stages or of the wheel.
    struct MaskedIdeal {
        prime: NativePrime,
        /// That of its table.
        place: u32,
        /// What turns 25b, 125c and 625d into those of the table, and 3125e into the position.
        scales: [u32; 4],
        /// What the coordinates of a change in a4 or a5 add to these. A *fraction* is a residue r
        /// as r/p, rounded to 32 bits.
        d_by_a4: [u32; 2],
        position_by_a4: [u32; 2],
        position_by_a5: [u32; 2],
        /// What a step from one row to the next adds to the position.
        step: u32,
    }

    /// Costs, in the time that the first stage of the sieve takes for one point.
    struct Prices {
        /// For each point of the box of a4, and for each sheet.
        lookup: f32,
        sheet: f32,
        /// A plane of n points costs `plane` + `side`·√n + `point`·n, or `lone_point`·n if less.
        plane: f32,
        side: f32,
        point: f32,
        lone_point: f32,
        /// By how much the saving of a round exceeds what these give.
        eagerness: f32,
    }

    /// As `Resultant`, for one slice.
    struct NativeResultant {
        nodes: [[[f32; 2]; RESULTANT_HALF]; 2],
        scale: f32,
        limit: f32,
        margin: f32,
        padding: u32,
    }

    /// A band. What is not described here is as in `Band` and `IndexTest`. Numbers of 128 bits have
    /// their low half first.
    struct NativeBand {
        ends: [u64; 2],
        largest: [u64; 2],
        /// For each step, its inverse, its norm, and the greatest quotient of a number of 64 bits.
        steps: [[u64; 4]; BAND_STEPS],
        step_count: u32,
        /// The bucket of the start of the highest window.
        top_bucket: u32,
        twos: u32,
        /// 2 to the power `shift`, and its reciprocal.
        unit: u32,
        scale: f32,
        window_factors: [f32; 2],
        signs: u32,
        /// The first word of its `Norms`, and their number.
        norms: u32,
        norm_count: u32,
        roots: [[i32; 2]; BAND_ROOTS],
        resultant: NativeResultant,
    }

    /// A slice. What is not described here is as in `Geometry`.
    struct NativeSlice {
        /// Only in a search by discriminant, which has no ideals.
        band: NativeBand,
        /// The place of its span in the batch.
        span: u32,
        a1: [i32; 2],
        /// The numbers of the primes with labels, and of the ideals of the wheel.
        primes: u32,
        wheel: u32,
        /// For each of those ideals, the place of the class of a5 with the residue 0.
        wheel_classes: [u32; MAX_CONGRUENCES],
        /// About the number of spokes that the wheel leaves of a coset, and of planes in a spoke.
        spokes: f32,
        rim: f32,
        /// A bit for each δ.
        deltas: u32,
        /// If not zero, `negative` has a bit for each δ that is negative at each embedding.
        has_signs: u32,
        negative: [u32; 2],
        ideal_count: u32,
        /// The number of ideals in the first stage. The first so many of them have norms under 32, and
        /// under `WIDE_NORM`. All three numbers are even.
        first_stage: u32,
        small_ideals: u32,
        narrow_ideals: u32,
        /// Together with those of the second stage, whose number is a multiple of 4.
        both_stages: u32,
        /// The most that the points of a block add to the sizes of the coordinates of its a5.
        block_reach: u32,
        /// The share of the points that the first stage is expected to pass.
        rate: f32,
        prices: Prices,
        /// From a change in a4 to the change in 3125e.
        centred_e_by_a4: [[i32; 2]; 2],
        a4_basis: [[i32; 2]; 2],
        a5_basis: [[i32; 2]; 2],
        d_by_a4: [[f32; 2]; 2],
        steps_by_d: [[f32; 2]; 2],
        e_by_a4: [[f32; 2]; 2],
        e_by_a5: [[f32; 2]; 2],
        e_by_step: [[f32; 2]; 2],
        slabs_by_e: [[f32; SLABS]; 2],
        /// What each slab bounds on the unit disc.
        slab_lengths: [f32; SLABS],
        d_margin: f32,
        slab_margins: [f32; SLABS],
        a4_density: f32,
        a5_density: f32,
        /// Those of the first two stages, and then those of the wheel.
        masked: [MaskedIdeal; MAX_MASKED],
        ideals: [NativeIdeal; MAX_IDEALS],
    }

    /// As in the processor's `Ellipsoid`.
    struct Disc {
        centre: [f32; 2],
        weight: f32,
        rest: f32,
    }

    struct NativeEllipsoid {
        d_discs: [Disc; 2],
        e_centre: [[f32; 2]; 2],
    }

    /// A family. What is not described here is as in `martinet::native::Family`.
    struct NativeFamily {
        /// As coordinates (u, v).
        centred: [[i64; 2]; 4],
        /// In a band, the first word of its `Quartics`.
        quartics: u64,
        anchor: [[i32; 2]; 4],
        scaled: [[f32; 2]; 4],
        a4_range: [i32; 2],
        square_planes: [[i32; 2]; 2],
        /// For each prime with labels, the first of the family's classes of a4 and their number.
        a4_classes: [[u32; 2]; MAX_CONGRUENCES],
        least: [f32; 2],
        d_ranges: [[f32; 2]; 2],
        e_radii: [f32; 2],
        /// Over an imaginary field.
        ellipsoid: NativeEllipsoid,
        slice: u32,
        /// The number of ways to take one class of a4 for each prime.
        a4_class_count: u32,
        /// About the number of planes of a sheet, each once for each δ that it fits.
        planes: f32,
        padding: u32,
    }

    /// The congruence classes of a family at one prime that share their a4, with its lift.
    struct A4Class {
        a4: [i32; 2],
        /// The first of them, and their number.
        first: u32,
        count: u32,
        /// A bit for each δ that any of them fits.
        deltas: u32,
    }

    /// One of those classes, with the lift of its a5.
    struct A5Class {
        a5: [i32; 2],
        deltas: u32,
    }

    /// The cells of one round.
    struct CellGrid {
        start: [f32; 2],
        width: [f32; 2],
        /// Along each axis.
        cells: u32,
        /// Over a real field, the tiles of a cell, and as many grades.
        tiles: u32,
        /// The place of the first word.
        place: u32,
    }

    /// The cover of a family. Only the card reads it.
    struct Cover {
        grid: CellGrid,
        parent: CellGrid,
        /// The values of d that the cells with a polygon span.
        rectangle: [[f32; 2]; 2],
        /// Lower bounds on τ₁ and τ₂.
        least: [f32; 2],
        /// What a round finds for each axis, as maxima: the cells from the first that is left to
        /// the end, those from the start to the last that is left, and 2²⁰ times (2 − the least
        /// bound).
        found: [[u32; 3]; 2],
        /// The columns and rows of a box that holds the values of a4 of any one class, and half of
        /// its sides.
        a4_box: [u32; 2],
        a4_radii: [f32; 2],
        /// The estimated cost of the search, in all and of its points.
        cost: [f32; 2],
        /// The points of the box in a task, from 1 to 32. Zero while rounds go on.
        stretch: u32,
        /// The moduli by which the cosets and the spokes of a sheet are divided among its walks.
        shares: [u32; 2],
        tasks: u32,
        /// The number of the family's own chunks, or zero if it stays in its bundle.
        chunks: u32,
    }

    /// Those tasks or planes of a family whose numbers are `index` modulo its number of chunks.
    struct Chunk {
        family: u32,
        index: u32,
    }

    struct NativePass {
        /// The trace and the norm of w.
        field: [i32; 2],
        is_real: u32,
        family_count: u32,
        /// The families in a bundle, and the cost of a chunk of full size.
        bundle: u32,
        chunk_cost: f32,
        /// The capacities of the buffers.
        cell_words: u32,
        further_chunks: u32,
        survivors: u32,
        /// The sieve takes the chunks whose numbers are `chunk_class[0]` modulo `chunk_class[1]`.
        /// For a modulus of 0 it chooses one at which a class costs about `launch_cost`.
        chunk_class: [u32; 2],
        /// In chunks of full size, and at least 1.
        launch_cost: u32,
    }

    /// As `martinet::native::Round`. One without cells ends the covers.
    struct CoverRound {
        number: u32,
        cells: u32,
        tiles: u32,
        gain: f32,
        tiles_in_all: f32,
    }

    /// A quintic that passed the sieve.
    struct Survivor {
        span: u32,
        coefficients: [[i32; 2]; 5],
    }
}
