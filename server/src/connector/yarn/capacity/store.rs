//! Where the ResourceManager keeps its queues: a store behind the mutation API, or a file. It is asked which.

use std::{collections::BTreeMap, sync::atomic::Ordering};

use queuewright_schema::{
    Document, SchedulerKind,
    capacity::{PREFIX, properties},
    hadoop::write_properties,
    wire::{Notice, NoticeLevel},
};

use super::{Capacity, states::Layered};
use crate::{
    compute,
    connector::{Fault, Stored, yarn::same_meaning},
};

const REFRESH: &str = "yarn rmadmin -refreshQueues";
/// The one key of the scheduler that lacks its prefix.
const NAME_MAPPINGS: &str = "yarn.scheduler.queue-placement-rules.app-name";

/// What the store held when it was read.
pub struct Held {
    /// One for the mutation API, or one for each file.
    pub copies: Vec<Layered>,
    pub form: Form,
}

pub enum Form {
    Keys(Document),
    Files(Vec<String>),
}

impl Held {
    /// Whether each copy is one of these configurations, whatever states are laid over it.
    pub async fn is_among(&self, documents: &[&Document]) -> bool {
        let (copies, verbatim) = (self.copies.clone(), matches!(self.form, Form::Files(_)));
        let documents: Vec<Document> = documents.iter().copied().cloned().collect();
        // A comment that someone has added to a file must not be lost.
        let is = move |copy: &Layered, document: &Document| match verbatim && copy.states.is_empty() {
            true => copy.meant == *document,
            false => same_meaning(&copy.meant, document),
        };
        compute(move || copies.iter().all(|copy| documents.iter().any(|document| is(copy, document)))).await
    }

    /// The copy that has got furthest in laying states over it.
    pub fn layered(&self) -> &Layered {
        self.copies.iter().max_by_key(|copy| copy.states.len()).expect("a store has a copy")
    }
}

/// The keys to set, or with none to unset. The API would take any key, and override `yarn-site.xml` with it.
pub fn key_changes(old: &Document, new: &Document) -> Result<BTreeMap<String, Option<String>>, Fault> {
    let (old, new) = (properties(old.model()), properties(new.model()));
    let unset = old.keys().filter(|key| !new.contains_key(*key)).map(|key| (key.clone(), None));
    let set = new
        .iter()
        .filter(|(key, value)| old.get(*key) != Some(value))
        .map(|(key, value)| (key.clone(), Some(value.clone())));
    let changes: BTreeMap<_, _> = unset.chain(set).collect();
    match changes.keys().find(|key| !key.starts_with(PREFIX) && *key != NAME_MAPPINGS) {
        Some(key) => Err(Fault::Refused(format!(
            "`{key}` is not a key of the scheduler, and only those are sent to the ResourceManager."
        ))),
        None => Ok(changes),
    }
}

fn parse(text: String) -> Document {
    Document::parse(SchedulerKind::Capacity, text)
}

impl Capacity {
    /// The stored keys as a file, or none if the ResourceManager reads a file of its own.
    async fn keys(&self) -> Result<Option<String>, Fault> {
        let keys = self.yarn.rest.stored_keys(self.yarn.timeout).await?;
        self.reads_a_file.store(keys.is_none(), Ordering::Relaxed);
        if keys.is_none() && self.yarn.files.is_empty() {
            let advice = "The ResourceManager has no mutation API: its store is `file`, or it does not run the Capacity \
                Scheduler. Give the cluster a `file` in queuewright.toml.";
            return Err(Fault::Unavailable(advice.to_owned()));
        }
        Ok(keys.map(|keys| write_properties(&keys)))
    }

    pub(super) async fn stored(&self) -> Result<Stored, Fault> {
        let text = match self.keys().await {
            Ok(Some(text)) => text,
            Err(fault) if self.yarn.files.is_empty() || !self.reads_a_file.load(Ordering::Relaxed) => {
                return Err(fault);
            }
            _ => return self.yarn.files.stored().await,
        };
        let unused = "The ResourceManager keeps its queues in a store of its own, so the cluster's files are not used.";
        let notice =
            (!self.yarn.files.is_empty()).then(|| Notice { level: NoticeLevel::Info, message: unused.to_owned() });
        Ok(Stored { text, notices: notice.into_iter().collect(), ..Stored::default() })
    }

    pub(super) async fn held(&self) -> Result<Held, Fault> {
        if let Some(text) = self.keys().await? {
            return compute(move || {
                let stored = parse(text);
                Ok(Held { copies: vec![Layered::of(stored.clone())?], form: Form::Keys(stored) })
            })
            .await;
        }
        let texts = self.yarn.files.copies().await?;
        compute(move || {
            let copies = texts.iter().cloned().map(parse).map(Layered::of).collect::<Result<_, _>>()?;
            Ok(Held { copies, form: Form::Files(texts) })
        })
        .await
    }

    /// Stores a configuration in place of what was `held`, and has the ResourceManager refresh its queues from it.
    /// If that is refused, a file gets `fallback`, since it would otherwise stop the next start.
    pub(super) async fn commit(&self, held: &Held, new: &Layered, fallback: &Layered) -> Result<Held, Fault> {
        let layered = new.clone();
        let flat = compute(move || layered.flattened()).await?;
        match &held.form {
            Form::Keys(old) => self.commit_keys(old, &flat).await,
            Form::Files(texts) => {
                self.yarn.files.write(texts, flat.text()).await?;
                let written = vec![flat.text().to_owned(); texts.len()];
                match self.yarn.files.reload(REFRESH).await {
                    Err(Fault::Refused(why)) => {
                        let put_back = self.yarn.files.write(&written, fallback.flattened()?.text()).await;
                        put_back.map_err(|fault| {
                            Fault::Stuck(format!(
                                "The refresh failed, and the file could not be put back. {why} {fault}"
                            ))
                        })?;
                        Err(Fault::Refused(format!("The queues were not refreshed. {why}")))
                    }
                    refreshed => refreshed.map(|_| Held { copies: vec![new.clone()], form: Form::Files(written) }),
                }
            }
        }
    }

    async fn commit_keys(&self, old: &Document, new: &Document) -> Result<Held, Fault> {
        let changes = |from: &Document| {
            let (from, new) = (from.clone(), new.clone());
            compute(move || key_changes(&from, &new))
        };
        self.yarn.rest.update(&changes(old).await?, self.yarn.timeout).await?;
        // The answer is 200 even for a request that was not understood.
        let held = self.held().await.map_err(|fault| Fault::Uncertain(fault.to_string()))?;
        let Form::Keys(now) = &held.form else {
            return Err(Fault::Uncertain("The ResourceManager's store has changed.".to_owned()));
        };
        match changes(now).await.map(|left| left.into_keys().collect::<Vec<_>>()) {
            Ok(left) if left.is_empty() => Ok(held),
            _ if now == old => {
                Err(Fault::Refused("The ResourceManager accepted the request, but stored none of it.".to_owned()))
            }
            left => {
                let keys = left.map_or_else(|fault| fault.to_string(), |keys| crate::some_of(keys.into_iter()));
                Err(Fault::Stuck(format!(
                    "Someone else has written at the same time. These keys differ from what was sent: {keys}."
                )))
            }
        }
    }
}
