//! The door of `ui`.

use clap::Args;

#[derive(Args)]
pub struct Ui {}

impl Ui {
    pub fn run(self) -> ! {
        eprintln!("error: `ui` is not supported");
        std::process::exit(crate::view::BAD_INPUT)
    }
}
