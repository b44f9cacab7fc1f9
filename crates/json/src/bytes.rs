//! The loops that see every byte of a request. In Wasm the standard ones go byte by byte.

use std::cmp::Ordering;

use wide::bytemuck::cast;
use wide::u8x16;

/// The index of the first quote, backslash or control character from `at`, or else the length.
#[inline(always)]
pub(super) fn next_special(bytes: &[u8], mut at: usize) -> usize {
    let blocks_end = bytes.len().saturating_sub(15);
    while at < blocks_end {
        let Some(block) = bytes.get(at..at + 16).and_then(|block| block.try_into().ok()) else {
            break;
        };
        let block = u8x16::from_array(block);
        let is = |byte: u8| block.simd_eq(u8x16::splat(byte));
        let specials = (is(b'"') | is(b'\\') | block.simd_lt(u8x16::splat(b' '))).to_bitmask();
        if specials != 0 {
            return at + specials.trailing_zeros() as usize;
        }
        at += 16;
    }
    next_special_near_end(bytes, at)
}

#[cold]
fn next_special_near_end(bytes: &[u8], at: usize) -> usize {
    let rest = bytes.get(at..).unwrap_or_default();
    at + rest.iter().take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}

pub(super) fn has_backslash(bytes: &[u8]) -> bool {
    let is_clean = |block: u8x16| block.simd_eq(u8x16::splat(b'\\')).to_bitmask() == 0;
    match bytes.len() {
        16.. => !all_chunks(bytes, bytes, |block, _| is_clean(u8x16::from_array(*block))),
        4.. => !all_chunks(bytes, bytes, |word, _| {
            is_clean(cast(wide::u32x4::splat(u32::from_ne_bytes(*word))))
        }),
        _ => bytes.contains(&b'\\'),
    }
}

#[inline(always)]
pub fn same_bytes(left: &[u8], right: &[u8]) -> bool {
    left.len() == right.len() && (std::ptr::eq(left, right) || same_content(left, right))
}

#[inline(never)]
fn same_content(left: &[u8], right: &[u8]) -> bool {
    match left.len() {
        64.. => all_chunks::<64>(left, right, |a, b| {
            let (a, b): ([u8x16; 4], [u8x16; 4]) = (cast(*a), cast(*b));
            (a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]) == u8x16::ZERO
        }),
        16.. => all_chunks(left, right, |a, b| u8x16::from_array(*a) == u8x16::from_array(*b)),
        4.. => all_chunks(left, right, |a, b| u32::from_ne_bytes(*a) == u32::from_ne_bytes(*b)),
        _ => left == right,
    }
}

/// `left.cmp(right)`. Labels share long prefixes, and so do the names of nodes.
#[inline]
pub fn order_of(mut left: &[u8], mut right: &[u8]) -> Ordering {
    while let (Some((a, after_a)), Some((b, after_b))) =
        (left.split_first_chunk(), right.split_first_chunk())
    {
        let (a, b) = (u64::from_le_bytes(*a), u64::from_le_bytes(*b));
        if a != b {
            return a.swap_bytes().cmp(&b.swap_bytes());
        }
        (left, right) = (after_a, after_b);
    }
    left.cmp(right)
}

/// Tests two slices of one length, at least `N`. The last chunk overlaps, so no tail is left.
#[inline(always)]
fn all_chunks<const N: usize>(
    left: &[u8],
    right: &[u8],
    test: impl Fn(&[u8; N], &[u8; N]) -> bool,
) -> bool {
    let mut pairs = left.as_chunks().0.iter().zip(right.as_chunks().0);
    pairs.all(|(a, b)| test(a, b))
        && left.last_chunk().zip(right.last_chunk()).is_some_and(|(a, b)| test(a, b))
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    proptest! {
        #[test]
        fn they_agree_with_the_standard_comparisons(
            left in vec(any::<u8>(), 0..200),
            edit in any::<(prop::sample::Index, u8)>(),
            tail in vec(any::<u8>(), 0..2),
        ) {
            let mut right = [&left[..], &tail].concat();
            if let Some(byte) = right.get_mut(edit.0.index(left.len() + 2)) {
                *byte = edit.1;
            }
            prop_assert_eq!(super::same_bytes(&left, &right), left == right);
            prop_assert_eq!(super::order_of(&left, &right), left.cmp(&right));
            prop_assert_eq!(super::order_of(&right, &left), right.cmp(&left));
        }
    }
}
