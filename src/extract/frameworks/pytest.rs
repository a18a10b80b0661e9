//! Reads pytest's text.
//!
//! A failure shows in up to three places: the progress line of `-v`, a section with its traceback
//! and captured output, and the short summary. The section names it without its file.

use std::sync::LazyLock;

use memchr::memmem::Finder;

use super::draft::Draft;
use super::ledger::Ledger;
use crate::extract::kept::Message;
use crate::extract::output::{Line, bounded, is_number};
use crate::model::test::{Counts, Framework, OutputLine, Owner, Stop, TestOutcome};

/// How many failures of a session wait for their other parts.
const MAX_WAITING: usize = 400;

/// A traceback in any of pytest's styles, and the output that follows it.
#[derive(Default)]
pub(super) struct Traceback {
    message: Message,
    /// Whether the last line was a frame of Python's own style, which the exception follows.
    is_after_frame: bool,
    is_in_output: bool,
}

impl Traceback {
    pub(super) fn line(&mut self, line: &Line<'_>, draft: &mut Draft) {
        if self.is_in_output || ruled(line.body, '-').is_some_and(|title| title.starts_with("Captured ")) {
            self.is_in_output = true;
            return draft.print(line);
        }
        draft.own(line);
        if let Some(text) = line.body.strip_prefix("E ") {
            self.message.push(&line.with(text));
        } else if let Some((file, number)) = native_frame(line.body) {
            self.is_after_frame = true;
            if !file.contains("-packages/") && !file.contains("/lib/python") {
                draft.test.source.get_or_insert_with(|| bounded(&format!("{file}:{number}")));
            }
        } else if self.is_after_frame && line.indent() == 0 && !line.body.starts_with("Traceback ") {
            self.message.push(line);
        } else if let Some(place) = place(line.body).filter(|place| !place.contains("/lib/python")) {
            draft.test.source.get_or_insert_with(|| bounded(place));
        }
    }

    pub(super) fn finish(self, draft: &mut Draft) {
        if !self.message.is_empty() {
            draft.test.message.lines = self.message.into_lines();
        }
        if draft.test.message.lines.first().is_some_and(|line| line.text.starts_with("Failed: Timeout")) {
            draft.test.stop = Stop::TestTimeout;
        }
    }
}

/// A failure whose parts are still being read.
struct Waiting {
    draft: Draft,
    result: OutputLine,
    has_section: bool,
    is_summarised: bool,
}

#[derive(Default)]
pub(super) struct Pytest {
    /// The test of a progress line that has no outcome yet.
    running: Option<Draft>,
    waiting: Vec<Waiting>,
    /// The outcome of the tests in the part of the report that is being read, such as `FAILURES`.
    part: Option<TestOutcome>,
    /// The failure whose section is being read.
    section: Option<(usize, Traceback)>,
    is_in_session: bool,
    is_in_summary: bool,
}

impl Pytest {
    /// Whether any line may be one of its tests'.
    pub(super) fn is_reading(&self) -> bool {
        self.running.is_some() || self.part.is_some() || self.section.is_some()
    }

    /// Returns whether the line is a test's.
    pub(super) fn line(&mut self, line: &Line<'_>, ledger: &mut Ledger) -> bool {
        let body = line.body;
        if !self.is_reading() && !may_be_pytests(line) {
            return false;
        }
        if let Some((counts, has_passed)) = totals(body, self.is_in_session || !self.waiting.is_empty()) {
            self.close(ledger);
            ledger.declare(counts);
            ledger.end_run(has_passed);
        } else if let Some(title) =
            ruled(body, '=').filter(|title| part_outcome(title).is_some() || is_heading(title))
        {
            self.start_part(title, ledger);
        } else if let Some(title) =
            ruled(body, '_').filter(|title| self.part.is_some() || is_tests_heading(title))
        {
            self.start_section(line, title);
        } else if let Some((at, traceback)) = &mut self.section {
            traceback.line(line, &mut self.waiting[*at].draft);
        } else if let Some(outcome) = self.part {
            ledger.own(&[(line.number, line.number)], Owner::Unnamed(outcome));
        } else {
            return self.progress(line, ledger);
        }
        true
    }

    fn start_part(&mut self, title: &str, ledger: &mut Ledger) {
        self.end_section();
        if title == "test session starts" {
            self.close(ledger);
            self.is_in_session = true;
            ledger.begin_run();
        }
        (self.part, self.is_in_summary) = (part_outcome(title), title == "short test summary info");
    }

    fn start_section(&mut self, line: &Line<'_>, title: &str) {
        self.end_section();
        if self.part.is_some_and(TestOutcome::is_success) {
            return;
        }
        let module = title.strip_prefix("ERROR collecting ");
        let title = title
            .strip_prefix("ERROR at setup of ")
            .or(title.strip_prefix("ERROR at teardown of "))
            .unwrap_or(title);
        let (path, parameters) = title.split_at(title.find('[').unwrap_or(title.len()));
        let name = module.map_or_else(|| path.replace('.', "::") + parameters, str::to_owned);
        let known =
            self.waiting.iter().position(|it| !it.has_section && is_named(&it.draft.test.name, &name));
        let Some(at) = known.or_else(|| self.wait(Draft::new(Framework::Pytest, &name), line)) else {
            return;
        };
        let failure = &mut self.waiting[at];
        failure.has_section = true;
        failure.draft.own(line);
        if module.is_some() {
            (failure.draft.test.stop, failure.draft.test.is_suite_node) = (Stop::Build, true);
        }
        self.section = Some((at, Traceback::default()));
    }

    fn end_section(&mut self) {
        if let Some((at, traceback)) = self.section.take() {
            traceback.finish(&mut self.waiting[at].draft);
        }
    }

    /// Adds a failure, and returns its index if there is room for it.
    fn wait(&mut self, mut draft: Draft, line: &Line<'_>) -> Option<usize> {
        draft.test.outcome = TestOutcome::Failed;
        (self.waiting.len() < MAX_WAITING).then(|| {
            self.waiting.push(Waiting {
                draft,
                result: line.to_output(),
                has_section: false,
                is_summarised: false,
            });
            self.waiting.len() - 1
        })
    }

    /// Takes `file.py::test PASSED`, xdist's `[gw0] [ 50%] PASSED file.py::test`, and the summary's
    /// `FAILED file.py::test - reason`.
    fn progress(&mut self, line: &Line<'_>, ledger: &mut Ledger) -> bool {
        let is_of_worker = line.body.starts_with("[gw");
        let body =
            if is_of_worker { line.body.splitn(3, "] ").last().unwrap_or_default() } else { line.body };
        let (first, rest) = body.split_at(body.bytes().position(|byte| byte == b' ').unwrap_or(body.len()));
        if let Some(word) = Word::read(first) {
            let (name, rest) = node_id(rest.trim_start());
            if name.contains(".py::") || (self.is_in_summary && name.ends_with(".py")) {
                if is_of_worker {
                    self.running = None;
                    self.end(Draft::new(Framework::Pytest, name), word, line, ledger);
                } else if word == Word::Outcome(TestOutcome::Failed) {
                    self.summarise(line, name, rest.strip_prefix(" - "));
                }
                return true;
            }
            if rest.is_empty() || name.starts_with(['[', '(']) {
                return self.running.take().map(|draft| self.end(draft, word, line, ledger)).is_some();
            }
        }
        if !(first.contains(".py::")
            && first.split("::").next().is_some_and(|file| !file.contains(['"', '=', '('])))
        {
            return self.running.as_mut().map(|draft| draft.print(line)).is_some();
        }
        let (name, rest) = node_id(body);
        let mut draft = Draft::new(Framework::Pytest, name);
        match rest.split(' ').skip(1).take(4).find_map(Word::read) {
            Some(word) => self.end(draft, word, line, ledger),
            None if self.is_in_session && !self.is_in_summary => {
                draft.begin(line);
                draft.print(line);
                self.running = Some(draft);
            }
            None => return false,
        }
        true
    }

    fn end(&mut self, mut draft: Draft, word: Word, line: &Line<'_>, ledger: &mut Ledger) {
        let outcome = if let Word::Outcome(outcome) = word { outcome } else { TestOutcome::Failed };
        draft.end(line, outcome, None);
        if word == Word::Outcome(TestOutcome::Failed) {
            self.wait(draft, line);
            return;
        }
        ledger.add(draft, line.to_output());
        if word == Word::Rerun {
            ledger.allow_retry();
        }
    }

    fn summarise(&mut self, line: &Line<'_>, name: &str, reason: Option<&str>) {
        let known =
            self.waiting.iter().position(|it| !it.is_summarised && is_named(name, &it.draft.test.name));
        let Some(at) = known.or_else(|| self.wait(Draft::new(Framework::Pytest, name), line)) else { return };
        let Waiting { draft, is_summarised, .. } = &mut self.waiting[at];
        (draft.test.name, *is_summarised) = (bounded(name), true);
        draft.own(line);
        if let Some(reason) = reason.filter(|_| draft.test.message.lines.is_empty()) {
            draft.test.message.lines.push(line.with(reason).to_output());
        }
    }

    pub(super) fn close(&mut self, ledger: &mut Ledger) {
        self.end_section();
        let Self { waiting, running, .. } = std::mem::take(self);
        waiting.into_iter().for_each(|failure| ledger.add(failure.draft, failure.result));
        if let Some(draft) = running {
            let last = draft.output.iter().next_back().unwrap_or_default().to_output();
            ledger.add(draft, last);
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Word {
    Outcome(TestOutcome),
    /// pytest-rerunfailures will try the test again.
    Rerun,
}

impl Word {
    fn read(word: &str) -> Option<Self> {
        match word {
            "PASSED" | "XPASS" => Some(Self::Outcome(TestOutcome::Passed)),
            "FAILED" | "ERROR" => Some(Self::Outcome(TestOutcome::Failed)),
            "SKIPPED" | "XFAIL" => Some(Self::Outcome(TestOutcome::Skipped)),
            "RERUN" => Some(Self::Rerun),
            _ => None,
        }
    }
}

/// Whether a line may be a rule, the totals or a test's name. Most lines of a job's log are none of these.
fn may_be_pytests(line: &Line<'_>) -> bool {
    static FILE: LazyLock<Finder<'_>> = LazyLock::new(|| Finder::new(".py"));
    let body = line.body.as_bytes();
    matches!(body, [b'=' | b'_' | b'0'..=b'9', ..]) || (!line.is_klog() && FILE.find(body).is_some())
}

/// The title in a line such as `==== FAILURES ====`.
fn ruled(body: &str, rule: char) -> Option<&str> {
    let title = body
        .strip_prefix(rule)?
        .strip_suffix(rule)?
        .trim_matches(rule)
        .strip_prefix(' ')?
        .strip_suffix(' ')?;
    // `_ _ _ _` parts the frames of a traceback.
    title.contains(|c| c != rule && c != ' ').then_some(title)
}

fn part_outcome(title: &str) -> Option<TestOutcome> {
    match title {
        "FAILURES" | "ERRORS" => Some(TestOutcome::Failed),
        "PASSES" | "XPASSES" => Some(TestOutcome::Passed),
        "XFAILURES" => Some(TestOutcome::Skipped),
        "RERUNS" => Some(TestOutcome::Flaky),
        _ => None,
    }
}

/// A test's captured output may have such rules too, so only pytest's own titles count.
fn is_heading(title: &str) -> bool {
    matches!(
        title,
        "test session starts" | "short test summary info" | "rerun test summary info" | "tests coverage"
    ) || title.starts_with("warnings summary")
        || title.starts_with("slowest ")
}

/// Whether a section's title can only be a test's, in a paste that lacks the heading of its part.
fn is_tests_heading(title: &str) -> bool {
    title.starts_with("test_")
        || title.starts_with("ERROR at ")
        || (title.starts_with("Test") && title.contains(".test"))
}

/// Whether a full name ends with a section's.
fn is_named(full: &str, name: &str) -> bool {
    full.strip_suffix(name).is_some_and(|rest| rest.is_empty() || rest.ends_with("::"))
}

/// Splits off the name that a text starts with, whose parameters may have spaces.
fn node_id(text: &str) -> (&str, &str) {
    let end = match text.find(['[', ' ']) {
        Some(at) if text[at..].starts_with('[') => {
            text[at..].find("] ").map_or(text.len(), |close| at + close + 1)
        }
        end => end.unwrap_or(text.len()),
    };
    text.split_at(end)
}

/// The place in `tests/test_cart.py:21: AssertionError`.
fn place(body: &str) -> Option<&str> {
    let (file, rest) = body.split_once(".py:").filter(|(file, _)| !file.contains(' '))?;
    let number = rest.split(':').next().filter(|number| is_number(number))?;
    Some(&body[..file.len() + ".py:".len() + number.len()])
}

/// `File "test_cart.py", line 21, in test_scale`
fn native_frame(body: &str) -> Option<(&str, &str)> {
    let (file, rest) = body.strip_prefix("File \"")?.split_once("\", line ")?;
    Some((file, rest.split(',').next()?))
}

/// `=== 1 failed, 4 passed in 7.91s ===`, and whether it passed. `-q` leaves out the rules.
fn totals(body: &str, is_expected: bool) -> Option<(Counts, bool)> {
    let text = ruled(body, '=').unwrap_or(body);
    let (list, time) = Some(text)
        .filter(|text| text.starts_with(|c: char| c.is_ascii_digit()) && text.len() < 200)?
        .rsplit_once(" in ")?;
    crate::extract::output::millis(time.split([' ', 's']).next()?)?;
    let mut counts = Counts::default();
    for part in list.split(", ") {
        let (number, word) = part.split_once(' ')?;
        let count = match word {
            "passed" | "xpassed" => &mut counts.passed,
            "failed" | "error" | "errors" => &mut counts.failed,
            "skipped" | "xfailed" => &mut counts.skipped,
            "warning" | "warnings" | "deselected" | "rerun" => continue,
            _ if is_expected => continue,
            _ => return None,
        };
        *count = count.saturating_add(number.parse().ok()?);
    }
    (is_expected || list.contains("passed") || list.contains("failed"))
        .then_some((counts, counts.failed == 0))
}
