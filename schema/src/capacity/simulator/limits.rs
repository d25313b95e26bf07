//! How many applications a leaf admits, and what one user may have of it. Mirrors
//! `AbstractLeafQueue.updateMaximumApplications` and `UsersManager`.

use super::{ResourceManager, creation::Template};
use crate::{
    Node,
    capacity::tree::{CAPACITY, Kind},
    hadoop::{Cluster, MEMORY, decimal, java, text},
    placement::{Known, Setting, Trial},
};

const APPLICATIONS: &str = "maximum-applications";
const PERCENT: &str = "minimum-user-limit-percent";
const FACTOR: &str = "user-limit-factor";
const PARALLEL: &str = "max-parallel-apps";

/// How many applications can be running or waiting.
struct Room {
    all: i64,
    each_user: i64,
    factor: f32,
}

impl ResourceManager {
    /// `share` is the leaf's guarantee as a fraction of the cluster.
    fn room<'a>(&'a self, own: impl Fn(&str) -> Option<&'a str>, share: f32, absolute: bool) -> Room {
        let global = |key| self.setting(key).and_then(java::integer);
        let system = global(APPLICATIONS).unwrap_or(10_000);
        let for_each = global("global-queue-max-application").filter(|&limit| limit > 0);
        let for_each = for_each.map(|limit| if self.modern { limit.min(system) } else { limit });
        let all = own(APPLICATIONS).and_then(java::integer).filter(|&limit| limit >= 0).unwrap_or_else(|| {
            for_each.filter(|_| !absolute).unwrap_or((for_each.unwrap_or(system) as f32 * share) as i64)
        });
        let number = |key| own(key).or_else(|| self.setting(key).filter(|_| self.modern)).and_then(java::float::<f32>);
        let (percent, factor) = (number(PERCENT).unwrap_or(100.0), number(FACTOR).unwrap_or(1.0));
        let each_user =
            if self.modern && factor == -1.0 { all } else { all.min((all as f32 * (percent / 100.0) * factor) as i64) };
        Room { all: if system == 0 { 0 } else { all }, each_user, factor }
    }

    fn room_of(&self, queue: &Node) -> Room {
        let declared = &self.declared[queue.id - 1];
        // On a node label it may have any share.
        let share = if declared.labelled { 1.0 } else { declared.allotment.of_cluster.0 };
        self.room(|key| text(&self.model[queue.id], key), share, declared.absolute)
    }

    pub(super) fn check_room(&self, trial: &mut Trial, queue: &Known) -> Option<()> {
        judge(trial, &queue.path, &self.room_of(&self.model[queue.node]))
    }

    pub(super) fn check_room_in_new(
        &self,
        trial: &mut Trial,
        path: &str,
        nearest: &Known,
        template: &Template,
    ) -> Option<()> {
        let (node, parent) = (&self.model[nearest.node], &self.declared[nearest.node - 1]);
        let managed = parent.kind == Kind::Managed;
        if (managed && self.modern) || parent.labelled || parent.absolute {
            return Some(());
        }
        let whole = parent.allotment.of_cluster.0;
        let siblings = node.children.iter().map(|id| &self.declared[id - 1]);
        let by_weight = |weight: f32| {
            let fixed: f32 = siblings
                .clone()
                .filter(|sibling| sibling.weight.is_none())
                .map(|sibling| sibling.allotment.of_cluster.0)
                .sum();
            let weights: f32 = siblings.clone().filter_map(|sibling| sibling.weight).sum();
            (whole - fixed).max(0.0) * weight / (weights + weight).max(f32::MIN_POSITIVE)
        };
        let share = match self.amount(template, CAPACITY).and_then(Result::ok) {
            Some(amount) if amount.looks_absolute => whole,
            Some(amount) => amount.weight.map_or(amount.fraction * whole, by_weight),
            None if managed => 0.0,
            None => by_weight(1.0),
        };
        let own =
            |key: &str| template.get(key).map(|(value, _)| *value).or((key == FACTOR && !managed).then_some("-1"));
        judge(trial, path, &self.room(own, share, false))
    }

    pub(super) fn limits_of_user(&self, queue: &Node, user: &str) -> Vec<Setting> {
        let mut settings = Vec::new();
        let declared = &self.declared[queue.id - 1];
        let path = || [queue].into_iter().chain(self.model.ancestors(queue)).filter(|node| node.is_queue());
        if declared.kind == Kind::Leaf {
            let room = self.room_of(queue);
            let weight =
                path().find_map(|node| java::float::<f32>(text(node, &format!("user-settings.{user}.weight"))?));
            let factor = room.factor * weight.unwrap_or(1.0);
            if !(self.modern && room.factor == -1.0) {
                let (min, max) = (declared.allotment.min[MEMORY], declared.allotment.max[MEMORY]);
                let most = Cluster::memory_words(((min as f32 * factor) as i64).min(max));
                let value = format!("{most} ({} × the guarantee)", decimal(factor));
                let global = self.setting(FACTOR).filter(|_| self.modern).map(|_| "");
                settings.push(Setting::new("each user", value, text(queue, FACTOR).map(|_| &*queue.path).or(global)));
            }
            settings.push(Setting::new("applications of each user", room.each_user.to_string(), None));
        }
        let keys = [format!("user.{user}.{PARALLEL}"), format!("user.{PARALLEL}")];
        let in_cluster = keys.iter().find_map(|key| self.setting(key));
        settings
            .extend(in_cluster.map(|most| Setting::new("running applications in the cluster", most.trim(), Some(""))));
        let shared = path().filter_map(|node| {
            let own = text(node, PARALLEL).map(|most| (most, &*node.path));
            let (most, from) = own.or_else(|| Some((self.setting(PARALLEL)?, "")))?;
            Some((java::integer(most)?, from))
        });
        let shared = shared.min_by_key(|(most, _)| *most);
        settings.extend(
            shared.map(|(most, from)| Setting::new("running applications of all users", most.to_string(), Some(from))),
        );
        settings
    }
}

fn judge(trial: &mut Trial, path: &str, room: &Room) -> Option<()> {
    let step = trial.check("Limits");
    match (room.all, room.each_user) {
        (..=0, _) => step.reject(format!(
            "{path} admits no applications: its `{APPLICATIONS}`, or its share of the global one, is 0."
        )),
        (_, ..=0) => {
            step.reject(format!("{path} admits no applications of any one user: see `{PERCENT}` and `{FACTOR}`."))
        }
        _ => Some(()),
    }
}
