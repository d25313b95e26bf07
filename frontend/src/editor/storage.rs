//! Opens the draft, and keeps it saved: in the browser at once, and on the server a moment later.

use std::{sync::Arc, time::Duration};

use leptos::{ev, prelude::*, task::spawn_local};
use queuewright_schema::{
    Document, Draft, SchedulerKind,
    wire::{Change, ChangeId, ProblemCode, RevisionId, RevisionText, Role, SavedDraft},
};

use super::state::Editor;
use crate::{
    api::{self, ApiError, ApiResult},
    browser, links, session,
    ui::{Banner, Tone},
};

const PAUSE: Duration = Duration::from_millis(300);
const RETRY: Duration = Duration::from_secs(2);

/// What the editor starts with.
#[derive(Clone)]
pub struct Opening {
    pub live: Document,
    pub base: RevisionId,
    pub draft: Draft,
    /// The change that the draft is a new version of.
    pub change: Option<Arc<Change>>,
    /// Why a saved draft was not taken up.
    lost: Option<String>,
    place: Place,
    saved: Option<SavedDraft>,
    unsent: bool,
}

/// Where one user's draft for one cluster is kept.
#[derive(Clone)]
struct Place {
    path: String,
    key: String,
}

pub async fn open(
    cluster: String,
    scheduler: SchedulerKind,
    user: String,
    change: Option<ChangeId>,
) -> ApiResult<Opening> {
    let path =
        api::of_cluster(&cluster, &change.map_or_else(|| "/draft".to_owned(), |id| format!("/draft?change={id}")));
    let place = Place { key: format!("draft {user} {path}"), path };
    let local = browser::recall(&place.key).and_then(|json| serde_json::from_str::<SavedDraft>(&json).ok());
    let (live, remote) =
        futures_util::join!(api::live_queues(&cluster, scheduler), api::get::<Option<SavedDraft>>(&place.path));
    let ((revision, live), unsent, saved) = (live?, local.is_some(), local.or(remote?));
    let change = match change {
        Some(id) => Some(Arc::new(api::get::<Change>(&format!("/changes/{id}")).await?)),
        None => None,
    };

    let (base, text, edits) = match (saved.clone().filter(|saved| !saved.is_empty()), &change) {
        (Some(saved), _) => (saved.base, saved.text, saved.edits),
        (None, Some(change)) => (
            change.summary.base,
            change.edits.is_none().then(|| change.text.clone()),
            change.edits.clone().unwrap_or_default(),
        ),
        (None, None) => (revision, None, Vec::new()),
    };
    let mut draft = Draft::new(match base == revision {
        true => live.clone(),
        false => {
            let RevisionText { text, tree, .. } = api::get(&api::queues_path(&cluster, Some(base))).await?;
            Document::outlined(scheduler, text, tree)
        }
    });
    if let Some(text) = text {
        draft = draft.rewrite(&text);
    }
    let (draft, lost) = match draft.edit(&edits) {
        Ok(edited) => (edited, None),
        Err(error) => (draft, (!edits.is_empty()).then(|| error.to_string())),
    };
    Ok(Opening { live, base, draft, change, lost, place, saved, unsent })
}

impl Opening {
    pub fn notice(&self) -> impl IntoView + use<> {
        let editing = self.change.as_ref().map(|change| {
            let (href, title) = (links::change(&change.summary.cluster, change.summary.id), change.summary.title.clone());
            view! { <Banner tone=Tone::Info>"You are editing "<a href=href>{title}</a>". A new version voids its approvals."</Banner> }
        });
        let lost = self.lost.clone().map(
            |reason| view! { <Banner tone=Tone::Danger>"Your saved edits could not be made again. " {reason}</Banner> },
        );
        (editing, lost)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum SaveState {
    Saved,
    Saving,
    /// Why the server does not have it, and whether the browser does.
    Failed(String, bool),
    /// Another window has saved a draft since this one did.
    Overtaken,
    /// A viewer can try things out, but nothing is kept.
    NotKept,
}

#[derive(Clone, Copy)]
pub struct Saving {
    pub state: RwSignal<SaveState>,
    editor: Editor,
    place: StoredValue<Place>,
    /// The last draft that was to be saved, with the serial that the server gave last.
    latest: StoredValue<SavedDraft>,
    sending: StoredValue<bool>,
    timer: StoredValue<Option<TimeoutHandle>>,
}

pub fn keep_saved(editor: Editor, opening: &Opening) -> Saving {
    let serial = opening.saved.as_ref().map_or(0, |saved| saved.serial);
    let window = opening.saved.as_ref().filter(|_| opening.unsent).map(|saved| saved.window.clone());
    let window = window.unwrap_or_else(|| js_sys::Math::random().to_string());
    let may_edit = session::cluster().get_untracked().role >= Role::Editor;
    let saving = Saving {
        state: RwSignal::new(if may_edit { SaveState::Saved } else { SaveState::NotKept }),
        editor,
        place: StoredValue::new(opening.place.clone()),
        latest: StoredValue::new(SavedDraft { base: opening.base, text: None, edits: Vec::new(), serial, window }),
        sending: StoredValue::new(false),
        timer: StoredValue::new(None),
    };
    if may_edit {
        let changed = move || (editor.draft.track(), editor.typing.track());
        Effect::watch(changed, move |_, _, _| saving.note(), opening.unsent);
        // Text that only this page holds would be lost.
        let guard = window_event_listener(ev::beforeunload, move |event| {
            if matches!(saving.state.get_untracked(), SaveState::Failed(_, false)) {
                event.prevent_default();
            }
        });
        on_cleanup(move || guard.remove());
    }
    saving
}

impl Saving {
    fn note(self) {
        let draft = self.editor.draft.get_untracked();
        let (text, edits) = match draft.edits() {
            Some(edits) => (None, edits),
            None => (Some(draft.document().text().to_owned()), &[][..]),
        };
        let edits = [edits, &self.editor.typing.read_untracked()].concat();
        self.latest.update_value(|latest| {
            (latest.base, latest.text, latest.edits) = (self.editor.base_revision.get_untracked(), text, edits)
        });
        self.keep_in_browser();
        if self.state.get_untracked() == SaveState::Saved {
            self.state.set(SaveState::Saving);
        }
        self.send_after(PAUSE);
    }

    fn keep_in_browser(self) -> bool {
        browser::remember(
            &self.place.read_value().key,
            serde_json::to_string(&*self.latest.read_value()).ok().as_deref(),
        )
    }

    fn send_after(self, pause: Duration) {
        if let Some(timer) = self.timer.get_value() {
            timer.clear();
        }
        // The request outlives the page, so it takes what it needs along.
        let (place, draft) = (self.place.get_value(), self.latest.get_value());
        self.timer.set_value(set_timeout_with_handle(move || spawn_local(self.send(place, draft)), pause).ok());
    }

    async fn send(self, place: Place, draft: SavedDraft) {
        if self.sending.try_get_value() == Some(true) {
            return;
        }
        self.sending.try_set_value(true);
        let answer = api::put::<u32>(&place.path, &draft).await;
        if answer.is_ok() && browser::recall(&place.key) == serde_json::to_string(&draft).ok() {
            browser::remember(&place.key, None);
        }
        if self.sending.try_set_value(false).is_none() {
            self.settle(answer, &draft);
        }
    }

    fn settle(self, answer: Result<u32, ApiError>, sent: &SavedDraft) {
        match answer {
            Ok(serial) => {
                let is_latest = *self.latest.read_value() == *sent;
                self.latest.update_value(|latest| latest.serial = serial);
                if is_latest { self.state.set(SaveState::Saved) } else { self.send_after(Duration::ZERO) }
            }
            Err(error) if error.is(ProblemCode::Conflict) => self.state.set(SaveState::Overtaken),
            Err(error) => {
                self.state.set(SaveState::Failed(error.message, self.keep_in_browser()));
                self.send_after(RETRY);
            }
        }
    }

    /// Replaces what the other window saved.
    pub fn keep_mine(self) {
        let path = self.place.get_value().path;
        spawn_local(async move {
            if let Ok(theirs) = api::get::<Option<SavedDraft>>(&path).await
                && self
                    .latest
                    .try_update_value(|latest| latest.serial = theirs.map_or(0, |theirs| theirs.serial))
                    .is_some()
            {
                self.send_after(Duration::ZERO);
            }
        });
    }

    pub fn take_theirs(self) {
        browser::remember(&self.place.read_value().key, None);
        _ = location().reload();
    }

    /// Empties the draft at once, as the page is about to be left.
    pub fn clear(self) {
        self.editor.reset(self.editor.base_revision.get_untracked(), Draft::new(self.editor.base.get_untracked()));
        self.note();
    }
}
