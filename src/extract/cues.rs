//! Rules out, with one search, what the readers would each search a line for.
//!
//! The readers take a file's lines in order, on one thread. This needs only the line, so any thread can do it first.

use crate::text::FewWords;

/// The end of `kubectl `, the gap between a table's columns, the end of `apiVersion: `, and an escaped line break.
/// The search is quickest for words whose first two bytes are rare.
const OF_OUTPUT: [&str; 4] = ["tl ", "  ", "Version: ", r"\n"];
/// Each way to name a namespace has one of these.
const OF_NAMESPACE: [&str; 2] = [" -n", "space"];

/// What a line is known to lack. The default rules out nothing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cues {
    /// It has none of the words that show a kubectl command or another program's output, nor any of those that
    /// the search was given.
    pub lacks_output: bool,
    pub(super) lacks_namespace: bool,
}

/// Finds the cues of lines.
pub(crate) struct CueSearch {
    words: FewWords,
    /// The words at whose place no other can start, so that they say nothing but that a namespace may be named.
    of_namespace: Vec<&'static [u8]>,
}

impl CueSearch {
    /// It looks for the caller's own `others` in the same pass.
    pub(crate) fn new<'w>(others: impl Iterator<Item = &'w [u8]>) -> Self {
        let others = Vec::from_iter(others.chain(OF_OUTPUT.map(str::as_bytes)));
        let mut of_namespace = OF_NAMESPACE.map(str::as_bytes).to_vec();
        let words = FewWords::new(&[&others[..], &of_namespace].concat());
        of_namespace
            .retain(|word| !others.iter().any(|other| other.starts_with(word) || word.starts_with(other)));
        Self { words, of_namespace }
    }

    /// `text` is the line without its indentation, its CI system's prefix and klog's header.
    #[inline(always)]
    pub(crate) fn cues(&self, text: &[u8]) -> Cues {
        let (mut from, mut lacks_namespace) = (0, true);
        while let Some(at) = self.words.find(text, from) {
            if !self.of_namespace.iter().any(|word| text[at..].starts_with(word)) {
                return Cues::default();
            }
            (from, lacks_namespace) = (at + 1, false);
        }
        Cues { lacks_output: true, lacks_namespace }
    }
}

impl Cues {
    /// Whether the message of a klog line with these cues can start nothing in any reader. The headings that
    /// they know start with a capital or a sign, and klog's source file does not. A table's header ends with
    /// capitals, the first line of JSON with a bracket, and the heading of a pod's log with `====`.
    #[inline(always)]
    pub(crate) fn is_quiet(self, message: &[u8]) -> bool {
        self.lacks_output
            && matches!(message, [b'a'..=b'z', ..])
            && !matches!(message, [.., b'{' | b'[' | b'='] | [.., b'A'..=b'Z', b'A'..=b'Z'])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_of_the_caller_is_not_taken_for_a_namespace() {
        for (other, text, lacks_output) in [
            ("ID: ", "in namespace shop", true),
            ("ID: ", "in namespace shop, ID: 7", false),
            ("sp", "in namespace shop", false),
            ("space", "in namespace shop", false),
            (" -n s", "helm -n shop", false),
        ] {
            let cues = CueSearch::new([other.as_bytes()].into_iter()).cues(text.as_bytes());
            assert_eq!((cues.lacks_output, cues.lacks_namespace), (lacks_output, false), "{other} in {text}");
        }
    }
}
