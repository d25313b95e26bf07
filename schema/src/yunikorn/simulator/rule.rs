//! The queue that one rule gives (`fixed_rule.go`, `provided_rule.go`, `tag_rule.go` and `user_rule.go` in
//! `pkg/scheduler/placement/`).

use super::filter::Filter;
use crate::{
    Version,
    placement::{Flag, Miss, NAMESPACE, Queues, RuleSummary, Trial, sites::Reach},
    yunikorn::{
        ROOT,
        fields::Fields,
        names::is_queue_name,
        placement::{FIXED, Link},
    },
};

enum Kind {
    Provided,
    User,
    Tag(String),
    Fixed(String),
    Unknown(String),
}

pub(super) struct Rule {
    kind: Kind,
    create: bool,
    filter: Filter,
    parent: Option<Box<Rule>>,
}

impl Rule {
    pub fn new(chain: &[Link], version: Version) -> Option<Self> {
        chain.iter().fold(None, |parent, link| {
            let kind = match link.name().to_lowercase().as_str() {
                "provided" => Kind::Provided,
                "user" => Kind::User,
                "tag" => Kind::Tag(link.value().to_lowercase()),
                FIXED => Kind::Fixed(link.value().to_lowercase()),
                other => Kind::Unknown(other.to_owned()),
            };
            let filter = Filter::new(link.rule.at("filter"), version);
            Some(Self { kind, create: link.rule.flag("create"), filter, parent: parent.map(Box::new) })
        })
    }

    pub fn provided() -> Self {
        Self { kind: Kind::Provided, create: false, filter: Filter::default(), parent: None }
    }

    /// The rule, then its parent rule, and so on.
    fn chain(&self) -> impl Iterator<Item = &Self> {
        std::iter::successors(Some(self), |rule| rule.parent.as_deref())
    }

    pub fn title(&self) -> &str {
        match &self.kind {
            Kind::Provided => "provided",
            Kind::User => "user",
            Kind::Tag(_) => "tag",
            Kind::Fixed(_) => FIXED,
            Kind::Unknown(name) => name,
        }
    }

    pub fn tags(&self) -> impl Iterator<Item = String> {
        self.chain().filter_map(|rule| if let Kind::Tag(name) = &rule.kind { Some(name.clone()) } else { None })
    }

    pub fn unreadable_filter(&self) -> Option<&str> {
        self.chain().find_map(|rule| rule.filter.unreadable())
    }

    pub fn summary(&self) -> RuleSummary {
        let filters: Vec<_> = self.chain().filter_map(|rule| rule.filter.words()).collect();
        let applies_to = if filters.is_empty() { "everyone".to_owned() } else { filters.join("; ") };
        RuleSummary {
            title: self.title().to_owned(),
            applies_to,
            target: self.pattern(),
            creates: self.create,
            otherwise: None,
        }
    }

    fn pattern(&self) -> String {
        let name = match &self.kind {
            Kind::Fixed(value) if value.starts_with(ROOT) => return value.clone(),
            Kind::Provided if self.parent.is_none() => return "<requested queue>".to_owned(),
            Kind::Provided => "<requested queue>".to_owned(),
            Kind::User => "<user>".to_owned(),
            Kind::Tag(name) | Kind::Unknown(name) => format!("<{name}>"),
            Kind::Fixed(value) => value.clone(),
        };
        format!("{}.{name}", self.parent.as_ref().map_or_else(|| ROOT.to_owned(), |parent| parent.pattern()))
    }

    pub fn reaches(&self) -> Vec<(Reach, bool)> {
        let reach = |rule: &Self| match &rule.kind {
            Kind::Fixed(value) if value.starts_with(ROOT) => Reach::Full(value.clone()),
            Kind::Fixed(value) => Reach::Below(value.clone()),
            Kind::Tag(name) if name == NAMESPACE => Reach::AnyChild,
            Kind::Tag(_) | Kind::Provided => Reach::Anywhere,
            Kind::User | Kind::Unknown(_) => Reach::AnyChild,
        };
        let mut reaches: Vec<_> = self.chain().map(|rule| (reach(rule), rule.create)).collect();
        reaches.reverse();
        reaches
    }

    /// The path, in lower case, and a sentence on where it comes from. Names are checked as in the version `strict`.
    pub fn target(
        &self,
        trial: &mut Trial,
        queues: &Queues,
        strict: Option<Version>,
    ) -> Result<(String, String), Miss> {
        let pass = |reason: String| Miss::Pass(reason, None);
        // The filter comes first here, though not upstream: both only pass, and so a filtered rule reads no more.
        self.filter.judge(trial).map_err(pass)?;
        let (value, source) = match &self.kind {
            Kind::Provided => {
                let queue = trial.requested().ok_or_else(|| pass("The job asks for no queue.".to_owned()))?;
                (queue, format!("The requested queue `{queue}`"))
            }
            Kind::Tag(name) => {
                let value = trial.tag(name).ok_or_else(|| pass(format!("The job has no tag `{name}`.")))?;
                (value, format!("The {name} `{value}`"))
            }
            Kind::User => (trial.user(), "The user's name".to_owned()),
            Kind::Fixed(value) => (value.as_str(), "The fixed value".to_owned()),
            Kind::Unknown(name) => return Err(Miss::Error(format!("`{name}` is not a rule that places jobs."))),
        };
        let (qualified, name) = match self.kind {
            Kind::Fixed(_) => (value.starts_with(ROOT), value.to_owned()),
            Kind::Provided | Kind::Tag(_) if value.starts_with("root.") => (true, value.to_owned()),
            _ => (false, value.replace('.', "_dot_")),
        };
        if let Some(part) = name.split('.').find(|part| strict.is_some_and(|version| !is_queue_name(part, version))) {
            return Err(Miss::Error(format!("{source} gives `{part}`, which cannot be a queue's name.")));
        }
        let path = match qualified {
            true => name.to_lowercase(),
            false => format!("{}.{}", self.parent_path(trial, queues, strict)?, name.to_lowercase()),
        };
        if !self.create && queues.get(&path).is_none() {
            let reason = format!("{source} gives {path}, which does not exist, and the rule has no `create`.");
            return Err(Miss::Pass(reason, Some(Flag::Rule)));
        }
        let source = format!("{source} gives {path}.");
        Ok((path, source))
    }

    fn parent_path(&self, trial: &mut Trial, queues: &Queues, strict: Option<Version>) -> Result<String, Miss> {
        let Some(parent) = &self.parent else { return Ok(ROOT.to_owned()) };
        let (path, _) = parent.target(trial, queues, strict).map_err(|miss| miss.within("parent rule"))?;
        let path = if path.starts_with("root.") { path } else { format!("root.{path}") };
        match queues.get(&path) {
            Some(queue) if queue.leaf => Err(Miss::Error(format!("Its parent rule gives {path}, which is a leaf."))),
            _ => Ok(path),
        }
    }
}
