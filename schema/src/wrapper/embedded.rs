//! A scheduler's file as one string of a YAML or JSON document: a ConfigMap, or Helm values.

use std::ops::Range;

use super::{Form, Found, incomplete};
use crate::{
    SchedulerKind,
    text::{
        line_ending, replaced_lines,
        yaml::{self, Id, Kind, View},
    },
};

const HELM_KEY: &str = "yunikornDefaults";
/// YuniKorn lays this ConfigMap over `yunikorn-defaults`.
const OVERRIDES: &str = "yunikorn-configs";

#[derive(Clone, Debug)]
pub(super) struct Embedded {
    /// The whole scalar, with its quotes or its header.
    scalar: Range<usize>,
    /// For a literal block: where its lines start, and their indentation.
    block: Option<(usize, usize)>,
}

pub(super) fn find(text: &str, wanted: Option<SchedulerKind>) -> Option<Found> {
    if !text.contains("ConfigMap") && !text.contains(HELM_KEY) {
        return None;
    }
    let (mut search, mut next) = (Search { outer: text, files: Vec::new(), seen: None, is_compressed: false }, Some(0));
    while let Some(shift) = next {
        let Ok(document) = yaml::parse(&text[shift..]) else { break };
        let view = View::new(&text[shift..], &document);
        match view.root() {
            Some(root) if shift == 0 && view.member(root, "partitions").is_some() => return None,
            Some(root) => search.visit(view, root, shift),
            None => {}
        }
        let line_start = |at: usize| text[..shift + at].rfind('\n').map_or(0, |end| end + 1);
        next = document.next_document.map(line_start).filter(|start| *start > shift);
    }
    search.choose(wanted)
}

struct Search<'a> {
    outer: &'a str,
    /// Each with the name of its ConfigMap.
    files: Vec<(String, Found)>,
    seen: Option<Form>,
    is_compressed: bool,
}

impl Search<'_> {
    fn visit(&mut self, view: View, root: Id, shift: usize) {
        let text_at = |map: Id, key: &str| view.scalar(view.member(map, key)?);
        // `kubectl get` prints several objects as the items of a list.
        let items = view.member(root, "items").into_iter().flat_map(|items| view.items(items));
        for object in items.chain([root]).filter(|&object| text_at(object, "kind") == Some("ConfigMap")) {
            let name = view.member(object, "metadata").and_then(|metadata| text_at(metadata, "name"));
            self.is_compressed |=
                view.member(object, "binaryData").and_then(|data| view.member(data, "queues.yaml.gz")).is_some();
            self.take(Form::ConfigMap, name.unwrap_or_default(), view, view.member(object, "data"), shift);
        }
        // As a subchart, YuniKorn's values stand under the chart's name.
        let charts = view.node(root).children.iter().copied().chain([root]);
        for values in charts.filter_map(|chart| view.member(chart, HELM_KEY)) {
            self.take(Form::HelmValues, HELM_KEY, view, Some(values), shift);
        }
    }

    fn take(&mut self, form: Form, name: &str, view: View, data: Option<Id>, shift: usize) {
        self.seen = Some(form);
        for &kind in SchedulerKind::ALL {
            let Some(id) = data.and_then(|data| view.member(data, kind.scheduler().file_name())) else { continue };
            let (node, Some(text)) = (view.node(view.resolve(id)), view.scalar(id).filter(|_| !view.is_null(id)))
            else {
                continue;
            };
            let mut found = Found::new(form, Some(kind), text.to_owned());
            let scalar = shift + node.start..shift + node.end;
            let block = literal_block(self.outer, &scalar, text);
            found.line_starts = match block {
                Some((start, indentation)) => {
                    let lines = self.outer[start..].split_inclusive('\n').take(text.lines().count());
                    let ranges = lines.scan(start, |at, line| Some((std::mem::replace(at, *at + line.len()), line)));
                    ranges.map(|(at, line)| at + indentation.min(line.len() - 1)).collect()
                }
                None => {
                    let breaks = self.outer[scalar.clone()].match_indices("\\n").map(|(at, _)| scalar.start + at + 2);
                    std::iter::once(scalar.start).chain(breaks).collect()
                }
            };
            found.embedded = (!matches!(view[id].kind, Kind::Alias(_))).then_some(Embedded { scalar, block });
            self.files.push((name.to_owned(), found));
        }
    }

    fn choose(mut self, wanted: Option<SchedulerKind>) -> Option<Found> {
        let (form, kind) = (self.seen?, wanted.unwrap_or(SchedulerKind::Yunikorn));
        if self.files.iter().any(|(_, found)| found.kind == Some(kind)) {
            self.files.retain(|(_, found)| found.kind == Some(kind));
        }
        if self.files.iter().any(|(name, _)| name == OVERRIDES) {
            self.files.retain(|(name, _)| name == OVERRIDES);
        }
        let problem = match self.files.len() {
            1 => return self.files.pop().map(|(_, found)| found),
            0 if self.is_compressed => incomplete::NOT_FOUND
                .report("This ConfigMap holds its queues compressed, as `queues.yaml.gz`. Unpack that first."),
            0 => incomplete::OVERLAY.report(format!(
                "This is a partial overlay: {} without `{}`. It sets no queues.",
                form.title(),
                kind.scheduler().file_name()
            )),
            _ => {
                let file = |found: &Found| found.kind.unwrap_or(kind).scheduler().file_name();
                let names: Vec<_> =
                    self.files.iter().map(|(name, found)| format!("`{}` in `{name}`", file(found))).collect();
                incomplete::NOT_FOUND
                    .report(format!("There are several queue files here: {}. Give one at a time.", names.join(", ")))
            }
        };
        Some(Found::lacking(form, kind, problem))
    }
}

/// The start and the indentation of a block that has the text's lines as they are.
fn literal_block(outer: &str, scalar: &Range<usize>, text: &str) -> Option<(usize, usize)> {
    let start = scalar.start + outer[scalar.start..].strip_prefix('|')?.find('\n')? + 2;
    let (written, line) = outer[start..].lines().zip(text.lines()).find(|(_, line)| !line.is_empty())?;
    Some((start, written.strip_suffix(line)?.len()))
}

impl Embedded {
    /// Whether the lines stand in the outer file as they are, only indented.
    pub(super) fn is_verbatim(&self) -> bool {
        self.block.is_some()
    }

    /// The outer file with the new text: in its block if it has one, or else as a quoted string, which JSON takes too.
    pub(super) fn rewritings(&self, outer: &str, old: &Found, new: &str) -> impl Iterator<Item = String> {
        let new = new.trim_start_matches('\u{feff}');
        let in_block = self.block.map(|(start, indentation)| in_block(outer, start, indentation, &old.text, new));
        let quoted =
            [&outer[..self.scalar.start], &serde_json::Value::from(new).to_string(), &outer[self.scalar.end..]];
        in_block.into_iter().chain([quoted.concat()])
    }
}

/// Lines that stay keep their bytes, even the spaces on a blank one.
fn in_block(outer: &str, start: usize, indentation: usize, old: &str, new: &str) -> String {
    let [old, new] = [old, new].map(|text| text.lines().collect::<Vec<_>>());
    let written: Vec<&str> = outer[start..].split_inclusive('\n').take(old.len()).collect();
    let (end, ending) = (start + written.iter().map(|line| line.len()).sum::<usize>(), line_ending(outer));
    let mut result = outer[..start].to_owned();
    let mut push = |line: &str| {
        if !result.ends_with('\n') {
            result += ending;
        }
        result += line;
    };
    let mut kept_from = 0;
    for [removed, added] in replaced_lines(&old, &new).into_iter().chain([[old.len()..old.len(), 0..0]]) {
        written.get(kept_from..removed.start).into_iter().flatten().for_each(|line| push(line));
        for line in &new[added] {
            push(&format!("{}{line}{ending}", " ".repeat(if line.is_empty() { 0 } else { indentation })));
        }
        kept_from = removed.end;
    }
    if !outer[..end].ends_with('\n') {
        result.truncate(result.trim_end_matches(['\r', '\n']).len());
    }
    result + &outer[end..]
}
