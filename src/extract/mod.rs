//! Readers of what is more than a log: kubectl's output, test results and a job's steps.
//!
//! Any of these may be printed in the middle of a CI log, so each reader is a small state machine
//! that sees every line of a loose file, and keeps what it recognises.

mod boundaries;
mod cues;
pub(crate) mod frameworks;
pub(crate) mod inspect;
mod job;
mod kept;
mod kubectl;
mod names;
mod output;
pub(crate) mod prow;
mod steps;
pub(crate) mod trace;

use self::boundaries::Boundaries;
pub(crate) use self::cues::{CueSearch, Cues};
use crate::model::step::Steps;
use crate::model::test::TestRun;
use crate::record::Record;
use crate::text::Time;

/// All readers, for one loose file. They do not see lines with a journal's prefix.
#[derive(Default)]
pub(crate) struct Readers {
    boundaries: Boundaries,
    kubectl: kubectl::Reader,
    job: job::Reader,
}

/// What the readers found in one file.
#[derive(Debug, Default)]
pub(crate) struct Extracted {
    /// The objects and events that kubectl printed.
    pub dump: crate::model::object::Dump,
    /// Whether it printed the logs of pods too, as `kubectl cluster-info dump` does.
    pub has_pod_logs: bool,
    pub boundaries: Boundaries,
    pub tests: TestRun,
    pub steps: Steps,
}

/// A klog line that can start nothing in any reader, as [`Cues::is_quiet`] tells. Its fields are a record's.
#[derive(Clone, Copy)]
pub(crate) struct Quiet<'a> {
    pub number: u64,
    pub time: Option<Time>,
    pub prefix: &'a [u8],
    pub text: &'a str,
    pub message: &'a [u8],
    pub cues: Cues,
}

impl Readers {
    #[inline(never)]
    pub(crate) fn record(&mut self, record: &Record<'_>) {
        self.prepared(record, &crate::text::lossy(record.text), Cues::default());
    }

    /// As [`Self::record`], for a caller that has decoded the record's text and found its cues.
    #[inline(always)]
    pub(crate) fn prepared(&mut self, record: &Record<'_>, text: &str, cues: Cues) {
        self.boundaries.record(record);
        self.kubectl.record(record, cues);
        self.job.record(record, text, cues);
    }

    /// Whether no table, document or step's heading is open. Quiet lines leave that so.
    #[inline]
    pub(crate) fn is_at_rest(&self) -> bool {
        self.kubectl.is_at_rest() && self.job.is_at_rest()
    }

    /// As [`Self::record`], while the readers are at rest.
    #[inline(always)]
    pub(crate) fn quiet(&mut self, line: Quiet<'_>) {
        self.boundaries.quiet(&line);
        self.kubectl.quiet(&line);
        self.job.quiet(&line);
    }

    /// Takes a line that another carried, as those of `go test -json` do.
    pub(crate) fn carried(&mut self, record: &Record<'_>) {
        self.kubectl.record(record, Cues::default());
    }

    pub(crate) fn finish(self) -> Extracted {
        let (tests, steps) = self.job.finish();
        Extracted {
            boundaries: self.boundaries,
            dump: self.kubectl.finish(),
            tests,
            steps,
            ..Extracted::default()
        }
    }
}
