//! Access control lists, as `org.apache.hadoop.security.authorize.AccessControlList` reads them.

use super::{java, report_some, text};
use crate::{Diagnostic, Edit, Model, Node, NodeId, Rule};

pub(crate) const SPACING: Rule = Rule::danger(
    "acl-spacing",
    "An ACL is split at its first space: users before it, groups after. A space after a comma, or a value on a line of \
     its own, turns users into groups.",
);
pub(crate) const OPEN_ABOVE: Rule = Rule::warning(
    "acl-open-above",
    "A queue limits who may submit, but a queue above it admits everyone, and access that any ancestor grants cannot be \
     taken away. Both of the root's ACLs admit everyone unless they are set.",
);

#[derive(Clone, Copy)]
pub(crate) struct Acl<'a> {
    users: &'a str,
    groups: &'a str,
}

impl<'a> Acl<'a> {
    pub(crate) fn parse(text: &'a str) -> Self {
        let (users, groups) = text.split_once(' ').unwrap_or((text, ""));
        Self { users, groups }
    }

    pub(crate) fn admits_everyone(self) -> bool {
        java::trim(self.users) == "*" || java::trim(self.groups) == "*"
    }

    pub(crate) fn admitted(self) -> crate::acl::Acl {
        if self.admits_everyone() {
            return crate::acl::Acl::EVERYONE;
        }
        let [users, groups] = [self.users, self.groups].map(|names| java::list(names).map(str::to_owned).collect());
        crate::acl::Acl { everyone: false, users, groups }
    }

    pub(crate) fn words(self) -> String {
        self.admitted().words()
    }
}

/// One spelling for ACLs that admit the same people.
pub fn canonical_acl(text: &str) -> String {
    let acl = Acl::parse(text);
    if acl.admits_everyone() { "*".to_owned() } else { [acl.users, acl.groups].map(sorted_list).join(" ") }
}

pub(crate) fn sorted_list(text: &str) -> String {
    java::list(text).collect::<std::collections::BTreeSet<_>>().into_iter().collect::<Vec<_>>().join(",")
}

/// Whether a queue's ACLs for submitting and for administering admit everyone, where they are set.
pub(crate) type Openness = [Option<bool>; 2];

pub(crate) fn openness(node: &Node, keys: [&str; 2]) -> Openness {
    keys.map(|key| Some(Acl::parse(text(node, key)?).admits_everyone()))
}

pub(crate) fn check_spacing(node: &Node, key: &str, written: &str) -> Option<Diagnostic> {
    let acl = Acl::parse(written);
    let split_early = acl.users.ends_with([',', '\n']) && !java::trim(acl.groups).is_empty();
    if !(split_early || java::list(acl.groups).any(|group| group.contains(' '))) || acl.admits_everyone() {
        return None;
    }
    let lists: Vec<_> = written.split(',').map(java::trim).collect();
    let sides: Vec<_> = lists.join(",").split_whitespace().map(str::to_owned).collect();
    let message = format!("`{key}` is split at its first space, so it admits {}.", acl.words());
    let problem = SPACING.on(node, message).field(key);
    let meant = sides.join(" ");
    if sides.len() > 2 {
        return Some(problem);
    }
    Some(problem.fix(format!("Admit {}", Acl::parse(&meant).words()), [Edit::set(node, key, meant)]))
}

/// `keys` are the submit and the administer ACL, either of which lets a user submit.
pub(crate) fn check_open_ancestors(
    model: &Model,
    keys: [&'static str; 2],
    openness: impl Fn(&Node) -> Openness,
    problems: &mut Vec<Diagnostic>,
) {
    let opens = |node: &Node| openness(node).map(|open| open.unwrap_or(node.is_root()));
    let mut opened_by: Vec<Option<NodeId>> = vec![None; model.nodes().len()];
    let mut in_vain = Vec::new();
    for node in model.queues() {
        let above = node.parent.and_then(|parent| opened_by[parent]);
        let passes_down = !node.children.is_empty() && opens(node).contains(&true);
        opened_by[node.id] = above.or(passes_down.then_some(node.id));
        if let Some(above) = above
            && openness(node)[0] == Some(false)
        {
            in_vain.push((node, &model[above]));
        }
    }
    report_some(problems, in_vain, |(node, above)| {
        let open: Vec<_> = keys.into_iter().zip(opens(above)).filter_map(|(key, open)| open.then_some(key)).collect();
        let how = if text(above, open[0]).is_some() { "admits everyone" } else { "is not set, which admits everyone" };
        let message = format!("Everyone can submit here all the same: `{}` of {} {how}.", open[0], above.path);
        let edits = open.iter().map(|key| Edit::set(above, *key, " "));
        OPEN_ABOVE.on(node, message).field(keys[0]).fix(format!("Let {} admit nobody", above.name), edits)
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_space_divides_users_from_groups() {
        let words = ["dev", " dev", "a, b", " ", "a *", "a,b c,d"].map(|text| Acl::parse(text).words());
        let expected =
            ["user dev", "group dev", "user a and group b", "nobody", "everyone", "users a, b and groups c, d"];
        assert_eq!(words, expected);
    }
}
