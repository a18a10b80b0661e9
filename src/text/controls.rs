//! Finds a block's control bytes, among which are its line ends, 64 bytes at a time.
//!
//! A call into `memchr` for each line costs three times as much. `fearless_simd` picks the
//! instructions of this processor, and has a portable form for any other.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

/// Writes the offset of each byte below a space to the start of `room`, which it enlarges as needed.
pub(super) fn find<'a>(bytes: &[u8], room: &'a mut Vec<u32>) -> &'a [u32] {
    let count = dispatch!(Level::new(), simd => find_with(simd, bytes, room));
    &room[..count]
}

#[inline(always)]
fn find_with<S: Simd>(simd: S, bytes: &[u8], room: &mut Vec<u32>) -> usize {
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
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_what_a_plain_loop_finds() {
        let mut room = Vec::new();
        for (length, step) in [(0, 1), (63, 1), (64, 7), (4096, 0), (4097, 0), (9000, 1), (9001, 37)] {
            let bytes: Vec<u8> = (0..length).map(|at: u32| (at * step) as u8).collect();
            let plain: Vec<u32> = (0..length).filter(|&at| bytes[at as usize] < b' ').collect();
            assert_eq!(find(&bytes, &mut room), plain);
            let count = dispatch!(Level::baseline(), simd => find_with(simd, &bytes, &mut room));
            assert_eq!(room[..count], plain);
        }
    }
}
