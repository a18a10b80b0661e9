//! Reads Ginkgo's text, in which a line of dashes parts the specs.
//!
//! A spec's block has a header such as `• [FAILED] [8.156 seconds]` and a title with its place in the
//! code. With `-v` in one process, the title comes first and the header last. Otherwise the block is
//! printed when the spec has ended, header first, and a spec that passes may be only a dot.

use super::draft::{Draft, Steps};
use super::ginkgo_block::{Block, header, is_failed_title};
use super::ginkgo_spec::{Spec, has_node, is_location, tagged};
use super::go_crash::Crash;
use super::ledger::Ledger;
use crate::extract::kept::Output;
use crate::extract::output::{Line, bounded, is_number};
use crate::model::test::{Counts, OutputLine, Owner, TestOutcome};
use crate::text::Time;

const DELIMITER: &str = "------------------------------";

#[derive(Default)]
pub(super) struct Ginkgo {
    /// The suite's name, from its first line until its verdict.
    suite: Option<String>,
    /// The indentation of Ginkgo's own lines, which in a paste may not be zero.
    margin: usize,
    is_parallel: bool,
    block: Option<Block>,
    /// The last local time of the spec before.
    last_stamp: Option<Time>,
    /// A failure in the summary, whose place in the code is on the next line.
    summarised: Option<(Spec, OutputLine)>,
    is_in_summary: bool,
    /// Set once Ginkgo has run, to whether it reported a spec that did not pass.
    has_failed: Option<bool>,
    /// The empty buffers of a spec that passed, for the next one.
    spare: (Output, Steps),
}

impl Ginkgo {
    /// The spec for which a line that is none of Ginkgo's own would be output, and nothing more.
    #[inline(always)]
    pub(super) fn printing_spec(&mut self) -> Option<&mut Draft> {
        let block =
            self.block.as_mut().filter(|block| block.title.is_none() && block.spec.is_in_timeline())?;
        (self.suite.is_some() && self.summarised.is_none()).then_some(&mut block.spec.draft)
    }

    /// Returns whether the line is Ginkgo's or a spec's.
    pub(super) fn line(&mut self, line: &Line<'_>, ledger: &mut Ledger) -> bool {
        let body = line.body;
        if let Some((mut spec, result)) = self.summarised.take() {
            spec.draft.test.source = is_location(body).then(|| bounded(body));
            ledger.add_recap(spec.finish(None), result);
            if is_location(body) {
                return true;
            }
        }
        let is_at_margin = line.indent() <= self.margin || (self.suite.is_none() && self.block.is_none());
        if is_at_margin && self.frame(line, ledger) {
            return true;
        }
        if self.summary(line, ledger) {
            return true;
        }
        if is_at_margin && is_gos(body) {
            self.interrupt(line, ledger);
            return false;
        }
        let header = header(body).filter(|_| is_at_margin);
        let opens_paste = || {
            header.is_some()
                || is_failed_title(body)
                || tagged(body).is_some_and(|(_, text)| super::gomega::opens_failure(text))
        };
        if self.block.is_none() && (self.suite.is_some() || opens_paste()) {
            self.margin =
                if self.suite.is_some() || tagged(body).is_some() { self.margin } else { line.indent() };
            self.block = Some(Block::new(line));
        }
        let Some(block) = &mut self.block else { return false };
        if let Some(header) = header {
            block.header(line, &header);
        } else if is_at_margin && is_dots(body) {
            self.end_with_dots(line, ledger);
            // The next spec's standard output goes on in the same line.
            let rest = body.rsplit('•').next().filter(|rest| !rest.is_empty() && !is_dots(rest));
            if let Some(rest) = rest.filter(|_| self.suite.is_some()) {
                self.block.get_or_insert_with(|| Block::new(line)).spec.draft.print(&line.with(rest));
            }
        } else if let Some(local) = block.line(line, self.margin)
            && let Some((printed, _)) = line.printed()
        {
            ledger.compare_clocks(printed, local);
        }
        // Outside a suite, dashes are any program's until a title or a header follows them.
        if self.suite.is_none() && self.block.as_ref().is_some_and(|block| !block.is_spec()) {
            self.block.take_if(|block| block.title.is_none() && !block.spec.is_reading_message());
            return false;
        }
        true
    }

    /// Takes a line of the frame around the specs, and returns whether it is one.
    fn frame(&mut self, line: &Line<'_>, ledger: &mut Ledger) -> bool {
        let body = line.body;
        if body == DELIMITER {
            // What a spec writes to its standard output comes before the block that reports its failure.
            let loose = self
                .block
                .take_if(|block| !block.is_spec())
                .filter(|_| self.suite.is_some() && !self.is_parallel);
            self.end_block(ledger);
            let mut block = Block::new(line);
            (block.spec.draft.output, block.spec.draft.steps) = std::mem::take(&mut self.spare);
            if let Some(loose) = loose {
                (block.spec.draft.output, block.spec.draft.ranges) =
                    (loose.spec.draft.output, loose.spec.draft.ranges);
                block.spec.draft.test.names = loose.spec.draft.test.names;
            }
            (self.block, self.margin) = (Some(block), line.indent());
            return self.suite.is_some();
        } else if let Some(suite) = suite_name(body) {
            self.close(ledger);
            (self.suite, self.margin) = (Some(bounded(suite)), line.indent());
            self.has_failed.get_or_insert(false);
            ledger.begin_run();
            if body.contains(" SUCCESS! ") {
                self.end_suite(true, "", ledger);
            }
            self.is_parallel = body.contains(" procs ");
        } else if self.suite.is_some()
            && ["Random Seed: ", "Will run ", "Running in parallel across "]
                .iter()
                .any(|it| body.starts_with(it))
        {
            self.is_parallel |= body.starts_with("Running");
            self.block = None;
        } else if body.starts_with("Summarizing ") && body.contains(" Failure") {
            self.end_block(ledger);
            self.is_in_summary = true;
        } else if body.starts_with("Ran ") && body.contains(" Specs in ") {
            self.end_block(ledger);
        } else if body.starts_with("SUCCESS! -") || body.starts_with("FAIL! -") {
            self.end_suite(body.starts_with('S'), body, ledger);
        } else if body == "Test Suite Failed" {
            // The only verdict on a suite that did not compile, or whose process died.
            self.close(ledger);
            ledger.end_run(false);
        } else if self.suite.is_some()
            && body.trim_start_matches(['•', 'S', 'P', ' ']).starts_with("UCCESS! ")
        {
            self.end_suite(true, "", ledger);
        } else {
            return false;
        }
        true
    }

    /// Takes `[FAIL] Cart [It] scales` of the summary, and returns whether the line is one.
    fn summary(&mut self, line: &Line<'_>, ledger: &mut Ledger) -> bool {
        let is_listed = |title: &str| {
            let is_summarys_tag =
                ["[FAIL] ", "[Fail] ", "[PANICKED!] "].iter().any(|tag| line.body.starts_with(tag));
            self.is_in_summary
                || (self.suite.is_none() && is_summarys_tag && (has_node(title) || title.contains("Suite]")))
        };
        let Some((stop, title)) = tagged(line.body).filter(|(_, title)| is_listed(title)) else {
            return false;
        };
        self.end_block(ledger);
        let mut spec = Spec::new(title);
        (spec.draft.test.outcome, spec.draft.test.stop) = (TestOutcome::Failed, stop);
        spec.draft.test.suite = self.suite.clone().unwrap_or_default();
        spec.draft.own(line);
        (self.summarised, self.has_failed) = (Some((spec, line.to_output())), Some(true));
        true
    }

    /// A dot ends a spec that passed, and whatever was printed since the last one is that spec's.
    fn end_with_dots(&mut self, line: &Line<'_>, ledger: &mut Ledger) {
        let Some(mut block) = self.block.take_if(|block| !block.has_header) else { return };
        if block.is_spec() {
            block.spec.draft.end(
                line,
                if line.body.starts_with('•') { TestOutcome::Passed } else { TestOutcome::Skipped },
                None,
            );
            self.block = Some(block);
            self.end_block(ledger);
        } else if !self.is_parallel && line.body.starts_with('•') {
            ledger.own(&block.spec.draft.ranges, Owner::Unnamed(TestOutcome::Passed));
        }
    }

    /// Go speaks again, so Ginkgo has ended. If that is for `go test -timeout`, the open spec has failed.
    fn interrupt(&mut self, line: &Line<'_>, ledger: &mut Ledger) {
        if let Some(block) = self.block.as_mut().filter(|block| block.is_spec() && !block.has_header)
            && let Some(crash) = Crash::starting_at(line)
        {
            block.spec.forget_message();
            block.spec.draft.end(line, TestOutcome::Failed, None);
            crash.fail(&mut block.spec.draft.test);
            block.spec.failed_at = line.printed().and_then(|(time, _)| ledger.local_time(time));
        }
        self.close(ledger);
    }

    fn end_block(&mut self, ledger: &mut Ledger) {
        let Some(mut block) = self.block.take().filter(Block::is_spec) else { return };
        block.end_title();
        let shows_failure = block.spec.shows_failure() || (self.suite.is_none() && block.is_marked());
        let test = &mut block.spec.draft.test;
        if test.outcome == TestOutcome::Unfinished && shows_failure {
            test.outcome = TestOutcome::Failed;
        }
        test.suite = self.suite.clone().unwrap_or_default();
        self.has_failed = Some(self.has_failed == Some(true) || !test.outcome.is_success());
        let earliest = self.last_stamp.filter(|_| !self.is_parallel && self.suite.is_some());
        self.last_stamp = block.spec.last_stamp.or(self.last_stamp);
        let mut draft = block.spec.finish(earliest);
        if draft.test.outcome == TestOutcome::Passed {
            self.spare = (draft.output.recycle(), draft.steps.recycle());
        }
        ledger.add(draft, block.result);
    }

    /// `FAIL! -- 2 Passed | 1 Failed | 0 Pending | 1 Skipped`
    fn end_suite(&mut self, has_passed: bool, totals: &str, ledger: &mut Ledger) {
        let number = |word: &str| {
            totals
                .split_once(word)
                .and_then(|(before, _)| before.rsplit(' ').next()?.parse::<u64>().ok())
                .unwrap_or(0)
        };
        if let Some(block) = self.block.take_if(|block| has_passed && !block.is_spec()) {
            ledger.own(&block.spec.draft.ranges, Owner::Unnamed(TestOutcome::Passed));
        }
        self.close(ledger);
        let skipped = number(" Skipped").saturating_add(number(" Pending"));
        ledger.declare(Counts { passed: number(" Passed"), failed: number(" Failed"), skipped });
        ledger.end_run(has_passed);
        self.has_failed.get_or_insert(false);
    }

    pub(super) fn close(&mut self, ledger: &mut Ledger) {
        self.end_block(ledger);
        if let Some((spec, result)) = self.summarised.take() {
            ledger.add_recap(spec.finish(None), result);
        }
        *self = Self { has_failed: self.has_failed, ..Self::default() };
    }

    /// If Ginkgo has run since the last call, whether a spec did not pass.
    pub(super) fn take_has_failed(&mut self) -> Option<bool> {
        self.has_failed.take()
    }
}

/// The name in `Running Suite: Cart Suite - /src/e2e`, or in `--succinct`'s `[1] Cart Suite - 5/5 specs`.
fn suite_name(body: &str) -> Option<&str> {
    if let Some(suite) = body.strip_prefix("Running Suite: ") {
        return Some(suite.rsplit_once(" - ").map_or(suite, |(name, _)| name));
    }
    let (seed, rest) = body.strip_prefix('[')?.split_once("] ")?;
    let (name, specs) = Some(rest).filter(|_| is_number(seed))?.split_once(" specs")?.0.rsplit_once(" - ")?;
    specs.split('/').all(is_number).then_some(name)
}

fn is_dots(body: &str) -> bool {
    body.starts_with('•') && !body.starts_with("• ")
        || (!body.is_empty() && body.bytes().all(|byte| matches!(byte, b'S' | b'P')))
}

/// Whether a line is one of Go's own, and so no spec is running any more.
fn is_gos(body: &str) -> bool {
    let starts = [
        "--- FAIL: ",
        "--- PASS: ",
        "FAIL\t",
        "ok  \t",
        "panic: test timed out after ",
        "Ginkgo ran ",
        "=== FAIL: ",
    ];
    starts.iter().any(|start| body.starts_with(start))
}
