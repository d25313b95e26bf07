//! The trip to the sign-in provider, and the page that it sends people back to.

use leptos::prelude::*;
use leptos_router::hooks::use_query_map;
use queuewright_schema::wire::{SsoDeparture, SsoReturn, User};

use super::sign_in::Entrance;
use crate::{
    api, links,
    query::Request,
    session,
    ui::{Button, ErrorBanner, Variant, icons},
};

/// Kept by the tab while it is away.
const DESTINATION: &str = "sign-in-destination";
const INVITATION: &str = "sign-in-invitation";

fn keep(key: &str, value: &str) -> Option<()> {
    window().session_storage().ok()??.set_item(key, value).ok()
}

fn take(key: &str) -> Option<String> {
    let storage = window().session_storage().ok()??;
    let value = storage.get_item(key).ok()?;
    storage.remove_item(key).ok()?;
    value.filter(|value| !value.is_empty())
}

/// With the secret of a one-time link, that link's account becomes the one that the provider signs in to.
#[component]
pub fn SingleSignOn(label: String, #[prop(optional)] invitation: String) -> impl IntoView {
    let request = Request::default();
    let leave = move || {
        let here = location().pathname().unwrap_or_default() + &location().search().unwrap_or_default();
        keep(DESTINATION, if invitation.is_empty() { &here } else { "" });
        keep(INVITATION, &invitation);
        request.run(api::post("/sso/start", &()), |SsoDeparture { url }| {
            location().assign(&url).ok();
        });
    };
    view! {
        <Button variant=Variant::Primary icon=icons::LuLogIn busy=request.busy on_press=leave>{format!("Continue with {label}")}</Button>
        <ErrorBanner message=request.message() />
        <p class="alternative">"or with a password"</p>
    }
}

#[component]
pub fn SignedInPage() -> impl IntoView {
    let (answer, request, go) = (use_query_map().get_untracked(), Request::default(), links::redirector());
    // Two slashes would name another host.
    let destination = take(DESTINATION).filter(|path| !path.starts_with("//")).unwrap_or_else(links::overview);
    let invitation = take(INVITATION);
    let refusal = match answer.get("code").zip(answer.get("state")) {
        Some((code, state)) => {
            let answer = SsoReturn { code, state, invitation };
            request.run(async move { api::post::<User>("/sso/finish", &answer).await }, move |user| {
                session::sign_in(user);
                go.run(destination);
            });
            None
        }
        // Anyone can write this address, so it gets no say beyond one word.
        None => {
            let is_word = |code: &String| code.len() < 40 && code.chars().all(|c| c.is_ascii_lowercase() || c == '_');
            let code = answer.get("error").filter(is_word).map(|code| format!(" (`{code}`)")).unwrap_or_default();
            Some(format!("The provider did not sign you in{code}."))
        }
    };
    let message = Signal::derive(move || refusal.clone().or_else(|| request.message().get()));
    let title =
        Signal::derive(move || if message.get().is_some() { "Not signed in" } else { "Signing in…" }.to_owned());
    view! {
        <Entrance title>
            <ErrorBanner message />
            <Show when=move || message.get().is_some()><a href=links::overview()>"Go to sign-in"</a></Show>
        </Entrance>
    }
}
