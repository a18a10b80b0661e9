//! What every reader gathers about a test while it reads the test's lines.

use crate::extract::kept::{Kept, Output};
use crate::extract::names;
use crate::extract::output::{Line, bounded, seconds};
use crate::model::test::{Framework, OutputLine, Test, TestOutcome};
use crate::text::Time;

/// A test whose lines alternate with others' more often than this owns only the earlier ones.
const MAX_RANGES: usize = 1 << 13;

pub(super) type Steps = Kept<8, 24>;

/// One attempt at one test.
#[derive(Default)]
pub(super) struct Draft {
    pub test: Test,
    pub output: Output,
    pub steps: Steps,
    /// The first and the last number of each run of its lines.
    pub ranges: Vec<(u64, u64)>,
}

impl Draft {
    pub(super) fn new(framework: Framework, name: &str) -> Self {
        let test =
            Test { framework, name: bounded(name), outcome: TestOutcome::Unfinished, ..Test::default() };
        Self { test, ..Self::default() }
    }

    /// Takes a line as this test's, without keeping its text.
    pub(super) fn own(&mut self, line: &Line<'_>) {
        let has_room = self.ranges.len() < MAX_RANGES;
        match self.ranges.last_mut() {
            Some((_, last)) if *last >= line.previous => *last = line.number.max(*last),
            _ if has_room => self.ranges.push((line.number, line.number)),
            _ => {}
        }
    }

    /// Takes a line that the test printed.
    #[inline]
    pub(super) fn print(&mut self, line: &Line<'_>) {
        self.own(line);
        self.output.push(line);
        self.add_namespaces(line, line.body);
    }

    /// Takes the text of a step, which began at `time`.
    pub(super) fn step(&mut self, line: &Line<'_>, text: &str, time: Option<Time>) {
        self.own(line);
        self.steps.push(&Line { time, ..line.with(text) });
        self.add_namespaces(line, text);
    }

    /// `text` is a part of the line.
    #[inline]
    fn add_namespaces(&mut self, line: &Line<'_>, text: &str) {
        if !line.cues.lacks_namespace {
            names::add_namespaces(text, &mut self.test.names.namespaces);
        }
    }

    /// Notes that the test began as this line was printed.
    pub(super) fn begin(&mut self, line: &Line<'_>) {
        if let Some((time, clock)) = line.printed() {
            (self.test.window.from, self.test.window.clock) = (Some(time), clock);
        }
    }

    /// Notes that this line gives the test's result.
    pub(super) fn end(&mut self, line: &Line<'_>, outcome: TestOutcome, millis: Option<u64>) {
        self.own(line);
        self.test.outcome = outcome;
        let window = &mut self.test.window;
        window.millis = millis.or(window.millis);
        let Some((now, clock)) = line.printed() else { return };
        window.clock = clock;
        (window.from, window.to) = match (window.from, window.millis.map(seconds)) {
            // A subtest's result is printed only when its parent ends.
            (Some(from), Some(length)) if from.plus(length) < now => (Some(from), Some(from.plus(length))),
            // Output that was held back is printed all at once, so the first line is late.
            (_, Some(length)) => (Some(now.plus(-length)), Some(now)),
            (from, None) => (from, Some(now)),
        };
    }

    /// The test, with its lines and what they name. With no message, its last line stands in for one.
    pub(super) fn into_test(self) -> Test {
        let mut test = self.test;
        test.steps.lines = self.steps.into_lines();
        test.output.lines = self.output.into_lines();
        let (message, steps, output) = (&test.message.lines, &test.steps.lines, &test.output.lines);
        let lines = message.iter().chain(steps.iter().rev()).chain(output.iter().rev());
        let mut names = names::in_lines(lines.map(|line| line.text.as_str()));
        test.names.namespaces.iter().for_each(|name| names::add_namespace(name, &mut names.namespaces));
        test.names = names;
        let is_quoted = |line: &OutputLine| {
            test.message
                .lines
                .iter()
                .any(|it| it.number == line.number && line.text.ends_with(it.text.trim_start()))
        };
        test.output.lines.retain(|line| !is_quoted(line));
        test
    }
}
