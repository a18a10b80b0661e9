//! Reads bats, in TAP or in the format that it prints to a terminal. Either gives a test's result
//! first, and for a failure then its place, the command that failed and the test's output.

use super::draft::Draft;
use super::ledger::Ledger;
use crate::extract::kept::Message;
use crate::extract::output::{Line, bounded, is_number};
use crate::model::test::{Counts, Framework, OutputLine, Stop, TestOutcome};
use crate::text::has_error_word;

/// What bats says under a failed test.
#[derive(Default)]
pub(super) struct Diagnostics {
    /// The command that failed, and what the test printed.
    lines: Message,
    /// Whether the line is still within the `(from function … in test file …)` at the start.
    is_in_trace: bool,
}

impl Diagnostics {
    pub(super) fn line(&mut self, line: &Line<'_>, draft: &mut Draft) {
        self.is_in_trace |= self.lines.is_empty() && opens_trace(line.body);
        if !self.is_in_trace {
            draft.print(line);
            return self.lines.push(&line.with(line.body));
        }
        draft.own(line);
        self.is_in_trace = !line.body.ends_with(')');
        if let Some((file, number)) =
            line.body.split_once("in test file ").and_then(|(_, place)| place.split_once(", line "))
        {
            draft.test.source = Some(bounded(&format!("{file}:{}", number.trim_end_matches([')', ',']))));
        }
    }

    /// The message is the command that failed, and the end of the output from its last error on.
    pub(super) fn finish(self, draft: &mut Draft) {
        const SHOWN: usize = 8;
        let mut lines = self.lines.into_lines();
        let is_error = |line: &OutputLine| has_error_word(line.text.as_bytes());
        let last = lines.iter().skip(1).rposition(is_error).map(|at| at + 1);
        let first = last.map(|last| {
            last - lines[1..last].iter().rev().take(SHOWN).take_while(|line| is_error(line)).count()
        });
        let from = first.unwrap_or(lines.len().saturating_sub(SHOWN)).max(1).min(lines.len());
        lines.drain(1.min(from)..from);
        lines.truncate(2 * SHOWN);
        draft.test.message.lines = lines;
    }
}

struct Open {
    draft: Draft,
    result: OutputLine,
    diagnostics: Diagnostics,
    /// Whether it is a `✗` that no trace has followed yet. kind marks a failed step that way too.
    is_doubtful: bool,
    is_tap: bool,
}

#[derive(Default)]
pub(super) struct Bats {
    open: Option<Open>,
    /// How many results the plan `1..4` still promises.
    planned: Option<u64>,
    has_failed: bool,
}

impl Bats {
    /// Whether any line may be one of its tests'.
    pub(super) fn is_reading(&self) -> bool {
        self.open.is_some()
    }

    /// Returns whether the line is a test's.
    pub(super) fn line(&mut self, line: &Line<'_>, ledger: &mut Ledger) -> bool {
        if self.is_reading() {
            if self.diagnostic(line) {
                return true;
            }
            self.end_test(ledger);
        }
        let body = line.body;
        if line.is_klog() {
            return false;
        } else if let Some(count) = body.strip_prefix("1..").and_then(|count| count.parse().ok()) {
            (self.planned, self.has_failed) = (Some(count), false);
            ledger.begin_run();
        } else if let Some((is_ok, text)) =
            tap_result(body).filter(|(is_ok, _)| !is_ok || self.planned.is_some())
        {
            self.planned = self.planned.map(|left| left.saturating_sub(1));
            self.start(line, text, is_ok, true);
        } else if let Some((_, text)) =
            memchr::memchr("✗".as_bytes()[2], body.as_bytes()).and_then(|_| body.rsplit_once("✗ "))
        {
            self.start(line, text, false, false);
            return false;
        } else if let Some(counts) = totals(body) {
            ledger.declare(counts);
            ledger.end_run(counts.failed == 0);
        } else {
            return false;
        }
        true
    }

    fn start(&mut self, line: &Line<'_>, text: &str, is_ok: bool, is_tap: bool) {
        let (text, directive) = text.split_once(" # ").unwrap_or((text, ""));
        let timed = |start: &str, end: &str| {
            let (name, time) = text.strip_suffix(end)?.rsplit_once(start)?;
            Some((name, time.parse().ok()))
        };
        let (name, millis) = timed(" in ", "ms")
            .or_else(|| timed(" [", "]"))
            .filter(|(_, time)| time.is_some())
            .unwrap_or((text, None));
        let millis = millis.or_else(|| directive.strip_prefix("in ")?.split(' ').next()?.parse().ok());
        let says = |word: &str| directive.to_ascii_lowercase().contains(word);
        let outcome = match is_ok {
            _ if says("skip") || says("todo") => TestOutcome::Skipped,
            true => TestOutcome::Passed,
            false => TestOutcome::Failed,
        };
        let mut draft = Draft::new(Framework::Bats, name.trim_start_matches("- "));
        draft.end(line, outcome, millis.map(|millis: u64| millis.min(u32::MAX.into())));
        draft.test.stop = if says("timeout") { Stop::TestTimeout } else { Stop::Assertion };
        draft.test.is_suite_node = ["setup_file", "teardown_file", "setup_suite", "teardown_suite"]
            .iter()
            .any(|it| name.starts_with(it));
        self.open = Some(Open {
            draft,
            result: line.to_output(),
            diagnostics: Diagnostics::default(),
            is_doubtful: !is_tap,
            is_tap,
        });
    }

    /// Takes a line under a result, and returns whether it is one.
    fn diagnostic(&mut self, line: &Line<'_>) -> bool {
        let Some(open) = &mut self.open else { return false };
        let comment = line.body.strip_prefix("# ").or(Some("").filter(|_| line.body == "#"));
        let is_indented = line.indent() >= if open.is_tap { 2 } else { 3 } && tap_result(line.body).is_none();
        let is_next_result =
            !open.is_tap && [" ✓ ", " ✗ ", "(skipped"].iter().any(|mark| line.text.contains(mark));
        let Some(text) = comment.or(Some(line.body).filter(|_| is_indented && !is_next_result)) else {
            return false;
        };
        open.is_doubtful &= !opens_trace(text);
        if open.is_doubtful {
            return false;
        }
        match text.strip_prefix("duration_ms: ") {
            Some(millis) => open.draft.test.window.millis = millis.parse::<u32>().ok().map(u64::from),
            None if comment.is_none() && matches!(text, "---" | "..." | "message: |") => {}
            None => open.diagnostics.line(&line.with(text), &mut open.draft),
        }
        open.draft.own(line);
        true
    }

    fn end_test(&mut self, ledger: &mut Ledger) {
        let Some(mut open) = self.open.take().filter(|open| !open.is_doubtful) else { return };
        open.diagnostics.finish(&mut open.draft);
        self.has_failed |= open.draft.test.outcome == TestOutcome::Failed;
        ledger.add(open.draft, open.result);
        if self.planned.take_if(|left| *left == 0).is_some() {
            ledger.end_run(!self.has_failed);
        }
    }

    pub(super) fn close(&mut self, ledger: &mut Ledger) {
        self.end_test(ledger);
        self.planned = None;
    }
}

pub(super) fn opens_trace(text: &str) -> bool {
    ["(in test file ", "(from function ", "(in file "].iter().any(|start| text.starts_with(start))
}

/// Whether `not ok 3 name` is ok, and what follows its number.
fn tap_result(body: &str) -> Option<(bool, &str)> {
    let rest = body.strip_prefix("not ").unwrap_or(body);
    let (number, text) = rest.strip_prefix("ok ")?.split_once(' ')?;
    is_number(number).then_some((rest.len() == body.len(), text))
}

/// `3 tests, 1 failure, 1 skipped in 2 seconds`
fn totals(body: &str) -> Option<Counts> {
    let digits = body.bytes().take_while(u8::is_ascii_digit).count();
    let rest = body[digits..].strip_prefix(" test")?.trim_start_matches('s').strip_prefix(", ")?;
    let number = |word: &str| rest.split_once(word)?.0.rsplit(' ').next()?.parse::<u64>().ok();
    let failed = number(" failure")?.saturating_add(number(" timed out").unwrap_or(0));
    let skipped = number(" skipped").unwrap_or(0).saturating_add(number(" not run").unwrap_or(0));
    let passed = body[..digits].parse::<u64>().ok()?.saturating_sub(failed).saturating_sub(skipped);
    Some(Counts { passed, failed, skipped })
}
