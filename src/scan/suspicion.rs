//! Decides which of a track's lines may be errors.

use crate::component::Component;
use crate::text::{self, Entry, Level};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Suspicion {
    No,
    Yes,
    /// Its level tells, or its words if it has none.
    IfError,
}

impl Suspicion {
    fn from(is_error: bool) -> Self {
        if is_error { Self::Yes } else { Self::No }
    }
}

/// What the lines so far say about the next one.
#[derive(Default)]
pub(super) struct Judge {
    /// The level of an entry whose value goes on over the following lines.
    multi_line: Option<Level>,
    /// Whether a stack trace or a usage text is under way.
    in_dump: bool,
}

impl Judge {
    /// The level that counts for the line, and whether it may be a suspect.
    #[inline(always)]
    pub(super) fn judge(&mut self, component: Component, entry: &Entry<'_>) -> (Level, Suspicion) {
        let Entry { level, message, .. } = *entry;
        if level != Level::Unknown {
            self.in_dump = false;
            // The lines of the value say more than this one.
            self.multi_line = text::opens_value(message).then_some(level);
            return (level, if self.multi_line.is_some() { Suspicion::No } else { Suspicion::IfError });
        }
        if let Some(level) = self.multi_line.take() {
            self.in_dump = true;
            return (level, Suspicion::IfError);
        }
        self.in_dump |= message.starts_with(b"goroutine ") || message == b"Usage:";
        // Some programs give their reason after the usage text.
        let is_reason = || {
            [&b"error: "[..], b"Error: ", b"Command Output: "].iter().any(|word| message.starts_with(word))
        };
        let suspicion = match component {
            _ if !component.is_evidence() => Suspicion::No,
            Component::Runtime => Suspicion::from(
                message.strip_prefix(b"\"Error\": \"").is_some_and(|rest| !rest.starts_with(b"\"")),
            ),
            _ if is_reason() => Suspicion::Yes,
            // In mixed output, another program's lines may follow a dump.
            _ if self.in_dump && component != Component::Output => Suspicion::No,
            _ => Suspicion::IfError,
        };
        (level, suspicion)
    }
}
