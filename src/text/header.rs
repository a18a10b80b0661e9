//! Reads the level of a program's line, and takes off what differs from each such line to the next.

use super::{Level, Time};

const KLOG: usize = "I0102 03:04:05.678901       7 ".len();
const LOGFMT: usize = r#"time="2026-01-02T03:04:05.678901234Z" "#.len();

/// The level, the message, and the time unless that is `known`.
pub(super) fn read(text: &[u8], known: Option<Time>) -> (Level, &[u8], Option<Time>) {
    let text = text.trim_ascii();
    let (level, message) = if known.is_some() { read_timed(text) } else { read_any(text, false) };
    let own = || Time::klog(text.get(1..)?).filter(|_| Level::of_letter(text[0]).is_some());
    (level, message, known.or_else(own))
}

/// The level and the message of a line whose time is known.
#[inline(always)]
pub(super) fn read_timed(text: &[u8]) -> (Level, &[u8]) {
    let usual = text.last().filter(|last| **last > b' ').and_then(|_| klog(text).or_else(|| logfmt(text)));
    usual.unwrap_or_else(|| read_any(text.trim_ascii(), true))
}

/// Where the time is known, a klog header's punctuation is enough.
#[inline(never)]
fn read_any(text: &[u8], is_timed: bool) -> (Level, &[u8]) {
    if let [letter, header @ ..] = text
        && let Some(level) = Level::of_letter(*letter)
        && ((is_timed
            && matches!(header, [b'0' | b'1', _, _, _, b' ', _, _, b':', _, _, b':', _, _, b'.', ..]))
            || Time::klog(header).is_some())
    {
        let numbers = header[13..].iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.' | b' '));
        return klog(text).unwrap_or_else(|| with_klog_level(level, &header[13 + numbers.count()..]));
    }
    logfmt(text).unwrap_or_else(|| {
        // etcd before 3.5 has a date of its own before its level.
        let undated = Time::rfc3339(text).map_or(text, |(_, rest)| rest.trim_ascii_start());
        let level = Level::of_message(undated);
        let stamped = text.strip_prefix(b"time=\"").filter(|_| level != Level::Unknown);
        let message =
            stamped.and_then(|rest| Some(rest[memchr::memchr(b'"', rest)? + 1..].trim_ascii_start()));
        (level, message.unwrap_or(text))
    })
}

/// `I0102 03:04:05.678901       7 file.go`, whose widths are fixed unless a paste has squeezed them.
#[inline(always)]
pub(crate) fn klog(text: &[u8]) -> Option<(Level, &[u8])> {
    let header: &[u8; KLOG + 1] = text.first_chunk()?;
    let is_klog = matches!(header, [_, b'0' | b'1', .., b'0'..=b'9', b' ', b'a'..=b'z' | b'A'..=b'Z'])
        && has_shape(header, 5, b" __:__:_")
        && has_shape(header, 14, b".______ ");
    Some(with_klog_level(Level::of_letter(header[0]).filter(|_| is_klog)?, &text[KLOG..]))
}

/// Kubernetes programs log the error that ends them from this file, at no more than error level.
#[inline(always)]
fn with_klog_level(level: Level, message: &[u8]) -> (Level, &[u8]) {
    (if message.starts_with(b"run.go:") && level == Level::Error { Level::Fatal } else { level }, message)
}

/// containerd's `time="2026-01-02T03:04:05.678901234Z" level=info`.
#[inline(always)]
fn logfmt(text: &[u8]) -> Option<(Level, &[u8])> {
    let header: &[u8; LOGFMT + 7] = text.first_chunk()?;
    let level = Level::of_word(&header[LOGFMT + 6..]);
    (has_shape(header, 0, b"time=\"__")
        && has_shape(header, LOGFMT - 2, b"\" level=")
        && level != Level::Unknown)
        .then(|| (level, &text[LOGFMT..]))
}

/// Compares eight bytes at once. `_` stands for any.
#[inline(always)]
pub(super) fn has_shape(text: &[u8], at: usize, shape: &[u8; 8]) -> bool {
    let mask = u64::from_le_bytes(shape.map(|byte| if byte == b'_' { 0 } else { 0xff }));
    text[at..]
        .first_chunk()
        .is_some_and(|word| (u64::from_le_bytes(*word) ^ u64::from_le_bytes(*shape)) & mask == 0)
}
