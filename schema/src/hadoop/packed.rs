//! Resources written as `name=amount` pairs, as the parts that a form shows: `{"memory": "16 GiB", "vcore": "4"}`.

use std::ops::Range;

use serde_json::Value;

use super::typed;
use crate::{
    form::relist::Listing,
    resources::{MEMORY, VCORE},
    value,
};

/// How one key spells its pairs.
pub(crate) struct Pairs {
    pub memory_name: &'static str,
    pub separator: &'static str,
    /// What the scheduler makes of a pair's name and amount, in MiB.
    pub mebibytes: fn(&str, &str) -> Option<i64>,
}

impl Pairs {
    fn read<'a>(&self, text: &'a str, within: Range<usize>) -> Option<Listing<'a, (String, String)>> {
        let pair = |pair: &str| {
            let (name, amount) = pair.split_once('=').filter(|(_, amount)| !amount.contains('='))?;
            let (name, amount) = (name.trim(), amount.trim());
            Some(match name {
                "memory" | "memory-mb" => {
                    (MEMORY.to_owned(), (self.mebibytes)(name, amount).map_or_else(|| amount.to_owned(), exact_words))
                }
                "vcores" => (VCORE.to_owned(), amount.to_owned()),
                _ => (name.to_owned(), amount.to_owned()),
            })
        };
        Listing::read(text, within, |letter| letter == ',', pair)
    }

    pub(crate) fn unpack(&self, text: &str, within: Range<usize>) -> Option<Value> {
        Some(self.read(text, within)?.items.into_iter().collect())
    }

    pub(crate) fn pack(&self, old: &str, within: Range<usize>, parts: &Value) -> Option<String> {
        let items: Vec<_> =
            parts.as_object()?.iter().map(|(name, amount)| (name.clone(), value::to_text(amount))).collect();
        Some(self.read(old, within)?.rewrite(&items, self.separator, |(resource, typed), _| {
            let name = match resource.as_str() {
                MEMORY => self.memory_name,
                VCORE => "vcores",
                other => other,
            };
            format!("{name}={}", spelt(resource, typed))
        }))
    }
}

/// Words that read back as the very same amount.
pub(crate) fn exact_words(mebibytes: i64) -> String {
    match mebibytes {
        0 => "0".to_owned(),
        _ if mebibytes % (1 << 20) == 0 => format!("{} TiB", mebibytes >> 20),
        _ if mebibytes % 256 == 0 && mebibytes >= 1024 => format!("{} GiB", mebibytes as f64 / 1024.0),
        _ => format!("{mebibytes} MiB"),
    }
}

/// An amount in YARN's own unit. Anything else, such as a percentage, only loses its spaces.
pub(crate) fn spelt(resource: &str, typed: &str) -> String {
    count(resource, typed).map_or_else(|| typed.replace(' ', ""), |count| count.to_string())
}

/// A bare number of memory is in MiB, as everywhere in YARN.
fn count(resource: &str, typed: &str) -> Option<i64> {
    let with_unit = || match resource {
        MEMORY => typed::mebibytes(typed),
        VCORE => typed::cores(typed),
        _ => None,
    };
    typed.trim().parse().ok().filter(|count| *count >= 0).or_else(with_unit)
}

/// How many of the shared units make one of YARN's.
pub(crate) fn unit_of(resource: &str) -> i64 {
    match resource {
        MEMORY => 1 << 20,
        VCORE => 1000,
        _ => 1,
    }
}

pub(crate) fn typed_amount(resource: &str, typed: &str) -> Option<i64> {
    count(resource, typed)?.checked_mul(unit_of(resource))
}
