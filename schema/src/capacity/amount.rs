//! The values of `capacity` and `maximum-capacity`: a percentage, a weight, absolute resources or a vector.
//!
//! The scheduler runs several parsers over the same text, which disagree at the edges. These mirror
//! `CapacitySchedulerConfiguration` and `QueueCapacityConfigParser`.

use crate::hadoop::{Amounts, Cluster, MEMORY, V3_4, V3_5, VCORES, java};

/// Which key a value stands under.
#[derive(Clone, Copy)]
pub(super) struct Role {
    pub is_maximum: bool,
    pub on_root: bool,
    pub on_label: bool,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Amount {
    /// Of the parent, from 0 to 1. For another form it is 0, or 1 for a maximum.
    pub fraction: f32,
    pub weight: Option<f32>,
    /// None unless it has memory.
    pub absolute: Amounts,
    /// Written as absolute resources, even if it comes to none.
    pub looks_absolute: bool,
}

/// Why a value is refused: the end of a sentence that starts with the key and its value.
pub(super) type Fault = &'static str;

impl Amount {
    pub(super) fn unset(role: Role) -> Self {
        let whole = role.is_maximum || role.on_root;
        Self { fraction: f32::from(u8::from(whole)), weight: None, absolute: Amounts::NONE, looks_absolute: false }
    }

    pub(super) fn parse(text: &str, role: Role, cluster: &Cluster) -> Result<Self, Fault> {
        let modern = cluster.version >= V3_4;
        let mut amount = Self::unset(role);
        let mut vector_form = false;
        if text.contains('[') {
            if let Some(pairs) = absolute_pairs(text) {
                amount.looks_absolute = true;
                amount.absolute = absolute(pairs, cluster)?;
            }
            vector_form = modern && vector_pairs(&text.replace(' ', "")).is_some();
            if vector_form && !role.on_root {
                amount.weight = Vector::parse(text, cluster)?.and_then(|vector| vector.one_weight(cluster));
            }
        }
        let weight_form = modern && text.ends_with('w') && (role.on_label || !role.is_maximum);
        if weight_form && !role.is_maximum {
            let weight =
                java::float::<f32>(&text[..text.find('w').unwrap_or(0)]).ok_or("which is not a weight such as `2w`")?;
            if (weight < -1e-6 && (weight + 1.0).abs() > 1e-6) || weight > 10_000.0 {
                return Err("but a weight must be between 0 and 10000");
            }
            amount.weight = Some(weight).filter(|weight| *weight >= 0.0);
        }
        let ignored = role.on_root && (role.on_label || !role.is_maximum);
        if amount.looks_absolute || vector_form || weight_form || ignored {
            return Ok(amount);
        }
        let percent = java::float::<f32>(text).ok_or_else(|| why_not_a_number(text, role, modern))?;
        if role.is_maximum && !role.on_label {
            amount.fraction = if percent == -1.0 { 1.0 } else { percent / 100.0 };
        } else if (0.0..=100.0).contains(&percent) || percent.is_nan() {
            amount.fraction = percent / 100.0;
        } else {
            return Err("but a percentage must be between 0 and 100");
        }
        Ok(amount)
    }
}

fn why_not_a_number(text: &str, role: Role, modern: bool) -> Fault {
    let trimmed = java::trim(text);
    match (trimmed.ends_with('w'), trimmed.starts_with('[')) {
        (true, _) if role.is_maximum => "but a maximum cannot be a weight",
        (true, _) if !modern => "but weights came with version 3.4",
        (_, true) if !modern && trimmed.contains('%') => "but capacity vectors came with version 3.4",
        (true, _) | (_, true) if trimmed.len() < text.len() => "and the scheduler does not trim the space around it",
        _ if trimmed.ends_with('%') => "but a percentage is written without the `%`",
        _ if modern && !role.is_maximum => {
            "which is not a percentage (`25`), a weight (`2w`) or resources (`[memory=10240,vcores=8]`)"
        }
        _ => "which is neither a percentage (`25`) nor resources (`[memory=10240,vcores=8]`)",
    }
}

/// What stands between the brackets, if it has only letters, digits and these signs. Java's `$` allows one line end.
fn bracketed<'a>(text: &'a str, signs: &[u8]) -> Option<&'a str> {
    let inner = text.strip_suffix('\n').unwrap_or(text).strip_prefix('[')?.strip_suffix(']')?;
    (!inner.is_empty() && inner.bytes().all(|byte| byte.is_ascii_alphanumeric() || signs.contains(&byte)))
        .then_some(inner)
}

fn absolute_pairs(text: &str) -> Option<&str> {
    bracketed(text, b"._,-= /")
}

fn vector_pairs(without_spaces: &str) -> Option<&str> {
    bracketed(without_spaces, b"._,-=%/").filter(|inner| {
        let last = inner.matches('=').count();
        let long_enough = |(index, part): (usize, &str)| part.len() > usize::from(index != 0 && index != last);
        last > 0 && inner.split('=').enumerate().all(long_enough)
    })
}

pub(super) fn pairs(inner: &str) -> impl Iterator<Item = (&str, &str)> {
    inner.trim().split(',').filter_map(|pair| {
        let mut parts = java::split(pair, '=');
        parts.next().zip(parts.next())
    })
}

pub(super) fn resource_index(name: &str, cluster: &Cluster) -> Option<usize> {
    if name == "memory" { Some(MEMORY) } else { cluster.index_of(name) }
}

fn absolute(inner: &str, cluster: &Cluster) -> Result<Amounts, Fault> {
    const NOT_WHOLE: Fault = "but each amount must be a whole number, with no space before its unit or after it";
    let mut amounts = Amounts::NONE;
    for (name, value) in pairs(inner) {
        let Some(index) = resource_index(name.trim(), cluster) else { continue };
        let (number, unit) = value.split_at(value.find(char::is_alphabetic).unwrap_or(value.len()));
        if !unit.chars().all(char::is_alphabetic) {
            return Err(NOT_WHOLE);
        }
        match in_mebibytes(0, unit) {
            None if cluster.version >= V3_4 => continue,
            None => return Err("but its unit is not one of `Mi`, `Gi`, `Ti`, `M`, `G` and `T`"),
            Some(_) => {}
        }
        let amount = in_mebibytes(number.parse().map_err(|_| NOT_WHOLE)?, unit).ok_or("which is too large")?;
        amounts.set(index, if index == VCORES { i64::from(amount as i32) } else { amount });
    }
    Ok(if amounts[MEMORY] == 0 { Amounts::NONE } else { amounts })
}

/// `[memory=10240,vcores=8]`, with other resources where there are any.
pub(super) fn absolute_text(amounts: Amounts, cluster: &Cluster) -> String {
    let named =
        cluster.types.iter().zip(amounts.0).enumerate().filter(|(index, (_, amount))| *index <= VCORES || *amount > 0);
    let entries =
        named.map(|(index, (name, amount))| format!("{}={amount}", if index == MEMORY { "memory" } else { name }));
    format!("[{}]", entries.collect::<Vec<_>>().join(","))
}

/// Mirrors `UnitsConversionUtil`. A number without a unit stays as it is.
pub(super) fn in_mebibytes(number: i64, unit: &str) -> Option<i64> {
    let power =
        |units: [&str; 5], base: i128| Some(base.pow(units.iter().position(|known| *known == unit)? as u32 + 1));
    let bytes = match unit {
        "" => return Some(number),
        "p" | "n" | "u" | "m" => 0,
        _ => power(["k", "M", "G", "T", "P"], 1000).or_else(|| power(["Ki", "Mi", "Gi", "Ti", "Pi"], 1024))?,
    };
    i64::try_from(i128::from(number) * bytes / (1 << 20)).ok()
}

/// In the order in which they take their part of the parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Unit {
    Absolute,
    Percent,
    Weight,
}

/// A capacity for each resource, as the scheduler reads it when legacy mode is off.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Vector(pub [(f64, Unit); Amounts::TYPES]);

impl Vector {
    pub(super) const ZERO: Self = Self([(0.0, Unit::Absolute); Amounts::TYPES]);

    /// None for text that this parser skips.
    pub(super) fn parse(text: &str, cluster: &Cluster) -> Result<Option<Self>, Fault> {
        let text = if text.contains(' ') { std::borrow::Cow::Owned(text.replace(' ', "")) } else { text.into() };
        let is_digit = |letter: char| letter == '.' || letter.is_ascii_digit();
        let number = |digits: &str| digits.parse::<f32>().map_err(|_| "but each amount must start with a number");
        let Some(inner) = vector_pairs(&text) else {
            let line = text.lines().next().unwrap_or_default();
            let (digits, suffix) = line.split_at(line.find(|letter| !is_digit(letter)).unwrap_or(line.len()));
            let unit = match suffix {
                "" if !digits.is_empty() => Unit::Percent,
                "w" if !digits.is_empty() => Unit::Weight,
                _ => return Ok(None),
            };
            return Ok(Some(Self([(number(digits)?.into(), unit); Amounts::TYPES])));
        };
        let mut vector = Self::ZERO;
        for (name, value) in pairs(inner) {
            let (digits, suffix) = value.split_at(value.find(|letter| !is_digit(letter)).unwrap_or(value.len()));
            if suffix.contains(is_digit) {
                continue;
            }
            let amount = number(digits)?;
            let entry = match suffix {
                "%" => (amount, Unit::Percent),
                "w" => (amount, Unit::Weight),
                "" => (amount, Unit::Absolute),
                unit => (in_mebibytes(amount as i64, unit).map_or(amount, |mib| mib as f32), Unit::Absolute),
            };
            if let Some(slot) = resource_index(name, cluster).and_then(|index| vector.0.get_mut(index)) {
                *slot = (entry.0.into(), entry.1);
            }
        }
        Ok(Some(vector).filter(|vector| vector.0[MEMORY].0 != 0.0 || cluster.version >= V3_5))
    }

    pub(super) fn entries(&self, cluster: &Cluster) -> &[(f64, Unit)] {
        &self.0[..cluster.types.len().min(Amounts::TYPES)]
    }

    fn one_weight(&self, cluster: &Cluster) -> Option<f32> {
        let first = self.0[MEMORY];
        (first.1 == Unit::Weight && self.entries(cluster).iter().all(|entry| *entry == first)).then_some(first.0 as f32)
    }
}
