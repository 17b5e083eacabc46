//! Decimal digits of a state number: written four at a time, and read eight at a time.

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

/// The value of a text of digits alone. One too large reads as the largest.
pub fn read(text: &[u8]) -> Option<u64> {
    let push =
        |number: u64, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
    (!text.is_empty() && text.iter().all(u8::is_ascii_digit)).then(|| text.iter().fold(0, push))
}

/// The value and the count of the digits that `text` starts with.
#[inline(always)]
pub fn read_leading(text: [u8; 8]) -> (u32, usize) {
    let digits = u64::from_le_bytes(text) ^ ZEROS;
    let len = others(digits).trailing_zeros() / 8;
    (value(digits.wrapping_shl(64 - 8 * len)), len as usize)
}

/// The value and the count of the digits that `text` ends with.
#[inline(always)]
pub fn read_trailing(text: [u8; 8]) -> (u32, usize) {
    let digits = u64::from_le_bytes(text) ^ ZEROS;
    let len = others(digits).leading_zeros() / 8;
    (value(digits & u64::MAX.wrapping_shl(64 - 8 * len)), len as usize)
}

/// The top bit of each byte that is above 9.
#[inline(always)]
fn others(digits: u64) -> u64 {
    const TOPS: u64 = u64::from_le_bytes([0x80; 8]);
    (((digits & !TOPS) + u64::from_le_bytes([0x76; 8])) | digits) & TOPS
}

/// Joins eight digits, the leftmost lowest, into pairs, then fours, then one number.
#[inline(always)]
fn value(digits: u64) -> u32 {
    let pairs = digits.wrapping_mul(10 << 8 | 1) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(100 << 16 | 1) >> 16 & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(10_000 << 32 | 1) >> 32) as u32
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
            assert_eq!(super::read(&text[..len]), Some(number.into()));
        }
    }

    #[test]
    fn digits_end_at_any_other_byte() {
        for (len, other) in (1..=8).flat_map(|len| (0..=u8::MAX).map(move |other| (len, other))) {
            let digits = &b"90817263"[..len];
            let expected = (str::from_utf8(digits).unwrap().parse().unwrap(), len);
            let mut text = [if other.is_ascii_digit() { b',' } else { other }; 8];
            text[..len].copy_from_slice(digits);
            assert_eq!(super::read_leading(text), expected);
            text.rotate_left(len);
            assert_eq!(super::read_trailing(text), expected);
        }
    }
}
