//! Inviting people, and what each may do.

use leptos::prelude::*;
use queuewright_schema::wire::{InvitationLink, List, NewUser, Role, User, UserId, UserUpdate};

use crate::{
    api, browser,
    components::{ROLES, role_name},
    query::{Query, Request},
    session,
    ui::{
        Ago, Badge, Button, Chips, CopyBlock, Dialog, FormDialog, Icon, Menu, MenuItem, Page, Select, SelectField,
        Table, TextField, Tone, Variant, full_time, icons,
    },
};

const ROLE_HELP: &str = "A viewer reads. An editor proposes changes. An approver also approves them. An admin also manages users and settings.";

fn role_options() -> Vec<(String, String)> {
    ROLES.map(|role| (role_name(role).to_owned(), role_name(role).to_owned())).into()
}

fn role_named(name: &str) -> Option<Role> {
    ROLES.into_iter().find(|role| role_name(*role) == name)
}

#[derive(Clone, Copy)]
struct Directory {
    users: Query<List<User>>,
    request: Request,
    link: RwSignal<Option<InvitationLink>>,
    /// Whose roles per cluster are being edited.
    editing: RwSignal<Option<UserId>>,
    /// Whose groups are being edited.
    grouping: RwSignal<Option<User>>,
}

impl Directory {
    fn update(self, user: UserId, update: UserUpdate) {
        self.request.run(async move { api::patch::<User>(&format!("/users/{user}"), &update).await }, move |_| {
            self.users.refresh()
        });
    }
}

#[component]
pub fn UsersPage() -> impl IntoView {
    let users = Query::<List<User>>::once(|| "/users".to_owned());
    let directory = Directory {
        users,
        request: Request::default(),
        link: RwSignal::new(None),
        editing: RwSignal::new(None),
        grouping: RwSignal::new(None),
    };
    directory.request.toast_errors();
    let inviting = RwSignal::new(false);
    let invite = move || view! { <Button variant=Variant::Primary icon=icons::LuPlus on_press=move || inviting.set(true)>"Invite"</Button> };
    let table = move |list: &List<User>| {
        let rows = list.items.iter().cloned().map(|user| row(directory, user)).collect_view();
        view! { <Table columns=&["Name", "Role", "On single clusters", "Groups", "Last sign-in", "Actions"]>{rows}</Table> }
    };
    let show_link = move |link: InvitationLink| {
        view! {
            <Dialog title=format!("Link for {}", link.user.name) on_close=move || directory.link.set(None)>
                <p>{format!("Send it to them yourself. With it they choose how they sign in. It works once, until {}.", full_time(link.expires_at))}</p>
                <CopyBlock text=format!("{}{}", browser::origin(), crate::links::page(&link.path)) label="One-time link" />
            </Dialog>
        }
    };
    view! {
        <Page title="Users" intro=ROLE_HELP actions=invite>
            <div class="card">{users.show(table)}</div>
            <Show when=move || inviting.get()><InviteDialog directory inviting /></Show>
            {move || directory.link.get().map(show_link)}
            {move || directory.editing.get().map(|user| cluster_roles(directory, user))}
            {move || directory.grouping.get().map(|user| groups(directory, user))}
        </Page>
    }
}

fn row(directory: Directory, user: User) -> impl IntoView {
    let (id, disabled, whole) = (user.id, user.disabled, StoredValue::new(user.clone()));
    let set_role =
        move |name: String| directory.update(id, UserUpdate { role: role_named(&name), ..UserUpdate::default() });
    let reset = move || {
        let call = async move { api::post(&format!("/users/{id}/reset-link"), &()).await };
        directory.request.run(call, move |link| directory.link.set(Some(link)));
    };
    let toggle = move || directory.update(id, UserUpdate { disabled: Some(!disabled), ..UserUpdate::default() });
    let exceptions: Vec<_> =
        user.cluster_roles.iter().map(|(cluster, role)| format!("{} on {cluster}", role_name(*role))).collect();
    view! {
        <tr>
            <td>
                <span class="row nowrap">
                    <span class="strong">{user.name.clone()}</span>
                    {user.invited.then(|| view! { <Badge tone=Tone::Info>"Invited"</Badge> })}
                    {user.single_sign_on.then(|| view! { <Badge>"Single sign-on"</Badge> })}
                    {disabled.then(|| view! { <Badge tone=Tone::Warning>"Disabled"</Badge> })}
                </span>
            </td>
            <td><Select label=format!("Role of {}", user.name) options=role_options() value=role_name(user.role) on_select=set_role /></td>
            <td class="muted">{exceptions.join(", ")}</td>
            <td class="wide muted">{user.groups.join(", ")}</td>
            <td class="muted">{user.last_sign_in.map_or_else(|| "Never".into_any(), |time| view! { <Ago time /> }.into_any())}</td>
            <td>
                <Menu label=format!("Actions for {}", user.name) trigger=|| view! { <Icon icon=icons::LuEllipsis /> }>
                    <MenuItem icon=icons::LuServer on_press=move || directory.editing.set(Some(id))>"Roles per cluster…"</MenuItem>
                    <MenuItem icon=icons::LuUsers on_press=move || directory.grouping.set(Some(whole.get_value()))>"Groups…"</MenuItem>
                    <MenuItem icon=icons::LuLink on_press=reset>"New password link"</MenuItem>
                    <MenuItem icon=icons::LuLock danger=!disabled on_press=toggle>{if disabled { "Enable" } else { "Disable" }}</MenuItem>
                </Menu>
            </td>
        </tr>
    }
}

#[component]
fn InviteDialog(directory: Directory, inviting: RwSignal<bool>) -> impl IntoView {
    let (name, role, request) =
        (RwSignal::new(String::new()), RwSignal::new(role_name(Role::Editor).to_owned()), Request::default());
    let invite = move || {
        let user = NewUser {
            name: name.get_untracked().trim().to_owned(),
            role: role_named(&role.get_untracked()).unwrap_or(Role::Viewer),
        };
        request.run(async move { api::post("/users", &user).await }, move |link| {
            inviting.set(false);
            directory.link.set(Some(link));
            directory.users.refresh();
        });
    };
    view! {
        <FormDialog title="Invite someone" submit="Create link" request on_submit=invite on_close=move || inviting.set(false)>
            <TextField label="User name" value=name autofocus=true />
            <SelectField label="Role" options=role_options() value=role hint=ROLE_HELP />
        </FormDialog>
    }
}

fn groups(directory: Directory, user: User) -> impl IntoView {
    let (id, items) = (user.id, RwSignal::new(user.groups));
    let save = move || {
        directory.update(id, UserUpdate { groups: Some(items.get_untracked()), ..UserUpdate::default() });
        directory.grouping.set(None);
    };
    view! {
        <FormDialog title=format!("Groups of {}", user.name) submit="Save" on_submit=save on_close=move || directory.grouping.set(None)>
            <Chips label="Groups" items on_change=move |names| items.set(names) />
            <p class="hint">"A cluster's review policy can name a group as the owner of a queue."</p>
        </FormDialog>
    }
}

fn cluster_roles(directory: Directory, id: UserId) -> impl IntoView {
    let user = move || directory.users.get()?.items.iter().find(|user| user.id == id).cloned();
    let line = move |cluster: String| {
        let (label, own) = (cluster.clone(), cluster.clone());
        let value = Signal::derive(move || {
            user().and_then(|user| user.cluster_roles.get(&own).copied()).map_or("", role_name).to_owned()
        });
        let set = move |name: String| {
            directory.update(
                id,
                UserUpdate { cluster_roles: [(cluster.clone(), role_named(&name))].into(), ..UserUpdate::default() },
            )
        };
        let options = [vec![(String::new(), "Their usual role".to_owned())], role_options()].concat();
        view! { <div class="labelled wide"><span>{label.clone()}</span><Select label options value on_select=set /></div> }
    };
    let (clusters, name) = untrack(|| (session::clusters().get(), user().map(|user| user.name).unwrap_or_default()));
    view! {
        <Dialog title=format!("Roles of {name}") on_close=move || directory.editing.set(None)>
            {clusters.iter().flat_map(|list| &list.items).map(|cluster| line(cluster.name.clone())).collect_view()}
        </Dialog>
    }
}
