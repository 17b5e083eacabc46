//! In the workbench, a script's shell lines and a program under test run only once the user has
//! agreed to them.

use karri::{Diagnostic, Report};
use karri_script::Script;
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::view::{BAD_INPUT, View};
use crate::{events, json, units};

/// Ends the process, with the lines and the hash that agrees to them, unless `given` is that hash.
pub fn require(script: &Script, given: Option<&str>) {
    if !script.needs_shell() {
        return;
    }
    // The other lines decide how often these run, and with which values.
    let (file, lines) = (script.name(), script.lines_for_shell());
    let what = format!("`{file}` has {} for the shell", units::plural(lines.len() as u64, "line"));
    require_for(&what, file, script.text().as_bytes(), &lines, given);
}

/// The same for the `lines` that `file` would run, where the hash is that of `text`. `what`
/// begins the message.
pub fn require_for(
    what: &str,
    file: &str,
    text: &[u8],
    lines: &[(usize, &str)],
    given: Option<&str>,
) {
    let hash = Sha256::digest(text);
    let agreement: String = hash.iter().map(|byte| format!("{byte:02x}")).collect();
    if given == Some(&agreement) {
        return;
    }
    let error = Diagnostic::error(format!("{what}, so it runs only if you agree"));
    let lines: Vec<_> =
        lines.iter().map(|(line, text)| json!({ "line": line, "text": text })).collect();
    let shell = json!({ "file": file, "lines": lines, "agreement": agreement });
    let (report, view) = (Report::default().failed(error), View::default());
    // With these streams gone, there is nobody to tell.
    let _ = view.explain(&report, &mut std::io::stderr());
    let object = json!(json::Object::new(&report, &view)).to_string();
    let _ = events::tell_result(json!({ "shell": shell }), object);
    std::process::exit(BAD_INPUT)
}
