//! The YARN Capacity Scheduler's `capacity-scheduler.xml`.

mod amount;
mod digest;
mod expected;
mod follow;
mod forms;
mod keys;
pub mod mapping;
pub(crate) mod plan;
mod read;
mod rules;
mod shares;
mod simulator;
mod template;
mod tree;
mod variables;
mod words;
mod write;

use std::sync::LazyLock;

pub use expected::{Expectation, expectations};
pub(crate) use keys::queue_list;
pub use keys::{PREFIX, key_of, properties};
use serde_json::Value;
use tree::Tree;

use crate::{
    Diagnostic, Edit, Effective, Environment, Model, Node, Origin, Reading, Rollout, Rule, Scheduler, Share, Version,
    access::Access,
    catalogue::{Catalogue, catalogue_in},
    form::Forms,
    hadoop::{self, Cluster, java, text},
    placement::{Placer, Sites},
    scheduler::catalogue_effective,
    text::xml,
    wire::LiveQueue,
};

pub struct Capacity;

fn catalogue() -> &'static Catalogue {
    static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| catalogue_in!("json/capacity.json"));
    &CATALOGUE
}

/// Runs `work` on the queues as the scheduler would set them up.
fn with_tree<T: Default>(model: &Model, environment: &Environment, work: impl FnOnce(&Tree) -> T) -> T {
    let cluster = Cluster::new(environment);
    let model = variables::expand(model, &cluster);
    Tree::new(&model, &cluster).map(|tree| work(&tree)).unwrap_or_default()
}

pub(crate) fn placer(model: &Model, environment: &Environment, live: &[LiveQueue]) -> Placer {
    Placer::new(with_tree(model, environment, |tree| Some(simulator::ResourceManager::new(tree, environment, live))))
}

impl Scheduler for Capacity {
    fn title(&self) -> &'static str {
        "YARN Capacity Scheduler"
    }

    fn file_name(&self) -> &'static str {
        "capacity-scheduler.xml"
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
        include_str!("../../samples/capacity-scheduler.xml")
    }

    fn recognises(&self, text: &str) -> bool {
        xml::root_name(text)
            .is_some_and(|root| root == "configuration" || (root != "allocations" && text.contains(PREFIX)))
    }

    fn read(&self, text: &str) -> Reading {
        read::read(text)
    }

    fn check(&self, model: &Model, environment: &Environment) -> Vec<Diagnostic> {
        with_tree(model, environment, rules::check)
    }

    fn check_transition(
        &self,
        base: &Model,
        model: &Model,
        environment: &Environment,
        rollout: Rollout,
    ) -> Vec<Diagnostic> {
        with_tree(base, environment, |old| {
            with_tree(model, environment, |new| rules::transition::check(old, new, rollout))
        })
    }

    fn check_change(
        &self,
        base: &Model,
        model: &Model,
        environment: &Environment,
        rollout: Rollout,
    ) -> Vec<Diagnostic> {
        with_tree(model, environment, |new| {
            let mut problems = rules::check(new);
            problems.extend(with_tree(base, environment, |old| rules::transition::check(old, new, rollout)));
            problems
        })
    }

    fn shares(&self, model: &Model, environment: &Environment) -> Vec<Share> {
        with_tree(model, environment, |tree| {
            std::iter::once(Share::default())
                .chain(shares::allot(tree).iter().skip(1).map(|own| own.share(tree.cluster)))
                .collect()
        })
    }

    fn access(&self, model: &Model, environment: &Environment) -> Access {
        with_tree(model, environment, simulator::access)
    }

    fn creation_sites(&self, model: &Model, environment: &Environment) -> Sites {
        with_tree(model, environment, simulator::creation_sites)
    }

    fn meaning(&self, _model: &Model, node: &Node) -> Value {
        words::meaning(node)
    }

    fn display(&self, node: &Node, field: &[String], value: &Value) -> Option<String> {
        words::display(
            catalogue().fields_of(node.kind).drawn(field).filter(|_| field.len() == 1)?,
            &field[0],
            value.as_str()?,
        )
    }

    fn respell(&self, node: &Node, field: &[String], typed: &str) -> Option<String> {
        words::respell(catalogue().fields_of(node.kind).drawn(field).filter(|_| field.len() == 1)?, &field[0], typed)
    }

    fn preparations(&self, model: &Model, edit: &Edit) -> Vec<Edit> {
        follow::preparations(model, edit)
    }

    fn consequences(&self, model: &Model, edit: &Edit) -> Vec<Edit> {
        follow::consequences(model, edit)
    }

    fn is_stopped(&self, model: &Model, node: &Node) -> bool {
        let state = std::iter::once(node).chain(model.ancestors(node)).find_map(|node| text(node, tree::STATE));
        state.is_some_and(|state| state.eq_ignore_ascii_case("STOPPED"))
    }

    fn comment_marks(&self) -> [&'static str; 2] {
        ["<!--", "-->"]
    }

    fn is_parent(&self, node: &Node) -> bool {
        let creates = |key| text(node, key).and_then(java::boolean) == Some(true);
        node.is_root() || !node.children.is_empty() || creates(tree::MANAGED) || creates(tree::FLEXIBLE)
    }

    fn effective(&self, model: &Model, environment: &Environment, node: &Node, field: &[String]) -> Option<Effective> {
        let by_default = |value: &str| Some(Effective { value: value.into(), origin: Origin::Default });
        let key = field.first()?.as_str();
        let in_site = || by_default(environment.site.get(&key_of(&model[0], key))?);
        let from_catalogue = catalogue_effective(catalogue(), model, node, field);
        let has_global = |key| {
            catalogue().fields_of(model[0].kind).named(key).is_some_and(|field| field.exists_in(environment.version))
        };
        match key {
            _ if !node.is_queue() => in_site().or(from_catalogue),
            _ if tree::ACLS.contains(&key) && node.is_root() => by_default("*"),
            "ordering-policy" if self.is_parent(node) => from_catalogue.or_else(|| by_default("utilization")),
            "ordering-policy" => by_default("fifo"),
            _ if words::WITH_GLOBAL.contains(&key) && has_global(key) => {
                let global = model[0].field(key).cloned();
                let global = global.map(|value| Effective { value, origin: Origin::Inherited(String::new()) });
                global.or_else(in_site).or(from_catalogue)
            }
            _ => from_catalogue,
        }
    }
}
