//! One row of the tree. The page keeps a fixed set of them, and scrolling or searching only changes what they show.

use leptos::{html, prelude::*};
use queuewright_schema::Severity;

use super::row_content::RowContent;
use crate::{
    components::{amount_words, live_amount, severity_look},
    editor::{
        findings::{Mark, Tally},
        state::Editor,
    },
    ui::{Icon, Meter, count, icons},
};

const INDENT: usize = 16;

type Refresh = Box<dyn Fn(&RowContent)>;

/// Each part of a row changes by itself: drawing all rows anew takes a frame, and asking a memo for each a fifth of one.
struct Parts<'a> {
    first: Option<&'a RowContent>,
    updates: Vec<Refresh>,
}

impl Parts<'_> {
    fn add<T: Default + PartialEq + Send + Sync + 'static>(
        &mut self,
        of: impl Fn(&RowContent) -> T + 'static,
    ) -> ReadSignal<T> {
        let (part, writer) = signal(self.first.map(&of).unwrap_or_default());
        self.updates.push(Box::new(move |content| set_if_new(writer, of(content))));
        part
    }
}

fn set_if_new<T: PartialEq + Send + Sync + 'static>(signal: WriteSignal<T>, value: T) {
    signal.maybe_update(|shown| std::mem::replace(shown, value) != *shown);
}

/// The row at `place` among those in view. If there are fewer, it is hidden and otherwise left as it was.
pub(super) fn draw(editor: Editor, in_view: Memo<Vec<RowContent>>, place: usize) -> impl IntoView {
    let first = in_view.read_untracked();
    let mut parts = Parts { first: first.get(place), updates: Vec::new() };
    let is_settings = parts.add(|row| row.is_settings);
    let hidden_children = parts.add(|row| row.row.hides_children().then_some(row.row.children));
    let (tag, creates) = (parts.add(|row| row.tag.clone()), parts.add(|row| row.creates.clone()));
    let (mark, level, name) =
        (parts.add(|row| row.mark), parts.add(|row| row.row.level), parts.add(|row| row.name.clone()));
    let (fraction, is_running) =
        (parts.add(|row| row.used.map(|(_, fraction)| fraction)), parts.add(|row| row.used.is_some()));
    let mut figure = |of: fn(&RowContent) -> Option<i64>| parts.add(move |row| amount_words(&row.resource, of(row)));
    let (guaranteed, max) = (figure(|row| row.guaranteed), figure(|row| row.max));
    let used = figure(|row| row.used.map(|(used, _)| used).filter(|used| *used != 0));

    let (element, updates) = (NodeRef::<html::Div>::new(), parts.updates);
    Effect::new(move |shown: Option<Vec<(&str, String)>>| {
        let (Some(element), shown, in_view) = (element.get(), shown.unwrap_or_default(), in_view.read()) else {
            return Vec::new();
        };
        let content = in_view.get(place).inspect(|content| updates.iter().for_each(|update| update(content)));
        let wanted = content.map_or_else(|| vec![("hidden", String::new())], RowContent::attributes);
        for (name, _) in shown.iter().filter(|(name, _)| wanted.iter().all(|(kept, _)| kept != name)) {
            _ = element.remove_attribute(name);
        }
        for (name, value) in wanted.iter().filter(|attribute| !shown.contains(attribute)) {
            _ = element.set_attribute(name, value);
        }
        wanted
    });
    // Not part of the content, or each keystroke would have every part of every row looked at.
    let (tally, tally_writer) = signal(Tally::default());
    Effect::new(move |_| {
        let of =
            |RowContent { row, .. }: &RowContent| Some(editor.problems.read().tally(row.node?, row.hides_children()));
        set_if_new(tally_writer, in_view.read().get(place).and_then(of).unwrap_or_default());
    });
    view! {
        <div node_ref=element>
            <span class="tree-name" style:padding-left=move || format!("{}px", level.get().saturating_sub(1) * INDENT)>
                <span class="twisty">
                    {move || view! { <Icon icon=if is_settings.get() { icons::LuSlidersHorizontal } else { icons::LuChevronRight } /> }}
                </span>
                <span class="ellipsis" class:path=move || !is_settings.get()>{name}</span>
                <span class="muted small" hidden=move || hidden_children.read().is_none()>{move || hidden_children.get().map(|children| children.to_string()).unwrap_or_default()}</span>
                {move || tag.get().map(|word| view! { <span class="tag">{word}</span> })}
                <span class="creates" role="img" hidden=move || creates.read().is_none() aria-label=creates title=creates>
                    <Icon icon=icons::LuFolderPlus />
                </span>
                {move || change_mark(mark.get())}
                {problem_mark(tally.into())}
            </span>
            <span class="tree-figure">{live_amount(guaranteed)}</span>
            <span class="tree-figure">{live_amount(max)}</span>
            <span class="tree-figure tree-use">
                {move || is_running.get().then(|| live_amount(used))}
                {move || fraction.get().map(|fraction| view! { <Meter fraction /> })}
            </span>
        </div>
    }
}

pub fn change_mark(mark: Mark) -> AnyView {
    match mark {
        Mark::Unchanged => ().into_any(),
        Mark::ChangedBelow => {
            view! { <span class="dot hollow" role="img" aria-label="Changes below" title="Changes below" /> }.into_any()
        }
        Mark::Changed => view! { <span class="dot" role="img" aria-label="Changed" title="Changed" /> }.into_any(),
        Mark::Added => view! { <span class="tag" data-tone="success">"new"</span> }.into_any(),
    }
}

/// Always there, if hidden, since making one for each row of a search would take a third of a frame.
pub fn problem_mark(tally: Signal<Tally>) -> impl IntoView {
    let worst = Memo::new(move |last| tally.get().worst.or(last.copied()).unwrap_or(Severity::Warning));
    let (look, number) = (move || severity_look(worst.get()), move || tally.get().count);
    let words = move || count(number(), "problem");
    view! {
        <span class="tally small" hidden=move || number() == 0 data-tone=move || look().1.name() role="img" aria-label=words title=words>
            {move || view! { <Icon icon=look().0 /> }}
            {move || if number() == 0 { String::new() } else { number().to_string() }}
        </span>
    }
}
