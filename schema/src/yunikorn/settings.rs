//! The other keys of YuniKorn's ConfigMap. Mirrors k8shim's `pkg/conf/schedulerconf.go` and
//! `pkg/admission/conf/am_conf.go`, and core's `pkg/common/configs/configs.go`.

use std::sync::LazyLock;

use super::{duration, regexp};
use crate::{
    Diagnostic, Node, Rule, Version,
    catalogue::{Field, ViolationKind, catalogue_in},
    settings::{Alterations, Guide},
    value,
};

pub const CHECK_INTERVAL: &str = "health.checkInterval";
const HOT_REFRESH: &str = "service.enableConfigHotRefresh";
const POLICY_GROUP: &str = "service.policyGroup";

/// Written with each push. The scheduler echoes unknown keys even when it refuses the queues, which tells a refusal
/// from an update that never arrived.
pub const MARKER: &str = "queuewright.push";

const KEY: Rule = Rule::error(
    "setting-key",
    "A setting's name that a ConfigMap cannot hold, or that is reserved for a queue file or for the console.",
);
const UNPARSABLE: Rule = Rule::error(
    "setting-unparsable",
    "A `service.*` or `kubernetes.*` value that does not parse. The scheduler then drops this and every later update, queues included, and exits at its next start.",
);
const BAD_VALUE: Rule = Rule::error(
    "setting-value",
    "A new value that does not parse, so that the scheduler would use the default instead.",
);
const IGNORED: Rule = Rule::warning(
    "setting-ignored",
    "A setting that this version of the scheduler does not read, or an old value that it cannot parse.",
);
const CUTS_OFF: Rule = Rule::danger(
    "setting-cuts-off",
    "Hot refresh is turned off, so that later changes wait for a restart, or the policy group is changed, so that the next start loads another queue file.",
);

pub(super) static GUIDE: LazyLock<Guide> = LazyLock::new(|| Guide {
    catalogue: catalogue_in!("json/yunikorn-settings.json"),
    locked: &[HOT_REFRESH, POLICY_GROUP],
    rules: &[&KEY, &UNPARSABLE, &BAD_VALUE, &IGNORED, &CUTS_OFF],
    check,
});

/// Whether a key of the ConfigMap is a setting, rather than a queue file or the console's own.
pub fn is_setting(key: &str) -> bool {
    !key.is_empty() && key != MARKER && !key.ends_with(".yaml") && !key.ends_with(".yaml.gz")
}

/// As Go's `strconv.ParseBool` reads it.
pub fn is_false(text: &str) -> bool {
    matches!(text, "0" | "f" | "F" | "false" | "FALSE" | "False")
}

/// The ranges and syntaxes that a pattern cannot tell.
fn parses(field: Field, text: &str) -> bool {
    match field.unit.as_deref() {
        Some("duration") => duration::parse(text).is_some(),
        Some("int32") => text.parse::<i32>().is_ok(),
        Some("int64") => text.parse::<i64>().is_ok(),
        Some("uint64") => text.parse::<u64>().is_ok(),
        Some("regexps") => text.split(',').all(|pattern| regexp::check(pattern.trim()).is_ok()),
        _ => true,
    }
}

fn check(node: &Node, altered: &Alterations, version: Version) -> Vec<Diagnostic> {
    let violations: Vec<_> = GUIDE.catalogue.violations(node, version).collect();
    let problem = |(key, given): (&String, &serde_json::Value)| {
        let (text, is_new) = (value::to_text(given), altered.contains_key(key));
        let report = |rule: &Rule, message: String| Some(rule.on(node, message).field(key));
        let plain = key.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
        if !plain || key.len() > 253 || key == "." || key.starts_with("..") || !is_setting(key) {
            return report(
                &KEY,
                format!(
                    "`{key}` cannot be a setting's name. Use letters, digits, `-`, `_` and `.`, and no name of a queue file."
                ),
            );
        }
        let violation = violations.iter().find(|violation| violation.path.first() == Some(key));
        let unread = |kind| matches!(kind, ViolationKind::UnknownKey | ViolationKind::OtherVersion);
        if let Some(violation) = violation.filter(|violation| unread(violation.kind)) {
            return Some(violation.report(&IGNORED, node, version));
        }
        let field = GUIDE.fields().child(key)?;
        if violation.is_some() || !parses(field, &text) {
            let rule = match (field.rule.as_deref() == Some(UNPARSABLE.id), is_new) {
                (true, _) => &UNPARSABLE,
                (false, true) => &BAD_VALUE,
                (false, false) => &IGNORED,
            };
            let given = if text.is_empty() { "empty".to_owned() } else { format!("`{text}`") };
            return report(
                rule,
                format!("`{key}` is {given}. It must be {}.", field.expects.as_deref().unwrap_or("valid")),
            );
        }
        (key == HOT_REFRESH && is_new && is_false(&text)).then(|| {
            CUTS_OFF
                .on(node, "With hot refresh off, the scheduler takes no later change until it is restarted.")
                .field(key)
        })
    };
    let mut found: Vec<_> = node.fields().as_object().into_iter().flatten().filter_map(problem).collect();
    if altered.contains_key(POLICY_GROUP) {
        let message = "At its next start the scheduler would load the queue file of another policy group, or its built-in queues.";
        found.push(CUTS_OFF.on(node, message).field(POLICY_GROUP));
    }
    found
}
