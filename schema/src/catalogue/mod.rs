//! A scheduler's JSON Schema as the catalogue of its fields.
//!
//! `$defs.queue` describes a queue's fields and `$defs.settings` those of the settings. Besides the standard
//! keywords, a field can carry the `x-` annotations that [`Definition`] lists.

mod compile;
mod field;
mod violations;

pub(crate) use field::uncapitalised;
pub use field::{AppliesTo, Definition, Field, Inheritance, Shape};
use jsonschema::ErrorIterator;
use serde_json::Value;
pub use violations::{Violation, ViolationKind, closest};

use crate::NodeKind;

/// The catalogue in a file of this crate. Its validators are made by the build: the run-time compiler would add a
/// quarter to the editor's download.
#[rustfmt::skip]
macro_rules! catalogue_in {
    ($file:tt) => {
        $crate::catalogue::Catalogue::new(
            include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $file)),
            $crate::catalogue::catalogue_in!($file, r#"{"$ref": "urn:catalogue#/$defs/settings"}"#),
            $crate::catalogue::catalogue_in!($file, r#"{"$ref": "urn:catalogue#/$defs/queue"}"#),
        )
    };
    ($file:tt, $schema:tt) => {{
        #[jsonschema::validator(
            schema = $schema,
            resources = { "urn:catalogue" => { path = $file } },
            draft = Draft202012,
            pattern_options = { engine = regex },
            methods = { validate = false, evaluate = false },
        )]
        struct Generated;
        |fields| (!Generated::is_valid(fields)).then(|| Generated::iter_errors(fields))
    }};
}

pub(crate) use catalogue_in;

/// Gives the errors of a node's fields, if there are any.
type Validator = fn(&Value) -> Option<ErrorIterator<'_>>;

#[derive(Debug)]
pub struct Catalogue {
    json: &'static str,
    definitions: Vec<Definition>,
    settings: Entry,
    queue: Entry,
}

#[derive(Debug)]
struct Entry {
    definition: usize,
    validator: Validator,
}

impl Catalogue {
    pub(crate) fn new(json: &'static str, settings: Validator, queue: Validator) -> Self {
        let schema: Value = serde_json::from_str(json).expect("a built-in schema is JSON");
        let mut compiler = compile::Compiler::new(&schema);
        let mut entry = |name, validator| Entry { definition: compiler.compile(&schema["$defs"][name]), validator };
        let (settings, queue) = (entry("settings", settings), entry("queue", queue));
        Self { json, definitions: compiler.finish(), settings, queue }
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
}
