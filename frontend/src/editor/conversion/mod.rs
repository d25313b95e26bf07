//! Bringing in another scheduler's queues, or a unified file: the report first, then the result as the draft.

mod report;

use std::{sync::Arc, time::Duration};

use leptos::{leptos_dom::helpers::debounce, prelude::*};
use queuewright_schema::{
    Diagnostic, Document, Environment, Resources,
    convert::{self, Conversion, ConvertError, can_convert},
    resources::{MEMORY, VCORE},
    unified,
    wire::Cluster,
    wrapper::Wrapped,
};

use self::report::Report;
use super::{
    files::{download, replace_text},
    state::{Editor, editor},
};
use crate::{
    api,
    components::ProblemList,
    deferred::deferred,
    links::{self, Parameter},
    query::Request,
    session,
    ui::{Banner, FormDialog, MenuItem, SelectField, TextField, Tone, icons},
};

const GIB: f64 = (1_u64 << 30) as f64;
/// In the menu. Any other is reached from its own side.
const MOST_TARGETS: usize = 5;
/// Converting a large tree takes longer than typing the next digit of a size.
const PAUSE: Duration = Duration::from_millis(200);

#[derive(Clone)]
struct Source {
    /// "fair-scheduler.xml", "the cluster hadoop".
    origin: String,
    document: Document,
    /// Known for a cluster.
    environment: Option<Environment>,
    /// Where the document stands in the file that was picked.
    file: Option<Wrapped>,
}

#[derive(Clone)]
enum Stage {
    /// With the cluster to suggest.
    Choosing(Option<String>),
    Reporting(Arc<Source>),
}

#[derive(Clone, Copy)]
pub struct Converter(RwSignal<Option<Stage>>);

impl Converter {
    /// Open from the start if `?convert=` names a cluster.
    pub fn from_address() -> Self {
        let parameter = Parameter::new("convert");
        let asked = untrack(|| parameter.get()).filter(|_| !untrack(sources).is_empty());
        let stage = RwSignal::new(asked.map(|name| Stage::Choosing(Some(name))));
        Effect::new(move |_| {
            if stage.read().is_none() && untrack(|| parameter.get()).is_some() {
                parameter.set(None);
            }
        });
        Self(stage)
    }

    /// Takes over a picked file that is not in the cluster's own format, and leaves any other alone.
    pub fn takes(self, editor: Editor, name: &str, text: &str) -> bool {
        let own = editor.base.read_untracked().kind();
        let file = Wrapped::open(text, Some(own));
        let Some(kind) =
            file.kind().filter(|kind| can_convert(*kind, own) || (*kind == own && unified::recognises(text)))
        else {
            return false;
        };
        let document = Document::parse(kind, file.text());
        self.open(Source { origin: name.to_owned(), document, environment: None, file: Some(file) });
        true
    }

    fn open(self, source: Source) {
        self.0.set(Some(Stage::Reporting(Arc::new(source))));
    }

    /// For the File menu, if there is a cluster to convert from.
    pub fn import_item(self) -> impl IntoView {
        let choose = move || self.0.set(Some(Stage::Choosing(None)));
        move || {
            (!sources().is_empty()).then(|| view! { <MenuItem icon=icons::LuArrowRightLeft on_press=choose>"Convert from another cluster…"</MenuItem> })
        }
    }

    pub fn export_items(editor: Editor) -> impl IntoView {
        let export = move || deferred!(|editor: Editor| export(editor)).run(editor);
        let (own, navigate) = (session::cluster().get_untracked(), links::navigator());
        let targets = untrack(|| clusters_where(|other| can_convert(own.scheduler, other.scheduler)));
        let convert = |target: Cluster| {
            let address = links::convert(&own.name, &target.name);
            view! { <MenuItem icon=icons::LuArrowRightLeft on_press=move || navigate.run(address.clone())>{format!("Convert for {}…", target.name)}</MenuItem> }
        };
        view! {
            <MenuItem icon=icons::LuListTree on_press=export>"Save in the unified format"</MenuItem>
            {targets.into_iter().take(MOST_TARGETS).map(convert).collect_view()}
        }
    }

    pub fn dialogs(self) -> impl IntoView {
        move || {
            let dialog = deferred!(|(converter, stage): (Converter, Stage)| match stage {
                Stage::Choosing(suggested) => view! { <ChooseCluster converter suggested /> }.into_any(),
                Stage::Reporting(source) => view! { <ReportDialog converter source /> }.into_any(),
            });
            self.0.get().map(|stage| dialog.open((self, stage)))
        }
    }
}

fn export(editor: Editor) {
    let kind = editor.base.read_untracked().kind();
    download(editor, "scheduler.xml", |text| {
        let document = Document::parse(kind, text);
        document.unreadable().map_or_else(|| unified::export(&document), |problem| Err(problem.message))
    });
}

fn sources() -> Vec<Cluster> {
    let own = session::cluster().get_untracked().scheduler;
    clusters_where(|cluster| can_convert(cluster.scheduler, own))
}

fn clusters_where(fits: impl Fn(&Cluster) -> bool) -> Vec<Cluster> {
    let list = session::clusters().get();
    list.iter()
        .flat_map(|list| &list.items)
        .filter(|cluster| cluster.live.is_some() && fits(cluster))
        .cloned()
        .collect()
}

#[component]
fn ChooseCluster(converter: Converter, suggested: Option<String>) -> impl IntoView {
    let clusters = untrack(sources);
    let options: Vec<_> = clusters
        .iter()
        .map(|cluster| (cluster.name.clone(), format!("{} ({})", cluster.name, cluster.scheduler.scheduler().title())))
        .collect();
    let first = options.iter().find(|(name, _)| Some(name) == suggested.as_ref()).or(options.first());
    let (chosen, request) =
        (RwSignal::new(first.map(|(name, _)| name.clone()).unwrap_or_default()), Request::default());
    let fetch = move || {
        let Some(cluster) = clusters.iter().find(|cluster| cluster.name == chosen.get()).cloned() else { return };
        let name = cluster.name.clone();
        request.run(async move { api::live_queues(&name, cluster.scheduler).await }, move |(_, document)| {
            converter.open(Source {
                origin: format!("the cluster {}", cluster.name),
                document,
                environment: Some(cluster.environment),
                file: None,
            });
        });
    };
    view! {
        <FormDialog title="Convert from another cluster" submit="Show the report" request on_submit=fetch on_close=move || converter.0.set(None)>
            <SelectField label="Source" options value=chosen hint="Its live queues are only read. You see what carries over before your draft changes." />
        </FormDialog>
    }
}

#[derive(PartialEq)]
enum Outcome {
    /// A unified file for this very scheduler, with its problems.
    Same(Vec<Diagnostic>),
    Converted(Box<Conversion>),
    Refused(ConvertError),
}

/// A file is judged with the settings of the cluster that it is for.
fn outcome(source: &Source, target: &Cluster, size: Option<Resources>) -> Outcome {
    let document = &source.document;
    let in_file = |problems| match &source.file {
        Some(file) => file.report(document, problems),
        None => problems,
    };
    if let Some(problem) = source.file.as_ref().and_then(|file| file.incomplete(document, &[])) {
        return Outcome::Refused(ConvertError::Invalid(vec![problem]));
    }
    if document.kind() == target.scheduler {
        return Outcome::Same(in_file(document.check(&target.environment)));
    }
    let mut environment =
        Environment { size, ..source.environment.clone().unwrap_or_else(|| target.environment.clone()) };
    if source.environment.is_none() {
        environment.version = convert::newest_that_loads(document, &environment);
    }
    match convert::convert(document, &environment, target.scheduler, target.environment.version) {
        Ok(conversion) => Outcome::Converted(Box::new(conversion)),
        Err(ConvertError::Invalid(errors)) => Outcome::Refused(ConvertError::Invalid(in_file(errors))),
        Err(error) => Outcome::Refused(error),
    }
}

#[component]
fn ReportDialog(converter: Converter, source: Arc<Source>) -> impl IntoView {
    let (editor, target) = (editor(), session::cluster().get_untracked());
    let known = target
        .environment
        .size
        .as_ref()
        .or(source.environment.as_ref().and_then(|environment| environment.size.as_ref()))
        .cloned()
        .unwrap_or_default();
    let typed = |resource, unit: f64| {
        RwSignal::new(known.get(resource).map(|amount| (*amount as f64 / unit).floor().to_string()).unwrap_or_default())
    };
    let (memory, cores) = (typed(MEMORY, GIB), typed(VCORE, 1000.0));
    let needs_size = matches!(outcome(&source, &target, None), Outcome::Refused(ConvertError::NeedsSize(_)));
    let title = format!("Convert {}", source.origin);
    let intro = format!(
        "From {} to {} {}, for {}. The result replaces your draft, and is reviewed like any change.",
        source.document.scheduler().title(),
        editor.scheduler.title(),
        target.environment.version,
        target.name
    );
    let source = StoredValue::new(source);
    let typed_size = Memo::new(move |_| {
        let amount = |typed: RwSignal<String>, unit: f64| {
            typed
                .read()
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|number| (1.0..1e9).contains(number))
                .map(|number| (number * unit) as i64)
        };
        amount(memory, GIB).zip(amount(cores, 1000.0)).map(|(memory, cores)| {
            known.clone().into_iter().chain([(MEMORY.to_owned(), memory), (VCORE.to_owned(), cores)]).collect()
        })
    });
    let size = RwSignal::<Option<Resources>>::new(typed_size.get_untracked());
    let take_size = move || size.maybe_update(|size| std::mem::replace(size, typed_size.get_untracked()) != *size);
    let mut after_pause = debounce(PAUSE, move |()| take_size());
    Effect::watch(move || typed_size.get(), move |_, _, _| after_pause(()), false);
    let outcome = Memo::new(move |_| Arc::new(outcome(&source.read_value(), &target, size.get())));
    let refusal =
        Signal::derive(
            move || if let Outcome::Refused(error) = &*outcome.get() { Some(error.to_string()) } else { None },
        );
    let open = move || {
        take_size();
        let source = source.get_value();
        match &*outcome.get() {
            Outcome::Same(_) => replace_text(editor, source.document.text(), &source.origin),
            Outcome::Converted(conversion) => {
                replace_text(editor, &conversion.text, &format!("{}, converted", source.origin))
            }
            Outcome::Refused(_) => return,
        }
        converter.0.set(None);
    };
    view! {
        <FormDialog title wide=true submit="Open as my draft" refusal on_submit=open on_close=move || converter.0.set(None)>
            <p class="conversion muted">{intro}</p>
            {needs_size.then(|| view! {
                <div class="conversion-size">
                    <TextField label="Cluster memory in GiB" kind="number" value=memory autofocus=memory.read_untracked().is_empty() />
                    <TextField label="Cluster cores" kind="number" value=cores />
                </div>
            })}
            {move || body(&outcome.get())}
        </FormDialog>
    }
}

fn body(outcome: &Outcome) -> AnyView {
    let listed = |tone: Tone, text: String, problems: Vec<Diagnostic>| {
        view! { <Banner tone>{text}</Banner> <ProblemList problems /> }.into_any()
    };
    match outcome {
        Outcome::Same(problems) => {
            let text = "This unified file is for the cluster's own scheduler, so every setting carries over.";
            listed(Tone::Success, text.to_owned(), problems.clone())
        }
        Outcome::Converted(conversion) => {
            let (queues, comparison) = (conversion.queues.clone(), conversion.compare());
            view! { <Report queues comparison /> }.into_any()
        }
        Outcome::Refused(error @ ConvertError::Invalid(problems)) => {
            listed(Tone::Danger, error.to_string(), problems.clone())
        }
        Outcome::Refused(error) => listed(Tone::Info, error.to_string(), Vec::new()),
    }
}
