//! Finds a block's control bytes, among which are its line ends, 64 bytes at a time.
//!
//! A call into `memchr` for each line costs about twice as much. `fearless_simd` picks the
//! instructions of this processor, and has a portable form for any other.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// Writes the offset of each byte below a space to the start of `room`, which it enlarges as needed.
/// Gives up if there are more than `most`.
pub(super) fn find<'a>(bytes: &[u8], most: usize, room: &'a mut Vec<u32>) -> Option<&'a [u32]> {
    let count = dispatch!(Level::new(), simd => find_with(simd, bytes, most, room))?;
    Some(&room[..count])
}

/// The same offsets, a byte at a time.
pub(super) fn each(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.iter().zip(0..).filter(|(byte, _)| **byte < b' ').map(|(_, at)| at)
}

#[inline(always)]
fn find_with<S: Simd>(simd: S, bytes: &[u8], most: usize, room: &mut Vec<u32>) -> Option<usize> {
    const PAGE: usize = 4096;
    let mut count = 0;
    for (page, base) in bytes.chunks(PAGE).zip((0..).step_by(PAGE)) {
        room.resize(room.len().max(count + PAGE + 1), 0);
        let (out, (chunks, rest)) = (&mut room[count..=count + PAGE], page.as_chunks::<64>());
        let (mut found, mut at) = (0, base);
        for chunk in chunks {
            let mut bits = u8x64::from_slice(simd, chunk).simd_lt(b' ').to_bitmask();
            // Most chunks have one or none, and no branch tells which.
            loop {
                out[found] = at + bits.trailing_zeros();
                found += usize::from(bits != 0);
                bits &= bits.wrapping_sub(1);
                if bits == 0 {
                    break;
                }
            }
            at += 64;
        }
        for (&byte, at) in rest.iter().zip(at..) {
            out[found] = at;
            found += usize::from(byte < b' ');
        }
        count += found;
        if count > most {
            return None;
        }
    }
    Some(count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_plain_loop_finds() {
        let mut room = Vec::new();
        for (length, step) in [(0, 1), (63, 1), (64, 7), (4096, 0), (4097, 0), (9000, 1), (9001, 37)] {
            let bytes: Vec<u8> = (0..length).map(|at: u32| (at * step) as u8).collect();
            let plain: Vec<u32> = each(&bytes).collect();
            assert_eq!(find(&bytes, plain.len(), &mut room), Some(&plain[..]));
            let count = dispatch!(Level::baseline(), simd => find_with(simd, &bytes, usize::MAX, &mut room));
            assert_eq!(room[..count.unwrap()], plain);
            assert!(plain.is_empty() || find(&bytes, plain.len() - 1, &mut room).is_none());
        }
    }
}
