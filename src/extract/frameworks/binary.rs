//! Divides the output of a Go test binary between Go's reader and that of Ginkgo, which runs inside a Go test.

use super::draft::Draft;
use super::ginkgo::Ginkgo;
use super::go::Go;
use super::ledger::Ledger;
use crate::extract::output::Line;

#[derive(Default)]
pub(super) struct Binary {
    pub go: Go,
    ginkgo: Ginkgo,
}

impl Binary {
    /// Returns whether the line is a test's.
    pub(super) fn line(&mut self, line: &Line<'_>, ledger: &mut Ledger) -> bool {
        if self.ginkgo.line(line, ledger) {
            return true;
        }
        self.tell_go();
        self.go.line(line, ledger)
    }

    #[inline(always)]
    pub(super) fn printing_spec(&mut self) -> Option<&mut Draft> {
        self.ginkgo.printing_spec()
    }

    fn tell_go(&mut self) {
        if let Some(has_failed) = self.ginkgo.take_has_failed() {
            self.go.hosted_failure = Some(has_failed || self.go.hosted_failure == Some(true));
        }
    }

    pub(super) fn close(&mut self, ledger: &mut Ledger) {
        self.ginkgo.close(ledger);
        self.tell_go();
        self.go.close(ledger);
    }
}
