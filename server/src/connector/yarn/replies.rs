//! What a ResourceManager answers. Numbers are sometimes strings, and empty lists are `{}`, null or left out.

use std::collections::{BTreeMap, HashMap};

use queuewright_schema::{
    Resources, SchedulerKind, lineage,
    resources::{MEMORY, VCORE},
    value::to_text,
    wire::LiveQueue,
};
use serde::Deserialize;
use serde_json::{Value, value::RawValue};

use super::rest::json_of;

#[derive(Clone, PartialEq)]
pub struct Info {
    pub ha_state: String,
    pub version: String,
    started_on: String,
}

impl Info {
    pub fn parse(body: &[u8]) -> Result<Self, String> {
        let json = json_of(body)?;
        let text = |key: &str| json["clusterInfo"].get(key).map(to_text).ok_or(format!("`clusterInfo` has no `{key}`"));
        Ok(Self {
            ha_state: text("haState")?,
            version: text("resourceManagerVersion")?,
            started_on: text("startedOn")?,
        })
    }

    pub fn started_at(&self) -> Option<jiff::Timestamp> {
        jiff::Timestamp::from_millisecond(self.started_on.parse().ok()?).ok()
    }

    pub fn is_active(&self) -> bool {
        self.ha_state == "ACTIVE"
    }
}

pub fn number(value: &Value) -> Option<f64> {
    value.as_f64().or_else(|| value.as_str()?.parse().ok())
}

/// A list of one can come as the item itself.
pub fn items(list: &Value) -> &[Value] {
    match list {
        Value::Array(items) => items,
        Value::Object(_) => std::slice::from_ref(list),
        _ => &[],
    }
}

fn pairs(list: &Value, name: &str) -> impl Iterator<Item = (String, String)> {
    items(list).iter().filter_map(move |item| Some((item[name].as_str()?.to_owned(), to_text(item.get("value")?))))
}

pub fn stored_keys(body: &[u8]) -> Result<BTreeMap<String, String>, String> {
    let json = json_of(body)?;
    let keys = pairs(json.get("property").ok_or("it lists no `property`")?, "name");
    // The `fs` store counts its updates in a key of its own.
    Ok(keys.filter(|(key, _)| key != "yarn.webservice.mutation-api.version").collect())
}

/// Only what the rules need, since it is stored and shown to every viewer.
pub fn site(body: &[u8]) -> Result<BTreeMap<String, String>, String> {
    const WANTED: [&str; 8] = [
        "yarn.acl.enable",
        "yarn.scheduler.capacity.",
        "yarn.scheduler.fair.",
        "yarn.scheduler.maximum-",
        "yarn.scheduler.minimum-",
        "yarn.scheduler.queue-placement-rules",
        "yarn.resource-types",
        "yarn.resourcemanager.scheduler.monitor.",
    ];
    let json = json_of(body)?;
    Ok(pairs(&json["properties"], "key")
        .filter(|(key, _)| WANTED.iter().any(|prefix| key.starts_with(prefix)))
        .collect())
}

/// In the units that all schedulers share.
pub fn resources(reply: &Value) -> Resources {
    let amount = |value: &Value| number(value).unwrap_or(0.0) as i64;
    let mut resources = Resources::from([
        (MEMORY.to_owned(), amount(&reply["memory"]).saturating_mul(1 << 20)),
        (VCORE.to_owned(), amount(&reply["vCores"]).saturating_mul(1000)),
    ]);
    for custom in items(&reply["resourceInformations"]["resourceInformation"]) {
        if let Some(name) = custom["name"].as_str().filter(|name| !["memory-mb", "vcores"].contains(name)) {
            resources.insert(name.to_owned(), amount(&custom["value"]));
        }
    }
    resources
}

/// The scheduler's queues at one moment.
pub struct Running {
    /// Parents before their children, and siblings by name.
    pub queues: Vec<Queue>,
    by_path: HashMap<String, usize>,
    /// Of the default partition.
    pub size: Resources,
    /// When the Capacity Scheduler last handled a heartbeat, by its own clock.
    pub last_run: Option<i64>,
}

pub struct Queue {
    pub live: LiveQueue,
    pub largest_container: Resources,
    /// The settings that the reply shows, by the name of the field that sets each.
    pub shown: Vec<(String, Value)>,
}

impl Queue {
    pub fn is_running(&self) -> bool {
        self.live.state == "Running"
    }

    pub fn shown(&self, field: &str) -> Option<&Value> {
        self.shown.iter().find(|(name, _)| name == field).map(|(_, value)| value)
    }
}

/// A queue's members, unparsed: most are never needed, and 64 levels are more than the JSON parser nests.
#[derive(Deserialize)]
struct Members<'a>(#[serde(borrow)] HashMap<&'a str, &'a RawValue>);

impl<'a> Members<'a> {
    fn of(json: &'a str) -> Result<Self, String> {
        serde_json::from_str(json).map_err(|error| error.to_string())
    }

    fn inner(&self, key: &str) -> Result<Self, String> {
        Self::of(self.0.get(key).ok_or(format!("it has no `{key}`"))?.get())
    }

    fn get(&self, key: &str) -> Value {
        self.0.get(key).and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
    }

    fn count(&self, key: &str) -> u32 {
        number(&self.get(key)).unwrap_or(0.0) as u32
    }

    fn children(&self, key: &str) -> Result<Vec<Self>, String> {
        let Some(list) = self.inner(key).ok().and_then(|holder| holder.0.get("queue").copied()) else {
            return Ok(Vec::new());
        };
        let list = list.get();
        if list.starts_with('[') {
            serde_json::from_str(list).map_err(|error| error.to_string())
        } else {
            Ok(vec![Self::of(list)?])
        }
    }

    fn shown(&self, names: &[(&str, &str)]) -> Vec<(String, Value)> {
        names
            .iter()
            .map(|(field, key)| ((*field).to_owned(), self.get(key)))
            .filter(|(_, value)| !value.is_null())
            .collect()
    }
}

impl Running {
    pub fn parse(scheduler: SchedulerKind, body: &[u8]) -> Result<Self, String> {
        let info = Members::of(str::from_utf8(body).map_err(|error| error.to_string())?)?
            .inner("scheduler")?
            .inner("schedulerInfo")?;
        let runs = to_text(&info.get("type"));
        if runs != format!("{scheduler}Scheduler") {
            return Err(format!("it runs the {runs}, but the cluster is declared as `{scheduler}`"));
        }
        let is_fair = scheduler == SchedulerKind::Fair;
        let last_run = number(&info.get("health")["lastrun"]).map(|millis| millis as i64);
        let root = if is_fair { info.inner("rootQueue")? } else { info };
        let fair_size = resources(&root.get("clusterResources"));

        let (mut queues, mut pending) = (Vec::new(), vec![(String::new(), root)]);
        while let Some((parent, members)) = pending.pop() {
            let queue = if is_fair { fair_queue(&members) } else { capacity_queue(&parent, &members) };
            let mut children = members.children(if is_fair { "childQueues" } else { "queues" })?;
            children.sort_by_cached_key(|child| std::cmp::Reverse(to_text(&child.get("queueName"))));
            pending.extend(children.into_iter().map(|child| (queue.live.path.clone(), child)));
            queues.push(queue);
        }
        let by_path = queues.iter().enumerate().map(|(index, queue)| (queue.live.path.clone(), index)).collect();
        let size = if is_fair { fair_size } else { queues[0].live.guaranteed.clone() };
        let mut running = Self { queues, by_path, size, last_run };
        running.add_up_leaves();
        Ok(running)
    }

    /// Fair counts applications only on leaves, and Capacity tells nothing of the root's use.
    fn add_up_leaves(&mut self) {
        for queue in self.queues.iter_mut().filter(|queue| !queue.live.leaf) {
            (queue.live.applications, queue.live.used, queue.live.pending) = Default::default();
        }
        for index in (1..self.queues.len()).rev() {
            let (above, own) = self.queues.split_at_mut(index);
            let own = &own[0].live;
            let parent = lineage(&own.path).skip(1).find_map(|path| self.by_path.get(path));
            let Some(parent) = parent.and_then(|parent| above.get_mut(*parent)).map(|parent| &mut parent.live) else {
                continue;
            };
            parent.applications += own.applications;
            for (sum, part) in [(&mut parent.used, &own.used), (&mut parent.pending, &own.pending)] {
                part.iter().for_each(|(resource, amount)| *sum.entry(resource.clone()).or_default() += amount);
            }
        }
    }

    pub fn get(&self, path: &str) -> Option<&Queue> {
        self.by_path.get(path).map(|&index| &self.queues[index])
    }

    pub fn has_nodes(&self) -> bool {
        self.size[MEMORY] > 0
    }
}

fn capacity_queue(parent: &str, members: &Members) -> Queue {
    // Only from 3.4 is the path given.
    let name = to_text(&members.get("queueName"));
    let path = members
        .get("queuePath")
        .as_str()
        .map_or_else(|| [parent, &name].join(".").trim_start_matches('.').to_owned(), str::to_owned);
    let (capacities, usages) = (members.get("capacities"), members.get("resources"));
    let partitions = items(&capacities["queueCapacitiesByPartition"]);
    let unlabelled = |list: &[Value], key: &str| {
        resources(
            list.iter()
                .find(|item| item["partitionName"].as_str().is_none_or(str::is_empty))
                .map_or(&Value::Null, |item| &item[key]),
        )
    };
    let usages = items(&usages["resourceUsagesByPartition"]);

    let mut shown = members.shown(&[
        ("weight", "weight"),
        ("normalized-weight", "normalizedWeight"),
        ("user-limit-factor", "userLimitFactor"),
        ("minimum-user-limit-percent", "userLimit"),
        ("maximum-applications", "maxApplications"),
        ("max-parallel-apps", "maxParallelApps"),
        ("maximum-am-resource-percent", "configuredMaxAMResourceLimit"),
        ("maximum-application-lifetime", "maxApplicationLifetime"),
        ("default-application-lifetime", "defaultApplicationLifetime"),
        ("default-application-priority", "defaultPriority"),
        ("priority", "queuePriority"),
        ("ordering-policy", "orderingPolicyInfo"),
        ("accessible-node-labels", "nodeLabels"),
    ]);
    for acl in items(&members.get("queueAcls")["queueAcl"]) {
        let field = match acl["accessType"].as_str() {
            Some("SUBMIT_APP") => "acl_submit_applications",
            Some("ADMINISTER_QUEUE") => "acl_administer_queue",
            _ => continue,
        };
        shown.push((field.to_owned(), acl["accessControlList"].clone()));
    }
    for partition in partitions {
        if let Some(label) = partition["partitionName"].as_str().filter(|label| !label.is_empty()) {
            shown.push((format!("accessible-node-labels.{label}.capacity"), partition["capacity"].clone()));
        }
    }
    let state = match members.get("state").as_str() {
        Some("STOPPED") => "Stopped",
        Some("DRAINING") => "Draining",
        _ => "Running",
    };
    let created = members.get("creationMethod").as_str().is_some_and(|method| method != "static");
    let live = LiveQueue {
        path,
        partition: None,
        state: state.to_owned(),
        leaf: members.0.contains_key("numActiveApplications"),
        dynamic: created || to_text(&members.get("isAutoCreatedLeafQueue")) == "true",
        guaranteed: unlabelled(partitions, "effectiveMinResource"),
        max: unlabelled(partitions, "effectiveMaxResource"),
        used: unlabelled(usages, "used"),
        pending: unlabelled(usages, "pending"),
        applications: members.count("numApplications"),
    };
    Queue { live, largest_container: resources(&members.get("maximumAllocation")), shown }
}

/// Whether a queue is dynamic is not shown, and is left for the comparison with the file to tell.
fn fair_queue(members: &Members) -> Queue {
    let amounts = |key| resources(&members.get(key));
    let (used, mut pending) = (amounts("usedResources"), amounts("demandResources"));
    pending.iter_mut().for_each(|(resource, demand)| *demand = (*demand - used.get(resource).unwrap_or(&0)).max(0));
    let live = LiveQueue {
        path: to_text(&members.get("queueName")),
        state: "Running".to_owned(),
        leaf: members.0.contains_key("numActiveApps"),
        guaranteed: amounts("steadyFairResources"),
        max: amounts("maxResources"),
        used,
        pending,
        applications: members.count("numActiveApps") + members.count("numPendingApps"),
        ..LiveQueue::default()
    };
    let mut shown = members.shown(&[
        ("maxRunningApps", "maxApps"),
        ("schedulingPolicy", "schedulingPolicy"),
        ("allowPreemptionFrom", "preemptable"),
    ]);
    shown.push(("minResources".to_owned(), serde_json::json!(amounts("minResources"))));
    Queue { live, largest_container: amounts("maxContainerAllocation"), shown }
}
