//! Whom YARN's queue ACLs admit. Mirrors `ConfiguredYarnAuthorizer`.

use super::{Cluster, acl};
use crate::{
    Model, Node,
    access::{Access, GrantSource, Right},
    acl::Acl,
};

const ENABLE: &str = "yarn.acl.enable";

/// Hadoop's own default is off. Where the site's settings are not known, the ACLs are taken to count.
pub(crate) fn is_enforced(cluster: &Cluster) -> bool {
    cluster.flag(ENABLE).unwrap_or(!cluster.knows_site())
}

/// `fields` hold the submit and the administer ACL. `always` is a right that is checked even with ACLs off.
pub(crate) fn access(
    model: &Model,
    cluster: &Cluster,
    fields: [&'static str; 2],
    written: impl Fn(&Node, &str) -> Option<Acl>,
    always: Option<Right>,
) -> Access {
    let enforced = is_enforced(cluster);
    let mut access = Access::new(model, |queue, right| {
        if !enforced && always.is_none() {
            return (queue.is_root() && right == Right::Administer).then_some((
                ENABLE,
                Acl::EVERYONE,
                GrantSource::Unenforced,
            ));
        }
        let field = fields[usize::from(right == Right::Administer)];
        let by_default = || queue.is_root().then_some((field, Acl::EVERYONE, GrantSource::Default));
        written(queue, field).map(|acl| (field, acl, GrantSource::Written)).or_else(by_default)
    });
    let assumed = if cluster.knows_site() { "" } else { " This assumes that `yarn.acl.enable` is on." };
    access.note = Some(match (enforced, always) {
        (true, _) => format!("Members of `yarn.admin.acl` can also kill and move applications.{assumed}"),
        (false, None) => format!("`{ENABLE}` is off, so the access lists have no effect."),
        (false, Some(right)) => {
            format!("`{ENABLE}` is off, so everyone can administer. The lists still say who may {}.", right.verb())
        }
    });
    access
}

pub(crate) fn admitted(text: &str) -> Acl {
    acl::Acl::parse(text).admitted()
}
