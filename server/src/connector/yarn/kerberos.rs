//! SPNEGO (RFC 4559) through the system's GSSAPI library, which finds the keytab, and gets and renews tickets.

use std::time::Duration;

use base64::{Engine, engine::general_purpose::STANDARD};
use reqwest::{Url, header::HeaderValue};

use crate::{compute, connector::Fault};

const KDC_TIMEOUT: Duration = Duration::from_secs(8);

/// The `Authorization` of one request to `url`; a server refuses one that it has seen before.
pub async fn authorization(principal: Option<String>, url: &Url) -> Result<HeaderValue, Fault> {
    let host = url.host_str().unwrap_or_default().to_owned();
    let service = format!("HTTP@{host}");
    let token = tokio::time::timeout(KDC_TIMEOUT, compute(move || token(principal.as_deref(), &service))).await;
    let token = token.unwrap_or_else(|_| Err(format!("the KDC did not answer within {} s", KDC_TIMEOUT.as_secs())));
    let token =
        token.map_err(|why| Fault::Unavailable(format!("Cannot get a Kerberos ticket for HTTP/{host}: {why}.")))?;
    let mut value = HeaderValue::try_from(format!("Negotiate {}", STANDARD.encode(token))).expect("Base64 is ASCII");
    value.set_sensitive(true);
    Ok(value)
}

#[cfg(feature = "kerberos")]
fn token(principal: Option<&str>, service: &str) -> Result<Vec<u8>, String> {
    use libgssapi::{
        context::{ClientCtx, CtxFlags},
        credential::{Cred, CredUsage},
        name::Name,
        oid::{GSS_MECH_SPNEGO, GSS_NT_HOSTBASED_SERVICE, GSS_NT_KRB5_PRINCIPAL},
    };

    let first_step = || {
        let principal = principal.map(|name| Name::new(name.as_bytes(), Some(GSS_NT_KRB5_PRINCIPAL))).transpose()?;
        let credential = Cred::acquire(principal.as_ref(), None, CredUsage::Initiate, None)?;
        let service = Name::new(service.as_bytes(), Some(GSS_NT_HOSTBASED_SERVICE))?;
        ClientCtx::new(Some(credential), service, CtxFlags::empty(), Some(GSS_MECH_SPNEGO)).step(None, None)
    };
    let token = first_step().map_err(|error| error.to_string().trim_end_matches(['.', '\n', ' ']).to_owned())?;
    token.map(|token| token.to_vec()).ok_or_else(|| "the library made no token".to_owned())
}

#[cfg(not(feature = "kerberos"))]
fn token(_principal: Option<&str>, _service: &str) -> Result<Vec<u8>, String> {
    Err("this program was built without `--features kerberos`".to_owned())
}
