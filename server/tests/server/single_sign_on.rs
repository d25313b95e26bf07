//! Single sign-on against a provider that sends what no real one would. A real one is in the browser tests.

use std::sync::{Arc, Mutex};

use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use axum::{
    Json, Router,
    routing::{get, post},
};
use jsonwebtoken::{Algorithm, EncodingKey, Header, jwk::Jwk};
use reqwest::Url;
use serde_json::{Value, json};

use crate::support::*;

const ROLES: &str = "roles = { staff = 'editor', platform = 'admin' }";

struct Setting {
    console: Fixture,
    issuer: String,
    key: EncodingKey,
    /// What the provider hands out next.
    id_token: Arc<Mutex<String>>,
}

fn new_key() -> EncodingKey {
    let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING).unwrap();
    EncodingKey::from_ec_der(pair.to_pkcs8v1().unwrap().as_ref())
}

fn signed(claims: &Value, algorithm: Algorithm, key: &EncodingKey) -> String {
    jsonwebtoken::encode(&Header::new(algorithm), claims, key).unwrap()
}

fn declaration(issuer: &str, keys: &str) -> String {
    format!("public_url = 'http://localhost'\n{FILE_CLUSTER}[oidc]\nissuer = '{issuer}'\nclient_id = 'console'\n{keys}")
}

impl Setting {
    async fn new(keys: &str) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let (key, id_token) = (new_key(), Arc::new(Mutex::new(String::new())));
        let description = json!({
            "issuer": issuer, "authorization_endpoint": format!("{issuer}/auth"),
            "token_endpoint": format!("{issuer}/token"), "jwks_uri": format!("{issuer}/keys"),
        });
        let public = json!({"keys": [Jwk::from_encoding_key(&key, Algorithm::ES256).unwrap()]});
        let next = id_token.clone();
        let provider = Router::new()
            .route("/.well-known/openid-configuration", get(Json(description)))
            .route("/keys", get(Json(public)))
            .route("/token", post(async move || Json(json!({"id_token": *next.lock().unwrap(), "access_token": "a"}))));
        tokio::spawn(axum::serve(listener, provider).into_future());
        Self { console: Fixture::declaring(&declaration(&issuer, keys)).await, issuer, key, id_token }
    }

    /// `changes` replace the claims of a good token, which `sign` then makes.
    async fn attempt(&self, changes: Value, sign: impl Fn(&Value) -> String) -> Reply {
        let start = self.console.send(&[], "POST /sso/start", Value::Null).await;
        let cookie = start.cookie();
        let url = Url::parse(start.expect(200)["url"].as_str().unwrap()).unwrap();
        let parameter = |name: &str| url.query_pairs().find(|(key, _)| key == name).unwrap().1;
        let mut claims = json!({
            "iss": self.issuer, "aud": "console", "exp": jiff::Timestamp::now().as_second() + 600,
            "nonce": parameter("nonce"), "sub": "1", "preferred_username": "lead", "groups": ["staff"],
        });
        claims.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
        *self.id_token.lock().unwrap() = sign(&claims);
        let answer = json!({"code": "code", "state": parameter("state")});
        self.console.send(&[("cookie", &cookie)], "POST /sso/finish", answer).await
    }

    async fn sign_in(&self, changes: Value) -> Reply {
        self.attempt(changes, |claims| signed(claims, Algorithm::ES256, &self.key)).await
    }

    async fn who(&self, cookie: &str) -> Reply {
        self.console.send(&[("cookie", cookie)], "GET /session", Value::Null).await
    }
}

#[tokio::test]
async fn only_a_token_that_the_provider_made_for_this_sign_in_is_taken() {
    let setting = Setting::new(ROLES).await;
    for changes in [
        json!({"iss": "https://other.example"}),
        json!({"aud": "other"}),
        json!({"aud": ["console", "other"], "azp": "other"}),
        json!({"exp": 1}),
        json!({"exp": null}),
        json!({"nonce": "other"}),
        json!({"nonce": null}),
        json!({"sub": ""}),
    ] {
        assert_mentions(&setting.sign_in(changes).await.expect(401), "ID token");
    }
    let shared = EncodingKey::from_secret(b"console").unwrap();
    for (algorithm, key) in [(Algorithm::ES256, new_key()), (Algorithm::HS256, shared)] {
        assert_mentions(
            &setting.attempt(json!({}), |claims| signed(claims, algorithm, &key)).await.expect(401),
            "ID token",
        );
    }

    let cookie = setting.console.send(&[], "POST /sso/start", Value::Null).await.cookie();
    for headers in [&[("cookie", cookie.as_str())][..], &[]] {
        let reply = setting.console.send(headers, "POST /sso/finish", json!({"code": "code", "state": "other"})).await;
        assert_mentions(&reply.expect(401), "not begun in this browser");
    }
    assert_eq!(setting.sign_in(json!({})).await.expect(200)["role"], "editor");
}

#[tokio::test]
async fn an_account_belongs_to_the_subject_and_not_to_the_name() {
    let setting = Setting::new(ROLES).await;
    let first = setting.sign_in(json!({})).await.expect(200);
    assert_eq!(setting.sign_in(json!({"preferred_username": "admin"})).await.expect(200)["id"], first["id"]);
    for name in ["lead", "ADMIN"] {
        setting.sign_in(json!({"sub": "2", "preferred_username": name})).await.expect(409);
    }
    setting.sign_in(json!({"sub": "2", "preferred_username": "team lead"})).await.expect(403);
    let by_mail = json!({"sub": "2", "preferred_username": "team lead", "email": "lead@example.org"});
    assert_eq!(setting.sign_in(by_mail).await.expect(200)["name"], "lead@example.org");
}

#[tokio::test]
async fn roles_follow_the_groups_and_the_mapping_at_once() {
    let setting = Setting::new(ROLES).await;
    let console = &setting.console;
    let reply = setting.sign_in(json!({"groups": ["staff", "platform"]})).await;
    let cookie = reply.cookie();
    let user = reply.expect(200);
    assert_eq!([&user["role"], &user["groups"]], [&json!("admin"), &json!(["platform", "staff"])]);
    let route = format!("PATCH /users/{}", user["id"]);
    console.call("admin", &route, json!({"role": "viewer"})).await.expect(409);

    console.declare(&declaration(&setting.issuer, "roles = { staff = 'viewer' }")).await;
    assert_eq!(setting.who(&cookie).await.expect(200)["role"], "viewer");

    let headers = [("cookie", cookie.as_str()), (queuewright_schema::wire::CSRF_HEADER, "1")];
    let token = console.send(&headers, "POST /tokens", json!({"name": "ci"})).await.expect(201);
    setting.sign_in(json!({"groups": []})).await.expect(403);
    setting.who(&cookie).await.expect(401);
    let bearer = format!("Bearer {}", token["secret"].as_str().unwrap());
    console.send(&[("authorization", &bearer)], "GET /session", Value::Null).await.expect(401);

    console.call("admin", &route, json!({"disabled": true})).await.expect(200);
    assert_mentions(&setting.sign_in(json!({})).await.expect(403), "disabled");
}

#[tokio::test]
async fn without_a_mapping_admins_give_the_roles() {
    let setting = Setting::new("default_role = 'viewer'\ngroups_claim = '/realm_access/roles'").await;
    let user = setting.sign_in(json!({"realm_access": {"roles": "etl"}})).await.expect(200);
    assert_eq!([&user["role"], &user["groups"]], [&json!("viewer"), &json!(["etl"])]);
    let route = format!("PATCH /users/{}", user["id"]);
    setting.console.call("admin", &route, json!({"role": "approver"})).await.expect(200);
    assert_eq!(setting.sign_in(json!({})).await.expect(200)["role"], "approver");
}

#[tokio::test]
async fn settings_that_cannot_work_or_are_unsafe_are_refused() {
    let console = Fixture::new().await;
    let good = declaration("https://id.example", ROLES);
    for (text, cause) in [
        (good.replace("https:", "http:"), "must begin with https://"),
        (good.replace("public_url", "# "), "needs `public_url`"),
        (good.replace(ROLES, ""), "nobody could sign in"),
        (format!("{good}\ncluster_roles.other = {{}}"), "no cluster named other"),
    ] {
        console.declare(&text).await;
        assert_mentions(&console.get("/clusters").await["notices"], cause);
    }
}
