//! One Ginkgo spec's timeline and failure, as its text output and its JUnit report both print them.
//!
//! ```text
//!   STEP: applying the sample @ 12/29/26 05:08:35.148
//!   [FAILED] Timed out after 8.005s.
//!   In [It] at: /src/e2e_test.go:42 @ 12/29/26 05:08:43.154
//! ```

use super::draft::Draft;
use super::gomega::{self, Failure};
use super::stack::{self, Stack};
use crate::extract::output::{Line, bounded, seconds};
use crate::model::test::{Clock, Framework, Stop, TestOutcome};
use crate::text::Time;

/// The nodes that belong to a spec, which Ginkgo marks in the spec's name if they fail.
const SPEC_NODES: [&str; 11] = [
    "[It]",
    "[BeforeEach]",
    "[JustBeforeEach]",
    "[AfterEach]",
    "[JustAfterEach]",
    "[BeforeAll]",
    "[AfterAll]",
    "[DeferCleanup (Each)]",
    "[DeferCleanup (All)]",
    "[ReportBeforeEach]",
    "[ReportAfterEach]",
];

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Timeline,
    /// After `[FAILED]`, which systemd prints too. Only what follows shows that it is Ginkgo's.
    Message,
    /// After the message of a panic, which is followed by its value.
    PanicValue,
    /// In a stack trace or a progress report.
    Trace,
}

#[derive(Default)]
pub(super) struct Spec {
    pub draft: Draft,
    place: Place,
    /// The message being read, and the first one that was read to its end.
    reading: Failure,
    tag: Stop,
    has_message: bool,
    stack: Stack,
    /// Where it is in the code, or where it failed, for when the message gives no better place.
    pub place_in_code: Option<String>,
    /// The job's local times: that of its first step, of its failure, and its last.
    first_step: Option<Time>,
    pub failed_at: Option<Time>,
    pub last_stamp: Option<Time>,
}

impl Spec {
    pub(super) fn new(name: &str) -> Self {
        let mut spec = Self { draft: Draft::new(Framework::Ginkgo, ""), ..Self::default() };
        if !name.is_empty() {
            spec.name(name);
        }
        spec
    }

    /// Names it, without the marks of the node that failed.
    pub(super) fn name(&mut self, title: &str) {
        let mut name =
            bounded(title.strip_prefix("TOP-LEVEL ").or(title.strip_prefix("[Top Level] ")).unwrap_or(title));
        for node in if has_node(title) { &SPEC_NODES[..] } else { &[] } {
            name = name.replacen(&format!("{node} "), "", 1);
            name.truncate(name.strip_suffix(node).map_or(name.len(), |name| name.trim_end().len()));
        }
        let node = name.strip_prefix('[').and_then(|name| name.split_once(']')).map_or("", |(node, _)| node);
        self.draft.test.is_suite_node = node.ends_with("Suite") || node.ends_with("(Suite)");
        self.draft.test.name = name;
    }

    pub(super) fn has_message(&self) -> bool {
        self.has_message
    }

    pub(super) fn is_in_timeline(&self) -> bool {
        self.place == Place::Timeline
    }

    pub(super) fn is_reading_message(&self) -> bool {
        self.place == Place::Message
    }

    /// Whether what it has read can only be a failed spec's, though its header may be missing.
    pub(super) fn shows_failure(&self) -> bool {
        self.has_message || (self.place == Place::Message && gomega::opens_failure(self.reading.first()))
    }

    /// Starts a message with no tag, as versions before 2.5 print it.
    pub(super) fn expect_message(&mut self) {
        if !self.has_message {
            (self.place, self.reading) = (Place::Message, Failure::default());
        }
    }

    /// What seemed a message was the spec's output.
    pub(super) fn forget_message(&mut self) {
        (self.place, self.reading) = (Place::Timeline, Failure::default());
    }

    /// Takes a line, and returns the local time that Ginkgo put on it.
    pub(super) fn line(&mut self, line: &Line<'_>) -> Option<Time> {
        if line.is_klog() {
            self.content(line);
            return None;
        }
        let (text, time) = stamped(line.body);
        self.last_stamp = time.or(self.last_stamp);
        if let Some(source) = failure_place(text) {
            self.draft.own(line);
            self.end_message(source, time);
        } else if let Some(step) =
            text.strip_prefix("STEP: ").filter(|_| self.place != Place::Message || time.is_some())
        {
            self.place = Place::Timeline;
            self.first_step = self.first_step.or(time.filter(|_| self.failed_at.is_none()));
            let placed =
                Some(step).filter(|step| ends_with_digit(step)).and_then(|step| step.rsplit_once(' '));
            let placed = placed.filter(|(_, place)| is_location(place));
            let step = placed.and_then(|(step, _)| step.strip_suffix(" -")).unwrap_or(step);
            self.draft.step(line, step, time);
        } else if let Some((stop, message)) = tagged(text).filter(|(_, it)| {
            self.place != Place::Message
                || self.reading.is_empty()
                || it.starts_with("in [")
                || gomega::opens_failure(it)
        }) {
            self.draft.own(line);
            self.forget_message();
            if message.starts_with("in [") && time.is_some() {
                self.failed_at = self.failed_at.or(time);
                let place =
                    message.split_once("] - ").map(|(_, place)| place).filter(|place| is_users(place));
                self.place_in_code = place.map(bounded).or(self.place_in_code.take());
            } else {
                (self.place, self.tag) = (Place::Message, stop);
                self.reading.push(&line.with(&format!("{}{message}", &line.text[..line.indent()])));
            }
        } else if time.is_some()
            && ["> Enter [", "< Exit [", "END STEP: "].iter().any(|it| text.starts_with(it))
        {
            self.draft.own(line);
            self.place = Place::Timeline;
            self.first_step = self.first_step.or(time.filter(|_| text.starts_with('>')));
        } else {
            self.content(line);
        }
        time
    }

    fn content(&mut self, line: &Line<'_>) {
        match self.place {
            _ if matches!(line.body, "Full Stack Trace" | "Spec Goroutine") => self.place = Place::Trace,
            Place::Timeline => self.draft.print(line),
            // Version 1 ends a message with a bare location.
            Place::Message
                if is_location(line.body) && !self.reading.is_empty() && self.last_stamp.is_none() =>
            {
                self.end_message(Some(line.body), None)
            }
            Place::Message => {
                self.draft.print(line);
                self.reading.push(line);
            }
            Place::PanicValue if line.body.is_empty() => {}
            Place::PanicValue => {
                self.draft.test.message.lines.push(line.with(line.body).to_output());
                self.place = Place::Timeline;
            }
            // A progress report quotes the spec's code, which names what it was waiting for.
            Place::Trace if line.body.starts_with("| ") => self.draft.print(line),
            Place::Trace => self.stack.line(line.body),
        }
        self.draft.own(line);
    }

    fn end_message(&mut self, source: Option<&str>, time: Option<Time>) {
        let (lines, test) = (std::mem::take(&mut self.reading).into_lines(), &mut self.draft.test);
        self.place = Place::Timeline;
        if !self.has_message {
            test.stop = lines.first().map_or(self.tag, |first| stop_of(self.tag, &first.text));
            (test.message.lines, test.source) = (lines, source.map(bounded));
            (self.has_message, self.failed_at) = (true, time.or(self.failed_at));
            if test.stop == Stop::Panic {
                self.place = Place::PanicValue;
            }
        } else if lines.first().is_some_and(|first| first.text.contains("and then the following failure"))
            && test.message.lines.len() == 1
        {
            // After a timeout, this says what the spec was waiting for.
            test.message.lines.extend(lines.into_iter().skip(1));
            test.source = source.map(bounded).or(test.source.take());
        }
    }

    /// `earliest` is the last time of the spec before it, in a run that is not parallel.
    pub(super) fn finish(mut self, earliest: Option<Time>) -> Draft {
        if self.place == Place::Message && !self.reading.is_empty() {
            self.end_message(None, None);
        }
        let test = &mut self.draft.test;
        if test.stop == Stop::Panic {
            test.source = self.stack.first_own.or(test.source.take());
        }
        test.source = test.source.take().filter(|source| is_users(source)).or(self.place_in_code);
        // When Go's deadline cuts a spec off, Ginkgo's last stamp is that of a step long before.
        let is_cut_off = test.outcome == TestOutcome::Unfinished
            || (test.stop == Stop::SuiteTimeout && self.failed_at.is_none());
        if let Some(last) = self.last_stamp {
            // It began no later than its first step, and no earlier than its length before its last stamp.
            let length = test.window.millis.map(seconds);
            let soonest = length.map(|length| last.plus(-length));
            let from = match (earliest, self.first_step) {
                (Some(earliest), step) => {
                    soonest.max(Some(earliest)).map(|from| from.min(step.unwrap_or(last)))
                }
                (None, step) => step.or(soonest),
            };
            let end = from.zip(length).map(|(from, length)| from.plus(length).max(last));
            let failed_at = self.failed_at.filter(|_| test.outcome != TestOutcome::Passed);
            let to = failed_at.or(end).or(Some(last)).filter(|_| !is_cut_off);
            (test.window.from, test.window.to, test.window.clock) = (from.min(to.or(from)), to, Clock::Local);
        }
        self.draft
    }
}

/// What stopped a spec, by the word in Ginkgo's tag or report.
pub(super) fn stop_named(state: &str) -> Option<Stop> {
    let states = [
        ("fail", Stop::Assertion),
        ("failed", Stop::Assertion),
        ("aborted", Stop::Assertion),
        ("panicked", Stop::Panic),
        ("panic", Stop::Panic),
        ("timedout", Stop::TestTimeout),
        ("timeout...", Stop::TestTimeout),
        ("interrupted", Stop::Interrupt),
    ];
    let state = state.trim_end_matches('!');
    states.iter().find(|(name, _)| name.eq_ignore_ascii_case(state)).map(|(_, stop)| *stop)
}

/// The suite's deadline has the same tag as a spec's own.
pub(super) fn stop_of(tag: Stop, message: &str) -> Stop {
    match message {
        _ if message.starts_with("A suite timeout occurred")
            || message.starts_with("Interrupted by Timeout") =>
        {
            Stop::SuiteTimeout
        }
        "Test Panicked" => Stop::Panic,
        _ => tag,
    }
}

/// `[FAILED] text`
pub(super) fn tagged(body: &str) -> Option<(Stop, &str)> {
    let (state, text) = body.strip_prefix('[')?.split_once(']')?;
    Some((stop_named(state)?, text.trim_start()))
}

/// Whether a line is nothing but a place in the code.
pub(super) fn is_location(body: &str) -> bool {
    (ends_with_digit(body) && stack::location(body).is_some_and(|(_, rest)| rest.is_empty()))
        || body == "autogenerated by Ginkgo"
}

fn ends_with_digit(text: &str) -> bool {
    text.as_bytes().last().is_some_and(u8::is_ascii_digit)
}

/// Whether a place in the code is outside Ginkgo and Go's runtime.
fn is_users(place: &str) -> bool {
    place.contains("_test.go:") || !(place.contains("onsi/ginkgo") || place.contains("runtime/"))
}

/// Whether a title has the mark of a node that failed.
pub(super) fn has_node(title: &str) -> bool {
    title.match_indices('[').any(|(at, _)| SPEC_NODES.iter().any(|node| title[at..].starts_with(node)))
}

/// The source in the line that ends a message. With `--github-output`, that line is a workflow
/// command, whose properties the runner leaves out of its log.
fn failure_place(text: &str) -> Option<Option<&str>> {
    if let Some(node) = text
        .strip_prefix("##[error]")
        .or_else(|| Some(text.strip_prefix("::error file=")?.split_once("::")?.1))
    {
        return node
            .rsplit(' ')
            .nth(1)
            .filter(|date| date.len() == "12/29/26".len() && date.contains('/'))
            .map(|_| None);
    }
    text.strip_prefix("In [")?.split_once("] at: ").map(|(_, source)| Some(source))
}

/// Splits off ` @ 12/29/26 05:08:43.154`. A workflow command ends with that time too, but has no `@`.
fn stamped(body: &str) -> (&str, Option<Time>) {
    let at = memchr::memrchr(b'@', body.as_bytes());
    if let Some((at, time)) = at.and_then(|at| Some((at, local_time(&body.as_bytes()[at + 1..])?))) {
        return (body[..at].trim_end(), Some(time));
    }
    let date = || body.rmatch_indices(' ').nth(1).map(|(at, _)| &body.as_bytes()[at..]);
    (body, is_annotation(body).then(date).flatten().and_then(local_time))
}

fn local_time(text: &[u8]) -> Option<Time> {
    let &[b' ', m1, m2, b'/', d1, d2, b'/', y1, y2, b' ', ref clock @ ..] = text else { return None };
    let mut stamp = [b'2', b'0', y1, y2, b'-', m1, m2, b'-', d1, d2, b'T', 0, 0, 0, 0, 0, 0, 0, 0];
    stamp["2026-12-29T".len()..].copy_from_slice(clock.get(.."05:08:43".len())?);
    Time::parse(stamp)
}

/// Whether a line is the workflow command with which `--github-output` ends a message.
pub(in crate::extract) fn is_annotation(body: &str) -> bool {
    failure_place(body) == Some(None)
}
