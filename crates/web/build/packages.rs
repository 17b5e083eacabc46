//! The npm packages that the lock file names, downloaded and checked against its hashes.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::read::GzDecoder;
use serde_json::Value;
use sha2::{Digest, Sha512};

pub struct Packages {
    all: Vec<Package>,
    downloads: PathBuf,
}

struct Package {
    name: String,
    version: String,
    integrity: String,
    folder: PathBuf,
}

/// In a package's folder once it is whole, with the hash of its archive.
const STAMP: &str = ".integrity";

impl Packages {
    /// Those that the page needs on this machine, to be installed under `root`.
    pub fn locked(lock: &Path, root: &Path) -> Result<Self> {
        let lock: Value = serde_json::from_slice(&fs::read(lock)?)?;
        let entries = lock["packages"].as_object().context("the lock file has no packages")?;
        let package = |(path, entry): (&String, &Value)| {
            Some(Package {
                name: path.rsplit_once("node_modules/")?.1.into(),
                version: entry["version"].as_str()?.into(),
                integrity: entry["integrity"].as_str()?.into(),
                folder: root.join(path),
            })
        };
        let needed = entries.iter().filter(|(_, entry)| entry["dev"] != true && runs_here(entry));
        Ok(Packages {
            all: needed.filter_map(package).collect(),
            downloads: root.join("downloads"),
        })
    }

    pub fn install(&self) -> Result<()> {
        let missing: Vec<_> = self.all.iter().filter(|it| !it.is_installed()).collect();
        if missing.is_empty() {
            return Ok(());
        }
        ensure!(env::var("CARGO_NET_OFFLINE").as_deref() != Ok("true"), "CARGO_NET_OFFLINE is set");
        let registry = (env::var("npm_config_registry").or(env::var("NPM_CONFIG_REGISTRY")))
            .unwrap_or("https://registry.npmjs.org".into());
        let archive = |package: &Package| self.downloads.join(package.name.replace('/', "+"));
        empty_folder(&self.downloads)?;
        // curl knows this machine's proxies and certificates, and spares the build a TLS stack.
        let mut curl = Command::new("curl");
        curl.args(["--no-progress-meter", "--fail", "--fail-early", "--location"]);
        curl.args(["--parallel", "--retry", "3", "--connect-timeout", "20"]);
        // A transfer that stalls would otherwise hold the build for ever.
        curl.args(["--speed-limit", "1", "--speed-time", "60"]);
        for package in &missing {
            curl.arg(package.address(&registry)).arg("--output").arg(archive(package));
        }
        let output = curl.output().context("cannot run `curl`")?;
        let complaints = String::from_utf8_lossy(&output.stderr);
        let complaint =
            complaints.lines().find(|it| it.starts_with("curl: (")).unwrap_or("curl failed");
        ensure!(output.status.success(), "cannot download from {registry}: {complaint}");
        missing.iter().try_for_each(|package| package.unpack(&fs::read(archive(package))?))?;
        Ok(fs::remove_dir_all(&self.downloads)?)
    }

    pub fn esbuild(&self) -> Result<PathBuf> {
        let package = self.all.iter().find(|package| package.name.starts_with("@esbuild/"));
        let folder = &package.context("esbuild does not run on this machine")?.folder;
        Ok(folder.join(if cfg!(windows) { "esbuild.exe" } else { "bin/esbuild" }))
    }

    /// The notices that must go with the bundled code.
    pub fn licences(&self) -> Result<String> {
        let mut text = String::new();
        for Package { name, version, folder, .. } in &self.all {
            for entry in fs::read_dir(folder)? {
                let entry = entry?;
                if entry.file_name().to_string_lossy().to_lowercase().starts_with("licen") {
                    let licence = fs::read_to_string(entry.path())?;
                    text += &format!("{name} {version}\n\n{licence}\n\n");
                }
            }
        }
        Ok(text)
    }
}

impl Package {
    fn is_installed(&self) -> bool {
        fs::read_to_string(self.folder.join(STAMP)).is_ok_and(|stamp| stamp == self.integrity)
    }

    fn address(&self, registry: &str) -> String {
        let Package { name, version, .. } = self;
        let unscoped = name.rsplit('/').next().unwrap_or(name);
        format!("{}/{name}/-/{unscoped}-{version}.tgz", registry.trim_end_matches('/'))
    }

    fn unpack(&self, archive: &[u8]) -> Result<()> {
        let integrity = format!("sha512-{}", BASE64_STANDARD.encode(Sha512::digest(archive)));
        ensure!(integrity == self.integrity, "`{}` differs from the lock file's hash", self.name);
        empty_folder(&self.folder)?;
        for entry in tar::Archive::new(GzDecoder::new(archive)).entries()? {
            let mut entry = entry?;
            // An archive holds one folder, of any name.
            let path = self.folder.join(PathBuf::from_iter(entry.path()?.components().skip(1)));
            path.parent().map(fs::create_dir_all).transpose()?;
            entry.unpack(path)?;
        }
        Ok(fs::write(self.folder.join(STAMP), integrity)?)
    }
}

/// Whether a package is for every machine or for this one, in npm's names.
fn runs_here(entry: &Value) -> bool {
    let npm_name = |name| match name {
        "macos" => "darwin",
        "windows" => "win32",
        "x86_64" => "x64",
        "aarch64" => "arm64",
        other => other,
    };
    [("os", env::consts::OS), ("cpu", env::consts::ARCH)].into_iter().all(|(field, here)| {
        entry[field].as_array().is_none_or(|names| names.contains(&npm_name(here).into()))
    })
}

pub fn empty_folder(folder: &Path) -> Result<()> {
    if folder.exists() {
        fs::remove_dir_all(folder)?;
    }
    Ok(fs::create_dir_all(folder)?)
}
