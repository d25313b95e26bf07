//! What a new queue gets from its template (`pkg/scheduler/objects/queue.go`), and the limits on a user
//! (`pkg/scheduler/ugm/manager.go`).

use serde_json::Value;

use crate::{
    Model, Node,
    placement::{Job, Setting},
    resources::amount_text,
    words::{count, named_amount},
    yunikorn::{
        fields::{Fields, amounts, has_template, texts},
        resources_in_effect,
    },
};

/// The limits of a leaf that is created below `parent`, and a sentence to add if they are not what one would expect.
pub(super) fn of_template(model: &Model, parent: &Node) -> (Vec<Setting>, String) {
    if !has_template(parent) {
        let note = model.ancestors(parent).find(|ancestor| has_template(ancestor)).map(|ancestor| {
            format!(
                " The template of {} reaches it only until the next reload; write it on {}.",
                ancestor.path, parent.path
            )
        });
        return (Vec::new(), note.unwrap_or_default());
    }
    let template = parent.at("childtemplate");
    let resources = ["guaranteed", "max"].into_iter().flat_map(|key| {
        let amounts = resources_in_effect(template.at("resources").at(key)).into_iter();
        amounts.map(move |(resource, amount)| (format!("{key} {resource}"), amount_text(&resource, amount)))
    });
    let applications = template
        .max_applications()
        .filter(|&most| most > 0)
        .map(|most| ("maxapplications".to_owned(), most.to_string()));
    let properties = texts(template.at("properties")).filter(|(_, value)| !value.is_empty());
    let settings =
        resources.chain(applications).chain(properties.map(|(key, value)| (key.to_owned(), value.to_owned())));
    (settings.map(|(name, value)| Setting::new(name, value, Some(&parent.path))).collect(), String::new())
}

pub(super) fn of_user(model: &Model, queue: &Node, job: &Job) -> Vec<Setting> {
    // Limits on a queue with a capital in its path are filed under a name that no running queue has.
    let mut path: Vec<_> = [queue].into_iter().chain(model.ancestors(queue)).filter(|node| node.is_queue()).collect();
    let first_enforced =
        path.iter().rposition(|node| node.name.chars().any(char::is_uppercase)).map_or(0, |index| index + 1);
    path.drain(..first_enforced);
    let entry =
        |queue, key, name: &str| entries(model, queue).iter().find(|entry| names(entry, key).any(|own| own == name));

    // An application counts against one group: the first of the user's on the way up, or the pool of all others.
    let groups = if job.groups.is_empty() { std::slice::from_ref(&job.user) } else { &job.groups };
    let group = path.iter().find_map(|&queue| {
        let mut listed = entries(model, queue).iter().flat_map(|entry| names(entry, "groups"));
        listed
            .clone()
            .find(|name| groups.iter().any(|group| group == name))
            .or_else(|| listed.find(|name| *name == "*"))
    });

    let mut settings = Vec::new();
    for queue in path {
        let own = entry(queue, "users", &job.user).map(|entry| (format!("user {}", job.user), entry));
        let own = own.or_else(|| Some(("each user".to_owned(), entry(queue, "users", "*")?)));
        let shared = group.and_then(|group| {
            let name =
                if group == "*" { "all other groups together".to_owned() } else { format!("group {group} together") };
            Some((name, entry(queue, "groups", group)?))
        });
        settings.extend(
            own.into_iter().chain(shared).map(|(name, entry)| Setting::new(name, words(entry), Some(&queue.path))),
        );
    }
    settings
}

/// A root without limits takes its partition's.
fn entries<'a>(model: &'a Model, queue: &'a Node) -> &'a [Value] {
    match (queue.list("limits"), model.parent(queue)) {
        ([], Some(settings)) if queue.is_root() => settings.list("limits"),
        (own, _) => own,
    }
}

fn names<'a>(entry: &'a Value, key: &str) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
    entry.list(key).iter().filter_map(Value::as_str)
}

fn words(entry: &Value) -> String {
    let resources = amounts(entry.at("maxresources")).map(|(resource, amount)| named_amount(resource, amount));
    let applications = entry.max_applications().filter(|&most| most > 0);
    let applications = applications.map(|most| count(most, "running application"));
    resources.chain(applications).collect::<Vec<_>>().join(", ")
}
