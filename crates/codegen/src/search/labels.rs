//! From the words of a rendezvous to its label, with each text made once per thread.

use foldhash::HashMap;
use karri_lts::{BitWriter, Label};

use super::{Outcome, Worker};
use crate::plan::{Transition, label_text};

/// The bits of a short key that the values share.
const VALUE_BITS: usize = 40;

#[derive(Default)]
pub struct LabelCache {
    short: HashMap<u64, Label>,
    long: HashMap<Vec<u64>, Label>,
    key: BitWriter,
}

impl Worker<'_> {
    #[inline(always)]
    pub(super) fn label(&mut self, transition: &Transition) -> Outcome<Label> {
        if let Some(label) = transition.label {
            return Ok(label);
        }
        let values = &self.values[..transition.sorts.len()];
        let width = VALUE_BITS / values.len();
        let (mut key, mut all) = (0, 0);
        for value in values {
            (key, all) = (key << width | value, all | value);
        }
        if all >> width != 0 {
            return self.label_by_codes(transition);
        }
        key |= (transition.rendezvous as u64) << VALUE_BITS;
        if let Some(&label) = self.labels.short.get(&key) {
            return Ok(label);
        }
        self.label_by_codes(transition).inspect(|&label| _ = self.labels.short.insert(key, label))
    }

    #[inline(never)]
    fn label_by_codes(&mut self, transition: &Transition) -> Outcome<Label> {
        let representation = self.context.representation;
        let LabelCache { long, key, .. } = &mut self.labels;
        key.clear();
        key.push_numeral(transition.rendezvous as u64);
        for (&sort, &word) in transition.sorts.iter().zip(&self.values) {
            // SAFETY: the values of a rendezvous are live values of its sorts.
            unsafe { representation.encode(representation.form(sort), word, key) }?;
        }
        let key = key.finish();
        if let Some(&label) = long.get(key) {
            return Ok(label);
        }
        let key = key.to_vec();
        let label = self.compiled.labels.intern(&self.unhidden_label(transition));
        self.labels.long.insert(key, label);
        Ok(label)
    }

    pub(super) fn unhidden_label(&self, transition: &Transition) -> String {
        // SAFETY: the values of a rendezvous are live values of its sorts.
        let value = |(&sort, &word)| unsafe { self.context.value(sort, word) };
        let values: Vec<_> = transition.sorts.iter().zip(&self.values).map(value).collect();
        let network = &self.compiled.network;
        label_text(network, &network.rendezvous[transition.rendezvous], &values)
    }
}
