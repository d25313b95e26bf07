//! The rules of `mapping-rule-json`, edited where they stand so that the JSON keeps its layout.

use serde_json::{Map, Value};

use crate::form::relist::Listing;

pub(super) fn unpack(text: &str) -> Option<Value> {
    Some(rules(or_empty(text))?.items.into())
}

pub(super) fn pack(old: &str, items: &[Value]) -> Option<String> {
    Some(rules(or_empty(old))?.rewrite(items, ", ", |rule, model| {
        let members: Vec<_> =
            rule.as_object().into_iter().flatten().map(|(key, part)| (key.clone(), part.clone())).collect();
        let listing = members_of(model.filter(|_| !members.is_empty()).unwrap_or("{}"));
        listing.map_or_else(
            || rule.to_string(),
            |listing| {
                listing.rewrite(&members, ", ", |(key, part), model| {
                    let colon = if model.is_some_and(|model| !model.contains(": ")) { ":" } else { ": " };
                    format!("{}{colon}{part}", Value::from(key.as_str()))
                })
            },
        )
    }))
}

fn or_empty(text: &str) -> &str {
    if text.trim().is_empty() { r#"{"rules": []}"# } else { text }
}

fn rules(text: &str) -> Option<Listing<'_, Value>> {
    let json: Map<String, Value> = serde_json::from_str(text).ok()?;
    json.get("rules").filter(|rules| rules.is_array() && json.len() == 1)?;
    let read = |rule: &str| serde_json::from_str(rule).ok().filter(Value::is_object);
    Listing::read(text, text.find('[')? + 1..text.rfind(']')?, outer_commas(), read)
}

fn members_of(rule: &str) -> Option<Listing<'_, (String, Value)>> {
    let read = |member: &str| serde_json::from_str::<Map<_, _>>(&format!("{{{member}}}")).ok()?.into_iter().next();
    Listing::read(rule, 1..rule.len() - 1, outer_commas(), read)
}

/// Fed each letter in turn, it is true for the commas outside all strings and brackets.
fn outer_commas() -> impl FnMut(char) -> bool {
    let (mut depth, mut quoted, mut escaped) = (0, false, false);
    move |letter| {
        match letter {
            _ if escaped => escaped = false,
            '\\' => escaped = true,
            '"' => quoted = !quoted,
            '{' | '[' if !quoted => depth += 1,
            '}' | ']' if !quoted => depth -= 1,
            _ => {}
        }
        letter == ',' && depth == 0 && !quoted
    }
}
