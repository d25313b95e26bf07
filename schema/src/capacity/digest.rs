//! What the tree and the rules ask of every node, worked out once for its fields rather than at each keystroke.

use super::{
    amount::{Amount, Fault},
    keys::LABELS,
    tree::{ACLS, CAPACITY, DEFAULT_LABEL, FLEXIBLE, MANAGED, MAXIMUM, STATE},
};
use crate::{
    Node,
    hadoop::{PerCluster, acl, java, texts},
};

#[derive(Default)]
pub(super) struct Digest {
    /// The capacity and the maximum on the default partition, as written and as parsed.
    pub written: [Option<Box<str>>; 2],
    pub parsed: PerCluster<[(Amount, Option<Fault>); 2]>,
    pub stopped: Option<bool>,
    pub managed: bool,
    pub flexible: bool,
    pub reservable: bool,
    pub openness: acl::Openness,
    /// These tell which rules need to look at the node.
    pub has: Topics,
}

/// Whether a node has keys on each subject.
#[derive(Clone, Copy, Default)]
pub(super) struct Topics {
    pub variables: bool,
    pub badly_spaced_acl: bool,
    pub labels: bool,
    pub containers: bool,
    pub creation: bool,
    /// Anything but capacities and access.
    pub limits: bool,
    /// Anything but capacities, access and numbers of applications.
    pub policies: bool,
}

pub(super) fn is_acl(key: &str) -> bool {
    key.contains("acl_") && !key.ends_with("priority")
}

pub(super) fn digest(node: &Node) -> &Digest {
    node.digest(|| {
        let mut digest = Digest { openness: acl::openness(node, ACLS), ..Digest::default() };
        for (key, value) in texts(node) {
            let (has, is_on) = (&mut digest.has, || java::boolean(value) == Some(true));
            has.variables |= value.contains('$');
            match key {
                CAPACITY | MAXIMUM => digest.written[usize::from(key == MAXIMUM)] = Some(value.into()),
                "maximum-applications" => has.limits = true,
                _ if ACLS.contains(&key) => {
                    has.badly_spaced_acl |= acl::check_spacing(node, key, value).is_some();
                }
                _ => {
                    (has.limits, has.policies) = (true, true);
                    has.badly_spaced_acl |= is_acl(key) && acl::check_spacing(node, key, value).is_some();
                    has.labels |= key.contains(LABELS) || key == DEFAULT_LABEL;
                    has.containers |= key.starts_with("maximum-allocation");
                    has.creation |= key.starts_with("auto-") || key.contains("template.") || key == "reservable";
                }
            }
            match key {
                STATE => digest.stopped = Some(value.eq_ignore_ascii_case("STOPPED")),
                MANAGED => digest.managed = is_on(),
                FLEXIBLE => digest.flexible = is_on(),
                "reservable" => digest.reservable = is_on(),
                _ => {}
            }
        }
        digest
    })
}
