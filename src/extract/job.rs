//! Hands each line of a job's log to the readers of tests and of steps, and reconciles what they find.

use super::output::Line;
use super::steps::{self, Frame};
use super::{Cues, Quiet, frameworks};
use crate::model::step::{JobOutcome, Steps};
use crate::model::test::{TestOutcome, TestRun};
use crate::record::Record;

#[derive(Default)]
pub(super) struct Reader {
    tests: frameworks::Reader,
    steps: steps::Reader,
    previous: u64,
    /// Whether a line has shown that one space, not two, follows the time before each line.
    has_narrow_gap: bool,
}

impl Reader {
    #[inline]
    pub(super) fn record(&mut self, record: &Record<'_>, text: &str, cues: Cues) {
        if record.continued {
            return;
        }
        let previous = std::mem::replace(&mut self.previous, record.line);
        let line = Line {
            number: record.line,
            previous,
            time: record.time,
            prefix: record.prefix,
            cues,
            ..Line::default()
        };
        let text = past_clock(text, &mut self.has_narrow_gap);
        let unmarked = frameworks::unmarked(text);
        let line = line.with(unmarked.unwrap_or(text));
        match self.steps.frame(&line) {
            Frame::Script => {}
            Frame::Boundary => {
                self.tests.close();
                self.tests.take_verdict();
            }
            Frame::Output => self.output(&line),
        }
    }

    pub(super) fn is_at_rest(&self) -> bool {
        self.steps.is_at_rest()
    }

    #[inline(always)]
    pub(super) fn quiet(&mut self, &Quiet { number, time, prefix, text, cues, .. }: &Quiet<'_>) {
        let previous = std::mem::replace(&mut self.previous, number);
        self.output(&Line { number, previous, time, prefix, cues, ..Line::default() }.with(text));
    }

    /// Takes a line that is not the CI system's own.
    #[inline(always)]
    fn output(&mut self, line: &Line<'_>) {
        let is_tests = self.tests.line(line);
        if let Some(has_passed) = self.tests.take_verdict() {
            self.steps.verdict(has_passed);
        }
        self.steps.output(line, is_tests || frameworks::is_annotation(line.body));
    }

    pub(super) fn finish(self) -> (TestRun, Steps) {
        let has_gone_on = self.steps.has_worked_since_tests();
        let (mut tests, mut steps) = (self.tests.finish(), self.steps.finish());
        // A run of tests that is all the file holds needs no step to stand for it.
        steps
            .failed
            .take_if(|step| !step.is_certain && step.name.is_empty() && tests.failures().next().is_some());
        // Unit tests that passed say nothing of the end-to-end run that the job went on to.
        tests.has_passed =
            tests.has_passed.filter(|has_passed| !(*has_passed && has_gone_on && steps.end.is_none()));
        revoke_flakes(&mut tests, &steps);
        (tests, steps)
    }
}

/// A test that failed in the step that failed the job was not cured by passing in a later step, which ran it on
/// something else.
fn revoke_flakes(tests: &mut TestRun, steps: &Steps) {
    let has_job_failed = steps.end.as_ref().is_some_and(|end| end.outcome == JobOutcome::Failed);
    let Some(failed) = steps.failed.as_ref().filter(|failed| failed.is_certain && failed.has_failed_tests)
    else {
        return;
    };
    if !has_job_failed || tests.failures().next().is_some() {
        return;
    }
    for test in tests.tests.iter_mut().filter(|test| test.outcome == TestOutcome::Flaky) {
        if test.message.lines.first().is_some_and(|line| failed.lines().contains(&line.number)) {
            (test.outcome, tests.has_passed) = (TestOutcome::Failed, Some(false));
            (tests.counts.passed, tests.counts.failed) =
                (tests.counts.passed.saturating_sub(1), tests.counts.failed + 1);
        }
    }
}

/// Takes off the time that a wrapper put before each line that it passed on: `10:41:07  ` on a page of
/// Jenkins, `10:41:07: ` or Go's `2026/01/02 10:41:07 `. It may be in any zone, so it is not used.
fn past_clock<'t>(text: &'t str, has_narrow_gap: &mut bool) -> &'t str {
    let undated = match text.as_bytes() {
        [b'2', b'0', _, _, b'/' | b'-', _, _, b'/' | b'-', _, _, b' ', ..] => text.get("2026/01/02 ".len()..),
        _ => None,
    };
    let clock = undated.unwrap_or(text);
    let [b'0'..=b'2', b'0'..=b'9', b':', _, _, b':', _, _, ..] = clock.as_bytes() else { return text };
    let rest = clock.get("10:41:07".len()..).unwrap_or(clock);
    *has_narrow_gap |=
        undated.is_none() && matches!(rest.as_bytes(), [b' ', next, ..] if !b" |".contains(next));
    let gaps: &[&str] = if undated.is_some() || *has_narrow_gap { &[": ", " "] } else { &["  ", ": ", " "] };
    // kuttl starts its own lines with `10:41:07 | `.
    gaps.iter().find_map(|gap| rest.strip_prefix(gap)).filter(|rest| !rest.starts_with('|')).unwrap_or(text)
}
