//! Finds where one job's output ends and another's begins, in a file that holds several.
//!
//! A success after such a line is no retry of a failure before it:
//!
//! ```text
//! e2e (v1.29)⇥Create cluster⇥2026-01-01T10:00:00Z ERROR: failed to create cluster: ...
//! e2e (v1.30)⇥Create cluster⇥2026-01-01T10:00:00Z Creating cluster "kind" ...
//! ```

use super::Quiet;
use crate::record::Record;

/// A file with more is no log of a few jobs, nor a bug report. The last one is always kept.
const MAX_BOUNDARIES: usize = 4096;

/// The numbers of the lines that begin something new, in order.
#[derive(Debug, Default)]
pub(crate) struct Boundaries {
    lines: Vec<u64>,
    /// The job of the last line, in the output of `gh run view --log`.
    job: Vec<u8>,
}

impl Boundaries {
    /// Whether one lies after the line `from`, and not after the line `to`.
    pub(crate) fn divide(&self, from: u64, to: u64) -> bool {
        self.lines.get(self.lines.partition_point(|&line| line <= from)).is_some_and(|&line| line <= to)
    }

    #[inline(always)]
    fn is_new_job(&mut self, prefix: &[u8]) -> bool {
        // Most prefixes are a time and nothing more.
        if prefix.len() <= "2026-01-01T10:00:00.1234567Z ".len() && prefix.first() == Some(&b'2') {
            return false;
        }
        let Some(tab) = memchr::memchr(b'\t', prefix) else { return false };
        let is_new = self.job != prefix[..tab];
        if is_new {
            self.job = prefix[..tab].to_vec();
        }
        is_new
    }

    #[inline]
    pub(super) fn record(&mut self, record: &Record<'_>) {
        let message = record.message;
        // A bug report puts what happened and what was expected in separate blocks, under separate
        // headings. GitHub's runner and GitLab's open each job's log with their version.
        let is_boundary = matches!(message, [b'`', b'`', b'`', ..] | [b'~', b'~', b'~', ..])
            || (matches!(message, [b'*' | b'#' | b'W' | b'E', ..]) && is_expectation(message))
            || message.starts_with(b"Current runner version: ")
            || message.starts_with(b"Running with gitlab-runner ");
        if self.is_new_job(record.prefix) || is_boundary {
            self.add(record.line);
        }
    }

    #[inline(always)]
    pub(super) fn quiet(&mut self, line: &Quiet<'_>) {
        if self.is_new_job(line.prefix) {
            self.add(line.number);
        }
    }

    fn add(&mut self, line: u64) {
        self.lines.truncate(MAX_BOUNDARIES - 1);
        self.lines.push(line);
    }
}

/// `**What you expected to happen**:` or `### Expected behavior`
fn is_expectation(message: &[u8]) -> bool {
    let heading = &message[message.iter().take_while(|byte| b"*# ".contains(byte)).count()..];
    let openings = [
        "What you expected",
        "What did you expect",
        "Expected behavio",
        "Expected result",
        "Expected output",
    ];
    openings
        .iter()
        .any(|one| heading.get(..one.len()).is_some_and(|start| start.eq_ignore_ascii_case(one.as_bytes())))
}
