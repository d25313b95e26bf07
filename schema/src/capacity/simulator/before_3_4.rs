//! The mapping rules of 3.3. Mirrors `UserGroupMappingPlacementRule` and `AppNameMappingPlacementRule`.

use super::{DEFAULT, Mapped, OVERRIDE, ResourceManager, since_3_4::UNNAMED, title};
use crate::{
    capacity::{
        mapping::{Action, Matcher},
        tree::MANAGED,
    },
    placement::{Flag, Miss, Trial},
};

impl ResourceManager {
    /// The outer None is a rejection; the inner one leaves the job to the queue that it asks for.
    pub(super) fn map_before_3_4(&self, trial: &mut Trial) -> Option<Option<Mapped>> {
        // The mappings by user and those by name are separate lists. In each, only the first match is tried.
        let mut ended = None;
        for (index, rule) in self.rules.iter().enumerate() {
            let Action::Place { target, .. } = &rule.action else { continue };
            if ended == Some(rule.field) {
                continue;
            }
            let matches = match &rule.matcher {
                Matcher::Everyone => true,
                Matcher::User(user) => user == trial.user(),
                Matcher::Group(group) => trial.in_group(group),
                Matcher::Application(name) => name == "%application" || name == trial.app_name().unwrap_or(UNNAMED),
            };
            if !matches {
                trial.rule(index, title(rule)).pass(format!("It is for {}.", rule.matcher.words()));
                continue;
            }
            ended = Some(rule.field);
            let found = self.resolve(trial, &rule.matcher, Mapped::new(target));
            let requested = (!self.overrides && found.is_ok()).then(|| trial.requested()).flatten();
            let step = trial.rule(index, title(rule));
            match (found, requested) {
                (Ok(mapped), Some(queue)) if queue != DEFAULT && queue != mapped.leaf => {
                    step.pass(format!(
                        "It gives {}, but the job asks for `{queue}`, and `{OVERRIDE}` is off.",
                        mapped.path()
                    ));
                }
                (Ok(mapped), _) => {
                    step.matched(format!("`{target}` gives {}.", mapped.path()));
                    return Some(Some(mapped));
                }
                (Err(Miss::Pass(fault, flag)), _) => {
                    step.by(flag).pass(format!(
                        "`{target}` cannot be used: {fault}. Before 3.4, only the first match is tried."
                    ));
                }
                (Err(Miss::Error(fault)), _) => return step.reject(format!("`{target}` cannot be used: {fault}.")),
            }
        }
        Some(None)
    }

    /// Each kind of entry knows only some of the variables, and takes the others for names.
    fn resolve(&self, trial: &mut Trial, matcher: &Matcher, target: Mapped) -> Result<Mapped, Miss> {
        let Mapped { parent, leaf } = target;
        let (by_user, user) = (matches!(matcher, Matcher::Everyone | Matcher::User(_)), trial.user().to_owned());
        match (matcher, parent.as_deref(), leaf.as_str()) {
            (Matcher::Application(name), _, "%application") if *name == leaf => {
                self.unambiguous(Mapped { parent, leaf: trial.app_name().unwrap_or(UNNAMED).to_owned() })
            }
            (Matcher::Application(_), ..) => self.unambiguous(Mapped { parent, leaf }),
            (Matcher::Everyone, Some(variable @ ("%primary_group" | "%secondary_group")), "%user") => {
                let group = self.group(trial, variable)?;
                let parent = self.find(&group).ok_or_else(|| Miss::Pass(self.not_found(&group), None))?;
                let path = format!("{}.{user}", parent.path);
                if !self.is_managed(parent) && !self.queues.get(&path).is_some_and(|queue| queue.leaf) {
                    return Err(Miss::Error(format!(
                        "{path} is no leaf, and {} does not have `{MANAGED}`",
                        parent.path
                    )));
                }
                Ok(Mapped { parent: Some(parent.path.to_string()), leaf: user })
            }
            (Matcher::Everyone | Matcher::Group(_), _, "%user") => self.existing(Mapped { parent, leaf: user }),
            (_, _, "%primary_group" | "%secondary_group") if by_user => {
                self.existing(Mapped { parent, leaf: self.group(trial, &leaf)? })
            }
            _ => self.existing(Mapped { parent, leaf }),
        }
    }

    fn group(&self, trial: &mut Trial, variable: &str) -> Result<String, Miss> {
        let Some((primary, others)) = trial.groups().split_first() else {
            return Err(Miss::Error("the user has no groups".to_owned()));
        };
        let group = if variable == "%primary_group" {
            Some(primary)
        } else {
            others.iter().find(|group| self.find(group).is_some())
        };
        group
            .cloned()
            .ok_or_else(|| Miss::Pass("no queue is named after one of the user's other groups".to_owned(), None))
    }

    fn unambiguous(&self, mapped: Mapped) -> Result<Mapped, Miss> {
        match mapped.parent.is_none() && self.is_ambiguous(&mapped.leaf) {
            true => Err(Miss::Error(self.not_found(&mapped.leaf))),
            false => Ok(mapped),
        }
    }

    /// With its parent in full, if the queue exists or that parent creates it.
    fn existing(&self, mapped: Mapped) -> Result<Mapped, Miss> {
        let Mapped { parent, leaf } = self.unambiguous(mapped)?;
        let name = parent.as_ref().unwrap_or(&leaf);
        let found = self.find(name).ok_or_else(|| Miss::Pass(self.not_found(name), None))?;
        if parent.is_none() {
            return Ok(Mapped { parent: self.parent(found).map(|parent| parent.path.to_string()), leaf });
        }
        let mapped = Mapped { parent: Some(found.path.to_string()), leaf };
        if self.is_managed(found) || self.queues.get(&mapped.path()).is_some() {
            return Ok(mapped);
        }
        Err(Miss::Pass(
            format!("{} does not exist, and {} does not have `{MANAGED}`", mapped.path(), found.path),
            Some(Flag::Queue),
        ))
    }
}
