//! My password and my API tokens.

use leptos::prelude::*;
use queuewright_schema::wire::{CreatedToken, List, MIN_PASSWORD_LENGTH, NewPassword, NewToken, Token};

use crate::{
    api,
    query::{Query, Request},
    session,
    ui::{
        Ago, Button, Card, CopyBlock, Dialog, Empty, ErrorBanner, Form, FormDialog, Page, Prose, SelectField, Table,
        TextField, Tone, Variant, icons, options, toast,
    },
};

#[component]
pub fn AccountPage() -> impl IntoView {
    view! {
        <Page title="Password and tokens" narrow=true>
            <Card title="Password">
                {match session::me().single_sign_on {
                    true => view! { <p class="muted">"You sign in through single sign-on, and have no password here."</p> }.into_any(),
                    false => view! { <PasswordForm /> }.into_any(),
                }}
            </Card>
            <Tokens />
        </Page>
    }
}

#[component]
fn PasswordForm() -> impl IntoView {
    let (current, new, request) = (RwSignal::new(String::new()), RwSignal::new(String::new()), Request::default());
    let save = move || {
        let passwords = NewPassword { current: current.get_untracked(), new: new.get_untracked() };
        request.run(async move { api::put("/session/password", &passwords).await }, move |()| {
            current.set(String::new());
            new.set(String::new());
            toast(Tone::Success, "Your password is changed, and you are signed out everywhere else.");
        });
    };
    view! {
        <Form on_submit=save>
            <div class="columns">
                <TextField label="Current password" kind="password" autocomplete="current-password" value=current />
                <TextField label="New password" kind="password" autocomplete="new-password" value=new hint=format!("At least {MIN_PASSWORD_LENGTH} characters.") />
            </div>
            <ErrorBanner message=request.message() />
            <div><Button variant=Variant::Primary busy=request.busy>"Change password"</Button></div>
        </Form>
    }
}

#[component]
fn Tokens() -> impl IntoView {
    let (me, everyone) = (session::me().name.clone(), session::is_admin());
    let me = StoredValue::new(me);
    let (tokens, request) =
        (Query::<List<Token>>::once(move || format!("/tokens?everyone={everyone}")), Request::default());
    let (creating, secret, revoking) =
        (RwSignal::new(false), RwSignal::new(None::<String>), RwSignal::new(None::<Token>));
    let (name, days) = (RwSignal::new(String::new()), RwSignal::new("90".to_owned()));
    let create = move || {
        let token = NewToken { name: name.get_untracked(), expires_in_days: days.read_untracked().parse().ok() };
        request.run(async move { api::post::<CreatedToken>("/tokens", &token).await }, move |created| {
            creating.set(false);
            name.set(String::new());
            secret.set(Some(created.secret));
            tokens.refresh();
        });
    };
    let confirm = move |token: Token| {
        let revoke = move || {
            request.run(async move { api::delete(&format!("/tokens/{}", token.id)).await }, move |()| {
                revoking.set(None);
                tokens.refresh();
            });
        };
        view! {
            <FormDialog title=format!("Revoke {}?", token.name) submit="Revoke" variant=Variant::Danger request on_submit=revoke on_close=move || revoking.set(None)>
                <p>"Scripts that use it stop working at once."</p>
            </FormDialog>
        }
    };
    let row = move |token: Token| {
        let used = token.last_used.map_or_else(|| "Never".into_any(), |time| view! { <Ago time /> }.into_any());
        let owner = (*me.read_value() != token.owner).then(|| format!(" of {}", token.owner));
        let (name, expires) = (token.name.clone(), view! { <Ago time=token.expires_at /> });
        view! {
            <tr>
                <td class="wide"><span class="strong">{name}</span><span class="muted">{owner}</span></td>
                <td class="muted">{used}</td>
                <td class="muted">{expires}</td>
                <td><Button small=true on_press=move || revoking.set(Some(token.clone()))>"Revoke"</Button></td>
            </tr>
        }
    };
    let lifetimes =
        || options(&[("30", "In 30 days"), ("90", "In 90 days"), ("365", "In a year"), ("730", "In two years")]);
    view! {
        <Card title=if everyone { "Everyone's API tokens" } else { "API tokens" } flush=true actions=move || view! { <Button small=true icon=icons::LuPlus on_press=move || creating.set(true)>"New token"</Button> }>
            {tokens.show(move |list| match list.items.clone() {
                items if items.is_empty() => view! { <Empty icon=icons::LuKeyRound title="No tokens" text="A token lets a script use the API as you." /> }.into_any(),
                items => view! { <Table columns=&["Name", "Last used", "Expires", "Actions"]>{items.into_iter().map(row).collect_view()}</Table> }.into_any(),
            })}
        </Card>
        <Show when=move || creating.get()>
            <FormDialog title="New token" submit="Create token" request on_submit=create on_close=move || creating.set(false)>
                <TextField label="Name" value=name autofocus=true hint="The audit log shows it beside what the token does." />
                <SelectField label="Expires" options=lifetimes() value=days />
            </FormDialog>
        </Show>
        {move || revoking.get().map(confirm)}
        {move || secret.get().map(|text| view! {
            <Dialog title="Your new token" on_close=move || secret.set(None)>
                <p><Prose text="It is shown only this once. Send it as `Authorization: Bearer`." /></p>
                <CopyBlock text label="Token" />
            </Dialog>
        })}
    }
}
