//! The YARN Fair Scheduler's allocation file.

mod digest;
mod expected;
mod forms;
pub mod placement;
pub(crate) mod plan;
mod read;
mod resources;
mod rules;
mod shares;
mod simulator;
mod source;
mod tree;
mod words;

use std::sync::LazyLock;

pub use expected::{Expectation, expectations};
use placement::{NESTED, POLICY};
use serde_json::Value;

use crate::{
    Diagnostic, Edit, Effective, Environment, Model, Node, Origin, Reading, Rollout, Rule, Scheduler, Share, Version,
    access::Access,
    catalogue::{Catalogue, catalogue_in},
    form::Forms,
    hadoop::{self, Cluster},
    placement::{Placer, Sites},
    scheduler::catalogue_effective,
    text::xml,
    wire::LiveQueue,
};

pub struct Fair;

fn catalogue() -> &'static Catalogue {
    static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| catalogue_in!("json/fair.json"));
    &CATALOGUE
}

pub(crate) fn placer(model: &Model, environment: &Environment, live: &[LiveQueue]) -> Placer {
    Placer::new(simulator::ResourceManager::new(model, environment, live))
}

impl Scheduler for Fair {
    fn title(&self) -> &'static str {
        "YARN Fair Scheduler"
    }

    fn file_name(&self) -> &'static str {
        "fair-scheduler.xml"
    }

    fn versions(&self) -> &'static [Version] {
        hadoop::VERSIONS
    }

    fn catalogue(&self) -> &'static Catalogue {
        catalogue()
    }

    fn forms(&self) -> &'static dyn Forms {
        &Self
    }

    fn rules(&self) -> Vec<&'static Rule> {
        rules::all()
    }

    fn sample(&self) -> &'static str {
        include_str!("../../samples/fair-scheduler.xml")
    }

    fn recognises(&self, text: &str) -> bool {
        let has_queues = || ["<queue ", "<pool "].iter().any(|tag| text.contains(tag));
        xml::root_name(text).is_some_and(|root| root == "allocations" || has_queues())
    }

    fn read(&self, text: &str) -> Reading {
        read::read(text)
    }

    fn check(&self, model: &Model, environment: &Environment) -> Vec<Diagnostic> {
        rules::check(model, &Cluster::new(environment))
    }

    fn check_transition(&self, base: &Model, model: &Model, _: &Environment, rollout: Rollout) -> Vec<Diagnostic> {
        rules::transition::check(base, model, rollout)
    }

    fn shares(&self, model: &Model, environment: &Environment) -> Vec<Share> {
        let cluster = Cluster::new(environment);
        let queues = tree::queues(model, &cluster);
        let mut by_node = vec![Share::default(); model.nodes().len()];
        for (queue, share) in queues.iter().zip(shares::steady_shares(&queues, &cluster)) {
            if let Some(node) = queue.node {
                by_node[node.id] = share;
            }
        }
        by_node
    }

    fn running_shares(&self, model: &Model, environment: &Environment) -> Vec<(String, Share)> {
        let cluster = Cluster::new(environment);
        let queues = tree::queues(model, &cluster);
        let running = queues.iter().zip(shares::steady_shares(&queues, &cluster)).filter(|(queue, _)| queue.exists);
        running.map(|(queue, share)| (queue.path.to_string(), share)).collect()
    }

    fn access(&self, model: &Model, environment: &Environment) -> Access {
        simulator::access(model, &Cluster::new(environment))
    }

    fn creation_sites(&self, model: &Model, environment: &Environment) -> Sites {
        simulator::creation_sites(model, environment)
    }

    fn meaning(&self, _model: &Model, node: &Node) -> Value {
        words::meaning(node)
    }

    fn display(&self, node: &Node, field: &[String], value: &Value) -> Option<String> {
        words::display(catalogue().fields_of(node.kind).descend(field)?, field.last()?, value.as_str()?)
    }

    fn respell(&self, node: &Node, field: &[String], typed: &str) -> Option<String> {
        words::respell(catalogue().fields_of(node.kind).descend(field)?, field.last()?, typed)
    }

    fn consequences(&self, model: &Model, edit: &Edit) -> Vec<Edit> {
        let Some((queue, new_path)) = hadoop::relocation(model, edit) else { return Vec::new() };
        let rules = model[0].field(POLICY).and_then(Value::as_array).into_iter().flatten().enumerate();
        let with_nested = rules.flat_map(|(index, rule)| {
            [(format!("{POLICY}.{index}"), rule), (format!("{POLICY}.{index}.{NESTED}"), &rule[NESTED])]
        });
        let follow = |(field, rule): (String, &Value)| {
            let written = rule["queue"].as_str().unwrap_or("default");
            let moved = hadoop::rebased(&placement::in_full(written), &queue.path, &new_path)?;
            let moved = if written.starts_with("root.") { &moved } else { moved.strip_prefix("root.")? };
            Some(Edit::set(&model[0], format!("{field}.queue"), moved))
        };
        with_nested.filter(|(_, rule)| rule["name"] == "default").filter_map(follow).collect()
    }

    fn comment_marks(&self) -> [&'static str; 2] {
        ["<!--", "-->"]
    }

    fn is_parent(&self, node: &Node) -> bool {
        tree::is_parent(node)
    }

    fn effective(&self, model: &Model, _: &Environment, node: &Node, field: &[String]) -> Option<Effective> {
        let key = field.first()?.as_str();
        if node.is_root() && matches!(key, "aclSubmitApps" | "aclAdministerApps") {
            return Some(Effective { value: "*".into(), origin: Origin::Default });
        }
        let (inherited, default): (Vec<_>, Vec<_>) = catalogue_effective(catalogue(), model, node, field)
            .into_iter()
            .partition(|found| found.origin != Origin::Default);
        let for_all = words::DEFAULTS
            .iter()
            .find(|(own, _)| *own == key && node.is_queue())
            .and_then(|(_, key)| model[0].field(key));
        let for_all = for_all.map(|value| Effective { value: value.clone(), origin: Origin::Inherited(String::new()) });
        inherited.into_iter().chain(for_all).chain(default).next()
    }
}
