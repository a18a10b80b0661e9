//! Reads the CI system's own lines: the headings of its steps, and its word on how the job ended.

use super::command::{self, Purpose};
use super::segment::Segment;
use super::{Reader, closing};
use crate::extract::output::{Line, bounded};
use crate::model::step::JobOutcome;

/// What a line is to the readers of tests.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::extract) enum Frame {
    /// A program printed it.
    Output,
    /// It is a step's script or settings.
    Script,
    /// It starts or ends a CI step, so nothing is running any more.
    Boundary,
}

/// A step of GitHub Actions or Azure Pipelines.
#[derive(Default)]
pub(super) struct CiStep {
    pub name: String,
    /// Whether it runs a script. An action fails by printing any `##[error]`; a script does not.
    pub is_script: bool,
    is_in_heading: bool,
}

impl Reader {
    /// Whether the next line is no part of a step's heading.
    pub(in crate::extract) fn is_at_rest(&self) -> bool {
        !self.is_step_announced && self.step.as_ref().is_none_or(|step| !step.is_in_heading)
    }

    /// Takes a line if it is the CI system's own.
    pub(in crate::extract) fn frame(&mut self, line: &Line<'_>) -> Frame {
        let body = line.body;
        // A script may open a group of its own with "Run". The runner goes on with the script or the settings.
        if self.is_step_announced && !body.is_empty() {
            self.is_step_announced = false;
            let is_script = body.starts_with("shell: ");
            if is_script
                || bounded(body) == self.current.name
                || matches!(body, "with:" | "env:" | "##[endgroup]")
            {
                self.start_step(is_script, body != "##[endgroup]");
                return Frame::Boundary;
            }
        }
        if let Some(name) = body.strip_prefix("##[group]Run ") {
            self.end_segment(Segment::new(name, command::purpose(name), line));
            self.is_step_announced = true;
            return Frame::Script;
        }
        if let Some(name) = body.strip_prefix("##[section]Starting: ") {
            self.end_segment(Segment::new(name, command::purpose(name), line));
            self.start_step(true, false);
            return Frame::Boundary;
        }
        self.is_gitlab |= body.starts_with("Running with gitlab-runner");
        if let Some(step) = self.step.as_mut().filter(|step| step.is_in_heading) {
            step.is_script |= body.starts_with("shell: ");
            step.is_in_heading = !body.starts_with("##[");
            if !body.starts_with("##[error]") {
                return Frame::Script;
            }
        }
        if matches!(body, "Post job cleanup." | "Running after_script") {
            self.end_segment(Segment::new("", Purpose::Handler, line));
            self.is_in_handler = true;
        } else if (body == "Cleaning up orphan processes" && self.step.is_some())
            || (body == "Job succeeded" && self.is_gitlab)
        {
            if !self.has_tolerated_step {
                self.close(line, JobOutcome::Passed, true);
            }
            self.is_over = self.is_confirmed;
        } else if let Some(outcome) = closing::of_ci(body).filter(|_| line.indent() <= 2) {
            self.close(line, outcome, true);
        } else {
            return Frame::Output;
        }
        Frame::Boundary
    }

    /// Makes the current segment, which has only its name so far, the start of a CI step.
    fn start_step(&mut self, is_script: bool, is_in_heading: bool) {
        if !self.is_confirmed {
            // The step before it passed, whatever it printed.
            (self.found.failed, self.found.end) = (None, None);
        }
        self.step = Some(CiStep { name: std::mem::take(&mut self.current.name), is_script, is_in_heading });
        self.has_worked_since_tests |= self.current.purpose == Purpose::Work;
        (self.work, self.suspect, self.is_in_handler, self.found.is_job) = (None, None, false, true);
    }
}
