//! Readers of what test frameworks print, and of their report files.
//!
//! Each framework's reader fills a `Draft` for each attempt at a test and adds it to the `Ledger`,
//! which settles at the end of the file which tests failed for good.

mod bats;
mod binary;
mod chainsaw;
mod document;
mod draft;
mod ginkgo;
mod ginkgo_block;
mod ginkgo_report;
mod ginkgo_spec;
mod go;
mod go_case;
mod go_crash;
mod go_events;
mod go_lines;
mod gomega;
mod gotestsum;
mod identity;
mod junit;
mod junit_case;
mod kuttl;
mod ledger;
mod merge;
mod pytest;
mod settle;
mod stack;
#[cfg(test)]
pub(super) mod tests;

pub(crate) use self::document::{Document, Format};
use self::ledger::Ledger;
pub(crate) use self::merge::merge;
use super::output::Line;
use crate::model::test::TestRun;

/// The readers of all frameworks' text.
#[derive(Default)]
pub(super) struct Reader {
    ledger: Ledger,
    events: go_events::Events,
    binary: binary::Binary,
    pytest: pytest::Pytest,
    bats: bats::Bats,
}

impl Reader {
    /// Returns whether the line is a test's or its framework's.
    #[inline(always)]
    pub(super) fn line(&mut self, line: &Line<'_>) -> bool {
        // Most lines of a long e2e log are what a spec logged.
        if line.is_klog()
            && !self.pytest.is_reading()
            && !self.bats.is_reading()
            && let Some(draft) = self.binary.printing_spec()
        {
            draft.print(line);
            return true;
        }
        self.any_line(line)
    }

    fn any_line(&mut self, line: &Line<'_>) -> bool {
        let ledger = &mut self.ledger;
        // A test of pytest or bats may run `go test`, and then quotes its output.
        self.events.line(line, ledger)
            || self.pytest.line(line, ledger)
            || self.bats.line(line, ledger)
            || self.binary.line(line, ledger)
    }

    /// Whether a run passed, if the last line was a framework's verdict on it.
    pub(super) fn take_verdict(&mut self) -> Option<bool> {
        self.ledger.take_verdict()
    }

    /// Ends whatever is running, since the CI step has ended.
    pub(super) fn close(&mut self) {
        self.events.close(&mut self.ledger);
        self.pytest.close(&mut self.ledger);
        self.bats.close(&mut self.ledger);
        self.binary.close(&mut self.ledger);
        self.ledger.is_recap = false;
    }

    pub(super) fn finish(mut self) -> TestRun {
        self.close();
        self.ledger.finish()
    }
}

/// The text of `##[error]    cart_test.go:12: text`, where a problem matcher has marked a test's line.
pub(super) fn unmarked(text: &str) -> Option<&str> {
    text.strip_prefix("##[error]")
        .filter(|rest| rest.starts_with([' ', '\t']) || stack::location(rest).is_some())
}

pub(super) use self::ginkgo_spec::is_annotation;
