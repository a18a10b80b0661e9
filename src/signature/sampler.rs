//! Finds many literals in a message by looking at only some of its bytes.
//!
//! It looks up the `WIDTH` bytes at every `STEP`th offset. Wherever a literal of `WIDTH + STEP - 1` bytes or
//! more lies, one of those samples falls wholly inside it. So the table needs just `STEP` windows of each
//! literal: one for each remainder that its offset may have.
//!
//! It stands in place of `aho-corasick` only while the benchmark's part `crates` shows that it pays.

use super::anchors::Anchor;

/// How many entries of the filter share a list of windows.
const BUCKET: usize = 4;

pub(super) struct Sampler<const WIDTH: usize, const STEP: usize> {
    /// Each window clears the bits of its tag in one of these. Most samples find a bit of their own tag
    /// still set, and end here.
    filter: Vec<u16>,
    /// The windows of the `n`th bucket of the filter are `windows[starts[n]..starts[n + 1]]`.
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
    /// Those of its anchor.
    components: u32,
    offset: u16,
    /// Where in the anchor a second window is.
    second_offset: u16,
    /// A hash of the two windows, which spares almost every false candidate a look at its anchor.
    check: u32,
}

fn hash(window: u64) -> u64 {
    window.wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

fn check(window: u64, second: u64) -> u32 {
    (hash(hash(window).rotate_left(29) ^ second) >> 32) as u32
}

/// A window's place in a table whose `size` is a power of two, and its tag.
#[inline]
fn place(window: u64, size: usize) -> (usize, u16) {
    // Only the top byte of a product depends on all of the window's, so the place starts with that.
    (hash(window).swap_bytes() as usize & (size - 1), hash(window) as u16)
}

/// A copy into eight bytes would stay a call in the page's build, which is optimised for size.
#[inline(always)]
fn number<const WIDTH: usize>(window: &[u8; WIDTH]) -> u64 {
    match (window.first_chunk(), window.first_chunk()) {
        (Some(eight), _) => u64::from_le_bytes(*eight),
        (_, Some(four)) => u32::from_le_bytes(*four).into(),
        _ => unreachable!("a window has 4 or 8 bytes"),
    }
}

impl<const WIDTH: usize, const STEP: usize> Sampler<WIDTH, STEP> {
    /// The length of the shortest literal that it cannot miss.
    pub(super) const SHORTEST: usize = WIDTH + STEP - 1;

    /// `others` are not looked for. They only help to tell which words are common.
    pub(super) fn new(anchors: Vec<Anchor>, others: &[Anchor]) -> Self {
        let chosen = Self::choose_windows(&anchors, others);
        let buckets = (chosen.len() / 2).next_power_of_two().max(512);
        let (mut filter, mut starts) = (vec![u16::MAX; buckets * BUCKET], vec![0u32; buckets + 1]);
        for (bytes, _) in &chosen {
            let (at, tag) = place(*bytes, filter.len());
            filter[at] &= !tag;
            starts[at / BUCKET] += 1;
        }
        // A counting sort: each entry goes from the end of its bucket to the start.
        for bucket in 1..starts.len() {
            starts[bucket] += starts[bucket - 1];
        }
        let mut windows = vec![Window::default(); chosen.len()];
        for (bytes, window) in chosen {
            let (at, tag) = place(bytes, filter.len());
            let start = &mut starts[at / BUCKET];
            *start -= 1;
            windows[*start as usize] = Window { tag, ..window };
        }
        let components = anchors.iter().fold(0, |set, anchor| set | anchor.components);
        Self { filter, starts, windows, anchors, components }
    }

    /// Visits the anchors that `message` holds, and that are for `component`. One may come twice.
    #[inline(always)]
    pub(super) fn find(&self, message: &[u8], component: u32, mut visit: impl FnMut(&Anchor)) {
        if self.components & component == 0 {
            return;
        }
        let mut rest = message;
        loop {
            rest = Self::next_candidate(&self.filter, rest);
            let Some(sample) = rest.first_chunk().map(number::<WIDTH>) else { return };
            self.confirm(message, message.len() - rest.len(), sample, component, &mut visit);
            rest = &rest[STEP..];
        }
    }

    /// The text from its first sample that passes the filter, or else less than a sample. This is the scan's
    /// hottest loop.
    #[inline(always)]
    fn next_candidate<'t>(filter: &[u16], mut text: &'t [u8]) -> &'t [u8] {
        // This lets the compiler drop the bounds check of every look-up.
        if filter.is_empty() {
            return &[];
        }
        let passes = |sample: &[u8]| {
            let (entry, tag) = place(Self::window_at(sample, 0), filter.len());
            filter[entry] & tag == 0
        };
        // Four samples share one check of the length.
        while text.len() >= 3 * STEP + WIDTH {
            if let Some(at) = [0, STEP, 2 * STEP, 3 * STEP].into_iter().find(|&at| passes(&text[at..])) {
                return &text[at..];
            }
            text = &text[4 * STEP..];
        }
        while text.len() >= WIDTH && !passes(text) {
            text = &text[STEP..];
        }
        text
    }

    #[inline(always)]
    fn confirm(
        &self,
        message: &[u8],
        at: usize,
        sample: u64,
        component: u32,
        visit: &mut impl FnMut(&Anchor),
    ) {
        let (entry, tag) = place(sample, self.filter.len());
        let bucket = self.starts[entry / BUCKET] as usize..self.starts[entry / BUCKET + 1] as usize;
        for window in self.windows[bucket].iter().filter(|it| it.tag == tag && it.components & component != 0)
        {
            let start = at.wrapping_sub(window.offset.into());
            // Clamping keeps a branch out of the loop. It changes nothing for an anchor that is there.
            let second = start.wrapping_add(window.second_offset.into()).min(message.len() - WIDTH);
            if check(sample, Self::window_at(message, second)) == window.check {
                let anchor = &self.anchors[window.anchor as usize];
                if message.get(start..).is_some_and(|rest| rest.starts_with(&anchor.text)) {
                    visit(anchor);
                }
            }
        }
    }

    #[inline(always)]
    fn window_at(text: &[u8], at: usize) -> u64 {
        text.get(at..).and_then(<[u8]>::first_chunk).map_or(0, number::<WIDTH>)
    }

    /// For each anchor and remainder, the window that the fewest anchors share. Words that many anchors
    /// have, such as `failed to`, are also those that many lines have.
    fn choose_windows(anchors: &[Anchor], others: &[Anchor]) -> Vec<(u64, Window)> {
        let mut shared = vec![0u8; ((anchors.len() + others.len()) * 32).next_power_of_two()];
        let size = shared.len();
        for window in anchors.iter().chain(others).flat_map(|anchor| anchor.text.array_windows::<WIDTH>()) {
            let count = &mut shared[place(number(window), size).0];
            *count = count.saturating_add(1);
        }
        let mut chosen = Vec::with_capacity(anchors.len() * STEP);
        for (anchor, Anchor { text, components, .. }) in (0..=u16::MAX).zip(anchors) {
            let mut best = [(u8::MAX, 0, 0); STEP];
            for (offset, bytes) in (0..u16::MAX).zip(text.array_windows::<WIDTH>().map(number)) {
                let (count, best) = (shared[place(bytes, size).0], &mut best[usize::from(offset) % STEP]);
                if count <= best.0 {
                    *best = (count, offset, bytes);
                }
            }
            // The second window is at the far end from the window, so that it has other words.
            let last = (text.len() - WIDTH).min(u16::MAX.into()) as u16;
            chosen.extend(best.map(|(_, offset, bytes)| {
                let second_offset = if offset > last / 2 { 0 } else { last };
                let check = check(bytes, Self::window_at(text, second_offset.into()));
                (bytes, Window { anchor, tag: 0, components: *components, offset, second_offset, check })
            }));
        }
        chosen
    }
}
