//! What each word of a query could be, if it is not part of the title.

use smallvec::SmallVec;

use super::{
    edition::Editions,
    index::{Matcher, WordId},
    lexicon,
    makers::MakerId,
    phrase::{Phrase, Span},
};
use crate::catalog::Year;

/// How many ways to end a misspelled title are tried on each side.
const BOUNDS: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role<'m> {
    Filler,
    Maker(&'m [MakerId]),
    Year(Year),
    Edition(Editions),
    /// `the original`, which is the oldest that fits.
    Original,
    Other,
}

#[derive(Debug)]
pub struct Term<'m> {
    pub words: Span,
    pub role: Role<'m>,
    /// False for a doubtful term or part of a note, which can favour a machine but not rule one out.
    pub binding: bool,
}

pub struct Query<'m> {
    pub phrase: Phrase,
    /// By position: the word's id, if any machine has it.
    pub word_ids: SmallVec<[Option<WordId>; 8]>,
    pub terms: SmallVec<[Term<'m>; 8]>,
    /// The bracketed clauses that hold more than qualifiers and filler.
    pub notes: SmallVec<[Span; 2]>,
}

impl<'m> Query<'m> {
    pub fn new(matcher: &'m Matcher, mut phrase: Phrase) -> Self {
        if phrase.words.iter().all(|word| word.bracketed) {
            phrase.words.iter_mut().for_each(|word| word.bracketed = false);
        }
        let word_ids =
            phrase.whole().map(|at| matcher.words.find(phrase.canonical_word(at))).collect();
        let mut terms: SmallVec<[Term<'_>; 8]> = SmallVec::new();
        let mut position = lexicon::question_opening(phrase.whole().map(|at| phrase.word(at)));
        terms.extend((0..position).map(|at| Term {
            words: at..at + 1,
            role: Role::Filler,
            binding: true,
        }));
        while position < phrase.words.len() {
            let follows_maker =
                terms.last().is_some_and(|term| matches!(term.role, Role::Maker(_)));
            let (words, role) = read_term(matcher, &phrase, position, follows_maker);
            position = words.end;
            let is_doubtful = opens_with_initials(&phrase, &words)
                || Editions::is_doubtful(phrase.literal(&words));
            terms.push(Term { words, role, binding: !is_doubtful });
        }
        let clause_of = |term: &Term<'_>| phrase.words[term.words.start].clause;
        let notes = terms
            .chunk_by_mut(|a, b| clause_of(a) == clause_of(b))
            .filter(|clause| phrase.words[clause[0].words.start].bracketed)
            .filter_map(|clause| loosen_note(&phrase, clause))
            .collect();
        Self { phrase, word_ids, terms, notes }
    }

    /// Every run of words that could be the title. It may run on into a bracket, as in
    /// `Batman (66 Premium)`, if it leaves no note behind there.
    pub fn spans(&self, matcher: &Matcher) -> impl Iterator<Item = Span> {
        let words = &self.phrase.words;
        let cuts_note = move |end: usize| {
            let last = &words[end - 1];
            last.bracketed
                && self.terms.iter().any(|term| {
                    term.words.start >= end
                        && term.role == Role::Other
                        && !self.may_be_edition(matcher, term.words.start)
                        && words[term.words.start].clause == last.clause
                })
        };
        let starts = self.phrase.whole().filter(|&start| !words[start].bracketed);
        starts.flat_map(move |start| {
            (start + 1..=words.len()).filter(move |&end| !cuts_note(end)).map(move |end| start..end)
        })
    }

    /// The runs that leave only qualifiers outside, which is where a misspelled title must be.
    pub fn core_spans(&self, matcher: &Matcher) -> SmallVec<[Span; 8]> {
        let words = &self.phrase.words;
        let is_open = |at: &usize| !words[*at].bracketed;
        let unexplained = || {
            let others = self.terms.iter().filter(|term| term.role == Role::Other);
            others.map(|term| term.words.start).filter(is_open)
        };
        let Some(first) = unexplained().next() else { return SmallVec::new() };
        let last = unexplained().rfind(|&at| !self.may_be_edition(matcher, at)).unwrap_or(first);
        let ends = || (last..words.len()).take_while(is_open).take(BOUNDS);
        let starts = (0..=first).rev().take_while(is_open).take(BOUNDS);
        starts.flat_map(|start| ends().map(move |last| start..last + 1)).collect()
    }

    fn may_be_edition(&self, matcher: &Matcher, position: usize) -> bool {
        self.word_ids[position].is_some_and(|id| matcher.in_editions[id as usize])
    }
}

fn read_term<'m>(
    matcher: &'m Matcher,
    phrase: &Phrase,
    at: usize,
    follows_maker: bool,
) -> (Span, Role<'m>) {
    let text = phrase.word(at);
    let pair = at..phrase.words.len().min(at + 2);
    let edition = [pair, at..at + 1].into_iter().find_map(|span| {
        let editions = Editions::named(phrase.literal(&span));
        (!editions.is_empty()).then_some((span, Role::Edition(editions)))
    });
    let maker =
        matcher.makers.named_at(phrase, at).map(|(span, makers)| (span, Role::Maker(makers)));
    if let Some(term) = maker.into_iter().chain(edition).max_by_key(|(span, _)| span.len()) {
        return term;
    }
    let could_be_year = text.len() == 4 || phrase.words[at].elided || follows_maker;
    let role = match text.parse::<Year>() {
        Ok(year) if could_be_year && year.is_plausible() => Role::Year(year),
        _ if text == "original" => Role::Original,
        _ if lexicon::is_filler(text) || opens_with_initials(phrase, &(at..at + 1)) => Role::Filler,
        _ => Role::Other,
    };
    (at..at + 1, role)
}

/// Initials that open a query as a possessive may credit whoever rebuilt the game, not its maker.
fn opens_with_initials(phrase: &Phrase, words: &Span) -> bool {
    let is_consonant = |letter: u8| letter.is_ascii_lowercase() && !b"aeiouy".contains(&letter);
    let text = phrase.literal(words);
    *words == (0..1)
        && phrase.words[0].possessive
        && text.len() == 3
        && text.bytes().all(is_consonant)
}

/// In `(Williams 1980)` every term binds. In `(Bally conversion, rev. 2)` the words that nothing
/// explains show that the bracket is a note, whose span is then returned.
fn loosen_note(phrase: &Phrase, clause: &mut [Term<'_>]) -> Option<Span> {
    let text = |term: &Term<'_>| phrase.literal(&term.words);
    let others = || clause.iter().filter(|term| term.role == Role::Other);
    let is_note = others().next().is_some();
    // `(Taito do Brasil 1978)` is a credit, even where the maker is not known by that name.
    let is_credit = clause.last().is_some_and(|term| matches!(term.role, Role::Year(_)))
        && others().all(|term| !text(term).contains(|it: char| it.is_ascii_digit()));
    let is_alone = clause.len() == 1;
    for term in &mut *clause {
        term.binding = match term.role {
            Role::Maker(_) if is_alone => {
                text(term).len() > 2 && !lexicon::is_nationality(text(term))
            }
            Role::Maker(_) => !is_note || (is_credit && text(term).len() > 2),
            Role::Year(_) => !is_note || is_credit,
            Role::Edition(_) => !is_note,
            Role::Filler | Role::Original | Role::Other => false,
        };
    }
    is_note.then(|| clause[0].words.start..clause[clause.len() - 1].words.end)
}
