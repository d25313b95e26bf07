//! `${name}` in values, as far as the file and the site's settings can tell it.

use std::borrow::Cow;

use super::{digest::digest, keys};
use crate::{
    Fields, Model,
    hadoop::{Cluster, text, texts},
};

/// `Configuration.MAX_SUBST`.
const MAX_SUBSTITUTIONS: usize = 20;
const MAX_LENGTH: usize = 1 << 16;

/// The model as the scheduler reads it. A variable that only the ResourceManager's host knows stays as it is.
pub(super) fn expand<'a>(model: &'a Model, cluster: &Cluster) -> Cow<'a, Model> {
    let mut expanded = Cow::Borrowed(model);
    for node in model.nodes().iter().filter(|node| digest(node).has.variables) {
        let mut fields = node.fields().clone();
        for (field, value) in texts(node) {
            if let Some(value) = substitute(value, |key| raw(model, key).or_else(|| cluster.site(key))) {
                fields[field] = value.into();
            }
        }
        expanded.to_mut().set_fields(node.id, Fields::new(fields));
    }
    expanded
}

fn raw<'a>(model: &'a Model, key: &str) -> Option<&'a str> {
    match keys::owner(key, |path| model.find(path)) {
        Some((queue, field)) => text(queue, field),
        None => text(model.nodes().first()?, &keys::settings_field(key)),
    }
}

/// The name of the first variable in a value.
pub(super) fn first_in(value: &str) -> Option<&str> {
    value.split("${").skip(1).find_map(|rest| {
        let (name, _) = rest.split_once('}')?;
        (!name.is_empty() && !name.contains([' ', '$'])).then_some(name)
    })
}

/// Mirrors `Configuration.substituteVars`.
fn substitute<'a>(value: &str, look_up: impl Fn(&str) -> Option<&'a str>) -> Option<String> {
    let mut value = value.to_owned();
    for _ in 0..MAX_SUBSTITUTIONS {
        let Some((name, meaning)) = first_in(&value).and_then(|name| Some((name, look_up(name)?))) else {
            return Some(value);
        };
        if value.len() + meaning.len() > MAX_LENGTH {
            break;
        }
        value = value.replacen(&format!("${{{name}}}"), meaning, 1);
    }
    None
}
