//! What one command printed, and which of it says why the command failed.

use super::command::Purpose;
use crate::extract::kept::Output;
use crate::extract::names;
use crate::extract::output::{Line, bounded};
use crate::model::step::FailedStep;
use crate::model::test::{Clock, OutputLine, Window};
use crate::text::{Time, has_error_word};

/// The most lines of an error that are its message.
const MAX_ERROR: usize = 12;
/// A command ended with an error if it printed no more than this many lines after it.
const LAST_WORDS: usize = 8;
/// With no line that reads like an error, this many of the last lines are the message.
const SHORT: usize = 3;
/// An error that is further than this many lines from the end is not why the command failed.
const STALE: usize = 200;

/// The lines from an echoed command, a step's start or kind's success up to the next of these.
#[derive(Default)]
pub(super) struct Segment {
    pub name: String,
    pub purpose: Purpose,
    /// Its echo, or else its first line.
    first: OutputLine,
    last_line: u64,
    from: Option<Time>,
    /// The CI prefix of its last line.
    last_prefix: Vec<u8>,
    output: Output,
    /// The last error that it reported, and the lines after it.
    error: Vec<OutputLine>,
    since_error: usize,
    /// Whether the last tests that it ran failed.
    pub has_failed_tests: bool,
    /// Whether the command after it shows that the script allowed it to fail.
    pub is_tolerated: bool,
}

impl Segment {
    pub(super) fn new(name: &str, purpose: Purpose, line: &Line<'_>) -> Self {
        let from = line.printed().map(|(time, _)| time);
        Self {
            name: bounded(name),
            purpose,
            first: line.to_output(),
            last_line: line.number,
            from,
            ..Self::default()
        }
    }

    /// Takes a line that it printed. An error in a test's output is the test's, and not the command's.
    #[inline(always)]
    pub(super) fn print(&mut self, line: &Line<'_>, is_tests: bool) {
        if line.body.is_empty() {
            return;
        }
        if self.first.number == 0 {
            *self = Self::new("", self.purpose, line);
        }
        self.last_line = line.number;
        self.last_prefix.clear();
        self.last_prefix.extend_from_slice(line.prefix);
        self.output.push(line);
        if !is_tests || !self.error.is_empty() {
            self.follow_error(line, is_tests);
        }
    }

    fn follow_error(&mut self, line: &Line<'_>, is_tests: bool) {
        if !is_tests && opens_error(line.body) {
            if self.since_error > 0 || self.error.len() >= MAX_ERROR {
                self.error.clear();
            }
            self.since_error = 0;
            self.error.push(line.with(line.body).to_output());
        } else if !self.error.is_empty() {
            self.since_error += 1;
            if is_success(line.body) || self.since_error > STALE {
                self.error.clear();
            } else if self.since_error < LAST_WORDS && self.error.len() < MAX_ERROR && !is_tests {
                self.error.push(line.to_output());
            }
        }
    }

    pub(super) fn starts_after(&self, line: u64) -> bool {
        self.first.number > line
    }

    pub(super) fn is_silent(&self) -> bool {
        self.output.is_empty()
    }

    /// Whether it is the output of commands that ran after `set +x`.
    pub(super) fn is_unechoed(&self) -> bool {
        self.purpose == Purpose::Shell && self.name.is_empty() && !self.is_silent()
    }

    pub(super) fn ends_with_error(&self) -> bool {
        let Some(error) = self.error.first() else { return self.has_failed_tests };
        self.has_failed_tests || self.since_error <= LAST_WORDS || is_kinds(error)
    }

    /// Its last line, if that is a sentence about an error and no row of a table.
    pub(super) fn complaint(&self) -> Option<Line<'_>> {
        self.output
            .iter()
            .next_back()
            .filter(|line| has_error_word(line.text.as_bytes()) && !line.text.trim().contains("   "))
    }

    /// Whether its complaint starts with its own program, as `tar: Error is not recoverable` does.
    pub(super) fn names_itself_in_an_error(&self) -> bool {
        let speaker = self.complaint().and_then(|line| line.text.split_once(": "));
        speaker.is_some_and(|(program, _)| self.name.split(' ').take(2).any(|word| word == program))
    }

    /// `closing` is quoted if the command neither was echoed nor printed anything.
    pub(super) fn into_step(self, closing: Option<&OutputLine>) -> FailedStep {
        let is_outdone = self.since_error > LAST_WORDS && self.complaint().is_some();
        let mut message = if is_outdone { Vec::new() } else { self.error };
        cut_where_the_error_ends(&mut message);
        let output = self.output.into_lines();
        if message.is_empty() {
            let last = &output[output.len().saturating_sub(LAST_WORDS)..];
            let first_error = last.iter().position(is_error).filter(|_| last.len() > SHORT);
            message.extend_from_slice(&last[first_error.unwrap_or(last.len().saturating_sub(SHORT))..]);
        }
        if let Some(first) = message.first() {
            message.splice(..0, upstream_errors(&output, first.number).iter().cloned());
        }
        if message.is_empty() {
            message.push(closing.filter(|_| self.name.is_empty()).unwrap_or(&self.first).clone());
        }
        let to = Line { prefix: &self.last_prefix, ..Line::default() }.printed().map(|(time, _)| time);
        let texts = message.iter().chain(output.iter().rev()).map(|line| line.text.as_str());
        FailedStep {
            names: names::in_lines([self.name.as_str()].into_iter().chain(texts)),
            name: self.name,
            first_line: self.first.number.max(1),
            last_line: self.last_line.max(message[0].number),
            message,
            output,
            window: Window { from: self.from, to: to.or(self.from), millis: None, clock: Clock::Prefix },
            has_failed_tests: self.has_failed_tests,
            is_certain: false,
        }
    }
}

fn is_error(line: &OutputLine) -> bool {
    has_error_word(line.text.as_bytes())
}

/// Whether an error may be kind's, which follows it with all that the failed command printed.
fn is_kinds(error: &OutputLine) -> bool {
    error.text.starts_with("ERROR: ")
}

/// An error goes on for as long as its lines announce more or read like errors. Indented lines may stand
/// between those, and in kind's error any line may.
fn cut_where_the_error_ends(message: &mut Vec<OutputLine>) {
    let goes_on = |[before, line]: &[OutputLine; 2]| is_error(line) || before.text.ends_with(':');
    let is_other = |pair: &[OutputLine; 2]| !goes_on(pair) && !pair[1].text.starts_with([' ', '\t']);
    if message.first().is_some_and(|first| !is_kinds(first))
        && let Some(last) = message.array_windows().position(is_other)
    {
        message.truncate(last + 1);
    }
    while message.last_chunk().is_some_and(|pair| !goes_on(pair)) {
        message.pop();
    }
}

/// The errors of Unix tools that stand just before the line `number`. In a pipeline, the last program only
/// complains that it got no input:
///
/// ```text
/// /bin/bash: bin/ytt: Permission denied
/// error: no objects passed to apply
/// ```
fn upstream_errors(output: &[OutputLine], number: u64) -> &[OutputLine] {
    let is_a_tools = |line: &OutputLine| {
        let is_of_a_path = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || "/._-".contains(c);
        line.text.split_once(": ").is_some_and(|(tool, _)| tool.chars().all(is_of_a_path))
    };
    let before = &output[..output.partition_point(|line| line.number < number)];
    let adjacent = before.iter().rev().zip((1..number).rev()).take(SHORT);
    let count = adjacent.take_while(|(line, at)| line.number == *at && is_a_tools(line)).count();
    let tools = &before[before.len() - count..];
    // Two colons are the form `gzip: stdin: unexpected end of file`.
    let first = tools.iter().position(|line| is_error(line) || line.text.matches(": ").count() > 1);
    &tools[first.unwrap_or(count)..]
}

/// Whether a line starts as programs start the report of the error that ends them.
fn opens_error(body: &str) -> bool {
    let starts = [
        "error: ",
        "Error: ",
        "ERROR: ",
        "error ",
        "Error from server",
        "Error response from daemon",
        "fatal: ",
        "FATAL",
        "FATA[",
        "curl: (",
        "docker: ",
        "E: ",
        "Unable to connect to the server",
        "The connection to the server ",
        "##[error]",
        "::error",
        "ERROR ",
    ];
    let is_of_shell = || body.ends_with(": command not found") || body.ends_with(": unbound variable");
    (matches!(body.as_bytes()[0], b'e' | b'E' | b'f' | b'F' | b'c' | b'd' | b'U' | b'T' | b'#' | b':')
        && starts.iter().any(|it| body.starts_with(it)))
        || is_of_shell()
}

/// Whether a line is kubectl's or helm's word that something worked, as after a retry.
fn is_success(body: &str) -> bool {
    let ends = [
        " created",
        " configured",
        " unchanged",
        " condition met",
        " successfully rolled out",
        "STATUS: deployed",
    ];
    ends.iter().any(|end| body.ends_with(end)) && !has_error_word(body.as_bytes())
}
