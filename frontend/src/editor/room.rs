//! The part of a structure dialog that makes room for a queue among its siblings, or hands its share on.

use leptos::prelude::*;
use queuewright_schema::form::{Room, Shift, Wishes};

use crate::ui::{Prose, Select, count, unique_id};

const SHIFTS_SHOWN: usize = 8;

/// `room` is the last that could be worked out, so that the fields stay while a mistake is mended.
pub fn room_fields(room: Memo<Room>, wishes: RwSignal<Wishes>) -> impl IntoView {
    let titles = move || room.read().claims.iter().map(|(title, _)| title.clone()).collect::<Vec<_>>();
    let claim = move |title: String| {
        let (id, title) = (unique_id(), StoredValue::new(title));
        let suggested = move || {
            room.read().claims.iter().find(|(own, _)| *own == *title.read_value()).map(|(_, words)| words.clone())
        };
        view! {
            <div class="form-field">
                <label for=id.clone()>{title.get_value()}</label>
                <input
                    class="input"
                    id=id
                    autocomplete="off"
                    placeholder=suggested
                    prop:value=wishes.read_untracked().amounts.get(&*title.read_value()).cloned().unwrap_or_default()
                    on:input=move |event| _ = wishes.write().amounts.insert(title.get_value(), event_target_value(&event))
                />
            </div>
        }
    };
    let partners = Memo::new(move |_| {
        let all = (String::new(), "All its siblings, in proportion".to_owned());
        std::iter::once(all)
            .chain(room.read().partners.iter().map(|path| (path.clone(), path.clone())))
            .collect::<Vec<_>>()
    });
    let partner = move || {
        let (id, label) = (
            unique_id(),
            if room.read_untracked().claims.is_empty() { "Give its share to" } else { "Take what is lacking from" },
        );
        let value = Signal::derive(move || wishes.read().partner.clone().unwrap_or_default());
        let choose = move |path: String| wishes.write().partner = Some(path).filter(|path| !path.is_empty());
        view! { <div class="form-field"><label for=id.clone()>{label}</label><Select attr:id=id label options=partners value on_select=choose /></div> }
    };
    let shifts = move || {
        let room = room.read();
        let line = |Shift { queue, title, before, after }: Shift| {
            view! { <tr><th scope="row" class="path ellipsis">{queue}</th><td class="muted">{title}</td><td>{format!("{before} → {after}")}</td></tr> }
        };
        let more = room.shifts.len().saturating_sub(SHIFTS_SHOWN);
        let lines = room.shifts.iter().take(SHIFTS_SHOWN).cloned().map(line).collect_view();
        (!room.shifts.is_empty()).then(|| view! {
            <table class="shifts" aria-label="Siblings that change">
                <tbody>{lines}{(more > 0).then(|| view! { <tr><td class="muted" colspan="3">{format!("and {}", count(more, "more value"))}</td></tr> })}</tbody>
            </table>
        })
    };
    view! {
        <div class="field-pair"><For each=titles key=Clone::clone children=claim /></div>
        <Show when=move || room.with(|room| room.partners.len() > 1 && !room.shifts.is_empty()) || wishes.read().partner.is_some()>{partner()}</Show>
        {shifts}
        {move || room.get().mended.into_iter().map(|text| view! { <p class="muted"><Prose text /></p> }).collect_view()}
    }
}
