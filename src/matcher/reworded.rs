//! The loosest pass: a title's words out of order, only some of them, or with several typos.

use smallvec::SmallVec;

use super::{
    index::{NameKind, RecordId, WordId, word_mask},
    lexicon,
    phrase::{Form, Span},
    search::Search,
    slip::{Slip, forgiven_edits, is_respelling},
    verdict::Likeness,
};

/// A word in the titles of at most this many games can stand for them.
const RARE: u32 = 3;
/// A word in the titles of more games than this cannot, whatever confirms it.
const COMMON: u32 = 8;
/// Shorter words are too often plain English to stand for a title.
const DISTINCTIVE_LETTERS: usize = 6;
/// Misspelled words are compared with no more titles than this.
const MISSPELLED_CANDIDATES: usize = 128;
/// Several typos take this many letters each.
const LETTERS_PER_EDIT: usize = 6;

/// Where the query's words stand in a title.
struct Alignment {
    places: SmallVec<[usize; 8]>,
    title_words: usize,
    edits: usize,
    /// Whether a word was spelled by ear or clipped, which counts as no edit.
    respelled: bool,
}

impl Search<'_> {
    pub fn by_words(&mut self, span: &Span) {
        let positions: SmallVec<[usize; 8]> = self.query.phrase.major_words(span).collect();
        let Some(&first) = positions.first() else { return };
        let letters = self.query.phrase.literal(span).len();
        let spread = |position: usize| {
            self.query.word_ids[position].map(|id| self.matcher.spread[id as usize])
        };
        let telling =
            positions.iter().filter(|&&at| !lexicon::is_filler(self.query.phrase.word(at)));
        let rarest = telling.filter_map(|&at| spread(at)).min().unwrap_or(u32::MAX);
        if positions.len() == 1 && spread(first).is_some_and(|spread| spread > COMMON) {
            return;
        }

        for record in self.candidates(&positions) {
            let Some(alignment) = self.align(&positions, record) else { continue };
            let Some((likeness, needed)) = alignment.judge(letters, rarest) else { continue };
            self.consider(span, record, (NameKind::Title, Form::Canonical), likeness, |fit| {
                fit.strays == 0 && fit.confirmations() >= needed
            });
        }
    }

    /// The records whose titles may have all the known words or, if none is known, a word that is
    /// one slip from the longest.
    fn candidates(&self, positions: &[usize]) -> Vec<RecordId> {
        let words = &self.matcher.words;
        let known = || positions.iter().filter_map(|&at| self.query.word_ids[at]);
        let Some(anchor) = known().min_by_key(|&word| words.values(word).len()) else {
            let typed =
                positions.iter().map(|&at| self.query.phrase.word(at)).max_by_key(|it| it.len());
            let typed = typed.unwrap_or_default();
            let near = words.near(typed).filter(|&id| {
                positions.len() == 1 || Slip::between(typed, words.text(id)).is_some()
            });
            let records = near.flat_map(|id| words.values(id)).copied();
            let is_as_long =
                |&id: &RecordId| self.matcher.record(id).title_words.len() == positions.len();
            return records.take(MISSPELLED_CANDIDATES).filter(is_as_long).collect();
        };
        let mask = word_mask(known());
        let records = words.values(anchor).iter().copied();
        let records = records.filter(|&id| self.matcher.title_masks[id as usize] & mask == mask);
        let is_misspelled = known().count() < positions.len();
        records
            .take(if is_misspelled { MISSPELLED_CANDIDATES } else { self.records_left })
            .filter(|&id| self.matcher.record(id).title_words.len() >= positions.len())
            .collect()
    }

    fn align(&self, positions: &[usize], record: RecordId) -> Option<Alignment> {
        let title = &self.matcher.record(record).title_words;
        let mut alignment = Alignment {
            places: SmallVec::new(),
            title_words: title.len(),
            edits: 0,
            respelled: false,
        };
        for &position in positions {
            let mut free =
                title.iter().enumerate().filter(|(place, _)| !alignment.places.contains(place));
            let (place, edits) =
                free.find_map(|(place, &word)| Some((place, self.edits(position, word)?)))?;
            alignment.places.push(place);
            alignment.edits += edits;
            alignment.respelled |= edits == 0 && self.query.word_ids[position].is_none();
        }
        Some(alignment)
    }

    /// A word that the catalog knows is taken at its word, and a number takes no typo.
    fn edits(&self, position: usize, meant: WordId) -> Option<usize> {
        if let Some(known) = self.query.word_ids[position] {
            return (known == meant).then_some(0);
        }
        let (typed, meant) =
            (self.query.phrase.canonical_word(position), self.matcher.words.text(meant));
        let has_digit = |word: &str| word.bytes().any(|byte| byte.is_ascii_digit());
        let edits =
            forgiven_edits(typed, meant).or_else(|| is_respelling(typed, meant).then_some(0));
        edits.filter(|_| !has_digit(typed) && !has_digit(meant))
    }
}

impl Alignment {
    /// What kind of match this is, and how many of maker and year must confirm it.
    fn judge(&self, letters: usize, rarest: u32) -> Option<(Likeness, usize)> {
        let is_whole = self.places.len() == self.title_words;
        let is_run = self.places.windows(2).all(|pair| pair[1] == pair[0] + 1);
        let is_one_word = self.places.len() == 1;
        Some(match self.edits {
            0 | 1 if self.respelled && is_run && !is_one_word && (is_whole || rarest <= RARE) => {
                (Likeness::Typos, 0)
            }
            _ if self.respelled => return None,
            0 if is_whole => (Likeness::Reordered, usize::from(is_one_word)),
            0 if is_one_word && rarest <= RARE && letters >= DISTINCTIVE_LETTERS => {
                (Likeness::Partial, 0)
            }
            0 if !is_one_word && is_run && rarest <= COMMON && letters >= DISTINCTIVE_LETTERS => {
                (Likeness::Partial, 0)
            }
            0 if rarest <= COMMON || !is_one_word => (Likeness::Partial, 1),
            edits @ 2..=3 if is_whole && is_run && letters >= edits * LETTERS_PER_EDIT => {
                (Likeness::Typos, 0)
            }
            1..=3 if is_whole && is_run => (Likeness::Typos, 1),
            1 if !is_one_word && is_run => {
                (Likeness::Partial, usize::from(letters < 2 * LETTERS_PER_EDIT))
            }
            _ => return None,
        })
    }
}
