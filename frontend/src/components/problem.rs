//! A problem in a configuration, as a line in a list or under a field.

use leptos::prelude::*;
use queuewright_schema::{Diagnostic, Severity};

use super::place_title;
use crate::ui::{Glyph, Icon, Prose, Tone, icons, in_portions};

pub fn severity_look(severity: Severity) -> (Glyph, Tone) {
    match severity {
        Severity::Error => (icons::LuCircleX, Tone::Danger),
        Severity::Danger => (icons::LuOctagonAlert, Tone::Danger),
        Severity::Warning => (icons::LuTriangleAlert, Tone::Warning),
    }
}

/// `place` says where it is; `children` are its remedies.
#[component]
pub fn ProblemLine(
    problem: Diagnostic,
    #[prop(optional)] place: Option<AnyView>,
    #[prop(optional)] children: Option<Children>,
) -> impl IntoView {
    let (icon, tone) = severity_look(problem.severity);
    view! {
        <div class="problem" data-tone=tone.name() title=problem.rule>
            <Icon icon />
            <div class="problem-body">
                <p>
                    <span class="problem-severity" class:visually-hidden=problem.severity != Severity::Danger>
                        {problem.severity.as_str()}": "
                    </span>
                    {place}
                    <Prose text=problem.message />
                    {problem.preexisting.then(|| view! { <span class="muted">" Already live."</span> })}
                </p>
                {children.map(|children| children())}
            </div>
        </div>
    }
}

pub fn problem_place(problem: &Diagnostic) -> String {
    match (&problem.queue, problem.line) {
        (Some(queue), _) => place_title(queue, problem.field.as_deref()).to_owned(),
        (None, Some(line)) => format!("line {line}"),
        (None, None) => "File".to_owned(),
    }
}

#[component]
pub fn ProblemList(problems: Vec<Diagnostic>) -> impl IntoView {
    let line = |problem: &Diagnostic| {
        let place = view! { <span class="problem-place">{problem_place(problem)}</span> }.into_any();
        view! { <ProblemLine problem=problem.clone() place /> }
    };
    view! { <div class="stack tight">{in_portions(problems, 20, line)}</div> }
}
