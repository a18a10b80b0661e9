//! Removes what terminals and quoting add to a message.

use std::sync::LazyLock;

use memchr::{memchr, memmem};

use super::Class;

/// Replaces `out` with `line` less its terminal escape sequences, carriage returns and other control
/// characters. Tabs and line feeds stay.
pub(crate) fn strip_escapes(line: &[u8], out: &mut Vec<u8>) {
    out.clear();
    // Jenkins keeps its notes on a line as concealed text, which the next escape sequence ends.
    static NOTE: LazyLock<memmem::Finder<'_>> = LazyLock::new(|| memmem::Finder::new(b"\x1b[8mha:"));
    let mut rest = line;
    loop {
        let (shown, note) = rest.split_at(NOTE.find(rest).unwrap_or(rest.len()));
        for text in anstream::adapter::strip_bytes(shown) {
            match memchr::memchr3(b'\r', 0x1b, 0, text) {
                None => out.extend_from_slice(text),
                Some(_) => out.extend(text.iter().filter(|&&byte| !matches!(byte, b'\r' | 0x1b | 0))),
            }
        }
        let Some(end) = note.get(1..).and_then(|note| memchr(0x1b, note)) else { return };
        rest = &note[1 + end..];
    }
}

/// What [`strip_escapes`] leaves of some text.
pub(crate) fn uncoloured(text: impl AsRef<[u8]>) -> String {
    let mut clean = Vec::new();
    strip_escapes(text.as_ref(), &mut clean);
    super::lossy(&clean).into_owned()
}

/// Does the work of [`strip_escapes`] for a line whose only control characters are tabs and those of colour
/// codes, and returns whether it is one. Most lines of a job's log that have any are.
pub(super) fn strip_colours(line: &[u8], out: &mut Vec<u8>) -> bool {
    const CONTROL_BUT_TAB: Class<3> = Class([(0, 8), (b'\n', 0x1f), (0x7f, 0x7f)]);
    const CODE: Class<2> = Class([(b'0', b'9'), (b';', b';')]);
    out.clear();
    let mut rest = line;
    while let Some(at) = CONTROL_BUT_TAB.find(rest) {
        let [0x1b, b'[', code @ ..] = &rest[at..] else { return false };
        let (number, [b'm', after @ ..]) = code.split_at(CODE.leading(code)) else { return false };
        // 8 is the code of concealed text.
        if number == b"8" {
            return false;
        }
        out.extend_from_slice(&rest[..at]);
        rest = after;
    }
    out.extend_from_slice(rest);
    true
}

/// The message with the escapes of Go and JSON strings undone, however often they were applied.
/// An escaped line break or tab stays as `\n` or `\t`, as a Windows path must.
pub(crate) fn unescape<'a>(message: &'a [u8], out: &'a mut Vec<u8>) -> &'a [u8] {
    let Some(first) = memchr(b'\\', message) else { return message };
    let (plain, mut rest) = message.split_at(first);
    plain.clone_into(out);
    while let Some(at) = memchr(b'\\', rest) {
        out.extend_from_slice(&rest[..at]);
        if rest.get(at + 1) == Some(&b'"') {
            rest = &rest[at + 1..];
            continue;
        }
        let slashes = rest[at..].iter().take_while(|&&byte| byte == b'\\').count();
        rest = &rest[at + slashes..];
        match (rest.first(), code_point(rest)) {
            (_, Some(c)) => {
                out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
                rest = &rest[5..];
            }
            (Some(b'"' | b'\''), _) => {}
            (Some(b'n' | b't' | b'r'), _) => out.push(b'\\'),
            // `\\.\pipe` and `\\host` start with two.
            (Some(b'.'), _) if slashes > 1 => out.extend_from_slice(br"\\"),
            _ => out.push(b'\\'),
        }
    }
    out.extend_from_slice(rest);
    out
}

/// The character of a leading `uXXXX`, unless it is a control character.
fn code_point(text: &[u8]) -> Option<char> {
    let digits = std::str::from_utf8(text.strip_prefix(b"u")?.get(..4)?).ok()?;
    let is_hex = digits.bytes().all(|byte| byte.is_ascii_hexdigit());
    char::from_u32(u32::from_str_radix(digits, 16).ok()?).filter(|c| is_hex && !c.is_control())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escapes_go_and_text_stays() {
        let mut clean = Vec::new();
        let line =
            "\x1b[8mha:AAAA\x1b[0m\x1b[1;31m✗\x1b[0m\ta\0 \x1b]8;;https://a.example\x1b\\link\x1b]8;;\x07\r";
        strip_escapes(line.as_bytes(), &mut clean);
        assert_eq!(clean, "✗\ta link".as_bytes());
    }
}
