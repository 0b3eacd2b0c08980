//! Daily logs, OpenClaw workspaces and vaults.

use crate::sandbox::{Sandbox, texts};

#[test]
fn init_creates_a_layout_that_is_detected_and_overwrites_nothing() {
    for layout in ["claude", "logs", "vault"] {
        let sandbox = Sandbox::new().at("notes");
        sandbox.dream(&["init", "--layout", layout, "notes"]).expect(0);
        sandbox.run("check --strict").says(&format!("{layout} layout"));
        sandbox.tree().keys().for_each(|name| sandbox.write(name, "mine"));
        sandbox.dream(&["init", "--layout", layout, "notes"]).expect(0);
        assert!(texts(&sandbox.tree()).values().all(|text| text == "mine"));
    }
}

#[test]
fn a_digest_takes_no_shell_output_secret_or_repeat_and_the_log_stays() {
    let section = "## Backups\n\nDecided: keep thirty copies.\n\n";
    let noise = concat!(
        "```\n$ echo decided\n```\n\n$ git log\na1b2c3d Decided to drop it\n\nDecided the password: k9Xq2",
        "mZp81\n\n- hint[possibly-stale]: pending review\n\n"
    );
    let log = format!("{section}{section}{noise}{}\n", "We talked at length. ".repeat(80));
    let sandbox = Sandbox::with(&[("MEMORY.md", "# Facts\n"), ("2026-10-01.md", &log), ("2026-12-20.md", &log)]);
    sandbox.run("");
    assert_eq!(
        sandbox.read("digests/2026-10.md"),
        "---\ndream: digest\n---\n\n# Digest of 2026-10\n\n## [2026-10-01](../2026-10-01.md)\n\n- **Backups**\n- Decided: keep thirty copies.\n"
    );
    assert!(sandbox.read("2026-10-01.md") == log && !sandbox.has("digests/2026-12.md"));
    assert_eq!(sandbox.read("MEMORY.md").lines().filter(|line| line.contains("](")).count(), 1);
}

#[test]
fn openclaws_own_blocks_and_other_files_stay() {
    let sandbox = Sandbox::of_fixture("openclaw");
    let before = texts(&sandbox.tree());
    sandbox.on_memory("check --max-chars 2000").expect(1).says("drops the middle");
    sandbox.run("--max-chars 2600");
    let promoted = before["MEMORY.md"].split("\n## ").find(|section| section.starts_with("Promoted From")).unwrap();
    let light = before["memory/2026-10-23.md"].split("light:start").nth(1).unwrap().split("light:end").next().unwrap();
    assert!(
        sandbox.read("MEMORY.md").contains(promoted.trim_end()) && sandbox.read("memory/2026-10-23.md").contains(light)
    );
    assert!(
        texts(&sandbox.tree())
            .iter()
            .all(|(name, text)| name == "MEMORY.md" || name.starts_with("memory/") || before[name] == *text)
    );
}

#[test]
fn an_installed_workspace_gets_a_patch_and_no_edit() {
    let sandbox = Sandbox::new().at("bot").filled_from("openclaw");
    sandbox.write(
        "../.openclaw/openclaw.json",
        "{ agents: { defaults: { workspace: '~/bot', bootstrapMaxChars: 2600 } }, } // JSON5",
    );
    let (before, patch) = (sandbox.tree(), sandbox.run("--dry-run").says("of 2,600").stdout);
    sandbox.dream(&["--all", "--today", crate::sandbox::TODAY]).expect(0).says("for the agent to apply");
    sandbox.run("--layout openclaw").says("its own file tools");
    assert_eq!(sandbox.read(".dream/pending.patch"), patch);
    sandbox.dream(&["--layout", "logs", "bot/memory"]).expect(0);
    assert!(before.iter().all(|(name, file)| sandbox.tree()[name] == *file));
    assert_eq!(crate::sandbox::tree(&sandbox.home.join(".openclaw")).len(), 1);
}

#[test]
fn a_vaults_survivor_takes_the_newest_date_and_links_follow() {
    let body =
        "灰釉は長石と灰を半々に混ぜ、比重を測ってから試験片に掛ける。\n\n## 結果\n\n還元で焼くと淡い緑になった。\n";
    let rule = "昨日決めた。\n";
    let sandbox = Sandbox::with(&[
        ("Topics/2026-10-04_灰釉.md", &format!("{body}\n底は拭き取る。\n")),
        ("Topics/2026-10-18_灰釉のコピー.md", body),
        ("Rules/a.md", rule),
    ]);
    sandbox.write("Profile.md", "[[2026-10-04_灰釉#結果|釉薬]] と ![[2026-10-18_灰釉のコピー]]\n");
    sandbox.run("").says("vault layout");
    assert_eq!(sandbox.read("Profile.md"), "[[2026-10-18_灰釉#結果|釉薬]] と ![[2026-10-18_灰釉]]\n");
    assert!(
        sandbox.read("Topics/2026-10-18_灰釉.md").contains("底は拭き取る")
            && sandbox.read("Rules/a.md") == rule
            && !sandbox.has("MEMORY.md")
    );
}

#[test]
fn check_knows_a_vaults_limits() {
    assert_eq!(
        Sandbox::of_fixture("vault").rules("findings", "check"),
        ["over-limit", "summary-length", "too-many-tags"]
    );
}

#[test]
fn links_from_the_rest_of_a_vault_follow_a_merge() {
    let body = "転職は春まで待ち、その間に資格の勉強を進めて、職務経歴書を書き直す。\n";
    let sandbox = Sandbox::with(&[
        ("Profile.md", ""),
        ("Topics/2026-09-01_job.md", body),
        ("Topics/2026-10-15_job.md", body),
        ("Projects/p.md", "[[2026-09-01_job]]\n"),
    ]);
    sandbox.run("");
    assert_eq!(sandbox.read("Projects/p.md"), "[[2026-10-15_job]]\n");
}

#[test]
fn open_items_are_digested_under_any_kind_of_label() {
    for items in [
        "**継続検討事項**\n\n- 窯を買うかどうか\n",
        "- 継続検討事項:\n  - 窯を買うかどうか\n",
        "【継続検討事項】\n・窯を買うかどうか\n",
    ] {
        let sandbox = Sandbox::with(&[("Profile.md", ""), ("DailyNote/2026/Notes_2026-10-01.md", items)]);
        sandbox.run("");
        assert!(sandbox.read("DailyNote/Digests/2026-10.md").ends_with("\n\n- 窯を買うかどうか\n"), "{items}");
    }
}

#[test]
fn a_conversation_is_dated_wherever_its_log_is_filed() {
    let sandbox = Sandbox::with(&[
        ("MEMORY.md", ""),
        ("people.md", "a"),
        ("tools.md", "b"),
        ("2026/12/2026-12-20.md", "**User:** I deployed it yesterday.\n"),
    ]);
    sandbox.run("").says("logs layout");
    assert_eq!(sandbox.read("2026/12/2026-12-20.md"), "**User:** I deployed it yesterday (2026-12-19).\n");
}
