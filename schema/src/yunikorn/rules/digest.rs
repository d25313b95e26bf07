//! What the rules ask of nearly every queue, worked out once for its fields rather than at each keystroke.

use std::borrow::Cow;

use super::{acl::Admission, quantities::is_plain};
use crate::{
    Node,
    resources::{MEMORY, VCORE},
    yunikorn::{
        fields::{Fields, has_template, texts},
        quantity,
    },
};

pub(super) struct Digest {
    /// The valid amounts of `guaranteed`, and those of `max`.
    pub amounts: [Vec<(Cow<'static, str>, i64)>; 2],
    /// No rule for one map has anything to say of either.
    pub has_plain_amounts: bool,
    /// By `submitacl`, and by `adminacl`.
    pub admission: [Admission; 2],
    pub max_applications: Option<u64>,
    pub has_limits: bool,
    /// Its own, or in its template.
    pub has_properties: bool,
    pub has_template: bool,
    pub parent_flag: Option<bool>,
}

pub(super) fn digest(node: &Node) -> &Digest {
    node.digest(|| {
        let mut has_plain_amounts = true;
        let amounts = ["guaranteed", "max"].map(|key| {
            let valid = texts(node.at("resources").at(key)).filter_map(|(resource, text)| {
                let amount = quantity::parse(resource, text).ok();
                has_plain_amounts &= amount.is_some_and(|amount| is_plain(resource, amount));
                let usual = [MEMORY, VCORE].into_iter().find(|usual| *usual == resource);
                Some((usual.map_or_else(|| resource.to_owned().into(), Cow::from), amount?))
            });
            valid.collect()
        });
        Digest {
            amounts,
            has_plain_amounts,
            admission: Admission::of(node),
            max_applications: node.max_applications(),
            has_limits: !node.list("limits").is_empty(),
            has_properties: [node.fields(), node.at("childtemplate")]
                .iter()
                .any(|holder| !holder.at("properties").is_null()),
            has_template: has_template(node),
            parent_flag: node.at("parent").as_bool(),
        }
    })
}
