//! Keeps the sections and tracks of one file, and follows the milestones that its lines show.

use super::matcher::{Match, Matcher, Outcome};
use super::tracker::Tracker;
use super::{Ending, Mark, Quote, Section};
use crate::component::Component;
use crate::record::Author;
use crate::signature::{Database, Milestone, Step};
use crate::text::{self, Entry, Level, Line, Time};

const MAX_SECTIONS: usize = 128;
/// Hosts beyond this many tracks in a section share theirs.
const MAX_TRACKS: usize = 128;

/// A section whose lines are still coming.
#[derive(Default)]
struct Open {
    cluster: Option<String>,
    trackers: Vec<Tracker>,
}

pub(super) struct Sections<'a> {
    database: &'a Database,
    /// Whether the file may mix the output of several programs, hosts and clusters.
    is_mixed: bool,
    all: Vec<Open>,
    /// The section and the track of the last line.
    section: usize,
    track: usize,
}

impl<'a> Sections<'a> {
    pub(super) fn new(database: &'a Database, is_mixed: bool) -> Self {
        Self { database, is_mixed, all: vec![Open::default()], section: 0, track: 0 }
    }

    /// Makes an author's track the current one. `first` is its first line, should it be new.
    #[inline(always)]
    pub(super) fn select(&mut self, author: Author<'_>, first: Mark) -> &mut Tracker {
        self.track = self.find(author.host, author.component, first);
        &mut self.all[self.section].trackers[self.track]
    }

    #[inline(always)]
    fn find(&mut self, host: Option<&[u8]>, component: Component, first: Mark) -> usize {
        match self.all[self.section].trackers.get(self.track) {
            Some(last) if last.is_of(host, component) => self.track,
            _ => self.find_another(host, component, first),
        }
    }

    fn find_another(&mut self, host: Option<&[u8]>, component: Component, first: Mark) -> usize {
        let trackers = &mut self.all[self.section].trackers;
        let position = |host| trackers.iter().position(|tracker| tracker.is_of(host, component));
        if let Some(known) = position(host) {
            return known;
        }
        let name = host
            .and_then(|host| std::str::from_utf8(host).ok())
            .filter(|name| name.len() < 256 && trackers.len() < MAX_TRACKS);
        position(name.map(str::as_bytes)).unwrap_or_else(|| {
            trackers.push(Tracker::new(name.map(str::to_owned), component, first));
            trackers.len() - 1
        })
    }

    /// Adds a line to the current track. `known` is what its message matches, if that is worked out.
    #[inline(always)]
    pub(super) fn scan(
        &mut self,
        line: &Line<'_>,
        entry: &Entry<'_>,
        known: Option<&Outcome>,
        matcher: &mut Matcher<'_>,
    ) {
        let Some(tracker) = self.all[self.section].trackers.get_mut(self.track) else { return };
        tracker.line(line, entry, known, matcher);
        if entry.level == Level::Fatal || !tracker.events.is_empty() {
            self.follow_milestones(line, entry, matcher);
        }
    }

    /// Adds to the current track only some matches of a line.
    pub(super) fn add(
        &mut self,
        line: &Line<'_>,
        entry: &Entry<'_>,
        matches: &[Match],
        matcher: &mut Matcher<'_>,
    ) {
        self.all[self.section].trackers[self.track].add(line, entry, matches, self.database);
        // If the line is fatal its first row says so, and a program exits only once.
        self.follow_milestones(line, &Entry { level: Level::Unknown, ..*entry }, matcher);
    }

    fn follow_milestones(&mut self, line: &Line<'_>, entry: &Entry<'_>, matcher: &mut Matcher<'_>) {
        let (section, track) = (self.section, self.track);
        let own = &self.all[section].trackers[track].track;
        if entry.level == Level::Fatal && own.component.is_system_pod() {
            // Among a runtime's dated lines, one with no date is what an export left of an older one.
            let is_dated = |time: Option<Time>| time.is_some_and(Time::has_year);
            if self.is_mixed || is_dated(entry.time) || !is_dated(own.first.time) {
                self.follow_run(Milestone::Exit, None, entry);
            }
        }
        while let Some(slot) = self.all[section].trackers[track].events.pop() {
            let hit = &self.all[section].trackers[track].track.hits[slot];
            let definition = &self.database.patterns[hit.pattern].definition;
            match definition.event {
                Some(event @ (Milestone::Create | Milestone::ContextSet | Milestone::Created))
                    if self.is_mixed =>
                {
                    let cluster = hit.capture("subject").map(str::to_owned);
                    if self.switch_section(event, cluster) {
                        // The line belongs to the section that it opens or closes.
                        let left = &mut self.all[section].trackers[track];
                        let hit = &mut left.track.hits[slot];
                        (hit.count, hit.last) = (hit.count - 1, hit.first.mark);
                        left.events.clear();
                        let author = Author { host: None, component: Component::Output };
                        let entered = self.select(author, Mark { line: line.number, time: entry.time });
                        entered.line(line, entry, None, matcher);
                        entered.events.clear();
                    }
                }
                Some(event @ (Milestone::Start | Milestone::Ready | Milestone::Stop | Milestone::Exit)) => {
                    self.follow_run(event, definition.about, entry);
                }
                _ => {}
            }
        }
    }

    /// Returns whether later lines go to another section than this one did.
    fn switch_section(&mut self, event: Milestone, cluster: Option<String>) -> bool {
        let before = self.section;
        let is_nameless = self.all[before].cluster.is_none();
        if is_nameless && !self.has_failed(before) {
            // What precedes the first cluster is about it: the tools' versions, `docker info`.
            self.all[before].cluster = cluster;
        } else if self.all.len() < MAX_SECTIONS && (event == Milestone::Create || is_nameless) {
            self.section = self.all.len();
            self.all.push(Open { cluster, trackers: Vec::new() });
        } else if cluster.is_some() {
            // Clusters that are made in parallel finish in any order.
            self.section = self.all.iter().rposition(|other| other.cluster == cluster).unwrap_or(before);
        }
        self.section != before
    }

    /// Whether kind has given up in a section, though it may not have got as far as naming its cluster.
    fn has_failed(&self, section: usize) -> bool {
        let mut hits = self.all[section].trackers.iter().flat_map(|tracker| &tracker.track.hits);
        hits.any(|hit| self.database.signature_of(hit.pattern).definition.step == Some(Step::Create))
    }

    /// `about` is the component that starts or ends, if it is not the one that says so.
    fn follow_run(&mut self, event: Milestone, about: Option<Component>, entry: &Entry<'_>) {
        let own = &self.all[self.section].trackers[self.track].track;
        let (mark, host, component) = (own.last, own.host.clone(), about.unwrap_or(own.component));
        let index = self.find(host.as_deref().map(str::as_bytes), component, mark);
        let track = &mut self.all[self.section].trackers[index].track;
        track.last = Mark { time: mark.time.or(track.last.time), ..mark };
        match event {
            Milestone::Start => {
                track.runs.start(mark);
                track.suspects.restart();
            }
            Milestone::Ready => track.runs.ready(mark),
            Milestone::Stop => drop(track.runs.end(mark, Ending::Stopped)),
            Milestone::Exit if track.runs.end(mark, Ending::Failed) => {
                track.runs.last_failure = Some(Box::new(Quote {
                    mark,
                    text: text::excerpt(entry.message, ""),
                    ..Quote::default()
                }));
                track.suspects.close(true);
            }
            _ => {}
        }
    }

    pub(super) fn finish(self) -> Vec<Section> {
        let finish = |Open { cluster, trackers }| {
            // Collecting in place would split the allocation, and leave a hole for each file.
            let mut tracks = Vec::with_capacity(trackers.len());
            tracks.extend(trackers.into_iter().map(Tracker::finish));
            tracks.iter_mut().for_each(|track| track.hits.retain(|hit| hit.count > 0));
            Section { cluster, tracks }
        };
        self.all.into_iter().map(finish).collect()
    }
}
