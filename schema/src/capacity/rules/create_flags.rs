//! Where a mapping rule's `create` and the parent's auto-creation flag do not say the same.

use crate::{
    Diagnostic, Edit, Rule,
    capacity::{
        mapping::{self, Action, Fallback, JSON, MappingRule, Matcher, Names, VARIABLES},
        simulator::OVERRIDE,
        tree::{FLEXIBLE, Kind, Queue, Tree},
    },
    hadoop::java,
};

const CREATES_NOTHING: Rule = Rule::warning(
    "create-has-no-effect",
    "A mapping rule may create queues, but no parent that it leads to has auto-creation on, and the queue's flag has the \
     last word.",
);
const CREATED_ANYWAY: Rule = Rule::warning(
    "created-anyway",
    "A mapping rule has `create` false, but its parent has flexible auto-creation on. The rule restrains only itself: a \
     user who names a full path there still creates the queue.",
);
pub(super) const RULES: &[&Rule] = &[&CREATES_NOTHING, &CREATED_ANYWAY];

pub(super) fn check(tree: &Tree, problems: &mut Vec<Diagnostic>) {
    let Some(written) = tree.setting(JSON).and_then(|json| mapping::parse_json(json).ok()) else { return };
    let rules: Vec<_> = mapping::rules_of(tree).into_iter().flatten().filter(|rule| rule.field == JSON).collect();
    let overrides = tree.setting(OVERRIDE).and_then(java::boolean) == Some(true);
    let can_be_bypassed = !(overrides && rules.iter().any(always_decides));
    let names = Names::new(tree.model);
    for rule in &rules {
        let Action::Place { target, create } = &rule.action else { continue };
        let Some(parents) = parents(tree, &names, target) else { continue };
        let (number, names_parent) = (rule.index + 1, !target.starts_with('%'));
        // Left at its default, the flag says something only beside a parent.
        let says_create = *create && (names_parent || !written["rules"][rule.index]["create"].is_null());
        if says_create && !parents.iter().any(|parent| parent.flexible || parent.kind == Kind::Managed) {
            problems.push(creates_nothing(tree, number, target, parents.first().copied().filter(|_| names_parent)));
        } else if let Some(open) = parents.iter().find(|parent| parent.flexible && parent.kind != Kind::Managed)
            && !create
            && can_be_bypassed
        {
            let message = format!(
                "Rule {number} has `create` false, but users can still create queues below {} by naming a full path, \
                 since it has `{FLEXIBLE}`.",
                open.node.path
            );
            problems.push(CREATED_ANYWAY.on(tree.settings, message).field(JSON));
        }
    }
}

fn always_decides(rule: &MappingRule) -> bool {
    let decides = match rule.action {
        Action::Reject => true,
        Action::Place { .. } => rule.fallback != Fallback::Skip,
        Action::SetDefault(_) => false,
    };
    decides && rule.matcher == Matcher::Everyone
}

/// The parents below which a target can name a new queue, outermost first. None if that does not arise: the target is
/// a queue that exists, or is at fault in another way.
fn parents<'t, 'a>(tree: &'t Tree<'a>, names: &Names<'a>, target: &str) -> Option<Vec<&'t Queue<'a>>> {
    let segments: Vec<_> = target.split('.').collect();
    let Some(fixed) = segments.iter().position(|segment| VARIABLES.contains(segment)) else {
        let path = names.in_full(target).filter(|path| tree.find(path).is_none())?;
        return Some(vec![tree.find(path.rsplit_once('.')?.0).filter(|parent| parent.flexible)?]);
    };
    match (fixed, &segments[fixed..]) {
        (_, ["%default", ..] | ["%secondary_group"]) => None,
        (0, ["%specified"] | ["%application"] | [_, _, ..]) => {
            Some(tree.queues.iter().filter(|queue| queue.kind != Kind::Leaf).collect())
        }
        (0, _) => Some(Vec::new()),
        (_, rest) => {
            let path = names.in_full(&segments[..fixed].join("."))?;
            let parent = tree.find(&path).filter(|parent| parent.kind != Kind::Leaf)?;
            Some([parent].into_iter().chain(tree.children(parent).filter(|_| rest.len() > 1)).collect())
        }
    }
}

fn creates_nothing<'a>(tree: &Tree<'a>, number: usize, target: &str, parent: Option<&Queue<'a>>) -> Diagnostic {
    let why = match parent {
        Some(parent) => format!("{} has no auto-creation on", parent.node.path),
        None => format!("`{target}` leads below no parent with auto-creation on"),
    };
    let message = format!("Rule {number} may create queues, but {why}, so it finds only those that exist.");
    let problem = CREATES_NOTHING.on(tree.settings, message).field(JSON);
    let has_weight = |child| tree.default_partition(child).min.weight.is_some();
    match parent.filter(|parent| !tree.legacy_mode || tree.children(parent).all(has_weight)) {
        Some(Queue { node, .. }) => {
            problem.fix(format!("Let {} create queues", node.name), [Edit::set(node, FLEXIBLE, "true")])
        }
        None => problem,
    }
}
