//! The habits of a file, for new text to follow.

use super::tree::{Kind, Node, Quoting, View};
use crate::text::line_ending;

#[derive(Debug)]
pub(super) struct Style {
    pub line_ending: &'static str,
    /// From a key to the keys of its map.
    pub map_indent: usize,
    /// From a key to the dashes of its list; often 0.
    pub list_indent: usize,
    /// From a dash to its item.
    pub dash_width: usize,
    pub quoting: Quoting,
    /// `{ a: 1 }` rather than `{a: 1}`.
    pub padded_braces: bool,
    /// Lists, and maps, of nothing but scalars stand on one line.
    pub flow_lists: bool,
    pub flow_maps: bool,
    /// The file is JSON, and must stay so.
    pub json: bool,
}

impl<'a> View<'a> {
    pub(super) fn style(self) -> &'a Style {
        self.yaml.style.get_or_init(|| self.find_style())
    }

    fn find_style(self) -> Style {
        let nodes = || self.yaml.nodes.iter();
        let members = |kind| nodes().filter(move |node| node.kind == kind && node.key.is_some());
        let offset = |node: &Node| self.column(node.start).saturating_sub(self.column(node.lead));
        let indent = |kind| members(kind).find(|node| !node.flow).map(offset);
        let mostly_flow = |kind| {
            let is_flat = |node: &&Node| {
                !node.children.is_empty() && node.children.iter().all(|&child| !self[child].is_collection())
            };
            members(kind).filter(is_flat).map(|node| if node.flow { 1 } else { -1 }).sum::<isize>() > 0
        };
        let mut items = nodes().filter(|node| node.kind == Kind::Map && !node.flow && node.key.is_none());
        let first_item = items.find(|node| node.parent.is_some() && !self.begins_line(node.start));
        let first_quoted = nodes().find_map(|node| match node.kind {
            Kind::Scalar(quoting @ (Quoting::Single | Quoting::Double)) => Some(quoting),
            _ => None,
        });
        let first_braces = nodes().find(|node| node.kind == Kind::Map && node.flow && !node.children.is_empty());
        let list_indent = indent(Kind::List);
        Style {
            line_ending: line_ending(self.text),
            map_indent: indent(Kind::Map).or(list_indent).filter(|&indent| indent > 0).unwrap_or(2),
            list_indent: list_indent.unwrap_or(2),
            dash_width: first_item.map_or(2, offset).max(2),
            quoting: first_quoted.unwrap_or(Quoting::Single),
            padded_braces: first_braces.is_some_and(|node| self.text[node.start..].starts_with("{ ")),
            flow_lists: mostly_flow(Kind::List),
            flow_maps: mostly_flow(Kind::Map),
            json: matches!(&self.yaml.nodes[..], [top, key, ..] if top.flow && key.kind == Kind::Scalar(Quoting::Double)),
        }
    }
}
