//! The bar above every page: cluster, sections, search and the user's menu.

use leptos::prelude::*;
use leptos_router::hooks::use_location;
use queuewright_schema::wire::Cluster;

use super::Palette;
use crate::{
    api, browser, links,
    query::Request,
    session,
    ui::{Icon, Menu, MenuItem, MenuLink, icons},
};

#[component]
pub fn TopBar() -> impl IntoView {
    let (clusters, path) = (session::clusters(), use_location().pathname);
    let part = move |index: usize| links::cluster_part(&path.read(), index);
    // Pages of no cluster keep the last one's sections at hand.
    let cluster = Memo::new(move |_| {
        let wanted = part(0).or_else(|| browser::recall("cluster"));
        let list = clusters.get()?;
        list.items.iter().find(|cluster| Some(&cluster.name) == wanted.as_ref()).or(list.items.first()).cloned()
    });
    let name = Memo::new(move |_| cluster.with(|cluster| cluster.as_ref().map(|cluster| cluster.name.clone())));
    Effect::new(move |_| name.get().map(|name| browser::remember("cluster", Some(&name))));
    Effect::watch(move || path.get(), move |_, _, _| clusters.refresh(), false);

    let section = move |&(key, title): &(&'static str, &'static str)| {
        let open = move || cluster.with(|cluster| cluster.as_ref().map(|cluster| cluster.open_changes));
        view! {
            <a
                href=move || name.get().map(|name| links::section(&name, key))
                aria-current=move || (part(1).as_deref() == Some(key)).then_some("page")
            >
                {title}
                {move || open().filter(|&open| key == "changes" && open > 0).map(|open| view! { <span class="count">{open}</span> })}
            </a>
        }
    };
    let choice = move |cluster: &Cluster| {
        let same_page = part(1).filter(|page| links::SECTIONS.iter().any(|(key, _)| key == page));
        let (href, name) =
            (links::section(&cluster.name, same_page.as_deref().unwrap_or("queues")), cluster.name.clone());
        view! { <MenuLink icon=icons::LuServer href>{name}</MenuLink> }
    };
    let switcher =
        move || view! { <Icon icon=icons::LuServer /><span>{name}</span><Icon icon=icons::LuChevronsUpDown /> };
    view! {
        <header class="top-bar" on:pointerenter=|_| crate::deferred::prefetch()>
            <a class="brand" href=links::overview() aria-label="Queuewright"><span class="logo" /><span>"Queuewright"</span></a>
            <Show when=move || name.with(Option::is_some)>
                <Menu label="Switch cluster" class="button cluster-switch" trigger=switcher>
                    {move || clusters.get().map(|list| list.items.iter().map(choice).collect_view())}
                    <hr />
                    <MenuLink icon=icons::LuPlus href=links::add_cluster()>"Add a cluster"</MenuLink>
                </Menu>
            </Show>
            <nav aria-label="Main">
                <a href=links::overview() aria-current=move || (path.read().trim_end_matches('/') == links::prefix()).then_some("page")>"Overview"</a>
                <Show when=move || name.with(Option::is_some)>{links::SECTIONS.iter().map(section).collect_view()}</Show>
            </nav>
            <Palette cluster />
            <UserMenu />
        </header>
    }
}

#[component]
fn UserMenu() -> impl IntoView {
    let (me, is_admin) = (session::me(), session::is_admin());
    let initial = me.name.chars().take(1).flat_map(char::to_uppercase).collect::<String>();
    let theme = RwSignal::new(browser::recall("theme").unwrap_or_else(|| "system".to_owned()));
    let choose = move |name: &'static str, title: &'static str, icon| {
        let apply = move || {
            theme.set(name.to_owned());
            browser::remember("theme", Some(name));
            document().document_element().map(|page| page.set_attribute("data-theme", name));
        };
        view! { <MenuItem icon checked=Signal::derive(move || theme.get() == name) on_press=apply>{title}</MenuItem> }
    };
    let request = Request::default();
    request.toast_errors();
    view! {
        <Menu label=format!("Menu of {}", me.name) class="avatar" trigger=move || initial>
            <p class="menu-note" role="presentation">{format!("{} · {}", me.name, super::role_name(me.role))}</p>
            <MenuLink icon=icons::LuKeyRound href=links::account()>"Password and tokens"</MenuLink>
            <Show when=move || is_admin>
                <MenuLink icon=icons::LuUsers href=links::users()>"Users"</MenuLink>
                <MenuLink icon=icons::LuScrollText href=links::audit()>"Audit log"</MenuLink>
                <MenuLink icon=icons::LuWebhook href=links::webhooks()>"Webhooks"</MenuLink>
            </Show>
            <hr />
            {choose("light", "Light", icons::LuSun)}
            {choose("dark", "Dark", icons::LuMoon)}
            {choose("system", "Follow the system", icons::LuMonitor)}
            <hr />
            <MenuItem icon=icons::LuLogOut on_press=move || request.run(api::delete("/session"), |()| session::sign_out())>
                "Sign out"
            </MenuItem>
        </Menu>
    }
}
