//! Every word of a text is a definition, a use, or known to be neither.

use karri::Loader;
use karri::index::{Analysis, Kind, Role};

use crate::{LNT, LOTOS, analyse_text, errors, examples};

/// The keywords of both languages, the internal action, and what `with` and `ensure` may name.
const NO_NAMES: &str = "accept access actualizedby alt any array as assert behavior behaviour \
    break by case channel choice disrupt elements else elsif end endlib endproc endspec endtype \
    ensure enum enumtype eqns eval exception exit fields for forall formaleqns formalopns \
    formalsorts function hide if in inout is keys let library list listtype loop map maptype module \
    noexit null of ofsort only opnnames opns out par process raise raises range recordtype renamedby \
    require return select set settype sorted sortnames sorts specification stop then trap type union \
    uniontype until use using var where while with i get result";

/// The words of a text without its comments, strings, pragmas and numbers.
fn words(text: &str) -> Vec<(u32, &str)> {
    let (mut words, mut at, is_lnt) = (Vec::new(), 0, text.contains("end module"));
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let up_to = |end: &str| rest[1..].find(end).map_or(rest.len(), |it| it + 1 + end.len());
        let word = rest.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').next().unwrap();
        at += match rest.as_bytes() {
            [b'(', b'*', ..] => up_to("*)"),
            [b'-', b'-', ..] if is_lnt => up_to("\n"),
            [b'"', ..] => up_to("\""),
            [b'\'', ..] => up_to("'"),
            [b'0'..=b'9', ..] => word.len(),
            [b'a'..=b'z' | b'A'..=b'Z', ..] => {
                let is_pragma = is_lnt && text[..at].ends_with('!');
                words.extend((!is_pragma).then_some((at as u32, word.trim_end_matches('_'))));
                word.len()
            }
            _ => rest.chars().next().unwrap().len_utf8(),
        };
    }
    words
}

/// The places of the words that the index does not know.
fn unknown_words(Analysis { sources, index, .. }: &Analysis) -> Vec<String> {
    let mut unknown = Vec::new();
    for file in sources.files().filter(|&file| !sources.name(file).ends_with(".t")) {
        assert!(index.occurrences(file).is_sorted_by(|a, b| a.span.end <= b.span.start));
        for occurrence in index.occurrences(file) {
            let definition = index.definition(occurrence.definition);
            let is_spelt = sources.slice(occurrence.span).eq_ignore_ascii_case(&definition.name);
            assert!(is_spelt || definition.kind == Kind::Module, "{definition:?}");
            match occurrence.role {
                Role::Definition => assert!(definition.extent.unwrap().contains(occurrence.span)),
                Role::Mention => {}
                _ if definition.kind.is_local() => {
                    let visible = index.visible(file, occurrence.span.start);
                    assert!(visible.contains(&occurrence.definition), "{definition:?}");
                }
                _ => assert!(index.uses(occurrence.definition).contains(occurrence)),
            }
        }
        for (start, word) in words(sources.text(file)) {
            let is_name = !NO_NAMES.split(' ').any(|it| it.eq_ignore_ascii_case(word));
            if is_name && index.at(file, start).is_none_or(|it| it.span.start != start) {
                let place = sources.locate(karri::Span { file, start, end: start });
                unknown.push(format!("{}:{}: {word}", place.file, place.line));
            }
        }
    }
    unknown
}

#[test]
fn every_name_of_every_form_is_indexed() {
    for analysis in [LNT, LOTOS].map(analyse_text) {
        assert_eq!(errors(&analysis), [""; 0]);
        assert_eq!(unknown_words(&analysis), [""; 0]);
    }
}

#[test]
fn every_name_of_the_examples_is_indexed() {
    for analysis in examples().iter().map(|path| Loader::default().analyse(path)) {
        assert_eq!(unknown_words(&analysis), [""; 0]);
        assert_eq!(errors(&analysis), [""; 0]);
    }
}

#[cfg(feature = "shared")]
#[test]
fn every_name_of_the_corpus_is_indexed() {
    let analyses =
        karri_corpus::records::files("lnt").into_iter().map(|it| Loader::default().analyse(&it));
    let sound = analyses.filter(|analysis| errors(analysis).is_empty());
    let unknown = Vec::from_iter(sound.map(|analysis| unknown_words(&analysis)));
    assert!(unknown.len() > 150);
    assert_eq!(unknown.concat(), [""; 0]);
}
