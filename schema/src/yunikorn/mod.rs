//! Apache YuniKorn's `queues.yaml`.

use serde_json::Value;

use crate::{catalogue::Catalogue, *};

pub struct Yunikorn;

#[allow(clippy::todo, unused_variables)]
impl Scheduler for Yunikorn {
    fn title(&self) -> &'static str {
        "YuniKorn"
    }
    fn file_name(&self) -> &'static str {
        "queues.yaml"
    }
    fn versions(&self) -> &'static [Version] {
        const { &[Version::new(1, 5), Version::new(1, 6), Version::new(1, 7), Version::new(1, 8), Version::new(1, 9)] }
    }
    fn catalogue(&self) -> &'static Catalogue {
        todo!()
    }
    fn rules(&self) -> Vec<&'static Rule> {
        todo!()
    }
    fn sample(&self) -> &'static str {
        todo!()
    }
    fn recognises(&self, text: &str) -> bool {
        todo!()
    }
    fn read(&self, text: &str) -> Reading {
        todo!()
    }
    fn check(&self, model: &Model, environment: &Environment) -> Vec<Diagnostic> {
        todo!()
    }
    fn check_transition(
        &self,
        base: &Model,
        model: &Model,
        environment: &Environment,
        rollout: Rollout,
    ) -> Vec<Diagnostic> {
        todo!()
    }
    fn shares(&self, model: &Model, environment: &Environment) -> Vec<Share> {
        todo!()
    }
    fn meaning(&self, model: &Model, node: &Node) -> Value {
        todo!()
    }
    fn display(&self, node: &Node, field: &[String], value: &Value) -> Option<String> {
        todo!()
    }
    fn respell(&self, node: &Node, field: &[String], typed: &str) -> Option<String> {
        todo!()
    }
    fn consequences(&self, model: &Model, edit: &Edit) -> Vec<Edit> {
        todo!()
    }
    fn is_parent(&self, node: &Node) -> bool {
        todo!()
    }
}
