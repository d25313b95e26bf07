//! The two ways in: a password, and a one-time link.

use leptos::prelude::*;
use queuewright_schema::wire::{
    Invitation, InvitationAcceptance, InvitationLookup, InvitationPurpose, MIN_PASSWORD_LENGTH, Setup, SignIn, User,
};

use super::single_sign_on::SingleSignOn;
use crate::{
    api,
    components::role_name,
    links,
    query::{Query, Request},
    session,
    ui::{Banner, Button, ErrorBanner, Form, Prose, TextField, Tone, Variant},
};

#[component]
pub(super) fn Entrance(#[prop(into)] title: Signal<String>, children: Children) -> impl IntoView {
    Effect::new(move |_| document().set_title(&format!("{} · Queuewright", title.get())));
    view! {
        <main class="entrance">
            <p class="brand"><span class="logo" />"Queuewright"</p>
            <div class="card card-body">
                <h1>{title}</h1>
                {children()}
            </div>
        </main>
    }
}

#[component]
pub fn SignInPage(expired: bool) -> impl IntoView {
    let (name, password, request) = (RwSignal::new(String::new()), RwSignal::new(String::new()), Request::default());
    let setup = Query::<Setup>::once(|| "/setup".to_owned());
    let provider = move || setup.get()?.single_sign_on.clone();
    let submit = move || {
        let credentials = SignIn { name: name.get_untracked().trim().to_owned(), password: password.get_untracked() };
        request.run(async move { api::post::<User>("/session", &credentials).await }, session::sign_in);
    };
    view! {
        <Entrance title="Sign in">
            {expired.then(|| view! { <Banner tone=Tone::Info>"Your sign-in has expired. Your draft is safe."</Banner> })}
            <Show when=move || setup.get().is_some_and(|setup| setup.needs_first_admin && setup.single_sign_on.is_none())>
                <Banner tone=Tone::Info>
                    <Prose text="There are no users yet. Open the link that `queuewright serve` printed to create the first admin." />
                </Banner>
            </Show>
            {move || provider().map(|label| view! { <SingleSignOn label /> })}
            <Form on_submit=submit>
                <TextField label="User name" value=name autocomplete="username" autofocus=true />
                <TextField label="Password" value=password kind="password" autocomplete="current-password" />
                <ErrorBanner message=request.message() />
                {move || {
                    let variant = if provider().is_some() { Variant::Plain } else { Variant::Primary };
                    view! { <Button variant busy=request.busy>"Sign in"</Button> }
                }}
                <p class="hint">"Lost your password? An admin can give you a link to set a new one."</p>
            </Form>
        </Entrance>
    }
}

#[component]
pub fn WelcomePage() -> impl IntoView {
    // The token is in the fragment, which browsers send to no server and no log.
    let token = StoredValue::new(location_hash().unwrap_or_default());
    let (invitation, request, go) = (RwSignal::new(None::<Invitation>), Request::default(), links::navigator());
    let lookup = InvitationLookup { token: token.get_value() };
    request
        .run(async move { api::post("/invitations/lookup", &lookup).await }, move |found| invitation.set(Some(found)));

    let (name, password) = (RwSignal::new(String::new()), RwSignal::new(String::new()));
    let submit = move || {
        let chosen = Some(name.get_untracked().trim().to_owned()).filter(|name| !name.is_empty());
        let acceptance =
            InvitationAcceptance { token: token.get_value(), name: chosen, password: password.get_untracked() };
        request.run(async move { api::post::<User>("/invitations/accept", &acceptance).await }, move |user| {
            session::sign_in(user);
            go.run(links::overview());
        });
    };
    let title = Signal::derive(move || match invitation.get().map(|invitation| invitation.purpose) {
        Some(InvitationPurpose::FirstAdmin) => "Create the first admin".to_owned(),
        Some(InvitationPurpose::ResetPassword) => "Set a new password".to_owned(),
        _ => "Welcome".to_owned(),
    });
    let setup = Query::<Setup>::once(|| "/setup".to_owned());
    let form = move |invitation: Invitation| {
        let has_account = invitation.name.is_some();
        let provider = move || setup.get()?.single_sign_on.clone().filter(|_| has_account);
        view! {
            {invitation.name.clone().map(|name| view! { <p class="muted">"You are "<strong>{name}</strong>", with the "{role_name(invitation.role)}" role."</p> })}
            {move || provider().map(|label| view! { <SingleSignOn label invitation=token.get_value() /> })}
            <Form on_submit=submit>
                {(!has_account).then(|| view! { <TextField label="User name" value=name autocomplete="username" autofocus=true /> })}
                <TextField
                    label="Password"
                    value=password
                    kind="password"
                    autocomplete="new-password"
                    autofocus=has_account
                    hint=format!("At least {MIN_PASSWORD_LENGTH} characters.")
                />
                <ErrorBanner message=request.message() />
                <Button variant=Variant::Primary busy=request.busy>"Continue"</Button>
            </Form>
        }
    };
    view! {
        <Entrance title>
            {move || match invitation.get() {
                Some(invitation) => form(invitation).into_any(),
                None => view! { <ErrorBanner message=request.message() /><a href=links::overview()>"Go to sign-in"</a> }.into_any(),
            }}
        </Entrance>
    }
}
