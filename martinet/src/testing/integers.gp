\\ Integers of a quintic extension of K = Q(y), for the tests of both searches. `ideals` lists the
\\ primes of K above S, each as a Z-basis.

coordinates(h) = concat([Vecrev(lift(c), 2) | c <- Vec(h)[2..6]]);

\\ For each prime of K in `ideals`, its exponent in the relative discriminant.
exponents(K, g, S, ideals) =
{
  my(d = rnfdisc(K, [g, S])[1]);
  [idealval(K, d, idealfactor(K, idealadd(K, b[1], b[2]))[1, 1]) | b <- ideals];
}

\\ Prints, after `label`: 0, the exponents, and the characteristic polynomial modulo `modulus` of
\\ `count` random integers. With `short`, also: 1, the exponents, that of each integer in a basis
\\ reduced for T2(a - Tr(a)/5), and this value in thousandths.
integers(label, K, g, S, ideals, modulus, count, short) =
{
  my(d = exponents(K, g, S, ideals), [f, root, k] = rnfequation(K, g, 1));
  my(basis = if(short, nfinit(f).zk, nfbasis([f, S])), theta = Mod(x + k * Mod(y, K.pol), g));
  my(relative = a -> charpoly(subst(a, x, theta) + 0 * theta));
  for(i = 1, count,
    my(h = relative(basis * vectorv(10, j, random(1000))));
    print(label, [0], d, coordinates(h) % modulus));
  if(!short, return);
  my(roots = polroots(f), w = [subst(lift(root), x, r) | r <- roots]);
  my(mean = matrix(10, 10, i, j, (abs(w[i] - w[j]) < 1/2) / 5));
  my(M = matrix(10, 10, i, j, subst(basis[j], x, roots[i])), centred = M - mean * M);
  my(U = qflllgram(real(conj(centred~) * centred + conj(M~) * M / 10^9)));
  for(j = 1, 10,
    my(T2 = norml2(centred * U[, j]));
    if(T2 > 1/100, print(label, [1], d, coordinates(relative(basis * U[, j])), [ceil(1000 * T2)])));
}

known(label, k, f, S, ideals, modulus) =
{
  my(K = nfinit(subst(k, x, y)));
  integers(label, K, nffactor(K, f)[1, 1] * Mod(1, K.pol), S, ideals, modulus, 4, 1);
}

\\ A random quintic that is likely to ramify at the first of `ideals` in the way of `splitting`, a
\\ list of [e, f].
ramified(label, k, p, ideals, modulus, splitting) =
{
  my(K = nfinit(subst(k, x, y)), b = ideals[1], any = () -> Mod(random(p^2) + random(p^2) * y, K.pol));
  my(P = idealfactor(K, idealadd(K, b[1], b[2]))[1, 1], uniformiser = 0, g);
  while(nfeltval(K, uniformiser, P) != 1, uniformiser = Mod(random(p^2) * b[1] + random(p^2) * b[2], K.pol));
  until(#nffactor(K, g)~ == 1 && issquarefree(g),
    g = 1;
    foreach(splitting, s,
      my([e, f] = s, phi = x^f + Pol(vector(f, i, any())), deep = random(2 + e * P.e \ 2));
      my(term = depth -> uniformiser^depth * Pol(vector(f, i, any())));
      g *= phi^e + sum(i = 1, e - 1, term(1 + deep + random(2)) * phi^i) + term(1));
    g += p^8 * any());
  integers(label, K, g, [p], ideals, modulus, 4, 0);
}

\\ The same for the two conjugate extensions of K in the field of the decic f.
stored(label, k, p, ideals, modulus, f) =
{
  my(K = nfinit(subst(k, x, y)));
  foreach(nffactor(K, f)[, 1], g, integers(label, K, g * Mod(1, K.pol), [p], ideals, modulus, 4, 0));
}
