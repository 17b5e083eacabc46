//! Bundles the page, with no Node: its libraries and esbuild come straight from the npm registry.
//!
//! The rest of karri does not need the page. So if the registry is out of reach, the build goes on,
//! `karri ui` gives the reason, and the next build tries again.

mod packages;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

use packages::Packages;

fn main() -> Result<()> {
    for input in ["page/src", "page/bundle.args", "page/package-lock.json", "page/tsconfig.json"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let out = PathBuf::from(env::var_os("OUT_DIR").context("no output folder")?);
    let page = out.join("page");
    packages::empty_folder(&page)?;
    let packages = Packages::locked(Path::new("page/package-lock.json"), &out)?;
    if let Err(error) = packages.install() {
        let cause = format!("{error:#}").replace('\n', " ");
        println!("cargo::warning=karri is built without its web page: {cause}");
        println!("cargo::rustc-env=KARRI_WHY_NO_PAGE={cause}");
        // Cargo takes a missing file for a changed one.
        println!("cargo::rerun-if-changed={}", out.join("never made").display());
        return Ok(());
    }
    let status = Command::new(packages.esbuild()?)
        .current_dir("page")
        .env("NODE_PATH", out.join("node_modules"))
        .args(fs::read_to_string("page/bundle.args")?.split_whitespace())
        .arg(format!("--outdir={}", page.display()))
        .status()
        .context("cannot run esbuild")?;
    ensure!(status.success(), "esbuild refused the page");
    Ok(fs::write(page.join("licences.txt"), packages.licences()?)?)
}
