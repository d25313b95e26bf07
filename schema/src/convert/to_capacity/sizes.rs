//! Weights and maximums in the simplest form that keeps them.

use crate::{
    convert::plan::{Aspect, Cap, Caps, Limits, Plan, ROOT},
    hadoop::{Amounts, Cluster, MEMORY, VCORES},
};

/// A capacity of nothing would get no maximum either as a vector, and leave children nothing to add up to as a percentage.
const LEAST: f32 = 0.0001;
const HEAVIEST: f32 = 10_000.0;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Form {
    /// All that 3.3 has.
    Percentages,
    /// With maximums as percentages.
    Weights,
    /// A weight and a maximum for each resource, with legacy mode off.
    Vectors,
}

#[derive(Clone, Default)]
struct Size {
    capacity: Option<String>,
    maximum: Option<String>,
    closed: bool,
    /// The guarantee and the maximum as fractions of the cluster, as the scheduler works them out from percentages.
    of_cluster: (f32, f32),
}

pub(super) struct Sizes {
    pub form: Form,
    caps: Vec<Caps>,
    sizes: Vec<Size>,
}

/// The Fair Scheduler rejects every job of such a leaf.
pub(super) fn leaves_no_room(plan: &Plan, limits: &Limits) -> bool {
    [MEMORY, VCORES].iter().any(|&resource| limits.caps[resource].at(plan.cluster.size[resource]) == 0)
}

fn fraction(cap: Cap, size: i64) -> f64 {
    match cap {
        Cap::Fraction(fraction) => fraction,
        _ => (cap.at(size).max(1) as f64 / size as f64).min(1.0),
    }
}

/// To four decimals.
fn rounded(percent: f64) -> f32 {
    (((percent * 1e4).round() / 1e4) as f32).clamp(LEAST, 100.0)
}

/// What is not the same fraction of each resource needs a vector.
fn is_uniform(caps: &Caps, cluster: &Cluster) -> bool {
    !matches!(caps[MEMORY], Cap::Amount(_)) && caps.iter().take(cluster.types.len()).all(|cap| *cap == caps[MEMORY])
}

fn vector(cluster: &Cluster, entry: impl Fn(usize) -> String) -> String {
    let types = cluster.types.iter().take(Amounts::TYPES).enumerate();
    let entries: Vec<_> = types
        .map(|(resource, name)| format!("{}={}", if resource == MEMORY { "memory" } else { name }, entry(resource)))
        .collect();
    format!("[{}]", entries.join(","))
}

impl Sizes {
    pub fn new(plan: &mut Plan, modern: bool) -> Self {
        let caps = plan.binding_caps();
        let form = if modern { Form::Weights } else { Form::Percentages };
        let mut sizes =
            Self { form, sizes: vec![Size { of_cluster: (1.0, 1.0), ..Size::default() }; caps.len()], caps };
        sizes.divide(plan);
        let is_simple = |(queue, size): (&crate::convert::plan::Queue, &Size)| {
            let uniform =
                queue.template.iter().chain([&queue.limits]).all(|limits| is_uniform(&limits.caps, plan.cluster));
            uniform && queue.weights[MEMORY] == queue.weights[VCORES] && size.of_cluster.0 <= size.of_cluster.1
        };
        if modern && !plan.queues.iter().zip(&sizes.sizes).all(is_simple) {
            sizes.form = Form::Vectors;
            sizes.divide(plan);
            plan.approximated(None, Aspect::Queue, "To keep each maximum as it is, `legacy-queue-mode.enabled` is off and cores are counted. A running Capacity Scheduler needs a restart for that.");
        }
        sizes.remark(plan);
        sizes
    }

    fn divide(&mut self, plan: &Plan) {
        for (parent, queue) in plan.queues.iter().enumerate().filter(|(_, queue)| !queue.children.is_empty()) {
            let weights =
                |resource: usize| queue.children.iter().map(move |&child| plan.queues[child].weights[resource]);
            let scale = [MEMORY, VCORES].map(|resource| (weights(resource).fold(0.0, f32::max) / HEAVIEST).max(1.0));
            let total: f64 = weights(MEMORY).map(f64::from).sum();
            let part =
                |weight: f32| if total > 0.0 { f64::from(weight) / total } else { 1.0 / queue.children.len() as f64 };
            // Rounding each by itself would add up among thousands of siblings, so the running sum is rounded instead.
            let (mut exact, mut written) = (0.0, 0.0);
            for &child in &queue.children {
                exact += part(plan.queues[child].weights[MEMORY]) * 100.0;
                let percent = rounded(exact - written);
                written += f64::from(percent);
                let own = &plan.queues[child];
                let weight = |resource: usize| {
                    let column = usize::from(resource == VCORES);
                    (own.weights[column] / scale[column])
                        .clamp(if self.form == Form::Vectors { LEAST } else { 0.0 }, HEAVIEST)
                };
                let capacity = match self.form {
                    Form::Percentages => percent.to_string(),
                    Form::Vectors if weight(MEMORY) != weight(VCORES) => {
                        vector(plan.cluster, |resource| format!("{}w", weight(resource)))
                    }
                    _ => format!("{}w", weight(MEMORY)),
                };
                let (maximum, of_cluster) = self.maximum_below(plan, parent, self.caps[child], percent);
                self.sizes[child] = Size {
                    capacity: Some(capacity),
                    maximum,
                    closed: !own.is_parent && leaves_no_room(plan, &own.limits),
                    of_cluster,
                };
            }
        }
    }

    /// The maximum of a child with these caps and this percentage of its parent, and its fractions of the cluster.
    fn maximum_below(&self, plan: &Plan, parent: usize, caps: Caps, percent: f32) -> (Option<String>, (f32, f32)) {
        let (size, above) = (plan.cluster.size, self.sizes[parent].of_cluster);
        let guarantee = percent / 100.0 * above.0;
        // The root's own maximum is ignored, so its children have to repeat it.
        let base = if parent == ROOT { Caps::default() } else { self.caps[parent] };
        if self.form == Form::Vectors {
            let entry = |resource: usize| match (caps[resource], base[resource]) {
                (own, above) if own == above => "100%".to_owned(),
                (Cap::Fraction(own), Cap::None | Cap::Fraction(_)) if caps[resource].at(size[resource]) > 1 => {
                    format!("{}%", rounded(own / fraction(base[resource], size[resource]) * 100.0))
                }
                (own, _) => own.at(size[resource]).max(1).to_string(),
            };
            return ((caps != base).then(|| vector(plan.cluster, entry)), (guarantee, 1.0));
        }
        let mut maximum = rounded(fraction(caps[MEMORY], size[MEMORY]) / f64::from(above.1) * 100.0);
        if self.form == Form::Percentages && maximum / 100.0 * above.1 < guarantee {
            // 3.3 refuses a maximum below the guarantee.
            maximum = rounded(f64::from(guarantee / above.1) * 100.0 + 0.0002);
        }
        let maximum = if caps[MEMORY] == base[MEMORY] { 100.0 } else { maximum };
        ((maximum < 100.0).then(|| maximum.to_string()), (guarantee, maximum / 100.0 * above.1))
    }

    fn remark(&self, plan: &mut Plan) {
        let cluster = plan.cluster;
        if plan.queues[ROOT].limits.caps != Caps::default() {
            plan.approximated(
                ROOT,
                Aspect::Maximum,
                "The root can have no maximum, so each of its children has it instead.",
            );
        }
        for (index, size) in self.sizes.iter().enumerate().skip(1) {
            let queue = plan.queues[index].clone();
            let capacity = size.capacity.as_deref().unwrap_or_default();
            let is_adjusted = queue.weights != [queue.written_weight.max(0.0); 2];
            if is_adjusted {
                let share = Cluster::memory_words(queue.guaranteed[MEMORY]);
                plan.approximated(index, Aspect::Share, format!("The capacity is `{capacity}`, in proportion to the steady share of {share} that minimums and maximums give it at this cluster size."));
            }
            if queue.has_minimum {
                let how = if is_adjusted { "It is worked into the capacity" } else { "The capacity covers it" };
                plan.approximated(index, Aspect::Minimum, format!("{how} at this cluster size, but it does not hold if the cluster shrinks or queues are created beside this one."));
            }
            if size.closed {
                plan.approximated(index, Aspect::Maximum, "The maximum has no memory or no cores, so Fair rejects every job here. The queue is stopped, which does the same.");
            } else if self.form == Form::Percentages && !is_uniform(&queue.limits.caps, cluster) {
                let most = cluster.words(Amounts::from_fn(|resource| {
                    (cluster.size[resource] as f64 * f64::from(size.of_cluster.1)) as i64
                }));
                plan.approximated(index, Aspect::Maximum, format!("Before 3.4 a maximum is one percentage for all resources. It follows memory, and comes to {most} at this cluster size."));
            }
        }
    }

    pub fn capacity(&self, index: usize) -> Option<&str> {
        self.sizes[index].capacity.as_deref()
    }

    pub fn maximum(&self, index: usize) -> Option<&str> {
        self.sizes[index].maximum.as_deref()
    }

    pub fn is_closed(&self, index: usize) -> bool {
        self.sizes[index].closed
    }

    pub fn maximum_of_children(&self, plan: &Plan, index: usize, template: &Limits) -> Option<String> {
        self.maximum_below(plan, index, plan.tighter(template.caps, self.caps[index]), 0.0).0
    }

    /// The capacity and the maximum of the leaves of a managed parent.
    pub fn managed_leaves(&self, plan: &Plan, index: usize, template: &Limits) -> (f32, Option<String>) {
        let caps = plan.tighter(template.caps, self.caps[index]);
        let fitting = rounded(
            fraction(caps[MEMORY], plan.cluster.size[MEMORY]) / f64::from(self.sizes[index].of_cluster.0) * 100.0,
        );
        let percent = fitting.min(10.0);
        (percent, self.maximum_below(plan, index, caps, percent).0)
    }

    /// The `user-limit-factor` that lets one user fill the cluster from this part of a queue, as 3.3 has no "unlimited".
    pub fn whole_cluster_factor(&self, index: usize, part: f32) -> f32 {
        (1.0 / (self.sizes[index].of_cluster.0 * part)).ceil().min(100_000.0)
    }
}
