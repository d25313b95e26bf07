//! Ctrl+K: go to any page, cluster or queue by typing.

use std::sync::{Arc, LazyLock};

use leptos::{
    ev::{self, KeyboardEvent},
    prelude::*,
};
use queuewright_schema::{
    Document, Model,
    wire::{Cluster, Config},
};

use crate::{
    api, browser, links,
    query::Query,
    session,
    ui::{Glyph, Icon, Modal, aria, icons},
};

const MOST_RESULTS: usize = 30;

/// The tree that the editor shows, so that queues which exist only in a draft can be found too.
pub static EDITED_TREE: LazyLock<ArcRwSignal<Option<Document>>> = LazyLock::new(ArcRwSignal::default);

#[derive(Clone, PartialEq)]
struct Destination {
    icon: Glyph,
    title: String,
    address: String,
}

#[component]
pub fn Palette(cluster: Memo<Option<Cluster>>) -> impl IntoView {
    let open = RwSignal::new(false);
    let shortcut = window_event_listener(ev::keydown, move |event| {
        if (event.ctrl_key() || event.meta_key()) && event.key() == "k" {
            event.prevent_default();
            open.set(!open.get_untracked());
        }
    });
    on_cleanup(move || shortcut.remove());
    view! {
        <button type="button" class="button search-button" aria-label="Go to" on:click=move |_| open.set(true)>
            <Icon icon=icons::LuSearch />
            <span>"Go to…"</span>
            <kbd>"Ctrl K"</kbd>
        </button>
        <Show when=move || open.get()>
            <Search cluster=cluster.get_untracked() open />
        </Show>
    }
}

#[component]
fn Search(cluster: Option<Cluster>, open: RwSignal<bool>) -> impl IntoView {
    let (typed, active, go) = (RwSignal::new(String::new()), RwSignal::new(0), links::navigator());
    let pages = pages(cluster.as_ref());
    let tree = cluster.map(|cluster| (cluster.name.clone(), tree_of(cluster)));
    let results = Memo::new(move |_| {
        let typed = typed.get().to_lowercase();
        let matches = |title: &str| typed.split_whitespace().all(|word| title.to_lowercase().contains(word));
        let mut results: Vec<_> = pages.iter().filter(|page| matches(&page.title)).cloned().collect();
        if let Some((cluster, Some(document))) = tree.as_ref().map(|(cluster, tree)| (cluster, tree.get())) {
            results.extend(queues(cluster, document.model(), &typed, matches));
        }
        results.truncate(MOST_RESULTS);
        Arc::new(results)
    });
    let choose = move |index: usize| {
        if let Some(destination) = results.get_untracked().get(index) {
            go.run(destination.address.clone());
            open.set(false);
        }
    };
    let on_key = move |event: KeyboardEvent| {
        let count = results.get_untracked().len().max(1);
        match event.key().as_str() {
            "ArrowDown" => active.update(|active| *active = (*active + 1) % count),
            "ArrowUp" => active.update(|active| *active = (*active + count - 1) % count),
            "Enter" => choose(active.get_untracked()),
            _ => return,
        }
        event.prevent_default();
    };
    Effect::new(move |_| {
        browser::find(&format!("#destination-{}", active.get())).map(|row| row.scroll_into_view_with_bool(false))
    });
    let row = move |(index, destination): (usize, &Destination)| {
        view! {
            <li
                role="option"
                id=format!("destination-{index}")
                aria-selected=move || aria(active.get() == index)
                on:click=move |_| choose(index)
            >
                <Icon icon=destination.icon />
                {destination.title.clone()}
            </li>
        }
    };
    view! {
        <Modal label="Go to" class="palette" on_close=move || open.set(false)>
            <input
                role="combobox"
                aria-label="Page, cluster or queue"
                aria-expanded="true"
                aria-controls="destinations"
                aria-activedescendant=move || format!("destination-{}", active.get())
                placeholder="Go to a page, cluster or queue"
                spellcheck="false"
                on:input=move |event| {
                    typed.set(event_target_value(&event));
                    active.set(0);
                }
                on:keydown=on_key
            />
            <ul id="destinations" role="listbox" aria-label="Results" tabindex="0">
                {move || results.get().iter().enumerate().map(row).collect_view()}
            </ul>
            {move || results.get().is_empty().then(|| view! { <p class="muted padded">"Nothing matches."</p> })}
        </Modal>
    }
}

fn tree_of(cluster: Cluster) -> Signal<Option<Document>> {
    if let Some(edited) = EDITED_TREE.get_untracked() {
        return Signal::stored(Some(edited));
    }
    let config = Query::<Config>::once(move || api::queues_path(&cluster.name, None));
    Memo::new(move |_| {
        config.get().map(|config| Document::outlined(cluster.scheduler, config.text.as_str(), config.tree.clone()))
    })
    .into()
}

fn queues(cluster: &str, model: &Model, typed: &str, matches: impl Fn(&str) -> bool) -> Vec<Destination> {
    let mut found: Vec<_> = model.queues().filter(|queue| matches(&queue.path)).collect();
    found.sort_by_key(|queue| (!queue.name.eq_ignore_ascii_case(typed.trim()), queue.depth));
    let destination = |path: &str| Destination {
        icon: icons::LuListTree,
        title: path.to_owned(),
        address: links::queue(cluster, path),
    };
    found.iter().take(MOST_RESULTS).map(|queue| destination(&queue.path)).collect()
}

fn pages(cluster: Option<&Cluster>) -> Vec<Destination> {
    let page =
        |title: &str, address: String| Destination { icon: icons::LuArrowRight, title: title.to_owned(), address };
    let mut pages = vec![page("Overview", links::overview())];
    if let Some(cluster) = cluster {
        pages.extend(links::SECTIONS.iter().map(|(key, title)| page(title, links::section(&cluster.name, key))));
    }
    pages.extend([page("Add a cluster", links::add_cluster()), page("Password and tokens", links::account())]);
    if session::is_admin() {
        pages.extend([
            page("Users", links::users()),
            page("Audit log", links::audit()),
            page("Webhooks", links::webhooks()),
        ]);
    }
    for cluster in untrack(|| session::clusters().get()).iter().flat_map(|list| &list.items) {
        pages.push(Destination { icon: icons::LuServer, ..page(&cluster.name, links::queues(&cluster.name)) });
    }
    pages
}
