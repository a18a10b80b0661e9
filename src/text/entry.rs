//! Splits a line into its time, origin, level and message.

use super::{Level, Time, header, wrapper};

/// No real line has more prefixes; the bound keeps a hostile one cheap.
const MAX_PREFIXES: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Entry<'a> {
    pub time: Option<Time>,
    pub origin: Origin<'a>,
    pub level: Level,
    /// What patterns see.
    pub message: &'a [u8],
    /// Whether the container runtime split the line, and more of it follows.
    pub partial: bool,
    /// Whether the container wrote it to its standard error.
    pub stderr: bool,
}

/// Who wrote a line, by its prefix.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin<'a> {
    Unknown,
    Journal {
        host: &'a [u8],
        program: &'a [u8],
    },
    /// From `kubectl logs --prefix` or stern.
    Container {
        namespace: Option<&'a [u8]>,
        pod: &'a [u8],
        container: &'a [u8],
    },
}

impl<'a> Entry<'a> {
    /// A piece of a line that has no prefix of its own.
    pub(crate) fn bare(message: &'a [u8]) -> Self {
        Self {
            time: None,
            origin: Origin::Unknown,
            level: Level::Unknown,
            message,
            partial: false,
            stderr: false,
        }
    }

    pub(crate) fn parse(line: &'a [u8]) -> Self {
        Self::parse_with_prefix(line, &mut LastStamp::default()).0
    }

    #[inline]
    pub(crate) fn parse_with_prefix(line: &'a [u8], last: &mut LastStamp) -> (Self, Prefix<'a>) {
        let (mut entry, mut own) = (Self::bare(line), Prefix::default());
        if let Some((time, rest)) = last.read(line) {
            (entry.time, entry.message) = (Some(time), rest);
        }
        for _ in 0..MAX_PREFIXES {
            let is_first = entry.message.len() == line.len();
            let text = entry.message.trim_ascii_start();
            // No prefix looks like klog's header, and most lines end their prefixes with it.
            if entry.time.is_some()
                && let Some((level, message)) = header::klog(text.trim_ascii_end())
            {
                return (Self { level, message, ..entry }, own);
            }
            let (is_indented, dated) = (text.len() < entry.message.len(), Time::rfc3339(text));
            if !is_indented && entry.take_runtime(dated) {
                // A monotonic stamp gives no time, so each such line is parsed for klog's.
                if is_first && entry.time.is_some() && line[0] != b'[' {
                    own = Prefix::new(&line[..line.len() - entry.message.len()]);
                }
                break;
            }
            let Some((wrapper, rest)) = wrapper::strip(text, dated) else {
                entry.message = text;
                if is_indented {
                    entry.take_runtime(dated);
                }
                break;
            };
            entry.message = rest;
            entry.time = wrapper.time.or(entry.time);
            entry.origin = wrapper.container.unwrap_or(entry.origin);
        }
        if !entry.partial {
            entry.take_level();
        }
        (entry, own)
    }

    /// The level and the message of what a job printed, unless that has a prefix of its own. `text` has no
    /// indentation.
    #[inline]
    pub(crate) fn unprefixed(text: &'a [u8]) -> Option<(Level, &'a [u8])> {
        let is_prefixed = Time::rfc3339(text).is_some()
            || Self::bare(text).take_runtime(None)
            || wrapper::strip(text, None).is_some();
        (!is_prefixed).then(|| header::read_timed(text.trim_ascii_end()))
    }

    /// Reads the level, and takes off klog's header up to the source file.
    pub(crate) fn take_level(&mut self) {
        (self.level, self.message, self.time) = header::read(self.message, self.time);
    }

    /// Takes the prefix of the journal or of a container runtime. `dated` is what [`Time::rfc3339`] makes of it.
    #[inline(always)]
    fn take_runtime(&mut self, dated: Option<(Time, &'a [u8])>) -> bool {
        self.take_journal() || self.take_cri(dated) || self.take_other_journal(dated)
    }

    /// `Jan 02 03:04:05 host program[7]: `
    #[inline]
    fn take_journal(&mut self) -> bool {
        let Some((time, [b' ', rest @ ..])) = Time::journal(self.message) else { return false };
        let Some((host, tag, message)) = journal_fields(rest) else { return false };
        self.set_journal(Some(time), host, tag, message)
    }

    /// The same after the stamp of another of journalctl's forms:
    ///
    /// ```text
    /// short-iso        2026-01-02T03:04:05+0000
    /// short-full       Fri 2026-01-02 03:04:05 UTC
    /// short-unix       1767323045.678901
    /// short-monotonic  [   12.345678]
    /// ```
    #[inline(always)]
    fn take_other_journal(&mut self, dated: Option<(Time, &'a [u8])>) -> bool {
        let line = self.message;
        let stamp = || match (dated, line) {
            // CI systems end their stamps with `Z`, and journalctl never does.
            (Some((time, rest)), _) => {
                (line[line.len() - rest.len() - 1] != b'Z').then_some((Some(time), rest))
            }
            (_, [b'A'..=b'Z', _, _, b' ', rest @ ..]) => {
                let (time, rest) = Time::rfc3339(rest)?;
                let zone = rest.strip_prefix(b" ")?;
                Some((Some(time), &zone[memchr::memchr(b' ', zone)?..]))
            }
            (_, [b'1', _, _, _, _, _, _, _, _, _, b'.', _, _, _, _, _, _, rest @ ..]) => {
                Some((Some(Time::from_unix(str::from_utf8(&line[..10]).ok()?.parse().ok()?)?), rest))
            }
            (_, [b'[', b' ' | b'0'..=b'9', rest @ ..]) => {
                let digits = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b' ' | b'.')).count();
                Some((None, rest[digits..].strip_prefix(b"]")?))
            }
            _ => None,
        };
        let Some((time, [b' ', rest @ ..])) = stamp() else { return false };
        let Some((host, tag, message)) = journal_fields(rest) else { return false };
        // Other programs have such stamps too, so the rest must be exactly the journal's.
        let is_host = host.iter().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
        let is_tag = matches!(tag, [_, .., b'0'..=b'9', b']'] | b"kernel");
        is_host && is_tag && self.set_journal(time.or(self.time), host, tag, message)
    }

    #[inline]
    fn set_journal(&mut self, time: Option<Time>, host: &'a [u8], tag: &'a [u8], message: &'a [u8]) -> bool {
        let program = tag.iter().rposition(|&byte| byte == b'[').map_or(tag, |at| &tag[..at]);
        (self.time, self.origin, self.message) = (time, Origin::Journal { host, program }, message);
        true
    }

    /// `2026-01-02T03:04:05.678Z stderr F `
    #[inline]
    fn take_cri(&mut self, dated: Option<(Time, &'a [u8])>) -> bool {
        let Some((time, rest)) = dated else { return false };
        let [b' ', b's', b't', b'd', stream @ (b'e' | b'o'), _, _, b' ', tag @ (b'F' | b'P'), rest @ ..] =
            rest
        else {
            return false;
        };
        (self.time, self.partial, self.stderr) = (Some(time), *tag == b'P', *stream == b'e');
        self.message = rest.strip_prefix(b" ").unwrap_or(rest);
        true
    }
}

/// The second in which a CI system stamped the line before. The next line is often of the same one.
#[derive(Default)]
pub(crate) struct LastStamp(Option<([u8; 19], Time)>);

impl LastStamp {
    /// The time of a line that starts with the stamp of GitHub's runner, and the line as it was printed.
    #[inline(always)]
    pub(crate) fn read<'l>(&mut self, line: &'l [u8]) -> Option<(Time, &'l [u8])> {
        let (printed, second) = (wrapper::past_runners_stamp(line)?, line.first_chunk()?);
        if self.0.as_ref().is_none_or(|(known, _)| known != second) {
            self.0 = Some((*second, Time::rfc3339(line)?.0));
        }
        self.0.map(|(_, time)| (time, printed))
    }
}

/// The journal's or the container runtime's prefix of a line. The next line's often says the same,
/// and then needs no parsing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Prefix<'a> {
    /// All of it, or what precedes a runtime's nanoseconds. Empty if there is none, or else longer
    /// than the 16 bytes of a time stamp.
    head: &'a [u8],
    /// What follows the nanoseconds.
    tail: Option<[u8; 11]>,
}

impl<'a> Prefix<'a> {
    fn new(text: &'a [u8]) -> Self {
        match text.split_at_checked("2026-01-02T03:04:05.".len()) {
            _ if !text.ends_with(b" ") => Self::default(),
            Some((head @ [b'0'..=b'9', .., b'.'], rest)) if let Some(tail) = past_nanoseconds(rest) => tail
                .try_into()
                .map_or(Self { head: text, tail: None }, |tail| Self { head, tail: Some(tail) }),
            _ => Self { head: text, tail: None },
        }
    }

    /// The level and the message of a line whose prefix says what this one does, unless it has no message.
    #[inline(always)]
    pub(crate) fn read<'b>(&self, line: &'b [u8]) -> Option<(Level, &'b [u8])> {
        let (head, mut text) = line.split_at_checked(self.head.len())?;
        // A call to compare so few bytes would cost more than comparing them.
        let mut pairs = head.as_chunks::<16>().0.iter().zip(self.head.as_chunks::<16>().0);
        if head.last_chunk::<16>()? != self.head.last_chunk()? || !pairs.all(|(one, other)| one == other) {
            return None;
        }
        if let Some(tail) = &self.tail {
            text = past_nanoseconds(text)?.strip_prefix(tail)?;
        }
        Some(header::read_timed(text)).filter(|(_, message)| !message.is_empty())
    }
}

#[inline]
fn past_nanoseconds(text: &[u8]) -> Option<&[u8]> {
    let (digits, rest) = text.split_first_chunk::<9>()?;
    digits.iter().fold(true, |all, byte| all & byte.is_ascii_digit()).then_some(rest)
}

/// The host, the program with its process id, and the message of `host program[7]: message`.
#[inline]
fn journal_fields(text: &[u8]) -> Option<(&[u8], &[u8], &[u8])> {
    let (host, rest) = split(text, b' ')?;
    let (tag, message) = split(rest, b' ').unwrap_or((rest, &[]));
    Some((host, tag.strip_suffix(b":")?, message))
}

/// All that follows a line's CRI prefix.
pub(crate) fn cri_payload(line: &[u8]) -> Option<&[u8]> {
    let mut entry = Entry::bare(line);
    entry.take_cri(Time::rfc3339(line)).then_some(entry.message)
}

#[inline]
fn split(text: &[u8], at: u8) -> Option<(&[u8], &[u8])> {
    // Names are so short that a call into `memchr` would cost more than this search, a word at a time.
    let (ones, (words, rest)) = (u64::from_le_bytes([1; 8]), text.as_chunks());
    let in_word = |(index, word): (usize, &[u8; 8])| {
        let differences = u64::from_le_bytes(*word) ^ (ones * u64::from(at));
        let zeros = differences.wrapping_sub(ones) & !differences & ones << 7;
        (zeros != 0).then(|| index * 8 + zeros.trailing_zeros() as usize / 8)
    };
    let in_rest = || Some(words.len() * 8 + rest.iter().position(|&byte| byte == at)?);
    let found = words.iter().enumerate().find_map(in_word).or_else(in_rest)?;
    Some((&text[..found], &text[found + 1..]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_prefix_leaves_the_same_entry() {
        let line = "Jan 02 03:04:05 kind-worker kubelet[7]: E0102 03:04:05.678901       7 foo.go:74] failed";
        let plain = Entry::parse(line.as_bytes());
        assert_eq!(plain.origin, Origin::Journal { host: b"kind-worker", program: b"kubelet" });
        assert_eq!((plain.level, plain.message), (Level::Error, &b"foo.go:74] failed"[..]));
        for prefix in [
            "\u{feff}2026-01-02T03:04:05.1234567Z ",
            "2026-01-02T03:04:05.123456Z 01E ",
            "[2026-01-02T03:04:05.678Z] ",
            "03:04:05  ",
            "W0102 03:04:05.678] ",
            "e2e-1  | ",
            "e2e\tCreate cluster\t2026-01-02T03:04:05.1234567Z ",
            "> >     ",
        ] {
            assert_eq!(Entry::parse(format!("{prefix}{line}").as_bytes()), plain, "{prefix}");
        }
    }

    #[test]
    fn every_form_of_journalctl_gives_the_same_entry() {
        let rest = "kind-worker kubelet[7]: E0102 03:04:05.678901       7 foo.go:74] failed";
        for stamp in [
            "2026-01-02T03:04:05+0000",
            "2026-01-02T04:04:05.6+01:00",
            "Fri 2026-01-02 03:04:05 UTC",
            "1767323045.678901",
            "[   12.345678]",
        ] {
            let line = format!("{stamp} {rest}");
            let entry = Entry::parse(line.as_bytes());
            assert_eq!(
                entry.origin,
                Origin::Journal { host: b"kind-worker", program: b"kubelet" },
                "{stamp}"
            );
            assert!(entry.time.unwrap().to_string().ends_with("01-02T03:04:05Z"), "{stamp}");
            assert_eq!(entry.message, b"foo.go:74] failed");
        }
        assert_eq!(
            Entry::parse(b"2026-01-02T03:04:05.1Z invalid spec.containers[0]: x").origin,
            Origin::Unknown
        );
    }

    #[test]
    fn levels_are_read_from_each_format() {
        for (line, level) in [
            (r#"time="2026-01-02T03:04:05Z" level=info msg="x" error="y""#, Level::Info),
            (r#"2026-01-02T03:04:05.1Z stderr F {"level":"fatal","msg":"x"}"#, Level::Fatal),
            ("2026-01-02T03:04:05.1Z stderr F 2026-01-02 03:04:05.123456 W | wal: x", Level::Warning),
            ("2026-01-02 03:04:05.123456 E | wal: x", Level::Error),
            ("F0102 03:04:05.678901 1 server.go:1] x", Level::Fatal),
            ("panic: x", Level::Fatal),
            (r#"E0102 03:04:05.678901 1 run.go:74] "command failed""#, Level::Fatal),
            ("Error: x", Level::Unknown),
        ] {
            assert_eq!(Entry::parse(line.as_bytes()).level, level, "{line}");
        }
    }
}
