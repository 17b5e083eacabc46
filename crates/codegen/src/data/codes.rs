//! Between words and their codes. Nothing here recurses on the length of a list.

use karri_data::SortId;

use super::representation::Constructor;
use super::{BitReader, BitWriter, Bump, Form, MAX_INLINE_BITS, Representation};

/// A constructor whose fields are being read.
struct Open<'a> {
    constructor: &'a Constructor,
    start: u64,
    first_field: usize,
}

impl Representation {
    /// Appends the code of a word.
    ///
    /// # Safety
    /// The word is a live value of that form.
    #[inline]
    pub unsafe fn encode(&self, form: Form, word: u64, writer: &mut BitWriter) {
        if form.is_cell(word) {
            // SAFETY: passed on.
            unsafe { self.encode_cell(word, writer) }
        } else {
            encode_inline(form, word, writer);
        }
    }

    unsafe fn encode_cell(&self, word: u64, writer: &mut BitWriter) {
        let (mut next, mut pending) = (Some((Form::Coded, word)), Vec::new());
        while let Some((form, word)) = next.take().or_else(|| pending.pop()) {
            if !form.is_cell(word) {
                encode_inline(form, word, writer);
                continue;
            }
            // SAFETY: the fields of a live cell are alive.
            let (constructor, fields) = unsafe { self.cell(word) };
            writer.push(constructor.rank, self.sort(constructor.sort).tag_bits);
            let mut fields = constructor.fields.iter().map(|f| f.1).zip(fields.iter().copied());
            for (form, word) in fields.by_ref() {
                if form.is_cell(word) {
                    next = Some((form, word));
                    break;
                }
                encode_inline(form, word, writer);
            }
            pending.extend(fields.rev());
        }
    }

    /// Reads a code. `None` means that the heap is full.
    #[inline]
    pub fn decode(&self, sort: SortId, reader: &mut BitReader, heap: &mut Bump) -> Option<u64> {
        self.decode_inline(sort, reader).or_else(|| self.decode_cell(sort, reader, heap))
    }

    /// Reads a code, unless its value is a cell.
    #[inline]
    fn decode_inline(&self, sort: SortId, reader: &mut BitReader) -> Option<u64> {
        match self.form(sort) {
            Form::Packed { width } => Some(reader.take(width)),
            Form::Numeral => Some(reader.take_numeral()),
            Form::Coded => {
                let bits = reader.peek();
                let length = self.inline_end(sort, bits, 0)?;
                reader.position += length;
                Some(bits & ((1 << length) - 1) | 1 << length)
            }
        }
    }

    /// Where the code that starts at `position` ends, if it is inline and ends early enough.
    fn inline_end(&self, mut sort: SortId, bits: u64, mut position: u64) -> Option<u64> {
        loop {
            let layout = self.sort(sort);
            if let Some(list) = layout.list {
                let ends = ((bits >> position) ^ list.continuing) & list.tags;
                position += u64::from(ends.trailing_zeros()) + 1;
                return (position <= MAX_INLINE_BITS).then_some(position);
            }
            let rank = (bits >> position) & ((1 << layout.tag_bits) - 1);
            position += layout.tag_bits;
            let constructor = layout.constructors.get(rank as usize).filter(|c| c.inline)?;
            let mut last = None;
            for &(field, form) in &constructor.fields {
                if let Some(earlier) = last.take() {
                    position = self.inline_end(earlier, bits, position)?;
                }
                if position > MAX_INLINE_BITS {
                    return None;
                }
                match form {
                    Form::Packed { width } => position += width,
                    Form::Numeral => {
                        position += 2 * u64::from((bits >> position).trailing_zeros() + 1)
                    }
                    Form::Coded => last = Some(field),
                }
            }
            match last {
                _ if position > MAX_INLINE_BITS => return None,
                Some(field) => sort = field,
                None => return Some(position),
            }
        }
    }

    /// Builds from the leaves up, as only a value's end tells whether it is inline.
    fn decode_cell(
        &self,
        mut sort: SortId,
        reader: &mut BitReader,
        heap: &mut Bump,
    ) -> Option<u64> {
        let (mut open, mut fields) = (Vec::with_capacity(32), Vec::<u64>::with_capacity(64));
        loop {
            let layout = self.sort(sort);
            if layout.form == Form::Coded {
                let start = reader.position;
                let constructor = &layout.constructors[reader.take(layout.tag_bits) as usize];
                open.push(Open { constructor, start, first_field: fields.len() });
            } else {
                fields.extend(self.decode_inline(sort, reader));
            }
            sort = loop {
                let Some(&Open { constructor, start, first_field }) = open.last() else {
                    return fields.pop();
                };
                let own = &fields[first_field..];
                if let Some(&(next, _)) = constructor.fields.get(own.len()) {
                    break next;
                }
                let length = reader.position - start;
                let ends_in_cell =
                    constructor.fields.last().is_some_and(|f| f.1.is_cell(own[own.len() - 1]));
                let word = if constructor.inline && length <= MAX_INLINE_BITS && !ends_in_cell {
                    BitReader { position: start, ..*reader }.take(length) | 1 << length
                } else {
                    heap.cell(constructor.header(), own)?
                };
                open.pop();
                fields.truncate(first_field);
                fields.push(word);
            };
        }
    }
}

#[inline]
fn encode_inline(form: Form, word: u64, writer: &mut BitWriter) {
    match form {
        Form::Packed { width } => writer.push(word, width),
        Form::Numeral => writer.push_numeral(word),
        Form::Coded => {
            let length = u64::from((word | 1).ilog2());
            writer.push(word ^ 1 << length, length);
        }
    }
}
