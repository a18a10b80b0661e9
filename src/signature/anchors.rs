//! Finds every pattern whose anchor is in a message, in time that hardly depends on their number.
//!
//! The longer an anchor is, the fewer of a message's bytes need a look. So there are three searches, by length.

use foldhash::HashMapExt;

use super::sampler::Sampler;
use super::{Pattern, PatternId};
use crate::component::Component;
use crate::text::FewWords;

type Long = Sampler<8, 8, 15>;
type Short = Sampler<4, 3, 12>;

/// The length from which an anchor costs least to look for.
pub(super) const LONG: usize = Long::SHORTEST;

pub(crate) struct Anchors {
    long: Long,
    short: Short,
    tiny: Vec<Anchor>,
    tiny_searcher: FewWords,
    /// The components on whose lines a short or a tiny anchor is looked for.
    short_components: u32,
    #[cfg(feature = "compare")]
    automaton: Option<super::compare::Automaton>,
}

/// A literal, and all the patterns that have it.
pub(super) struct Anchor {
    pub text: Box<[u8]>,
    /// Those of all its patterns, as a set of [`Component::bit`].
    pub components: u32,
    /// Each with its own components.
    patterns: Vec<(u32, u32)>,
}

impl Anchor {
    /// One of no pattern, for the components `1`.
    pub(super) fn bare(text: &[u8]) -> Self {
        Self { text: text.into(), components: 1, patterns: Vec::new() }
    }
}

impl Anchors {
    /// `sample` is text like that which will be searched, if there is any yet. It changes only the speed.
    pub(super) fn new<'a>(patterns: impl Iterator<Item = (PatternId, &'a Pattern)>, sample: &[u8]) -> Self {
        let patterns: Vec<_> = patterns.collect();
        #[cfg(feature = "compare")]
        let (automaton, patterns) = match super::compare::is_off("anchors") {
            true => (Some(super::compare::Automaton::new(patterns)), Vec::new()),
            false => (None, patterns),
        };
        let mut long = distinct(&patterns);
        let mut short: Vec<_> = long.extract_if(.., |anchor| anchor.text.len() < LONG).collect();
        let short_components = short.iter().fold(0, |set, anchor| set | anchor.components);
        let tiny: Vec<_> = short.extract_if(.., |anchor| anchor.text.len() < Short::SHORTEST).collect();
        let tiny_searcher = FewWords::new(&Vec::from_iter(tiny.iter().map(|anchor| &anchor.text)));
        Self {
            short: Short::new(short, long.iter().map(|anchor| &*anchor.text).chain([sample])),
            long: Long::new(long, [sample].into_iter()),
            short_components,
            tiny,
            tiny_searcher,
            #[cfg(feature = "compare")]
            automaton,
        }
    }

    /// Replaces `found` with the patterns, in order, whose anchor `message` holds. Those that do not
    /// apply to `component` may be left out.
    pub(crate) fn find(&self, message: &[u8], component: Component, found: &mut Vec<PatternId>) {
        found.clear();
        self.add_knowing(message, false, component, found);
    }

    /// The anchors that are too short to be sampled. A caller that searches a message for a few words of its own
    /// can add these at no cost.
    pub(crate) fn tiny(&self) -> impl Iterator<Item = &[u8]> {
        self.tiny.iter().map(|anchor| &*anchor.text)
    }

    /// Adds to `found` what [`Self::find`] finds. The caller may know that the message holds none of [`Self::tiny`].
    #[inline(always)]
    pub(crate) fn add_knowing(
        &self,
        message: &[u8],
        lacks_tiny: bool,
        component: Component,
        found: &mut Vec<PatternId>,
    ) {
        let known = found.len();
        #[cfg(feature = "compare")]
        if let Some(automaton) = &self.automaton {
            automaton.find(message, found);
        }
        let component = component.bit();
        let mut add = |anchor: &Anchor| {
            for (id, _) in anchor.patterns.iter().filter(|(_, components)| components & component != 0) {
                found.push(*id as PatternId);
            }
        };
        self.long.find(message, component, &mut add);
        if self.short_components & component != 0 {
            self.find_short(message, component, &mut add);
            if !lacks_tiny {
                self.find_tiny(message, add);
            }
        }
        if found.len() > known + 1 {
            put_in_order(found, known);
        }
    }

    #[inline(never)]
    fn find_short(&self, message: &[u8], component: u32, visit: &mut impl FnMut(&Anchor)) {
        self.short.find(message, component, visit);
    }

    #[inline(never)]
    fn find_tiny(&self, message: &[u8], mut visit: impl FnMut(&Anchor)) {
        let mut from = 0;
        while let Some(first) = self.tiny_searcher.find(message, from) {
            let rest = &message[first..];
            self.tiny.iter().filter(|anchor| rest.starts_with(&anchor.text)).for_each(&mut visit);
            from = first + 1;
        }
    }
}

/// Sorts the patterns from the index `from` on, and keeps each once.
#[inline(never)]
fn put_in_order(found: &mut Vec<PatternId>, from: usize) {
    found[from..].sort_unstable();
    let mut last = None;
    found.extract_if(from.., |id| last.replace(*id) == Some(*id)).for_each(drop);
}

fn distinct(patterns: &[(PatternId, &Pattern)]) -> Vec<Anchor> {
    let mut places = foldhash::HashMap::with_capacity(patterns.len());
    let mut anchors = Vec::with_capacity(patterns.len());
    for (id, pattern) in patterns {
        let text = pattern.definition.anchor.as_bytes();
        let place = *places.entry(text).or_insert_with(|| {
            anchors.push(Anchor { text: text.into(), components: 0, patterns: Vec::new() });
            anchors.len() - 1
        });
        anchors[place].components |= pattern.components;
        anchors[place].patterns.push((*id as u32, pattern.components));
    }
    anchors
}

/// Any number of literals that are no pattern's, such as containers' ids. Each has 12 bytes at least.
pub(crate) struct Literals(Vec<Sampler<8, 5, 15>>);

impl Literals {
    pub(crate) fn new(literals: impl Iterator<Item = String>) -> Self {
        let mut anchors = literals.map(|text| Anchor::bare(text.as_bytes())).peekable();
        let next = || anchors.peek().is_some().then(|| anchors.by_ref().take(u16::MAX.into()).collect());
        Self(std::iter::from_fn(next).map(|some| Sampler::new(some, std::iter::empty())).collect())
    }

    pub(crate) fn are_in(&self, text: &[u8]) -> bool {
        let mut is_found = false;
        self.0.iter().for_each(|sampler| sampler.find(text, 1, &mut |_| is_found = true));
        is_found
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_of_very_many_literals_is_found_at_every_offset() {
        let id = |number: u64| format!("{:012x}", number * 0x9e37_79b9);
        let literals = Literals::new((0..70_000).map(id));
        for number in [0, 65_534, 65_535, 69_999, 70_000] {
            for offset in 0..8 {
                let text = format!("{}{}", "~".repeat(offset), id(number));
                assert_eq!(literals.are_in(text.as_bytes()), number < 70_000, "{text}");
            }
        }
    }
}
