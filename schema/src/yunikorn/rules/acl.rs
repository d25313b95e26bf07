//! Who may submit (`pkg/common/security/acl.go`).

use super::digest::digest;
use crate::{
    Diagnostic, Edit, Model, Node, Rule, Version,
    yunikorn::{acl::WrittenAcl, fields::Fields, names::Principal},
};

const ACL_SPACES: Rule = Rule::error(
    "acl-spaces",
    "An ACL has more than one space. Doubled, leading and trailing ones pass validation, but the reload is refused \
     and the next start fails.",
);
const ACL_NAME_DROPPED: Rule = Rule::danger(
    "acl-name-dropped",
    "The scheduler silently drops a name from an ACL, so it is not admitted: any with `:`, `/` or `#`, a group with \
     `.` or `@`, and a `*` among other names.",
);
const ACL_COMMA_SPACE: Rule = Rule::warning(
    "acl-comma-space",
    "The space in an ACL separates users from groups, so a name after a comma and a space is a group.",
);
const ACL_VOID: Rule = Rule::warning(
    "acl-void",
    "An ACL keeps nobody out where an ancestor admits everyone: access is only ever added on the way down.",
);
const NO_ACL: Rule = Rule::warning("no-acl", "No queue has an ACL, so every application is rejected.");

pub(super) const RULES: &[&Rule] = &[&ACL_SPACES, &ACL_NAME_DROPPED, &ACL_COMMA_SPACE, &ACL_VOID, &NO_ACL];

const SUBMIT: &str = "submitacl";
const KEYS: [&str; 2] = [SUBMIT, "adminacl"];

/// Whom an ACL admits.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Admission {
    Unset,
    Refused,
    Everyone,
    Named { is_sound: bool },
}

impl Admission {
    pub(super) fn of(node: &Node) -> [Self; 2] {
        KEYS.map(|key| match WrittenAcl::parse(node.text(key)) {
            _ if node.text(key).is_empty() => Self::Unset,
            None => Self::Refused,
            Some(acl) if acl.admits_everyone() => Self::Everyone,
            Some(_) => Self::Named { is_sound: check_names(node, key).is_empty() },
        })
    }
}

pub(super) fn check(model: &Model, _: Version, found: &mut Vec<Diagnostic>) {
    // For each node, the nearest queue from there upwards that admits everyone.
    let mut opened_by: Vec<Option<&Node>> = vec![None; model.nodes().len()];
    let mut has_acl = false;
    for queue in model.queues() {
        let open_above = queue.parent.and_then(|parent| opened_by[parent]);
        opened_by[queue.id] = open_above;
        for (key, admission) in KEYS.into_iter().zip(digest(queue).admission) {
            has_acl |= admission != Admission::Unset;
            match admission {
                Admission::Unset => {}
                Admission::Refused => found.push(too_many_spaces(queue, key, queue.text(key))),
                Admission::Everyone => opened_by[queue.id] = Some(queue),
                Admission::Named { is_sound } => {
                    if !is_sound {
                        found.extend(check_names(queue, key));
                    }
                    found.extend(open_above.filter(|_| key == SUBMIT).map(|open| void(queue, open)));
                }
            }
        }
    }
    if let Some(root) = model.find("root").filter(|_| !has_acl) {
        let problem = NO_ACL.on(root, "No queue has an ACL, so nobody can submit an application.").field(SUBMIT);
        found.push(problem.fix("Let everyone submit", [Edit::set(root, SUBMIT, "*")]));
    }
}

fn void(queue: &Node, open: &Node) -> Diagnostic {
    let opening = KEYS.into_iter().zip(digest(open).admission).filter(|(_, who)| *who == Admission::Everyone);
    ACL_VOID
        .on(queue, format!("This ACL keeps nobody out, because {} admits everyone.", open.path))
        .field(SUBMIT)
        .fix(format!("Stop {} admitting everyone", open.name), opening.map(|(key, _)| Edit::unset(open, key)))
}

fn too_many_spaces(queue: &Node, key: &str, text: &str) -> Diagnostic {
    let message = format!("`{text}` has too many spaces. An ACL has one, between its users and its groups.");
    let problem = ACL_SPACES.on(queue, message).field(key);
    let closed_up = text.split(',').map(str::trim).collect::<Vec<_>>().join(",");
    let mended = match closed_up.split_whitespace().collect::<Vec<_>>()[..] {
        [groups] if groups != "*" && text.starts_with(' ') => format!(" {groups}"),
        ref lists @ ([] | [_] | [_, _]) => lists.join(" "),
        _ => return problem,
    };
    problem.fix(format!("Write “{mended}”"), [Edit::set(queue, key, mended)])
}

fn check_names(queue: &Node, key: &str) -> Vec<Diagnostic> {
    let (text, mut found) = (queue.text(key), Vec::new());
    let Some(acl) = WrittenAcl::parse(text) else { return found };
    for principal in Principal::BOTH {
        for name in acl.names(principal).filter(|name| !principal.is_acl_name(name)) {
            let reason = match principal {
                _ if name == "*" => "It admits everyone only when it stands alone",
                Principal::User => {
                    "A user there starts with a letter or `_`, and has only letters, digits and `_ - . @`"
                }
                Principal::Group => "A group there starts with a letter or `_`, and has only letters, digits and `_ -`",
            };
            let message = format!("YuniKorn drops the {} `{name}` from this ACL. {reason}.", principal.word());
            let others = |side: Principal| {
                acl.names(side).filter(|other| side != principal || *other != name).collect::<Vec<_>>().join(",")
            };
            let rest = Principal::BOTH.map(others).join(" ");
            // A `*` that is left alone would admit everyone.
            let is_safe = WrittenAcl::parse(&rest).is_some_and(|acl| !acl.admits_everyone());
            let removal = is_safe.then(|| (format!("Remove {name}"), Edit::set(queue, key, rest.trim_end())));
            found.push(ACL_NAME_DROPPED.on(queue, message).field(key).fix_if(removal));
        }
    }
    if let Some(group) = acl.names(Principal::Group).next().filter(|_| text.contains(", ")) {
        let problem = ACL_COMMA_SPACE.on(queue, format!("`{group}` follows the space, so it is a group, not a user."));
        let [users, groups] = [",", " "].map(|separator| Edit::set(queue, key, text.replace(", ", separator)));
        found.push(problem.field(key).fix("Make it a user", [users]).fix("Keep it a group", [groups]));
    }
    found
}
