//! Amounts of a resource as the file spells them (`pkg/common/resources/quantity.go`).

use crate::resources::{MEMORY, VCORE};

/// From the largest.
const SUFFIXES: [(&str, i64); 12] = [
    ("Ei", 1 << 60),
    ("E", 10_i64.pow(18)),
    ("Pi", 1 << 50),
    ("P", 10_i64.pow(15)),
    ("Ti", 1 << 40),
    ("T", 10_i64.pow(12)),
    ("Gi", 1 << 30),
    ("G", 10_i64.pow(9)),
    ("Mi", 1 << 20),
    ("M", 10_i64.pow(6)),
    ("Ki", 1 << 10),
    ("k", 1000),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum QuantityError {
    #[error("it is not a whole number with a known suffix")]
    Malformed,
    #[error("it does not fit into 63 bits")]
    TooLarge,
}

/// In the scheduler's units: thousandths of a core for `vcore`, ones for all else.
pub fn parse(resource: &str, text: &str) -> Result<i64, QuantityError> {
    let text = text.trim();
    let (digits, suffix) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let per_one = if resource == VCORE { 1000 } else { 1 };
    let (scale, per_one) = match suffix.trim_ascii_start() {
        _ if digits.is_empty() => return Err(QuantityError::Malformed),
        "" => (1, per_one),
        "m" if resource == VCORE => (1, 1),
        suffix => (SUFFIXES.iter().find(|(name, _)| *name == suffix).ok_or(QuantityError::Malformed)?.1, per_one),
    };
    let product = || digits.parse::<i64>().ok()?.checked_mul(scale)?.checked_mul(per_one);
    product().ok_or(QuantityError::TooLarge)
}

/// The shortest usual spelling of exactly this amount: `450Gi`, `1500m`, `8`.
pub fn spell(resource: &str, amount: i64) -> String {
    let suffix = SUFFIXES.iter().find(|(_, scale)| amount != 0 && amount % scale == 0);
    match suffix {
        _ if resource == VCORE && amount % 1000 == 0 => (amount / 1000).to_string(),
        _ if resource == VCORE => format!("{amount}m"),
        Some((name, scale)) if counts_bytes(resource) => format!("{}{name}", amount / scale),
        _ => amount.to_string(),
    }
}

/// Exactly this amount as people read it: "1.5 TiB", "10 GB", "12 cores", "8".
pub fn in_words(resource: &str, amount: i64) -> String {
    if !counts_bytes(resource) {
        return crate::resources::amount_text(resource, amount);
    }
    let hundredths = i128::from(amount) * 100;
    let unit = SUFFIXES.iter().find(|&&(_, scale)| amount >= scale && hundredths % i128::from(scale) == 0);
    let Some(&(name, scale)) = unit else { return format!("{amount} B") };
    let hundredths = hundredths / i128::from(scale);
    let number = format!("{}.{:02}", hundredths / 100, hundredths % 100);
    format!("{} {name}B", number.trim_end_matches('0').trim_end_matches('.'))
}

/// An amount as people type it: `0.5G`, `16 GB`, `1.5 cores`. G and GB are powers of 1000, as they are to the scheduler.
pub(super) fn parse_typed(resource: &str, typed: &str) -> Option<i64> {
    let typed = typed.trim();
    let (number, unit) =
        typed.split_at(typed.bytes().take_while(|byte| byte.is_ascii_digit() || *byte == b'.').count());
    let unit = unit.trim_start().to_lowercase();
    let scale = match unit.as_str() {
        "" | "core" | "cores" | "vcore" | "vcores" | "cpu" | "cpus" if resource == VCORE => 1000,
        "m" if resource == VCORE => 1,
        "" => 1,
        // To Kubernetes, `500m` of anything but memory is a half.
        _ if !counts_bytes(resource) => return None,
        "b" | "bytes" => 1,
        unit => SUFFIXES.iter().find(|(name, _)| name.eq_ignore_ascii_case(unit.strip_suffix('b').unwrap_or(unit)))?.1,
    };
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let scaled = [whole, fraction].concat().parse::<i128>().ok()?.checked_mul(scale.into())?;
    let divisor = 10_i128.checked_pow(fraction.len().try_into().ok()?)?;
    let amount = i64::try_from(scaled / divisor).ok()?;
    match scaled % divisor {
        0 => Some(amount),
        // `1.2 GiB` is no whole number of bytes, and is not meant to the byte.
        _ if scale >= 1 << 30 && amount >= 1 << 27 => Some(amount.checked_add(1 << 19)? >> 20 << 20),
        _ => None,
    }
}

pub(super) fn counts_bytes(resource: &str) -> bool {
    resource == MEMORY || resource == "ephemeral-storage" || resource.starts_with("hugepages-")
}
