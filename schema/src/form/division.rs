//! How siblings divide their parent, and how to change one part so that the whole still holds.

use std::sync::Arc;

use super::{Mode, apportion};
use crate::{
    Edit, Model, Node, Scheduler,
    resources::{MEMORY, VCORE, amount_text},
};

/// Percentages and weights are counted in millionths, so that their sums are exact.
pub(crate) const ONE: i64 = 1_000_000;
pub(crate) const HUNDRED: i64 = 100 * ONE;

pub(crate) fn scaled(number: f64) -> i64 {
    (number.clamp(0.0, 1e9) * ONE as f64).round() as i64
}

pub(crate) fn unscaled(amount: i64) -> String {
    format!("{}.{:06}", amount / ONE, amount % ONE).trim_end_matches('0').trim_end_matches('.').to_owned()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Unit {
    /// The parts must add up to the whole.
    Percent,
    Weight,
    /// Of this resource. The parts may leave some of the whole unassigned.
    Amount(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Part {
    pub path: Arc<str>,
    pub name: Arc<str>,
    pub amount: i64,
    /// What the queue's own children hold, and its maximum. Siblings are moved only between these.
    pub least: i64,
    pub most: i64,
}

impl Part {
    pub(crate) fn new(node: &Node, amount: i64) -> Self {
        Self { path: node.path.clone(), name: node.name.clone(), amount, least: 0, most: i64::MAX }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Division {
    /// Unique among a parent's divisions: "Capacity", "Memory on gpu".
    pub title: String,
    /// The children's field that holds their parts.
    pub field: String,
    pub unit: Unit,
    /// What there is to divide, if anything bounds it.
    pub whole: Option<i64>,
    /// A new child is offered a part unasked.
    pub for_everyone: bool,
    pub parts: Vec<Part>,
}

impl Division {
    pub(crate) fn title_of(resource: &str) -> &str {
        match resource {
            MEMORY => "Memory",
            VCORE => "CPU",
            other => other,
        }
    }

    pub fn mode(&self) -> Mode {
        match self.unit {
            Unit::Percent => Mode::Percent,
            Unit::Weight => Mode::Weight,
            Unit::Amount(_) => Mode::Absolute,
        }
    }

    pub fn amounts(&self) -> Vec<i64> {
        self.parts.iter().map(|part| part.amount).collect()
    }

    pub fn sum(&self) -> i64 {
        self.sum_of(|_, part| part.amount)
    }

    fn sum_of(&self, amount: impl Fn(usize, &Part) -> i64) -> i64 {
        self.parts.iter().enumerate().map(|(index, part)| amount(index, part)).fold(0, i64::saturating_add)
    }

    pub fn words(&self, amount: i64) -> String {
        match &self.unit {
            Unit::Percent => format!("{}%", unscaled(amount)),
            Unit::Weight => unscaled(amount),
            Unit::Amount(resource) => amount_text(resource, amount),
        }
    }

    /// The state of the whole in a sentence, and whether the parts fit it.
    pub fn balance(&self) -> (String, bool) {
        let (sum, words) = (self.sum(), |amount| self.words(amount));
        match (&self.unit, self.whole) {
            (Unit::Weight, _) => (format!("The weights add up to {}.", words(sum)), true),
            (_, None) => (format!("{} guaranteed in all.", words(sum)), true),
            (_, Some(whole)) if sum == whole => (format!("All {} assigned.", words(sum)), true),
            (Unit::Percent, Some(whole)) => (format!("They add up to {}, not {}.", words(sum), words(whole)), false),
            (_, Some(whole)) if sum > whole => {
                (format!("{} more than the {} there is.", words(sum - whole), words(whole)), false)
            }
            (_, Some(whole)) => (format!("{} of {} unassigned.", words(whole - sum), words(whole)), true),
        }
    }

    /// The amount for the part at `index` as a person typed it. A percentage is understood in any unit.
    pub fn typed(&self, scheduler: &dyn Scheduler, index: usize, typed: &str) -> Result<i64, String> {
        let number = |text: &str| text.trim().parse::<f64>().ok().filter(|number| (0.0..=1e9).contains(number));
        let amount = match (&self.unit, typed.trim().strip_suffix('%').and_then(number)) {
            (Unit::Percent, percent) => percent.or_else(|| number(typed)).map(scaled),
            (Unit::Weight, Some(percent)) => Some(self.at_fraction(index, percent / 100.0).ok_or(
                "A share makes a weight only if it is below 100% and a sibling has weight too. Type the weight itself.",
            )?),
            (_, Some(percent)) => self.at_fraction(index, percent / 100.0),
            (Unit::Weight, None) => number(typed.trim().trim_end_matches(['w', 'W'])).map(scaled),
            (Unit::Amount(resource), None) => scheduler.forms().typed_amount(resource, typed),
        };
        amount.ok_or_else(|| {
            let example = match &self.unit {
                Unit::Percent => "a percentage such as 25",
                Unit::Weight => "a weight such as 2, or a share such as 25%",
                Unit::Amount(resource) if resource == MEMORY => "an amount such as 16 GiB",
                Unit::Amount(_) => "an amount such as 8",
            };
            format!("`{}` is not {example}.", typed.trim())
        })
    }

    /// The amount at which a part is this fraction of its parent.
    pub fn at_fraction(&self, index: usize, fraction: f64) -> Option<i64> {
        let others = self.sum() - self.parts[index].amount;
        let exact = match self.unit {
            Unit::Weight if fraction >= 1.0 || others == 0 => return None,
            Unit::Weight => others as f64 * fraction / (1.0 - fraction),
            _ => self.whole? as f64 * fraction,
        };
        let grain = self.grain(exact as i64, 50);
        Some(((exact / grain as f64).round() as i64).saturating_mul(grain))
    }

    /// The roundest step of which `amount` holds at least `steps`.
    pub(super) fn grain(&self, amount: i64, steps: usize) -> i64 {
        let binary = || self.parts.iter().all(|part| part.amount % (1 << 20) == 0);
        let grains: &[i64] = match &self.unit {
            Unit::Percent | Unit::Weight => &[ONE, ONE / 10, ONE / 100, ONE / 1000],
            Unit::Amount(resource) if resource == MEMORY && binary() => &[1 << 30, 1 << 20],
            Unit::Amount(resource) if resource == MEMORY => &[1_000_000_000, 1_000_000],
            Unit::Amount(resource) if resource == VCORE => &[1000],
            Unit::Amount(_) => &[1],
        };
        grains.iter().copied().find(|grain| amount / grain >= steps as i64).unwrap_or(grains[grains.len() - 1])
    }

    /// The most that a part can get from what is unassigned and from the siblings that are not locked.
    pub(super) fn attainable(&self, index: usize, locked: &dyn Fn(usize) -> bool) -> Option<i64> {
        let kept = self.sum_of(|other, part| match other {
            _ if other == index => 0,
            _ if locked(other) => part.amount,
            _ => part.least.min(part.amount),
        });
        Some((self.whole? - kept).max(0))
    }

    /// All amounts once one is set, with the siblings that are not locked making up the difference.
    pub fn with(&self, index: usize, amount: i64, locked: &dyn Fn(usize) -> bool) -> Result<Vec<i64>, String> {
        let part = &self.parts[index];
        if let Some(most) = self
            .attainable(index, locked)
            .filter(|most| amount > *most && (amount > part.amount || self.unit == Unit::Percent))
        {
            let reason = match Some(most) == self.whole {
                true => "which is all there is",
                false => "since the rest is locked, or guaranteed to its siblings' children",
            };
            return Err(format!("{} can have at most {}, {reason}.", part.name, self.words(most)));
        }
        let mut amounts = self.amounts();
        amounts[index] = amount;
        let others: Vec<usize> = (0..amounts.len()).filter(|&other| other != index && !locked(other)).collect();
        let sum = (self.sum() - part.amount).saturating_add(amount);
        let lack = match (&self.unit, self.whole) {
            (Unit::Percent, Some(whole)) if others.is_empty() && sum > whole => {
                return Err(format!("The locked queues have {} too much. Unlock one first.", self.words(sum - whole)));
            }
            (Unit::Percent, Some(whole)) if others.is_empty() && sum < whole => {
                return Err(format!("No other queue is free to take the remaining {}.", self.words(whole - sum)));
            }
            (Unit::Percent, Some(whole)) => whole - sum,
            // A locked weight keeps its share only while the sum stays.
            (Unit::Weight, _) if others.len() + 1 < amounts.len() => {
                let free = total_of(&amounts, &others);
                if amount != part.amount && (others.is_empty() || amount - part.amount > free) {
                    return Err("That would change the share of a locked queue. Unlock another first.".to_owned());
                }
                part.amount - amount
            }
            (_, whole) => whole.map_or(0, |whole| (whole - sum).min(0)),
        };
        self.spread(&mut amounts, &others, lack);
        Ok(amounts)
    }

    /// All amounts once those that are not locked are scaled so that the parts fill the whole.
    pub fn filled(&self, locked: &dyn Fn(usize) -> bool) -> Vec<i64> {
        let mut amounts = self.amounts();
        let free: Vec<usize> = (0..amounts.len()).filter(|&index| !locked(index)).collect();
        self.spread(&mut amounts, &free, self.whole.map_or(0, |whole| whole - self.sum()));
        amounts
    }

    /// All amounts once those that are not locked share what they have evenly.
    pub fn evened(&self, locked: &dyn Fn(usize) -> bool) -> Vec<i64> {
        let mut amounts = if self.unit == Unit::Percent { self.filled(locked) } else { self.amounts() };
        let free: Vec<usize> = (0..amounts.len()).filter(|&index| !locked(index)).collect();
        let total = total_of(&amounts, &free);
        let grain = self.grain(total, free.len() * 200);
        let each = total / free.len().max(1) as i64 / grain * grain;
        for &index in &free {
            amounts[index] = each.min(self.parts[index].most).max(self.parts[index].least);
        }
        if self.unit != Unit::Weight {
            let left = total - total_of(&amounts, &free);
            self.spread(&mut amounts, &free, left);
        }
        amounts
    }

    /// Adds `change` to these parts in proportion, in round steps and within their bounds.
    fn spread(&self, amounts: &mut [i64], among: &[usize], change: i64) {
        let (sign, mut left) = (change.signum(), change.saturating_abs());
        let room = |index: usize| match sign {
            1 => self.parts[index].most - amounts[index],
            _ => amounts[index] - self.parts[index].least,
        };
        let mut rooms: Vec<i64> = among.iter().map(|&index| room(index).max(0)).collect();
        let weights = if sign > 0 { among.iter().map(|&index| amounts[index]).collect() } else { rooms.clone() };
        let grain = self.grain(left, among.len() * 5);
        let by_proportion = apportion(left / grain, &weights).into_iter().map(|steps| steps * grain).enumerate();
        let mut largest_first: Vec<usize> = (0..among.len()).collect();
        largest_first.sort_by_key(|&at| std::cmp::Reverse(weights[at]));
        for (at, wanted) in by_proportion.chain(largest_first.iter().map(|&at| (at, i64::MAX))) {
            let moved = wanted.min(left).min(rooms[at]);
            amounts[among[at]] += sign * moved;
            rooms[at] -= moved;
            left -= moved;
        }
        // Percentages must reach the whole even if that takes one beyond its maximum, which is then reported.
        if let Some(&at) = largest_first.first().filter(|_| sign > 0 && self.unit == Unit::Percent) {
            amounts[among[at]] += left;
        }
    }

    /// The edits for those amounts that differ.
    pub fn edits(&self, scheduler: &dyn Scheduler, model: &Model, amounts: &[i64]) -> Vec<Edit> {
        let changed = self.parts.iter().zip(amounts).filter(|(part, amount)| part.amount != **amount);
        changed
            .filter_map(|(part, amount)| Some(scheduler.forms().assign(self, model.find(&part.path)?, *amount)))
            .collect()
    }
}

fn total_of(amounts: &[i64], among: &[usize]) -> i64 {
    among.iter().map(|&index| amounts[index]).fold(0, i64::saturating_add)
}
