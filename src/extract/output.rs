//! A line of a job's output as the readers of tests and steps see it.

use super::Cues;
use crate::model::test::{Clock, OutputLine};
use crate::text::{Entry, Time};

/// The most that is kept of one line, in bytes.
const MAX_LINE: usize = 4 << 10;

#[derive(Clone, Copy, Default)]
pub(super) struct Line<'a> {
    pub number: u64,
    /// The number of the line that the readers saw before this one.
    pub previous: u64,
    /// With its indentation, and with no space at its end.
    pub text: &'a str,
    /// `text` without its indentation.
    pub body: &'a str,
    /// The time of its prefix or of its own header.
    pub time: Option<Time>,
    /// What a CI system put before it.
    pub prefix: &'a [u8],
    /// Whether `time` is the framework's own, as in `go test -json`.
    pub is_exact: bool,
    pub cues: Cues,
}

impl<'a> Line<'a> {
    /// The same line with another text.
    pub(super) fn with<'b>(&self, text: &'b str) -> Line<'b>
    where
        'a: 'b,
    {
        let text = text.trim_ascii_end();
        Line { text, body: text.trim_ascii_start(), ..*self }
    }

    /// A line of a report file.
    pub(super) fn at(number: u64, text: &'a str) -> Self {
        Line { number, previous: number, ..Line::default() }.with(text)
    }

    pub(super) fn indent(&self) -> usize {
        self.text.len() - self.body.len()
    }

    /// Whether it starts with klog's header, as in `I0102 03:04:05`. Most lines of a long e2e log do. Such a
    /// line is a program's, so a framework's reader need not search it for its own marks.
    #[inline]
    pub(super) fn is_klog(&self) -> bool {
        matches!(self.body.as_bytes(), [b'I' | b'W' | b'E', b'0' | b'1', _, _, _, b' ', _, _, b':', ..])
    }

    /// When it was printed. A time in its own text does not count, since it may be in any zone.
    pub(super) fn printed(&self) -> Option<(Time, Clock)> {
        if self.is_exact {
            return self.time.map(|time| (time, Clock::Zoned));
        }
        let prefix = Some(self.prefix).filter(|prefix| !prefix.is_empty())?;
        let time = match Time::rfc3339(prefix) {
            Some((time, b" ")) => Some(time),
            _ => Entry::parse(prefix).time,
        };
        time.map(|time| (time, Clock::Prefix))
    }

    pub(super) fn to_output(self) -> OutputLine {
        let mut text = String::new();
        clip(self.text, &mut text);
        OutputLine { number: self.number, time: self.time, text }
    }
}

/// Adds a line to `out`. It keeps both ends of a long line, since a wrapped error ends with its cause. It cuts at spaces
/// only, so that redaction sees no half of a secret.
#[inline(always)]
pub(super) fn clip(text: &str, out: &mut String) {
    if text.len() <= MAX_LINE { out.push_str(text) } else { add_ends(text, out) }
}

#[cold]
fn add_ends(text: &str, out: &mut String) {
    let head = &text[..text.floor_char_boundary(MAX_LINE / 2)];
    let tail = &text[text.ceil_char_boundary(text.len() - MAX_LINE / 2)..];
    out.push_str(head.rsplit_once(' ').map_or("", |(words, _)| words));
    out.push_str(" … ");
    out.push_str(tail.split_once(' ').map_or("", |(_, words)| words));
}

/// A name or a path from the input, cut to a bounded length.
pub(super) fn bounded(text: &str) -> String {
    let mut name = String::new();
    clip(text.trim(), &mut name);
    name
}

/// Whether a text is a whole number.
pub(super) fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// The milliseconds in a number of seconds such as `8.156`.
pub(super) fn millis(seconds: &str) -> Option<u64> {
    const YEAR: f64 = 365.0 * 86_400.0;
    let seconds: f64 = seconds.trim().parse().ok()?;
    (0.0..YEAR).contains(&seconds).then(|| (seconds * 1000.0).round() as u64)
}

/// Milliseconds as the nearest whole number of seconds.
pub(super) fn seconds(millis: u64) -> i64 {
    (millis.saturating_add(500) / 1000) as i64
}
