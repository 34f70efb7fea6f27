\\ The quadratic extensions of quintic fields. Proof: docs/quintic.md.

\\ Whether no integer of nf is found to be shorter than y, once both are centred.
is_shortest(nf) =
{
  my(t2 = nf.t2, form = matrix(4, 4, i, j, t2[i + 1, j + 1] - t2[1, i + 1] * t2[1, j + 1] / 5));
  my(tau = qfeval(form, nfalgtobasis(nf, y)[2..5]) * (1 - 1e-9));
  vecmin(vector(4, i, form[i, i])) >= tau && qfeval(form, qfminim(form, , 1, 2)[3][, 1]) >= tau;
}

\\ f(key), which is worked out only once for each map.
kept(~map, f, key) = my(value); if (!mapisdefined(map, key, &value), mapput(~map, key, value = f(key))); value;

\\ The products of these primes above p that have the norm p^k and can divide the discriminant of a
\\ quadratic extension exactly, each as a list of [prime, exponent].
local_discriminants(above, k) =
{
  my(all = [[k, []]]);
  foreach(above, P,
    my(exponents = if (P.p == 2, concat(vector(P.e, i, 2 * i), 1 + 2 * P.e), [1]));
    all = concat(all, [[it[1] - e * P.f, concat(it[2], [[P, e]])] | it <- all; e <- exponents]));
  [it[2] | it <- all, it[1] == 0];
}

\\ Those of norm n. The primes above 2 are given.
discriminants(nf, dyadic, ~known, n) =
{
  my(all = [[]], of_power = it -> local_discriminants(if (it[1] == 2, dyadic, idealprimedec(nf, it[1], it[2])), it[2]));
  foreach(Vec(factor(n)~), power,
    my(own = kept(~known, of_power, power));
    if (!#own, return([]));
    all = [concat(a, b) | a <- all; b <- own]);
  all;
}

\\ The coefficients of a decic of the field of the root of an integer u, which depend only on that
\\ extension of nf. They are the least of those of the shortest integers whose squares lie in nf.
\\ If such a square is rational, y is added.
decic(nf, u) =
{
  my(ideal = idealfactor(nf, u = nfalgtobasis(nf, u)), basis, sizes, form, least, shortest);
  basis = idealhnf(nf, idealfactorback(nf, ideal[, 1], -(ideal[, 2] \ 2)));
  \\ About so many bits can be lost, if u is far from the shortest.
  my(lost = exponent(normlp(nf[5][1] * u)^5 / nfeltnorm(nf, u) / matdet(basis)^2));
  localbitprec(max(128, 64 + lost));
  if (lost > 64, nf = nfnewprec(nf));
  sizes = abs(nf[5][1] * u);
  sizes = vector(5, i, sizes[min(i, (i + nf.r1 + 1) \ 2)]);
  form = qfeval(matdiagonal(sizes), nf[5][2] * basis);
  least = qfminim(form, , 1, 2)[2];
  shortest = basis * qfminim(form, least * (1 + 1e-9), , 2)[3];
  vecsort([Vec(over(nf, nfbasistoalg(nf, nfeltmul(nf, u, nfeltpow(nf, z, 2))))) | z <- Vec(shortest)])[1];
}

\\ The polynomial of sqrt(u), or else of y + sqrt(u).
over(nf, u) = if (poldegree(lift(u)) > 0, subst(charpoly(u), x, x^2), polresultant(nf.pol, (x - y)^2 - lift(u), y));

\\ An integer of the square class of u, with its mark. The mark of a product is the exclusive or of
\\ those of its factors. Its lowest byte has the signs. Then comes one for each level [P, k, units],
\\ which is 0 if u, made prime to P, is a square modulo P^2k. Last come the parities of `powers`.
marked(nf, levels, u, powers) =
{
  my(bits = v -> fromdigits(Vec(v), 2), unit);
  u = nfalgtobasis(nf, u);
  u *= denominator(u)^2;
  my(byte = level -> nfeltval(nf, u, level[1], &unit);
    my(logs = ideallog(nf, unit, level[3])); bits(vector(#logs, i, logs[i] % gcd(2, level[3].cyc[i]))));
  [u, fromdigits(concat([[bits(powers % 2)], Vecrev(apply(byte, levels)), [bits([s < 0 | s <- nfeltsign(nf, u)])]]), 256)];
}

\\ The decic of each quadratic extension with a relative discriminant of one of these norms, and
\\ with one of these numbers of real places.
extensions(bnf, norms, real_places) =
{
  my(nf = bnf.nf, dyadic = idealprimedec(nf, 2), known = Map(), generators = Map(), decics = List());
  my(levels = [[P, k, idealstar(nf, idealpow(nf, P, 2 * k))] | P <- dyadic; k <- [1..P.e]]);
  my(generator = P -> my([powers, u] = bnfisprincipal(bnf, P, 3)); marked(nf, levels, u, powers));
  \\ The units and the generators of the relations of the class group, and the marks of their products.
  my(relations = matdiagonal(bnf.cyc), marks = [0]);
  my(relation = v -> marked(nf, levels, bnfisprincipal(bnf, idealfactorback(nf, bnf.gen, v), 3)[2], v));
  my(common = concat([marked(nf, levels, u, []) | u <- concat(-1, bnf.fu)], apply(relation, Vec(relations))));
  foreach(common, it, marks = concat(marks, [bitxor(mark, it[2]) | mark <- marks]));
  foreach(norms, n, foreach(discriminants(nf, dyadic, ~known, n), ideal,
    my(odd = [kept(~generators, generator, it[1]) | it <- ideal, it[2] % 2], own = 0);
    foreach(odd, it, own = bitxor(own, it[2]));
    \\ The bits that must be 0, and the bytes that must not.
    my(zero = -256^(#levels + 1), others = []);
    for (i = 1, #levels,
      my([P, k] = levels[i], e = vecsum([it[2] | it <- ideal, it[1] == P]));
      if (e % 2, , e <= 2 * (P.e - k), zero += 255 * 256^i, others = concat(others, 255 * 256^i)));
    for (i = 1 + !#odd, #marks,
      my(mark = bitxor(own, marks[i]));
      if (bitand(mark, zero) || #[byte | byte <- others, !bitand(mark, byte)], next);
      if (setsearch(real_places, 2 * (nf.r1 - hammingweight(mark % 256))),
        my(factors = concat(odd, vecextract(common, i - 1)));
        listput(decics, decic(nf, nffactorback(nf, [it[1] | it <- factors], vector(#factors, j, 1))))))));
  Vec(decics);
}

\\ Prints one line of JSON: each quintic that is a witness, with its decics. The three ranges are of
\\ |dF|, of the norm of the relative discriminant, and of |disc L|.
witnesses(quintics, quintic_range, norms, decic_range, real_places) =
{
  my(found = List(), within = (d, range) -> range[1] <= abs(d) && abs(d) <= range[2]);
  foreach(quintics, coefficients,
    my(f = Pol(concat(1, coefficients), 'y), nf, bnf);
    if (!polisirreducible(f) || !within(nfdisc(f), quintic_range), next);
    if (2 * polsturm(f) < real_places[1] || !is_shortest(nf = nfinit(f)), next);
    bnf = bnfinit(nf, 1);
    if (bnfcertify(bnf) != 1, error("the class group and the units are not proved for ", f));
    my(own = [n | n <- norms, within(nf.disc^2 * n, decic_range)]);
    listput(found, [coefficients, Set(extensions(bnf, own, real_places))]));
  print(Vec(found));
}
