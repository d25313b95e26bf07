//! A component's `placement_policy` in YARN Services, whose entries are ANDed (`Component.java`).

use serde_json::{Value, json};

use crate::constraints::{Constraint, Count, Namespace, UNBOUNDED};

pub fn write(constraint: &Constraint, tag: &str) -> Result<(String, Vec<String>), String> {
    let (mut entries, mut partition) = (Vec::new(), None);
    for part in constraint.conjuncts() {
        match part {
            Constraint::Attribute(test) if test.is_partition() => partition = Some(&test.value),
            // An entry with both tags and attributes is never met, so each test has its own.
            Constraint::Attribute(test) => entries.push(json!({
                "type": if test.equal { "AFFINITY" } else { "ANTI_AFFINITY" },
                "scope": "NODE",
                "node_attributes": {&test.name: [test.value]},
            })),
            Constraint::Count(count) if count.counter.namespace == Namespace::Own => entries.push(tag_entry(count)),
            Constraint::Count(_) => {
                return Err(format!("YARN Services count only the service's own containers, unlike `{part}`."));
            }
            _ => return Err(format!("YARN Services have no `or`, which `{part}` needs.")),
        }
    }
    // The scheduler takes the partition to schedule in only from a policy of one entry, so it joins another.
    if let Some(partition) = partition {
        if entries.is_empty() {
            entries.push(json!({"type": "AFFINITY", "scope": "NODE"}));
        }
        entries[0]["node_partitions"] = json!([partition]);
    }
    let note = format!("A container's tag is its component's name, so name the component `{tag}`.");
    Ok((format!("{:#}", json!({"placement_policy": {"constraints": entries}})), vec![note]))
}

fn tag_entry(Count { counter, min, max }: &Count) -> Value {
    let kind = match (*min, *max) {
        (0, 0) => "ANTI_AFFINITY",
        (1, UNBOUNDED) => "AFFINITY",
        _ => "AFFINITY_WITH_CARDINALITY",
    };
    let mut entry = json!({"type": kind, "scope": counter.scope.as_str().to_uppercase(), "target_tags": [counter.tag]});
    if kind.ends_with("CARDINALITY") {
        (entry["min_cardinality"], entry["max_cardinality"]) = (json!(min), json!(max));
    }
    entry
}
