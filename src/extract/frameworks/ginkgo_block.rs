//! One block of Ginkgo's text: a spec's header, its title with its place in the code, and its timeline.

use super::ginkgo_spec::{Spec, has_node, is_location, stop_named, tagged};
use crate::extract::output::{Line, bounded, millis};
use crate::model::test::{OutputLine, Stop, TestOutcome};
use crate::text::Time;

/// The lines between two delimiters.
pub(super) struct Block {
    pub spec: Spec,
    /// Its header, or else its first line.
    pub result: OutputLine,
    pub has_header: bool,
    /// The parts of the title so far, while it is being read. `-vv` gives each container a line.
    pub title: Option<Vec<String>>,
    /// A line that is part of the title if a place in the code follows it.
    candidate: Option<String>,
    /// Whether Ginkgo is quoting captured output, where a `[FAILED]` is another program's.
    is_quoting: bool,
}

impl Block {
    pub(super) fn new(line: &Line<'_>) -> Self {
        Self {
            spec: Spec::new(""),
            result: line.to_output(),
            has_header: false,
            title: Some(Vec::new()),
            candidate: None,
            is_quoting: false,
        }
    }

    pub(super) fn is_spec(&self) -> bool {
        let has_title = !self.spec.draft.test.name.is_empty()
            || self.title.as_ref().is_some_and(|parts| !parts.is_empty());
        self.has_header || has_title || self.spec.shows_failure()
    }

    /// Whether its first line was a title with the mark of a failed node.
    pub(super) fn is_marked(&self) -> bool {
        is_failed_title(self.result.text.trim_start())
    }

    pub(super) fn header(&mut self, line: &Line<'_>, header: &Header) {
        self.end_title();
        if !self.spec.has_message() {
            self.spec.forget_message();
        }
        self.spec.draft.end(line, header.outcome, header.millis);
        if !self.spec.has_message() {
            self.spec.draft.test.stop = header.stop;
        }
        (self.has_header, self.result, self.title) = (true, line.to_output(), Some(Vec::new()));
    }

    /// Returns the local time that Ginkgo put on the line.
    pub(super) fn line(&mut self, line: &Line<'_>, margin: usize) -> Option<Time> {
        let body = line.body;
        if self.title_line(line, margin) {
            self.spec.draft.own(line);
            return None;
        }
        let opens = body.ends_with(" >>") || body.starts_with("::group::") || body.starts_with("##[group]");
        let closes = body.starts_with("<< ") || body == "::endgroup::" || body == "##[endgroup]";
        if !self.has_header || !(opens || closes) {
            return self.spec.line(line);
        }
        self.is_quoting = opens;
        self.spec.forget_message();
        self.spec.draft.own(line);
        self.expect_message();
        None
    }

    fn expect_message(&mut self) {
        if self.has_header && !self.is_quoting && self.spec.draft.test.outcome == TestOutcome::Failed {
            self.spec.expect_message();
        }
    }

    /// Returns whether the line is a place in the code that belongs to the title, or may be the title.
    fn title_line(&mut self, line: &Line<'_>, margin: usize) -> bool {
        let Some(parts) = &mut self.title else { return false };
        // A node other than the spec's own has its place after its name: `[BeforeEach] file.go:12`.
        let node = line.body.strip_prefix('[').and_then(|rest| rest.rsplit_once("] "));
        let place = node.map_or(line.body, |(_, place)| place);
        if is_location(place) && (self.candidate.is_some() || !parts.is_empty()) {
            if let Some(part) = self.candidate.take().filter(|_| parts.len() < 32) {
                parts.push(part);
                self.spec.draft.output.pop();
            }
            if self.spec.place_in_code.is_none() || !self.has_header {
                self.spec.place_in_code = Some(bounded(place)).filter(|place| place.contains(':'));
            }
            if !self.has_header && self.spec.draft.test.window.from.is_none() {
                self.spec.draft.begin(line);
            }
            return true;
        }
        let is_next_part = line.indent() == margin + 2 * parts.len()
            && !line.body.starts_with("STEP: ")
            && tagged(line.body).is_none();
        match &mut self.candidate {
            None if is_next_part && !line.body.is_empty() => self.candidate = Some(bounded(line.body)),
            // With `-v`, version 1 puts the spec's own text on a second line.
            Some(containers)
                if parts.is_empty()
                    && line.indent() == margin + 2
                    && containers.len() < 1024
                    && !self.has_header
                    && !line.body.contains(": ") =>
            {
                *containers = format!("{containers} {}", line.body);
            }
            _ => self.end_title(),
        }
        false
    }

    pub(super) fn end_title(&mut self) {
        let Some(parts) = self.title.take() else { return };
        // A paste may lack the place after the title.
        let candidate = self.candidate.take().filter(|title| self.has_header || has_node(title));
        let title = if parts.is_empty() { candidate.unwrap_or_default() } else { parts.join(" ") };
        if self.spec.draft.test.name.is_empty() {
            self.spec.name(&title);
        }
        self.expect_message();
    }
}

/// Whether a line is like `Cart [It] scales`. A passing spec's timeline names its nodes too.
pub(super) fn is_failed_title(body: &str) -> bool {
    body.contains(" [It] ")
        && !["> Enter [", "< Exit [", "In [", "[FAILED] in ["].iter().any(|it| body.starts_with(it))
}

pub(super) struct Header {
    outcome: TestOutcome,
    stop: Stop,
    millis: Option<u64>,
}

/// `• [FAILED] [8.156 seconds]`, `[BeforeSuite] PASSED [1.2 seconds]`, or version 1's `• Failure [0.3 seconds]`.
pub(super) fn header(body: &str) -> Option<Header> {
    let passed = Header { outcome: TestOutcome::Passed, stop: Stop::default(), millis: None };
    if matches!(body, "S [SKIPPED]" | "P [PENDING]") {
        return Some(Header { outcome: TestOutcome::Skipped, ..passed });
    }
    let (head, time) = body.strip_suffix(" seconds]")?.rsplit_once('[')?;
    let (head, millis) = (head.trim_end(), Some(millis(time.strip_prefix("SLOW TEST:").unwrap_or(time))?));
    let tagged = head.split(['[', ']']).skip(1).find_map(stop_named);
    let worded = [("Failure", Stop::Assertion), ("Panic", Stop::Panic), ("Timeout", Stop::TestTimeout)];
    let words = head.trim_start_matches(['•', '!', '.', ' ']);
    let stop = tagged.or(worded.iter().find(|(word, _)| words.starts_with(word)).map(|(_, stop)| *stop));
    let outcome = match stop {
        Some(_) => TestOutcome::Failed,
        None if head.contains("[FLAKEY TEST") => TestOutcome::Flaky,
        None if head.contains("[SKIPP") => TestOutcome::Skipped,
        None if head.ends_with("] PASSED") || head.ends_with('•') || head.ends_with("[SLOW TEST]") => {
            TestOutcome::Passed
        }
        None => return None,
    };
    Some(Header { outcome, stop: stop.unwrap_or_default(), millis })
}
