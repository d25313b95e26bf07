//! Finding the queues whose settings name a user or a group.

use serde_json::Value;

use crate::{Node, Scheduler, acl::Acl, catalogue::Field};

/// Whether an access list, a list of names or a per-user key of the node has a name that starts with `prefix`.
pub fn mentions(scheduler: &dyn Scheduler, node: &Node, prefix: &str) -> bool {
    search(scheduler.catalogue().fields_of(node.kind), node.fields(), prefix)
}

fn search(field: Field, value: &Value, prefix: &str) -> bool {
    match value {
        Value::String(text) if field.editor.as_deref() == Some("acl") && text.contains(prefix) => {
            let acl = Acl::parse(text);
            acl.users.iter().chain(&acl.groups).any(|name| name.starts_with(prefix))
        }
        Value::Array(items) => items.iter().any(|item| match item.as_str() {
            Some(name) => name.starts_with(prefix),
            None => field.others().is_some_and(|inner| search(inner, item, prefix)),
        }),
        Value::Object(members) => members.iter().any(|(key, member)| {
            field.child(key).is_some_and(|inner| {
                let before_user =
                    inner.key_template.as_deref().and_then(|template| Some(template.split_once("<user>")?.0));
                before_user.and_then(|start| key.strip_prefix(start)).is_some_and(|user| user.starts_with(prefix))
                    || search(inner, member, prefix)
            })
        }),
        _ => false,
    }
}
