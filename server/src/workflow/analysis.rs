//! What a proposal would do to a cluster, worked out away from the database.

use queuewright_schema::{Bundle, Diagnostic, Environment, locks, wire::ProblemCode};

use crate::{
    compute,
    console::Cluster,
    error::{Error, Result},
    store::changes::Findings,
};

async fn diagnose(cluster: &Cluster, base: &Bundle, wanted: &Bundle, environment: &Environment) -> Vec<Diagnostic> {
    let (base, wanted, environment) = (base.clone(), wanted.clone(), environment.clone());
    let (rollout, locks) = (cluster.connector.rollout(), cluster.entry.locks());
    compute(move || {
        let mut found = locks::check(base.queues.kind(), &locks, &wanted.differences_from(&base));
        found.extend(wanted.check_from(&base, &environment, rollout));
        found
    })
    .await
}

/// What forbids going from `base` to `wanted`.
pub async fn blockers(cluster: &Cluster, base: &Bundle, wanted: &Bundle, environment: &Environment) -> Vec<Diagnostic> {
    let mut diagnostics = diagnose(cluster, base, wanted, environment).await;
    diagnostics.retain(Diagnostic::blocks);
    diagnostics
}

/// Refuses what cannot be applied.
pub async fn analyse(cluster: &Cluster, base: &Bundle, wanted: &Bundle, environment: &Environment) -> Result<Findings> {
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
        differences: compute(move || new.differences_from(&old)).await,
        new_dangers: diagnostics.iter().filter(|diagnostic| diagnostic.needs_acceptance()).cloned().collect(),
        diagnostics,
        plan: cluster.connector.plan(&base.queues, &wanted.queues).into_iter().map(|step| step.title).collect(),
    })
}
