//! Captures that need no regex: the word after a label, as `3d` is in `container id "3d"`.
//!
//! A busy node logs the lines that these read for every container, each with a new id. Finding a label
//! costs a small part of what a regex's captures do.

use std::collections::BTreeMap;

use memchr::memmem::Finder;

use crate::text::Class;

/// Letters, digits, `-`, `.` and `/`.
const WORD: Class<3> = Class([(b'a', b'z'), (b'A', b'Z'), (b'-', b'9')]);

/// For each capture, the labels that it may follow.
pub(super) struct Labels(Vec<(String, Vec<Finder<'static>>)>);

impl Labels {
    pub(super) fn new(labels: &BTreeMap<String, Vec<String>>) -> Self {
        let finders =
            |labels: &[String]| labels.iter().map(|label| Finder::new(label).into_owned()).collect();
        Self(labels.iter().map(|(name, labels)| (name.clone(), finders(labels))).collect())
    }

    /// A label that occurs twice counts where it is last: a line's own fields follow the error that it quotes.
    pub(super) fn for_each(
        &self,
        message: &[u8],
        is_wanted: impl Fn(&str) -> bool,
        mut visit: impl FnMut(&str, &[u8]),
    ) {
        for (name, finders) in self.0.iter().filter(|(name, _)| is_wanted(name)) {
            if let Some(rest) = finders.iter().find_map(|label| after_last(label, message)) {
                visit(name, word(rest));
            }
        }
    }
}

fn after_last<'t>(label: &Finder<'_>, mut text: &'t [u8]) -> Option<&'t [u8]> {
    let (length, mut rest) = (label.needle().len().max(1), None);
    while let Some(after) = label.find(text).and_then(|at| text.get(at + length..)) {
        (text, rest) = (after, Some(after));
    }
    rest
}

/// The name, id or number that the text starts with, past any spaces and quotes, escaped or not.
fn word(text: &[u8]) -> &[u8] {
    let (opening, text) =
        text.split_at(text.iter().take_while(|byte| matches!(byte, b' ' | b'"' | b'\\')).count());
    if opening.ends_with(b"\\") {
        return &[];
    }
    &text[..WORD.leading(text)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_the_word_after_the_last_label() {
        let labels = Labels::new(&[("pod".to_owned(), vec!["pod=".to_owned(), "Name:".to_owned()])].into());
        for (message, expected) in [
            (r#"err="back-off pod=cart-0_shop(1f)" pod="shop/cart-0" podUID="1f""#, Some("shop/cart-0")),
            ("&Metadata{Name:cart-0,Uid:1f}", Some("cart-0")),
            (r#"msg="stopping pod=\"shop/cart-0\" now""#, Some("shop/cart-0")),
            (r"pod=\nnext line", Some("")),
            ("no such label", None),
        ] {
            let mut found = None;
            labels.for_each(message.as_bytes(), |_| true, |_, value| found = Some(value.to_vec()));
            assert_eq!(found.as_deref(), expected.map(str::as_bytes), "{message}");
        }
    }
}
