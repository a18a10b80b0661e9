//! The lines with which a CI system, make or a shell says that something has ended.

use crate::model::step::JobOutcome::{self, Cancelled, Failed, Passed};

/// How each CI system's closing line starts. A longer start comes before a shorter one that it begins with.
const CLOSINGS: [(&str, JobOutcome); 22] = [
    // GitHub Actions, without the `##[error]` of its log or the `Error: ` of its page.
    ("Process completed with exit code ", Failed),
    ("The operation was canceled", Cancelled),
    ("The runner has received a shutdown signal", Cancelled),
    ("The job has exceeded the maximum execution time", Cancelled),
    ("The job running on ", Cancelled),
    ("The action has timed out", Cancelled),
    ("The hosted runner", Cancelled),
    ("The self-hosted runner", Cancelled),
    // Azure Pipelines
    ("Bash exited with code ", Failed),
    // GitLab
    ("ERROR: Job failed: execution took longer", Cancelled),
    ("ERROR: Job failed: canceled", Cancelled),
    ("ERROR: Job failed", Failed),
    // Jenkins
    ("ERROR: script returned exit code ", Failed),
    ("Build step 'Execute shell' marked build as failure", Failed),
    ("Build timed out (after ", Cancelled),
    ("Timeout has been exceeded", Cancelled),
    ("Finished: FAILURE", Failed),
    ("Finished: ABORTED", Cancelled),
    ("Finished: SUCCESS", Passed),
    // CircleCI and Buildkite
    ("Exited with code exit status ", Failed),
    ("Too long with no output", Cancelled),
    ("🚨 Error: The command exited with status ", Failed),
];

/// A CI system's own word on a step or a job.
pub(super) fn of_ci(body: &str) -> Option<JobOutcome> {
    if body.starts_with("{\"component\":\"entrypoint\"") {
        return of_prow(body);
    }
    let text = body.strip_prefix("##[error]").or(body.strip_prefix("Error: ")).unwrap_or(body);
    // Any program may start a sentence as GitHub's runner does, but not mark it as an error too.
    if !(matches!(text.as_bytes(), [b'P' | b'T' | b'B' | b'E' | b'F', ..]) || text.starts_with('🚨'))
        || (text.starts_with("The ") && text.len() == body.len())
    {
        return None;
    }
    let is_timeout = text.starts_with("The action '") && text.contains(" has timed out");
    let outcome = CLOSINGS.iter().find(|(start, _)| text.starts_with(start)).map(|(_, outcome)| *outcome);
    outcome.or(is_timeout.then_some(Cancelled))
}

/// Prow's entrypoint logs in JSON.
fn of_prow(body: &str) -> Option<JobOutcome> {
    if body.contains("wrapped process failed: ") {
        return Some(Failed);
    }
    let is_stopped =
        body.contains("Process did not finish before ") || body.contains("Entrypoint received interrupt");
    is_stopped.then_some(Cancelled)
}

/// The target in `make[1]: *** [Makefile:12: test-e2e] Error 1`.
#[inline(always)]
pub(super) fn of_make(body: &str) -> Option<&str> {
    failed_target(body.strip_prefix("make").or_else(|| body.strip_prefix("gmake"))?)
}

fn failed_target(after_make: &str) -> Option<&str> {
    let (level, rest) = after_make.split_once(": *** ")?;
    if level.len() > "[99]".len() || rest.starts_with("Waiting for") {
        return None;
    }
    let place = rest.strip_prefix('[').and_then(|rest| rest.rsplit_once("] ")).map_or("", |(place, _)| place);
    place.rsplit(": ").next()
}

/// The status in an echoed `exit 1`, or in the `EXIT_VALUE=1` with which Prow's runner ends a job.
pub(super) fn of_shell(command: &str) -> Option<i32> {
    command.strip_prefix("exit ").or(command.strip_prefix("EXIT_VALUE="))?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::signature::{Database, Raised};

    #[test]
    fn each_line_that_a_signature_knows_as_a_failed_job_closes_one() {
        let database = Database::built_in().unwrap().with_examples();
        let signature = &database.signatures[database.raised(Raised::JobFailed).unwrap()];
        let examples = database.patterns_of(signature).iter().flat_map(|pattern| &pattern.definition.matches);
        let outcomes: Vec<_> = examples.map(|line| of_ci(line)).collect();
        assert!(
            !outcomes.is_empty() && outcomes.iter().all(|outcome| *outcome == Some(Failed)),
            "{outcomes:?}"
        );
    }
}
