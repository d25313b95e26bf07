//! The queue that one rule gives. Mirrors the subclasses of `FSPlacementRule`.

use super::ResourceManager;
use crate::{
    fair::placement::{PlacementRule, RuleKind, in_full, is_usable},
    hadoop::without_dots,
    placement::{Flag, Miss, RuleSummary, Trial, sites::Reach},
};

impl ResourceManager {
    /// The path, and a sentence on where it comes from. Only an `outer` rule's nested rule is read.
    pub(super) fn target(
        &self,
        trial: &mut Trial,
        rule: &PlacementRule,
        outer: bool,
    ) -> Result<(String, String), Miss> {
        let pass = |reason: &str| Miss::Pass(reason.to_owned(), None);
        let below = |parent: &Option<String>, name: &str| {
            let name = without_dots(name.trim());
            parent.as_ref().map_or_else(|| in_full(&name), |parent| format!("{parent}.{name}"))
        };
        let (path, source) = match &rule.kind {
            RuleKind::Reject => return Err(Miss::Error("The rule rejects every job that reaches it.".to_owned())),
            RuleKind::Default(path) => (path.clone(), "The rule".to_owned()),
            RuleKind::Specified => match trial.requested() {
                None | Some("default") => return Err(pass("The job asks for no queue, or for `default`.")),
                Some(queue) if !is_usable(queue) => {
                    return Err(Miss::Error(format!(
                        "The requested queue `{queue}` starts or ends with a dot or a space."
                    )));
                }
                Some(queue) => (in_full(queue), format!("The requested queue `{queue}`")),
            },
            RuleKind::User => {
                (below(&self.parent_path(trial, rule, outer)?, trial.user()), "The user's name".to_owned())
            }
            RuleKind::PrimaryGroup => {
                let group = trial.groups().first().ok_or_else(|| Miss::Error("The user has no groups.".to_owned()))?;
                (below(&self.parent_path(trial, rule, outer)?, group), format!("The primary group `{group}`"))
            }
            RuleKind::SecondaryGroupExistingQueue => {
                let parent = self.parent_path(trial, rule, outer)?;
                let groups = trial.groups().iter().skip(usize::from(self.skips_primary_group()));
                let found = groups.map(|group| (below(&parent, group), group)).find(|(path, _)| self.is_declared(path));
                let which = if self.skips_primary_group() { "secondary groups" } else { "groups" };
                let (path, group) =
                    found.ok_or_else(|| pass(&format!("None of the user's {which} has a declared queue.")))?;
                (path, format!("The group `{group}`"))
            }
        };
        if !rule.create && !self.is_declared(&path) {
            return Err(Miss::Pass(
                format!("{source} gives {path}, which is not declared, and `create` is false."),
                Some(Flag::Rule),
            ));
        }
        let source = format!("{source} gives {path}.");
        Ok((path, source))
    }

    fn parent_path(&self, trial: &mut Trial, rule: &PlacementRule, outer: bool) -> Result<Option<String>, Miss> {
        let Some(nested) = rule.parent.as_ref().filter(|_| outer) else { return Ok(None) };
        let (path, _) = self.target(trial, nested, false).map_err(|miss| miss.within("nested rule"))?;
        match self.queues.get(&path) {
            Some(queue) if queue.leaf => {
                Err(Miss::Pass(format!("Its nested rule gives {path}, which is a leaf."), None))
            }
            _ => Ok(Some(path)),
        }
    }

    fn is_declared(&self, path: &str) -> bool {
        self.queues.get(path).is_some_and(|queue| !queue.dynamic)
    }
}

pub(super) fn title(rule: &PlacementRule) -> &'static str {
    match rule.kind {
        RuleKind::Specified => "specified",
        RuleKind::User if rule.parent.is_some() => "nestedUserQueue",
        RuleKind::User => "user",
        RuleKind::PrimaryGroup => "primaryGroup",
        RuleKind::SecondaryGroupExistingQueue => "secondaryGroupExistingQueue",
        RuleKind::Default(_) => "default",
        RuleKind::Reject => "reject",
    }
}

fn creates(rule: &PlacementRule) -> bool {
    rule.create && !matches!(rule.kind, RuleKind::Reject | RuleKind::SecondaryGroupExistingQueue)
}

fn pattern(rule: &PlacementRule) -> String {
    let name = match &rule.kind {
        RuleKind::Reject => return String::new(),
        RuleKind::Default(path) => return path.clone(),
        RuleKind::Specified => return "<requested queue>".to_owned(),
        RuleKind::User => "<user>",
        RuleKind::PrimaryGroup => "<primary group>",
        RuleKind::SecondaryGroupExistingQueue => "<group>",
    };
    format!("{}.{name}", rule.parent.as_deref().map_or_else(|| "root".to_owned(), pattern))
}

pub(super) fn summary(rule: &PlacementRule) -> RuleSummary {
    let (title, applies_to) = (title(rule).to_owned(), "everyone".to_owned());
    RuleSummary { title, applies_to, target: pattern(rule), creates: creates(rule), otherwise: None }
}

pub(super) fn reaches(rule: &PlacementRule) -> Vec<(Reach, bool)> {
    let reach = |rule: &PlacementRule| match &rule.kind {
        RuleKind::Specified => Reach::Anywhere,
        RuleKind::Default(path) => Reach::Full(path.clone()),
        _ => Reach::AnyChild,
    };
    rule.parent.as_deref().into_iter().chain([rule]).map(|rule| (reach(rule), creates(rule))).collect()
}
