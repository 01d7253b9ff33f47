//! The names that each maker goes by: short, full, initials and trade names.

use foldhash::HashSet;
use itertools::Itertools;

use super::{
    lexicon,
    phrase::{Phrase, Span},
    spellings::Spellings,
};
use crate::catalog::{Machine, NormalizedTitle};

const LONGEST_NAME_WORDS: usize = 6;

pub type MakerId = u32;

pub struct Makers {
    /// Sorted, and indexed by id.
    partitions: Vec<NormalizedTitle>,
    names: Spellings<MakerId>,
}

impl Makers {
    pub fn new(machines: &[Machine]) -> Self {
        let credits: HashSet<_> = machines
            .iter()
            .map(|it| (&it.manufacturer, &it.manufacturer_name, &it.manufacturer_full_name))
            .collect();
        let mut partitions: Vec<NormalizedTitle> = Vec::new();
        let mut names: Vec<(String, MakerId)> = Vec::new();
        for (partition, name, full_name) in credits.into_iter().sorted() {
            if partitions.last() != Some(partition) {
                partitions.push(partition.clone());
            }
            let id = partitions.len() as MakerId - 1;
            let parts =
                [name].into_iter().chain(full_name).flat_map(|it| it.split(['/', '(', ',']));
            let forms = parts.chain([name.as_str()]).flat_map(|part| forms(&Phrase::new(part)));
            let trade_names =
                lexicon::trade_names(partition.as_str()).iter().map(|&it| it.to_owned());
            names.extend(forms.chain(trade_names).map(|form| (form, id)));
        }
        // `Stern Electronics` is that maker alone, but `Stern Pinball` is any Stern.
        for (partition, id) in partitions.iter().zip(0..) {
            let name = Phrase::new(partition.as_str());
            names.extend(
                (!name.words.is_empty()).then(|| (name.literal(&name.whole()).to_owned(), id)),
            );
        }
        let names = names.iter().map(|(name, id)| (name.as_str(), *id));
        Self { names: Spellings::new(names), partitions }
    }

    pub fn id(&self, partition: &NormalizedTitle) -> Option<MakerId> {
        self.partitions.binary_search(partition).ok().map(|position| position as MakerId)
    }

    pub fn partition(&self, id: MakerId) -> &NormalizedTitle {
        &self.partitions[id as usize]
    }

    /// The longest maker's name that starts at a word, with any `Inc.` after it.
    pub fn named_at(&self, phrase: &Phrase, start: usize) -> Option<(Span, &[MakerId])> {
        let in_clause =
            |position: &usize| phrase.words[*position].clause == phrase.words[start].clause;
        let reach =
            (start..phrase.words.len()).take_while(in_clause).take(LONGEST_NAME_WORDS).count();
        let (end, makers) = (start + 1..=start + reach).rev().find_map(|end| {
            let text = phrase.literal(&(start..end));
            let owner = text.strip_suffix('s').filter(|_| phrase.words[end - 1].possessive);
            let id = self.names.find(text).or_else(|| self.names.find(owner?))?;
            Some((end, self.names.values(id)))
        })?;
        let suffix = (end..phrase.words.len()).take_while(in_clause);
        let suffix = suffix.take_while(|&position| lexicon::is_corporate(phrase.word(position)));
        Some((start..end + suffix.count(), makers))
    }

    /// The makers that a text names, for a text that is known to be about makers.
    pub fn named_in(&self, text: &str) -> Vec<MakerId> {
        let phrase = Phrase::new(text);
        let (mut makers, mut position) = (Vec::new(), 0);
        while position < phrase.words.len() {
            let (span, named) =
                self.named_at(&phrase, position).unwrap_or((position..position + 1, &[]));
            makers.extend(named);
            position = span.end;
        }
        if makers.is_empty() && !phrase.words.is_empty() {
            let typed = phrase.literal(&phrase.whole());
            let slips = self.names.slips(typed).filter(|(_, it)| it.is_forgiven(typed.len(), 1));
            makers.extend(slips.flat_map(|(id, _)| self.names.values(id)));
        }
        makers
    }
}

/// A name without its corporate ending, also without a founder's initials, and its own initials.
fn forms(name: &Phrase) -> Vec<String> {
    let Some(last) = name.whole().rfind(|&at| !lexicon::is_corporate(name.word(at))) else {
        return Vec::new();
    };

    let surname = (0..last).find(|&at| name.word(at).len() > 1).unwrap_or(last);
    let mut forms = vec![
        name.literal(&(0..last + 1)).to_owned(),
        name.literal(&(surname..last + 1)).to_owned(),
        name.initials(0..last + 1),
        name.initials(name.whole()),
    ];
    forms.retain(|form| form.len() > 1 && !lexicon::is_filler(form));
    forms
}
