//! A constraint in the form that a submitter needs. A form that would change its meaning is refused.

mod kubernetes;
mod services;

use serde::{Deserialize, Serialize};

pub use self::kubernetes::TAG_LABEL;
use super::{Constraint, Library, Subject, UNBOUNDED, check::is_full_path, lint};
use crate::{Diagnostic, Model};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ConstraintFormat))]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// For the distributed shell's `-placement_spec`.
    #[default]
    Spec,
    /// A component's `placement_policy` in YARN Services.
    Services,
    /// The labels and affinity of a pod.
    Kubernetes,
}

/// What a submitter asks for.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::IntoParams), into_params(parameter_in = Query))]
#[serde(default)]
pub struct Request {
    #[cfg_attr(feature = "openapi", param(inline))]
    pub format: Format,
    /// The full path of the queue that the application goes to. Its admin constraints are added.
    pub queue: Option<String>,
    /// The number of containers in a spec; by default 1.
    pub containers: Option<u32>,
    /// The node label that names a node's rack in Kubernetes.
    pub rack_label: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema), schema(as = ConstraintExport))]
pub struct Export {
    /// In the format that was asked for.
    pub text: String,
    /// The constraint and the admin constraints together, in normal form. Empty if every node meets them.
    pub expression: String,
    /// The queues whose admin constraints are part of it.
    pub admin_constraints: Vec<String>,
    /// What the submitter must see to, for it to have its meaning.
    pub notes: Vec<String>,
    pub diagnostics: Vec<Diagnostic>,
}

impl Library {
    /// A constraint ANDed with the admin constraints for `queue`, and the queues that those stand on.
    pub fn combined(
        &self,
        own: Constraint,
        model: &Model,
        queue: Option<&str>,
    ) -> Result<(Constraint, Vec<String>), String> {
        let Some(queue) = queue else { return Ok((own, Vec::new())) };
        if !is_full_path(queue) {
            return Err(format!("`{queue}` is not a queue's full path, from root."));
        }
        let (paths, admin): (Vec<_>, Vec<_>) = self.above(model, queue).into_iter().unzip();
        Ok((Constraint::And([vec![own], admin].concat()), paths.into_iter().map(str::to_owned).collect()))
    }
}

/// The named constraint of the library, or why it cannot be had in that form.
pub fn export(library: &Library, model: &Model, name: &str, request: &Request) -> Result<Export, String> {
    let subject = Subject::Named(name.to_owned());
    let entry = library.get(&subject).ok_or_else(|| format!("There is no constraint named {name}."))?;
    let (own, tag) =
        (entry.constraint().map_err(|error| format!("{error}."))?, entry.own_tag(&subject).unwrap_or(name));
    let (combined, admin_constraints) = library.combined(own, model, request.queue.as_deref())?;
    let diagnostics = lint(&combined, Some(tag));
    if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.blocks()) {
        return Err(format!(
            "It contradicts the admin constraint of {}. {}",
            admin_constraints.join(" and "),
            error.message
        ));
    }
    let constraint = combined.normalised();
    let expression = if constraint == Constraint::ALWAYS { String::new() } else { constraint.to_string() };
    let (text, mut notes) = match request.format {
        Format::Spec => (spec(tag, request.containers.unwrap_or(1), &expression)?, Vec::new()),
        Format::Services => services::write(&constraint, tag)?,
        Format::Kubernetes => kubernetes::write(&constraint, tag, request.rack_label.as_deref())?,
    };
    match &request.queue {
        None if !library.queues.is_empty() => {
            notes.push("No queue was named, so no admin constraint is part of it.".to_owned())
        }
        Some(queue) if model.find(queue).is_none() => {
            notes.push(format!(
                "The configuration has no queue `{queue}`. It is taken for one that the scheduler creates."
            ));
        }
        _ => {}
    }
    Ok(Export { text, expression, admin_constraints, notes, diagnostics })
}

fn spec(tag: &str, containers: u32, expression: &str) -> Result<String, String> {
    match containers {
        1..=UNBOUNDED if expression.is_empty() => Ok(format!("{tag}({containers})")),
        1..=UNBOUNDED => Ok(format!("{tag}({containers}),{expression}")),
        _ => Err(format!("The number of containers is from 1 to {UNBOUNDED}.")),
    }
}
