//! Tries each connection without changing anything, and says how to mend those that fail.

use std::time::Duration;

use queuewright_schema::wire::{HealthStatus, Trial};
use tokio::time::timeout;

use crate::{
    accounts::sso,
    config::ClusterEntry,
    connector::{Connector, Question},
};

const TIMEOUT: Duration = Duration::from_secs(10);

/// By what a failure's message holds, in lower case; the first that fits is given. Matching the words lets one table
/// serve every connector, since they all pass on the same libraries' causes.
const ADVICE: &[(&[&str], &str)] = &[
    (
        &["unknownissuer", "badsignature"],
        "The certificate comes from an authority that the console does not trust. Name that authority's PEM file as \
         `ca_file`, or for Kubernetes as `certificate-authority` in the kubeconfig.",
    ),
    (&["causedasendentity"], "The server shows a CA's certificate as its own. Issue one for the server from that CA."),
    (
        &["not valid for name", "notvalidforname"],
        "Use a host name that the certificate lists, or issue one that lists this name.",
    ),
    (&["certificate expired", "not valid yet"], "Renew the server's certificate, and check this host's clock."),
    (&["corrupt message"], "That port does not speak TLS. Begin the address with http://, or use the TLS port."),
    (&["invalid http version"], "That port does not speak plain HTTP. Try https:// in the address."),
    (&["failed to lookup address"], "The host's name is unknown here. Check its spelling, and this host's DNS."),
    (
        &["connection refused"],
        "Nothing listens there. Check the address and its port, and that the service is running.",
    ),
    (
        &["did not answer within", "timed out", "no route to host", "network is unreachable"],
        "Check that the service is running, and that no firewall, network policy or `HTTPS_PROXY` stands in the way.",
    ),
    (&["kubernetes api answered 401"], "Kubernetes does not accept the credentials. Renew those in the kubeconfig."),
    (
        &["kubernetes api answered 403"],
        "Bind the Role from docs/configuration.md to the console's account, in the scheduler's namespace.",
    ),
    (&["kubernetes api answered 404"], "Check the entry's `namespace`."),
    (&["built without"], "Use the image, or `make dist FEATURES=kerberos`."),
    (
        &["kerberos ticket"],
        "Check that `KRB5_CLIENT_KTNAME` names a keytab with the principal, the realm in krb5.conf, that the address \
         has the host name of the server's HTTP principal, and this host's clock.",
    ),
    (
        &["answered 401"],
        "The server wants other credentials. For a YARN that is secured by Kerberos, set `kerberos = true`.",
    ),
    (&["answered 403"], "The server knows the console, but refuses it. On YARN, add its user to `yarn.admin.acl`."),
    (
        &["answered 404", "did not answer as", "sent something else"],
        "Something else answers there. Check the address's port and path.",
    ),
    (&["answered 30"], "The console follows no redirect. Give the address that it leads to."),
    (
        &["permission denied", "read-only file system"],
        "Let the console's user read the file and write to its folder. Under systemd, list the folder in `ReadWritePaths`.",
    ),
    (&["no such file", "does not exist"], "Check the path. A relative one starts from the folder of queuewright.toml."),
];

pub fn trial(title: &str, outcome: Result<String, String>) -> Trial {
    let advice = outcome.as_ref().err().and_then(|failure| {
        let failure = failure.to_lowercase();
        ADVICE.iter().find(|(signs, _)| signs.iter().any(|sign| failure.contains(sign)))
    });
    Trial {
        title: title.to_owned(),
        works: outcome.is_ok(),
        detail: outcome.unwrap_or_else(|failure| failure),
        advice: advice.map(|(_, advice)| (*advice).to_owned()),
    }
}

pub async fn cluster(entry: &ClusterEntry, connector: &dyn Connector) -> Vec<Trial> {
    let too_slow = || format!("It did not answer within {} s.", TIMEOUT.as_secs());
    let reading = async {
        match timeout(TIMEOUT, connector.read()).await.map_err(|_| too_slow())?.map_err(|fault| fault.to_string())? {
            stored if stored.missing => Err(format!("{} does not exist.", connector.target().address)),
            stored if stored.text.is_empty() => Ok("No queues are stored yet.".to_owned()),
            stored => Ok(format!("It has {} lines.", stored.text.lines().count())),
        }
    };
    let writing = async {
        if entry.policy().observe_only {
            return None;
        }
        match timeout(TIMEOUT, connector.rehearse_write()).await {
            Ok(outcome) => {
                Some(outcome?.map(|()| "It would be allowed.".to_owned()).map_err(|fault| fault.to_string()))
            }
            Err(_) => Some(Err(too_slow())),
        }
    };
    let (reading, writing, asking) = tokio::join!(reading, writing, ask(entry, connector));
    [("Read the configuration", Some(reading)), ("Rehearse a write", writing), ("Ask the scheduler", asking)]
        .into_iter()
        .filter_map(|(title, outcome)| Some(trial(title, outcome?)))
        .collect()
}

/// Null if there is no scheduler to ask.
async fn ask(entry: &ClusterEntry, connector: &dyn Connector) -> Option<Result<String, String>> {
    let assumed = entry.assumed_environment();
    let observation = connector.observe(Question { live: None, assumed, timeout: TIMEOUT }).await?;
    let failing = observation.checks.into_iter().filter(|check| check.status == HealthStatus::Failing);
    Some(match observation.answer {
        Some(answer) => Ok(format!("It answered in {} ms.", answer.latency.as_millis())),
        None => Err(failing.filter_map(|check| check.diagnosis).collect::<Vec<_>>().join(" ")),
    })
}

pub async fn single_sign_on(settings: &sso::Settings, public_url: &str) -> Trial {
    let outcome = async {
        sso::Provider::discover(settings, public_url).await?;
        settings.client_secret().await?;
        anyhow::Ok(format!("It answers. It has to allow the redirect address {public_url}/signed-in"))
    };
    trial("Ask the provider", outcome.await.map_err(|error| format!("{error:#}")))
}
