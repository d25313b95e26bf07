//! Builds the queue tree from an allocation file. Mirrors `AllocationFileParser` and `AllocationFileQueueParser`.

use std::collections::HashMap;

use roxmltree::Node as Element;
use serde_json::{Map, Value};

use super::{
    placement::{NESTED, POLICY},
    rules::values,
    source::{FairSource, Record},
};
use crate::{
    Diagnostic, Model, ModelBuilder, Node, NodeId, Reading, Rule,
    hadoop::fields::DUPLICATE_KEY,
    limits::{MAX_QUEUES, too_many_queues},
    text::xml::{self, AttributeSpan, Doctype, Span},
};

pub(super) const WRONG_ROOT: Rule = Rule::error("not-allocations", "The outermost element must be `<allocations>`.");
pub(super) const BESIDE_ROOT: Rule =
    Rule::error("queue-beside-root", "If the root queue is written out, it must be the only queue at the top.");
pub(super) const EMPTY_POLICY: Rule =
    Rule::error("empty-placement-policy", "`<queuePlacementPolicy>` has nothing in it.");
pub(super) const DUPLICATE_QUEUE: Rule = Rule::warning(
    "duplicate-queue",
    "Two siblings have the same name. The scheduler merges them, and of two values the later one counts.",
);
pub(super) const STRAY_ELEMENT: Rule = Rule::warning(
    "stray-element",
    "An element is not what it seems: the tags `ueue`, `eue`, `ue` and `e` make queues, and a placement policy ignores \
     all but its rules and the last rule nested in each.",
);

pub(super) const USERS: &str = "user";
pub(super) const TYPE: &str = "type";
/// Not an element: on a parent that is declared a second time as a leaf, whether that comes `first` or `last`.
pub(super) const ALSO_A_LEAF: &str = "also-a-leaf";
pub(super) const RESERVATION: &str = "reservation";

pub(super) fn read(text: &str) -> Reading {
    let unreadable = |problem| Reading { model: Model::default(), problems: vec![problem], source: None };
    let document = match xml::parse(text, Doctype::Refused) {
        Ok(document) => document,
        Err(problem) => return unreadable(*problem),
    };
    let top = document.root_element();
    if tag(top) != "allocations" {
        let message = format!("The outermost element is `<{}>`. It must be `<allocations>`.", tag(top));
        return unreadable(WRONG_ROOT.report(message).at(top.range().start));
    }
    // Early, since reading millions would take seconds. Repeated queues merge, so the model has the exact number.
    if top.descendants().filter(|node| node.is_element() && is_queue(*node)).nth(2 * MAX_QUEUES).is_some() {
        return unreadable(crate::Document::TOO_LARGE.report(too_many_queues()).at(0));
    }
    let mut reader = Reader { builder: ModelBuilder::new(false), records: Vec::new(), problems: Vec::new() };
    reader.settings(top);
    reader.queues(top);
    let source = FairSource { top: Span::of(top), records: reader.records };
    Reading { model: reader.builder.finish(), problems: reader.problems, source: Some(Box::new(source)) }
}

fn tag<'text>(element: Element<'_, 'text>) -> &'text str {
    element.tag_name().name()
}

fn name_of<'a>(queue: Element<'a, '_>) -> &'a str {
    queue.attribute("name").unwrap_or_default()
}

/// Within a queue, the parser asks whether `queue` ends with the tag.
fn is_queue(element: Element) -> bool {
    let nested = element.parent_element().is_some_and(|parent| parent.parent_element().is_some());
    matches!(tag(element), "queue" | "pool") || (nested && "queue".ends_with(tag(element)))
}

fn key_of(element: Element) -> String {
    match tag(element) {
        "schedulingMode" => "schedulingPolicy".to_owned(),
        "defaultQueueSchedulingMode" => "defaultQueueSchedulingPolicy".to_owned(),
        // These are attributes, and as elements mean nothing.
        attribute @ (TYPE | "name") => format!("<{attribute}>"),
        other => other.to_owned(),
    }
}

struct Reader {
    builder: ModelBuilder,
    records: Vec<Record>,
    problems: Vec<Diagnostic>,
}

/// An element's fields as they are read: their values, their places, and the values that later ones replaced.
#[derive(Default)]
struct Draft {
    fields: Map<String, Value>,
    record: Record,
    replaced: Vec<(String, Value, usize)>,
    strays: Vec<(usize, String)>,
}

impl Draft {
    fn of_attributes(element: Element, keys: impl Fn(&str) -> bool) -> Self {
        let mut draft = Self::default();
        draft.add_element(element, keys);
        draft
    }

    fn add_element(&mut self, element: Element, keys: impl Fn(&str) -> bool) {
        self.record.elements.push(Span::of(element));
        for attribute in element.attributes() {
            self.record
                .attributes
                .extend(AttributeSpan::of(element, attribute.name()).map(|span| (attribute.name().to_owned(), span)));
            if keys(attribute.name()) {
                self.fields.insert(attribute.name().to_owned(), attribute.value().into());
            }
        }
    }

    fn set(&mut self, element: Element, key: String, value: Value) {
        if let Some(old) = self.fields.insert(key.clone(), value) {
            let at = self.record.fields.iter().rfind(|(known, _)| *known == key).map_or(0, |(_, span)| span.start);
            self.replaced.push((key.clone(), old, at));
        }
        self.record.fields.push((key, Span::of(element)));
    }

    fn set_text(&mut self, element: Element) {
        let value = if tag(element) == RESERVATION { "true".to_owned() } else { xml::text_of(element) };
        self.set(element, key_of(element), value.into());
    }

    /// Takes over an item of the list `key`, and gives its value.
    fn adopt(&mut self, key: &str, item: Self) -> Value {
        self.record.items.push((key.to_owned(), item.record));
        self.replaced.extend(item.replaced);
        self.strays.extend(item.strays);
        item.fields.into()
    }

    fn rules_in<'a, 'text>(&mut self, parent: Element<'a, 'text>) -> Vec<Element<'a, 'text>> {
        let (rules, others): (Vec<_>, Vec<_>) =
            xml::elements(parent).partition(|child| tag(*child).eq_ignore_ascii_case(NESTED));
        let ignored = |other: &Element| {
            (other.range().start, format!("`<{}>` is ignored here: it is not a `<rule>`.", tag(*other)))
        };
        self.strays.extend(others.iter().map(ignored));
        rules
    }

    fn of_rule(element: Element) -> Self {
        let mut draft = Self::of_attributes(element, |key| key != NESTED);
        if let [earlier @ .., last] = &draft.rules_in(element)[..] {
            let ignored = earlier.iter().copied().chain(xml::elements(*last));
            draft.strays.extend(ignored.map(|rule| {
                (
                    rule.range().start,
                    "This is ignored: only the last nested rule counts, and only one level deep.".to_owned(),
                )
            }));
            let nested = draft.adopt(NESTED, Self::of_attributes(*last, |key| key != NESTED));
            draft.fields.insert(NESTED.to_owned(), nested);
        }
        draft
    }
}

impl Reader {
    fn settings(&mut self, top: Element) {
        let mut draft = Draft::of_attributes(top, |_| false);
        let mut users = Vec::new();
        let mut policy = None;
        for element in xml::elements(top).filter(|element| !is_queue(*element)) {
            match tag(element) {
                USERS => {
                    let mut user = Draft::of_attributes(element, |key| key == "name");
                    xml::elements(element).for_each(|field| user.set_text(field));
                    users.push(draft.adopt(USERS, user));
                }
                POLICY => {
                    draft.set(element, POLICY.to_owned(), Value::Null);
                    policy = Some(element);
                }
                _ => draft.set_text(element),
            }
        }
        if !users.is_empty() {
            draft.fields.insert(USERS.to_owned(), users.into());
        }
        if let Some(policy) = policy {
            let rules: Value =
                draft.rules_in(policy).into_iter().map(|rule| draft.adopt(POLICY, Draft::of_rule(rule))).collect();
            draft.fields.insert(POLICY.to_owned(), rules);
        }
        let id = self.builder.settings("", true, std::mem::take(&mut draft.fields));
        if policy.is_some_and(|policy| policy.children().all(|child| child.is_comment())) {
            let problem =
                EMPTY_POLICY.on(&self.builder.nodes()[id], "The policy has no rules. Add some, or remove the element.");
            self.problems.push(problem.field(POLICY));
        }
        self.keep(id, draft);
    }

    fn keep(&mut self, id: NodeId, draft: Draft) {
        let node = &self.builder.nodes()[id];
        let known = |key: &str| key == "maxRunningApps" || super::catalogue().fields_of(node.kind).named(key).is_some();
        let replacements = draft.replaced.into_iter().filter(|(key, ..)| known(key));
        self.problems.extend(replacements.map(|(key, value, at)| replaced(node, &key, &value).at(at)));
        self.problems.extend(draft.strays.into_iter().map(|(at, message)| STRAY_ELEMENT.on(node, message).at(at)));
        self.records.push(draft.record);
    }

    fn queues(&mut self, top: Element) {
        let at_top: Vec<_> = xml::elements(top).filter(|element| is_queue(*element)).collect();
        let (roots, others): (Vec<_>, Vec<_>) =
            at_top.iter().partition(|queue| name_of(**queue).eq_ignore_ascii_case("root"));
        if let (Some(root), [_, _, ..]) = (roots.first(), &at_top[..]) {
            for beside in at_top.iter().filter(|queue| *queue != root) {
                let message = format!("`{}` stands beside the root queue. Move it inside.", name_of(*beside));
                self.problems.push(BESIDE_ROOT.report(message).at(beside.range().start));
            }
        }
        let mut pending = vec![(0, roots.first().map_or("root", |root| name_of(*root)), roots, others)];
        while let Some((parent, name, elements, mut children)) = pending.pop() {
            children
                .extend(elements.iter().flat_map(|element| xml::elements(*element)).filter(|child| is_queue(*child)));
            let id = self.queue(parent, name, &elements, &children);
            // One level beyond the limit is enough for the file to be refused.
            if self.builder.nodes()[id].depth <= crate::limits::MAX_DEPTH + 1 {
                pending.extend(
                    by_name(&children).into_iter().rev().map(|(name, elements)| (id, name, elements, Vec::new())),
                );
            }
        }
    }

    fn queue(&mut self, parent: NodeId, name: &str, elements: &[Element], children: &[Element]) -> NodeId {
        let mut draft = Draft::default();
        let is_parent =
            |element: Element| element.attribute(TYPE) == Some("parent") || xml::elements(element).any(is_queue);
        let merges_into_parent = elements.len() > 1 && elements.iter().any(|element| is_parent(*element));
        for &element in elements {
            draft.add_element(element, |key| key == TYPE);
            // The parser refuses these only within the element that makes the queue a parent.
            let idle = |field: &Element| {
                merges_into_parent && !is_parent(element) && matches!(tag(*field), "maxAMShare" | RESERVATION)
            };
            xml::elements(element)
                .filter(|field| !is_queue(*field) && !idle(field))
                .for_each(|field| draft.set_text(field));
            if !matches!(tag(element), "queue" | "pool") {
                draft.strays.push((
                    element.range().start,
                    format!("`<{}>` makes a queue here. Write `<queue>`.", tag(element)),
                ));
            }
        }
        if let Some(leaf) = elements.iter().position(|element| merges_into_parent && !is_parent(*element)) {
            draft.fields.insert(ALSO_A_LEAF.to_owned(), if leaf == 0 { "first" } else { "last" }.into());
        }
        draft.record.children = children.iter().map(|child| Span::of(*child)).collect();
        let id = self.builder.queue(parent, name, std::mem::take(&mut draft.fields));
        let node = &self.builder.nodes()[id];
        for again in elements.iter().skip(1).filter(|_| !node.is_root()) {
            let problem =
                DUPLICATE_QUEUE.on(node, format!("`{name}` is declared a second time, and the two are merged."));
            self.problems.push(problem.at(again.range().start));
        }
        self.keep(id, draft);
        id
    }
}

fn by_name<'a, 'text>(queues: &[Element<'a, 'text>]) -> Vec<(&'a str, Vec<Element<'a, 'text>>)> {
    let mut groups: Vec<(&str, Vec<Element>)> = Vec::new();
    let mut places = HashMap::new();
    for &queue in queues {
        let name = name_of(queue).trim();
        let place = *places.entry(name).or_insert(groups.len());
        match groups.get_mut(place) {
            Some((_, elements)) => elements.push(queue),
            None => groups.push((name, vec![queue])),
        }
    }
    groups
}

/// A value that a later one replaces is still parsed, so it can fail the load.
fn replaced(node: &Node, key: &str, value: &Value) -> Diagnostic {
    values::refusal_of_replaced(node, key, value).unwrap_or_else(|| {
        DUPLICATE_KEY
            .on(node, format!("`{key}` is set again further down, and only the last counts. Remove one of them."))
            .field(key)
    })
}
