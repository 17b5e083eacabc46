//! Decimal digits of a state number, from a table of four at a time.

/// The digits of each number below 10,000, a byte each, the leftmost lowest.
static FOURS: [u32; 10_000] = {
    let (mut table, mut n) = ([0; 10_000], 0);
    while n < 10_000 {
        table[n as usize] = (n / 1000) | (n / 100 % 10) << 8 | (n / 10 % 10) << 16 | (n % 10) << 24;
        n += 1;
    }
    table
};

const ZEROS: u64 = u64::from_le_bytes([b'0'; 8]);

/// Writes `number` at the start of `text`, and gives its length. What follows it is garbage.
#[inline(always)]
pub fn write(number: u32, text: &mut [u8; 10]) -> usize {
    const LIMIT: u32 = 100_000_000;
    if number < LIMIT {
        return write_short(number, text);
    }
    let len = write_short(number / LIMIT, text).min(2);
    text[len..len + 8].copy_from_slice(&(digits(number % LIMIT) | ZEROS).to_le_bytes());
    len + 8
}

#[inline(always)]
fn write_short(number: u32, text: &mut [u8; 10]) -> usize {
    let digits = digits(number);
    let leading_zeros = (digits | 1 << 56).trailing_zeros() / 8;
    text[..8].copy_from_slice(&(digits >> (8 * leading_zeros) | ZEROS).to_le_bytes());
    8 - leading_zeros as usize
}

#[inline(always)]
fn digits(number: u32) -> u64 {
    let four = |number: u32| u64::from(FOURS[number as usize]);
    four(number / 10_000) | four(number % 10_000) << 32
}

#[cfg(test)]
mod tests {
    #[test]
    fn agrees_with_the_standard_library() {
        let edges = (0..10).flat_map(|power| [10u32.pow(power) - 1, 10u32.pow(power)]);
        let both_halves = (0..10_000).map(|four| four * 10_001);
        for number in edges.chain(both_halves).chain((0..=u32::MAX).step_by(65_537)) {
            let mut text = [0; 10];
            let len = super::write(number, &mut text);
            assert_eq!(&text[..len], number.to_string().as_bytes());
        }
    }
}
