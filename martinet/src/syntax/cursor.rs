//! Lines, punctuation and numbers: what all the formats are made of.

use std::iter::Enumerate;
use std::ops::RangeInclusive;
use std::str::Split;

use rug::Integer;
use rug::integer::IsPrime;

use super::{Result, Warning};
use crate::{Element, SyntaxError};

/// The most digits in a row.
const MAX_DIGITS: usize = 100;
/// The largest prime, in S or under an ideal.
const MAX_PRIME: i64 = (1 << 31) - 1;

/// The lines of a text that are not blank.
pub struct Lines<'a> {
    lines: Enumerate<Split<'a, char>>,
    /// The last line given out, or 0.
    last: usize,
}

impl<'a> Lines<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { lines: text.split('\n').enumerate(), last: 0 }
    }

    /// The next line, which must exist and hold `what`.
    pub fn require(&mut self, what: &str) -> Result<Cursor<'a>> {
        self.next().ok_or_else(|| match self.last {
            0 => SyntaxError::of_line(1, "the file is empty"),
            last => SyntaxError::of_line(last + 1, format!("the file ends before {what}")),
        })
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = Cursor<'a>;

    fn next(&mut self) -> Option<Cursor<'a>> {
        self.lines.find_map(|(index, text)| {
            let text =
                Some(text.trim_end_matches([' ', '\t', '\r'])).filter(|it| !it.is_empty())?;
            self.last = index + 1;
            Some(Cursor { text, line: self.last, at: 0 })
        })
    }
}

/// A place in a line. Methods skip the spaces and tabs before what they read.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    text: &'a str,
    line: usize,
    /// A byte offset. Only ASCII is ever stepped over, so it also counts characters.
    at: usize,
}

impl<'a> Cursor<'a> {
    #[inline]
    fn byte(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    /// The first byte of the next token.
    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        while let Some(b' ' | b'\t') = self.byte() {
            self.at += 1;
        }
        self.byte()
    }

    /// The place of the next token, to blame once the token has been judged.
    #[inline]
    pub fn mark(&mut self) -> Self {
        self.peek();
        *self
    }

    #[cold]
    pub fn error(mut self, cause: impl Into<String>) -> SyntaxError {
        self.peek();
        SyntaxError { line: self.line, column: self.at + 1, cause: cause.into() }
    }

    pub fn warning(self, cause: impl Into<String>) -> Warning {
        Warning { line: self.line, cause: cause.into() }
    }

    /// The error for finding something other than `what`.
    #[cold]
    pub fn expected(mut self, what: &str) -> SyntaxError {
        self.peek();
        let (before, after) = self.text.split_at(self.at);
        let digit = |c: char| c.is_ascii_digit();
        let in_number = before.trim_end().ends_with(digit);
        let found = match after.chars().next() {
            None => "the end of the line".into(),
            Some('0'..='9') if in_number => "a space inside a number, or two numbers".into(),
            Some(',') if in_number && after[1..].starts_with(digit) && !before.contains('[') => {
                "a comma inside a number (write no decimal comma or thousands separator)".into()
            }
            Some('.') if in_number => "a point in what must be an integer".into(),
            Some(c @ ('^' | 'e' | 'E')) if in_number => {
                format!("`{c}` (write integers out in full)")
            }
            Some('\r') => "a carriage return alone (end lines with LF or CRLF)".into(),
            Some('\0') => "a zero byte (save the file as UTF-8 text, not UTF-16)".into(),
            Some(c) if c.is_ascii_graphic() => format!("`{c}`"),
            Some(c) => format!("the character U+{:04X}", u32::from(c)),
        };
        self.error(format!("expected {what}, found {found}"))
    }

    /// Steps over `symbol` if it comes next.
    #[inline]
    pub fn eat(&mut self, symbol: u8) -> bool {
        let found = self.byte() == Some(symbol) || self.peek() == Some(symbol);
        self.at += usize::from(found);
        found
    }

    /// Steps over `symbol`, or says that `what` was expected.
    #[inline]
    pub fn expect(&mut self, symbol: u8, what: &str) -> Result<()> {
        if self.eat(symbol) { Ok(()) } else { Err(self.expected(what)) }
    }

    /// Steps along the ASCII `phrase`, however it is spaced, and tells whether all of it was there.
    fn follow(&mut self, phrase: &str) -> bool {
        phrase.bytes().all(|byte| byte == b' ' || self.eat(byte))
    }

    /// Steps over `phrase` if all of it comes next.
    pub fn eat_phrase(&mut self, phrase: &str) -> bool {
        self.clone().follow(phrase) && self.follow(phrase)
    }

    /// Steps over `phrase`, or points at the first character that departs from it.
    pub fn expect_phrase(&mut self, phrase: &str) -> Result<()> {
        if self.follow(phrase) { Ok(()) } else { Err(self.expected(&format!("`{phrase}`"))) }
    }

    /// What is left of the line.
    pub fn rest(self) -> &'a str {
        &self.text[self.at..]
    }

    pub fn expect_end(&mut self) -> Result<()> {
        match self.peek() {
            None => Ok(()),
            Some(_) => Err(self.expected("the end of the line")),
        }
    }

    pub fn take_while(&mut self, wanted: impl Fn(u8) -> bool) -> &'a str {
        let start = self.at;
        while self.byte().is_some_and(&wanted) {
            self.at += 1;
        }
        &self.text[start..self.at]
    }

    /// The name of a variable, if one comes next.
    pub fn name(&mut self) -> Option<&'a str> {
        let found = self.peek()?.is_ascii_alphabetic();
        found.then(|| self.take_while(|byte| byte.is_ascii_alphanumeric() || byte == b'_'))
    }

    /// Lower-case hexadecimal digits, whose number must be in the range.
    pub fn hexadecimal(&mut self, what: &str, digits: RangeInclusive<usize>) -> Result<&'a str> {
        let start = self.mark();
        let found = self.take_while(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f'));
        match found.len() {
            0 => Err(start.expected(what)),
            count if digits.contains(&count) => Ok(found),
            count => Err(start.error(format!("{what} cannot have {count} digits"))),
        }
    }

    /// Steps over an optional sign, and tells whether it was a minus.
    #[inline]
    pub fn sign(&mut self) -> bool {
        let next = self.peek();
        self.at += usize::from(matches!(next, Some(b'-' | b'+')));
        next == Some(b'-')
    }

    /// The digits, perhaps none, that follow with no space between.
    fn adjacent_digits(&mut self) -> Result<&'a str> {
        let start = *self;
        let digits = self.take_while(|byte| byte.is_ascii_digit());
        if digits.len() > MAX_DIGITS {
            return Err(start.error(format!("a number may have at most {MAX_DIGITS} digits")));
        }
        Ok(digits)
    }

    fn digits(&mut self, what: &str) -> Result<&'a str> {
        match self.peek() {
            Some(b'0'..=b'9') => self.adjacent_digits(),
            _ => Err(self.expected(what)),
        }
    }

    /// An integer without a sign.
    #[inline]
    pub fn natural(&mut self, what: &str) -> Result<u64> {
        self.peek();
        let (start, mut value) = (self.at, 0u64);
        while let Some(digit @ b'0'..=b'9') = self.byte() {
            value = value.wrapping_mul(10).wrapping_add(u64::from(digit - b'0'));
            self.at += 1;
        }
        // Nineteen digits cannot have wrapped.
        if (1..=19).contains(&(self.at - start)) {
            return Ok(value);
        }
        self.at = start;
        self.long_natural(what)
    }

    #[cold]
    fn long_natural(&mut self, what: &str) -> Result<u64> {
        let start = *self;
        let value = self.digits(what)?.parse();
        value.map_err(|_| start.error(format!("too large for {what}: it does not fit in 64 bits")))
    }

    /// An integer of absolute value at most `max`.
    #[inline]
    pub fn integer(&mut self, what: &str, max: i64) -> Result<i64> {
        let start = *self;
        let negative = self.sign();
        match i64::try_from(self.natural(what)?) {
            Ok(value) if value <= max => Ok(if negative { -value } else { value }),
            _ => Err(start.error(format!("too large for {what}: the limit is {max}"))),
        }
    }

    pub fn big_integer(&mut self, what: &str) -> Result<Integer> {
        let negative = self.sign();
        let value: Integer = self.digits(what)?.parse().expect("only digits");
        Ok(if negative { -value } else { value })
    }

    pub fn prime(&mut self) -> Result<u32> {
        let start = self.mark();
        let p = self.integer("a prime", MAX_PRIME)?;
        // GMP's test includes Baillie-PSW, which no composite below 2⁶⁴ passes.
        if p < 2 || Integer::from(p).is_probably_prime(24) == IsPrime::No {
            return Err(start.error(format!("{p} is not a prime")));
        }
        Ok(p as u32)
    }

    /// A number such as `0.85`, `1.` or `8.5 E-1`, as m and e with the value m·10^e.
    pub fn decimal(&mut self, what: &str) -> Result<(Integer, i32)> {
        let start = self.mark();
        let negative = self.sign();
        self.peek();
        let whole = self.adjacent_digits()?;
        let mut fraction = "";
        if self.byte() == Some(b'.') {
            self.at += 1;
            fraction = self.adjacent_digits()?;
        }
        let digits = format!("{whole}{fraction}");
        let mantissa: Integer = digits.parse().map_err(|_| start.expected(what))?;
        let mut exponent = -(fraction.len() as i32);
        if self.eat(b'e') || self.eat(b'E') {
            exponent += self.integer("a power of ten", 999)? as i32;
        }
        Ok((if negative { -mantissa } else { mantissa }, exponent))
    }

    /// `[u, v]~`, or u alone, as PARI prints rational elements. `max` bounds both.
    #[inline]
    pub fn element(&mut self, max: i64) -> Result<Element> {
        if !self.eat(b'[') {
            return Ok(Element::new(self.integer("an element `[u, v]~`", max)?, 0));
        }
        let u = self.integer("a coordinate", max)?;
        self.expect(b',', "`,` inside an element `[u, v]~`")?;
        let v = self.integer("a coordinate", max)?;
        self.expect(b']', "`]` to close an element `[u, v]~`")?;
        self.expect(b'~', "`~` after an element `[u, v]`")?;
        Ok(Element::new(u, v))
    }
}
