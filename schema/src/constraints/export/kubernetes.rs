//! A pod's labels, affinity and spread. YuniKorn runs Kubernetes' filters for these, and honours only required terms.

use serde_json::{Value, json};

use crate::constraints::{Attribute, Constraint, Count, Counter, Namespace, Scope, UNBOUNDED};

/// A pod has the tag `web` if it has the label `allocation-tag/web`.
pub const TAG_LABEL: &str = "allocation-tag/";
const APPLICATION_LABEL: &str = "applicationId";
const REQUIRED: &str = "requiredDuringSchedulingIgnoredDuringExecution";
const MOST_TERMS: usize = 64;

#[derive(Default)]
struct Pod {
    affinity: Vec<Value>,
    anti_affinity: Vec<Value>,
    spread: Vec<Value>,
}

pub fn write(constraint: &Constraint, tag: &str, rack_label: Option<&str>) -> Result<(String, Vec<String>), String> {
    let (mut pod, mut on_attributes) = (Pod::default(), Vec::new());
    for part in constraint.conjuncts() {
        match part {
            Constraint::Count(count) => {
                pod.add(count, tag, rack_label)
                    .map_err(|why| format!("`{part}` has no equal in Kubernetes: {why}."))?;
            }
            _ => on_attributes.push(part.clone()),
        }
    }
    let mut spec = json!({});
    if !on_attributes.is_empty() {
        let terms = node_terms(&Constraint::And(on_attributes))?;
        let terms: Vec<_> = terms.iter().map(|tests| json!({"matchExpressions": tests})).collect();
        spec["affinity"]["nodeAffinity"][REQUIRED] = json!({"nodeSelectorTerms": terms});
    }
    for (key, terms) in [("podAffinity", &pod.affinity), ("podAntiAffinity", &pod.anti_affinity)] {
        if !terms.is_empty() {
            spec["affinity"][key][REQUIRED] = json!(terms);
        }
    }
    if !pod.spread.is_empty() {
        spec["topologySpreadConstraints"] = json!(pod.spread);
    }
    let fragment = json!({"metadata": {"labels": {tag_label(tag)?: "true"}}, "spec": spec});
    Ok((format!("{fragment:#}"), pod.notes()))
}

impl Pod {
    fn add(&mut self, count: &Count, own_tag: &str, rack_label: Option<&str>) -> Result<(), String> {
        let Count { counter, min, max } = count;
        let topology = match counter.scope {
            Scope::Node => "kubernetes.io/hostname",
            Scope::Rack => label_key(rack_label.ok_or("name the node label that stands for a rack, as `rack_label`")?)?,
        };
        let term = selector(counter, topology)?;
        match min {
            0 => {}
            1 if count.includes(own_tag) => return Err("the first pod would be let through without a neighbour".into()),
            1 if !self.affinity.is_empty() => return Err("one single pod would have to match every `in`".into()),
            1 => self.affinity.push(term.clone()),
            _ => return Err("it cannot ask for more than one neighbour".into()),
        }
        match *max {
            UNBOUNDED => {}
            0 if counter.tag == own_tag => self.anti_affinity.push(term),
            0 => {
                return Err(format!(
                    "anti-affinity works both ways there, and would keep later `{}` pods away too",
                    counter.tag
                ));
            }
            _ if counter.namespace != Namespace::Own => {
                return Err("a maximum counts pods of one namespace only".into());
            }
            _ if self.spread.iter().any(|other| other["topologyKey"] == topology) => {
                return Err(format!("a pod can have only one maximum for each {}", counter.scope.as_str()));
            }
            _ => {
                let mut spread = term;
                spread["maxSkew"] = json!(max + u32::from(count.includes(own_tag)));
                // With fewer domains than this, the skew is measured from zero, and so is a cap.
                spread["minDomains"] = json!(UNBOUNDED);
                spread["whenUnsatisfiable"] = json!("DoNotSchedule");
                spread["nodeAffinityPolicy"] = json!("Ignore");
                self.spread.push(spread);
            }
        }
        Ok(())
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = Vec::new();
        if [&self.affinity, &self.anti_affinity, &self.spread].iter().any(|terms| !terms.is_empty()) {
            notes.push(format!(
                "A pod counts for a tag if it has the label `{TAG_LABEL}TAG`, and for an application by its label \
                 `{APPLICATION_LABEL}`. This needs Kubernetes 1.31."
            ));
        }
        if !self.anti_affinity.is_empty() {
            notes.push(
                "Give this to every pod with the tag: one without it would be kept away all the same.".to_owned(),
            );
        }
        notes
    }
}

fn selector(counter: &Counter, topology: &str) -> Result<Value, String> {
    let has_tag = json!({"key": tag_label(&counter.tag)?, "operator": "Exists"});
    let mut term = json!({"topologyKey": topology, "labelSelector": {"matchExpressions": [has_tag]}});
    match counter.namespace {
        Namespace::Own => term["matchLabelKeys"] = json!([APPLICATION_LABEL]),
        Namespace::Others => term["mismatchLabelKeys"] = json!([APPLICATION_LABEL]),
        Namespace::All => {}
    }
    if counter.namespace != Namespace::Own {
        term["namespaceSelector"] = json!({});
    }
    Ok(term)
}

/// Alternatives, each of tests that must all pass.
fn node_terms(constraint: &Constraint) -> Result<Vec<Vec<Value>>, String> {
    let (all, children) = match constraint {
        Constraint::Attribute(test) => return Ok(vec![vec![node_test(test)?]]),
        Constraint::Count(_) => {
            return Err(format!("Kubernetes has no `or` for conditions on pods, such as `{constraint}`."));
        }
        Constraint::And(children) => (true, children),
        Constraint::Or(children) => (false, children),
    };
    let mut terms = if all { vec![Vec::new()] } else { Vec::new() };
    for child in children {
        let next = node_terms(child)?;
        terms = match all {
            true => terms.iter().flat_map(|term| next.iter().map(move |more| [&term[..], more].concat())).collect(),
            false => [terms, next].concat(),
        };
        if terms.len() > MOST_TERMS {
            return Err(format!(
                "Kubernetes needs the alternatives multiplied out, which makes more than {MOST_TERMS}."
            ));
        }
    }
    Ok(terms)
}

fn node_test(test: &Attribute) -> Result<Value, String> {
    if test.is_partition() {
        return Err("Kubernetes has no node partitions. Test a node label instead.".to_owned());
    }
    let operator = if test.equal { "In" } else { "NotIn" };
    Ok(json!({"key": label_key(&test.name)?, "operator": operator, "values": [label_name(&test.value)?]}))
}

fn tag_label(tag: &str) -> Result<String, String> {
    Ok(format!("{TAG_LABEL}{}", label_name(tag)?))
}

fn label_key(key: &str) -> Result<&str, String> {
    let (prefix, name) = key.split_once('/').unwrap_or(("none", key));
    let is_host_part = |part: &str| label_name(part).is_ok() && !part.contains(|c: char| c == '_' || c.is_uppercase());
    match prefix.split('.').all(is_host_part) {
        true => label_name(name).map(|_| key),
        false => Err(format!("`{prefix}` cannot be the prefix of a Kubernetes label")),
    }
}

fn label_name(name: &str) -> Result<&str, String> {
    let fits = (1..=63).contains(&name.len())
        && name.trim_matches(['-', '_', '.']) == name
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c));
    if fits { Ok(name) } else { Err(format!("`{name}` cannot be part of a Kubernetes label")) }
}
