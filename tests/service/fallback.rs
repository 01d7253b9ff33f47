//! Lookups while the index and the machines disagree.

use serde_json::{Value, json};

use crate::support::*;

on_both_stores!(
    a_missing_row_warns_and_falls_back,
    a_stale_row_warns_and_falls_back,
    a_plain_miss_is_silent,
    a_pick_that_has_moved_is_found_by_id,
    junk_has_a_budget_that_repairs_do_not_share,
);

fn fallbacks(server: &Server, reason: &str) -> f64 {
    server.metric("backglass_fallbacks_total", &[reason])
}

fn a_missing_row_warns_and_falls_back(site: &Site) {
    let server = site.serve_sample("--cache-mb 0");
    let by_index = server.title("Godzilla");
    site.edit_row("godzilla", |row| *row = Value::Null);
    if let Some(account) = &site.cosmos {
        account.split("machines");
    }
    let by_query = server.title("Godzilla");
    assert_eq!((by_query.header("x-resolved-by"), &by_query.json), ("fallback", &by_index.json));
    let entry = server.logged("missing lookup row");
    assert_eq!((&entry["level"], &entry["key"]), (&json!("WARN"), &json!("godzilla")));
    assert_eq!(fallbacks(&server, "missing_row"), 1.0);
}

fn a_stale_row_warns_and_falls_back(site: &Site) {
    const ARRAYS: [&str; 5] = ["opdbIds", "manufacturers", "names", "manufacturerNames", "years"];
    let server = site.serve_sample("--cache-mb 0");
    let right = server.title("Godzilla").json;
    let damages: [fn(&mut Value); 4] = [
        |row| row["manufacturers"][0] = json!("elsewhere"),
        |row| row["years"] = json!([]),
        |row| ARRAYS.iter().for_each(|array| drop(row[array].as_array_mut().unwrap().remove(0))),
        |row| {
            let stranger =
                [json!(FUNHOUSE), json!("williams"), json!("F"), json!("W"), json!(1990)];
            for (array, value) in ARRAYS.into_iter().zip(stranger) {
                row[array].as_array_mut().unwrap().insert(0, value);
            }
        },
    ];
    for damage in damages {
        site.edit_row("godzilla", damage);
        let answer = server.title("Godzilla");
        assert_eq!((answer.header("x-resolved-by"), &answer.json), ("fallback", &right));
        site.sync(&Catalog::sample());
    }
    assert_eq!(server.logged("stale lookup row")["level"], "WARN");
    assert_eq!(fallbacks(&server, "stale_row"), 4.0);
}

fn a_plain_miss_is_silent(site: &Site) {
    let mut server = site.serve_sample("");
    let miss = server.title("Donkey Kong");
    miss.assert_problem(404, "no machine");
    assert_eq!((miss.header("x-resolved-by"), fallbacks(&server, "no_match")), ("fallback", 1.0));
    server.terminate();
    assert!(!server.log().contains("WARN"), "{}", server.log());
}

fn a_pick_that_has_moved_is_found_by_id(site: &Site) {
    let server = site.serve_sample("--poll-ms 600000");
    site.sync(&Catalog::sample().moved(TWILIGHT_ZONE, "Midway").without(FUNHOUSE));
    let answer = server.title("tz");
    assert_eq!(answer.json["machine"]["manufacturer"], "Midway");
    assert_eq!(
        (answer.header("x-resolved-by"), fallbacks(&server, "moved_machine")),
        ("fallback", 1.0)
    );
    assert_eq!(server.title("fun house").status, 404);
}

fn junk_has_a_budget_that_repairs_do_not_share(site: &Site) {
    let server = site.serve_sample("--fallback-budget 1");
    site.edit_row("funhouse", |row| *row = Value::Null);
    let junk = server.batch((0..30).map(|number| format!("junk {number}")).collect());
    assert_eq!(junk.each("results", "match"), [""; 30]);
    let refused = server.metric("backglass_rejections_total", &["fallback_budget"]);
    assert!(refused > 0.0 && refused + fallbacks(&server, "no_match") == 30.0, "{refused}");
    assert_eq!(server.title("Funhouse").header("x-resolved-by"), "fallback");
}

#[test]
fn past_the_budget_a_replica_that_is_behind_does_not_say_404() {
    let site = Site::cosmos();
    let server = site.serve_sample("--fallback-budget 1");
    let is_scan = |call: &Call| call.kind == Kind::Query && !call.body.contains("WHERE");
    site.account().fail(move |call| is_scan(call).then_some(Fault::Status(400, 0)));
    site.edit(&backglass::store::Address::catalog_state(), |state| state["generation"] = json!(2));
    server.logged("store call failed");
    server.batch(json!(["junk 1", "junk 2", "junk 3"])).assert_problem(503, "out of date");
}

#[test]
fn a_split_during_the_fallback_query_loses_and_repeats_nothing() {
    let site = Site::cosmos();
    let server = site.serve_sample("--cache-mb 0");
    let by_index = server.title("Circus");
    site.edit_row("circus", |row| *row = Value::Null);
    let account = site.account();
    let by_query = account.interleave(
        (Kind::Query, "machines"),
        || server.title("Circus"),
        || account.split("machines"),
    );
    assert_eq!((by_query.header("x-resolved-by"), &by_query.json), ("fallback", &by_index.json));
}

#[test]
fn a_machine_that_moves_during_the_fallback_query_is_not_lost() {
    let site = Site::cosmos();
    let server = site.serve_sample("--cache-mb 0 --poll-ms 600000");
    let is_halfway = |call: &Call| call.header("x-ms-documentdb-partitionkeyrangeid") == Some("2");
    // Some of these moves go from a partition that is yet to be read to one that has been.
    for maker in ["Bally", "Midway", "Gottlieb", "Sega", "Stern", "Williams"] {
        site.edit_row("medieval madness", |row| *row = Value::Null);
        let answer = site.account().interleave_at(
            move |call| call.is(Kind::Query, "machines") && is_halfway(call),
            || server.title("Medieval Madness"),
            || drop(site.sync(&Catalog::sample().moved(MEDIEVAL_MADNESS, maker))),
        );
        assert_eq!((answer.id(), answer.header("x-resolved-by")), (MEDIEVAL_MADNESS, "fallback"));
    }
}
