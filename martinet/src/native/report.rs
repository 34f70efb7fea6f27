//! The result of a native unit, and its file.
//!
//! Every line but those of the decics starts with `#`, so the file is also a list of polynomials.

use std::fmt::{self, Write};

use sha2::{Digest, Sha256};

use super::outcome::Outcome;
use crate::syntax::cursor::{Cursor, Lines};
use crate::syntax::polynomial::push_decic;
use crate::{Decic, SyntaxError};

pub(super) const OPENING: &str = "# getdecics native result";
const VERSION: Opening = (OPENING, 1);

/// The first words of a result, and the version that follows them.
pub(crate) type Opening = (&'static str, u64);

/// The result of a native unit. Two true results of a unit differ only in their time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Report {
    /// The [digest](super::Unit::digest) of the unit that was searched.
    pub unit: [u8; 32],
    /// The outcome of each part, in order.
    pub parts: Vec<Outcome>,
    /// Whole seconds spent, summed over restarts.
    pub seconds: u64,
}

impl Report {
    /// Whether the text opens as a native result of some version does.
    pub fn is_native(text: &str) -> bool {
        (Lines::new(text).next()).is_some_and(|mut line| line.eat_phrase(OPENING))
    }

    /// Reads a complete result, and checks it against its closing checksum.
    pub fn parse(text: &str) -> Result<Self, SyntaxError> {
        let (unit, parts, seconds) =
            read(text, VERSION, |line| digest(line, "# unit"), hexadecimal)?;
        Ok(Self { unit, parts, seconds })
    }

    /// The version of the native result in a text.
    pub fn version(text: &str) -> Result<u64, SyntaxError> {
        number(Lines::new(text).require("its first line")?, OPENING)
    }

    /// The decics of all the parts, in order.
    pub fn decics(&self) -> impl Iterator<Item = Decic> {
        (self.parts.iter()).flat_map(|part| part.decics.iter().copied())
    }

    /// The SHA-256 of the file without its last two lines, which is the same for all true results.
    pub fn digest(&self) -> [u8; 32] {
        Sha256::digest(self.findings()).into()
    }

    fn findings(&self) -> String {
        findings(VERSION, &hexadecimal(&self.unit), &self.parts)
    }
}

fn hexadecimal(digest: &[u8; 32]) -> String {
    hex::encode(digest)
}

/// All of a result that comes before the time.
pub(crate) fn findings((words, version): Opening, unit: &str, parts: &[Outcome]) -> String {
    let unit = unit.trim_end();
    let mut text = format!("{words} {version}\n# unit {unit}\n# parts {}\n", parts.len());
    for part in parts {
        write!(text, "{part}").expect("a string takes any text");
    }
    text
}

/// All that comes before the closing line.
fn body(findings: &str, seconds: u64) -> String {
    format!("{findings}# seconds {seconds}\n")
}

/// Writes a result with its time and its checksum.
pub(crate) fn write(f: &mut fmt::Formatter<'_>, findings: &str, seconds: u64) -> fmt::Result {
    let body = body(findings, seconds);
    writeln!(f, "{body}# end {:x}", Sha256::digest(&body))
}

/// The unit, the outcomes and the seconds of a complete result of this version. Versions differ in
/// how the second line names the unit.
fn read<U>(
    text: &str,
    (words, expected): Opening,
    read_unit: impl Fn(Cursor) -> Result<U, SyntaxError>,
    show_unit: impl Fn(&U) -> String,
) -> Result<(U, Vec<Outcome>, u64), SyntaxError> {
    let mut lines = Lines::new(text);
    let mut next = || lines.require("its last line: the result is incomplete");
    let opening = next()?;
    let version = number(opening, words)?;
    if version != expected {
        return Err(opening.error(format!(
            "the result has version {version}, and this program reads version {expected}"
        )));
    }
    let unit = read_unit(next()?)?;
    let announced = number(next()?, "# parts")?;

    let mut parts: Vec<Outcome> = Vec::new();
    let line = loop {
        let mut line = next()?;
        if line.clone().eat_phrase("# seconds") {
            break line;
        } else if line.peek() == Some(b'#') {
            parts.push(witnesses(line)?);
        } else if let Some(part) = parts.last_mut() {
            push_decic(&mut part.decics, line)?;
        } else {
            return Err(line.expected("the line of the first part"));
        }
    };
    if parts.len() as u64 != announced {
        let listed = parts.len();
        let cause = format!("{announced} parts are announced, but {listed} are listed");
        return Err(line.error(cause));
    }
    let seconds = number(line, "# seconds")?;
    let (closing, body) =
        (next()?, body(&findings((words, version), &show_unit(&unit), &parts), seconds));
    if digest(closing, "# end")? != <[u8; 32]>::from(Sha256::digest(body)) {
        return Err(closing.error("the checksum is wrong: the result is damaged"));
    }
    match lines.next() {
        Some(line) => Err(line.expected("the end of the file after its checksum")),
        None => Ok((unit, parts, seconds)),
    }
}

/// The same for a result whose second line is its whole unit, which has so many parts.
pub(crate) fn read_with_unit<U: fmt::Display>(
    text: &str,
    opening: Opening,
    parse: fn(&str) -> Result<U, SyntaxError>,
    part_count: fn(&U) -> usize,
) -> Result<(U, Vec<Outcome>, u64), SyntaxError> {
    let read_unit = |mut line: Cursor| {
        line.expect_phrase("# unit")?;
        parse(line.rest()).map_err(|error| line.error(error.cause))
    };
    let (unit, parts, seconds) = read(text, opening, read_unit, U::to_string)?;
    let (count, listed) = (part_count(&unit), parts.len());
    let cause = format!("the unit has {count} parts, but {listed} are listed");
    if listed == count { Ok((unit, parts, seconds)) } else { Err(SyntaxError::of_line(3, cause)) }
}

/// The lines of a part in a result.
impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# {} {:x}", self.witnesses, self.hash)?;
        (self.decics.iter()).try_for_each(|decic| writeln!(f, "{decic}"))
    }
}

/// The result file.
impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write(f, &self.findings(), self.seconds)
    }
}

/// Reads a line that is a label and a number.
fn number(mut line: Cursor, label: &str) -> Result<u64, SyntaxError> {
    line.expect_phrase(label)?;
    let value = line.natural("a number")?;
    line.expect_end()?;
    Ok(value)
}

/// Reads a line that is a label and a SHA-256.
fn digest(mut line: Cursor, label: &str) -> Result<[u8; 32], SyntaxError> {
    line.expect_phrase(label)?;
    let digits = line.hexadecimal("a SHA-256", 64..=64)?;
    line.expect_end()?;
    Ok(hex::FromHex::from_hex(digits).expect("64 hexadecimal digits"))
}

/// Reads the line that opens a part.
fn witnesses(mut line: Cursor) -> Result<Outcome, SyntaxError> {
    line.expect_phrase("#")?;
    let witnesses = line.natural("a number of witnesses")?;
    let digits = line.hexadecimal("the hash of the witnesses", 1..=16)?;
    line.expect_end()?;
    Ok(Outcome {
        witnesses,
        hash: u64::from_str_radix(digits, 16).expect("at most 16 hexadecimal digits"),
        decics: Vec::new(),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Report {
        let part = |witnesses, hash, decics: &[Decic]| Outcome {
            witnesses,
            hash,
            decics: decics.to_vec(),
        };
        let decic = Decic([1, 0, 0, 0, 0, -1, 0, 0, 0, 0, -1]);
        Report {
            unit: std::array::from_fn(|i| 7 * i as u8),
            parts: vec![part(0, 0, &[]), part(41, u64::MAX, &[decic, decic]), part(3, 0xe12, &[])],
            seconds: 12,
        }
    }

    #[test]
    fn a_result_is_read_back_however_it_was_saved() {
        let text = sample().to_string();
        let from_windows = text.replace('\n', " \r\n\r\n");
        for text in [&text, &from_windows, text.trim_end()] {
            assert!(Report::is_native(text));
            assert_eq!(Report::parse(text), Ok(sample()));
            assert!(Decic::parse_lines(text).unwrap().into_iter().eq(sample().decics()));
        }
        assert!(!Report::is_native("#   The search is complete. Stats:\n"));
    }

    #[test]
    fn no_cut_or_changed_byte_gives_another_result() {
        let text = sample().to_string();
        for at in 0..text.trim_end().len() {
            assert!(Report::parse(&text[..at]).is_err(), "cut to {at}");
            for patch in ["", "0", "1", "f", "#", "x", " ", "\n", "-", "é"] {
                let changed = format!("{}{patch}{}", &text[..at], &text[at + 1..]);
                if let Ok(read) = Report::parse(&changed) {
                    assert_eq!(read, sample(), "{changed}");
                }
            }
        }
    }

    #[test]
    fn faults_are_named_with_their_place() {
        let text = sample().to_string();
        for (from, to, message) in [
            ("result 1", "result 2", "1:1: the result has version 2"),
            ("unit 00", "unit ", "2:8: a SHA-256 cannot have 62 digits"),
            ("# 0 0\n", "", "8:1: 3 parts are announced, but 2 are"),
            ("# 41", "# 42", "10:1: the checksum is wrong"),
            ("# 3 e12", "# 3", "8:4: expected the hash of the witnesses"),
        ] {
            let error = Report::parse(&text.replace(from, to)).unwrap_err();
            assert!(error.to_string().starts_with(message), "{error}");
        }
    }
}
