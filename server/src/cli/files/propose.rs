//! `queuewright propose`.

use std::{io, path::PathBuf, time::Duration};

use anyhow::{Context, anyhow, bail};
use clap::Args;
use queuewright_schema::wire::{Change, ChangeState, ChangeStatus, Config, Problem, Proposal, RevisionId, Timestamp};
use reqwest::{Client, Method, Url};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::{
    Outcome,
    input::Input,
    output::{self, Format, Painter, printable},
};
use crate::{config::parse_url, connector::root_cause, word};

const TOKEN: &str = "QUEUEWRIGHT_TOKEN";
const TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Args)]
#[command(after_help = "The API token is taken from QUEUEWRIGHT_TOKEN.")]
pub struct Propose {
    /// The whole new configuration; - is standard input
    file: PathBuf,
    /// The console's address
    #[arg(long, env = "QUEUEWRIGHT_URL", value_parser = parse_url)]
    url: Url,
    /// The certificates to trust for it, in place of the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    #[arg(long, value_name = "NAME", env = "QUEUEWRIGHT_CLUSTER")]
    cluster: String,
    #[arg(long)]
    title: String,
    #[arg(long, default_value_t, hide_default_value = true)]
    reason: String,
    /// The revision that the file was made from; what has gone live since is kept [default: the live one]
    #[arg(long, value_name = "REVISION")]
    base: Option<RevisionId>,
    /// Why the dangers that it brings are acceptable
    #[arg(long, value_name = "REASON")]
    accept_dangers: Option<String>,
    /// Apply it no sooner than this, such as 2027-03-01T06:00Z
    #[arg(long, value_name = "TIME")]
    apply_at: Option<Timestamp>,
    /// Undo it then
    #[arg(long, value_name = "TIME")]
    expires_at: Option<Timestamp>,
    /// Wait until it is live, or until it stops for another reason than review, a schedule or a freeze
    #[arg(long)]
    wait: bool,
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Propose {
    pub(super) fn run(self) -> anyhow::Result<Outcome> {
        let input = Input::read(&self.file)?;
        let token = std::env::var(TOKEN).map_err(|_| anyhow!("Put an API token in {TOKEN}."))?;
        let client = crate::http::client(std::slice::from_ref(&self.url), self.ca_file.as_deref())?;
        let api = Api { client, url: self.url.clone(), token: token.trim().to_owned() };
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(self.submit(&api, input))
    }

    async fn submit(&self, api: &Api, input: Input) -> anyhow::Result<Outcome> {
        let live: Config = api.get(&["clusters", &self.cluster, "config"]).await?;
        if live.text == input.text {
            let text = format!("Revision {} is the same already. Nothing was submitted.", live.revision);
            self.print(json!({"id": null, "revision": live.revision}), &text)?;
            return Ok(Outcome::Fine);
        }
        let proposal = Proposal {
            reason: self.reason.clone(),
            text: Some(input.text),
            accept_dangers: self.accept_dangers.clone(),
            apply_at: self.apply_at,
            expires_at: self.expires_at,
            ..Proposal::new(self.title.clone(), self.base.unwrap_or(live.revision))
        };
        match api.call::<ChangeStatus>(Method::POST, &["clusters", &self.cluster, "changes"], Some(&proposal)).await? {
            Ok(status) => self.follow(api, &status.id.to_string()).await,
            Err(problem) if problem.diagnostics.is_empty() => bail!("{}", problem.detail),
            Err(problem) => {
                if self.format == Format::Text {
                    output::print(&Painter::of(&io::stdout()).problems(&input.name, &problem.diagnostics))?;
                }
                let detail = problem.detail.replace("in `accept_dangers`", "with --accept-dangers");
                self.print(json!(problem), &format!("Nothing was submitted. {detail}"))?;
                Ok(Outcome::Found)
            }
        }
    }

    async fn follow(&self, api: &Api, id: &str) -> anyhow::Result<Outcome> {
        let page = api.address(&["clusters", &self.cluster, "changes", id]);
        let is_on_its_way =
            |state| matches!(state, ChangeState::InReview | ChangeState::Waiting) || ChangeState::is_in_motion(state);
        let mut change: Change = api.get(&["changes", id]).await?;
        if self.wait {
            output::print_aside(&format!("Waiting for {page}\n"));
        }
        while self.wait && is_on_its_way(change.summary.state) {
            tokio::time::sleep(Duration::from_secs(if change.summary.state.is_in_motion() { 1 } else { 3 })).await;
            change = api.get(&["changes", id]).await?;
        }
        let (state, detail) = (change.summary.state, change.state_detail.unwrap_or_default());
        let text = format!("Change {id} ({}): {page} {detail}", word(&state).replace('_', " "));
        let status =
            json!({"id": change.summary.id, "version": change.summary.version, "state": state, "url": page.as_str()});
        self.print(status, text.trim_end())?;
        Ok(if is_on_its_way(state) || state == ChangeState::Live { Outcome::Fine } else { Outcome::Found })
    }

    fn print(&self, json: serde_json::Value, text: &str) -> anyhow::Result<()> {
        output::print(&format!("{}\n", if self.format == Format::Json { json.to_string() } else { printable(text) }))
    }
}

struct Api {
    client: Client,
    url: Url,
    token: String,
}

impl Api {
    fn address(&self, path: &[&str]) -> Url {
        let mut url = self.url.clone();
        url.path_segments_mut().expect("an HTTP address has a path").pop_if_empty().extend(path);
        url
    }

    async fn get<T: DeserializeOwned>(&self, path: &[&str]) -> anyhow::Result<T> {
        self.call(Method::GET, path, None).await?.map_err(|problem| anyhow!(problem.detail))
    }

    async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &[&str],
        body: Option<&Proposal>,
    ) -> anyhow::Result<Result<T, Problem>> {
        let request = self
            .client
            .request(method, self.address(&[&["api", "v1"], path].concat()))
            .bearer_auth(&self.token)
            .timeout(TIMEOUT);
        let request = if let Some(body) = body { request.json(body) } else { request };
        let response =
            request.send().await.map_err(|error| anyhow!("Cannot reach {}: {}.", self.url, root_cause(&error)))?;
        let status = response.status();
        let answer = if status.is_success() { response.json().await.map(Ok) } else { response.json().await.map(Err) };
        answer.ok().with_context(|| format!("{} answered {status}, and not as Queuewright does.", self.url))
    }
}
