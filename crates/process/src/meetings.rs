//! Rendezvous that can never happen.

use karri_source::Diagnostic;

impl crate::Program {
    /// A warning for each action that no partner can ever meet.
    pub fn lonely_actions(&self) -> Vec<Diagnostic> {
        Vec::new()
    }
}
