//! Brings each open document's analysis up to date, one a step, then sends what changed.

use std::collections::{BTreeSet, HashMap};
use std::mem::{replace, take};
use std::rc::{Rc, Weak};

use gen_lsp_types::{PublishDiagnosticsParams, Uri};
use serde_json::json;

use super::Server;
use crate::diagnostics::ByFile;
use crate::handshake::Client;
use crate::unit::Unit;
use crate::workspace::Workspace;

#[derive(Default)]
pub struct Publisher {
    /// The documents to hear of even if their diagnostics stay the same.
    pub touched: BTreeSet<Uri>,
    /// The documents still to analyse, if a round is under way.
    pending: Option<Vec<Uri>>,
    /// What the editor shows.
    shown: ByFile,
    /// The analyses behind that.
    units: HashMap<Uri, Weak<Unit>>,
}

impl Publisher {
    pub fn schedule(&mut self, workspace: &Workspace) {
        self.pending = Some(workspace.open_uris());
    }

    pub fn is_due(&self) -> bool {
        self.pending.is_some()
    }
}

impl Server<'_> {
    pub(super) fn publish_step(&mut self, client: Client) {
        if let Some(uri) = self.publisher.pending.as_mut().and_then(Vec::pop) {
            self.workspace.unit_of(&uri);
            return;
        }
        self.publisher.pending = None;
        let (touched, before) =
            (take(&mut self.publisher.touched), take(&mut self.publisher.units));
        let (mut units, mut has_old_colours) = (Vec::new(), false);
        for uri in self.workspace.open_uris() {
            let Some(unit) = self.workspace.unit_of(&uri) else { continue };
            let is_new = before.get(&uri).is_some_and(|it| it.as_ptr() != Rc::as_ptr(&unit));
            has_old_colours |= is_new && !touched.contains(&uri);
            self.publisher.units.insert(uri, Rc::downgrade(&unit));
            units.push(unit);
        }
        let now = self.workspace.diagnostics(&units);
        let before = replace(&mut self.publisher.shown, now.clone());
        let changed = before.keys().chain(now.keys()).filter(|it| before.get(it) != now.get(it));
        for uri in BTreeSet::from_iter(changed.chain(&touched)) {
            let version = self.workspace.document(uri).map(|it| it.version);
            let diagnostics = now.get(uri).cloned().unwrap_or_default();
            let params = PublishDiagnosticsParams { uri: uri.clone(), version, diagnostics };
            self.notify("textDocument/publishDiagnostics", json!(params));
        }
        if has_old_colours && client.can_refresh_colours {
            self.ask("workspace/semanticTokens/refresh", None);
        }
    }
}
