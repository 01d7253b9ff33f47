//! Brackets that look like notes, but belong to another game.

use std::{cmp::Reverse, mem};

use super::{
    index::{NameKind, RecordId},
    phrase::Span,
    search::Search,
    verdict::Likeness,
};

impl Search<'_> {
    /// Looks again at a bracket that says nothing about any of the hits.
    pub fn reread_notes(&mut self) {
        if self.query.notes.is_empty() || self.hits.iter().any(|hit| hit.fit.idle_notes == 0) {
            return;
        }
        let notes = self.query.notes.clone();
        let with_note = mem::take(&mut self.hits);
        self.by_title_and_note();
        notes.iter().for_each(|note| self.by_note_before_title(note));
        if !self.hits.is_empty() {
            return;
        }

        let group = |record| self.matcher.record(record).group;
        let named = || notes.iter().flat_map(|note| self.titled(note));
        let is_hit = |record| with_note.iter().any(|hit| group(hit.record) == group(record));
        let other_game = named().next().filter(|_| !named().any(is_hit));
        match other_game {
            None => self.hits = with_note,
            // `Star Wars (The Mandalorian)` may be either game, or a conversion of one to the other.
            Some(other) => {
                let both = with_note.iter().map(|hit| hit.record).chain([other]);
                let words = Reverse(self.query.phrase.words.len());
                self.near_misses.extend(both.map(|record| (words, record)));
            }
        }
    }

    /// `Jurassic Park (The Lost World)` has all the words of another title.
    fn by_title_and_note(&mut self) {
        let whole = self.query.phrase.whole();
        if self.query.phrase.major_words(&whole).all(|at| self.query.word_ids[at].is_some()) {
            self.by_words(&whole);
            self.hits.retain(|hit| hit.likeness == Likeness::Reordered);
        }
    }

    /// `Pinbot (Bride of)` is another name, turned around.
    fn by_note_before_title(&mut self, note: &Span) {
        let (matcher, phrase) = (self.matcher, &self.query.phrase);
        if note.start == 0 {
            return;
        }
        let name = [phrase.literal(note), phrase.literal(&(0..note.start))].concat();
        for naming in matcher.names.get(&name).iter().take(self.records_left) {
            let reading = (naming.kind, naming.form);
            self.consider(&(0..note.end), naming.record, reading, Likeness::Reordered, |fit| {
                fit.strays == 0
            });
        }
    }

    /// The records with this very title. One word, such as `Tournament`, is likelier to be a note.
    fn titled(&self, note: &Span) -> impl Iterator<Item = RecordId> {
        let forms = self.query.phrase.forms(note).filter(|_| note.len() > 1);
        let namings = forms.flat_map(|(text, _)| self.matcher.names.get(text));
        namings.filter(|it| it.kind == NameKind::Title).map(|it| it.record)
    }
}
