//! What the words of a message tell about it, where no level does.

use std::sync::LazyLock;

use super::FewWords;

/// Whether a value with line breaks follows, on lines of its own, as klog's does after `key=<`.
#[inline]
pub(crate) fn opens_value(message: &[u8]) -> bool {
    message.ends_with(b"=<")
}

/// Whether a line with no level reads like an error.
pub(crate) fn has_error_word(message: &[u8]) -> bool {
    static WORDS: LazyLock<FewWords> = LazyLock::new(|| {
        let words = [
            "rror",
            "RROR",
            "ailed",
            "AILED",
            "ailure",
            "fatal",
            "Fatal",
            "FATAL",
            "annot ",
            "ould not ",
            "ouldn't ",
            "nable to ",
            "denied",
            "nvalid ",
            "not permitted",
            "not supported",
            "no such ",
            "No such ",
            "unknown ",
            "timed out",
            "refused",
            "exceeded",
            "not found",
        ];
        FewWords::new(&words)
    });
    WORDS.find(message, 0).is_some()
}

/// Whether a line is part of a Go stack trace or of a usage text, which follow the line that matters.
pub(crate) fn is_stack_frame(message: &[u8]) -> bool {
    let first = message.split(|&byte| byte == b' ').next().unwrap_or_default();
    let is_call = message.ends_with(b")") && first.contains(&b'(') && first.contains(&b'.');
    let is_place = first.contains(&b'/')
        && (message.len() == first.len() || message[first.len()..].starts_with(b" +0x"));
    let opens = ["goroutine ", "created by ", "--", "Stack Trace:", "runtime.", "main.main"];
    is_call || is_place || opens.iter().any(|word| message.starts_with(word.as_bytes()))
}
