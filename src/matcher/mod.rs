//! Finds the machine that a sloppy title means, or that there is none. Nothing here does I/O.
//!
//! A run of the query's words must name a machine, and every other word must be explained: as
//! maker, year, edition, filler or a bracketed note. `docs/matching.md` numbers the rules.

mod build;
mod edition;
mod fit;
mod index;
mod lexicon;
mod makers;
mod notes;
mod phrase;
mod query;
mod reworded;
mod search;
mod slip;
mod spellings;
mod suggest;
mod verdict;

pub use build::Nickname;
pub use fit::Filter;
pub use index::{Matcher, Record};
pub use verdict::{MatchKind, Pick, Verdict};
