\\ Prints the primes that ramify in, and then a decic of, a random extension of K that is likely to
\\ ramify above p in the way of `shape`, a list of [e, f], and that is otherwise ramified only at
\\ small primes. Prints nothing if it finds none soon.
smooth(label, k, p, shape) =
{
  my(K = nfinit(subst(k, x, y)), P = idealprimedec(K, p)[1], small = vecprod(primes([2, 2000])));
  my(uniformiser = if(P.e == 1, p, y - lift(polrootsmod(K.pol, p)[1])));
  for(i = 1, 400,
    my(g = 1, rational = random(2), any = () -> random(3) - 1 + if(!rational, (random(5) - 2) \/ 3 * y));
    my(step = if(rational, p, uniformiser));
    foreach(shape, s,
      my([e, f] = s, phi = x^f + Pol(vector(f, j, any())), term = () -> step * Pol(vector(f, j, any())));
      g *= if(e == 1, phi, phi^e + sum(j = 1, e - 1, step^random(3) * term() * phi^j) + term()));
    g = (g + step^(2 + random(2)) * any()) * Mod(1, K.pol);
    my(d = abs(norm(poldisc(g) * Mod(1, K.pol))) * abs(K.disc) * p);
    if(d == 0 || Mod(small, d)^64 != 0, next);
    my(S = [q | q <- primes([2, 2000]), d % q == 0]);
    if(vecprod(S) > 2^30 || #nffactor(K, g)~ > 1, next);
    my(f = rnfequation(K, g), disc = abs(nfdisc([f, S])));
    if(disc > 10^24, next);
    print(label, [q | q <- S, q == p || disc % q == 0]);
    return(print(Vec(polredbest(f)))));
}
