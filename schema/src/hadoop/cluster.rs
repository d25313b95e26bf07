//! The cluster around a queue file: its size and its `yarn-site.xml`, with defaults for what is not known.

use std::{hash::BuildHasher, sync::OnceLock};

use foldhash::quality::FixedState;

use super::{Amounts, MEMORY, VCORES, java};
use crate::{
    Environment, Resources, Version,
    resources::{self, amount_text},
    words::named_amount,
};

const ASSUMED_SIZE: Amounts = Amounts::new(102_400, 100);
const RESOURCE_TYPES: &str = "yarn.resource-types";

pub(crate) struct Cluster<'a> {
    environment: &'a Environment,
    pub version: Version,
    /// YARN's names for the resource types, starting with memory and cores.
    pub types: Vec<&'a str>,
    pub size: Amounts,
    /// Equal for clusters on which every value parses alike.
    dialect: u64,
}

/// What a value parses as on a cluster. Only the first cluster's is kept, since there seldom is another.
pub(crate) struct PerCluster<T>(OnceLock<(u64, T)>);

impl<T> Default for PerCluster<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T: Copy> PerCluster<T> {
    pub(crate) fn get(&self, cluster: &Cluster, parse: impl Fn() -> T) -> T {
        match self.0.get_or_init(|| (cluster.dialect, parse())) {
            (dialect, parsed) if *dialect == cluster.dialect => *parsed,
            _ => parse(),
        }
    }
}

impl<'a> Cluster<'a> {
    pub(crate) fn new(environment: &'a Environment) -> Self {
        let declared = environment.site.get(RESOURCE_TYPES).into_iter().flat_map(|names| java::list(names));
        let reported = environment.size.iter().flat_map(Resources::keys).map(String::as_str);
        let mut types = vec!["memory-mb", "vcores"];
        for name in declared.chain(reported) {
            if ![resources::MEMORY, resources::VCORE].contains(&name) && !types.contains(&name) {
                types.push(name);
            }
        }
        let size = Amounts::from_fn(|index| {
            let known = types.get(index).and_then(|name| {
                let (name, unit) = shared_unit(index, name);
                Some(environment.size.as_ref()?.get(name)? / unit)
            });
            known.unwrap_or(ASSUMED_SIZE[index])
        });
        let dialect = FixedState::default().hash_one((environment.version, &types));
        Self { environment, version: environment.version, types, size, dialect }
    }

    pub(crate) fn site(&self, key: &str) -> Option<&'a str> {
        self.environment.site.get(key).map(String::as_str)
    }

    pub(crate) fn flag(&self, key: &str) -> Option<bool> {
        self.site(key).and_then(java::boolean)
    }

    pub(crate) fn knows_site(&self) -> bool {
        !self.environment.site.is_empty()
    }

    pub(crate) fn knows_size(&self) -> bool {
        self.environment.size.is_some()
    }

    pub(crate) fn index_of(&self, resource: &str) -> Option<usize> {
        self.types.iter().position(|name| *name == resource)
    }

    /// The name that all schedulers share for the type at this index.
    pub(crate) fn shared_name(&self, index: usize) -> &'a str {
        shared_unit(index, self.types[index]).0
    }

    /// The largest container, as `ResourceUtils.fetchMaximumAllocationFromConfig` finds it.
    pub(crate) fn maximum_allocation(&self, setting: impl Fn(&str) -> Option<&'a str>) -> Amounts {
        Amounts::from_fn(|index| {
            let Some(name) = self.types.get(index) else { return 0 };
            let number = |key: &str| setting(key).and_then(java::integer);
            number(&format!("{RESOURCE_TYPES}.{name}.maximum-allocation")).unwrap_or_else(|| match index {
                MEMORY => number("yarn.scheduler.maximum-allocation-mb").unwrap_or(8192),
                VCORES => number("yarn.scheduler.maximum-allocation-vcores").unwrap_or(4),
                _ => i64::MAX,
            })
        })
    }

    /// The smallest container, in MiB.
    pub(crate) fn minimum_memory(&self) -> i64 {
        self.site("yarn.scheduler.minimum-allocation-mb").and_then(java::integer).unwrap_or(1024)
    }

    /// The sentence for a message that rests on a site setting, if the site's settings are not known.
    pub(crate) fn site_caveat(&self, key: &str) -> String {
        if self.knows_site() {
            return String::new();
        }
        format!(" This assumes the default for `{key}`, since the cluster's yarn-site.xml is not known.")
    }

    /// The sentence for a message that rests on the cluster's size, if that is not known.
    pub(crate) fn size_caveat(&self) -> String {
        if self.knows_size() {
            return String::new();
        }
        format!(" This assumes a default cluster of {}, since its size is not known.", self.words(self.size))
    }

    /// In the units that all schedulers share.
    pub(crate) fn resources(&self, amounts: Amounts) -> Resources {
        self.counted(amounts).map(|(name, amount)| (name.to_owned(), amount)).collect()
    }

    fn counted(&self, amounts: Amounts) -> impl Iterator<Item = (&str, i64)> {
        self.types.iter().zip(amounts.0).enumerate().map(|(index, (name, amount))| {
            let (name, unit) = shared_unit(index, name);
            (name, amount.saturating_mul(unit))
        })
    }

    /// "8 GiB and 4 cores".
    pub(crate) fn words(&self, amounts: Amounts) -> String {
        let mut words = Vec::new();
        for (index, (name, amount)) in self.counted(amounts).enumerate() {
            match (index, amount) {
                (MEMORY | VCORES, _) => words.push(amount_text(name, amount)),
                (_, 0 | i64::MAX) => {}
                _ => words.push(named_amount(name, amount)),
            }
        }
        words.join(" and ")
    }

    pub(crate) fn memory_words(mib: i64) -> String {
        amount_text(resources::MEMORY, mib.saturating_mul(1 << 20))
    }
}

fn shared_unit(index: usize, name: &str) -> (&str, i64) {
    match index {
        MEMORY => (resources::MEMORY, 1 << 20),
        VCORES => (resources::VCORE, 1000),
        _ => (name, 1),
    }
}
