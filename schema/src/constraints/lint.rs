//! Mistakes in one constraint. YARN checks none of them: a request that no node fits just waits, or is rejected.

use super::{Attribute, Constraint, Count, Namespace, Scope, UNBOUNDED, check, search::impossible};
use crate::{Diagnostic, Rule};

pub(super) const CONTRADICTION: Rule =
    Rule::error("constraint-contradiction", "No node can meet the constraint, so no container would be placed.");
const NEVER_STARTS: Rule = Rule::danger(
    "constraint-never-starts",
    "Each container needs another with its own tag, of its own application, so YARN never places the first.",
);
const IGNORED_VALUES: Rule =
    Rule::danger("constraint-ignored-values", "An attribute test lists several values, and YARN tests only one.");
const NEEDS_A_FIRST: Rule = Rule::warning(
    "constraint-needs-a-first",
    "Each container needs another with its own tag, so none starts until another application has placed one.",
);
const ONE_MORE: Rule = Rule::warning(
    "constraint-one-more",
    "A maximum on the containers' own tag is tested before the new container is added, and so admits one more.",
);
const ALWAYS_HOLDS: Rule = Rule::warning("constraint-always-holds", "Every node meets the constraint.");
const DEAD_ALTERNATIVE: Rule =
    Rule::warning("constraint-dead-alternative", "No node can meet one of the alternatives of an `or`.");
const NESTED_PARTITION: Rule = Rule::warning(
    "constraint-nested-partition",
    "YARN's `scheduler` handler looks for nodes in a partition only if that is all that the constraint asks for.",
);

pub const RULES: &[&Rule] = &[
    &check::INVALID,
    &CONTRADICTION,
    &NEVER_STARTS,
    &IGNORED_VALUES,
    &NEEDS_A_FIRST,
    &ONE_MORE,
    &ALWAYS_HOLDS,
    &DEAD_ALTERNATIVE,
    &NESTED_PARTITION,
    &check::CLASH,
    &check::NO_QUEUE,
];

/// `own_tag` is that of the containers that the constraint places, where that is known. The most severe come first.
pub fn lint(constraint: &Constraint, own_tag: Option<&str>) -> Vec<Diagnostic> {
    if impossible(&[constraint]) {
        return vec![CONTRADICTION.report(contradiction(constraint))];
    }
    let mut found = Vec::from_iter(own_tag.and_then(|tag| start(constraint, tag)));
    if impossible(&[&constraint.negated()]) {
        found.push(ALWAYS_HOLDS.report("Every node meets it, so it constrains nothing."));
    }
    dead_alternatives(constraint, &mut found);
    let tests = constraint.tests();
    found.extend(tests.iter().filter_map(|test| match test {
        Constraint::Attribute(test) if test.is_partition() && tests.len() > 1 => Some(nested_partition(test)),
        Constraint::Attribute(test) => ignored_values(test),
        Constraint::Count(count) => one_more(count, own_tag?),
        _ => None,
    }));
    found.sort_by_key(|diagnostic| diagnostic.severity);
    found
}

/// Names only the parts that are at odds.
pub(super) fn contradiction(constraint: &Constraint) -> String {
    let mut parts = constraint.conjuncts();
    for index in (0..parts.len()).rev() {
        let part = parts.remove(index);
        if !impossible(&parts) {
            parts.insert(index, part);
        }
    }
    let quoted: Vec<_> = parts.iter().map(|part| format!("`{part}`")).collect();
    match parts[..] {
        [Constraint::Count(_)] => format!("No node can meet {}: its minimum is above its maximum.", quoted[0]),
        [_] => format!("No node can meet {}.", quoted[0]),
        _ => format!("No node can meet {} at once.", quoted.join(" and ")),
    }
}

fn start(constraint: &Constraint, tag: &str) -> Option<Diagnostic> {
    let needs_one =
        |namespace| impossible(&[constraint, &Constraint::Count(Count::new(tag, Scope::Rack, namespace, 0, 0))]);
    if needs_one(Namespace::Own) {
        return Some(NEVER_STARTS.report(format!(
            "Each `{tag}` container needs another one of the same application, so the first is never placed. \
             Give the first a tag of its own, and ask for that."
        )));
    }
    needs_one(Namespace::All)
        .then(|| NEEDS_A_FIRST.report(format!("No `{tag}` container starts until another application has placed one.")))
}

fn dead_alternatives(constraint: &Constraint, found: &mut Vec<Diagnostic>) {
    for child in constraint.children() {
        if impossible(&[child]) {
            found.push(DEAD_ALTERNATIVE.report(format!("One alternative is never taken. {}", contradiction(child))));
        } else {
            dead_alternatives(child, found);
        }
    }
}

fn nested_partition(test: &Attribute) -> Diagnostic {
    NESTED_PARTITION.report(format!(
        "Beside other conditions, partition `{}` only filters: the `scheduler` handler still offers the nodes of \
         the queue's default partition.",
        test.value
    ))
}

fn ignored_values(test: &Attribute) -> Option<Diagnostic> {
    let values = std::iter::once(&test.value).chain(&test.ignored);
    let each = values.map(|value| Constraint::Attribute(Attribute::new(&test.name, test.equal, value))).collect();
    let meant = if test.equal { Constraint::Or(each) } else { Constraint::And(each) };
    (!test.ignored.is_empty()).then(|| {
        IGNORED_VALUES
            .report(format!("Of the values for `{}`, YARN tests only `{}`. Write `{meant}`.", test.name, test.value))
    })
}

fn one_more(count: &Count, own_tag: &str) -> Option<Diagnostic> {
    let (max, scope) = (count.max, count.counter.scope.as_str());
    (count.includes(own_tag) && (count.min.max(1)..UNBOUNDED).contains(&max)).then(|| {
        ONE_MORE.report(format!(
            "A maximum of {max} admits {} `{own_tag}` containers on a {scope}, since the new one is not counted. \
             For at most {max}, write {}.",
            max + 1,
            max - 1
        ))
    })
}
