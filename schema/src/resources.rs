//! Amounts of resources, in the same units for every scheduler.

use std::collections::BTreeMap;

/// Counted in bytes.
pub const MEMORY: &str = "memory";
/// Counted in thousandths of a core.
pub const VCORE: &str = "vcore";

/// Amounts by resource type. Types other than [`MEMORY`] and [`VCORE`] are plain counts.
pub type Resources = BTreeMap<String, i64>;

/// What a queue really gets. A type missing from `max` is unlimited.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Share {
    pub guaranteed: Resources,
    pub max: Resources,
}

/// An amount as people read it, to at most two decimals: the number and its unit, which may be empty.
pub fn amount_parts(resource: &str, amount: i64) -> (String, &'static str) {
    const BYTE_UNITS: [&str; 7] = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];
    let rounded = |number: f64, decimals: usize| {
        let text = format!("{number:.decimals$}");
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    };
    match resource {
        VCORE => (rounded(amount as f64 / 1000.0, 3), if amount == 1000 { "core" } else { "cores" }),
        MEMORY | "ephemeral-storage" => {
            let step = amount.unsigned_abs().checked_ilog(1024).unwrap_or(0);
            (rounded(amount as f64 / 1024_f64.powi(step as i32), 2), BYTE_UNITS[step as usize])
        }
        _ => (amount.to_string(), ""),
    }
}

/// An amount with its unit: `1.5 TiB`, `12 cores`, `4`.
pub fn amount_text(resource: &str, amount: i64) -> String {
    match amount_parts(resource, amount) {
        (number, "") => number,
        (number, unit) => format!("{number} {unit}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn amounts_read_naturally() {
        assert_eq!(amount_text(MEMORY, 0), "0 B");
        assert_eq!(amount_text(MEMORY, 100 << 30), "100 GiB");
        assert_eq!(amount_text(MEMORY, 1536 << 30), "1.5 TiB");
        assert_eq!(amount_text(MEMORY, i64::MAX), "8 EiB");
        assert_eq!(amount_text(VCORE, 1000), "1 core");
        assert_eq!(amount_text(VCORE, 20_000), "20 cores");
        assert_eq!(amount_text(VCORE, 125), "0.125 cores");
        assert_eq!(amount_text("nvidia.com/gpu", 40), "40");
    }
}
