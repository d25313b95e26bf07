//! Whether the mapping rules can be read, and their targets used.

use crate::{
    Diagnostic, Edit, Node, Rule,
    capacity::{
        Capacity,
        mapping::{self, Action, FORMAT, JSON, JSON_KEYS, MAPPINGS, MappingRule, Names, VARIABLES},
        tree::{Kind, Queue, Tree},
        variables,
    },
    catalogue::closest,
    form::Place,
    hadoop::{java, text},
    lineage,
};

const BAD_RULE: Rule = Rule::error(
    "bad-mapping-rule",
    "A mapping rule cannot be read. The scheduler finds this only after it has changed the live queues, so the refusal \
     can leave a change half applied.",
);
const BAD_TARGET: Rule = Rule::error(
    "bad-mapping-target",
    "A mapping rule leads to a queue that is missing and cannot be created, to a parent, below a leaf, or to a short \
     name that several queues have.",
);
const IGNORED: Rule = Rule::warning(
    "mapping-ignored",
    "Mapping rules are in the format that is not selected, have a field that the scheduler does not know, or are in a \
     file on the ResourceManager's host that cannot be checked.",
);
pub(super) const RULES: &[&Rule] = &[&BAD_RULE, &BAD_TARGET, &IGNORED];

const WORKFLOWS: &str = "workflow-priority-mappings";
/// Each such fix holds all the other rules, so only the first few problems get one.
const REMOVALS: usize = 10;

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let targets = Targets { tree, names: Names::new(tree.model) };
    let settled = |field| tree.setting(field).and_then(variables::first_in).is_none();
    let before = problems.len();
    for rule in mapping::rules_of(tree) {
        match rule {
            Err(bad) if settled(bad.field) => problems.push(BAD_RULE.on(tree.settings, bad.message).field(bad.field)),
            Ok(rule) if settled(rule.field) => {
                problems.extend(targets.check(&rule, problems.len() < before + REMOVALS))
            }
            _ => {}
        }
    }
    for item in java::list(tree.setting(WORKFLOWS).filter(|_| settled(WORKFLOWS)).unwrap_or_default()) {
        let parts: Vec<_> = item.split(':').map(java::trim).filter(|part| !part.is_empty()).collect();
        if !matches!(parts[..], [_, _, priority] if priority.parse::<i32>().is_ok()) {
            let message = format!("`{item}` must have the form `workflow:queue:priority`.");
            problems.push(BAD_RULE.on(tree.settings, message).field(WORKFLOWS));
        }
    }
    if tree.modern {
        ignored(tree, problems);
    }
}

fn ignored(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let settings = tree.settings;
    let (idle, format) = match tree.setting(FORMAT) {
        None | Some("legacy") => (JSON, "json"),
        Some("json") => (MAPPINGS, "legacy"),
        Some(_) => return,
    };
    if text(settings, idle).is_some_and(|rules| !rules.trim().is_empty()) {
        let problem = IGNORED.on(settings, format!("`{idle}` is ignored unless `{FORMAT}` is `{format}`.")).field(idle);
        problems.push(problem.fix(format!("Use the {format} format"), [Edit::set(settings, FORMAT, format)]));
    }
    if idle == JSON {
        return;
    }
    let file = "mapping-rule-json-file";
    match (text(settings, JSON), text(settings, file)) {
        (None, Some(path)) => {
            problems
                .push(IGNORED.on(settings, format!("The rules in `{path}` cannot be checked from here.")).field(file));
        }
        (Some(json), _) => {
            let json = mapping::parse_json(json).unwrap_or_default();
            for (index, rule) in json["rules"].as_array().into_iter().flatten().enumerate() {
                for key in rule
                    .as_object()
                    .into_iter()
                    .flat_map(|rule| rule.keys())
                    .filter(|key| !JSON_KEYS.contains(&key.as_str()))
                {
                    let hint =
                        closest(key, JSON_KEYS).map(|meant| format!(" Did you mean `{meant}`?")).unwrap_or_default();
                    problems.push(
                        IGNORED
                            .on(settings, format!("Rule {} has `{key}`, which is ignored.{hint}", index + 1))
                            .field(JSON),
                    );
                }
            }
        }
        (None, None) => {}
    }
}

struct Targets<'t, 'a> {
    tree: &'t Tree<'a>,
    names: Names<'a>,
}

impl<'t, 'a> Targets<'t, 'a> {
    fn check(&self, rule: &MappingRule, with_removal: bool) -> Option<Diagnostic> {
        let Action::Place { target, .. } = &rule.action else { return None };
        let fault =
            if self.tree.modern { self.since_3_4(target) } else { self.before_3_4(target, rule.field == MAPPINGS) }
                .err()?;
        let message = format!("Rule {} leads to `{target}`, but {fault}.", rule.index + 1);
        let path = [rule.field.to_owned(), rule.index.to_string()];
        let place = Place { scheduler: &Capacity, node: self.tree.settings, path: &path };
        let removal = with_removal.then(|| place.set(None).ok().flatten()).flatten();
        Some(
            BAD_TARGET
                .on(self.tree.settings, message)
                .field(rule.field)
                .fix_if(removal.map(|edit| ("Remove the rule", edit))),
        )
    }

    fn resolve(&self, name: &str) -> Result<&'t Queue<'a>, String> {
        match self.names.candidates(name) {
            [Some(only), None] => Ok(self.tree.queue(only)),
            [Some(first), Some(second)] => {
                Err(format!("`{name}` could be {} or {}. Write the full path", first.path, second.path))
            }
            _ => {
                let spelling = |queue: &'a Node| if name.contains('.') { &*queue.path } else { &*queue.name };
                let hint = closest(name, self.tree.model.queues().map(spelling));
                Err(format!(
                    "there is no queue `{name}`{}",
                    hint.map(|meant| format!(" (there is `{meant}`)")).unwrap_or_default()
                ))
            }
        }
    }

    /// Mirrors `MappingRuleValidationContextImpl`.
    fn since_3_4(&self, target: &str) -> Result<(), String> {
        let segments: Vec<_> = java::split(target, '.').collect();
        let fixed = segments.iter().take_while(|segment| !VARIABLES.contains(segment)).count();
        if segments[..fixed].contains(&"") {
            return Err("a part of that path is empty".to_owned());
        }
        let Some((first, rest)) = segments[..fixed].split_first() else { return Ok(()) };
        let path = rest.iter().fold(self.resolve(first)?.node.path.to_string(), |path, segment| path + "." + segment);
        let has_variables = fixed < segments.len();
        if let Some(queue) = self.tree.find(&path) {
            return match (has_variables, queue.kind == Kind::Leaf) {
                (true, true) => Err(format!("{path} is a leaf, which can have no queue below it")),
                (false, false) => Err(format!("{path} is a parent, which takes no applications")),
                _ => Ok(()),
            };
        }
        let mut above = lineage(&path).skip(1).map(|path| self.tree.find(path));
        let creatable = match above.next().flatten() {
            Some(parent) => parent.flexible || parent.kind == Kind::Managed,
            None => !has_variables && above.next().flatten().is_some_and(|grandparent| grandparent.flexible),
        };
        if creatable {
            Ok(())
        } else {
            self.resolve(&path).map(drop).map_err(|missing| missing + ", and no parent creates it")
        }
    }

    /// Mirrors `UserGroupMappingPlacementRule.initialize` of 3.3.
    fn before_3_4(&self, target: &str, by_user: bool) -> Result<(), String> {
        let (parent, leaf) = target.rsplit_once('.').map_or((None, target), |(parent, leaf)| (Some(parent), leaf));
        let is_fixed = !VARIABLES[..3].iter().any(|variable| leaf.contains(variable));
        if is_fixed && (parent.is_none() || self.names.only(target).is_some()) {
            let queue = self.resolve(target)?;
            return if queue.kind == Kind::Leaf {
                Ok(())
            } else {
                Err(format!("{} is a parent, which takes no applications", queue.node.path))
            };
        }
        let Some(parent) = parent.filter(|parent| !(by_user && VARIABLES[1..3].contains(parent))) else {
            return Ok(());
        };
        match self.resolve(parent)? {
            parent if parent.kind == Kind::Managed => Ok(()),
            parent if is_fixed => {
                Err(format!("that is not the full path of a queue, and {} creates none", parent.node.path))
            }
            parent => Err(format!(
                "before version 3.4, {} needs `auto-create-child-queue.enabled` for that",
                parent.node.path
            )),
        }
    }
}
