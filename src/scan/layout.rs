//! Tells whose a line is, as far as the line and its file can.

use crate::component::Component;
use crate::text::Origin;

/// What is known of a member before its lines are read.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    /// Whose lines are those that do not say.
    pub default: Component,
    /// Whether the file may mix the output of several programs, hosts and clusters.
    pub mixed: bool,
}

impl Layout {
    /// The host and the component. A container's depend on the lines before it, so it has none here.
    #[inline]
    pub(super) fn speaker<'a>(self, origin: Origin<'a>) -> Option<(Option<&'a [u8]>, Component)> {
        match origin {
            // A pod's own lines stay its own, whatever they look like.
            _ if !self.mixed && (self.default.is_system_pod() || !self.default.is_evidence()) => {
                Some((None, self.default))
            }
            Origin::Journal { host, program } => {
                // In a paste, another installer's unit may be running one of our components.
                let other = if self.mixed { Component::Output } else { Component::Other };
                Some((Some(host).filter(|_| self.mixed), Component::of_program(program).unwrap_or(other)))
            }
            Origin::Container(_) => None,
            Origin::Unknown => Some((None, self.default)),
        }
    }
}

/// Whether a line is a command of a CI system's, or one that `set -x` has echoed.
pub(super) fn is_command(message: &[u8]) -> bool {
    matches!(message, [b'#', b'#', b'[', ..] | [b'+', b' ', ..] | [b'+', b'+', b' ', ..])
}
