//! Who did what, and when.

use leptos::prelude::*;
use queuewright_schema::wire::{AuditEntry, Timestamp};

use crate::{
    api, links,
    query::paged,
    ui::{Badge, Empty, Icon, MomentField, Page, SelectField, Table, TextField, Tone, full_time, icons, options},
};

const OVERRIDE: &str = "change.overridden";

const ACTIONS: &[(&str, &str)] = &[
    ("", "Everything"),
    ("change.", "Changes"),
    ("change.approved", "Approvals"),
    ("change.went_live", "Applies"),
    (OVERRIDE, "Emergency overrides"),
    ("cluster.drift", "Drift"),
    ("cluster.policy", "Policy"),
    ("console.", "Pauses"),
    ("user.", "Users"),
    ("token.", "Tokens"),
];

#[component]
pub fn AuditPage() -> impl IntoView {
    view! { <Page title="Audit log"><div class="card">{audit_log("/audit".to_owned())}</div></Page> }
}

pub fn audit_log(path: String) -> impl IntoView {
    let [actor, action, text] = [(); 3].map(|()| RwSignal::new(String::new()));
    let [from, until] = [(); 2].map(|()| RwSignal::new(None::<Timestamp>));
    let filter = Memo::new(move |_| {
        let time = |time: RwSignal<Option<Timestamp>>| time.get().map(|time| time.to_string()).unwrap_or_default();
        let parts = [
            ("actor", actor.get()),
            ("action", action.get()),
            ("text", text.get()),
            ("from", time(from)),
            ("until", time(until)),
        ];
        let given = parts.iter().filter(|(_, value)| !value.trim().is_empty());
        given.map(|(key, value)| format!("{key}={}", links::encode(value.trim()))).collect::<Vec<_>>().join("&")
    });
    let path = StoredValue::new(path);
    let list = move || {
        let route = format!("{}?{}", path.read_value(), filter.get());
        paged(move || route.clone(), table)
    };
    view! {
        <div class="audit-filter" role="search">
            <TextField label="Who" value=actor optional=true />
            <SelectField label="What" options=options(ACTIONS) value=action />
            <TextField label="Detail contains" value=text optional=true />
            <MomentField label="From" hint="" value=from />
            <MomentField label="Until" hint="" value=until />
            <a class="button" rel="external" download href=move || api::url(&format!("{}.csv?{}", path.read_value(), filter.get()))>
                <Icon icon=icons::LuDownload />"Export CSV"
            </a>
        </div>
        {list}
    }
}

fn table(entries: &[AuditEntry]) -> AnyView {
    if entries.is_empty() {
        return view! { <Empty icon=icons::LuSearchX title="No entries match" text="Everything that people and the console do is recorded here." /> }.into_any();
    }
    let row = |entry: AuditEntry| {
        let change = entry.cluster.as_ref().zip(entry.change).map(|(cluster, change)| {
            view! { " "<a href=links::change(cluster, change)>{format!("#{change}")}</a> }
        });
        let action = match entry.action.as_str() {
            OVERRIDE => view! { <Badge tone=Tone::Danger>"Emergency override"</Badge> }.into_any(),
            _ => view! { <code>{entry.action}</code> }.into_any(),
        };
        view! {
            <tr>
                <td class="muted">{full_time(entry.at)}</td>
                <td>
                    {entry.actor.unwrap_or_else(|| "Queuewright".to_owned())}
                    {entry.token.map(|token| view! { <span class="muted">{format!(" with token {token}")}</span> })}
                </td>
                <td>{action}</td>
                <td>{entry.cluster}{change}</td>
                <td class="wide">{entry.detail}</td>
            </tr>
        }
    };
    let rows = entries.iter().cloned().map(row).collect_view();
    view! { <Table columns=&["When", "Who", "What", "Where", "Detail"]>{rows}</Table> }.into_any()
}
