//! Finds many literals in a message by looking at only some of its bytes.
//!
//! It looks up the `WIDTH` bytes at every `STEP`th offset. Wherever a literal of `WIDTH + STEP - 1` bytes or
//! more lies, one of those samples falls wholly inside it. So the table needs just `STEP` windows of each
//! literal: one for each remainder that its offset may have.
//!
//! Many lines have a sample such as `containe`. But on one side of a window, its literal goes on for at least
//! half a step. So a sample is widened to each side and looked up again, before any literal is compared.
//!
//! It stands in place of `aho-corasick` only while the benchmark's part `crates` shows that it pays.

use super::anchors::Anchor;

/// How many entries of a filter share a list of windows.
const BUCKET: usize = 4;
/// How many more bits index a filter if the windows are too many for its usual size.
const GROWTH: u32 = 4;

/// `BITS` index its filters. A size that the compiler knows saves two of the seven instructions of a look-up.
pub(super) struct Sampler<const WIDTH: usize, const STEP: usize, const BITS: u32> {
    /// Each window clears the bits of its tag in one of these. Most samples find a bit of their own tag
    /// still set, and end here.
    filter: Vec<u16>,
    /// The same for the windows once they are widened.
    wide_filter: Vec<u16>,
    /// The windows of the `n`th bucket of that filter are `windows[starts[n]..starts[n + 1]]`.
    starts: Vec<u32>,
    windows: Vec<Window>,
    anchors: Vec<Anchor>,
    /// Those of all its anchors.
    components: u32,
}

#[derive(Clone, Copy, Default)]
struct Window {
    /// There are no more anchors than patterns, whose number fits.
    anchor: u16,
    tag: u16,
    offset: u16,
}

/// A place in a filter, and a tag.
type Key = (usize, u16);

/// A copy into eight bytes would stay a call in the page's build, which is optimised for size.
#[inline(always)]
fn number<const WIDTH: usize>(window: &[u8; WIDTH]) -> u64 {
    match (window.first_chunk(), window.first_chunk()) {
        (Some(eight), _) => u64::from_le_bytes(*eight),
        (_, Some(four)) => u32::from_le_bytes(*four).into(),
        _ => unreachable!("a window has 4 or 8 bytes"),
    }
}

/// Its top bits depend on all of the window's.
#[inline(always)]
fn hash(window: u64) -> u64 {
    window.wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

impl<const WIDTH: usize, const STEP: usize, const BITS: u32> Sampler<WIDTH, STEP, BITS> {
    /// The length of the shortest literal that it cannot miss.
    pub(super) const SHORTEST: usize = WIDTH + STEP - 1;
    /// How many bytes a window is widened by.
    const MORE: usize = STEP / 2;

    /// `others` are texts that help to tell which words are common.
    pub(super) fn new<'t>(anchors: Vec<Anchor>, others: impl Iterator<Item = &'t [u8]>) -> Self {
        let texts = Vec::from_iter(
            others.map(|text| -> &[u8] { text }).chain(anchors.iter().map(|anchor| &*anchor.text)),
        );
        let bits = if anchors.len() * STEP <= 1 << (BITS - 1) { BITS } else { BITS + GROWTH };
        let (mut filter, mut wide_filter) = (vec![u16::MAX; 1 << bits], vec![u16::MAX; 1 << bits]);
        let mut starts = vec![0u32; (1 << bits) / BUCKET + 1];
        let mut chosen = Vec::with_capacity(anchors.len() * STEP);
        Self::choose_windows(&anchors, &texts, |anchor, text, offset, goes_right| {
            let (place, tag) = Self::key(&text[offset..], bits);
            filter[place] &= !tag;
            let wide = if goes_right {
                Self::right_key(text, offset, bits)
            } else {
                Self::left_key(text, offset, bits)
            };
            let (place, tag) = wide.expect("a literal goes on for half a step on one side");
            wide_filter[place] &= !tag;
            starts[place / BUCKET] += 1;
            chosen.push((place / BUCKET, Window { anchor, tag, offset: offset as u16 }));
        });
        // A counting sort: each entry goes from the end of its bucket to the start.
        for bucket in 1..starts.len() {
            starts[bucket] += starts[bucket - 1];
        }
        let mut windows = vec![Window::default(); chosen.len()];
        for (bucket, window) in chosen {
            starts[bucket] -= 1;
            windows[starts[bucket] as usize] = window;
        }
        let components = anchors.iter().fold(0, |set, anchor| set | anchor.components);
        Self { filter, wide_filter, starts, windows, anchors, components }
    }

    /// Visits the anchors that `message` holds, and that are for `component`. One may come twice.
    #[inline(always)]
    pub(super) fn find(&self, message: &[u8], component: u32, visit: &mut impl FnMut(&Anchor)) {
        if self.components & component == 0 {
            return;
        }
        if self.filter.len() == 1 << BITS {
            self.sample(BITS, message, component, visit);
        } else {
            self.sample_grown(message, component, visit);
        }
    }

    #[inline(never)]
    fn sample_grown(&self, message: &[u8], component: u32, visit: &mut impl FnMut(&Anchor)) {
        self.sample(BITS + GROWTH, message, component, visit);
    }

    #[inline(always)]
    fn sample(&self, bits: u32, message: &[u8], component: u32, visit: &mut impl FnMut(&Anchor)) {
        // This lets the compiler drop the bounds check of every look-up.
        let (filter, wide_filter) = (&self.filter[..1 << bits], &self.wide_filter[..1 << bits]);
        let mut rest = message;
        while let Some(candidate) = Self::next_candidate(filter, bits, rest) {
            let at = message.len() - candidate.len();
            let passes = |&(place, tag): &Key| wide_filter[place] & tag == 0;
            if let Some(key) = Self::right_key(message, at, bits).filter(passes) {
                self.confirm(message, at, key, component, visit);
            }
            if let Some(key) = Self::left_key(message, at, bits).filter(passes) {
                self.confirm(message, at, key, component, visit);
            }
            rest = &candidate[STEP..];
        }
    }

    /// The text from its first sample that passes the filter. This is the scan's hottest loop.
    #[inline(always)]
    fn next_candidate<'t>(filter: &[u16], bits: u32, mut text: &'t [u8]) -> Option<&'t [u8]> {
        let passes = |sample: &[u8]| {
            let (place, tag) = Self::key(sample, bits);
            filter[place] & tag == 0
        };
        // Four samples share one check of the length.
        while text.len() >= 3 * STEP + WIDTH {
            if let Some(at) = [0, STEP, 2 * STEP, 3 * STEP].into_iter().find(|&at| passes(&text[at..])) {
                return Some(&text[at..]);
            }
            text = &text[4 * STEP..];
        }
        while text.len() >= WIDTH {
            if passes(text) {
                return Some(text);
            }
            text = &text[STEP..];
        }
        None
    }

    /// Compares the anchors that have a widened window like the one at the offset `at`.
    #[inline(never)]
    fn confirm(
        &self,
        message: &[u8],
        at: usize,
        (place, tag): Key,
        component: u32,
        visit: &mut impl FnMut(&Anchor),
    ) {
        let bucket = self.starts[place / BUCKET] as usize..self.starts[place / BUCKET + 1] as usize;
        for window in self.windows[bucket].iter().filter(|window| window.tag == tag) {
            let (anchor, start) =
                (&self.anchors[usize::from(window.anchor)], at.wrapping_sub(window.offset.into()));
            if anchor.components & component != 0
                && message.get(start..).is_some_and(|rest| rest.starts_with(&anchor.text))
            {
                visit(anchor);
            }
        }
    }

    /// The key of the window that a text starts with. The tag is of its first bytes, and the place of the others.
    #[inline(always)]
    fn key(text: &[u8], bits: u32) -> Key {
        // A factor of 32 bits fits in the instruction.
        const FACTOR: i32 = -0x61c8_864f;
        if WIDTH == 4 {
            let hash = (Self::window(text) as u32).wrapping_mul(FACTOR as u32);
            ((hash >> (u32::BITS - bits)) as usize, hash as u16)
        } else {
            let hash = Self::window(text).wrapping_mul(FACTOR as u64);
            ((hash >> (u64::BITS - bits)) as usize, hash as u16)
        }
    }

    /// The key of the window at the offset `at`, widened to the right.
    #[inline(always)]
    fn right_key(text: &[u8], at: usize, bits: u32) -> Option<Key> {
        let wide = text.get(at..)?.get(..WIDTH + Self::MORE)?;
        Some(Self::wide_key(wide, &wide[Self::MORE..], bits))
    }

    #[inline(always)]
    fn left_key(text: &[u8], at: usize, bits: u32) -> Option<Key> {
        let wide = text.get(at.checked_sub(Self::MORE)?..)?.get(..WIDTH + Self::MORE)?;
        Some(Self::wide_key(&wide[Self::MORE..], wide, bits))
    }

    #[inline(always)]
    fn wide_key(own: &[u8], shifted: &[u8], bits: u32) -> Key {
        let hash = hash(Self::window(own).rotate_left(21) ^ Self::window(shifted));
        ((hash >> (u64::BITS - bits)) as usize, (hash >> 28) as u16)
    }

    #[inline(always)]
    fn window(text: &[u8]) -> u64 {
        text.first_chunk().map_or(0, number::<WIDTH>)
    }

    /// For each anchor and remainder, visits the offset of the window that is rarest in `texts`, and whether what is
    /// to its right is rarer than what is to its left. Words that many anchors have, such as `failed to`, are also
    /// those that many lines have.
    fn choose_windows(anchors: &[Anchor], texts: &[&[u8]], mut visit: impl FnMut(u16, &[u8], usize, bool)) {
        let mut shared =
            vec![0u8; texts.iter().map(|text| text.len()).sum::<usize>().max(2).next_power_of_two()];
        let shift = u64::BITS - shared.len().ilog2();
        let place = |window: &[u8; WIDTH]| (hash(number(window)) >> shift) as usize;
        for window in texts.iter().flat_map(|text| text.array_windows()) {
            shared[place(window)] = shared[place(window)].saturating_add(1);
        }
        let mut counts = Vec::new();
        for (anchor, Anchor { text, .. }) in (0..=u16::MAX).zip(anchors) {
            counts.clear();
            counts.extend(text.array_windows().take(u16::MAX.into()).map(|window| shared[place(window)]));
            for remainder in 0..STEP {
                let offsets = (remainder..counts.len()).step_by(STEP);
                let offset = offsets.min_by_key(|&offset| counts[offset]).unwrap_or(remainder);
                let (left, right) =
                    (offset.checked_sub(Self::MORE).map(|at| counts[at]), counts.get(offset + Self::MORE));
                visit(
                    anchor,
                    text,
                    offset,
                    left.is_none_or(|left| right.is_some_and(|right| *right <= left)),
                );
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    /// With two letters, literals overlap and share their windows. The filters are small, so that some must grow.
    fn finds_exactly_the_literals_of_a_text<const WIDTH: usize, const STEP: usize>() {
        let shortest = Sampler::<WIDTH, STEP, 6>::SHORTEST;
        let literal = prop::collection::vec(b'a'..=b'b', shortest..shortest + 6);
        let pieces = prop::collection::vec(("[ab]{0,9}", any::<prop::sample::Index>()), 0..4);
        let config = Config {
            cases: 300,
            rng_seed: RngSeed::Fixed(5),
            failure_persistence: None,
            ..Config::default()
        };
        proptest!(config, |(literals in prop::collection::vec(literal, 1..20), pieces in pieces)| {
            let piece = |(gap, index): &(String, prop::sample::Index)| [gap.as_bytes(), &index.get(&literals)[..]].concat();
            let whole = Vec::from_iter(pieces.iter().flat_map(piece));
            let anchors = literals.iter().map(|literal| Anchor::bare(literal)).collect();
            let sampler = Sampler::<WIDTH, STEP, 6>::new(anchors, [&whole[..]].into_iter());
            for text in [&whole[..], &whole[..whole.len().saturating_sub(1)]] {
                let mut found = std::collections::BTreeSet::new();
                sampler.find(text, 1, &mut |anchor| found.extend([anchor.text.to_vec()]));
                let held = literals.iter().filter(|literal| memchr::memmem::find(text, literal).is_some());
                prop_assert_eq!(found, held.cloned().collect());
            }
        });
    }

    #[test]
    fn a_literal_is_found_wherever_it_lies_and_nowhere_else() {
        finds_exactly_the_literals_of_a_text::<8, 8>();
        finds_exactly_the_literals_of_a_text::<8, 5>();
        finds_exactly_the_literals_of_a_text::<4, 3>();
    }
}
