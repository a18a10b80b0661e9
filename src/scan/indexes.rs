//! Gives a thread an index of anchors of its own for each component that has many messages.
//!
//! Such an index has only that component's anchors, and is keyed by the pieces that are rarest in its own log.
//! No other core reads it either, which on some processors is worth an eighth of the search.

use crate::component::Component;
use crate::signature::{Anchors, Database};

/// A component with this many messages for each pattern is likely to have enough more to pay for the building.
const WORTH_AN_INDEX: usize = 16;
/// How many bytes of its messages show which words are common in a log.
const SAMPLE: usize = 32 << 10;

pub(super) struct Indexes<'a> {
    database: &'a Database,
    of_component: [Index; Component::COUNT],
}

enum Index {
    /// The database's index serves for the messages that are `left`, and then for those that fill the sample.
    Shared {
        left: usize,
        sample: Vec<u8>,
    },
    Own(Box<Anchors>),
}

impl<'a> Indexes<'a> {
    pub(super) fn new(database: &'a Database) -> Self {
        let shared = |_| Index::Shared { left: WORTH_AN_INDEX * database.patterns.len(), sample: Vec::new() };
        Self { database, of_component: std::array::from_fn(shared) }
    }

    /// The index in which to look for the anchors of these messages.
    #[inline(always)]
    pub(super) fn index<'m>(
        &mut self,
        component: Component,
        messages: impl ExactSizeIterator<Item = &'m [u8]>,
    ) -> &Anchors {
        let index = &mut self.of_component[component as usize];
        match index {
            Index::Own(_) => {}
            Index::Shared { left: left @ 1.., .. } => *left = left.saturating_sub(messages.len()),
            Index::Shared { sample, .. } if sample.len() < SAMPLE => {
                messages.for_each(|message| sample.extend_from_slice(message))
            }
            Index::Shared { sample, .. } => {
                *index = Index::Own(Box::new(self.database.anchors_for(component, sample)))
            }
        }
        if let Index::Own(anchors) = index { anchors } else { &self.database.anchors }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_index_of_its_own_finds_what_the_shared_one_does() {
        let database = Database::built_in().unwrap().with_examples();
        let examples = Vec::from_iter(database.patterns.iter().filter_map(|pattern| pattern.example()));
        let (mut indexes, mut found, mut expected) = (Indexes::new(&database), Vec::new(), Vec::new());
        for component in [Component::Kubelet, Component::Output, Component::Workload] {
            let messages = std::iter::repeat_n("", WORTH_AN_INDEX * database.patterns.len())
                .chain(examples.iter().map(String::as_str));
            for message in messages {
                indexes.index(component, [message.as_bytes()].into_iter());
            }
            assert!(matches!(indexes.of_component[component as usize], Index::Own(_)));
            for (offset, example) in examples.iter().enumerate() {
                let message = format!("{}{example}", "~".repeat(offset % 8));
                indexes.index(component, std::iter::empty()).find(message.as_bytes(), component, &mut found);
                database.anchors.find(message.as_bytes(), component, &mut expected);
                assert_eq!(found, expected, "{message}");
            }
        }
    }
}
