//! New text in the style of the file. A draft starts in column 0 and breaks its lines with `\n`.

use serde_json::Value;

use super::{
    scalar::{can_be_plain, quoted, reads_as_itself},
    tree::{Id, Kind, Quoting, View},
};
use crate::catalogue::{Field, Shape};

pub(super) struct Draft {
    pub text: String,
    /// The kind of a block collection. Anything else can stand on the line of its key.
    pub block: Option<Kind>,
    /// The anchor and tag, each with a space before it.
    pub properties: String,
}

impl Draft {
    pub fn inline(text: String) -> Self {
        Self { text, block: None, properties: String::new() }
    }

    /// The draft with its anchor and tag.
    pub fn whole(&self) -> String {
        match (self.properties.trim_start(), self.block) {
            ("", _) => self.text.clone(),
            (properties, None) => format!("{properties} {}", self.text),
            (properties, Some(_)) => format!("{properties}\n{}", self.text),
        }
    }
}

/// Indents all lines but the first and the empty ones.
pub(super) fn indented(text: &str, columns: usize) -> String {
    let (mut lines, margin) = (text.split('\n'), " ".repeat(columns));
    let first = lines.next().unwrap_or_default().to_owned();
    lines.fold(first, |result, line| result + "\n" + if line.is_empty() { "" } else { &margin } + line)
}

impl View<'_> {
    /// A draft as it stands in the file when its lines start in `column`.
    pub(super) fn placed(self, text: &str, column: usize) -> String {
        indented(text, column).replace('\n', self.style().line_ending)
    }

    /// `field` tells where digits can go without quotes. `flow`: block style is not wanted here.
    pub(super) fn draft(self, value: &Value, field: Option<Field>, flow: bool) -> Draft {
        match value {
            Value::Object(members) => {
                let entries = members.iter().map(|(key, member)| self.draft_member(key, member, field, flow));
                self.collection(Kind::Map, entries.collect(), flow)
            }
            Value::Array(items) => {
                let inner = field.and_then(Field::others);
                let entries = items.iter().map(|item| self.item_entry(&self.draft(item, inner, flow), flow));
                self.collection(Kind::List, entries.collect(), flow)
            }
            Value::String(text) => {
                let is_number = text.parse::<i64>().is_ok_and(|number| number.to_string() == *text);
                let stays_text = is_number && field.is_some_and(|field| field.shape == Shape::String);
                Draft::inline(if stays_text && !self.style().json { text.clone() } else { self.spelled(text, flow) })
            }
            other => Draft::inline(other.to_string()),
        }
    }

    /// A value that stands under a key, where some files write short collections on one line.
    pub(super) fn draft_under_key(self, value: &Value, field: Option<Field>, flow: bool) -> Draft {
        let is_scalar = |value: &Value| !value.is_array() && !value.is_object();
        let on_one_line = match value {
            Value::Array(items) => self.style().flow_lists && items.iter().all(is_scalar),
            Value::Object(members) => self.style().flow_maps && members.values().all(is_scalar),
            _ => false,
        };
        self.draft(value, field, flow || on_one_line)
    }

    pub(super) fn draft_member(self, key: &str, value: &Value, holder: Option<Field>, flow: bool) -> String {
        self.member_entry(key, &self.draft_under_key(value, holder.and_then(|holder| holder.child(key)), flow), flow)
    }

    fn spelled(self, text: &str, flow: bool) -> String {
        let style = self.style();
        if reads_as_itself(text, flow) && !style.json { text.to_owned() } else { quoted(text, style.quoting) }
    }

    /// A node written again, each scalar as it is spelt. Comments are left behind.
    pub(super) fn copy(self, id: Id, flow: bool, keep_anchors: bool) -> Draft {
        let node = self.node(id);
        let written = self.slice(node.start..node.end);
        let mut draft = match node.kind {
            Kind::Alias(_) => Draft::inline(written.to_owned()),
            Kind::Scalar(_) if written.is_empty() => {
                Draft::inline(if node.tag.is_some() { "''" } else { "null" }.to_owned())
            }
            Kind::Scalar(Quoting::Plain) if node.value.is_none() && (!flow || can_be_plain(written, true)) => {
                Draft::inline(written.to_owned())
            }
            Kind::Scalar(quoting) => Draft::inline(quoted(self.scalar(id).unwrap_or_default(), quoting)),
            Kind::List | Kind::Map => {
                let flow = flow || node.flow;
                let entries = node.children.iter().map(|&child| self.copy_entry(child, flow, keep_anchors));
                self.collection(node.kind, entries.collect(), flow)
            }
        };
        let anchor = node.anchor.as_ref().filter(|_| keep_anchors).map(|anchor| &anchor.span);
        for span in anchor.into_iter().chain(node.tag.as_ref().map(|tag| &tag.span)) {
            draft.properties += &format!(" {}", self.slice(span.clone()));
        }
        draft
    }

    pub(super) fn copy_entry(self, id: Id, flow: bool, keep_anchors: bool) -> String {
        let value = self.copy(id, flow, keep_anchors);
        match self[id].key {
            Some(key) => {
                let key = self.copy(self.resolve(key), flow, keep_anchors && self.resolve(key) == key);
                format!("{}:{}", key.whole(), self.after_colon(&value))
            }
            None => self.item_entry(&value, flow),
        }
    }

    pub(super) fn member_entry(self, key: &str, value: &Draft, flow: bool) -> String {
        format!("{}:{}", self.spelled(key, flow), self.after_colon(value))
    }

    pub(super) fn item_entry(self, item: &Draft, flow: bool) -> String {
        if flow { item.whole() } else { format!("-{}", self.after_dash(item)) }
    }

    pub(super) fn after_colon(self, value: &Draft) -> String {
        let style = self.style();
        let below = |columns| format!("{}{}", value.properties, indented(&format!("\n{}", value.text), columns));
        match value.block {
            None => format!(" {}", indented(&value.whole(), style.map_indent)),
            Some(Kind::List) => below(style.list_indent),
            Some(_) => below(style.map_indent),
        }
    }

    pub(super) fn after_dash(self, item: &Draft) -> String {
        let width = self.style().dash_width;
        " ".repeat(width - 1) + &indented(&item.whole(), width)
    }

    pub(super) fn collection(self, kind: Kind, entries: Vec<String>, flow: bool) -> Draft {
        if !flow && !entries.is_empty() {
            return Draft { text: entries.join("\n"), block: Some(kind), properties: String::new() };
        }
        let inner = entries.join(", ");
        Draft::inline(match kind {
            // A comment needs white space before it.
            Kind::List if inner.starts_with('#') => format!("[\n{inner}]"),
            Kind::List => format!("[{inner}]"),
            _ if self.style().padded_braces && !inner.is_empty() => format!("{{ {inner} }}"),
            _ => format!("{{{inner}}}"),
        })
    }
}

/// A new file: under `top`, a tree of maps that hold their children under `inner`. They come depth first, with their depth.
pub fn new_file(top: &str, inner: &str, maps: impl Iterator<Item = (usize, Value, Field)>) -> String {
    let empty = super::parse("").expect("an empty text is YAML");
    let view = View::new("", &empty);
    let (indent, dash) = (view.style().list_indent, view.style().dash_width);
    let (mut text, mut last_depth) = (format!("{top}:"), 0);
    for (depth, map, field) in maps {
        let column = indent + depth * (dash + indent);
        if depth > last_depth {
            text += &indented(&format!("\n{inner}:"), column - indent);
        }
        text += &indented(&format!("\n{}", view.item_entry(&view.draft(&map, Some(field), false), false)), column);
        last_depth = depth;
    }
    text + "\n"
}
