//! Writes `docs/rules.md` and `docs/fields.md` from the rules and catalogues, and fails when they are out of date.

use std::{fs, path::Path};

use queuewright_schema::{
    Document, NodeKind, Rule, SchedulerKind,
    catalogue::{AppliesTo, Field, Inheritance, Shape},
    locks, value, wrapper,
};

const UPDATE: &str = "QUEUEWRIGHT_UPDATE_DOCS";

fn assert_current(name: &str, body: &str) {
    let command = format!("{UPDATE}=1 cargo test -p queuewright-schema --test schema reference");
    let text = format!("<!-- Generated. To update it, run: {command} -->\n\n{body}");
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../docs").join(name);
    if std::env::var_os(UPDATE).is_some() {
        fs::write(&path, &text).unwrap();
    }
    assert!(fs::read_to_string(path).unwrap_or_default() == text, "docs/{name} is out of date. Run: {command}");
}

fn row(cells: &[&str]) -> String {
    let cells: Vec<_> = cells.iter().map(|cell| cell.replace('|', "\\|").replace('\n', " ")).collect();
    format!("| {} |\n", cells.join(" | "))
}

fn table_head(titles: &[&str]) -> String {
    row(titles) + &row(&vec!["---"; titles.len()])
}

fn rule_section(title: &str, rules: &[&Rule]) -> String {
    let rows = rules.iter().map(|rule| {
        let severity = if rule.fatal { "danger, fatal" } else { rule.severity.as_str() };
        row(&[&format!("<a id=\"{0}\"></a>`{0}`", rule.id), severity, rule.explanation])
    });
    format!("\n## {title}\n\n{}{}", table_head(&["Rule", "Severity", "What it finds"]), rows.collect::<String>())
}

#[test]
fn the_rule_reference_is_current() {
    let mut text = "# Rules\n\nEvery problem names one of these rules.\n\n".to_owned();
    text += &table_head(&["Severity", "Meaning", "In a change"]);
    text +=
        &row(&["error", "The scheduler would refuse it: at validation, at reload or at its next start.", "Blocks it."]);
    text += &row(&["danger, fatal", "The scheduler would take it, and then hang or crash.", "Blocks it, if new."]);
    text += &row(&[
        "danger",
        "The scheduler would take it, and then lose work or do the opposite of what is written.",
        "If new, needs a reason and one more approval.",
    ]);
    text += &row(&["warning", "Probably a mistake.", "Is shown."]);
    let shared = [&[&Document::TOO_LARGE, &locks::LOCKED][..], wrapper::RULES, queuewright_schema::unified::RULES];
    text += &rule_section("All schedulers", &shared.concat());
    for kind in SchedulerKind::ALL {
        text += &rule_section(kind.scheduler().title(), &kind.scheduler().rules());
        if let Some(guide) = kind.scheduler().settings() {
            text += &rule_section(&format!("{}'s ConfigMap settings", kind.scheduler().title()), guide.rules);
        }
    }
    text += &rule_section("Placement constraints", queuewright_schema::constraints::RULES);
    assert_current("rules.md", &text);
}

#[test]
fn no_scheduler_has_two_rules_of_one_name() {
    for kind in SchedulerKind::ALL {
        let mut ids: Vec<_> = kind.scheduler().rules().iter().map(|rule| rule.id).collect();
        ids.sort_unstable();
        assert_eq!(ids.windows(2).find(|pair| pair[0] == pair[1]), None);
    }
}

#[test]
fn the_field_reference_is_current() {
    let mut text =
        "# Fields\n\nThese are the names that `queuewright set` and the API's edits take. `N` is a list item's \
                    number, counted from 0.\nThe settings belong to the queue with the empty name.\n"
            .to_owned();
    for kind in SchedulerKind::ALL {
        let mut described = Vec::new();
        for (node_kind, word) in [(NodeKind::Queue, "queues"), (NodeKind::Settings, "settings")] {
            text += &format!("\n## {}: {word}\n\n", kind.scheduler().title());
            text += &table_head(&["Field", "Value", "Default", "Meaning"]);
            text += &member_rows(kind.scheduler().catalogue().fields_of(node_kind), "", &mut described);
        }
        if let Some(guide) = kind.scheduler().settings() {
            text += &format!("\n## {}: ConfigMap settings\n\n", kind.scheduler().title());
            text += "A proposal names these under [`settings`](health.md#the-schedulers-settings).\n\n";
            text += &table_head(&["Key", "Value", "Default", "Meaning"]);
            text += &member_rows(guide.fields(), "", &mut described);
        }
    }
    assert_current("fields.md", &text);
}

/// `described` has the first member of each object so far with the object's name, since objects recur.
fn member_rows(holder: Field, prefix: &str, described: &mut Vec<(Field, String)>) -> String {
    let named = holder.members().filter(|(_, field)| !field.structural).map(|(key, field)| (key.to_owned(), field));
    let patterned = holder.pattern_members().filter_map(|field| Some((field.key_template.clone()?, field)));
    let others =
        holder.others().map(|field| (field.key_template.clone().unwrap_or_else(|| "<name>".to_owned()), field));
    let rows = named.chain(patterned).chain(others).map(|(key, field)| {
        let name = format!("{prefix}{key}");
        let (object, object_name) = match field.others().filter(|_| field.shape == Shape::Array) {
            Some(item) => (item, format!("{name}.N")),
            None => (field, name.clone()),
        };
        let first = object.members().next().map(|(_, first)| first);
        let earlier =
            described.iter().find(|(member, _)| Some(*member) == first).map(|(_, name)| format!("as `{name}`"));
        let default =
            field.default.as_ref().map(|default| format!("`{}`", value::to_text(default))).unwrap_or_default();
        let own = row(&[
            &format!("`{name}`"),
            &earlier.clone().unwrap_or_else(|| expected(field)),
            &default,
            &meaning(field),
        ]);
        if earlier.is_some() || object.shape != Shape::Object {
            return own;
        }
        described.extend(first.map(|first| (first, object_name.clone())));
        let members = member_rows(object, &format!("{object_name}."), described);
        if meaning(field).is_empty() { members } else { own + &members }
    });
    rows.collect()
}

fn expected(field: Field) -> String {
    let shape = match field.shape {
        _ if !field.choices.is_empty() => return format!("`{}`", field.choices.join("`, `")),
        Shape::String => "text",
        Shape::Integer => "a whole number",
        Shape::Number => "a number",
        Shape::Boolean => "`true`, `false`",
        Shape::Array => "a list",
        Shape::Object => "a map",
    };
    field.expects.clone().unwrap_or_else(|| shape.to_owned())
}

fn meaning(field: Field) -> String {
    let notes = [
        Some(field.help.clone()).filter(|help| !help.is_empty()),
        field.unit.as_ref().map(|unit| format!("Unit: {unit}.")),
        match &field.inheritance {
            Inheritance::None => None,
            Inheritance::All => Some("Inherited.".to_owned()),
            Inheritance::Only(values) => Some(format!("Only `{}` is inherited.", values.join("`, `"))),
        },
        match field.applies_to {
            AppliesTo::All => None,
            AppliesTo::Leaf => Some("Leaves only.".to_owned()),
            AppliesTo::Parent => Some("Parents only.".to_owned()),
            AppliesTo::NonRoot => Some("Not on the root.".to_owned()),
        },
        field.needs_restart.then(|| "Needs a restart.".to_owned()),
        field.since.map(|version| format!("Since {version}.")),
        field.until.map(|version| format!("Until {version}.")),
    ];
    notes.into_iter().flatten().collect::<Vec<_>>().join(" ")
}
