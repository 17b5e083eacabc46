//! The door of `lsp`: the language server on the standard streams.

use std::path::PathBuf;
use std::{env, io};

use clap::Args;
use karri::Loader;
use karri::fence::Fence;
use karri_lsp::Server;

use crate::options::Common;

#[derive(Args)]
pub struct Lsp {
    /// Look for modules and libraries in this folder, before those of KARRI_PATH; repeatable
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Use the standard streams, as it does anyway; many editors pass this
    #[arg(long)]
    stdio: bool,
    /// VS Code may pass this. The server ends with its input
    #[arg(long = "clientProcessId", hide = true)]
    client: Option<String>,
}

impl Lsp {
    pub fn run(self) -> ! {
        let common =
            Common { include: self.include, threads: None, max_memory: None, timeout: None };
        let loader = Loader { include: common.folders(), ..Loader::default() };
        let libraries = cache_folder().join("karri").join(env!("CARGO_PKG_VERSION"));
        let served = Server::new(loader, libraries).serve(io::stdin(), io::stdout().lock());
        std::process::exit(served.unwrap_or_else(|error| {
            eprintln!("error: cannot serve the editor: {error}");
            1
        }))
    }
}

fn cache_folder() -> PathBuf {
    if let Some([.., scratch]) = Fence::folders() {
        return scratch.clone();
    }
    let named = ["XDG_CACHE_HOME", "LOCALAPPDATA"].into_iter().filter_map(env::var_os);
    let mut folders = named.map(PathBuf::from).chain(env::home_dir().map(|it| it.join(".cache")));
    folders.find(|folder| folder.is_absolute()).unwrap_or_else(env::temp_dir)
}
