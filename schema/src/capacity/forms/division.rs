//! A parent's children as parts of it, on each partition.

use std::collections::BTreeSet;

use crate::{
    capacity::{
        shares::{Allotment, allot},
        tree::{CAPACITY, Partition, Queue, Tree, label_field},
    },
    form::{Division, HUNDRED, Mode, ONE, Part, Unit, scaled},
    hadoop::{Amounts, VCORES, java, packed::unit_of},
};

/// None for a vector with percentages or weights, and for a value that cannot be read.
pub(super) fn mode_of(own: &Partition) -> Option<Mode> {
    let written = own.written[0]?;
    match own.faults[0] {
        Some(_) => None,
        None if written.contains('[') => own.min.looks_absolute.then_some(Mode::Absolute),
        None if written.ends_with('w') => Some(Mode::Weight),
        None => Some(Mode::Percent),
    }
}

/// The modes in which the children have a capacity on a label. A plain 0 goes with any mode.
pub(super) fn modes_in_use<'a>(tree: &Tree<'a>, parent: &Queue<'a>, label: &str) -> Vec<Option<Mode>> {
    let partitions = tree.children(parent).filter_map(|child| tree.partition(child, label));
    let mut modes: Vec<_> = partitions
        .filter(|own| own.written[0].is_some_and(|text| java::float::<f32>(text) != Some(0.0)))
        .map(mode_of)
        .collect();
    modes.dedup();
    modes
}

pub(super) fn labels<'a>(tree: &Tree<'a>, parent: &Queue<'a>) -> BTreeSet<&'a str> {
    tree.children(parent).chain([parent]).flat_map(|queue| tree.partitions(queue)).map(|own| own.label).collect()
}

/// A percentage or a weight as it is written.
pub(super) fn number(tree: &Tree, child: &Queue, label: &str, mode: Mode) -> i64 {
    let own = tree.partition(child, label).filter(|own| mode_of(own) == Some(mode));
    own.and_then(|own| java::float::<f64>(own.written[0]?.trim_end_matches('w'))).map_or(0, scaled)
}

pub(super) fn divisions<'a>(tree: &Tree<'a>, parent: &Queue<'a>) -> Vec<Division> {
    let allotments = allot(tree);
    let by_default = match tree.default_partition(parent) {
        own if tree.is_absolute(own) && !parent.node.is_root() => Mode::Absolute,
        own if parent.flexible || own.min.weight.is_some() => Mode::Weight,
        _ => Mode::Percent,
    };
    let usual = modes_in_use(tree, parent, "").into_iter().flatten().next().unwrap_or(by_default);
    let on_label = |label: &'a str| {
        let modes = modes_in_use(tree, parent, label);
        let family = Family { tree, parent, label };
        match modes.iter().copied().flatten().next().unwrap_or(usual) {
            // Outside legacy mode a mix is meant, and no one sum describes it.
            _ if !tree.legacy_mode && (modes.len() > 1 || modes.contains(&None)) => Vec::new(),
            Mode::Percent => vec![family.percentages(&allotments)],
            Mode::Weight => vec![family.division("Weight", Unit::Weight, None, |child| Part {
                most: 10_000 * ONE,
                ..Part::new(child.node, number(tree, child, label, Mode::Weight))
            })],
            Mode::Absolute => {
                (0..tree.cluster.types.len().min(Amounts::TYPES)).filter_map(|index| family.amounts(index)).collect()
            }
        }
    };
    labels(tree, parent).into_iter().flat_map(on_label).collect()
}

struct Family<'t, 'a> {
    tree: &'t Tree<'a>,
    parent: &'t Queue<'a>,
    label: &'a str,
}

impl<'a> Family<'_, 'a> {
    fn division(&self, title: &str, unit: Unit, whole: Option<i64>, part: impl Fn(&Queue<'a>) -> Part) -> Division {
        Division {
            title: if self.label.is_empty() { title.to_owned() } else { format!("{title} on {}", self.label) },
            field: label_field(self.label, CAPACITY),
            unit,
            whole,
            for_everyone: self.label.is_empty(),
            parts: self.tree.children(self.parent).map(part).collect(),
        }
    }

    fn percentages(&self, allotments: &[Allotment]) -> Division {
        let (tree, label) = (self.tree, self.label);
        let of_cluster = f64::from(allotments[self.parent.node.id].of_cluster.0);
        let mut division = self.division("Capacity", Unit::Percent, Some(HUNDRED), |child| {
            let ceiling = f64::from(allotments[child.node.id].of_cluster.1) / of_cluster;
            // Rounded, so that the scheduler's single precision does not leave 59.999998.
            let most = if label.is_empty() && ceiling < 1.0 {
                (ceiling * 10_000.0 + 0.01) as i64 * (ONE / 100)
            } else {
                HUNDRED
            };
            Part { most, ..Part::new(child.node, number(tree, child, label, Mode::Percent)) }
        });
        let has_capacity =
            |own: &Partition| own.min.fraction > 0.0 || own.min.weight.is_some() || own.min.looks_absolute;
        if division.sum() == 0 && !tree.partition(self.parent, label).is_some_and(has_capacity) {
            division.whole = Some(0);
        }
        division
    }

    fn amounts(&self, index: usize) -> Option<Division> {
        let (tree, label) = (self.tree, self.label);
        let resource = tree.cluster.shared_name(index);
        let counted = |amounts: Amounts| amounts[index].saturating_mul(unit_of(resource));
        let min = |queue: &Queue| tree.partition(queue, label).map_or(0, |own| counted(own.min.absolute));
        let mut division =
            self.division(Division::title_of(resource), Unit::Amount(resource.to_owned()), None, |child| {
                let most = tree.partition(child, label).map(|own| counted(own.ceiling)).filter(|most| *most > 0);
                let least = tree.children(child).map(min).fold(0, i64::saturating_add);
                Part { least, most: most.unwrap_or(i64::MAX), ..Part::new(child.node, min(child)) }
            });
        division.whole = match self.parent.node.is_root() {
            // The root's children may ask for more than the cluster has today.
            true => {
                (label.is_empty() && tree.cluster.knows_size()).then(|| counted(tree.cluster.size).max(division.sum()))
            }
            false => Some(min(self.parent)).filter(|whole| *whole > 0 || tree.dominant),
        };
        division.for_everyone &= index <= VCORES;
        (index <= VCORES || division.sum() > 0 || division.whole > Some(0)).then_some(division)
    }
}
