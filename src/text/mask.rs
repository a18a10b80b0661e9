//! Tells whether two lines say the same, whatever their numbers, ids, times and node names.

use std::hash::Hasher;

use super::Class;

/// Enough to tell messages apart; what follows is mostly a dump of some object.
const LENGTH: usize = 2048;
const WORDS: usize = 24;

const LETTER: Class<3> = Class([(b'a', b'z'), (b'A', b'Z'), (b'-', b'-')]);
const WORD: Class<4> = Class([(b'a', b'z'), (b'A', b'Z'), (b'-', b'-'), (b'0', b'9')]);

/// A hash of a message's words. It is the same on every machine and in every release, since
/// `kinddx triage` shows it as an id.
pub(crate) fn fingerprint(message: &[u8]) -> u64 {
    let mut hasher = fnv::FnvHasher::default();
    for word in constant_words(message) {
        hasher.write(word);
        hasher.write(b" ");
    }
    hasher.finish()
}

/// The words that a fingerprint is made of.
#[inline]
pub(crate) fn constant_words(message: &[u8]) -> impl Iterator<Item = &[u8]> {
    let end = message.get(LENGTH..).map_or(message.len(), |rest| LENGTH + WORD.leading(rest));
    let mut rest = &message[..end];
    let next = move || loop {
        let text = &rest[WORD.find(rest)?..];
        let word;
        (word, rest) = text.split_at(LETTER.leading(text));
        if rest.first().is_some_and(u8::is_ascii_digit) {
            rest = &rest[WORD.leading(rest)..];
        } else if is_constant(word) {
            return Some(word);
        }
    };
    std::iter::from_fn(next).take(WORDS)
}

/// Whether a name ends as that of a Deployment's pod does, with a hash and five random characters:
/// `cart-6d9f7c-x7k2p`.
pub(crate) fn is_generated_name(name: &[u8]) -> bool {
    let mut parts = name.rsplit(|&byte| byte == b'-');
    parts.next().is_some_and(|suffix| suffix.len() == 5 && is_random(suffix))
        && parts.next().is_some_and(|hash| (5..=10).contains(&hash.len()) && is_random(hash))
        && parts.next().is_some()
}

/// Kubernetes makes up the ends of names from these characters, so that they spell no words.
pub(crate) fn is_random(part: impl AsRef<[u8]>) -> bool {
    part.as_ref().iter().all(|byte| b"bcdfghjklmnpqrstvwxz2456789".contains(byte))
}

/// Whether a word with no digit counts. Stored reports hold fingerprints, so this must never change.
fn is_constant(word: &[u8]) -> bool {
    let is_node = [&b"-worker"[..], b"-control-plane", b"-external-load-balancer"]
        .iter()
        .any(|role| word.ends_with(role));
    // Kubernetes ends a generated name with five characters that are never vowels.
    let is_generated = matches!(word, [.., b'-', _, _, _, _, _])
        && !word[word.len() - 5..].iter().any(|byte| b"aeiou".contains(byte));
    !is_node && !is_generated
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_wording_counts() {
        let one = fingerprint(b"a.go:12] pod kube-proxy-hppww on kind-worker: 10.0.0.1:80 refused");
        let other =
            fingerprint(br#"a.go:345] pod \"kube-proxy-z7xhp\" on shop-control-plane2: 10.0.0.22:8 refused"#);
        assert_eq!(one, other);
        assert_ne!(one, fingerprint(b"a.go:12] pod kube-proxy-hppww on kind-worker: 10.0.0.1:80 reset"));
    }
}
