//! Apache YuniKorn's `queues.yaml`, for versions 1.5 to 1.9.
//!
//! Upstream files are cited by their path in `apache/yunikorn-core`.

mod access;
mod acl;
mod checksum;
mod decode;
pub mod duration;
mod fields;
mod forms;
mod meaning;
pub(crate) mod names;
mod placement;
pub mod properties;
pub mod quantity;
mod read;
mod regexp;
mod rules;
pub mod settings;
mod shares;
mod simulator;
mod source;
mod spelling;

use std::sync::LazyLock;

pub use checksum::{BUILT_IN_CONFIGURATION, checksum};
use serde_json::Value;
pub use shares::resources_in_effect;

use crate::{
    Diagnostic, Edit, Effective, Environment, Model, Node, Origin, Reading, Rollout, Rule, Scheduler, Share, Version,
    access::Access,
    catalogue::{Catalogue, catalogue_in},
    form::Forms,
    placement::{Placer, Sites},
    scheduler::catalogue_effective,
    value,
    wire::LiveQueue,
};

const V1_6: Version = Version::new(1, 6);
const V1_9: Version = Version::new(1, 9);
const VERSIONS: &[Version] = &[Version::new(1, 5), V1_6, Version::new(1, 7), Version::new(1, 8), V1_9];

const ROOT: &str = "root";
const DEFAULT_PARTITION: &str = "default";

static CATALOGUE: LazyLock<Catalogue> = LazyLock::new(|| catalogue_in!("json/yunikorn.json"));

pub struct Yunikorn;

pub(crate) fn placer(model: &Model, environment: &Environment, live: &[LiveQueue]) -> Placer {
    Placer::new(simulator::Partition::new(model, environment.version, live))
}

impl Scheduler for Yunikorn {
    fn title(&self) -> &'static str {
        "YuniKorn"
    }

    fn file_name(&self) -> &'static str {
        "queues.yaml"
    }

    fn versions(&self) -> &'static [Version] {
        VERSIONS
    }

    fn catalogue(&self) -> &'static Catalogue {
        &CATALOGUE
    }

    fn forms(&self) -> &'static dyn Forms {
        &Self
    }

    fn rules(&self) -> Vec<&'static Rule> {
        rules::all()
    }

    fn settings(&self) -> Option<&'static crate::settings::Guide> {
        Some(&settings::GUIDE)
    }

    fn sample(&self) -> &'static str {
        include_str!("../../samples/queues.yaml")
    }

    /// Whatever is not XML: to YuniKorn even an empty text is a configuration, and a harmful one.
    fn recognises(&self, text: &str) -> bool {
        let start = text.trim_start_matches('\u{feff}').trim_start();
        !start.starts_with('<') || start.starts_with("<<")
    }

    fn read(&self, text: &str) -> Reading {
        read::read(text)
    }

    fn check(&self, model: &Model, environment: &Environment) -> Vec<Diagnostic> {
        rules::check(model, environment.version)
    }

    fn check_transition(&self, base: &Model, model: &Model, environment: &Environment, _: Rollout) -> Vec<Diagnostic> {
        rules::check_transition(base, model, environment.version)
    }

    fn shares(&self, model: &Model, environment: &Environment) -> Vec<Share> {
        shares::shares(model, environment)
    }

    fn access(&self, model: &Model, _: &Environment) -> Access {
        access::access(model)
    }

    fn creation_sites(&self, model: &Model, environment: &Environment) -> Sites {
        simulator::creation_sites(model, environment.version)
    }

    fn meaning(&self, model: &Model, node: &Node) -> Value {
        meaning::meaning(model, node)
    }

    fn display(&self, node: &Node, field: &[String], value: &Value) -> Option<String> {
        spelling::display(node, field, value.as_str()?)
    }

    fn respell(&self, node: &Node, field: &[String], typed: &str) -> Option<String> {
        spelling::respell(node, field, typed).filter(|spelt| spelt != typed)
    }

    fn consequences(&self, model: &Model, edit: &Edit) -> Vec<Edit> {
        placement::follow(model, edit).unwrap_or_default()
    }

    fn comment_marks(&self) -> [&'static str; 2] {
        ["#", ""]
    }

    fn is_parent(&self, node: &Node) -> bool {
        fields::is_parent(node)
    }

    fn effective(&self, model: &Model, _: &Environment, node: &Node, field: &[String]) -> Option<Effective> {
        match field {
            [resources, max, resource] if resources == "resources" && max == "max" => {
                shares::inherited_max(model, node, resource)
            }
            // A created queue has its template's properties and inherits none.
            [template, ..] if template == "childtemplate" => {
                let holder = forms::template_holder(model, node).filter(|holder| holder.id != node.id);
                if let Some((holder, value)) =
                    holder.and_then(|holder| Some((holder, value::get(holder.fields(), field)?)))
                {
                    return Some(Effective {
                        value: value.clone(),
                        origin: Origin::Inherited(holder.path.to_string()),
                    });
                }
                let value = CATALOGUE.fields_of(node.kind).descend(field)?.default.clone()?;
                Some(Effective { value, origin: Origin::Default })
            }
            _ => catalogue_effective(&CATALOGUE, model, node, field),
        }
    }
}
