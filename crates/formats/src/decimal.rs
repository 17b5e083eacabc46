//! Decimal digits of a state number, eight at a time in one register.

/// Writes `number` at the start of `text`, and gives its length. What follows it is garbage.
#[inline(always)]
pub fn write(number: u32, text: &mut [u8; 16]) -> usize {
    const LIMIT: u32 = 100_000_000;
    if number < LIMIT {
        return write_short(number, text);
    }
    let len = write_short(number / LIMIT, text);
    text[len..len + 8].copy_from_slice(&ascii(digits(number % LIMIT)));
    len + 8
}

#[inline(always)]
fn write_short(number: u32, text: &mut [u8; 16]) -> usize {
    let digits = digits(number);
    let leading_zeros = (digits | 1 << 56).trailing_zeros() / 8;
    text[..8].copy_from_slice(&ascii(digits >> (8 * leading_zeros)));
    8 - leading_zeros as usize
}

/// Eight digits, a byte each, the leftmost lowest. Each step halves all fields with one product.
#[inline(always)]
fn digits(number: u32) -> u64 {
    let fours = u64::from(number / 10_000) | u64::from(number % 10_000) << 32;
    let hundreds = (fours * 10_486) >> 20 & 0x7F_0000_007F;
    let twos = hundreds | (fours - 100 * hundreds) << 16;
    let tens = (twos * 103) >> 10 & 0x000F_000F_000F_000F;
    tens | (twos - 10 * tens) << 8
}

#[inline(always)]
fn ascii(digits: u64) -> [u8; 8] {
    (digits | u64::from_le_bytes([b'0'; 8])).to_le_bytes()
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_library() {
        let edges = (0..10).flat_map(|power| [10u32.pow(power) - 1, 10u32.pow(power)]);
        let both_halves = (0..10_000).map(|four| four * 10_001);
        for number in edges.chain(both_halves).chain((0..=u32::MAX).step_by(65_537)) {
            let mut text = [0; 16];
            let len = super::write(number, &mut text);
            assert_eq!(&text[..len], number.to_string().as_bytes());
        }
    }
}
