//! The two loops that see every byte of a request, sixteen bytes at a step.

use wide::u8x16;

/// The index of the first quote, backslash or control character from `at`, or else the length.
#[inline(always)]
pub(super) fn next_special(bytes: &[u8], mut at: usize) -> usize {
    while let Some(block) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let block = u8x16::from_array(*block);
        let is = |byte: u8| block.simd_eq(u8x16::splat(byte));
        let specials = (is(b'"') | is(b'\\') | block.simd_lt(u8x16::splat(b' '))).to_bitmask();
        if specials != 0 {
            return at + specials.trailing_zeros() as usize;
        }
        at += 16;
    }
    while bytes.get(at).is_some_and(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')) {
        at += 1;
    }
    at
}

/// `left == right`, which in Wasm would go byte by byte.
#[inline(always)]
pub(super) fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len() && (std::ptr::eq(left, right) || same_content(left, right))
}

fn same_content(left: &[u8], right: &[u8]) -> bool {
    let same_block = |a: &[u8; 16], b: &[u8; 16]| u8x16::from_array(*a) == u8x16::from_array(*b);
    let same_word = |a: &[u8; 4], b: &[u8; 4]| u32::from_ne_bytes(*a) == u32::from_ne_bytes(*b);
    match left.len() {
        16.. => same_chunks(left, right, same_block),
        4.. => same_chunks(left, right, same_word),
        _ => left == right,
    }
}

/// The last chunk overlaps the one before it, so that no tail is left.
#[inline(always)]
fn same_chunks<const N: usize>(
    left: &[u8],
    right: &[u8],
    same: impl Fn(&[u8; N], &[u8; N]) -> bool,
) -> bool {
    let mut pairs = left.as_chunks().0.iter().zip(right.as_chunks().0);
    pairs.all(|(a, b)| same(a, b))
        && left.last_chunk().zip(right.last_chunk()).is_some_and(|(a, b)| same(a, b))
}
