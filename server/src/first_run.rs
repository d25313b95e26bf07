//! What a console without configuration starts with: a sample cluster for each scheduler.

use std::{fmt::Write, fs, path::Path};

use anyhow::{Context, Result};
use queuewright_schema::SchedulerKind;

/// Writes the configuration, and beside it the samples that are not there yet.
pub fn write_configuration(path: &Path) -> Result<()> {
    let mut samples = String::new();
    for &kind in SchedulerKind::ALL {
        let name = if kind == SchedulerKind::Yunikorn { "sample".to_owned() } else { format!("sample-{kind}") };
        let file = format!("samples/{}", kind.scheduler().file_name());
        let sample = path.with_file_name(&file);
        if !sample.exists() {
            fs::create_dir_all(path.with_file_name("samples"))?;
            fs::write(&sample, kind.scheduler().sample())
                .with_context(|| format!("cannot write {}", sample.display()))?;
        }
        write!(
            samples,
            "[clusters.{name}]\nscheduler = \"{kind}\"\nfile = \"{file}\"\nauthors_may_approve = true\n\n"
        )?;
    }
    let text = include_str!("first_run.toml").replace("# SAMPLES\n\n", &samples);
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}
