//! `kinddx github runs`

use std::process::ExitCode;
use std::sync::atomic::Ordering::Relaxed;

use clap::Args;
use jiff::{SignedDuration, Timestamp};

use super::{Artifacts, Connection, comment, connect};
use crate::cli::output::Destinations;
use crate::cli::triage::{Format, write};
use crate::cli::{Global, progress, warn};
use crate::github::{FailedJob, JobReader, Part, Repository, Run, Search, Section, Store, part_of_kind};
use crate::triage::{self, Triage};
use crate::words::counted;

#[derive(Args)]
pub(super) struct Arguments {
    /// How far back to go: hours, days or weeks, as in 12h, 7d or 2w, or a date such as 2026-03-01
    #[arg(long, value_name = "WHEN", default_value = "7d", value_parser = since)]
    since: Timestamp,
    /// Only the runs of this workflow, such as e2e.yml
    #[arg(long, value_name = "FILE")]
    workflow: Option<String>,
    /// Only the runs for this branch
    #[arg(long, value_name = "NAME")]
    branch: Option<String>,
    /// Keep the triage in one comment on this issue
    #[arg(long, value_name = "ISSUE")]
    comment: Option<String>,
    #[command(flatten)]
    artifacts: Artifacts,
    #[command(flatten)]
    connection: Connection,
    #[command(flatten)]
    output: Destinations<Format>,
}

fn since(text: &str) -> Result<Timestamp, &'static str> {
    let ago = |(unit, hours): (char, i64)| {
        let count: u16 = text.strip_suffix(unit)?.parse().ok()?;
        let now = Timestamp::from_second(Timestamp::now().as_second()).ok()?;
        now.checked_sub(SignedDuration::from_hours(hours * i64::from(count))).ok()
    };
    let relative = [('h', 1), ('d', 24), ('w', 7 * 24)].into_iter().find_map(ago);
    relative
        .or_else(|| format!("{text}T00:00:00Z").parse().ok())
        .ok_or("write it as 12h, 7d, 2w or 2026-03-01")
}

pub(super) fn run(arguments: &Arguments, global: &Global) -> anyhow::Result<ExitCode> {
    let Arguments { connection, output, .. } = arguments;
    output.check(global.signatures.iter())?;
    let client = connect(connection.timeout, arguments.comment.is_some())?;
    anyhow::ensure!(client.has_token(), "the logs of a run need a token in GITHUB_TOKEN or GH_TOKEN");
    let repository = &Repository::given(connection.repo.as_deref())?;
    let thread =
        arguments.comment.as_ref().map(|issue| client.site.thread(issue, connection.repo.as_deref()));
    let thread = thread.transpose()?;
    let database = &global.database()?;
    let store = Store::open(&client.site, repository)?;
    let (workflow, branch) = (arguments.workflow.as_deref(), arguments.branch.as_deref());
    let runs = client.failed_runs(repository, &Search { since: arguments.since, workflow, branch })?;
    let reader =
        JobReader { client: &client, database, repository, artifact_words: &arguments.artifacts.words };

    let (mut unrelated, mut involved, mut unread) = (0, 0, 0);
    let triage = progress::of_runs(runs.len(), |progress| {
        Triage::new(runs.iter().flat_map(|run| {
            let mut entries = Vec::new();
            match jobs_of(run, &reader, &store) {
                Ok(jobs) => {
                    for FailedJob { url, report, .. } in jobs {
                        match (part_of_kind(&report), report.inputs.damaged.first()) {
                            (Part::Absent, None) => unrelated += 1,
                            (Part::Absent, Some(lost)) => {
                                entries.push((url, Err(format!("{}: {}", lost.file, lost.reason))));
                            }
                            (part, _) => {
                                involved += u64::from(part == Part::Involved);
                                entries.push((url, Ok(report)));
                            }
                        }
                    }
                }
                Err(error) => {
                    entries.push((client.site.page_of_run(repository, run.id), Err(format!("{error:#}"))))
                }
            }
            unread += entries.iter().filter(|(_, report)| report.is_err()).count();
            progress.done.fetch_add(1, Relaxed);
            entries
        }))
    });
    warn(&format!(
        "{} of {repository} since {}; left out {} whose logs do not show kind",
        counted(runs.len() as u64, "failed run"),
        arguments.since,
        counted(unrelated, "job")
    ));
    let code = write(&triage, output, global)?;
    // Runs that were not read may hold the failures that an earlier comment lists.
    if let Some(thread) = thread.filter(|_| involved > 0 || unread == 0) {
        let key =
            format!("triage {repository} {} {}", workflow.unwrap_or_default(), branch.unwrap_or_default());
        let section = Section { key, commit: None, text: (involved > 0).then(|| triage::markdown(&triage)) };
        comment(&client, &thread, &section, connection.author.as_deref())?;
    }
    Ok(code)
}

fn jobs_of(run: &Run, reader: &JobReader<'_>, store: &Store) -> anyhow::Result<Vec<FailedJob>> {
    if let Some(jobs) = store.load(run) {
        return Ok(jobs);
    }
    let jobs = reader.failed_jobs(run, None)?;
    if let Err(error) = store.save(run, &jobs) {
        warn(&format!("cannot keep the reports of run {}: {error}", run.id));
    }
    Ok(jobs)
}
