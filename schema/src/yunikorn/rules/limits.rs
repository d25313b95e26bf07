//! The user and group limits of one queue (`checkLimit` in `pkg/common/configs/configvalidator.go`).

use serde_json::Value;

use super::{amount_of, applications, digest::digest, fix_amount, tree::rename};
use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version, value,
    yunikorn::{
        DEFAULT_PARTITION, ROOT, V1_6,
        fields::{Fields, amount, amounts},
        names::Principal,
    },
};

const LIMITS_DIFFER: Rule = Rule::error(
    "limits-differ",
    "The partition and its root both have limits, and they are not written alike, to the order and spelling.",
);
const LIMIT_WITHOUT_NAMES: Rule = Rule::error("limit-without-names", "A limit names no user and no group.");
pub(super) const LIMIT_NAME: Rule = Rule::error(
    "limit-name",
    "A user or group in a limit has a character that the scheduler refuses. Version 1.5 also refuses `#` and `/`.",
);
const LIMIT_DUPLICATE: Rule = Rule::error("limit-duplicate", "The limits of one queue name a user or group twice.");
const LIMIT_AFTER_WILDCARD: Rule =
    Rule::error("limit-after-wildcard", "A named user follows the user `*`, or a named group the group `*`.");
const LIMIT_WILDCARD_GROUP: Rule =
    Rule::error("limit-wildcard-group", "The group `*` is limited without a named group before it on the same queue.");
const LIMIT_WITHOUT_CAP: Rule =
    Rule::error("limit-without-cap", "A limit caps nothing, or its `maxresources` has no amount above zero.");
const LIMIT_OVER_QUEUE: Rule =
    Rule::error("limit-over-queue", "A limit allows more applications or resources than the queue that it is on.");
const LIMITS_ON_CAPITALS: Rule = Rule::danger(
    "limits-on-capitals",
    "Limits are never enforced on a queue that has a capital letter anywhere in its path.",
);
const LIMITS_REPLACED: Rule = Rule::danger(
    "limits-replaced",
    "The scheduler holds one set of limits for all partitions, and the last partition's replace those of `default`.",
);

pub(super) const RULES: &[&Rule] = &[
    &LIMITS_DIFFER,
    &LIMIT_WITHOUT_NAMES,
    &LIMIT_NAME,
    &LIMIT_DUPLICATE,
    &LIMIT_AFTER_WILDCARD,
    &LIMIT_WILDCARD_GROUP,
    &LIMIT_WITHOUT_CAP,
    &LIMIT_OVER_QUEUE,
    &LIMITS_ON_CAPITALS,
    &LIMITS_REPLACED,
];

pub(super) const WILDCARD: &str = "*";

/// A queue's limits, and the node that they are written on: a root without its own takes the partition's.
pub(super) fn limits_of<'a>(model: &'a Model, queue: &'a Node) -> (&'a Node, &'a [Value]) {
    let holder = model.parent(queue).filter(|_| queue.is_root() && !digest(queue).has_limits).unwrap_or(queue);
    (holder, if digest(holder).has_limits { holder.list("limits") } else { &[] })
}

/// One user or group in a list of limits.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mention<'a> {
    pub principal: Principal,
    pub name: &'a str,
    pub limit: usize,
    index: usize,
}

impl Mention<'_> {
    pub fn field(&self) -> String {
        format!("limits.{}.{}.{}", self.limit, self.principal.key(), self.index)
    }
}

pub(super) fn mentions(limits: &[Value]) -> impl Iterator<Item = Mention<'_>> {
    limits.iter().enumerate().flat_map(|(limit, entry)| {
        Principal::BOTH.into_iter().flat_map(move |principal| {
            let names = entry.list(principal.key()).iter().enumerate();
            names.filter_map(move |(index, name)| Some(Mention { principal, name: name.as_str()?, limit, index }))
        })
    })
}

pub(super) fn check(model: &Model, version: Version, found: &mut Vec<Diagnostic>) {
    let mut sorted = Vec::new();
    for queue in model.queues() {
        let (holder, limits) = limits_of(model, queue);
        if limits.is_empty() {
            continue;
        }
        found.extend(differing(model, queue));
        found.extend(on_capitals(model, queue));
        sorted.clear();
        sorted.extend(mentions(limits));
        sorted.sort_unstable();
        check_names(holder, &sorted, version, found);
        for (index, limit) in limits.iter().enumerate() {
            check_caps(queue, holder, index, limit, found);
        }
    }
    found.extend(replaced(model));
}

fn differing(model: &Model, root: &Node) -> Option<Diagnostic> {
    let partition = model.parent(root).filter(|_| root.is_root())?;
    let (own, above) = (root.list("limits"), partition.list("limits"));
    let alike = |(a, b): (&Value, &Value)| {
        a.text("limit") == b.text("limit")
            && a.max_applications() == b.max_applications()
            && ["users", "groups", "maxresources"].iter().all(|key| a.at(key) == b.at(key))
    };
    if own.is_empty() || above.is_empty() || (own.len() == above.len() && own.iter().zip(above).all(alike)) {
        return None;
    }
    let problem = LIMITS_DIFFER.on(root, "The root's limits differ from the partition's. Keep them in one place.");
    Some(
        problem
            .field("limits")
            .fix("Keep the root's", [Edit::unset(partition, "limits")])
            .fix("Keep the partition's", [Edit::unset(root, "limits")]),
    )
}

/// `pkg/scheduler/ugm/manager.go` files limits under the path as written, and looks them up in lower case.
fn on_capitals(model: &Model, queue: &Node) -> Option<Diagnostic> {
    let has_capital = |node: &&Node| node.depth > 1 && node.name.bytes().any(|byte| byte.is_ascii_uppercase());
    let culprits = || std::iter::once(queue).chain(model.ancestors(queue)).filter(has_capital);
    let message =
        format!("These limits are never enforced, because `{}` has a capital letter.", culprits().next()?.name);
    let renames = culprits().map(|node| rename(node, &node.name.to_lowercase()));
    Some(LIMITS_ON_CAPITALS.on(queue, message).field("limits").fix("Write the path in lower case", renames))
}

fn replaced(model: &Model) -> Option<Diagnostic> {
    let default = model.trees().find(|partition| &*partition.name == DEFAULT_PARTITION)?;
    let last = model.trees().last().filter(|last| last.name != default.name)?;
    let has_limits = |partition| model.subtree(partition).any(|id| !model[id].list("limits").is_empty());
    let message = format!("The limits of `{}` replace those of `default`. Put `default` last in the file.", last.name);
    (has_limits(default) || has_limits(last)).then(|| LIMITS_REPLACED.on(last, message).field("name"))
}

fn check_names(holder: &Node, sorted: &[Mention<'_>], version: Version, found: &mut Vec<Diagnostic>) {
    for mentions in sorted.chunk_by(|a, b| a.principal == b.principal) {
        let principal = mentions[0].principal;
        let word = principal.word();
        let wildcard = mentions.iter().find(|mention| mention.name == WILDCARD);
        for (position, mention) in mentions.iter().enumerate() {
            let name = mention.name;
            let follows = |other: &Mention<'_>| (mention.limit, mention.index) > (other.limit, other.index);
            let problem = if position > 0 && mentions[position - 1].name == name {
                let message = format!("The {word} `{name}` has a limit here already.");
                LIMIT_DUPLICATE.on(holder, message).fix("Remove this one", [removal(holder, mention)])
            } else if let Some(wildcard) = wildcard.filter(|wildcard| follows(wildcard)) {
                let message = format!("The {word} `{name}` comes after `*`, which must be the last {word}.");
                LIMIT_AFTER_WILDCARD
                    .on(holder, message)
                    .fix("Move * to the end", [wildcard_last(holder, wildcard, mention)])
            } else if version < V1_6 && !principal.is_name(name, version) && principal.is_name(name, V1_6) {
                LIMIT_NAME.on(holder, format!("Version {version} does not take `#` or `/` in the name `{name}`."))
            } else {
                continue;
            };
            found.push(problem.field(mention.field()));
        }
        let alone = principal == Principal::Group && mentions.iter().all(|mention| mention.name == WILDCARD);
        if let Some(wildcard) = wildcard.filter(|_| alone) {
            let message = "The group `*` needs a named group before it. To cap each user, use the user `*` instead.";
            found.push(
                LIMIT_WILDCARD_GROUP
                    .on(holder, message)
                    .field(wildcard.field())
                    .fix("Remove it", [removal(holder, wildcard)]),
            );
        }
    }
}

/// Removes a name, and its limit if it names nobody else.
fn removal(holder: &Node, mention: &Mention<'_>) -> Edit {
    let is_last = mentions(&holder.list("limits")[mention.limit..=mention.limit]).count() == 1;
    Edit::unset(holder, if is_last { format!("limits.{}", mention.limit) } else { mention.field() })
}

fn wildcard_last(holder: &Node, wildcard: &Mention<'_>, after: &Mention<'_>) -> Edit {
    let (limits, key) = (holder.list("limits"), wildcard.principal.key());
    let (field, from, count) = match wildcard.limit == after.limit {
        true => (format!("limits.{}.{key}", after.limit), wildcard.index, limits[after.limit].list(key).len()),
        false => ("limits".to_owned(), wildcard.limit, limits.len()),
    };
    Edit::Reorder { queue: holder.path.to_string(), field, from, to: count - 1 }
}

fn check_caps(queue: &Node, holder: &Node, index: usize, limit: &Value, found: &mut Vec<Diagnostic>) {
    let field = |key: &str| format!("limits.{index}{key}");
    let is_unset = |key| limit.at(key).is_null() || value::is_empty_collection(limit.at(key));
    let caps = limit.at("maxresources");
    let zeros = amounts(caps).filter(|(_, amount)| *amount == 0).count();
    // A misspelt key is the likely cause of what is missing, and is reported as such.
    let is_known =
        |key: &String| ["limit", "users", "groups", "maxresources", "maxapplications"].contains(&key.as_str());
    let well_formed = || limit.as_object().is_some_and(|members| members.keys().all(is_known));
    let useless = |rule: &Rule, fault: &str| {
        let problem = rule.on(holder, format!("Limit {} {fault}.", index + 1)).field(field(""));
        problem.fix("Remove the limit", [Edit::unset(holder, field(""))])
    };
    if is_unset("users") && is_unset("groups") && well_formed() {
        found.push(useless(&LIMIT_WITHOUT_NAMES, "names no user and no group"));
    }
    if zeros > 0 && caps.as_object().is_some_and(|caps| caps.len() == zeros) {
        let message = format!("The max resources of limit {} need an amount above zero.", index + 1);
        found.push(LIMIT_WITHOUT_CAP.on(holder, message).field(field(".maxresources")).fix_by_unsetting("Remove them"));
    } else if is_unset("maxresources") && limit.max_applications() == Some(0) && well_formed() {
        found.push(useless(&LIMIT_WITHOUT_CAP, "caps nothing: give it max resources or max applications"));
    }
    let over = |has: String, allowed: String| {
        LIMIT_OVER_QUEUE
            .on(holder, format!("Limit {} allows {has}, but {} itself only {allowed}.", index + 1, queue.name))
    };
    if let (Some(own), Some(bound @ 1..)) = (limit.max_applications(), queue.max_applications())
        && own > bound
    {
        let problem = over(applications(own), bound.to_string()).field(field(".maxapplications"));
        found.push(
            problem.fix(format!("Lower the limit to {bound}"), [Edit::set(holder, field(".maxapplications"), bound)]),
        );
    }
    for (resource, own) in amounts(caps).filter(|_| &*queue.name != ROOT) {
        if let Some(bound) = amount(queue.at("resources").at("max"), resource).filter(|&bound| own > bound) {
            let problem = over(amount_of(resource, own), amount_of(resource, bound));
            let problem = problem.field(field(&format!(".maxresources.{resource}")));
            found.push(fix_amount(problem, "Lower the limit", holder, &field(".maxresources"), resource, bound));
        }
    }
}
