//! Naive twins, hand-written cases and seeded random inputs, for karri's tests.

pub mod cases;
pub mod naive;
pub mod random;
pub mod shapes;

use karri_process::Program;

/// The program of a LOTOS text. Panics with the messages if the text has an error.
#[track_caller]
pub fn load(text: &str) -> Program {
    let (sources, loaded) = karri_lotos::load_text(text);
    let Some(specification) = loaded.specification else {
        let messages = loaded.diagnostics.iter().map(|message| message.render(&sources, false));
        panic!("{}", messages.collect::<Vec<_>>().join("\n"));
    };
    specification.program
}
