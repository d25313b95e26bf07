//! Durations as Go's `time.ParseDuration` reads them.

const UNITS: [(&str, u128); 8] = [
    ("h", 3_600_000_000_000),
    ("m", 60_000_000_000),
    ("s", 1_000_000_000),
    ("ms", 1_000_000),
    ("us", 1000),
    ("\u{b5}s", 1000),
    ("\u{3bc}s", 1000),
    ("ns", 1),
];

/// In nanoseconds: `90s`, `1h30m`, `-1.5h`.
pub fn parse(text: &str) -> Option<i64> {
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest.is_empty() || rest == "0" {
        return (rest == "0").then_some(0);
    }
    let is_numeric = |character: char| character.is_ascii_digit() || character == '.';
    let mut total = 0_u128;
    while !rest.is_empty() {
        let (number, after) = rest.split_at(rest.find(|character| !is_numeric(character))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let (_, scale) = UNITS.iter().find(|(name, _)| *name == unit)?;
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        let kept = fraction.get(..18).filter(|_| !fraction.contains('.')).unwrap_or(fraction);
        let scaled = [whole, kept].concat().parse::<u128>().ok()?.checked_mul(*scale)?;
        total = total.checked_add(scaled / 10_u128.pow(kept.len() as u32))?;
        rest = after;
    }
    let total = i128::try_from(total).ok()?;
    i64::try_from(if text.starts_with('-') { -total } else { total }).ok()
}

/// A duration that is not negative, in its largest whole unit: `90s`, `2h`.
pub(super) fn spell(nanoseconds: u128) -> String {
    let unit = UNITS.iter().find(|(_, scale)| nanoseconds > 0 && nanoseconds.is_multiple_of(*scale));
    unit.map_or_else(|| "0s".to_owned(), |(name, scale)| format!("{}{name}", nanoseconds / scale))
}
