//! The policy's two lists: owners of subtrees, and freezes.

use leptos::prelude::*;
use queuewright_schema::wire::{Freeze, Owners};

use crate::ui::{Button, Chips, IconButton, SelectField, TextField, icons, options};

/// An entry while it is edited. Two are equal only if they are the same entry.
pub trait Row: Copy + Eq + std::hash::Hash + Send + Sync + 'static {
    const TITLE: &str;
    const HINT: &str;
    const NOUN: &str;

    fn blank() -> Self;

    fn fields(self) -> AnyView;
}

pub fn rows<R: Row>(list: RwSignal<Vec<R>>) -> impl IntoView {
    // A new entry's signals must outlive the button's event.
    let owner = Owner::current().unwrap_or_default();
    let row = move |row: R| {
        view! {
            <div class="policy-row">
                <div class="stack tight">{row.fields()}</div>
                <IconButton icon=icons::LuTrash2 label=format!("Remove {}", R::NOUN) on_press=move || list.write().retain(|other| *other != row) />
            </div>
        }
    };
    view! {
        <section class="stack tight" aria-label=R::TITLE>
            <h3>{R::TITLE}</h3>
            <p class="hint">{R::HINT}</p>
            <For each=move || list.get() key=|row| *row children=row />
            <div><Button small=true icon=icons::LuPlus on_press=move || list.write().push(owner.with(R::blank))>{format!("Add {}", R::NOUN)}</Button></div>
        </section>
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct OwnersRow {
    queue: RwSignal<String>,
    users: RwSignal<Vec<String>>,
    groups: RwSignal<Vec<String>>,
}

impl OwnersRow {
    pub fn new(owners: Owners) -> Self {
        Self {
            queue: RwSignal::new(owners.queue),
            users: RwSignal::new(owners.users),
            groups: RwSignal::new(owners.groups),
        }
    }

    pub fn value(&self) -> Owners {
        Owners {
            queue: self.queue.get_untracked(),
            users: self.users.get_untracked(),
            groups: self.groups.get_untracked(),
        }
    }
}

impl Row for OwnersRow {
    const TITLE: &str = "Owners";
    const HINT: &str = "One owner has to approve whatever takes effect in a queue or below it, also where a change \
                        edits only its neighbours. Owners need the approver role.";
    const NOUN: &str = "owners";

    fn blank() -> Self {
        Self::new(Owners::default())
    }

    fn fields(self) -> AnyView {
        let names = |label: &'static str, items: RwSignal<Vec<String>>| {
            view! { <div class="form-field"><span class="label">{label}</span><Chips label items on_change=move |names| items.set(names) /></div> }
        };
        view! {
            <div class="columns">
                <TextField label="Queue" value=self.queue />
                {names("Users", self.users)}
                {names("Groups", self.groups)}
            </div>
        }
        .into_any()
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FreezeRow {
    reason: RwSignal<String>,
    repeats: RwSignal<String>,
    time_zone: RwSignal<String>,
    ends: [End; 2],
}

/// The start or the end of a freeze, in both of its forms.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct End {
    moment: RwSignal<String>,
    day: RwSignal<String>,
    time: RwSignal<String>,
}

const DAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const WEEKLY: &str = "weekly";

impl FreezeRow {
    pub fn new(freeze: Freeze) -> Self {
        let end = |text: &str| {
            let (moment, (day, time)) = text.split_once(' ').map_or((text, (DAYS[0], "")), |weekly| ("", weekly));
            let [moment, day, time] = [moment, day, time].map(|part| RwSignal::new(part.to_owned()));
            End { moment, day, time }
        };
        Self {
            repeats: RwSignal::new(if freeze.from.contains(' ') { WEEKLY } else { "once" }.to_owned()),
            ends: [end(&freeze.from), end(&freeze.until)],
            reason: RwSignal::new(freeze.reason),
            time_zone: RwSignal::new(freeze.time_zone),
        }
    }

    pub fn value(&self) -> Freeze {
        let [from, until] = self.ends.map(|end| match self.repeats.read_untracked().as_str() {
            WEEKLY => format!("{} {}", end.day.get_untracked(), end.time.get_untracked()),
            _ => end.moment.get_untracked(),
        });
        Freeze { reason: self.reason.get_untracked(), from, until, time_zone: self.time_zone.get_untracked() }
    }
}

impl Row for FreezeRow {
    const TITLE: &str = "Freezes";
    const HINT: &str = "Approved changes wait until the freeze is over. Repairs, such as reverting drift, do not.";
    const NOUN: &str = "freeze";

    fn blank() -> Self {
        let settings = js_sys::Intl::DateTimeFormat::default().resolved_options();
        let own_zone = js_sys::Reflect::get(&settings, &"timeZone".into()).ok().and_then(|zone| zone.as_string());
        let (from, until) = ("Friday 16:00".to_owned(), "Monday 08:00".to_owned());
        Self::new(Freeze { reason: String::new(), from, until, time_zone: own_zone.unwrap_or_default() })
    }

    fn fields(self) -> AnyView {
        let end = move |(label, end): (&'static str, End)| match self.repeats.read().as_str() {
            WEEKLY => view! {
                <SelectField label options=options(&DAYS.map(|day| (day, day))) value=end.day />
                <TextField label=format!("{label} (time)") kind="time" value=end.time />
            }
            .into_any(),
            _ => view! { <TextField label kind="datetime-local" value=end.moment /> }.into_any(),
        };
        view! {
            <div class="columns">
                <TextField label="Reason" value=self.reason />
                <SelectField label="Repeats" options=options(&[(WEEKLY, "Every week"), ("once", "Once")]) value=self.repeats />
                <TextField label="Time zone" value=self.time_zone />
            </div>
            <div class="columns policy-ends">{move || ["From", "Until"].into_iter().zip(self.ends).map(end).collect_view()}</div>
        }
        .into_any()
    }
}
