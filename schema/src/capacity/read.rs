//! Builds the queue tree from `capacity-scheduler.xml`, by following the `queues` lists from the root.

use foldhash::{HashMap, HashMapExt};
use serde_json::Map;

use super::{
    keys::{self, PREFIX, QUEUES, REPEATED},
    write::CapacitySource,
};
use crate::{
    Diagnostic, Model, ModelBuilder, NodeId, Reading, Rule,
    hadoop::{
        fields::DUPLICATE_KEY,
        java,
        properties::{Property, PropertyFile},
    },
    text::LineIndex,
};

pub(super) const INCLUDE: Rule = Rule::warning(
    "include-not-followed",
    "The file includes another. The ResourceManager reads that from its own host; Queuewright never does, so its keys \
     are not checked.",
);

const SETTINGS: NodeId = 0;

/// A node before its fields are known. Its index is its id.
struct Listed {
    name: String,
    parent: NodeId,
    repeated: Vec<String>,
}

pub(super) fn read(text: &str) -> Reading {
    let file = match PropertyFile::parse(text) {
        Ok(file) => file,
        Err(problem) => return Reading { model: Model::default(), problems: vec![*problem], source: None },
    };
    let (listed, ids) = list_queues(&file.properties);
    let mut fields = vec![Map::new(); listed.len()];
    let mut entries = vec![Vec::new(); listed.len()];
    for (index, property) in file.properties.iter().enumerate() {
        let owner = keys::owner(&property.name, |path| ids.get(path).copied());
        entries[owner.map_or(SETTINGS, |(id, _)| id)].push(index);
        let Some(value) = property.value.as_deref().filter(|_| property.decided_by == Some(index)) else { continue };
        match owner {
            Some((_, QUEUES)) => None,
            Some((id, field)) => fields[id].insert(field.to_owned(), value.into()),
            None => fields[SETTINGS].insert(keys::settings_field(&property.name), value.into()),
        };
    }

    let mut builder = ModelBuilder::new(false);
    for (id, (node, mut fields)) in listed.iter().zip(fields).enumerate() {
        if !node.repeated.is_empty() {
            fields.insert(REPEATED.to_owned(), node.repeated.join(",").into());
        }
        match id {
            SETTINGS => builder.settings("", true, fields),
            _ => builder.queue(node.parent, &node.name, fields),
        };
    }
    let model = builder.finish();

    let mut problems = duplicates(text, &model, &file.properties, &entries);
    problems.extend(file.includes.iter().map(|(address, at)| {
        INCLUDE
            .report(format!("`{address}` is read on the ResourceManager's host. Its keys are not checked here."))
            .at(*at)
    }));
    Reading { model, problems, source: Some(Box::new(CapacitySource { file, entries })) }
}

fn list_queues(properties: &[Property]) -> (Vec<Listed>, HashMap<String, NodeId>) {
    let lists: HashMap<&str, &str> = properties
        .iter()
        .filter_map(|property| {
            let path = property.name.strip_suffix(".queues")?.strip_prefix(PREFIX)?;
            Some((path, properties[property.decided_by?].value.as_deref()?))
        })
        .collect();
    let new = |name: &str, parent| Listed { name: name.to_owned(), parent, repeated: Vec::new() };
    let (mut listed, mut ids) = (vec![new("", SETTINGS)], HashMap::new());
    let mut pending = vec![(SETTINGS, "root", "root".to_owned())];
    while let Some((parent, name, path)) = pending.pop() {
        if *ids.entry(path.clone()).or_insert(listed.len()) != listed.len() {
            listed[parent].repeated.push(name.to_owned());
        } else {
            let items = lists.get(path.as_str()).into_iter().flat_map(|list| list.rsplit(','));
            let names = items.filter(|item| !item.is_empty()).map(java::trim);
            // One queue beyond the limit is enough for the file to be refused.
            let room = (crate::limits::MAX_QUEUES + 3).saturating_sub(listed.len() + pending.len());
            pending.extend(names.take(room).map(|child| (listed.len(), child, format!("{path}.{child}"))));
            listed.push(new(name, parent));
        }
    }
    (listed, ids)
}

fn duplicates(text: &str, model: &Model, properties: &[Property], entries: &[Vec<usize>]) -> Vec<Diagnostic> {
    let lines = std::cell::LazyCell::new(|| LineIndex::new(text));
    let mut problems = Vec::new();
    for (node, &index) in model.nodes().iter().flat_map(|node| entries[node.id].iter().map(move |index| (node, index)))
    {
        let entry = &properties[index];
        let (Some(winner), Some(value)) = (entry.decided_by.filter(|winner| *winner != index), &entry.value) else {
            continue;
        };
        let winner = &properties[winner];
        let field = match node.is_queue() {
            true => entry.name[PREFIX.len() + node.path.len() + 1..].to_owned(),
            false => keys::settings_field(&entry.name),
        };
        let message = format!(
            "`{field}` is `{value}` here, but the {} entry on line {} counts, with `{}`. Remove one of them.",
            if winner.is_final { "final" } else { "last" },
            lines.position(winner.span.start).0,
            winner.value.as_deref().unwrap_or_default()
        );
        problems.push(DUPLICATE_KEY.on(node, message).field(field).at(entry.span.start));
    }
    problems
}
