//! The matcher's rules, numbered as in `docs/matching.md`.

use std::sync::LazyLock;

use backglass::{
    catalog::{Machine, assemble},
    matcher::{
        Filter,
        MatchKind::{self, *},
        Matcher, Nickname, Verdict,
    },
    opdb::Export,
};

use crate::support::Catalog;

pub fn machines() -> Vec<Machine> {
    let catalog = (Catalog::sample().set("Gdemo23-M1", "commonName", "Vampire Hunt"))
        .with("G1-M1", "8 Ball", "Williams", 1966)
        .with("G2-M1", "No Good Gofers", "Williams", 1997)
        .with("G4-M1", "The Lost World Jurassic Park", "Sega", 1997)
        .with("G5-M1", "Pin·Bot", "Williams", 1986)
        .with("G6-M1", "The Machine: Bride of Pin·Bot", "Williams", 1991)
        .with("G3-M1", "Pinball", "Stern Electronics", 1977);
    let mut machines = Export::parse(catalog.json().as_bytes()).unwrap().machines;
    let fathom = machines.iter_mut().find(|it| it.name == "Fathom").unwrap();
    fathom.former_names = vec!["Barracuda".into(), "Meteor".into()];
    assemble(&mut machines);
    machines
}

pub static MATCHER: LazyLock<Matcher> = LazyLock::new(|| {
    let nickname = |name: &str| Nickname { name: name.into(), id: "Gdemo19".into() };
    Matcher::new(&machines(), &["Rudy", "TZ", "Centaur"].map(nickname))
});

/// The machine as `Name (Maker Year)`, the kind of match, and whether it is ambiguous.
pub fn found(matcher: &Matcher, query: &str) -> Option<(String, MatchKind, bool)> {
    let Verdict::Found(pick) = matcher.find(query, &Filter::default()) else { return None };
    Some((pick.records[0].summary.to_string(), pick.kind, pick.tied > 1))
}

#[track_caller]
fn finds(kind: MatchKind, cases: &[(&str, &str)]) {
    for (query, beginning) in cases {
        let found = found(&MATCHER, query);
        let is_right = found.as_ref().is_some_and(|it| it.0.starts_with(beginning) && it.1 == kind);
        assert!(is_right, "{query:?} gave {found:?}");
    }
}

#[track_caller]
fn refuses(queries: &[&str]) {
    for query in queries {
        assert_eq!(found(&MATCHER, query), None, "{query:?}");
    }
}

#[test]
fn rule_01_every_word_must_be_explained() {
    refuses(&[
        "Twilight Zone Tower",
        "Super Fathom",
        "Star Trek: Voyager",
        "Stern",
        "a pinball machine",
    ]);
}

#[test]
fn rule_02_case_accents_punctuation_and_spacing_do_not_count() {
    finds(
        Spelling,
        &[
            ("pokemon", "Pokémon"),
            ("Gilligan’s Island™", "Gilligan's"),
            ("spiderman", "Spider-Man"),
            ("Fun House", "Funhouse"),
            ("f-14-tomcat", "F-14"),
        ],
    );
}

#[test]
fn rule_03_articles_numbers_and_shortenings_have_one_form() {
    finds(
        Spelling,
        &[
            ("Addams Family, The", "The Addams Family (Bally"),
            ("Guns and Roses", "Guns N' Roses"),
            ("Firepower 2", "Firepower II"),
            ("Black Knight Two Thousand", "Black Knight 2000"),
            ("Capt. Fantastic & the Brown Dirt Cowboy", "Captain"),
            ("8-ball", "8 Ball"),
            ("eight-ball", "Eight Ball (Bally"),
        ],
    );
}

#[test]
fn rule_04_a_maker_chooses() {
    finds(
        Spelling,
        &[
            ("Sega's Godzilla", "Godzilla (Sega"),
            ("Star Trek by Data East", "Star Trek (Data East"),
            ("Pirates of the Caribbean JJP", "Pirates of the Caribbean (Standard)"),
            ("Meteor (Stern Pinball, Inc.)", "Meteor"),
            ("Funhouse (Bally/Williams)", "Funhouse"),
        ],
    );
}

#[test]
fn rule_05_the_closest_year_within_two_chooses() {
    finds(
        Spelling,
        &[
            ("Circus '79", "Circus (Gottlieb"),
            ("1976 Circus", "Circus (Zaccaria"),
            ("Circus 73", "Circus (Bally"),
            ("the original Star Trek", "Star Trek (Bally"),
        ],
    );
    finds(Partial, &[("Iron Maiden (Stern 2018)", "Iron Maiden: Legacy")]);
}

#[test]
fn rule_06_an_edition_chooses_across_groups() {
    finds(
        Spelling,
        &[
            ("Mustang Limited Edition", "Mustang (LE)"),
            ("Pirates of the Caribbean Collector's Edition", "Pirates of the Caribbean (CE)"),
            ("AC/DC Vault", "AC/DC (Pro Vault"),
            ("Medieval Madness remake", "Medieval Madness (Remake) "),
            ("Star Wars The Pin", "Star Wars (Home"),
            ("Mustang (EM)", "Mustang (Chicago Coin"),
        ],
    );
}

#[test]
fn rule_07_a_contradiction_gives_no_answer() {
    refuses(&["Funhouse by Gottlieb", "Funhouse (1975)", "Funhouse LE", "Godzilla (Sega 2021)"]);
}

#[test]
fn rule_08_filler_owners_and_notes_are_passed_over() {
    finds(
        Spelling,
        &[
            ("What is the Whirlwind pinball machine?", "Whirlwind"),
            ("Disney's Pirates of the Caribbean 2006", "Pirates of the Caribbean (Stern"),
            ("Firepower (L-2, Bally conversion)", "Firepower (Williams"),
            ("Pinball (Stern 1977)", "Pinball"),
            ("Jurassic Park (Lost)", "Jurassic Park"),
        ],
    );
    finds(Spelling, &[("Firepower (Meteor)", "Firepower"), ("Eight Ball (8 Ball)", "Eight Ball")]);
    finds(
        Partial,
        &[
            ("Jurassic Park (The Lost World)", "The Lost World Jurassic Park"),
            ("Pinbot (Bride of)", "The Machine"),
            ("Pin-Bot (Bride of) Williams 1991", "The Machine"),
        ],
    );

    for two_games in ["Funhouse (Twilight Zone)", "Fnuhouse (The Twilight Zone) (Williams)"] {
        let Verdict::Unknown(close) = MATCHER.find(two_games, &Filter::default()) else {
            panic!("{two_games:?} was answered");
        };
        let mut names: Vec<_> = close.iter().map(|it| it.summary.name.as_str()).collect();
        names[..2].sort_unstable();
        assert_eq!(names[..2], ["Funhouse", "Twilight Zone"]);
    }
}

#[test]
fn rule_09_aliases_yield_to_titles() {
    finds(
        Alias,
        &[
            ("AFM", "Attack from Mars (Bally"),
            ("afm remake", "Attack from Mars (Remake)"),
            ("Star Trek TNG", "Star Trek: The Next"),
            ("vampire hunt", "Bram Stoker's"),
            ("Barracuda", "Fathom"),
            ("rudy", "Funhouse"),
            ("tz", "Funhouse"),
        ],
    );
    finds(Spelling, &[("Meteor", "Meteor"), ("Centaur", "Centaur")]);
    refuses(&["TOTAM"]);
}

#[test]
fn rule_10_a_distinctive_part_is_enough() {
    finds(
        Partial,
        &[
            ("Terminator 2", "Terminator 2:"),
            ("Sword of Rage", "Black Knight: Sword"),
            ("Dracula", "Bram Stoker's"),
            ("Black Lagoon", "Creature"),
            ("Madness Medieval", "Medieval Madness (Williams"),
        ],
    );
    refuses(&["Black", "Mars", "The"]);
}

#[test]
fn rule_11_typos_are_scaled_to_length() {
    finds(
        Typo,
        &[
            ("Cenatur", "Centaur"),
            ("Medival Madnes", "Medieval Madness (Williams"),
            ("No Good Gophers", "No Good Gofers"),
        ],
    );
    refuses(&["Gathom", "Mentor", "Fish Scales"]);
}

#[test]
fn rule_12_numbers_take_no_typo() {
    refuses(&[
        "Black Knight 2001",
        "F-15 Tomcat",
        "Firepower III",
        "Terminator 4",
        "Nine Ball Deluxe",
    ]);
    finds(Typo, &[("Eihgt Ball Deluxe", "Eight Ball Deluxe")]);
}

#[test]
fn rule_13_maker_and_year_buy_looseness() {
    finds(Typo, &[("Gathom (Bally 1981)", "Fathom")]);
    finds(Partial, &[("Star Trek 25th Anniversary (Data East 1991)", "Star Trek (Data East")]);
    refuses(&["Firepower 3 (Williams 1980)"]);
}

#[test]
fn rule_14_an_id_is_a_title() {
    finds(Exact, &[("Gdemo2-M3", "Godzilla (LE)"), ("Gdemo2", "Godzilla (Pro)")]);
    refuses(&["gdemo2-m3"]);
}

#[test]
fn rule_15_a_tie_is_ranked_and_called_ambiguous() {
    let is_ambiguous = |query| found(&MATCHER, query).unwrap().2;
    assert_eq!(
        ["godzila", "godzila pro", "Circus 1975", "Circus 1974"].map(is_ambiguous),
        [true, false, true, false]
    );
    finds(Spelling, &[("star-wars", "Star Wars (Pro)"), ("acdc", "AC/DC (Pro) ")]);
}

#[test]
fn rule_16_a_miss_has_up_to_five_suggestions() {
    let Verdict::Unknown(near) = MATCHER.find("Black Knight 2001", &Filter::default()) else {
        panic!()
    };
    let names: Vec<_> = near.iter().map(|record| record.summary.name.as_str()).collect();
    assert!(names.len() <= 5 && names.contains(&"Black Knight 2000"), "{names:?}");
}
