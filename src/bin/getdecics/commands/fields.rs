//! `getdecics fields`: from results, or stored tables, to a table with one row for each field.

use std::io::{self, Write};
use std::path::PathBuf;

use getdecics::fields::{parse_group, parse_signature};
use getdecics::os::durable::Destination;
use getdecics::os::text;
use getdecics::{
    Bound, Certificate, Error, Filter, Format, Lookup, Result, Scope, Sources, parse_primes,
};

use crate::flags::{Primes, ThreadFlag};
use crate::layout::{self, Layout};
use crate::progress;

/// The flags that choose rows.
const FILTERS: [&str; 7] =
    ["not_in", "primes", "group", "signature", "field", "min_disc", "max_disc"];

/// Tabulate the fields in results, one row for each up to isomorphism (needs PARI/GP)
#[derive(clap::Args)]
#[command(after_help = "Examples:
  getdecics fields results/
  getdecics fields --manifest units/ --require-complete --format gp results/ > fields.gp
  getdecics fields --manifest units/ --certificate certificate.json results/ > fields.tsv
  getdecics fields --group 10T4 --max-disc 1e14 fields.tsv
  getdecics fields --minima --plot fields.svg fields.tsv
  getdecics fields --find 'x^10 - 5120' fields.tsv
  getdecics fields --not-in lmfdb_nf_fields.csv --format lmfdb tables/ > new.gp

Exit status: 0 done, 2 bad input or usage or a refused result or a complete table that lacks a field,
1 a table that had to be complete and is not, a field that is not in the table, or any other failure.")]
pub struct Args {
    /// Result files, or directories to search for *.out; or else stored tables in TSV or JSON,
    /// folders of them, or the LMFDB's downloads. `-` is stdin
    #[arg(required = true, value_name = "RESULT")]
    results: Vec<PathBuf>,

    /// Take only the results of this search [default: any whose manifest is beside them]
    #[arg(long, value_name = "FILE_OR_DIR")]
    manifest: Option<PathBuf>,

    /// Print no table, and fail, unless it is complete
    #[arg(long)]
    require_complete: bool,

    /// Write the certificate of a native search to this file. The table must be complete
    #[arg(long, value_name = "FILE", conflicts_with_all = FILTERS, conflicts_with_all = ["find", "find_all"])]
    certificate: Option<PathBuf>,

    /// Take the rows of stored tables as they stand. By default PARI/GP confirms each, unless a
    /// certificate beside the table states its digest
    #[arg(long)]
    unchecked: bool,

    /// Print only the row of this polynomial's field, or say why there is none and fail. May be
    /// repeated
    #[arg(long, value_name = "POLY", allow_hyphen_values = true, conflicts_with_all = FILTERS)]
    find: Vec<String>,

    /// The same for the polynomial on each line of this file, or of stdin for `-`
    #[arg(long, value_name = "FILE", conflicts_with_all = FILTERS)]
    find_all: Option<PathBuf>,

    #[command(flatten)]
    layout: Layout,

    /// Draw the number of fields against the discriminant, by group, in place of the table
    #[arg(long, value_name = "FILE.svg", value_parser = picture, conflicts_with = "find")]
    plot: Option<PathBuf>,

    /// Only the fields that are not in this table or download. May be repeated
    #[arg(long, value_name = "TABLE")]
    not_in: Vec<PathBuf>,

    #[command(flatten)]
    filter: FilterFlags,

    #[command(flatten)]
    threads: ThreadFlag,
}

/// The conditions on a field.
#[derive(clap::Args)]
#[command(about = None, long_about = None)]
pub struct FilterFlags {
    /// Only the fields that are unramified outside these primes, such as 2,3 or 2..100
    #[arg(long, value_delimiter = ',', value_parser = primes)]
    primes: Vec<Primes>,

    /// Only the fields with one of these Galois groups, such as 10T4,10T5
    #[arg(long, value_name = "GROUPS", value_delimiter = ',', value_parser = parse_group)]
    group: Vec<u32>,

    /// Only the fields with this signature, such as 2,4. May be repeated
    #[arg(long, value_name = "R1,R2", value_parser = parse_signature)]
    signature: Vec<[u32; 2]>,

    /// Only the fields that contain this quadratic field, such as 'x^2 - 5'. May be repeated
    #[arg(long, value_name = "POLY", allow_hyphen_values = true)]
    field: Vec<String>,

    /// Only the fields with |disc| at least N, such as 1e12
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    min_disc: Option<Bound>,

    /// Only the fields with |disc| at most N, such as 5^17
    #[arg(long, value_name = "N", allow_hyphen_values = true)]
    max_disc: Option<Bound>,
}

impl FilterFlags {
    pub fn get(self) -> Result<Filter> {
        let Self { primes, group, signature, field, min_disc, max_disc } = self;
        let (primes, groups, signatures, base_fields) = (primes.concat(), group, signature, field);
        let filter = Filter { primes, groups, signatures, base_fields, min_disc, max_disc };
        filter.check().map_err(|error| error.context("--field")).and(Ok(filter))
    }
}

fn primes(text: &str) -> Result<Primes> {
    let primes = parse_primes(text).map_err(Error::BadInput)?;
    // A number that stands alone may be no prime.
    Scope::unramified_outside([primes[0]]).and(Ok(primes))
}

/// The ending is required, lest a table that was meant to be read be overwritten.
fn picture(text: &str) -> Result<PathBuf, &'static str> {
    let is_svg = text.to_ascii_lowercase().ends_with(".svg");
    is_svg.then(|| text.into()).ok_or("expected the name of a file that ends in .svg")
}

pub fn run(args: Args) -> Result<u8> {
    args.threads.get().install(|| tabulate(args))
}

fn tabulate(args: Args) -> Result<u8> {
    let filter = args.filter.get()?;
    args.layout.check()?;
    let plot = args.plot.as_deref().map(Destination::new);
    plot.as_ref().map_or(Ok(()), Destination::check)?;
    let (monitor, mut sources) = (progress::monitor(), Sources::new(args.results));
    (sources.manifest, sources.unchecked) = (args.manifest, args.unchecked);
    let mut known = Sources::new(args.not_in);
    known.unchecked = args.unchecked;
    let known = (!known.paths.is_empty()).then(|| known.read(&monitor)).transpose()?;
    let refuse_known = |why: &str| Err(Error::BadInput(format!("--not-in: {why}")));
    if known.as_ref().is_some_and(|known| known.refused() > 0) {
        return refuse_known("a result was refused");
    }
    if let Some(it) = known.as_ref().and_then(|it| it.completeness()).filter(|it| !it.complete) {
        return refuse_known(&format!("a field that it lacks need not be new. {}", it.statement));
    }
    let mut polynomials = args.find;
    if let Some(path) = &args.find_all {
        let text = match path.as_os_str() == "-" {
            true => io::read_to_string(text::decoded(io::stdin()))?,
            false => text::read(path)?,
        };
        let lines = text.split(['\n', '\r']).map(|it| it.trim().trim_end_matches(','));
        let is_heading = |it: &str| it.starts_with('#') || it.eq_ignore_ascii_case("polredabs");
        polynomials.extend(lines.filter(|it| !it.is_empty() && !is_heading(it)).map(String::from));
        let none = || Error::BadInput(format!("{}: it has no polynomial", path.display()));
        polynomials.first().ok_or_else(none)?;
    }
    let (table, lookups) = match polynomials.is_empty() {
        true => (sources.read(&monitor)?, Vec::new()),
        false => sources.find(&polynomials, &monitor)?,
    };
    if args.require_complete && table.covers(&filter).is_none() || args.certificate.is_some() {
        layout::require_complete(&table)?;
        let scope = table.completeness().and_then(|it| it.scope.as_ref());
        if let Some((flag, scope)) = scope.and_then(|scope| Some((filter.beyond(scope)?, scope))) {
            return Err(Error::Failed(format!(
                "{flag} asks for more than the {scope}, so the table is not printed"
            )));
        }
    }
    let certificate =
        args.certificate.map(|path| Certificate::of(&table, &monitor).map(|it| (it, path)));
    let certificate = certificate.transpose()?;

    let mut table = table.select(&filter, &monitor)?;
    if let Some(known) = &known {
        table = table.without(known, &monitor)?;
    }
    let is_missing = !lookups.is_empty() && table.is_empty();
    let is_silent = is_missing || plot.is_some() && !args.layout.is_chosen();
    let drawn =
        plot.map_or(Ok(()), |it| it.write(|out| table.write(out, Format::Plot, &[], &monitor)));
    let printed = if is_silent { Ok(()) } else { args.layout.print(&table, &monitor) };
    // Second, since both may go to one file. Each is written even if the other cannot be.
    let saved = certificate.map_or(Ok(()), |(it, path)| it.save(path));
    printed.and(drawn)?;
    layout::conclude(&table).and(saved)?;
    for (polynomial, lookup) in polynomials.iter().zip(&lookups) {
        let which = if lookups.len() > 1 { format!("{polynomial}: ") } else { String::new() };
        writeln!(io::stderr(), "{which}{lookup}")?;
    }
    // Not with the status 1, which a script may take for a theorem.
    if lookups.iter().any(|it| matches!(it, Lookup::Missed(_))) {
        return Err(Error::BadInput("the table claims to be complete, but lacks a field".into()));
    }
    match known.map_or(Ok(()), |known| known.may_lack(&table, &monitor)) {
        Err(Error::Invalid(why)) => refuse_known(&why),
        other => other.and(Ok(lookups.iter().any(|it| matches!(it, Lookup::Absent(_))).into())),
    }
}
