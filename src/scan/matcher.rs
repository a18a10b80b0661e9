//! Tries the patterns on a message, and remembers what recent messages came to.

use std::hash::{BuildHasher, Hash, Hasher};
use std::num::NonZeroU64;
use std::ops::Range;

use foldhash::fast::{FixedState, RandomState};

use super::indexes::Indexes;
use crate::component::Component;
use crate::extract::{CueSearch, Cues};
use crate::signature::{Database, Pattern, Role, Shows};
use crate::text::{self, Level};

/// Logs repeat themselves, so outcomes are remembered. Their table starts small, as most inputs are.
const FEWEST_MEMOS: usize = 1024;
const MOST_MEMOS: usize = 4096;
/// How many matches an outcome has room for.
const ROOM: usize = 3;

/// A pattern that matches a message.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Match {
    pub pattern: u16,
    pub subject: Subject,
}

/// A hash of the captures that keep a pattern's hits apart, or 0. With 32 bits, two of 20,000 pods would
/// share one in every twentieth log.
pub(super) type Subject = [u8; 6];
pub(super) const NO_SUBJECT: Subject = [0; 6];

impl Hash for Match {
    #[inline]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        let ([a, b], [c, d, e, f, g, h]) = (self.pattern.to_le_bytes(), self.subject);
        hasher.write_u64(u64::from_le_bytes([a, b, c, d, e, f, g, h]));
    }
}

/// What a message comes to.
#[derive(Clone, Copy, Default)]
pub(super) struct Outcome {
    pub key: Key,
    matches: [Match; ROOM],
    count: u32,
    pub level: Level,
    /// Whether its level says that it is an error, or it has none and its words do.
    pub is_error: bool,
    /// Whether a match accounts for it, so that it is no suspect.
    pub is_accounted: bool,
    /// Whether there is nothing to do with it but count it, whatever came before.
    pub is_routine: bool,
    /// Worked out ahead, for a likely suspect.
    pub fingerprint: Option<NonZeroU64>,
}

impl Outcome {
    /// Its matches, unless there are so many that only [`Matcher::find`] can give them.
    #[inline]
    pub(super) fn matches(&self) -> Option<&[Match]> {
        self.matches.get(..self.count as usize)
    }
}

/// Stands for a message, its component and its level. It is a hash of 64 bits whose seed is new in each
/// process, so that no log can be written to collide.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Key(u64);

/// Its answers depend on nothing that it has seen, so any thread's will do for any line.
pub(super) struct Matcher<'a> {
    pub database: &'a Database,
    /// It looks for the tiny anchors too, so that a line is searched once for both.
    pub cue_search: CueSearch,
    indexes: Indexes<'a>,
    hasher: RandomState,
    /// Each in the one place that its key has.
    memos: Vec<Outcome>,
    /// How many messages had no memo.
    pub misses: usize,
    /// For how many more blocks the memos are not worth a look.
    pub blocks_without_memos: u32,
    /// All those of the last message that was worked out.
    matches: Vec<Match>,
    /// The patterns whose anchors are in the messages that are being worked out.
    anchored: Vec<usize>,
    /// The rows that are searched and not yet settled, each with its part of those.
    unsettled: Vec<(usize, Component, Range<usize>)>,
    unescaped: Vec<u8>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(database: &'a Database) -> Self {
        Self {
            database,
            cue_search: CueSearch::new(database.anchors.tiny()),
            indexes: Indexes::new(database),
            hasher: RandomState::default(),
            memos: vec![Default::default(); FEWEST_MEMOS],
            misses: 0,
            blocks_without_memos: 0,
            matches: Vec::new(),
            anchored: Vec::new(),
            unsettled: Vec::new(),
            unescaped: Vec::new(),
        }
    }

    #[inline(always)]
    pub(super) fn key(&self, message: &[u8], component: Component, level: Level) -> Key {
        let mut hasher = self.hasher.build_hasher();
        hasher.write(message);
        Key(hasher.finish() ^ ((component as u64) << 32 | (level as u64) << 40))
    }

    /// An outcome that is the message's if it has its key.
    #[inline(always)]
    pub(super) fn guess(&self, key: Key) -> &Outcome {
        &self.memos[self.place(key)]
    }

    fn place(&self, key: Key) -> usize {
        key.0 as usize & (self.memos.len() - 1)
    }

    #[inline(never)]
    pub(super) fn outcome(
        &mut self,
        key: Key,
        message: &[u8],
        component: Component,
        level: Level,
    ) -> Outcome {
        if self.guess(key).key == key {
            return *self.guess(key);
        }
        self.misses += 1;
        if self.misses * 2 > self.memos.len() && self.memos.len() < MOST_MEMOS {
            // A key's place in the larger table is its old one, or that in the new half.
            self.memos.extend_from_within(..);
        }
        let (place, outcome) = (self.place(key), Outcome { key, ..self.work_out(message, component, level) });
        if outcome.matches().is_some() {
            self.memos[place] = outcome;
        }
        outcome
    }

    /// The outcome, and all its matches.
    pub(super) fn find(&mut self, message: &[u8], component: Component, level: Level) -> (&[Match], Outcome) {
        let outcome = self.outcome(self.key(message, component, level), message, component, level);
        (outcome.matches().and(self.guess(outcome.key).matches()).unwrap_or(&self.matches), outcome)
    }

    fn work_out(&mut self, message: &[u8], component: Component, level: Level) -> Outcome {
        self.indexes.index(component, [message].into_iter()).find(message, component, &mut self.anchored);
        let outcome = self.try_anchored(message, 0..self.anchored.len(), component, level);
        self.anchored.clear();
        outcome
    }

    /// Adds an outcome for each message, with no look at the memos. Most have no anchor and are no error. The
    /// outcomes of the others are right only after [`Self::settle`].
    #[inline(always)]
    pub(super) fn search<'m>(
        &mut self,
        messages: impl ExactSizeIterator<Item = (&'m [u8], Cues, Level)> + Clone,
        component: Component,
        outcomes: &mut Vec<Outcome>,
    ) {
        let anchors = self.indexes.index(component, messages.clone().map(|(message, ..)| message));
        let (first, is_accounted) = (outcomes.len(), component == Component::Workload);
        outcomes.extend(messages.enumerate().map(|(index, (message, cues, level))| {
            let start = self.anchored.len();
            anchors.add_knowing(message, cues.lacks_output, component, &mut self.anchored);
            if self.anchored.len() > start || !matches!(level, Level::Info | Level::Warning) {
                self.unsettled.push((first + index, component, start..self.anchored.len()));
            }
            Outcome { level, is_accounted, is_routine: !text::opens_value(message), ..Outcome::default() }
        }));
    }

    /// Tries the patterns that [`Self::search`] has found. `message` gives that of a row.
    pub(super) fn settle<'m>(&mut self, message: impl Fn(usize) -> &'m [u8], outcomes: &mut [Outcome]) {
        for index in 0..self.unsettled.len() {
            let (row, component, anchored) = self.unsettled[index].clone();
            outcomes[row] = self.try_anchored(message(row), anchored, component, outcomes[row].level);
        }
        self.unsettled.clear();
        self.anchored.clear();
    }

    /// `anchored` is the message's part of [`Self::anchored`].
    #[inline(always)]
    fn try_anchored(
        &mut self,
        message: &[u8],
        anchored: Range<usize>,
        component: Component,
        level: Level,
    ) -> Outcome {
        self.matches.clear();
        let patterns = &self.database.patterns;
        let (mut is_accounted, mut needs_line) = (false, false);
        let (mut text, mut scratch) = (message, Some(&mut self.unescaped));
        for &id in self.anchored[anchored].iter().filter(|&&id| patterns[id].admits(component, level)) {
            let pattern = &patterns[id];
            if let Some(scratch) = scratch.take_if(|_| pattern.needs_unescaping()) {
                text = text::unescape(message, scratch);
            }
            let subject =
                if pattern.is_only_anchor() { Some(NO_SUBJECT) } else { subject_of_match(pattern, text) };
            if let Some(subject) = subject {
                self.matches.push(Match { pattern: id as u16, subject });
                is_accounted |= accounts(pattern, component);
                let is_step = pattern.definition.shows.is_some_and(|shows| !shows.is_note());
                needs_line |= pattern.definition.event.is_some() || is_step;
            }
        }
        let is_application = component == Component::Workload;
        let is_error = (component.is_evidence() || is_application)
            && match level {
                Level::Unknown => text::has_error_word(message) && !text::is_stack_frame(message),
                level => level >= Level::Error,
            };
        // An application's error is kept as its last words, and is no suspect for the cluster.
        is_accounted |= is_application;
        needs_line |= is_application && is_error;
        let is_suspect = is_error && !is_accounted;
        let is_plain = !matches!(level, Level::Unknown | Level::Fatal) && !text::opens_value(message);
        Outcome {
            key: Key::default(),
            matches: std::array::from_fn(|index| self.matches.get(index).copied().unwrap_or_default()),
            count: self.matches.len() as u32,
            level,
            is_error,
            is_accounted,
            is_routine: is_plain && !is_suspect && !needs_line && self.matches.len() <= ROOM,
            fingerprint: is_suspect.then(|| NonZeroU64::new(text::fingerprint(message))).flatten(),
        }
    }
}

/// Tries a pattern on a message that holds its anchor.
#[inline(never)]
fn subject_of_match(pattern: &Pattern, unescaped: &[u8]) -> Option<Subject> {
    let note = pattern.definition.shows.filter(|shows| shows.is_note());
    if note.is_none() && !pattern.is_known_as_keyed() {
        if !pattern.accepts(unescaped) {
            return None;
        } else if !pattern.is_keyed() {
            return Some(NO_SUBJECT);
        }
    }
    let mut hasher = FixedState::default().build_hasher();
    // `Pattern::is_keyed` has fewer names: the others only tell apart the hits of a pattern that is keyed.
    let is_key = |name: &str| match name {
        "subject" | "node" | "container" | "namespace" | "object" | "webhook" | "service" => true,
        "uid" => note.is_some_and(|shows| shows != Shows::ObjectSeen),
        _ => pattern.role == Role::Fact,
    };
    if !pattern.accepts_with_captures(unescaped, is_key, |name, value| (name, value).hash(&mut hasher)) {
        return None;
    }
    if note == Some(Shows::ObjectError) {
        // A fingerprint reads only the first words, and the reason of a wrapped error is in its last part.
        let error = pattern.past_preamble(unescaped);
        let mut start = 0;
        for end in memchr::memchr_iter(b':', error).chain([error.len()]) {
            text::constant_words(&error[start..end]).for_each(|word| hasher.write(word));
            hasher.write_u8(b':');
            start = end + 1;
        }
    }
    let [a, b, c, d, e, f, ..] = hasher.finish().to_le_bytes();
    Some([a | 1, b, c, d, e, f])
}

/// Whether a match leaves nothing about its line to explain.
fn accounts(pattern: &Pattern, component: Component) -> bool {
    // Whether a bare line is of the pattern's component is not known yet.
    let is_sure = !pattern.is_conditional()
        && (component != Component::Output || pattern.definition.components.is_empty());
    // systemd's word that a unit failed tells of the exit, not of its reason.
    let is_bookkeeping = pattern.role == Role::Milestone && component == Component::Systemd;
    is_sure && (matches!(pattern.role, Role::Noise | Role::Cause) || is_bookkeeping)
}
