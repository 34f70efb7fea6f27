\\ `canonical`, `invariants` and `subfields` take the coefficients of a monic decic, highest first.
\\ They and the two that follow them print one line of JSON.

\\ The matrix of a basis, on the powers of a root of f, and the discriminant of its order.
lattice(f, basis) = matconcat([Colrev(b, poldegree(f)) | b <- basis]);
discriminant(f, basis) = poldisc(f) * matdet(lattice(f, basis))^2;

\\ A basis of the maximal order of f, or 0 if that needs a hard factorisation.
\\
\\ Trial division gives an order that is maximal at the small primes, and at all that do not divide
\\ its discriminant. In a true result no other prime is left, but a false one can leave hundreds of
\\ digits. An order that is maximal at the primes that are left is added to the first.
integers(f) =
{
  my(basis = nfbasis([f, 2^16]), d = abs(discriminant(f, basis)), left, both);
  left = [p | p <- factor(d, 2^16)[, 1], p >= 2^16];
  if (!#left, return(basis));
  if (vecmax(left) > 10^60, return(0));
  left = factor(vecprod(left))[, 1];
  both = lattice(f, concat(basis, nfbasis([f, left])));
  d = denominator(both);
  [Polrev(column) | column <- Vec(mathnf(d * both) / d)];
}

\\ polredabs is canonical only on the maximal order, so it is given a basis of that.
reduced(f, basis) = if (basis === 0, 0, polredabs([f, basis]));

described(f, d, primes, group) =
{
  Str("{\"discriminant\": \"", d, "\", \"factors\": ", [[Str(row[1]), row[2]] | row <- Vec(primes~)],
    ", \"real_places\": ", polsturm(f), ", \"group\": ", group, "}");
}

\\ If f = h(x^2) and a prime divides its field's discriminant just once, then inertia there exchanges
\\ two opposite roots and no others. So the group is the wreath product of C2 and that of h, and there
\\ is no quadratic subfield. Prints all that, with the name g, or else gives 0.
wreath(f, basis, g) =
{
  if (f != subst(f, x, -x), return(0));
  my(d = discriminant(f, basis), primes = factor(abs(d)), h = substpol(f, x^2, x));
  if (vecmin(primes[, 2]) > 1 || !(h = reduced(h, integers(h))), return(0));
  my(group = mapget(Map([5, 14; 10, 23; 20, 29; 60, 36; 120, 39]), polgalois(h)[1]));
  print("{\"wreath\": [", Vec(g), ", ", described(g, d, primes, group),
    ", {\"quadratic\": null, \"quintic\": \"", h, "\"}]}");
  1;
}

canonical(coefficients) =
{
  my(f = Pol(coefficients), basis, g);
  if (!polisirreducible(f), print("\"reducible\""); return);
  g = reduced(f, basis = integers(f));
  if (!g || normlp(g) >= 2^63 || (g != f && integers(g) === 0), print("\"oversized\""); return);
  if (!wreath(f, basis, g), print("{\"field\": ", Vec(g), "}"));
}

invariants(coefficients) =
{
  my(f = Pol(coefficients), d = discriminant(f, integers(f)));
  print(described(f, d, factor(abs(d)), polgalois(f)[3]));
}

\\ Up to isomorphism there is at most one of each degree. Two quadratic ones would generate a quartic
\\ field, and a quintic one is fixed by an involution of a group whose order divides 10.
subfield(all, degree) =
{
  all = [own[1] | own <- all, poldegree(own[1]) == degree];
  if (#all, Str("\"", polredabs(all[1]), "\""), "null");
}

subfields(coefficients) =
{
  my(all = nfsubfields(Pol(coefficients)));
  print("{\"quadratic\": ", subfield(all, 2), ", \"quintic\": ", subfield(all, 5), "}");
}

irreducible(coefficients) = print(if (polisirreducible(Pol(coefficients)), "true", "false"));

\\ Whether f is irreducible and its field has a root of g. Unlike nfisisom, this factors no integer.
has_root(f, g) = f = Pol(f, 'y); print(if (polisirreducible(f) && #nfroots(f, Pol(g)), "true", "false"));
