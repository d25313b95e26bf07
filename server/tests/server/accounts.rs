//! Signing in, links, passwords and tokens.

use std::os::unix::fs::MetadataExt;

use queuewright::accounts::invitations::invite_first_admin;
use queuewright_schema::wire::CSRF_HEADER;
use serde_json::{Value, json};

use crate::support::*;

async fn sign_in(console: &Fixture, name: &str, password: &str) -> Reply {
    console.send(&[], "POST /session", json!({"name": name, "password": password})).await
}

async fn session_status(console: &Fixture, cookie: &str) -> u16 {
    console.send(&[("cookie", cookie)], "GET /session", Value::Null).await.status
}

fn secret_of(path: &str) -> &str {
    path.strip_prefix("/welcome#").unwrap()
}

#[tokio::test]
async fn the_first_admins_link_works_once() {
    let console = Fixture::without_users("").await;
    let replaced = invite_first_admin(&console.console.db).await.unwrap().unwrap();
    let link = invite_first_admin(&console.console.db).await.unwrap().unwrap();
    let look_up = async |path| console.send(&[], "POST /invitations/lookup", json!({"token": secret_of(path)})).await;
    look_up(&replaced).await.expect(404);
    assert_eq!(look_up(&link).await.expect(200)["purpose"], "first_admin");

    let accept = async |name, password| {
        let body = json!({"token": secret_of(&link), "name": name, "password": password});
        console.send(&[], "POST /invitations/accept", body).await
    };
    accept("root", "short").await.expect(422);
    accept("two words", PASSWORD).await.expect(422);
    let welcome = accept("root", PASSWORD).await;
    assert_eq!(session_status(&console, &welcome.cookie()).await, 200);
    assert_eq!(welcome.expect(200)["role"], "admin");
    accept("other", PASSWORD).await.expect(404);
    assert_eq!(invite_first_admin(&console.console.db).await.unwrap(), None);
}

#[tokio::test]
async fn an_invited_user_sets_a_password_and_a_reset_link_replaces_it() {
    let console = Fixture::new().await;
    let accept = async |link: &Value, password| {
        let body = json!({"token": secret_of(link["path"].as_str().unwrap()), "password": password});
        console.send(&[], "POST /invitations/accept", body).await
    };
    let link = console.call("admin", "POST /users", json!({"name": "lead", "role": "editor"})).await.expect(201);
    console.call("admin", "POST /users", json!({"name": "LEAD", "role": "editor"})).await.expect(409);
    sign_in(&console, "lead", "").await.expect(401);
    let cookie = accept(&link, PASSWORD).await.cookie();
    accept(&link, "a second try").await.expect(404);

    let route = format!("POST /users/{}/reset-link", link["user"]["id"]);
    accept(&console.call("admin", &route, Value::Null).await.expect(201), "a new password").await.expect(200);
    assert_eq!(session_status(&console, &cookie).await, 401);
    sign_in(&console, "lead", PASSWORD).await.expect(401);
    sign_in(&console, "lead", "a new password").await.expect(200);
}

#[tokio::test]
async fn a_cookie_changes_nothing_without_the_header_and_ends_with_signing_out() {
    let console = Fixture::new().await;
    let reply = sign_in(&console, "editor", PASSWORD).await;
    assert!(reply.headers["set-cookie"].to_str().unwrap().ends_with("HttpOnly; SameSite=Lax"));
    let cookie = reply.cookie();
    console.send(&[("cookie", &cookie)], "DELETE /session", Value::Null).await.expect(403);
    console.send(&[("cookie", &cookie), (CSRF_HEADER, "1")], "DELETE /session", Value::Null).await.expect(204);
    assert_eq!(session_status(&console, &cookie).await, 401);

    let body = json!({"name": "editor", "password": PASSWORD});
    let over_tls = console.send(&[("origin", "https://queues.example.org")], "POST /session", body).await;
    assert!(over_tls.headers["set-cookie"].to_str().unwrap().ends_with("; Secure"));
}

#[tokio::test]
async fn changing_a_password_ends_the_other_sessions() {
    let console = Fixture::new().await;
    let here = sign_in(&console, "editor", PASSWORD).await.cookie();
    let elsewhere = sign_in(&console, "editor", PASSWORD).await.cookie();
    let change = async |current| {
        let body = json!({"current": current, "new": "a new password"});
        console.send(&[("cookie", &here), (CSRF_HEADER, "1")], "PUT /session/password", body).await
    };
    change("not the password").await.expect(422);
    change(PASSWORD).await.expect(204);
    assert_eq!([session_status(&console, &here).await, session_status(&console, &elsewhere).await], [200, 401]);
}

#[tokio::test]
async fn a_password_that_is_reset_while_it_is_being_checked_no_longer_counts() {
    let console = Fixture::new().await;
    // A token's first use is written down, which would wait for the reset too.
    console.call("editor", "GET /session", Value::Null).await.expect(200);
    let mut tx = console.console.db.write().await.unwrap();
    sqlx::query("UPDATE users SET password_hash = 'another'").execute(&mut *tx).await.unwrap();
    let reset = async {
        tokio::time::sleep(std::time::Duration::from_millis(300)).await;
        tx.commit().await.unwrap();
    };
    let change = console.call("editor", "PUT /session/password", json!({"current": PASSWORD, "new": "a new password"}));
    let (signed_in, changed, ()) = tokio::join!(sign_in(&console, "editor", PASSWORD), change, reset);
    assert_eq!([signed_in.status, changed.status], [401, 422]);
}

#[tokio::test]
async fn wrong_passwords_are_throttled_by_name() {
    let console = Fixture::new().await;
    for _ in 0..5 {
        sign_in(&console, "editor", "not the password").await.expect(401);
    }
    sign_in(&console, "editor", PASSWORD).await.expect(429);
    sign_in(&console, "viewer", PASSWORD).await.expect(200);
}

#[tokio::test]
async fn a_token_works_until_it_is_revoked_and_no_secret_is_stored() {
    let console = Fixture::new().await;
    let created = console.call("editor", "POST /tokens", json!({"name": "ci"})).await.expect(201);
    let secret = created["secret"].as_str().unwrap();
    let who =
        async || console.send(&[("authorization", &format!("Bearer {secret}"))], "GET /session", Value::Null).await;
    assert_eq!(who().await.expect(200)["name"], "editor");

    let cookie = sign_in(&console, "editor", PASSWORD).await.cookie();
    let stored =
        ["queuewright.db", "queuewright.db-wal"].map(|name| std::fs::read(console.path(name)).unwrap()).concat();
    for secret in [secret, cookie.split_once('=').unwrap().1, PASSWORD] {
        assert!(!String::from_utf8_lossy(&stored).contains(secret));
    }
    assert_eq!(std::fs::metadata(console.path("queuewright.db-wal")).unwrap().mode() & 0o777, 0o600);

    let route = format!("DELETE /tokens/{}", created["token"]["id"]);
    console.call("viewer", &route, Value::Null).await.expect(404);
    console.call("editor", &route, Value::Null).await.expect(204);
    who().await.expect(401);
}

#[tokio::test]
async fn every_token_expires_and_an_admin_can_revoke_anyones() {
    let console = Fixture::new().await;
    console.call("editor", "POST /tokens", json!({"name": "ci", "expires_in_days": 731})).await.expect(422);
    console.call("editor", "GET /tokens?everyone=true", Value::Null).await.expect(403);
    assert_eq!(column(&console.get("/tokens").await["items"], "owner"), json!(["admin"]));
    let tokens = console.get("/tokens?everyone=true").await;
    let token = tokens["items"].as_array().unwrap().iter().find(|token| token["owner"] == "editor").unwrap();
    let [created, expires] =
        ["created_at", "expires_at"].map(|key| token[key].as_str().unwrap().parse::<jiff::Timestamp>().unwrap());
    assert_eq!((expires.duration_since(created).as_secs_f64() / 86_400.0).round(), 90.0);
    console.call("admin", &format!("DELETE /tokens/{}", token["id"]), Value::Null).await.expect(204);
    console.call("editor", "GET /session", Value::Null).await.expect(401);

    let mut tx = console.console.db.write().await.unwrap();
    sqlx::query("UPDATE credentials SET expires_at = created_at").execute(&mut *tx).await.unwrap();
    tx.commit().await.unwrap();
    console.call("viewer", "GET /session", Value::Null).await.expect(401);
}

#[tokio::test]
async fn a_token_made_by_a_token_does_not_outlive_it() {
    let console = Fixture::new().await;
    let expiry = |token: &Value| token["expires_at"].as_str().unwrap().parse::<jiff::Timestamp>().unwrap();
    let maker = expiry(&console.get("/tokens").await["items"][0]);
    let lasting = |days: u16| json!({"name": "ci", "expires_in_days": days});
    assert_eq!(expiry(&console.call("admin", "POST /tokens", lasting(730)).await.expect(201)["token"]), maker);
    assert!(expiry(&console.call("admin", "POST /tokens", lasting(1)).await.expect(201)["token"]) < maker);

    let cookie = sign_in(&console, "admin", PASSWORD).await.cookie();
    let in_person = console.send(&[("cookie", &cookie), (CSRF_HEADER, "1")], "POST /tokens", lasting(730)).await;
    assert!(expiry(&in_person.expect(201)["token"]) > maker);
}

#[tokio::test]
async fn disabling_takes_effect_at_once_but_never_on_the_last_admin() {
    let console = Fixture::new().await;
    console.call("admin", "PATCH /users/2", json!({"disabled": true})).await.expect(200);
    console.call("editor", "GET /clusters", Value::Null).await.expect(401);
    sign_in(&console, "editor", PASSWORD).await.expect(401);

    // An admin who cannot sign in yet is no successor.
    console.call("admin", "POST /users", json!({"name": "invited", "role": "admin"})).await.expect(201);
    console.call("admin", "PATCH /users/5", json!({"disabled": true})).await.expect(409);
    console.call("admin", "PATCH /users/5", json!({"role": "viewer"})).await.expect(409);
    console.call("admin", "PATCH /users/3", json!({"role": "admin"})).await.expect(200);
    console.call("admin", "PATCH /users/5", json!({"role": "viewer"})).await.expect(200);
    console.call("admin", "GET /users", Value::Null).await.expect(403);
}
