//! Reads the partitions and their queue trees (`pkg/common/configs/config.go`).

use serde_json::{Map, Value};

use super::{
    CATALOGUE, DEFAULT_PARTITION, ROOT,
    decode::{Decoded, Decoder, Member, Visit},
    rules::{
        fields::{UNKNOWN_KEY, WRONG_TYPE},
        text::{self, QUEUES_MISSING, SYNTAX},
    },
    source::{PARTITIONS, QUEUES, YamlSource},
};
use crate::{
    Diagnostic, Document, Model, ModelBuilder, NodeId, NodeKind, Reading,
    catalogue::closest,
    text::{
        LineIndex,
        yaml::{self, Id, Kind, SyntaxError, View},
    },
};

pub(super) fn read(text: &str) -> Reading {
    match read_source(text) {
        Ok((source, model, problems)) => Reading { model, problems, source: Some(Box::new(source)) },
        Err(problem) => Reading { model: Model::default(), problems: vec![*problem], source: None },
    }
}

pub(super) fn read_source(text: &str) -> Decoded<(YamlSource, Model, Vec<Diagnostic>)> {
    let yaml = yaml::parse(text).map_err(|error| syntax_problem(text, &error))?;
    let decoder = Decoder::new(View::new(text, &yaml));
    let mut reader = Reader { decoder, builder: ModelBuilder::new(true), items: Vec::new() };
    reader.file()?;
    let Reader { decoder, builder, items } = reader;
    let mut problems = decoder.problems;
    // Such a text is something else altogether, and must not pass for a configuration without queues.
    if builder.nodes().is_empty() && problems.iter().any(Diagnostic::blocks) {
        let mut first = problems.swap_remove(0);
        if text.contains("queues.yaml:") {
            first.message +=
                " This looks like a ConfigMap or Helm values: give the text under `queues.yaml` by itself.";
        }
        return Err(first.into());
    }
    problems.extend(text::check(text, &yaml));
    // What several aliases lead to is at fault once.
    problems.sort_by_key(|problem| problem.offset);
    problems.dedup_by(|later, first| later.offset == first.offset && later.message == first.message);
    Ok((YamlSource { yaml, items }, builder.finish(), problems))
}

fn syntax_problem(text: &str, error: &SyntaxError) -> Diagnostic {
    if error.too_large {
        return Document::TOO_LARGE.report(error.message.clone()).at(error.offset);
    }
    let mut message = format!("This is not valid YAML: {}.", error.message.trim_end_matches('.'));
    // Pasted from a web page, it looks like a space, and the parser trips only some lines later.
    if let Some(at) = text.find('\u{a0}').filter(|&at| at <= error.offset) {
        let (line, _) = LineIndex::new(text).position(at);
        message += &format!(" Line {line} has a no-break space (U+00A0), which YAML does not take for a space.");
    }
    SYNTAX.report(message).at(error.offset)
}

/// A partition or a queue, with its children still to be read.
struct Record {
    /// The list item that it stands in, which may be an alias.
    item: Id,
    name: String,
    fields: Map<String, Value>,
    queues: Option<Visit>,
    problems: Vec<Diagnostic>,
}

struct Reader<'a> {
    decoder: Decoder<'a>,
    builder: ModelBuilder,
    items: Vec<Option<Id>>,
}

impl<'a> Reader<'a> {
    fn file(&mut self) -> Decoded<()> {
        let view = self.decoder.view;
        let Some(top) = view.root().filter(|&top| !view.is_null(top)) else { return Ok(()) };
        let mut list = None;
        for (key, visit) in
            self.map(Visit::top(top), "The file must be a map with the key `partitions`.")?.unwrap_or_default()
        {
            match &*key {
                PARTITIONS => list = Some(visit),
                "checksum" => drop(self.text(&key, visit)?),
                _ => {
                    let hint = closest(&key, [PARTITIONS])
                        .map_or("Only `partitions` stands at the top.", |_| "Did you mean `partitions`?");
                    self.decoder
                        .report(visit.id, UNKNOWN_KEY.report(format!("`{key}` is not a known setting. {hint}")));
                }
            }
        }
        let mut partitions = self.records(NodeKind::Settings, list)?;
        for partition in &mut partitions {
            if partition.name.is_empty() || partition.name.eq_ignore_ascii_case(DEFAULT_PARTITION) {
                partition.name = DEFAULT_PARTITION.to_owned();
            }
        }
        let main = partitions.iter().position(|partition| partition.name == DEFAULT_PARTITION).unwrap_or(0);
        partitions.into_iter().enumerate().try_for_each(|(index, partition)| self.partition(partition, index == main))
    }

    fn partition(&mut self, partition: Record, main: bool) -> Decoded<()> {
        let Record { item, name, fields, queues, mut problems } = partition;
        if queues.is_none() {
            let message = format!("The partition `{name}` has no `queues`. It needs at least the queue `root`.");
            problems.push(QUEUES_MISSING.report(message).at(self.decoder.view[item].start));
        }
        let mut parent = self.builder.settings(&name, main, fields);
        self.added(parent, Some(item), problems)?;
        let queues = self.records(NodeKind::Queue, queues)?;
        if !matches!(&queues[..], [only] if only.name.eq_ignore_ascii_case(ROOT)) {
            parent = self.builder.queue(parent, ROOT, Map::new());
            self.added(parent, None, Vec::new())?;
        }
        self.queues(parent, queues)
    }

    fn queues(&mut self, parent: NodeId, queues: Vec<Record>) -> Decoded<()> {
        for Record { item, name, fields, queues, problems } in queues {
            let id = self.builder.queue(parent, &name, fields);
            self.added(id, Some(item), problems)?;
            let children = self.records(NodeKind::Queue, queues)?;
            self.queues(id, children)?;
        }
        Ok(())
    }

    fn added(&mut self, id: NodeId, item: Option<Id>, problems: Vec<Diagnostic>) -> Decoded<()> {
        let path = &self.builder.nodes()[id].path;
        self.items.push(item);
        let named = problems.into_iter().map(|problem| Diagnostic { queue: Some(path.to_string()), ..problem });
        self.decoder.problems.extend(named);
        self.decoder.spend(path.len())
    }

    fn records(&mut self, kind: NodeKind, list: Option<Visit>) -> Decoded<Vec<Record>> {
        let view = self.decoder.view;
        let Some(written) = list.filter(|list| !view.is_null(list.id)) else { return Ok(Vec::new()) };
        let list = self.decoder.enter(written)?;
        let key = if kind == NodeKind::Queue { QUEUES } else { PARTITIONS };
        if view[list.id].kind != Kind::List {
            let message = format!("`{key}` must be a list, with a dash before each `name`.");
            self.decoder.report(written.id, WRONG_TYPE.report(message));
            return Ok(Vec::new());
        }
        view.items(list.id).filter_map(|item| self.record(kind, list.inner(item)).transpose()).collect()
    }

    fn record(&mut self, kind: NodeKind, item: Visit) -> Decoded<Option<Record>> {
        let earlier = self.decoder.problems.len();
        let Some(mut members) = self.map(item, "Each item of this list must be a map, such as `name: batch`.")? else {
            return Ok(None);
        };
        let mut take = |key| members.iter().position(|(name, _)| name == key).map(|index| members.remove(index).1);
        let (name, queues) = (take("name"), take(QUEUES).filter(|list| !self.decoder.view.is_null(list.id)));
        let name = name.map(|name| self.text("name", name)).transpose()?.unwrap_or_default();
        let fields = self.decoder.fields(Some(CATALOGUE.fields_of(kind)), members)?;
        Ok(Some(Record { item: item.id, name, fields, queues, problems: self.decoder.problems.split_off(earlier) }))
    }

    fn map(&mut self, written: Visit, otherwise: &str) -> Decoded<Option<Vec<Member<'a>>>> {
        let map = self.decoder.enter(written)?;
        if self.decoder.view[map.id].kind == Kind::Map {
            return self.decoder.members(map).map(Some);
        }
        self.decoder.report(written.id, WRONG_TYPE.report(otherwise));
        Ok(None)
    }

    fn text(&mut self, key: &str, visit: Visit) -> Decoded<String> {
        match self.decoder.value(CATALOGUE.fields_of(NodeKind::Queue).named("name"), visit)? {
            Value::String(text) => return Ok(text),
            Value::Null => {}
            _ => self.decoder.report(visit.id, WRONG_TYPE.report(format!("`{key}` must be a single value."))),
        }
        Ok(String::new())
    }
}
