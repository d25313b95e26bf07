//! All that one revision holds: the queues, and the named documents beside them.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::{
    Diagnostic, Difference, Document, Environment, Rollout, constraints, diff,
    settings::{self, Settings},
};

/// The texts beside the queues, by name. An empty text and a missing one are the same.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
#[serde(transparent)]
pub struct Documents(BTreeMap<String, String>);

impl Documents {
    pub fn get(&self, name: &str) -> &str {
        self.0.get(name).map_or("", String::as_str)
    }

    #[must_use]
    pub fn with(mut self, name: &str, text: impl Into<String>) -> Self {
        match text.into() {
            text if text.is_empty() => self.0.remove(name),
            text => self.0.insert(name.to_owned(), text),
        };
        self
    }

    /// In the order of their names.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0.iter().map(|(name, text)| (name.as_str(), text.as_str()))
    }

    pub fn settings(&self) -> Settings {
        Settings::parse(self.get(settings::DOCUMENT))
    }

    #[must_use]
    pub fn with_settings(self, settings: &Settings) -> Self {
        self.with(settings::DOCUMENT, settings.text())
    }
}

#[derive(Clone, PartialEq)]
pub struct Bundle {
    pub queues: Document,
    pub documents: Documents,
}

impl Bundle {
    /// What `self` changes in `base`, the settings first. No differences are claimed for queues that have no tree.
    pub fn differences_from(&self, base: &Self) -> Vec<Difference> {
        let mut found = settings::diff(self.queues.kind(), &base.documents.settings(), &self.documents.settings());
        if base.queues.unreadable().is_none() && self.queues.unreadable().is_none() {
            found.extend(diff(&base.queues, &self.queues));
        }
        found.extend(constraints::diff(&base.documents.constraints(), &self.documents.constraints()));
        found
    }

    /// The problems of every document, and of getting there from `base`. The most severe come first.
    pub fn check_from(&self, base: &Self, environment: &Environment, rollout: Rollout) -> Vec<Diagnostic> {
        let mut found = match rollout {
            Rollout::OneReload => self.queues.check_reload(&base.queues, environment),
            Rollout::Planned => self.queues.check_change(&base.queues, environment),
        };
        let [before, after] = [base, self].map(|bundle| bundle.documents.settings());
        found.extend(settings::check(self.queues.kind(), &before, &after, environment.version));
        let [before, after] = [base, self].map(|bundle| bundle.documents.constraints());
        found.extend(constraints::check((&before, base.queues.model()), (&after, self.queues.model())));
        found.sort_by_key(|diagnostic| diagnostic.severity);
        found
    }
}
