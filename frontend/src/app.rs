//! The routes, and the gate that asks who is there.

use leptos::prelude::*;
use leptos_router::{
    components::{Outlet, ParentRoute, Redirect, Route, Router, Routes},
    hooks::{use_location, use_params_map},
    path,
};
use queuewright_schema::wire::{ClusterList, User};
use std::sync::Arc;

use crate::{
    components::TopBar,
    deferred::deferred,
    links,
    pages::*,
    query::Query,
    session::{self, CurrentCluster, Session},
    ui::{Empty, Page, Toasts, icons, provide_clock},
};

#[component]
pub fn App() -> impl IntoView {
    provide_clock();
    view! {
        <Router base=links::prefix()>
            <Routes fallback=|| ()>
                <Route path=path!("/welcome") view=|| deferred!(|| WelcomePage()) />
                <Route path=path!("/signed-in") view=SignedInPage />
                <ParentRoute path=path!("") view=Gate>
                    <Route path=path!("") view=OverviewPage />
                    <Route path=path!("add-cluster") view=|| deferred!(|| AddClusterPage()) />
                    <Route path=path!("account") view=|| deferred!(|| AccountPage()) />
                    <Route path=path!("users") view=|| deferred!(|| UsersPage()) />
                    <Route path=path!("audit") view=|| deferred!(|| AuditPage()) />
                    <Route path=path!("webhooks") view=|| deferred!(|| WebhooksPage()) />
                    <ParentRoute path=path!("clusters/:cluster") view=Outlet>
                        <Route path=path!("") view=|| view! { <Redirect path="queues" /> } />
                        <Route path=path!("queues") view=|| per_cluster(QueuesPage) />
                        <Route path=path!("placement") view=|| per_cluster(|| deferred!(|| PlacementPage())) />
                        <Route path=path!("placement/constraints") view=|| per_cluster(|| deferred!(|| ConstraintsPage())) />
                        <Route path=path!("changes") view=|| per_cluster(|| deferred!(|| ChangesPage())) />
                        <Route path=path!("changes/:id") view=|| per_cluster(|| deferred!(|| ChangePage())) />
                        <Route path=path!("history") view=|| per_cluster(|| deferred!(|| HistoryPage())) />
                        <Route path=path!("history/:id") view=|| per_cluster(|| deferred!(|| RevisionPage())) />
                        <Route path=path!("health") view=|| per_cluster(|| deferred!(|| HealthPage())) />
                        <Route path=path!("drift") view=|| per_cluster(|| deferred!(|| DriftPage())) />
                        <Route path=path!("settings") view=|| per_cluster(|| deferred!(|| SettingsPage())) />
                    </ParentRoute>
                    <Route path=path!("*rest") view=|| not_found("There is no page at this address.") />
                </ParentRoute>
            </Routes>
        </Router>
        <Toasts />
    }
}

/// Shows the sign-in form in place of the page, so that the address survives signing in.
#[component]
fn Gate() -> impl IntoView {
    let session = Memo::new(|_| session::current());
    move || match session.get() {
        Session::Unknown => {
            let me = Query::<User>::once(|| "/session".to_owned());
            Effect::new(move |_| me.get().map(|user| session::sign_in(User::clone(&user))));
            view! { <main>{me.show(|_| ())}</main> }.into_any()
        }
        Session::SignedOut { expired } => view! { <SignInPage expired /> }.into_any(),
        Session::SignedIn(user) => {
            provide_context(user);
            provide_context(Query::<ClusterList>::watched(|| "/clusters".to_owned()));
            view! {
                <a class="skip-link" href="#content" rel="external">"Skip to content"</a>
                <TopBar />
                <main id="content">
                    <Outlet />
                </main>
            }
            .into_any()
        }
    }
}

/// Builds a page afresh for each cluster and id in the address.
fn per_cluster<V: IntoView + 'static>(page: fn() -> V) -> impl IntoView {
    let (parameters, path) = (use_params_map(), use_location().pathname);
    let route =
        move || path.with_untracked(|path| (links::cluster_part(path, 1), links::cluster_part(path, 2).is_some()));
    let own_route = route();
    let address = Memo::new(move |last: Option<&(String, Option<String>)>| {
        let now = parameters.with(|all| (all.get("cluster").unwrap_or_default(), all.get("id")));
        // A page that is being left is given the next one's parameters, and would fetch its data once more.
        last.filter(|_| route() != own_route).cloned().unwrap_or(now)
    });
    session::clusters().show_once(move |list| {
        let find =
            move || list.get().items.iter().find(|cluster| cluster.name == address.get().0).cloned().map(Arc::new);
        let known = Memo::new(move |_| find().map(|_| address.get()));
        move || {
            let (Some(_), Some(first)) = (known.get(), untrack(find)) else {
                return not_found("There is no cluster of this name.").into_any();
            };
            provide_context(CurrentCluster(Memo::new(move |_| find().unwrap_or_else(|| first.clone()))));
            untrack(page).into_any()
        }
    })
}

fn not_found(text: &'static str) -> impl IntoView {
    view! {
        <Page title="Not found">
            <Empty icon=icons::LuSearchX title="Nothing here" text>
                <a class="button" href=links::overview()>"Go to the overview"</a>
            </Empty>
        </Page>
    }
}
