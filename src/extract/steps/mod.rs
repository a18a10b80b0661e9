//! Finds the step or command at which a job failed, and the job's end.
//!
//! A log rarely says which command failed. It shows commands, some of which end with an error, and
//! perhaps a closing line. An error is tolerated if the job then goes on with its work. If only
//! clean-up and log dumps follow, that command is the one that failed.

mod ci;
mod closing;
mod command;
mod segment;
#[cfg(test)]
mod tests;

use self::ci::CiStep;
pub(super) use self::ci::Frame;
use self::command::Purpose;
use self::segment::Segment;
use super::output::{Line, bounded};
use crate::model::step::{FailedStep, JobEnd, JobOutcome, Steps};

/// The most closing lines that are kept.
const MAX_CLOSING: usize = 8;

#[derive(Default)]
pub(super) struct Reader {
    found: Steps,
    /// Whether the CI system has confirmed `found.failed`. make's or a script's failure may be retried.
    is_confirmed: bool,
    /// Whether a job has failed and ended. Other jobs may follow in the same file.
    is_over: bool,
    has_tolerated_step: bool,
    has_cluster: bool,
    has_worked_since_tests: bool,
    is_gitlab: bool,
    step: Option<CiStep>,
    /// Whether the last line may have opened a step.
    is_step_announced: bool,
    current: Segment,
    /// The last command that did real work.
    work: Option<Segment>,
    /// The command that ended with an error, after which no work was done.
    suspect: Option<Segment>,
    /// Whether the script's clean-up function is running after that error.
    is_in_handler: bool,
    /// Whether such a function has run since the last work, with or without an error before it.
    has_run_handler: bool,
}

impl Reader {
    /// Takes a line that is not the CI system's own. `is_tests` is whether a reader of tests has taken it too.
    #[inline(always)]
    pub(super) fn output(&mut self, line: &Line<'_>, is_tests: bool) {
        if self.is_over {
            return;
        }
        // A test that was killed has no end, so make's word on it seems to be more of its output.
        if line.indent() > 2 || (is_tests && closing::of_make(line.text).is_none()) {
            self.current.print(line, is_tests);
        } else {
            self.scripts_output(line);
        }
    }

    /// Takes a line that may be the echo of a command, or the word of make or kind.
    fn scripts_output(&mut self, line: &Line<'_>) {
        let body = line.body;
        if let Some(command) = command::echoed(body) {
            self.found.is_job = true;
            self.command(command, line);
        } else if let Some(command) = body.strip_prefix("$ ") {
            // GitLab echoes this way, but so does a person's prompt in a paste.
            self.command(command, line);
        } else if let Some(target) = closing::of_make(body) {
            self.make_failed(target, line);
        } else if body.starts_with("kubectl cluster-info --context kind-") {
            (self.has_cluster, self.has_worked_since_tests) = (true, true);
            self.go_on();
            self.end_segment(Segment::new("", Purpose::Work, line));
            (self.work, self.suspect) = (None, None);
        } else if !body.starts_with("[Pipeline] ") && !body.starts_with("##[endgroup]") {
            self.has_worked_since_tests |= body.starts_with("Creating cluster \"");
            self.current.print(line, false);
            let is_script = self.step.as_ref().is_some_and(|step| step.is_script);
            if body.starts_with("##[error]") && !is_script && !self.is_in_handler {
                self.close(line, JobOutcome::Failed, true);
            }
        }
    }

    /// Takes a test framework's verdict on a run that has just ended.
    pub(super) fn verdict(&mut self, has_passed: bool) {
        (self.current.has_failed_tests, self.has_worked_since_tests) = (!has_passed, false);
        self.found.is_job |= !has_passed;
        if !self.is_confirmed && (has_passed || self.found.failed.is_some()) {
            self.go_on();
        }
    }

    pub(super) fn has_worked_since_tests(&self) -> bool {
        self.has_worked_since_tests
    }

    fn command(&mut self, command: &str, line: &Line<'_>) {
        let purpose = command::purpose(command);
        if purpose == Purpose::Filter && self.current.is_silent() {
            return;
        }
        // `|| true` puts up with an error, and a command that is run again is being polled.
        self.current.is_tolerated = matches!(command, "true" | ":") || self.current.name == command;
        self.suspect.take_if(|suspect| suspect.name == command && !self.is_in_handler);
        self.has_run_handler =
            purpose == Purpose::Handler || (self.has_run_handler && purpose != Purpose::Work);
        match closing::of_shell(command) {
            Some(0) if command.starts_with("EXIT_VALUE") => self.close(line, JobOutcome::Passed, true),
            Some(1..) => {
                // A check that is followed by `exit` was only asking whether something else had failed.
                self.end_segment(Segment::new(command, Purpose::Shell, line));
                self.close(line, JobOutcome::Failed, command.starts_with("EXIT_VALUE"));
            }
            _ if command::ends_echo(command) => self.end_segment(Segment::new("", purpose, line)),
            _ => self.end_segment(Segment::new(command, purpose, line)),
        }
        self.is_in_handler |=
            purpose == Purpose::Handler && (self.suspect.is_some() || self.found.failed.is_some());
        if purpose == Purpose::Work && !self.is_in_handler && !self.is_confirmed {
            self.has_worked_since_tests = true;
            self.go_on();
        }
    }

    /// The job goes on with its work, so it has put up with whatever failed before.
    fn go_on(&mut self) {
        self.has_tolerated_step |= self.is_confirmed;
        (self.found.failed, self.found.end, self.suspect) = (None, None, None);
        (self.is_confirmed, self.is_in_handler) = (false, false);
    }

    fn end_segment(&mut self, next: Segment) {
        let ended = std::mem::replace(&mut self.current, next);
        // A script may word its own error: `echo "the cart is not ready"; exit 1`.
        let has_erred =
            ended.ends_with_error() || (ended.purpose == Purpose::Shell && ended.complaint().is_some());
        if has_erred && (!ended.is_tolerated || ended.has_failed_tests) && self.suspect.is_none() {
            self.suspect = Some(ended);
        } else if ended.purpose == Purpose::Work && !self.is_in_handler {
            self.work = Some(ended);
        }
    }

    fn make_failed(&mut self, target: &str, line: &Line<'_>) {
        let is_first = self.found.failed.is_none();
        if target.is_empty() {
            self.current.print(line, false);
        }
        self.close(line, JobOutcome::Failed, false);
        let step = self.step.as_ref().map(|step| &step.name);
        let is_vague = |failed: &&mut FailedStep| {
            failed.name.is_empty() || failed.name.starts_with("make ") || Some(&failed.name) == step
        };
        if let Some(failed) =
            self.found.failed.as_mut().filter(is_vague).filter(|_| is_first && !target.is_empty())
        {
            failed.name = bounded(&format!("make {target}"));
        }
    }

    /// Takes a closing line. `is_final` is whether it is the CI system's.
    fn close(&mut self, line: &Line<'_>, outcome: JobOutcome, is_final: bool) {
        let quoted = line.with(line.body).to_output();
        self.found.is_job = true;
        if self.is_over || (outcome == JobOutcome::Passed && self.is_confirmed) {
            return;
        }
        if outcome == JobOutcome::Passed {
            self.go_on();
            self.found.end = Some(JobEnd { outcome, lines: vec![quoted] });
            return;
        }
        // A step that only cleans up may be allowed to fail, and the real failure may come later.
        let is_work = |name: &str| command::purpose(name) == Purpose::Work;
        let is_in_work = self.step.as_ref().is_some_and(|step| is_work(&step.name)) && !self.is_in_handler;
        let is_outweighed = |failed: &FailedStep| {
            self.is_confirmed
                && is_in_work
                && self.current.starts_after(failed.last_line)
                && !is_work(&failed.name)
                && command::purpose(&failed.name) != Purpose::Shell
        };
        if self.found.failed.as_ref().is_none_or(is_outweighed) {
            let mut failed = self.take_culprit().into_step(Some(&quoted));
            failed.is_certain = true;
            if outcome == JobOutcome::Cancelled {
                failed.window.to = line.printed().map(|(time, _)| time).or(failed.window.to);
            }
            (self.found.failed, self.found.end) = (Some(self.named(failed)), None);
        }
        self.is_confirmed |= is_final;
        let end = self.found.end.get_or_insert(JobEnd { outcome, lines: Vec::new() });
        // A signal ends make before the runner says why it was sent.
        if outcome == JobOutcome::Cancelled
            && end.lines.last().is_none_or(|last| line.number <= last.number + MAX_CLOSING as u64)
        {
            end.outcome = JobOutcome::Cancelled;
        }
        if end.lines.len() < MAX_CLOSING {
            end.lines.push(quoted);
        }
    }

    fn take_culprit(&mut self) -> Segment {
        let current = std::mem::take(&mut self.current);
        let may_fail = matches!(current.purpose, Purpose::Work | Purpose::Check) || current.is_unechoed();
        // In `curl URL | tar xz`, only tar says what went wrong.
        let speaks_for_work = current.names_itself_in_an_error()
            && !self.has_run_handler
            && self.work.as_ref().is_some_and(Segment::is_silent);
        let is_likely = (may_fail || speaks_for_work) && !self.is_in_handler;
        match (self.suspect.take(), self.work.take()) {
            (Some(suspect), _) => suspect,
            (None, Some(work)) if !is_likely && !current.ends_with_error() => work,
            _ => current,
        }
    }

    /// Gives a failure with no echoed command the name of its CI step.
    fn named(&self, mut failed: FailedStep) -> FailedStep {
        if let Some(step) = self.step.as_ref().filter(|_| failed.name.is_empty()) {
            failed.name.clone_from(&step.name);
        }
        failed
    }

    pub(super) fn finish(mut self) -> Steps {
        if self.found.failed.is_none() && self.found.end.is_none() && (self.found.is_job || self.has_cluster)
        {
            // A command such as `kubectl get` ended the script if nothing but its exit handler came after it.
            let has_ended_script =
                if self.suspect.is_some() { self.is_in_handler } else { !self.has_run_handler };
            self.end_segment(Segment::default());
            let is_likely = |suspect: &Segment| {
                suspect.purpose == Purpose::Work
                    || (suspect.purpose == Purpose::Aftermath && has_ended_script)
            };
            let suspect = self.suspect.take().filter(is_likely);
            self.found.failed = suspect.map(|suspect| self.named(suspect.into_step(None)));
        }
        self.found
    }
}
