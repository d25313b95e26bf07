//! A cluster's settings. Each card has a file of its own.

mod connection;
mod connection_check;
mod pause;
mod policy;
mod policy_lists;
mod polling;
mod scheduler;
mod setting;

use leptos::prelude::*;

use self::{
    connection::ConnectionCard, connection_check::ConnectionCheckCard, pause::PauseCard, policy::PolicyCard,
    polling::PollingCard, scheduler::SchedulerCard,
};
use crate::{components::Notices, session, ui::Page};

#[component]
pub fn SettingsPage() -> impl IntoView {
    let notices = session::cluster().get_untracked().notices.clone();
    view! {
        <Page title="Settings" narrow=true>
            <Notices notices />
            <ConnectionCard />
            <ConnectionCheckCard />
            <PolicyCard />
            <PauseCard />
            <PollingCard />
            <SchedulerCard />
        </Page>
    }
}
