//! The calls to an OpenID Connect provider: the authorization code flow, with PKCE (RFC 7636).

use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use base64::{Engine, engine::general_purpose::URL_SAFE_NO_PAD};
use jsonwebtoken::{AlgorithmFamily, DecodingKey, Validation, jwk::JwkSet};
use reqwest::{Client, RequestBuilder, header};
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use sha2::{Digest, Sha256};

use super::settings::{Settings, protected};
use crate::{connector::root_cause, http};

const TIMEOUT: Duration = Duration::from_secs(10);

/// One trip to the provider and back. All that it needs follows from a secret that only that browser holds, so the
/// console stores nothing for someone who has not signed in.
pub struct Trip<'a>(pub &'a str);

impl Trip<'_> {
    fn derive(&self, purpose: &str) -> String {
        digest(&format!("{purpose}:{}", self.0))
    }

    pub fn state(&self) -> String {
        self.derive("state")
    }
}

fn digest(text: &str) -> String {
    URL_SAFE_NO_PAD.encode(Sha256::digest(text))
}

/// Whom the provider vouches for.
pub struct Person {
    pub subject: String,
    /// The best first.
    pub names: Vec<String>,
    pub groups: Vec<String>,
}

/// Made anew for each sign-in, so that rotated keys and secrets are in use at once.
pub struct Provider<'a> {
    settings: &'a Settings,
    redirect_uri: String,
    client: Client,
    metadata: Metadata,
}

#[derive(Deserialize)]
struct Metadata {
    issuer: String,
    authorization_endpoint: String,
    token_endpoint: String,
    jwks_uri: String,
    userinfo_endpoint: Option<String>,
    #[serde(default)]
    scopes_supported: Vec<String>,
    #[serde(default)]
    token_endpoint_auth_methods_supported: Vec<String>,
}

#[derive(Deserialize)]
struct Tokens {
    id_token: String,
    access_token: String,
}

impl<'a> Provider<'a> {
    pub async fn discover(settings: &'a Settings, public_url: &str) -> Result<Self> {
        let url = protected(&format!("{}/.well-known/openid-configuration", settings.issuer.trim_end_matches('/')))?;
        let client = http::client(std::slice::from_ref(&url), settings.ca_file.as_deref())?;
        let metadata: Metadata = fetch("description", client.get(url)).await?;
        ensure!(
            metadata.issuer == settings.issuer,
            "the provider calls itself {}, and `issuer` must be exactly that",
            metadata.issuer
        );
        Ok(Self { settings, redirect_uri: format!("{public_url}/signed-in"), client, metadata })
    }

    pub fn authorization_url(&self, trip: &Trip) -> Result<String> {
        // Some providers refuse a scope that they do not know.
        let knows_groups = self.metadata.scopes_supported.iter().any(|scope| scope == "groups");
        let scope = match &self.settings.scopes {
            Some(scopes) => {
                scopes.iter().filter(|scope| *scope != "openid").fold("openid".to_owned(), |all, one| all + " " + one)
            }
            None if knows_groups => "openid profile email groups".to_owned(),
            None => "openid profile email".to_owned(),
        };
        let mut url = protected(&self.metadata.authorization_endpoint)?;
        url.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", &self.settings.client_id),
            ("redirect_uri", &self.redirect_uri),
            ("scope", &scope),
            ("state", &trip.state()),
            ("nonce", &trip.derive("nonce")),
            ("code_challenge", &digest(&trip.derive("verifier"))),
            ("code_challenge_method", "S256"),
        ]);
        Ok(url.into())
    }

    pub async fn identify(&self, trip: &Trip<'_>, code: &str) -> Result<Person> {
        let tokens = self.redeem(trip, code).await?;
        let mut sources = vec![self.verify(trip, &tokens.id_token).await?];
        let subject = sources[0]["sub"].as_str().filter(|subject| !subject.is_empty());
        let subject = subject.context("the ID token names nobody")?.to_owned();

        let (names, groups) = (self.settings.name_claims(), self.settings.groups_claim());
        let incomplete = [names[0], groups].iter().any(|name| claim(&sources, name).is_empty());
        if let Some(endpoint) = self.metadata.userinfo_endpoint.as_ref().filter(|_| incomplete) {
            let request = self.client.get(protected(endpoint)?).bearer_auth(&tokens.access_token);
            let more: Value = fetch("user information", request).await?;
            ensure!(more["sub"] == subject, "the user information is about someone else than the ID token");
            sources.push(more);
        }
        // One that cannot be stored as it is must neither fail the sign-in nor pass for another.
        let mut groups = claim(&sources, groups);
        groups.retain(|name| (1..=256).contains(&name.chars().count()) && name.trim() == name);
        Ok(Person { subject, names: names.iter().flat_map(|name| claim(&sources, name)).collect(), groups })
    }

    async fn redeem(&self, trip: &Trip<'_>, code: &str) -> Result<Tokens> {
        let (verifier, id, secret) =
            (trip.derive("verifier"), &self.settings.client_id, self.settings.client_secret().await?);
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", code),
            ("redirect_uri", &self.redirect_uri),
            ("code_verifier", &verifier),
        ];
        let mut request = self.client.post(protected(&self.metadata.token_endpoint)?);
        let methods = &self.metadata.token_endpoint_auth_methods_supported;
        let takes_basic = methods.is_empty() || methods.iter().any(|method| method == "client_secret_basic");
        // RFC 6749, section 2.3.1.
        let encode = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        match &secret {
            Some(secret) if takes_basic => request = request.basic_auth(encode(id), Some(encode(secret))),
            Some(secret) => form.extend([("client_id", id.as_str()), ("client_secret", secret)]),
            None => form.push(("client_id", id)),
        }
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form).finish();
        fetch("tokens", request.header(header::CONTENT_TYPE, "application/x-www-form-urlencoded").body(body)).await
    }

    /// OpenID Connect Core, section 3.1.3.7.
    async fn verify(&self, trip: &Trip<'_>, token: &str) -> Result<Value> {
        let header = jsonwebtoken::decode_header(token).map_err(|_| anyhow!("the ID token is not a signed one"))?;
        let keys: JwkSet = fetch("keys", self.client.get(protected(&self.metadata.jwks_uri)?)).await?;
        let key = header.kid.as_ref().map_or(keys.keys.first(), |id| keys.find(id));
        let key =
            key.and_then(|key| DecodingKey::from_jwk(key).ok()).filter(|key| key.family() != AlgorithmFamily::Hmac);
        let key = key.context("the ID token is signed with none of the provider's public keys")?;

        let mut validation = Validation::new_for_family(key.family());
        validation.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        validation.set_issuer(&[&self.settings.issuer]);
        validation.set_audience(&[&self.settings.client_id]);
        validation.validate_nbf = true;
        let claims =
            jsonwebtoken::decode::<Value>(token, &key, &validation).context("the ID token is not valid")?.claims;
        ensure!(claims["nonce"] == trip.derive("nonce"), "the ID token belongs to another sign-in");
        ensure!(
            claims.get("azp").is_none_or(|party| *party == self.settings.client_id),
            "the ID token was issued to another client"
        );
        Ok(claims)
    }
}

/// The texts of a claim, from the first source that has it. A name that begins with a slash is a JSON pointer.
fn claim(sources: &[Value], name: &str) -> Vec<String> {
    let found =
        sources.iter().find_map(|claims| if name.starts_with('/') { claims.pointer(name) } else { claims.get(name) });
    let values = found.map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice));
    values.unwrap_or_default().iter().filter_map(|value| Some(value.as_str()?.to_owned())).collect()
}

/// Of a failed answer only the error code is told, since the rest may repeat what was sent.
async fn fetch<T: DeserializeOwned>(what: &str, request: RequestBuilder) -> Result<T> {
    let response = request.header(header::ACCEPT, "application/json").timeout(TIMEOUT).send().await;
    let response = response.map_err(|error| anyhow!("cannot reach the provider: {}", root_cause(&error)))?;
    let status = response.status();
    if !status.is_success() {
        let body: Value = response.json().await.unwrap_or_default();
        let code = body["error"].as_str().map(|code| format!(" ({code})")).unwrap_or_default();
        bail!("asked for its {what}, the provider answered {status}{code}");
    }
    response.json().await.map_err(|_| anyhow!("asked for its {what}, the provider sent something else"))
}
