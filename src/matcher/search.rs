//! The passes over a query, from the strictest reading of its title to the loosest.

use std::cmp::Reverse;

use smallvec::SmallVec;

use super::{
    Filter, Matcher, Verdict,
    fit::Fit,
    index::{NameKind, Naming, RecordId},
    lexicon,
    phrase::{Form, Phrase, Span},
    query::{Query, Role},
    verdict::{Hit, Likeness},
};
use crate::limits::TITLE_WORDS;

/// Records weighed, times words in the query. Only contrived queries on huge catalogs reach it.
const EFFORT: usize = 32_768;

pub struct Search<'a> {
    pub matcher: &'a Matcher,
    pub query: Query<'a>,
    filter: &'a Filter,
    pub hits: Vec<Hit>,
    /// Records that bear some of the query's words but do not fit, and how many words.
    pub near_misses: Vec<(Reverse<usize>, RecordId)>,
    /// How many of maker and year a looser reading needs on its side.
    confirmations_needed: usize,
    /// How many more records the search may weigh.
    pub records_left: usize,
}

impl Matcher {
    pub fn find<'a>(&'a self, text: &str, filter: &Filter) -> Verdict<'a> {
        let search = self.search(text, filter);
        self.pick(&search.hits)
            .map_or_else(|| Verdict::Unknown(self.suggestions(search)), Verdict::Found)
    }

    pub(super) fn search<'a>(&'a self, text: &str, filter: &'a Filter) -> Search<'a> {
        let mut phrase = Phrase::new(text);
        if phrase.words.len() > TITLE_WORDS {
            phrase.words.clear();
        }
        let mut search = Search {
            matcher: self,
            records_left: EFFORT / phrase.words.len().max(1),
            query: Query::new(self, phrase),
            filter,
            hits: Vec::new(),
            near_misses: Vec::new(),
            confirmations_needed: 0,
        };
        search.by_spelling();
        if !search.is_settled() {
            search.by_id(text.trim());
        }
        if !search.is_settled() {
            let spans = search.query.core_spans(self);
            spans.iter().for_each(|span| search.by_typo(span));
            if !search.is_settled() {
                spans.iter().for_each(|span| search.by_words(span));
            }
        }
        search.reread_notes();
        search
    }
}

impl Search<'_> {
    fn is_settled(&self) -> bool {
        self.hits.iter().any(|hit| hit.fit.strays == 0)
    }

    fn by_spelling(&mut self) {
        let (matcher, phrase) = (self.matcher, &self.query.phrase);
        let mut named: SmallVec<[(Span, Form, &[Naming]); 8]> = SmallVec::new();
        for span in self.query.spans(matcher) {
            let forms = phrase
                .forms(&span)
                .map(|(text, form)| (span.clone(), form, matcher.names.get(text)));
            named
                .extend(forms.filter(|(span, _, namings)| {
                    !namings.is_empty() && !self.is_only_filler(span)
                }));
        }
        named.sort_by_key(|(span, ..)| Reverse(span.len()));
        for (span, typed, namings) in named {
            // A shorter name cannot beat one that has explained the whole query.
            if self.hits.iter().any(|hit| hit.fit.strays == 0 && hit.words > span.len()) {
                break;
            }
            self.by_name(&span, typed, namings);
        }
    }

    fn by_name(&mut self, span: &Span, typed: Form, namings: &[Naming]) {
        let stands_out = self.stands_out(span);
        for &Naming { record, kind, form, .. } in namings.iter().take(self.records_left) {
            let is_short = kind == NameKind::ShortName;
            if is_short && typed != Form::Literal {
                continue;
            }
            let accepted =
                self.consider(span, record, (kind, form.max(typed)), Likeness::Spelled, |fit| {
                    fit.strays == 0 || (fit.confirmations() == 2 && stands_out && !is_short)
                });
            // The title is real and a qualifier denies it: a similar title is an unlikely answer.
            if !accepted && kind == NameKind::Title && self.leaves_only_qualifiers(span) {
                self.confirmations_needed = 2;
            }
        }
    }

    fn by_id(&mut self, text: &str) {
        let could_be_id = !text.contains(' ') && !self.query.phrase.words.is_empty();
        if let Some(record) = could_be_id.then(|| self.matcher.under_id(text)).flatten() {
            self.consider(
                &self.query.phrase.whole(),
                record,
                (NameKind::Title, Form::Literal),
                Likeness::Id,
                |_| true,
            );
        }
    }

    fn by_typo(&mut self, span: &Span) {
        let (names, phrase) = (&self.matcher.names, &self.query.phrase);
        let mut slips = Vec::new();
        for (typed, form) in phrase.forms(span) {
            for (id, slip) in names.slips(typed) {
                let numbers = phrase.numbers(span, form);
                let namings = names
                    .values(id)
                    .iter()
                    .filter(|it| it.kind != NameKind::ShortName && it.numbers == numbers);
                slips.extend(namings.map(|it| {
                    (slip, names.text(id).len(), Naming { form: it.form.max(form), ..*it })
                }));
            }
        }
        slips.truncate(self.records_left);
        for (slip, letters, Naming { record, kind, form, .. }) in slips {
            self.consider(span, record, (kind, form), Likeness::Typo, |fit| {
                fit.strays == 0 && slip.is_forgiven(letters, fit.confirmations())
            });
        }
    }

    /// Keeps the record as a hit if the rest of the query fits it well enough for this reading.
    pub fn consider(
        &mut self,
        span: &Span,
        record: RecordId,
        (kind, form): (NameKind, Form),
        likeness: Likeness,
        is_enough: impl FnOnce(Fit) -> bool,
    ) -> bool {
        self.records_left = self.records_left.saturating_sub(1);
        let needed = if likeness > Likeness::Spelled { self.confirmations_needed } else { 0 };
        let fit = Fit::of(&self.query, self.filter, span, self.matcher.record(record));
        let fit = fit.filter(|&fit| fit.confirmations() >= needed && is_enough(fit));
        // An article that ends the span explains nothing that filler would not.
        let words = span.len() - usize::from(self.query.phrase.word(span.end - 1) == "the");
        match fit {
            Some(fit) => self.hits.push(Hit { record, kind, form, likeness, words, fit }),
            None if kind == NameKind::ShortName && !self.leaves_only_qualifiers(span) => {}
            None => self
                .near_misses
                .push((Reverse(self.query.phrase.major_words(span).count()), record)),
        }
        fit.is_some()
    }

    fn open_words_beside(&self, span: &Span) -> impl Iterator<Item = usize> {
        let others =
            self.query.terms.iter().filter(|term| term.role == Role::Other && term.binding);
        others.map(|term| term.words.start).filter(move |position| !span.contains(position))
    }

    fn leaves_only_qualifiers(&self, span: &Span) -> bool {
        self.open_words_beside(span).next().is_none()
    }

    /// Whether the span is half of the words, or is set off from the rest by punctuation.
    fn stands_out(&self, span: &Span) -> bool {
        let words = &self.query.phrase.words;
        let is_edge =
            |at: usize| at == 0 || words.get(at).is_none_or(|it| it.after_break || it.bracketed);
        (is_edge(span.start) && is_edge(span.end))
            || span.len() >= self.open_words_beside(span).count()
    }

    /// `a pinball machine` is not the game called `Pinball`, nor `The Machine`.
    fn is_only_filler(&self, span: &Span) -> bool {
        let phrase = &self.query.phrase;
        let is_filler = |at: usize| lexicon::is_filler(phrase.word(at));
        let mut beside = phrase.major_words(&phrase.whole()).filter(|at| !span.contains(at));
        span.clone().all(is_filler)
            && beside
                .any(|at| is_filler(at) && phrase.word(at) != "by" && !phrase.words[at].bracketed)
    }
}
