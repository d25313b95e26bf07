//! What a change does to queues and to running work, the worst first.

use leptos::prelude::*;
use queuewright_schema::impact::{Consequence, ImpactKind};

use super::queue_path;
use crate::ui::{Glyph, Icon, Prose, Tone, count, icons, in_portions};

/// More lines than this start folded, unless they are harm.
const FEW: usize = 6;

fn look(kind: ImpactKind) -> (Glyph, Tone) {
    match kind {
        ImpactKind::Starved | ImpactKind::OverMaximum => (icons::LuOctagonAlert, Tone::Danger),
        ImpactKind::Irreversible => (icons::LuBan, Tone::Danger),
        ImpactKind::Drained => (icons::LuHourglass, Tone::Warning),
        ImpactKind::GuaranteeLost => (icons::LuTrendingDown, Tone::Warning),
        ImpactKind::AccessLost => (icons::LuLock, Tone::Warning),
        ImpactKind::NeedsRestart => (icons::LuPower, Tone::Warning),
        ImpactKind::MaximumLowered => (icons::LuArrowDownToLine, Tone::Neutral),
        ImpactKind::AccessGained => (icons::LuLockOpen, Tone::Info),
        ImpactKind::GuaranteeGained => (icons::LuTrendingUp, Tone::Success),
        ImpactKind::MaximumRaised => (icons::LuArrowUpToLine, Tone::Success),
    }
}

#[component]
pub fn Consequences(consequences: Vec<Consequence>) -> impl IntoView {
    if consequences.is_empty() {
        return view! { <p class="muted padded">"No queue gains or loses capacity or access."</p> }.into_any();
    }
    let line = |consequence: &Consequence| {
        view! {
            <div class="consequence">
                {queue_path(&consequence.queue)}
                <span>
                    <Prose text=consequence.message.clone() />
                    {consequence.indirect.then(|| view! { " "<span class="tag">"not edited"</span> })}
                </span>
            </div>
        }
    };
    let group = move |group: &[Consequence]| {
        let (kind, (icon, tone)) = (group[0].kind, look(group[0].kind));
        let queues = count(group.chunk_by(|a, b| a.queue == b.queue).count(), "queue");
        view! {
            <details class="consequences" data-tone=tone.name() open={kind.is_harm() || group.len() <= FEW}>
                <summary><Icon icon /><span class="strong">{kind.title()}</span><span class="muted">{queues}</span></summary>
                {in_portions(group.to_vec(), 10, line)}
            </details>
        }
    };
    consequences.chunk_by(|a, b| a.kind == b.kind).map(group).collect_view().into_any()
}
