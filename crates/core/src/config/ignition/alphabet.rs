//! The loops that see every byte of every file, sixteen at a time.

use wide::u8x16;

const BLOCK: usize = 16;
const WHOLE_BLOCK: u32 = 0xffff;

pub(super) fn is_base64(text: &[u8]) -> bool {
    all_blocks(
        text,
        #[inline(always)]
        |block| within(lower_case(block), b'a', b'z') | within(block, b'/', b'9') | is(block, b'+'),
    )
}

/// Whether a data URL can hold it with no more encoding.
pub(super) fn is_url_text(text: &[u8]) -> bool {
    all_blocks(
        text,
        #[inline(always)]
        |block| {
            // Setting one bit pairs `<` with `>`, and `[\]` with `{|}`.
            let excluded = within(block, b'"', b'#')
                | is(block | u8x16::splat(2), b'>')
                | within(lower_case(block), b'{', b'}')
                | is(block, b'^')
                | is(block, b'`');
            within(block, b'!', b'~') & !excluded
        },
    )
}

/// Whether two hexadecimal digits follow each `%`.
pub(super) fn has_whole_escapes(text: &[u8]) -> bool {
    // One bit for each byte that must be a digit. Two may reach into the next block.
    let (mut expected, mut missing) = (0, 0);
    let (blocks, rest) = text.as_chunks();
    for block in blocks {
        missing |= missing_digits(u8x16::from_array(*block), &mut expected);
    }
    missing |= missing_digits(padded(rest, b' '), &mut expected);
    missing & WHOLE_BLOCK == 0
}

#[inline(always)]
fn missing_digits(block: u8x16, expected: &mut u32) -> u32 {
    let signs = is(block, b'%').to_bitmask();
    let digits = within(block, b'0', b'9') | within(lower_case(block), b'a', b'f');
    *expected = *expected >> BLOCK | signs << 1 | signs << 2;
    *expected & !digits.to_bitmask()
}

/// `test` sets every bit of each byte that passes. The letter `a` must pass.
#[inline(always)]
fn all_blocks(text: &[u8], test: impl Fn(u8x16) -> u8x16) -> bool {
    let (blocks, rest) = text.as_chunks();
    let mut passed = test(padded(rest, b'a'));
    for block in blocks {
        passed &= test(u8x16::from_array(*block));
    }
    passed.to_bitmask() == WHOLE_BLOCK
}

fn padded(short: &[u8], padding: u8) -> u8x16 {
    let mut block = [padding; BLOCK];
    if let Some(start) = block.get_mut(..short.len()) {
        start.copy_from_slice(short);
    }
    u8x16::from_array(block)
}

#[inline(always)]
fn is(block: u8x16, byte: u8) -> u8x16 {
    block.simd_eq(u8x16::splat(byte))
}

#[inline(always)]
fn within(block: u8x16, first: u8, last: u8) -> u8x16 {
    (block - u8x16::splat(first)).simd_lt(u8x16::splat(last - first + 1))
}

#[inline(always)]
fn lower_case(block: u8x16) -> u8x16 {
    block | u8x16::splat(0x20)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_byte_is_judged_alike_in_every_place() {
        for (byte, at) in (0..=u8::MAX).flat_map(|byte| (0..40).map(move |at| (byte, at))) {
            let mut text = [b'a'; 40];
            text[at] = byte;
            assert_eq!(is_base64(&text), byte.is_ascii_alphanumeric() || b"+/".contains(&byte));
            assert_eq!(
                is_url_text(&text),
                byte.is_ascii_graphic() && !b"\"#<>[\\]^`{|}".contains(&byte)
            );
            assert_eq!(has_whole_escapes(&text[..at + 1]), byte != b'%');
            for (before, sign) in [1, 2].into_iter().filter_map(|n| Some((n, at.checked_sub(n)?))) {
                let mut text = [&text[..], b"aa"].concat();
                text[sign] = b'%';
                assert_eq!(has_whole_escapes(&text), byte.is_ascii_hexdigit(), "{before} before");
            }
        }
    }
}
