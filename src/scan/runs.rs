//! A component's starts and exits.

use super::{Mark, Quote};

/// Enough to judge a crash loop, and to draw a timeline.
const KEPT_FIRST: usize = 8;
const KEPT_LAST: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Ending {
    Failed,
    Stopped,
}

/// One life of a process.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Run {
    /// Unknown if the log begins in mid-run.
    pub start: Option<Mark>,
    pub ready: Option<Mark>,
    pub end: Option<(Mark, Ending)>,
}

impl Run {
    pub(crate) fn failed(&self) -> bool {
        matches!(self.end, Some((_, Ending::Failed)))
    }
}

#[derive(Debug, Default)]
pub(crate) struct Runs {
    /// The first few and the last few.
    pub kept: Vec<Run>,
    pub failures: u64,
    pub first_ready: Option<Mark>,
    pub last_ready: Option<Mark>,
    /// The line that told of the last failure.
    pub last_failure: Option<Box<Quote>>,
}

impl Runs {
    fn push(&mut self, run: Run) {
        if self.kept.len() == KEPT_FIRST + KEPT_LAST {
            self.kept.remove(KEPT_FIRST);
        }
        self.kept.push(run);
    }

    fn open(&mut self) -> Option<&mut Run> {
        self.kept.last_mut().filter(|run| run.end.is_none())
    }

    pub(super) fn start(&mut self, mark: Mark) {
        self.push(Run { start: Some(mark), ..Run::default() });
    }

    pub(super) fn ready(&mut self, mark: Mark) {
        self.first_ready.get_or_insert(mark);
        self.last_ready = Some(mark);
        match self.open() {
            Some(run) => drop(run.ready.get_or_insert(mark)),
            None => self.push(Run { ready: Some(mark), ..Run::default() }),
        }
    }

    /// Returns whether this ends a run: several lines may tell of one exit.
    pub(super) fn end(&mut self, mark: Mark, ending: Ending) -> bool {
        if self.kept.is_empty() {
            self.push(Run::default());
        }
        let Some(run) = self.open() else { return false };
        run.end = Some((mark, ending));
        self.failures += u64::from(ending == Ending::Failed);
        true
    }
}
