//! Amounts and durations as people type them.

/// A leading number, and the rest in lower case.
fn number_and_unit(typed: &str) -> Option<(f64, String)> {
    let typed = typed.trim();
    let (number, unit) = typed.split_at(typed.find(|letter: char| !letter.is_ascii_digit() && letter != '.')?);
    Some((number.parse().ok()?, unit.trim().to_lowercase()))
}

/// "1.5 GB" in MiB. YARN's own "MB" is binary, so all of these are.
pub(crate) fn mebibytes(typed: &str) -> Option<i64> {
    let (number, unit) = number_and_unit(typed)?;
    let step =
        ["m", "g", "t", "p"].iter().position(|prefix| *prefix == unit.trim_end_matches('b').trim_end_matches('i'))?;
    Some((number * 1024_f64.powi(step as i32)).round() as i64)
}

/// "10 GiB, 4 cores" as MiB and cores.
pub(crate) fn memory_and_cores(typed: &str) -> Option<(i64, i64)> {
    let (first, second) = typed.split_once(',').or_else(|| typed.split_once(" and "))?;
    mebibytes(first).zip(cores(second)).or_else(|| mebibytes(second).zip(cores(first)))
}

/// "4 cores".
pub(crate) fn cores(typed: &str) -> Option<i64> {
    let (number, unit) = number_and_unit(typed)?;
    let known = ["core", "vcore", "cpu"].contains(&unit.trim_end_matches('s'));
    (known && number.fract() == 0.0).then_some(number as i64)
}

pub(crate) fn percent(typed: &str) -> Option<f64> {
    number_and_unit(typed).filter(|(_, unit)| unit == "%").map(|(number, _)| number)
}

const DURATIONS: [(i64, &str); 4] = [(86_400, "day"), (3600, "hour"), (60, "minute"), (1, "second")];

/// "2h" or "90 min" in seconds.
pub(crate) fn seconds(typed: &str) -> Option<i64> {
    let (number, unit) = number_and_unit(typed)?;
    let unit = unit.strip_suffix('s').filter(|stem| stem.len() > 1).unwrap_or(&unit);
    let (length, _) = DURATIONS.iter().find(|(_, name)| !unit.is_empty() && name.starts_with(unit))?;
    Some((number * *length as f64).round() as i64)
}

pub(crate) fn duration_words(seconds: i64) -> Option<String> {
    let (length, name) = DURATIONS.iter().find(|(length, _)| seconds > 0 && seconds % length == 0)?;
    Some(format!("{} {name}{}", seconds / length, if seconds == *length { "" } else { "s" }))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn units_are_understood() {
        assert_eq!(
            ["1.5 GB", "512MiB", "4g", "4", "4 kg"].map(mebibytes),
            [Some(1536), Some(512), Some(4096), None, None]
        );
        assert_eq!(memory_and_cores("4 vcores, 1 TiB"), Some((1 << 20, 4)));
        assert_eq!(["2h", "90 mins", "30s", "5ms", "7"].map(seconds), [Some(7200), Some(5400), Some(30), None, None]);
    }
}
