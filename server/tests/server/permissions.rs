//! Every route, tried with every role.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::support::*;

const CALLERS: [&str; 5] = ["nobody", "viewer", "editor", "approver", "admin"];

/// Each route, the least caller who may use it, and a well-formed body.
fn routes() -> Vec<(&'static str, &'static str, Value)> {
    // Versions and fingerprints are wrong on purpose, so that one caller changes nothing for the next.
    let (decision, drift) = (json!({"version": 99}), json!({"fingerprint": "none"}));
    let proposal = json!({"title": "", "base": 1, "text": ""});
    let reads = [
        "GET /session",
        "GET /tokens",
        "GET /clusters",
        "GET /clusters/{name}",
        "GET /clusters/{name}/config",
        "GET /clusters/{name}/queues",
        "GET /clusters/{name}/revisions",
        "GET /clusters/{name}/revisions/{revision}",
        "GET /clusters/{name}/audit",
        "GET /clusters/{name}/constraints",
        "GET /clusters/{name}/constraints/{constraint}",
        "GET /clusters/{name}/constraints/{constraint}/nodes",
        "GET /clusters/{name}/constraint-history",
        "GET /clusters/{name}/nodes",
        "GET /clusters/{name}/draft",
        "GET /clusters/{name}/drift",
        "GET /clusters/{name}/examples",
        "GET /changes/{id}/replay",
        "GET /clusters/{name}/health",
        "GET /clusters/{name}/queue-use",
        "GET /clusters/{name}/settings",
        "GET /clusters/{name}/health/settings",
        "GET /clusters/{name}/changes",
        "GET /changes",
        "GET /changes/{id}",
        "GET /changes/{id}/impact",
        "GET /clusters/{name}/audit.csv",
        "GET /clusters/{name}/policy",
        "GET /clusters/{name}/queue-history",
        "GET /pause",
    ];
    let decisions = [
        "POST /changes/{id}/approve",
        "POST /changes/{id}/request-changes",
        "POST /changes/{id}/apply",
        "POST /changes/{id}/reject",
        "POST /changes/{id}/withdraw",
        "POST /changes/{id}/retry",
        "POST /changes/{id}/roll-back",
        "POST /changes/{id}/accept",
    ];
    let mut routes = vec![
        ("GET /setup", "nobody", Value::Null),
        ("GET /schemas/{file}", "nobody", Value::Null),
        ("POST /session", "nobody", json!({"name": "viewer", "password": PASSWORD})),
        ("POST /sso/start", "nobody", Value::Null),
        ("POST /sso/finish", "nobody", json!({"code": "none", "state": "none"})),
        ("POST /invitations/lookup", "nobody", json!({"token": "none"})),
        ("POST /invitations/accept", "nobody", json!({"token": "none", "password": PASSWORD})),
        ("DELETE /session", "viewer", Value::Null),
        ("PUT /session/password", "viewer", json!({"current": PASSWORD, "new": PASSWORD})),
        ("POST /tokens", "viewer", json!({"name": "ci"})),
        ("DELETE /tokens/{id}", "viewer", Value::Null),
        ("PUT /clusters/{name}/draft", "editor", json!({"base": 1, "serial": 0, "window": "one"})),
        ("POST /clusters/{name}/connection-check", "editor", Value::Null),
        ("POST /clusters/{name}/examples", "editor", json!({"job": {"user": "etl-bot"}, "expected": null})),
        ("DELETE /clusters/{name}/examples/{id}", "editor", Value::Null),
        ("POST /clusters/{name}/refresh", "editor", Value::Null),
        ("POST /clusters/{name}/changes", "editor", proposal.clone()),
        ("POST /changes/{id}/versions", "editor", proposal),
        ("POST /changes/{id}/comments", "editor", json!({"text": "Why?"})),
        ("POST /clusters/{name}/drift/adopt", "approver", drift.clone()),
        ("POST /clusters/{name}/drift/revert", "approver", drift),
        ("PATCH /clusters/{name}/health/settings", "admin", json!({})),
        ("POST /clusters/{name}/drift/apply-again", "approver", json!({"revision": 99})),
        ("POST /changes/{id}/override", "admin", decision.clone()),
        ("PUT /clusters/{name}/policy", "admin", json!({})),
        ("PUT /pause", "admin", json!({"reason": "Outage"})),
        ("DELETE /pause", "admin", Value::Null),
        ("GET /audit", "admin", Value::Null),
        ("GET /audit.csv", "admin", Value::Null),
        ("GET /webhooks", "admin", Value::Null),
        ("POST /webhooks/{name}/test", "admin", Value::Null),
        ("GET /deliveries", "admin", Value::Null),
        ("GET /users", "admin", Value::Null),
        ("POST /users", "admin", json!({"name": "etl-bot", "role": "viewer"})),
        ("PATCH /users/{id}", "admin", json!({})),
        ("POST /users/{id}/reset-link", "admin", Value::Null),
    ];
    routes.extend(reads.map(|route| (route, "viewer", Value::Null)));
    routes.extend(decisions.map(|route| (route, "approver", decision.clone())));
    routes
}

#[tokio::test]
async fn each_route_admits_exactly_the_roles_that_it_should() {
    let console = Fixture::with("emergency_override = true").await;
    let proposal = json!({"title": "Resize", "base": 1, "text": resized(128)});
    console.call("second-approver", "POST /clusters/main/changes", proposal).await.expect(201);

    for (route, least, body) in routes() {
        let id = if route.contains("/tokens") { "999" } else { "1" };
        let request = route
            .replace("{name}", "main")
            .replace("{id}", id)
            .replace("queue-history", "queue-history?queue=root")
            .replace("queue-use", "queue-use?queue=root")
            .replace("{constraint}", "web")
            .replace("{revision}", "1")
            .replace("{file}", "yunikorn.json");
        let mut allowed = false;
        for caller in CALLERS {
            allowed |= caller == least;
            let reply = match caller {
                "nobody" => console.send(&[], &request, body.clone()).await,
                user => console.call(user, &request, body.clone()).await,
            };
            let expected: &[u16] = match (allowed, caller) {
                (true, _) => &[200, 201, 204, 404, 409, 422],
                (false, "nobody") => &[401],
                (false, _) => &[403],
            };
            assert!(expected.contains(&reply.status), "{route} as {caller}: {} {}", reply.status, reply.body);
        }
    }
}

#[tokio::test]
async fn no_route_is_missing_from_that_test() {
    let console = Fixture::without_users("").await;
    let description = console.send(&[], "GET /openapi.json", Value::Null).await.expect(200);
    let mut described = BTreeSet::new();
    for (path, operations) in description["paths"].as_object().unwrap() {
        for (method, operation) in operations.as_object().unwrap() {
            let route = format!("{} {}", method.to_uppercase(), path.strip_prefix("/api/v1").unwrap());
            described.insert((route, operation.get("security").is_some()));
        }
    }
    assert_eq!(
        described,
        routes().into_iter().map(|(route, least, _)| (route.to_owned(), least == "nobody")).collect()
    );

    for reference in description.to_string().split("\"$ref\":\"#").skip(1) {
        let pointer = reference.split('"').next().unwrap();
        assert!(description.pointer(pointer).is_some(), "{pointer} is not described");
    }
}

#[tokio::test]
async fn a_role_on_a_cluster_replaces_the_general_one() {
    let console = Fixture::new().await;
    let id = console.propose(&resized(128)).await;
    console.call("admin", "PATCH /users/1", json!({"cluster_roles": {"main": "approver"}})).await.expect(200);
    console.call("admin", "PATCH /users/3", json!({"cluster_roles": {"main": "viewer"}})).await.expect(200);
    console.decide("approver", id, "approve").await.expect(403);
    console.decide("viewer", id, "approve").await.expect(200);

    console.call("admin", "PATCH /users/1", json!({"cluster_roles": {"main": null}})).await.expect(200);
    assert_eq!(console.call("viewer", "GET /clusters/main", Value::Null).await.expect(200)["role"], "viewer");
    console.call("admin", "PATCH /users/1", json!({"cluster_roles": {"other": "admin"}})).await.expect(422);
}

#[tokio::test]
async fn whatever_goes_wrong_is_a_problem_document() {
    let console = Fixture::new().await;
    for (route, status) in [
        ("GET /nothing", 404),
        ("GET //api/v2/clusters", 404),
        ("GET /clusters/other/config", 404),
        ("GET /clusters/main/revisions/9", 404),
        ("GET /changes/first", 404),
        ("GET /schemas/other.json", 404),
        ("GET /changes?filter=some", 400),
        ("PUT /clusters", 405),
        ("POST /clusters/main/changes", 422),
    ] {
        console.call("admin", route, json!({})).await.expect(status);
    }
}
