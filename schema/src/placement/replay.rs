//! What a change does to the saved examples, and to the applications that the scheduler has run lately.
//!
//! A scheduler shows where an application ran, but not all that put it there. So each is tried with every guess at
//! the rest that leads to that queue under the old rules, and has an answer only if they agree under the new ones.

use std::collections::{BTreeSet, HashSet};

use super::{Input, Job, NAMESPACE, Outcome, Placement, Placer, trial::Consulted};
use crate::lineage;
use crate::wire::{Example, Replay, Replayed, SeenApplication, Shift};

/// Stands for any name that the configuration does not have.
const OTHER: &str = "another-name";
const MOST_GUESSES: usize = 128;
/// Of the applications that would move, be rejected or are unknown, this many are listed.
const MOST_LISTED: usize = 200;

pub fn replay(old: &Placer, new: &Placer, examples: &[Example], seen: &[SeenApplication]) -> Replay {
    let blind = new.blind_spot();
    let examples: Vec<_> = examples.iter().map(|example| replay_example(old, new, example, blind.as_ref())).collect();
    let same_rules = old.rules() == new.rules();
    let verdict =
        |seen: &SeenApplication, job: &Job| blind.clone().map_or_else(|| judge(old, new, same_rules, seen, job), Err);
    let mut applications: Vec<_> = seen.iter().map(|seen| replay_seen(seen, verdict)).collect();
    applications.retain(|replayed| replayed.shift != Shift::Stays);
    applications.sort_by_key(|replayed| replayed.shift);
    let affected = applications.len();
    applications.truncate(MOST_LISTED);
    Replay { examples, applications, unaffected: seen.len() - affected, unlisted: affected.saturating_sub(MOST_LISTED) }
}

fn replay_example(old: &Placer, new: &Placer, example: &Example, blind: Option<&String>) -> Replayed {
    let (before, after) = (old.place(&example.job), new.place(&example.job));
    let shift = match (before.queue == example.expected, after.queue == example.expected) {
        _ if blind.is_some() => Shift::Unknown,
        (true, false) => Shift::Breaks,
        (false, false) => Shift::StillBroken,
        (false, true) => Shift::Mends,
        (true, true) => Shift::Stays,
    };
    let reason = blind.cloned().unwrap_or_else(|| explanation(&after));
    Replayed { job: example.job.clone(), before: example.expected.clone(), after: after.queue, shift, reason }
}

/// The step that settled it.
fn explanation(placement: &Placement) -> String {
    let matched = placement.steps.iter().rfind(|step| step.outcome == Outcome::Matched);
    let step = matched.filter(|_| placement.queue.is_some()).or(placement.steps.last());
    step.map(|step| match step.rule {
        Some(number) => format!("Rule {number}: {}", step.reason),
        None => step.reason.clone(),
    })
    .unwrap_or_default()
}

/// The queue under the new rules and why, or why that is not known.
type Verdict = Result<(Option<String>, String), String>;

fn replay_seen(seen: &SeenApplication, verdict: impl Fn(&SeenApplication, &Job) -> Verdict) -> Replayed {
    let job = Job {
        user: seen.user.clone(),
        groups: seen.groups.clone().unwrap_or_default(),
        app_name: seen.name.clone(),
        ..Job::default()
    };
    let (shift, after, reason) = match verdict(seen, &job) {
        Ok((after, reason)) if after.as_ref() == Some(&seen.queue) => (Shift::Stays, after, reason),
        Ok((None, reason)) => (Shift::Rejected, None, reason),
        Ok((after, reason)) => (Shift::Moves, after, reason),
        Err(reason) => (Shift::Unknown, None, reason),
    };
    Replayed { job, before: Some(seen.queue.clone()), after, shift, reason }
}

fn judge(old: &Placer, new: &Placer, same_rules: bool, seen: &SeenApplication, job: &Job) -> Verdict {
    let is_hidden = |input: &Input| match input {
        Input::Groups => seen.groups.is_none(),
        Input::AppName => seen.name.is_none(),
        Input::Queue | Input::Tag(_) => true,
    };
    let mut guesses = Guesses::new(job, &seen.queue);
    let (mut outcomes, mut rests_on, mut newly_read) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let mut differs_anywhere = false;
    let (mut all_groups, mut changed_groups) = (BTreeSet::new(), BTreeSet::new());
    while let Some(guess) = guesses.next() {
        let ((before, old_read), (after, new_read)) = (old.try_out(&guess), new.try_out(&guess));
        differs_anywhere |= before.queue != after.queue;
        // The guesses may run out, so the groups that only one side asks about come first.
        let changed: Vec<_> = old_read.groups.symmetric_difference(&new_read.groups).collect();
        for read in [&old_read, &new_read] {
            guesses.vary(&guess, read, &changed, is_hidden);
        }
        changed_groups.extend(changed.into_iter().cloned());
        all_groups.extend(old_read.groups);
        if before.queue.as_ref() == Some(&seen.queue) {
            newly_read.extend(new_read.inputs.difference(&old_read.inputs).filter(|input| is_hidden(input)).cloned());
            rests_on.extend(new_read.inputs.into_iter().filter(is_hidden));
            if outcomes.iter().all(|(queue, _)| *queue != after.queue) {
                outcomes.push((after.queue.clone(), explanation(&after)));
            }
        }
    }
    if is_hidden(&Input::Groups) && outcomes.len() < 2 && guesses.ran_out() {
        let tried: HashSet<_> = guesses.jobs.iter().flat_map(|job| &job.groups).collect();
        let has_untried = |groups: &BTreeSet<String>| groups.iter().any(|group| !tried.contains(group));
        if has_untried(&changed_groups) || (has_untried(&all_groups) && !same_rules) {
            return Err(
                "It depends on the user's groups, which the scheduler does not show. There are too many to try."
                    .to_owned(),
            );
        }
    }
    // Each group that matters to an access list has been tried, whereas a new rule may make a queue of any name.
    if same_rules {
        newly_read.remove(&Input::Groups);
    }
    match &outcomes[..] {
        [] if !differs_anywhere => Ok((Some(seen.queue.clone()), String::new())),
        [] => {
            Err("The live rules would not put it in that queue today, so what it asked for cannot be told.".to_owned())
        }
        [outcome] if newly_read.is_empty() => Ok(outcome.clone()),
        [_] => Err(format!("The new rules look at {}, which the scheduler does not show.", in_words(&newly_read))),
        several => {
            let fates = several.iter().take(3).map(|(queue, _)| match queue {
                None => "be rejected".to_owned(),
                Some(queue) if *queue == seen.queue => "stay".to_owned(),
                Some(queue) => format!("move to {}", queue.replace(OTHER, "…")),
            });
            let fates = fates.collect::<Vec<_>>().join(" or ");
            Err(format!("It may {fates}. That depends on {}, which the scheduler does not show.", in_words(&rests_on)))
        }
    }
}

fn in_words(inputs: &BTreeSet<Input>) -> String {
    let words = inputs.iter().map(|input| match input {
        Input::Groups => "the user's groups".to_owned(),
        Input::Queue => "the queue that it asks for".to_owned(),
        Input::Tag(name) => format!("its tag `{name}`"),
        Input::AppName => "its name".to_owned(),
    });
    words.collect::<Vec<_>>().join(" and ")
}

/// The jobs that an application may have been. Only what a rule looked at is varied, simplest guesses first.
struct Guesses {
    jobs: Vec<Job>,
    known: HashSet<Job>,
    tried: usize,
    /// What a rule may have made the queue from: its name and path, then its parent's, and so on.
    names: Vec<String>,
}

impl Guesses {
    fn new(job: &Job, queue: &str) -> Self {
        let paths = lineage(queue).take(3).filter(|path| path.contains('.'));
        let names = paths.flat_map(|path| [path.rsplit('.').next().unwrap_or(path), path]).chain([OTHER]);
        Self { jobs: vec![job.clone()], known: HashSet::new(), tried: 0, names: names.map(str::to_owned).collect() }
    }

    fn next(&mut self) -> Option<Job> {
        self.tried += 1;
        self.jobs.get(self.tried - 1).cloned()
    }

    fn ran_out(&self) -> bool {
        self.jobs.len() == MOST_GUESSES
    }

    fn vary(&mut self, job: &Job, read: &Consulted, first_groups: &[&String], is_hidden: impl Fn(&Input) -> bool) {
        if self.ran_out() {
            return;
        }
        let mut variants = Vec::new();
        let mut add = |change: &dyn Fn(&mut Job)| {
            variants.push(job.clone());
            variants.last_mut().map(change);
        };
        let short_names = self.names.iter().filter(|name| !name.contains('.'));
        // Groups last, since a long access list would leave no guess for anything else.
        for input in read.inputs.iter().rev().filter(|input| is_hidden(input)) {
            match input {
                // Its own path, its own name, or something else: a job does not ask for a parent.
                Input::Queue if job.queue.is_none() => {
                    let asked = self.names.iter().take(2).chain(self.names.last());
                    asked.for_each(|name| add(&|job| job.queue = Some(name.clone())));
                }
                Input::Tag(tag) if !job.tags.contains_key(tag) => {
                    let values = self.names.iter().filter(|name| tag != NAMESPACE || !name.contains('.'));
                    values.for_each(|name| add(&|job| drop(job.tags.insert(tag.clone(), name.clone()))));
                }
                Input::AppName if job.app_name.is_none() => {
                    short_names.clone().for_each(|name| add(&|job| job.app_name = Some(name.clone())));
                }
                Input::Groups if job.groups.len() < 2 => {
                    let names = first_groups.iter().copied().chain(&read.groups).chain(short_names.clone());
                    let others = names.filter(|name| !job.groups.contains(name));
                    others.for_each(|name| add(&|job| job.groups.push(name.clone())));
                }
                _ => {}
            }
        }
        for variant in variants {
            if !self.ran_out() && self.known.insert(variant.clone()) {
                self.jobs.push(variant);
            }
        }
    }
}
