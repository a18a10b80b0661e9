//! The lines of one component in one file, and what they cover.

use super::clock::Clock;
use super::event::Event;
use crate::component::Component;
use crate::extract::Extracted;
use crate::input::{FileKind, Member, Pod};
use crate::report::Evidence;
use crate::scan::{Hit, Mark, Quote, Run, Section, Suspect, Track};
use crate::signature::{Database, Milestone};
use crate::text::Time;

/// A source's place in [`super::Cluster::sources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SourceId(pub(super) usize);

/// A file's lines from one `kind create cluster` up to the next. Most files are one section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SectionId {
    /// The file's place in [`super::Incident::files`].
    pub file: usize,
    pub index: usize,
}

/// How much of what happened a source holds. Most rules turn on this.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Coverage {
    /// All that the component logged up to [`Source::end`], as in an export. An error that does not
    /// come again has stopped.
    Complete,
    /// What a pod's container had logged when `kubectl logs` asked. It holds the start-up errors of a
    /// healthy pod, and says nothing of the node around it.
    Snapshot,
    /// Lines that a person or a CI job picked. Whatever is not there may still have happened.
    Excerpt,
}

#[derive(Clone)]
pub(crate) struct Source<'a> {
    pub id: SourceId,
    pub file: &'a Member,
    /// The objects, tests and steps that its file prints.
    pub extracted: &'a Extracted,
    pub section: SectionId,
    pub node: Option<&'a str>,
    /// Who wrote it. For lines with no prefix, that is the only component that the lines around them
    /// name, or else [`Component::Output`].
    pub component: Component,
    pub coverage: Coverage,
    /// Until when its silence shows that nothing happened. See [`super::clock`].
    pub end: Option<Time>,
    /// Whether it is from a failed `kind create cluster` that a later one made good.
    pub retried: bool,
    pub(super) database: &'a Database,
    pub(super) lines: &'a Section,
    pub(super) track: &'a Track,
    /// The components that the lines around bare ones name, as a set of [`Component::bit`].
    pub(super) named: u32,
    /// When the node's container was made.
    pub(super) created: Option<Time>,
    pub(super) clock: Clock,
    /// The places among the track's hits of those whose conditions do not hold, in order.
    pub(super) refused: Vec<usize>,
}

impl<'a> Source<'a> {
    pub(crate) fn is_exported(&self) -> bool {
        self.coverage == Coverage::Complete
    }

    /// Whether its lines have no prefix that says whose they are, as kind's own have not.
    pub(crate) fn is_bare(&self) -> bool {
        self.track.component == Component::Output
    }

    /// Whether its lines have the journal's stamps, which give neither year nor zone.
    pub(crate) fn is_journal(&self) -> bool {
        self.track.host.is_some() || (self.is_exported() && self.pod().is_none())
    }

    pub(crate) fn clock(&self) -> Clock {
        self.clock
    }

    /// The container whose log it is.
    pub(crate) fn pod(&self) -> Option<&'a Pod> {
        match &self.file.place.kind {
            FileKind::Pod(pod) => Some(pod),
            _ => None,
        }
    }

    /// A position that the scan kept, with its time on the cluster's clock.
    pub(crate) fn mark(&self, mark: Mark) -> Mark {
        Mark { time: mark.time.map(|time| self.clock.resolve(time)), ..mark }
    }

    pub(crate) fn first(&self) -> Mark {
        self.mark(self.track.first)
    }

    pub(crate) fn last(&self) -> Mark {
        self.mark(self.track.last)
    }

    /// Seconds from a position to the end of what the source covers.
    pub(crate) fn age(&self, mark: Mark) -> Option<i64> {
        Some(self.end?.since(mark.time?))
    }

    /// Whether a position that the scan kept is from a cluster that was exported into the same
    /// folder before this one was made. Only a line with a year of its own can show that.
    pub(crate) fn is_stale(&self, mark: Mark) -> bool {
        matches!((mark.time, self.created), (Some(time), Some(created)) if time.has_year() && time < created)
    }

    /// Whether none of it is about this attempt at this cluster.
    pub(crate) fn is_past(&self) -> bool {
        self.retried || (self.is_stale(self.track.first) && self.is_stale(self.track.last))
    }

    /// Whether an export has its lines in a better place too: `journal.log` repeats `kubelet.log`,
    /// and `containers/` repeats `pods/`.
    pub(crate) fn is_copy(&self) -> bool {
        match &self.file.place.kind {
            FileKind::Node(component) => *component == Component::Other,
            FileKind::Pod(pod) => pod.run.is_none(),
            _ => false,
        }
    }

    /// What the patterns matched, where their conditions hold.
    pub(crate) fn events(&'a self) -> impl Iterator<Item = Event<'a>> {
        let hits = self.track.hits.iter().enumerate();
        hits.filter(|(at, _)| self.refused.binary_search(at).is_err()).map(|(_, hit)| self.event(hit))
    }

    pub(super) fn event(&'a self, hit: &'a Hit) -> Event<'a> {
        Event { source: self, pattern: &self.database.patterns[hit.pattern], hit }
    }

    pub(crate) fn milestones(&'a self, kind: Milestone) -> impl Iterator<Item = Event<'a>> {
        self.events().filter(move |event| event.milestone() == Some(kind))
    }

    /// The first few and the last few runs that its own lines show.
    pub(crate) fn runs(&self) -> impl DoubleEndedIterator<Item = Run> {
        self.track.runs.kept.iter().map(|run| Run {
            start: run.start.map(|mark| self.mark(mark)),
            ready: run.ready.map(|mark| self.mark(mark)),
            end: run.end.map(|(mark, ending)| (self.mark(mark), ending)),
        })
    }

    pub(crate) fn first_ready(&self) -> Option<Mark> {
        self.track.runs.first_ready.map(|mark| self.mark(mark))
    }

    pub(crate) fn last_ready(&self) -> Option<Mark> {
        self.track.runs.last_ready.map(|mark| self.mark(mark))
    }

    /// The line that told of the last failed run.
    pub(crate) fn last_failure(&self) -> Option<&'a Quote> {
        self.track.runs.last_failure.as_deref()
    }

    /// Whether any of its lines is about a pod.
    pub(crate) fn names_pods(&self) -> bool {
        self.track.pods.is_some()
    }

    /// Whether its last line reads like an error.
    pub(crate) fn ends_with_error(&self) -> bool {
        self.track.last_error == self.track.last.line
    }

    /// The error lines that no signature accounts for, one for each wording. Their positions are as
    /// the scan kept them: see [`Self::mark`].
    pub(crate) fn errors(&self) -> &'a [Suspect] {
        &self.track.suspects.kept
    }

    /// The fingerprints of its error lines, of which it remembers more than it quotes.
    pub(crate) fn fingerprints(&self) -> impl Iterator<Item = u64> {
        self.track.suspects.fingerprints()
    }

    /// One of its lines, as a report quotes it.
    pub(crate) fn evidence(&self, quote: &Quote, count: u64) -> Evidence {
        Evidence {
            file: self.file.shown.clone(),
            line: quote.mark.line,
            text: quote.text.clone(),
            count,
            node: self.node.map(str::to_owned),
            time: self.mark(quote.mark).time.map(|time| time.to_string()),
            before: quote.before.clone(),
            after: quote.after.clone(),
            ..Evidence::default()
        }
    }
}
