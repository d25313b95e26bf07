//! The mapping rules from 3.4 on. Mirrors `CSMappingPlacementRule` and `VariableContext`.

use super::{DEFAULT, Mapped, OVERRIDE, ResourceManager, title};
use crate::{
    capacity::{
        mapping::{Action, Fallback, Matcher, VARIABLES},
        tree::{FLEXIBLE, MANAGED},
    },
    hadoop::{java, without_dots},
    placement::{Flag, Trial},
};

/// `YarnConfiguration.DEFAULT_APPLICATION_NAME`.
pub(super) const UNNAMED: &str = "N/A";

/// Rules that build `%default` from itself can double it each time.
const LONGEST_DEFAULT: usize = 4096;

/// Why a target cannot be used, as a clause, and the flag that decided so.
type Unusable = (String, Option<Flag>);

impl ResourceManager {
    /// The outer None is a rejection; the inner one leaves the job to the queue that it asks for.
    pub(super) fn map_since_3_4(&self, trial: &mut Trial) -> Option<Option<Mapped>> {
        if self.rules.is_empty() {
            return Some(None);
        }
        if let Some(queue) = (!self.overrides).then(|| trial.requested()).flatten().filter(|queue| *queue != DEFAULT) {
            trial
                .check("Mapping rules")
                .pass(format!("They are skipped: the job asks for `{queue}`, and `{OVERRIDE}` is off."));
            return Some(None);
        }
        let mut default = "root.default".to_owned();
        for (index, rule) in self.rules.iter().enumerate() {
            if !matches(trial, &rule.matcher, &default) {
                trial.rule(index, title(rule)).pass(format!("It is for {}.", rule.matcher.words()));
                continue;
            }
            let (pattern, create) = match &rule.action {
                Action::Place { target, create } => (target, *create),
                Action::Reject => {
                    return trial
                        .rule(index, title(rule))
                        .reject(format!("The rule rejects {}.", rule.matcher.words()));
                }
                Action::SetDefault(queue) => {
                    default = substitute(trial, queue, &default);
                    if default.len() > LONGEST_DEFAULT {
                        let reason = format!("It makes the default queue's name longer than {LONGEST_DEFAULT} bytes.");
                        return trial.rule(index, title(rule)).reject(reason);
                    }
                    trial.rule(index, title(rule)).pass(format!("It makes `{default}` the default queue."));
                    continue;
                }
            };
            let target = self.fill_in(trial, pattern, &default);
            let step = trial.rule(index, title(rule));
            let (fault, flag) = match self.usable(&target, create) {
                Ok(path) => {
                    step.matched(if *pattern == path {
                        format!("It gives {path}.")
                    } else {
                        format!("`{pattern}` gives {path}.")
                    });
                    return Some(Some(Mapped::new(&path)));
                }
                Err(unusable) => unusable,
            };
            let (step, fault) = (step.by(flag), format!("`{pattern}` cannot be used: {fault}."));
            match (rule.fallback, self.usable(&default, false)) {
                (Fallback::Skip, _) => step.pass(fault),
                (Fallback::Reject, _) => return step.reject(format!("{fault} Its fallback is to reject.")),
                (Fallback::PlaceDefault, Ok(path)) => {
                    step.matched(format!("{fault} Its fallback is the default queue, {path}."));
                    return Some(Some(Mapped::new(&path)));
                }
                (Fallback::PlaceDefault, Err((also, _))) => {
                    return step.reject(format!("{fault} Its fallback is the default queue, but {also}."));
                }
            }
        }
        Some(None)
    }

    /// Replaces the segments that are variables.
    fn fill_in(&self, trial: &mut Trial, pattern: &str, default: &str) -> String {
        let mut path = String::new();
        for (index, segment) in java::split(pattern, '.').enumerate() {
            if index > 0 {
                path.push('.');
            }
            let value = variable(trial, segment, default).or_else(|| {
                let later = (segment == "%secondary_group").then(|| trial.groups().get(1..))??;
                let mut names = later.iter().map(|group| without_dots(group));
                Some(names.find(|name| self.find(&format!("{path}{name}")).is_some()).unwrap_or_default())
            });
            path += value.as_deref().unwrap_or(segment);
        }
        path
    }

    /// The target's full path. Mirrors `validateAndNormalizeQueue` and `MappingRuleValidationHelper`.
    fn usable(&self, target: &str, create: bool) -> Result<String, Unusable> {
        let target = Mapped::new(target).path();
        if target.split('.').any(str::is_empty) {
            return Err(("the job has no value for a part of it".to_owned(), None));
        }
        let (first, rest) = target.split_at(target.find('.').unwrap_or(target.len()));
        let start = self.find(first).ok_or_else(|| (self.not_found(first), None))?;
        let path = format!("{}{rest}", start.path);
        let nearest = self.queues.nearest(&path).unwrap_or(start);
        let (above, levels) = (&nearest.path, path[nearest.path.len()..].matches('.').count());
        match levels {
            0 if nearest.leaf => Ok(path),
            0 => Err((format!("{path} is a parent"), None)),
            _ if nearest.leaf => Err((format!("{path} would be below the leaf {above}"), None)),
            1 | 2 if self.is_flexible(nearest) || (levels == 1 && self.is_managed(nearest)) => match create {
                true => Ok(path),
                false => Err((format!("{path} does not exist, and the rule may not create it"), Some(Flag::Rule))),
            },
            _ if self.is_flexible(nearest) || self.is_managed(nearest) => {
                Err((format!("{path} is {levels} levels below {above}, deeper than a rule can create there"), None))
            }
            _ => {
                let despite = if create { ", which overrules the rule's `create`" } else { "" };
                Err((
                    format!("{path} does not exist, and {above} has neither `{FLEXIBLE}` nor `{MANAGED}`{despite}"),
                    Some(Flag::Queue),
                ))
            }
        }
    }
}

fn matches(trial: &mut Trial, matcher: &Matcher, default: &str) -> bool {
    match matcher {
        Matcher::Everyone => true,
        Matcher::User(name) => substitute(trial, name, default) == trial.user(),
        Matcher::Group(name) => {
            let group = substitute(trial, name, default);
            trial.in_group(&group)
        }
        Matcher::Application(name) => substitute(trial, name, default) == trial.app_name().unwrap_or(UNNAMED),
    }
}

/// None for what is no variable, or one whose value depends on its place in a path.
fn variable(trial: &mut Trial, name: &str, default: &str) -> Option<String> {
    match name {
        "%user" => Some(without_dots(trial.user())),
        "%primary_group" => trial.groups().first().map(|group| without_dots(group)),
        "%secondary_group" => (trial.groups().len() == 1).then(String::new),
        "%application" => Some(trial.app_name().unwrap_or(UNNAMED).to_owned()),
        "%specified" => Some(trial.requested().filter(|queue| *queue != DEFAULT).unwrap_or_default().to_owned()),
        "%default" => Some(default.to_owned()),
        _ => None,
    }
}

/// Replaces variables anywhere in a text, the longest names first.
fn substitute(trial: &mut Trial, text: &str, default: &str) -> String {
    let mut names = VARIABLES;
    names.sort_by_key(|name| std::cmp::Reverse(name.len()));
    names.into_iter().fold(text.to_owned(), |text, name| {
        let value = text.contains(name).then(|| variable(trial, name, default)).flatten();
        value.map(|value| text.replace(name, &value)).unwrap_or(text)
    })
}
