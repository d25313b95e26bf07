//! Who is signed in, and the clusters that they see.

use std::sync::{Arc, LazyLock};

use leptos::prelude::*;
use queuewright_schema::wire::{Cluster, ClusterList, Role, User};

use crate::query::Query;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Session {
    #[default]
    Unknown,
    SignedOut {
        expired: bool,
    },
    SignedIn(Arc<User>),
}

/// Global, because any call to the API can find that the sign-in has expired.
static SESSION: LazyLock<ArcRwSignal<Session>> = LazyLock::new(ArcRwSignal::default);

pub fn current() -> Session {
    SESSION.get()
}

pub fn sign_in(user: User) {
    SESSION.set(Session::SignedIn(Arc::new(user)));
}

pub fn sign_out() {
    SESSION.set(Session::SignedOut { expired: false });
}

pub fn expire() {
    match SESSION.get_untracked() {
        Session::SignedOut { .. } => {}
        earlier => SESSION.set(Session::SignedOut { expired: earlier != Session::Unknown }),
    }
}

/// The signed-in user, for whatever is drawn inside the shell.
pub fn me() -> Arc<User> {
    expect_context()
}

pub fn is_admin() -> bool {
    me().role == Role::Admin
}

pub fn clusters() -> Query<ClusterList> {
    expect_context()
}

/// The cluster in the address, for the pages below `/clusters/{name}`.
#[derive(Clone, Copy)]
pub struct CurrentCluster(pub Memo<Arc<Cluster>>);

pub fn cluster() -> Memo<Arc<Cluster>> {
    expect_context::<CurrentCluster>().0
}

/// Pages are rebuilt when the cluster changes, so they can treat its name as fixed.
pub fn cluster_name() -> StoredValue<String> {
    StoredValue::new(cluster().get_untracked().name.clone())
}

/// Why I cannot do what takes this role on the current cluster, if I cannot.
pub fn needs(role: Role) -> Signal<Option<String>> {
    let cluster = cluster();
    Signal::derive(move || {
        (cluster.get().role < role).then(|| format!("This takes the {} role.", crate::components::role_name(role)))
    })
}
