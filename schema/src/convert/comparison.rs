//! Shares, access and placements before and after a conversion, each worked out by its scheduler's own rules.

use std::collections::{BTreeSet, HashMap};

use super::{Conversion, VAST, routes::namesake};
use crate::{
    Diagnostic, Document, Model, Node, Resources, Share,
    access::{Access, Right},
    acl::Acl,
    lineage,
    placement::Job,
    resources::{MEMORY, VCORE},
};

/// Of each kind of sample job, at most this many are tried.
const SAMPLE: usize = 40;

#[derive(Clone, Debug, PartialEq)]
pub struct Comparison {
    /// What checking the result finds.
    pub problems: Vec<Diagnostic>,
    pub shares: Vec<ShareChange>,
    /// Only what differs, and only on the topmost queue where it does.
    pub access: Vec<AccessChange>,
    pub jobs: Vec<JobOutcome>,
    /// The shares are of a cluster of the default size, since the real one is not known.
    pub assumes_size: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ShareChange {
    pub queue: String,
    /// Each maximum is the tightest on the way from the root.
    pub before: Share,
    pub after: Share,
}

impl ShareChange {
    pub fn differs(&self) -> bool {
        beyond_rounding(&self.before.guaranteed, &self.after.guaranteed, 0)
            || beyond_rounding(&self.before.max, &self.after.max, i64::MAX)
    }
}

/// Only in the resources that `before` names. YARN rounds to whole cores at every level of the tree, which adds up.
pub(super) fn beyond_rounding(before: &Resources, after: &Resources, absent: i64) -> bool {
    before.iter().any(|(resource, before)| {
        let slack = match resource.as_str() {
            MEMORY => before.unsigned_abs() / 100 + (8 << 20),
            VCORE => before.unsigned_abs() / 10 + 1000,
            _ => 0,
        };
        before.abs_diff(after.get(resource).copied().unwrap_or(absent)) > slack
    })
}

#[derive(Clone, Debug, PartialEq)]
pub struct AccessChange {
    pub queue: String,
    pub right: Right,
    pub before: Acl,
    pub after: Acl,
}

#[derive(Clone, Debug, PartialEq)]
pub struct JobOutcome {
    pub job: Job,
    /// The queue, or why the job is rejected.
    pub before: Result<String, String>,
    pub after: Result<String, String>,
    pub differs: bool,
}

pub(super) fn compare(conversion: &Conversion) -> Comparison {
    let result = Document::parse(conversion.kind, conversion.text.as_str());
    let sides = [(&conversion.source, &conversion.environments[0]), (&result, &conversion.environments[1])];
    let (old, new) = (conversion.source.model(), result.model());
    let converted =
        conversion.queues.iter().skip(1).filter_map(|queue| Some((queue.path.as_str(), queue.converted.as_deref()?)));
    let pairs: Vec<_> = converted.clone().filter_map(|(before, after)| old.find(before).zip(new.find(after))).collect();

    let [mut before, mut after] = sides.map(|(document, environment)| {
        binding(document.model(), document.scheduler().shares(document.model(), environment))
    });
    let shares = pairs.iter().filter(|(queue, _)| !queue.is_root()).map(|(queue, counterpart)| ShareChange {
        queue: queue.path.to_string(),
        before: std::mem::take(&mut before[queue.id]),
        after: std::mem::take(&mut after[counterpart.id]),
    });
    let access = sides.map(|(document, environment)| document.scheduler().access(document.model(), environment));

    let renamed: HashMap<_, _> = converted.collect();
    let in_result =
        |path: &str| lineage(path).find_map(|above| Some(format!("{}{}", renamed.get(above)?, &path[above.len()..])));
    let placers = sides.map(|(document, environment)| document.kind().placer(document.model(), environment, &[]));
    let jobs = sample_jobs(&conversion.source, &access[0]).into_iter().map(|job| {
        let asked = job.queue.as_deref().map(|queue| in_result(queue).unwrap_or_else(|| queue.to_owned()));
        let [before, after] =
            [placers[0].place(&job), placers[1].place(&Job { queue: asked, ..job.clone() })].map(|placement| {
                placement.queue.clone().ok_or_else(|| placement.rejection().unwrap_or_default().to_owned())
            });
        let [expected, found] = [before.as_deref().ok().and_then(in_result), after.clone().ok()]
            .map(|queue| queue.map(|queue| queue.to_lowercase()));
        JobOutcome { job, before, after, differs: expected != found }
    });
    Comparison {
        problems: result.check(sides[1].1),
        shares: shares.collect(),
        access: access_changes(old, &pairs, &access),
        jobs: jobs.collect(),
        assumes_size: sides[0].1.size.is_none(),
    }
}

/// Without the amounts that only stand in for an unknown size.
fn binding(model: &Model, mut shares: Vec<Share>) -> Vec<Share> {
    shares.resize(model.nodes().len(), Share::default());
    for queue in model.queues() {
        let above = queue.parent.map(|parent| shares[parent].max.clone()).unwrap_or_default();
        let share = &mut shares[queue.id];
        for (resource, ceiling) in above {
            share.max.entry(resource).and_modify(|own| *own = ceiling.min(*own)).or_insert(ceiling);
        }
        for amounts in [&mut share.guaranteed, &mut share.max] {
            amounts.retain(|resource, amount| !VAST.iter().any(|(vast, size)| vast == resource && *amount >= *size));
        }
    }
    shares
}

fn access_changes(model: &Model, pairs: &[(&Node, &Node)], access: &[Access; 2]) -> Vec<AccessChange> {
    let mut changes = Vec::new();
    for right in Right::BOTH {
        let mut differs = vec![false; model.nodes().len()];
        for (queue, counterpart) in pairs {
            let has_own = |access: &Access, node: &Node| {
                access.grants(node.id, right).next().is_some_and(|grant| grant.queue == node.path)
            };
            differs[queue.id] = queue.parent.is_some_and(|parent| differs[parent]);
            if !differs[queue.id] && (has_own(&access[0], queue) || has_own(&access[1], counterpart)) {
                let (before, after) = (access[0].admitted(queue.id, right), access[1].admitted(counterpart.id, right));
                differs[queue.id] = before != after;
                changes.extend(differs[queue.id].then(|| AccessChange {
                    queue: queue.path.to_string(),
                    right,
                    before,
                    after,
                }));
            }
        }
    }
    changes
}

/// The people and groups that the file names, asking for nothing; then someone admitted, asking for queues.
fn sample_jobs(source: &Document, access: &Access) -> Vec<Job> {
    let model = source.model();
    let spread = |nodes: Vec<&'_ Node>| {
        nodes.iter().step_by(nodes.len().div_ceil(SAMPLE).max(1)).map(|node| node.id).collect::<Vec<_>>()
    };
    let (parents, leaves): (Vec<_>, Vec<_>) = model.queues().partition(|queue| source.scheduler().is_parent(queue));
    let (parents, leaves) = (spread(parents), spread(leaves));
    let job = |user: &str, group: &str, queue| Job {
        user: user.to_owned(),
        groups: vec![group.to_owned()],
        queue,
        ..Job::default()
    };
    let (anyone, any_group) = ("someone", "some-group");

    let acls: Vec<_> = parents
        .iter()
        .chain(&leaves)
        .flat_map(|&id| access.grants(id, Right::Submit).next())
        .map(|grant| &grant.acl)
        .collect();
    let users: BTreeSet<_> = acls.iter().flat_map(|acl| acl.users.iter().cloned()).collect();
    let named_queues = model.queues().filter(|queue| queue.depth == 2).take(SAMPLE).map(|queue| namesake(&queue.name));
    let groups: BTreeSet<_> = acls
        .iter()
        .flat_map(|acl| acl.groups.iter().cloned())
        .chain(named_queues)
        .filter(|group| group != "default")
        .collect();
    let mut jobs = vec![job(anyone, any_group, None)];
    jobs.extend(users.iter().take(SAMPLE).map(|user| job(user, any_group, None)));
    jobs.extend(groups.iter().take(SAMPLE).map(|group| job(anyone, group, None)));
    let asks = leaves
        .iter()
        .map(|&id| (id, model[id].path.to_string()))
        .chain(parents.iter().map(|&id| (id, format!("{}.new-queue", model[id].path))));
    jobs.extend(asks.map(|(id, queue)| {
        let acl = access.grants(id, Right::Submit).next().map(|grant| grant.acl.clone()).unwrap_or_default();
        job(
            acl.users.first().map_or(anyone, String::as_str),
            acl.groups.first().map_or(any_group, String::as_str),
            Some(queue),
        )
    }));
    jobs
}
