//! What YuniKorn makes of its two ConfigMaps. Mirrors k8shim's `pkg/conf/schedulerconf.go`.

use std::{collections::BTreeMap, io::Read};

use flate2::read::MultiGzDecoder;
use k8s_openapi::{ByteString, api::core::v1::ConfigMap};
use queuewright_schema::{
    limits::MAX_BYTES,
    settings::Settings,
    wire::{Notice, NoticeLevel},
    yunikorn::{
        BUILT_IN_CONFIGURATION,
        settings::{MARKER, is_false, is_setting},
    },
};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::store::bundles::gzip;

pub const DEFAULTS: &str = "yunikorn-defaults";
pub const CONFIGS: &str = "yunikorn-configs";

/// What the values of a ConfigMap may add up to.
const MAX_MAP_BYTES: usize = 1 << 20;

#[derive(Clone, Default)]
pub struct Maps {
    pub defaults: Option<ConfigMap>,
    pub configs: Option<ConfigMap>,
}

/// The values in `yunikorn-configs` that a push may change. All other keys are left alone.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Slots {
    pub plain: Option<String>,
    pub gzipped: Option<ByteString>,
    pub marker: Option<String>,
    pub settings: Settings,
}

impl Slots {
    /// Of the settings, it names only those that differ from `held`.
    pub fn merge_patch(&self, key: &str, held: &Settings) -> Value {
        let mut data = self.settings.alterations_from(held);
        data.extend([(key.to_owned(), self.plain.clone()), (MARKER.to_owned(), self.marker.clone())]);
        json!({"data": data, "binaryData": {format!("{key}.gz"): self.gzipped}})
    }
}

/// Null if it is corrupt.
fn gunzip(ByteString(bytes): &ByteString) -> Option<String> {
    // One byte over the limit is enough for the document to be refused as too large.
    let mut text = Vec::new();
    MultiGzDecoder::new(&bytes[..]).take(MAX_BYTES as u64 + 1).read_to_end(&mut text).ok()?;
    Some(String::from_utf8_lossy(&text).into_owned())
}

/// A binary key stands for its name without the last dotted part, and hides the plain key of that name.
fn value_in(map: &ConfigMap, key: &str) -> Option<String> {
    let binary =
        map.binary_data.iter().flatten().find_map(|(name, bytes)| match name.rsplit_once('.').unwrap_or((name, "")) {
            (stem, _) if stem != key => None,
            (_, suffix) if suffix.eq_ignore_ascii_case("gz") => gunzip(bytes),
            _ => Some(String::new()),
        });
    binary.or_else(|| map.data.as_ref()?.get(key).cloned())
}

fn set<T: Clone>(values: &mut Option<BTreeMap<String, T>>, key: &str, value: &Option<T>) {
    match value {
        Some(value) => values.get_or_insert_default().insert(key.to_owned(), value.clone()),
        None => values.as_mut().and_then(|values| values.remove(key)),
    };
}

impl Maps {
    /// The maps merge by key, and `yunikorn-configs` wins.
    pub fn value(&self, key: &str) -> Option<String> {
        [&self.configs, &self.defaults].into_iter().flatten().find_map(|map| value_in(map, key))
    }

    pub fn queue_key(&self, policy_group: Option<&str>) -> String {
        let group = policy_group.map(str::to_owned).or_else(|| self.value("service.policyGroup"));
        format!("{}.yaml", group.as_deref().unwrap_or("queues"))
    }

    /// The queues that the scheduler would load.
    pub fn text(&self, key: &str) -> String {
        self.value(key).filter(|text| !text.is_empty()).unwrap_or_else(|| BUILT_IN_CONFIGURATION.to_owned())
    }

    /// Those in `yunikorn-configs`. The ones in `yunikorn-defaults` are Helm's, and hold where these are silent.
    pub fn settings(&self) -> Settings {
        let entries = self.configs.iter().flat_map(|map| map.data.iter().flatten());
        Settings(entries.filter(|(key, _)| is_setting(key)).map(|(key, text)| (key.clone(), text.clone())).collect())
    }

    pub fn slots(&self, key: &str) -> Slots {
        let Some(map) = &self.configs else { return Slots::default() };
        let plain = |key| map.data.as_ref()?.get(key).cloned();
        let gzipped = map.binary_data.as_ref().and_then(|values| values.get(&format!("{key}.gz")).cloned());
        Slots { plain: plain(key), gzipped, marker: plain(MARKER), settings: self.settings() }
    }

    /// The maps as they would be after a write.
    pub fn with(&self, key: &str, slots: &Slots) -> Self {
        let mut map = self.configs.clone().unwrap_or_default();
        for (name, value) in slots.settings.alterations_from(&self.settings()) {
            set(&mut map.data, &name, &value);
        }
        set(&mut map.data, key, &slots.plain);
        set(&mut map.data, MARKER, &slots.marker);
        set(&mut map.binary_data, &format!("{key}.gz"), &slots.gzipped);
        Self { defaults: self.defaults.clone(), configs: Some(map) }
    }

    /// How to store `text`: gzipped if that is how it is stored now, or if it would not fit otherwise.
    pub fn slots_for(&self, key: &str, text: &str, marker: &str) -> Slots {
        let now = self.slots(key);
        let plain = Slots {
            plain: Some(text.to_owned()),
            gzipped: None,
            marker: Some(marker.to_owned()),
            settings: self.settings(),
        };
        if now.gzipped.is_none() && self.with(key, &plain).fits() {
            return plain;
        }
        // A plain key that is hidden already is someone else's; one that is in force would only go stale.
        Slots { plain: now.plain.filter(|_| now.gzipped.is_some()), gzipped: Some(ByteString(gzip(text))), ..plain }
    }

    pub fn fits(&self) -> bool {
        let Some(map) = &self.configs else { return true };
        let plain = map.data.iter().flatten().map(|(_, text)| text.len());
        plain.chain(map.binary_data.iter().flatten().map(|(_, bytes)| bytes.0.len())).sum::<usize>() <= MAX_MAP_BYTES
    }

    /// The GitOps tool that has set the queues in `yunikorn-configs`, and would undo a write of ours.
    pub fn gitops_owner(&self, key: &str) -> Option<&'static str> {
        self.configs.as_ref()?.metadata.managed_fields.iter().flatten().find_map(|entry| {
            let fields = &entry.fields_v1.as_ref()?.0;
            let owns = fields["f:data"].get(format!("f:{key}")).or(fields["f:binaryData"].get(format!("f:{key}.gz")));
            match entry.manager.as_deref().filter(|_| owns.is_some())? {
                "argocd-controller" | "argocd-application-controller" => Some("Argo CD"),
                "kustomize-controller" | "helm-controller" => Some("Flux"),
                _ => None,
            }
        })
    }

    pub fn notices(&self, key: &str) -> Vec<Notice> {
        let mut messages = Vec::new();
        if self.configs.as_ref().is_none_or(|map| value_in(map, key).is_none()) {
            messages.push(format!(
                "The first change of the queues will store {key} in {CONFIGS}, which overrides {DEFAULTS}. From then on, queue values in Helm will stop applying."
            ));
        }
        if self.slots(key).gzipped.is_some_and(|bytes| gunzip(&bytes).is_none()) {
            messages.push(format!(
                "{key}.gz in {CONFIGS} is corrupt, so the scheduler ignores it. The next change replaces it."
            ));
        }
        if self.value("service.enableConfigHotRefresh").is_some_and(|text| is_false(&text)) {
            messages.push(
                "service.enableConfigHotRefresh is off, so the scheduler takes no change until it is restarted."
                    .to_owned(),
            );
        }
        if let Some(tool) = self.gitops_owner(key) {
            messages.push(format!(
                "{tool} owns {key} in {CONFIGS}, so the console does not write it. Download an approved file and commit it; \
                 the console then verifies its arrival."
            ));
        }
        messages.into_iter().map(|message| Notice { level: NoticeLevel::Warning, message }).collect()
    }
}
