//! What a proposed text would do to a cluster, worked out away from the database.

use queuewright_schema::{Diagnostic, Difference, Document, Environment, Rollout, diff, wire::ProblemCode};

use crate::{
    compute,
    console::Cluster,
    error::{Error, Result},
    store::changes::Findings,
};

async fn diagnose(cluster: &Cluster, base: &Document, wanted: &Document, environment: &Environment) -> Vec<Diagnostic> {
    let (base, wanted, environment, rollout) =
        (base.clone(), wanted.clone(), environment.clone(), cluster.connector.rollout());
    compute(move || match rollout {
        Rollout::OneReload => wanted.check_reload(&base, &environment),
        Rollout::Planned => wanted.check_change(&base, &environment),
    })
    .await
}

/// What forbids going from `base` to `wanted`.
pub async fn blockers(
    cluster: &Cluster,
    base: &Document,
    wanted: &Document,
    environment: &Environment,
) -> Vec<Diagnostic> {
    let mut diagnostics = diagnose(cluster, base, wanted, environment).await;
    diagnostics.retain(Diagnostic::blocks);
    diagnostics
}

/// None are claimed for a text that has no tree.
pub fn differences(old: &Document, new: &Document) -> Vec<Difference> {
    if old.unreadable().is_some() || new.unreadable().is_some() { Vec::new() } else { diff(old, new) }
}

/// Refuses a text that cannot be applied.
pub async fn analyse(
    cluster: &Cluster,
    base: &Document,
    wanted: &Document,
    environment: &Environment,
) -> Result<Findings> {
    let diagnostics = diagnose(cluster, base, wanted, environment).await;
    if let Some(first) = diagnostics.iter().find(|diagnostic| diagnostic.blocks()) {
        let detail = match diagnostics.iter().filter(|diagnostic| diagnostic.blocks()).count() {
            1 => format!("The configuration cannot be applied. {}", first.message),
            count => {
                format!("{count} problems keep the configuration from being applied. The first: {}", first.message)
            }
        };
        return Err(Error::Refused { code: ProblemCode::InvalidConfiguration, detail, diagnostics });
    }
    let (old, new) = (base.clone(), wanted.clone());
    Ok(Findings {
        edits: None,
        differences: compute(move || differences(&old, &new)).await,
        new_dangers: diagnostics.iter().filter(|diagnostic| diagnostic.needs_acceptance()).cloned().collect(),
        diagnostics,
        plan: cluster.connector.plan(base, wanted).into_iter().map(|step| step.title).collect(),
    })
}
