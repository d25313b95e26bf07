//! Queue properties, none of which the scheduler validates (`pkg/scheduler/objects/queue.go`).

use super::digest::digest;
use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version,
    catalogue::{Field, Violation, ViolationKind, closest},
    yunikorn::{
        V1_6, V1_9,
        fields::{Fields, texts},
        properties::{PROPERTIES, SORT_POLICY, STATE_AWARE, canonical, default_of, is_duration, quota_delay_key},
        spelling::respell_duration,
    },
};

const PROPERTY_UNKNOWN: Rule = Rule::warning(
    "property-unknown",
    "This version of the scheduler ignores the property. The quota preemption delay is `preemption.quota.delay` in \
     1.8 and `quota.preemption.delay` from 1.9 on.",
);
const PROPERTY_VALUE: Rule =
    Rule::warning("property-value", "The scheduler does not understand a property's value, and uses the default.");
const QUOTA_PREEMPTION_OFF: Rule = Rule::warning(
    "quota-preemption-off",
    "A quota preemption delay has no effect unless the partition sets `preemption.quotapreemptionenabled`.",
);

pub(super) const RULES: &[&Rule] = &[&PROPERTY_UNKNOWN, &PROPERTY_VALUE, &QUOTA_PREEMPTION_OFF];

struct Property<'a> {
    queue: &'a Node,
    /// The path of its map.
    holder: &'static [&'static str],
    key: &'a str,
    value: &'a str,
}

pub(super) fn check(model: &Model, version: Version, found: &mut Vec<Diagnostic>) {
    const HOLDERS: [&[&str]; 2] = [&["properties"], &["childtemplate", "properties"]];
    for queue in model.queues().filter(|queue| digest(queue).has_properties) {
        for holder in HOLDERS {
            for (key, value) in texts(holder.iter().fold(queue.fields(), |value, key| value.at(key))) {
                found.extend(Property { queue, holder, key, value }.check(model, version));
            }
        }
    }
}

impl Property<'_> {
    fn field(&self, key: &str) -> String {
        format!("{}.{key}", self.holder.join("."))
    }

    fn check(&self, model: &Model, version: Version) -> Option<Diagnostic> {
        let Self { queue, key, value, .. } = *self;
        let problem = match (PROPERTIES.named(key).filter(|field| field.exists_in(version)), canonical(key, value)) {
            (None, _) => self.unknown(version),
            (Some(field), None) => self.bad_value(field, version),
            _ if key == SORT_POLICY && value == STATE_AWARE && version >= V1_6 => PROPERTY_VALUE
                .on(queue, "`stateaware` was removed in 1.6, and is taken as `fifo`.")
                .fix("Write fifo", [Edit::set(queue, self.field(key), "fifo")]),
            (_, Some(delay)) if key == quota_delay_key(version) && delay != default_of(key) => {
                let off = |settings: &&Node| !settings.at("preemption").flag("quotapreemptionenabled");
                let turn_on =
                    Edit::set(model.ancestors(queue).last().filter(off)?, "preemption.quotapreemptionenabled", true);
                QUOTA_PREEMPTION_OFF
                    .on(queue, "This delay has no effect while quota preemption is off in the settings.")
                    .fix("Turn quota preemption on", [turn_on])
            }
            _ => return None,
        };
        Some(problem.field(self.field(key)))
    }

    fn unknown(&self, version: Version) -> Diagnostic {
        let Self { queue, key, value, .. } = *self;
        let mut known = PROPERTIES.members().filter(|(_, field)| field.exists_in(version)).map(|(name, _)| name);
        let meant = match [V1_6, V1_9].map(quota_delay_key).contains(&key) {
            true => known.find(|name| *name == quota_delay_key(version)),
            false => closest(key, known),
        };
        let hint = meant.map(|meant| format!(" Did you mean `{meant}`?")).unwrap_or_default();
        let problem = PROPERTY_UNKNOWN.on(queue, format!("Version {version} ignores the property `{key}`.{hint}"));
        let unset = Edit::unset(queue, self.field(key));
        let siblings = self.holder.iter().fold(queue.fields(), |value, key| value.at(key));
        match meant.filter(|meant| siblings.at(meant).is_null()) {
            Some(meant) => {
                problem.fix(format!("Rename to {meant}"), [Edit::set(queue, self.field(meant), value), unset])
            }
            None => problem.fix("Remove it", [unset]),
        }
    }

    fn bad_value(&self, field: Field, version: Version) -> Diagnostic {
        let Self { queue, key, value, .. } = *self;
        let path = self.holder.iter().copied().chain([key]).map(str::to_owned).collect();
        let mut problem =
            Violation { kind: ViolationKind::BadValue, path, field }.report(&PROPERTY_VALUE, queue, version);
        problem.message += &format!(" YuniKorn uses `{}` instead.", default_of(key));
        let meant = respell_duration(value).or_else(|| respell_duration(&format!("{value}s")));
        match meant.filter(|meant| is_duration(field) && canonical(key, meant).is_some()) {
            Some(meant) => problem.fix(format!("Write {meant}"), [Edit::set(queue, self.field(key), meant)]),
            None => problem,
        }
    }
}
