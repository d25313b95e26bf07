//! What a proposal would do to a cluster, worked out away from the database.

use queuewright_schema::{
    Bundle, Diagnostic, DifferenceKind, Environment, Rollback,
    impact::{impact, reach},
    locks,
    wire::ProblemCode,
};

use crate::{
    compute,
    console::Cluster,
    error::{Error, Result},
    store::{
        bundles::Packed,
        changes::{Content, Findings},
    },
};

async fn diagnose(cluster: &Cluster, base: &Bundle, wanted: &Bundle, environment: &Environment) -> Vec<Diagnostic> {
    let (base, wanted, environment) = (base.clone(), wanted.clone(), environment.clone());
    let (rollout, locks) = (cluster.connector.rollout(), cluster.entry.locks());
    compute(move || {
        let mut found =
            if locks.is_empty() { Vec::new() } else { locks::check(&locks, &wanted.differences_from(&base)) };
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
pub async fn analyse(cluster: &Cluster, base: &Bundle, wanted: &Bundle, environment: &Environment) -> Result<Content> {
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
    let plan = cluster.plan(base, wanted).into_iter().map(|step| step.title).collect();
    let (sides, running) = (|| (base.clone(), wanted.clone(), environment.clone()), cluster.running());
    let (base, wanted, environment) = sides();
    let packed = compute(move || (Packed::of(&wanted), reach(&base.queues, &wanted.queues, &environment), wanted));
    let (base, wanted, environment) = sides();
    let judged = compute(move || {
        let differences = wanted.differences_from(&base);
        let risky = differences.iter().any(|difference| difference.kind == DifferenceKind::Removed)
            || impact(&base, &wanted, &environment, &running.items).iter().any(|found| found.kind.is_harm());
        (differences, risky)
    });
    let ((bundle, reach, parsed), (differences, risky)) = tokio::join!(packed, judged);
    let findings = Findings {
        edits: None,
        reach: reach.with_admin_constraints(&differences),
        differences,
        new_dangers: diagnostics.iter().filter(|diagnostic| diagnostic.needs_acceptance()).cloned().collect(),
        diagnostics,
        plan,
        risky,
    };
    // Its review and its apply come next.
    cluster.remember(&bundle.hash, parsed);
    Ok(Content { bundle, findings })
}

/// What it takes for a scheduler that runs `running` to have the values of `earlier` again.
pub async fn way_back(cluster: &Cluster, running: &Bundle, earlier: &Bundle, environment: &Environment) -> Rollback {
    let (running, earlier, environment) = (running.clone(), earlier.clone(), environment.clone());
    let rollout = cluster.connector.rollout();
    compute(move || Rollback::plan(&running, &earlier, &environment, rollout)).await
}

/// A reason, followed by where a rollback is more than the old text.
pub fn with_departures(reason: &str, departures: &[String]) -> String {
    if departures.is_empty() {
        return reason.to_owned();
    }
    let departures = crate::some_of(departures.iter().cloned()).replace(".; ", ". ");
    format!("{reason}\n\nThe old text alone would not do. {departures}").trim_start().to_owned()
}
