//! Text as Java and Hadoop's `Configuration` read it.

/// `String.trim`, which knows only ASCII spaces and controls.
pub(crate) fn trim(text: &str) -> &str {
    text.trim_matches(|letter| letter <= ' ')
}

/// `Float.parseFloat` and `Double.parseDouble`, apart from their hexadecimal form.
pub(crate) fn float<T: std::str::FromStr>(text: &str) -> Option<T> {
    let text = trim(text);
    if matches!(text.strip_prefix(['+', '-']).unwrap_or(text), "NaN" | "Infinity") {
        return text.parse().ok();
    }
    let number = text.strip_suffix(['f', 'F', 'd', 'D']).unwrap_or(text);
    number.ends_with(|last: char| last == '.' || last.is_ascii_digit()).then(|| number.parse().ok())?
}

/// `Configuration.getLong`.
pub(crate) fn integer(text: &str) -> Option<i64> {
    let text = trim(text);
    let (sign, digits) = text.strip_prefix('-').map_or((1, text), |digits| (-1, digits));
    match digits.strip_prefix("0x").or_else(|| digits.strip_prefix("0X")) {
        Some(hex) => i64::from_str_radix(hex, 16).ok()?.checked_mul(sign),
        None => text.parse().ok(),
    }
}

/// `Configuration.getBoolean`: any other text means the default.
pub(crate) fn boolean(text: &str) -> Option<bool> {
    let text = trim(text);
    [true, false].into_iter().find(|&value| text.eq_ignore_ascii_case(if value { "true" } else { "false" }))
}

/// `StringUtils.getTrimmedStringCollection`, where a line end separates as a comma does.
pub(crate) fn list(text: &str) -> impl Iterator<Item = &str> + Clone {
    text.split([',', '\n']).map(trim).filter(|item| !item.is_empty())
}

/// `String.split`, which drops empty parts at the end.
pub(crate) fn split(text: &str, separator: char) -> impl Iterator<Item = &str> + Clone {
    text.trim_end_matches(separator).split(separator)
}

/// Where a `HashSet` of `size` strings keeps this one, which decides when iteration reaches it.
pub(crate) fn hash_bucket(text: &str, size: usize) -> usize {
    let hash = text.encode_utf16().fold(0_u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    (hash ^ (hash >> 16)) as usize % (size * 4).div_ceil(3).next_power_of_two().max(16)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn floats_are_javas() {
        for (text, number) in [(" 40f\n", 40.0), ("4e1", 40.0), (".5", 0.5), ("5.", 5.0), ("+1D", 1.0)] {
            assert_eq!(float::<f32>(text), Some(number), "{text}");
        }
        assert!(float::<f32>("NaN").unwrap().is_nan());
        for text in ["", "40%", "nan", "inf", "1,5", "f", ".", "1ff"] {
            assert_eq!(float::<f32>(text), None, "{text}");
        }
    }

    #[test]
    fn integers_may_be_hexadecimal() {
        assert_eq!([" 16 ", "0x10", "-0X10", "1.0"].map(integer), [Some(16), Some(16), Some(-16), None]);
    }
}
