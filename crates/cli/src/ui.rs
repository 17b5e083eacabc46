//! The door of `ui`: starts the workbench's server, and opens the browser on it.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use clap::Args;
use karri::{Diagnostic, Report};
use karri_web::{Server, Setting};

use crate::view::View;
use crate::{machine, options};

#[derive(Args)]
pub struct Ui {
    /// The folder to work in; nothing outside it is served
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
    /// Only print the address
    #[arg(long)]
    no_open: bool,
    /// Listen on this port of 127.0.0.1 [default: the same for each start in a folder, if free]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Look for modules and libraries in this folder, before those of KARRI_PATH; repeatable
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
}

impl Ui {
    pub fn run(self, quiet: bool) -> ! {
        let report = match self.serve(quiet) {
            Ok(()) => Report::default(),
            Err(error) => Report::default().failed(error),
        };
        View::default().exit_with(&report)
    }

    fn serve(self, quiet: bool) -> Result<(), Diagnostic> {
        let Ui { folder, no_open, port, include } = self;
        let interrupt = Arc::default();
        machine::catch_signals(&interrupt);
        let server = Server::bind(Setting { folder, port, include, path: options::search_path() })?;
        // The server is of use even if nobody reads these.
        let _ = writeln!(io::stdout(), "{}", server.address());
        let say = |line: &str| drop((!quiet).then(|| writeln!(io::stderr(), "{line}")));
        say("The workbench is at this address until Ctrl-C. Whoever has it can act as you.");
        if !no_open && open_browser(&server.invitation()).is_err() {
            say("note: no browser could be started; open the address in one");
        }
        server.serve(&interrupt)
    }
}

/// The program that `BROWSER` names, or else the system's.
fn open_browser(address: &str) -> io::Result<()> {
    match std::env::var("BROWSER") {
        Ok(browser) if open::with_detached(address, &browser).is_ok() => Ok(()),
        _ => open::that_detached(address),
    }
}
