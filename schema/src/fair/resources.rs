//! The four ways to write resources. Mirrors `FairSchedulerConfiguration.parseResourceConfigValue`.

use crate::hadoop::{Amounts, Cluster, MEMORY, VCORES, java};

pub(super) const UNBOUNDED: Amounts = Amounts([i64::MAX; Amounts::TYPES]);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Resource {
    Absolute(Amounts),
    /// Fractions of the whole cluster.
    Relative([f64; Amounts::TYPES]),
}

/// What a named amount means for the resources that it leaves out.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Unnamed {
    Zero,
    Unbounded,
}

impl Resource {
    /// The error ends a sentence that starts with the key and its value.
    pub(super) fn parse(text: &str, unnamed: Unnamed, cluster: &Cluster) -> Result<Self, String> {
        let text = java::trim(text);
        if text.contains('=') {
            return named(text, unnamed, cluster);
        }
        let has_capitals = text.bytes().any(|byte| byte.is_ascii_uppercase());
        let text = if has_capitals { std::borrow::Cow::Owned(text.to_lowercase()) } else { text.into() };
        if text.contains('%') {
            percentages(&text)
                .ok_or_else(|| "but percentages must have the form `50%` or `50% memory, 25% cpu`".to_owned())
        } else {
            absolute(&text)
                .ok_or_else(|| "but it must give both memory and cores, in the form `10240 mb, 8 vcores`".to_owned())
        }
    }

    pub(super) fn of(self, size: Amounts) -> Amounts {
        match self {
            Self::Absolute(amounts) => amounts,
            Self::Relative(fractions) => Amounts::from_fn(|index| (size[index] as f64 * fractions[index]) as i64),
        }
    }
}

fn named(text: &str, unnamed: Unnamed, cluster: &Cluster) -> Result<Resource, String> {
    let mut resource = match (text.contains('%'), unnamed) {
        (true, _) => Resource::Relative([1.0; Amounts::TYPES]),
        (false, Unnamed::Zero) => Resource::Absolute(Amounts::NONE),
        // The largest 64-bit number, cast to 32 bits.
        (false, Unnamed::Unbounded) => {
            Resource::Absolute(Amounts::from_fn(|index| if index == VCORES { -1 } else { i64::MAX }))
        }
    };
    for pair in java::split(text, ',') {
        let mut parts = java::split(pair, '=').map(java::trim);
        let (Some(name), Some(value), None) = (parts.next(), parts.next(), parts.next()) else {
            return Err("but each resource must have the form `name=amount`".to_owned());
        };
        let index = cluster.index_of(name).ok_or_else(|| match name.to_lowercase().as_str() {
            "memory" | "memory-mb" | "vcores" | "cpu" => "but the names are `memory-mb` and `vcores`".to_owned(),
            _ => format!("but the cluster has no resource `{name}`.{}", cluster.site_caveat("yarn.resource-types"))
                .trim_end_matches('.')
                .to_owned(),
        })?;
        match &mut resource {
            Resource::Absolute(amounts) => {
                let amount = value.parse::<i64>().ok().filter(|amount| *amount >= 0);
                let amount = amount.ok_or("but each amount must be a whole number of 0 or more, without a unit")?;
                amounts.set(index, if index == VCORES { amount.min(i32::MAX.into()) } else { amount });
            }
            Resource::Relative(fractions) => {
                let fraction = percentage(value, "").ok_or("but if one amount is a percentage, all must be")?;
                if let Some(slot) = fractions.get_mut(index) {
                    *slot = fraction;
                }
            }
        }
    }
    Ok(resource)
}

/// Splits `-12.5 rest` into `-12`, `-12.5` and `rest`.
fn leading_number(text: &str) -> Option<(&str, &str, &str)> {
    let digits_end = |from: usize| from + text[from..].bytes().take_while(u8::is_ascii_digit).count();
    let sign = usize::from(text.starts_with('-'));
    let whole = Some(digits_end(sign)).filter(|end| *end > sign)?;
    let end = if text[whole..].starts_with('.') { digits_end(whole + 1) } else { whole };
    Some((&text[..whole], &text[..end], text[end..].trim_ascii_start()))
}

fn percentage(text: &str, name: &str) -> Option<f64> {
    let (_, number, rest) = leading_number(java::trim(text))?;
    let fraction = number.parse::<f64>().ok()? / 100.0;
    (rest.strip_prefix('%')?.trim_ascii_start() == name && fraction >= 0.0).then_some(fraction)
}

fn percentages(text: &str) -> Option<Resource> {
    let parts = java::split(text, ',');
    if parts.clone().count() == 1 {
        return Some(Resource::Relative([percentage(parts.clone().next()?, "")?; Amounts::TYPES]));
    }
    let mut fractions = [0.0; Amounts::TYPES];
    for (index, name) in [(MEMORY, "memory"), (VCORES, "cpu")] {
        fractions[index] = percentage(parts.clone().find(|part| part.contains(name))?, name)?;
    }
    Some(Resource::Relative(fractions))
}

fn absolute(text: &str) -> Option<Resource> {
    let mut by_comma = java::split(text, ',');
    let parts = match (by_comma.next(), by_comma.next(), by_comma.next()) {
        (Some(first), Some(second), None) => [first, second],
        _ => numbers_with_words(text).try_into().ok()?,
    };
    let amount = |unit: &str| {
        let (whole, _, rest) = leading_number(java::trim(parts.iter().find(|part| part.contains(unit))?))?;
        whole.parse::<i32>().ok().filter(|amount| *amount >= 0 && rest.starts_with(unit)).map(i64::from)
    };
    Some(Resource::Absolute(Amounts::new(amount("mb")?, amount("vcores")?)))
}

/// Each stretch such as `1024 mb`, whatever stands between them.
fn numbers_with_words(mut text: &str) -> Vec<&str> {
    let mut found = Vec::new();
    while let Some(start) = text.find(|letter: char| letter == '-' || letter.is_ascii_digit()) {
        text = &text[start..];
        let (whole, _, word) = leading_number(text).unwrap_or(("-", "", ""));
        let rest = word.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
        if rest.len() < word.len() {
            found.push(&text[..text.len() - rest.len()]);
            text = rest;
        } else {
            text = &text[whole.len()..];
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Environment, hadoop::V3_5};

    fn read(text: &str) -> Option<(i64, i64)> {
        let environment = Environment::new(V3_5);
        let cluster = Cluster::new(&environment);
        let amounts = Resource::parse(text, Unnamed::Unbounded, &cluster).ok()?.of(cluster.size);
        Some((amounts[MEMORY], amounts[VCORES]))
    }

    #[test]
    fn each_form_is_read() {
        for text in [
            "memory-mb=1024, vcores=2",
            "1024 mb, 2 vcores",
            "2vcores,1024MB",
            "1024 mb 2 vcores",
            "1024.9 mb,2.9 vcores",
            "2% cpu, 1 % memory",
        ] {
            assert_eq!(read(text), Some((1024, 2)), "{text}");
        }
        assert_eq!(read("12.5 %"), Some((12_800, 12)));
        assert_eq!(read("vcores=50%"), Some((102_400, 50)));
        assert_eq!(read("memory-mb=1024"), Some((1024, -1)));
    }

    #[test]
    fn near_misses_are_refused() {
        for text in [
            "",
            "memory-mb=1Gi",
            "memory=1024",
            "vcores=50%,memory-mb=1",
            "50% cpu",
            "1 gb, 2 vcores",
            "1024 mb",
            "-1 mb, 1 vcores",
            "3000000000 mb, 1 vcores",
        ] {
            assert_eq!(read(text), None, "{text}");
        }
    }
}
