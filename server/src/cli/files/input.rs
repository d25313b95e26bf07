//! Reading a file, and telling which scheduler and cluster it is for.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    thread,
};

use anyhow::{Context, bail, ensure};
use clap::{Args, value_parser};
use queuewright_schema::{
    Diagnostic, Document, Environment, Resources, SchedulerKind, Version, hadoop,
    limits::MAX_BYTES,
    resources::{MEMORY, VCORE},
    wrapper::{Form, Wrapped},
};

use super::{
    Outcome,
    output::{self, Painter},
};

pub const MIB: i64 = 1 << 20;

/// A text, and its name as the user gave it.
pub struct Input {
    pub name: String,
    pub text: String,
}

impl Input {
    pub fn read(path: &Path) -> anyhow::Result<Self> {
        let name = path.display().to_string();
        let read = |source: &mut dyn Read| {
            // Room that stays unused costs nothing, while growing would copy the text many times.
            let mut text = String::with_capacity(MAX_BYTES / 4);
            source.take(2 * MAX_BYTES as u64).read_to_string(&mut text).map(|_| text)
        };
        let text =
            if is_stdin(path) { read(&mut io::stdin()) } else { File::open(path).and_then(|mut file| read(&mut file)) };
        match text {
            Ok(text) => Ok(Self { name, text }),
            Err(error) if error.kind() == io::ErrorKind::InvalidData => {
                bail!("{name} is not UTF-8 text. Save it as UTF-8.")
            }
            Err(error) => bail!("Cannot read {name}: {error}."),
        }
    }
}

/// In bytes. A smaller file is read before another thread could help.
const WORTH_A_THREAD: usize = 100_000;

/// A scheduler's file, which can stand inside another such as a ConfigMap.
pub struct QueueFile {
    pub name: String,
    pub wrapped: Wrapped,
    pub document: Document,
}

impl QueueFile {
    /// Without `scheduler`, the content tells it.
    pub fn read(path: &Path, scheduler: Option<SchedulerKind>) -> anyhow::Result<Self> {
        let Input { name, text } = Input::read(path)?;
        let wrapped = Wrapped::open(&text, scheduler);
        // Its pages are then used again, which is quicker than getting new ones.
        drop(text);
        let kind = scheduler.filter(|_| wrapped.form() != Form::Unified).or(wrapped.kind());
        let kind =
            kind.with_context(|| format!("Cannot tell which scheduler {name} is for. Name it with --scheduler."))?;
        // The scheduler's catalogue and its patterns are compiled on another core while the text is scanned.
        let warm_up =
            move || Document::parse(kind, kind.scheduler().sample()).check(&Environment::new(kind.newest_version()));
        if wrapped.text().len() > WORTH_A_THREAD {
            thread::Builder::new().spawn(warm_up).ok();
        }
        Ok(Self { document: wrapped.parse(kind), name, wrapped })
    }

    /// For the commands that need a tree to work on.
    pub fn readable(self) -> anyhow::Result<Self> {
        let problems = self.report(Vec::from_iter(self.document.unreadable()));
        match problems.iter().find(|problem| problem.blocks()) {
            Some(problem) => bail!("{}: {}", output::position(&self.name, problem), problem.message),
            None => Ok(self),
        }
    }

    pub fn same_scheduler_as(&self, other: &Self) -> anyhow::Result<&Self> {
        let (own, theirs) = (self.document.kind(), other.document.kind());
        ensure!(own == theirs, "{} is for the {own} scheduler, but {} for {theirs}.", self.name, other.name);
        Ok(self)
    }

    /// The document's problems as they are told of the file around it.
    pub fn report(&self, problems: Vec<Diagnostic>) -> Vec<Diagnostic> {
        self.wrapped.report(&self.document, problems)
    }

    /// Prints what the scheduler would not run, so that an answer about this file does not pass for real.
    pub fn print_errors(&self, environment: &Environment) -> Outcome {
        let mut errors = self.report(self.document.check(environment));
        errors.retain(Diagnostic::blocks);
        output::print_aside(&Painter::of(&io::stderr()).problems(&self.name, &errors));
        output::outcome(&errors)
    }

    /// Freeing a large tree takes a while, which the program's end need not wait for.
    pub fn close(self) {
        thread::Builder::new().spawn(move || drop(self)).ok();
    }
}

pub fn is_stdin(path: &Path) -> bool {
    path == Path::new("-")
}

/// A second reader of standard input would get an empty text, which is a configuration too.
pub fn stdin_at_most_once<'a>(paths: impl IntoIterator<Item = &'a PathBuf>) -> anyhow::Result<()> {
    ensure!(paths.into_iter().filter(|path| is_stdin(path)).count() <= 1, "Only one of the files can be `-`.");
    Ok(())
}

#[derive(Args)]
#[command(next_help_heading = "Scheduler and cluster")]
pub struct Target {
    /// yunikorn, capacity or fair [default: told from the content]
    #[arg(long, value_name = "NAME")]
    pub scheduler: Option<SchedulerKind>,
    /// Such as 1.8 or 3.4 [default: the newest]
    #[arg(long, value_name = "VERSION")]
    pub scheduler_version: Option<Version>,
    /// The cluster's yarn-site.xml
    #[arg(long, value_name = "FILE")]
    pub site: Option<PathBuf>,
    /// The cluster's memory in MiB
    #[arg(long, value_name = "N", value_parser = value_parser!(i64).range(0..=i64::MAX / MIB))]
    memory_mb: Option<i64>,
    /// The cluster's cores
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(i32::MAX)))]
    vcores: Option<u32>,
}

impl Target {
    /// The one file that a command works on, and the cluster that it is for.
    pub fn open(&self, path: &PathBuf) -> anyhow::Result<(QueueFile, Environment)> {
        stdin_at_most_once(self.site.iter().chain([path]))?;
        let file = QueueFile::read(path, self.scheduler)?;
        let environment = self.cluster()?.environment(file.document.kind())?;
        Ok((file.readable()?, environment))
    }

    pub fn cluster(&self) -> anyhow::Result<Cluster> {
        let site = self.site.as_deref().map(read_site).transpose()?.unwrap_or_default();
        let amounts = [
            self.memory_mb.map(|mebibytes| (MEMORY.to_owned(), mebibytes * MIB)),
            self.vcores.map(|cores| (VCORE.to_owned(), i64::from(cores) * 1000)),
        ];
        let size = Some(amounts.into_iter().flatten().collect::<Resources>()).filter(|size| !size.is_empty());
        Ok(Cluster { version: self.scheduler_version, site, size })
    }
}

fn read_site(path: &Path) -> anyhow::Result<BTreeMap<String, String>> {
    let Input { name, text } = Input::read(path)?;
    hadoop::read_properties(&text).map_err(|fault| anyhow::anyhow!("{name}, {fault}"))
}

/// What the options say of the cluster, read once for all files.
pub struct Cluster {
    version: Option<Version>,
    site: BTreeMap<String, String>,
    size: Option<Resources>,
}

impl Cluster {
    pub fn environment(&self, kind: SchedulerKind) -> anyhow::Result<Environment> {
        let version = supported(kind, self.version.unwrap_or_else(|| kind.newest_version()))?;
        Ok(Environment { version, site: self.site.clone(), size: self.size.clone() })
    }
}

pub fn supported(kind: SchedulerKind, version: Version) -> anyhow::Result<Version> {
    let scheduler = kind.scheduler();
    if !scheduler.versions().contains(&version) {
        let known: Vec<_> = scheduler.versions().iter().map(Version::to_string).collect();
        bail!("{} {version} is not supported. The versions are {}.", scheduler.title(), known.join(", "));
    }
    Ok(version)
}
