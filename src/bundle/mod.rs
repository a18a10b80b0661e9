//! Packs redacted logs and their report into one zip.
//!
//! The input is read once, since it may be a pipe. While a member is scanned, its text is searched for
//! private values and put in the [`spool`]. Only when all of them are known is anything written.

mod archive;
mod names;
mod spool;
mod trim;

use std::io;
use std::path::Path;

use self::archive::Archive;
use self::spool::{Block, Recorder, Spool};
use crate::engine::{self, Options};
use crate::input::{self, Contents, Member, Progress, Scratch};
use crate::redact::Redactor;
use crate::report::Unread;
use crate::scan::{self, Summary};
use crate::{Database, Error, Input, Report, text, words};

/// The largest file that GitHub takes as an attachment.
const MAX_BYTES: u64 = 25_000_000;

/// How to bundle.
pub(crate) struct Settings<'a> {
    pub max_bytes: u64,
    /// Adds to the report what the input does not say, before it is redacted.
    pub amend: &'a dyn Fn(&mut Report),
}

impl Default for Settings<'_> {
    fn default() -> Self {
        Self { max_bytes: MAX_BYTES, amend: &|_| {} }
    }
}

/// A zip, and what there is to say of it. All of it is redacted.
#[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command describes a bundle"))]
pub(crate) struct Bundle {
    pub zip: Vec<u8>,
    pub report: Report,
    /// How many logs it holds.
    pub files: u64,
    pub trimmed: Vec<Unread>,
    pub left_out: Vec<Unread>,
    /// The bundle's own verdict and causes, if they are not those of its source.
    pub other_answer: Option<String>,
}

/// A member that goes into the bundle.
struct Log<'a> {
    member: &'a Member,
    summary: &'a Summary,
    blocks: &'a [Block],
}

/// The zip that `kinddx bundle` writes: the report and the logs, redacted, and trimmed to 25 MB.
///
/// # Errors
///
/// As for [`diagnose`](crate::diagnose()), or if even the lines that the diagnosis needs do not fit.
pub fn bundle(database: &Database, inputs: &[Input]) -> Result<Vec<u8>, Error> {
    Ok(pack(database, inputs, &Settings::default(), &Progress::default())?.zip)
}

/// Diagnoses the inputs and makes their bundle.
pub(crate) fn pack(
    database: &Database,
    inputs: &[Input],
    settings: &Settings<'_>,
    progress: &Progress,
) -> Result<Bundle, Error> {
    let spool = Spool::new(Scratch::new(inputs.iter().map(Input::held).sum()));
    let scanner = scan::Scanner::new(database);
    let Contents { members, bytes, skipped, damaged } = input::read(inputs, progress, &|member, reader| {
        let mut recorder = Recorder::new(&spool, text::decode(reader));
        let summary = scan::member(&scanner, member, &mut recorder)?;
        Ok((summary, recorder.finish()))
    })?;
    let (members, recordings): (Vec<_>, Vec<_>) =
        members.into_iter().map(|(member, (summary, recording))| ((member, summary), recording)).unzip();
    let mut contents = Contents { members, bytes, skipped, damaged };
    engine::list_damaged_reports(&mut contents);
    let mut report =
        crate::analyze::report(database, &mut contents, None, &Default::default(), &Default::default());
    (settings.amend)(&mut report);
    let trimming = trim::Relevance::new(&report);

    // The values of a plain report are numbered first, so that they have the same numbers here.
    let mut redactor = engine::redactor(database, &contents);
    redactor.report(&mut report.clone())?;
    let mut left_out = contents.skipped.clone();
    let mut recorded = Vec::new();
    for ((member, summary), recording) in contents.members.iter().zip(recordings) {
        let mut recording = recording.map_err(io_error)?;
        recording.found.search(member.path.as_bytes());
        redactor.learn(recording.found);
        match recording.blocks {
            Some(blocks) => recorded.push((member, summary, blocks)),
            None => left_out.push(Unread {
                file: member.shown.clone(),
                reason: "not text, so it cannot be redacted".to_owned(),
            }),
        }
    }
    redactor.report(&mut report)?;
    redact_list(&mut redactor, &mut left_out);

    let logs: Vec<_> =
        recorded.iter().map(|(member, summary, blocks)| Log { member, summary, blocks }).collect();
    let names = names::of(&logs, &mut redactor);
    let archive =
        Archive { database, spool: &spool, report: &report, logs: &logs, names: &names, left_out: &left_out };
    let (zip, trimmed) = fit(&archive, &trimming, &mut redactor, settings.max_bytes)?;
    // The bundle's own diagnosis needs as much memory as that of its source did.
    let files = logs.len() as u64;
    drop((logs, names));
    drop(recorded);
    drop(contents);
    let other_answer = Some(answer_of(database, &zip)).filter(|own| *own != answer(&report));
    Ok(Bundle { zip, report, files, trimmed, left_out, other_answer })
}

fn redact_list(redactor: &mut Redactor<'_>, list: &mut [Unread]) {
    for unread in list {
        (unread.file, unread.reason) = (redactor.string(&unread.file), redactor.string(&unread.reason));
    }
}

fn io_error(error: io::Error) -> Error {
    Error::io(Path::new("the bundle"), &error)
}

/// Sizes are only estimated until the zip is written, so this trims more until it fits.
fn fit(
    archive: &Archive<'_>,
    relevance: &trim::Relevance,
    redactor: &mut Redactor<'_>,
    max_bytes: u64,
) -> Result<(Vec<u8>, Vec<Unread>), Error> {
    // The spool is compressed less well than the zip.
    let mut budget = max_bytes.saturating_add(max_bytes / 4);
    loop {
        let caps = relevance.caps(archive.logs, budget);
        if let Some(written) = archive.write(&caps, redactor, max_bytes).map_err(io_error)? {
            return Ok(written);
        }
        if budget == 0 {
            return Err(Error::limit(format!(
                "the bundle is over {} even with only the lines that the diagnosis needs; give fewer paths",
                words::size(max_bytes)
            )));
        }
        budget = trim::size(archive.logs, &caps).min(budget).saturating_sub(max_bytes / 4 + 1);
    }
}

fn answer(report: &Report) -> String {
    let causes = report.causes.iter().map(|cause| cause.finding.id.as_str());
    [report.verdict.as_str()].into_iter().chain(causes).collect::<Vec<_>>().join(" ")
}

fn answer_of(database: &Database, zip: &[u8]) -> String {
    let options = Options { redact: false, ..Options::default() };
    match crate::diagnose(database, &[Input::bytes("bundle.zip", zip)], &options) {
        Ok(report) => answer(&report),
        Err(error) => error.to_string(),
    }
}
