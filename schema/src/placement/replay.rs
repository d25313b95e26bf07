//! What a change does to the saved examples, and to the applications that the scheduler has run lately.
//!
//! A scheduler shows where an application ran, but not all that put it there. So each is tried with every guess at
//! the rest that leads to that queue under the old rules, and has an answer only if they agree under the new ones.

use std::collections::{BTreeSet, HashSet};

use super::{Input, Job, NAMESPACE, Outcome, Placement, Placer, lineage, trial::Consulted};
use crate::wire::{Example, Replay, Replayed, SeenApplication, Shift};

/// Stands for any name that the configuration does not have.
const OTHER: &str = "another-name";
const MOST_GUESSES: usize = 128;
/// Of the applications that would move, be rejected or are unknown, this many are listed.
const MOST_LISTED: usize = 200;

pub fn replay(old: &Placer, new: &Placer, examples: &[Example], seen: &[SeenApplication]) -> Replay {
    let blind = new.blind_spot();
    let examples: Vec<_> = examples.iter().map(|example| replay_example(old, new, example, blind.as_ref())).collect();
    let mut applications: Vec<_> = seen.iter().map(|seen| replay_seen(old, new, seen, blind.as_ref())).collect();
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

fn replay_seen(old: &Placer, new: &Placer, seen: &SeenApplication, blind: Option<&String>) -> Replayed {
    let job = Job {
        user: seen.user.clone(),
        groups: seen.groups.clone().unwrap_or_default(),
        app_name: seen.name.clone(),
        ..Job::default()
    };
    let verdict = blind.cloned().map_or_else(|| judge(old, new, seen, &job), Err);
    let (shift, after, reason) = match verdict {
        Ok((after, reason)) if after.as_ref() == Some(&seen.queue) => (Shift::Stays, after, reason),
        Ok((None, reason)) => (Shift::Rejected, None, reason),
        Ok((after, reason)) => (Shift::Moves, after, reason),
        Err(reason) => (Shift::Unknown, None, reason),
    };
    Replayed { job, before: Some(seen.queue.clone()), after, shift, reason }
}

/// The queue under the new rules and why, or why that is not known.
fn judge(old: &Placer, new: &Placer, seen: &SeenApplication, job: &Job) -> Result<(Option<String>, String), String> {
    let is_hidden = |input: &Input| match input {
        Input::Groups => seen.groups.is_none(),
        Input::AppName => seen.name.is_none(),
        Input::Queue | Input::Tag(_) => true,
    };
    let mut guesses = Guesses::new(job, &seen.queue);
    let (mut outcomes, mut rests_on, mut newly_read) = (Vec::new(), BTreeSet::new(), BTreeSet::new());
    let mut differs_anywhere = false;
    while let Some(guess) = guesses.next() {
        let ((before, old_read), (after, new_read)) = (old.try_out(&guess), new.try_out(&guess));
        differs_anywhere |= before.queue != after.queue;
        guesses.vary(&guess, &old_read, is_hidden);
        guesses.vary(&guess, &new_read, is_hidden);
        if before.queue.as_ref() == Some(&seen.queue) {
            newly_read.extend(new_read.inputs.difference(&old_read.inputs).filter(|input| is_hidden(input)).cloned());
            rests_on.extend(new_read.inputs.into_iter().filter(is_hidden));
            if outcomes.iter().all(|(queue, _)| *queue != after.queue) {
                outcomes.push((after.queue.clone(), explanation(&after)));
            }
        }
    }
    // Each group that an access list names has been tried, whereas a new rule may make a queue of any name.
    if newly_read.contains(&Input::Groups) && old.rules() == new.rules() {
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

    fn vary(&mut self, job: &Job, read: &Consulted, is_hidden: impl Fn(&Input) -> bool) {
        if self.jobs.len() == MOST_GUESSES {
            return;
        }
        let mut variants = Vec::new();
        let mut add = |change: &dyn Fn(&mut Job)| {
            variants.push(job.clone());
            variants.last_mut().map(change);
        };
        let short_names = self.names.iter().filter(|name| !name.contains('.'));
        for input in read.inputs.iter().filter(|input| is_hidden(input)) {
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
                    let others =
                        read.groups.iter().chain(short_names.clone()).filter(|name| !job.groups.contains(name));
                    others.for_each(|name| add(&|job| job.groups.push(name.clone())));
                }
                _ => {}
            }
        }
        for variant in variants {
            if self.jobs.len() < MOST_GUESSES && self.known.insert(variant.clone()) {
                self.jobs.push(variant);
            }
        }
    }
}
