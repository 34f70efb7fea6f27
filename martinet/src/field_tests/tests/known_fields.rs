//! The tests on a table of known fields, which lies beside the checkout.

use std::fmt::Write;

use crate::field_tests::Verdict;
use crate::field_tests::{FieldTests, plain};
use crate::testing::{cases, gp, known_fields, polynomial};
use crate::{Decic, Element, QuadraticField, Quintic};

/// Prints t and n of K, a quintic over K for the root of f and for some other small integers of
/// its field, each followed by its decic and the ramified primes.
const QUINTICS: &str = "quintics(K,f,count)={\
    my(k=subst(K,x,y),g=nffactor(k,f)[1,1],h=g,S=factor(abs(nfdisc(f)))[,1]~);\
    for(i=1,count,\
      my(N=polresultant(k,lift(h),y));\
      if(issquarefree(N)&&normlp(Vec(N))<2^56,\
        print([-polcoef(K,1),polcoef(K,0)],[Vecrev(lift(c),2)|c<-Vec(h)[2..6]],Vec(N),S));\
      h=charpoly(Mod(Pol(vector(random([2,3]),j,Mod(random([-1,1])+y*random(2),k))),g)))};\n";

#[test]
fn known_fields_pass_exactly_when_their_primes_are_allowed() {
    let mut rows = known_fields();
    let mut script = format!("setrand(6);\n{QUINTICS}");

    fastrand::Rng::with_seed(6).shuffle(&mut rows);
    rows.truncate(cases(250));
    for row in &rows {
        writeln!(script, "quintics({},{},3)", polynomial(row.base), row.decic).unwrap();
    }
    let Some(lines) = gp(script) else { return };
    assert!(lines.len() > rows.len());
    for line in lines {
        let line: Vec<i64> = line.iter().map(|n| n.to_i64().unwrap()).collect();
        let field = QuadraticField::new(line[0], line[1]).unwrap();
        let g = Quintic([2, 4, 6, 8, 10].map(|i| Element::new(line[i], line[i + 1])));
        let f = Decic(line[12..23].try_into().unwrap());
        assert_eq!(g.decic(field), f);

        let mut primes: Vec<_> = line[23..].iter().map(|&p| p as u32).collect();
        let tests = FieldTests::new(field, &primes);
        assert!(tests.has_square_discriminant(&g), "{f:?}");
        assert_eq!(tests.judge(&g), Verdict::Unramified, "{f:?}");
        assert_eq!(plain::judge(&f, &primes), Verdict::Unramified, "{f:?}");

        if let Some(i) = primes.iter().position(|&p| field.discriminant() % i64::from(p) != 0) {
            primes.remove(i);
            let tests = FieldTests::new(field, &primes);
            assert_eq!(tests.judge(&g), Verdict::Ramified, "{f:?} {primes:?}");
            assert_eq!(plain::judge(&f, &primes), Verdict::Ramified, "{f:?} {primes:?}");
        }
    }
}
