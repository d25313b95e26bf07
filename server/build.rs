//! Compiles the front end to WASM and embeds it, so that the product is one file.
//!
//! Set `QUEUEWRIGHT_SKIP_FRONTEND` to build a server without pages, as for an editor's `cargo check`.

use std::{
    env,
    fmt::Write as _,
    fs,
    io::Write as _,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, anyhow, ensure};
use sha2::{Digest, Sha256};

const SKIP: &str = "QUEUEWRIGHT_SKIP_FRONTEND";

type Asset = (String, Vec<u8>);

fn main() -> Result<()> {
    let workspace = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("..");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let release = env::var("PROFILE")? == "release";
    println!("cargo::rerun-if-env-changed={SKIP}");
    // `sqlx::migrate!` does not notice a new file by itself.
    println!("cargo::rerun-if-changed={}", workspace.join("migrations").display());

    let under_clippy = env::var("RUSTC_WORKSPACE_WRAPPER").is_ok_and(|wrapper| wrapper.contains("clippy"));
    let mut assets = Vec::new();
    if !under_clippy && env::var_os(SKIP).is_none() {
        for input in ["frontend", "schema/src", "schema/json", "schema/samples", "Cargo.toml", "Cargo.lock"] {
            println!("cargo::rerun-if-changed={}", workspace.join(input).display());
        }
        let deferred = out.join("deferred");
        assets.extend(bind(&split(&compile(&workspace, &out, release)?, &deferred)?, release)?);
        assets.extend(read_folder(&deferred)?);
        assets.extend(read_folder(&workspace.join("frontend/assets"))?);
        let styles = read_folder(&workspace.join("frontend/styles"))?;
        assets.push(("app.css".to_owned(), styles.into_iter().flat_map(|(_, css)| css).collect()));
    }
    embed(&assets, &out, release)
}

fn compile(workspace: &Path, out: &Path, release: bool) -> Result<PathBuf> {
    // Beside the profile folders, so that it outlives a change of OUT_DIR and does not wait for the outer build's lock.
    let target = out.ancestors().nth(4).context("OUT_DIR is not inside a target folder")?.join("frontend");
    let (profile, folder) = if release { ("wasm-release", "wasm-release") } else { ("dev", "debug") };
    let cargo = |command: &[&str]| -> Result<bool> {
        let mut cargo = Command::new(env::var("CARGO")?);
        cargo.current_dir(workspace).env("CARGO_TARGET_DIR", &target).env("CARGO_BUILD_BUILD_DIR", &target);
        cargo.args(command).args(["--locked", "-p", "queuewright-frontend"]);
        for native_only in ["RUSTFLAGS", "CARGO_ENCODED_RUSTFLAGS", "RUSTC_WORKSPACE_WRAPPER", "CARGO_BUILD_TARGET"] {
            cargo.env_remove(native_only);
        }
        Ok(cargo.args(["--target", "wasm32-unknown-unknown", "--profile", profile]).status()?.success())
    };
    // Cargo takes sources in its own git cache for unchanged, so `cargo install --git` with a target folder that has
    // been used before would embed the front end of another version.
    let (built_from, source) = (target.join(format!("{profile}.source")), workspace.to_string_lossy());
    if fs::read_to_string(&built_from).ok().as_deref() != Some(&source) {
        ensure!(cargo(&["clean", "-p", "queuewright-schema"])?, "the front end's old build could not be removed");
    }
    ensure!(
        cargo(&["build"])?,
        "the front end did not build; if its target is missing, run `rustup target add wasm32-unknown-unknown`"
    );
    fs::write(built_from, &*source)?;
    Ok(target.join("wasm32-unknown-unknown").join(folder).join("queuewright-frontend.wasm"))
}

/// Moves the deferred code and its loader into `folder`. Returns the path of what is left.
fn split(wasm: &Path, folder: &Path) -> Result<PathBuf> {
    let (input, main) = (fs::read(wasm)?, folder.with_file_name("main.wasm"));
    _ = fs::remove_dir_all(folder);
    let mut options = wasm_split_cli_support::Options::new(&input);
    (options.output_dir, options.main_out_path) = (folder, &main);
    (options.main_module, options.link_name) = ("./app.js", "./deferred.js");
    wasm_split_cli_support::transform(options).map_err(|error| anyhow!("the front end cannot be split: {error:#}"))?;
    Ok(main)
}

fn bind(wasm: &Path, release: bool) -> Result<[Asset; 2]> {
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_path(wasm).out_name("app").web(true)?.remove_name_section(release).demangle(false);
    // The deferred code reaches into the main module through these.
    bindgen.keep_lld_exports(true);
    let mut output = bindgen.generate_output()?;
    Ok([("app.js".to_owned(), output.js().into()), ("app.wasm".to_owned(), output.wasm_mut().emit_wasm())])
}

/// In the order of their names, which for style sheets is the order of the cascade.
fn read_folder(folder: &Path) -> Result<Vec<Asset>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        files.push((entry.file_name().to_string_lossy().into_owned(), fs::read(entry.path())?));
    }
    files.sort();
    Ok(files)
}

/// Writes the table that `src/assets.rs` includes.
fn embed(assets: &[Asset], out: &Path, release: bool) -> Result<()> {
    let mut build = Sha256::new();
    let mut table = String::new();
    for (name, bytes) in assets {
        build.update(bytes);
        let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::new(if release { 9 } else { 0 }));
        gzip.write_all(bytes)?;
        let mut brotli = Vec::new();
        if release {
            brotli::CompressorWriter::new(&mut brotli, 1 << 16, 11, 24).write_all(bytes)?;
        }
        let stored = |suffix: &str, bytes: &[u8]| -> Result<String> {
            let path = out.join(format!("{name}.{suffix}"));
            fs::write(&path, bytes)?;
            Ok(format!("include_bytes!({path:?})"))
        };
        let (gzip, brotli) = (stored("gz", &gzip.finish()?)?, stored("br", &brotli)?);
        writeln!(table, "Asset {{ name: {name:?}, gzip: {gzip}, brotli: {brotli} }},")?;
    }
    let build: String = build.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(fs::write(
        out.join("assets.rs"),
        format!("const BUILD: &str = {build:?};\nstatic ASSETS: &[Asset] = &[\n{table}];\n"),
    )?)
}
