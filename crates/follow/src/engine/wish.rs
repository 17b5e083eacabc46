//! The label that is sought, as a gate and values.

use std::ops::Range;

use foldhash::HashMap;
use karri_data::{MAX_NUMBER, Notation, Reader, Signature, SortId, Style, Value};
use karri_lts::{Action, Budget};

use super::Data;

/// Past so many bytes, the values that were read are forgotten.
const MAX_KNOWN: usize = 1 << 20;

pub struct Wish<'a> {
    pub signature: &'a Signature,
    pub data: Data,
    pub budget: &'a Budget,
    reader: Reader<'a>,
    is_listing: bool,
    text: String,
    gate: usize,
    offers: Vec<Range<usize>>,
    known: HashMap<SortId, HashMap<Box<str>, Option<Value>>>,
    known_bytes: usize,
}

impl<'a> Wish<'a> {
    pub fn new(signature: &'a Signature, data: Data, budget: &'a Budget) -> Self {
        let (text, offers, known) = Default::default();
        let (reader, is_listing) = (Reader::new(signature), false);
        Wish {
            signature,
            data,
            budget,
            reader,
            is_listing,
            text,
            gate: 0,
            offers,
            known,
            known_bytes: 0,
        }
    }

    #[inline]
    pub fn set(&mut self, label: Option<&str>) {
        let text = label.unwrap_or_default();
        self.is_listing = label.is_none();
        self.text.clear();
        self.text.push_str(text);
        self.offers.clear();
        self.gate = text.bytes().position(|letter| letter == b' ').unwrap_or(text.len());
        // Only in quotes can an offer hold what parts two offers.
        let mut start = self.gate + 2;
        for (at, letter) in text.bytes().enumerate().skip(self.gate + 1) {
            match letter {
                b'"' | b'\'' => return self.split_with_quotes(text),
                b'!' if at > start && text.as_bytes()[at - 1] == b' ' => {
                    self.offers.push(start..at - 1);
                    start = at + 1;
                }
                _ => {}
            }
        }
        if text[self.gate..].starts_with(" !") {
            self.offers.push(start..text.len());
        } else {
            self.gate = text.len();
            self.offers.clear();
        }
    }

    fn split_with_quotes(&mut self, text: &str) {
        let (gate, offers) = Action::parts(text);
        let start = |offer: &str| offer.as_ptr() as usize - text.as_ptr() as usize;
        self.gate = gate.len();
        self.offers.clear();
        self.offers.extend(offers.map(|offer| start(offer)..start(offer) + offer.len()));
    }

    /// `None` while all labels are listed.
    #[inline]
    pub fn text(&self) -> Option<&str> {
        Some(&*self.text).filter(|_| !self.is_listing)
    }

    #[inline]
    pub fn gate(&self) -> &str {
        &self.text[..self.gate]
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.offers.len()
    }

    /// The offer at a position, if it is a value that an input of that sort can take.
    #[inline]
    pub fn value(&mut self, at: usize, sort: SortId) -> Option<Value> {
        let (text, signature) = (&self.text[self.offers[at].clone()], self.signature);
        let admitted = |value: &Value| self.data.admits(sort, value, self.budget);
        // Numbers seldom repeat, and are read faster than they are looked up.
        match (signature.sorts[sort].notation, text.bytes().next()?) {
            (Notation::Terms, b'0'..=b'9') if signature.numeral(sort).is_some() => {
                let number = text.parse().ok().filter(|&number| number <= MAX_NUMBER)?;
                return Some(Value::Number(number)).filter(admitted);
            }
            (Notation::Scalar(scalar), b'0'..=b'9') if scalar.style == Style::Unsigned => {
                return Value::whole(signature, sort, text.parse().ok()?).filter(admitted);
            }
            _ => {}
        }
        if self.known_bytes > MAX_KNOWN {
            self.known.values_mut().for_each(HashMap::clear);
            self.known_bytes = 0;
        }
        let known = self.known.entry(sort).or_default();
        if let Some(value) = known.get(text) {
            return value.clone();
        }
        let value = self.reader.read(sort, text).filter(admitted);
        self.known_bytes += 64 + 16 * text.len();
        known.insert(text.into(), value.clone());
        value
    }
}
