//! `kinddx github issue`

use super::*;
use crate::common::answer;
use crate::hub::{BOT, Origin, Reply};

const REPORTER: Option<&str> = Some("reporter");
const CONFIG: &str = "```yaml\nkind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\n```\n";

/// As a browser sends it.
fn pasted(case: &str) -> String {
    format!("It fails:\n\n```\n{}```\n", output(case)).replace('\n', "\r\n")
}

fn issue(body: &str) -> Hub {
    let hub = Hub::start();
    hub.issue(7, body, json!({}));
    hub
}

fn report(code: i32, hub: &Hub) -> Value {
    exits(code, hub.kinddx().args(["issue", "7", "--comment", "--format", "json"])).json()
}

#[test]
fn what_is_missing_is_asked_for_and_then_read() {
    let hub = issue(&pasted("restricted-label"));
    assert_eq!(answer(&report(1, &hub)), "undetermined");
    let asked = hub.the_comment();
    for part in
        ["kind create cluster --retain --name kind", "kind export logs --name kind", "your kind config"]
    {
        has(&asked, part);
    }
    lacks(&asked, "all that it printed");
    lacks(&asked, "kinddx --cluster");

    hub.comment(7, REPORTER, CONFIG);
    report(1, &hub);
    has(&hub.the_comment(), "kind export logs");
    lacks(&hub.the_comment(), "your kind config");

    hub.comment(7, REPORTER, &hub.attach("logs.zip", export("restricted-label")));
    let report = report(1, &hub);
    assert_eq!((answer(&report), &report["notes"]), (LABEL, &json!([])));
    has(&hub.the_comment(), LABEL);
    lacks(&hub.the_comment(), "Please");
}

#[test]
fn a_public_issue_is_printed_without_a_token() {
    let hub = issue(&pasted("port-allocated"));
    let url = format!("{}/shop/cart/issues/7#issuecomment-1", hub.state().web);
    let out = exits(1, hub.kinddx().args(["issue", &url]).env_remove("GITHUB_TOKEN")).out;
    has(&out, "issue.md:12");
    assert_eq!(hub.count("POST"), 0);
}

#[test]
fn a_pasted_or_attached_config_is_checked() {
    let config = std::fs::read_to_string(corpus("restricted-label/config.yaml")).unwrap();
    let hub = issue(&format!("{}\n```yaml\n{config}```\n", pasted("restricted-label")));
    assert_eq!(answer(&report(1, &hub)), LABEL);

    let attached = |role: &str| {
        let hub = Hub::start();
        let config = format!("kind: Cluster\napiVersion: kind.x-k8s.io/v1alpha4\nnodes:\n- role: {role}\n");
        hub.issue(7, &hub.attach("config.yaml", config.into_bytes()), json!({}));
        hub
    };
    let hub = attached("master");
    report(1, &hub);
    has(&hub.the_comment(), "config.invalid-role");
    // A sound config does not show that the cluster works.
    assert_eq!(answer(&report(3, &attached("control-plane"))), "insufficient");
}

#[test]
fn attempts_are_kept_apart() {
    let hub = issue(&pasted("port-allocated"));
    hub.comment(7, Some("maintainer"), "Try another port.");
    hub.comment(7, REPORTER, &pasted("restricted-label"));
    let second = report(1, &hub);
    assert_eq!(answer(&second), "undetermined");
    assert_eq!(second["notes"][0], "This is the latest attempt, from comment 2.");
    has(second["notes"][1].as_str().unwrap(), "An earlier attempt, from the issue: ");
    has(second["notes"][1].as_str().unwrap(), "8080");

    hub.comment(7, REPORTER, &pasted("healthy-worker"));
    hub.comment(7, REPORTER, "Thanks!");
    assert_eq!(answer(&report(0, &hub)), "no-failure");
    assert_eq!(hub.the_comment().matches("An earlier attempt").count(), 2);
}

#[test]
fn other_peoples_logs_are_left_out_even_when_quoted() {
    let hub = issue(&pasted("restricted-label"));
    let theirs = pasted("port-allocated") + &hub.attach("theirs.zip", export("inotify-watches"));
    hub.comment(7, Some("passer-by"), &theirs);
    hub.comment(7, None, &pasted("disk-full-early"));
    let quoted: String = theirs.lines().map(|line| format!("> {line}\n")).collect();
    hub.comment(7, REPORTER, &(quoted.clone() + "\nThat is not what I see."));
    let found = report(1, &hub);
    assert_eq!((answer(&found), &found["notes"]), ("undetermined", &json!([])));
    assert_eq!(hub.count("theirs.zip"), 0);

    // A quote of nobody is the reporter's own paste.
    assert_eq!(answer(&report(1, &issue(&quoted.replace("theirs.zip", "")))), PORT);
}

#[test]
fn the_bots_comment_is_no_evidence_even_under_the_reporters_name() {
    let hub = issue(&pasted("port-allocated"));
    hub.state().login = "reporter".to_owned();
    let first = report(1, &hub);
    assert_eq!(report(1, &hub), first);
    assert_eq!(hub.comments_by("reporter").len(), 1);
}

#[test]
fn only_githubs_own_attachments_are_fetched() {
    let hub = Hub::start();
    hub.attach("logs.zip", export("restricted-label"));
    let (api, web, storage) = {
        let state = hub.state();
        (state.api.clone(), state.web.clone(), state.storage.clone())
    };
    let links =
        format!("{storage}/user-attachments/files/0/logs.zip {web}/shop/cart/raw/main/logs.zip {api}/user");
    hub.issue(7, &(pasted("restricted-label") + &links), json!({}));
    assert_eq!(answer(&report(1, &hub)), "undetermined");
    assert!(hub.state().seen.iter().all(|seen| seen.origin == Origin::Api));
}

#[test]
fn an_attachment_that_cannot_be_read_is_named() {
    let hub = Hub::start();
    let files = [
        hub.attach("huge.log", vec![b'\n'; (25 << 20) + 1]),
        hub.attach("private.zip", Vec::new()),
        hub.attach("sign-in.zip", Vec::new()),
    ];
    hub.fail("private.zip", 1, Reply::bytes(404, "Not Found"));
    hub.fail("sign-in.zip", 1, Reply::bytes(200, "<html>").with("content-type", "text/html; charset=utf-8"));
    hub.issue(7, &format!("`kind create cluster` fails. {}", files.join(" ")), json!({}));
    report(3, &hub);
    has(&hub.the_comment(), "`issue/huge.log`: it is past the size limit");
    has(&hub.the_comment(), "`issue/private.zip`: GitHub does not have it");
    has(&hub.the_comment(), "`issue/sign-in.zip`: GitHub does not have it");
}

#[test]
fn a_lost_attachment_leaves_no_cluster_cleared() {
    let hub = Hub::start();
    let logs = std::fs::read(crate::common::corpus("healthy-worker/logs.zip")).unwrap();
    let files = [hub.attach("logs.zip", logs), hub.attach("more.zip", Vec::new())];
    hub.fail("more.zip", 1, Reply::bytes(404, "Not Found"));
    hub.issue(7, &format!("`kind create cluster` fails. {}", files.join(" ")), json!({}));
    assert_eq!(report(3, &hub)["environment"]["clusters"][0]["verdict"], "insufficient");
}

#[test]
fn a_passing_fault_does_not_undo_the_answer() {
    let hub = Hub::start();
    hub.issue(7, &hub.attach("logs.zip", export("restricted-label")), json!({}));
    report(1, &hub);
    hub.fail("logs.zip", 4, Reply::bytes(503, ""));
    has(&exits(2, hub.kinddx().args(["issue", "7", "--comment"])).err, "try again later");
    has(&hub.the_comment(), LABEL);
}

#[test]
fn a_bug_report_with_a_screenshot_is_asked_for_text() {
    let hub = Hub::start();
    let body = format!("kind create cluster hangs ![shot]({}/user-attachments/assets/0a1b)", hub.state().web);
    hub.issue(7, &body, json!({ "labels": [{ "name": "kind/bug" }] }));
    report(3, &hub);
    has(&hub.the_comment(), "all that it printed, as text. kinddx cannot read a screenshot.");
    assert_eq!(hub.count("assets"), 0);
}

#[test]
fn an_issue_about_something_else_gets_no_comment() {
    let bug = json!({ "labels": ["bug"] });
    for (body, changes) in [
        ("Could `kind create cluster` take a flag for labels?", json!({})),
        (LINT, bug.clone()),
        ("The button is grey.\n<!-- If kind create cluster failed,\nattach its logs. -->", bug),
        ("", json!({ "body": null, "user": null })),
    ] {
        let hub = Hub::start();
        hub.issue(7, body, changes);
        exits(0, hub.kinddx().args(["issue", "7", "--comment", "--exit-zero"]));
        assert_eq!(hub.comments_by(BOT), [""; 0], "{body}");
    }
}

#[test]
fn a_missing_or_deleted_issue_is_an_error() {
    let hub = Hub::start();
    has(&exits(2, hub.kinddx().args(["issue", "7"])).err, "/issues/7: 404 Not Found");
    hub.fail("/issues/7", 1, Reply::error(410, "This issue was deleted"));
    has(&exits(2, hub.kinddx().args(["issue", "7"])).err, "410 This issue was deleted");
}
