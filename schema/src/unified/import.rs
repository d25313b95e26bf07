//! Builds the queue tree of a unified file, and hands each option down to the queues that inherit it.

use std::collections::HashSet;

use roxmltree::Node as Element;
use serde_json::{Value, json};

use super::{
    Place, Unified,
    names::{self, INHERITED, LOCAL, PARTITION, QUEUE, Reach, Scope},
    options::{Gathered, OptionReader, Setting, fault, tag},
};
use crate::{
    Diagnostic, Document, Fields, Model, ModelBuilder, NodeId, NodeKind, SchedulerKind,
    catalogue::Field,
    convert::write::write,
    limits::{MAX_BYTES, MAX_DEPTH},
    text::xml::{self, Doctype},
};

/// The field that `type="parent"` stands for. To Capacity, only children or auto-creation make a parent.
pub(super) fn parent_mark(kind: SchedulerKind) -> Option<(&'static str, Value)> {
    match kind {
        SchedulerKind::Yunikorn => Some(("parent", true.into())),
        SchedulerKind::Fair => Some(("type", "parent".into())),
        SchedulerKind::Capacity => None,
    }
}

/// An only child needs no capacity. `parent` is its parent's depth and number of children.
pub(super) fn gets_whole_parent(kind: SchedulerKind, parent: Option<(usize, usize)>, fields: &Value) -> bool {
    kind == SchedulerKind::Capacity && matches!(parent, Some((1.., 1))) && fields.get("capacity").is_none()
}

pub(super) fn read(text: &str) -> Unified {
    let (kind, source, places, problems) = match read_tree(text) {
        Ok((kind, model, places, problems)) => (kind, write(kind, &model), places, problems),
        Err(problem) => (SchedulerKind::Capacity, String::new(), Vec::new(), vec![*problem]),
    };
    Unified { text: text.to_owned(), document: Document::parse(kind, source), places, problems }
}

type Tree = (SchedulerKind, Model, Vec<Place>, Vec<Diagnostic>);

fn read_tree(text: &str) -> Result<Tree, Box<Diagnostic>> {
    if text.len() > MAX_BYTES {
        return Err(Document::TOO_LARGE.report(format!("The file has more than {MAX_BYTES} bytes.")).into());
    }
    let document = xml::parse(text, Doctype::Refused)?;
    let top = document.root_element();
    let in_element = xml::elements(top).find(|element| tag(*element) == "type").map(xml::text_of);
    let named = match top.attribute("type").or(in_element.as_deref()).map(str::trim) {
        None | Some("fifo") => None,
        Some(name) => Some(name.parse().map_err(|_| {
            fault(top, format!("The `type` is `{name}`. It must be `yunikorn`, `capacity`, `fair` or `fifo`."))
        })?),
    };
    let kind = named.unwrap_or_else(|| likeliest(top));
    let mut reader = Reader {
        options: OptionReader { kind, problems: Vec::new() },
        builder: ModelBuilder::new(kind == SchedulerKind::Yunikorn),
        places: Vec::new(),
        inherited: Vec::new(),
        inherited_bytes: 0,
    };
    let plain = named.is_none() && kind == SchedulerKind::Fair;
    if plain {
        let fifo = Setting {
            path: vec!["schedulingPolicy".to_owned()],
            value: "fifo".into(),
            listed: false,
            written: Vec::new(),
        };
        reader.inherited.push((fifo, Reach::Leaves));
    }
    let trees: Vec<_> =
        [top].into_iter().chain(xml::elements(top).filter(|element| reader.is_partition(*element))).collect();
    let main = trees
        .iter()
        .position(|tree| tree.attribute("name").is_none_or(|name| name.eq_ignore_ascii_case("default")))
        .unwrap_or(0);
    for (index, tree) in trees.into_iter().enumerate() {
        reader.tree(tree, index == main);
    }
    if reader.inherited_bytes > MAX_BYTES {
        let message = format!("With its inherited options written out, the file has more than {MAX_BYTES} bytes.");
        return Err(Document::TOO_LARGE.report(message).into());
    }
    if plain && reader.builder.nodes().len() == 2 {
        reader.queue(1, 1, "default", None, Vec::new());
    }
    let mut model = reader.builder.finish();
    if plain {
        place_plainly(&mut model);
    }
    Ok((kind, model, reader.places, reader.options.problems))
}

/// The scheduler that knows most of the options. Fair takes any tree without further options, so it wins a tie.
fn likeliest(top: Element) -> SchedulerKind {
    let unknown = |kind: &SchedulerKind| {
        let holders = top.descendants().filter(|element| *element == top || tag(*element) == QUEUE);
        let options = holders.flat_map(|holder| {
            let node = if holder == top { NodeKind::Settings } else { NodeKind::Queue };
            xml::elements(holder).map(move |option| (node, tag(option)))
        });
        let is_known = |node: NodeKind, tag: &str| {
            let fields = kind.scheduler().catalogue().fields_of(node);
            tag == QUEUE
                || names::own_field(*kind, node.into(), tag).is_some()
                || fields.descend(&fields.split(tag)).is_some()
        };
        options.filter(|(node, tag)| !is_known(*node, tag)).count()
    };
    [SchedulerKind::Fair, SchedulerKind::Capacity, SchedulerKind::Yunikorn]
        .into_iter()
        .min_by_key(unknown)
        .unwrap_or(SchedulerKind::Fair)
}

/// A file for no scheduler in particular creates no queues: a job goes where it asks, or to the only or default queue.
fn place_plainly(model: &mut Model) {
    let leaves: Vec<_> = model.queues().filter(|queue| queue.children.is_empty()).collect();
    let rules = match leaves[..] {
        [only] => json!([{"name": "default", "queue": *only.path}]),
        _ => {
            json!([{"name": "specified", "create": "false"}, {"name": "default", "create": "false"}, {"name": "reject"}])
        }
    };
    let mut settings = model[0].fields().clone();
    if settings.get("queuePlacementPolicy").is_none() {
        settings["queuePlacementPolicy"] = rules;
        model.set_fields(0, Fields::new(settings));
    }
}

struct Reader {
    options: OptionReader,
    builder: ModelBuilder,
    places: Vec<Place>,
    /// What the queues above hand down, the nearest last.
    inherited: Vec<(Setting, Reach)>,
    /// Of all that has been handed down, which a short file can make enormous.
    inherited_bytes: usize,
}

fn queues_in<'a, 'text>(element: Element<'a, 'text>) -> Vec<Element<'a, 'text>> {
    xml::elements(element).filter(|child| tag(*child) == QUEUE).collect()
}

impl Reader {
    fn is_partition(&self, element: Element) -> bool {
        self.options.kind == SchedulerKind::Yunikorn
            && tag(element) == PARTITION
            && element.parent_element() == Some(element.document().root_element())
    }

    fn fields_of(&self, node: NodeKind) -> Field {
        self.options.kind.scheduler().catalogue().fields_of(node)
    }

    fn tree(&mut self, element: Element, main: bool) {
        self.options.check_attributes(element);
        let mut settings = Gathered::default();
        for option in xml::elements(element).filter(|option| !matches!(tag(*option), QUEUE | "type")) {
            let setting = (!self.is_partition(option))
                .then(|| self.options.read(option, Scope::Scheduler, self.fields_of(NodeKind::Settings)));
            if let Some(setting) = setting.flatten() {
                self.options.gather(&mut settings, setting);
            }
        }
        let id = self.builder.settings(element.attribute("name").unwrap_or("default"), main, settings.fields);
        self.places.push(Place { start: element.range().start, options: settings.written });
        let queues = queues_in(element);
        match queues[..] {
            [only] if only.attribute("name").is_some_and(|name| name.eq_ignore_ascii_case("root")) => {
                self.children(id, queues)
            }
            _ => self.queue(id, 1, "root", None, queues),
        }
    }

    fn children(&mut self, parent: NodeId, elements: Vec<Element>) {
        let (mut seen, kind) = (HashSet::new(), self.options.kind);
        for &element in &elements {
            self.options.check_attributes(element);
            let problem = match element.attribute("name") {
                None => fault(element, "A queue needs a `name`."),
                Some(name) if !seen.insert(name) => {
                    fault(element, format!("There is a queue named `{name}` here already."))
                }
                Some(name) if kind == SchedulerKind::Capacity && (name.contains(',') || name != name.trim()) => {
                    fault(element, format!("`{name}` cannot be a queue's name: it has a comma, or space around it."))
                }
                _ if self.builder.nodes()[parent].depth > MAX_DEPTH => Document::TOO_LARGE
                    .report(format!("Queues are nested more than {MAX_DEPTH} deep."))
                    .at(element.range().start),
                Some(name) => {
                    self.queue(parent, elements.len(), name, Some(element), queues_in(element));
                    continue;
                }
            };
            self.options.problems.push(problem);
        }
    }

    /// `element` is None for a queue that the file leaves implicit.
    fn queue(&mut self, parent: NodeId, family: usize, name: &str, element: Option<Element>, children: Vec<Element>) {
        let (kind, above, earlier) = (self.options.kind, self.inherited.len(), self.options.problems.len());
        let has_children = !children.is_empty();
        let mut own = Gathered::default();
        let marked = element.is_some_and(|element| self.is_marked_parent(element, has_children));
        own.fields.extend(parent_mark(kind).filter(|_| marked).map(|(key, value)| (key.to_owned(), value)));
        for option in element.into_iter().flat_map(xml::elements).filter(|option| tag(*option) != QUEUE) {
            let Some(setting) = self.options.read(option, Scope::Queue, self.fields_of(NodeKind::Queue)) else {
                continue;
            };
            let reach = match (option.attribute("type"), names::reach(kind, &setting.path[0], &setting.value)) {
                _ if !has_children => Reach::Own,
                (Some(LOCAL), _) => Reach::Own,
                (Some(INHERITED), Reach::Own) => Reach::Subtree,
                (_, reach) => reach,
            };
            if reach != Reach::Own {
                self.inherited.push((setting.clone(), reach));
            }
            if reach != Reach::Leaves {
                self.options.gather(&mut own, setting);
            }
        }
        let creates = ["auto-create-child-queue.enabled", "auto-queue-creation-v2.enabled", "reservable"]
            .iter()
            .any(|key| own.fields.get(*key).is_some_and(|flag| flag == "true"));
        let is_leaf = !(has_children
            || marked
            || creates
            || own.fields.contains_key("reservation")
            || !self.builder.nodes()[parent].is_queue());
        self.inherit(&mut own, above, is_leaf);
        let mut fields = Value::from(own.fields);
        if gets_whole_parent(kind, Some((self.builder.nodes()[parent].depth, family)), &fields) {
            fields["capacity"] = "100".into();
        }
        let id = self.builder.queue(
            parent,
            name,
            if let Value::Object(fields) = fields { fields } else { Default::default() },
        );
        for problem in &mut self.options.problems[earlier..] {
            problem.queue = Some(self.builder.nodes()[id].path.to_string());
        }
        let start = element.map_or(self.places[parent].start, |element| element.range().start);
        self.places.push(Place { start, options: own.written });
        self.children(id, children);
        self.inherited.truncate(above);
    }

    /// The nearest value counts. The items of a list are all inherited, unless the queue has a list of its own.
    fn inherit(&mut self, own: &mut Gathered, above: usize, is_leaf: bool) {
        if self.inherited_bytes > MAX_BYTES {
            return;
        }
        let reaching = self.inherited[..above].iter().filter(|(_, reach)| is_leaf || *reach == Reach::Subtree);
        let missing: Vec<_> = reaching.filter(|(setting, _)| !own.has(&setting.path)).collect();
        for (setting, _) in missing {
            self.inherited_bytes += setting.bytes();
            own.add(setting.clone());
        }
    }

    fn is_marked_parent(&mut self, element: Element, has_children: bool) -> bool {
        let message = match element.attribute("type") {
            Some("leaf") if has_children => "A queue of `type` `leaf` can have no queues in it.".to_owned(),
            None | Some("leaf") => return false,
            Some("parent") => return true,
            Some(other) => format!("A queue's `type` is `parent` or `leaf`, not `{other}`."),
        };
        self.options.problems.push(fault(element, message));
        false
    }
}
