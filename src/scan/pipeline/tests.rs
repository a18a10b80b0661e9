//! Neither threads nor the short cut of a parsed block's rows may change anything in a summary.

use std::cell::Cell;

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;
use crate::component::Component;
use crate::signature::Role;

const JOURNAL: Layout = Layout { default: Component::Other, mixed: false };
const POD: Layout = Layout { default: Component::Apiserver, mixed: false };
const PASTE: Layout = Layout { default: Component::Output, mixed: true };

/// Routes each line by itself.
fn line_by_line(database: &Database, layout: Layout, mut log: &[u8]) -> String {
    let (mut blocks, mut router) = (Blocks::new(&mut log), Router::new(database, layout, Context::default()));
    let (mut parsed, mut matcher) = (ParsedBlock::default(), Matcher::new(database));
    while !blocks.is_finished() {
        blocks.read(&mut parsed.block);
        parsed.fill(layout, &mut matcher);
        parsed.bursts.iter_mut().for_each(|burst| burst.source = None);
        router.block(&parsed, &mut matcher);
    }
    format!("{:#?}", router.finish(&mut matcher))
}

fn scanned(scanner: &Scanner<'_>, layout: Layout, mut log: &[u8], idle: impl Fn() -> usize) -> String {
    format!("{:#?}", scanner.scan_with(layout, Default::default(), &mut log, idle))
}

fn assert_same(found: &str, expected: &str) {
    assert_eq!(found.lines().zip(expected.lines()).find(|(one, other)| one != other), None);
    assert_eq!(found.len(), expected.len());
}

#[test]
fn an_export_in_one_file_scans_the_same_on_any_threads() {
    let file = concat!(env!("CARGO_MANIFEST_DIR"), "/corpus/reserved-typo/logs.zip");
    let (mut zip, mut log) = (zip::ZipArchive::new(std::fs::File::open(file).unwrap()).unwrap(), Vec::new());
    for index in 0..zip.len() {
        zip.by_index(index).unwrap().read_to_end(&mut log).unwrap();
    }
    // Some blocks have too many lines for rows.
    log.splice(1_000_000..1_000_000, "failed\n\n".repeat(40_000).into_bytes());
    let database = Database::built_in().unwrap();
    let scanner = Scanner::new(&database);
    for layout in [JOURNAL, POD, PASTE] {
        let (expected, asked) = (line_by_line(&database, layout, &log), Cell::new(0));
        // Other threads come and go.
        let fickle = || asked.replace(asked.get() + 1) % 5;
        assert_same(&scanned(&scanner, layout, &log, fickle), &expected);
        assert!(asked.get() > 10);
        for threads in [1, 4] {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            assert_same(&pool.install(|| scanned(&scanner, layout, &log, || 3)), &expected);
        }
    }
}

#[test]
fn a_log_with_no_repeats_scans_the_same_without_the_memos() {
    let line = |number| {
        let error =
            if number % 1000 == 0 { "unable to create inotify: too many open files" } else { "no luck" };
        format!("Jan 02 03:04:05 node kubelet[7]: E0102 03:04:05.678901       7 a.go:1] {error} {number}\n")
    };
    let (log, database) = ((0..40_000).map(line).collect::<String>(), Database::built_in().unwrap());
    let scanner = Scanner::new(&database);
    let found = scanned(&scanner, JOURNAL, log.as_bytes(), || 0);
    assert!(scanner.with_matcher(|matcher| matcher.misses) < 30_000);
    assert_same(&found, &line_by_line(&database, JOURNAL, log.as_bytes()));
}

#[test]
fn generated_lines_scan_the_same_in_bursts() {
    let database = Database::built_in().unwrap().with_examples();
    let scanner = Scanner::new(&database);
    let examples: Vec<String> = database.patterns.iter().filter_map(|pattern| pattern.example()).collect();
    let prefix = prop::sample::select(
        &[
            "",
            "Jan 02 03:04:05 node kubelet[7]: ",
            "Jan 02 03:09:05 node kubelet[7]: ",
            "Jan 02 03:04:05 other kubelet[7]: ",
            "Jan 02 03:04:05 node systemd[1]: ",
            "2026-01-02T03:04:05.123456789Z stderr F ",
            "2026-01-02T03:04:05.987654321Z stderr F ",
            "2026-01-02T03:04:05.987654321Z stderr P ",
            "2026-01-02T03:04:06.98765432Z stdout F ",
            "2026-01-02T03:04:05.1234567Z ",
            "2026-01-02T03:04:05.1234567Z   ",
            "2026-01-02T03:04:05.1234567Z Jan 02 03:04:05 node kubelet[7]: ",
            "2026-01-02T03:04:05.1234567Z   2026-01-02T03:09:05Z ",
            "2026-01-02T03:04:05.1234567Z etcd-kind-control-plane etcd ",
            "[pod/etcd-kind-control-plane/etcd] ",
        ][..],
    );
    let header = prop::sample::select(
        &[
            "",
            " ",
            "I0102 03:04:05.678901       7 a.go:1] ",
            "E0102 03:04:05.678901       7 a.go:1] ",
            "E0102 03:04:05.678901       7 run.go:1] ",
            "W0102 03:04:05.678901 7 a.go:1] ",
            r#"time="2026-01-02T03:04:05.678901234Z" level=error msg="#,
            "\x1b[2m",
        ][..],
    );
    let special = prop::sample::select(
        &[
            "",
            "err=<",
            "it failed",
            "goroutine 1 [running]:",
            "##[group]Run make",
            "##[endgroup]",
            "+ kind create cluster",
            r#"Creating cluster "one" ..."#,
            r#"Creating cluster "two" ..."#,
            r#"{"Output":"it failed\n"}"#,
        ][..],
    );
    let message = prop_oneof![special.prop_map(str::to_owned), prop::sample::select(examples)];
    let end = prop::sample::select(&["\n", "\n", "\r\n", " \n", "\r"][..]);
    let burst = (prefix, prop::collection::vec((header, message, end, 1..4usize), 1..5));
    let config =
        Config { cases: 40, rng_seed: RngSeed::Fixed(9), failure_persistence: None, ..Config::default() };
    proptest!(config, |(bursts in prop::collection::vec(burst, 30))| {
        let mut log = String::new();
        for (prefix, lines) in bursts {
            for (header, message, end, repeats) in lines {
                log += &format!("{prefix}{header}{message}{end}").repeat(repeats);
            }
        }
        let log = log.repeat(2).into_bytes();
        for layout in [JOURNAL, POD, PASTE] {
            assert_same(&scanned(&scanner, layout, &log, || 0), &line_by_line(&database, layout, &log));
        }
    });
}

/// Messages that a quiet line may have, and some that only just keep a line from being one.
const LOGGED: &[&str] = &[
    "a.go:1] Caches are synced for tokens",
    "a.go:1] created in namespace shop",
    "a.go:1] ran helm -n cart",
    "a.go:1] deployment.apps/cart created",
    "a.go:1] waiting for \u{fffd}é",
    "effaced.go:1] is no commit's title",
    "a.go:1] err=<",
    "a.go:1] exited: command not found",
    "a.go:1] running kubectl get pods -n shop",
    "a.go:1] NAME READY STATUS RESTARTS AGE\ncart-0 0/1 Error 1 5s",
    "a.go:1] Name:  cart-0\nNamespace:  shop\nStatus:  Pending\nContainers:",
    "a.go:1] apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: cart",
    "a.go:1] {\n\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"a\"}}",
    "a.go:1] [\n{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\", \"metadata\": {\"name\": \"b\"}}]",
    "a.go:1] it failed ==== END logs for container cart of pod shop/cart-0 ====",
    r#"a.go:1] "Creating cluster\nERROR: failed to create cluster: it failed""#,
    "a.go:1] npm ERR! code ECONNRESET",
    "Expected result",
    "a.go:1] next\nJan 02 03:04:05 node kubelet[7]: it failed\n2026-01-02T03:09:05Z it failed\ne2e-1  | panic: no luck",
    "a.go:1] next\n{\"Output\":\"it failed\\n\"}\n[pod/cart-0/cart] it failed\n  \n[ERROR] it failed ",
];

#[test]
fn jobs_scan_the_same_with_klog_lines_anywhere() {
    let database = Database::built_in().unwrap().with_examples();
    let scanner = Scanner::new(&database);
    let mut noise =
        database.patterns.iter().filter(|it| it.role == Role::Noise && it.definition.components.is_empty());
    let noise = format!("a.go:1] {}", noise.find_map(|pattern| pattern.example()).unwrap());
    let cases = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/corpus")).unwrap();
    let mut jobs: Vec<_> =
        cases.filter_map(|case| std::fs::read_to_string(case.unwrap().path().join("job.log")).ok()).collect();
    jobs.sort();
    assert!(jobs.len() > 20);
    jobs.push(
        "##[group]Run make\nmake\nshell: sh\n##[endgroup]\n+ kubectl get pods -n shop\nNo resources found\n\
         commit 1a2b3c4d5e\n    it failed\n##[group]Run tests\nshell: sh\n##[endgroup]\n\
         ==== START logs for container cart of pod shop/cart-0 ====\nit failed\n\
         ==== END logs for container cart of pod shop/cart-0 ====\n##[error]Process completed with exit code 1."
            .to_owned(),
    );
    let stamp = prop::sample::select(
        &[
            "",
            "2026-01-02T03:04:05.1234567Z ",
            "2026-01-02T03:04:05.1234567Z ",
            "2026-01-02T03:04:06.1234567Z ",
            "unit\tTest\t2026-01-02T03:04:05.1234567Z ",
            "[1]  e2e\tTest\t2026-01-02T03:04:05.1234567Z ",
            "e2e\tTest\t2026-01-02T03:04:05.1234567Z ",
        ][..],
    );
    let level = prop::sample::select(&["I", "  I", "    W", "  E", "a_test.go:1: I", "03:04:05 I"][..]);
    let message = prop_oneof![Just(LOGGED[0]), prop::sample::select(LOGGED)].prop_map(str::to_owned);
    let message = prop_oneof![3 => message, 1 => Just(noise)];
    let logged = (any::<prop::sample::Index>(), stamp, prop::collection::vec((level, message), 1..8));
    let job = prop_oneof![3 => prop::sample::select(jobs.clone()), 1 => Just(jobs.pop().unwrap())];
    let config =
        Config { cases: 150, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() };
    proptest!(config, |(job in job, logged in prop::collection::vec(logged, 1..20))| {
        let mut lines: Vec<String> = job.lines().map(|line| format!("{line}\n")).collect();
        for (place, stamp, entries) in logged {
            let line = place.get_mut(&mut lines);
            for (level, message) in entries {
                let entry = format!("{level}0102 03:04:05.678901       7 {message}");
                line.extend(entry.lines().map(|row| format!("{stamp}{row}\n")));
            }
        }
        // Two of U+FFFD's three bytes are not UTF-8.
        let mut log = lines.concat().into_bytes();
        log.retain(|byte| *byte != 0xbd);
        assert_same(&scanned(&scanner, PASTE, &log, || 0), &line_by_line(&database, PASTE, &log));
    });
}

#[test]
fn a_pod_that_is_replaced_again_and_again_keeps_the_errors_that_came_last() {
    let line = |pod: &str, uid: u32| {
        format!(
            "Jan 02 03:04:05 node kubelet[7]: E0102 03:04:05.678901       7 a.go:1] \"Error syncing pod, skipping\" \
             err=\"no luck\" pod=\"shop/{pod}\" podUID=\"{uid:08}-0000-0000\"\n"
        )
    };
    // The first pod's error goes on all the while.
    let log =
        line("cart-0", 0) + &(2..=100).map(|uid| line("db-0", 1) + &line("db-0", uid)).collect::<String>();
    let database = Database::built_in().unwrap();
    let (sections, _) = Scanner::new(&database).scan(JOURNAL, Context::default(), &mut log.as_bytes());
    let notes = &sections[0].tracks[0].pods.as_ref().unwrap().notes;
    let mut kept: Vec<_> = notes.iter().map(|note| (note.first.line, note.count)).collect();
    kept.sort_unstable();
    let latest = (86..=100).map(|uid| (uid * 2 - 1, 1));
    assert_eq!(kept, Vec::from_iter([(1, 1), (2, 99)].into_iter().chain(latest)));
}
