//! Reduces each member, start to end, to a summary of bounded size.

mod endings;
mod indexes;
mod matcher;
mod parsed;
mod pipeline;
mod pods;
#[cfg(test)]
mod reference;
mod router;
mod runs;
mod sections;
mod summary;
mod suspects;
mod suspicion;
mod tracker;
mod turns;

use std::io::{Cursor, Read};

pub(crate) use self::endings::LogEnd;
pub(crate) use self::pipeline::Scanner;
pub(crate) use self::pods::{ContainerRun, Note, PodLines, PodLog, ShortId};
use self::router::Context;
pub(crate) use self::runs::{Ending, Run, Runs};
pub(crate) use self::summary::{Hit, Mark, Quote, Section, Span, Summary, Track};
use self::summary::{Rare, shrink};
pub(crate) use self::suspects::Suspect;
use crate::check::config::{self, Config, MAX_CONFIG};
use crate::check::host::Host;
use crate::component::Component;
use crate::extract::frameworks::{Document, Format};
use crate::extract::inspect::{Container, kubernetes_version};
use crate::extract::{Extracted, prow};
use crate::input::is_report;
use crate::input::{FileKind, Member, Unfit};
use crate::record::{self, Layout, PodName};
use crate::text::{self, MAX_PASTE};

const NOT_TEXT: &str = "not text (UTF-8, or UTF-16 with a byte order mark), nor an archive that kinddx reads";
const BARE_CR: &str = "its lines end with a carriage return alone; convert it with `tr '\\r' '\\n'`";
/// containerd's first line, which gives away the journal's time zone, is within this many bytes.
const JOURNAL_HEAD: usize = 16 << 10;
const AUDIT_EVENT: &[u8] = br#"{"kind":"Event","apiVersion":"audit.k8s.io/"#;

/// Scans one member, or says why it holds no logs.
pub(crate) fn member(
    scanner: &Scanner<'_>,
    member: &Member,
    reader: &mut dyn Read,
) -> Result<Summary, Unfit> {
    let mut reader = text::decode(reader);
    let place = &member.place;
    let mut summary = Summary::default();
    let mut head = Vec::with_capacity(text::SAMPLE);
    let is_read_whole = place.may_be_pasted()
        || matches!(place.kind, FileKind::Host | FileKind::Inspect | FileKind::KubernetesVersion);
    let length = match place.kind {
        _ if is_read_whole => MAX_PASTE,
        FileKind::Node(Component::Other) => JOURNAL_HEAD,
        _ => text::SAMPLE,
    };
    // A member's reader has no faults: it ends early instead.
    let _ = (&mut reader).take(length as u64).read_to_end(&mut head);
    let component = match &place.kind {
        FileKind::Loose if text::is_binary(&head) || head.starts_with(&[0; text::SAMPLE]) => {
            return Err(Unfit::Skipped(NOT_TEXT));
        }
        FileKind::Loose if is_report(&head) => {
            return Err(Unfit::Skipped("a kinddx report, which is not evidence"));
        }
        FileKind::Loose if head.starts_with(AUDIT_EVENT) => {
            return Err(Unfit::Skipped("an API server's audit log, which is not evidence"));
        }
        FileKind::Loose if let Some(format) = Format::of(&head) => {
            return Ok(test_report(scanner, Document::read(format, &mut Cursor::new(head).chain(reader))));
        }
        FileKind::Loose if config::is_config(member, &head) => {
            let _ = (&mut reader).take((MAX_CONFIG + 1 - head.len()) as u64).read_to_end(&mut head);
            if head.len() > MAX_CONFIG {
                return Err(Unfit::PastLimit("4 MiB for a config"));
            }
            summary.configs.push(Config::read(member, &head)?);
            Component::Config
        }
        FileKind::Loose => {
            summary.configs = Config::quoted_in(&head);
            summary.run = prow::read(&member.path, &head).map(Box::new);
            Component::Output
        }
        FileKind::Host if member.path.ends_with("host.json") => {
            summary.host = Host::read(&head).map(Box::new);
            // Its values are for the checks to judge, not for patterns.
            Component::Config
        }
        FileKind::Node(component) if *component == Component::Other && place.may_be_pasted() => {
            Component::Output
        }
        FileKind::Node(component) => *component,
        FileKind::Pod(pod) => pod.component(),
        FileKind::Host => Component::Runtime,
        FileKind::Inspect => {
            summary.container = Container::parse(&head).map(Box::new);
            Component::Runtime
        }
        FileKind::KubernetesVersion => {
            summary.kubernetes = kubernetes_version(&head);
            Component::Runtime
        }
    };
    if component.is_evidence() && text::is_binary(&head) {
        return Err(Unfit::Damaged(NOT_TEXT));
    }
    if component.is_evidence() && text::has_only_carriage_returns(&head) {
        return Err(Unfit::Damaged(BARE_CR));
    }
    let mut context = Context::default();
    summary.zone_offset = record::zone_offset(&head);
    if place.kind == FileKind::Loose {
        context.pod = PodName::of_path(&member.path);
        summary.pod = context.pod.clone().map(Box::new);
    }
    if place.may_be_pasted() && component != Component::Config {
        if head.len() < MAX_PASTE {
            head = text::unquote(&head);
            context.wrapped = text::wrapped_lines(&head);
        }
        head = record::unfold_long_lines(head);
    }
    let layout = Layout { default: component, mixed: place.may_be_pasted() };
    summary.layout = layout;
    let (sections, extracted) = scanner.scan(layout, context, &mut Cursor::new(head).chain(reader));
    (summary.sections, summary.extracted) = (sections, Rare(layout.mixed.then(|| Box::new(extracted))));
    // `containers/` repeats `pods/`, so a last line that is no error need not be kept twice.
    if matches!(&place.kind, FileKind::Pod(pod) if pod.run.is_none()) {
        let tracks = summary.sections.iter_mut().flat_map(|section| &mut section.tracks);
        let is_plain = |end: &LogEnd| end.words.trace.is_none() && end.words.errors.is_empty();
        tracks
            .filter(|track| track.endings.iter().all(is_plain))
            .for_each(|track| track.endings = Box::default());
    }
    shrink(&mut summary.sections);
    Ok(summary)
}

/// Of a test report, only what the failed tests said is scanned as a log.
fn test_report(scanner: &Scanner<'_>, mut report: Document) -> Summary {
    let layout = Layout::default();
    let (mut sections, printed) = scanner.scan(layout, Context::default(), &mut report.failures);
    shrink(&mut sections);
    let extracted = Extracted { tests: report.tests, steps: Default::default(), ..printed };
    Summary {
        sections,
        extracted: Rare(Some(Box::new(extracted))),
        damage: report.damage,
        ..Summary::default()
    }
}
