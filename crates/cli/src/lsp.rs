//! The door of `lsp`.

use clap::Args;

#[derive(Args)]
pub struct Lsp {}

impl Lsp {
    pub fn run(self) -> ! {
        eprintln!("error: this version of karri has no `lsp`");
        std::process::exit(crate::view::BAD_INPUT)
    }
}
