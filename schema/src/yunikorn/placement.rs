//! Placement rules as chains, and the queues that `fixed` ones name (`pkg/scheduler/placement/`).

use serde_json::Value;

use super::{ROOT, fields::Fields};
use crate::{Edit, Model, Node};

pub(super) const FIXED: &str = "fixed";

/// One rule of a chain of parent rules.
pub(super) struct Link<'a> {
    pub rule: &'a Value,
    /// Where it stands in the settings: `placementrules.2.parent`.
    pub field: String,
}

impl<'a> Link<'a> {
    pub fn name(&self) -> &'a str {
        self.rule.text("name")
    }

    pub fn value(&self) -> &'a str {
        self.rule.text("value")
    }

    /// As the running scheduler tells, which ignores case. Validation does not.
    pub fn is(&self, kind: &str) -> bool {
        self.name().eq_ignore_ascii_case(kind)
    }

    /// Whether the running scheduler takes the value of a `fixed` rule for a full path. No dot need follow `root`.
    pub fn is_qualified(&self) -> bool {
        self.value().get(..ROOT.len()).is_some_and(|start| start.eq_ignore_ascii_case(ROOT))
    }

    pub fn member(&self, key: &str) -> String {
        format!("{}.{key}", self.field)
    }
}

/// Each rule of a partition, from its outermost parent rule to the rule itself.
pub(super) fn chains(settings: &Node) -> impl Iterator<Item = Vec<Link<'_>>> {
    settings.list("placementrules").iter().enumerate().map(|(index, rule)| {
        let first = Some(Link { rule, field: format!("placementrules.{index}") });
        let links = std::iter::successors(first, |link| {
            Some(Link { rule: link.rule.at("parent"), field: link.member("parent") })
                .filter(|link| link.rule.is_object())
        });
        let mut chain: Vec<_> = links.filter(|link| link.rule.is_object()).collect();
        chain.reverse();
        chain
    })
}

/// The edits that keep `fixed` rules aimed at a queue that is renamed or moved.
pub(super) fn follow(model: &Model, edit: &Edit) -> Option<Vec<Edit>> {
    let (node, parent, name) = match edit {
        Edit::Rename { queue, name } => {
            model.find(queue).and_then(|node| Some((node, model.parent(node)?, &**name)))?
        }
        Edit::Move { queue, parent } => {
            model.find(queue).and_then(|node| Some((node, model.find(parent)?, &*node.name)))?
        }
        _ => return None,
    };
    let settings = model.ancestors(node).last()?;
    let new_path = model.child_path(parent, name);
    let (old, new) = (node.path.strip_prefix(&*settings.path)?, new_path.strip_prefix(&*settings.path)?);
    let mut edits = Vec::new();
    for chain in chains(settings) {
        // What the links so far lead to, before and after the edit.
        let (mut was, mut is) = (ROOT.to_owned(), ROOT.to_owned());
        for (depth, link) in chain.iter().take_while(|link| link.is(FIXED)).enumerate() {
            let value = link.value().to_lowercase();
            was = if link.is_qualified() { value.clone() } else { format!("{was}.{value}") };
            let below = was.strip_prefix(old).filter(|rest| rest.is_empty() || rest.starts_with('.'));
            let target = below.map_or_else(|| was.clone(), |rest| format!("{new}{rest}"));
            let relative = target.strip_prefix(&format!("{is}.")).filter(|rest| !rest.starts_with(ROOT));
            let relative = relative.filter(|_| !link.is_qualified());
            if relative.unwrap_or(&target) != value {
                edits.push(Edit::set(settings, link.member("value"), relative.unwrap_or(&target)));
                if depth > 0 && relative.is_none() {
                    edits.push(Edit::unset(settings, link.member("parent")));
                }
            }
            is = target;
        }
    }
    Some(edits)
}
