//! Looks for a node that meets some constraints. Lint, the normal form and comparison all ask this one question.

use super::{Constraint, Count, knowledge::Knowledge};

/// The question is NP-complete, so the search gives up rather than stall a page.
const MOST_STEPS: u32 = 2000;

pub enum Outcome<'a> {
    /// Every node that fits this knowledge meets the constraints.
    Found(Knowledge<'a>),
    Impossible,
    GaveUp,
}

pub fn search<'a>(known: Knowledge<'a>, goals: &[&'a Constraint]) -> Outcome<'a> {
    explore(known, goals.to_vec(), &mut { MOST_STEPS })
}

/// True only if that is proven.
pub fn impossible(goals: &[&Constraint]) -> bool {
    matches!(search(Knowledge::default(), goals), Outcome::Impossible)
}

fn explore<'a>(mut known: Knowledge<'a>, mut goals: Vec<&'a Constraint>, steps: &mut u32) -> Outcome<'a> {
    let Some(left) = steps.checked_sub(1) else { return Outcome::GaveUp };
    *steps = left;
    let mut choices = Vec::new();
    while let Some(goal) = goals.pop() {
        match (known.decides(goal), goal) {
            (Some(true), _) => {}
            (Some(false), _) => return Outcome::Impossible,
            (None, Constraint::And(children)) => goals.extend(children),
            (None, Constraint::Or(_)) if options(&known, goal).count() == 1 => goals.extend(options(&known, goal)),
            (None, Constraint::Or(_)) => choices.push(goal),
            (None, test) => {
                assume(&mut known, test);
                goals.append(&mut choices);
            }
        }
    }
    // The largest choice settles the most. Between two versions of one constraint, it settles nearly everything.
    choices.sort_by_cached_key(|choice| choice.tests().len());
    let Some(choice) = choices.pop() else { return Outcome::Found(known) };
    for option in options(&known, choice) {
        match explore(known.clone(), [&choices[..], &[option]].concat(), steps) {
            Outcome::Impossible => {}
            outcome => return outcome,
        }
    }
    Outcome::Impossible
}

fn options<'a>(known: &Knowledge<'_>, choice: &'a Constraint) -> impl Iterator<Item = &'a Constraint> {
    choice.children().iter().filter(|option| known.decides(option) != Some(false))
}

fn assume<'a>(known: &mut Knowledge<'a>, test: &'a Constraint) {
    match test {
        Constraint::Attribute(test) if test.equal => known.set(&test.name, Some(&test.value)),
        Constraint::Attribute(test) => known.exclude(&test.name, &test.value),
        Constraint::Count(Count { counter, min, max }) => {
            known.bound(&counter.tag, counter.scope, counter.namespace, (*min, *max));
        }
        Constraint::And(_) | Constraint::Or(_) => {}
    }
}
