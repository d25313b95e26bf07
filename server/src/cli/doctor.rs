//! `queuewright doctor` and `queuewright healthcheck`

use std::{net::SocketAddr, process::ExitCode, time::Duration};

use anyhow::{Context, Result, ensure};
use clap::Args;
use queuewright_schema::wire::Trial;

use super::{Files, Listen};
use crate::{config::Config, connector, doctor};

#[derive(Args)]
pub struct Doctor {
    #[command(flatten)]
    files: Files,
    /// Only these clusters
    clusters: Vec<String>,
}

impl Doctor {
    pub async fn run(self) -> Result<ExitCode> {
        let path = std::path::absolute(self.files.config())?;
        let text = std::fs::read_to_string(&path).with_context(|| format!("cannot read {}", path.display()))?;
        let folder = path.parent().unwrap_or(&path);
        let mut config = Config::parse(&text, folder).with_context(|| path.display().to_string())?;
        for name in &self.clusters {
            ensure!(config.clusters.contains_key(name), "{} declares no cluster named {name}", path.display());
        }
        config.clusters.retain(|name, _| self.clusters.is_empty() || self.clusters.contains(name));

        let mut examinations = Vec::new();
        for (name, entry) in config.clusters {
            let connector = connector::for_entry(&entry, folder);
            let trials = tokio::spawn(async move {
                match connector {
                    Ok(connector) => doctor::cluster(&entry, &*connector).await,
                    Err(error) => vec![doctor::trial("Read its entry", Err(format!("{error:#}")))],
                }
            });
            examinations.push((name, trials));
        }
        let mut failures = 0;
        for (name, trials) in examinations {
            failures += report(&format!("Cluster {name}"), &trials.await?);
        }
        if let (Some(settings), Some(public_url), []) = (&config.oidc, &config.public_url, &self.clusters[..]) {
            failures += report("Single sign-on", &[doctor::single_sign_on(settings, public_url).await]);
        }
        match failures {
            0 => println!("Everything works."),
            _ => println!("{failures} failed."),
        }
        Ok(ExitCode::from(u8::from(failures > 0)))
    }
}

/// Returns how many failed.
fn report(heading: &str, trials: &[Trial]) -> usize {
    println!("{heading}");
    for Trial { title, works, detail, advice } in trials {
        println!("  {:<7}{title}: {detail}", if *works { "ok" } else { "FAILED" });
        advice.iter().for_each(|advice| println!("         {advice}"));
    }
    println!();
    trials.iter().filter(|trial| !trial.works).count()
}

/// So that an image needs neither curl nor a shell.
pub async fn healthcheck(Listen { listen }: Listen) -> Result<ExitCode> {
    let address = match listen.parse::<SocketAddr>() {
        Ok(SocketAddr::V4(all)) if all.ip().is_unspecified() => format!("127.0.0.1:{}", all.port()),
        Ok(SocketAddr::V6(all)) if all.ip().is_unspecified() => format!("[::1]:{}", all.port()),
        _ => listen,
    };
    let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(Duration::from_secs(4)).build()?;
    let answer = client.get(format!("http://{address}/healthz")).send().await;
    Ok(match answer.and_then(reqwest::Response::error_for_status) {
        Ok(_) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("queuewright: the console at {address} is not well: {}", connector::root_cause(&error));
            ExitCode::FAILURE
        }
    })
}
