//! Reads a JSON Schema into field definitions.

use std::{collections::HashMap, sync::OnceLock};

use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Definition, Inheritance};
use crate::value;

/// Turns subschemas into definitions, once each, so that recursive schemas end.
pub(super) struct Compiler<'a> {
    root: &'a Value,
    definitions: Vec<Definition>,
    compiled: HashMap<*const Value, usize>,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(root: &'a Value) -> Self {
        Self { root, definitions: Vec::new(), compiled: HashMap::new() }
    }

    pub(super) fn finish(self) -> Vec<Definition> {
        self.definitions
    }

    pub(super) fn compile(&mut self, schema: &'a Value) -> usize {
        if let Some(&index) = self.compiled.get(&std::ptr::from_ref(schema)) {
            return index;
        }
        let index = self.definitions.len();
        self.definitions.push(Definition::default());
        self.compiled.insert(schema, index);

        let root = self.root;
        let layers: Vec<&Value> =
            std::iter::successors(Some(schema), |layer| root.pointer(layer.get("$ref")?.as_str()?.strip_prefix('#')?))
                .collect();
        let get = |keyword: &str| layers.iter().find_map(|layer| layer.get(keyword));
        let text = |keyword: &str| get(keyword).map(value::to_text);
        let flag = |keyword: &str| get(keyword) == Some(&Value::Bool(true));
        let texts = |list: Option<&Value>| -> Vec<String> {
            list.and_then(Value::as_array).into_iter().flatten().map(value::to_text).collect()
        };
        let entries = |keyword: &'static str| {
            layers.iter().filter_map(move |layer| layer.get(keyword)?.as_object()).flat_map(Map::iter)
        };
        let version = |keyword: &str| text(keyword).map(|text| text.parse().expect("a built-in version is valid"));

        self.definitions[index] = Definition {
            shape: annotation(get("type").map(|types| types.get(0).unwrap_or(types))),
            title: text("title").unwrap_or_default(),
            help: text("description").unwrap_or_default(),
            default: get("default").cloned(),
            choices: texts(get("x-choices").or_else(|| get("enum"))),
            examples: texts(get("examples")),
            expects: text("x-expect"),
            rule: text("x-rule"),
            unit: text("x-unit"),
            editor: text("x-editor"),
            group: text("x-group"),
            key_template: text("x-key"),
            inheritance: match get("x-inherit") {
                Some(Value::Bool(true)) => Inheritance::All,
                values @ Some(Value::Array(_)) => Inheritance::Only(texts(values)),
                _ => Inheritance::None,
            },
            applies_to: annotation(get("x-applies")),
            needs_restart: flag("x-restart"),
            since: version("x-since"),
            until: version("x-until"),
            structural: flag("x-structural"),
            advanced: flag("x-advanced"),
            suggests: text("x-suggest"),
            is_template: flag("x-template"),
            content: get("contentSchema").map(|content| self.compile(content)),
            members: entries("properties").map(|(key, member)| (key.clone(), self.compile(member))).collect(),
            patterns: entries("patternProperties")
                .map(|(pattern, member)| (pattern.clone(), OnceLock::new(), self.compile(member)))
                .collect(),
            others: get("items")
                .or_else(|| get("additionalProperties"))
                .filter(|others| others.is_object())
                .map(|others| self.compile(others)),
        };
        index
    }
}

fn annotation<T: Default + for<'de> Deserialize<'de>>(value: Option<&Value>) -> T {
    value.map(|value| T::deserialize(value).expect("a built-in annotation is valid")).unwrap_or_default()
}
