//! Which of a cluster's nodes meet a constraint, and why not.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};

use super::{
    Constraint, Namespace, PARTITION, Scope,
    knowledge::Knowledge,
    search::{Outcome, search},
    words::attribute_in_words,
};

/// What a scheduler shows of a node.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
pub struct NodeFacts {
    pub name: String,
    /// It takes no new containers, as when it is unhealthy. Those that it has still count for its rack.
    #[serde(default)]
    pub closed: bool,
    /// Null if the scheduler does not show it.
    pub rack: Option<String>,
    /// With the partition as `yarn_node_partition/`. Null if the scheduler does not show them.
    pub attributes: Option<BTreeMap<String, String>>,
    /// The number of containers with each tag, over all applications.
    pub tags: BTreeMap<String, u32>,
}

/// Whose container is to be placed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Application {
    /// It has no containers yet.
    #[default]
    New,
    /// Any of the containers may be its own.
    Running,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = NodeAnswer))]
#[serde(rename_all = "snake_case")]
pub enum Answer {
    Yes,
    No,
    /// The scheduler does not show enough.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = NodeVerdict))]
pub struct Verdict {
    pub node: String,
    pub answer: Answer,
    /// The tests that fail, or that cannot be made. Empty for a yes.
    pub reasons: Vec<String>,
}

/// One verdict for each node, in their order.
pub fn judge(constraint: &Constraint, nodes: &[NodeFacts], application: Application) -> Vec<Verdict> {
    // Nodes whose rack is not shown may all share one.
    let mut racks: HashMap<(Option<&str>, &str), u32> = HashMap::new();
    for node in nodes {
        for (tag, &count) in &node.tags {
            let total = racks.entry((node.rack.as_deref(), tag)).or_default();
            *total = total.saturating_add(count);
        }
    }
    let (tests, negated) = (constraint.tests(), constraint.negated());
    let verdict = |node: &NodeFacts| {
        if node.closed {
            let reasons = vec!["It takes no new containers.".to_owned()];
            return Verdict { node: node.name.clone(), answer: Answer::No, reasons };
        }
        let known = knowledge(node, &racks, &tests, application);
        let never = |goal| matches!(search(known.clone(), &[goal]), Outcome::Impossible);
        let (answer, blamed) = match known.decides(constraint) {
            Some(true) => (Answer::Yes, Some(true)),
            Some(false) => (Answer::No, Some(false)),
            None if never(&negated) => (Answer::Yes, None),
            None if never(constraint) => (Answer::No, None),
            None => (Answer::Unknown, None),
        };
        let reasons = match (answer, blamed) {
            (Answer::Yes, _) => Vec::new(),
            (Answer::No, None) => vec![format!("`{constraint}` fails, whatever the scheduler does not show.")],
            _ => reasons(constraint, blamed, &known, node),
        };
        Verdict { node: node.name.clone(), answer, reasons }
    };
    nodes.iter().map(verdict).collect()
}

fn knowledge<'a>(
    node: &'a NodeFacts,
    racks: &HashMap<(Option<&str>, &str), u32>,
    tests: &[&'a Constraint],
    application: Application,
) -> Knowledge<'a> {
    let mut known = Knowledge::default();
    for test in tests {
        match (test, &node.attributes) {
            (Constraint::Attribute(test), Some(attributes)) => {
                known.set(&test.name, attributes.get(&test.name).map(String::as_str));
            }
            (Constraint::Count(count), _) => {
                let tag = count.counter.tag.as_str();
                let here = node.tags.get(tag).copied().unwrap_or(0);
                let in_rack = racks.get(&(node.rack.as_deref(), tag)).copied().unwrap_or(0);
                known.bound(tag, Scope::Node, Namespace::All, (here, here));
                known.bound(
                    tag,
                    Scope::Rack,
                    Namespace::All,
                    (if node.rack.is_some() { in_rack } else { here }, in_rack),
                );
                if application == Application::New {
                    known.bound(tag, Scope::Rack, Namespace::Own, (0, 0));
                }
            }
            _ => {}
        }
    }
    known
}

/// The tests to which the constraint owes its outcome.
fn reasons(constraint: &Constraint, outcome: Option<bool>, known: &Knowledge<'_>, node: &NodeFacts) -> Vec<String> {
    let why = match (constraint, outcome) {
        _ if known.decides(constraint) != outcome => return Vec::new(),
        (Constraint::And(children) | Constraint::Or(children), _) => {
            return children.iter().flat_map(|child| reasons(child, outcome, known, node)).collect();
        }
        (Constraint::Attribute(test), Some(_)) => attribute_in_words(&test.name, known.value(&test.name).flatten()),
        (Constraint::Attribute(test), None) if test.name == PARTITION => "the node's partition is not shown".to_owned(),
        (Constraint::Attribute(_), None) => "the scheduler does not show the node's labels".to_owned(),
        (Constraint::Count(count), Some(_)) => {
            let (least, most) = known.range(&count.counter);
            count.counter.in_words(least, most)
        }
        (Constraint::Count(count), None) if count.counter.scope == Scope::Rack && node.rack.is_none() => {
            "the scheduler does not show the node's rack".to_owned()
        }
        (Constraint::Count(count), None) => {
            format!("it is not known which application the `{}` containers belong to", count.counter.tag)
        }
    };
    vec![format!("`{constraint}` {}: {why}.", if outcome.is_some() { "fails" } else { "cannot be tested" })]
}
