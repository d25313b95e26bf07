//! The Capacity Scheduler's keys outside XML: as the ResourceManager, EMR and Ambari print them.

use std::collections::HashMap;

use serde_json::Value;

use super::{
    Form, Found,
    incomplete::{NOT_FOUND, OVERLAY},
};
use crate::{SchedulerKind, capacity::PREFIX, text::xml::escape_attribute, value};

const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// A key, its value, and the byte where it stands.
type Key<'a> = (&'a str, String, usize);

pub(super) fn find(text: &str) -> Option<Found> {
    let body = text.trim_start_matches('\u{feff}');
    if body.trim_start().starts_with(['{', '[']) {
        return match serde_json::from_str(body) {
            Ok(json) => in_json(text, &json),
            Err(error) => text.contains(PREFIX).then(|| not_json(text, &error)),
        };
    }
    let is_key = |line: &str| line.trim_start().starts_with(PREFIX) && line.contains('=');
    (body.contains(PREFIX) && body.split(LINE_ENDS).any(is_key)).then(|| {
        let lines = body
            .split_inclusive(LINE_ENDS)
            .scan(text.len() - body.len(), |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
        // A value keeps its spaces, which count in an ACL.
        let keys = lines.filter(|(_, line)| !line.trim_start().starts_with(['#', '!'])).filter_map(|(at, line)| {
            let (key, value) = line.trim_end_matches(LINE_ENDS).split_once('=')?;
            Some((key.trim(), if key.ends_with(' ') { value.trim_start() } else { value }.to_owned(), at))
        });
        as_xml(Form::KeyValue, keys)
    })
}

fn not_json(text: &str, error: &serde_json::Error) -> Found {
    let problem = NOT_FOUND.report(format!("This has YARN's keys, but is not valid JSON: {error}."));
    let line_start = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    Found { line_starts: vec![line_start], ..Found::lacking(Form::Ambari, SchedulerKind::Capacity, problem) }
}

fn in_json(text: &str, json: &Value) -> Option<Found> {
    let lacking = |form, message: &str| Some(Found::lacking(form, SchedulerKind::Capacity, OVERLAY.report(message)));
    if ["add-queue", "update-queue", "remove-queue", "global-updates"].iter().any(|key| json.get(key).is_some()) {
        return lacking(
            Form::SchedulerConf,
            "This is a partial overlay: a request that changes some keys through `scheduler-conf`, not the queues that result.",
        );
    }
    let is_emr = text.contains("\"Classification\"");
    let Some((is_list, keys)) = keys_in(json) else {
        return lacking(Form::Emr, "This is a partial overlay: an EMR classification without keys for `capacity-scheduler`. It sets no queues.").filter(|_| is_emr);
    };
    let form = match (is_emr, is_list) {
        (true, _) => Form::Emr,
        (_, true) => Form::SchedulerConf,
        _ => Form::Ambari,
    };
    let quoted =
        text.match_indices(PREFIX).filter_map(|(at, _)| Some((text[at..].split('"').next()?, at.checked_sub(1)?)));
    let places: HashMap<&str, usize> = quoted.collect();
    Some(as_xml(
        form,
        keys.into_iter().map(|(key, value)| (key, value::to_text(value), places.get(key).copied().unwrap_or(0))),
    ))
}

/// The keys of the last list or object that has any of the scheduler's, since Ambari lists versions from the oldest.
fn keys_in(json: &Value) -> Option<(bool, Vec<(&str, &Value)>)> {
    let (keys, inner): (Vec<_>, Vec<_>) = match json {
        Value::Array(items) => {
            let named = items
                .iter()
                .filter_map(|item| Some((item.get("name").or(item.get("key"))?.as_str()?, item.get("value")?)));
            (named.collect(), items.iter().collect())
        }
        Value::Object(members) => {
            // Ambari repeats keys there, with flags for values.
            let inner = members.iter().filter(|(key, _)| *key != "properties_attributes").map(|(_, member)| member);
            (members.iter().map(|(key, member)| (key.as_str(), member)).collect(), inner.collect())
        }
        _ => return None,
    };
    if keys.iter().any(|(key, _)| key.starts_with(PREFIX)) {
        return Some((json.is_array(), keys.into_iter().filter(|(_, value)| !value.is_null()).collect()));
    }
    inner.into_iter().rev().find_map(keys_in)
}

fn as_xml<'a>(form: Form, keys: impl Iterator<Item = Key<'a>>) -> Found {
    let (mut text, mut line_starts) = ("<configuration>\n".to_owned(), vec![0]);
    for (key, value, at) in keys {
        let [key, value] = [key, &value].map(|text| escape_attribute(text).replace("&quot;", "\""));
        let property = format!("  <property>\n    <name>{key}</name>\n    <value>{value}</value>\n  </property>\n");
        line_starts.extend(property.lines().map(|_| at));
        text += &property;
    }
    Found { line_starts, ..Found::new(form, Some(SchedulerKind::Capacity), text + "</configuration>\n") }
}
