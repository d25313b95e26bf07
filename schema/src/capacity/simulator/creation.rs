//! Creating a queue for a job. Mirrors `CapacitySchedulerQueueManager.createQueue`.

use std::collections::BTreeMap;

use super::{ACLS, Mapped, ResourceManager};
use crate::{
    access::{Grant, GrantSource, Right},
    capacity::{
        amount::{Amount, Role},
        template::{V2, deepest, sources},
        tree::{CAPACITY, FLEXIBLE, MANAGED, MAXIMUM, STATE},
    },
    hadoop::{self, Cluster, java, text},
    lineage,
    placement::{Flag, Known, Setting, Trial},
    words::{count, counted},
};

const MOST_CHILDREN: i64 = 1000;

/// A new queue's keys, each with its value and the path, which may have wildcards, that the template is on.
pub(super) type Template<'a> = BTreeMap<&'a str, (&'a str, String)>;

impl ResourceManager {
    /// Of a queue that may not exist yet. `nearest` is that queue or its nearest ancestor.
    pub(super) fn check_access(&self, trial: &mut Trial, path: &str, nearest: &Known) -> Option<()> {
        let declared = &self.model[nearest.node].path;
        let created = lineage(path).take_while(|above| self.modern && above.len() > declared.len());
        let mut own = Vec::new();
        for queue in created {
            let template = self.template(lineage(queue).nth(1).unwrap_or_default(), queue, queue == path);
            for (right, field) in Right::BOTH.into_iter().zip(ACLS) {
                own.extend(template.get(field).map(|(acl, holder)| Grant {
                    queue: format!("the template on {holder}").into(),
                    right,
                    field,
                    acl: hadoop::access::admitted(acl),
                    source: GrantSource::Written,
                }));
            }
        }
        trial.check_access(path, own.iter().chain(self.submit_grants(nearest)))
    }

    pub(super) fn create(&self, trial: &mut Trial, name: &str, mapped: Option<Mapped>) -> Option<String> {
        let by_rule = mapped.is_some();
        let wanted = mapped.unwrap_or_else(|| Mapped::new(name));
        let Some(parent) = wanted.parent.as_deref().filter(|_| self.modern || by_rule) else {
            return trial.check("Queue").reject(format!("The queue is not found: {}.", self.not_found(name)));
        };
        // A path that starts at a short name has no ancestors whose access lists could admit anybody.
        let resolves = !self.modern || !hadoop::access::is_enforced(&Cluster::new(&self.environment));
        let parent = self.find(parent).filter(|_| resolves).map_or(parent, |parent| &parent.path);
        let path = format!("{parent}.{}", wanted.leaf);
        let has_gap = self.modern && path.split('.').any(str::is_empty);
        let Some(nearest) = self.queues.nearest(parent).filter(|_| !has_gap) else {
            return trial.check("Queue").reject(format!("`{name}` is neither a queue nor a full path from the root."));
        };
        if self.queues.get(&path).is_some() {
            let reason = format!("{path} is looked up as `{name}`, but {}.", self.not_found(name));
            return trial.check("Queue").reject(reason);
        }
        let switch = match self.switch(parent, nearest, by_rule) {
            Ok(switch) => switch,
            Err((fault, flag)) => {
                return trial.check("Creation").by(flag).reject(format!("{path} cannot be created: {fault}."));
            }
        };
        self.check_access(trial, &path, nearest)?;
        let template = self.template(parent, &path, true);
        if let Some(fault) = self.obstacle(&path, nearest, &template) {
            return trial.check("Creation").reject(format!("{path} cannot be created: {fault}. There is no fallback."));
        }
        let why = match (by_rule, self.declared(nearest)) {
            (true, Some(_)) => {
                format!("the rule may create it, and {} has `{switch}`, which has the last word", nearest.path)
            }
            (false, Some(_)) => {
                format!("{} has `{switch}`. No rule's `create` is needed for that, or can prevent it", nearest.path)
            }
            (_, None) => format!("{} was itself created, and so can always create", nearest.path),
        };
        trial.check("Creation").by(Flag::Queue).allow(format!("{path} is created, because {why}."));
        if template.get(STATE).is_some_and(|(state, _)| state.eq_ignore_ascii_case("STOPPED")) {
            return trial.check("State").reject("Its template stops it at once, so it takes no applications.");
        }
        self.check_room_in_new(trial, &path, nearest, &template)?;
        trial.creates(Flag::Queue, limits(&template, switch == FLEXIBLE));
        Some(path)
    }

    /// The flag by which the queue is created, or why none does.
    fn switch(&self, parent: &str, nearest: &Known, by_rule: bool) -> Result<&'static str, (String, Option<Flag>)> {
        let (above, is_child) = (&nearest.path, *nearest.path == *parent);
        match self.is_managed(nearest) {
            _ if nearest.leaf => Err((format!("{above} is a leaf"), None)),
            true if !is_child => Err((format!("{above} creates only its own children"), None)),
            true if !by_rule => {
                Err((format!("{above} has `{MANAGED}`, which works only through a mapping rule"), Some(Flag::Queue)))
            }
            true => Ok(MANAGED),
            false if self.is_flexible(nearest) => Ok(FLEXIBLE),
            false => Err((
                format!("{above} does not have `{}`", if self.modern { FLEXIBLE } else { MANAGED }),
                Some(Flag::Queue),
            )),
        }
    }

    /// What makes creation fail although the flag is on.
    fn obstacle(&self, path: &str, nearest: &Known, template: &Template) -> Option<String> {
        let (above, declared) = (&nearest.path, &self.model[nearest.node]);
        let managed = self.is_managed(nearest);
        let key = format!("{}.max-queues", if managed { "auto-create-child-queue" } else { V2 });
        let most = self.key(above, &key).and_then(java::integer).unwrap_or(MOST_CHILDREN);
        if nearest.children as i64 >= most {
            let children = counted(nearest.children, "child", "children");
            return Some(format!("{above} has {children}, and `{key}` is {most}"));
        }
        if managed {
            return None;
        }
        let (depth, deepest) = (path[declared.path.len()..].matches('.').count(), self.deepest(&declared.path));
        if depth as i64 > deepest {
            return Some(format!(
                "it is {} below {}, and `{V2}.maximum-queue-depth` is {deepest}",
                count(depth, "level"),
                declared.path
            ));
        }
        let mut siblings = declared.children.iter().filter(|_| self.legacy_mode && !nearest.dynamic).peekable();
        if siblings.peek().is_some() && siblings.all(|id| self.declared[id - 1].weight.is_none()) {
            return Some(format!("the children of {above} do not use weights"));
        }
        [CAPACITY, MAXIMUM].into_iter().find_map(|key| {
            let fault = self.amount(template, key)?.err()?;
            Some(format!("its template's `{key}` is `{}`, {fault}", template[key].0.trim()))
        })
    }

    pub(super) fn amount(&self, template: &Template, key: &str) -> Option<Result<Amount, &'static str>> {
        let role = Role { is_maximum: key == MAXIMUM, on_root: false, on_label: false };
        Some(Amount::parse(template.get(key)?.0, role, &Cluster::new(&self.environment)))
    }

    /// A key of a queue, whether or not that is in the file.
    fn key(&self, path: &str, key: &str) -> Option<&str> {
        match self.model.find(path) {
            Some(node) => text(node, key),
            None => self.for_new_queues.get(&format!("{path}.{key}")).map(String::as_str),
        }
    }

    fn deepest(&self, path: &str) -> i64 {
        deepest(|key| self.key(path, key).or_else(|| self.setting(key)))
    }

    fn template(&self, parent: &str, path: &str, leaf: bool) -> Template<'_> {
        let is_managed = self.queues.get(parent).is_some_and(|parent| self.is_managed(parent));
        let mut template = Template::new();
        for source in sources(parent, path, leaf, is_managed, self.deepest(parent)) {
            let prefix = source.prefix();
            let keys = self.for_new_queues.range(prefix.clone()..);
            for (key, value) in keys.map_while(|(key, value)| Some((key.strip_prefix(&prefix)?, value))) {
                template.entry(key).or_insert_with(|| (value, source.holder.clone()));
            }
        }
        template
    }
}

fn limits(template: &Template, flexible: bool) -> Vec<Setting> {
    let defaults: &[_] = match flexible {
        true => &[(CAPACITY, "1w"), ("user-limit-factor", "-1"), ("maximum-am-resource-percent", "1")],
        false => &[(CAPACITY, "0")],
    };
    let unset = defaults.iter().filter(|(key, _)| !template.contains_key(key));
    let written = template.iter().map(|(key, (value, holder))| {
        let value = if ACLS.contains(key) { hadoop::access::admitted(value).words() } else { value.trim().to_owned() };
        Setting::new(*key, value, Some(holder))
    });
    written.chain(unset.map(|(key, value)| Setting::new(*key, *value, None))).collect()
}
