//! A constraint as a form: groups of conditions, of which all or any must hold.

use leptos::prelude::*;
use queuewright_schema::constraints::{Attribute, Constraint, Count, Namespace, PARTITION, Scope, UNBOUNDED};

use crate::ui::{Button, IconButton, Select, Variant, icons, options};

const KINDS: [(&str, &str); 6] = [
    ("notin", "Away from"),
    ("in", "Beside"),
    ("cardinality", "Count of"),
    ("equal", "Attribute is"),
    ("unequal", "Attribute is not"),
    ("partition", "Partition is"),
];

/// One part of the tree, by the indices that lead to it. Inputs read through it, and so keep their focus.
#[derive(Clone, Copy)]
struct Part {
    tree: Signal<Constraint>,
    on_change: Callback<Constraint>,
    path: StoredValue<Vec<usize>>,
}

fn members(constraint: &mut Constraint) -> Option<&mut Vec<Constraint>> {
    match constraint {
        Constraint::And(children) | Constraint::Or(children) => Some(children),
        _ => None,
    }
}

impl Part {
    fn get(self) -> Constraint {
        let (tree, path) = (self.tree.get(), self.path.get_value());
        path.iter().try_fold(&tree, |part, &index| part.children().get(index)).cloned().unwrap_or(Constraint::ALWAYS)
    }

    fn update(self, alter: impl FnOnce(&mut Constraint)) {
        let mut tree = self.tree.get_untracked();
        if let Some(part) =
            self.path.get_value().iter().try_fold(&mut tree, |part, &index| members(part)?.get_mut(index))
        {
            alter(part);
        }
        self.on_change.run(tree);
    }

    fn child(self, index: usize) -> Self {
        Self { path: StoredValue::new([self.path.get_value(), vec![index]].concat()), ..self }
    }

    fn kind(self) -> &'static str {
        match self.get() {
            Constraint::And(_) => "and",
            Constraint::Or(_) => "or",
            Constraint::Count(Count { min: 0, max: 0, .. }) => "notin",
            Constraint::Count(Count { min: 1, max: UNBOUNDED, .. }) => "in",
            Constraint::Count(_) => "cardinality",
            Constraint::Attribute(test) if test.is_partition() => "partition",
            Constraint::Attribute(test) if test.equal => "equal",
            Constraint::Attribute(_) => "unequal",
        }
    }

    fn count(self) -> Count {
        as_count(&self.get())
    }

    fn attribute(self) -> Attribute {
        as_attribute(&self.get())
    }

    fn set_count(self, alter: impl FnOnce(&mut Count)) {
        self.update(|part| {
            let mut count = as_count(part);
            alter(&mut count);
            *part = Constraint::Count(count);
        });
    }

    fn set_attribute(self, alter: impl FnOnce(&mut Attribute)) {
        self.update(|part| {
            let mut test = as_attribute(part);
            alter(&mut test);
            *part = Constraint::Attribute(test);
        });
    }

    fn set_kind(self, kind: &str) {
        match kind {
            "notin" => self.set_count(|count| (count.min, count.max) = (0, 0)),
            "in" => self.set_count(|count| (count.min, count.max) = (1, UNBOUNDED)),
            "cardinality" => self.set_count(|count| (count.min, count.max) = (0, 1)),
            "partition" => self.set_attribute(|test| *test = Attribute::new(PARTITION, true, &test.value)),
            _ => self.set_attribute(|test| {
                *test = Attribute::new(if test.is_partition() { "" } else { &test.name }, kind == "equal", &test.value);
            }),
        }
    }
}

fn as_count(constraint: &Constraint) -> Count {
    match constraint {
        Constraint::Count(count) => count.clone(),
        _ => Count::new("", Scope::Node, Namespace::Own, 0, 0),
    }
}

fn as_attribute(constraint: &Constraint) -> Attribute {
    match constraint {
        Constraint::Attribute(test) => test.clone(),
        _ => Attribute::new("", true, ""),
    }
}

/// A condition that is yet to be filled in.
pub fn blank() -> Constraint {
    Constraint::Count(as_count(&Constraint::ALWAYS))
}

/// `tree` must be a group.
#[component]
pub fn Builder(#[prop(into)] tree: Signal<Constraint>, #[prop(into)] on_change: Callback<Constraint>) -> impl IntoView {
    group(Part { tree, on_change, path: StoredValue::new(Vec::new()) })
}

fn group(part: Part) -> AnyView {
    let size = Memo::new(move |_| part.get().children().len());
    let add = move |new: Constraint| part.update(|group| _ = members(group).map(|children| children.push(new)));
    let join = move |kind: String| {
        part.update(|group| {
            let children = group.children().to_vec();
            *group = if kind == "and" { Constraint::And(children) } else { Constraint::Or(children) };
        });
    };
    let member = move |index: usize| {
        let child = part.child(index);
        let is_group = Memo::new(move |_| matches!(child.kind(), "and" | "or"));
        let remove = move || part.update(|group| _ = members(group).map(|children| children.remove(index)));
        let refusal =
            Signal::derive(move || (size.get() == 1).then(|| "A group needs at least one condition.".to_owned()));
        view! {
            <div class="builder-member" role="group" aria-label=format!("Condition {}", index + 1)>
                {move || if is_group.get() { untrack(|| group(child)) } else { untrack(|| condition(child)) }}
                <IconButton icon=icons::LuX label="Remove condition" refusal on_press=remove />
            </div>
        }
    };
    let subgroup =
        move || if part.kind() == "and" { Constraint::Or(vec![blank()]) } else { Constraint::And(vec![blank()]) };
    view! {
        <div class="builder-group">
            <div class="row">
                <Select label="Combination" options=options(&[("and", "All of"), ("or", "Any of")]) value=text(move || part.kind().to_owned()) on_select=join />
                <Button small=true variant=Variant::Quiet icon=icons::LuPlus on_press=move || add(blank())>"Condition"</Button>
                <Button small=true variant=Variant::Quiet icon=icons::LuPlus on_press=move || add(subgroup())>"Group"</Button>
            </div>
            <For each=move || 0..size.get() key=|index| *index children=member />
        </div>
    }
    .into_any()
}

fn condition(part: Part) -> AnyView {
    let kind = Memo::new(move |_| part.kind());
    let is_count = Memo::new(move |_| matches!(part.get(), Constraint::Count(_)));
    view! {
        <div class="row builder-condition">
            <Select label="Kind" options=options(&KINDS) value=text(move || kind.get().to_owned()) on_select=move |kind: String| part.set_kind(&kind) />
            {move || if is_count.get() { count_inputs(part, kind) } else { attribute_inputs(part, kind) }}
        </div>
    }
    .into_any()
}

fn count_inputs(part: Part, kind: Memo<&'static str>) -> AnyView {
    let namespaces =
        Namespace::ALL.map(|namespace| (namespace.as_str().to_owned(), namespace.in_words().to_owned())).to_vec();
    let scopes = Scope::ALL.map(|scope| (scope.as_str().to_owned(), format!("on the {}", scope.as_str()))).to_vec();
    let set_namespace = move |word: String| {
        part.set_count(|count| {
            count.counter.namespace =
                Namespace::ALL.into_iter().find(|known| known.as_str() == word).unwrap_or(Namespace::Own)
        });
    };
    let set_scope = move |word: String| {
        part.set_count(|count| count.counter.scope = if word == "node" { Scope::Node } else { Scope::Rack })
    };
    // Taken when they are left, since half a number can mean another kind.
    let bound = move |label: &'static str, open: u32, field: fn(&mut Count) -> &mut u32| {
        let shown = move || {
            Some(*field(&mut part.count()))
                .filter(|&bound| bound != UNBOUNDED)
                .map(|bound| bound.to_string())
                .unwrap_or_default()
        };
        let take = move |event| {
            part.set_count(|count| *field(count) = event_target_value(&event).parse().unwrap_or(open).min(UNBOUNDED))
        };
        view! { <input class="input" type="number" min="0" aria-label=label placeholder="any" prop:value=shown on:change=take /> }
    };
    view! {
        {input("Tag", text(move || part.count().counter.tag), Callback::new(move |tag| part.set_count(|count| count.counter.tag = tag)))}
        <Select label="Whose containers" options=namespaces value=text(move || part.count().counter.namespace.as_str().to_owned()) on_select=set_namespace />
        <Select label="Scope" options=scopes value=text(move || part.count().counter.scope.as_str().to_owned()) on_select=set_scope />
        <Show when=move || kind.get() == "cardinality">
            <span class="row nowrap">"is" {bound("Minimum", 0, |count| &mut count.min)} "to" {bound("Maximum", UNBOUNDED, |count| &mut count.max)}</span>
        </Show>
    }
    .into_any()
}

fn attribute_inputs(part: Part, kind: Memo<&'static str>) -> AnyView {
    let set_name = Callback::new(move |name| part.set_attribute(|test| test.name = name));
    let set_value =
        Callback::new(move |value| part.set_attribute(|test| (test.value, test.ignored) = (value, Vec::new())));
    view! {
        <Show when=move || kind.get() != "partition">{input("Attribute", text(move || part.attribute().name), set_name)}</Show>
        {input("Value", text(move || part.attribute().value), set_value)}
    }
    .into_any()
}

fn text(read: impl Fn() -> String + Send + Sync + 'static) -> Signal<String> {
    Signal::derive(read)
}

fn input(label: &'static str, value: Signal<String>, on_input: Callback<String>) -> impl IntoView {
    view! {
        <input class="input" aria-label=label placeholder=label.to_lowercase() spellcheck="false" prop:value=value on:input=move |event| on_input.run(event_target_value(&event)) />
    }
}
