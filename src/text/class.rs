//! Finds the bytes of a class, such as those of a name, sixteen at a time.
//!
//! It is for the classes that `memchr` cannot search for: those of more than three bytes.

use wide::u8x16;

/// The bytes that are in any of some inclusive ranges. Make it a `const`, so that its tests are compiled in.
#[derive(Clone, Copy)]
pub(crate) struct Class<const N: usize>(pub [(u8, u8); N]);

impl<const N: usize> Class<N> {
    /// How many bytes of the class a text starts with.
    #[inline(always)]
    pub(crate) fn leading(self, text: &[u8]) -> usize {
        self.first(text, false).unwrap_or(text.len())
    }

    /// Where the first byte of the class is.
    #[inline(always)]
    pub(crate) fn find(self, text: &[u8]) -> Option<usize> {
        self.first(text, true)
    }

    #[inline(always)]
    fn first(self, text: &[u8], is_member: bool) -> Option<usize> {
        let Some(last) = text.last_chunk() else {
            return text.iter().position(|&byte| self.has(byte) == is_member);
        };
        let (flip, mut at) = (if is_member { 0 } else { u16::MAX }, 0);
        for chunk in text.as_chunks().0 {
            let found = self.members(chunk) ^ flip;
            if found != 0 {
                return Some(at + found.trailing_zeros() as usize);
            }
            at += chunk.len();
        }
        let found = self.members(last) ^ flip;
        (found != 0).then(|| text.len() - last.len() + found.trailing_zeros() as usize)
    }

    #[inline(always)]
    fn has(self, byte: u8) -> bool {
        self.0.iter().fold(false, |any, &(low, high)| any | (low..=high).contains(&byte))
    }

    /// A bit for each byte.
    #[inline(always)]
    fn members(self, chunk: &[u8; 16]) -> u16 {
        let (bytes, mut members) = (u8x16::from_array(*chunk), u8x16::splat(0));
        for (low, high) in self.0 {
            let above = bytes - u8x16::splat(low);
            members |= above.min(u8x16::splat(high - low)).simd_eq(above);
        }
        members.to_bitmask() as u16
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_told_at_every_place() {
        const CLASS: Class<3> = Class([(0, 8), (b'a', b'z'), (0xe2, 0xe2)]);
        for (length, byte) in (1..=35).flat_map(|length| (0..=u8::MAX).map(move |byte| (length, byte))) {
            let is_member = byte <= 8 || byte.is_ascii_lowercase() || byte == 0xe2;
            for at in 0..length {
                let among = |other: u8| [vec![other; at], vec![byte], vec![other; length - at - 1]].concat();
                assert_eq!(CLASS.leading(&among(b'a')), if is_member { length } else { at });
                assert_eq!(CLASS.find(&among(b' ')), is_member.then_some(at));
            }
        }
    }
}
