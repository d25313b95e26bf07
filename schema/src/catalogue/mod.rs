//! A scheduler's JSON Schema as the catalogue of its fields.
//!
//! `$defs.queue` describes a queue's fields and `$defs.settings` those of the settings. Besides the standard
//! keywords, a field can carry the `x-` annotations that [`Definition`] lists.

mod compile;
mod field;
mod violations;

use std::sync::OnceLock;

pub(crate) use field::uncapitalised;
pub use field::{AppliesTo, Definition, Field, Inheritance, Shape};
use jsonschema::Validator;
use serde_json::{Value, json};
pub use violations::{Violation, ViolationKind, closest};

use crate::NodeKind;

#[derive(Debug)]
pub struct Catalogue {
    json: &'static str,
    schema: Value,
    definitions: Vec<Definition>,
    settings: Entry,
    queue: Entry,
}

#[derive(Debug)]
struct Entry {
    name: &'static str,
    definition: usize,
    validator: OnceLock<Validator>,
}

impl Catalogue {
    pub fn new(json: &'static str) -> Self {
        let schema: Value = serde_json::from_str(json).expect("a built-in schema is JSON");
        let mut compiler = compile::Compiler::new(&schema);
        let mut entry =
            |name| Entry { name, definition: compiler.compile(&schema["$defs"][name]), validator: OnceLock::new() };
        let (settings, queue) = (entry("settings"), entry("queue"));
        let definitions = compiler.finish();
        Self { json, schema, definitions, settings, queue }
    }

    /// The JSON Schema, for editors to download.
    pub fn json(&self) -> &'static str {
        self.json
    }

    /// The object that holds the fields of this kind of node.
    pub fn fields_of(&'static self, kind: NodeKind) -> Field {
        Field::new(self, self.entry(kind).definition)
    }

    fn entry(&self, kind: NodeKind) -> &Entry {
        match kind {
            NodeKind::Settings => &self.settings,
            NodeKind::Queue => &self.queue,
        }
    }

    fn validator(&self, kind: NodeKind) -> &Validator {
        let entry = self.entry(kind);
        entry.validator.get_or_init(|| {
            let schema = json!({"$defs": self.schema["$defs"], "$ref": format!("#/$defs/{}", entry.name)});
            jsonschema::draft202012::options()
                .with_pattern_options(jsonschema::PatternOptions::regex())
                .build(&schema)
                .expect("a built-in schema is valid")
        })
    }
}
